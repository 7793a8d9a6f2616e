"""The settings that the files on disk show, for `--init`."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from .. import limits, url
from ..loading.mounts import base_of_pages, first_origin, page_keys
from ..model.site import Site
from ..model.sitemap import Sitemap
from ..reading.folder import Folder
from ..rules.urls import is_file_path, is_placeholder


class Guess(NamedTuple):
    mirror: str | None = None
    root: str = ""
    has_pages: bool = False
    style: str = "consistent"
    files: tuple[str, ...] = ()

    def is_other_site_than(self, main: "Guess") -> bool:
        return bool(self.mirror and main.mirror and not self.mirror.startswith(main.mirror))


def guesses(sites: Sequence[Site]) -> list[Guess]:
    """One for each site, the likeliest to be the built one first."""
    found = [_guess(members) for site in sites for members in _by_origin(site)]
    return sorted(found, key=lambda x: (not x.has_pages, not x.mirror, x.root.count(os.sep)))


def _by_origin(site: Site) -> Iterator[list[Sitemap]]:
    """With no index, one folder may serve several domains."""
    parts: dict[str | None, list[Sitemap]] = {}
    for member in site.sitemaps:
        origin = None if site.sitemaps[0].is_index else first_origin([member])
        parts.setdefault(origin, []).append(member)
    return iter(parts.values())


def _guess(members: list[Sitemap]) -> Guess:
    files = tuple(each.source.path for each in members)
    origin = first_origin(members)
    if origin is None or is_placeholder(origin):
        return Guess(root=os.path.dirname(files[0]), files=files)
    base, folder = _served_at(members, origin)
    keys = islice(page_keys(members), limits.SITEMAP_ENTRIES)
    paths = [key.removeprefix(base) for key in keys if key.startswith(base)]
    sample = paths[:: len(paths) // 200 + 1]
    has_pages = 2 * sum(folder.page(path) is not None for path in sample) > len(sample)
    slashed = {path.endswith("/") for path in paths if path and not is_file_path(path)}
    style = "consistent"
    if len(slashed) == 1:
        style = "always" if True in slashed else "never"
    return Guess(base, folder.path, has_pages, style, files)


def _served_at(members: list[Sitemap], origin: str) -> tuple[str, Folder]:
    """The site's base URL and its folder."""
    top = members[0]
    root = os.path.dirname(top.source.path)
    proven = base_of_pages(members, origin, Folder(root))
    base = proven or url.folder_of(top.key or origin + "/")
    # A sitemap in public/ru/ that is served at /ru/ belongs to the site in public/.
    while url.path_of(base).endswith(f"/{os.path.basename(root)}/"):
        if proven and not Folder(os.path.dirname(root)).page(""):
            break
        base, root = url.folder_of(base[:-1]), os.path.dirname(root)
    return base, Folder(root)
