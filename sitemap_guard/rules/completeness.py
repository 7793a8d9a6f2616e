"""The rules on what the sitemaps lack: pages that they do not list, and later dates."""

import re
import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from .. import url
from ..project.search import head_of, search
from ..sentences import say
from ..sites.site import Deployment, ListedPage, OtherFile, Project, Site
from ..sites.sitemap import Sitemap, read_texts
from ..xml.dates import FULL_DATE, is_days_older, is_sound
from ..xml.source import on_disk
from ..xml.values import WHOLE_FILE, Value
from .needs import Need
from .pages import built, soft_404
from .rule import GOOGLE_SITEMAPS, LOC, OFF, PROTOCOL, WARNING, Example, Rule
from .scopes import EachDeployment, EachSite, NotChecked, Problem, Problems, SiteProblems

if TYPE_CHECKING:
    from ..hosts.built import BuiltSite
    from ..hosts.response import Host
    from ..sites.crawl import Crawl, FoundPage

_ARCHIVE = r"/((tags?|categories)(/[^/]+)?|archives(/20\d\d(/\d\d)?)?)$"


def _built(deployment: Deployment) -> "BuiltSite | None":
    """Give the built site, if its pages are checked."""
    return (
        cast("BuiltSite", deployment.built) if deployment.sitemaps[0].settings.opens_pages else None
    )


def _crawl(deployment: Deployment, project: Project, host: "Host", home: str) -> "Crawl":
    """Another site may lie in a folder of this one, and list the pages there."""
    from ..sites.crawl import Crawl

    top, robots = deployment.sitemaps[0], deployment.robots.content if deployment.robots else None
    sharing = [each for each in project.deployments if each.sitemaps[0].origin == top.origin]
    return Crawl(host, home, top.settings, robots, lambda k: any(x.is_listed(k) for x in sharing))


def _on_its_file(message: str, page: "FoundPage", deployment: Deployment) -> Problems:
    if page.response.file:  # The possible hosts may serve different files.
        file = OtherFile(on_disk(page.response.file), deployment.sitemaps[0].settings)
        yield Problem(message, at=WHOLE_FILE._replace(text=page.url, url=page.url), file=file)


def _some_were_not_read() -> NotChecked:
    message = say("Unlisted pages were not looked for, because some sitemaps were not read.")
    return NotChecked(message)


def _were_all_read(deployment: Deployment, project: Project) -> bool:
    """Whether the deployment has every sitemap that could list one of its pages."""
    names = {each.name for each in deployment.sitemaps}
    for site in project.sites:
        shared = [each.name in names for each in site.sitemaps]
        is_whole = site.was_read_whole() or _lack_no_sibling(site.sitemaps, deployment)
        if any(shared) and not (all(shared) and is_whole):
            return False
    return not (_robots_names_other(deployment) or _has_other_sitemap_on_disk(deployment, project))


def _lack_no_sibling(sitemaps: Sequence[Sitemap], deployment: Deployment) -> bool:
    """Whether sitemaps that no index lists are unlikely to be the children of an unread one.

    On disk their index was read. On a server they are where crawlers look first.
    """
    if not all(each.lists_pages and each.is_whole for each in sitemaps):
        return False
    if not any(each.was_fetched for each in sitemaps):
        return any(each.is_index for each in deployment.sitemaps)
    named = set(map(_sitemap_path, deployment.robots.named if deployment.robots else ()))
    named.add(url.path_of(_home(deployment)) + "sitemap.xml")
    return any(_sitemap_path(each.key or "") in named for each in sitemaps)


def _robots_names_other(deployment: Deployment) -> bool:
    """Whether robots.txt names a further sitemap that has no file, but may be served."""
    if not (robots := deployment.robots):
        return False
    known = {_sitemap_path(deployment.key_of(each) or "") for each in deployment.sitemaps}
    for address in (line.value for line in robots.content.sitemaps):
        key, failure = url.key(address), robots.unreachable.get(address)
        if not key or _sitemap_path(key) in known or (failure and not failure.is_unclear):
            continue
        has_file = deployment.web_root and deployment.web_root.file(key)
        is_served = robots.lines_were_requested or deployment.answers_without_file(address)
        if is_served and not has_file:
            return True
    return False


def _sitemap_path(key: str) -> str:
    """The origin is left out, since robots.txt often has a wrong one."""
    return url.path_of(key).removesuffix(".gz")


def _home(deployment: Deployment) -> str:
    top = deployment.sitemaps[0]
    return top.settings.primary_mirror or f"{top.mirror}/"


def _has_other_sitemap_on_disk(deployment: Deployment, project: Project) -> bool:
    known = {each.source.path.removesuffix(".gz") for each in deployment.sitemaps}
    for path in search(deployment.web_root.folder.path).sitemaps if deployment.web_root else ():
        is_other = path.removesuffix(".gz") not in known and not project.is_excluded(path)
        if is_other and head_of(on_disk(path)).reason_to_skip(is_served=True) is None:
            return True
    return False


def _unlisted(deployment: Deployment, project: Project) -> SiteProblems:
    if not (host := _built(deployment)):
        return
    if not _were_all_read(deployment, project):
        yield _some_were_not_read()
        return
    for page in _crawl(deployment, project, host, host.web_root.base).among_files(host.web_root):
        yield from _on_its_file(say("This page is in no sitemap"), page, deployment)


_WITH_COFFEE = built("")._replace(files=(*built("").files, ("coffee/index.html", "<html></html>")))

UNLISTED = Rule(
    "page-unlisted",
    OFF,
    "An indexable, canonical page is in no sitemap, whether or not anything links to it",
    "With `check-pages`. These are never reported: a page that robots.txt blocks, an error page "
    "or a copy of `404.html`, a search engine's ownership file, a later page of a list "
    "(`/page/2/`) and a fragment of HTML.",
    GOOGLE_SITEMAPS,
    bad=_WITH_COFFEE,
    good=built(""),
    check=EachDeployment(_unlisted, Need.BUILD | Need.SIBLINGS),
)


def _listed_pages(deployment: Deployment) -> Iterator[tuple[tuple[int, int], str]]:
    """Give each listed key, after the number of its sitemap and the place of its `loc`."""
    for number, sitemap in enumerate(deployment.sitemaps):
        for listing in sitemap.listings_of_pages() if sitemap.lists_pages else ():
            for place, key in zip(listing.places, sitemap.on_mirror(listing.keys), strict=True):
                yield (number, place), key.partition("#")[0]


def _is_archive(page: "FoundPage") -> bool:
    """Whether it is a blog's list of posts by tag or by date, which generators often leave out."""
    return bool(re.search(_ARCHIVE, url.path_of(url.without_ending(page.key))))


def _linked_on_disk(deployment: Deployment, project: Project) -> SiteProblems:
    if not (host := _built(deployment)):
        return
    settings = deployment.sitemaps[0].settings

    def is_reported(page: "FoundPage") -> bool:
        is_left_out = _is_archive(page) or UNLISTED.applies(settings, page.url)
        return LINKED.applies(settings, page.url) and not is_left_out

    # Reading the links means reading every page again, so first see whether a page is unlisted.
    crawl = _crawl(deployment, project, host, host.web_root.base)
    unlisted = filter(is_reported, crawl.among_files(host.web_root, any_canonical=True))
    if not (sought := {hash(page.response.file) for page in unlisted}):
        return
    if not _were_all_read(deployment, project):
        yield _some_were_not_read()
        return
    crawl = crawl._replace(host=host._replace(reads_links=True), possible_links=host.possible_links)
    message = say("The site links to this page, but it is in no sitemap")
    for page in filter(is_reported, crawl.by_links(_listed_pages(deployment), project.scratch)):
        yield from _on_its_file(message, page, deployment)
        sought.discard(hash(page.response.file))
        if not sought:
            break


def _linked_online(deployment: Deployment, project: Project, live: "Host") -> SiteProblems:
    from ..sites.live_crawl import LinkedPages

    settings, home = deployment.sitemaps[0].settings, _home(deployment)
    host = LinkedPages(live, deployment.is_listed, partial(LINKED.applies, settings))
    if not host.site.leading_on:
        return
    if not _were_all_read(deployment, project):
        yield _some_were_not_read()
        return
    robots = host.robots(deployment, home)
    if robots is None:
        yield NotChecked(say("Links were not followed, because robots.txt gave no answer."))
        return
    crawl = _crawl(deployment, project, host, home)._replace(robots=robots, prepare=host.prepare)
    starts = (each for each in _listed_pages(deployment) if each[1] in host.site.leading_on)
    build = _built(deployment)
    for page in crawl.by_links(starts, project.scratch):
        number, place = cast("tuple[int, int]", page.start)
        at, response = Value(place, page.url, url=page.url), page.response
        assert response.page
        listed = ListedPage(
            at, at, page.key, (), response, response.page, home, live, deployment.is_listed
        )
        is_named = build and build.file_of(page.key) and UNLISTED.applies(settings, page.url)
        if not (is_named or _is_archive(page) or any(soft_404(listed))):
            message = say("This entry's links lead to a page that is in no sitemap")
            yield Problem(message, at=at, file=deployment.sitemaps[number])
    yield from map(NotChecked, host.not_checked())


def _linked(deployment: Deployment, project: Project) -> SiteProblems:
    """The live site overrules the built one."""
    if deployment.live:
        return _linked_online(deployment, project, deployment.live)
    if deployment.sitemaps[0].online and not _built(deployment):
        return [NotChecked(say("Unlisted pages were not looked for, because of --max-pages."))]
    return _linked_on_disk(deployment, project)


_LINKING = _WITH_COFFEE._replace(
    files=(("tea/index.html", '<html><a href="/coffee/">Coffee</a></html>'), _WITH_COFFEE.files[1])
)

LINKED = Rule(
    "linked-page-unlisted",
    WARNING,
    "An indexable, canonical page that the listed pages lead to is in no sitemap",
    "With `check-pages` or `--online`. The `a` links are followed from each listed page, and on "
    "through unlisted pages and a list's later pages. A link with a query or `nofollow` is not "
    "followed. The pages that `page-unlisted` leaves out are left out here too, and so are a "
    "blog's lists under `/tag/`, `/tags/`, `/categories/` and `/archives/`.",
    GOOGLE_SITEMAPS,
    bad=_LINKING,
    good=_LINKING._replace(sitemap=f"{_LINKING.sitemap}\nhttps://example.uz/coffee/"),
    help="Add the page to the sitemap. If it should not be found, give it a noindex meta tag.",
    check=EachDeployment(_linked, Need.ANSWERS | Need.SIBLINGS, after_pages=True),
)


def _lastmods(sitemap: Sitemap, project: Project) -> Iterator[Value]:
    for column in read_texts(sitemap, ["lastmod"], project.scratch):
        assert column.url_at
        yield from (Value(place, text, url=column.url_at(place)) for place, text in column)


def _in_form_of(old: str, new: str) -> str:
    """A date alone is replaced by a date alone."""
    return new[:FULL_DATE] if len(old) == FULL_DATE else new


def _older_than_commit(deployment: Deployment, project: Project) -> SiteProblems:
    from ..project.git import last_changes

    if not (host := _built(deployment)):
        return
    dates, now = last_changes(host.web_root.folder.path), time.time()
    if dates is None:
        yield NotChecked(
            say(
                "lastmod was not compared with git, because the clone is shallow. "
                "Give actions/checkout fetch-depth: 0."
            )
        )
        return
    if not dates:
        yield NotChecked(say("lastmod was not compared with git, because it tracks no page."))
        return
    for sitemap in (each for each in deployment.sitemaps if each.lists_pages):
        for lastmod in _lastmods(sitemap, project):
            [key] = sitemap.on_mirror([url.page_key(lastmod.url or "")])
            changed = dates.get(host.file_of(key) or "", "")
            if is_days_older(lastmod.text, changed) and is_sound(changed, now):
                message = say("The page's file was changed later than its lastmod says")
                date = _in_form_of(lastmod.text, changed)
                yield Problem(message, suggest=date, at=lastmod, file=sitemap)


def _committed(date: str) -> Example:
    example = built("", f"<url>{LOC}<lastmod>{date}</lastmod></url>")
    return example._replace(files=(("tea/index.html", "[committed] <html></html>"),))


LASTMOD_STALE = Rule(
    "lastmod-stale",
    OFF,
    "A page's file was changed more than a day after its `lastmod`",
    "With `check-pages`, for the files that git tracks. The date is that of the file's last "
    "commit, so a shallow clone is not checked. Leave the rule off if commits often change a "
    "page's markup but not its content.",
    GOOGLE_SITEMAPS,
    bad=_committed("2026-03-04"),
    good=_committed("[today]"),
    check=EachDeployment(_older_than_commit, Need.BUILD),
)


def _older_than_child(site: Site, project: Project) -> Problems:
    dated = {each.name: each for each in site.sitemaps if each.contents.newest_lastmod}
    for index in (each for each in site.sitemaps if each.is_index):
        children = {x.url: dated[x.child] for x in index.index_entries if x.child in dated}
        for lastmod in _lastmods(index, project) if children else ():
            child = children.get(lastmod.url or "")
            if child is None or not (index.reported or child.reported):
                continue
            if is_days_older(lastmod.text, newest := child.contents.newest_lastmod):
                message = say("The sitemap has entries that are newer than this lastmod")
                date = _in_form_of(lastmod.text, newest)
                yield Problem(message, suggest=date, at=lastmod, file=index)


def _dated_in_index(date: str) -> Example:
    entry = f"<sitemap><loc>https://example.uz/pages.xml</loc><lastmod>{date}</lastmod></sitemap>"
    child = f"<url>{LOC}<lastmod>2026-03-04</lastmod></url>"
    return Example(f"[index] {entry}", (("pages.xml", child),))


INDEX_STALE = Rule(
    "index-lastmod-stale",
    WARNING,
    "An index dates a sitemap more than a day before that sitemap's newest `lastmod`",
    "A crawler that trusts the index does not fetch the sitemap again, and misses its changes.",
    PROTOCOL,
    bad=_dated_in_index("2026-01-05"),
    good=_dated_in_index("2026-03-04"),
    check=EachSite(_older_than_child),
)
