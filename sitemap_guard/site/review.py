"""Apply the site-wide rules to what a survey found."""

from typing import TYPE_CHECKING

from .. import limits, url
from ..checking.rules.context import level_of
from ..checking.rules.rule import OFF
from ..reading.search import search
from . import crawling, duplicates, indexes, scope, slashes, versions
from .inputs import on_disk, reason_to_skip
from .model import Mount, Record, Sitemap, all_origins, base_of_pages, first_origin
from .pages import PAGE_UNLISTED
from .survey import Survey

if TYPE_CHECKING:
    from .web import Web

SITE_CHECKS = (indexes.check_children, duplicates.check, slashes.check, versions.check)


def review(survey: Survey, record: Record, web: "Web | None", max_pages: int | None) -> None:
    """`web` is given only when robots.txt and the pages may be requested."""
    progress = survey.roster.examiner.progress
    indexes.check_arguments(survey, record)
    indexes.check_twins(survey, record)
    for site in survey.sites:
        progress("Comparing sitemaps")
        for check in SITE_CHECKS:
            check(site, record)
    pages: list[tuple[Sitemap, Mount | None]] = []
    servers = _by_server(survey, record, online=web is not None)
    for files in servers:
        mount = _mount(files, survey)
        root, mirror = files[0].settings.site_root, files[0].mirror
        others = {each[0].mirror for each in servers if root and each[0].settings.site_root == root}
        _check_location(files, mount, web, record, {x for x in others if x and x != mirror})
        built = [each for each in files if each.settings.check_pages]
        if mount and built:
            _check_coverage(built, mount, survey, record, online=web is not None)
        for sitemap in files:
            on_disk = mount if sitemap.settings.check_pages else None
            if sitemap.lists_pages and (on_disk or web):
                pages.append((sitemap, on_disk))
    if pages:
        from .visits import visit

        visit(pages, web, max_pages, record, progress)


def _by_server(survey: Survey, record: Record, online: bool) -> list[list[Sitemap]]:
    """The checked files, grouped by the robots.txt and the pages that they share."""
    groups: dict[tuple[str | None, ...], list[Sitemap]] = {}
    for sitemap in survey.reported():
        if sitemap.outcome:
            _note_gaps(sitemap, record, online)
            root, mirror = sitemap.settings.site_root, sitemap.settings.primary_mirror
            groups.setdefault((root, mirror or root or sitemap.mirror), []).append(sitemap)
    return list(groups.values())


def _mount(files: list[Sitemap], survey: Survey) -> Mount | None:
    """`site-root` and its URL. With no `primary-mirror`, that is the base which fits the pages."""
    settings, origin = files[0].settings, first_origin(files)
    if settings.primary_mirror or not (settings.site_root and origin):
        return survey.roster.configured_mount(settings)
    folder = survey.roster.folder(settings.site_root)
    return Mount(base_of_pages(files, origin, folder) or origin + "/", folder)


def _check_location(
    files: list[Sitemap], mount: Mount | None, web: "Web | None", record: Record, others: set[str]
) -> None:
    robots = crawling.find(files[0], mount, web, record)
    for sitemap in files:
        if robots:
            sitemap.in_robots |= robots.names(sitemap)
            robots.check_urls(sitemap)
            if not (sitemap.parent and sitemap.parent.reported):
                own = sitemap.address or (mount and mount.key_of(sitemap.source.path))
                robots.check_own_url(sitemap, own)
        scope.check(sitemap, record)
    if robots:
        top = files[0]
        while top.parent:
            top = top.parent
        robots.check_lines(
            mount, web, top.address or (mount and mount.key_of(top.source.path)), others
        )


def _check_coverage(
    files: list[Sitemap], mount: Mount, survey: Survey, record: Record, online: bool
) -> None:
    """Listed pages that the folder cannot hold, and pages in it that are not listed."""
    from .visits import find_unlisted

    if all_origins(files) - {url.origin_of(mount.base)} and not online:
        record.skip("pages on other origins than the mirror (--online)")
    if level_of(PAGE_UNLISTED, files[0].settings) == OFF:
        return
    known = {each.source.path.removesuffix(".gz") for each in files}
    others = (
        path for path in search(mount.folder.path).sitemaps if path.removesuffix(".gz") not in known
    )
    were_read = all(site.was_read_whole() for site in {each.site for each in files} if site)
    unread = (path for path in others if reason_to_skip(on_disk(path), is_served=True) is None)
    if were_read and all(map(survey.is_excluded, unread)):
        find_unlisted(files, mount, record)
    else:
        record.skip("unlisted pages (not all of the site's sitemaps were read)")


def _note_gaps(sitemap: Sitemap, record: Record, online: bool) -> None:
    settings, outcome, name = sitemap.settings, sitemap.outcome, sitemap.source.name
    if outcome and not outcome.whole:
        record.skip(
            f"the rest of {name} (reading stopped)" if outcome.entries else f"entries in {name}"
        )
    if outcome and outcome.entries > limits.SITEMAP_ENTRIES:
        record.skip(f"duplicates and language versions past the 50,000th entry of {name}")
    if outcome and not outcome.entries:
        return
    if not sitemap.mirror and not sitemap.children:
        record.skip("scheme and host (set primary-mirror)")
    if settings.outside_root and not online:
        record.skip(f"location, robots.txt and pages for {name} (it is outside site-root)")
        return
    if not (settings.site_root or online):
        how = "--online" if sitemap.source.spooled else "set site-root"
        record.skip(f"{'' if sitemap.address else 'location and '}robots.txt ({how})")
    elif not sitemap.address:
        record.skip(f"location (set {'primary-mirror' if settings.site_root else 'site-root'})")
    if not (online or (settings.site_root and settings.check_pages)):
        record.skip("pages (--check-pages or --online)")
