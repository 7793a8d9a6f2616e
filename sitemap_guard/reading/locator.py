"""Turn ordinals and offsets into lines and columns, in a second pass that a clean file skips."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from .pieces import Piece
from .source import StopError


class Place(NamedTuple):
    number: int
    is_element: bool  # `number` is an element's ordinal; otherwise an offset in the text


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
