"""Count each file's findings, and store those that will be listed or repaired."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from typing import NamedTuple

from .. import limits
from ..rules.needs import Basis
from ..rules.rule import Rule
from ..rules.scopes import NotChecked, Problem, text_for
from ..scratch import Scratch, SpillFile, SpillList
from ..settings import Settings
from ..sites.site import OtherFile, RobotsFile
from ..sites.sitemap import Sitemap
from ..xml.source import Source
from ..xml.values import WHOLE_FILE, Column, UrlAt, Value
from .record import Record

_LONGEST_VALUE = 5000


class StoredFinding(NamedTuple):
    """A finding as it is kept on disk. A missing text is empty, and it sorts by its place."""

    place: int
    rule: str
    message: str
    url: str
    found: str
    suggestion: str
    repairable: bool
    part: str  # as in a Value
    edit_place: int  # the repair puts `suggestion` in the place of `old` there
    old: str
    cause_path: str  # absolute, and perhaps of a built copy
    cause_line: int
    basis: str  # the value of a Basis
    leads_to: str  # this and the next are as in a Problem
    url_count: int


class Storage(NamedTuple):
    scratch: Scratch
    limit: int = 0  # how many findings to keep of each rule in a file; 0 keeps all
    room: int = limits.MIB  # bytes that one spill file may hold in memory

    def spill_file(self) -> SpillFile:
        return SpillFile(self.scratch, self.room)


class FileFindings:
    """What one step of a run has found in one file."""

    __slots__ = (
        "_firsts",
        "_rows",
        "_storage",
        "counts",
        "ignored",
        "repairable",
        "settings",
        "source",
    )

    def __init__(self, source: Source, settings: Settings, storage: Storage) -> None:
        self.source, self.settings, self._storage = source, settings, storage
        self.counts: dict[str, int] = {}
        self.repairable: dict[str, int] = {}
        self.ignored = 0  # the findings that the config's `ignore` has left out
        self._rows: SpillList[tuple[object, ...]] = SpillList(storage.scratch, storage.room)
        self._firsts: dict[str, list[int]] = {}  # With a limit, these are each rule's first places.

    def __iter__(self) -> Iterator[StoredFinding]:
        return map(StoredFinding._make, self._rows)

    def add(
        self,
        rule: Rule,
        basis: Basis,
        problem: Problem,
        given: Value | Column,
        url_at: UrlAt | None = None,
    ) -> None:
        """Record a problem, by default at `given`. `url_at` is a fallback for entries' URLs."""
        at = given if problem.at is None else problem.at
        if isinstance(at, Value):
            is_plain = not (problem.cause or self.settings.ignore.items)
            if is_plain and self._is_past_limit(rule.id, at.place):
                self._count(rule.id, 1, problem.repair is not None)
                return
            at = Column(
                [at.place], [at.text], at.part, None if at.url is None else _constant(at.url)
            )
        if not at or not rule.is_on(self.settings):
            return
        url_at = at.url_at or url_at or _constant(None)
        if (ignore := self.settings.ignore).items:
            is_kept = [not ignore.match(rule.id, url_at(place)) for place in at.places]
            self.ignored += is_kept.count(False)
            at = at.select(is_kept)
        self._count(rule.id, len(at), problem.repair is not None)
        # Those with a cause are all kept, since each cause is reported with its own count.
        if needed := at if problem.cause else self._within_limit(rule.id, at):
            self._rows.extend(_rows(rule, basis, problem, needed, url_at))

    def _count(self, rule: str, count: int, repairable: bool) -> None:
        if count:
            self.counts[rule] = self.counts.get(rule, 0) + count
            if repairable:
                self.repairable[rule] = self.repairable.get(rule, 0) + count

    def _is_past_limit(self, rule: str, place: int) -> bool:
        firsts = self._firsts.get(rule)
        return firsts is not None and len(firsts) == self._storage.limit and place > firsts[-1]

    def _within_limit(self, rule: str, column: Column) -> Column | None:
        """Keep the values that are among the rule's first so far. Problems come in any order."""
        limit = self._storage.limit
        if not (limit and column):
            return column
        if self._is_past_limit(rule, column.places[0]):
            return None
        places = column.places[:limit]
        firsts = self._firsts[rule] = sorted([*self._firsts.get(rule, ()), *places])[:limit]
        count = sum(place <= firsts[-1] for place in places)
        return Column(places[:count], column.values[:count], column.part)

    def where(self, is_kept: Callable[[StoredFinding], bool]) -> "FileFindings":
        kept = FileFindings(self.source, self.settings, self._storage)
        for finding in filter(is_kept, self):
            kept._count(finding.rule, 1, finding.repairable)
            kept._rows.append(tuple(finding))
        return kept


class SiteFindings:
    """What the rules on several files have found, and what they could not check."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self.by_name: dict[str, FileFindings] = {}
        self.not_checked: dict[str, None] = {}  # a set in order
        self.confirmed: list[FileFindings] = []  # a preview's noindex findings, once proved true
        self.record = Record(storage.scratch)
        self.reached = ""  # a sentence on how far the checks got, in case they are cut short

    def __iter__(self) -> Iterator[FileFindings]:
        return iter([*self.by_name.values(), *self.confirmed])

    def of(self, file: Sitemap | RobotsFile | OtherFile) -> FileFindings:
        if file.source.name not in self.by_name:
            self.by_name[file.source.name] = FileFindings(file.source, file.settings, self._storage)
        return self.by_name[file.source.name]

    def apart(self) -> "SiteFindings":
        """Make a place for findings that may yet prove false."""
        return SiteFindings(self._storage)

    def add(self, rule: Rule, basis: Basis, results: Iterable[Problem | NotChecked]) -> None:
        for result in results:
            if isinstance(result, NotChecked):
                self.skip(result.what)
            else:
                assert result.file, f"a problem of {rule.id} must name its file"
                self.of(result.file).add(rule, basis, result, WHOLE_FILE)

    def skip(self, *what: str) -> None:
        self.not_checked.update(dict.fromkeys(what))


def _constant(address: str | None) -> UrlAt:
    return lambda _place: address or None


def _rows(
    rule: Rule, basis: Basis, problem: Problem, at: Column, url_at: UrlAt
) -> Iterator[tuple[object, ...]]:
    """Give each StoredFinding as a plain tuple, which is quick to make and to spill."""
    edit, is_repair = problem.edit, problem.repair is not None
    suggestion = problem.repair if is_repair else problem.suggest
    olds = [edit.text] if edit else at.values
    return zip(
        at.places,
        repeat(rule.id),
        [text_for(problem.message, value) for value in at.values],
        [url_at(place) or "" for place in at.places],
        [value[:_LONGEST_VALUE] for value in at.values],
        [text_for(suggestion, value) for value in at.values],
        repeat(is_repair),
        repeat(edit.part if edit else at.part),
        [edit.place] if edit else at.places,
        olds if is_repair else repeat(""),
        *map(repeat, problem.cause or ("", 0)),
        repeat(basis.value),
        repeat(problem.leads_to),
        repeat(problem.url_count),
    )


def by_file(findings: Iterable[FileFindings]) -> dict[str, list[FileFindings]]:
    """Group the findings by the name of their file, and leave out the files that have none."""
    grouped: dict[str, list[FileFindings]] = {}
    for each in findings:
        if each.counts:
            grouped.setdefault(each.source.name, []).append(each)
    return grouped


def total(counts: Iterable[dict[str, int]]) -> Counter[str]:
    return sum(map(Counter, counts), Counter[str]())
