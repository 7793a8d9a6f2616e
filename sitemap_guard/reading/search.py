"""Find sitemaps by name, and the file that a URL's path stands for."""

import os
import re
from functools import lru_cache
from typing import NamedTuple

from .. import url
from ..paths import as_path, is_inside, names_in, repository_root

# The hooks' `files` pattern is this one; a test keeps them equal.
SITEMAP_NAME = r"(?i)(^|/)([^/]*sitemap[^/]*|(sitemaps?|__sitemap__)/[^/]+)\.(xml|txt)(\.gz)?$"
_NEVER_ENTERED = ("node_modules", "vendor", "site-packages")
_HIDDEN_BUILDS = (".output", ".vitepress", ".vuepress")  # Nuxt, VitePress and VuePress build there


def is_sitemap_name(folder: str, name: str) -> bool:
    if not name.lower().endswith((".xml", ".gz", ".txt")):
        return False
    return bool(re.search(SITEMAP_NAME, f"{os.path.basename(folder)}/{name}"))


def sitemaps_in(folder: str) -> list[str]:
    """The sitemaps directly in a folder, without links."""
    paths = (
        os.path.join(folder, name) for name in names_in(folder) if is_sitemap_name(folder, name)
    )
    return [path for path in paths if os.path.isfile(path) and not os.path.islink(path)]


class Found(NamedTuple):
    sitemaps: list[str]  # a link that leads nowhere is among them
    robots: list[str]
    outside: list[str]  # links with a sitemap's name that lead out of the repository
    unreadable: dict[str, OSError]  # folders


def search(top: str) -> Found:
    """What lies under a folder. A link is followed only if its target is in the repository."""
    found = Found([], [], [], {})
    bounds = [os.path.realpath(each) for each in (top, repository_root(top) or top)]
    folders, entered = [top], {bounds[0]}
    linked: list[str] = []  # entered last, so that a file is found under its real name first
    while folders or linked:
        folder = (folders or linked).pop()
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError as error:
            found.unreadable[folder] = error
            continue
        if folder != top and any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
            continue
        for entry in entries:
            target = os.path.realpath(entry.path) if entry.is_symlink() else None
            if target and not any(is_inside(target, each) for each in bounds):
                if is_sitemap_name(folder, entry.name):
                    found.outside.append(entry.path)
            elif target and not os.path.exists(target):
                if is_sitemap_name(folder, entry.name):
                    found.sitemaps.append(entry.path)
            elif entry.is_file():
                if entry.name == "robots.txt":
                    found.robots.append(entry.path)
                elif is_sitemap_name(folder, entry.name):
                    found.sitemaps.append(entry.path)
            elif not entry.is_dir() or not _is_entered(entry.name):
                continue
            elif target is None:
                folders.append(entry.path)
            elif not any(is_inside(target, each) or is_inside(each, target) for each in entered):
                entered.add(target)
                linked.append(entry.path)
    return found._replace(sitemaps=sorted(found.sitemaps), robots=sorted(found.robots))


def _is_entered(name: str) -> bool:
    return name in _HIDDEN_BUILDS or not (name.startswith(".") or name in _NEVER_ENTERED)


def holds_pages(folder: str) -> bool:
    return any(name.endswith((".html", ".htm")) for *_, names in os.walk(folder) for name in names)


class Folder:
    """A folder as a web server sees it: letter case counts, and nothing outside it exists."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._real = os.path.realpath(path)
        self._entries = lru_cache(maxsize=64)(self._list)

    def _list(self, folder: str) -> dict[str, str]:
        try:
            with os.scandir(folder) as listing:
                return {entry.name: self._kind(entry) for entry in listing}
        except OSError:
            return {}

    def _kind(self, entry: os.DirEntry[str]) -> str:
        if entry.is_symlink():
            target = os.path.realpath(entry.path)
            if not (is_inside(target, self._real) and os.path.exists(target)):
                return "outside"
        return "folder" if entry.is_dir() else "file" if entry.is_file() else "other"

    def file(self, path: str) -> str | None:
        """The file at exactly `path`, which is part of a key and relative to this folder."""
        *folders, name = map(_as_file_name, _segments(path))
        here = self.path
        for folder in folders:
            if self._entries(here).get(folder) != "folder":
                return None
            here += os.sep + folder
        return here + os.sep + name if self._entries(here).get(name) == "file" else None

    def page(self, path: str) -> str | None:
        """The file that a static host would serve for `path`."""
        if path.endswith("/") or not path:
            tried = [path + "index.html", path + "index.htm"]
        else:
            tried = [path, path + "/index.html", path + "/index.htm", path + ".html"]
        return next(filter(None, map(self.file, tried)), None)


def _segments(path: str) -> list[str]:
    """A `..` at the top is kept: no listing holds that name, so it finds nothing."""
    segments: list[str] = []
    for segment in path.split("/"):
        if segment == ".." and segments and segments[-1] != "..":
            segments.pop()
        elif segment not in ("", "."):
            segments.append(segment)
    return [*segments, ""] if path.endswith("/") or not segments else segments


def _as_file_name(segment: str) -> str:
    return as_path(url.unquote(segment) if "%" in segment else segment)
