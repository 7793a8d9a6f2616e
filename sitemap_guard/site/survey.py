"""Work out which files belong together, and have each of them examined."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .. import limits, url
from ..checking.examiner import Examiner
from ..checking.findings import FileFindings
from ..errors import CheckError
from ..paths import is_inside
from ..reading.search import search, sitemaps_in
from ..reading.source import Source
from ..reading.text import Text
from .families import Families
from .inputs import Candidate, Inputs, on_disk, reason_to_skip
from .model import Site, Sitemap
from .roster import Roster, SettingsFor

if TYPE_CHECKING:
    from .web import Fetched, Web

_UNREAD = ("template", "excluded")


class Survey:
    """With `everything`, a site's other files are read even where no rule would need them."""

    def __init__(
        self,
        inputs: Inputs,
        settings_for: SettingsFor,
        examiner: Examiner,
        web: "Web | None" = None,
        online: bool = False,
        everything: bool = False,
    ) -> None:
        self.roster = Roster(settings_for, examiner, every_url=online or everything)
        self.skipped: dict[str, str] = {}
        self.unreachable: list[tuple[Sitemap, Fetched]] = []  # among the URL arguments
        taken = [self._take(each, online) for each in sorted(inputs.candidates, key=_rank)]
        taken += self._fetch(inputs.urls, web) if web else ()
        roots = {each.settings.site_root for each in taken if each and online}
        for robots in [*inputs.robots, *(f"{root}/robots.txt" for root in roots if root)]:
            for path in self._named_in(robots):
                taken.append(self._take(Candidate(on_disk(path), skippable=False), online))
        if web and online and not web.preview:
            taken += self._named_online([each for each in taken if each], web)
        named = [each for each in dict.fromkeys(taken) if each]
        self.sites = Families(self.roster, web, online).around(named)
        unlisted = [each for each in named if each.site is None]
        for index in self.sitemaps():
            folder = os.path.dirname(index.source.path)
            if index.children and any(is_inside(each.source.path, folder) for each in unlisted):
                index.may_have_lost_child = True
        self._group(unlisted, inputs.searched)
        self.sites = [
            site
            for site in self.sites
            if any(each.reported or each.may_have_lost_child for each in site.members)
        ]
        wanted = (site.members if everything else self._worth_reading(site) for site in self.sites)
        self.roster.examine([each for members in wanted for each in members])
        for sitemap in self.reported():
            self.skipped.pop(sitemap.source.name, None)

    def sitemaps(self) -> Iterator[Sitemap]:
        return (member for site in self.sites for member in site.members)

    def reported(self) -> list[Sitemap]:
        return [each for each in self.sitemaps() if each.reported]

    def findings(self) -> list[FileFindings]:
        """What the reported files have on their own."""
        return [each.outcome.findings for each in self.reported() if each.outcome]

    def is_excluded(self, path: str) -> bool:
        return self.roster.settings_for(path) is None

    def _take(self, candidate: Candidate, online: bool) -> Sitemap | None:
        source, skippable = candidate
        settings = self.roster.settings_for(None if source.spooled else source.path)
        if settings is None:
            self.skipped[source.name] = "excluded"
            return None
        is_served = bool(settings.site_root and settings.check_pages)
        if skippable and (why := reason_to_skip(source, is_served)):
            self.skipped[source.name] = why
            return None
        if online and not settings.primary_mirror:
            raise CheckError(f"--online needs primary-mirror: {source.name} cannot choose the host")
        sitemap = self.roster.sitemap(source, settings)
        sitemap.named = sitemap.reported = True
        if sitemap.source != source and source.path.endswith(".gz"):
            self.skipped[source.name] = "twin"
        return sitemap

    def _named_in(self, robots: str) -> Iterator[str]:
        """The files that a robots.txt names, if it lies at the top of a site."""
        settings = self.roster.settings_for(robots)
        if not settings or settings.site_root != os.path.dirname(robots):
            return
        if url.path_of(settings.primary_mirror or "/") != "/":
            return
        folder = self.roster.folder(os.path.dirname(robots))
        for key in _sitemap_lines(on_disk(robots)) if folder.file("robots.txt") else ():
            origin, rest = url.split(key)
            if path := folder.file(rest[1:]):
                mirror = (self.roster.settings_for(path) or settings).primary_mirror
                if url.is_variant(origin, url.origin_of(mirror or key)):
                    yield path

    def _named_online(self, known: list[Sitemap], web: "Web") -> Iterator[Sitemap | None]:
        """The sitemaps that the live robots.txt names, and that are not in the run already."""
        addresses = {each.address.removesuffix(".gz") for each in known if each.address}
        # A file whose own URL is not known is taken to stand for the live one of its name.
        names = {each.source.file_name.removesuffix(".gz") for each in known if not each.address}
        for mirror, settings in {each.mirror: each.settings for each in known}.items():
            if mirror is None or url.path_of(settings.primary_mirror or "/") != "/":
                continue
            robots = web.fetch(mirror + "/robots.txt", settings, mirror, limits.ROBOTS_BYTES)
            mount = self.roster.configured_mount(settings)
            for key in [] if robots.trouble else _sitemap_lines(robots.source):
                plain = key.removesuffix(".gz")
                is_known = plain in addresses or plain.rpartition("/")[2].lower() in names
                if is_known or not settings.owns(url.origin_of(key), mirror):
                    continue
                if path := mount and mount.file(key):
                    yield self._take(Candidate(on_disk(path), skippable=False), online=True)
                elif not (fetched := web.fetch(url.from_key(key), settings, mirror)).trouble:
                    sitemap = self.roster.sitemap(fetched.source, settings._replace(site_root=None))
                    sitemap.named = sitemap.reported = sitemap.in_robots = True
                    sitemap.address, sitemap.mirror = key, mirror
                    yield sitemap

    def _fetch(self, addresses: list[str], web: "Web") -> Iterator[Sitemap]:
        settings = self.roster.settings_for(None)
        assert settings
        for fetched, key, in_robots in (
            each for at in addresses for each in web.entrances(at, settings)
        ):
            if fetched.trouble:
                self.unreachable.append((Sitemap(fetched.source, settings), fetched))
                continue
            sitemap = self.roster.sitemap(fetched.source, settings)
            sitemap.named = sitemap.reported = True
            sitemap.address, sitemap.mirror = key, sitemap.mirror or url.origin_of(key)
            sitemap.in_robots |= in_robots
            yield sitemap

    def _group(self, unlisted: list[Sitemap], searched: list[str]) -> None:
        """With no index, a site is the sitemaps under `site-root`, or else in one folder."""
        indexed = set(map(_home, self.sitemaps()))
        sites: dict[tuple[str, str | None], Site] = {}
        for sitemap in unlisted:
            sites.setdefault(_home(sitemap), Site()).add(sitemap)
        unread = [os.path.abspath(name) for name, why in self.skipped.items() if why in _UNREAD]
        for home, site in sites.items():
            first, folder = site.members[0], home[0]
            was_fetched, root = first.source.spooled and first.address, first.settings.site_root
            lacks_one = any(
                is_inside(each, root) if root else os.path.dirname(each) == folder
                for each in unread
            )
            site.complete = not (home in indexed or was_fetched or lacks_one)
            if first.source.spooled or any(is_inside(folder, each) for each in searched):
                continue
            for path in search(root).sitemaps if root else sitemaps_in(folder):
                if reason_to_skip(on_disk(path)) == "foreign":
                    continue
                other = self.roster.neighbour(path)
                site.complete &= other is not None
                if other and other.site is None and _home(other) == home:
                    site.add(other)
        self.sites += sites.values()

    def _worth_reading(self, site: Site) -> list[Sitemap]:
        """Files that were not asked for matter only to language versions."""
        reported = [member for member in site.members if member.reported]
        glances = (self.roster.examiner.glance(member.source) for member in site.members)
        if len(reported) < len(site.members) and any(each.may_have_versions for each in glances):
            return site.members
        return reported


def _sitemap_lines(robots: Source) -> list[str]:
    """The keys of the URLs on its Sitemap: lines."""
    from ..reading.robots import Robots, read_robots

    try:
        lines = Robots(read_robots(Text(robots))).sitemaps
    except OSError:
        return []  # its rules will say why
    return [key for line in lines if (key := url.key(line.value))]


def _rank(candidate: Candidate) -> tuple[bool, bool]:
    """Of several names for one content, the first is the one reported."""
    return candidate.source.path.endswith(".gz"), os.path.islink(candidate.source.path)


def _home(sitemap: Sitemap) -> tuple[str, str | None]:
    source, settings = sitemap.source, sitemap.settings
    if source.spooled:
        return url.origin_of(sitemap.address) if sitemap.address else source.path, None
    return settings.site_root or os.path.dirname(source.path), settings.primary_mirror
