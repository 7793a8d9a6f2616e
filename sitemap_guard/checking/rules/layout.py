"""Check which elements an entry has. A file has few distinct layouts, so each is checked once."""

from collections import Counter
from collections.abc import Iterator

from ... import limits
from ...errors import nearest
from ...reading.source import TOO_DEEP, TOO_MANY_ELEMENTS
from . import extensions
from .extensions import IMAGE, INVALID
from .namespaces import Namespaces
from .rule import ERROR, OFF, PROTOCOL, Rule, Verdict
from .schema import CHILDREN, ONE_OF, extension_of

Shape = tuple[tuple[str, ...], tuple[int, ...]]  # each element's tag, and its number of children

_LOC = "<loc>https://example.uz/tea/</loc>"

LOC_MISSING = Rule(
    "loc-missing",
    ERROR,
    "An entry has no `loc`, or an empty one",
    "`loc` is the one element that every entry must have.",
    PROTOCOL,
    bad="<url><lastmod>2026-03-04</lastmod></url>",
    good=f"<url>{_LOC}<lastmod>2026-03-04</lastmod></url>",
)
REPEATED = Rule(
    "element-repeated",
    ERROR,
    "An entry has a second `loc`, `lastmod`, `changefreq` or `priority`",
    "Each may stand once. A second `loc` usually means that the template's loop is inside `url`.",
    PROTOCOL,
    bad=f"<url>{_LOC}<loc>https://example.uz/coffee/</loc></url>",
    good=f"<url>{_LOC}</url>\n<url><loc>https://example.uz/coffee/</loc></url>",
)
UNKNOWN = Rule(
    "element-unknown",
    ERROR,
    "An element does not belong where it stands",
    "Names are case-sensitive, and an extension's elements need their prefix.",
    PROTOCOL,
    bad=f"<url>{_LOC}<lastMod>2026-03-04</lastMod></url>",
    good=f"<url>{_LOC}<lastmod>2026-03-04</lastmod></url>",
)
ORDER = Rule(
    "element-order",
    OFF,
    "An entry's elements are not in the XSD's order",
    "The schema asks for `loc`, `lastmod`, `changefreq`, `priority`, then extensions. Crawlers "
    "take any order, but validators that use the schema do not.",
    "https://www.sitemaps.org/schemas/sitemap/0.9/sitemap.xsd",
    bad=f"<url><lastmod>2026-03-04</lastmod>{_LOC}</url>",
    good=f"<url>{_LOC}<lastmod>2026-03-04</lastmod></url>",
)
DEPRECATED = Rule(
    "element-deprecated",
    OFF,
    "An element that Google has retired",
    "It does no harm, but only adds bytes.",
    "https://developers.google.com/search/blog/2022/05/spring-cleaning-sitemap-extensions",
    bad=f"<url>{_LOC}{IMAGE}</url>".replace(
        "</image:loc>", "</image:loc><image:title>Cup</image:title>"
    ),
    good=f"<url>{_LOC}{IMAGE}</url>",
)


class Layout:
    """One child of the root. Offsets count elements from that child, which is 0."""

    def __init__(self, shape: Shape, root: str, namespaces: Namespaces) -> None:
        self._tags, self._sizes = shape
        self._namespaces = namespaces
        self._ends: list[int] = []
        self.fields: dict[str, list[int]] = {}  # the elements that stand where they may
        self.verdicts: list[tuple[int, Verdict]] = []
        self.excess = self._measure()
        if not self.excess:
            self._take(root, [0], -1)

    def _measure(self) -> str | None:
        """Find where each element ends. Returns the limit that the entry is past, if any."""
        if len(self._tags) > limits.ENTRY_ELEMENTS:
            return TOO_MANY_ELEMENTS
        self._ends = [0] * len(self._tags)
        depths = [1] * len(self._tags)
        for offset in reversed(range(len(self._tags))):
            end = offset + 1
            for _ in range(self._sizes[offset]):
                depths[offset] = max(depths[offset], depths[end] + 1)
                end = self._ends[end]
            self._ends[offset] = end
        return TOO_DEEP if depths[0] >= limits.DEPTH else None

    def _children(self, offset: int) -> Iterator[int]:
        child = offset + 1
        while child < self._ends[offset]:
            yield child
            child = self._ends[child]

    def _take(self, parent: str, children: list[int], at: int) -> None:
        allowed = CHILDREN.get(parent, {})
        counts: Counter[str] = Counter()
        misspelled = set()
        order: list[tuple[int, str | None]] = []
        for offset in children:
            name = self._namespaces.name(self._tags[offset], parent)
            order.append((offset, name))
            if name is None:
                continue
            if name not in allowed:
                verdict = _misplaced(name, parent)
                self.verdicts.append((offset, verdict))
                misspelled.add(verdict.suggestion)
                continue
            counts[name] += 1
            most = allowed[name].most
            if most is not None and counts[name] > most:
                if most == 1 or counts[name] == most + 1:
                    self.verdicts.append((offset, _too_many(name, parent, most)))
            elif allowed[name].retired:
                self.verdicts.append((offset, DEPRECATED.says(f"Google no longer reads <{name}>")))
            else:
                self.fields.setdefault(name, []).append(offset)
                self._take(name, list(self._children(offset)), offset)
        needs = [(name,) for name, child in allowed.items() if child.least]
        for names in [*needs, ONE_OF[parent]] if parent in ONE_OF else needs:
            if not any(counts[name] or name in misspelled for name in names):
                message = f"<{parent}> has no " + " or ".join(f"<{name}>" for name in names)
                self.verdicts.append(
                    (at, INVALID.get(extension_of(parent), LOC_MISSING).says(message))
                )
        if parent in ("url", "sitemap"):
            self._check_order(order, [name for name in allowed if not extension_of(name)])

    def _check_order(self, children: list[tuple[int, str | None]], own: list[str]) -> None:
        latest = 0
        for offset, name in children:
            if name in own:
                if own.index(name) < latest:
                    self.verdicts.append(
                        (offset, ORDER.says(f"The order is {', '.join(own)}, then extensions"))
                    )
                    return
                latest = own.index(name)
            elif name is None or extension_of(name):
                latest = len(own)


def _misplaced(name: str, parent: str) -> Verdict:
    rule = INVALID.get(extension_of(name), UNKNOWN)
    by_local_name = {each.rpartition(":")[2]: each for each in reversed(CHILDREN.get(parent, {}))}
    homes = [f"<{each}>" for each, children in CHILDREN.items() if name in children]
    local = name.rpartition(":")[2]
    close = by_local_name.get(local if homes else nearest(local, list(by_local_name)) or "")
    if homes and extension_of(name) and close and not extension_of(close):
        close = None
    message = f"<{name[:60]}> does not belong in <{parent}>"
    if homes and not close:
        message += f"; its place is in {' or '.join(homes)}"
    return rule.says(message, suggest=close)


def _too_many(name: str, parent: str, most: int) -> Verdict:
    rule = (
        extensions.IMAGE_TOO_MANY
        if name == "image:image"
        else INVALID.get(extension_of(name), REPEATED)
    )
    return rule.says(
        f"<{parent}> may have {'only one' if most == 1 else f'at most {most:,}'} <{name}>"
    )


class Layouts:
    """The layouts met lately in one file."""

    def __init__(self, root: str, namespaces: Namespaces) -> None:
        self._root, self._namespaces = root, namespaces
        self._known: dict[Shape, Layout] = {}
        self._size = 0

    def forget(self) -> None:
        self._known, self._size = {}, 0

    def of(self, shape: Shape) -> Layout:
        if shape not in self._known:
            if self._size > limits.ENTRY_ELEMENTS:
                self.forget()
            self._known[shape] = Layout(shape, self._root, self._namespaces)
            self._size += len(shape[0])
        return self._known[shape]
