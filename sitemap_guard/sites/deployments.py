"""Find the folder of pages and the robots.txt that are served with each sitemap."""

import os
import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import islice
from threading import Lock
from typing import TYPE_CHECKING

from .. import url
from ..errors import CheckError, reason
from ..hashes import KeySet
from ..hosts.response import Host, Response
from ..hosts.static import predictor
from ..pages.folder import Folder, WebRoot, best_base
from ..paths import names_in, relative, repository_root
from ..project.assignments import config_text
from ..project.nextjs import next_server
from ..project.search import server_configs
from ..sentences import later, say
from ..settings import Settings
from ..xml.source import Source, on_disk
from ..xml.text import Text
from .site import Deployment, Project, RobotsFile
from .sitemap import Sitemap

if TYPE_CHECKING:
    from ..hosts.built import BuiltSite
    from ..hosts.live import Web

_LIQUID = r"(?s)---\s.*\{[{%]"  # front matter, and then a tag


def load_deployments(project: Project, web: "Web | None") -> list[Deployment]:
    """Group the sitemaps into deployments. Read them first: their URLs may give the mirror."""
    groups: dict[tuple[object, ...], list[Sitemap]] = {}
    for sitemap in project.reported():
        if sitemap.was_read:
            settings, root = sitemap.settings, sitemap.settings.site_root
            server = settings.primary_mirror or root or sitemap.mirror, settings.preview
            shared = root, server, settings.check_pages, settings.host
            groups.setdefault(shared, []).append(sitemap)
    firsts = [sitemaps[0] for sitemaps in groups.values()]
    return [_deployment(sitemaps, firsts, web) for sitemaps in groups.values()]


def _deployment(sitemaps: list[Sitemap], firsts: list[Sitemap], web: "Web | None") -> Deployment:
    """`firsts` has the first sitemap of every deployment in the run."""
    settings, mirror = sitemaps[0].settings, sitemaps[0].mirror
    root, web_root = settings.site_root, _web_root(sitemaps)
    not_checked = []
    if root and settings.check_pages and not web:
        gap = later("The rules in {path} were not checked. Use --preview.")
        not_checked = [say(gap, path=relative(path)) for path in server_configs(root)]
    is_preview = bool(web and web.route(settings, mirror))
    # A preview cannot show production's robots.txt and headers, but site-root can.
    production = web_root
    if is_preview and settings.outside_root and settings.primary_mirror:
        production = WebRoot(settings.primary_mirror, Folder(settings.outside_root))
    robots = _robots(sitemaps[0], production, web, not_checked)
    is_listed = _listed_in(sitemaps)
    site = web.site(settings, mirror, _leads_to_unlisted(mirror or "", is_listed)) if web else None
    live: Host | None = site
    if site and is_preview:
        from ..hosts.preview import Preview

        host_rules = production and built_site(production, settings.host, check_pages=False)
        live = Preview(site, mirror or "", host_rules)
        not_checked.append(
            say("A preview cannot show an X-Robots-Tag that production sends with every page.")
        )
    if robots and root:
        mirrors = {x.mirror for x in firsts if x.mirror and x.settings.site_root == root}
        robots = robots._replace(other_mirrors=frozenset(mirrors - {mirror}))
    if robots and web:
        unreachable = _unreachable(robots, web_root, web)
        robots = robots._replace(lines_were_requested=True, unreachable=unreachable)
    built = built_site(web_root, settings.host, settings.check_pages) if web_root else None
    if robots and built and not robots.source.is_temporary:
        answer = built.get(f"{robots.origin}/robots.txt")
        if answer and answer.hosts and answer.is_other_than(robots.source.path):
            not_checked.append(
                say("{hosts} would not serve the robots.txt that was checked.", hosts=answer.hosts)
            )
    hosts = built.hosts if built else ""
    return Deployment(
        sitemaps, is_listed, web_root, robots, built, hosts, not_checked, live, is_preview
    )


def _listed_in(sitemaps: list[Sitemap]) -> Callable[[str], bool]:
    """Few runs ask whether a page is listed, so the URLs are collected at the first question."""

    @cache
    def listed() -> KeySet:
        return KeySet(
            url.without_ending(url.bare(key))
            for sitemap in sitemaps
            for listing in sitemap.listings_of_pages()
            for key in sitemap.on_mirror(listing.keys)
        )

    def is_listed(key: str) -> bool:
        with lock:  # The threads that request pages ask at the same time.
            return url.without_ending(url.bare(key)) in listed()

    lock = Lock()
    return is_listed


def _leads_to_unlisted(mirror: str, is_listed: Callable[[str], bool]) -> Callable[[str], bool]:
    from .crawl import key_of_link

    @lru_cache(maxsize=4096)  # Most links stand on many pages.
    def leads_to_unlisted(link: str) -> bool:
        key = key_of_link(mirror, link)
        return url.origin_of(key) == mirror and not is_listed(key)

    return leads_to_unlisted


def built_site(web_root: WebRoot, host: str, check_pages: bool) -> "BuiltSite | None":
    """Make the host of a built folder, unless it has no rules and its pages are not checked."""
    root = web_root.folder.path
    # The build folder can be a repository of its own, and the host's files lie above it.
    repository = repository_root(os.path.dirname(root)) if root != os.getcwd() else None
    repository = repository or repository_root(root) or os.getcwd()
    pages = web_root.folder if check_pages else None
    if (found := predictor(host, root, web_root.base, repository, pages)) is None:
        return None
    from ..hosts.built import BuiltSite

    return BuiltSite(web_root, found)


def _web_root(sitemaps: list[Sitemap]) -> WebRoot | None:
    """Pair `site-root` with its URL, which is inferred from the pages if no mirror is set."""
    settings = sitemaps[0].settings
    if settings.site_root and settings.primary_mirror:
        return WebRoot(settings.primary_mirror, Folder(settings.site_root))
    return _inferred_web_root(sitemaps, settings.site_root) if settings.site_root else None


def web_root_beside(sitemaps: list[Sitemap]) -> WebRoot | None:
    """Take the sitemaps' own folder for the web root, since no `site-root` is set."""
    first = sitemaps[0].source
    return None if first.is_temporary else _inferred_web_root(sitemaps, os.path.dirname(first.path))


def _inferred_web_root(sitemaps: list[Sitemap], path: str) -> WebRoot | None:
    """Work out the URL that a folder is served at from the listed pages that it holds."""
    folder, origin = Folder(path), next((each.origin for each in sitemaps if each.origin), None)
    if origin is None:
        return None
    listings = (listing for each in sitemaps if each.lists_pages for listing in each.listings())
    keys = islice((url.bare(key) for listing in listings for key in listing.keys), 1000)
    ours = [key for key in keys if key.startswith(origin + "/")]
    # Any URL that ends in a slash would "find" the top index.html, so that proves nothing.
    base = best_base(ours, lambda rest: rest and folder.page(rest))
    if not (base and all((key + "/").startswith(base) for key in ours)):
        base = sitemaps[0].settings.primary_mirror or origin + "/"
    return WebRoot(base, folder)


def _robots(
    sitemap: Sitemap, web_root: WebRoot | None, web: "Web | None", not_checked: list[str]
) -> RobotsFile | None:
    """Read the live robots.txt, or else the one in `site-root`."""
    settings = sitemap.settings
    base = settings.primary_mirror or (web_root.base if web_root else f"{sitemap.mirror}/")
    origin = url.origin_of(base)
    if url.path_of(base) != "/":
        if web_root or web:
            not_checked.append(say("robots.txt was not checked, because the site has a base path."))
        return None
    is_preview = web is not None and web.route(settings, origin) is not None
    if web and not is_preview:
        source, failure = web.robots(origin, settings, origin)
        if failure is None:
            if robots := _read(source, settings, origin):
                return robots
        elif failure.status in (0, 429) or (failure.status or 0) >= 500:
            from ..pages.robots import Robots

            return RobotsFile(source, settings, origin, Robots(""), failure=failure)
        elif failure.status not in (404, 410):
            why = failure.not_checked or failure.trouble
            not_checked.append(say("The live robots.txt was not checked. {why}", why=why))
    if web_root and (path := _robots_file(web_root.folder)):
        if re.match(_LIQUID, config_text(path)):
            not_checked.append(
                say("robots.txt was not checked, because it is a template. Check the built site.")
            )
        elif robots := _read(on_disk(path), settings, origin):
            return robots
        else:
            not_checked.append(say("robots.txt was not checked, because it is an HTML page."))
    elif is_preview:
        not_checked.append(
            say("robots.txt was not checked, because a preview may have one of its own.")
        )
    elif web_root and not web:
        odd = [name for name in names_in(web_root.folder.path) if name.lower() == "robots.txt"]
        if odd and "robots.txt" not in odd:
            not_checked.append(
                say(
                    "{name} was not checked. Rename it, as crawlers ask for robots.txt.",
                    name=odd[0],
                )
            )
        else:
            not_checked.append(say("robots.txt was not checked, because site-root has none."))
    return None


def _robots_file(root: Folder) -> str | None:
    if server := next_server(root.path):
        return Folder(server.public).file("robots.txt") or Folder(server.pages).file("robots.txt")
    return root.file("robots.txt")


def _read(source: Source, settings: Settings, origin: str) -> RobotsFile | None:
    """Read a robots.txt. Give None if an HTML page stands in its place."""
    from ..pages.robots import Robots, is_html_page, read_robots

    try:
        text = read_robots(Text(source))
    except OSError as error:
        raise CheckError(f"cannot read {source.name}: {reason(error)}") from error
    if is_html_page(text):
        return None
    content = Robots(text)
    named = frozenset(url.comparable(line.value).removesuffix(".gz") for line in content.sitemaps)
    return RobotsFile(source, settings, origin, content, named)


def _unreachable(robots: RobotsFile, web_root: WebRoot | None, web: "Web") -> dict[str, Response]:
    """Find the sitemaps that it names on its own origin, and that are neither on disk nor live."""
    failures = {}
    for line in robots.content.sitemaps:
        key = url.key(line.value) or ""
        if url.origin_of(key) != robots.origin or (web_root and web_root.file(key)):
            continue
        failure = web.fetch(line.value, robots.settings, robots.origin).failure
        if failure and not failure.not_checked:
            failures[line.value] = failure
    return failures
