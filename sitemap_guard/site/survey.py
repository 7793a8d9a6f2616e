"""Work out which files belong together, and have each of them examined."""

import os
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from .. import url
from ..checking.examine import Job
from ..checking.examiner import Examiner
from ..paths import ancestors, is_inside, repository_root
from ..reading.search import Folder, search, sitemaps_in
from ..reading.source import Source, same_content
from ..settings import Settings
from .inputs import Inputs, on_disk
from .model import MISSING, Child, Mount, Site, Sitemap, best_base

if TYPE_CHECKING:
    from .web import Web

# For a path, or None for a stream: its settings, or None if it is excluded.
SettingsFor = Callable[[str | None], Settings | None]


class Survey:
    """With `everything`, a site's other files are read even where no rule would need them."""

    def __init__(
        self,
        settings_for: SettingsFor,
        examiner: Examiner,
        web: "Web | None",
        online: bool,
        everything: bool,
    ) -> None:
        self._settings_for, self._examiner, self._web = settings_for, examiner, web
        self._online, self._everything = online, everything
        self._files: dict[str, Sitemap] = {}  # by real path; a twin leads to its plain file
        self.folder = lru_cache(maxsize=None)(Folder)
        self.sites: list[Site] = []
        self.skipped: dict[str, str] = {}
        self.unreachable: list[tuple[Sitemap, int, str]] = []  # URL arguments: status and trouble
        self.problems: list[str] = []

    def run(self, inputs: Inputs) -> "Survey":
        # Plain before packed, so that a twin is recognised; and files before links to them.
        for source, skippable in sorted(
            inputs.candidates,
            key=lambda each: (each.source.path.endswith(".gz"), os.path.islink(each.source.path)),
        ):
            self._take(source, skippable)
        for address in inputs.urls:
            self._take_url(address)
        named = list(dict.fromkeys(self._files.values()))
        indexes = [each for each in named if self._examiner.glance(each.source).is_index]
        for index in self._outermost_first([*indexes, *self._indexes_above(named)]):
            if index.site is None:
                self._grow(index)
        self._group([each for each in named if each.site is None], inputs.searched)
        self.sites = [site for site in self.sites if any(each.reported for each in site.members)]
        self._examine([each for site in self.sites for each in self._worth_reading(site)])
        for sitemap in self.sitemaps():
            if sitemap.reported and sitemap.outcome:
                sitemap.findings = sitemap.outcome.findings
                self.skipped.pop(sitemap.source.name, None)
        return self

    def sitemaps(self) -> Iterator[Sitemap]:
        return (member for site in self.sites for member in site.members)

    def job_for(self, sitemap: Sitemap) -> Job:
        settings = sitemap.settings
        has_base_path = url.path_of(settings.primary_mirror or "/") != "/"
        needs_every_url = (
            self._online
            or self._everything
            or sitemap.address
            or settings.site_root
            or has_base_path
        )
        return Job(sitemap.source, settings, sitemap.mirror, bool(needs_every_url))

    def is_excluded(self, path: str) -> bool:
        return self._settings_for(path) is None

    def _take(self, source: Source, skippable: bool) -> None:
        settings = self._settings_for(None if source.spooled else source.path)
        if settings is None:
            self.skipped[source.name] = "excluded"
            return
        is_served = settings.site_root and settings.check_pages
        if skippable and not is_served and (why := self._examiner.glance(source).skip):
            self.skipped[source.name] = why
            return
        sitemap = self._sitemap(source, settings)
        sitemap.named = sitemap.reported = True
        if skippable and sitemap.source != source and source.path.endswith(".gz"):
            self.skipped[source.name] = "twin"

    def _sitemap(self, source: Source, settings: Settings) -> Sitemap:
        """The run's one Sitemap for a file and for its identical twin."""
        real = os.path.realpath(source.path)
        if real not in self._files:
            twin = self._files.get(real[: -len(".gz")] if real.endswith(".gz") else real + ".gz")
            pair = (
                (source, twin.source.path)
                if real.endswith(".gz") and twin
                else twin and (twin.source, source.path)
            )
            if twin and pair and same_content(*pair):
                self._files[real] = twin
                return twin
            sitemap = self._files[real] = Sitemap(source, settings)
            if settings.site_root and settings.primary_mirror:
                sitemap.address = Mount(
                    settings.primary_mirror, self.folder(settings.site_root)
                ).key_of(source.path)
        return self._files[real]

    def _neighbour(self, path: str) -> Sitemap | None:
        """A file that was not named, unless a search would pass it over."""
        source, settings = on_disk(path), self._settings_for(path)
        if settings is None or self._examiner.glance(source).skip:
            return None
        return self._sitemap(source, settings)

    def _take_url(self, address: str) -> None:
        settings = self._settings_for(None)
        assert self._web
        assert settings
        for fetched, key in self._web.entrances(address, settings):
            sitemap = Sitemap(fetched.source, settings, named=True)
            sitemap.address, sitemap.mirror = key, sitemap.mirror or url.origin_of(key)
            if fetched.trouble:
                self.unreachable.append((sitemap, fetched.status, fetched.trouble))
            else:
                self._files.setdefault(fetched.source.path, sitemap)

    def _indexes_above(self, named: list[Sitemap]) -> Iterator[Sitemap]:
        """Indexes that were not named, in a named file's own folder or a parent."""
        seen: set[str] = set()
        for sitemap in named:
            folder = os.path.dirname(sitemap.source.path)
            if sitemap.source.spooled or folder in seen:
                continue
            top = sitemap.settings.site_root or repository_root(folder)
            for level, parent in enumerate(ancestors(folder)):
                if parent in seen or (not is_inside(parent, top) if top else level > 3):
                    break
                seen.add(parent)
                for path in sitemaps_in(parent):
                    is_index = self._examiner.glance(on_disk(path)).is_index
                    if is_index and (index := self._neighbour(path)) and not index.named:
                        yield index

    def _outermost_first(self, indexes: list[Sitemap]) -> list[Sitemap]:
        if len(indexes) < 2:
            return indexes
        self._examine(indexes)
        inner = {
            child.sitemap
            for index in indexes
            for child in self._children(index, self._mount(index))
            if child.sitemap is not index
        }
        return sorted(indexes, key=inner.__contains__)

    def _grow(self, top: Sitemap) -> None:
        """Make a site of an index and all that it leads to."""
        site = Site()
        site.add(top)
        self.sites.append(site)
        self._examine([top])
        mount = self._mount(top)
        if mount and top.address is None and not top.source.spooled:
            top.address = mount.key_of(top.source.path)
        indexes = [top]
        for index in indexes:
            self._examine([index])
            index.children = tuple(self._children(index, mount))
            site.complete &= index.outcome is not None and index.outcome.entries == len(
                index.children
            )
            for child in index.children:
                if (sitemap := child.sitemap) is None:
                    site.complete = False
                    continue
                sitemap.reported |= index.reported
                if sitemap.site is None:
                    key = url.key(child.url) or ""
                    sitemap.parent, sitemap.address = index, key
                    sitemap.mirror = (
                        sitemap.mirror if sitemap.settings.primary_mirror else url.origin_of(key)
                    )
                    site.add(sitemap)
                    if self._examiner.glance(sitemap.source).is_index:
                        indexes.append(sitemap)
                elif sitemap.site is not site:  # two indexes of one site
                    self.sites.remove(site)
                    other, members = sitemap.site, site.members
                    other.complete &= site.complete
                    site = other
                    for member in members:
                        site.add(member)

    def _mount(self, index: Sitemap) -> Mount | None:
        """Where an index's children are on disk."""
        settings, path = index.settings, index.source.path
        if index.source.spooled or not (index.outcome and index.outcome.origin):
            return None
        folder = self.folder(settings.site_root or os.path.dirname(path))
        if settings.site_root and settings.primary_mirror:
            return Mount(settings.primary_mirror, folder)
        home = index.outcome.origin + "/"
        keys = (key for rows in index.listings() for key in rows.keys if key.startswith(home))
        base = best_base(keys, lambda rest: folder.file(rest) not in (None, path, path + ".gz"))
        return Mount(base or home, folder) if base or settings.site_root else None

    def _children(self, index: Sitemap, mount: Mount | None) -> Iterator[Child]:
        entries = [
            (rows.first + rows.places[row], rows.urls[row], rows.keys[row])
            for rows in index.listings()
            for row in range(rows.compared)
        ]
        paths = [mount.file(key) if mount and "?" not in key else None for _, _, key in entries]
        fetched = {}
        if (
            self._web
            and index.reported
            and ((index.source.spooled and index.address) or self._online)
        ):
            absent = [
                address for (_, address, _), path in zip(entries, paths, strict=True) if not path
            ]
            fetched = self._web.children(
                absent, index.settings, index.mirror, self._examiner.progress
            )
        for (ordinal, address, key), path in zip(entries, paths, strict=True):
            if path:
                settings = self._settings_for(path)
                yield Child(ordinal, address, settings and self._sitemap(on_disk(path), settings))
            elif answer := fetched.get(address):
                sitemap = (
                    None
                    if answer.trouble
                    else self._sitemap(answer.source, index.settings._replace(site_root=None))
                )
                yield Child(ordinal, address, sitemap, answer.trouble)
            else:
                expected = mount and "?" not in key and mount.path_of(key) is not None
                yield Child(ordinal, address, None, MISSING if expected else None)

    def _group(self, unlisted: list[Sitemap], searched: list[str]) -> None:
        """With no index, a site is the sitemaps under `site-root`, or else in one folder."""
        indexed = {_home(member) for site in self.sites for member in site.members}
        sites: dict[tuple[str, str | None], Site] = {}
        for sitemap in unlisted:
            sites.setdefault(_home(sitemap), Site()).add(sitemap)
        for home, site in sites.items():
            first, folder = site.members[0], home[0]
            site.complete = home not in indexed and (
                not first.source.spooled or first.address is None
            )
            if not (first.source.spooled or any(is_inside(folder, each) for each in searched)):
                paths = (
                    sorted(search(folder, lambda *_: None))
                    if first.settings.site_root
                    else sitemaps_in(folder)
                )
                for other in map(self._neighbour, paths):
                    if other and other.site is None and _home(other) == home:
                        site.add(other)
        self.sites += sites.values()

    def _worth_reading(self, site: Site) -> list[Sitemap]:
        """Files that were not asked for matter only to language versions and to `--compare`."""
        reported = [member for member in site.members if member.reported]
        glances = (self._examiner.glance(member.source) for member in site.members)
        if len(reported) == len(site.members) or self._everything:
            return site.members
        return site.members if any(glance.may_have_versions for glance in glances) else reported

    def _examine(self, sitemaps: list[Sitemap]) -> None:
        jobs = [self.job_for(sitemap) for sitemap in sitemaps]
        for sitemap, outcome in zip(sitemaps, self._examiner.outcomes(jobs), strict=True):
            if not isinstance(outcome, str):
                sitemap.outcome = outcome
            elif (
                sitemap.reported
                and (problem := f"cannot read {sitemap.source.name}: {outcome}")
                not in self.problems
            ):
                self.problems.append(problem)


def _home(sitemap: Sitemap) -> tuple[str, str | None]:
    source, settings = sitemap.source, sitemap.settings
    if source.spooled:
        return sitemap.mirror if sitemap.address and sitemap.mirror else source.path, None
    return settings.site_root or os.path.dirname(source.path), settings.primary_mirror
