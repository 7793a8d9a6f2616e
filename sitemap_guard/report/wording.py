"""Words that several formats share, and the escaping that makes any text safe to print."""

import os
from collections.abc import Iterator
from functools import cache

from ..paths import ancestors, as_path, as_text, is_inside, relative, repository_root
from ..results import BaselineUse, Change, Fault, Finding, Report
from ..url import decode, is_url, mask

_SKIP_REASONS = {
    "template": "a template",
    "foreign": "not a sitemap",
    "twin": "the same as its plain file",
    "excluded": "excluded",
}


def plain(text: str) -> str:
    """One line, which neither a terminal nor GitHub's runner takes for a command."""
    if not text.isprintable():
        text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    text = text.replace("##[", "##\\[")
    return "./" + text if text.lstrip().startswith("::") else text


def shortened(text: str, length: int = 300) -> str:
    return text if len(text) <= length else f"{text[: length - 40]} ... {text[-35:]}"


def readable(address: str) -> str:
    """`/чай/` for `/%D1%87%D0%B0%D0%B9/`. Escapes stay if they hide what cannot be seen."""
    if "%" not in address:
        return address
    decoded = mask(decode(address))
    return decoded if decoded.isprintable() else address


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def details(finding: Finding) -> Iterator[tuple[str, str]]:
    """The bad value and the right one, each with its label."""
    if finding.found:
        yield "found", shortened(finding.found)
    if finding.url and finding.url != finding.found:
        yield "entry", shortened(finding.url)
    if finding.suggestion:
        yield "use", shortened(finding.suggestion.rstrip("\r\n"), 2100)


def full_message(finding: Finding) -> list[str]:
    lines = [
        shortened(finding.message, 600),
        *(f"{label}: {value}" for label, value in details(finding)),
    ]
    return [plain(line) for line in (*lines, finding.help) if line]


def how_many(fault: Fault) -> str:
    """Empty for a single finding."""
    if fault.files > 1:
        return f"{fault.total:,} in {fault.files:,} files"
    return f"{fault.total:,} in this file" if fault.total > 1 else ""


def repository_path(path: str) -> str | None:
    """A report's path from the repository's root; None if it is no file."""
    if is_url(path) or path == "<stdin>":
        return None
    absolute = os.path.abspath(as_path(path))
    workspace = os.environ.get("GITHUB_WORKSPACE") or repository_root(os.getcwd())
    root = _root_for(os.path.dirname(absolute), workspace)
    return as_text(relative(absolute, root))


@cache
def _root_for(folder: str, workspace: str | None) -> str | None:
    """The outermost repository in the workspace, since a build folder can be one of its own."""
    root = repository_root(folder)
    if root is None or workspace is None:
        return root or workspace
    for above in ancestors(root):
        is_in_workspace = is_inside(os.path.realpath(above), os.path.realpath(workspace))
        if is_in_workspace and repository_root(above) == above:
            root = above
    return root


def totals_line(report: Report) -> str:
    line = (
        f"{counted(len(report.files), 'sitemap')}, {counted(report.urls, 'URL')}: "
        f"{counted(report.errors, 'error')}, {counted(report.warnings, 'warning')}."
    )
    if not report.repairable:
        return line
    return f"{line} {report.repairable:,} can be repaired with --fix."


def pages_line(report: Report) -> str:
    return f"Pages: {report.pages.checked:,} of {report.pages.listed:,} checked."


def change_line(change: Change) -> str:
    return (
        f"Since {change.against}: {counted(change.added, 'URL')} added, {change.removed:,} removed."
    )


def _baseline_lines(baseline: BaselineUse) -> Iterator[str]:
    path, hidden, fixed = baseline.path, baseline.hidden, baseline.fixed
    if not baseline.updated:
        line = f"{path} hid {counted(hidden, 'known finding')}"
        yield f"{line}; {fixed:,} now fixed can go with --update-baseline." if fixed else f"{line}."
        return
    yield f"Recorded {counted(hidden, 'finding')} in {path}, and removed {fixed:,} now fixed."
    if baseline.added:
        counts = ", ".join(f"{count:,} {rule}" for rule, count in baseline.added.items())
        yield f"New in the baseline: {counts}."
        yield from (f"    + {x.rule} {shortened(x.subject)}" for x in baseline.added_examples)
    for site, before, after in baseline.sizes:
        yield f"Accepted that {site} now lists {counted(after, 'URL')}; it had {before:,}."


def remarks(report: Report) -> Iterator[str]:
    """What was hidden, skipped or not checked. Not yet escaped."""
    if report.baseline:
        yield from _baseline_lines(report.baseline)
    for skipped in report.skipped:
        yield f"Skipped {skipped.path}: {_SKIP_REASONS[skipped.reason]}."
    yield from report.notes
    if gaps := list(report.not_checked[:12]):
        if len(report.not_checked) > len(gaps):
            gaps.append(f"and {len(report.not_checked) - len(gaps):,} more")
        yield f"Not checked: {', '.join(gaps)}."


def repair_lines(report: Report) -> Iterator[str]:
    done = "Would repair" if report.dry_run else "Repaired"
    for repair in report.repairs:
        if repair.refusal:
            yield f"Did not repair {repair.path}: {repair.refusal}."
        else:
            what = ", ".join(f"{count:,} {rule}" for rule, count in repair.by_rule.items())
            yield f"{done} {repair.path}: {what or 'to match the files that it belongs with'}."
    if report.changed and not report.dry_run:
        yield "If a generator wrote it, fix the generator too, or the next build undoes this."
