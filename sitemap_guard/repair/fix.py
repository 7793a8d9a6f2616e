"""Repair in four steps: plan the repairs, draft the files, check the drafts, and rename."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from ..engine.files import Checked, FileResults
from ..engine.findings import FileFindings, by_file, total
from ..engine.workers import Workers
from ..errors import reason
from ..paths import relative
from ..results import Repair, SyncStep
from ..scratch import Repeatable
from ..xml.source import StopError
from ..xml.values import OFFSET
from .checking import Checker, identity
from .diff import draft_lines
from .drafts import Draft, Drafter, kept_twin
from .planner import Planner

if TYPE_CHECKING:
    from .sync.steps import Sync


class Repaired(NamedTuple):
    repairs: list[Repair]
    why_incomplete: list[str]
    written: FileResults  # what checking the new files gave
    moves: Iterable[tuple[str, str]]  # the old and new URL of each entry that moved; read it once
    still_to_make: int  # the number of repairs that were only shown
    steps: Iterable[tuple[str | None, ...]] = ()  # each SyncStep as a plain tuple

    def with_earlier(self, first: "Repaired | None") -> "Repaired":
        """Add the changes of an earlier pass. What it left is omitted, as this pass reports it."""
        if not first:
            return self
        steps = [x for x in first.steps if SyncStep._make(x).action != "left"]
        repairs = [*(each for each in first.repairs if not each.refusal), *self.repairs]
        return self._replace(repairs=repairs, steps=Repeatable(lambda: chain(steps, self.steps)))


def repair(
    checked: Checked,
    wanted: Sequence[FileFindings],
    digests: dict[str, bytes],
    workers: Workers,
    show: Callable[[str], None] | None,
    sync: "Sync | None" = None,
) -> Repaired:
    """`wanted` are the findings to repair. With `show`, change nothing and pass it the diff."""
    planner, checker = Planner(checked, wanted, bool(sync)), Checker(checked, workers, bool(sync))
    is_excluded = checked.project.is_excluded
    if sync:
        sync.plan_values(planner)
    with ExitStack() as cleanup:
        drafter = Drafter(workers, cleanup, is_dry=show is not None)
        drafts, after = _repair_values(planner, drafter, checker)
        remaining = by_file(after)
        counts = {x.name: _count_repaired(x, remaining.get(x.name, [])) for x in drafts}
        # Links go before their pages, so that after a kill the pages still have their findings.
        with_moves = {each.name: each for each in drafts if any(each.plan.moves())}
        try:
            if sync:
                drafts = sync.change_entries(planner, drafter, checker, (drafts, after))
                counts = {x: counts.get(x, Counter()) + y for x, y in sync.dated.items()}
            drafts.sort(key=lambda each: each.name in with_moves)
            if sync:
                drafts += sync.split_files(planner, drafter, drafts)
            if not show:
                drafter.rename(drafts, is_excluded, digests)
        except (OSError, StopError) as error:
            for name in dict.fromkeys(each.name for each in drafts) or planner.faulty_names():
                planner.note_failure(name, reason(error))
            return Repaired(list(planner.refusals()), planner.why_incomplete, {}, (), 0)
        for line in chain.from_iterable(map(draft_lines, drafts)) if show else ():
            assert show
            show(line)
    repairs = [*_repairs(drafts, counts, is_excluded), *planner.refusals()]
    written, moved = ([], []) if show else (drafts, list(with_moves.values()))
    return Repaired(
        sorted(repairs, key=lambda each: each.path),
        planner.why_incomplete,
        {(x.name, x.plan.sitemap.mirror): x.result for x in written if x.result},
        ((x.old, x.new) for y in moved for x in y.plan.moves() if x.place not in y.skipped),
        sum(sum(each.by_rule.values()) for each in repairs) if show and not sync else 0,
        sync.steps() if sync else (),
    )


def _repair_values(
    planner: Planner, drafter: Drafter, checker: Checker
) -> tuple[list[Draft], list[FileFindings]]:
    """Return the drafts and their findings, once they have no new error and no more to repair."""
    while True:
        plans = planner.plans()
        drafts = drafter.write(plans.values())
        if planner.leave_broken(drafts):
            continue
        drafts = [each for each in drafts if each.result]
        after, new_errors = checker.check(drafts)
        if not (planner.add_repairs(drafts, after) or planner.leave_causes(new_errors, plans)):
            return drafts, after


def _repairs(
    drafts: list[Draft], counts: Mapping[str, Counter[str]], is_excluded: Callable[[str], bool]
) -> Iterator[Repair]:
    by_name = {each.name: each for each in drafts}
    for name, draft in by_name.items():
        yield Repair(name, dict(sorted(counts.get(name, Counter()).items())))
        if (twin := kept_twin(draft, is_excluded)) and relative(twin) not in by_name:
            yield Repair(relative(twin), {})


def _count_repaired(draft: Draft, after: list[FileFindings]) -> Counter[str]:
    """Count by rule the findings whose value was edited and that the draft no longer has."""
    plan = draft.plan
    wanted = total(each.repairable for each in plan.findings)
    remaining = {identity(x) for x in chain(*after) if x.rule in wanted and x.part != OFFSET}
    if not (remaining or plan.left or draft.skipped):
        return wanted
    return Counter(
        each.rule
        for each in plan.repairs(plan.findings)
        if each.part == OFFSET
        or not (identity(each) in remaining or each.edit_place in draft.skipped)
    )
