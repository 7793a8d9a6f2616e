"""Run the check that the options ask for, and write its reports."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import filterfalse
from typing import TYPE_CHECKING, Any

from ..config.config import Config
from ..config.request import Request
from ..errors import CheckError, reason
from ..paths import as_path
from ..project.untracked import is_untracked
from ..report import github, text
from ..report.wording import plain
from ..results import Report
from ..run import run
from ..scratch import Scratch, draft_path
from ..sentences import say, speaking
from ..url import is_url, mask
from . import terminal
from .options import Options, given_settings

if TYPE_CHECKING:
    from .hook import Commit


def check(options: Options, commit: "Commit | None") -> int:
    """Return the exit status. Under `--hook`, `commit` takes the place of the arguments."""
    style, progress = options.format, terminal.ProgressLine()
    request = _request(options, progress)
    lists = (os.path.normpath(path) for name, path in options.report if name == "urls")
    if request.compare and os.path.normpath(request.compare) in filterfalse(os.path.exists, lists):
        request = request._replace(compare=None, new_only=False)  # This run saves the first list.
    with speaking(request.config.language), Scratch() as scratch:
        terminal.prepare_streams()
        try:
            report = _run_on_commit(request, commit, scratch) if commit else run(request, scratch)
        finally:
            progress.clear()
        report = report._replace(strict=bool(options.strict))
        if options.compare and not request.compare:
            note = say("{path} does not exist yet, so nothing was compared.", path=options.compare)
            report = report._replace(notes=[*report.notes, note])
        for name, path in options.report:
            try:
                _refuse_to_overwrite(path, report, request.config)
                parts = _rendered(report, name, _limit(name, options))
                if name == "urls" and os.path.isfile(path):
                    report = _replace_list(path, parts, report)
                else:
                    _save(path, parts, "w")
            except CheckError as error:
                report = report._replace(why_incomplete=[*report.why_incomplete, str(error)])
        if style in ("csv", "html", "urls"):  # These formats are always UTF-8.
            terminal.prepare_streams(output_encoding="utf-8")
        terminal.write(_rendered(report, style, _limit(style, options), terminal.wants_colour()))
        _publish(report, style)
    return report.exit_status


def fail(message: str, style: str) -> int:
    """Report a run that could not start. A workflow still gets its outputs and its summary."""
    with suppress(CheckError):
        _publish(Report(why_incomplete=[mask(message)]), style)
    return 2


def _run_on_commit(request: Request, commit: "Commit", scratch: Scratch) -> Report:
    with commit.untracked.treated_as_missing():
        if request.baseline is True and is_untracked(request.config.baseline_path()):
            request = request._replace(baseline=False)
        if request.sync:
            commit.untracked.real_paths()  # List them now, so that no file of this run is one.
        report = run(request._replace(arguments=commit.arguments), scratch)
    made = (as_path(step.path) for step in report.synced if step.action == "created")
    to_add = [] if report.dry_run else list(commit.notes_on_new_files(made))
    return report._replace(
        notes=[*report.notes, *commit.notes(), *to_add],
        may_change=report.may_change and not to_add,  # pre-commit does not notice a new file.
    )


def _replace_list(path: str, lines: Iterable[str], report: Report) -> Report:
    """A later run may compare with the saved list, so only a whole one replaces it, in one step."""
    if report.why_incomplete or not report.has_all_urls:
        note = say(
            "{path} was left as it is, because the sitemaps were not read whole or list nothing.",
            path=path,
        )
        return report._replace(notes=[*report.notes, note])
    with ExitStack() as cleanup, _writing(path):
        target = os.path.realpath(path)
        _save(draft := draft_path(target, cleanup), lines, "w")
        os.chmod(draft, os.stat(target).st_mode)
        os.replace(draft, target)
    return report


def _refuse_to_overwrite(path: str, report: Report, config: Config) -> None:
    inputs: list[tuple[str, str | None]] = [("sitemap", as_path(x.path)) for x in report.files]
    inputs += [("config", config.path), ("baseline", config.baseline_path())]
    if report.baseline:
        inputs.append(("baseline", report.baseline.path))
    for what, each in inputs:
        if each and _is_same_file(path, each):
            raise CheckError(f"--report would overwrite the {what} {path}")


def _is_same_file(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:  # a baseline may not exist yet
        return os.path.abspath(one) == os.path.abspath(other)


def _refuse_conflicts(options: Options) -> None:
    fetches = options.online or any(map(is_url, options.arguments))
    if options.new_only and not options.compare:
        raise CheckError("--new-only needs --compare")
    if options.max_pages and not options.online:
        raise CheckError("--max-pages needs --online")
    if options.header and not (fetches or is_url(options.compare or "")):
        raise CheckError("--header needs --online or a URL")
    if options.preview and not fetches:
        raise CheckError("--preview needs --online")
    if options.compare == "":
        raise CheckError("--compare needs a revision, a folder or a URL")
    if options.baseline == "":
        raise CheckError("--baseline needs a file")
    if options.no_baseline and (options.baseline or options.update_baseline):
        raise CheckError("--no-baseline cannot go with --baseline or --update-baseline")
    if options.update_baseline and (options.fix or options.diff or options.new_only):
        raise CheckError("--update-baseline cannot go with --fix, --diff or --new-only")
    if options.update_baseline and options.sync:
        raise CheckError("--update-baseline cannot go with --sync; run --sync first")


def _request(options: Options, progress: terminal.ProgressLine) -> Request:
    _refuse_conflicts(options)
    config = Config.load(options.config)
    config.take_options(given_settings(options))

    def show_diff(line: str) -> None:
        progress.clear()
        # Tabs and a last CR are kept, so that the diff of an ordinary file can be applied.
        body = line.removesuffix("\r")
        safe = "\t".join(map(_escape_controls, mask(body).split("\t"))) + line[len(body) :] + "\n"
        if options.format in ("text", "github"):
            terminal.write([safe])
        else:
            terminal.aside(safe)

    # An option that is given goes into the field of the same name, unless it is set below.
    given = vars(options) | {"config": config}
    same: dict[str, Any] = {x: given[x] for x in Request._fields if given.get(x) is not None}
    return Request(**same)._replace(
        max_per_rule=min(_limit(x, options) for x in (options.format, *dict(options.report))),
        compares_findings=bool(options.compare)
        and "html" in (options.format, *dict(options.report)),
        jobs=options.jobs,
        named_mirror=options.primary_mirror,
        headers="\n".join([os.environ.get("SITEMAP_GUARD_HEADERS", ""), *options.header]),
        baseline=options.baseline or not options.no_baseline,
        fix=bool(options.fix and not options.diff),
        diff=show_diff if options.diff else None,
        progress=progress,
        reports_interrupt=True,
    )


def _escape_controls(text: str) -> str:
    return plain("." + text)[1:]  # The dot keeps `plain` from guarding the start of a line.


def _limit(style: str, options: Options) -> int:
    """Return how many findings a format lists for each file and rule, or 0 for all."""
    if options.max_per_rule is not None:
        return int(options.max_per_rule)
    return 5 if style in ("text", "github") else 0


def _rendered(report: Report, style: str, limit: int, colour: bool = False) -> Iterable[str]:
    if style == "text":
        return terminal.ended(text.render(report, limit, colour))
    if style == "github":
        return terminal.ended(github.render(report, limit))
    if style == "gitlab":
        from ..report import gitlab

        return gitlab.render(report)
    if style == "urls":
        from ..report import urls

        return terminal.ended(urls.render(report))
    if style == "csv":
        from ..report import csv

        return terminal.ended(csv.render(report))
    if style == "html":
        from ..report import html

        return terminal.ended(html.render(report))
    from ..report import data

    return data.as_json(report) if style == "json" else data.as_sarif(report)


def _publish(report: Report, style: str) -> None:
    """Say what kept the run from finishing. In a workflow, also set the outputs and summary."""
    for sentence in report.why_incomplete:
        if style == "github":
            terminal.aside(github.command("error", plain(sentence), title="sitemap-guard") + "\n")
        else:
            terminal.complain(sentence)
    if style == "github":
        from ..report import summary

        if path := os.environ.get("GITHUB_OUTPUT"):
            _save(path, terminal.ended(github.outputs(report)), "a")
        if path := os.environ.get("GITHUB_STEP_SUMMARY"):
            _save(path, terminal.ended(summary.render(report)), "a")


def _save(path: str, parts: Iterable[str], mode: str) -> None:
    with _writing(path):
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, mode, encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.writelines(parts)


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CheckError(f"cannot write {path}: {reason(error)}") from error
