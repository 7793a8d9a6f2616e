"""`--fix`: plan the repairs, draft the files, check the drafts, and rename them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from .. import url
from ..engine.files import Checked, FileResults, with_results
from ..engine.findings import FileFindings, Storage, StoredFinding, by_file, total
from ..engine.one_file import FileResult, check_file
from ..engine.sites import check_offline
from ..engine.workers import Workers
from ..errors import reason
from ..paths import relative
from ..results import Repair
from ..scratch import draft_path
from ..sites.site import Project
from ..xml.source import StopError, digest_of
from ..xml.values import OFFSET
from .diff import diff_lines
from .links import with_links
from .new_errors import NewError, identity, new_errors, to_blame
from .plans import Plan, RepairId
from .refusals import Reason, built_hosts, judge_endings, objection_to, twin_of
from .writing import replace, write_draft, write_twin

_ATTEMPTS = 10  # to find the repairs that cause new errors; after that, whole files are left

_NEW_ERROR = "repairing {count} of its values would cause {name}, so those are left"
_LINKS_STAY = (
    "{count} of its URLs would change, but not the links to them in {name}; "
    "repair the site's files together"
)
_SPLIT = Reason("{count} of its faulty values are split by comments or the like; edit them by hand")


class Repaired(NamedTuple):
    repairs: list[Repair]
    why_incomplete: list[str]
    written: FileResults  # what checking the new files gave
    moves: Iterable[tuple[str, str]]  # the old and new URL of each entry that moved in those
    still_to_make: int  # the number of repairs that were only shown


class _Draft(NamedTuple):
    plan: Plan
    path: str
    result: FileResult | None = None  # None if the draft is the same as the file
    skipped: frozenset[int] = frozenset()  # the elements whose edit could not be made
    failure: str | None = None  # why it could not be written or read


class _Moves:
    """It can be iterated any number of times, in flat memory, until the run's scratch is closed."""

    def __init__(self, drafts: Iterable[_Draft]) -> None:
        self._drafts = list(drafts)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        for draft in self._drafts:
            yield from ((x.old, x.new) for x in draft.plan.moves() if x.place not in draft.skipped)


def repair(
    checked: Checked,
    wanted: Sequence[FileFindings],
    digests: dict[str, bytes],
    workers: Workers,
    show: Callable[[str], None] | None,
) -> Repaired:
    """`wanted` are the findings to repair. With `show`, change nothing and pass it the diff."""
    with ExitStack() as cleanup:
        fix = _Fix(checked, wanted, workers, cleanup, is_dry=show is not None)
        fix.settle()
        if show:
            for name, draft in fix.drafts.items():
                for line in diff_lines(name, draft.plan.segments(set())):
                    show(line)
        else:
            fix.rename(digests)
        written = [] if show else list(fix.drafts.values())
        repairs = sorted(chain(fix.repairs(), fix.refusals()), key=lambda each: each.path)
        return Repaired(
            repairs,
            fix.why_incomplete,
            {(x.plan.sitemap.name, x.plan.sitemap.mirror): x.result for x in written if x.result},
            _Moves(written),
            sum(sum(each.by_rule.values()) for each in repairs) if show else 0,
        )


class _Fix:
    """The state of one repair. Every dictionary is by the file's name."""

    def __init__(
        self,
        checked: Checked,
        wanted: Sequence[FileFindings],
        workers: Workers,
        cleanup: ExitStack,
        is_dry: bool,
    ) -> None:
        self._checked, self._project, self._wanted = checked, checked.project, by_file(wanted)
        self._workers, self._cleanup, self._is_dry = workers, cleanup, is_dry
        self._storage = Storage(workers.scratch)
        self._sitemaps = {each.name: each for each in self._project.sitemaps() if each.was_read}
        self._hosts = built_hosts(self._project)
        self._later: defaultdict[str, list[FileFindings]] = defaultdict(list)
        # Why a whole file is left, and why each rule's repair of an element is.
        self._objections = {x: why for x, y in self._sitemaps.items() if (why := objection_to(y))}
        self._left: defaultdict[str, dict[tuple[int, str], Reason]] = defaultdict(dict)
        self._skipped: dict[str, frozenset[int]] = {}
        self._paths: dict[str, str] = {}  # of the drafts
        self._after: list[FileFindings] = []  # in the latest drafts
        self.drafts: dict[str, _Draft] = {}
        self.why_incomplete: list[str] = []

    def settle(self) -> None:
        """Draft and check until the drafts have nothing more to repair, and no new error."""
        for name, findings in self._wanted.items():
            self._leave_unsafe_moves(name, findings)
        attempts = 0
        while True:
            plans = self._plan()
            if not self._draft(plans):
                continue
            before, self._after = self._check_drafts()
            if self._take_on_later_findings():
                continue
            if not (errors := list(new_errors(before, self._after))):
                return
            attempts += 1
            blamed = to_blame(errors, plans) if attempts < _ATTEMPTS else {}
            for culprit, rule in blamed.items():
                self._leave(culprit, Reason(_NEW_ERROR, rule))
            if not blamed:
                self._give_up(errors, plans)

    def _leave(self, repair: RepairId, why: Reason) -> None:
        self._left[repair.file][repair.place, repair.rule] = why

    def _leave_unsafe_moves(self, name: str, findings: Sequence[FileFindings]) -> None:
        if name in self._sitemaps and name not in self._objections:
            for each, why in judge_endings(self._sitemaps[name], self._hosts.get(name), findings):
                if why:
                    self._leave(RepairId(name, each.edit_place, each.rule), why)

    def _plan(self) -> dict[str, Plan]:
        """Plan each file that has work. A URL stays if a link to it is in a file that has to."""
        while True:
            plans = with_links(self._project, {x: self._own_plan(x) for x in self._sitemaps})
            stuck = {
                RepairId(*link.cause): name
                for name in self._objections
                for link in plans[name].links()
                if link.cause[0] != name
            }
            if not stuck:
                return {
                    x: y for x, y in plans.items() if x not in self._objections and y.has_work()
                }
            for move, name in stuck.items():
                self._leave(move, Reason(_LINKS_STAY, name))

    def _own_plan(self, name: str) -> Plan:
        sitemap, scratch = self._sitemaps[name], self._workers.scratch
        if name in self._objections:
            return Plan(sitemap, scratch, ())
        findings, later = self._wanted.get(name, ()), self._later.get(name, ())
        return Plan(sitemap, scratch, findings, later, frozenset(self._left.get(name, ())))

    def _draft(self, plans: dict[str, Plan]) -> bool:
        """Write and read each file's draft. Returns False if a file now has to be left."""
        sources = [plan.sitemap.source for plan in plans.values()]
        tasks = [_Draft(plan, self._draft_path(name)) for name, plan in plans.items()]
        work = partial(
            _write_and_check, storage=self._storage._replace(room=(4 << 20) // (len(tasks) + 3))
        )
        drafts = self._workers.map("Repairing", work, tasks, sources)
        self.drafts, self._skipped = {}, {}
        for name, draft in zip(plans, drafts, strict=True):
            self._skipped[name] = draft.skipped
            if draft.failure:
                self._objections[name] = draft.failure
                self._fail(name, draft.failure)
            elif draft.result and not _has_same_entries(draft.plan, draft.result):
                self._objections[name] = "the repaired file would not have the same entries"
            elif draft.result:
                self.drafts[name] = draft
        return self._objections.keys().isdisjoint(plans)

    def _draft_path(self, name: str) -> str:
        if name not in self._paths:
            beside = partial(draft_path, self._sitemaps[name].source.path, self._cleanup)
            self._paths[name] = self._workers.scratch.new_path() if self._is_dry else beside()
        return self._paths[name]

    def _check_drafts(self) -> tuple[Sequence[FileFindings], list[FileFindings]]:
        """The findings of the files as they are, and those of the same rules with the drafts."""
        results = {name: draft.result for name, draft in self.drafts.items() if draft.result}
        in_files = [each.findings for each in results.values() if each.findings]
        if not any(x.plan.link_blocks or x.plan.has_moving_rules() for x in self.drafts.values()):
            return self._checked.findings, in_files  # The rules on whole sites see only keys.
        return self._offline, [*in_files, *self._site_wide(with_results(self._project, results))]

    @cached_property
    def _offline(self) -> Sequence[FileFindings]:
        """The drafts are checked with no request, which may find what the live site does not."""
        if not any(each.online for each in self._sitemaps.values()):
            return self._checked.findings
        return [*self._checked.findings, *self._site_wide(self._project)]

    def _site_wide(self, project: Project) -> Sequence[FileFindings]:
        return check_offline(project, self._storage, self._workers.progress)

    def _take_on_later_findings(self) -> bool:
        """Add the repairs that only the drafts show to be needed. Return whether there are any."""
        found_any = False
        for name, parts in by_file(self._after).items():
            parts = [each for each in parts if each.repairable]
            if not (parts and name in self.drafts):
                continue
            seen = chain(*self._before.get(name, ()), *self._later[name])
            is_new = partial(_is_new_repair, known={_fault(x) for x in seen if x.repairable})
            if later := [kept for each in parts if (kept := each.where(is_new)).counts]:
                self._later[name] += later
                self._leave_unsafe_moves(name, later)
                found_any = True
        return found_any

    @cached_property
    def _before(self) -> dict[str, list[FileFindings]]:
        """Every finding, also those that a baseline hides and that are thus not to be repaired."""
        return by_file(self._checked.findings)

    def _give_up(self, errors: list[NewError], plans: dict[str, Plan]) -> None:
        """Leave the files that get the errors, or failing that those whose URLs move."""
        rules = {file: finding.rule for file, finding in errors if file in plans}
        moving = [name for name, plan in plans.items() if any(plan.moves())]
        for name, rule in (rules or dict.fromkeys(moving or plans, errors[0].finding.rule)).items():
            self._objections[name] = f"the repair would cause a new finding, {rule}"

    def _fail(self, name: str, why: str) -> None:
        self.why_incomplete.append(f"cannot repair {name}: {why}. It is unchanged")

    def rename(self, digests: dict[str, bytes]) -> None:
        """Put all the drafts in place or none, since links follow pages from file to file.

        The order lets a further run finish after a kill. A twin goes before the file that was
        named, and links before their pages, so that what is left to do still has its findings.
        """
        drafts = sorted(self.drafts.values(), key=lambda draft: any(draft.plan.moves()))
        paths = {each.plan.sitemap.source.path: each.path for each in drafts}
        try:
            twins = {}
            for path, draft in paths.items():
                if twin := self._twin(path):
                    twins[twin] = draft_path(twin, self._cleanup)
                    write_twin(draft, twin, twins[twin])
            for name in self.drafts:
                if digest_of(self._sitemaps[name].source.path) != digests.get(name):
                    raise OSError(f"{name} changed during the run")
            replace(twins | paths)
        except (OSError, StopError) as error:
            for name in self.drafts:
                self._fail(name, reason(error))
            self.drafts = {}

    def _twin(self, path: str) -> str | None:
        twin = twin_of(path)
        return None if twin and self._project.is_excluded(twin) else twin

    def repairs(self) -> Iterator[Repair]:
        after = by_file(self._after)
        for name, draft in self.drafts.items():
            yield Repair(name, dict(sorted(_count_repaired(draft, after.get(name, [])).items())))
            twin = self._twin(draft.plan.sitemap.source.path)
            if twin and relative(twin) not in self.drafts:
                yield Repair(relative(twin), {})

    def refusals(self) -> Iterator[Repair]:
        for name, sitemap in self._sitemaps.items():
            if name not in self._objections:
                reasons = {(why, place) for (place, _), why in self._left.get(name, {}).items()}
                reasons |= {(_SPLIT, place) for place in self._skipped.get(name, ())}
                for why, count in sorted(Counter(why for why, _ in reasons).items()):
                    yield Repair(name, {}, why.sentence(count))
            elif sitemap.reported and any(x.repairable for x in self._wanted.get(name, ())):
                yield Repair(name, {}, self._objections[name])


def _write_and_check(draft: _Draft, storage: Storage) -> _Draft:
    sitemap, skipped = draft.plan.sitemap, set[int]()
    try:
        if not write_draft(draft.plan, draft.path, skipped):
            return draft._replace(skipped=frozenset(skipped))
        source = sitemap.source._replace(path=draft.path)
        result = check_file(sitemap._replace(source=source), storage)
    except (OSError, StopError, UnicodeEncodeError) as error:
        return draft._replace(failure=reason(error))
    if result.findings:
        result.findings.source = sitemap.source  # where they will be once the draft is renamed
    return draft._replace(result=result, skipped=frozenset(skipped))


def _has_same_entries(plan: Plan, result: FileResult) -> bool:
    return result.contents.is_whole and result.contents.entries == plan.sitemap.entries


def _fault(finding: StoredFinding) -> int:
    """A finding stays the same one if only its URL's origin or encoding has changed."""
    return hash((identity(finding), url.decode(url.split(finding.old)[1])))


def _is_new_repair(finding: StoredFinding, known: set[int]) -> bool:
    return finding.repairable and finding.part != OFFSET and _fault(finding) not in known


def _count_repaired(draft: _Draft, after: list[FileFindings]) -> Counter[str]:
    """By rule, the findings whose value was edited and that the draft does not have any more."""
    plan = draft.plan
    wanted = total(each.repairable for each in plan.findings)
    standing = {identity(x) for x in chain(*after) if x.rule in wanted and x.part != OFFSET}
    if not (standing or plan.left or draft.skipped):
        return wanted
    return Counter(
        each.rule
        for each in plan.repairs(plan.findings)
        if each.part == OFFSET
        or not (identity(each) in standing or each.edit_place in draft.skipped)
    )
