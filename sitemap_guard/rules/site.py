"""The rules on several files together: location, indexes, robots.txt and the earlier state."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from .. import limits, url
from ..hosts.response import Response, after_redirects
from ..pages.folder import WebRoot
from ..project.nextjs import missed_export
from ..project.search import is_sitemap_name
from ..results import Cause
from ..sentences import and_list, later, say
from ..sites.site import Deployment, Loss, Project, RobotsFile, Site
from ..sites.sitemap import Sitemap, media_urls
from ..xml.document import SITEMAP_ROOTS, open_document
from ..xml.listing import Listing
from ..xml.source import on_disk
from ..xml.values import OFFSET, WHOLE_FILE, Column, Value
from .needs import Need
from .pages import missing_children
from .rule import ERROR, GOOGLE, GOOGLE_SITEMAPS, PROTOCOL, ROOTED, TEA, WARNING, Example, Rule
from .scopes import (
    EachDeployment,
    EachSite,
    NotChecked,
    Problem,
    Problems,
    SiteProblems,
    WholeProject,
)
from .url_origins import how_it_differs

if TYPE_CHECKING:
    from ..pages.robots import RobotsLine

_INDEX = "[index] https://example.uz/en/sitemap.xml"
_TWO_CHILDREN = "[index] https://example.uz/a.xml\nhttps://example.uz/b.xml"
_LARGE_SITEMAPS = f"{GOOGLE}/crawling-indexing/sitemaps/large-sitemaps"
_SOUND = Example("[index] https://example.uz/pages.xml", (("pages.xml", TEA),))
_RFC = "https://www.rfc-editor.org/rfc/rfc9309"
_LINE = "Sitemap: https://example.uz/sitemap.xml"
_PAGES = "https://example.uz/[n]/"


def _with(robots: str) -> Example:
    return Example("https://example.uz/tea/", (("robots.txt", robots),), ROOTED)


def _outside_site(deployment: Deployment, _project: Project) -> Problems:
    for sitemap in deployment.sitemaps:
        if base := sitemap.settings.primary_mirror:
            message = say("URL is outside the site, which is at {base}", base=url.from_key(base))
            for outside in _outside(sitemap, base, url.origin_of(base) + "/"):
                yield Problem(message, at=outside, file=sitemap)


def _outside_its_scope(deployment: Deployment, _project: Project) -> Problems:
    for sitemap in deployment.sitemaps:
        if sitemap.key and not _may_list_any_folder(sitemap, deployment):
            folder = url.from_key(url.folder_of(sitemap.key))
            message = say("URL is outside the sitemap's own folder, {folder}", folder=folder)
            for outside in _outside_own_folder(sitemap):
                yield Problem(message, at=outside, file=sitemap)


def _is_vouched_for(sitemap: Sitemap, deployment: Deployment) -> bool:
    """Whether an index or robots.txt names it."""
    named = deployment.robots.named if deployment.robots else ()
    is_named = sitemap.key is not None and sitemap.key.removesuffix(".gz") in named
    return sitemap.parent is not None or sitemap.in_robots or is_named


def _may_list_any_folder(sitemap: Sitemap, deployment: Deployment) -> bool:
    """Whether an index or robots.txt names it, even if under another origin or none."""
    if sitemap.is_misaddressed or _is_vouched_for(sitemap, deployment):
        return True
    lines = deployment.robots.content.sitemaps if deployment.robots else ()
    own_path = url.path_of(sitemap.key or "").removesuffix(".gz")
    return any(url.decode(url.path_of(x.value)).removesuffix(".gz") == own_path for x in lines)


def _outside_own_folder(sitemap: Sitemap) -> Iterator[Column]:
    if sitemap.key and (folder := url.folder_of(sitemap.key)) != sitemap.settings.primary_mirror:
        home, base = url.origin_of(folder) + "/", sitemap.settings.primary_mirror or ""
        yield from _outside(sitemap, folder, base if base.startswith(home) else home)


def _outside(sitemap: Sitemap, folder: str, within: str) -> Iterator[Column]:
    """Yield the URLs that lie under `within` but not under `folder`."""
    if url.path_of(folder) == "/":
        return
    for listing in sitemap.listings():
        outside = [not _is_in(key, folder) and _is_in(key, within) for key in listing.keys]
        yield listing.locs().select(outside)


def _is_in(key: str, folder: str) -> bool:
    return key.startswith(folder) or url.bare(key) + "/" == folder


OUT_OF_SCOPE = Rule(
    "url-out-of-scope",
    ERROR,
    "A URL is outside the sitemap's own folder, or outside the mirror's base path",
    "A sitemap at `/catalog/sitemap.xml` may list only URLs under `/catalog/`. A file's own URL is "
    "known from `site-root` with `primary-mirror`, from its index, or because it was fetched.",
    PROTOCOL,
    bad=Example("", (("catalog/sitemap.xml", "https://example.uz/blog/"),), ROOTED),
    good=Example("", (("catalog/sitemap.xml", "https://example.uz/catalog/tea/"),), ROOTED),
    help="Move the sitemap to the top of the site, or correct the base path in the site's URL.",
    check=[
        EachDeployment(_outside_site, Need.MIRROR),
        EachDeployment(_outside_its_scope, Need.OWN_URL),
    ],
)


def _outside_folder(deployment: Deployment, _project: Project) -> Problems:
    for sitemap in deployment.sitemaps:
        if not _may_list_any_folder(sitemap, deployment):
            continue
        applies, first, count = partial(OUTSIDE_FOLDER.applies, sitemap.settings), None, 0
        for outside in _outside_own_folder(sitemap):
            if reported := outside.where(applies):
                first = first or Value(reported.places[0], reported.values[0], url="")
                count += len(reported)
        if first:
            folder = url.from_key(url.folder_of(sitemap.key or ""))
            message = say(
                "The sitemap's own folder, {folder}, does not hold {count:,} of its URLs",
                folder=folder,
                count=count,
            )
            yield Problem(message, at=first, file=sitemap, url_count=count)


OUTSIDE_FOLDER = Rule(
    "url-outside-folder",
    WARNING,
    "A URL is outside the folder of a sitemap that robots.txt or an index names",
    "Google can accept that, but Yandex may not. Reported once a file, with the count.",
    PROTOCOL,
    bad=Example(_INDEX, (("en/sitemap.xml", "https://example.uz/about/"),)),
    good=Example(_INDEX, (("en/sitemap.xml", "https://example.uz/en/about/"),)),
    check=EachDeployment(_outside_folder, Need.OWN_URL),
)


def _nested(site: Site, _project: Project) -> Problems:
    indexes = {each.name: each for each in site.sitemaps if each.is_index}
    for index in indexes.values():
        for entry in index.index_entries:
            inner = indexes.get(entry.child or "")
            if inner is index and index.reported:
                yield Problem(say("The index lists itself"), at=entry.loc, file=index)
            elif inner and (index.reported or inner.reported):
                message = say("This is an index too; list its sitemaps instead")
                yield Problem(message, at=entry.loc, file=index)


NESTED = Rule(
    "index-nested",
    ERROR,
    "An index lists another index, or itself",
    "Crawlers follow one level only. List the inner index's sitemaps directly.",
    _LARGE_SITEMAPS,
    bad=Example(
        "[index] https://example.uz/inner.xml", (("inner.xml", _SOUND.sitemap), *_SOUND.files)
    ),
    good=_SOUND,
    check=EachSite(_nested),
)


CHILD_MISSING = Rule(
    "index-child-missing",
    WARNING,
    "A sitemap that an index lists is not on disk",
    "It was deleted or renamed, unless the server makes it. With `check-pages` this is "
    "`page-missing`.",
    _LARGE_SITEMAPS,
    bad=_SOUND._replace(sitemap=_SOUND.sitemap + "\nhttps://example.uz/posts.xml"),
    good=_SOUND,
    check=EachSite(partial(missing_children, opens_pages=False)),
)


def _unreachable(site: Site, _project: Project) -> Problems:
    for sitemap in site.sitemaps:
        answers = [(entry.loc, entry.response) for entry in sitemap.index_entries if entry.response]
        for at, response in [(WHOLE_FILE, sitemap.unreachable), *answers]:
            if response and not response.not_checked:
                yield Problem(response.trouble, at=at, file=sitemap)


def _not_served(deployment: Deployment, _project: Project) -> SiteProblems:
    """Report only a sitemap that crawlers are told of. Another may be withheld on purpose."""
    if deployment.built is None:
        return
    checked = {each.name: each for each in deployment.sitemaps if not each.source.is_temporary}
    locs = {x.child: (index, x.loc) for index in checked.values() for x in index.index_entries}
    for sitemap in checked.values():
        address = url.from_key(deployment.key_of(sitemap) or "")
        first = deployment.built.get(address)
        if not (first and first.hosts and first.is_other_than(sitemap.source.path)):
            continue
        last = after_redirects(first, deployment.built)
        if last and last.is_no_sitemap and _is_vouched_for(sitemap, deployment):
            file, at = locs.get(sitemap.name, (sitemap, WHOLE_FILE._replace(text=address)))
            yield Problem(_why_not_served(first, last), at=at, file=file, cause=first.cause)
        else:
            sentence = later(
                "What crawlers get for {name} was not checked, because {hosts} would not serve it."
            )
            yield NotChecked(say(sentence, name=sitemap.name, hosts=first.hosts))


def _why_not_served(first: Response, last: Response) -> str:
    if first.location and last.location:
        sentence = later("{hosts} would redirect this sitemap more than {limit} times")
    elif first.location:
        sentence = later("{hosts} would redirect this sitemap to {target}, which is no sitemap")
    elif first.status == 200:
        sentence = later("{hosts} would answer with a page in place of this sitemap")
    else:
        sentence = later("{hosts} would answer {status} for this sitemap")
    target, limit = first.location, limits.REDIRECTS
    return say(sentence, hosts=first.hosts, status=first.status, target=target, limit=limit)


def _not_exported(site: Site, _project: Project) -> Problems:
    top = site.sitemaps[0]
    if top.reported and (config := missed_export(top.source.path)):
        message = say(
            "next-sitemap wrote this file after Next.js had exported the site, "
            'so out lacks it; set outDir: "out"'
        )
        yield Problem(message, file=top, cause=Cause(config, 1))


UNREACHABLE = Rule(
    "sitemap-unreachable",
    ERROR,
    "A sitemap's URL does not answer 200",
    "Crawlers get none of its URLs. Up to ten redirects on the same site are followed. On disk, "
    "it fires if robots.txt or an index names a sitemap that the host's rules would keep from "
    "being served, and if next-sitemap has written one too late for Next.js to export it.",
    _LARGE_SITEMAPS,
    bad=Example(TEA, options="[server]/gone.xml"),
    good=Example("[server]/tea/", options="[server]/sitemap.xml"),
    check=[
        EachSite(_unreachable),
        EachDeployment(_not_served, Need.NOTHING),
        EachSite(_not_exported),
    ],
    loses_urls=True,
)


def _duplicates_across_files(site: Site, project: Project) -> Problems:
    children = [each for each in site.urlsets() if each.parent]
    if len(children) < 2:
        return
    from ..hashes import repeated_across

    total = sum(each.valid for each in children)
    for number, firsts in repeated_across(map(_counted_keys, children), total, project.scratch):
        sitemap = children[number]
        for listing in sitemap.listings():
            names = {}
            for row in _counted_rows(listing):
                first = firsts.get(hash(listing.keys[row]))
                if first is not None and (sitemap.reported or children[first].reported):
                    names[row] = children[first].name
            for name, locs in listing.locs(list(names)).grouped(names.values()).items():
                yield Problem(say("URL is also listed in {name}", name=name), at=locs, file=sitemap)


def _counted_rows(listing: Listing) -> Sequence[int]:
    rows, aside = range(listing.compared), {*listing.media, *listing.repeats}
    return [row for row in rows if row not in aside] if aside else rows


def _counted_keys(sitemap: Sitemap) -> Iterator[Sequence[str]]:
    for listing in sitemap.listings():
        rows, keys = _counted_rows(listing), listing.keys
        yield keys if len(rows) == len(keys) else [keys[row] for row in rows]


ACROSS_FILES = Rule(
    "url-duplicate-across-files",
    WARNING,
    "Two children of an index list the same URL",
    "The entries may disagree, and counts of indexed pages go wrong. An entry with news, video or "
    "images does not count, since those often have a sitemap of their own.",
    GOOGLE_SITEMAPS,
    bad=Example(_TWO_CHILDREN, (("a.xml", TEA), ("b.xml", TEA))),
    good=Example(_TWO_CHILDREN, (("a.xml", TEA), ("b.xml", "https://example.uz/coffee/"))),
    check=EachSite(_duplicates_across_files),
)


def _blocked(deployment: Deployment, project: Project) -> Problems:
    robots = deployment.robots
    if robots is None:
        return
    checked = {each.name for each in deployment.sitemaps}
    for sitemap in deployment.sitemaps:
        for listing in sitemap.listings():
            bans = _bans(robots, listing.keys)
            for ban, locs in listing.locs(list(bans)).grouped(bans.values()).items():
                yield _ban_of(_URL_BAN, ban, robots)._replace(at=locs, file=sitemap)
        for videos in media_urls(sitemap, ["video:content_loc"], project.scratch):
            bans = _bans(robots, list(map(url.comparable, videos.values)))
            blocked = videos.select(number in bans for number in range(len(videos)))
            for ban, files in blocked.grouped(bans.values()).items():
                yield _ban_of(_VIDEO_BAN, ban, robots)._replace(at=files, file=sitemap)
        if sitemap.parent not in checked and (key := deployment.key_of(sitemap)):
            for ban in _bans(robots, [key]).values():
                at = WHOLE_FILE._replace(text=url.from_key(key))
                yield _ban_of(_SITEMAP_BAN, ban, robots)._replace(at=at, file=sitemap)


class _Ban(NamedTuple):
    line: "RobotsLine"
    crawlers: tuple[str, ...]


# The second sentence of each pair is for two crawlers that are banned on different lines.
_URL_BAN = (
    later("robots.txt disallows this URL for {crawlers} on line {line} (Disallow: {path})"),
    later(
        "robots.txt disallows this URL for Googlebot on line {line} (Disallow: {path}) "
        "and for Yandex on line {second_line} (Disallow: {second_path})"
    ),
)
_VIDEO_BAN = (
    later("robots.txt disallows this video for {crawlers} on line {line} (Disallow: {path})"),
    later(
        "robots.txt disallows this video for Googlebot on line {line} (Disallow: {path}) "
        "and for Yandex on line {second_line} (Disallow: {second_path})"
    ),
)
_SITEMAP_BAN = (
    later("robots.txt disallows this sitemap for {crawlers} on line {line} (Disallow: {path})"),
    later(
        "robots.txt disallows this sitemap for Googlebot on line {line} (Disallow: {path}) "
        "and for Yandex on line {second_line} (Disallow: {second_path})"
    ),
)


def _ban_of(sentences: tuple[str, str], bans: Sequence[_Ban], robots: RobotsFile) -> Problem:
    first, last = bans[0].line, bans[-1].line
    message = say(
        sentences[len(bans) - 1],
        crawlers=and_list(bans[0].crawlers),
        line=first.number,
        path=first.value[:80],
        second_line=last.number,
        second_path=last.value[:80],
    )
    cause = None if robots.source.is_temporary else Cause(robots.source.path, first.number)
    crawlers = [crawler for ban in bans for crawler in ban.crawlers]
    is_only_one = crawlers in (["Googlebot"], ["Yandex"])
    return Problem(message, cause=cause, leads_to=crawlers[0].lower() if is_only_one else "")


def _bans(robots: RobotsFile, keys: Sequence[str]) -> dict[int, tuple[_Ban, ...]]:
    """Map the index of each blocked key to the lines that block it."""
    home = robots.origin + "/"
    ours = [index for index, key in enumerate(keys) if key.startswith(home)]
    paths = [keys[index][len(robots.origin) :].partition("#")[0] for index in ours]
    banned: dict[int, dict[RobotsLine, list[str]]] = {}
    for crawlers, group in robots.content.groups.items():
        for number, line in group.forbidding(paths).items():
            banned.setdefault(ours[number], {}).setdefault(line, []).append(crawlers)
    return {
        index: tuple(_Ban(line, tuple(crawlers)) for line, crawlers in banned[index].items())
        for index in sorted(banned)
    }


BLOCKED = Rule(
    "robots-blocked",
    ERROR,
    "robots.txt disallows a listed URL, a video or the sitemap itself for Googlebot or Yandex",
    "The sitemap asks crawlers to fetch what robots.txt forbids them.",
    _RFC,
    bad=_with(f"User-agent: *\nDisallow: /tea/\n{_LINE}"),
    good=_with(f"User-agent: *\nDisallow: /cart/\n{_LINE}"),
    check=EachDeployment(_blocked, Need.ROBOTS),
)


def _no_sitemap(deployment: Deployment, project: Project) -> Problems:
    robots, web_root = deployment.robots, deployment.web_root
    if (
        robots is None
        or any(_misspelled_lines(deployment, project))
        or any(_dead_lines(deployment, project))
    ):
        return
    lines = _own_lines(robots)
    if any(web_root is None or _leads_to_sitemap(line, deployment, web_root) for line in lines):
        yield from _unnamed_sitemaps(deployment, robots, project)
        return
    by_name = {each.name: each for each in project.sitemaps()}
    top = min(deployment.sitemaps, key=lambda each: (not each.is_index, len(each.name)))
    while top.parent:
        top = by_name[top.parent]
    key = deployment.key_of(top) if top.lists_pages or top.is_index else None
    if lines:
        message = say("No Sitemap: line leads to a sitemap of this site")
    else:
        message = say("There is no Sitemap: line")
    yield Problem(message, suggest=key and f"Sitemap: {url.from_key(key)}", file=robots)


def _unnamed_sitemaps(deployment: Deployment, robots: RobotsFile, project: Project) -> Problems:
    """Report nothing unless all named sitemaps were read, since any of them may be an index."""
    keys = {each.name: deployment.key_of(each) or "" for each in deployment.sitemaps}
    known = [*keys.values(), *(each.key for each in project.sitemaps() if each.key)]
    read = {key.removesuffix(".gz") for key in known}
    if any(key.startswith(robots.origin + "/") and key not in read for key in robots.named):
        return
    if any(site.sitemaps[0].is_index and not site.is_complete for site in project.sites):
        return
    listed = {(each.key or "").removesuffix(".gz") for each in project.sitemaps() if each.parent}
    named = robots.named | listed
    for sitemap in deployment.sitemaps:
        key = keys[sitemap.name]
        if sitemap.settings.site_root and key.removesuffix(".gz") not in named:
            message = say("{name} is named by neither robots.txt nor an index", name=sitemap.name)
            yield Problem(message, suggest=f"Sitemap: {url.from_key(key)}", file=robots)


def _own_lines(robots: RobotsFile) -> list["RobotsLine"]:
    """List the Sitemap: lines, except those that are meant for another mirror."""
    return [
        line
        for line in robots.content.sitemaps
        if url.origin_of(url.comparable(line.value)) not in robots.other_mirrors
    ]


def _leads_to_sitemap(line: "RobotsLine", deployment: Deployment, web_root: WebRoot) -> bool:
    path = web_root.file(url.key(line.value) or "")
    if path is None:
        return deployment.answers_without_file(line.value)
    if not os.access(path, os.R_OK):
        return True
    document = open_document(on_disk(path))
    is_list = document.is_text and document.head.lstrip().startswith("http")
    return (
        is_list or document.root() in SITEMAP_ROOTS or is_sitemap_name("", os.path.basename(path))
    )


NO_SITEMAP = Rule(
    "robots-no-sitemap",
    WARNING,
    "robots.txt has no `Sitemap:` line, or a sitemap is named by neither it nor an index",
    "A `Sitemap:` line is how crawlers find it without being told.",
    PROTOCOL,
    bad=_with("User-agent: *\nDisallow:"),
    good=_with(f"User-agent: *\nDisallow:\n{_LINE}"),
    check=EachDeployment(_no_sitemap, Need.ROBOTS | Need.SIBLINGS),
)


def _at_line(problem: Problem, line: "RobotsLine", robots: RobotsFile) -> Problem:
    at = Value(line.offset, line.value, OFFSET)
    return problem._replace(at=at, file=robots, leads_to=line.value)


def _misspelled_lines(deployment: Deployment, _project: Project) -> Problems:
    if robots := deployment.robots:
        for line in _own_lines(robots):
            if problem := _misspelling(line.value, robots):
                yield _at_line(problem, line, robots)


def _misspelling(address: str, robots: RobotsFile) -> Problem | None:
    key, mirror = url.key(address), robots.origin
    if key is None:
        is_path = address.startswith("/") and not address.startswith("//")
        message = say("A Sitemap: line needs a full URL")
        return Problem(message, suggest=mirror + address if is_path else None)
    origin, rest = url.split(key)
    is_slip = url.is_variant(origin, mirror) or url.is_local(url.host_of(origin))
    if is_slip and not robots.settings.owns(origin, mirror):
        return Problem(how_it_differs(origin, mirror), suggest=url.from_key(mirror + rest))
    return None


def _dead_lines(deployment: Deployment, _project: Project) -> Problems:
    if robots := deployment.robots:
        for line in _own_lines(robots):
            if problem := _dead_end(line.value, robots, deployment):
                yield _at_line(problem, line, robots)


def _dead_end(address: str, robots: RobotsFile, deployment: Deployment) -> Problem | None:
    key, web_root = url.key(address) or "", deployment.web_root
    if url.origin_of(key) != robots.origin or (web_root and web_root.file(key)):
        return None
    if response := robots.unreachable.get(address):
        return Problem(response.trouble)
    is_built = web_root and robots.settings.check_pages and not robots.lines_were_requested
    if is_built and "?" not in key and not deployment.answers_without_file(address):
        return Problem(say("There is no file for this sitemap"))
    return None


SITEMAP_URL = Rule(
    "robots-sitemap-url",
    ERROR,
    "A `Sitemap:` line is relative or local, has the wrong scheme or `www`, or leads nowhere",
    "It must be the sitemap's full URL. Whether it leads anywhere is checked along with the pages.",
    PROTOCOL,
    bad=_with("Sitemap: /sitemap.xml"),
    good=_with(_LINE),
    check=[
        EachDeployment(_misspelled_lines, Need.ROBOTS),
        EachDeployment(_dead_lines, Need.ROBOTS | Need.ANSWERS),
    ],
)


def _dropped(project: Project) -> Problems:
    return (Problem(_why_dropped(x), file=x.sitemap) for x in project.losses if x.is_over_limit)


def _why_dropped(loss: Loss) -> str:
    if loss.example:
        sentence = later(
            "{gone:,} of the {before:,} URLs in {against} are gone "
            "({share:.0%}; max-drop is {limit:g}%), such as {example}"
        )
    else:
        sentence = later(
            "The site lists {now:,} URLs, and had {before:,} when {against} was updated "
            "({share:.0%} are gone; max-drop is {limit:g}%)"
        )
    gone, before, limit = loss.gone, loss.before, loss.sitemap.settings.max_drop
    return say(sentence, **loss._asdict(), now=before - gone, share=gone / before, limit=limit)


DROPPED = Rule(
    "urls-dropped",
    ERROR,
    "Too many of the earlier URLs are gone",
    "More than `max-drop` of a site's URLs, and at least 10, against `--compare` or the number in "
    "the baseline. A sitemap can lose half its pages and still be valid. "
    "A page is not gone if its URL has changed only in its "
    "final slash, `.html` or `index.html`, or lost a fault such as `//` or a tracking parameter. "
    "Nor is one that redirects for good to a listed URL, by the host's rules or with `--online`.",
    GOOGLE_SITEMAPS,
    bad=Example(
        f"[60 times] {_PAGES}",
        (("../old/sitemap.xml", f"[100 times] {_PAGES}"),),
        options="--compare ../old",
    ),
    good=Example(
        f"[90 times] {_PAGES}",
        (("../old/sitemap.xml", f"[100 times] {_PAGES}"),),
        options="--compare ../old",
    ),
    help="If the pages have moved, redirect them with 301. "
    "If they were removed on purpose, run --update-baseline to accept the number. "
    "With --compare, raise max-drop, or pass --rule urls-dropped=warning this once.",
    check=WholeProject(_dropped),
    loses_urls=True,
)


def _removed(project: Project) -> Problems:
    dropped = {each.sitemap.name for each in project.losses if each.is_over_limit}
    message = say("This page is no longer listed, and answers 404 with no redirect")
    for sitemap, addresses in project.removed_pages:
        if not (sitemap.name in dropped and DROPPED.is_on(sitemap.settings)):
            for address in addresses:
                at = WHOLE_FILE._replace(text=address, url=address)
                yield Problem(message, at=at, file=sitemap)


def _after_renaming(redirects: str) -> Example:
    files = (
        ("../old/sitemap.xml", "https://example.uz/green-tea/"),
        ("tea/index.html", "<html></html>"),
        ("_redirects", redirects),
    )
    return Example(TEA, files, f"{ROOTED}\ncheck-pages: true\nhost: netlify", "--compare ../old")


REMOVED = Rule(
    "page-removed",
    WARNING,
    "A page that was listed is no longer, and answers 404",
    "With `--compare`, and `check-pages` or `--online`. Links to the page break, and its place in "
    "search is lost. It is not reported on top of `urls-dropped`.",
    f"{GOOGLE}/crawling-indexing/301-redirects",
    bad=_after_renaming("/coffee/ /tea/ 301"),
    good=_after_renaming("/green-tea/ /tea/ 301"),
    help="If the page has moved or has a successor, redirect its URL there with 301.",
    check=WholeProject(_removed, Need.SIBLINGS | Need.ANSWERS),
)
