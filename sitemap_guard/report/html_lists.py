"""The long lists of the HTML report: the findings of each rule, and the pages that changed.

The start of a list is markup, which a mail program's preview can show. The whole list also goes
into the page as compact data, from which report.js draws, searches and prints it.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from ..results import Finding
from ..scratch import Scratch, SpillList
from ..sentences import say
from .html_text import LINK, marked_as_html, marked_sentence, marked_value
from .plain_rules import NOT_LISTED

Row = Sequence[str]  # marked texts, in the order of `labels`; a changed page has only the first

OPEN_ROWS = 3  # The rest of a list is folded.
_MARKUP_ROWS = 100
_ROOM_IN_MEMORY = 16_000  # bytes for each list
# The data has two abbreviations, in signs that no marked text can hold.
_HOME = "\r"  # the start of a link to the site
_OWN_PATH = "\n"  # the path of the row's address, which its other cells often repeat
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
# Most findings have the same file and the same message as their neighbours.
_repeated_value, _repeated_sentence = lru_cache(marked_value), lru_cache(marked_sentence)


def as_json(value: object) -> str:
    """Write JSON that cannot end the script element in which it stands."""
    return _encode(value).replace("<", "\\u003c")


def labels() -> list[str]:
    """Name a row's cells. The first two, the address and the message, need no name."""
    values = say("Found:"), say("Should be:")
    return ["", "", *values, say("Where to mend:"), say("Listed in:"), say("Line:")]


class RowList:
    """A list of `total` rows, of which the first are added. Its data waits on disk."""

    def __init__(self, name: str, total: int, origin: str, scratch: Scratch) -> None:
        self.name, self.total = name, total
        self.kept = self.size = 0
        self._home = LINK + origin + "/"
        self._first_rows: list[Row] = []
        self._previous: Sequence[str | None] = ()
        self._data: SpillList[bytes] = SpillList(scratch, _ROOM_IN_MEMORY)

    def add(self, row: Row) -> None:
        if self.kept < _MARKUP_ROWS:
            self._first_rows.append(row)
        data = as_json(self._compact(row)).encode()
        self._data.append(data)
        self.kept += 1
        self.size += len(data) + len(",\n")

    def _compact(self, row: Row) -> list[str | int]:
        """Leave out the site's origin and the row's own path. A cell that repeats becomes 0."""
        address, *cells = (cell.replace(self._home, _HOME) for cell in row)
        if path := address.strip(_HOME + LINK + "/"):
            cells = [cell.replace(path, _OWN_PATH) for cell in cells]
        previous, self._previous = self._previous or [None] * len(cells), cells
        return [address, *(0 if x == y else x for x, y in zip(cells, previous, strict=True))]

    def markup(self, room: int) -> Iterator[str]:
        """Give the first rows. Those that are folded take about `room` characters at most."""
        rows = list(map(_row_as_html, self._first_rows))
        folded = list(_within(rows[OPEN_ROWS:], room))
        yield f'<div class="rows" data-list="{self.name}"><ul>'
        yield from rows[:OPEN_ROWS]
        yield "</ul>"
        if folded:
            yield f"<details><summary>{say('Show {count:,} more', count=len(folded))}</summary><ul>"
            yield from folded
            yield "</ul></details>"
        if (shown := len(rows[:OPEN_ROWS]) + len(folded)) < self.total:
            rest = say(
                "These are the first {shown:,} of {total:,}. Open this file in a browser for more.",
                shown=shown,
                total=self.total,
            )
            yield f'<p class="rest">{rest}</p>'
        yield "</div>"

    def data(self, room: int) -> Iterator[str]:
        """Give as many rows as fit in `room` bytes, as the lines of a JSON object."""
        yield f'{{"name":"{self.name}","total":{self.total},"rows":['
        separator = ""
        for data in self._data:
            if (room := room - len(data) - len(",\n")) < 0:
                break
            yield separator + data.decode()
            separator = ","
        yield "]}"


def finding_row(finding: Finding) -> Row:
    """A value is left out if it reads the same as one that the row already shows."""
    file, cause = _repeated_value(finding.path), finding.cause
    address = marked_value(finding.url) if finding.url else file
    found = address if finding.found == finding.url else marked_value(finding.found or "")
    use = marked_value((finding.suggestion or "").rstrip("\r\n"))
    has_entry = finding.rule not in NOT_LISTED
    return (
        address,
        _repeated_sentence(finding.message),
        "" if found == address else found,
        "" if use == found else use,
        _repeated_sentence(say("{path}, line {line}", **cause._asdict())) if cause else "",
        file if finding.url and has_entry else "",
        str(finding.line) if has_entry else "",
    )


def shares(sizes: Sequence[int], room: int) -> list[int]:
    """Divide `room` so that the short lists are whole, and the long ones get equal parts."""
    given = [0] * len(sizes)
    for done, number in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        given[number] = min(sizes[number], room // (len(sizes) - done))
        room -= given[number]
    return given


def _within(rows: Iterable[str], room: int) -> Iterator[str]:
    for row in rows:
        if (room := room - len(row)) < 0:
            return
        yield row


def _row_as_html(row: Row) -> str:
    address, *cells = map(marked_as_html, row)
    spans = (
        f"<span><i>{label}</i> {cell}</span>" if label else f"<span>{cell}</span>"
        for label, cell in zip(labels()[1:], cells, strict=False)
        if cell
    )
    return f"<li><b>{address}</b> {' '.join(spans)}</li>"
