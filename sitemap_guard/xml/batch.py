"""A few hundred entries at once, whose values are read a column at a time."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise, repeat
from operator import attrgetter
from typing import NamedTuple, TypeVar
from xml.etree.ElementTree import Element

from .. import limits
from .document import SITEMAP_ROOTS, Document
from .entries import Parsed, UndeclaredPrefixError, parse
from .layout import Layout, Mismatch, Shape, layout_of
from .namespaces import Namespaces, split_tag
from .pieces import WHITE_SPACE
from .schema import ENTRY_OF
from .source import past_limit
from .values import NAMES, Column, elements_at

T = TypeVar("T")

_LINK_ATTRIBUTES = ("rel", "hreflang", "href")


class Links(NamedTuple):
    """A batch's `xhtml:link` elements, except the annotations of mobile pages."""

    relations: Column
    codes: Column
    hrefs: Column
    # Names such as `hrefLang`. The other columns read them as if they were spelled right.
    miscased: Column = Column()


class Batch:
    """Elements are asked for by their names in `schema`, whatever prefix the file uses."""

    def __init__(
        self,
        parsed: Parsed,
        layouts: list[tuple[Layout, Sequence[int]]],
        namespaces: Namespaces,
        kind: str,
    ) -> None:
        self.parsed, self.namespaces, self.kind = parsed, namespaces, kind
        self.layouts = layouts  # each with the places of the root's children that have it
        self.names = {name for layout, _ in layouts for name in layout.fields}
        self.has_mismatches = any(layout.mismatches for layout, _ in layouts)
        self.entry_places = self.places(ENTRY_OF[kind])
        self._texts: dict[str, Column] = {}

    def places(self, name: str) -> Sequence[int]:
        """List the places of the elements called `name`, in order."""
        parts = [
            _shifted(starts, offset)
            for layout, starts in self.layouts
            for offset in layout.fields.get(name, ())
        ]
        return parts[0] if len(parts) == 1 else sorted(chain.from_iterable(parts))

    def elements(self, places: Sequence[int]) -> list[Element]:
        elements, first = self.parsed.elements, self.parsed.first
        if isinstance(places, range):
            return elements[places.start - first : places.stop - first : places.step]
        return [elements[place - first] for place in places]

    def texts(self, name: str) -> Column:
        """Give the trimmed text of each element called `name`."""
        if name not in self._texts:
            places = self.places(name)
            values = [each.text or "" for each in self.elements(places)]
            self._texts[name] = Column(places, _trimmed(values))
        return self._texts[name]

    def attributes(self, places: Sequence[int], attribute: str) -> Column:
        return _attributes(places, self.elements(places), attribute)

    @cached_property
    def links(self) -> Links:
        places = self.places("xhtml:link")
        links = self.elements(places)
        columns = [_attributes(places, links, name) for name in _LINK_ATTRIBUTES]
        if not any("" in column.values for column in columns):
            return Links(*columns)
        miscased = Column(places, list(map(_lower_attribute_names, links)), NAMES).where(bool)
        are_versions = ["hreflang" in x.attrib or "media" not in x.attrib for x in links]
        relations, codes, hrefs = (
            _attributes(places, links, name).select(are_versions) for name in _LINK_ATTRIBUTES
        )
        return Links(relations, codes, hrefs, miscased)

    @cached_property
    def link_starts(self) -> list[int]:
        return starts_among(self.links.codes.places, self.entry_places)

    def mismatches(self) -> Iterator[tuple[Mismatch, Column]]:
        """Yield each departure from the schema, with the elements at which it occurs."""
        for layout, starts in self.layouts:
            for mismatch in layout.mismatches:
                yield mismatch, elements_at(_shifted(starts, mismatch.offset))

    def entries_of(self, places: Sequence[int]) -> Sequence[int]:
        """Give the place of the entry that each element is in."""
        starts = self.entry_places
        if not isinstance(starts, range):
            return [starts[bisect_right(starts, place) - 1] for place in places]
        if isinstance(places, range):
            return starts
        first, step = starts.start, starts.step
        return [place - (place - first) % step for place in places]

    def url_at(self, place: int) -> str | None:
        """Give the URL of the entry that an element is in."""
        return self._urls[bisect_right(self._starts, place)]

    def url_at_offset(self, offset: int) -> str | None:
        """Give the URL of the entry that a patch is in."""
        patches = self.parsed.patches
        return self.url_at(
            patches[bisect_right(patches, offset, key=attrgetter("offset")) - 1].element
        )

    @cached_property
    def _starts(self) -> list[int]:
        return sorted(chain.from_iterable(starts for _, starts in self.layouts))

    @cached_property
    def _urls(self) -> list[str | None]:
        locs = self.texts("loc")
        by_entry = dict(zip(self.entries_of(locs.places), locs.values, strict=True))
        return [None, *(by_entry.get(start) or None for start in self._starts)]


class OtherRootError(Exception):
    """The document is XML, but no sitemap."""

    def __init__(self, root: str) -> None:
        self.root = root


def read_batches(document: Document, use: Callable[[Iterator[Batch]], T]) -> T:
    """Pass the batches to `use`. If a prefix is not declared, `use` is called again.

    They end in a StopError or an OtherRootError if the document cannot be read to its end.
    """
    try:
        return use(_batches(document, None))
    except UndeclaredPrefixError as error:
        prefixes = error.prefixes
    return use(_batches(document, prefixes))


def _batches(document: Document, undeclared: frozenset[str] | None) -> Iterator[Batch]:
    namespaces, is_text = None, document.is_text
    known: dict[Shape, Layout] = {}
    for parsed in parse(document, undeclared):
        namespace, root = split_tag(parsed.root.tag)
        if root not in SITEMAP_ROOTS:
            raise OtherRootError(root)
        namespaces = namespaces or Namespaces(namespace)
        is_large = sum(len(shape.tags) for shape in known) > limits.ENTRY_ELEMENTS
        if namespaces.learn(parsed.declarations) or is_large:
            known = {}
        layouts, stop = [], None
        for shape, starts in _by_shape(parsed).items():
            if shape not in known:
                known[shape] = layout_of(shape, root, namespaces)
            layouts.append((known[shape], starts))
        if stops := [(starts[0], x.past_limit) for x, starts in layouts if x.past_limit]:
            end, what = min(stops)
            stop = past_limit(what, element=end)
            layouts = [(layout, starts[: bisect_left(starts, end)]) for layout, starts in layouts]
        yield Batch(parsed, layouts, namespaces, "text" if is_text else root)
        if stop:
            raise stop


def _by_shape(parsed: Parsed) -> dict[Shape, Sequence[int]]:
    """Group the places of the root's children by their shape."""
    elements, children, first = parsed.elements, parsed.root[:], parsed.first
    if not children:
        return {}
    tags = tuple([element.tag for element in elements])
    # Most often every entry has the same shape, and each column is a slice.
    step, count = len(elements) // len(children), len(children)
    shape = Shape(tags[:step], tuple(map(len, elements[:step])))
    if tags == shape.tags * count and _all_nest_like(shape, elements):
        return {shape: range(first, first + len(elements), step)}
    sizes = tuple(map(len, elements))
    start = 0
    starts = [start := elements.index(child, start) for child in children]
    shapes: dict[tuple[tuple[str, ...], tuple[int, ...]], list[int]] = {}
    for start, end in pairwise([*starts, len(elements)]):
        shapes.setdefault((tags[start:end], sizes[start:end]), []).append(first + start)
    return {Shape(*shape): places for shape, places in shapes.items()}


def _all_nest_like(shape: Shape, elements: list[Element]) -> bool:
    """Whether all entries nest alike. If the parents' counts agree, the others have no children."""
    step = len(shape.tags)
    return sum(shape.child_counts) == step - 1 and all(
        set(map(len, elements[offset::step])) == {children}
        for offset, children in enumerate(shape.child_counts)
        if children
    )


def starts_among(places: Sequence[int], entries: Sequence[int]) -> list[int]:
    """Find the index in `places` at which each entry starts, and add the end of the list."""
    return [*map(bisect_left, repeat(places), entries), len(places)]


def _attributes(places: Sequence[int], elements: list[Element], attribute: str) -> Column:
    return Column(places, _trimmed([each.get(attribute, "") for each in elements]), attribute)


def _lower_attribute_names(link: Element) -> str:
    """Rename a link's attributes that are in the wrong letter case. Returns their old names."""
    renamed = []
    for name in list(link.attrib):
        if name.lower() in (*_LINK_ATTRIBUTES, "media") and name.lower() not in link.attrib:
            link.set(name.lower(), link.attrib.pop(name))
            renamed.append(name)
    return " ".join(renamed)


def _trimmed(values: list[str]) -> list[str]:
    if any(map("".join(values).__contains__, WHITE_SPACE)):
        return [value.strip(WHITE_SPACE) for value in values]
    return values


def _shifted(places: Sequence[int], offset: int) -> Sequence[int]:
    if isinstance(places, range):
        return range(places.start + offset, places.stop + offset, places.step)
    return [place + offset for place in places]
