"""Decide which files `--fix` may touch, and repair them."""

import os
from collections.abc import Callable, Iterator

from ..checking.examine import Outcome
from ..checking.examiner import Examiner
from ..paths import ancestors, is_inside, relative, repository_root
from ..reading.document import open_document
from ..report import Repair
from ..site.model import Site, Sitemap
from ..site.survey import Survey
from .diff import diff_lines
from .splicing import segments
from .writing import Task, repair


def repair_all(
    survey: Survey, examiner: Examiner, show: Callable[[str], None] | None, problems: list[str]
) -> list[Repair]:
    """With `show`, change nothing and pass it each line of the diff."""
    repairs, tasks = [], []
    for site in survey.sites:
        followed = frozenset(
            rule
            for each, outcome in _outcomes(site)
            if not _objection(each, outcome)
            for rule in outcome.findings.repairable
        )
        for sitemap, outcome in _outcomes(site):
            if not (objection := _objection(sitemap, outcome)):
                if outcome.findings.repairable or (followed and outcome.has_versions):
                    tasks.append(
                        Task(
                            survey.job_for(sitemap),
                            outcome,
                            followed,
                            examiner.options,
                            dry=bool(show),
                        )
                    )
            elif outcome.findings.repairable:
                repairs.append(Repair(sitemap.source.name, {}, objection))
    if show:
        examiner.options.scratch.folder()
    results = list(examiner.each("Repairing", repair, tasks, [task.job for task in tasks]))
    written = [
        (task, result)
        for task, result in zip(tasks, results, strict=True)
        if result.after and not show
    ]
    examiner.forget(
        {path for task, result in written for path in (task.job.source.path, result.twin) if path}
    )
    for task, result in zip(tasks, results, strict=True):
        source = task.job.source
        if result.failed:
            problems.append(f"cannot repair {source.name}: {result.refusal}. It is unchanged")
        elif result.refusal:
            repairs.append(Repair(source.name, {}, result.refusal))
        elif result.after:
            left = result.after.findings.repairable
            done = {
                rule: count - left.get(rule, 0)
                for rule, count in task.before.findings.repairable.items()
            }
            repairs.append(
                Repair(
                    source.name, {rule: count for rule, count in sorted(done.items()) if count > 0}
                )
            )
            repairs += [Repair(relative(result.twin), {})] if result.twin else []
            if show:
                for line in diff_lines(
                    source.name,
                    segments(open_document(source), task.before.findings, task.followed),
                ):
                    show(line)
            else:
                examiner.remember(task.job, result.after)
    return sorted(repairs, key=lambda each: each.path)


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
