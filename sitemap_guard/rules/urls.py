"""The rules on a URL's length and parts."""

import re
from posixpath import normpath

from .. import url
from ..sentences import say
from ..sites.sitemap import OpenSitemap
from ..xml.url_group import UrlGroup
from .rule import ERROR, GOOGLE_SITEMAPS, PROTOCOL, RFC_3986, TEA, WARNING, YANDEX, Rule
from .scopes import Problem, Problems, each_url
from .url_spelling import LONGEST_URL

_ENCODED_TWICE = r"%25(?=20|[89A-Fa-f][0-9A-Fa-f])"


def _double_encoded(address: str, _file: OpenSitemap) -> Problems:
    path, question, query = address.replace("&amp;", "&").partition("?")
    if "&amp;" in address or re.search(_ENCODED_TWICE, url.path_of(address)):
        once = re.sub(_ENCODED_TWICE, "%", path) + question + query
        yield Problem(say("URL was escaped twice"), suggest=once)


DOUBLE_ENCODED = Rule(
    "url-double-encoded",
    WARNING,
    "A URL was escaped twice",
    "`%25D1` reaches the server as the text `%D1`, and `&amp;amp;` as `&amp;`.",
    RFC_3986,
    bad="https://example.uz/green%2520tea/",
    good="https://example.uz/green%20tea/",
    check=each_url(
        _double_encoded,
        only_if=lambda urls: urls.has(";") or ("%" in urls.decoded and "%25" in urls.decoded),
        media=True,
    ),
)


def _too_long(address: str, _file: OpenSitemap) -> Problems:
    if len(address) > LONGEST_URL:
        yield Problem(say("URL has {length:,} characters; the limit is 2,047", length=len(address)))


TOO_LONG = Rule(
    "url-too-long",
    ERROR,
    "A URL has 2,048 characters or more",
    "The protocol demands fewer.",
    PROTOCOL,
    bad=f"{TEA}[2,048 letters]",
    check=each_url(_too_long, only_if=lambda urls: urls.longest > LONGEST_URL),
)


def _long_for_yandex(address: str, file: OpenSitemap) -> Problems:
    is_too_long = len(address) > LONGEST_URL and TOO_LONG.applies(file.settings, address)
    if not is_too_long and len(url.unquote(address)) > 1024:
        yield Problem(say("URL has over 1,024 characters, which is too long for Yandex"))


LONG_FOR_YANDEX = Rule(
    "url-long-for-yandex",
    WARNING,
    "A URL has over 1,024 characters, once decoded",
    "Yandex Webmaster reports such a URL as too long.",
    YANDEX,
    bad=f"{TEA}[1,024 letters]",
    check=each_url(_long_for_yandex, only_if=lambda urls: urls.longest > 1024),
)


def _fragment(address: str, _file: OpenSitemap) -> Problems:
    if "#" in address:
        message = say("URL has a #fragment, which crawlers drop")
        yield Problem(message, suggest=address.partition("#")[0])


FRAGMENT = Rule(
    "url-fragment",
    WARNING,
    "A URL has a `#fragment`",
    "A fragment never reaches the server, so it names no page of its own.",
    RFC_3986,
    bad=f"{TEA}#green",
    check=each_url(_fragment, only_if=lambda urls: urls.has("#")),
)


def _tracking_parameter(address: str, _file: OpenSitemap) -> Problems:
    if re.search(url.TRACKING, address.partition("#")[0]):
        message = say("URL has a tracking parameter or a session id")
        yield Problem(message, suggest=url.without_tracking)


def _may_track(urls: UrlGroup) -> bool:
    return urls.has("?", "&", ";") and urls.has_after_origin(
        ("utm_", "clid", "_open", "sess", "sid=")
    )


TRACKING_PARAMETER = Rule(
    "url-tracking-parameter",
    WARNING,
    "A URL has a tracking parameter or a session id",
    "A sitemap lists canonical URLs, and this is a copy of one.",
    GOOGLE_SITEMAPS,
    bad=f"{TEA}?utm_source=sitemap",
    check=each_url(_tracking_parameter, only_if=_may_track),
)


def _odd_path(address: str, _file: OpenSitemap) -> Problems:
    path = url.path_of(address)
    if re.search(r"//|/\.\.?(?:/|$)", path):
        tidy = normpath("/" + path.lstrip("/")).rstrip("/") + ("/" if path.endswith("/") else "")
        yield Problem(say("URL's path holds //, /./ or /../"), suggest=url.with_path(address, tidy))


def _may_be_odd(urls: UrlGroup) -> bool:
    return urls.may_hold("//") or (urls.has_after_origin((".",)) and urls.may_hold("/."))


ODD_PATH = Rule(
    "url-odd-path",
    WARNING,
    "A path holds `//`, `/./` or `/../`",
    "It was joined from parts carelessly, and is at best a copy of the canonical URL.",
    RFC_3986,
    bad="https://example.uz//tea/",
    help="Often the site's URL ends in a slash, and the template adds another.",
    check=each_url(_odd_path, only_if=_may_be_odd),
)
