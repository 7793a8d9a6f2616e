"""A site, its files, and where their findings go."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from .. import url
from ..checking.examine import Outcome
from ..checking.findings import FileFindings, Options, no_url
from ..checking.rules.listing import Listing, listings
from ..checking.rules.rule import Fault
from ..model.settings import Settings
from ..paths import as_text, relative
from ..reading.folder import Folder
from ..reading.source import Source


class Mount(NamedTuple):
    """A folder on disk, and the URL that it is served at: a key that ends in a slash."""

    base: str
    folder: Folder

    def path_of(self, key: str) -> str | None:
        """What follows the base in a key's path."""
        path = url.bare(key)
        return path[len(self.base) :] if (path + "/").startswith(self.base) else None

    def file(self, key: str) -> str | None:
        path = self.path_of(key)
        return None if path is None else self.folder.file(path)

    def key_of(self, file: str) -> str:
        path = as_text(relative(file, self.folder.path))
        return self.base + path.replace("%", "%25").replace("?", "%3F").replace("#", "%23")


def best_base(keys: Iterable[str], exists: Callable[[str], object]) -> str | None:
    """The base under which most of the paths exist; in a tie, the shortest."""
    found: Counter[str] = Counter()
    for key in keys:
        end = len(url.origin_of(key)) + 1
        for _ in range(10):
            found[key[:end]] += bool(exists(key[end:]))
            if not (end := key.find("/", end) + 1):
                break
    return min(+found, key=lambda base: (-found[base], len(base)), default=None)


class Child(NamedTuple):
    """One entry of an index. With no sitemap and no trouble, its file is excluded."""

    ordinal: int
    url: str
    sitemap: "Sitemap | None"
    trouble: str | None = None  # one of the two below, or why it could not be fetched


MISSING = "missing"  # from the disk
ELSEWHERE = "elsewhere"  # we cannot tell where on disk it would be


class Sitemap:
    """A file in the run. robots.txt is one too, without an outcome."""

    __slots__ = (
        "address",
        "children",
        "in_robots",
        "may_have_lost_child",
        "mirror",
        "named",
        "outcome",
        "parent",
        "reported",
        "settings",
        "site",
        "source",
    )

    def __init__(self, source: Source, settings: Settings) -> None:
        self.source, self.settings = source, settings
        self.named = False  # on the command line, or found by the search
        self.reported = False  # or else it is read only for what it says about the others
        self.mirror = url.origin_of(settings.primary_mirror) if settings.primary_mirror else None
        self.address: str | None = None  # the key of its own URL
        self.parent: Sitemap | None = None
        self.in_robots = False  # a Sitemap: line names it
        self.may_have_lost_child = False  # it does not list a named sitemap beside or below it
        self.children: tuple[Child, ...] = ()
        self.site: Site | None = None
        self.outcome: Outcome | None = None

    def set_parent(self, parent: "Sitemap", address: str) -> None:
        """An index lists this file at `address`, and so tells its own URL and its mirror."""
        self.parent, self.address = parent, url.key(address)
        if self.address and not self.settings.primary_mirror:
            self.mirror = url.origin_of(self.address)

    @property
    def lists_pages(self) -> bool:
        return self.outcome is not None and self.outcome.kind in ("urlset", "text")

    @property
    def is_index(self) -> bool:
        return self.outcome is not None and self.outcome.kind == "sitemapindex"

    @property
    def listed(self) -> int:
        return self.outcome.listed if self.outcome else 0

    def listings(self) -> Iterator[Listing]:
        return listings(self.outcome.ledger) if self.outcome else iter(())


def first_origin(files: list[Sitemap]) -> str | None:
    return next(filter(None, (each.outcome.origin for each in files if each.outcome)), None)


def all_origins(files: list[Sitemap]) -> set[str]:
    return {origin for each in files if each.outcome for origin in each.outcome.origins}


def page_keys(files: list[Sitemap]) -> Iterator[str]:
    """Of every listed page, without the query."""
    everything = (rows for each in files if each.lists_pages for rows in each.listings())
    return (url.bare(key) for rows in everything for key in rows.keys)


def base_of_pages(files: list[Sitemap], origin: str, folder: Folder) -> str | None:
    """The URL that a folder is served at, to judge by the listed pages that it holds."""
    ours = [key for key in islice(page_keys(files), 1000) if key.startswith(origin + "/")]
    # Any URL that ends in a slash would "find" the top index.html, so that proves nothing.
    base = best_base(ours, lambda path: path and folder.page(path))
    return base if base and all((key + "/").startswith(base) for key in ours) else None


class Site:
    def __init__(self) -> None:
        self.members: list[Sitemap] = []  # an index comes before its children
        self.complete = True  # no sitemap of it is out of reach

    def add(self, sitemap: Sitemap) -> None:
        sitemap.site = self
        self.members.append(sitemap)

    def absorb(self, other: "Site") -> "Site":
        self.complete &= other.complete
        for member in other.members:
            self.add(member)
        return self

    def urlsets(self) -> list[Sitemap]:
        return [member for member in self.members if member.lists_pages]

    def was_read_whole(self) -> bool:
        return self.complete and all(each.outcome and each.outcome.whole for each in self.members)


class Record:
    """Takes the site-wide rules' faults, and their word on what they could not check."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.findings: dict[str, FileFindings] = {}  # by the file's name
        self.not_checked: dict[str, None] = {}

    def add(self, sitemap: Sitemap, fault: Fault, rows: Listing | None = None) -> None:
        """With `rows`, the fault's places are theirs; otherwise they are ordinals."""
        if fault.cells:
            collector = self.collector(sitemap)
            collector.add(fault, rows.first if rows else 0, rows.url_at if rows else no_url)

    def collector(self, sitemap: Sitemap) -> FileFindings:
        source = sitemap.source
        if source.name not in self.findings:
            self.findings[source.name] = FileFindings(source, sitemap.settings, self.options)
        return self.findings[source.name]

    def skip(self, what: str) -> None:
        self.not_checked[what] = None
