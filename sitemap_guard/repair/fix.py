"""Run `--fix` in four steps: plan the repairs, draft the files, check the drafts, and rename."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import NamedTuple

from ..engine.files import Checked, FileResults
from ..engine.findings import FileFindings, by_file, total
from ..engine.workers import Workers
from ..errors import reason
from ..paths import relative
from ..results import Repair
from ..sites.site import Project
from ..xml.source import StopError
from ..xml.values import OFFSET
from .checking import Checker, identity
from .diff import diff_lines
from .drafts import Draft, Drafter, kept_twin
from .planner import Planner


class Repaired(NamedTuple):
    repairs: list[Repair]
    why_incomplete: list[str]
    written: FileResults  # what checking the new files gave
    moves: Iterable[tuple[str, str]]  # the old and new URL of each entry that moved; read it once
    still_to_make: int  # the number of repairs that were only shown


def repair(
    checked: Checked,
    wanted: Sequence[FileFindings],
    digests: dict[str, bytes],
    workers: Workers,
    show: Callable[[str], None] | None,
) -> Repaired:
    """`wanted` are the findings to repair. With `show`, change nothing and pass it the diff."""
    planner, checker = Planner(checked, wanted, workers.scratch), Checker(checked, workers)
    with ExitStack() as cleanup:
        drafter = Drafter(workers, cleanup, is_dry=show is not None)
        while True:  # until the drafts have nothing more to repair, and no new error
            plans = planner.plans()
            drafts = drafter.write(plans.values())
            if planner.leave_broken(drafts):
                continue
            drafts = [each for each in drafts if each.result]
            after, new_errors = checker.check(drafts)
            if not (planner.add_repairs(drafts, after) or planner.leave_causes(new_errors, plans)):
                break
        if show:
            for line in chain.from_iterable(diff_lines(each.plan) for each in drafts):
                show(line)
        else:
            try:
                drafter.rename(drafts, checked.project, digests)
            except (OSError, StopError) as error:
                for each in drafts:
                    planner.note_failure(each.name, reason(error))
                drafts = []
    repairs = [*_repairs(drafts, after, checked.project), *planner.refusals()]
    written = [] if show else drafts
    return Repaired(
        sorted(repairs, key=lambda each: each.path),
        planner.why_incomplete,
        {(x.name, x.plan.sitemap.mirror): x.result for x in written if x.result},
        ((x.old, x.new) for y in written for x in y.plan.moves() if x.place not in y.skipped),
        sum(sum(each.by_rule.values()) for each in repairs) if show else 0,
    )


def _repairs(drafts: list[Draft], after: list[FileFindings], project: Project) -> Iterator[Repair]:
    names, remaining = {each.name for each in drafts}, by_file(after)
    for draft in drafts:
        counts = _count_repaired(draft, remaining.get(draft.name, []))
        yield Repair(draft.name, dict(sorted(counts.items())))
        if (twin := kept_twin(draft, project)) and relative(twin) not in names:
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
