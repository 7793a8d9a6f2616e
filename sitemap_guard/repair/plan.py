"""`--fix`: draft each site's repair, check the drafts, and keep what does no harm."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from ..checking.examine import Job, Outcome, examine
from ..checking.findings import FileFindings, Options, by_path
from ..errors import reason
from ..model.report import Repair
from ..paths import ancestors, relative
from ..reading.source import StopError, are_twins, digest_of
from ..site.model import Record, Sitemap
from ..site.review import review
from ..site.survey import Survey
from .diff import diff_lines
from .edits import Plan, following
from .harm import Harm, added, to_blame
from .writing import draft_path, replace, write_draft, write_twin

_ATTEMPTS = 5
_INVALID_BYTES = "it holds bytes that are not valid in its encoding"


class _Draft(NamedTuple):
    outcome: Outcome | None = None  # None if nothing could be changed
    failure: str | None = None  # of the machine


def repair_all(
    survey: Survey,
    wanted: Callable[[list[FileFindings]], list[FileFindings]],
    show: Callable[[str], None] | None,
    problems: list[str],
) -> list[Repair]:
    """`wanted` picks the findings to repair. With `show`, change nothing and pass it the diff."""
    with ExitStack() as cleanup:
        repair = _Repair(survey, problems, cleanup, dry=bool(show))
        repair.settle(wanted)
        if show:
            for name, plan in repair.plans.items():
                for line in diff_lines(name, plan.segments(repair.options.scratch)):
                    show(line)
        else:
            repair.commit()
        return sorted(repair.results(), key=lambda each: each.path)


class _Repair:
    """Every dictionary is by the file's name."""

    def __init__(self, survey: Survey, problems: list[str], cleanup: ExitStack, dry: bool) -> None:
        self._survey, self._problems, self._cleanup, self._dry = survey, problems, cleanup, dry
        self.options = survey.roster.examiner.options
        self._files = {each.source.name: each for each in survey.sitemaps()}
        self._before = {name: x.outcome for name, x in self._files.items() if x.outcome}
        self._objections = {
            name: _objection(self._files[name], outcome) for name, outcome in self._before.items()
        }
        self.plans: dict[str, Plan] = {}
        self._paths: dict[str, str] = {}  # of the drafts
        self._after: dict[str, Outcome] = {}
        self._refusals: dict[str, str] = {}
        self._spared: dict[str, dict[int, str]] = {}

    def settle(self, wanted: Callable[[list[FileFindings]], list[FileFindings]]) -> None:
        """Draft and check, leaving out more each time, until nothing is made worse."""
        site_wide = self._site_wide({})
        before = [*self._survey.findings(), *site_wide]
        findings = by_path(wanted(before))
        for attempt in range(1, _ATTEMPTS + len(self._files) + 1):
            self._plan(findings)
            if not self._draft():
                continue
            has_moves = any(next(plan.moves(), None) for plan in self.plans.values())
            after = [each.findings for each in self._after.values()]
            after += self._site_wide(self._after) if has_moves else site_wide
            if not (harms := list(added(before, after))):
                return
            blamed = to_blame(harms, self.plans) if attempt < _ATTEMPTS else {}
            for name, places in blamed.items():
                self._spared.setdefault(name, {}).update(places)
            if not blamed:
                self._give_up(harms)
        self.plans = {}

    def _site_wide(self, drafts: dict[str, Outcome]) -> list[FileFindings]:
        record = Record(self.options)
        for name, outcome in drafts.items():
            self._files[name].outcome = outcome
        review(self._survey, record, None, None)
        for name in drafts:
            self._files[name].outcome = self._before[name]
        return list(record.findings.values())

    def _plan(self, findings: dict[str, list[FileFindings]]) -> None:
        self.plans = {}
        for site in self._survey.sites:
            plans = {}
            for name in (each.source.name for each in site.members if each.outcome):
                held = frozenset(self._spared.get(name, ()))
                plan = Plan(self._files[name].source, findings.get(name, []), held)
                if not (objection := self._objections[name]):
                    plans[name] = plan
                elif self._files[name].reported and next(plan.repairs(), None):
                    self._refusals[name] = objection
            links = {
                each.source.name: each.outcome.links
                for each in site.members
                if each.outcome and each.outcome.links
            }
            moves = (move for plan in plans.values() for move in plan.moves())
            edits = following(moves, links, self.options.scratch)
            if stuck := next((name for name in edits if name not in plans), None):
                edits = {}
                for name in [name for name, plan in plans.items() if next(plan.moves(), None)]:
                    del plans[name]
                    self._refusals[name] = (
                        f"its URLs would change, but not the links to them in {stuck}; "
                        "repair the site's files together"
                    )
            for name, plan in plans.items():
                if name in edits or next(plan.repairs(), None):
                    self.plans[name] = plan._replace(links=edits.get(name))

    def _draft(self) -> bool:
        """Returns whether every file could be drafted."""
        roster, scratch = self._survey.roster, self.options.scratch
        for name, plan in self.plans.items():
            if name not in self._paths:
                self._paths[name] = (
                    scratch.new_path() if self._dry else draft_path(plan.source.path, self._cleanup)
                )
        jobs = [roster.job_for(self._files[name]) for name in self.plans]
        tasks = [(job, self.plans[job.source.name], self._paths[job.source.name]) for job in jobs]
        work = partial(_draft, options=self.options._replace(repairing=False))
        drafts = roster.examiner.each("Repairing", work, tasks, jobs)
        self._after = {}
        for name, draft in zip(self.plans, drafts, strict=True):
            if draft.failure:
                self._objections[name] = draft.failure
                self._fail(name, draft.failure)
            elif draft.outcome is None:
                self._objections[name] = (
                    "its faulty values are split by comments or the like; edit them by hand"
                )
            elif not draft.outcome.whole or draft.outcome.entries != self._before[name].entries:
                self._objections[name] = "the repaired file would not have the same entries"
            else:
                self._after[name] = draft.outcome
        return len(self._after) == len(self.plans)

    def _give_up(self, harms: list[Harm]) -> None:
        """On the files that are harmed, or failing that on those whose URLs move."""
        rules = {file: finding.rule for file, finding in harms if file in self.plans}
        moving = [name for name, plan in self.plans.items() if next(plan.moves(), None)]
        for name, rule in (rules or dict.fromkeys(moving, harms[0].finding.rule)).items():
            self._objections[name] = f"the repair would cause a new finding, {rule}"

    def _fail(self, name: str, why: str) -> None:
        self._problems.append(f"cannot repair {name}: {why}. It is unchanged")

    def commit(self) -> None:
        """A site is repaired whole or not at all, since its links follow its pages."""
        for site in self._survey.sites:
            names = [each.source.name for each in site.members if each.source.name in self.plans]
            drafts = {}
            try:
                for name in names:
                    drafts[path := self._files[name].source.path] = self._paths[name]
                    if twin := self._twin(name):
                        drafts[twin] = draft_path(twin, self._cleanup)
                        write_twin(drafts[path], twin, drafts[twin])
                for name in names:
                    if digest_of(self._files[name].source.path) != self._before[name].digest:
                        raise OSError(f"{name} changed during the run")
                replace(drafts)
            except (OSError, StopError) as error:
                for name in names:
                    self._fail(name, reason(error))
                    del self.plans[name]
                continue
            roster = self._survey.roster
            for name in names:
                roster.examiner.replace(roster.job_for(self._files[name]), self._after[name])

    def _twin(self, name: str) -> str | None:
        twin = _twin(self._files[name].source.path)
        return None if twin and self._survey.is_excluded(twin) else twin

    def results(self) -> Iterator[Repair]:
        for name in self.plans:
            done = self._before[name].findings.repairable - self._after[name].findings.repairable
            yield Repair(name, dict(sorted(done.items())))
            if twin := self._twin(name):
                yield Repair(relative(twin), {})
        for name, places in self._spared.items():
            count, rules = len(places), ", ".join(sorted(Counter(places.values())))
            why = f"repairing {count:,} of its values would cause {rules}, so those are left"
            yield Repair(name, {}, self._refusals.get(name, why))
        for name, why in self._refusals.items():
            if name not in self._spared and name not in self.plans:
                yield Repair(name, {}, why)


def _draft(task: tuple[Job, Plan, str], options: Options) -> _Draft:
    job, plan, path = task
    try:
        if not write_draft(plan, path, options.scratch):
            return _Draft()
        outcome = examine(job._replace(source=job.source._replace(path=path)), options)
    except (OSError, StopError, UnicodeEncodeError) as error:
        return _Draft(failure=reason(error))
    outcome.findings.source = job.source
    return _Draft(outcome)


def _twin(path: str) -> str | None:
    plain = path.removesuffix(".gz")
    other = plain + ".gz" if plain == path else plain
    return other if os.path.isfile(other) and are_twins(plain) else None


def _objection(sitemap: Sitemap, outcome: Outcome) -> str | None:
    if sitemap.source.spooled:
        return "it is not a file on disk"
    if not sitemap.named:
        return "only its index was named; name this file too"
    if not outcome.whole:
        return "reading it stopped; mend that by hand first"
    if outcome.has_invalid_bytes:
        return _INVALID_BYTES
    if _through_link(sitemap.source.path):
        return "it is reached through a link"
    plain = sitemap.source.path.removesuffix(".gz")
    if (os.path.islink(plain) or os.path.islink(plain + ".gz")) and (
        twin := _twin(sitemap.source.path)
    ):
        return f"its twin {os.path.basename(twin)} is a link"
    return None


def _through_link(path: str) -> bool:
    """A link at the very top is the machine's own, as /tmp is on macOS."""
    return any(map(os.path.islink, list(ancestors(path))[:-2] or [path]))
