"""Choose the sitemap for each unlisted page, and date the page."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from time import time
from typing import NamedTuple

from ... import limits, url
from ...sites.site import Deployment
from ...sites.sitemap import Sitemap
from ...xml.batch import Batch, read_batches
from ...xml.dates import is_sound
from ...xml.document import open_document
from ...xml.source import StopError
from .verdicts import home_of


class Addition(NamedTuple):
    address: str
    rule: str
    date: str = ""


def already_named(addresses: Sequence[str], deployment: Deployment) -> set[str]:
    """Find those of the URLs whose path is already in some `loc`.

    The XML is read again, because listings leave out invalid URLs and an entry's second `loc`.
    """
    top = deployment.sitemaps[0]
    base = url.path_of(home_of(top, deployment))

    def path_in_site(address: str) -> str:
        path = url.one_page(url.rooted(url.path_of(address))) + "/"
        return path.removeprefix(base).strip("/")

    def collect(batches: Iterator[Batch]) -> None:
        with suppress(StopError):
            for batch in batches:
                locs = (x for x in batch.parsed.elements if x.tag.rpartition("}")[2] == "loc")
                texts = (x for each in locs if (x := (each.text or "").strip()))
                own = (each for each in texts if not each.startswith(others))
                found.update(wanted.intersection(map(path_in_site, own)))

    others = tuple(f"{each}/" for each in top.settings.verified_origins if each != top.origin)
    wanted, found = set(map(path_in_site, addresses)), set[str]()
    for sitemap in (each for each in deployment.sitemaps if wanted and each.lists_pages):
        read_batches(open_document(sitemap.source), collect)
    return {each for each in addresses if path_in_site(each) in found}


def by_neighbours(addresses: Iterable[str], files: Sequence[Sitemap]) -> dict[str, list[str]]:
    """Give each URL to the file that lists most pages in the nearest folder that has any.

    The result is by the file's name. A file with room is preferred to a full one.
    """
    folders = {address: list(_folders_above(url.comparable(address))) for address in addresses}
    wanted = {folder for each in folders.values() for folder in each}
    direct, below = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for sitemap in files if len(files) > 1 else ():
        for listing in sitemap.listings():
            # A sitemap of news, videos or images is no place for a page that has none of them.
            for key in listing.keys if len(listing.media) < len(listing.keys) else ():
                for depth, folder in enumerate(_folders_above(key)):
                    if folder in wanted:
                        below[sitemap.name, folder] += 1
                        direct[sitemap.name, folder] += depth == 0

    @cache
    def best(folder: str) -> Sitemap | None:
        return max(
            (each for each in files if below[each.name, folder]),
            key=lambda x: (
                bool(direct[x.name, folder]),
                x.entries < limits.SITEMAP_ENTRIES,
                below[x.name, folder],
            ),
            default=None,
        )

    chosen: dict[str, list[str]] = {}
    for address, above in folders.items():
        sitemap = next(filter(None, map(best, above)), files[0])
        chosen.setdefault(sitemap.name, []).append(address)
    return chosen


def _folders_above(key: str) -> Iterator[str]:
    """Yield the nearest first. The home page counts as lying in its own folder."""
    origin, path = url.split(url.bare(key))
    path = path.rstrip("/") or "/"
    while path:
        path = path.rpartition("/")[0]
        yield f"{origin}{path}/"


def dates_from_git(deployment: Deployment) -> Callable[[str], str]:
    """Make a function that dates a URL by its file's last commit. git runs at its first call."""
    from ...project.git import last_changes

    built, changes = deployment.built, cache(last_changes)

    def date_of(address: str) -> str:
        dates = built and changes(built.web_root.folder.path)
        date = dates.get(built.file_of(url.page_key(address)) or "", "") if built and dates else ""
        return date if is_sound(date, time()) else ""

    return date_of
