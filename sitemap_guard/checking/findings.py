"""Count a file's findings, and store those that will be listed or repaired."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from ..model.settings import Settings
from ..reading.source import Source
from ..scratch import Scratch, SpillFile
from .rules.context import level_of
from .rules.rule import OFF, OFFSET, Column, Fault

UrlAt = Callable[[int], str | None]
NO_EDIT = -1


class Options(NamedTuple):
    scratch: Scratch
    limit: int = 0  # findings that are needed of each rule in a file; 0 for all
    room: int = 1 << 20  # bytes that one tape may hold in memory
    repairing: bool = False

    def tape(self) -> SpillFile:
        return SpillFile(self.scratch, self.room)


class StoredFinding(NamedTuple):
    """A finding that has no line and column yet. What it lacks is an empty string."""

    place: int  # an element's ordinal, or with the part OFFSET an offset in the text
    rule: str
    message: str
    url: str
    found: str
    suggestion: str
    repairable: bool
    part: str  # the attribute that holds the value, or OFFSET; empty for an element's text
    edit_place: int  # the repair puts `suggestion` in the place of `old` there
    old: str


def no_url(_place: int) -> None:
    return None


class FileFindings:
    """What one step of a run has found in one file."""

    __slots__ = ("_options", "_stored", "_tape", "counts", "repairable", "settings", "source")

    def __init__(self, source: Source, settings: Settings, options: Options) -> None:
        self.source, self.settings, self._options = source, settings, options
        self.counts: Counter[str] = Counter()
        self.repairable: Counter[str] = Counter()
        self._tape = options.tape()
        self._stored: dict[str, list[int]] = {}  # under a limit: each rule's first places

    def __iter__(self) -> Iterator[StoredFinding]:
        for block in self._tape:
            yield from map(StoredFinding._make, block)

    def add(self, fault: Fault, first: int = 0, url_at: UrlAt = no_url) -> None:
        """The fault's places count from the ordinal `first`, and are what `url_at` takes."""
        verdict, cells, ignore = fault.verdict, fault.cells, self.settings.ignore
        rule = verdict.rule.id
        if not cells or level_of(verdict.rule, self.settings) == OFF:
            return
        if ignore.items:
            cells = cells.select([not ignore.match(rule, url_at(place)) for place in cells.places])
        first = 0 if cells.part == OFFSET else first
        self.counts += {rule: len(cells)}
        if verdict.certain:
            self.repairable += {rule: len(cells)}
        cells = self._within_limit(rule, cells, first)
        if not cells:
            return
        edited = cells if fault.edited is None else fault.edited
        rows = zip(
            [first + place for place in cells.places],
            repeat(rule),
            map(verdict.message_for, cells.values),
            [url_at(place) or "" for place in cells.places],
            [value[:5000] for value in cells.values],
            [verdict.suggestion_for(value) or "" for value in cells.values],
            repeat(verdict.certain),
            repeat(edited.part),
            [first + place for place in edited.places] or [NO_EDIT],
            (edited.values or [""]) if verdict.certain else repeat(""),
        )
        self._tape.append(list(rows))

    def _within_limit(self, rule: str, cells: Column, first: int) -> Column:
        """The cells that are among the rule's first so far. Faults come in any order."""
        limit = self._options.limit
        if not limit:
            return cells
        places = [first + place for place in cells.places[:limit]]
        stored = self._stored[rule] = sorted(self._stored.get(rule, []) + places)[:limit]
        count = sum(place <= stored[-1] for place in places)
        return Column(cells.places[:count], cells.values[:count], cells.part)

    def where(self, is_kept: Callable[[StoredFinding], bool]) -> "FileFindings":
        kept = FileFindings(self.source, self.settings, self._options)
        for block in self._tape:
            rows = list(filter(is_kept, map(StoredFinding._make, block)))
            kept.counts.update(row.rule for row in rows)
            kept.repairable.update(row.rule for row in rows if row.repairable)
            kept._tape.append(list(map(tuple, rows)))
        return kept


def by_path(findings: Sequence[FileFindings]) -> dict[str, list[FileFindings]]:
    """Under the name that the user knows each file by."""
    grouped: dict[str, list[FileFindings]] = {}
    for each in findings:
        if each.counts:
            grouped.setdefault(each.source.name, []).append(each)
    return grouped
