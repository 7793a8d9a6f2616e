"""Find sitemaps by their names."""

import os
import re
from typing import NamedTuple

from ..paths import is_inside, names_in, repository_root
from .document import open_document
from .source import Source

# The hooks' `files` pattern is this one; a test keeps them equal.
SITEMAP_NAME = r"(?i)(^|/)([^/]*sitemap[^/]*|(sitemaps?|__sitemap__)/[^/]+)\.(xml|txt)(\.gz)?$"
HTML_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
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


def reason_to_skip(source: Source, is_served: bool = False) -> str | None:
    """Why a search would pass a file over. XML that is served as it is gets no such excuse."""
    try:
        document = open_document(source)
        if document.is_prose():
            return "foreign"
        if is_served:
            return None
        if document.is_template():
            return "template"
        return "foreign" if document.is_foreign() else None
    except OSError:
        return None  # checking it will say why
