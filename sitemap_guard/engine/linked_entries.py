"""Find the entries whose alternates may disagree with another entry's, in flat memory."""

import marshal
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from ..scratch import database
from ..sites.site import LinkedEntry, Site, Version
from ..sites.sitemap import Sitemap
from ..xml.listing import Alternate, Listing

_BUCKETS = 4096
_NO_LINKS: frozenset[str] = frozenset()


def entries_to_compare(site: Site) -> Iterator[tuple[Sitemap, LinkedEntry]]:
    files = site.urlsets()
    linking = [each for each in files if each.contents.has_alternates]
    if not linking:
        return
    origins = {origin for each in files for origin in each.contents.origins}
    if not (buckets := _unbalanced_buckets(linking, origins)):
        return
    is_whole = site.was_read_whole()
    with database() as connection:
        connection.execute("CREATE TABLE entry (key INTEGER, reported, unknown_links, links)")
        for sitemap in files:
            connection.executemany("INSERT INTO entry VALUES (?, ?, ?, ?)", _rows(sitemap))
        cursor = connection.execute("CREATE INDEX by_key ON entry (key)")

        @lru_cache(maxsize=2048)
        def version_at(key: str) -> Version | None:
            query = "SELECT reported, unknown_links, links FROM entry WHERE key = ?"
            if not (rows := cursor.execute(query, (hash(key),)).fetchall()):
                return None
            links, reported, unknown_links = _NO_LINKS, False, False
            for is_reported, are_unknown, packed in rows:
                links = links.union(marshal.loads(packed))
                reported, unknown_links = reported or is_reported, unknown_links or are_unknown
            return Version(links, reported, unknown_links)

        for sitemap in linking:
            for listing in sitemap.listings():
                for row, links in _groups(listing):
                    if hash(links) % _BUCKETS not in buckets:
                        continue
                    alternates = _other_alternates(listing, row)
                    if not sitemap.reported:  # then only its links to a reported file matter
                        alternates = [
                            x for x in alternates if (other := version_at(x.key)) and other.reported
                        ]
                    entry, key = listing.entry(row), listing.keys[row]
                    yield sitemap, LinkedEntry(entry, key, alternates, version_at, is_whole)


def _groups(listing: Listing) -> Iterator[tuple[int, frozenset[str]]]:
    """Yield each row that has alternates, with the set of their keys."""
    return ((row, frozenset(keys)) for row, keys in listing.links() if row < listing.compared)


def _unbalanced_buckets(files: list[Sitemap], origins: set[str]) -> set[int]:
    """Find the hash buckets where alternates may disagree, storing no entry. Keep this fast.

    A group is sound when each of its members lists the same set. To the bucket of its set, each
    entry adds its own hash times the number of members, and takes away all members' hashes. Over a
    sound group that comes to nothing.
    """
    sums: defaultdict[int, int] = defaultdict(int)
    for sitemap in files:
        for listing in sitemap.listings():
            own: defaultdict[frozenset[str], list[str]] = defaultdict(list)
            for row, links in _groups(listing):
                own[links].append(listing.keys[row])
            for links, keys in own.items():
                members = [key for key in links if key[: key.find("/", 8)] in origins]
                rest = len(members) * sum(map(hash, keys)) - len(keys) * sum(map(hash, members))
                if rest:
                    sums[hash(links) % _BUCKETS] += hash(links) * rest
    return {bucket for bucket, rest in sums.items() if rest}


def _rows(sitemap: Sitemap) -> Iterator[tuple[int, int, int, bytearray]]:
    """For speed, use `int` and `bytearray`: sqlite3 seeks an adapter for `bool` and `bytes`."""
    for listing in sitemap.listings():
        links, unknown_links = dict(_groups(listing)), set(listing.unknown_links)
        for row, key in enumerate(listing.keys[: listing.compared]):
            packed = bytearray(marshal.dumps(tuple(links.get(row, ()))))
            yield hash(key), int(sitemap.reported), int(row in unknown_links), packed


def _other_alternates(listing: Listing, row: int) -> list[Alternate]:
    """List one link for each other URL. A language's code is preferred to x-default."""
    own = listing.keys[row]
    by_key: dict[str, Alternate] = {}
    for alternate in listing.alternates(row):
        key = alternate.key
        if key in by_key and by_key[key].is_default:
            by_key[key] = by_key[key]._replace(code=alternate.code)
        elif key != own and key not in by_key:
            by_key[key] = alternate
    return list(by_key.values())
