"""Turn places into lines and columns. Only a file with findings needs this second pass."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from .pieces import Piece
from .source import StopError

T = TypeVar("T")


class Cursor:
    """A line and column that move over text. CR, LF and CRLF each end a line."""

    def __init__(self) -> None:
        self.line, self.column = 1, 1
        self._after_cr = False

    def advance(self, text: str) -> None:
        if not text:
            return
        self.line += text.count("\n") - (self._after_cr and text[0] == "\n")
        if "\r" in text:
            self.line += text.count("\r") - text.count("\r\n")
        end = max(text.rfind("\n"), text.rfind("\r"))
        self.column = self.column + len(text) if end < 0 else len(text) - end
        self._after_cr = text[-1] == "\r"


def numbered(pieces: Iterable[Piece]) -> Iterator[tuple[Piece, range]]:
    """Yield each piece with the ordinals of its elements."""
    first = 0
    for piece in pieces:
        ordinals = range(first, first + piece.count())
        yield piece, ordinals
        first = ordinals.stop


def located(
    items: Iterable[tuple[int, T]], are_offsets: bool, read: Callable[[], Iterable[Piece]]
) -> Iterator[tuple[tuple[int, int], T]]:
    """Yield each item with the line and column of its place, an offset or an ordinal.

    The places come in order. The text is read only as far as the last one needs.
    """
    cursor, pieces = Cursor(), _until_stop(read)
    piece, ordinals = Piece("", "", 0), range(0)
    starts: list[int] = []
    done = 0  # of the piece's text, the part that the cursor has passed
    for place, item in items:
        while place > piece.end if are_offsets else place >= ordinals.stop:
            cursor.advance(piece.text[done:])
            done = len(piece.text)
            if (following := next(pieces, None)) is None:
                break
            (piece, ordinals), starts, done = following, [], 0
        else:
            if not (are_offsets or starts):
                starts = piece.starts()
            index = place - piece.offset if are_offsets else starts[place - ordinals.start]
            cursor.advance(piece.text[done:index])
            done = index
        yield (cursor.line, cursor.column), item


def _until_stop(read: Callable[[], Iterable[Piece]]) -> Iterator[tuple[Piece, range]]:
    with suppress(StopError):
        yield from numbered(read())
