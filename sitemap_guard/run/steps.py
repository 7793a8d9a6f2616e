"""One run, from arguments to a report."""

from typing import TYPE_CHECKING

from ..engine.files import Checked, UnfinishedError, check_files
from ..engine.sites import check_sites
from ..errors import CheckError
from ..paths import relative
from ..report.building import build_report
from ..results import Report
from ..scratch import Scratch
from ..sites.grouping import load_sites
from ..sites.site import Project
from .known import (
    apply_baseline,
    move_known_faults,
    new_findings,
    with_baseline,
    with_earlier_state,
    with_losses_since_baseline,
)
from .notes import not_compared, notes, nothing_found
from .setup import Request, Setup, set_up

if TYPE_CHECKING:
    from ..repair.fix import Repaired


def run(request: Request, scratch: Scratch) -> Report:
    """The report's findings can be read until `scratch` is closed."""
    setup = set_up(request, scratch)
    try:
        if setup.baseline_file or request.new_only:
            setup = with_baseline(setup)
        return _five_steps(with_earlier_state(setup) if request.compare else setup)
    except UnfinishedError:  # in the earlier state or in a draft, whose findings are not wanted
        raise KeyboardInterrupt from None
    except CheckError as error:
        raise CheckError(setup.scrub(str(error))) from None
    finally:
        if setup.loading.web:
            setup.loading.web.close()


def _five_steps(setup: Setup) -> Report:
    repairs, repaired = setup.request.repairs, None
    try:
        project = load_sites(setup.arguments, setup.loading)
        digests = _digests(project) if repairs else {}
        checked = check_files(project, setup.storage, setup.workers)
        del project  # `checked` has new records, and there may be 50,000
        checked = _check_sites(checked, setup)
    except UnfinishedError as error:
        return _report(_found_so_far(error, setup), None, setup)
    if repairs:
        repaired = _repair(checked, digests, setup)
    if repaired and repaired.written:
        move_known_faults(repaired.moves, setup)
        checked = _check_again(repaired, setup)
    return _report(checked, repaired, setup)


def _check_sites(checked: Checked, setup: Setup) -> Checked:
    request, project, web = setup.request, checked.project, setup.loading.web
    project = project._replace(
        why_incomplete=project.why_incomplete or nothing_found(project, setup)
    )
    checked = checked._replace(project=project)
    if setup.earlier and project.reported():
        from ..history.comparison import compare

        try:
            checked = checked._replace(project=compare(setup.earlier, project))
        except KeyboardInterrupt as error:
            raise UnfinishedError(checked, "The files were checked, but not compared.") from error
    checked = checked._replace(project=with_losses_since_baseline(checked.project, setup))
    online = web if request.online else None
    checked = check_sites(checked, setup.storage, request.progress, online, request.max_pages)
    if web and web.refusal:
        raise UnfinishedError(checked, "Some sitemaps were not fetched.") from web.refusal
    return checked


def _check_again(repaired: "Repaired", setup: Setup) -> Checked:
    try:
        project = load_sites(setup.arguments, setup.loading)  # an index may now lead to other files
        checked = check_files(project, setup.storage, setup.workers, repaired.written)
        return _check_sites(checked, setup)
    except UnfinishedError as error:
        return _found_so_far(error, setup)


def _found_so_far(error: UnfinishedError, setup: Setup) -> Checked:
    """The project's problems say why it is not all."""
    if isinstance(error.__cause__, KeyboardInterrupt) and not setup.request.reports_interrupt:
        raise KeyboardInterrupt from None
    project = error.checked.project
    return error.checked._replace(
        project=project._replace(why_incomplete=[*project.why_incomplete, str(error)])
    )


def _digests(project: Project) -> dict[str, bytes]:
    from ..repair.fix import digests_of

    return digests_of(project)


def _repair(checked: Checked, digests: dict[str, bytes], setup: Setup) -> "Repaired":
    from ..repair.fix import repair

    return repair(checked, new_findings(checked, setup), digests, setup.workers, setup.request.diff)


def _with_advice(checked: Checked, setup: Setup) -> Report:
    """Build the report. Vetting its suggestions may take requests, which can be interrupted."""
    request, web = setup.request, setup.loading.web
    if web and not checked.project.why_incomplete:
        try:
            return build_report(checked, request.max_per_rule, setup.scrub, web)
        except KeyboardInterrupt:
            if not request.reports_interrupt:
                raise
            problems = ["interrupted. All was checked, but not the pages that findings suggest."]
            checked = checked._replace(project=checked.project._replace(why_incomplete=problems))
    return build_report(checked, request.max_per_rule, setup.scrub, web=None)


def _count_repairable(checked: Checked) -> int:
    if not any(each.repairable for each in checked.findings):
        return 0
    from ..repair.refusals import count_repairable

    return count_repairable(checked.project, checked.findings)


def _report(checked: Checked, repaired: "Repaired | None", setup: Setup) -> Report:
    request, project = setup.request, checked.project
    links = [
        f"{relative(path)} (it is a link that leads out of the repository)"
        for path in setup.arguments.outside
        if not project.is_excluded(path)
    ]
    new, baseline = apply_baseline(checked, setup)
    not_checked = [*checked.not_checked, *links, *not_compared(project, setup)]
    shown = checked._replace(findings=new, not_checked=not_checked)
    report = _with_advice(shown, setup)
    return report._replace(
        notes=list(map(setup.scrub, notes(project, report, setup))),
        baseline=baseline,
        why_incomplete=[*report.why_incomplete, *(repaired.why_incomplete if repaired else [])],
        repairs=repaired.repairs if repaired else [],
        dry_run=request.diff is not None,
        repairable=repaired.still_to_make if repaired else _count_repairable(shown),
    )
