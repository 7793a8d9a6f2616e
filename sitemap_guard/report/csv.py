"""A row for each finding, for spreadsheets."""

import re
from collections.abc import Iterable, Iterator

from ..results import Report
from .wording import plain, readable

_COLUMNS = "level rule path line column message url url_decoded found suggestion repairable cause"
_BOM = "\ufeff"  # without it, Excel reads the file in the system's code page
# Where a decimal comma is the custom, Excel starts a cell at each semicolon, quoted or not.
_FORMULA = re.compile(r'(^|;)(?=[ "]*+[=+@-])')


def render(report: Report) -> Iterator[str]:
    yield _BOM + ",".join(_COLUMNS.split())
    for finding in report.findings:
        cause = finding.cause
        yield _row(
            (
                finding.level,
                finding.rule,
                finding.path,
                finding.line,
                finding.column,
                finding.message,
                finding.url,
                finding.url and readable(finding.url),
                finding.found,
                finding.suggestion and finding.suggestion.rstrip("\r\n"),
                "yes" if finding.repairable else "no",
                f"{cause.path}:{cause.line}" if cause else None,
            )
        )


def _row(values: Iterable[str | int | None]) -> str:
    return ",".join(map(_cell, values))


def _cell(value: str | int | None) -> str:
    """Text is always quoted, so that LibreOffice splits it at none of its other separators."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = plain(value)
    if ";" in text or not text[:1].isalnum():  # the pattern costs more than the rest of a row
        text = _FORMULA.sub(r"\1'", text)
    return '"' + text.replace('"', '""') + '"'
