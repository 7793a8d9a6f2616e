"""Write a sitemap for a site that has none, from its home page and what that links to."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack

from ... import url
from ...engine.advice import Advice
from ...engine.workers import Workers
from ...errors import CheckError
from ...hosts.built import BuiltSite
from ...pages.folder import Folder
from ...pages.robots import sitemap_keys
from ...paths import relative
from ...project.nextjs import next_server
from ...project.search import search
from ...rules.completeness import LASTMOD_STALE, LINKED, UNLISTED
from ...scratch import Scratch
from ...settings import Settings
from ...sites.crawl import Crawl, reachable_pages
from ...sites.deployments import load_deployments
from ...sites.site import Project, Site
from ...sites.sitemap import UNREAD, Sitemap
from ...xml.source import Source, on_disk
from ..diff import draft_lines
from ..drafts import Draft, Drafter
from ..plans import Plan
from ..splicing import escaped
from .additions import dates_from_git
from .splitting import whole_file

NAME = "sitemap.xml"


def write_first_sitemaps(
    roots: Iterable[str],
    settings_for: Callable[[str], Settings | None],
    workers: Workers,
    show: Callable[[str], None] | None,
) -> Iterator[Source]:
    """Give a sitemap to each site-root that has none."""
    for root in roots:
        settings = settings_for(os.path.join(root, NAME))
        if settings and os.path.isdir(root) and _lacks_sitemap(root):
            yield _write(root, settings, workers, show)


def _lacks_sitemap(root: str) -> bool:
    """An untracked sitemap counts, and so does a file of any name that robots.txt lists."""
    folder = Folder(root)
    robots = folder.file("robots.txt")
    named = (
        folder.file(url.path_of(x)[1:]) for x in (sitemap_keys(on_disk(robots)) if robots else ())
    )
    has_one = os.path.lexists(os.path.join(root, NAME)) or any(named) or search(root).sitemaps
    return not (has_one or next_server(root))


def _write(
    root: str, settings: Settings, workers: Workers, show: Callable[[str], None] | None
) -> Source:
    """With `show`, change nothing and pass it the diff. The result then leads to the draft."""
    source, base = on_disk(os.path.join(root, NAME)), settings.primary_mirror
    if not base:
        raise CheckError(f"--sync needs primary-mirror to write {source.name}")
    contents = UNREAD._replace(kind="urlset")
    settings = settings._replace(check_pages=True)
    sitemap = Sitemap(source, settings, url.origin_of(base), base + NAME, True, True)
    sitemap = sitemap._replace(contents=contents)
    if not (entries := list(_entries(sitemap, workers.scratch))):
        raise CheckError(
            f"--sync cannot write {source.name}: {relative(root)} has no home page that is fit to "
            "list or that links to one. Build the site first"
        )
    with ExitStack() as cleanup:
        drafter = Drafter(workers, cleanup, is_dry=show is not None)
        path = drafter.store(whole_file("urlset", entries), source)
        draft = Draft(source.name, Plan(sitemap, workers.scratch, ()), path, is_rewritten=True)
        if not show:
            drafter.rename([draft], lambda _path: False, digests={})
            return source
        for line in draft_lines(draft):
            show(line)
    return source._replace(draft=path)


def _entries(sitemap: Sitemap, scratch: Scratch) -> Iterator[str]:
    settings, project = sitemap.settings, Project([Site([sitemap])], scratch, lambda _path: False)
    [deployment] = load_deployments(project, web=None)
    built, robots = deployment.built, deployment.robots and deployment.robots.content
    assert isinstance(built, BuiltSite)
    pages = reachable_pages(built, [built.web_root.base], settings, robots or None, scratch)
    addresses = [page.url for page in pages if not settings.ignore.match(LINKED.id, page.url)]
    if addresses and UNLISTED.is_on(settings):
        others = Crawl(built, built.web_root.base, settings, robots or None).among_files(
            built.web_root
        )
        addresses += [page.url for page in others if UNLISTED.applies(settings, page.url)]
    # The search has read each page already, so only the URLs themselves are left to check.
    project = project._replace(deployments=[deployment._replace(built=None)])
    sound = Advice(project, web=None, is_sampled=False).sound_pages(addresses, sitemap)
    date_of = dates_from_git(deployment)
    for address in dict.fromkeys(sound[each] for each in addresses if each in sound):
        date = date_of(address) if LASTMOD_STALE.is_on(settings) else ""
        lastmod = f"<lastmod>{date}</lastmod>" if date else ""
        yield f"<url><loc>{escaped(address)}</loc>{lastmod}</url>"
