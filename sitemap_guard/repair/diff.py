"""Show a repair as a unified diff without context. A long line is cut to the changed part."""

import re
from collections.abc import Iterable, Iterator

from ..url import mask
from ..xml.locator import Cursor
from .plans import Plan
from .splicing import Segment

_WHOLE_LINE = 200  # characters on either side of a change
_EXCERPT = 30
_BREAK = re.compile(r"\r\n?|\n")


def diff_lines(plan: Plan) -> Iterator[str]:
    """Yield the lines without their last LF."""
    yield from (f"--- a/{plan.sitemap.name}", f"+++ b/{plan.sitemap.name}")
    old_cursor, new_cursor = Cursor(), Cursor()
    hunk: _Hunk | None = None
    behind = ""
    for kept, old, new in _merged(plan.segments(set())):
        is_far = _BREAK.search(kept) or len(kept) > _WHOLE_LINE
        if hunk and (is_far or hunk.is_long() or not (old or new)):
            yield from hunk.lines(kept)
            hunk = None
        for cursor in (old_cursor, new_cursor):
            cursor.advance(kept)
        behind = (behind + kept[-_WHOLE_LINE:])[-_WHOLE_LINE:]
        if hunk:
            hunk.old, hunk.new = hunk.old + kept + old, hunk.new + kept + new
        elif old or new:
            hunk = _Hunk(old_cursor, new_cursor.line, behind, old, new)
        old_cursor.advance(old)
        new_cursor.advance(new)
        behind += old


def _merged(segments: Iterable[Segment]) -> Iterator[Segment]:
    """Join unchanged text across pieces, so that a hunk can show the rest of its line."""
    held = ""
    for kept, old, new in segments:
        held += kept
        if old != new:
            yield held, old, new
            held = ""
        elif len(held) > 1 << 20:
            yield held[:-_WHOLE_LINE], "", ""
            held = held[-_WHOLE_LINE:]
    yield held, "", ""


class _Hunk:
    def __init__(self, cursor: Cursor, new_line: int, behind: str, old: str, new: str) -> None:
        self._line, self._column, self._new_line = cursor.line, cursor.column, new_line
        self._before = behind[max(0, len(behind) - cursor.column + 1) :]
        self.old, self.new = old, new

    def is_long(self) -> bool:
        return len(self.old) > _WHOLE_LINE or self._column > _WHOLE_LINE

    def lines(self, ahead: str) -> Iterator[str]:
        end = _BREAK.search(ahead, 0, _WHOLE_LINE)
        if end and self._column <= _WHOLE_LINE:
            whole = (self._before + text + ahead[: end.end()] for text in (self.old, self.new))
            old, new = (text.removesuffix("\n").split("\n") for text in whole)
            yield f"@@ -{self._line},{len(old)} +{self._new_line},{len(new)} @@"
        else:
            after = ahead[: end.start() if end else _WHOLE_LINE]
            parts = (_excerpt(self._before, text, after) for text in (self.old, self.new))
            old, new = (text.split("\n") for text in parts)
            yield f"@@ line {self._line}, column {self._column} @@"
        yield from ("-" + line for line in old)
        yield from ("+" + line for line in new)


def _excerpt(before: str, changed: str, after: str) -> str:
    whole = before + changed + after
    if mask(whole) != whole:  # A password that was cut short could no longer be recognised.
        return mask(whole)
    if len(before) > _EXCERPT:
        before = "..." + before[-_EXCERPT:]
    if len(after) > _EXCERPT:
        after = after[:_EXCERPT] + "..."
    return before + changed + after
