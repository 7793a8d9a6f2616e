"""A folder of pages: the file that a URL's path stands for, and the domain in its CNAME."""

import os
import re
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .. import url
from ..paths import as_path, as_text, is_inside, relative
from ..project.assignments import config_text
from ..project.nextjs import NEXT_BODY, NEXT_PAGES
from ..project.untracked import is_untracked

# The latest listings are kept: as many as fit in about 25 MB, but never fewer than this.
_FEWEST_LISTINGS = 64
_MOST_NAMES = 250_000
_NAMES_FOR_A_LISTING = 50  # A listing itself takes about as much memory as this many names.


def holds_pages(folder: str) -> bool:
    return any(name.endswith((".html", ".htm")) for *_, names in os.walk(folder) for name in names)


class Folder:
    """A folder as a web server sees it: letter case counts, and nothing outside it exists."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._real = os.path.realpath(path)
        self._listings: OrderedDict[str, dict[str, str]] = OrderedDict()
        self._names = 0

    def entries(self, folder: str) -> dict[str, str]:
        """Say of each name in an inner folder whether it is a "file", a "folder" or neither."""
        if (entries := self._listings.pop(folder, None)) is None:
            entries = self._list(folder)
            self._names += _NAMES_FOR_A_LISTING + len(entries)
            while self._names > _MOST_NAMES and len(self._listings) >= _FEWEST_LISTINGS:
                _, oldest = self._listings.popitem(last=False)
                self._names -= _NAMES_FOR_A_LISTING + len(oldest)
        self._listings[folder] = entries
        return entries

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
        """Find the file at exactly `path`, which is part of a key and relative to this folder."""
        *folders, name = map(_as_file_name, _segments(path))
        here = self.path
        for folder in folders:
            if self.entries(here).get(folder) != "folder":
                return None
            here += os.sep + folder
        entries = self.entries(here)
        if entries.get(name) != "file" and self.path.endswith(NEXT_PAGES):
            name += NEXT_BODY
        file = here + os.sep + name
        return file if entries.get(name) == "file" and not is_untracked(file) else None

    def page(self, path: str) -> str | None:
        """Find the file that a static host would serve for `path`."""
        if path.endswith("/") or not path:
            tried = [path + "index.html", path + "index.htm"]
        else:
            tried = [path, path + "/index.html", path + "/index.htm", path + ".html"]
        return next(filter(None, map(self.file, tried)), None)


class WebRoot(NamedTuple):
    """A folder on disk, and the URL that it is served at: a key that ends in a slash."""

    base: str
    folder: Folder

    def path_of(self, key: str) -> str | None:
        """Return what follows the base in a key's path, or None if the key is outside the base."""
        path = url.bare(key)
        return path[len(self.base) :] if (path + "/").startswith(self.base) else None

    def file(self, key: str) -> str | None:
        path = self.path_of(key)
        return None if path is None else self.folder.file(path)

    def key_of(self, file: str) -> str:
        path = as_text(relative(file, self.folder.path)).removesuffix(NEXT_BODY)
        return self.base + path.replace("%", "%25").replace("?", "%3F").replace("#", "%23")


def first_cname(folders: Iterable[str]) -> str | None:
    return next(filter(None, (Folder(each).file("CNAME") for each in folders)), None)


def host_in_cname(path: str) -> str:
    """Return the host that a CNAME file names, in its normal form, or "" if it names none."""
    first = re.search(r"(?m)^[^\S\n]*+([^\s#]+)", config_text(path))
    name = first[1].rpartition("://")[2].partition("/")[0].rstrip(".") if first else ""
    host = url.host_of(url.sound_origin(f"https://{name}"))
    return host if "." in host else ""


def _segments(path: str) -> list[str]:
    """Split a path and resolve its dots. A leading `..` stays, so that it finds no file."""
    segments: list[str] = []
    for segment in path.split("/"):
        if segment == ".." and segments and segments[-1] != "..":
            segments.pop()
        elif segment not in ("", "."):
            segments.append(segment)
    return [*segments, ""] if path.endswith("/") or not segments else segments


def _as_file_name(segment: str) -> str:
    return as_path(url.unquote(segment) if "%" in segment else segment)


def best_base(keys: Iterable[str], exists: Callable[[str], object]) -> str | None:
    """Find the base URL under which most of the keys' paths exist. In a tie, the shortest wins."""
    found: Counter[str] = Counter()
    for key in keys:
        end = len(url.origin_of(key)) + 1
        for _ in range(10):
            found[key[:end]] += bool(exists(key[end:]))
            if not (end := key.find("/", end) + 1):
                break
    return min(+found, key=lambda base: (-found[base], len(base)), default=None)
