"""One run, from a request to a report. Steps that few runs need are imported when they are used."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .config.request import Request, Setup, set_up
from .engine.files import Checked, FileResults, UnfinishedError, check_files
from .engine.findings import FileFindings, SiteFindings, total
from .engine.sites import check_sites, with_unchecked_sites
from .errors import StoppedError
from .paths import is_inside
from .report.building import build_report, shown_steps
from .report.notes import count_syncable, left_out, notes, nothing_found
from .results import BaselineUse, Hidden, Report
from .scratch import Scratch
from .sites.arguments import Candidate
from .sites.deployments import load_deployments
from .sites.grouping import load_sites
from .sites.site import Project

if TYPE_CHECKING:
    from .history.earlier import EarlierState
    from .history.known import KnownFindings
    from .repair.fix import Repaired


def run(request: Request, scratch: Scratch) -> Report:
    """Check, repair and report. The report's findings can be read until `scratch` is closed."""
    with set_up(request, scratch) as setup:
        setup, created = _with_first_sitemaps(setup) if request.sync else (setup, [])
        known = _load_baseline(setup) if setup.baseline_file or request.new_only else None
        earlier = _load_earlier_state(setup, known) if request.compare else None
        repaired = None
        try:
            checked, digests = _check(setup, known, earlier, written={})
            first = _repair_indexes(checked, setup, known, digests) if request.sync else None
            if first:
                checked, digests = _check(setup, known, earlier, written={})
            if request.repairs:
                repaired = _repair(checked, setup, known, digests, created).with_earlier(first)
            if repaired and repaired.written:
                if known:
                    known.follow_moves(repaired.moves)
                # The sites are loaded again, since a repaired index may lead to other files.
                checked, _ = _check(setup, known, earlier, repaired.written)
        except UnfinishedError as error:
            if isinstance(error.__cause__, KeyboardInterrupt) and not request.reports_interrupt:
                raise KeyboardInterrupt from None
            checked = error.checked.cut_short(str(error))
        return _report(checked, setup, known, earlier, repaired)


def _with_first_sitemaps(setup: Setup) -> tuple[Setup, list[str]]:
    """Write a sitemap for each searched site-root that has none, and also return their names."""
    from .repair.sync.first_sitemap import write_first_sitemaps

    config, arguments = setup.request.config, setup.arguments
    roots = (x for x in config.site_roots() if any(is_inside(x, y) for y in arguments.searched))
    new = list(write_first_sitemaps(roots, config.settings_for, setup.workers, setup.request.diff))
    candidates = [*arguments.candidates, *(Candidate(each, skippable=False) for each in new)]
    setup = setup._replace(arguments=arguments._replace(candidates=candidates))
    return setup, [each.name for each in new]


def _check(
    setup: Setup,
    known: "KnownFindings | None",
    earlier: "EarlierState | None",
    written: FileResults,
) -> tuple[Checked, dict[str, bytes]]:
    """Apply every rule. For a repair, also give the digest that each file had beforehand."""
    request, web = setup.request, setup.loading.web
    project = load_sites(setup.arguments, earlier.present_options if earlier else setup.loading)
    digests = project.digests() if request.repairs and not written else {}
    project, in_files = check_files(project, setup.storage, setup.workers, written)
    if not project.why_incomplete:
        project = project._replace(why_incomplete=nothing_found(project, setup))
    found, online = SiteFindings(setup.storage), web if request.online else None
    try:
        found.reached = "The files were checked, but no page."
        project = project._replace(deployments=load_deployments(project, online))
        if earlier and project.reported():
            project = _compare(earlier, project, found, setup)
        if known:
            project = project._replace(losses=known.losses(project))
        check_sites(project, found, request.progress, online, request.max_pages)
        if web and web.refusal:
            found.reached = "Some sitemaps were not fetched."
            raise web.refusal
    except (StoppedError, KeyboardInterrupt) as error:
        raise UnfinishedError(Checked.of(project, in_files, found), found.reached) from error
    return Checked.of(project, in_files, found), digests


def _repair(
    checked: Checked,
    setup: Setup,
    known: "KnownFindings | None",
    digests: dict[str, bytes],
    created: list[str],
    only: Sequence[FileFindings] = (),
) -> "Repaired":
    """Repair the findings that are not in the baseline. `only` limits which are looked at."""
    from .repair.fix import repair

    request, sync = setup.request, None
    found = only or checked.findings
    new = known.baseline.new_among(found) if known else found
    if request.sync:
        from .repair.sync.steps import Sync

        web = setup.loading.web if request.online else None
        sync = Sync(checked, new, web, known.losses if known else lambda _project: ())
        sync.record_first_sitemaps(created)
    return repair(checked, new, digests, setup.workers, request.diff, sync)


def _repair_indexes(
    checked: Checked, setup: Setup, known: "KnownFindings | None", digests: dict[str, bytes]
) -> "Repaired | None":
    """Correct the indexes' URLs before all else, so that their children are found and synced."""
    from .repair.sync.file_urls import lacks_mirror

    names = {each.name for each in checked.project.reported() if each.is_index}
    parts = (each.where(lacks_mirror) for each in checked.findings if each.source.name in names)
    if setup.request.diff or not (found := [each for each in parts if each.counts]):
        return None
    repaired = _repair(checked, setup, known, digests, [], found)
    return repaired if repaired.written else None


def _compare(
    earlier: "EarlierState", project: Project, found: SiteFindings, setup: Setup
) -> Project:
    from .history.comparison import compare
    from .history.removed import with_losses

    reached, found.reached = found.reached, "The files were checked, but not compared."
    comparison = compare(earlier, project)
    web = setup.loading.web if setup.request.online else None
    project, gaps = with_losses(project, comparison, web, setup.request.max_pages)
    found.skip(*comparison.not_checked, *gaps)
    found.record.knows_removed_pages = not (comparison.not_checked or gaps)
    found.reached = reached
    return project._replace(change=comparison.change)


def _load_baseline(setup: Setup) -> "KnownFindings":
    from .history.known import KnownFindings

    path, is_update = setup.baseline_file, setup.request.update_baseline
    return KnownFindings(path, is_update, setup.arguments, setup.scrub, setup.storage.scratch)


def _load_earlier_state(setup: Setup, known: "KnownFindings | None") -> "EarlierState":
    from .history.earlier import load_earlier

    against, new_only = setup.request.compare or "", setup.request.new_only
    paths, with_findings = setup.arguments.paths, new_only or setup.request.compares_findings
    earlier = load_earlier(against, paths, setup.loading, setup.workers, with_findings, new_only)
    if known and new_only:
        from .history.new_only import known_in

        known.baseline.add_earlier(known_in(earlier, known.baseline.naming))
    return earlier


def _report(
    checked: Checked,
    setup: Setup,
    known: "KnownFindings | None",
    earlier: "EarlierState | None",
    repaired: "Repaired | None",
) -> Report:
    project = checked.project
    new, baseline = known.apply(checked) if known else (checked.findings, None)
    hidden = _hidden(checked.findings, new, baseline)
    new = with_unchecked_sites(checked, new, setup.storage)
    not_checked = [*checked.not_checked, *left_out(project, setup)]
    report = _with_advice(checked._replace(findings=new, not_checked=not_checked), setup)
    report = report._replace(baseline=baseline, dry_run=setup.request.diff is not None)
    if repaired:
        report = report._replace(
            why_incomplete=[*report.why_incomplete, *repaired.why_incomplete],
            repairs=repaired.repairs,
            repairable=repaired.still_to_make,
            synced=shown_steps(repaired.steps, setup.scrub),
            may_change=setup.request.sync and not report.dry_run,
        )
    elif any(each.repairable for each in new):
        from .repair.refusals import count_repairable

        report = report._replace(repairable=count_repairable(project, new))
    if new and not setup.request.sync:
        report = report._replace(syncable=count_syncable(project, new))
    if earlier and setup.request.compares_findings:
        from .history.findings_change import findings_change

        report = report._replace(findings_change=findings_change(earlier, checked))
    return report._replace(
        notes=list(map(setup.scrub, notes(project, report, setup, earlier))),
        hidden=hidden,
    )


def _hidden(
    found: Sequence[FileFindings], new: Sequence[FileFindings], baseline: BaselineUse | None
) -> Hidden:
    known = (
        total(each.counts for each in found).total() - total(each.counts for each in new).total()
    )
    in_baseline = baseline.hidden if baseline else 0
    return Hidden(in_baseline, known - in_baseline, sum(each.ignored for each in found))


def _with_advice(checked: Checked, setup: Setup) -> Report:
    """Build the report. Vetting its suggestions may take requests, which can be interrupted."""
    request, web = setup.request, setup.loading.web
    if web and not checked.project.why_incomplete:
        try:
            return build_report(checked, request.max_per_rule, setup.scrub, web)
        except KeyboardInterrupt:
            if not request.reports_interrupt:
                raise
            why = "interrupted. All was checked, but not the pages that findings suggest."
            checked = checked.cut_short(why)
    return build_report(checked, request.max_per_rule, setup.scrub, web=None)
