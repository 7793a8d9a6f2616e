"""Step 1: decide which repairs to make, and revise that by what the drafts show."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from .. import url
from ..engine.files import Checked
from ..engine.findings import FileFindings, StoredFinding, by_file
from ..results import Repair
from ..sentences import later, say
from ..xml.values import OFFSET
from .checking import NewError, identity, to_blame
from .drafts import Draft
from .links import with_links
from .plans import NewValue, Plan, RepairId
from .refusals import Reason, built_hosts, judge_endings, objection_to

_ATTEMPTS = 10  # to find the repairs that cause new errors; after that, whole files are left

_NEW_ERROR = later("repairing {count:,} of its values would cause {name}, so those are left")
_LINKS_STAY = later(
    "{count:,} of its URLs would change, but not the links to them in {name}; "
    "repair the site's files together"
)
_SPLIT = later(
    "{count:,} of its faulty values are split by comments or the like; edit them by hand"
)


class Planner:
    """Every dictionary is by the file's name. A revision returns whether to plan again."""

    def __init__(self, checked: Checked, wanted: Sequence[FileFindings], is_sync: bool) -> None:
        self._project, self._scratch = checked.project, checked.project.scratch
        self._sitemaps = {each.name: each for each in self._project.sitemaps() if each.was_read}
        self._hosts = built_hosts(self._project)
        # A finding that a baseline hides is among those before, but is not wanted.
        self._before, self._wanted = by_file(checked.findings), by_file(wanted)
        self._later: defaultdict[str, list[FileFindings]] = defaultdict(list)
        # These say why a whole file is left, and why one rule's repair of an element is.
        self._objections = {
            x: why for x, y in self._sitemaps.items() if (why := objection_to(y, is_sync))
        }
        self._left: defaultdict[str, dict[tuple[int, str], Reason]] = defaultdict(dict)
        self._skipped: dict[str, frozenset[int]] = {}
        self._attempts = 0
        self._faulty = {x for x, y in self._wanted.items() if any(each.repairable for each in y)}
        self._plans: dict[str, Plan] = {}
        self.new_values: dict[str, Iterable[NewValue]] = {}  # from `--sync`
        self.why_incomplete: list[str] = []
        for name, findings in self._wanted.items():
            self._leave_unsafe_moves(name, findings)

    def plans(self) -> dict[str, Plan]:
        """Plan each file that has work. A URL stays if a link to it cannot be changed."""
        while True:
            plans = with_links(self._project, {x: self._own_plan(x) for x in self._sitemaps})
            links = ((x.cause, name) for name in self._objections for x in plans[name].links())
            if not (stuck := {cause: name for cause, name in links if cause[0] != name}):
                break
            for move, name in stuck.items():
                self._leave(move, Reason(_LINKS_STAY, name))
        self._plans = plans
        return {name: plan for name, plan in self.writable_plans().items() if plan.has_work()}

    def writable_plans(self) -> dict[str, Plan]:
        """Give the latest plan of each file that may be written, even if it has no work."""
        return {name: plan for name, plan in self._plans.items() if self.is_writable(name)}

    def is_writable(self, name: str) -> bool:
        return name in self._sitemaps and name not in self._objections

    def may_change(self, name: str) -> bool:
        """Ask about a file that needs a change, so that the report says why if it gets none."""
        self._faulty.add(name)
        return self.is_writable(name)

    def faulty_names(self) -> list[str]:
        return sorted(filter(self.is_writable, self._faulty))

    def why_left(self, name: str, place: int, rule: str) -> str:
        """Say why a value that `--sync` has planned is not written."""
        if objection := self._objections.get(name):
            return say("The file cannot be changed: {why}.", why=objection)
        if not (why := self._left[name].get((place, rule))):
            return say("A comment or the like splits the value.")
        if why.sentence == _LINKS_STAY:
            return say("A link to it in {name} cannot be changed.", name=why.name)
        return say("The change would cause {rule}.", rule=why.name)

    def forget(self, name: str, places: Container[int]) -> None:
        """Say nothing of the repairs that were left in entries that are now dropped."""
        self._left[name] = {x: why for x, why in self._left[name].items() if x[0] not in places}

    def _own_plan(self, name: str) -> Plan:
        sitemap, left = self._sitemaps[name], frozenset(self._left.get(name, ()))
        if name in self._objections:
            return Plan(sitemap, self._scratch, ())
        plan = Plan(sitemap, self._scratch, self._wanted.get(name, ()), self._later[name], left)
        return plan._replace(new_values=self.new_values.get(name, ()))

    def _leave(self, repair: RepairId, why: Reason) -> None:
        name, place, rule = repair
        self._left[name][place, rule] = why

    def _leave_unsafe_moves(self, name: str, findings: Sequence[FileFindings]) -> None:
        if self.is_writable(name):
            for each, why in judge_endings(self._sitemaps[name], self._hosts.get(name), findings):
                if why:
                    self._leave((name, each.edit_place, each.rule), why)

    def leave_broken(self, drafts: Sequence[Draft]) -> bool:
        """Leave each file whose draft could not be written, or does not have all its entries."""
        self._skipped = {each.name: each.skipped for each in drafts}
        for draft in drafts:
            if draft.failure:
                self._objections[draft.name] = draft.failure
                self.note_failure(draft.name, draft.failure)
            elif draft.has_other_entries():
                why = say("the repaired file would not have the same entries")
                self._objections[draft.name] = why
        return any(each.name in self._objections for each in drafts)

    def add_repairs(self, drafts: Sequence[Draft], after: Iterable[FileFindings]) -> bool:
        """Add the repairs that only the drafts show to be needed."""
        repairable, has_added = by_file(each for each in after if each.repairable), False
        for name in (each.name for each in drafts if each.name in repairable):
            seen = chain(*self._before.get(name, ()), *self._later[name])
            is_new = partial(_is_new_repair, known={_fault(x) for x in seen if x.repairable})
            if new := [kept for each in repairable[name] if (kept := each.where(is_new)).counts]:
                self._later[name] += new
                self._leave_unsafe_moves(name, new)
                has_added = True
        return has_added

    def leave_causes(self, new_errors: Iterable[NewError], plans: dict[str, Plan]) -> bool:
        """Leave out the repairs that cause new errors."""
        if not (errors := list(new_errors)):
            return False
        self._attempts += 1
        blamed = to_blame(errors, plans) if self._attempts < _ATTEMPTS else {}
        for repair, rule in blamed.items():
            self._leave(repair, Reason(_NEW_ERROR, rule))
        if not blamed:  # Leave the files that get the errors, or else those whose URLs move.
            rules = {file: finding.rule for file, finding in errors if file in plans}
            moving = [name for name, plan in plans.items() if any(plan.moves())]
            for name, rule in (rules or dict.fromkeys(moving or plans, errors[0][1].rule)).items():
                why = say("the repair would cause a new finding, {rule}", rule=rule)
                self._objections[name] = why
        return True

    def note_failure(self, name: str, why: str) -> None:
        sentence = say("cannot repair {name}: {why}. It is unchanged", name=name, why=why)
        self.why_incomplete.append(sentence)

    def refusals(self) -> Iterator[Repair]:
        for name, sitemap in self._sitemaps.items():
            if name not in self._objections:
                reasons = {(why, place) for (place, _), why in self._left.get(name, {}).items()}
                reasons |= {(Reason(_SPLIT), place) for place in self._skipped.get(name, ())}
                for why, count in sorted(Counter(why for why, _ in reasons).items()):
                    yield Repair(name, {}, say(why.sentence, count=count, name=why.name))
            elif sitemap.reported and name in self._faulty:
                yield Repair(name, {}, self._objections[name])


def _fault(finding: StoredFinding) -> int:
    """A finding stays the same one if only its URL's origin or encoding has changed."""
    return hash((identity(finding), url.decode(url.split(finding.old)[1])))


def _is_new_repair(finding: StoredFinding, known: set[int]) -> bool:
    return finding.repairable and finding.part != OFFSET and _fault(finding) not in known
