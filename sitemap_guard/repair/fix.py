"""`--fix`: draft each file's repair, check the drafts, and keep what does no harm."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count
from typing import NamedTuple

from ..engine.files import Checked, FileResults, with_results
from ..engine.findings import FileFindings, Storage, by_file, total
from ..engine.one_file import FileResult, check_file
from ..engine.sites import check_sites
from ..engine.workers import Workers
from ..errors import reason
from ..model.report import Repair
from ..model.site import Project, Site
from ..paths import relative
from ..reading.source import StopError, digest_of
from ..scratch import draft_path
from .diff import diff_lines
from .harm import Harm, added, to_blame
from .plans import Plan, objection_to, plan_site, twin_of
from .writing import replace, write_draft, write_twin

_ATTEMPTS = 5  # to find the values that do harm; after that, whole files are left


class Repaired(NamedTuple):
    repairs: list[Repair]
    problems: list[str]
    written: FileResults  # what checking the new files gave


class _Draft(NamedTuple):
    plan: Plan
    path: str
    result: FileResult | None = None  # None if no edit could be made
    failure: str | None = None  # of the machine


def digests_of(project: Project) -> dict[str, bytes]:
    """Taken before the files are read, so that `repair` can leave one that has changed since."""
    digests = {}
    for sitemap in project.sitemaps():
        if sitemap.named and not sitemap.source.spooled:
            with suppress(OSError):  # checking it will say why
                digests[sitemap.name] = digest_of(sitemap.source.path)
    return digests


def repair(
    checked: Checked,
    wanted: Sequence[FileFindings],
    digests: dict[str, bytes],
    workers: Workers,
    show: Callable[[str], None] | None,
) -> Repaired:
    """`wanted` are the findings to repair. With `show`, change nothing and pass it the diff."""
    with ExitStack() as cleanup:
        fix = _Fix(checked, workers, cleanup, is_dry=show is not None)
        fix.settle(by_file(wanted))
        if show:
            for name, draft in fix.drafts.items():
                for line in diff_lines(name, draft.plan.segments(workers.scratch)):
                    show(line)
        else:
            for site in checked.project.sites:
                fix.commit(site, digests)
        written = {
            (name, x.plan.sitemap.mirror): x.result for name, x in fix.drafts.items() if x.result
        }
        repairs = sorted(fix.repairs(), key=lambda each: each.path)
        return Repaired(repairs, fix.problems, {} if show else written)


class _Fix:
    """Every dictionary is by the file's name."""

    def __init__(
        self, checked: Checked, workers: Workers, cleanup: ExitStack, is_dry: bool
    ) -> None:
        self._checked, self._project = checked, checked.project
        self._workers, self._cleanup, self._is_dry = workers, cleanup, is_dry
        self._storage = Storage(workers.scratch)
        self.drafts: dict[str, _Draft] = {}
        self.problems: list[str] = []
        self._objections: dict[str, str] = {}
        self._refusals: dict[str, str] = {}
        self._held: dict[str, dict[int, str]] = {}  # elements, with the rule that they would break
        self._after: list[FileFindings] = []

    def settle(self, wanted: dict[str, list[FileFindings]]) -> None:
        """Draft and check, leaving out more each time, until nothing is made worse."""
        read = [each for each in self._project.sitemaps() if each.contents]
        self._objections = {each.name: why for each in read if (why := objection_to(each))}
        for attempt in count(1):
            own = {
                x.name: Plan(x, wanted.get(x.name, []), frozenset(self._held.get(x.name, ())))
                for x in read
            }
            plans: dict[str, Plan] = {}
            for site in self._project.sites:
                planned = plan_site(site, own, self._objections, self._workers.scratch)
                plans |= planned.plans
                self._refusals |= planned.refusals
            if not self._draft(plans):
                continue
            if not (harms := self._harms()):
                return
            blamed = to_blame(harms, plans) if attempt < _ATTEMPTS else {}
            for name, places in blamed.items():
                self._held.setdefault(name, {}).update(places)
            if not blamed:
                self._give_up(harms, plans)

    def _draft(self, plans: dict[str, Plan]) -> bool:
        """Returns whether every file could be drafted."""
        sources = [plan.sitemap.source for plan in plans.values()]
        tasks = [_Draft(plan, self._draft_path(plan)) for plan in plans.values()]
        work = partial(
            _write_and_check, storage=self._storage._replace(room=(4 << 20) // (len(tasks) + 3))
        )
        drafts = self._workers.map("Repairing", work, tasks, sources)
        self.drafts = {}
        for name, draft in zip(plans, drafts, strict=True):
            before, after = draft.plan.sitemap.contents, draft.result and draft.result.contents
            if draft.failure:
                self._objections[name] = draft.failure
                self._fail(name, draft.failure)
            elif not (before and after):
                why = "its faulty values are split by comments or the like; edit them by hand"
                self._objections[name] = why
            elif not after.is_whole or after.entries != before.entries:
                self._objections[name] = "the repaired file would not have the same entries"
            else:
                self.drafts[name] = draft
        return len(self.drafts) == len(plans)

    def _draft_path(self, plan: Plan) -> str:
        if earlier := self.drafts.get(plan.sitemap.name):
            return earlier.path
        if self._is_dry:
            return self._workers.scratch.new_path()
        return draft_path(plan.sitemap.source.path, self._cleanup)

    def _harms(self) -> list[Harm]:
        results = {name: draft.result for name, draft in self.drafts.items() if draft.result}
        self._after = [each.findings for each in results.values() if each.findings]
        harms = list(added(self._checked.findings, self._after))
        if any(any(draft.plan.moves()) for draft in self.drafts.values()):  # else no key changes
            site_wide = self._site_wide(with_results(self._project, results))
            harms += added(self._site_wide(self._project), site_wide)
            self._after += site_wide
        return harms

    def _site_wide(self, project: Project) -> Sequence[FileFindings]:
        return check_sites(Checked(project, []), self._storage, self._workers.progress).findings

    def _give_up(self, harms: list[Harm], plans: dict[str, Plan]) -> None:
        """On the files that are harmed, or failing that on those whose URLs move."""
        rules = {file: finding.rule for file, finding in harms if file in plans}
        moving = [name for name, plan in plans.items() if any(plan.moves())]
        for name, rule in (rules or dict.fromkeys(moving, harms[0].finding.rule)).items():
            self._objections[name] = f"the repair would cause a new finding, {rule}"

    def _fail(self, name: str, why: str) -> None:
        self.problems.append(f"cannot repair {name}: {why}. It is unchanged")

    def commit(self, site: Site, digests: dict[str, bytes]) -> None:
        """A site is repaired whole or not at all, since its links follow its pages."""
        sitemaps = [each for each in site.sitemaps if each.name in self.drafts]
        paths = {each.source.path: self.drafts[each.name].path for each in sitemaps}
        try:
            for path, draft in list(paths.items()):
                if twin := self._twin(path):
                    paths[twin] = draft_path(twin, self._cleanup)
                    write_twin(draft, twin, paths[twin])
            for sitemap in sitemaps:
                if digest_of(sitemap.source.path) != digests.get(sitemap.name):
                    raise OSError(f"{sitemap.name} changed during the run")
            replace(paths)
        except (OSError, StopError) as error:
            for sitemap in sitemaps:
                self._fail(sitemap.name, reason(error))
                del self.drafts[sitemap.name]

    def _twin(self, path: str) -> str | None:
        twin = twin_of(path)
        return None if twin and self._project.is_excluded(twin) else twin

    def repairs(self) -> Iterator[Repair]:
        before, after = by_file(self._checked.findings), by_file(self._after)
        for name, draft in self.drafts.items():
            gone = total(x.repairable for x in before.get(name, ()))
            gone -= total(x.repairable for x in after.get(name, ()))
            planned = {rule for part in draft.plan.findings for rule in part.repairable}
            yield Repair(name, {rule: gone[rule] for rule in sorted(planned & gone.keys())})
            if twin := self._twin(draft.plan.sitemap.source.path):
                yield Repair(relative(twin), {})
        refusals = {name: why for name, why in self._refusals.items() if name not in self.drafts}
        for name, held in self._held.items():
            rules = ", ".join(sorted(set(held.values())))
            why = f"repairing {len(held):,} of its values would cause {rules}, so those are left"
            refusals.setdefault(name, why)
        yield from (Repair(name, {}, why) for name, why in refusals.items())


def _write_and_check(draft: _Draft, storage: Storage) -> _Draft:
    sitemap = draft.plan.sitemap
    try:
        if not write_draft(draft.plan, draft.path, storage.scratch):
            return draft
        source = sitemap.source._replace(path=draft.path)
        result = check_file(sitemap._replace(source=source), storage)
    except (OSError, StopError, UnicodeEncodeError) as error:
        return draft._replace(failure=reason(error))
    if result.findings:
        result.findings.source = sitemap.source  # where they will be once the draft is renamed
    return draft._replace(result=result)
