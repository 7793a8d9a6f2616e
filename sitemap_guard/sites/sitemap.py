"""One sitemap file: what loading knows of it, and what reading it showed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from .. import limits, url
from ..hosts.response import Host, Response
from ..pages.folder import Folder
from ..scratch import Scratch, SpillFile
from ..settings import Settings
from ..xml.batch import Batch, read_batches
from ..xml.document import Document, open_document
from ..xml.listing import Listing
from ..xml.source import Source, StopError
from ..xml.values import Column, Value


class OpenSitemap(NamedTuple):
    """The file that a rule is looking at."""

    source: Source
    settings: Settings
    mirror: str | None  # an origin: configured, fetched from, or given by an index
    document: Document
    folder: Folder | None  # where its pages would be, if they are on disk
    now: float
    online: bool  # its pages will be requested
    built_at: Callable[[str], Host | None]  # gives the host that serves `site-root` at a base URL


class Contents(NamedTuple):
    kind: str  # urlset, sitemapindex, text, feed, unknown or unread
    size: int  # in bytes, unpacked
    listings: SpillFile
    entries: int = 0
    valid: int = 0  # the rows in the listings
    stop: StopError | None = None
    other_root: str | None = (
        None  # for a file that is no sitemap, its root's name; "" if it is empty
    )
    origins: Mapping[str, int] = {}  # of the valid URLs, with their counts
    slashed: int = 0  # the number of valid URLs whose path ends in a slash
    has_alternates: bool = False
    media: tuple[str, ...] = ()  # those of MEDIA_URLS that it has
    first_surplus: int | None = None  # the place of the 50,001st entry
    first_invalid_byte: int | None = None  # an offset
    newest_lastmod: str = ""  # the newest sound one, if an index lists this file
    variants: SpillFile | None = None  # listings of the URLs that have only a wrong scheme or www

    @property
    def is_whole(self) -> bool:
        """Whether every entry was read."""
        return self.kind != "unread" and self.stop is None and self.other_root is None


# A site also holds sitemaps that are not read: no rule needs them, or they cannot be read.
UNREAD = Contents("unread", 0, SpillFile(Scratch(), 0))


class Absence(Enum):
    """Why a sitemap that an index lists is not in the run."""

    MISSING = auto()  # Its file is not on disk.
    ELSEWHERE = auto()  # Where on disk it would be is not known.
    EXCLUDED = auto()
    UNREACHABLE = auto()


class IndexEntry(NamedTuple):
    place: int
    url: str
    child: str | None = None  # the name of the sitemap that it leads to
    absence: Absence | None = None
    response: Response | None = None  # for one that is unreachable

    @property
    def loc(self) -> Value:
        return Value(self.place, self.url, url=self.url)


class Sitemap(NamedTuple):
    """A sitemap that has its place in a site."""

    source: Source
    settings: Settings
    mirror: str | None = None
    key: str | None = None  # the key of its public URL
    named: bool = False  # on the command line, or found by the search or in robots.txt
    reported: bool = False  # its own faults are findings
    needed: bool = False  # it is read even if it is not reported
    in_robots: bool = False  # it was found through a Sitemap: line
    online: bool = False  # its pages will be requested
    parent: str | None = None  # the name of the index that lists it
    is_misaddressed: bool = False  # An index lists it, but under a URL that does not lead to it.
    index_entries: tuple[IndexEntry, ...] = ()
    may_have_lost_child: bool = False  # A named sitemap in or below its folder is in no index.
    unreachable: Response | None = None  # for a URL argument that did not answer 200
    contents: Contents = UNREAD

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def lists_pages(self) -> bool:
        return self.contents.kind in ("urlset", "text")

    @property
    def is_index(self) -> bool:
        return self.contents.kind == "sitemapindex"

    @property
    def is_whole(self) -> bool:
        return self.contents.is_whole

    @property
    def was_read(self) -> bool:
        return self.contents.kind != UNREAD.kind

    @property
    def was_fetched(self) -> bool:
        return self.source.is_temporary and url.is_url(self.source.name)

    @property
    def asks_for_pages(self) -> bool:
        return self.online or self.settings.opens_pages

    @property
    def entries(self) -> int:
        return self.contents.entries

    @property
    def valid(self) -> int:
        return self.contents.valid

    @property
    def origin(self) -> str | None:
        """The mirror, or else the commonest origin of its URLs."""
        return self.mirror or commonest_origin(self.contents.origins, self.settings)

    def failures(self) -> list[tuple[str, Response]]:
        """List its own URL and those of its children, where they could not be fetched."""
        own = [(self.name, self.unreachable)] if self.unreachable else []
        return own + [(each.url, each.response) for each in self.index_entries if each.response]

    def listings(self) -> Iterator[Listing]:
        return map(Listing.from_row, self.contents.listings)

    def on_mirror(self, keys: Sequence[str]) -> list[str]:
        """Correct the keys that differ from the mirror only in their scheme or `www`."""
        mirror = self.origin or ""
        home = mirror + "/"

        def corrected(key: str) -> str:
            origin, rest = url.split(key)
            is_mistake = url.is_variant(origin, mirror) and not self.settings.owns(origin, mirror)
            return mirror + rest if is_mistake else key

        return [key if key.startswith(home) else corrected(key) for key in keys]

    def variants(self) -> Iterator[Listing]:
        """Give the URLs that are not valid only because of their scheme or `www`."""
        return map(Listing.from_row, self.contents.variants or ())

    def listings_of_pages(self) -> Iterator[Listing]:
        return chain(self.listings(), self.variants())


def media_urls(sitemap: Sitemap, names: Sequence[str], scratch: Scratch) -> Iterator[Column]:
    """Give the URLs of images or videos."""
    if any(name in sitemap.contents.media for name in names):
        yield from read_texts(sitemap, names, scratch)


def read_texts(sitemap: Sitemap, names: Sequence[str], scratch: Scratch) -> Iterator[Column]:
    """Read the file again, for the texts of elements that its listings leave out."""

    def collect(batches: Iterator[Batch]) -> SpillFile:
        spill = SpillFile(scratch, limits.MIB)
        with suppress(StopError):
            for batch in batches:
                for column in (batch.texts(name) for name in names if name in batch.names):
                    entries = {place: batch.url_at(place) for place in column.places}
                    spill.append((column.values, entries))
        return spill

    for values, entries in read_batches(open_document(sitemap.source), collect):
        yield Column(list(entries), values, url_at=entries.get)


def commonest_origin(origins: Mapping[str, int], settings: Settings) -> str | None:
    """In a tie, the first one wins. A verified origin counts only if there is no other."""
    own = [origin for origin in origins if origin not in settings.verified_origins]
    return max(own or origins, key=origins.__getitem__, default=None)
