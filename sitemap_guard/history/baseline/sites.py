"""The sites of a run as a baseline knows them, by names that outlast a new split into files.

A site on disk is named by its folder. A live site is named by the URLs of its top sitemaps.
"""

import os
from collections.abc import Iterator
from itertools import filterfalse
from typing import NamedTuple

from ... import url
from ...paths import is_inside
from ...project.search import search, sitemaps_in
from ...rules.needs import Basis
from ...sites.arguments import Arguments
from ...sites.site import Project, Site, hides_urls
from ...sites.sitemap import Absence, Sitemap
from .lines import SIZE, Line, as_field
from .naming import Naming


class NamedSite(NamedTuple):
    parts: dict[str, list[Sitemap]]  # its reported sitemaps, under the names that lines will hold
    names: frozenset[str]  # these, and the names that earlier runs may have given it
    home: str  # the key of its home page
    is_whole: bool  # All of it was read, so a URL that the run did not meet is gone.
    size_before: int  # the number of URLs that the baseline holds for it

    @property
    def sitemaps(self) -> list[Sitemap]:
        return [sitemap for part in self.parts.values() for sitemap in part]

    @property
    def is_empty(self) -> bool:
        """Whether it lists nothing at all, as after a failed build."""
        files = [each for each in self.sitemaps if not each.is_index] or self.sitemaps
        return not any(each.entries for each in files)

    @property
    def lacks_remote_child(self) -> bool:
        """Whether an index lists a sitemap that only `--online` would fetch."""
        entries = (entry for each in self.sitemaps for entry in each.index_entries)
        return any(entry.absence is Absence.ELSEWHERE for entry in entries)

    def size_lines(self) -> list[Line]:
        """Count its URLs. Children that only `--online` would fetch are left out."""
        lines = []
        for name, sitemaps in self.parts.items():
            top = sitemaps[0]
            files = [
                x for x in Site(sitemaps).distinct_urlsets() if x.was_fetched == top.was_fetched
            ]
            repeats = sum(len(listing.repeats) for each in files for listing in each.listings())
            if size := sum(each.entries for each in files) - repeats:
                lines.append(Line(SIZE, name, size, basis_of_size(top), as_field(self.home)))
        return lines

    def size(self) -> int:
        return sum(line.number for line in self.size_lines())


def basis_of_size(top: Sitemap) -> str:
    return (Basis.LIVE if top.was_fetched else Basis.FILE).value


def named_sites(
    project: Project, arguments: Arguments, naming: Naming, sizes: list[Line]
) -> Iterator[NamedSite]:
    """`sizes` are the baseline's lines that hold a number of URLs."""
    names_site = any(url.rooted(url.path_of(each)).endswith("/") for each in arguments.urls)
    sites: dict[str, dict[str, list[Sitemap]]] = {}
    for site in project.sites:
        for sitemap in site.sitemaps:
            top = sitemap if sitemap.was_fetched and not sitemap.parent else site.sitemaps[0]
            root = top.settings.site_root
            name = naming.path(root) if root else _own_name(top, naming)
            group = _home(top) if top.was_fetched and names_site else name
            sites.setdefault(group, {}).setdefault(name, []).append(sitemap)
    for group, every in sites.items():
        parts = {name: read for name, part in every.items() if (read := _read_among(part))}
        if not parts:
            continue
        sitemaps = [sitemap for part in parts.values() for sitemap in part]
        top, home = sitemaps[0], _home(sitemaps[0])
        own = [each for each in sizes if each.basis == basis_of_size(top)]
        at_home = {each.subject for each in own if each.site == as_field(home)}
        if top.was_fetched:  # A top sitemap may have left robots.txt.
            former = at_home if group == home else set()
        else:  # The folder may have been renamed.
            former = set() if group in at_home else set(filterfalse(naming.exists, at_home))
        inner = {_own_name(each, naming) for each in sitemaps} - parts.keys()
        counted = (parts.keys() | former) - inner
        is_whole = len(sitemaps) == sum(map(len, every.values()))
        yield NamedSite(
            parts,
            frozenset(counted | inner),
            home,
            is_whole and _is_whole(sitemaps, project, arguments),
            size_before=sum(each.number for each in own if each.subject in counted),
        )


def _read_among(sitemaps: list[Sitemap]) -> list[Sitemap]:
    return [each for each in sitemaps if each.reported and each.was_read]


def _own_name(sitemap: Sitemap, naming: Naming) -> str:
    if sitemap.source.is_temporary:
        return naming.file(sitemap.source, sitemap.settings)
    return naming.path(os.path.dirname(sitemap.source.path))


def _home(top: Sitemap) -> str:
    origin = top.origin or url.origin_of(url.comparable(top.name))
    return top.settings.primary_mirror or f"{origin}/"


def _is_whole(sitemaps: list[Sitemap], project: Project, arguments: Arguments) -> bool:
    top = sitemaps[0]
    if any(map(hides_urls, sitemaps)):
        return False
    if top.source.is_temporary:
        return True
    root, folder = top.settings.site_root, os.path.dirname(top.source.path)
    if any(is_inside(root or folder, searched) for searched in arguments.searched):
        return True
    return are_all_in_run(search(root).sitemaps if root else sitemaps_in(folder), project)


def are_all_in_run(paths: list[str], project: Project) -> bool:
    known = [*(x.source.path for x in project.reported()), *map(os.path.abspath, project.skipped)]
    unknown = {x.removesuffix(".gz") for x in paths} - {x.removesuffix(".gz") for x in known}
    return all(map(project.is_excluded, unknown))
