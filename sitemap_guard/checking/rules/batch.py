"""A few hundred entries, seen a column at a time. Places count elements from the batch's first."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, pairwise
from operator import attrgetter
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ... import limits
from ...reading.entries import Parsed
from ...reading.mending import FlawKind
from ...reading.pieces import WHITE_SPACE
from ...reading.source import StopError, over_limit
from .addresses import Addresses
from .context import File
from .layout import Layouts, Shape
from .rule import Column
from .schema import ENTRY_OF, MEDIA_URLS


class Versions(NamedTuple):
    """The usable links to language versions, side by side."""

    hrefs: Column
    keys: Sequence[str]
    codes: Sequence[str]
    entries: Sequence[int]
    doubtful: set[int]  # entries with a link that is not usable, about which no more can be said


class Batch:
    def __init__(self, run: Parsed, file: File, layouts: Layouts) -> None:
        self.run, self.file = run, file
        self.root = -run.first  # the root's place
        self.layouts = [(layouts.of(shape), starts) for shape, starts in _by_shape(run).items()]
        self.stop: StopError | None = None
        if excesses := [(starts[0], each.excess) for each, starts in self.layouts if each.excess]:
            end, what = min(excesses)
            self.stop = over_limit(what)
            self.stop.element = run.first + end
            self.layouts = [
                (each, starts[: bisect_left(starts, end)]) for each, starts in self.layouts
            ]
        self.names = {name for layout, _ in self.layouts for name in layout.fields}
        self._texts: dict[str, Column] = {}
        self.entries = self.places(ENTRY_OF[file.kind])
        # Entries past the protocol's limit are not compared with others, so that memory is bounded.
        room = max(0, limits.SITEMAP_ENTRIES - file.entries)
        self.first_surplus = self.entries[room] if room < len(self.entries) else None

    def places(self, name: str) -> Sequence[int]:
        """Where the elements called `name` are, in order."""
        parts = [
            shifted(starts, offset)
            for layout, starts in self.layouts
            for offset in layout.fields.get(name, ())
        ]
        return parts[0] if len(parts) == 1 else sorted(chain.from_iterable(parts))

    def elements(self, places: Sequence[int]) -> list[Element]:
        elements = self.run.elements
        if isinstance(places, range):
            return elements[places.start : places.stop : places.step]
        return [elements[place] for place in places]

    def texts(self, name: str) -> Column:
        """The trimmed text of each element called `name`."""
        if name not in self._texts:
            places = self.places(name) if name in self.names else ()
            values = [each.text or "" for each in self.elements(places)]
            self._texts[name] = Column(places, _trimmed(values))
        return self._texts[name]

    def attributes(self, places: Sequence[int], attribute: str) -> Column:
        values = [each.get(attribute, "") for each in self.elements(places)]
        return Column(places, _trimmed(values), attribute)

    def entries_of(self, places: Sequence[int]) -> Sequence[int]:
        """The place of the entry that each element is in."""
        starts = self.entries
        if isinstance(starts, range):
            step = starts.step
            return starts if isinstance(places, range) else [at - at % step for at in places]
        return [starts[bisect_right(starts, place) - 1] for place in places]

    def url_at(self, place: int) -> str | None:
        """The URL of the entry that an element is in."""
        return self._urls[bisect_right(self._starts, place)]

    def url_at_offset(self, offset: int) -> str | None:
        """The URL of the entry that a flaw is in."""
        flaw = self.run.flaws[bisect_right(self.run.flaws, offset, key=attrgetter("offset")) - 1]
        return (
            None
            if flaw.kind == FlawKind.INVALID_BYTES
            else self.url_at(flaw.element - self.run.first)
        )

    @cached_property
    def _starts(self) -> list[int]:
        return sorted(chain.from_iterable(starts for _, starts in self.layouts))

    @cached_property
    def _urls(self) -> list[str | None]:
        locs = self.texts("loc")
        by_entry = dict(zip(self.entries_of(locs.places), locs.values, strict=True))
        return [None, *(by_entry.get(start) or None for start in self._starts)]

    @cached_property
    def locs(self) -> Addresses:
        return Addresses(self.texts("loc"), self.file, is_page=True)

    @cached_property
    def links(self) -> tuple[Column, Column]:
        """The `hreflang` and `href` of each link, except the annotations of mobile pages."""
        places = self.places("xhtml:link")
        codes = self.attributes(places, "hreflang")
        if "" in codes.values:
            links = self.elements(places)
            codes = codes.select(
                "hreflang" in link.attrib or "media" not in link.attrib for link in links
            )
        return codes, self.attributes(codes.places, "href")

    @cached_property
    def alternates(self) -> Addresses:
        return Addresses(self.links[1], self.file, is_page=False)

    @cached_property
    def versions(self) -> Versions:
        codes, (hrefs, keys) = self.links[0], self.alternates.keyed
        if len(hrefs) == len(codes) and "" not in codes.values:
            return Versions(hrefs, keys, codes.values, self.entries_of(hrefs.places), set())
        code_at = dict(codes)
        coded = [code_at[place] for place in hrefs.places]
        hrefs, keys = hrefs.select(coded), list(compress(keys, coded))
        doubtful = set(self.entries_of(codes.without(hrefs).places))
        return Versions(
            hrefs, keys, list(filter(None, coded)), self.entries_of(hrefs.places), doubtful
        )

    def all_addresses(self) -> Iterator[Addresses]:
        yield self.locs
        if "xhtml:link" in self.names:
            yield self.alternates
        for name in self.names.intersection(MEDIA_URLS):
            yield Addresses(self.texts(name), self.file, is_page=False)


def _trimmed(values: list[str]) -> list[str]:
    if any(map("".join(values).__contains__, WHITE_SPACE)):
        return [value.strip(WHITE_SPACE) for value in values]
    return values


def shifted(places: Sequence[int], offset: int) -> Sequence[int]:
    if isinstance(places, range):
        return range(places.start + offset, places.stop + offset, places.step)
    return [place + offset for place in places]


def _by_shape(run: Parsed) -> dict[Shape, Sequence[int]]:
    """Where the root's children of each shape start."""
    elements, children = run.elements, run.root[:]
    if not children:
        return {}
    tags = tuple([element.tag for element in elements])
    sizes = tuple(map(len, elements))
    # Most often every entry has the same shape, and each column is a slice.
    step, count = len(elements) // len(children), len(children)
    if tags == tags[:step] * count and sizes == sizes[:step] * count:
        return {(tags[:step], sizes[:step]): range(0, len(elements), step)}
    start = 0
    starts = [start := elements.index(child, start) for child in children]
    shapes: dict[Shape, list[int]] = {}
    for start, end in pairwise([*starts, len(elements)]):
        shapes.setdefault((tags[start:end], sizes[start:end]), []).append(start)
    return dict(shapes)
