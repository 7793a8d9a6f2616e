"""The rules on what a listed URL answers. They are the same for a built folder and a live site."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

from .. import url
from ..hosts.response import NO_SUCH_PAGE, Response
from ..paths import as_path, as_text, names_in, relative
from ..results import Cause
from ..sentences import later, say
from ..sites.site import Deployment, ListedPage, Project, Site
from ..sites.sitemap import Absence, Sitemap, media_urls
from ..xml.document import open_document
from ..xml.values import OFFSET, Value
from .needs import Need
from .rule import (
    ERROR,
    GOOGLE,
    GOOGLE_SITEMAPS,
    IMAGE,
    LOC,
    ROOTED,
    TEA,
    WARNING,
    Example,
    Rule,
)
from .scopes import (
    EachDeployment,
    EachPage,
    EachSite,
    NotChecked,
    Problem,
    Problems,
    SiteProblems,
    WholeProject,
)

_LANGUAGE_FOLDER = "[a-z]{2}(?:-[A-Za-z]{2,4})?"


def built(head: str, sitemap: str = TEA, start: str = "<html>") -> Example:
    """Make an example of a built site whose one page, /tea/, has this head and start tag."""
    page = ("tea/index.html", f"{start}<head>{head}</head></html>")
    return Example(sitemap, (page,), f"{ROOTED}\ncheck-pages: true")


def _on_netlify(redirects: str, sitemap: str = TEA) -> Example:
    example = built("", sitemap)
    files = (*example.files, ("index.html", "<html></html>"), ("_redirects", redirects))
    return example._replace(files=files, config=f"{example.config}\nhost: netlify")


def _served(path: str) -> Example:
    return Example(
        f"[server]/{path}",
        (("tea/index.html", "<html></html>"),),
        options="--online --primary-mirror [server]",
    )


def _tag_or_rule(page: ListedPage, line: int | None) -> Cause | None:
    """The cause is a line of the page's file. For a header, it is the host's rule that sends it."""
    if line is None:
        return page.response.cause
    return Cause(page.response.file, line) if page.response.file else None


def _missing(page: ListedPage) -> Problems:
    response, folder = page.response, page.response.missing_from
    if folder is None:
        return
    similar = None if response.file else partial(_similar_page, page=page, folder=folder)
    # On other hosts, the rule that answers where there is no file is mostly their error page.
    is_apache_rule = response.cause and response.cause.path.endswith(".htaccess")
    cause = response.cause if response.file or is_apache_rule else None
    yield Problem(_why_missing(response, folder), suggest=similar, cause=cause)


def _why_missing(response: Response, folder: str) -> str:
    is_here = folder == os.curdir
    if response.status == 500:
        sentence = later("{hosts} would answer 500: a rule loops or leads to no valid URL")
    elif response.file and response.sends_home_page:
        sentence = later("{hosts} would send the home page: it does not serve {file}")
    elif response.file:
        sentence = later("{hosts} would answer {status}: it does not serve {file}")
    elif response.sends_home_page and is_here:
        sentence = later("{hosts} would send the home page: this folder has no page for this URL")
    elif response.sends_home_page:
        sentence = later("{hosts} would send the home page: {folder} has no page for this URL")
    elif response.hosts and response.status != 404:
        sentence = later("{hosts} would answer {status} for this URL")
    elif response.hosts and is_here:
        sentence = later("{hosts} would answer {status}: this folder has no page for this URL")
    elif response.hosts:
        sentence = later("{hosts} would answer {status}: {folder} has no page for this URL")
    elif is_here:
        sentence = later("There is no file for this URL in this folder")
    else:
        sentence = later("There is no file for this URL in {folder}")
    file = response.file and as_text(relative(response.file))
    return say(sentence, hosts=response.hosts, status=response.status, folder=folder, file=file)


def _similar_page(address: str, page: ListedPage, folder: str) -> str | None:
    """Find the page that is meant, but for case, escaping, the slash or a leading folder.

    It need not be fit to list: `engine/advice.py` follows its redirects, or drops it.
    """
    path = url.path_of(page.key)
    respelled = [*_spelled_as_on_disk(path, folder), path, url.decode(url.unquote(path))]
    if found := _first_page(respelled, page):
        return url.from_key(found)
    found = _first_page(_without_leading_folder(page, folder), page)
    # A page that has its own entry only happens to have the same name.
    return url.from_key(found) if found and not page.is_listed(found) else None


def _first_page(paths: Iterable[str], page: ListedPage) -> str | None:
    """Give the key of the first path that has a page, with or without its final slash."""
    for path in paths:
        for form in (path, url.toggle_slash(path)):
            key = url.with_path(page.key, form)
            response = page.host.get(url.from_key(key)) if form and key != page.key else None
            if response and response.page:
                return key
    return None


def _without_leading_folder(page: ListedPage, folder: str) -> Iterator[str]:
    """Drop the first folder, unless it is a section of the site or only the home page is left."""
    base = url.path_of(page.home)
    name, _, rest = url.path_of(page.key).removeprefix(base).partition("/")
    is_on_disk = os.path.isdir(os.path.join(folder, as_path(url.unquote(name))))
    is_section = is_on_disk or re.fullmatch(_LANGUAGE_FOLDER, name)
    is_doubled = rest.startswith(name + "/")
    if url.without_ending("/" + rest) and (is_doubled or not is_section):
        yield base + rest


def _spelled_as_on_disk(path: str, folder: str) -> Iterator[str]:
    """Spell the path as the files on disk are spelled. Its first names may be a base path."""
    names, end = path.strip("/").split("/"), "/" if path.endswith("/") else ""
    for start in range(len(names[:4])):
        here, found = os.path.abspath(folder), []
        for name in names[start:]:
            known = _names_in(here, os.stat(here).st_mtime_ns) if os.path.isdir(here) else {}
            match = known.get(_folded(url.unquote(name))) or known.get(_folded(name + ".html"))
            if match is None:
                break
            here = os.path.join(here, match)
            found.append(as_text(match).replace("%", "%25"))
        else:
            spelled = "/" + "/".join(names[:start] + found)
            yield spelled if path.lower().endswith(".html") else spelled.removesuffix(".html") + end


@lru_cache(maxsize=32)
def _names_in(folder: str, _modified: int) -> dict[str, str]:
    return {_folded(url.unquote(as_text(name))): name for name in names_in(folder)}


def _folded(name: str) -> str:
    from unicodedata import normalize

    return normalize("NFC", name).casefold()


def missing_children(site: Site, project: Project, opens_pages: bool) -> SiteProblems:
    """An index's absent child is `page-missing` if its pages are opened, and else a warning."""
    for index in site.sitemaps:
        is_reported = index.reported or index.may_have_lost_child
        if is_reported and index.settings.opens_pages == opens_pages:
            yield from _absent_children(index, project)


def _absent_children(index: Sitemap, project: Project) -> SiteProblems:
    for entry in index.index_entries:
        if entry.absence is not Absence.MISSING:
            continue
        if project.host_may_serve(index, entry.url):
            sentence = later(
                "The sitemap {url} was not checked, because it has no file and only the host "
                "can answer for it. Pass --online to check it."
            )
            yield NotChecked(say(sentence, url=entry.url))
        else:
            yield Problem(say("There is no file for this sitemap"), at=entry.loc, file=index)


MISSING = Rule(
    "page-missing",
    ERROR,
    "The host would answer 404 for a listed URL",
    "With `check-pages`. Where no host is known, the exact file is tried, then `x/index.html` or "
    "`.htm`, and for `x` also `x.html`. Letter case counts, as it does on most servers. "
    "A 403, a 410 or a rewrite loop from an `.htaccess` counts too.",
    GOOGLE_SITEMAPS,
    bad=built("", "https://example.uz/Tea/"),
    good=built(""),
    help="Restore the page, or remove its entry.",
    check=[
        EachPage(_missing, hides_others=True),
        EachSite(partial(missing_children, opens_pages=True), Need.BUILD | Need.SIBLINGS),
    ],
)


def _is_shell(page: ListedPage) -> Problems:
    if page.response.is_shell:
        yield Problem(say("{hosts} would answer with the app's shell", hosts=page.response.hosts))


def _shells(first: ListedPage, count: int) -> str:
    return say(
        "{hosts} would answer with the app's shell for {count:,} of this file's URLs, "
        "which have no page of their own",
        hosts=first.response.hosts,
        count=count,
    )


FALLBACK = Rule(
    "page-fallback",
    WARNING,
    "A listed URL has no page, and a catch-all rewrite answers with the app's shell",
    "That is 200 for any URL at all, so a wrong one goes unnoticed, and the page's own tags cannot "
    "be checked. Reported once a file, with the count. Cloudflare Pages does this unasked if there "
    "is no `404.html`; that counts here only if `index.html` is the site's one page.",
    f"{GOOGLE}/crawling-indexing/javascript/javascript-seo-basics",
    bad=_on_netlify("/* /index.html 200", "https://example.uz/coffee/"),
    good=_on_netlify("/* /index.html 200"),
    check=EachPage(_is_shell, hides_others=True, summary=_shells),
    help="Prerender the listed pages.",
)


def _bad_status(page: ListedPage) -> Problems:
    if page.response.is_failure:
        yield Problem(page.response.trouble, leads_to=str(page.response.status))


def _failing_robots(deployment: Deployment, _project: Project) -> Problems:
    if (robots := deployment.robots) and robots.failure:
        ban = say("When robots.txt fails so, crawlers take it as a ban on the whole site")
        yield Problem(". ".join([robots.failure.trouble, ban]), file=robots)


STATUS = Rule(
    "page-status",
    ERROR,
    "A listed page returns an error, such as 404",
    "With `--online`. A sitemap lists only pages that exist.",
    GOOGLE_SITEMAPS,
    bad=_served("gone/"),
    good=_served("tea/"),
    check=[EachPage(_bad_status, hides_others=True), EachDeployment(_failing_robots, Need.ANSWERS)],
)


def _redirect(page: ListedPage) -> Problems:
    response = page.response
    target = response.redirect_target(page.key)
    if target is None:
        if 300 <= (response.status or 0) < 400:
            yield Problem(say("Page answers {status}, with no target", status=response.status))
        return
    if response.location and response.hosts:
        sentence = later("{hosts} would redirect this URL with {status} to {target}")
    elif response.location:
        sentence = later("Page redirects with {status} to {target}")
    else:
        sentence = later("Page redirects with an immediate refresh to {target}")
    message = say(sentence, hosts=response.hosts, status=response.status, target=target)
    cause = _tag_or_rule(page, page.html.redirect.line if page.html.redirect else None)
    # A query in the target is often a session or a nonce, which changes with each request.
    problem = Problem(message, cause=cause, leads_to=url.bare(url.comparable(target)))
    if url.page_key(target) == page.key:
        yield problem
    elif _is_same_page(page, target):
        yield problem._replace(repair=url.from_key(url.comparable(target)))
    else:
        yield problem._replace(suggest=target)


def _is_same_page(page: ListedPage, target: str) -> bool:
    """Whether --fix, which asks for no advice, may write the target in place of this URL."""
    key = url.comparable(target)
    if url.without_ending(key) != url.without_ending(page.key):
        return False
    response = page.host.get(target)
    if not (response and response.page and response.status == 200) or response.may_redirect_to:
        return False
    return response.page.is_indexable(key)


REDIRECT = Rule(
    "page-redirect",
    ERROR,
    "A listed page redirects, by its status or an immediate refresh",
    "List the target instead. A refresh is a `meta` tag or a `Refresh` header. The page that "
    "Next.js exports for `redirect()` counts too. With `site-root`, the host's own redirects are "
    "predicted. `--fix` writes the target if it is a sound page and differs only in the final "
    "slash, `.html` or `index.html`.",
    f"{GOOGLE}/crawling-indexing/301-redirects",
    bad=_on_netlify("/old /tea/ 301", "https://example.uz/tea"),
    good=built(""),
    check=EachPage(_redirect, hides_others=True),
    help="List the page at which the redirects end, or remove the entry.",
    repairs=True,
    moves=True,
)


def _may_redirect(page: ListedPage) -> Problems:
    if target := page.response.may_redirect_to:
        message = say("Many hosts would redirect this URL to {target}", target=target)
        yield Problem(message, suggest=target, leads_to=target)


MAY_REDIRECT = Rule(
    "page-may-redirect",
    WARNING,
    "The possible hosts disagree, and at least half of them redirect a listed URL",
    "Above all, most hosts redirect `/tea` to `/tea/` when the page is `tea/index.html`.",
    f"{GOOGLE}/crawling-indexing/301-redirects",
    bad=built("", "https://example.uz/tea"),
    good=built(""),
    check=EachPage(_may_redirect),
    help="To be certain, set host in the config, such as host: netlify or host: vercel.",
)


def _no_content(page: ListedPage) -> Problems:
    cause = _tag_or_rule(page, 1)
    if page.response.status == 200 and page.html.is_empty:
        yield Problem(say("Page is empty"), cause=cause)
    elif page.response.status == 200 and page.html.is_php_error:
        yield Problem(say("Page holds only PHP's fatal error"), cause=cause)


def soft_404(page: ListedPage) -> Problems:
    if page.response.file or not page.html.title:
        return
    # A site with several languages says "not found" in each of them.
    language = re.match(f"{_LANGUAGE_FOLDER}/(?=.)", page.key.removeprefix(page.home))
    folders = [page.home, page.home + language[0]] if language else [page.home]
    name = NO_SUCH_PAGE + "/" if page.key.endswith("/") else NO_SUCH_PAGE
    for folder in folders:
        if _title(page.host.get(url.from_key(folder + name))) == page.html.title:
            if all(_home_title(page, each) not in (None, page.html.title) for each in folders):
                sentence = later('Page has the title of a page that does not exist, "{title}"')
                yield Problem(say(sentence, title=page.html.title))
            return


def _title(response: Response | None) -> str | None:
    return response.page.title if response and response.page else None


def _home_title(page: ListedPage, home: str) -> str | None:
    response = page.host.get(url.from_key(home))
    target = response.location if response else None
    if target and url.comparable(target).startswith(page.home):  # as to a language's folder
        response = page.host.get(target)
    return _title(response)


_SOFT = ((f"{NO_SUCH_PAGE}/index.html", "<title>Not found</title>"), ("index.html", ""))

SOFT_404 = Rule(
    "page-soft-404",
    WARNING,
    "A listed page answers 200, but is empty or is an error page",
    "With `check-pages` or `--online`: the page is empty, or is only PHP's fatal error. With "
    "`--online`, also a page with the title that the site gives a URL that cannot exist. If the "
    "home page has that title too, it is an app's shell and no finding.",
    f"{GOOGLE}/crawling-indexing/http-network-errors",
    bad=_served("tea/")._replace(files=(*_SOFT, ("tea/index.html", "<title>Not found</title>"))),
    good=_served("tea/")._replace(files=(*_SOFT, ("tea/index.html", "<title>Tea</title>"))),
    check=[EachPage(_no_content), EachPage(soft_404)],
    help="Mend the page. If it is gone, remove its entry and have the server answer 404.",
)


def _noindex(page: ListedPage) -> Problems:
    if page.html.noindex is None:
        return
    name, date = page.html.noindex.meta_name, page.html.noindex.unavailable_after
    if date and name:
        sentence = later("Page says unavailable_after {date}, which is past, in a {name} meta tag")
    elif date:
        sentence = later(
            "Page says unavailable_after {date}, which is past, in the X-Robots-Tag header"
        )
    elif name:
        sentence = later("Page says noindex in a {name} meta tag")
    elif page.response.hosts:
        sentence = later("{hosts} would send noindex for this URL in the X-Robots-Tag header")
    else:
        sentence = later("Page says noindex in the X-Robots-Tag header")
    message = say(sentence, date=date, name=name, hosts=page.response.hosts)
    cause = _tag_or_rule(page, page.html.noindex.line)
    yield Problem(message, cause=cause, leads_to=page.html.only_barred_crawler)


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
    if other := page.html.other_canonical(page.key):
        sentence = later("Page names {href} as its canonical URL")
        if url.page_key(other.href) == url.page_key(page.loc.text):
            sentence = later("The page is served at {url}, but names {href} as its canonical URL")
        yield Problem(
            say(sentence, url=url.from_key(page.key), href=other.href),
            suggest=None if _is_slip(other.href, page) else other.href,
            cause=_tag_or_rule(page, other.line) if other.line else page.response.canonical_cause,
            leads_to=url.page_key(other.href),
        )


def _is_slip(canonical: str, page: ListedPage) -> bool:
    """Whether the page's canonical is a mistake, so that it must not be suggested.

    A template often gives every page the home page's canonical, and a quote that is never closed
    takes the following tags into the URL.
    """
    own, named = (url.without_ending(url.path_of(url.page_key(x))) for x in (page.key, canonical))
    in_site = named.removeprefix(url.path_of(page.home).rstrip("/"))
    is_home = re.fullmatch(f"(/{_LANGUAGE_FOLDER})?", in_site) and own.startswith(named + "/")
    return bool(is_home or re.search('[<>"]', canonical))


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
    help="If the canonical is wrong or redirects, correct it in the page. Otherwise list the "
    "canonical URL in place of this one.",
)


def _none_checked(project: Project) -> Problems:
    if project.why_incomplete:  # The run exits with 2, and says why.
        return
    for top, reason, cause in project.unchecked_sites:
        message = " ".join([say("None of the site's pages could be checked."), reason])
        yield Problem(message, file=top, cause=cause)


def _with_function(source: str) -> Example:
    rewrite = f'{{"source": "{source}", "function": "shop"}}'
    config = f'{{"hosting": {{"public": ".", "rewrites": [{rewrite}]}}}}'
    example = built("", "https://example.uz/shop/cups/")
    return example._replace(files=(*example.files, ("firebase.json", config)))


UNCHECKED = Rule(
    "pages-unchecked",
    ERROR,
    "Pages were asked for, and none of a site's pages could be checked",
    "With `check-pages` or `--online`. A run that has seen no page cannot say that the pages are "
    "sound. Usually a server makes them all, so that no file shows what it answers.",
    GOOGLE_SITEMAPS,
    bad=_with_function("/shop/**"),
    good=_with_function("/shop/**")._replace(sitemap=f"{TEA}\nhttps://example.uz/shop/cups/"),
    help="If a server makes the pages, turn check-pages off and check that server with --online.",
    check=WholeProject(_none_checked),
    loses_urls=True,
)


_STYLE_SHEET = r"""<\?xml-stylesheet\s[^<>]*?href\s*=\s*["']([^"'>]+)"""
_ASSETS = ("image:loc", "video:thumbnail_loc", "video:content_loc")


def _missing_assets(deployment: Deployment, project: Project) -> Problems:
    host = deployment.built
    if host is None:
        return

    from ..pages.page import join

    def is_missing(address: str) -> bool:
        response = host.get(address)
        return response is not None and response.has_no_file

    for sitemap in deployment.sitemaps:
        for assets in media_urls(sitemap, _ASSETS, project.scratch):
            missing = assets.where(is_missing)
            yield Problem(say("There is no file for this image or video"), at=missing, file=sitemap)
        own_url = url.from_key(deployment.key_of(sitemap) or "")
        for found in re.finditer(_STYLE_SHEET, open_document(sitemap.source).head):
            if is_missing(join(own_url, found[1])):
                at = Value(found.start(), found[1], OFFSET)
                yield Problem(say("There is no file for this style sheet"), at=at, file=sitemap)


_WITH_CUP = built("", f"<url>{LOC}{IMAGE}</url>")

ASSET_MISSING = Rule(
    "asset-missing",
    WARNING,
    "An image, a thumbnail, a video's file or the sitemap's style sheet has no file",
    "With `check-pages`, for those on the mirror. Without its style sheet, a browser shows the "
    "sitemap as a blank page.",
    f"{GOOGLE}/crawling-indexing/sitemaps/image-sitemaps",
    bad=_WITH_CUP,
    good=_WITH_CUP._replace(files=(*_WITH_CUP.files, ("cup.jpg", "(a picture)"))),
    check=EachDeployment(_missing_assets, Need.BUILD),
)
