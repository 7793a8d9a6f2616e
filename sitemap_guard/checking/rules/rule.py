"""The vocabulary of rules.

A check reads a `Column` of values and yields faults:

    yield FRAGMENT.says("URL has a #fragment").on(urls.where(has_fragment))

One generator bug repeats 50,000 times, but only a few findings are listed. So a message or a
suggestion may be a function of the value, which is called only where it is needed.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

ERROR, WARNING, OFF = "error", "warning", "off"
OFFSET = "#offset"  # as a column's `part`: its places are offsets in the text, not elements

PROTOCOL = "https://www.sitemaps.org/protocol.html"
XML = "https://www.w3.org/TR/xml/"
RFC_3986 = "https://www.rfc-editor.org/rfc/rfc3986"
GOOGLE = "https://developers.google.com/search/docs"
GOOGLE_SITEMAPS = f"{GOOGLE}/crawling-indexing/sitemaps/build-sitemap"
YANDEX = "https://yandex.com/support/webmaster/en/controlling-robot/sitemap"


class Column:
    """Values, each with its place. `part` is the attribute they come from, or empty for text."""

    __slots__ = ("part", "places", "values")

    def __init__(
        self, places: Sequence[int] = (), values: Sequence[str] = (), part: str = ""
    ) -> None:
        self.places, self.values, self.part = places, values, part

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[tuple[int, str]]:
        return zip(self.places, self.values, strict=True)

    def select(self, marks: Iterable[object]) -> "Column":
        """The cells whose mark is true."""
        kept = list(marks)
        return Column(
            list(compress(self.places, kept)), list(compress(self.values, kept)), self.part
        )

    def where(self, test: Callable[[str], object]) -> "Column":
        return self.select(map(test, self.values))

    def without(self, other: "Column") -> "Column":
        if not other:
            return self
        gone = set(other.places)
        return self.select([place not in gone for place in self.places])

    def grouped(self, labels: Iterable[str]) -> "dict[str, Column]":
        cells: dict[str, tuple[list[int], list[str]]] = {}
        for label, place, value in zip(labels, self.places, self.values, strict=True):
            places, values = cells.get(label) or cells.setdefault(label, ([], []))
            places.append(place)
            values.append(value)
        return {label: Column(*group, self.part) for label, group in cells.items()}


class Example(NamedTuple):
    """A small site. A test runs each one, and `examples.py` says how it is written out."""

    sitemap: str
    files: tuple[tuple[str, str], ...] = ()
    config: str = ""
    options: str = ""


Suggestion = str | Callable[[str], str | None] | None


class Rule(NamedTuple):
    id: str
    level: str
    summary: str
    reason: str
    source: str
    bad: Example | str
    good: Example | str
    help: str = ""  # the likely cause, printed once for a file
    repairs: bool = False
    moves: bool = False  # its repair makes an entry's URL another URL, which links must follow
    stops: bool = False

    def says(
        self,
        message: str | Callable[[str], str],
        *,
        suggest: Suggestion = None,
        repair: Suggestion = None,
    ) -> "Verdict":
        """`repair` is a suggestion so certain that `--fix` applies it."""
        return Verdict(self, message, suggest if repair is None else repair, repair is not None)


class Verdict(NamedTuple):
    rule: Rule
    message: str | Callable[[str], str]
    suggestion: Suggestion
    certain: bool

    def on(self, cells: Column) -> "Fault":
        return Fault(self, cells)

    def at(self, place: int, found: str = "", part: str = "") -> "Fault":
        return Fault(self, Column([place], [found], part))

    def at_offset(self, offset: int, found: str = "") -> "Fault":
        return self.at(offset, found, OFFSET)

    def on_file(self) -> "Fault":
        return self.at_offset(0)

    def message_for(self, value: str) -> str:
        return self.message(value) if callable(self.message) else self.message

    def suggestion_for(self, value: str) -> str | None:
        return self.suggestion(value) if callable(self.suggestion) else self.suggestion


class Fault(NamedTuple):
    verdict: Verdict
    cells: Column
    edited: Column | None = None  # where the repair is made, if not at `cells`


def judge(
    column: Column,
    diagnose: Callable[[str], Iterable[Verdict]],
    suspects: Iterable[str] | None = None,
) -> Iterator[Fault]:
    """Diagnose each distinct value once, or only the `suspects` among them."""
    guilty: dict[Verdict, set[str]] = {}
    for value in set(column.values if suspects is None else suspects):
        for verdict in diagnose(value):
            guilty.setdefault(verdict, set()).add(value)
    for verdict, values in guilty.items():
        yield verdict.on(column.where(values.__contains__))
