"""Follow indexes to their children, and children up to their indexes."""

import os
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from ..paths import ancestors, is_inside, repository_root
from ..reading.search import sitemaps_in
from .inputs import on_disk
from .model import ELSEWHERE, MISSING, Child, Mount, Site, Sitemap, best_base
from .roster import Roster

if TYPE_CHECKING:
    from .web import Fetched, Web


class Families:
    """With `online`, the children that a local index lacks on disk are fetched too."""

    def __init__(self, roster: Roster, web: "Web | None", online: bool) -> None:
        self._roster, self._web, self._online = roster, web, online
        self._sites: list[Site] = []

    def around(self, named: list[Sitemap]) -> list[Site]:
        """A site for each index that is among the named files, or above one of them."""
        indexes = [each for each in named if self._roster.is_index(each.source)]
        for index in self._outermost_first([*indexes, *self._indexes_above(named)]):
            if index.site is None:
                self._grow(index)
        return self._sites

    def _indexes_above(self, named: list[Sitemap]) -> Iterator[Sitemap]:
        roster = self._roster
        local = (each for each in named if not each.source.spooled)
        starts = {os.path.dirname(each.source.path): each.settings.site_root for each in local}
        for folder in dict.fromkeys(up for start in starts.items() for up in _upwards(*start)):
            for path in sitemaps_in(folder):
                index = roster.is_index(on_disk(path)) and roster.neighbour(path)
                if index and not index.named:
                    yield index

    def _outermost_first(self, indexes: list[Sitemap]) -> list[Sitemap]:
        if len(indexes) < 2:
            return indexes
        self._roster.examine(indexes)
        inner = {
            child.sitemap
            for index in indexes
            for child in self._children(index, self._mount(index))
            if child.sitemap is not index
        }
        return sorted(indexes, key=inner.__contains__)

    def _grow(self, top: Sitemap) -> None:
        site = Site()
        site.add(top)
        self._sites.append(site)
        self._roster.examine([top])
        mount = self._mount(top)
        if mount and top.address is None:
            top.address = mount.key_of(top.source.path)
        indexes = [top]
        for index in indexes:
            self._roster.examine([index])
            index.children = tuple(self._children(index, mount))
            found = [(child.url, child.sitemap) for child in index.children if child.sitemap]
            site.complete &= index.outcome is not None and index.outcome.entries == len(found)
            for address, sitemap in found:
                sitemap.reported |= index.reported
                if sitemap.site is None:
                    sitemap.set_parent(index, address)
                    site.add(sitemap)
                    if self._roster.is_index(sitemap.source):
                        indexes.append(sitemap)
                elif sitemap.site is not site:  # two indexes that share a child are one site
                    self._sites.remove(site)
                    site = sitemap.site.absorb(site)

    def _mount(self, index: Sitemap) -> Mount | None:
        """Where an index's children are on disk."""
        settings, path = index.settings, index.source.path
        if index.source.spooled or not (index.outcome and index.outcome.origin):
            return None
        if configured := self._roster.configured_mount(settings):
            return configured
        folder = self._roster.folder(settings.site_root or os.path.dirname(path))
        home = index.outcome.origin + "/"
        keys = (key for rows in index.listings() for key in rows.keys if key.startswith(home))
        base = best_base(keys, lambda rest: folder.file(rest) not in (None, path, path + ".gz"))
        return Mount(base or home, folder) if base or settings.site_root else None

    def _children(self, index: Sitemap, mount: Mount | None) -> list[Child]:
        children = [
            self._on_disk(rows.first + rows.places[row], rows.urls[row], rows.keys[row], mount)
            for rows in index.listings()
            for row in range(rows.compared)
        ]
        was_fetched = index.source.spooled and index.address
        if not (self._web and index.reported and (was_fetched or self._online)):
            return children
        absent = [child.url for child in children if child.trouble]
        progress = self._roster.examiner.progress
        answers = self._web.children(absent, index.settings, index.mirror, progress)
        return [self._on_web(child, answers.get(child.url), index) for child in children]

    def _on_disk(self, ordinal: int, address: str, key: str, mount: Mount | None) -> Child:
        if mount is None or "?" in key or mount.path_of(key) is None:
            return Child(ordinal, address, None, ELSEWHERE)
        path = mount.file(key)
        return (
            Child(ordinal, address, self._roster.at(path))
            if path
            else Child(ordinal, address, None, MISSING)
        )

    def _on_web(self, child: Child, answer: "Fetched | None", index: Sitemap) -> Child:
        if answer is None:
            return child
        if answer.trouble:
            return child._replace(trouble=answer.trouble)
        sitemap = self._roster.sitemap(answer.source, index.settings._replace(site_root=None))
        return child._replace(sitemap=sitemap, trouble=None)


def _upwards(folder: str, site_root: str | None) -> Iterator[str]:
    """A folder and those above it, within the site or the repository; failing both, three."""
    top = site_root or repository_root(folder)
    if top is None:
        return islice(ancestors(folder), 4)
    return takewhile(lambda each: is_inside(each, top), ancestors(folder))
