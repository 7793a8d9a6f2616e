"""Work out which files make which site."""

import os
import sys
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import islice, takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import limits, url
from ..errors import CheckError
from ..model.settings import Settings
from ..model.site import Mount, Project, Site
from ..model.sitemap import Absence, IndexEntry, Sitemap
from ..paths import ancestors, is_inside, repository_root
from ..reading.folder import Folder
from ..reading.search import head_of, may_have_alternates, search, sitemaps_in
from ..reading.source import Source, are_twins, on_disk
from ..scratch import Scratch
from .arguments import Arguments, Candidate
from .indexes import Loc, followed, mount_of, read_index

if TYPE_CHECKING:
    from ..hosts.live import Web

# The settings for a path, or None if it is excluded. What is not on disk has no path.
SettingsFor = Callable[[str | None], Settings | None]


class LoadOptions(NamedTuple):
    """How far a run may look for its sitemaps."""

    settings_for: SettingsFor
    scratch: Scratch
    web: "Web | None" = None  # for the URL arguments and their children
    online: bool = False  # and for what robots.txt or a local index names
    everything: bool = False  # a site's other files are read even where no rule needs them
    progress: Callable[[str], None] = lambda _: None


def load_sites(arguments: Arguments, options: LoadOptions) -> Project:
    loader = _Loader(options)
    named = loader.take(arguments)
    loader.follow_indexes(named)
    loader.group_the_rest(named, arguments.searched)
    return loader.project(arguments.problems)


class _Members:
    """A site while it is being put together."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.is_complete = True


class _Loader:
    """Files go by the name that the user knows them by. Each has one, however it was reached."""

    def __init__(self, options: LoadOptions) -> None:
        self._options = options
        self._sitemaps: dict[str, Sitemap] = {}
        self._by_real_path: dict[str, str] = {}
        self._site_of: dict[str, _Members] = {}
        self._sites: list[_Members] = []
        self._skipped: dict[str, str] = {}
        self._folder = cache(Folder)
        self._head = cache(head_of)
        self._read_index = cache(read_index)
        self._real: Callable[[str], str] = lru_cache(maxsize=64)(os.path.realpath)

    # The files that the user asked for.

    def take(self, arguments: Arguments) -> list[str]:
        # Of several names for one content, the plain file's is the one reported.
        candidates = sorted(
            arguments.candidates,
            key=lambda each: (each.source.path.endswith(".gz"), os.path.islink(each.source.path)),
        )
        names = [self._take(each) for each in candidates]
        web, online = self._options.web, self._options.online
        if web:
            names += [name for address in arguments.urls for name in self._fetch(address, web)]
        robots = list(arguments.robots)
        if online:
            roots = {self._sitemaps[name].settings.site_root for name in names if name}
            robots += [os.path.join(root, "robots.txt") for root in roots if root]
        for path in (path for each in robots for path in self._named_in(each)):
            names.append(self._take(Candidate(on_disk(path), skippable=False)))
        if web and online and not web.preview:
            names += self._named_online([self._sitemaps[name] for name in names if name], web)
        return [name for name in dict.fromkeys(names) if name]

    def _take(self, candidate: Candidate) -> str | None:
        source, skippable = candidate
        settings = self._options.settings_for(None if source.spooled else source.path)
        if settings is None:
            self._skipped[source.name] = "excluded"
            return None
        if skippable and (why := self._head(source).reason_to_skip(settings.opens_pages)):
            self._skipped[source.name] = why
            return None
        if self._options.online and not settings.primary_mirror:
            raise CheckError(f"--online needs primary-mirror: {source.name} cannot choose the host")
        name = self._add(source, settings)
        if name != source.name and source.path.endswith(".gz"):
            self._skipped[source.name] = "twin"
        return self._update(name, named=True, reported=True)

    def _fetch(self, address: str, web: "Web") -> Iterator[str]:
        general = self._options.settings_for(None)
        assert general
        for (source, failure), settings, key, in_robots in web.arguments(address, general):
            if failure:
                self._sitemaps[source.name] = Sitemap(source, settings, unreachable=failure)
                self._join(source.name, self._new_site())
            else:
                yield self._add_fetched(source, settings, key, in_robots)

    def _add_fetched(self, source: Source, settings: Settings, key: str, in_robots: bool) -> str:
        sitemap = self._sitemaps[self._add(source, settings._replace(site_root=None))]
        return self._update(
            sitemap.name,
            named=True,
            reported=True,
            key=key,
            mirror=sitemap.mirror or url.origin_of(key),
            in_robots=sitemap.in_robots or in_robots,
        )

    def _named_in(self, robots: str) -> Iterator[str]:
        """The files that a robots.txt names, if it lies at the top of a site."""
        settings, root = self._options.settings_for(robots), os.path.dirname(robots)
        if not (settings and settings.site_root == root) or settings.has_base_path:
            return
        if not self._folder(root).file("robots.txt"):
            return
        from ..reading.robots import sitemap_keys

        for key in sitemap_keys(on_disk(robots)):
            origin, rest = url.split(key)
            if path := self._folder(root).file(rest[1:]):
                mirror = (self._options.settings_for(path) or settings).primary_mirror
                if url.is_variant(origin, url.origin_of(mirror or key)):
                    yield path

    def _named_online(self, known: list[Sitemap], web: "Web") -> Iterator[str | None]:
        """The sitemaps that the live robots.txt names, and that are not in the run already."""
        from ..reading.robots import sitemap_keys

        keys = {each.key.removesuffix(".gz") for each in known if each.key}
        # A file whose own URL is not known is taken to stand for the live one of its name.
        file_names = {each.source.file_name.removesuffix(".gz") for each in known if not each.key}
        for mirror, settings in {each.mirror: each.settings for each in known}.items():
            if mirror is None or settings.has_base_path:
                continue
            robots, mount = web.robots(mirror, settings, mirror), self._configured_mount(settings)
            if robots.failure:
                continue
            for key in sitemap_keys(robots.source):
                plain = key.removesuffix(".gz")
                is_known = plain in keys or plain.rpartition("/")[2].lower() in file_names
                if is_known or not settings.owns(url.origin_of(key), mirror):
                    continue
                if path := mount and mount.file(key):
                    yield self._take(Candidate(on_disk(path), skippable=False))
                elif not (fetched := web.fetch(url.from_key(key), settings, mirror)).failure:
                    yield self._add_fetched(fetched.source, settings, key, in_robots=True)

    # Indexes and their children.

    def follow_indexes(self, named: list[str]) -> None:
        """Make a site of each index that is among the named files, or above one of them."""
        indexes = [*filter(self._is_index, named), *self._indexes_above(named)]
        inner = set()
        if len(indexes) > 1:
            for name in indexes:
                inner |= {x.child for x in self._entries(name, self._mount(name))} - {name}
        for name in sorted(indexes, key=inner.__contains__):
            if name not in self._site_of:
                self._grow(name)

    def _indexes_above(self, named: list[str]) -> Iterator[str]:
        local = (self._sitemaps[name] for name in named if not self._sitemaps[name].source.spooled)
        starts = {os.path.dirname(each.source.path): each.settings.site_root for each in local}
        for folder in dict.fromkeys(up for start in starts.items() for up in _upwards(*start)):
            for path in sitemaps_in(folder):
                name = self._head(on_disk(path)).is_index and self._neighbour(path)
                if name and not self._sitemaps[name].named:
                    yield name

    def _grow(self, top: str) -> None:
        site, mount = self._new_site(), self._mount(top)
        self._join(top, site)
        if mount and self._sitemaps[top].key is None:
            self._update(top, key=mount.key_of(self._sitemaps[top].source.path))
        indexes = [top]
        for name in indexes:
            entries = tuple(self._entries(name, mount))
            index = self._sitemaps[self._update(name, index_entries=entries, needed=True)]
            children = [(entry.url, entry.child) for entry in entries if entry.child]
            site.is_complete &= len(children) == self._read_index(index.source).entries
            for address, child in children:
                if index.reported and not self._sitemaps[child].reported:
                    self._update(child, reported=True)
                other = self._site_of.get(child)
                if other is None:
                    self._adopt(child, name, address)
                    self._join(child, site)
                    if self._is_index(child):
                        indexes.append(child)
                elif other is not site:  # two indexes that share a child are one site
                    site = self._merge(site, into=other)

    def _adopt(self, child: str, parent: str, address: str) -> None:
        """An index tells its child's own URL, and with that its mirror.

        There may be 50,000 children, so equal texts are held once.
        """
        key = url.comparable(address)
        key = address if key == address else key
        mirror = sys.intern(url.origin_of(self._sitemaps[child].settings.primary_mirror or key))
        self._update(child, parent=parent, key=key, mirror=mirror)

    def _locs(self, name: str) -> list[Loc]:
        index = self._sitemaps[name]
        return followed(index, self._read_index(index.source).locs)

    def _mount(self, name: str) -> Mount | None:
        index = self._sitemaps[name]
        if index.source.spooled:
            return None
        folder = self._folder(index.settings.site_root or os.path.dirname(index.source.path))
        return mount_of(index, self._locs(name), folder)

    def _entries(self, name: str, mount: Mount | None) -> list[IndexEntry]:
        index, web = self._sitemaps[name], self._options.web
        entries = [self._entry_on_disk(loc, mount) for loc in self._locs(name)]
        was_fetched = index.source.spooled and index.key
        if not (web and index.reported and (was_fetched or self._options.online)):
            return entries
        absent = [x.url for x in entries if x.absence in (Absence.MISSING, Absence.ELSEWHERE)]
        answers = web.children(absent, index.settings, index.mirror, self._options.progress)
        for number, entry in enumerate(entries):
            if entry.url not in answers:
                continue
            source, failure = answers[entry.url]
            if failure:
                entries[number] = entry._replace(absence=Absence.UNREACHABLE, response=failure)
            else:
                child = self._add(source, index.settings._replace(site_root=None))
                entries[number] = entry._replace(child=child, absence=None)
        return entries

    def _entry_on_disk(self, loc: Loc, mount: Mount | None) -> IndexEntry:
        if mount is None or "?" in loc.key or mount.path_of(loc.key) is None:
            return IndexEntry(loc.place, loc.url, absence=Absence.ELSEWHERE)
        if (path := mount.file(loc.key)) is None:
            return IndexEntry(loc.place, loc.url, absence=Absence.MISSING)
        child = self._at(path)
        return IndexEntry(loc.place, loc.url, child, None if child else Absence.EXCLUDED)

    # The sitemaps that no index lists.

    def group_the_rest(self, named: list[str], searched: list[str]) -> None:
        """With no index, a site is the sitemaps under `site-root`, or else in one folder."""
        unlisted = [self._sitemaps[name] for name in named if name not in self._site_of]
        indexes = [x for x in self._sitemaps.values() if x.needed and x.name in self._site_of]
        for index in indexes:
            folder = os.path.dirname(index.source.path)
            if any(is_inside(each.source.path, folder) for each in unlisted):
                self._update(index.name, may_have_lost_child=True)
        homes: dict[_Home, list[Sitemap]] = {}
        for sitemap in unlisted:
            homes.setdefault(_home_of(sitemap), []).append(sitemap)
        indexed = {_home_of(self._sitemaps[name]) for name in self._site_of} if homes else set()
        for home, sitemaps in homes.items():
            site, first = self._new_site(), sitemaps[0]
            for sitemap in sitemaps:
                self._join(sitemap.name, site)
            was_fetched = first.source.spooled and first.key
            site.is_complete = not (home in indexed or was_fetched or self._lacks_one(first))
            if not (first.source.spooled or any(is_inside(home.place, x) for x in searched)):
                self._add_neighbours(first, site)

    def _lacks_one(self, sitemap: Sitemap) -> bool:
        """Whether a file that belongs with this one is a template or is excluded."""
        root, folder = sitemap.settings.site_root, os.path.dirname(sitemap.source.path)
        unread = (name for name, why in self._skipped.items() if why in ("template", "excluded"))
        return any(
            is_inside(path, root) if root else os.path.dirname(path) == folder
            for path in map(os.path.abspath, unread)
        )

    def _add_neighbours(self, sitemap: Sitemap, site: _Members) -> None:
        home, root = _home_of(sitemap), sitemap.settings.site_root
        for path in search(root).sitemaps if root else sitemaps_in(home.place):
            if self._head(on_disk(path)).reason_to_skip() == "foreign":
                continue
            name = self._neighbour(path)
            site.is_complete &= name is not None
            if name and name not in self._site_of and _home_of(self._sitemaps[name]) == home:
                self._join(name, site)

    # The result.

    def project(self, problems: list[str]) -> Project:
        sites = []
        for members in self._sites:
            sitemaps = [self._sitemaps[name] for name in members.names]
            if any(x.reported or x.may_have_lost_child or x.unreachable for x in sitemaps):
                sites.append(Site(self._with_needs(sitemaps), members.is_complete))
        reported = {each.name for site in sites for each in site.sitemaps if each.reported}
        skipped = {name: why for name, why in self._skipped.items() if name not in reported}
        settings_for, scratch = self._options.settings_for, self._options.scratch
        return Project(sites, scratch, lambda path: settings_for(path) is None, skipped, problems)

    def _with_needs(self, sitemaps: list[Sitemap]) -> list[Sitemap]:
        """Files that were not asked for matter only to language versions."""
        if all(each.reported or each.unreachable for each in sitemaps):
            return sitemaps
        if self._options.everything or (
            any(each.reported for each in sitemaps) and any(map(_may_have_alternates, sitemaps))
        ):
            return [each._replace(needed=True) for each in sitemaps]
        return sitemaps

    # Bookkeeping.

    def _add(self, source: Source, settings: Settings) -> str:
        """A link goes by the name of its target, and an identical twin by that of the other."""
        if known := self._sitemaps.get(source.name):
            return known.name
        folder, file_name = os.path.split(source.path)
        real = os.path.join(self._real(folder), file_name)
        real = os.path.realpath(real) if os.path.islink(real) else real
        if real not in self._by_real_path:
            plain = real.removesuffix(".gz")
            twin = self._by_real_path.get(plain) or self._by_real_path.get(plain + ".gz")
            self._by_real_path[real] = twin if twin and are_twins(plain) else source.name
        name = self._by_real_path[real]
        if name not in self._sitemaps:
            mount = self._configured_mount(settings)
            mirror = url.origin_of(settings.primary_mirror) if settings.primary_mirror else None
            key = mount.key_of(source.path) if mount else None
            self._sitemaps[name] = Sitemap(
                source, settings, mirror, key, online=self._options.online
            )
        return name

    def _at(self, path: str) -> str | None:
        """None for a file that is excluded."""
        settings = self._options.settings_for(path)
        return self._add(on_disk(path), settings) if settings else None

    def _neighbour(self, path: str) -> str | None:
        """A file that nothing names, unless a search would pass it over."""
        return None if self._head(on_disk(path)).reason_to_skip() else self._at(path)

    def _update(self, name: str, **changes: Any) -> str:
        self._sitemaps[name] = self._sitemaps[name]._replace(**changes)
        return name

    def _is_index(self, name: str) -> bool:
        return self._head(self._sitemaps[name].source).is_index

    def _configured_mount(self, settings: Settings) -> Mount | None:
        root, mirror = settings.site_root, settings.primary_mirror
        return Mount(mirror, self._folder(root)) if root and mirror else None

    def _new_site(self) -> _Members:
        self._sites.append(site := _Members())
        return site

    def _join(self, name: str, site: _Members) -> None:
        site.names.append(name)
        self._site_of[name] = site

    def _merge(self, site: _Members, into: _Members) -> _Members:
        self._sites.remove(site)
        into.is_complete &= site.is_complete
        for name in site.names:
            self._join(name, into)
        return into


class _Home(NamedTuple):
    """What sitemaps without an index have in common if they are one site."""

    place: str  # a folder, or the origin that they were fetched from
    server: str | None = None  # the mirror, or the preview that they came from


def _may_have_alternates(sitemap: Sitemap) -> bool:
    """Reading every sibling to its end would make a hook on one file as slow as the whole site."""
    within = limits.STREAM_BYTES if sitemap.reported else limits.SIBLING_BYTES
    return may_have_alternates(sitemap.source, within)


def _home_of(sitemap: Sitemap) -> _Home:
    source, settings = sitemap.source, sitemap.settings
    if source.spooled:
        return _Home(url.origin_of(sitemap.key) if sitemap.key else source.path, settings.preview)
    return _Home(settings.site_root or os.path.dirname(source.path), settings.primary_mirror)


def _upwards(folder: str, site_root: str | None) -> Iterator[str]:
    """A folder and those above it, within the site or the repository; failing both, three."""
    top = site_root or repository_root(folder)
    if top is None:
        return islice(ancestors(folder), 4)
    return takewhile(lambda each: is_inside(each, top), ancestors(folder))
