"""Decide which files `--fix` may touch, and repair them."""

import os
from collections import Counter
from collections.abc import Callable, Iterator

from ..checking.examine import Outcome
from ..paths import ancestors, relative
from ..reading.document import open_document
from ..reading.source import are_twins
from ..report import Repair
from ..rules.origins import MIRROR_MISMATCH
from ..rules.respelling import TRAILING_SLASH
from ..site.model import Site, Sitemap
from ..site.survey import Survey
from .diff import diff_lines
from .splicing import segments
from .writing import Task, repair

_MOVING = {MIRROR_MISMATCH.id, TRAILING_SLASH.id}  # the repairs that make a URL another URL


def repair_all(
    survey: Survey, show: Callable[[str], None] | None, problems: list[str]
) -> list[Repair]:
    """With `show`, change nothing and pass it each line of the diff."""
    examiner = survey.roster.examiner
    plans = [plan for site in survey.sites for plan in _plans(site, survey, dry=bool(show))]
    repairs = [plan for plan in plans if isinstance(plan, Repair)]
    tasks = [plan for plan in plans if isinstance(plan, Task)]
    results = examiner.each("Repairing", repair, tasks, [task.job for task in tasks])
    for task, result in zip(tasks, results, strict=True):
        source, before = task.job.source, task.before.findings
        if result.failed:
            problems.append(f"cannot repair {source.name}: {result.refusal}. It is unchanged")
        elif result.refusal:
            repairs.append(Repair(source.name, {}, result.refusal))
        elif result.after:
            done = Counter(before.repairable) - Counter(result.after.findings.repairable)
            repairs.append(Repair(source.name, dict(sorted(done.items()))))
            repairs += [Repair(relative(task.twin), {})] if task.twin else []
            if show:
                changes = segments(open_document(source), before, task.followed)
                for line in diff_lines(source.name, changes):
                    show(line)
            else:
                examiner.replace(task.job, result.after)
    return sorted(repairs, key=lambda each: each.path)


def _plans(site: Site, survey: Survey, dry: bool) -> Iterator[Task | Repair]:
    """For each file with something to repair, a task or a refusal."""
    outcomes = {each: each.outcome for each in site.members if each.outcome}
    objections = {each: _objection(each, outcome) for each, outcome in outcomes.items()}
    writable = [each for each in outcomes if not objections[each]]
    followed = frozenset(rule for each in writable for rule in outcomes[each].findings.repairable)
    stuck = (each for each in outcomes if objections[each] and _follows(outcomes[each], followed))
    if other := next(stuck, None):
        why = f"its URLs would change, but not the links to them in {other.source.name}"
        moving = (each for each in writable if _MOVING & outcomes[each].findings.repairable.keys())
        objections |= dict.fromkeys(moving, f"{why}; repair the site's files together")
        followed = frozenset()
    for sitemap, outcome in outcomes.items():
        if objection := objections[sitemap]:
            if sitemap.reported and outcome.findings.repairable:
                yield Repair(sitemap.source.name, {}, objection)
        elif outcome.findings.repairable or _follows(outcome, followed):
            twin = _twin(sitemap.source.path)
            twin = None if twin and survey.is_excluded(twin) else twin
            options = survey.roster.examiner.options
            yield Task(survey.roster.job_for(sitemap), outcome, twin, followed, options, dry)


def _follows(outcome: Outcome, followed: frozenset[str]) -> bool:
    """Whether the file links to a URL that these rules' repairs would change."""
    tape = outcome.findings.edits if outcome.has_versions and _MOVING & followed else None
    return any(edit[4] in followed for _, edits in tape or () for edit in edits)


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
        return "it holds bytes that are not valid in its encoding"
    return "it is reached through a link" if _through_link(sitemap.source.path) else None


def _through_link(path: str) -> bool:
    """A link at the very top is the machine's own, as /tmp is on macOS."""
    return any(map(os.path.islink, list(ancestors(path))[:-2] or [path]))
