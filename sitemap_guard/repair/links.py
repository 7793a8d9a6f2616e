"""Make the links to a page follow it when its URL moves, in every site of the run."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from .. import url
from ..rules.language_versions import NO_RETURN
from ..rules.pages import REDIRECT
from ..rules.url_spelling import MIRROR_MISMATCH
from ..scratch import SpillFile, database
from ..sites.site import Project
from ..xml.batch import Batch, OtherRootError, read_batches
from ..xml.document import open_document
from ..xml.source import StopError
from .plans import Link, Plan

if TYPE_CHECKING:
    from sqlite3 import Connection


class _Page(NamedTuple):
    """A URL that a sitemap lists."""

    stem: int  # the hash of its `stem_of`
    key: int  # the hash of its key before the repair
    site: int
    file: str
    address: str  # after the repair; empty if no link should be changed to it
    place: int = 0
    rules: str = ""  # those that move it, with spaces between


def stem_of(address: str) -> str:
    """Return what stays the same when a URL moves: all but its scheme, `www` and ending."""
    whole = url.without_ending(url.comparable(address))
    return whole.partition("://")[2].removeprefix("www.")


def with_links(project: Project, plans: Mapping[str, Plan]) -> dict[str, Plan]:
    """Plan edits to the alternates and repeats of moved URLs. Each file read needs a plan."""
    linking = {name for name, plan in plans.items() if _has_links(plan)}
    if not linking or not any(map(_may_be_half_repaired, plans.values())):
        return dict(plans)
    planned = dict(plans)
    with database() as pages:
        columns = ", ".join(_Page._fields)
        pages.execute(f"CREATE TABLE page ({columns}, UNIQUE (stem, key, file, rules))")
        insert = "INSERT OR IGNORE INTO page VALUES (?, ?, ?, ?, ?, ?, ?)"
        pages.executemany(insert, _pages(project, plans))
        for number, site in enumerate(project.sites):
            own = [plans[each.name] for each in site.sitemaps if each.name in plans]
            finishes = any(map(_may_be_half_repaired, own))
            for plan in (each for each in own if each.sitemap.name in linking):
                blocks = _LinkFinder(plan, number, pages, finishes).blocks()
                planned[plan.sitemap.name] = plan._replace(link_blocks=blocks)
    return planned


def _has_links(plan: Plan) -> bool:
    return plan.sitemap.contents.has_alternates or plan.has_repairs_of(REDIRECT.id)


def _may_be_half_repaired(plan: Plan) -> bool:
    """A run that is killed between two renames leaves URLs to move, or links with no return."""
    return plan.has_moving_rules() or any(NO_RETURN.id in each.counts for each in plan.findings)


def _pages(project: Project, plans: Mapping[str, Plan]) -> Iterator[_Page]:
    """Yield the URLs of each file that move, and then all that it lists."""
    for number, site in enumerate(project.sites):
        for sitemap in site.urlsets():
            for move in plans[sitemap.name].moves():
                stem, key = hash(stem_of(move.old)), hash(url.comparable(move.old))
                rules = " ".join(move.rules)
                yield _Page(stem, key, number, sitemap.name, move.new, move.place, rules)
            for each in chain(*plans[sitemap.name].findings):
                if each.rule == MIRROR_MISMATCH.id:  # Such a URL is in no listing.
                    stem, key = hash(stem_of(each.found)), hash(url.comparable(each.found))
                    yield _Page(stem, key, number, sitemap.name, "")
            for listed in chain.from_iterable(each.keys for each in sitemap.listings()):
                address = url.from_key(listed)
                yield _Page(hash(stem_of(address)), hash(listed), number, sitemap.name, address)


class _LinkFinder(NamedTuple):
    """Finds the links of one file that have to change."""

    plan: Plan
    site: int
    pages: "Connection"
    finishes: bool  # whether links also follow a page that has moved in an earlier run

    def blocks(self) -> SpillFile:
        def collect(batches: Iterator[Batch]) -> SpillFile:
            blocks = SpillFile(self.plan.scratch, 0)
            with suppress(StopError, OtherRootError):
                for batch in batches:
                    if links := [*self._alternates(batch), *self._repeats(batch)]:
                        blocks.append(list(map(tuple, links)))
            return blocks

        return read_batches(open_document(self.plan.sitemap.source), collect)

    def _alternates(self, batch: Batch) -> Iterator[Link]:
        hrefs, name = batch.links.hrefs, self.plan.sitemap.name
        for (place, href), entry in zip(hrefs, batch.entries_of(list(hrefs.places)), strict=True):
            exact, similar = self._pages_for(href)
            # A site that lists the URL itself decides alone whether its links to it move.
            deciding = [each for each in exact if each.site == self.site] or exact
            if page := next((each for each in deciding if each.rules), None):
                cause = page.file, page.place, page.rules.split()[-1]
                yield Link(place, "href", href, page.address, entry, cause)
            elif not exact and (address := self._earlier_move(place, href, similar)):
                yield Link(place, "href", href, address, entry, (name, place, NO_RETURN.id))

    def _earlier_move(self, place: int, href: str, similar: list[_Page]) -> str | None:
        """For a link to an unlisted URL, find the one URL with its stem in another file."""
        if not self.finishes or (place, NO_RETURN.id) in self.plan.left:
            return None
        moved = {each.key for each in similar if each.rules}
        pages = [each for each in similar if each.rules or each.key not in moved]
        keys = {url.comparable(each.address) for each in pages}
        if len(keys) != 1 or url.comparable(href) in keys:
            return None
        return next((each.address for each in pages if each.file != self.plan.sitemap.name), None)

    def _repeats(self, batch: Batch) -> Iterator[Link]:
        """Make the repeats of a redirected URL follow its first entry, which has the finding."""
        if not self.plan.has_repairs_of(REDIRECT.id):
            return
        locs, name = batch.texts("loc"), self.plan.sitemap.name
        for (place, address), entry in zip(locs, batch.entries_of(locs.places), strict=True):
            exact, _ = self._pages_for(address)
            first = next((x for x in exact if x.file == name and REDIRECT.id in x.rules), None)
            if first and first.place < place:
                cause = name, first.place, REDIRECT.id
                yield Link(place, "", address, first.address, entry, cause)

    def _pages_for(self, address: str) -> tuple[list[_Page], list[_Page]]:
        """Return the listed pages that have this very URL, and all that have its stem."""
        query = "SELECT * FROM page WHERE stem = ? ORDER BY rowid"
        similar = list(map(_Page._make, self.pages.execute(query, (hash(stem_of(address)),))))
        key = hash(url.comparable(address))
        return [each for each in similar if each.key == key], similar
