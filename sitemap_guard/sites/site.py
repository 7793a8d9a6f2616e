"""Sitemaps that belong together, and the pages and robots.txt that are served with them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from .. import url
from ..hosts.response import Host, Response, after_redirects
from ..pages.folder import WebRoot
from ..results import Cause, Change
from ..scratch import Scratch
from ..settings import Settings
from ..xml.listing import Alternate
from ..xml.source import Source, digest_of
from ..xml.values import Value
from .sitemap import Absence, Sitemap

if TYPE_CHECKING:
    from ..hosts.built import BuiltSite
    from ..pages.page import Page
    from ..pages.robots import Robots


class Site(NamedTuple):
    """An index and its children, or else the sitemaps under `site-root` or in one folder."""

    sitemaps: Sequence[Sitemap]  # an index comes before its children
    is_complete: bool = True  # Every sitemap that belongs to it was found.

    def urlsets(self) -> list[Sitemap]:
        return [each for each in self.sitemaps if each.lists_pages]

    def distinct_urlsets(self) -> list[Sitemap]:
        """Leave out a stale `.gz` twin, which would hide what its plain file has lost."""
        twins = {each.source.path + ".gz" for each in self.sitemaps}
        return [each for each in self.urlsets() if each.source.path not in twins]

    def invalid(self) -> int:
        """How many entries have no valid URL."""
        return sum(each.entries - each.valid for each in self.sitemaps)

    def was_read_whole(self) -> bool:
        return self.is_complete and all(each.is_whole for each in self.sitemaps)


def hides_urls(sitemap: Sitemap) -> bool:
    """Whether a part of it or a child is unread, or its URLs all have a wrong start."""
    absences = {entry.absence for entry in sitemap.index_entries}
    if absences & {Absence.UNREACHABLE, Absence.MISSING}:
        return True
    may_be_on_disk = Absence.ELSEWHERE in absences and not sitemap.settings.site_root
    has_none_valid = bool(sitemap.entries) and not sitemap.valid
    return not sitemap.is_whole or may_be_on_disk or has_none_valid


class Loss(NamedTuple):
    """The URLs that a site of the earlier state had, and has no longer."""

    sitemap: Sitemap  # its main file now
    against: str
    before: int
    gone: int
    now_invalid: int = 0  # entries that are still there, but whose URL has become invalid
    example: str = ""  # A baseline holds only the number of URLs, so it can give none.

    @property
    def is_over_limit(self) -> bool:
        unexplained = self.gone - self.now_invalid  # An invalid URL has a finding of its own.
        return (
            unexplained >= 10 and unexplained * 100 > self.sitemap.settings.max_drop * self.before
        )


class UncheckedSite(NamedTuple):
    """A site whose pages were asked for, and of which none could be checked."""

    top: Sitemap
    reason: str
    cause: Cause | None


class Project(NamedTuple):
    """All the sites of a run."""

    sites: Sequence[Site]
    scratch: Scratch
    is_excluded: Callable[[str], bool]
    skipped: Mapping[str, str] = {}  # why each file was skipped, by its name
    why_incomplete: Sequence[str] = ()  # why the run exits with 2
    deployments: Sequence["Deployment"] = ()  # once the files have been read
    change: Change | None = None  # since the earlier state
    losses: Sequence[Loss] = ()
    # These are each site's main file and its earlier URLs that answer 404. They can be read once.
    removed_pages: Sequence[tuple[Sitemap, Iterator[str]]] = ()
    unchecked_sites: Sequence[UncheckedSite] = ()

    def sitemaps(self) -> list[Sitemap]:
        return [each for site in self.sites for each in site.sitemaps]

    def reported(self) -> list[Sitemap]:
        return [each for each in self.sitemaps() if each.reported]

    def unanswered_in_robots(self) -> list[str]:
        """List the sitemaps that robots.txt names, and that may exist but could not be fetched."""
        lines = (
            x for each in self.deployments if each.robots for x in each.robots.unreachable.items()
        )
        return [url.comparable(address) for address, x in lines if x.status not in (404, 410)]

    def host_may_serve(self, index: Sitemap, child: str) -> bool:
        """Whether the host may answer for the URL of an index's child that has no file."""
        root = index.settings.site_root
        served = (x for x in self.deployments if x.web_root and x.web_root.folder.path == root)
        return any(each.answers_without_file(child) for each in served)

    def has_all_urls(self) -> bool:
        """Whether it lists some URL, and no fault of a sitemap can have hidden others."""
        files = [
            x
            for x in self.sitemaps()
            if (x.reported or x.unreachable) and x.contents.kind != "feed"
        ]
        is_broken = any(map(hides_urls, files)) or self.unanswered_in_robots()
        return not is_broken and any(each.valid for each in files if each.lists_pages)

    def digests(self) -> dict[str, bytes]:
        """Take each reported file's digest, so that a repair can leave one that changes later."""
        digests = {}
        for sitemap in self.sitemaps():
            if sitemap.reported and not sitemap.source.is_temporary:
                with suppress(OSError):  # Checking the file will say why it cannot be read.
                    digests[sitemap.name] = digest_of(sitemap.source.path)
        return digests


class OtherFile(NamedTuple):
    """A file that gets a finding, but is no sitemap of the run."""

    source: Source
    settings: Settings


class RobotsFile(NamedTuple):
    source: Source
    settings: Settings
    origin: str
    content: "Robots"
    named: frozenset[str] = frozenset()  # the keys on its Sitemap: lines, without .gz
    other_mirrors: frozenset[str] = frozenset()  # the other mirrors that serve this same file
    lines_were_requested: bool = False  # The sitemaps that are not on disk were fetched.
    unreachable: Mapping[str, Response] = {}  # by the value of a Sitemap: line
    failure: Response | None = None  # the server failed, so the content is empty


class Deployment(NamedTuple):
    """The reported sitemaps that share a mirror, a folder of pages and a robots.txt."""

    sitemaps: Sequence[Sitemap]
    is_listed: Callable[[str], bool]  # whether they list a key's page, with any ending
    web_root: WebRoot | None = None
    robots: RobotsFile | None = None
    built: "BuiltSite | None" = None  # with check-pages, or where the host has rules
    hosts: str = ""  # the names of the possible hosts, each with the file that points to it
    not_checked: Sequence[str] = ()
    live: Host | None = None  # with --online
    is_preview: bool = False  # `live` is a preview, and not the mirror itself.

    def answers_without_file(self, address: str) -> bool:
        """Whether a rule or code of the host's may give a sitemap for a URL that has no file."""
        if not (self.built and (first := self.built.get(address))):
            return False
        last = after_redirects(first, self.built)
        return last is None or not last.is_no_sitemap

    def key_of(self, sitemap: Sitemap) -> str | None:
        """Give the key of a sitemap's public URL, inferred from its pages if no mirror is set."""
        return sitemap.key or (self.web_root and self.web_root.key_of(sitemap.source.path))

    def is_in_robots(self, sitemap: Sitemap) -> bool:
        key = (self.key_of(sitemap) or "").removesuffix(".gz")
        return bool(self.robots and key in self.robots.named)


class ListedPage(NamedTuple):
    """An entry, and what its URL answers."""

    loc: Value
    entry: Value
    key: str  # without the URL's fragment
    alternates: Sequence[Alternate]  # in the sitemap; none if one of them is not valid
    response: Response
    html: "Page"  # its title, canonicals and so on; empty unless the answer is 200
    home: str  # the key of the site's home page
    host: Host  # the host that gave the answer
    is_listed: Callable[[str], bool]  # as in a Deployment


class Version(NamedTuple):
    """All that a site's entries say about one URL."""

    links: frozenset[str]  # the keys of its alternates
    reported: bool
    has_unknown_links: bool  # one of its alternates is not valid


class LinkedEntry(NamedTuple):
    """An entry with alternates, among the other entries of its site."""

    entry: Value
    key: str
    alternates: Sequence[Alternate]  # one for each other URL, with a language's code if it has one
    version_at: Callable[[str], Version | None]  # None for a key that is not listed
    site_was_read_whole: bool
    host: Host | None = None  # if pages are checked
