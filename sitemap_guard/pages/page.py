"""What a page says about its own indexing, in its HTML and its HTTP headers."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urljoin

from .. import url
from .markup import Tag, descriptive_tags, followed_links

Headers = Sequence[tuple[str, str]]

_CRAWLERS = ("robots", "googlebot", "yandex")
# Google ignores a canonical that has one of these.
_QUALIFIERS = frozenset(("hreflang", "lang", "media", "type"))
_BOMS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
# Python's names for the encodings of https://encoding.spec.whatwg.org/. It has many others.
_WEB_CODECS = re.compile(
    r"utf-8|utf-16.*|cp(125.|866|874|932|949)|iso8859-.*|koi8-.|mac-.*|tis-620|ascii"
    r"|gb.*|big5.*|euc_..|shift_jis|iso2022_jp"
)
_CHARSET = re.compile(r"""charset\s*+=\s*+["']?([^\s"';]*)""", re.I)
_REFRESH = re.compile(
    r"\s*+(?=[\d.])(\d*+)[\d.]*+(?=[\s;,])\s*+[;,]?\s*+(?:url\s*+=\s*+)?"
    r"""(?:"([^"]*)|'([^']*)|(.*))""",
    re.I | re.A | re.S,
)
_NEXT_REDIRECT = re.compile(r'NEXT_REDIRECT;(?:replace;|push;)?((?:[^"\\]+|\\+u[0-9a-f]{4})*)')
_ADDRESSEE = re.compile(r"(?:^|,)\s*+(?!max-|unavailable_after)([a-z][\w-]*+)\s*+:", re.I)
# A comma ends the date, except in "Friday, 25 June 2010" and "June 25, 2010".
_EXPIRY = re.compile(
    r"unavailable_after\s*+:\s*+((?:[a-z]++,\s*+)?(?:[a-z]++ \d\d?,)?[^,;]*+)", re.I
)
# PHP's warnings may stand before its fatal error, and html_errors wraps each of them in tags.
_PHP_ERROR = (
    r"(?s)(?:\s|<br ?/?>|<b>)*+(?:PHP )?"
    r"(?=(?:Fatal error|Parse error|Warning|Notice|Deprecated)[<:])"
    r".*?(?:Fatal|Parse) error(?:</b>)?:"
)
_PHP_ERROR_LENGTH = 20_000
_LINK = re.compile(r'<([^<>]*+)>((?:"[^"]*+"?|[^",<]++)*+)')
_LINK_PARAMETER = re.compile(r';\s*+([\w*-]++)\s*+(?:=\s*+("[^"]*+|[^\s;]*+))?')
_DOCUMENT_TAG = r"(?i)<(?:!doctype|head|body)[\s>]"
_LONGEST_BASE = 2048  # no sitemap may list a longer URL, and each link repeats the base


class Reference(NamedTuple):
    href: str
    line: int | None  # None for a header


class HtmlAlternate(NamedTuple):
    code: str
    href: str
    line: int | None  # None for a header


class Noindex(NamedTuple):
    meta_name: str | None  # None for the X-Robots-Tag header
    line: int | None
    unavailable_after: str | None = None  # the date as written, if that is the reason


class Page(NamedTuple):
    """URLs are not resolved. Those in the HTML, which have a line, are relative to `base`."""

    redirect: Reference | None = None
    noindex: Noindex | None = None
    canonicals: tuple[Reference, ...] = ()
    alternates: tuple[HtmlAlternate, ...] = ()
    links: tuple[str, ...] = ()  # the `a` links that the HTML lets crawlers follow, on request
    has_nofollow_header: bool = False
    base: str = ""
    title: str = ""
    lang: str = ""
    is_empty: bool = False
    is_php_error: bool = False  # The page is nothing but PHP's fatal error.
    is_fragment: bool = False  # It is a piece of HTML for other pages to include.
    is_headers_only: bool = False  # It is not HTML, or its body was not read.
    # A preview's X-Robots-Tag is set aside here, until it is clear that not every page has it.
    preview_noindex: Noindex | None = None
    # These name the crawlers that are told noindex. The name "robots" stands for all of them.
    barred_by_tags: frozenset[str] = frozenset()
    barred_by_headers: frozenset[str] = frozenset()

    @property
    def only_barred_crawler(self) -> str:
        """The crawler that is told `noindex` while the other is not, if there is one."""
        barred = self.barred_by_tags | self.barred_by_headers
        return min(barred) if len(barred) == 1 and "robots" not in barred else ""

    @property
    def followed_links(self) -> tuple[str, ...]:
        return () if self.has_nofollow_header else self.links

    def refresh_target(self, key: str) -> str | None:
        """Give the URL that the page at `key` refreshes to, unless that is its own."""
        target = self.redirect.href if self.redirect else None
        return target if target and url.page_key(target) != key else None

    def other_canonical(self, key: str) -> Reference | None:
        return next((each for each in self.canonicals if url.page_key(each.href) != key), None)

    def is_indexable(self, key: str) -> bool:
        return not (self.noindex or self.refresh_target(key) or self.other_canonical(key))


def read_page(data: bytes | None, headers: Headers = (), with_links: bool = False) -> Page:
    """`data` is None if the body was not read. In `headers`, each byte is a character."""
    html = data if is_html(headers) else None
    text, tags = ("", []) if html is None else _read_html(html, headers)
    metas = [tag for tag in tags if tag.name == "meta"]
    links = [tag for tag in tags if tag.name == "link"]
    in_headers = list(_header_links(headers))
    in_head = [tag for tag in links if tag.in_head]
    title = next((tag.text for tag in tags if tag.name == "title"), "")
    directives = list(_directives(metas, headers))
    noindexes = list(_noindexes(directives))
    nofollows = [each for each in directives if each.has("nofollow")]
    has_links = with_links and not any(each.meta_name for each in nofollows)
    is_document = any(tag.name in ("html", "title") for tag in tags)
    return Page(
        redirect=next(_refreshes(metas, headers), None) or _next_js_redirect(text, tags),
        noindex=next((noindex for _, noindex in noindexes), None),
        barred_by_tags=frozenset(crawler for crawler, x in noindexes if x.meta_name),
        barred_by_headers=frozenset(crawler for crawler, x in noindexes if not x.meta_name),
        canonicals=_canonicals(in_headers) + (_canonicals(in_head) or _canonicals(links)),
        alternates=_alternates(in_headers + in_head),
        links=tuple(followed_links(text)) if has_links else (),
        has_nofollow_header=any(not each.meta_name for each in nofollows),
        base=_href(_first(tags, "base", "href")),
        title=" ".join(title.split()),
        lang=_first(tags, "html", "lang").strip(),
        is_empty=html is not None and (not text or text.isspace()),
        is_php_error=not tags and bool(re.match(_PHP_ERROR, text[:_PHP_ERROR_LENGTH])),
        is_fragment=html is not None and not (is_document or re.search(_DOCUMENT_TAG, text)),
        is_headers_only=html is None,
    )


def resolved(page: Page, address: str, public: Callable[[str], str] = str) -> Page:
    """Make a page's URLs absolute. `public` turns a URL on a preview into the public one."""
    base = join(address, page.base[:_LONGEST_BASE]) if page.base else address

    def absolute(href: str, line: int | None) -> str:
        return public(join(address if line is None else base, href))  # <base> is not for headers

    redirect = page.redirect
    return page._replace(
        redirect=redirect and redirect._replace(href=absolute(redirect.href, redirect.line)),
        canonicals=tuple(x._replace(href=absolute(x.href, x.line)) for x in page.canonicals),
        alternates=tuple(x._replace(href=absolute(x.href, x.line)) for x in page.alternates),
        links=tuple(map(public, linked_urls(page.links, base))),
    )


def linked_urls(hrefs: Sequence[str], base: str) -> Iterator[str]:
    """Resolve the links without their fragments. A link with a query is left out."""
    folder, top = url.folder_of(base), url.origin_of(base) + "/"
    for href in hrefs:
        # The less of the base that is passed, the likelier it is that the result is in the cache.
        is_rooted = href.startswith(("/", "http://", "https://"))
        if address := _linked_url(top if is_rooted else folder, href):
            yield address


@lru_cache(maxsize=4096)
def _linked_url(folder: str, href: str) -> str | None:
    path = _href(href).partition("#")[0]
    return join(folder, path) if path and "?" not in path else None


def join(base: str, reference: str) -> str:
    if url.is_url(reference):
        if "/." not in reference:
            return reference
        base, reference = url.split(reference)  # so that its dot segments are resolved
    try:
        return urljoin(base, reference)
    except ValueError:
        return reference


def is_html(headers: Headers) -> bool:
    """Whether the content type may be HTML. Any other body need not be fetched."""
    media_type = _content_type(headers).partition(";")[0].strip().lower()
    return media_type in ("", "text/html", "application/xhtml+xml")


def _values(headers: Headers, wanted: str) -> list[str]:
    return [
        value.encode("latin-1", "replace").decode(errors="replace")
        for name, value in headers
        if name.lower() == wanted
    ]


def _content_type(headers: Headers) -> str:
    return next(reversed(_values(headers, "content-type")), "")


def _first(tags: list[Tag], name: str, key: str) -> str:
    return next((x.attributes[key] for x in tags if x.name == name and key in x.attributes), "")


def _href(value: str) -> str:
    """A browser drops the tabs and line ends in a URL."""
    return re.sub(r"[\t\n\r]", "", value).strip(" \f")


def _read_html(data: bytes, headers: Headers) -> tuple[str, list[Tag]]:
    """The encoding is the BOM's, or else the header's, or else a `meta` tag's."""
    known = _BOMS.get(data[:3]) or _BOMS.get(data[:2]) or _charset(_content_type(headers))
    text, tags = _decode_and_scan(data, known or "utf-8")
    declared = known or next(filter(None, map(_declared_codec, tags)), "utf-8")
    # A tag that could be read as UTF-8 is not in UTF-16, whatever it says.
    if known or declared.startswith("utf-"):
        return text, tags
    return _decode_and_scan(data, declared)


def _decode_and_scan(data: bytes, codec: str) -> tuple[str, list[Tag]]:
    text = data.decode(codec, "replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text, list(descriptive_tags(text))


def _declared_codec(tag: Tag) -> str | None:
    if tag.name == "meta" and "charset" in tag.attributes:
        return _codec(tag.attributes["charset"])
    if tag.name == "meta" and tag.attributes.get("http-equiv", "").lower() == "content-type":
        return _charset(tag.attributes.get("content", ""))
    return None


def _charset(content_type: str) -> str | None:
    found = _CHARSET.search(content_type)
    return _codec(found[1]) if found else None


def _codec(label: str) -> str | None:
    label = label.strip().lower().removeprefix("x-").replace("windows-", "cp")
    try:
        name = codecs.lookup(label).name
    except (LookupError, ValueError):
        return None
    if name in ("ascii", "iso8859-1"):
        return "cp1252"
    return name if _WEB_CODECS.fullmatch(name) else None


def _refreshes(metas: list[Tag], headers: Headers) -> Iterator[Reference]:
    for value in _values(headers, "refresh"):
        if target := _refresh_target(value):
            yield Reference(target, None)
    for tag in metas:
        if tag.attributes.get("http-equiv", "").lower() == "refresh":
            # Next.js's script leaves at once. This tag, which waits a second, is its fallback.
            any_delay = tag.attributes.get("id") == "__next-page-redirect"
            if target := _refresh_target(tag.attributes.get("content", ""), any_delay):
                yield Reference(target, tag.line)


def _refresh_target(value: str, any_delay: bool = False) -> str:
    """https://html.spec.whatwg.org/multipage/semantics.html#shared-declarative-refresh-steps"""
    found = _REFRESH.match(value)
    if not found or (found[1].strip("0") and not any_delay):
        return ""
    return _href(found[2] or found[3] or found[4] or "")


def _next_js_redirect(text: str, tags: list[Tag]) -> Reference | None:
    """Next.js exports `redirect()` as its error page, with the target in a script's JSON."""
    if _first(tags, "html", "id") != "__next_error__" or not (found := _NEXT_REDIRECT.search(text)):
        return None
    target = re.sub(r";(?:30\d|true|false);?$", "", found[1])
    target = re.sub(r"(?<!\\)\\++u00(..)", lambda escape: chr(int(escape[1], 16)), target)
    return Reference(_href(target), next(tag.line for tag in tags if tag.name == "html"))


class _Directives(NamedTuple):
    """What one `meta` tag or X-Robots-Tag header tells Google or Yandex."""

    crawler: str
    text: str
    meta_name: str | None = None
    line: int | None = None

    def has(self, prohibition: str) -> bool:
        """`none` stands for both `noindex` and `nofollow`."""
        # Values are left out: "max-image-preview: none" forbids only previews.
        words = re.split(r"[\s,;]+", re.sub(r":\s*[\w-]*", ":", self.text.lower()))
        return prohibition in words or "none" in words


def _directives(metas: list[Tag], headers: Headers) -> Iterator[_Directives]:
    for tag in metas:
        if (name := tag.attributes.get("name", "").strip().lower()) in _CRAWLERS:
            yield _Directives(name, tag.attributes.get("content", ""), name, tag.line)
    for value in _values(headers, "x-robots-tag"):
        # A crawler's name and a colon limit what follows to that crawler.
        parts = ["robots", *_ADDRESSEE.split(value)]
        for crawler, text in zip(parts[::2], parts[1::2], strict=True):
            if crawler.lower() in _CRAWLERS:
                yield _Directives(crawler.lower(), text)


def _noindexes(directives: list[_Directives]) -> Iterator[tuple[str, Noindex]]:
    """Yield each `noindex` with the crawler that it addresses."""
    for each in directives:
        if each.has("noindex"):
            yield each.crawler, Noindex(each.meta_name, each.line)
        if (expiry := _EXPIRY.search(each.text)) and _is_past(date := expiry[1].strip()):
            yield each.crawler, Noindex(each.meta_name, each.line, date)


def _is_past(date: str) -> bool:
    """Google takes ISO 8601, RFC 822 and RFC 850, and ignores a date that it cannot read."""
    from email.utils import parsedate_to_datetime  # slow to import, and seldom needed

    date = date.upper() if ":" in date else f"{date} 23:59:59"
    for parse in (_parse_iso, parsedate_to_datetime):
        with suppress(ValueError, OverflowError, IndexError):
            moment = parse(date)
            return moment.replace(tzinfo=moment.tzinfo or UTC) < datetime.now(UTC)
    return False


def _parse_iso(date: str) -> datetime:
    return datetime.fromisoformat(re.sub(r" [A-Z]{3,4}$", "", date))


def _header_links(headers: Headers) -> Iterator[Tag]:
    for value in _values(headers, "link"):
        for target, rest in _LINK.findall(value):
            # RFC 8288: of a repeated parameter, the first counts.
            parameters = reversed(_LINK_PARAMETER.findall(rest))
            attributes = {key.lower(): each.strip("\"'") for key, each in parameters}
            yield Tag("link", attributes | {"href": target}, None, in_head=True)


def _is_relation(link: Tag, relation: str) -> bool:
    return relation in link.attributes.get("rel", "").lower().split()


def _canonicals(links: list[Tag]) -> tuple[Reference, ...]:
    return tuple(
        Reference(href, link.line)
        for link in links
        if _is_relation(link, "canonical")
        and _QUALIFIERS.isdisjoint(link.attributes)
        and (href := _href(link.attributes.get("href", "")))
    )


def _alternates(links: list[Tag]) -> tuple[HtmlAlternate, ...]:
    return tuple(
        HtmlAlternate(
            link.attributes["hreflang"].strip(), _href(link.attributes["href"]), link.line
        )
        for link in links
        if _is_relation(link, "alternate")
        and link.attributes.keys() >= {"hreflang", "href"}
        and "html" in link.attributes.get("type", "html").lower()  # a feed is no language version
    )
