"""Write down a file's usable URLs, a listing for each batch."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import compress

from .. import limits
from ..model.batch import Batch
from ..model.listing import Listing
from ..model.url_group import UrlGroup
from ..model.values import Column
from ..rules.url_lists import repeated_rows

_MEDIA = frozenset(("image:image", "video:video", "news:news"))


class Lister:
    """Entries past the protocol's limit are not compared with others, so that memory is bounded."""

    def __init__(self) -> None:
        self.entries = 0
        self.first_surplus: int | None = None
        self.origins: Counter[str] = Counter()
        self.slashed = 0
        self._seen: set[int] = set()

    def listing(self, batch: Batch, locs: list[UrlGroup], alternates: list[UrlGroup]) -> Listing:
        """The groups hold the batch's usable URLs."""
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
        entries = list(batch.entries_of(column.places))
        repeats = repeated_rows(keys[:compared], self._seen)
        listing = Listing(list(column.places), entries, column.values, keys, compared, repeats)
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


def _keyed(groups: list[UrlGroup]) -> tuple[Column, Sequence[str]]:
    """The URLs that have a key, in the file's order, and their keys."""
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
    codes, entries, (hrefs, keys) = batch.link_codes, batch.link_entries, _keyed(groups)
    row_of = {entry: row for row, entry in enumerate(listing.entries)}
    doubtful: set[int] = set()
    if len(hrefs) < len(codes) or "" in codes.values or len(row_of) < len(batch.entry_places):
        key_at = dict(zip(hrefs.places, keys, strict=True))
        usable = [bool(code) and place in key_at for place, code in codes]
        doubtful = {
            entry for entry, is_usable in zip(entries, usable, strict=True) if not is_usable
        }
        kept = [x and entry in row_of for entry, x in zip(entries, usable, strict=True)]
        codes, hrefs = codes.select(kept), batch.link_hrefs.select(kept)
        entries, keys = list(compress(entries, kept)), [key_at[place] for place in hrefs.places]
    return listing._replace(
        doubtful=[row_of[entry] for entry in doubtful if entry in row_of],
        link_rows=list(map(row_of.__getitem__, entries)),
        link_places=list(hrefs.places),
        link_codes=codes.values,
        link_hrefs=hrefs.values,
        link_keys=keys,
    )
