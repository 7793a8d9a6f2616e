"""The sites of a run as a baseline knows them: each by a name that outlasts a split into files.

A site on disk is named by its folder. A live site is named by its home page if the command line
names the site, and otherwise by the sitemap that the command line names.
"""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ... import url
from ...paths import is_inside
from ...project.search import search, sitemaps_in
from ...sites.arguments import Arguments
from ...sites.site import Project, Site
from ...sites.sitemap import Absence, Sitemap
from .naming import Naming


class NamedSite(NamedTuple):
    name: str
    names: frozenset[str]  # also those that a run with other arguments would have given it
    home: str  # the key of its home page
    sitemaps: list[Sitemap]  # the reported ones, with the top one first
    is_whole: bool  # All of it was read, so a URL that the run did not meet is gone.

    @property
    def is_live(self) -> bool:
        return self.sitemaps[0].was_fetched

    @property
    def is_empty(self) -> bool:
        """Whether it lists nothing at all, as after a failed build."""
        files = [each for each in self.sitemaps if not each.is_index] or self.sitemaps
        return not any(each.entries for each in files)

    def size(self) -> int:
        """Count its URLs. Children that only `--online` would fetch are left out."""
        files = Site(self.sitemaps).distinct_urlsets()
        return sum(
            each.entries - sum(len(listing.repeats) for listing in each.listings())
            for each in files
            if each.was_fetched == self.is_live
        )


def named_sites(project: Project, arguments: Arguments, naming: Naming) -> Iterator[NamedSite]:
    by_name: dict[str, list[Sitemap]] = {}
    for site in project.sites:
        for sitemap in site.sitemaps:
            top = sitemap if sitemap.was_fetched and not sitemap.parent else site.sitemaps[0]
            by_name.setdefault(_name(top, arguments, naming), []).append(sitemap)
    for name, every in by_name.items():
        if read := [each for each in every if each.reported and each.contents]:
            names = frozenset({name, *(_own_name(each, naming) for each in read)})
            is_whole = len(read) == len(every) and _is_whole(read, project, arguments)
            yield NamedSite(name, names, _home(read[0]), read, is_whole)


def _name(top: Sitemap, arguments: Arguments, naming: Naming) -> str:
    if top.source.is_temporary:
        names_site = any(each.endswith("/") or not url.path_of(each) for each in arguments.urls)
        if top.was_fetched and names_site:
            return naming.url(_home(top))
    elif top.settings.site_root:
        return naming.path(top.settings.site_root)
    return _own_name(top, naming)


def _own_name(sitemap: Sitemap, naming: Naming) -> str:
    if sitemap.source.is_temporary:
        return naming.file(sitemap.source, sitemap.settings)
    return naming.path(os.path.dirname(sitemap.source.path))


def _home(top: Sitemap) -> str:
    origin = top.origin or url.origin_of(url.comparable(top.name))
    return top.settings.primary_mirror or f"{origin}/"


def _is_whole(sitemaps: list[Sitemap], project: Project, arguments: Arguments) -> bool:
    top = sitemaps[0]
    if any(map(_hides_urls, sitemaps)):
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


def _hides_urls(sitemap: Sitemap) -> bool:
    """Whether a part of it or a child is unread, or its URLs all have a wrong start."""
    absences = {entry.absence for entry in sitemap.index_entries}
    if absences & {Absence.UNREACHABLE, Absence.MISSING}:
        return True
    may_be_on_disk = Absence.ELSEWHERE in absences and not sitemap.settings.site_root
    has_none_valid = bool(sitemap.entries) and not sitemap.valid
    return not sitemap.is_whole or may_be_on_disk or has_none_valid
