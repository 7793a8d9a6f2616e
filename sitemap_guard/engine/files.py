"""Check each file of a project."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from .. import limits
from ..errors import CheckError, StoppedError, reason
from ..sentences import later, say
from ..sites.site import Project
from ..sites.sitemap import Sitemap
from .findings import FileFindings, SiteFindings, Storage
from .one_file import FileResult, check_file
from .record import Record
from .workers import Progress, Workers

_ROOM_FOR_ALL_FILES = 4 * limits.MIB


class Checked(NamedTuple):
    """A project, and all that the rules have said about it."""

    project: Project
    findings: Sequence[FileFindings]
    not_checked: Sequence[str]
    record: Record

    @classmethod
    def of(cls, project: Project, in_files: list[FileFindings], found: SiteFindings) -> "Checked":
        return cls(project, [*in_files, *found], list(found.not_checked), found.record)

    def cut_short(self, why: str) -> "Checked":
        reasons = [*self.project.why_incomplete, why]
        return self._replace(project=self.project._replace(why_incomplete=reasons))


class UnfinishedError(CheckError):
    """The checks were refused or interrupted. `checked` is what they had found by then."""

    def __init__(self, checked: Checked, reached: str) -> None:
        self.checked, self.reached = checked, reached

    def __str__(self) -> str:
        why = self.__cause__ if isinstance(self.__cause__, StoppedError) else say("interrupted")
        return f"{why}. {self.reached}"


# The results of files that need not be read again, by their name and the mirror that they had.
FileResults = Mapping[tuple[str, str | None], FileResult]


def check_files(
    project: Project, storage: Storage, workers: Workers, known: FileResults
) -> tuple[Project, list[FileFindings]]:
    """Return the project with its files' contents, and the findings in those files."""
    wanted = [each for each in project.sitemaps() if each.reported or each.needed]
    results: dict[str, FileResult | str] = {
        x.name: known[x.name, x.mirror] for x in wanted if (x.name, x.mirror) in known
    }
    new = [each for each in wanted if each.name not in results]
    tick = partial(_tick, workers.progress, new[0].name) if len(new) == 1 else None
    storage = storage._replace(room=_ROOM_FOR_ALL_FILES // (len(wanted) + 3))
    task, sources = partial(_try_file, storage=storage, tick=tick), [each.source for each in new]
    status = later("Checking sitemaps: {done:,} of {total:,}")
    try:
        for sitemap, result in zip(new, workers.map(status, task, new, sources), strict=True):
            results[sitemap.name] = result
    except KeyboardInterrupt as error:
        reached = say(
            "It stopped after {done:,} of {total:,} sitemaps.", done=len(results), total=len(wanted)
        )
        so_far = Checked.of(*_outcome(project, results), SiteFindings(storage))
        raise UnfinishedError(so_far, reached) from error
    return _outcome(project, results)


def _outcome(
    project: Project, results: Mapping[str, FileResult | str]
) -> tuple[Project, list[FileFindings]]:
    findings, reasons = [], list(project.why_incomplete)
    for sitemap in project.reported():
        if isinstance(outcome := results.get(sitemap.name), str):
            reasons.append(say("cannot read {name}: {why}", name=sitemap.name, why=outcome))
        elif outcome and outcome.findings:
            findings.append(outcome.findings)
    return with_results(project, results)._replace(why_incomplete=reasons), findings


def _tick(progress: Progress, name: str, entries: int) -> None:
    progress(say("{count:,} entries read in {name}", count=entries, name=name))


def _try_file(
    sitemap: Sitemap, storage: Storage, tick: Callable[[int], None] | None
) -> FileResult | str:
    """Check a file, or give the reason why it cannot be read."""
    try:
        return check_file(sitemap, storage, tick)
    except OSError as error:
        path = sitemap.source.path
        if os.path.islink(path) and not os.path.exists(path):
            return say("it is a link to {path}, which does not exist", path=os.readlink(path))
        return reason(error)


def with_results(project: Project, results: Mapping[str, FileResult | str]) -> Project:
    """Give each file that has a result its contents. An index keeps only its valid entries."""

    def read(sitemap: Sitemap) -> Sitemap:
        result = results.get(sitemap.name)
        if not isinstance(result, FileResult):
            return sitemap
        sitemap = sitemap._replace(contents=result.contents)
        is_all_valid = result.contents.is_whole and sitemap.valid == result.contents.entries
        if is_all_valid or not sitemap.index_entries:
            return sitemap
        valid = {place for listing in sitemap.listings() for place in listing.places}
        entries = tuple(each for each in sitemap.index_entries if each.place in valid)
        return sitemap._replace(index_entries=entries)

    sites = [site._replace(sitemaps=list(map(read, site.sitemaps))) for site in project.sites]
    return project._replace(sites=sites)
