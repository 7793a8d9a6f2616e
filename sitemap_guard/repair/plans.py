"""Plan a site's repair: which files may be written, and which edits each of them gets."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from .. import url
from ..engine.findings import FileFindings
from ..model.batch import Batch, OtherRootError, read_batches
from ..model.finding import NO_EDIT, StoredFinding
from ..model.site import Site
from ..model.sitemap import Sitemap
from ..model.values import OFFSET
from ..paths import ancestors
from ..reading.document import open_document
from ..reading.source import StopError, are_twins
from ..rules.catalog import RULES
from ..scratch import Scratch, SpillFile, database, in_order
from .splicing import Edit, Segment, segments

if TYPE_CHECKING:
    from sqlite3 import Connection


class Plan(NamedTuple):
    """The repair of one file."""

    sitemap: Sitemap
    findings: list[FileFindings]
    held: frozenset[int] = frozenset()  # the elements that stay, since their repair does harm
    links: SpillFile | None = None  # the edits of links whose page moves

    def repairs(self) -> Iterator[StoredFinding]:
        for part in self.findings:
            for each in part:
                is_held = each.part != OFFSET and each.edit_place in self.held
                if each.repairable and not is_held:
                    yield each

    def moves(self) -> Iterator[StoredFinding]:
        """The repairs that make an entry's URL another URL."""
        if any(RULES[rule].moves for part in self.findings for rule in part.repairable):
            yield from (each for each in self.repairs() if RULES[each.rule].moves)

    def segments(self, scratch: Scratch) -> Iterator[Segment]:
        in_text = in_order(self._edits(in_text=True), scratch)
        on_elements = in_order(self._edits(in_text=False), scratch)
        document = open_document(self.sitemap.source)
        return segments(document, map(Edit._make, in_text), map(Edit._make, on_elements))

    def _edits(self, in_text: bool) -> Iterator[tuple[int, str, bool, str, str]]:
        for each in self.repairs():
            if (each.part == OFFSET) == in_text and each.edit_place != NO_EDIT:
                yield each.edit_place, each.part, True, each.old, each.suggestion
        if self.links and not in_text:
            for block in self.links:
                yield from block


class SitePlan(NamedTuple):
    plans: dict[str, Plan]
    refusals: dict[str, str]  # why a file with something to repair is left


def plan_site(
    site: Site, own: Mapping[str, Plan], objections: Mapping[str, str], scratch: Scratch
) -> SitePlan:
    """Each mapping is by the file's name. `own` has every file's own repairs."""
    plans, refusals = {}, {}
    for sitemap in site.sitemaps:
        if plan := own.get(sitemap.name):
            if not (objection := objections.get(sitemap.name)):
                plans[sitemap.name] = plan
            elif sitemap.reported and any(plan.repairs()):
                refusals[sitemap.name] = objection
    links = _following_links(site, plans.values(), scratch)
    if stuck := next((name for name in links if name not in plans), None):
        links = {}
        for name in [name for name, plan in plans.items() if any(plan.moves())]:
            del plans[name]
            refusals[name] = (
                f"its URLs would change, but not the links to them in {stuck}; "
                "repair the site's files together"
            )
    needed = {
        name: plan._replace(links=links.get(name))
        for name, plan in plans.items()
        if name in links or any(plan.repairs())
    }
    return SitePlan(needed, refusals)


def _following_links(site: Site, plans: Iterable[Plan], scratch: Scratch) -> dict[str, SpillFile]:
    """For each file with a link to a page that moves, the edits that keep its group whole."""
    linking = [each for each in site.sitemaps if each.contents and each.contents.has_alternates]
    if not linking:
        return {}
    moves = ((hash(url.comparable(x.old)), x.suggestion) for plan in plans for x in plan.moves())
    with database() as connection:
        connection.execute("CREATE TABLE move (old INTEGER PRIMARY KEY, new)")
        if not connection.executemany("INSERT OR IGNORE INTO move VALUES (?, ?)", moves).rowcount:
            return {}
        edits = {each.name: _link_edits(each, connection, scratch) for each in linking}
    return {name: spill for name, spill in edits.items() if spill}


def _link_edits(sitemap: Sitemap, moves: "Connection", scratch: Scratch) -> SpillFile:
    def collect(batches: Iterator[Batch]) -> SpillFile:
        spill, query = SpillFile(scratch, 0), "SELECT new FROM move WHERE old = ?"
        with suppress(StopError, OtherRootError):
            for batch in batches:
                if edits := [
                    tuple(Edit(place, "href", is_own=False, old=href, new=new))
                    for place, href in batch.link_hrefs
                    for (new,) in moves.execute(query, (hash(url.comparable(href)),))
                ]:
                    spill.append(edits)
        return spill

    return read_batches(open_document(sitemap.source), collect)


def objection_to(sitemap: Sitemap) -> str | None:
    """Why `--fix` may not write a file that has been read."""
    path = sitemap.source.path
    if sitemap.source.spooled:
        return "it is not a file on disk"
    if not sitemap.named:
        return "only its index was named; name this file too"
    if not sitemap.is_whole:
        return "reading it stopped; mend that by hand first"
    if sitemap.contents and sitemap.contents.first_invalid_byte is not None:
        return "it holds bytes that are not valid in its encoding"
    # A link at the very top is the machine's own, as /tmp is on macOS.
    if any(map(os.path.islink, list(ancestors(path))[:-2] or [path])):
        return "it is reached through a link"
    if os.path.islink(_other_name(path)) and (twin := twin_of(path)):
        return f"its twin {os.path.basename(twin)} is a link"
    return None


def twin_of(path: str) -> str | None:
    """The identical file, packed or not, that is to be kept identical."""
    other = _other_name(path)
    return other if os.path.isfile(other) and are_twins(path.removesuffix(".gz")) else None


def _other_name(path: str) -> str:
    return path.removesuffix(".gz") if path.endswith(".gz") else path + ".gz"
