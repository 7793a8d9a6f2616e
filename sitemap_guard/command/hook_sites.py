"""Find the sites whose result the files of a commit can change."""

import os
from collections.abc import Iterable, Iterator
from functools import cache

from .. import url
from ..config.config import Config, governs_sitemaps
from ..pages.folder import Folder
from ..pages.robots import sitemap_keys
from ..paths import ancestors, as_path, is_inside, relative, repository_root
from ..project.search import head_of, is_sitemap_name, is_vendored, search, sitemaps_in
from ..project.untracked import Untracked, is_present, is_untracked
from ..xml.source import on_disk

# The absolute paths that make the command check one site. The first one identifies that site.
SitePaths = list[str]


def touched_sites(touched: list[str], config: Config, all_sites: bool) -> list[SitePaths]:
    """`touched` has absolute paths, deleted ones too. A site with no sitemap is left out."""
    finder = _Finder(config)
    by_root: dict[str | None, list[str]] = {}
    for path in touched:
        by_root.setdefault(finder.root_of(path), []).append(path)
    governing = list(filter(governs_sitemaps, touched))
    sites = []
    for root in filter(os.path.isdir, config.site_roots()):
        is_governed = all_sites or any(_governs(path, root) for path in governing)
        sites += finder.sites_in(root, by_root.get(root, []), is_governed)
    sites += finder.sites_of(by_root.get(None, []))
    if not config.settings().site_root:
        # With no site-root, such a file is taken to govern the sitemaps below it.
        folders = {
            os.path.dirname(path)
            for path in governing
            if (config.path is None or os.path.exists(path)) and not is_vendored(path)
        }
        for folder in [os.getcwd()] if all_sites else sorted(folders):
            found = finder.checkable(search(folder).sitemaps)
            sites += [[path] for path in found if finder.root_of(path) is None]
    return sites


def _is_committed(path: str) -> bool:
    return os.path.lexists(path) and not is_untracked(path)


def _governs(path: str, root: str) -> bool:
    """A robots.txt counts only at the top of a site. A host's file may lie in it or above it."""
    folder, name = os.path.split(path)
    if name == "robots.txt":
        return folder == root
    return is_inside(root, folder) or is_inside(folder, root)


class _Finder:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._roots = set(config.site_roots())
        self._top = repository_root(os.getcwd()) or os.getcwd()
        self._listed_in = cache(_listed_in)

    def root_of(self, path: str) -> str | None:
        """The innermost site-root that holds a path."""
        return next(filter(self._roots.__contains__, ancestors(path)), None)

    def checkable(self, paths: Iterable[str]) -> list[str]:
        """Those that exist, and are neither excluded, nor templates, nor other products' files."""
        return [
            path
            for path in paths
            if (settings := self._config.settings_for(path))
            and _is_committed(path)
            and not head_of(on_disk(path)).reason_to_skip(settings.opens_pages)
        ]

    def sites_in(self, root: str, touched: list[str], is_governed: bool) -> list[SitePaths]:
        """The site in a site-root, and each touched sitemap there that a search would miss."""
        sitemaps = list(filter(self._is_sitemap, touched))
        changed = self.checkable(sitemaps)
        if os.path.join(root, "robots.txt") in touched:
            with Untracked().treated_as_missing():  # to find the untracked ones too
                sitemaps += _named_by_robots(root)
        has_lost_one = not all(map(_is_committed, sitemaps))
        is_touched = is_governed or changed or has_lost_one
        if not (is_touched or (touched and self._config.checks_any_pages())):
            return []
        found = dict.fromkeys([*search(root).sitemaps, *_named_by_robots(root)])
        own = self.checkable(path for path in found if self.root_of(path) == root)
        if not (is_touched or any(map(self._opens_pages, own))):
            return []
        sites = [[path] for path in changed if path not in found and not self._listers(path)]
        if own and any(other != root and is_inside(other, root) for other in self._roots):
            return [own, *sites]  # a search of the folder would bring the sites inside it too
        return [[root], *sites] if own or has_lost_one else sites

    def sites_of(self, touched: list[str]) -> list[SitePaths]:
        """Outside every site-root, a site is a folder's sitemaps and the indexes above them."""
        sites = []
        by_folder: dict[str, dict[str, None]] = {}
        for path in filter(self._is_sitemap, touched):
            indexes = [each for each in self._listers(path) if not governs_sitemaps(each)]
            if not self.checkable([path]):
                sites += [[index] for index in indexes]
            elif is_sitemap_name(*os.path.split(path)) or indexes:
                by_folder.setdefault(os.path.dirname(path), {}).update(
                    dict.fromkeys([*indexes, path])
                )
            else:
                sites.append([path])
        for folder, paths in by_folder.items():
            sites.append([*paths, *self.checkable(sitemaps_in(folder))])
        return sites

    def _opens_pages(self, sitemap: str) -> bool:
        settings = self._config.settings_for(sitemap)
        return bool(settings and settings.opens_pages)

    def _is_sitemap(self, path: str) -> bool:
        """It is one by its name, by what lists it, or by its root element."""
        name = path.lower().removesuffix(".gz")
        if not name.endswith((".xml", ".txt")) or not self._config.settings_for(path):
            return False
        if is_vendored(path):
            return False
        if is_sitemap_name(*os.path.split(path)) or self._listers(path):
            return True
        return name.endswith(".xml") and head_of(on_disk(path)).has_sitemap_root

    def _listers(self, path: str) -> list[str]:
        """The indexes and robots.txt files, in its folder or above, that have a URL for a file."""
        top = self.root_of(path) or self._top
        return [
            lister
            for folder in reversed(list(ancestors(os.path.dirname(path))))
            if is_inside(folder, top)
            for lister, endings in self._listed_in(folder).items()
            if relative(path, folder) in endings and self._config.settings_for(lister)
        ]


def _listed_in(folder: str) -> dict[str, set[str]]:
    """For each index and robots.txt in a folder, the files that its URLs may stand for."""
    keys = {x: _keys_in_index(x) for x in sitemaps_in(folder) if head_of(on_disk(x)).is_index}
    if is_present(robots := os.path.join(folder, "robots.txt")):
        keys[robots] = sitemap_keys(on_disk(robots))
    return {path: {end for key in keys[path] for end in _endings(key)} for path in keys}


def _keys_in_index(path: str) -> list[str]:
    from ..sites.indexes import read_index  # which imports the XML parser

    return [loc.key for loc in read_index(on_disk(path)).locs]


def _endings(key: str) -> Iterator[str]:
    """The folder's own URL is not known, so any ending of a URL's path may be the file's path."""
    names = as_path(url.unquote(url.path_of(key))).split("/")
    return ("/".join(names[start:]) for start in range(1, len(names)))


def _named_by_robots(root: str) -> list[str]:
    folder = Folder(root)
    robots = folder.file("robots.txt")
    keys = sitemap_keys(on_disk(robots)) if robots else []
    return [path for key in keys if (path := folder.file(url.path_of(key)[1:]))]
