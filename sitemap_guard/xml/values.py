"""Values from a file, each with its place there."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple, TypeVar

T = TypeVar("T")

OFFSET = "#offset"  # as a `part`: the place is an offset in the text, not an element's ordinal
NAMES = "#names"  # as a `part`: the value is the names of some attributes, with spaces between

NO_EDIT = -1  # as a `place`: the repair changes the file's encoding, and none of its text
UrlAt = Callable[[int], str | None]


class Value(NamedTuple):
    place: int  # an element's ordinal
    text: str = ""
    part: str = ""  # the attribute that holds it, or OFFSET; empty for an element's text
    url: str | None = None  # its entry's URL; None lets the engine find it, and "" means none


WHOLE_FILE = Value(0, part=OFFSET)
ROOT = Value(0)


class Column:
    """Many values of one kind, in the file's order. `url_at` gives the entry's URL for a place."""

    __slots__ = ("part", "places", "url_at", "values")

    def __init__(
        self,
        places: Sequence[int] = (),
        values: Sequence[str] = (),
        part: str = "",
        url_at: UrlAt | None = None,
    ) -> None:
        self.places, self.values, self.part, self.url_at = places, values, part, url_at

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[tuple[int, str]]:
        return zip(self.places, self.values, strict=True)

    def select(self, marks: Iterable[object]) -> "Column":
        """Keep the values for which `marks` has a true item."""
        kept = list(marks)
        places, values = list(compress(self.places, kept)), list(compress(self.values, kept))
        return Column(places, values, self.part, self.url_at)

    def where(self, test: Callable[[str], object]) -> "Column":
        return self.select(map(test, self.values))

    def without(self, other: "Column") -> "Column":
        if not other:
            return self
        gone = set(other.places)
        return self.select([place not in gone for place in self.places])

    def grouped(self, labels: Iterable[T]) -> "dict[T, Column]":
        groups: dict[T, tuple[list[int], list[str]]] = {}
        for label, place, value in zip(labels, self.places, self.values, strict=True):
            places, values = groups.get(label) or groups.setdefault(label, ([], []))
            places.append(place)
            values.append(value)
        return {label: Column(*group, self.part, self.url_at) for label, group in groups.items()}


def elements_at(places: Sequence[int]) -> Column:
    """Make a column for a problem with the elements themselves, and not with their text."""
    return Column(places, [""] * len(places))
