"""What is kept of a batch after its XML is dropped, for the rules that compare URLs."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from .values import Column, Value


class Alternate(NamedTuple):
    code: str
    key: str
    href: Value

    @property
    def is_default(self) -> bool:
        return self.code.lower() in ("x-default", "x_default")


class Listing(NamedTuple):
    """The entries of one batch whose URL is valid, a row each, and then their valid alternates.

    A URL is valid unless a check that `invalidates`, such as `url-not-absolute`, has reported it.
    """

    places: Sequence[int]  # of each `loc`
    entries: Sequence[int]  # the place of its entry
    urls: Sequence[str]
    keys: Sequence[str]
    compared: int  # the rows from this one on are past the 50,000th entry
    repeats: Sequence[int]  # the rows whose URL is listed earlier in the file
    media: Sequence[int] = ()  # the rows with an image, a video or news
    unknown_links: Sequence[int] = ()  # the rows with an alternate that is not valid
    link_starts: Sequence[int] = ()  # where each row's alternates start in the lists below
    link_places: Sequence[int] = ()
    link_codes: Sequence[str] = ()
    link_hrefs: Sequence[str] = ()
    link_keys: Sequence[str] = ()

    def as_row(self) -> tuple[Any, ...]:
        """Convert it to plain values, which can be written to a spill file."""
        places, entries, *others = self
        return list(places), list(entries), *others

    @classmethod
    def from_row(cls, row: tuple[Any, ...]) -> "Listing":
        return cls(*row)

    def locs(self, rows: Sequence[int] | None = None) -> Column:
        if rows is None:
            return Column(self.places, self.urls, url_at=self.url_at)
        places, urls = [self.places[row] for row in rows], [self.urls[row] for row in rows]
        return Column(places, urls, url_at=self.url_at)

    def loc(self, row: int) -> Value:
        return Value(self.places[row], self.urls[row], url=self.urls[row])

    def entry(self, row: int) -> Value:
        return Value(self.entries[row], self.urls[row], url=self.urls[row])

    def links(self) -> Iterator[tuple[int, Sequence[str]]]:
        """Yield each row that has alternates, with their keys."""
        keys, spans = self.link_keys, enumerate(pairwise(self.link_starts))
        return ((row, keys[start:end]) for row, (start, end) in spans if start < end)

    def alternates(self, row: int) -> list[Alternate]:
        if not self.link_starts:
            return []
        return [
            Alternate(
                self.link_codes[link],
                self.link_keys[link],
                Value(self.link_places[link], self.link_hrefs[link], "href", self.urls[row]),
            )
            for link in range(self.link_starts[row], self.link_starts[row + 1])
        ]

    def url_at(self, place: int) -> str:
        return self.urls[bisect_right(self.entries, place) - 1]
