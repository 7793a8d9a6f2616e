"""The format for people at a terminal."""

from collections import Counter
from collections.abc import Iterator

from .. import url
from ..results import Finding, Report
from ..sentences import say
from . import wording
from .selection import listed
from .sync_lines import sync_lines
from .wording import LABELS, details, label, number, plain, readable, shortened

_FEW_FINDINGS = 10
_COLOURS = {"error": "1;31", "warning": "1;33", "place": "1", "use": "32", "quiet": "2"}


def _painted(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if colour and style in _COLOURS else text


def render(report: Report, limit: int, colour: bool = False) -> Iterator[str]:
    totals = {(count.path, count.rule): count.total for count in report.counts}
    left = Counter((finding.path, finding.rule) for finding in listed(report, limit))
    unlisted = {group: totals[group] - count for group, count in left.items()}
    explained, margins = set(), _margins()
    for finding in listed(report, limit):
        yield from _finding(finding, margins, colour)
        group, fault = (finding.path, finding.rule), report.faults.get(finding.fault)
        left[group] -= 1
        if limit and fault and fault.files > 1:
            more = say(
                "... and {count:,} more like it, in {files:,} {files:file|files}",
                count=fault.total - 1,
                files=fault.files,
            )
            yield _painted(f"    {more}", "quiet", colour)
        elif unlisted[group] and not left[group]:
            more = say("... and {count:,} more in this file", count=unlisted[group])
            yield _painted(f"    {more}", "quiet", colour)
        if finding.help and not left[group] and finding.help not in explained:
            explained.add(finding.help)
            yield from _wrapped(finding.help, margins)
    if report.findings:
        yield ""
    yield from closing_lines(report)


def _margins() -> dict[str, str]:
    """Indent each label and pad it, so that the values line up. The key "" gives a blank one."""
    labels = {"": ""} | {name: label(name) for name in LABELS}
    width = max(map(len, labels.values()))
    return {name: f"    {text:<{width}} " for name, text in labels.items()}


def _finding(finding: Finding, margins: dict[str, str], colour: bool) -> Iterator[str]:
    place = _painted(plain(f"{finding.path}:{finding.line}:{finding.column}:"), "place", colour)
    rule = _painted(f"{finding.level}[{finding.rule}]", finding.level, colour)
    yield f"{place} {rule} {plain(shortened(finding.message, 600))}"
    for name, value in details(finding):
        yield _painted(plain(margins[name] + value), name, colour)
        is_encoded = name != "use" and value.isascii() and not readable(value).isascii()
        if is_encoded and url.is_url(value):
            yield _painted(plain(margins[""] + readable(value)), "quiet", colour)
    if cause := finding.cause:
        yield _painted(plain(f"{margins['cause']}{cause.path}:{cause.line}"), "place", colour)


def _wrapped(advice: str, margins: dict[str, str]) -> list[str]:
    from textwrap import wrap

    return wrap(advice, 96, initial_indent=margins["help"], subsequent_indent=margins[""])


def closing_lines(report: Report) -> Iterator[str]:
    lines = [*_count_by_rule(report), *sync_lines(report), *wording.repair_lines(report)]
    if change := report.change:
        lines.append(wording.change_line(change))
        lines += [f"    + {shortened(address)}" for address in change.added_examples]
        lines += [f"    - {shortened(address)}" for address in change.removed_examples]
    if report.files or report.counts or not report.why_incomplete:
        lines += [wording.totals_line(report), wording.pages_line(report)]
    if report.not_checked:
        lines += [say("Not checked:"), *(f"  - {x}" for x in wording.not_checked_lines(report))]
    return map(plain, [*lines, *wording.remarks(report)])


def _count_by_rule(report: Report) -> Iterator[str]:
    """Count the findings by rule, if there are too many to take in at a glance."""
    totals: Counter[str] = Counter()
    for count in report.counts:
        totals[f"{count.level}[{count.rule}]"] += count.total
    if totals.total() > _FEW_FINDINGS:
        width = len(number(max(totals.values())))
        yield from (f"  {number(total):>{width}} {rule}" for rule, total in totals.most_common())
