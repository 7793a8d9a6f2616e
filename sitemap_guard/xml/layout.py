"""Which elements an entry has. A file has few distinct layouts, so each is worked out once."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from .. import limits
from ..errors import nearest
from .namespaces import Namespaces
from .schema import CHILDREN, NAMESPACES, ONE_OF, extension_of
from .source import TOO_DEEP, TOO_MANY_ELEMENTS


class Shape(NamedTuple):
    """The elements of one child of the root, in document order."""

    tags: tuple[str, ...]
    child_counts: tuple[int, ...]


class MismatchKind(Enum):
    MISPLACED = auto()
    TOO_MANY = auto()
    MISSING = auto()
    RETIRED = auto()
    OUT_OF_ORDER = auto()


class Mismatch(NamedTuple):
    """How a layout departs from the schema."""

    kind: MismatchKind
    offset: int  # of the element; for a missing one, of its parent
    name: str
    parent: str
    meant: str | None = None  # the element that a misplaced one is probably meant to be

    @property
    def extension(self) -> str:
        return extension_of(self.name)


class Layout(NamedTuple):
    """The elements of one child of the root. Offsets count from that child, which is 0."""

    fields: dict[str, list[int]]  # the elements that stand where they may, by name
    mismatches: list[Mismatch]
    past_limit: str | None = (
        None  # the sentence for a limit that it exceeds; then the rest is empty
    )


def layout_of(shape: Shape, root: str, namespaces: Namespaces) -> Layout:
    if not namespaces.are_usual or len(shape.tags) > 100:
        return _work_out(shape, root, namespaces)
    layout, used = _usual_layout(shape, root)
    namespaces.used |= used
    return layout


@lru_cache(maxsize=32)  # an index can have 50,000 small files that are all alike
def _usual_layout(shape: Shape, root: str) -> tuple[Layout, set[tuple[str, str]]]:
    namespaces = Namespaces(NAMESPACES[""])
    return _work_out(shape, root, namespaces), namespaces.used


def _work_out(shape: Shape, root: str, namespaces: Namespaces) -> Layout:
    if len(shape.tags) > limits.ENTRY_ELEMENTS:
        return Layout({}, [], TOO_MANY_ELEMENTS)
    ends, depths = [0] * len(shape.tags), [1] * len(shape.tags)
    for offset in reversed(range(len(shape.tags))):
        end = offset + 1
        for _ in range(shape.child_counts[offset]):
            depths[offset] = max(depths[offset], depths[end] + 1)
            end = ends[end]
        ends[offset] = end
    if depths[0] >= limits.DEPTH:
        return Layout({}, [], TOO_DEEP)
    layout = Layout({}, [])

    def take_children(parent: str, at: int, end: int) -> None:
        children, offset = {}, at + 1
        while offset < end:
            children[offset] = namespaces.name(shape.tags[offset], parent)
            offset = ends[offset]
        mismatches = list(_mismatches(parent, at, children))
        layout.mismatches.extend(mismatches)
        counts: Counter[str] = Counter()
        for offset, name in children.items():
            if name and (occurs := CHILDREN.get(parent, {}).get(name)) and not occurs.retired:
                counts[name] += 1
                if occurs.most is None or counts[name] <= occurs.most:
                    layout.fields.setdefault(name, []).append(offset)
                    if name in CHILDREN or shape.child_counts[offset]:
                        take_children(name, offset, ends[offset])

    take_children(root, -1, len(shape.tags))
    return layout


def _mismatches(parent: str, at: int, children: dict[int, str | None]) -> Iterator[Mismatch]:
    allowed = CHILDREN.get(parent, {})
    counts: dict[str | None, int] = {}
    for offset, name in children.items():
        if name is None:
            continue
        if name not in allowed:
            meant = _meant(name, parent)
            counts.setdefault(meant, 0)  # so that it is not missing as well
            yield Mismatch(MismatchKind.MISPLACED, offset, name, parent, meant)
            continue
        count = counts[name] = counts.get(name, 0) + 1
        most = allowed[name].most
        is_first_surplus = most is not None and count == most + 1
        is_repeated_single = most == 1 and count > 1
        if is_first_surplus or is_repeated_single:
            yield Mismatch(MismatchKind.TOO_MANY, offset, name, parent)
        elif allowed[name].retired:
            yield Mismatch(MismatchKind.RETIRED, offset, name, parent)
    for name, occurs in allowed.items():
        if occurs.required and name not in counts:
            yield Mismatch(MismatchKind.MISSING, at, name, parent)
    if parent in ONE_OF and counts.keys().isdisjoint(ONE_OF[parent]):
        yield Mismatch(MismatchKind.MISSING, at, ONE_OF[parent][0], parent)
    if parent in ("url", "sitemap"):
        yield from _out_of_order(parent, children)


def _meant(name: str, parent: str) -> str | None:
    by_local_name = {each.rpartition(":")[2]: each for each in reversed(CHILDREN.get(parent, {}))}
    local = name.rpartition(":")[2]
    if not homes_of(name):
        return by_local_name.get(nearest(local, list(by_local_name)) or "")
    meant = by_local_name.get(local)
    # An <image:loc> directly in <url> is not meant to be the page's <loc>.
    return None if meant and extension_of(name) and not extension_of(meant) else meant


def homes_of(name: str) -> list[str]:
    """List the elements in which `name` may stand."""
    return [parent for parent, children in CHILDREN.items() if name in children]


def xsd_order(parent: str) -> list[str]:
    return [name for name in CHILDREN[parent] if ":" not in name]


def _out_of_order(parent: str, children: dict[int, str | None]) -> Iterator[Mismatch]:
    order, latest = xsd_order(parent), 0
    for offset, name in children.items():
        if name is None or extension_of(name):
            latest = len(order)
        elif name in order:
            if order.index(name) < latest:
                yield Mismatch(MismatchKind.OUT_OF_ORDER, offset, name, parent)
                return
            latest = order.index(name)
