"""What a run cannot check with the files and settings that it has, and what would help."""

from collections.abc import Iterator

from .. import limits
from ..rules.needs import Need
from ..sentences import say
from ..sites.sitemap import Absence, Sitemap
from .checks import checks_for


def in_index(index: Sitemap) -> Iterator[str]:
    absences = {entry.absence for entry in index.index_entries}
    if Absence.EXCLUDED in absences and index.reported:
        yield say("The excluded sitemaps that {name} lists were not checked.", name=index.name)
    if Absence.ELSEWHERE in absences and (index.reported or index.may_have_lost_child):
        gap = say("Some sitemaps that {name} lists were not found on disk.", name=index.name)
        if index.settings.site_root:
            yield gap + " " + say("Pass --online to check them.")
        else:
            yield gap + " " + say("Set site-root or pass --online to check them.")


def in_file(sitemap: Sitemap) -> Iterator[str]:
    name = sitemap.name
    if sitemap.contents.kind == "feed":
        yield say("No entry of {name} was checked, because it is a feed.", name=name)
    elif not sitemap.is_whole and sitemap.entries:
        yield say("The rest of {name} was not checked, because reading stopped.", name=name)
    elif not sitemap.is_whole:
        yield say("No entry of {name} was checked, because none could be read.", name=name)
    if sitemap.entries > limits.SITEMAP_ENTRIES:
        yield say(
            "Duplicates and language versions were not checked past the 50,000th entry of {name}.",
            name=name,
        )
    if not sitemap.entries:
        return
    yield from _unmet_needs(sitemap)
    if sitemap.online and not sitemap.source.is_temporary:
        yield say("The sitemaps on disk were not requested. Name their URLs to check the server's.")
    if sitemap.online and sitemap.contents.media:
        yield say("The listed images and videos were not requested. --online requests only pages.")


def _unmet_needs(sitemap: Sitemap) -> Iterator[str]:
    """Only the needs of the rules that are on count."""
    settings, unmet = sitemap.settings, checks_for(sitemap).unmet
    lacks_robots = Need.ROBOTS in unmet and not (settings.site_root or sitemap.online)
    if Need.MIRROR in unmet and not sitemap.index_entries:
        yield say("The URLs' scheme and host were not checked. Set primary-mirror.")
    if lacks_robots and settings.outside_root:
        yield say(
            "robots.txt and the location of {name} were not checked. It is outside site-root.",
            name=sitemap.name,
        )
        return
    if lacks_robots and sitemap.source.is_temporary:
        yield say("robots.txt was not checked, because only --online requests it.")
    elif lacks_robots and Need.OWN_URL in unmet:
        yield say("robots.txt and the sitemap's location were not checked. Set site-root.")
        return
    elif lacks_robots:
        yield say("robots.txt was not checked. Set site-root.")
    if Need.OWN_URL in unmet and settings.site_root:
        yield say("The sitemap's location was not checked. Set primary-mirror.")
    elif Need.OWN_URL in unmet:
        yield say("The sitemap's location was not checked, because it is not in a site-root.")
