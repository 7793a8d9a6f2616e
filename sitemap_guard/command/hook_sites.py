"""Find the sites whose result the files of a commit can change, and check each only once."""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256

from .. import url
from ..config.config import Config, governs_sitemaps
from ..pages.folder import Folder
from ..pages.robots import sitemap_keys
from ..paths import ancestors, as_path, is_inside, project_top, relative
from ..project import git
from ..project.search import head_of, is_sitemap_name, is_vendored, search, sitemaps_in
from ..project.untracked import Untracked, is_present, is_untracked
from ..xml.source import on_disk
from .options import Options

# The absolute paths that make the command check one site. The first one identifies that site.
SitePaths = list[str]

# pre-commit and prek fill a command line to at least 4,096 characters, so a list that is less than
# half as long is the last batch, and needs to leave no record.
_SHORTEST_FULL_BATCH = 2048
_LONGEST_BATCH_SECONDS = 600
# Outside every site-root, a file in such a folder is test data. Any other may be a build's source.
_FIXTURE = r"(?i)(?:^|/)_*(?:tests?|specs?|e2e|fixtures?|test[-_]?data|mocks|snapshots)_*/"


def touched_sites(
    touched: list[str], config: Config, governed: set[str], all_sites: bool, is_sync: bool
) -> list[SitePaths]:
    """Find the sites that these absolute paths belong to. Deleted files are among them.

    `governed` has site-roots that are known to be touched. A site with no sitemap is left out,
    unless `--sync` is to write one.
    """
    finder = _Finder(config, is_sync)
    by_root: dict[str | None, list[str]] = {}
    for path in touched:
        by_root.setdefault(finder.root_of(path), []).append(path)
    governing = list(filter(governs_sitemaps, touched))
    sites = []
    for root in config.site_roots():
        is_governed = root in governed or any(_governs(path, root) for path in governing)
        sites += finder.sites_in(root, by_root.get(root, []), is_governed)
    outside = by_root.get(None, [])
    if config.site_roots():
        outside = [
            path for path in outside if not re.search(_FIXTURE, relative(path, project_top()))
        ]
    sites += finder.sites_of(outside)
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
    def __init__(self, config: Config, is_sync: bool) -> None:
        self._config, self._is_sync = config, is_sync
        self._roots = set(config.site_roots())
        self._top = project_top()
        self._listed_in = cache(_listed_in)

    def root_of(self, path: str) -> str | None:
        """The innermost site-root that holds a path."""
        return next(filter(self._roots.__contains__, ancestors(path)), None)

    def checkable(self, paths: Iterable[str]) -> list[str]:
        """Keep the files that exist and are not excluded, templates or other products' files."""
        return [
            path
            for path in paths
            if (settings := self._config.settings_for(path))
            and _is_committed(path)
            and not head_of(on_disk(path)).reason_to_skip(settings.opens_pages)
        ]

    def sites_in(self, root: str, touched: list[str], is_governed: bool) -> list[SitePaths]:
        """Return the site in a site-root, and each touched sitemap that a search would miss."""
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
        if not found and self._is_sync and self._can_get_sitemap(root):
            return [[root]]
        if not (is_touched or any(map(self._opens_pages, own))):
            return []
        sites = [[path] for path in changed if path not in found and not self._listers(path)]
        if own and any(other != root and is_inside(other, root) for other in self._roots):
            return [own, *sites]  # a search of the folder would bring the sites inside it too
        return [[root], *sites] if own or has_lost_one else sites

    def sites_of(self, touched: list[str]) -> list[SitePaths]:
        """Outside every site-root, a site is a folder's sitemaps and the indexes above them."""
        sites = []
        by_folder: dict[str, list[str]] = {}
        for path in filter(self._is_sitemap, touched):
            indexes = [each for each in self._listers(path) if not governs_sitemaps(each)]
            if not self.checkable([path]):
                sites += [[index] for index in indexes]
            elif is_sitemap_name(*os.path.split(path)) or indexes:
                by_folder.setdefault(os.path.dirname(path), []).extend([*indexes, path])
            else:
                sites.append([path])
        for folder, paths in by_folder.items():
            sites.append([*dict.fromkeys(paths), *self.checkable(sitemaps_in(folder))])
        return sites

    def _can_get_sitemap(self, root: str) -> bool:
        settings = self._config.settings_for(os.path.join(root, "sitemap.xml"))
        return bool(settings and Folder(root).file("index.html"))

    def _opens_pages(self, sitemap: str) -> bool:
        settings = self._config.settings_for(sitemap)
        return bool(settings and settings.opens_pages)

    def _is_sitemap(self, path: str) -> bool:
        """Recognise a sitemap by its name, by a file that lists it, or by its root element."""
        name = path.lower().removesuffix(".gz")
        is_candidate = name.endswith((".xml", ".txt")) and self._config.settings_for(path)
        if not is_candidate or is_vendored(path):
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


def not_yet_checked(sites: list[SitePaths], options: Options, repository: str) -> list[SitePaths]:
    """Leave out the sites that an earlier batch of files has checked, and record the others.

    pre-commit starts the hook for each batch of a long list, one after another. If there is any
    doubt that the record is from the same list, the sites are checked again.
    """
    path, index = (git.own_file(repository, x) for x in ("sitemap-guard-hook.json", "index"))
    staged_at = os.stat(index).st_mtime_ns if os.path.exists(index) else None
    shared = os.getppid(), os.getcwd(), vars(options) | {"arguments": None}, staged_at
    run = sha256(ascii(shared).encode()).hexdigest()  # The options may hold a secret.
    files, checked = _earlier_batches(path, run, options.arguments)
    sites = [site for site in sites if site[0] not in checked]
    with suppress(OSError):
        if len(" ".join(options.arguments)) < _SHORTEST_FULL_BATCH:
            os.remove(path)
        else:
            with open(path, "w", encoding="utf-8") as record:
                all_checked = [*checked, *(each for site in sites for each in site)]
                json.dump([run, [*files, *options.arguments], all_checked], record)
    return sites


def _earlier_batches(path: str, run: str, given: list[str]) -> tuple[set[str], set[str]]:
    """Return the files that earlier batches were given, and the paths that they checked."""
    with suppress(OSError, ValueError, TypeError), open(path, encoding="utf-8") as record:
        earlier_run, files, checked = json.load(record)
        is_recent = time.time() - os.path.getmtime(path) < _LONGEST_BATCH_SECONDS
        # No file is in two batches of one list.
        if earlier_run == run and is_recent and given and set(files).isdisjoint(given):
            return set(files), set(checked)
    return set(), set()
