"""Find sitemaps, and the configs of web servers, by their names."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from .. import limits
from ..paths import ancestors, is_inside, names_in, relative, repository_root
from ..xml.document import SITEMAP_ROOTS, open_document
from ..xml.source import Source
from ..xml.text import Text
from .nextjs import NEXT_BODY, NEXT_BUILD, NEXT_PAGES, next_server
from .untracked import is_untracked

SITEMAP_NAME = r"(?i)(^|/)([^/]*sitemap[^/]*|(sitemaps?|__sitemap__)/[^/]+)\.(xml|txt)(\.gz)?$"
HTML_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_SUFFIXES = (".xml", ".gz", ".txt", NEXT_BODY)
_NEVER_ENTERED = ("node_modules", "vendor", "site-packages")
_HIDDEN_BUILDS = (".output", ".vitepress", ".vuepress")  # Nuxt, VitePress and VuePress build there
_SERVER_CONFIG = (
    r"(?i)(.*nginx.*|default|httpd)\.conf(\.template)?"
    r"|web\.config|caddyfile|staticwebapp\.config\.json"
)
_SERVER_FOLDERS = (".", "nginx", ".nginx", "docker", "docker/nginx", "deploy", "conf", "config")


def is_sitemap_name(folder: str, name: str) -> bool:
    if not name.lower().endswith(_SUFFIXES):
        return False
    name = name.removesuffix(NEXT_BODY)
    return bool(re.search(SITEMAP_NAME, f"{os.path.basename(folder)}/{name}"))


def sitemaps_in(folder: str) -> list[str]:
    """List the sitemaps directly in a folder, without links."""
    try:
        with os.scandir(folder) as listing:
            files = (each for each in listing if each.is_file(follow_symlinks=False))
            return _present(each.path for each in files if is_sitemap_name(folder, each.name))
    except (OSError, ValueError):
        return []


def _present(paths: Iterable[str]) -> list[str]:
    return sorted(path for path in paths if not is_untracked(path))


def is_vendored(path: str) -> bool:
    """Whether a file lies in a folder of other people's code, which no search enters."""
    return not set(relative(path).split("/")).isdisjoint(_NEVER_ENTERED)


class Found(NamedTuple):
    sitemaps: list[str]  # a link that leads nowhere is among them
    robots: list[str]
    outside: list[str]  # links with a sitemap's name that lead out of the repository
    unreadable: dict[str, OSError]  # folders


def search(top: str) -> Found:
    """Find the sitemaps and robots.txt files under a folder, following links in the repository."""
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
        for entry in filter(_may_matter, entries):
            target = os.path.realpath(entry.path) if entry.is_symlink() else None
            if target and not any(is_inside(target, each) for each in bounds):
                if is_sitemap_name(folder, entry.name):
                    found.outside.append(entry.path)
            elif target and not os.path.exists(target):
                if is_sitemap_name(folder, entry.name):
                    found.sitemaps.append(entry.path)
            elif entry.is_file():
                if entry.name.removesuffix(NEXT_BODY) == "robots.txt":
                    found.robots.append(entry.path)
                elif is_sitemap_name(folder, entry.name):
                    found.sitemaps.append(entry.path)
            elif entry.name == NEXT_BUILD and target is None:
                pages = os.path.join(folder, NEXT_PAGES)
                if next_server(pages) and os.path.isdir(pages):
                    folders.append(pages)
            elif not entry.is_dir() or not _is_entered(entry.name):
                continue
            elif target is None:
                folders.append(entry.path)
            elif not any(is_inside(target, each) or is_inside(each, target) for each in entered):
                entered.add(target)
                linked.append(entry.path)
    return found._replace(sitemaps=_present(found.sitemaps), robots=_present(found.robots))


def _may_matter(entry: os.DirEntry[str]) -> bool:
    """Rule out the plain files of other kinds early, since a repository holds little else."""
    return entry.name.lower().endswith(_SUFFIXES) or not entry.is_file(follow_symlinks=False)


def _is_entered(name: str) -> bool:
    return name in _HIDDEN_BUILDS or not (name.startswith(".") or name in _NEVER_ENTERED)


def server_configs(root: str) -> Iterator[str]:
    """Find the configs near `root` of web servers whose answers are not predicted."""
    repository = repository_root(root) or root
    for above in (each for each in ancestors(root) if is_inside(each, repository)):
        for inner in _SERVER_FOLDERS:
            folder = os.path.normpath(os.path.join(above, inner))
            for name in names_in(folder):
                is_nginx = "nginx" in inner and name.endswith(".conf")
                if is_nginx or re.fullmatch(_SERVER_CONFIG, name):
                    yield os.path.join(folder, name)


class Head(NamedTuple):
    """What a file's beginning shows."""

    is_index: bool = False
    is_prose: bool = False
    is_template: bool = False
    is_foreign: bool = False
    has_sitemap_root: bool = False

    def reason_to_skip(self, is_served: bool = False) -> str | None:
        """Tell why a search skips the file. Of the files that are served, only prose is skipped."""
        if self.is_prose:
            return "foreign"
        if is_served or not (self.is_template or self.is_foreign):
            return None
        return "template" if self.is_template else "foreign"


_shared_head = cache(Head)  # A run may hold 50,000 heads, and few of them differ.


def head_of(source: Source) -> Head:
    try:
        document = open_document(source)
        root = document.root()
        return _shared_head(
            root == "sitemapindex",
            document.is_prose(),
            document.is_template(),
            root not in SITEMAP_ROOTS and document.is_foreign(),
            root in SITEMAP_ROOTS,
        )
    except OSError:
        return Head()  # The check of the file will report the error.


def may_have_alternates(source: Source) -> bool:
    """Whether the file mentions the xhtml namespace or its prefix."""
    before = ""
    with suppress(OSError):  # The check of the file will report the error.
        for chunk in Text(source).beginning(limits.STREAM_BYTES):
            if (before := before[-4:] + chunk).rfind("xhtml") >= 0:
                return True
    return False
