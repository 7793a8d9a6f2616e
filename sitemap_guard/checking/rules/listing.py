"""Compare a file's URLs with one another, and write down what the site-wide rules need of them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple

from ... import limits, url
from ...scratch import SpillFile
from .batch import Batch
from .context import File
from .origins import difference, on_mirror
from .rule import ERROR, GOOGLE_SITEMAPS, PROTOCOL, WARNING, Column, Fault, Rule

DUPLICATE = Rule(
    "url-duplicate",
    WARNING,
    "A URL is listed twice in the file, or again but for its final slash",
    "It wastes room, and the two entries may disagree.",
    GOOGLE_SITEMAPS,
    bad="https://example.uz/tea/\nhttps://example.uz/tea/",
    good="https://example.uz/tea/\nhttps://example.uz/coffee/",
)
MIRROR_MIXED = Rule(
    "mirror-mixed",
    ERROR,
    "The file has several origins, and no mirror is known",
    "A sitemap may list only its own origin. The commonest is taken for the right one.",
    PROTOCOL,
    bad="https://example.uz/\nhttps://example.uz/tea/\nhttp://example.uz/coffee/",
    good="https://example.uz/\nhttps://example.uz/tea/\nhttps://example.uz/coffee/",
    help="Set primary-mirror to the right origin, and list any others you own in verified-origins.",
)

_MEDIA = ("image:image", "video:video", "news:news")
_DUPLICATE = DUPLICATE.says("URL is listed earlier in this file, with or without its final slash")


class Listing(NamedTuple):
    """The sound URLs of one batch, a row each. Places count from the ordinal `first`."""

    first: int
    places: Sequence[int]  # of each `loc`
    entries: Sequence[int]  # the place of its entry
    urls: Sequence[str]
    keys: Sequence[str]
    compared: int  # the rows from this one on are past the 50,000th entry
    repeats: Sequence[int]  # the rows reported as url-duplicate
    media: Sequence[int] = ()  # the rows with an image, a video or news
    doubtful: Sequence[int] = ()  # the rows with a link that is not usable
    link_rows: Sequence[int] = ()
    link_places: Sequence[int] = ()
    link_codes: Sequence[str] = ()
    link_hrefs: Sequence[str] = ()
    link_keys: Sequence[str] = ()

    def column(self, rows: Sequence[int] | None = None) -> Column:
        if rows is None:
            return Column(self.places, self.urls)
        return Column([self.places[row] for row in rows], [self.urls[row] for row in rows])

    def links(self, row: int) -> slice:
        """Where a row's links are in the `link_` lists."""
        return slice(bisect_left(self.link_rows, row), bisect_right(self.link_rows, row))

    def url_at(self, place: int) -> str:
        return self.urls[bisect_right(self.entries, place) - 1]


def listings(ledger: SpillFile) -> Iterator[Listing]:
    return map(Listing._make, ledger)


def compare(batch: Batch) -> tuple[Listing, Fault]:
    file, (locs, keys) = batch.file, batch.locs.keyed
    surplus = batch.first_surplus
    compared = len(locs) if surplus is None else bisect_left(locs.places, surplus)
    for urls in batch.locs.sound if file.entries < limits.SITEMAP_ENTRIES else ():
        if urls.origin:
            paths = "\0".join(urls.paths) if urls.has("?", "#") else urls.joined
            file.origins[urls.origin] += len(urls.cells)
            file.tally["slashed"] += (slashed := (paths + "\0").count("/\0"))
            file.tally["unslashed"] += len(urls.cells) - slashed
    rows = _listing(batch, compared, _repeats(keys[:compared], file.seen))
    return rows, _DUPLICATE.on(rows.column(rows.repeats))


def _repeats(keys: Sequence[str], seen: set[int]) -> list[int]:
    """The rows seen before, with or without their final slash. Only hashes are kept."""
    hashes = [hash(_stem(key) if "?" in key else key.removesuffix("/")) for key in keys]
    new = set(hashes)
    if len(new) == len(keys) and seen.isdisjoint(new):
        seen |= new
        return []
    repeats = []
    for row, digest in enumerate(hashes):
        if digest in seen:
            repeats.append(row)
        seen.add(digest)
    return repeats


def _stem(key: str) -> str:
    return key.replace("/?", "?", 1) if key[key.index("?") - 1] == "/" else key


def _listing(batch: Batch, compared: int, repeats: list[int]) -> Listing:
    locs, keys = batch.locs.keyed
    entries = batch.entries_of(locs.places)
    rows = Listing(
        batch.run.first, list(locs.places), list(entries), locs.values, keys, compared, repeats
    )
    if batch.names.isdisjoint((*_MEDIA, "xhtml:link")):
        return rows
    row_of = {entry: row for row, entry in enumerate(entries)}
    with_media = [starts for layout, starts in batch.layouts if layout.fields.keys() & _MEDIA]
    versions = batch.versions
    usable = [entry in row_of for entry in versions.entries]
    return rows._replace(
        media=[row_of[entry] for starts in with_media for entry in starts if entry in row_of],
        doubtful=[row_of[entry] for entry in versions.doubtful if entry in row_of],
        link_rows=[row_of[entry] for entry in compress(versions.entries, usable)],
        link_places=list(compress(versions.hrefs.places, usable)),
        link_codes=list(compress(versions.codes, usable)),
        link_hrefs=list(compress(versions.hrefs.values, usable)),
        link_keys=list(compress(versions.keys, usable)),
    )


def main_origin(file: File) -> str | None:
    """The mirror; failing that the commonest origin, and in a tie the first."""
    own = [origin for origin in file.origins if origin not in file.settings.verified_origins]
    return file.mirror or max(own or file.origins, key=file.origins.__getitem__, default=None)


def mixed_origins(file: File, ledger: SpillFile) -> Iterator[tuple[Listing, Fault]]:
    main = main_origin(file)
    if file.mirror or main is None or len(file.origins) < 2:
        return
    allowed = tuple(origin + "/" for origin in (main, *file.settings.verified_origins))
    verdict = MIRROR_MIXED.says(
        lambda address: f"URL {difference(url.normal_origin(url.origin_of(address)), main)}",
        suggest=partial(on_mirror, mirror=main),
    )
    for listing in listings(ledger):
        strays = [
            row < listing.compared and not key.startswith(allowed)
            for row, key in enumerate(listing.keys)
        ]
        yield listing, verdict.on(listing.column().select(strays))
