"""Turn ordinals and offsets into lines and columns, in a second pass that a clean file skips."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeVar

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
    """Each piece with the ordinals of its elements."""
    first = 0
    for piece in pieces:
        ordinals = range(first, first + piece.count())
        yield piece, ordinals
        first = ordinals.stop


def located(
    items: Iterable[tuple[int, T]], are_offsets: bool, read: Callable[[], Iterable[Piece]]
) -> Iterator[tuple[tuple[int, int], T]]:
    """Each item with the line and column of its place, which is an offset or else an ordinal.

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


class Place(NamedTuple):
    number: int
    is_element: bool  # `number` is an element's ordinal; otherwise an offset in the text


def locate(pieces: Iterable[Piece], places: set[Place]) -> dict[Place, tuple[int, int]]:
    """The line and column of each place. Reads no further than the last of them."""
    found = {Place(0, False): (1, 1)}
    wanted = sorted(places - found.keys())
    elements = [place.number for place in wanted if place.is_element]
    offsets = [place.number for place in wanted if not place.is_element]
    cursor = Cursor()
    with suppress(StopError):
        for piece, ordinals in numbered(pieces) if wanted else ():
            here = [
                (n - piece.offset, Place(n, False))
                for n in _within(offsets, piece.offset, piece.end)
            ]
            if chosen := _within(elements, ordinals.start, ordinals.stop):
                starts = piece.starts()
                here += [(starts[n - ordinals.start], Place(n, True)) for n in chosen]
            done = 0
            for index, place in sorted(here):
                cursor.advance(piece.text[done:index])
                found[place], done = (cursor.line, cursor.column), index
            if len(found) > len(wanted):
                break
            cursor.advance(piece.text[done:])
    return {place: found.get(place, (cursor.line, cursor.column)) for place in places}


def _within(numbers: list[int], start: int, stop: int) -> list[int]:
    return numbers[bisect_left(numbers, start) : bisect_left(numbers, stop)]
