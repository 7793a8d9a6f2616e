"""Words that several formats share, and the escaping that makes any text safe to print."""

import os
from collections.abc import Iterator, Mapping
from functools import cache

from ..paths import ancestors, as_path, as_text, is_inside, relative, repository_root
from ..results import BaselineUse, Change, Fault, Finding, Report
from ..sentences import later, say
from ..url import decode, is_url, mask

_SKIPPED = {
    "template": later("Skipped {path}: a template."),
    "foreign": later("Skipped {path}: not a sitemap."),
    "twin": later("Skipped {path}: the same as its plain file."),
    "excluded": later("Skipped {path}: excluded."),
}
LABELS = {
    "found": later("found:"),
    "entry": later("entry:"),
    "use": later("use:"),
    "cause": later("cause:"),
    "help": later("help:"),
}
_NOT_CHECKED_LINES = 12


def plain(text: str) -> str:
    """Make a text one line, which neither a terminal nor GitHub's runner takes for a command."""
    if not text.isprintable():
        text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    text = text.replace("##[", "##\\[")
    return "./" + text if text.lstrip().startswith("::") else text


def shortened(text: str, length: int = 300) -> str:
    return text if len(text) <= length else f"{text[: length - 40]} ... {text[-35:]}"


def readable(address: str) -> str:
    """Decode a URL for people to read, unless that would give characters that cannot be seen."""
    if "%" not in address:
        return address
    decoded = mask(decode(address))
    return decoded if decoded.isprintable() else address


def label(name: str) -> str:
    return say(LABELS[name])


def number(count: int) -> str:
    return say("{count:,}", count=count)


def details(finding: Finding) -> Iterator[tuple[str, str]]:
    """Give the bad value, the entry and the right value, each with its key in `LABELS`."""
    if finding.found:
        yield "found", shortened(finding.found)
    if finding.url and finding.url != finding.found:
        yield "entry", shortened(finding.url)
    if finding.suggestion:
        yield "use", shortened(finding.suggestion.rstrip("\r\n"), 2100)


def full_message(finding: Finding) -> list[str]:
    lines = [
        shortened(finding.message, 600),
        *(f"{label(name)} {value}" for name, value in details(finding)),
    ]
    return [plain(line) for line in (*lines, finding.help) if line]


def how_many(fault: Fault) -> str:
    """Say how many findings a fault has, or nothing if it has only one."""
    if fault.files > 1:
        return say(
            "{total:,} in {files:,} {files:file|files}", total=fault.total, files=fault.files
        )
    return say("{total:,} in this file", total=fault.total) if fault.total > 1 else ""


def repository_path(path: str) -> str | None:
    """Make a report's path relative to the repository's root. Return None if it is no file."""
    if is_url(path) or path == "<stdin>":
        return None
    absolute = os.path.abspath(as_path(path))
    workspace = os.environ.get("GITHUB_WORKSPACE") or repository_root(os.getcwd())
    root = _root_for(os.path.dirname(absolute), workspace)
    return as_text(relative(absolute, root))


@cache
def _root_for(folder: str, workspace: str | None) -> str | None:
    """Find the outermost repository in the workspace, as a build folder may have its own."""
    root = repository_root(folder)
    if root is None or workspace is None:
        return root or workspace
    for above in ancestors(root):
        is_in_workspace = is_inside(os.path.realpath(above), os.path.realpath(workspace))
        if is_in_workspace and repository_root(above) == above:
            root = above
    return root


def totals_line(report: Report) -> str:
    totals = say(
        "{files:,} {files:sitemap|sitemaps}, {urls:,} {urls:URL|URLs}: "
        "{errors:,} {errors:error|errors}, {warnings:,} {warnings:warning|warnings}.",
        files=len(report.files),
        urls=report.urls,
        errors=report.errors,
        warnings=report.warnings,
    )
    sentences = [totals]
    if count := report.repairable:
        sentences.append(say("{count:,} can be repaired with --fix.", count=count))
    if report.syncable:
        count = report.repairable + report.syncable
        sentences.append(say("{count:,} may be mended with --sync.", count=count))
    return " ".join(sentences)


def pages_line(report: Report) -> str:
    return say("Pages: {checked:,} of {listed:,} checked.", **report.pages._asdict())


def change_line(change: Change) -> str:
    return say(
        "Since {against}: {added:,} {added:URL|URLs} added, {removed:,} removed.",
        **change._asdict(),
    )


def _baseline_lines(baseline: BaselineUse) -> Iterator[str]:
    values = baseline._asdict()
    if baseline.updated:
        yield say(
            "Recorded {hidden:,} {hidden:finding|findings} in {path}, "
            "and removed {fixed:,} now fixed.",
            **values,
        )
    elif baseline.fixed:
        yield say(
            "{path} hid {hidden:,} known {hidden:finding|findings}; "
            "{fixed:,} now fixed can go with --update-baseline.",
            **values,
        )
    else:
        yield say("{path} hid {hidden:,} known {hidden:finding|findings}.", **values)
    if baseline.added:
        yield say("New in the baseline: {counts}.", counts=_by_rule(baseline.added))
        yield from (f"    + {x.rule} {shortened(x.subject)}" for x in baseline.added_examples)
    for size in baseline.sizes:
        yield say(
            "Accepted that {site} now lists {after:,} {after:URL|URLs}; it had {before:,}.",
            **size._asdict(),
        )


def _by_rule(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{number(count)} {rule}" for rule, count in counts.items())


def remarks(report: Report) -> Iterator[str]:
    """Say what was hidden or skipped, and give the run's notes. The lines are not yet escaped."""
    if report.baseline:
        yield from _baseline_lines(report.baseline)
    yield from (say(_SKIPPED[each.reason], path=each.path) for each in report.skipped)
    yield from report.notes


def not_checked_lines(report: Report) -> Iterator[str]:
    yield from report.not_checked[:_NOT_CHECKED_LINES]
    if (rest := len(report.not_checked) - _NOT_CHECKED_LINES) > 0:
        yield say("The JSON and HTML reports name {count:,} more.", count=rest)


def repair_lines(report: Report) -> Iterator[str]:
    synced = {step.path for step in report.synced if step.action != "left"}
    for path, by_rule, refusal in report.repairs:
        if refusal:
            yield say("Did not repair {path}: {why}.", path=path, why=refusal)
        elif by_rule and report.dry_run:
            yield say("Would repair {path}: {counts}.", path=path, counts=_by_rule(by_rule))
        elif by_rule:
            yield say("Repaired {path}: {counts}.", path=path, counts=_by_rule(by_rule))
        elif path in synced:
            continue
        elif report.dry_run:
            yield say("Would repair {path}: to match the files that it belongs with.", path=path)
        else:
            yield say("Repaired {path}: to match the files that it belongs with.", path=path)
    if report.changed and not (report.dry_run or synced):
        yield say("If a generator wrote it, fix the generator too, or the next build undoes this.")
