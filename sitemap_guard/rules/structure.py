"""The rules on the root, its namespaces, the number of entries and the elements in each."""

from collections.abc import Callable
from functools import reduce
from xml.etree.ElementTree import Element

from ..sentences import later, say
from ..sites.sitemap import Contents, OpenSitemap
from ..xml.batch import Batch
from ..xml.entries import Declaration
from ..xml.layout import Mismatch, MismatchKind, homes_of, xsd_order
from ..xml.mending import UNDECLARED
from ..xml.namespaces import split_tag
from ..xml.pieces import WHITE_SPACE
from ..xml.schema import CHILDREN, NAMESPACES, ONE_OF
from ..xml.values import ROOT, Column, Value, elements_at
from .file_and_xml import DECLARATION
from .rule import ERROR, IMAGE, LOC, OFF, PROTOCOL, SITE_URL_HELP, TEA, WARNING, YANDEX, Rule
from .scopes import AcrossBatches, EachBatch, EachFile, Problem, Problems, StatefulCheck

_LINK = '<xhtml:link rel="alternate" hreflang="uz" href="https://example.uz/"/>'
_ENTRY = f"<url><loc>https://example.uz/</loc>{_LINK}</url>"
_XHTML = f'xmlns:xhtml="{NAMESPACES["xhtml"]}"'
_DECLARED = f'<urlset xmlns="{NAMESPACES[""]}" {_XHTML}>\n{_ENTRY}\n</urlset>'


def _wrong_root(file: OpenSitemap, contents: Contents) -> Problems:
    root = contents.other_root
    if not root or contents.kind == "feed":
        return
    if root.lower() == "html":
        yield Problem(say("This is an HTML page, not a sitemap"), at=ROOT)
        return
    is_index = "index" in root.lower() or "<sitemap>" in file.document.head
    message = say("The root element must be urlset or sitemapindex")
    yield Problem(
        message, suggest="sitemapindex" if is_index else "urlset", at=ROOT._replace(text=root)
    )


ROOT_ELEMENT = Rule(
    "root-element",
    ERROR,
    "The root is not `urlset` or `sitemapindex`",
    "It is not a sitemap. Often it is an HTML error page that was saved or served in its place.",
    PROTOCOL,
    bad="[exactly] <!doctype html>\n<html><title>Not found</title></html>",
    check=EachFile(_wrong_root, of_others=True),
    loses_urls=True,
)


def _feed(_file: OpenSitemap, contents: Contents) -> Problems:
    if contents.kind == "feed":
        yield Problem(say("This is a feed: Google reads it as a sitemap, Yandex does not"), at=ROOT)


ROOT_FEED = Rule(
    "root-feed",
    WARNING,
    "The file is an RSS or Atom feed",
    "Google reads a feed as a sitemap, but Yandex does not. Its entries are not checked.",
    YANDEX,
    bad=f'{DECLARATION}\n<rss version="2.0"><channel/></rss>',
    check=EachFile(_feed, of_others=True),
)


def _attribute(declaration: Declaration) -> str:
    return f"xmlns:{declaration.prefix}".rstrip(":")


class _WrongNamespaces(StatefulCheck):
    def __init__(self) -> None:
        self._is_first = True
        self._saw_unqualified = False
        self._waiting: list[Declaration] = []  # These wrong ones count once they are used.

    def check(self, batch: Batch) -> Problems:
        if batch.kind == "text":
            return
        namespaces = batch.namespaces
        declarations, self._waiting = self._waiting + batch.parsed.declarations, []
        if self._is_first and not namespaces.root.startswith(UNDECLARED):
            on_root = [each.namespace for each in declarations if each.element == 0]
            if namespaces.root not in on_root:
                declarations.insert(0, Declaration(0, "", namespaces.root))
        self._is_first = False
        if namespaces.root and ("", "") in namespaces.used and not self._saw_unqualified:
            self._saw_unqualified = True
            if all(each.namespace for each in declarations):
                yield _unqualified(batch)
        for each in declarations:
            meant = namespaces.meant_as(each.prefix, each.namespace)
            if meant is None or each.namespace == NAMESPACES[meant]:
                continue
            if (each.namespace, meant) in namespaces.used:
                at = Value(each.element, each.namespace, _attribute(each), url="")
                yield Problem(_why_wrong(each, meant), repair=NAMESPACES[meant], at=at)
            elif each.element == 0:
                self._waiting.append(each)


def _unqualified(batch: Batch) -> Problem:
    """The root has a prefix, and its children have neither that nor a default namespace."""
    elements = enumerate(batch.parsed.elements, batch.parsed.first)
    place = next(place for place, element in elements if "}" not in element.tag)
    message = say("This element lacks the root's prefix, and so its namespace")
    return Problem(message, suggest=NAMESPACES[""], at=Value(place, url=""))


def _why_wrong(declaration: Declaration, extension: str) -> str:
    if declaration.namespace and extension:
        sentence = later("{attribute} is not the {extension} extension's namespace")
    elif declaration.namespace:
        sentence = later("{attribute} is not the sitemap protocol's namespace")
    elif extension:
        sentence = later("This element lacks the {extension} extension's namespace")
    else:
        sentence = later("This element lacks the sitemap protocol's namespace")
    return say(sentence, attribute=_attribute(declaration), extension=extension)


NAMESPACE_WRONG = Rule(
    "namespace-wrong",
    ERROR,
    "The root or an extension has a missing or misspelled namespace",
    "A namespace is a name, not a link: with `https://` or a final slash it is another name, and "
    "crawlers pass over every element in it.",
    PROTOCOL,
    bad=_DECLARED.replace("http://www.sitemaps", "https://www.sitemaps"),
    good=_DECLARED,
    repairs=True,
    check=AcrossBatches(_WrongNamespaces),
)

_WELL_KNOWN = NAMESPACES | {
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "mobile": "http://www.google.com/schemas/sitemap-mobile/1.0",
}


class _UndeclaredPrefixes(StatefulCheck):
    """The reader gives each undeclared prefix a made-up namespace, which this looks for."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def check(self, batch: Batch) -> Problems:
        parsed = batch.parsed
        if not parsed.has_undeclared_prefixes:
            return
        for place, element in [(0, parsed.root), *enumerate(parsed.elements, parsed.first)]:
            for name in (element.tag, *element.keys()):
                if not name.startswith("{" + UNDECLARED):
                    continue
                prefix = split_tag(name)[0].removeprefix(UNDECLARED)
                if prefix not in self._seen:
                    self._seen.add(prefix)
                    message = say(
                        "The prefix {prefix}: is not declared; "
                        "add xmlns:{prefix} to the root element",
                        prefix=prefix,
                    )
                    yield Problem(
                        message,
                        repair=_WELL_KNOWN.get("" if name == parsed.root.tag else prefix),
                        at=Value(place, url=""),
                        edit=ROOT._replace(part=f"xmlns:{prefix}"),
                    )


NAMESPACE_UNDECLARED = Rule(
    "namespace-undeclared",
    ERROR,
    "A prefix is used but not declared",
    "An XML parser stops at a prefix that has no `xmlns` declaration.",
    "https://www.w3.org/TR/xml-names/",
    bad=_DECLARED.replace(" " + _XHTML, ""),
    good=_DECLARED,
    repairs=True,
    check=AcrossBatches(_UndeclaredPrefixes),
)


def _declared_below_root(batch: Batch, _file: OpenSitemap) -> Problems:
    for each in batch.parsed.declarations:
        if each.element and batch.namespaces.meant_as(each.prefix, each.namespace):
            message = say("Declare {attribute} on the root element", attribute=_attribute(each))
            yield Problem(message, at=Value(each.element, url=""))


NAMESPACE_NOT_ON_ROOT = Rule(
    "namespace-not-on-root",
    OFF,
    "An extension's namespace is declared below the root",
    "It is legal XML, but some checklists ask for every namespace on the root, and it saves bytes.",
    PROTOCOL,
    bad=_DECLARED.replace(" " + _XHTML, "").replace("<url>", f"<url {_XHTML}>"),
    good=_DECLARED,
    check=EachBatch(_declared_below_root),
)


class _NoEntries(StatefulCheck):
    def __init__(self) -> None:
        self._declares_news = self._has_wrong_children = False

    def check(self, batch: Batch) -> Problems:
        self._declares_news = "news" in batch.namespaces.declared
        if not batch.entry_places and batch.has_mismatches:
            self._has_wrong_children = True
        return ()

    def finish(self, file: OpenSitemap, contents: Contents) -> Problems:
        is_news = self._declares_news and "news" in file.source.file_name
        if contents.is_whole and not (contents.entries or is_news or self._has_wrong_children):
            yield Problem(say("The sitemap lists nothing"), at=ROOT)


NO_ENTRIES = Rule(
    "no-entries",
    ERROR,
    "The sitemap has no entries",
    "The schema demands at least one, and Search Console reports an empty sitemap. A news sitemap "
    'may be empty: one that declares the news namespace and has "news" in its name.',
    PROTOCOL,
    bad=f'<urlset xmlns="{NAMESPACES[""]}"></urlset>',
    help="Some generators list nothing until they know the site's URL. " + SITE_URL_HELP,
    check=AcrossBatches(_NoEntries),
    loses_urls=True,
)


def _too_many_entries(_file: OpenSitemap, contents: Contents) -> Problems:
    if contents.first_surplus is None:
        return
    if contents.is_whole:
        sentence = later("File has {count:,} entries; split it into files of at most 50,000")
    else:
        sentence = later(
            "File has at least {count:,} entries; split it into files of at most 50,000"
        )
    yield Problem(say(sentence, count=contents.entries), at=Value(contents.first_surplus))


TOO_MANY_ENTRIES = Rule(
    "too-many-entries",
    ERROR,
    "The sitemap has over 50,000 entries",
    "Split it into several files and list those in an index.",
    PROTOCOL,
    bad=f"[50,001 times] {TEA}[n]/",
    good=f"[50,000 times] {TEA}[n]/",
    check=EachFile(_too_many_entries),
    loses_urls=True,
)


def _describe(mismatch: Mismatch) -> str:
    kind, name, parent = mismatch.kind, mismatch.name, mismatch.parent
    if kind is MismatchKind.OUT_OF_ORDER:
        return say("The order is {order}, then extensions", order=", ".join(xsd_order(parent)))
    if kind is MismatchKind.RETIRED:
        return say("Google no longer reads <{name}>", name=name)
    if kind is MismatchKind.MISSING and name in ONE_OF.get(parent, ()):
        other = ONE_OF[parent][1]
        return say("<{parent}> has no <{name}> or <{other}>", parent=parent, name=name, other=other)
    if kind is MismatchKind.MISSING:
        return say("<{parent}> has no <{name}>", parent=parent, name=name)
    if kind is MismatchKind.TOO_MANY and (most := CHILDREN[parent][name].most) != 1:
        return say("<{parent}> may have at most {n:,} <{name}>", parent=parent, n=most, name=name)
    if kind is MismatchKind.TOO_MANY:
        return say("<{parent}> may have only one <{name}>", parent=parent, name=name)
    if not mismatch.meant and (homes := [f"<{each}>" for each in homes_of(name)]):
        home = reduce(lambda one, other: say("{one} or {other}", one=one, other=other), homes)
        sentence = later("<{name}> does not belong in <{parent}>; its place is in {home}")
        return say(sentence, name=name, parent=parent, home=home)
    return say("<{name}> does not belong in <{parent}>", name=name[:60], parent=parent)


def mismatches(is_reported: Callable[[Mismatch], bool]) -> EachBatch:
    """Make a check that reports some of the departures from the schema."""

    def check(batch: Batch, _file: OpenSitemap) -> Problems:
        for mismatch, elements in batch.mismatches():
            if is_reported(mismatch):
                yield Problem(_describe(mismatch), suggest=mismatch.meant, at=elements)

    return EachBatch(check, only_if=lambda batch: batch.has_mismatches)


def mismatches_of(extension: str, *kinds: MismatchKind) -> EachBatch:
    """The protocol's own elements are the extension with the empty name."""
    return mismatches(lambda each: each.kind in kinds and each.extension == extension)


def _empty_locs(batch: Batch, _file: OpenSitemap) -> Problems:
    locs = batch.texts("loc")
    if "" in locs.values:
        entries = batch.entries_of(locs.where(lambda value: not value).places)
        yield Problem(say("The entry's <loc> is empty"), at=elements_at(entries))


LOC_MISSING = Rule(
    "loc-missing",
    ERROR,
    "An entry has no `loc`, or an empty one",
    "`loc` is the one element that every entry must have.",
    PROTOCOL,
    bad="<url><lastmod>2026-03-04</lastmod></url>",
    good=f"<url>{LOC}<lastmod>2026-03-04</lastmod></url>",
    check=[mismatches_of("", MismatchKind.MISSING), EachBatch(_empty_locs)],
)

REPEATED = Rule(
    "element-repeated",
    ERROR,
    "An entry has a second `loc`, `lastmod`, `changefreq` or `priority`",
    "Each may stand once. A second `loc` usually means that the template's loop is inside `url`.",
    PROTOCOL,
    bad=f"<url>{LOC}<loc>https://example.uz/coffee/</loc></url>",
    good=f"<url>{LOC}</url>\n<url><loc>https://example.uz/coffee/</loc></url>",
    check=mismatches_of("", MismatchKind.TOO_MANY),
)

UNKNOWN = Rule(
    "element-unknown",
    ERROR,
    "An element does not belong where it stands",
    "Names are case-sensitive, and an extension's elements need their prefix.",
    PROTOCOL,
    bad=f"<url>{LOC}<lastMod>2026-03-04</lastMod></url>",
    good=f"<url>{LOC}<lastmod>2026-03-04</lastmod></url>",
    check=mismatches_of("", MismatchKind.MISPLACED),
)


class _StrayText(StatefulCheck):
    def __init__(self) -> None:
        self._reported_root = False

    def check(self, batch: Batch) -> Problems:
        root, entries = batch.parsed.root, batch.elements(batch.entry_places)
        texts = {element.tail for element in batch.parsed.elements}
        texts.update([entry.text for entry in entries], [root.text])
        if not any(text and text.strip(WHITE_SPACE) for text in texts):
            return
        message = say("Text stands directly in this element, which may hold only other elements")
        if not self._reported_root and (text := _own_text(root)):
            self._reported_root = True
            yield Problem(message, at=ROOT._replace(text=text))
        in_entries = Column(batch.entry_places, list(map(_own_text, entries)))
        yield Problem(message, at=in_entries.where(bool))


def _own_text(element: Element) -> str:
    texts = [element.text, *(child.tail for child in element)]
    return "".join(filter(None, texts)).strip(WHITE_SPACE)


STRAY_TEXT = Rule(
    "element-stray-text",
    ERROR,
    "Text stands directly inside the root or an entry",
    "They hold only elements. The text is a value without its tag, or a script's stray output.",
    PROTOCOL,
    bad=f"<url><loc>{TEA}</loc>Array</url>",
    good=f"<url><loc>{TEA}</loc></url>",
    check=AcrossBatches(_StrayText),
)


ORDER = Rule(
    "element-order",
    OFF,
    "An entry's elements are not in the XSD's order",
    "The schema asks for `loc`, `lastmod`, `changefreq`, `priority`, then extensions. Crawlers "
    "take any order, but validators that use the schema do not.",
    "https://www.sitemaps.org/schemas/sitemap/0.9/sitemap.xsd",
    bad=f"<url><lastmod>2026-03-04</lastmod>{LOC}</url>",
    good=f"<url>{LOC}<lastmod>2026-03-04</lastmod></url>",
    check=mismatches(lambda each: each.kind is MismatchKind.OUT_OF_ORDER),
)


DEPRECATED = Rule(
    "element-deprecated",
    OFF,
    "An element that Google has retired",
    "It does no harm, but only adds bytes.",
    "https://developers.google.com/search/blog/2022/05/spring-cleaning-sitemap-extensions",
    bad=f"<url>{LOC}{IMAGE}</url>".replace(
        "</image:loc>", "</image:loc><image:title>Cup</image:title>"
    ),
    good=f"<url>{LOC}{IMAGE}</url>",
    check=mismatches(lambda each: each.kind is MismatchKind.RETIRED),
)
