"""Give the findings their lines and columns, and put the report together."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import merge
from itertools import groupby, islice
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from .. import limits
from ..engine.files import Checked
from ..engine.findings import FileFindings, StoredFinding, by_file, total
from ..paths import as_text
from ..results import Change, Count, File, Finding, Report, Skipped, SyncStep, UncheckedPages
from ..rules.catalog import RULES
from ..rules.rule import ERROR
from ..scratch import Repeatable, Scratch, SpillList, in_order
from ..sentences import say
from ..sites.site import Project
from ..url import is_url, mask
from ..xml.document import open_document
from ..xml.locator import located
from ..xml.source import Source
from ..xml.values import OFFSET
from .faults import Faults
from .plain_rules import NOT_LISTED, can_lose_entry

if TYPE_CHECKING:
    from ..engine.advice import Advice
    from ..hosts.live import Web
    from .causes import Causes

_LONGEST_TEXT = 4096
_Hide = Callable[[str], str]
_Located = tuple[tuple[int, int], StoredFinding]  # with its line and column


class _SpilledFindings(Sequence[Finding]):
    """A report's findings, kept on disk. They can be read until the run's scratch is closed."""

    def __init__(self, scratch: Scratch) -> None:
        self._rows, self._length = SpillList[tuple[Any, ...]](scratch, 4 * limits.MIB), 0

    def keep(self, findings: Iterator[Finding], limit: int) -> Iterator[Finding]:
        """Pass one file's findings on, and keep the first `limit` of each rule."""
        seen: Counter[str] = Counter()
        for finding in findings:
            seen[finding.rule] += 1
            if not limit or seen[finding.rule] <= limit:
                self._rows.append(finding.as_row())
                self._length += 1
            yield finding

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Finding]:
        return map(Finding.from_row, self._rows)

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]


class _PageCount:
    """Count the entries that have a finding of some kind. An entry's findings are neighbours."""

    def __init__(self, project: Project, is_counted: Callable[[str, str], bool]) -> None:
        self._is_counted = is_counted  # It is given a rule and its level.
        self._entries = {x.name: x.entries for x in project.reported() if x.lists_pages}
        self.total = 0

    def count(self, parts: list[FileFindings], located: Iterator[_Located]) -> Iterator[_Located]:
        """Pass one file's findings on. One finding may stand for many of its URLs."""
        rules = {rule for part in parts for rule in part.counts}
        counted = {x for x in rules if self._is_counted(x, RULES[x].level_in(parts[0].settings))}
        count, previous = 0, ""
        for each in located:
            finding = each[1]
            if finding.rule in counted:
                if finding.url_count:
                    count += finding.url_count
                elif finding.url and finding.url != previous:
                    count, previous = count + 1, finding.url
            yield each
        self.total += min(count, self._entries.get(parts[0].source.name, 0))


def build_report(
    checked: Checked, limit: int, scrub: Callable[[str], str], web: "Web | None"
) -> Report:
    """`limit` is the number of findings to list for each file and rule; 0 for all.

    `scrub` hides the secrets that a server may have echoed. With `web`, the pages that findings
    suggest are requested.
    """

    def hide(text: str) -> str:
        return mask(scrub(text))

    project = checked.project
    files = [
        File(
            _shown(each.source, hide), each.contents.kind, each.contents.entries, each.contents.size
        )
        for each in sorted(project.reported(), key=lambda each: each.name)
        if each.was_read
    ]
    by_name = sorted(by_file(checked.findings).items())
    counts = [count for _, parts in by_name for count in _counts(parts, hide)]
    findings, faults = _SpilledFindings(project.scratch), Faults()
    with_errors = _PageCount(project, lambda _rule, level: level == ERROR)
    at_risk = _PageCount(project, lambda rule, _level: can_lose_entry(rule))
    if by_name:
        from ..engine.advice import Advice
        from .causes import Causes

        causes = Causes()
        advice = Advice(project, web, checked.record.is_sampled)
        for _, parts in by_name:
            located = with_errors.count(parts, _in_order(parts, project.scratch))
            advised = _with_advice(at_risk.count(parts, located), parts[0].source, advice, limit)
            found = _findings_of(parts, advised, causes, hide)
            faults.add_file(findings.keep(found, limit), total(part.counts for part in parts))
    pages = checked.record.pages.total(project)
    pages = pages._replace(unchecked=[x._replace(reason=hide(x.reason)) for x in pages.unchecked])
    return Report(
        files,
        [Skipped(as_text(name), why) for name, why in sorted(project.skipped.items())],
        findings,
        counts,
        not_checked=[*map(_in_words, pages.unchecked), *map(hide, checked.not_checked)],
        pages=pages,
        why_incomplete=list(map(hide, project.why_incomplete)),
        change=project.change and _hidden(project.change, hide),
        faults=faults.result(),
        sites=list(map(hide, _home_pages(project))),
        pages_with_errors=with_errors.total,
        pages_at_risk=at_risk.total + sum(x.total for x in counts if x.rule in NOT_LISTED),
        is_live=any(x.online or is_url(x.name) for x in project.reported()),
        listed_urls=Repeatable(lambda: map(scrub, _listed_urls(project))),
        has_all_urls=project.has_all_urls(),
    )


def _listed_urls(project: Project) -> Iterator[str]:
    from .urls import distinct_urls

    return iter(distinct_urls(project))


def _home_pages(project: Project) -> list[str]:
    homes = (x.settings.primary_mirror or (x.origin and x.origin + "/") for x in project.reported())
    return list(dict.fromkeys(filter(None, homes)))


def _in_words(pages: UncheckedPages) -> str:
    count, reason, cause = pages
    if cause:
        return say(
            "{count:,} {count:page|pages}, because of {path}:{line}. {reason}",
            count=count,
            reason=reason,
            **cause._asdict(),
        )
    return say("{count:,} {count:page|pages}. {reason}", count=count, reason=reason)


def _hidden(change: Change, hide: _Hide) -> Change:
    return change._replace(
        against=hide(change.against),
        added_examples=list(map(hide, change.added_examples)),
        removed_examples=list(map(hide, change.removed_examples)),
        added_urls=Repeatable(lambda: map(hide, change.added_urls)),
        removed_urls=Repeatable(lambda: map(hide, change.removed_urls)),
    )


def shown_steps(rows: Iterable[tuple[Any, ...]], scrub: Callable[[str], str]) -> Iterable[SyncStep]:
    def hide(text: str) -> str:
        return mask(scrub(text))

    def shown(step: SyncStep) -> SyncStep:
        old, new = _safe(step.url or "", hide), _safe(step.new_url or "", hide)
        return step._replace(path=as_text(step.path), url=old, new_url=new)

    return Repeatable(lambda: (shown(SyncStep._make(row)) for row in rows))


def _shown(source: Source, hide: _Hide) -> str:
    return hide(source.name) if source.is_temporary else as_text(source.name)


def _counts(parts: list[FileFindings], hide: _Hide) -> Iterator[Count]:
    path, repairable = _shown(parts[0].source, hide), total(part.repairable for part in parts)
    for rule, count in sorted(total(part.counts for part in parts).items()):
        yield Count(path, rule, RULES[rule].level_in(parts[0].settings), count, repairable[rule])


def _findings_of(
    parts: list[FileFindings],
    advised: Iterator[tuple[_Located, str]],
    causes: "Causes",
    hide: _Hide,
) -> Iterator[Finding]:
    source, settings, path = parts[0].source, parts[0].settings, _shown(parts[0].source, hide)
    rules = [RULES[rule] for part in parts for rule in part.counts]
    levels = {rule.id: rule.level_in(settings) for rule in rules}
    helps = {rule.id: causes.help(rule, source) for rule in rules}
    for ((line, column), each), suggestion in advised:
        yield Finding(
            each.rule,
            levels[each.rule],
            path,
            line,
            column,
            _safe(each.message, hide) or "",
            _safe(each.url, hide),
            _safe(suggestion, hide),
            _safe(each.found, hide),
            each.repairable,
            causes.of(each, source, line, settings),
            helps[each.rule],
        )


def _in_order(parts: list[FileFindings], scratch: Scratch) -> Iterator[_Located]:
    """Give one file's findings by their position, their rule and their message."""
    streams = (_in_position_order(parts, is_offset, scratch) for is_offset in (False, True))
    for _, alike in groupby(merge(*streams, key=itemgetter(0)), key=itemgetter(0)):
        yield from sorted(alike, key=lambda each: (each[1].rule, each[1].message))


def _with_advice(
    located: Iterator[_Located], source: Source, advice: "Advice", limit: int
) -> Iterator[tuple[_Located, str]]:
    """Pair each finding with its vetted suggestion. One that will not be shown gets none."""
    seen: Counter[str] = Counter()

    def if_shown(finding: StoredFinding) -> StoredFinding:
        seen[finding.rule] += 1
        is_shown = seen[finding.rule] <= limit or finding.cause_path
        return finding if is_shown else finding._replace(suggestion="")

    while block := list(islice(located, 2000)):
        findings = [if_shown(finding) if limit else finding for _, finding in block]
        yield from zip(block, advice.suggestions(source.name, findings), strict=True)


def _in_position_order(
    parts: list[FileFindings], is_offset: bool, scratch: Scratch
) -> Iterator[_Located]:
    """Locate either the findings whose place is an offset, or those whose place is an element."""
    rows = (tuple(x) for part in parts for x in part if (x.part == OFFSET) == is_offset)
    findings = map(StoredFinding._make, in_order(rows, scratch))
    places = ((each.place, each) for each in findings)
    return located(places, is_offset, lambda: open_document(parts[0].source).pieces())


def _safe(text: str | None, hide: _Hide) -> str | None:
    """Mask a text's secrets and bound its length. Bytes that were not valid become U+FFFD."""
    if not text:
        return None
    text = hide(text[: 2 * _LONGEST_TEXT])[:_LONGEST_TEXT]
    return (
        text if text.isascii() else text.encode(errors="surrogateescape").decode(errors="replace")
    )
