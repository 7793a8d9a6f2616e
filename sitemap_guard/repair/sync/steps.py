"""What `--sync` adds to the steps of `--fix`.

It first gives each faulty URL a verdict. New URLs are written together with the other repairs of
values. Once those are settled, entries are dropped and added, and last a large file is split.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from ... import url
from ...engine.advice import Advice
from ...engine.files import Checked
from ...engine.findings import FileFindings, StoredFinding, by_file
from ...paths import is_inside
from ...results import SyncStep
from ...rules.completeness import INDEX_STALE, LASTMOD_STALE, LINKED, UNLISTED
from ...rules.pages import REDIRECT
from ...rules.site import ACROSS_FILES
from ...rules.url_lists import DUPLICATE
from ...scratch import SpillList
from ...sentences import later, say
from ...sites.deployments import load_deployments
from ...sites.site import Deployment, Loss, Project, Site
from ..checking import Checker, own_findings, with_drafts
from ..drafts import Draft, Drafter
from ..planner import Planner
from ..plans import NewValue, Plan
from .additions import already_named, by_neighbours, dates_from_git
from .decisions import SiteDecisions, dates_without_time, is_about_a_page
from .entries import EntryPlanner
from .places import Places
from .repeats import Repeats
from .splitting import LIMIT_RULES, longer_index, new_index, split, why_not_split
from .verdicts import Judge, Verdict, home_of

if TYPE_CHECKING:
    from ...hosts.live import Web

_NO_SITEMAP_FOR_IT = later("No sitemap that may be written can list this URL without a finding.")
_SITE_IS_BROKEN = later("Nothing is added while so many of the site's pages are faulty.")
_HAS_FAULTY_ENTRY = later("A faulty entry may already stand for this page. Mend that entry.")


class Sync:
    """`losses` compares a project's sites with the sizes in the baseline."""

    def __init__(
        self,
        checked: Checked,
        wanted: Sequence[FileFindings],
        web: "Web | None",
        losses: Callable[[Project], Sequence[Loss]],
    ) -> None:
        self._checked, self._project, self._losses = checked, checked.project, losses
        self._wanted, self._scratch = wanted, checked.project.scratch
        self._advice = Advice(checked.project, web, is_sampled=False)
        self._deployments = {x.name: y for y in checked.project.deployments for x in y.sitemaps}
        self._decisions: dict[str, SiteDecisions] = {}  # by the name of each of a site's files
        self._steps: SpillList[tuple[str | None, ...]] = SpillList(self._scratch)
        self._offered: set[str] = set()  # the unlisted pages that were dealt with
        # These unlisted pages are added only if the faulty entry with their path is dropped.
        # Each URL maps to a sitemap's name and the rule that reported it.
        self._waiting: dict[str, tuple[str, str]] = {}
        self.dated: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by file and rule
        # A finding that is in the baseline stays hidden when a draft has it too.
        self._hidden: set[int] = set()
        if wanted is not checked.findings:
            self._hidden = set(map(_url_and_rule, chain(*checked.findings)))
            self._hidden.difference_update(map(_url_and_rule, chain(*wanted)))

    def plan_values(self, planner: Planner) -> None:
        """Judge the faulty URLs, and give the planner the URLs and dates to write."""
        every, wanted = by_file(self._checked.findings), by_file(self._wanted)
        record = self._checked.record
        sample = record.pages.total(self._project).checked if record.is_sampled else None
        for site in self._project.sites:
            decisions = SiteDecisions(site, self._scratch, sample)
            self._decisions |= dict.fromkeys((each.name for each in site.sitemaps), decisions)
            for sitemap in site.urlsets():
                name, own = sitemap.name, wanted.get(sitemap.name, [])
                decisions.count_known_missing(every.get(name, ()), own)
                if any(map(is_about_a_page, chain(*own))) and planner.may_change(name):
                    judge = Judge(sitemap, self._deployments[name], self._advice, self._hidden)
                    decisions.decide(sitemap, own, judge)
            for sitemap in (x for x in site.sitemaps if x.name in wanted and x.reported):
                if deployment := self._deployments.get(sitemap.name):
                    decisions.decide_on_files(sitemap, wanted[sitemap.name], deployment)
        for name, decisions in self._decisions.items():
            values = SpillList[NewValue](self._scratch, room=0)
            for each in chain(decisions.new_urls(name), dates_without_time(wanted.get(name, ()))):
                values.append(each)
            if values and planner.may_change(name):
                planner.new_values[name] = values

    def change_entries(
        self,
        planner: Planner,
        drafter: Drafter,
        checker: Checker,
        settled: tuple[list[Draft], list[FileFindings]],
    ) -> list[Draft]:
        """Take the drafts with the repaired values and their findings, and give the next drafts."""
        drafts, after = settled
        project, plans = with_drafts(self._project, drafts), planner.writable_plans()
        entries, latest = EntryPlanner(project, plans), [*self._wanted, *after]
        replaced = self._plan_drops(entries, planner, project, drafts, latest)
        self._plan_dates(entries, planner, after if drafts else self._wanted, LASTMOD_STALE.id)
        self._plan_dates(entries, planner, after if drafts else self._wanted, INDEX_STALE.id)
        self._plan_additions(entries, planner, project, latest)
        is_known = checker.test_of_known(after)
        has_changed = False
        while (revised := entries.plans()) or has_changed:
            has_changed = True
            work = {name: plan for name, plan in plans.items() if plan.has_work()} | revised
            drafts = _sound(drafter.write(work.values()))
            project = with_drafts(self._project, drafts)._replace(losses=())
            after, errors = checker.check_entries(drafts, self._losses(project), is_known)
            errors = [
                x
                for x in errors
                if x[1].rule not in LIMIT_RULES or self._why_not_split(x[0], planner)
            ]
            if errors and not entries.leave_causes(errors):
                raise OSError(f"the result would have a new error, {errors[0][1].rule}")
            has_more = self._plan_dates(entries, planner, after, INDEX_STALE.id)
            if not (self._plan_additions(entries, planner, project, after) or has_more or errors):
                break
        self._record_changes(entries, planner, replaced)
        for address, (name, rule) in self._waiting.items():
            self._record(name, "left", address, Verdict(rule, why_left=say(_HAS_FAULTY_ENTRY)))
        return drafts

    def record_first_sitemaps(self, names: list[str]) -> None:
        for sitemap in (each for each in self._project.sitemaps() if each.name in names):
            self._steps.append(tuple(SyncStep(sitemap.name, "created")))
            for key in chain.from_iterable(each.keys for each in sitemap.listings()):
                self._record(sitemap.name, "added", url.from_key(key), Verdict(LINKED.id))

    def steps(self) -> Iterable[tuple[str | None, ...]]:
        """Give each SyncStep as a plain tuple."""
        return self._steps

    def _record(self, name: str, action: str, address: str | None, verdict: Verdict) -> None:
        if verdict.why_left:
            step = SyncStep(name, "left", address, None, verdict.rule, verdict.why_left)
        else:
            step = SyncStep(name, action, address, verdict.target or None, verdict.rule)
        self._steps.append(tuple(step))

    def _new(
        self, findings: Iterable[FileFindings], *rules: str
    ) -> Iterator[tuple[str, StoredFinding]]:
        """Yield the findings of these rules that are not hidden, each with its file's name."""
        for part in (each for each in findings if not each.counts.keys().isdisjoint(rules)):
            for finding in part:
                if finding.rule in rules and _url_and_rule(finding) not in self._hidden:
                    yield part.source.name, finding

    def _plan_drops(
        self,
        entries: EntryPlanner,
        planner: Planner,
        project: Project,
        drafts: list[Draft],
        findings: list[FileFindings],
    ) -> dict[str, Places]:
        """Return the places at which a verdict's URL was written, by the file's name."""
        reported, replaced, dropped = (defaultdict[str, Places](Places) for _ in range(3))
        moved, redirected, led_away = moves = [defaultdict[str, Places](Places) for _ in range(3)]
        for name, finding in self._new(findings, DUPLICATE.id, ACROSS_FILES.id):
            reported[name].add(finding.place)
        for draft in drafts:
            for edit in draft.plan.edits():
                if edit.place not in draft.skipped:
                    moved[draft.name].add(edit.place)
                    if REDIRECT.id in edit.rules:
                        redirected[draft.name].add(edit.place)
            for place, *_, rule in draft.plan.new_values:
                if place in moved[draft.name] and (place, rule) not in draft.plan.left:
                    replaced[draft.name].add(place)
        for name, decisions in self._decisions.items():
            for each in decisions.of(name):
                if each.verdict.is_other_page and each.place in replaced[name]:
                    led_away[name].add(each.place)
                if not (each.verdict.target or each.verdict.why_left) and planner.may_change(name):
                    entries.drop(name, each)
                    if not each.part:
                        dropped[name].add(each.place)
        for site in project.sites:
            repeats = Repeats(site, self._deployments, reported, replaced, moves, dropped)
            for name, each in repeats.find(self._scratch):
                if planner.may_change(name):
                    entries.drop(name, each)
        return replaced

    def _plan_dates(
        self, entries: EntryPlanner, planner: Planner, findings: Sequence[FileFindings], rule: str
    ) -> bool:
        """Return whether there is a further date to write."""
        has_more = False
        for name, each in self._new(findings, rule):
            if planner.may_change(name):
                planned = entries.dates[name].get(each.place)
                new = each.place, "", planned[2] if planned else each.found, each.suggestion, rule
                entries.dates[name][each.place], has_more = new, has_more or new != planned
        return has_more

    def _plan_additions(
        self,
        entries: EntryPlanner,
        planner: Planner,
        project: Project,
        findings: list[FileFindings],
    ) -> bool:
        """Return whether there is a further page to add."""
        unlisted = self._waiting | {
            each.found: (name, each.rule)
            for name, each in self._new(findings, LINKED.id, UNLISTED.id)
            if each.found not in self._offered
        }
        self._offered.update(unlisted)
        self._waiting = {}
        before = sum(map(len, entries.additions.values()))
        for deployment in load_deployments(project, web=None) if unlisted else ():
            own = [x for x, (name, _) in unlisted.items() if _is_missed_by(deployment, name, x)]
            files = [each for each in deployment.sitemaps if each.lists_pages]
            named = already_named(own, deployment)
            date_of = dates_from_git(deployment)
            for name, addresses in by_neighbours(own, files).items() if files else ():
                sitemap = next(each for each in files if each.name == name)
                sound, why = self._advice.sound_pages(addresses, sitemap), _NO_SITEMAP_FOR_IT
                if not self._decisions[name].allows_adding(len(own)):
                    sound, why = {}, _SITE_IS_BROKEN
                for address in addresses:
                    rule, listed = unlisted[address][1], sound.get(address)
                    if not (listed and planner.may_change(name)):
                        self._record(name, "left", address, Verdict(rule, why_left=say(why)))
                    elif address in named:
                        self._waiting[address] = name, rule
                    elif not deployment.is_listed(url.comparable(listed)):
                        entries.add(name, listed, rule, date_of)
        return sum(map(len, entries.additions.values())) > before

    def _record_changes(
        self, entries: EntryPlanner, planner: Planner, replaced: dict[str, Places]
    ) -> None:
        for name, decisions in self._decisions.items():
            gone = {each.place for each in entries.drops(name) if not each.verdict.why_left}
            planner.forget(name, gone)
            for place, part, address, verdict in decisions.of(name):
                why = say(verdict.why_left)
                if verdict.target and not why and place not in replaced[name]:
                    why = planner.why_left(name, place, verdict.rule)
                if (
                    not (part and why)
                    and place not in gone
                    and (verdict.why_left or verdict.target)
                ):
                    self._record(name, "replaced", address, verdict._replace(why_left=why))
            # An entry that was replaced and then dropped goes by the URL that it had.
            dropped = (each for each in decisions.of(name) if each.place in gone)
            had = {each.place: each for each in dropped if each.place in replaced[name]}
            for each in entries.drops(name):
                _, _, address, verdict = had.get(each.place, each)
                self._record(name, "dropped", address, verdict)
            for address, rule, _ in entries.additions[name].values():
                why = entries.left[name].get(address, "")
                self._record(name, "added", address, Verdict(rule, why_left=why))
            dates = chain(planner.new_values.get(name, ()), entries.dates[name].values())
            self.dated[name].update(rule for *_, new, rule in dates if not url.is_url(new))

    def _why_not_split(self, name: str, planner: Planner) -> str:
        deployment = self._deployments[name]
        sitemap = next(each for each in deployment.sitemaps if each.name == name)
        return why_not_split(sitemap, deployment, planner.is_writable(sitemap.parent or name))

    def split_files(self, planner: Planner, drafter: Drafter, drafts: list[Draft]) -> list[Draft]:
        """Give further drafts, which are to be renamed in this order after the others.

        New parts come first, then their indexes, and last the children that they shorten. So every
        page is listed at any moment, and a run after a kill makes the very same parts.
        """
        project, drafted = with_drafts(self._project, drafts), {each.name for each in drafts}
        current = [each for each in self._wanted if each.source.name not in drafted]
        current += own_findings(drafts)
        rules = {name: finding.rule for name, finding in self._new(current, *LIMIT_RULES)}
        new, indexes, children = list[Draft](), list[Draft](), list[Draft]()
        for site in project.sites:
            siblings: dict[str, list[Draft]] = {}
            for sitemap in (x for x in site.sitemaps if x.name in rules):
                name, verdict = sitemap.name, Verdict(rules[sitemap.name])
                if not planner.may_change(name):
                    continue
                if why := self._why_not_split(name, planner):
                    self._record(name, "left", None, verdict._replace(why_left=say(why)))
                    continue
                parts = split(sitemap, self._deployments[name].key_of(sitemap) or "", drafter)
                if sitemap.parent:
                    children.append(parts.pop(0))
                    siblings[name] = parts
                else:
                    indexes.append(new_index(sitemap, parts, drafter))
                new += parts
                self._record(name, "split", None, verdict)
                for part in parts:
                    self._steps.append(tuple(SyncStep(part.name, "created")))
            indexes += _sound(
                drafter.write(list(_longer_indexes(site, siblings, planner, drafter)))
            )
        return new + indexes + children


def _longer_indexes(
    site: Site, siblings: dict[str, list[Draft]], planner: Planner, drafter: Drafter
) -> Iterator[Plan]:
    for index in site.sitemaps:
        children = dict.fromkeys(each.child or "" for each in index.index_entries)
        parts = [part for child in children for part in siblings.get(child, ())]
        if parts and planner.may_change(index.name):
            yield longer_index(index, parts, drafter)


def _url_and_rule(finding: StoredFinding) -> int:
    is_about_found = finding.part == "href" or finding.rule == LINKED.id
    return hash((url.comparable(finding.found if is_about_found else finding.url), finding.rule))


def _is_missed_by(deployment: Deployment, name: str, address: str) -> bool:
    """`name` is the file with the finding: the page's own, or a sitemap that leads to the page."""
    top, key = deployment.sitemaps[0], url.comparable(address)
    is_in_root = top.settings.site_root and is_inside(os.path.abspath(name), top.settings.site_root)
    is_ours = is_in_root or any(each.name == name for each in deployment.sitemaps)
    is_on_site = (key + "/").startswith(home_of(top, deployment))
    return bool(is_ours and is_on_site) and not deployment.is_listed(key)


def _sound(drafts: list[Draft]) -> list[Draft]:
    """Keep the drafts that differ from their files. One that is not as planned stops the run."""
    for draft in drafts:
        if draft.failure or draft.has_other_entries():
            raise OSError(draft.failure or f"{draft.name} would not have the planned entries")
    return [each for each in drafts if each.result]
