"""Find the errors that the drafts would add, and the repairs that cause them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from .. import url
from ..engine.findings import FileFindings, StoredFinding, by_file
from ..rules.catalog import RULES
from ..rules.rule import ERROR
from ..xml.values import OFFSET
from .links import stem_of
from .plans import Plan, RepairId, moving


class NewError(NamedTuple):
    file: str
    finding: StoredFinding


def identity(finding: StoredFinding) -> int:
    """A number that is the same for one fault in a file and in its draft. Offsets are not."""
    return hash((finding.rule, finding.part, None if finding.part == OFFSET else finding.place))


def new_errors(before: Iterable[FileFindings], after: Iterable[FileFindings]) -> Iterator[NewError]:
    earlier = by_file(before)
    for file, parts in by_file(after).items():
        rules = {
            x for part in parts for x in part.counts if RULES[x].level_in(part.settings) == ERROR
        }
        if not rules:
            continue
        known = Counter(identity(x) for x in chain(*earlier.get(file, ())) if x.rule in rules)
        for each in (x for x in chain(*parts) if x.rule in rules):
            known[identity(each)] -= 1
            if known[identity(each)] < 0:
                yield NewError(file, each)


def to_blame(errors: Sequence[NewError], plans: Mapping[str, Plan]) -> dict[RepairId, str]:
    """The repairs that had better be left out, each with the rule of the error that it causes.

    That is the last repair of the element that gets the error. If that element does not change, it
    is a move of the URL that the error is about, or failing that a link in its entry.
    """
    rule_at = {(file, x.place): x.rule for file, x in errors if x.part != OFFSET}
    blamed, explained = {}, set()
    for file, plan in plans.items():
        for place, repair in _last_repairs(plan):
            if rule := rule_at.get((file, place)):
                blamed[repair] = rule
                explained.add((file, place))
    rule_for_url = {
        stem_of(url.bare(address)): finding.rule
        for file, finding in errors
        for address in (finding.url, finding.found)
        if url.is_url(address) and (file, finding.place) not in explained
    }
    for file, plan in plans.items():
        for move in plan.moves():
            if rule := rule_for_url.get(stem_of(url.bare(move.old))):
                blamed[RepairId(file, move.place, move.rules[-1])] = rule
    return blamed or {
        RepairId(*link.cause): rule_at[file, link.entry]
        for file, plan in plans.items()
        for link in plan.links()
        if (file, link.entry) in rule_at
    }


def _last_repairs(plan: Plan) -> Iterator[tuple[int, RepairId]]:
    """Yield the place of each value that changes, with the last repair that changes its meaning."""
    causes = {(link.place, link.part): RepairId(*link.cause) for link in plan.links()}
    for edit in plan.edits():
        own = RepairId(plan.sitemap.name, edit.place, (moving(edit.rules) or edit.rules)[-1])
        yield edit.place, causes.get((edit.place, edit.part), own)
