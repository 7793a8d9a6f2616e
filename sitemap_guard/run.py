"""One run, from arguments to a report."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from . import url
from .checking.examiner import Examiner, Progress
from .checking.findings import Options
from .config.config import Config
from .errors import CheckError
from .paths import relative
from .report import Change, Repair, Report
from .reporting import build_report
from .rules.origins import SITE_URL_HELP
from .scratch import Scratch
from .site.change import compare
from .site.inputs import Inputs
from .site.model import Record
from .site.review import review
from .site.survey import Survey

if TYPE_CHECKING:
    from .site.earlier import Earlier
    from .site.web import Web


class Request(NamedTuple):
    arguments: Sequence[str]
    config: Config
    max_per_rule: int = 0
    jobs: int | None = 1  # None for as many as pay
    skip_foreign: bool = False
    online: bool = False
    preview: str | None = None
    max_pages: int | None = None
    named_urls: Sequence[str] = ()  # in options: with the arguments, the only private hosts allowed
    compare: str | None = None
    new_only: bool = False
    fix: bool = False
    diff: Callable[[str], None] | None = None  # takes the lines of the repair that is not made
    progress: Progress = lambda _: None


def check(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
    config: Config | str | os.PathLike[str] | None = None,
    *,
    max_per_rule: int = 0,
    jobs: int = 1,
) -> Report:
    """Check files, folders and URLs as the command does, and list every finding.

    `config` is by default the file that the command would use. Raises CheckError where the command
    exits with 2: for a bad config, a path that cannot be read, or no sitemap.
    """
    arguments = [
        os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]
    report = run(
        Request(
            arguments,
            config if isinstance(config, Config) else Config.load(config),
            max_per_rule,
            jobs,
        )
    )
    if report.problems:
        raise CheckError("; ".join(report.problems))
    return report


def run(request: Request) -> Report:
    scratch = Scratch()
    try:
        return _Run(request, scratch).report()
    finally:
        scratch.remove()


class _Run:
    def __init__(self, request: Request, scratch: Scratch) -> None:
        self._request, self._config = request, request.config
        self._options = Options(scratch, request.max_per_rule)
        self._inputs = Inputs(
            request.arguments or self._default_arguments(), request.skip_foreign, scratch
        )
        self._web = self._connect()
        self._earlier = self._read_earlier_state(request.compare) if request.compare else None

    def _default_arguments(self) -> list[str]:
        roots = self._config.site_roots()
        if unbuilt := [root for root in roots if not os.path.isdir(root)]:
            raise CheckError(
                f"site-root {relative(unbuilt[0])} does not exist; build the site first"
            )
        return roots if self._config.settings().site_root else [os.curdir]

    def _connect(self) -> "Web | None":
        request = self._request
        named = [*self._inputs.urls, *filter(url.is_url, [request.compare or ""])]
        for address in named:
            try:
                url.normal_origin(url.origin_of(address))
            except ValueError as error:
                raise CheckError(f"{address} {error}") from None
        if not (named or request.online):
            return None
        from .site.web import Web

        return Web([*named, *request.named_urls], request.preview, self._options.scratch)

    def _read_earlier_state(self, against: str) -> "Earlier":
        from .site.earlier import Earlier

        request, inputs = self._request, self._inputs
        examiner = Examiner(
            self._options._replace(limit=1, remembering=request.new_only),
            request.jobs,
            request.progress,
        )
        earlier = Earlier(
            against, inputs.paths or [os.getcwd()], self._config.settings_for, examiner, self._web
        )
        inputs.candidates = [
            each for each in inputs.candidates if not earlier.holds(each.source.path)
        ]
        if request.new_only:
            from .checking import baseline

            self._options = self._options._replace(
                baseline=baseline.write(earlier.memories(), self._options.scratch)
            )
        return earlier

    def report(self) -> Report:
        request = self._request
        examiner = Examiner(
            self._options._replace(repairing=request.fix or bool(request.diff)),
            request.jobs,
            request.progress,
        )
        survey = self._survey(examiner)
        problems = list(self._inputs.problems)
        repairs: list[Repair] = []
        if examiner.options.repairing:
            from .repair.plan import repair_all

            repairs = repair_all(survey, examiner, request.diff, problems)
            if repairs and request.fix:
                survey = self._survey(examiner)  # a repaired index may lead to other files
        self._refuse_what_cannot_be_done(survey)
        record = Record(self._options)
        review(
            survey,
            record,
            self._web if request.online else None,
            request.max_pages,
            request.progress,
        )
        change = self._change(survey, record)
        problems += survey.problems
        if not (survey.sites or survey.unreachable or problems):
            problems += self._nothing_found(survey)
        return build_report(survey, record)._replace(
            notes=self._notes(survey),
            problems=[url.mask(each) for each in problems],
            repairs=repairs,
            change=change,
            dry_run=bool(request.diff),
        )

    def _survey(self, examiner: Examiner) -> Survey:
        survey = Survey(
            self._config.settings_for,
            examiner,
            self._web,
            self._request.online,
            bool(self._earlier),
        )
        return survey.run(self._inputs)

    def _refuse_what_cannot_be_done(self, survey: Survey) -> None:
        for sitemap in survey.sitemaps():
            if (
                self._request.online
                and sitemap.named
                and not (
                    sitemap.settings.primary_mirror or (sitemap.source.spooled and sitemap.mirror)
                )
            ):
                raise CheckError(
                    f"--online needs primary-mirror, to know which host {sitemap.source.name} may have requested"
                )
        if self._config.settings().check_pages and not self._config.site_roots():
            raise CheckError("check-pages needs site-root, the folder that holds the built site")

    def _change(self, survey: Survey, record: Record) -> Change | None:
        earlier, now = self._earlier, [each for each in survey.sitemaps() if each.reported]
        if not (earlier and now):
            return None
        against = url.mask(self._request.compare or "")
        return compare(
            earlier.sites,
            survey.sites,
            against,
            lambda site: earlier.counterpart(site, now),
            record,
        )

    def _nothing_found(self, survey: Survey) -> list[str]:
        """Named files that were all skipped are no failure, but a search that finds nothing is."""
        if not self._inputs.searched:
            return []
        where = ", ".join(map(relative, self._inputs.searched))
        but = " except those skipped" if survey.skipped else ""
        advice = "Build the site first, or name the file. If the build wrote none: "
        return [f"no sitemap found in {where}{but}. {advice}{SITE_URL_HELP}"]

    def _notes(self, survey: Survey) -> list[str]:
        checked = [
            each.source.path
            for each in survey.sitemaps()
            if each.reported and not each.source.spooled
        ]
        notes = [
            f"{relative(path)} was not used: one config serves a run. Use overrides or --config."
            for path in self._config.unused_configs(checked)
        ]
        if self._earlier and not self._earlier.sites:
            notes.append(f"{url.mask(self._request.compare or '')} has no sitemap to compare with.")
        return notes
