"""What a run cannot check with the files and settings that it has, and what would help."""

from collections.abc import Iterator

from .. import limits
from ..sites.site import Deployment, Project, Site
from ..sites.sitemap import Absence, Contents, Sitemap


def in_indexes(site: Site) -> Iterator[str]:
    for index in site.sitemaps:
        name = index.name
        for absence in dict.fromkeys(entry.absence for entry in index.index_entries):
            if absence is Absence.EXCLUDED and index.reported:
                yield f"sitemaps that {name} lists but that are excluded"
            elif absence is Absence.ELSEWHERE and (index.reported or index.may_have_lost_child):
                how = "--online" if index.settings.site_root else "set site-root, or --online"
                yield f"sitemaps that {name} lists but that are not here ({how})"


def in_files(project: Project, online: bool) -> Iterator[str]:
    for sitemap in project.reported():
        if sitemap.was_read:
            yield from _in_contents(sitemap.name, sitemap.contents)
            if sitemap.contents.entries:
                yield from _in_settings(sitemap, online)


def _in_contents(name: str, contents: Contents) -> Iterator[str]:
    if not contents.is_whole:
        yield f"the rest of {name} (reading stopped)" if contents.entries else f"entries in {name}"
    if contents.entries > limits.SITEMAP_ENTRIES:
        yield f"duplicates and language versions past the 50,000th entry of {name}"


def _in_settings(sitemap: Sitemap, online: bool) -> Iterator[str]:
    settings = sitemap.settings
    if not sitemap.mirror and not sitemap.index_entries:
        yield "scheme and host (set primary-mirror)"
    if settings.outside_root and not online:
        yield f"location and robots.txt for {sitemap.name} (it is outside site-root)"
        return
    if not (settings.site_root or online):
        how = "--online" if sitemap.source.is_temporary else "set site-root"
        yield f"robots.txt ({how})" if sitemap.key else f"location and robots.txt ({how})"
    elif not sitemap.key:
        yield "location (set primary-mirror)" if settings.site_root else "location (set site-root)"
    if online and not sitemap.source.is_temporary:
        yield "whether the server has the sitemaps that are on disk (name their URL instead)"
    if online and sitemap.contents.media:
        yield "whether the server has the listed images and videos (--online does not request them)"


def in_deployment(deployment: Deployment) -> Iterator[str]:
    yield from deployment.not_checked
    if (robots := deployment.robots) and deployment.built and not robots.source.is_temporary:
        response = deployment.built.get(f"{robots.origin}/robots.txt")
        if response and response.hosts and response.is_other_than(robots.source.path):
            yield f"what crawlers get for robots.txt ({response.hosts} would not serve it)"
