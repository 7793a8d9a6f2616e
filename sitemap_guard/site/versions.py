"""The rules that compare language versions across entries and files."""

import marshal
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from .. import url
from ..checking.rules.extensions import GOOGLE_HREFLANG
from ..checking.rules.hreflang import entry, tidy_code
from ..checking.rules.listing import Listing
from ..checking.rules.rule import ERROR, WARNING, Column, Rule, Verdict
from ..scratch import database
from .model import Record, Site, Sitemap, all_origins

_PAIR = ("ru /ru/", "uz /uz/")
_TRIO = (*_PAIR, "en /en/")
_SOUND = entry("/ru/", *_PAIR) + entry("/uz/", *_PAIR)

NO_RETURN = Rule(
    "hreflang-no-return",
    ERROR,
    "A page links to a language version that does not link back",
    "Google ignores a pair of versions unless each names the other.",
    GOOGLE_HREFLANG,
    bad=entry("/ru/", *_PAIR) + entry("/uz/", "uz /uz/"),
    good=_SOUND,
)
INCOMPLETE = Rule(
    "hreflang-incomplete",
    WARNING,
    "An entry lacks a language version that its other versions have",
    "Every version should list all the others.",
    GOOGLE_HREFLANG,
    bad=entry("/ru/", *_TRIO) + entry("/uz/", *_PAIR) + entry("/en/", "ru /ru/", "en /en/"),
    good=entry("/ru/", *_TRIO) + entry("/uz/", *_TRIO) + entry("/en/", *_TRIO),
)
UNLISTED = Rule(
    "hreflang-unlisted",
    WARNING,
    "A language version on the same origin is in none of the site's sitemaps",
    "Without an entry of its own, it cannot link back. Reported only when all sitemaps were read.",
    GOOGLE_HREFLANG,
    bad=entry("/ru/", *_PAIR),
    good=_SOUND,
)
_NO_RETURN = NO_RETURN.says("This language version does not link back")
_UNLISTED = UNLISTED.says("This language version is in none of the site's sitemaps")
_SCALES = 4096
_Cell = tuple[int, str]


class _Page(NamedTuple):
    """All that the site's entries say about one URL."""

    links: frozenset[str]
    reported: bool
    doubtful: bool


def check(site: Site, record: Record) -> None:
    files = site.urlsets()
    linking = [each for each in files if each.outcome and each.outcome.has_versions]
    if not linking:
        return
    uneven = _uneven_scales(linking, all_origins(files))
    if not uneven:
        return
    whole = site.was_read_whole()
    if not whole:
        record.skip("language versions in sitemaps that were not read")
    with database() as connection:
        connection.execute("CREATE TABLE entry (page INTEGER, reported, doubtful, links)")
        for sitemap in files:
            for rows in sitemap.listings():
                connection.executemany(
                    "INSERT INTO entry VALUES (?, ?, ?, ?)", _entries(sitemap, rows)
                )
        connection.execute("CREATE INDEX by_page ON entry (page)")

        @lru_cache(maxsize=2048)
        def page(key: str) -> _Page | None:
            found = connection.execute(
                "SELECT * FROM entry WHERE page = ?", (hash(key),)
            ).fetchall()
            links = frozenset().union(*(marshal.loads(each[3]) for each in found))
            return (
                _Page(links, any(each[1] for each in found), any(each[2] for each in found))
                if found
                else None
            )

        for sitemap in linking:
            for rows in sitemap.listings():
                faults: defaultdict[Verdict, list[_Cell]] = defaultdict(list)
                for row, links in _groups(rows):
                    if hash(links) % _SCALES in uneven:
                        for verdict, cell in _faults(sitemap, rows, row, page, whole):
                            faults[verdict].append(cell)
                for verdict, cells in faults.items():
                    places, values = zip(*cells, strict=True)
                    record.add(sitemap, verdict.on(Column(places, values)), rows)


def _groups(rows: Listing) -> Iterator[tuple[int, frozenset[str]]]:
    start = 0
    for row, run in groupby(rows.link_rows):
        end = start + len(list(run))
        if row < rows.compared:
            yield row, frozenset(rows.link_keys[start:end])
        start = end


def _uneven_scales(files: list[Sitemap], origins: set[str]) -> set[int]:
    """Find where to look closer, without remembering any entry.

    A group is sound when each of its members lists the same set. Each entry then puts its own hash,
    times the number of members, on one side of a scale, and all members' hashes on the other. Over
    a sound group the two sides cancel out.
    """
    scales: defaultdict[int, int] = defaultdict(int)
    for sitemap in files:
        for rows in sitemap.listings():
            weights: dict[frozenset[str], tuple[int, int, int]] = {}
            for row, links in _groups(rows):
                if links not in weights:
                    members = [hash(key) for key in links if key[: key.find("/", 8)] in origins]
                    weights[links] = hash(links), len(members), sum(members)
                group, size, total = weights[links]
                scales[group % _SCALES] += group * (size * hash(rows.keys[row]) - total)
    return {scale for scale, tilt in scales.items() if tilt}


def _entries(sitemap: Sitemap, rows: Listing) -> Iterator[tuple[int, bool, bool, bytes]]:
    links, doubtful = dict(_groups(rows)), set(rows.doubtful)
    for row, key in enumerate(rows.keys[: rows.compared]):
        yield hash(key), sitemap.reported, row in doubtful, marshal.dumps(tuple(links.get(row, ())))


def _faults(
    sitemap: Sitemap, rows: Listing, row: int, page: Callable[[str], _Page | None], whole: bool
) -> Iterator[tuple[Verdict, _Cell]]:
    own, span = rows.keys[row], rows.links(row)
    this, home = page(own), url.origin_of(own) + "/"
    assert this
    links = range(span.start, span.stop)
    first_links = {rows.link_keys[link]: link for link in reversed(links)}
    versions = {rows.link_keys[link] for link in links if not _is_default(rows.link_codes[link])}
    lacking: set[str] = set()
    for key, link in sorted(first_links.items(), key=itemgetter(1)):
        other = page(key)
        if key == own or not (sitemap.reported or (other and other.reported)):
            continue
        if other and own in other.links:
            lacking |= other.links - this.links
            continue
        cell, is_version = (rows.link_places[link], rows.link_hrefs[link]), key in versions
        if other is None and whole and is_version and key.startswith(home):
            yield _UNLISTED, cell
        elif other and not other.doubtful and (other.links or is_version):
            yield _NO_RETURN, cell
    lacking = {key for key in lacking - {own} if not ((third := page(key)) and own in third.links)}
    if lacking and not this.doubtful:
        message = f"The entry lacks a version that the others list: {url.from_key(min(lacking))}"
        yield INCOMPLETE.says(message), (rows.entries[row], rows.urls[row])


@lru_cache(maxsize=256)
def _is_default(code: str) -> bool:
    return tidy_code(code).lower() == "x-default"
