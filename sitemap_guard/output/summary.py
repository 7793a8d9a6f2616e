"""The step summary, in Markdown. It is kept far below the 1 MiB at which GitHub drops it."""

import re
from collections.abc import Iterator, Sequence

from .. import limits
from ..catalog import RULES
from ..model.report import Change, Report
from .wording import (
    change_line,
    details,
    most_telling_first,
    plain,
    remarks,
    repair_lines,
    shortened,
    totals_line,
)

_ROWS = 50


def _prose(text: str) -> str:
    """With its signs as references, nothing becomes markup, a mention or a link."""
    signs = r"[^\w ,()%;'\"/.:-]|_|:(?=\S)|(?<=www)\.|^[-\d]"
    return re.sub(signs, lambda sign: f"&#{ord(sign[0])};", plain(shortened(text, 600)))


def _code(text: str) -> str:
    text = shortened(text, 200)
    is_harmless = re.fullmatch(r"[\w/][\w ./:%?&=~+,-]*", text)
    return f"`{text}`" if is_harmless else f"<code>{_prose(text)}</code>"


def _table(header: str, alignment: str, rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if rows:
        yield from ("", header, alignment)
        yield from (f"| {' | '.join(row)} |" for row in rows[:_ROWS])
    if len(rows) > _ROWS:
        yield from ("", f"And {len(rows) - _ROWS:,} more.")


def render(report: Report) -> Iterator[str]:
    yield from ("## sitemap-guard", "")
    for problem in report.problems[:_ROWS]:
        yield from (f"**Could not run:** {_prose(problem)}", "")
    if report.files or report.counts:
        yield f"**{totals_line(report)}**"
    yield from _findings(report)
    if report.change:
        yield from _change(report.change)
    yield from _files(report)
    yield ""
    yield from (f"- {_prose(line)}" for line in [*repair_lines(report), *remarks(report)][-_ROWS:])
    yield ""


def _findings(report: Report) -> Iterator[str]:
    totals, rows = report.by_rule, {}
    for finding, _ in sorted(most_telling_first(report), key=lambda each: each[0].level):
        if finding.rule not in rows:
            values = [f"{label}: {_code(value)}" for label, value in details(finding)]
            first = [
                _code(f"{finding.path}:{finding.line}:{finding.column}"),
                _prose(finding.message),
                *values,
            ]
            first += [_prose(advice)] if (advice := RULES[finding.rule].help) else []
            rows[finding.rule] = (
                f"`{finding.rule}`",
                finding.level,
                f"{totals[finding.rule]:,}",
                "<br>".join(first),
            )
    return _table(
        "| Rule | Level | Count | First finding |", "|---|---|--:|---|", list(rows.values())
    )


def _change(change: Change) -> Iterator[str]:
    yield from ("", _prose(change_line(change)))
    for title, examples in (("Added", change.added_examples), ("Removed", change.removed_examples)):
        if examples:
            yield from ("", f"{title}, for example:", "")
            yield from (f"- {_code(address)}" for address in examples)


def _files(report: Report) -> Iterator[str]:
    shares = [
        (file.entries / limits.SITEMAP_ENTRIES, file.bytes / limits.SITEMAP_BYTES, file)
        for file in report.files
    ]
    if len(shares) > _ROWS:
        shares.sort(key=lambda each: -max(each[:2]))
    rows = [
        (
            _code(file.path),
            file.kind,
            f"{file.entries:,} ({entries:.0%})",
            f"{file.bytes:,} ({size:.0%})",
        )
        for entries, size, file in shares
    ]
    return _table(
        "| File | Kind | Entries (of 50,000) | Bytes (of 50 MB) |", "|---|---|--:|--:|", rows
    )
