"""One run, from arguments to a report."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from . import url
from .checking.baseline import Baseline, make_baseline, without_known
from .checking.examiner import Examiner, Progress
from .checking.findings import FileFindings, Options
from .checking.rules.origins import SITE_URL_HELP
from .config.config import Config
from .errors import CheckError
from .model.report import Change, Repair, Report
from .model.settings import Settings
from .paths import relative
from .reporting import build_report
from .scratch import Scratch
from .site.change import compare
from .site.inputs import Inputs
from .site.model import Record
from .site.review import review
from .site.survey import Survey

if TYPE_CHECKING:
    from .site.earlier import Earlier
    from .site.web import Web


class Request(NamedTuple):
    arguments: Sequence[str]
    config: Config
    max_per_rule: int = 0
    jobs: int | None = 1  # None for as many as pay
    skip_foreign: bool = False
    online: bool = False
    preview: str | None = None
    max_pages: int | None = None
    named_urls: Sequence[str] = ()  # in options: with the arguments, the only private hosts allowed
    compare: str | None = None
    new_only: bool = False
    fix: bool = False
    diff: Callable[[str], None] | None = None  # takes the lines of the repair that is not made
    progress: Progress = lambda _: None


def run(request: Request) -> Report:
    with Scratch() as scratch:
        return _Run(request, scratch).report()


class _Run:
    def __init__(self, request: Request, scratch: Scratch) -> None:
        self._request, self._config = request, request.config
        if self._config.settings().check_pages and not self._config.site_roots():
            raise CheckError("check-pages needs site-root, the folder that holds the built site")
        self._options = Options(scratch, 0 if request.new_only else request.max_per_rule)
        self._baseline: Baseline | None = None
        arguments = request.arguments or self._default_arguments()
        self._inputs = Inputs(arguments, request.skip_foreign, scratch)
        self._problems = list(self._inputs.problems)
        self._web = self._connect()
        self._earlier = self._read_earlier_state(request.compare) if request.compare else None

    def _default_arguments(self) -> list[str]:
        roots = self._config.site_roots()
        if unbuilt := [relative(root) for root in roots if not os.path.isdir(root)]:
            raise CheckError(f"site-root {unbuilt[0]} does not exist; build the site first")
        return roots if self._config.settings().site_root else [os.curdir]

    def _connect(self) -> "Web | None":
        request = self._request
        named = [*self._inputs.urls, *filter(url.is_url, [request.compare or ""])]
        for address in named:
            try:
                url.normal_origin(url.origin_of(address))
            except url.BadOriginError as error:
                raise CheckError(url.mask(error.about(address))) from None
        if not (named or request.online):
            return None
        from .site.web import Web

        return Web([*named, *request.named_urls], request.preview, self._options.scratch)

    def _examiner(self, options: Options) -> Examiner:
        return Examiner(options, self._request.jobs, self._request.progress)

    def _read_earlier_state(self, against: str) -> "Earlier":
        from .site.earlier import Earlier

        inputs, new_only = self._inputs, self._request.new_only
        examiner = self._examiner(self._options._replace(limit=0 if new_only else 1))
        paths = inputs.paths or [os.getcwd()]
        earlier = Earlier(against, paths, self._config.settings_for, examiner, self._web, new_only)
        if new_only:
            self._baseline = make_baseline(earlier.findings(), self._options.scratch)
        return earlier

    def report(self) -> Report:
        request, record = self._request, Record(self._options)
        survey, repairs = self._survey_and_repair()
        review(survey, record, self._web if request.online else None, request.max_pages)
        for path in sorted(self._inputs.outside):
            if not survey.is_excluded(path):
                record.skip(f"{relative(path)} (it is a link that leads out of the repository)")
        change = self._change(survey, record)
        problems = [*self._problems, *survey.roster.problems] or self._nothing_found(survey)
        found = self._new([*survey.findings(), *record.findings.values()])
        return build_report(survey, found, record.not_checked, request.max_per_rule)._replace(
            notes=self._notes(survey),
            problems=[url.mask(each) for each in problems],
            repairs=repairs,
            change=change,
            dry_run=bool(request.diff),
        )

    def _new(self, found: list[FileFindings]) -> list[FileFindings]:
        return without_known(found, self._baseline) if self._baseline else found

    def _settings_for(self, path: str | None) -> Settings | None:
        is_earlier = path and self._earlier and self._earlier.holds(path)
        return (
            None
            if is_earlier and path not in self._inputs.paths
            else self._config.settings_for(path)
        )

    def _survey_and_repair(self) -> tuple[Survey, list[Repair]]:
        request, settings_for = self._request, self._settings_for
        repairing = request.fix or bool(request.diff)
        examiner = self._examiner(
            Options(self._options.scratch, repairing=True) if repairing else self._options
        )
        reach = self._web, request.online, bool(self._earlier)
        survey = Survey(self._inputs, settings_for, examiner, *reach)
        if not repairing:
            return survey, []
        from .repair.plan import repair_all

        repairs = repair_all(survey, self._new, request.diff, self._problems)
        if repairs and request.fix:  # a repaired index may lead to other files
            survey = Survey(self._inputs, settings_for, examiner, *reach)
        return survey, repairs

    def _change(self, survey: Survey, record: Record) -> Change | None:
        if not (self._earlier and survey.sites):
            return None
        against = url.mask(self._request.compare or "")
        return compare(self._earlier.successions(survey), survey.sites, against, record)

    def _nothing_found(self, survey: Survey) -> list[str]:
        """Named files that were all skipped are no failure, but a search that finds nothing is."""
        if survey.sites or survey.unreachable or not self._inputs.searched:
            return []
        folders = map(relative, self._inputs.searched)
        where = ", ".join("this folder" if each == "." else each for each in folders)
        but = " except those skipped" if survey.skipped else ""
        advice = "Build the site first, or name the file. If the build wrote none: "
        return [f"no sitemap found in {where}{but}. {advice}{SITE_URL_HELP}"]

    def _notes(self, survey: Survey) -> list[str]:
        checked = [each.source.path for each in survey.reported() if not each.source.spooled]
        notes = [
            f"{relative(path)} was not used: one config serves a run. Use overrides or --config."
            for path in self._config.unused_configs(checked)
        ]
        if self._earlier and not self._earlier.sites:
            notes.append(f"{url.mask(self._request.compare or '')} has no sitemap to compare with.")
        elif self._request.new_only:
            notes.append("Findings that the earlier state had too are left out (--new-only).")
        return notes
