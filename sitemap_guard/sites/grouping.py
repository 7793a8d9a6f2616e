"""Work out which files make which site."""

import os
import sys
from collections.abc import Iterator
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

from .. import limits, url
from ..paths import ancestors, is_inside, repository_root
from ..project.search import may_have_alternates, search, sitemaps_in
from ..xml.source import on_disk
from .arguments import Arguments
from .indexes import Loc, entries_of, followed, read_index, web_root_of
from .named import add_named
from .registry import LoadOptions, Registry
from .site import Project, Site
from .sitemap import Sitemap


def load_sites(arguments: Arguments, options: LoadOptions) -> Project:
    registry = Registry(options)
    named = add_named(arguments, registry)
    grouping = _Grouping(registry)
    grouping.set_apart_unreachable()
    grouping.follow_indexes(named)
    grouping.group_the_rest(named, arguments.searched)
    sites = list(grouping.sites())
    reported = {each.name for site in sites for each in site.sitemaps if each.reported}
    return Project(
        sites,
        options.scratch,
        is_excluded=lambda path: options.settings_for(path) is None,
        skipped={name: why for name, why in registry.skipped.items() if name not in reported},
        why_incomplete=[*arguments.why_incomplete, *_unreadable(sites)],
    )


def _unreadable(sites: list[Site]) -> Iterator[str]:
    """Name each sitemap that a server sent in a form that cannot be read."""
    for sitemap in (each for site in sites for each in site.sitemaps):
        children = [(entry.url, entry.response) for entry in sitemap.index_entries]
        for address, response in [(sitemap.name, sitemap.unreachable), *children]:
            if response and response.not_checked:
                yield f"cannot read {address}: {response.not_checked}"


class _Members:
    """A site while it is being put together."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.is_complete = True


class _Grouping:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._sites: list[_Members] = []
        self._site_of: dict[str, _Members] = {}
        self._read_index = cache(read_index)

    def set_apart_unreachable(self) -> None:
        for sitemap in self._registry.all():
            if sitemap.unreachable:
                self._join(sitemap.name, self._new_site())

    def follow_indexes(self, named: list[str]) -> None:
        """Make a site of each index that is among the named files, or above one of them."""
        registry = self._registry
        indexes = [*filter(registry.is_index, named), *_indexes_above(named, registry)]
        inner = set()
        if len(indexes) > 1:
            for index in map(registry.__getitem__, indexes):
                locs = self._locs(index)
                entries = entries_of(index, locs, web_root_of(index, locs, registry), registry)
                inner |= {entry.child for entry in entries} - {index.name}
        for name in sorted(indexes, key=inner.__contains__):
            if name not in self._site_of:
                self._add_site_of_index(registry[name])

    def _add_site_of_index(self, top: Sitemap) -> None:
        registry, site = self._registry, self._new_site()
        self._join(top.name, site)
        web_root = web_root_of(top, self._locs(top), registry)
        if web_root and top.key is None:
            registry.update(top._replace(key=web_root.key_of(top.source.path)))
        indexes = [top.name]
        for index in map(registry.__getitem__, indexes):
            entries = tuple(entries_of(index, self._locs(index), web_root, registry))
            registry.update(index._replace(index_entries=entries, needed=True))
            children = [(entry.url, entry.child) for entry in entries if entry.child]
            site.is_complete &= len(children) == self._read_index(index.source).entries
            for address, child in children:
                if index.reported and not registry[child].reported:
                    registry.update(registry[child]._replace(reported=True))
                other = self._site_of.get(child)
                if other is None:
                    registry.update(_as_child(registry[child], index, address))
                    self._join(child, site)
                    if registry.is_index(child):
                        indexes.append(child)
                elif other is not site:  # two indexes that share a child are one site
                    site = self._merge(site, into=other)

    def _locs(self, index: Sitemap) -> list[Loc]:
        return followed(index, self._read_index(index.source).locs)

    def group_the_rest(self, named: list[str], searched: list[str]) -> None:
        """With no index, a site is the sitemaps under `site-root`, or else in one folder."""
        registry = self._registry
        unlisted = [registry[name] for name in named if name not in self._site_of]
        if not unlisted:
            return
        placed = [registry[name] for name in self._site_of]
        for index in (each for each in placed if each.needed):
            folder = os.path.dirname(index.source.path)
            if any(is_inside(each.source.path, folder) for each in unlisted):
                registry.update(index._replace(may_have_lost_child=True))
            self._mark_misaddressed(index, unlisted)
        homes: dict[_Home, list[Sitemap]] = {}
        for sitemap in unlisted:
            homes.setdefault(_home_of(sitemap), []).append(sitemap)
        indexed = set(map(_home_of, placed))
        for home, sitemaps in homes.items():
            site, first = self._new_site(), sitemaps[0]
            for sitemap in sitemaps:
                self._join(sitemap.name, site)
            was_fetched = first.source.is_temporary and first.key
            site.is_complete = not (home in indexed or was_fetched or _lacks_one(first, registry))
            if not (first.source.is_temporary or any(is_inside(home.place, x) for x in searched)):
                self._add_neighbours(first, site)

    def _mark_misaddressed(self, index: Sitemap, unlisted: list[Sitemap]) -> None:
        """Find the sitemaps that an index means, but lists on another origin or on none."""
        read, followed = self._read_index(index.source), set(self._locs(index))
        addresses = [*read.others, *(loc.url for loc in read.locs if loc not in followed)]
        names = {url.decode(url.bare(each)).rpartition("/")[2].lower() for each in addresses}
        for sitemap in unlisted:
            if sitemap.source.file_name in names:
                self._registry.update(self._registry[sitemap.name]._replace(is_misaddressed=True))

    def _add_neighbours(self, sitemap: Sitemap, site: _Members) -> None:
        home, root = _home_of(sitemap), sitemap.settings.site_root
        for path in search(root).sitemaps if root else sitemaps_in(home.place):
            if self._registry.head(on_disk(path)).reason_to_skip() == "foreign":
                continue
            other = self._registry.neighbour(path)
            site.is_complete &= other is not None
            if other and other.name not in self._site_of and _home_of(other) == home:
                self._join(other.name, site)

    def sites(self) -> Iterator[Site]:
        """Those of which something may be reported."""
        for members in self._sites:
            sitemaps = [self._registry[name] for name in members.names]
            if any(x.reported or x.may_have_lost_child or x.unreachable for x in sitemaps):
                if _needs_siblings(sitemaps, self._registry.options):
                    sitemaps = [each._replace(needed=True) for each in sitemaps]
                yield Site(sitemaps, members.is_complete)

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


def _indexes_above(named: list[str], registry: Registry) -> Iterator[str]:
    local = [registry[name] for name in named if not registry[name].source.is_temporary]
    starts = {os.path.dirname(each.source.path): each.settings.site_root for each in local}
    paths = {each.source.path for each in local}
    for folder in dict.fromkeys(up for start in starts.items() for up in _upwards(*start)):
        for path in sitemaps_in(folder):
            if path not in paths and registry.head(on_disk(path)).is_index:
                index = registry.neighbour(path)
                if index and not index.named:
                    yield index.name


def _as_child(sitemap: Sitemap, index: Sitemap, address: str) -> Sitemap:
    """An index tells its child's own URL, and with that its mirror.

    There may be 50,000 children, so equal texts are held once.
    """
    key = url.comparable(address)
    key = address if key == address else key
    mirror = sys.intern(url.origin_of(sitemap.settings.primary_mirror or key))
    return sitemap._replace(parent=index.name, key=key, mirror=mirror)


def _lacks_one(sitemap: Sitemap, registry: Registry) -> bool:
    """Whether a file that belongs with this one is a template or is excluded."""
    root, folder = sitemap.settings.site_root, os.path.dirname(sitemap.source.path)
    unread = (name for name, why in registry.skipped.items() if why in ("template", "excluded"))
    return any(
        is_inside(path, root) if root else os.path.dirname(path) == folder
        for path in map(os.path.abspath, unread)
    )


def _needs_siblings(sitemaps: list[Sitemap], options: LoadOptions) -> bool:
    """Files that were not asked for matter only to language versions."""
    if all(each.reported or each.unreachable for each in sitemaps):
        return False
    is_any_reported = any(each.reported for each in sitemaps)
    return options.everything or (is_any_reported and any(map(_may_have_alternates, sitemaps)))


def _may_have_alternates(sitemap: Sitemap) -> bool:
    """Reading every sibling to its end would make a hook on one file as slow as the whole site."""
    within = limits.STREAM_BYTES if sitemap.reported else limits.SIBLING_BYTES
    return may_have_alternates(sitemap.source, within)


class _Home(NamedTuple):
    """What sitemaps without an index have in common if they are one site."""

    place: str  # a folder, or the origin that they were fetched from
    server: str | None = None  # the mirror, or the preview that they came from


def _home_of(sitemap: Sitemap) -> _Home:
    source, settings = sitemap.source, sitemap.settings
    if source.is_temporary:
        return _Home(url.origin_of(sitemap.key) if sitemap.key else source.path, settings.preview)
    return _Home(settings.site_root or os.path.dirname(source.path), settings.primary_mirror)


def _upwards(folder: str, site_root: str | None) -> Iterator[str]:
    """A folder and those above it, within the site or the repository; failing both, three."""
    top = site_root or repository_root(folder)
    if top is None:
        return islice(ancestors(folder), 4)
    return takewhile(lambda each: is_inside(each, top), ancestors(folder))
