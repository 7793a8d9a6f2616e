"""Decide which files `--fix` may touch, and repair them."""

import os
from collections import Counter
from collections.abc import Callable, Iterator

from ..checking.examine import Outcome
from ..paths import ancestors, is_inside, relative, repository_root
from ..reading.document import open_document
from ..report import Repair
from ..site.model import Site, Sitemap
from ..site.roster import Roster
from ..site.survey import Survey
from .diff import diff_lines
from .splicing import segments
from .writing import Task, repair


def repair_all(
    survey: Survey, show: Callable[[str], None] | None, problems: list[str]
) -> list[Repair]:
    """With `show`, change nothing and pass it each line of the diff."""
    examiner = survey.roster.examiner
    repairs = [
        Repair(sitemap.source.name, {}, objection)
        for site in survey.sites
        for sitemap, outcome in _outcomes(site)
        if outcome.findings.repairable and (objection := _objection(sitemap, outcome))
    ]
    tasks = [task for site in survey.sites for task in _tasks(site, survey.roster, bool(show))]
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
            repairs += [Repair(relative(result.twin), {})] if result.twin else []
            if show:
                changes = segments(open_document(source), before, task.followed)
                for line in diff_lines(source.name, changes):
                    show(line)
            else:
                examiner.replace(task.job, result.after)
    return sorted(repairs, key=lambda each: each.path)


def _tasks(site: Site, roster: Roster, dry: bool) -> Iterator[Task]:
    writable = [each for each in _outcomes(site) if not _objection(*each)]
    followed = frozenset(rule for _, outcome in writable for rule in outcome.findings.repairable)
    for sitemap, outcome in writable:
        if outcome.findings.repairable or (followed and outcome.has_versions):
            yield Task(roster.job_for(sitemap), outcome, followed, roster.examiner.options, dry)


def _outcomes(site: Site) -> Iterator[tuple[Sitemap, Outcome]]:
    return ((each, each.outcome) for each in site.members if each.reported and each.outcome)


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
    """Links above the repository or the current folder are the machine's own, as /tmp on macOS."""
    here = os.getcwd()
    top = repository_root(here) or here
    steps = [each for each in ancestors(path) if is_inside(each, top) and each != top] or [path]
    return any(map(os.path.islink, steps))
