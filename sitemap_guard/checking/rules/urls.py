"""The rules on a URL whose origin is sound."""

import re
from collections.abc import Iterator

from ... import url
from .addresses import Urls
from .batch import Batch
from .origins import PLACEHOLDER_HOST, UNICODE_HOST, is_placeholder
from .respelling import (
    LONGEST_URL,
    NOT_IN_PATH,
    TRAILING_SLASH,
    UNENCODED,
    has_wrong_slash,
    is_unicode,
    needs_its_slash,
)
from .rule import ERROR, GOOGLE_SITEMAPS, PROTOCOL, RFC_3986, WARNING, YANDEX, Column, Fault, Rule

_TEA = "https://example.uz/tea/"

DOUBLE_ENCODED = Rule(
    "url-double-encoded",
    WARNING,
    "A URL was escaped twice",
    "`%25D1` reaches the server as the text `%D1`, and `&amp;amp;` as `&amp;`.",
    RFC_3986,
    bad="https://example.uz/green%2520tea/",
    good="https://example.uz/green%20tea/",
)
TOO_LONG = Rule(
    "url-too-long",
    ERROR,
    "A URL has 2,048 characters or more",
    "The protocol demands fewer.",
    PROTOCOL,
    bad=f"{_TEA}[2,048 letters]",
    good=_TEA,
)
LONG_FOR_YANDEX = Rule(
    "url-long-for-yandex",
    WARNING,
    "A URL has over 1,024 characters, once decoded",
    "Yandex Webmaster reports such a URL as too long.",
    YANDEX,
    bad=f"{_TEA}[1,024 letters]",
    good=_TEA,
)
FRAGMENT = Rule(
    "url-fragment",
    WARNING,
    "A URL has a `#fragment`",
    "A fragment never reaches the server, so it names no page of its own.",
    RFC_3986,
    bad=f"{_TEA}#green",
    good=_TEA,
)
TRACKING_PARAMETER = Rule(
    "url-tracking-parameter",
    WARNING,
    "A URL has a tracking parameter or a session id",
    "A sitemap lists canonical URLs, and this is a copy of one.",
    GOOGLE_SITEMAPS,
    bad=f"{_TEA}?utm_source=sitemap",
    good=_TEA,
)
ODD_PATH = Rule(
    "url-odd-path",
    WARNING,
    "A path holds `//`, `/./` or `/../`",
    "It was joined from parts carelessly, and is at best a copy of the canonical URL.",
    RFC_3986,
    bad="https://example.uz//tea/",
    good=_TEA,
    help="Often the site's URL ends in a slash, and the template adds another.",
)
ERROR_PAGE = Rule(
    "url-error-page",
    WARNING,
    "The 404 page is listed",
    "An error page should not be indexed.",
    GOOGLE_SITEMAPS,
    bad="https://example.uz/404.html",
    good=_TEA,
)

_TRACKING = (
    r"(?i)[?&;](?:utm_\w*|gclid|yclid|ysclid|fbclid|msclkid|_openstat"
    r"|phpsessid|jsessionid|aspsessionid\w*|sess(?:ion)?_?id|sid(?==[0-9a-f]{26}))(?:=|&|$)"
)
_TRACKING_CLUES = ("utm_", "clid", "_openstat", "sess", "sid=")
_ENCODED_TWICE = r"%25(?=20|[89A-Fa-f][0-9A-Fa-f])"


def check(batch: Batch) -> Iterator[Fault]:
    for addresses in batch.all_addresses():
        yield from addresses.faults
        for urls in addresses.sound:
            yield from _spelling(urls)
    for urls in batch.locs.sound:
        yield from _length(urls)
        yield from _page(urls)
    yield from _placeholder(batch)


def _spelling(urls: Urls) -> Iterator[Fault]:
    unsafe, has_percent = Column(), "%" in urls.decoded and "%25" in urls.decoded
    if has_percent or not urls.joined.isascii() or urls.has(*url.UNSAFE_ASCII):
        unsafe = urls.matching(url.UNSAFE, urls.targets)
    if urls.has(*NOT_IN_PATH):
        odd = urls.matching(f"[{re.escape(NOT_IN_PATH)}]", urls.paths)
        yield UNENCODED.says(_why_odd).on(odd)
        unsafe = unsafe.without(odd)
    if unsafe:
        yield from urls.repairable(
            UNENCODED, "URL holds characters that must be percent-encoded", unsafe
        )
    if urls.origin and is_unicode(urls.written):
        yield from urls.repairable(UNICODE_HOST, "URL's host should be in Punycode", urls.cells)
    if has_percent or urls.has(";"):
        twice = urls.cells.select(
            "&amp;" in rest or re.search(_ENCODED_TWICE, path)
            for rest, path in zip(urls.rests, urls.paths, strict=True)
        )
        yield DOUBLE_ENCODED.says("URL was escaped twice", suggest=_escaped_once).on(twice)


def _length(urls: Urls) -> Iterator[Fault]:
    if urls.longest <= 1024:
        return
    too_long = urls.cells.where(lambda address: len(address) > LONGEST_URL)
    yield TOO_LONG.says(
        lambda address: f"URL has {len(address):,} characters; the limit is 2,047"
    ).on(too_long)
    rest = urls.cells.without(urls.file.applying(TOO_LONG, too_long))
    long = rest.where(lambda address: len(address) > 1024 and len(url.unquote(address)) > 1024)
    yield LONG_FOR_YANDEX.says("URL has over 1,024 characters, which is too long for Yandex").on(
        long
    )


def _page(urls: Urls) -> Iterator[Fault]:
    if urls.has("#"):
        verdict = FRAGMENT.says(
            "URL has a #fragment, which crawlers drop",
            suggest=lambda value: value.partition("#")[0],
        )
        yield verdict.on(urls.matching("#", urls.rests))
    if urls.has("?", ";") and any(map(urls.joined.lower().__contains__, _TRACKING_CLUES)):
        verdict = TRACKING_PARAMETER.says(
            "URL has a tracking parameter or a session id", suggest=_untracked
        )
        yield verdict.on(urls.matching(_TRACKING, urls.targets))
    if urls.joined.count("//") > len(urls.cells) * bool(urls.written) or urls.has("/."):
        verdict = ODD_PATH.says("URL's path holds //, /./ or /../", suggest=_tidied)
        yield verdict.on(urls.matching(r"//|/\.\.?(?:/|$)", urls.paths))
    if urls.has("/404"):
        verdict = ERROR_PAGE.says("This is the error page; leave it out of the sitemap")
        yield verdict.on(urls.matching(r"^/404/?$|/404\.html$", urls.paths))
    style = urls.file.settings.trailing_slash
    if style != "consistent" and urls.origin:
        wrong = urls.cells.select([has_wrong_slash(path, urls.file) for path in urls.paths])
        must = "must" if style == "always" else "must not"
        message = f"URL {must} end in a slash (trailing-slash: {style})"
        needed = wrong.where(lambda address: needs_its_slash(url.path_of(address), urls.file))
        yield TRAILING_SLASH.says(f"{message}, but it may work only as it is").on(needed)
        yield from urls.repairable(TRAILING_SLASH, message, wrong.without(needed))


def _placeholder(batch: Batch) -> Iterator[Fault]:
    file = batch.file
    for urls in batch.locs.sound if not file.mirror else ():
        if urls.origin and is_placeholder(urls.origin) and file.once("placeholder"):
            message = f"{url.host_of(urls.origin)} is a sample host, not a real site's"
            yield PLACEHOLDER_HOST.says(message).at(urls.cells.places[0], urls.cells.values[0])


def _why_odd(address: str) -> str:
    if "\\" in address:
        return "URL's path holds a backslash; it looks like a Windows path, so use /"
    return "URL's path holds a brace or backtick; it looks like a template that was not filled in"


def _escaped_once(address: str) -> str:
    path, question, query = address.replace("&amp;", "&").partition("?")
    return re.sub(_ENCODED_TWICE, "%", path) + question + query


def _untracked(address: str) -> str:
    path, _, query = address.partition("#")[0].partition("?")
    kept = "&".join(each for each in query.split("&") if not re.match(_TRACKING, "?" + each))
    return re.split(_TRACKING, path)[0] + ("?" + kept if kept else "")


def _tidied(address: str) -> str:
    from posixpath import normpath

    origin, rest = url.split(address)
    path = url.path_of(address)
    tidy = normpath("/" + path.lstrip("/")).rstrip("/") + "/" * path.endswith("/")
    return origin + tidy + rest[len(path) :]
