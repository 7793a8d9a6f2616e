"""Write down a file's valid URLs, a listing for each batch."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat

from .. import limits, url
from ..xml.batch import Batch, starts_among
from ..xml.listing import Listing
from ..xml.url_group import UrlGroup
from ..xml.values import Column

_MEDIA = frozenset(("image:image", "video:video", "news:news"))


class Lister:
    """Makes one file's listings. To bound memory, only its first 50,000 entries are compared."""

    def __init__(self) -> None:
        self.entries = 0
        self.first_surplus: int | None = None
        self.origins: Counter[str] = Counter()
        self.slashed = 0
        self._seen: set[int] = set()

    def listing(self, batch: Batch, locs: list[UrlGroup], alternates: list[UrlGroup]) -> Listing:
        """Make a batch's listing from the groups of its valid URLs."""
        room = limits.SITEMAP_ENTRIES - self.entries
        self.entries += len(batch.entry_places)
        if 0 <= room < len(batch.entry_places):
            self.first_surplus = batch.entry_places[room]
        if room > 0:
            self._count(locs)
        column, keys = _keyed(locs)
        compared = len(column)
        if self.first_surplus is not None:
            compared = bisect_left(column.places, self.first_surplus)
        entries = batch.entries_of(column.places)
        repeats = _repeated_rows(keys[:compared], self._seen)
        listing = Listing(column.places, entries, column.values, keys, compared, repeats)
        if not batch.names.isdisjoint(_MEDIA):
            listing = _with_media(listing, batch)
        return (
            _with_alternates(listing, batch, alternates) if "xhtml:link" in batch.names else listing
        )

    def _count(self, groups: list[UrlGroup]) -> None:
        for urls in groups:
            if urls.origin:
                paths = "\0".join(urls.paths) if urls.has("?", "#") else urls.joined
                self.origins[urls.origin] += len(urls.column)
                self.slashed += (paths + "\0").count("/\0")


def _repeated_rows(keys: Sequence[str], seen: set[int]) -> list[int]:
    """Find the rows whose page was listed before. `seen` holds the hashes of those pages."""
    hashes = list(map(hash, _without_indexes(keys)))
    if seen.isdisjoint(hashes):
        expected = len(seen) + len(hashes)
        seen.update(hashes)
        if len(seen) == expected:
            return []
        seen.difference_update(hashes)
    repeats = []
    for row, digest in enumerate(hashes):
        if digest in seen:
            repeats.append(row)
        seen.add(digest)
    return repeats


def _without_indexes(keys: Sequence[str]) -> Iterable[str]:
    """Apply `url.without_index` to each key. For speed, it is called only where it is needed."""
    joined = "\0".join(keys)
    if joined.rfind("/index.") >= 0:
        return map(url.without_index, keys)
    if "?" not in joined:
        return map(str.removesuffix, keys, repeat("/"))
    return [url.without_index(key) if "/?" in key or key[-1] == "/" else key for key in keys]


def _keyed(groups: list[UrlGroup]) -> tuple[Column, Sequence[str]]:
    """Give the URLs that have a key, in the file's order, and their keys."""
    groups = [urls for urls in groups if urls.origin]
    if len(groups) == 1 and not groups[0].has("\ufffd"):
        return groups[0].column, groups[0].keys
    rows = sorted(
        (place, address, key)
        for urls in groups
        for (place, address), key in zip(urls.column, urls.keys, strict=True)
        if "\ufffd" not in address
    )
    places, addresses, keys = map(list, zip(*rows, strict=True)) if rows else ([], [], [])
    return Column(places, addresses), keys


def _with_media(listing: Listing, batch: Batch) -> Listing:
    entries = {
        place
        for layout, starts in batch.layouts
        if layout.fields.keys() & _MEDIA
        for place in starts
    }
    return listing._replace(media=[row for row, x in enumerate(listing.entries) if x in entries])


def _with_alternates(listing: Listing, batch: Batch, groups: list[UrlGroup]) -> Listing:
    """Add the valid alternates of the valid entries. Usually that is all of them."""
    codes, starts, (hrefs, keys) = batch.links.codes, batch.link_starts, _keyed(groups)
    unknown_links = set()
    are_all_rows = len(listing.entries) == len(batch.entry_places)
    if not are_all_rows or len(hrefs) < len(codes) or "" in codes.values:
        key_at = dict(zip(hrefs.places, keys, strict=True))
        row_of = {entry: row for row, entry in enumerate(listing.entries)}
        kept = []
        for entry, (place, code) in zip(batch.entries_of(codes.places), codes, strict=True):
            is_valid = bool(code) and place in key_at
            kept.append(is_valid and entry in row_of)
            if not is_valid and entry in row_of:
                unknown_links.add(row_of[entry])
        codes, hrefs = codes.select(kept), batch.links.hrefs.select(kept)
        starts = starts_among(hrefs.places, listing.entries)
        keys = [key_at[place] for place in hrefs.places]
    return listing._replace(
        unknown_links=list(unknown_links),
        link_starts=starts,
        link_places=list(hrefs.places),
        link_codes=codes.values,
        link_hrefs=hrefs.values,
        link_keys=keys,
    )
