"""Step 3: check the drafts, and find the errors that they add and the repairs that cause those."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain

from .. import url
from ..engine.files import Checked, with_results
from ..engine.findings import FileFindings, Storage, StoredFinding, by_file
from ..engine.sites import check_offline
from ..engine.workers import Workers
from ..rules.catalog import RULES
from ..rules.rule import ERROR
from ..sites.site import Project
from ..xml.values import OFFSET
from .drafts import Draft
from .links import stem_of
from .plans import Plan, RepairId, moving

NewError = tuple[str, StoredFinding]  # with the name of its file


class Checker:
    def __init__(self, checked: Checked, workers: Workers) -> None:
        self._checked, self._workers = checked, workers

    def check(self, drafts: Sequence[Draft]) -> tuple[list[FileFindings], Iterator[NewError]]:
        """Return the findings that the site would have with the drafts, and the new errors."""
        results = {each.name: each.result for each in drafts if each.result}
        after = [each.findings for each in results.values() if each.findings]
        # The rules on whole sites see only keys, so they need not run if no URL changes.
        if not any(each.plan.link_blocks or each.plan.has_moving_rules() for each in drafts):
            return after, _new_errors(self._checked.findings, after)
        after += self._check_sites(with_results(self._checked.project, results))
        return after, _new_errors([*self._checked.findings, *self._offline], after)

    @cached_property
    def _offline(self) -> Sequence[FileFindings]:
        """The drafts are checked with no request, which may find what the live site does not."""
        project = self._checked.project
        return self._check_sites(project) if any(x.online for x in project.sitemaps()) else ()

    def _check_sites(self, project: Project) -> Sequence[FileFindings]:
        return check_offline(project, Storage(self._workers.scratch), self._workers.progress)


def identity(finding: StoredFinding) -> int:
    """Give a finding the same number in a file and in its draft, where offsets may differ."""
    return hash((finding.rule, finding.part, None if finding.part == OFFSET else finding.place))


def _new_errors(before: Iterable[FileFindings], after: list[FileFindings]) -> Iterator[NewError]:
    earlier = by_file(before)
    for file, parts in by_file(after).items():
        rules = {x for y in parts for x in y.counts if RULES[x].level_in(y.settings) == ERROR}
        if not rules:
            continue
        known = Counter(identity(x) for x in chain(*earlier.get(file, ())) if x.rule in rules)
        for each in (x for x in chain(*parts) if x.rule in rules):
            known[identity(each)] -= 1
            if known[identity(each)] < 0:
                yield file, each


def to_blame(errors: Sequence[NewError], plans: Mapping[str, Plan]) -> dict[RepairId, str]:
    """Return the repairs to leave out, each with the rule of the error that it causes.

    That is the last repair of the element that gets the error. If that element does not change, it
    is a move of the URL that the error is about, or failing that a link in its entry.
    """
    rule_at = {(file, x.place): x.rule for file, x in errors if x.part != OFFSET}
    blamed, explained = {}, set()
    for file, plan in plans.items():
        causes = {(link.place, link.part): link.cause for link in plan.links()}
        for edit in plan.edits():
            if rule := rule_at.get((file, edit.place)):
                own = file, edit.place, (moving(edit.rules) or edit.rules)[-1]
                blamed[causes.get((edit.place, edit.part), own)] = rule
                explained.add((file, edit.place))
    rule_for_url = {
        stem_of(url.bare(address)): finding.rule
        for file, finding in errors
        for address in (finding.url, finding.found)
        if url.is_url(address) and (file, finding.place) not in explained
    }
    for file, plan in plans.items():
        for move in plan.moves():
            if rule := rule_for_url.get(stem_of(url.bare(move.old))):
                blamed[file, move.place, move.rules[-1]] = rule
    return blamed or {
        link.cause: rule_at[file, link.entry]
        for file, plan in plans.items()
        for link in plan.links()
        if (file, link.entry) in rule_at
    }
