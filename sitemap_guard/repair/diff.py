"""Show a repair as a unified diff without context. A long line is cut to the changed part."""

import os
import re
from collections.abc import Iterable, Iterator

from ..url import mask
from ..xml.document import open_document
from ..xml.locator import Cursor
from ..xml.source import Source
from .drafts import Draft
from .plans import Plan
from .splicing import Segment

_WHOLE_LINE = 200  # characters on either side of a change
_EXCERPT = 30
_BREAK = re.compile(r"\r\n?|\n")


def draft_lines(draft: Draft) -> Iterator[str]:
    """Yield the lines without their last LF."""
    source = draft.plan.sitemap.source
    is_new = not (source.draft or os.path.exists(source.path))
    yield from ("--- /dev/null" if is_new else f"--- a/{draft.name}", f"+++ b/{draft.name}")
    if draft.is_rewritten:
        yield from _whole_file(None if is_new else source, source._replace(draft=draft.path))
    else:
        yield from _hunks(draft.plan)


def _whole_file(old: Source | None, new: Source) -> Iterator[str]:
    removed, added = (sum(1 for _ in _lines_of(each)) for each in (old, new))
    yield f"@@ -{int(removed > 0)},{removed} +1,{added} @@"
    for sign, source in (("-", old), ("+", new)):
        for line in _lines_of(source):
            yield sign + line.removesuffix("\n")
            if not line.endswith("\n"):
                yield "\\ No newline at end of file"


def _lines_of(source: Source | None) -> Iterator[str]:
    rest = ""
    for chunk in open_document(source).text.chunks() if source else ():
        *lines, rest = (rest + chunk).split("\n")
        yield from (line + "\n" for line in lines)
    if rest:
        yield rest


def _hunks(plan: Plan) -> Iterator[str]:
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
        if self._column == 1 and all(x[-1:] in ("", "\n") for x in (self.old, self.new)):
            old, new = (text.split("\n")[:-1] for text in (self.old, self.new))
            # A range of no lines is given by the line before it.
            old_start, new_start = self._line - (not old), self._new_line - (not new)
            yield f"@@ -{old_start},{len(old)} +{new_start},{len(new)} @@"
        elif end and self._column <= _WHOLE_LINE:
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
