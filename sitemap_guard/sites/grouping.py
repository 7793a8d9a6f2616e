"""Work out which files make which site."""

import os
import sys
from collections.abc import Iterator
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

from .. import url
from ..paths import ancestors, is_inside, repository_root
from ..project.search import may_have_alternates, search, sitemaps_in
from ..sentences import say
from ..xml.source import on_disk
from .arguments import Arguments
from .indexes import Loc, entries_of, followed, read_index, web_root_of
from .named import add_named
from .registry import Gathered, LoadOptions, Registry
from .site import Project, Site


def load_sites(arguments: Arguments, options: LoadOptions) -> Project:
    registry = Registry(options)
    named = add_named(arguments, registry)
    grouping = _Grouping(registry)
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
        for address, response in sitemap.failures():
            if response.not_checked:
                yield say("cannot read {name}: {why}", name=address, why=response.not_checked)


class _Members:
    """A site while it is being put together."""

    def __init__(self) -> None:
        self.sitemaps: list[Gathered] = []
        self.is_complete = True


class _Grouping:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._sites: list[_Members] = []
        self._site_of: dict[Gathered, _Members] = {}
        self._read_index = cache(read_index)
        for sitemap in registry.sitemaps.values():
            if sitemap.unreachable:
                self._new_site([sitemap])

    def follow_indexes(self, named: list[Gathered]) -> None:
        """Make a site of each index that is among the named files, or above one of them."""
        registry = self._registry
        indexes = [*filter(registry.is_index, named), *_indexes_above(named, registry)]
        inner = set()
        if len(indexes) > 1:
            for index in indexes:
                locs = self._locs(index)
                entries = entries_of(index, locs, web_root_of(index, locs, registry), registry)
                inner |= {entry.child for entry in entries} - {index.name}
        for index in sorted(indexes, key=lambda each: each.name in inner):
            if index not in self._site_of:
                self._add_site_of_index(index)

    def _add_site_of_index(self, top: Gathered) -> None:
        registry, site = self._registry, self._new_site([top])
        web_root = web_root_of(top, self._locs(top), registry)
        if web_root and top.key is None:
            top.key = web_root.key_of(top.source.path)
        indexes = [top]
        for index in indexes:
            index.index_entries = tuple(entries_of(index, self._locs(index), web_root, registry))
            index.needed = True
            children = [(x.url, registry.sitemaps[x.child]) for x in index.index_entries if x.child]
            site.is_complete &= len(children) == self._read_index(index.source).entries
            for address, child in children:
                child.reported |= index.reported
                other = self._site_of.get(child)
                if other is None:
                    _make_child(child, index, address)
                    self._join([child], site)
                    if registry.is_index(child):
                        indexes.append(child)
                elif other is not site:  # Two indexes that share a child are one site.
                    self._sites.remove(site)
                    other.is_complete &= site.is_complete
                    self._join(site.sitemaps, other)
                    site = other

    def _locs(self, index: Gathered) -> list[Loc]:
        read = self._read_index(index.source)
        if web := self._registry.options.web:
            web.client.scrub.add_sitemaps([*read.others, *(loc.url for loc in read.locs)])
        return followed(index, read.locs)

    def group_the_rest(self, named: list[Gathered], searched: list[str]) -> None:
        """With no index, a site is the sitemaps under `site-root`, or else in one folder."""
        unlisted = [each for each in named if each not in self._site_of]
        if not unlisted:
            return
        for index in (each for each in self._site_of if each.needed):
            folder = os.path.dirname(index.source.path)
            index.may_have_lost_child = any(is_inside(x.source.path, folder) for x in unlisted)
            self._mark_misaddressed(index, unlisted)
        homes: dict[_Home, list[Gathered]] = {}
        for sitemap in unlisted:
            homes.setdefault(_home_of(sitemap), []).append(sitemap)
        indexed = set(map(_home_of, self._site_of))
        for home, sitemaps in homes.items():
            site, first = self._new_site(sitemaps), sitemaps[0]
            was_fetched = first.source.is_temporary and first.key
            if home in indexed or was_fetched or _lacks_one(first, self._registry):
                site.is_complete = False
            if not (first.source.is_temporary or any(is_inside(home.place, x) for x in searched)):
                self._add_neighbours(first, site)

    def _mark_misaddressed(self, index: Gathered, unlisted: list[Gathered]) -> None:
        """Mark sitemaps whose file name the index lists in a relative or wrong-origin URL."""
        read, followed = self._read_index(index.source), set(self._locs(index))
        addresses = [*read.others, *(loc.url for loc in read.locs if loc not in followed)]
        names = {url.decode(url.bare(each)).rpartition("/")[2].lower() for each in addresses}
        for sitemap in unlisted:
            sitemap.is_misaddressed |= sitemap.source.file_name in names

    def _add_neighbours(self, sitemap: Gathered, site: _Members) -> None:
        home, root = _home_of(sitemap), sitemap.settings.site_root
        for path in search(root).sitemaps if root else sitemaps_in(home.place):
            if self._registry.head(on_disk(path)).reason_to_skip() == "foreign":
                continue
            other = self._registry.neighbour(path)
            site.is_complete &= other is not None
            if other and other not in self._site_of and _home_of(other) == home:
                self._join([other], site)

    def sites(self) -> Iterator[Site]:
        """Give each site of which something may be reported."""
        options = self._registry.options
        for site in self._sites:
            if any(x.reported or x.may_have_lost_child or x.unreachable for x in site.sitemaps):
                if _needs_siblings(site.sitemaps, options):
                    for sitemap in site.sitemaps:
                        sitemap.needed = True
                yield Site([x.placed(options.online) for x in site.sitemaps], site.is_complete)

    def _new_site(self, sitemaps: list[Gathered]) -> _Members:
        self._sites.append(site := _Members())
        self._join(sitemaps, site)
        return site

    def _join(self, sitemaps: list[Gathered], site: _Members) -> None:
        site.sitemaps += sitemaps
        self._site_of |= dict.fromkeys(sitemaps, site)


def _indexes_above(named: list[Gathered], registry: Registry) -> Iterator[Gathered]:
    local = [each for each in named if not each.source.is_temporary]
    starts = {os.path.dirname(each.source.path): each.settings.site_root for each in local}
    paths = {each.source.path for each in local}
    for folder in dict.fromkeys(up for start in starts.items() for up in _upwards(*start)):
        for path in sitemaps_in(folder):
            if path not in paths and registry.head(on_disk(path)).is_index:
                index = registry.neighbour(path)
                if index and not index.named:
                    yield index


def _make_child(child: Gathered, index: Gathered, address: str) -> None:
    """An index gives its child's own URL, and with that its mirror.

    There may be 50,000 children, so equal texts are held once.
    """
    key = url.comparable(address)
    child.parent, child.key = index.name, address if key == address else key
    child.mirror = sys.intern(url.origin_of(child.settings.primary_mirror or key))


def _lacks_one(sitemap: Gathered, registry: Registry) -> bool:
    """Whether a file that belongs with this one is a template or is excluded."""
    root, folder = sitemap.settings.site_root, os.path.dirname(sitemap.source.path)
    unread = (name for name, why in registry.skipped.items() if why in ("template", "excluded"))
    return any(
        is_inside(path, root) if root else os.path.dirname(path) == folder
        for path in map(os.path.abspath, unread)
    )


def _needs_siblings(sitemaps: list[Gathered], options: LoadOptions) -> bool:
    """Whether to read the files that were not asked for, which language versions need."""
    if all(each.reported or each.unreachable for each in sitemaps):
        return False
    if options.everything:
        return True
    is_any_reported = any(each.reported for each in sitemaps)
    return is_any_reported and any(may_have_alternates(each.source) for each in sitemaps)


class _Home(NamedTuple):
    """What sitemaps without an index have in common if they are one site."""

    place: str  # a folder, or the origin that they were fetched from
    server: str | None = None  # the mirror, or the preview that they came from


def _home_of(sitemap: Gathered) -> _Home:
    source, settings = sitemap.source, sitemap.settings
    if source.is_temporary:
        return _Home(url.origin_of(sitemap.key) if sitemap.key else source.path, settings.preview)
    return _Home(settings.site_root or os.path.dirname(source.path), settings.primary_mirror)


def _upwards(folder: str, site_root: str | None) -> Iterator[str]:
    """Give a folder and its parents, up to `site-root`, else the repository, else three up."""
    top = site_root or repository_root(folder)
    if top is None:
        return islice(ancestors(folder), 4)
    return takewhile(lambda each: is_inside(each, top), ancestors(folder))
