"""The format for people."""

from collections import Counter
from collections.abc import Iterator

from ..model.report import Report
from ..rules.catalog import RULES
from .wording import change_line, details, plain, remarks, repair_lines, shortened, totals_line

_COLOURS = {"error": "1;31", "warning": "1;33", "place": "1", "use": "32", "quiet": "2"}


def _painted(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if colour and style in _COLOURS else text


def render(report: Report, colour: bool = False) -> Iterator[str]:
    totals = {(count.path, count.rule): count.total for count in report.counts}
    listed = Counter((finding.path, finding.rule) for finding in report.findings)
    shown: Counter[tuple[str, str]] = Counter()
    explained = set()
    for finding in report.findings:
        place = _painted(plain(f"{finding.path}:{finding.line}:{finding.column}:"), "place", colour)
        label = _painted(f"{finding.level}[{finding.rule}]", finding.level, colour)
        yield f"{place} {label} {plain(shortened(finding.message, 600))}"
        for name, value in details(finding):
            yield _painted(plain(f"    {name + ':':<6} {value}"), name, colour)
        group = finding.path, finding.rule
        shown[group] += 1
        if shown[group] == listed[group] < totals[group]:
            yield _painted(
                f"    ... and {totals[group] - listed[group]:,} more in this file", "quiet", colour
            )
        if (
            (advice := RULES[finding.rule].help)
            and shown[group] == listed[group]
            and advice not in explained
        ):
            explained.add(advice)
            yield from _wrapped(advice)
    if report.findings:
        yield ""
    yield from closing_lines(report)


def _wrapped(advice: str) -> list[str]:
    from textwrap import wrap

    return wrap(advice, 96, initial_indent="    help:  ", subsequent_indent=" " * 11)


def closing_lines(report: Report) -> Iterator[str]:
    lines = list(repair_lines(report))
    if change := report.change:
        lines.append(change_line(change))
        lines += [f"    + {shortened(address)}" for address in change.added_examples[:3]]
        lines += [f"    - {shortened(address)}" for address in change.removed_examples[:3]]
    if report.files or report.counts or not report.problems:
        lines.append(totals_line(report))
    return map(plain, [*lines, *remarks(report)])
