"""Turn repairable findings into edits, and make links follow the pages that move."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .. import url
from ..catalog import RULES
from ..checking.findings import NO_EDIT, FileFindings, StoredFinding
from ..checking.rules.rule import OFFSET
from ..reading.document import open_document
from ..reading.source import Source
from ..scratch import Scratch, SpillFile, database, in_order
from .splicing import Edit, Segment, segments


class Plan(NamedTuple):
    """The repair of one file."""

    source: Source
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
        document = open_document(self.source)
        return segments(document, map(Edit._make, in_text), map(Edit._make, on_elements))

    def _edits(self, in_text: bool) -> Iterator[tuple[int, str, bool, str, str]]:
        for each in self.repairs():
            if (each.part == OFFSET) == in_text and each.edit_place != NO_EDIT:
                yield each.edit_place, each.part, True, each.old, each.suggestion
        if self.links and not in_text:
            for block in self.links:
                yield from block


def following(
    moves: Iterable[StoredFinding], links: dict[str, SpillFile], scratch: Scratch
) -> dict[str, SpillFile]:
    """For each file with a link to a page that moves, the edits that keep its group whole."""
    edits: dict[str, SpillFile] = {}
    if not links:
        return edits
    with database() as connection:
        connection.execute("CREATE TABLE move (old INTEGER PRIMARY KEY, new)")
        rows = ((hash(url.comparable(each.old)), each.suggestion) for each in moves)
        if not connection.executemany("INSERT OR IGNORE INTO move VALUES (?, ?)", rows).rowcount:
            return edits
        for name, tape in links.items():
            for block in tape:
                query = "SELECT new FROM move WHERE old = ?"
                found = [
                    (place, "href", False, href, new)
                    for place, href in block
                    for (new,) in connection.execute(query, (hash(url.comparable(href)),))
                ]
                if found:
                    edits.setdefault(name, SpillFile(scratch, 0)).append(found)
    return edits
