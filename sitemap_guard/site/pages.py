"""The rules on a listed page itself. They are the same for a file and for an HTTP answer."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from .. import url
from ..rules.extensions import GOOGLE_HREFLANG
from ..rules.hreflang import entry, tidy_code
from ..rules.listing import Listing
from ..rules.rule import ERROR, GOOGLE, GOOGLE_SITEMAPS, OFF, WARNING, Example, Fault, Rule
from .scope import ROOTED

if TYPE_CHECKING:
    from ..reading.page import Page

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
    "A listed page redirects, by its status or an immediate `meta refresh`",
    "List the target instead.",
    f"{GOOGLE}/crawling-indexing/301-redirects",
    bad=_built('<meta http-equiv="refresh" content="0; url=/coffee/">'),
    good=_built(""),
)
PAGE_NOINDEX = Rule(
    "page-noindex",
    ERROR,
    "A listed page says `noindex`",
    "The sitemap asks for it to be indexed, and a `meta` tag or `X-Robots-Tag` forbids that.",
    f"{GOOGLE}/crawling-indexing/block-indexing",
    bad=_built('<meta name="robots" content="noindex">'),
    good=_built('<meta name="robots" content="index">'),
)
PAGE_NOT_CANONICAL = Rule(
    "page-not-canonical",
    ERROR,
    "A listed page names another URL as canonical",
    "A sitemap lists only canonical URLs. A page with no `rel=canonical` is fine.",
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


def indexing_faults(
    page: "Page", place: int, address: str, public: Public = str
) -> Iterator[Fault]:
    """The reasons why a page does not belong in a sitemap."""
    base, own = resolve(page.base, address) if page.base else address, _key(address)
    if page.redirect and _key(target := public(resolve(page.redirect, base))) != own:
        yield redirect_fault(target, place, address)
        return
    if page.noindex:
        yield PAGE_NOINDEX.says(f"Page says noindex in {page.noindex}").at(place, address)
    named = [resolve(each, base) for each in page.canonicals if each]
    named += [resolve(each, address) for each in page.header_canonicals]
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
    if redirects or not page.alternates or not rows.link_keys[span] or row in rows.doubtful:
        return faults
    base = resolve(page.base, address)
    in_page = {
        (tidy_code(code).lower(), _key(public(resolve(href, base))))
        for code, href in page.alternates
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
