"""Count a file's faults, and keep the few that will be listed."""

from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

from ..reading.locator import Place
from ..reading.source import Source
from ..rules.context import level_of
from ..rules.rule import OFF, OFFSET, Column, Fault
from ..scratch import Scratch, Tape
from ..settings import Settings

UrlAt = Callable[[int], str | None]
# The ordinal or offset; the column's part; the old and new value; the rule that it follows, if any.
Edit = tuple[int, str, str, str, str]


class Options(NamedTuple):
    scratch: Scratch
    limit: int = 0  # findings listed for each rule; 0 for all
    room: int = 1 << 20  # bytes that one tape may hold in memory
    repairing: bool = False  # record every edit
    remembering: bool = False  # record every finding's rule and URL, for a baseline
    baseline: str | None = None  # the path of one: its findings are dropped

    def tape(self) -> Tape:
        return Tape(self.scratch, self.room)


class Listed(NamedTuple):
    place: Place
    message: str
    url: str | None
    found: str
    suggestion: str | None
    repairable: bool


class Findings:
    """Each dictionary is by rule id."""

    __slots__ = ("counts", "edits", "listed", "memory", "repairable", "root_edits")

    def __init__(self, options: Options) -> None:
        self.counts: dict[str, int] = {}
        self.repairable: dict[str, int] = {}
        self.listed: dict[str, list[Listed]] = {}
        self.edits = options.tape() if options.repairing else None
        self.root_edits: tuple[Edit, ...] = ()  # apart, since they can turn up at any time
        self.memory = options.tape() if options.remembering else None


def no_url(_place: int) -> None:
    return None


class Collector:
    def __init__(
        self, findings: Findings, source: Source, settings: Settings, options: Options
    ) -> None:
        self.findings = findings
        self._source, self._settings, self._options = source, settings, options
        self._edits: list[Edit] = []

    def add(self, fault: Fault, first: int = 0, url_at: UrlAt = no_url) -> None:
        """The fault's places count from the ordinal `first`, and are what `url_at` takes."""
        verdict, cells = fault.verdict, fault.cells
        rule, findings = verdict.rule.id, self.findings
        if not cells or level_of(verdict.rule, self._settings) == OFF:
            return
        if not fault.follows:
            cells = self._unmuted(rule, cells, url_at)
            if not cells:
                return
            findings.counts[rule] = findings.counts.get(rule, 0) + len(cells)
            if verdict.certain:
                findings.repairable[rule] = findings.repairable.get(rule, 0) + len(cells)
            if findings.memory is not None:
                findings.memory.append((rule, list(set(map(url_at, cells.places)))))
            else:
                self._list(fault._replace(cells=cells), first, url_at)
        if verdict.certain and self._options.repairing:
            edited = cells if fault.edited is None else fault.edited
            part, follows = edited.part, rule if fault.follows else ""
            first = 0 if part == OFFSET else first
            suggest = verdict.suggestion_for
            self._edits += [
                (first + place, part, old, suggest(old) or "", follows) for place, old in edited
            ]

    def _unmuted(self, rule: str, cells: Column, url_at: UrlAt) -> Column:
        ignore, baseline = self._settings.ignore, self._options.baseline
        if ignore.items:
            cells = cells.select([not ignore.match(rule, url_at(place)) for place in cells.places])
        if baseline:
            from .baseline import are_new

            cells = cells.select(are_new(baseline, rule, map(url_at, cells.places), self._source))
        return cells

    def _list(self, fault: Fault, first: int, url_at: UrlAt) -> None:
        verdict, cells, limit = fault.verdict, fault.cells, self._options.limit
        listed = self.findings.listed.setdefault(verdict.rule.id, [])
        is_element = cells.part != OFFSET
        for number, value in cells:
            place = Place(first + number if is_element else number, is_element)
            if limit and len(listed) >= limit and place >= listed[-1].place:
                break
            message, suggestion = verdict.message_for(value), verdict.suggestion_for(value)
            listed.append(
                Listed(place, message, url_at(number), value[:5000], suggestion, verdict.certain)
            )
            if limit and len(listed) >= limit:
                listed.sort(key=itemgetter(0))
                del listed[limit:]

    def flush(self) -> None:
        """Store the edits so far. Those to come must lie later in the file, or on the root."""
        if self._edits and self.findings.edits is not None:
            edits, self._edits = sorted(self._edits, key=itemgetter(0)), []
            on_elements = [edit for edit in edits if edit[1] != OFFSET]
            self.findings.root_edits += tuple(edit for edit in on_elements if edit[0] == 0)
            in_text = [edit for edit in edits if edit[1] == OFFSET]
            self.findings.edits.append((in_text, [edit for edit in on_elements if edit[0]]))
