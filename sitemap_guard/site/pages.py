"""The rules on a listed page itself. They are the same for a file and for an HTTP answer."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from .. import url
from ..checking.rules.extensions import GOOGLE_HREFLANG
from ..checking.rules.hreflang import entry, tidy_code
from ..checking.rules.listing import Listing
from ..checking.rules.rule import ERROR, GOOGLE, GOOGLE_SITEMAPS, OFF, WARNING, Example, Fault, Rule
from .scope import ROOTED

if TYPE_CHECKING:
    from ..reading.page import Noindex, Page, Reference

_TEA = "https://example.uz/tea/"
_BUILT = f"{ROOTED}\ncheck-pages: true"
_ALTERNATE = '<link rel="alternate" hreflang="uz" href="/tea/">'


def _built(head: str, sitemap: str = _TEA) -> Example:
    return Example(sitemap, (("tea/index.html", f"<html><head>{head}</head></html>"),), _BUILT)


def _served(path: str) -> Example:
    return Example(
        f"[server]/{path}",
        (("tea/index.html", "<html></html>"),),
        options="--online --primary-mirror [server]",
    )


PAGE_MISSING = Rule(
    "page-missing",
    ERROR,
    "The built site has no file for a listed URL",
    "With `check-pages`, the exact file is tried, then `x/index.html` or `.htm`, and for `x` also "
    "`x.html`. Letter case counts, as it does on most servers.",
    GOOGLE_SITEMAPS,
    bad=_built("", "https://example.uz/Tea/"),
    good=_built(""),
)
PAGE_STATUS = Rule(
    "page-status",
    ERROR,
    "A listed page answers neither 200 nor a redirect",
    "With `--online`. A sitemap lists only pages that exist.",
    GOOGLE_SITEMAPS,
    bad=_served("gone/"),
    good=_served("tea/"),
)
PAGE_REDIRECT = Rule(
    "page-redirect",
    ERROR,
    "A listed page redirects, by its status or an immediate refresh",
    "List the target instead. A refresh is a `meta` tag or a `Refresh` header. The page that "
    "Next.js exports for `redirect()` counts too.",
    f"{GOOGLE}/crawling-indexing/301-redirects",
    bad=_built('<meta http-equiv="refresh" content="0; url=/coffee/">'),
    good=_built(""),
)
PAGE_NOINDEX = Rule(
    "page-noindex",
    ERROR,
    "A listed page says `noindex`",
    "The sitemap asks for it to be indexed, and the page forbids that with `noindex`, `none` or a "
    "past `unavailable_after`: in `X-Robots-Tag`, or in a `robots`, `googlebot` or `yandex` `meta` "
    "tag anywhere in the page.",
    f"{GOOGLE}/crawling-indexing/block-indexing",
    bad=_built('<meta name="robots" content="noindex">'),
    good=_built('<meta name="robots" content="index">'),
)
PAGE_NOT_CANONICAL = Rule(
    "page-not-canonical",
    ERROR,
    "A listed page names another URL as canonical",
    "A sitemap lists only canonical URLs. A `rel=canonical` counts in a `Link` header, in the "
    "head, and in the body if the head has none. One with `hreflang`, `lang`, `media` or `type` "
    "does not count. A page with none is fine.",
    f"{GOOGLE}/crawling-indexing/consolidate-duplicate-urls",
    bad=_built('<link rel="canonical" href="/green-tea/">'),
    good=_built('<link rel="canonical" href="/tea/">'),
)
PAGE_UNLISTED = Rule(
    "page-unlisted",
    OFF,
    "An indexable, canonical page is in no sitemap",
    "With `check-pages`. Crawlers can find it only by links.",
    GOOGLE_SITEMAPS,
    bad=_built("")._replace(files=(*_built("").files, ("coffee/index.html", "<html></html>"))),
    good=_built(""),
)
TWO_SOURCES = Rule(
    "hreflang-two-sources",
    WARNING,
    "Language versions are given both in the sitemap and in the page",
    "They agree today, but two sources drift apart.",
    GOOGLE_HREFLANG,
    bad=_built(_ALTERNATE, entry("/tea/", "uz /tea/")),
    good=_built(_ALTERNATE),
    help="Keep those in the HTML: Yandex reads only them.",
)
SOURCES_DIFFER = Rule(
    "hreflang-sources-differ",
    ERROR,
    "The sitemap and the page give different language versions",
    "Crawlers read both, and get conflicting answers.",
    GOOGLE_HREFLANG,
    bad=_built(_ALTERNATE, entry("/tea/", "ru /tea/")),
    good=_built(_ALTERNATE),
)
ONLINE_RULES = (
    PAGE_STATUS,
    PAGE_REDIRECT,
    PAGE_NOINDEX,
    PAGE_NOT_CANONICAL,
    TWO_SOURCES,
    SOURCES_DIFFER,
)

Public = Callable[[str], str]  # turns a URL on a preview server into the public one


def resolve(reference: str, base: str) -> str:
    if url.is_url(reference):
        if "/." not in reference:
            return reference
        base, reference = url.split(reference)  # so that its dot segments are resolved
    from urllib.parse import urljoin

    try:
        return urljoin(base, reference)
    except ValueError:
        return reference


def _key(address: str) -> str:
    return (url.comparable(address)).partition("#")[0]


def redirect_fault(target: str, place: int, address: str) -> Fault:
    return PAGE_REDIRECT.says(f"Page redirects to {target}", suggest=target).at(place, address)


def _target(reference: "Reference", page: "Page", address: str) -> str:
    """`<base>` does not apply to headers."""
    has_base = page.base and reference.line is not None
    return resolve(reference.href, resolve(page.base, address) if has_base else address)


def _noindex_message(noindex: "Noindex") -> str:
    name, date = noindex.meta_name, noindex.unavailable_after
    if date and name:
        return f"Page says unavailable_after {date}, which is past, in a {name} meta tag"
    if date:
        return f"Page says unavailable_after {date}, which is past, in the X-Robots-Tag header"
    if name:
        return f"Page says noindex in a {name} meta tag"
    return "Page says noindex in the X-Robots-Tag header"


def indexing_faults(
    page: "Page", place: int, address: str, public: Public = str
) -> Iterator[Fault]:
    """The reasons why a page does not belong in a sitemap."""
    own = _key(address)
    if page.redirect and _key(target := public(_target(page.redirect, page, address))) != own:
        yield redirect_fault(target, place, address)
        return
    if page.noindex:
        yield PAGE_NOINDEX.says(_noindex_message(page.noindex)).at(place, address)
    named = [_target(each, page, address) for each in page.canonicals]
    if other := next((each for each in map(public, named) if _key(each) != own), None):
        origin, rest = url.split(other)
        verdict = PAGE_NOT_CANONICAL.says(
            f"Page names {other} as its canonical URL", suggest=origin + url.encode(rest)
        )
        yield verdict.at(place, address)


def page_faults(page: "Page", rows: Listing, row: int, public: Public = str) -> list[Fault]:
    address, span = rows.urls[row], rows.links(row)
    faults = list(indexing_faults(page, rows.places[row], address, public))
    redirects = faults and faults[0].verdict.rule is PAGE_REDIRECT
    in_html = [each for each in page.alternates if each.line is not None]
    if redirects or not in_html or not rows.link_keys[span] or row in rows.doubtful:
        return faults
    base = resolve(page.base, address)
    in_page = {
        (tidy_code(each.code).lower(), _key(public(resolve(each.href, base)))) for each in in_html
    }
    in_sitemap = {
        (tidy_code(code).lower(), key.partition("#")[0])
        for code, key in zip(rows.link_codes[span], rows.link_keys[span], strict=True)
    }
    if in_page == in_sitemap:
        verdict = TWO_SOURCES.says("The page's HTML lists the same language versions")
    else:
        where, (code, key) = (
            ("page", min(in_page - in_sitemap))
            if in_page - in_sitemap
            else ("sitemap", min(in_sitemap - in_page))
        )
        verdict = SOURCES_DIFFER.says(
            f'Language versions differ: only the {where} has {url.from_key(key)} for "{code}"'
        )
    return [*faults, verdict.at(rows.entries[row], address)]
