"""Step 3: check the drafts, and find the errors that they add and the repairs that cause those."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import filterfalse

from .. import url
from ..engine.files import Checked, with_results
from ..engine.findings import FileFindings, Storage, StoredFinding, by_file
from ..engine.sites import check_offline
from ..engine.workers import Workers
from ..rules.catalog import RULES
from ..rules.rule import ERROR
from ..sites.site import Loss, Project
from ..sites.sitemap import Sitemap
from ..xml.values import OFFSET
from .drafts import Draft
from .links import stem_of
from .plans import Plan, RepairId, moving

NewError = tuple[str, StoredFinding]  # with the name of its file


class Checker:
    def __init__(self, checked: Checked, workers: Workers, is_sync: bool) -> None:
        self._checked, self._workers, self._is_sync = checked, workers, is_sync

    def check(self, drafts: Sequence[Draft]) -> tuple[list[FileFindings], Iterator[NewError]]:
        """Return the findings that the site would have with the drafts, and the new errors."""
        after = own_findings(drafts)
        # For `--fix`, the rules on whole sites need not run if no URL changes.
        has_moves = any(each.plan.link_blocks or each.plan.has_moving_rules() for each in drafts)
        if not (has_moves or (drafts and self._is_sync)):
            return after, _new_errors(self._checked.findings, after)
        after += self._check_sites(with_drafts(self._checked.project, drafts))
        return after, _new_errors([*self._checked.findings, *self._offline], after)

    def check_entries(
        self, drafts: Sequence[Draft], losses: Sequence[Loss], is_known: Callable[[NewError], bool]
    ) -> tuple[list[FileFindings], list[NewError]]:
        """Like `check`, for drafts in which entries have come and gone."""
        project = with_drafts(self._checked.project, drafts)._replace(losses=losses)
        after = [*own_findings(drafts), *self._check_sites(project)]
        return after, list(filterfalse(is_known, _errors(after)))

    def test_of_known(self, after: Iterable[FileFindings]) -> Callable[[NewError], bool]:
        """Recognise the errors that were found so far by their URLs, since places will change."""

        def by_url(error: NewError) -> int:
            return hash((error[0], error[1].rule, error[1].url))

        errors = cache(
            lambda: set(map(by_url, _errors([*self._checked.findings, *self._offline, *after])))
        )
        return lambda error: by_url(error) in errors()

    @cached_property
    def _offline(self) -> Sequence[FileFindings]:
        """The drafts are checked with no request, which may find what the live site does not."""
        project = self._checked.project
        return self._check_sites(project) if any(x.online for x in project.sitemaps()) else ()

    def _check_sites(self, project: Project) -> Sequence[FileFindings]:
        return check_offline(project, Storage(self._workers.scratch), self._workers.progress)


def with_drafts(project: Project, drafts: Sequence[Draft]) -> Project:
    """Make the project as it would be with the drafts in place."""
    paths = {each.name: each.path for each in drafts}

    def drafted(sitemap: Sitemap) -> Sitemap:
        source = sitemap.source
        return sitemap._replace(source=source._replace(draft=paths.get(source.name, source.draft)))

    sites = [site._replace(sitemaps=list(map(drafted, site.sitemaps))) for site in project.sites]
    results = {each.name: each.result for each in drafts if each.result}
    return with_results(project._replace(sites=sites), results)


def own_findings(drafts: Sequence[Draft]) -> list[FileFindings]:
    return [each.result.findings for each in drafts if each.result and each.result.findings]


def _errors(findings: Iterable[FileFindings]) -> Iterator[NewError]:
    for part in findings:
        if rules := {x for x in part.counts if RULES[x].level_in(part.settings) == ERROR}:
            yield from ((part.source.name, each) for each in part if each.rule in rules)


def identity(finding: StoredFinding) -> int:
    """Give a finding the same number in a file and in its draft, where offsets may differ."""
    return hash((finding.rule, finding.part, None if finding.part == OFFSET else finding.place))


def _new_errors(before: Iterable[FileFindings], after: list[FileFindings]) -> Iterator[NewError]:
    earlier = by_file(before)
    for file, parts in by_file(after).items():
        known = Counter(identity(each) for _, each in _errors(earlier.get(file, ())))
        for _, each in _errors(parts):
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
            old, new = (rule_for_url.get(stem_of(url.bare(x))) for x in (move.old, move.new))
            if rule := old or new:
                blamed[file, move.place, move.rules[-1]] = rule
    return blamed or {
        link.cause: rule_at[file, link.entry]
        for file, plan in plans.items()
        for link in plan.links()
        if (file, link.entry) in rule_at
    }
