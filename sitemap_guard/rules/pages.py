"""The rules on what a listed URL answers. They are the same for a built folder and a live site."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .. import url
from ..model.site import Deployment, ListedPage, Mount, OtherFile, Project, Site
from ..model.sitemap import Absence, Sitemap
from ..model.values import WHOLE_FILE
from ..reading.search import HTML_SUFFIXES, reason_to_skip, search
from ..reading.source import on_disk
from .rule import ERROR, GOOGLE, GOOGLE_SITEMAPS, OFF, ROOTED, TEA, Example, Rule
from .scopes import EachDeployment, EachPage, EachSite, NotChecked, Problem, Problems, SiteProblems

if TYPE_CHECKING:
    from ..reading.page import Page


def built(head: str, sitemap: str = TEA) -> Example:
    """A built site whose one page has this in its head."""
    page = ("tea/index.html", f"<html><head>{head}</head></html>")
    return Example(sitemap, (page,), f"{ROOTED}\ncheck-pages: true")


def _served(path: str) -> Example:
    return Example(
        f"[server]/{path}",
        (("tea/index.html", "<html></html>"),),
        options="--online --primary-mirror [server]",
    )


def _missing(page: ListedPage) -> Problems:
    if folder := page.response.missing_from:
        yield Problem(f"There is no file for this URL in {folder}")


def _missing_from_build(site: Site, _project: Project) -> Problems:
    for index in site.sitemaps:
        if index.settings.opens_pages:
            yield from missing_children(index)


def missing_children(index: Sitemap) -> Problems:
    for entry in index.index_entries:
        if entry.absence is Absence.MISSING and (index.reported or index.may_have_lost_child):
            yield Problem("There is no file for this sitemap", at=entry.loc, file=index)


MISSING = Rule(
    "page-missing",
    ERROR,
    "The built site has no file for a listed URL",
    "With `check-pages`, the exact file is tried, then `x/index.html` or `.htm`, and for `x` also "
    "`x.html`. Letter case counts, as it does on most servers.",
    GOOGLE_SITEMAPS,
    bad=built("", "https://example.uz/Tea/"),
    good=built(""),
    check=[EachPage(_missing, final=True), EachSite(_missing_from_build)],
)


def _bad_status(page: ListedPage) -> Problems:
    response = page.response
    if not (response.status == 200 or 300 <= response.status < 400 or response.missing_from):
        yield Problem(f"Page {response.trouble}")


def _failing_robots(deployment: Deployment, _project: Project) -> Problems:
    if (robots := deployment.robots) and robots.failure:
        message = (
            f"robots.txt {robots.failure.trouble}, which crawlers take as a ban on the whole site"
        )
        yield Problem(message, file=robots)


STATUS = Rule(
    "page-status",
    ERROR,
    "A listed page answers neither 200 nor a redirect",
    "With `--online`. A sitemap lists only pages that exist.",
    GOOGLE_SITEMAPS,
    bad=_served("gone/"),
    good=_served("tea/"),
    check=[EachPage(_bad_status, final=True), EachDeployment(_failing_robots)],
)


def _redirect(page: ListedPage) -> Problems:
    if target := page.response.location or _refresh_target(page.html, page.key):
        yield Problem(f"Page redirects to {target}", suggest=target)
    elif 300 <= page.response.status < 400:
        yield Problem(f"Page answers {page.response.status}, with no target")


def _refresh_target(html: "Page", key: str) -> str | None:
    is_elsewhere = html.redirect and url.page_key(html.redirect.href) != key
    return html.redirect.href if html.redirect and is_elsewhere else None


REDIRECT = Rule(
    "page-redirect",
    ERROR,
    "A listed page redirects, by its status or an immediate refresh",
    "List the target instead. A refresh is a `meta` tag or a `Refresh` header. The page that "
    "Next.js exports for `redirect()` counts too.",
    f"{GOOGLE}/crawling-indexing/301-redirects",
    bad=built('<meta http-equiv="refresh" content="0; url=/coffee/">'),
    good=built(""),
    check=EachPage(_redirect, final=True),
)


def _noindex(page: ListedPage) -> Problems:
    if page.html.noindex is None:
        return
    name, date = page.html.noindex.meta_name, page.html.noindex.unavailable_after
    if date and name:
        yield Problem(f"Page says unavailable_after {date}, which is past, in a {name} meta tag")
    elif date:
        yield Problem(
            f"Page says unavailable_after {date}, which is past, in the X-Robots-Tag header"
        )
    elif name:
        yield Problem(f"Page says noindex in a {name} meta tag")
    else:
        yield Problem("Page says noindex in the X-Robots-Tag header")


NOINDEX = Rule(
    "page-noindex",
    ERROR,
    "A listed page says `noindex`",
    "The sitemap asks for it to be indexed, and the page forbids that with `noindex`, `none` or a "
    "past `unavailable_after`: in `X-Robots-Tag`, or in a `robots`, `googlebot` or `yandex` `meta` "
    "tag anywhere in the page.",
    f"{GOOGLE}/crawling-indexing/block-indexing",
    bad=built('<meta name="robots" content="noindex">'),
    good=built('<meta name="robots" content="index">'),
    check=EachPage(_noindex),
)


def _not_canonical(page: ListedPage) -> Problems:
    if other := _other_canonical(page.html, page.key):
        origin, rest = url.split(other)
        yield Problem(f"Page names {other} as its canonical URL", suggest=origin + url.encode(rest))


def _other_canonical(html: "Page", key: str) -> str | None:
    return next((each.href for each in html.canonicals if url.page_key(each.href) != key), None)


NOT_CANONICAL = Rule(
    "page-not-canonical",
    ERROR,
    "A listed page names another URL as canonical",
    "A sitemap lists only canonical URLs. A `rel=canonical` counts in a `Link` header, in the "
    "head, and in the body if the head has none. One with `hreflang`, `lang`, `media` or `type` "
    "does not count. A page with none is fine.",
    f"{GOOGLE}/crawling-indexing/consolidate-duplicate-urls",
    bad=built('<link rel="canonical" href="/green-tea/">'),
    good=built('<link rel="canonical" href="/tea/">'),
    check=EachPage(_not_canonical),
)


def _unlisted(deployment: Deployment, project: Project) -> SiteProblems:
    mount, host = deployment.mount, deployment.built
    if not (mount and host):
        return
    if not _were_all_read(deployment, mount, project):
        yield NotChecked("unlisted pages (not all of the site's sitemaps were read)")
        return
    keys = (key for each in deployment.sitemaps for rows in each.listings() for key in rows.keys)
    paths = (mount.path_of(key) for key in keys)
    listed = {hash(mount.folder.page(path)) for path in paths if path is not None}
    for file in _pages_in(mount):
        if hash(file) in listed:
            continue
        for key in _keys_of_page(mount.key_of(file)):
            response = host.get(address := url.from_key(key))
            if response and response.page and _is_indexable(response.page, key):
                yield Problem(
                    "This page is in no sitemap",
                    at=WHOLE_FILE._replace(text=address, url=address),
                    file=OtherFile(on_disk(file), deployment.sitemaps[0].settings),
                )
                break


def _were_all_read(deployment: Deployment, mount: Mount, project: Project) -> bool:
    known = {each.source.path.removesuffix(".gz") for each in deployment.sitemaps}
    for path in search(mount.folder.path).sitemaps:
        is_other = path.removesuffix(".gz") not in known and not project.is_excluded(path)
        if is_other and reason_to_skip(on_disk(path), is_served=True) is None:
            return False
    return all(
        site.was_read_whole()
        for site in project.sites
        if any(each.source.path.removesuffix(".gz") in known for each in site.sitemaps)
    )


def _pages_in(mount: Mount) -> Iterator[str]:
    """The HTML files, without the error page."""
    for folder, inner, names in os.walk(mount.folder.path):
        inner[:] = [name for name in inner if not name.startswith(".") and name != "node_modules"]
        for file in (os.path.join(folder, name) for name in names if name.endswith(HTML_SUFFIXES)):
            if not mount.key_of(file).endswith(("/404.html", "/404/index.html")):
                yield file


def _keys_of_page(key: str) -> list[str]:
    """The URLs that a page's file may go by, the likeliest first."""
    if key.endswith("/index.html"):
        return [key.removesuffix("index.html"), key.removesuffix("/index.html"), key]
    return [key, key.removesuffix(".html")]


def _is_indexable(html: "Page", key: str) -> bool:
    return not (html.noindex or _refresh_target(html, key) or _other_canonical(html, key))


UNLISTED = Rule(
    "page-unlisted",
    OFF,
    "An indexable, canonical page is in no sitemap",
    "With `check-pages`. Crawlers can find it only by links.",
    GOOGLE_SITEMAPS,
    bad=built("")._replace(files=(*built("").files, ("coffee/index.html", "<html></html>"))),
    good=built(""),
    check=EachDeployment(_unlisted),
)

RULES = (MISSING, STATUS, REDIRECT, NOINDEX, NOT_CANONICAL, UNLISTED)
