"""One run, from arguments to a report."""

from typing import TYPE_CHECKING

from ..engine.files import Checked, check_files
from ..engine.reporting import build_report
from ..engine.sites import UnfinishedError, check_sites
from ..errors import CheckError
from ..loading.sites import load_sites
from ..model.report import Report
from ..model.site import Project
from ..paths import relative
from ..scratch import Scratch
from .known import apply_baseline, new_findings, with_baseline, with_earlier_state
from .notes import notes, nothing_found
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
    except CheckError as error:
        raise CheckError(setup.scrub(str(error))) from None
    finally:
        if setup.reach.web:
            setup.reach.web.client.close()


def _five_steps(setup: Setup) -> Report:
    repairs, repaired = setup.request.repairs, None
    project = load_sites(setup.arguments, setup.reach)
    digests = _digests(project) if repairs else {}
    checked = check_files(project, setup.storage, setup.workers)
    checked, is_finished = _check_sites(checked, setup)
    if repairs and is_finished:
        repaired = _repair(checked, digests, setup)
    if repaired and repaired.written:  # a repaired index may lead to other files
        project = load_sites(setup.arguments, setup.reach)
        checked = check_files(project, setup.storage, setup.workers, repaired.written)
        checked, _ = _check_sites(checked, setup)
    return _report(checked, repaired, setup)


def _check_sites(checked: Checked, setup: Setup) -> tuple[Checked, bool]:
    """Also whether it finished. If not, the project's problems say why."""
    request, project = setup.request, checked.project
    if setup.earlier and project.reported():
        from ..engine.comparison import compare

        checked = checked._replace(project=compare(setup.earlier, project))
    web = setup.reach.web
    try:
        online = web if request.online else None
        checked = check_sites(checked, setup.storage, request.progress, online, request.max_pages)
        problem = str(web.refusal) if web and web.refusal else None
    except UnfinishedError as error:
        if isinstance(error.__cause__, KeyboardInterrupt) and not request.reports_interrupt:
            raise KeyboardInterrupt from None
        checked, problem = error.checked, str(error)
    if problem is None:
        return checked, True
    project = checked.project._replace(problems=[*checked.project.problems, problem])
    return checked._replace(project=project), False


def _digests(project: Project) -> dict[str, bytes]:
    from ..repair.fix import digests_of

    return digests_of(project)


def _repair(checked: Checked, digests: dict[str, bytes], setup: Setup) -> "Repaired":
    from ..repair.fix import repair

    return repair(checked, new_findings(checked, setup), digests, setup.workers, setup.request.diff)


def _report(checked: Checked, repaired: "Repaired | None", setup: Setup) -> Report:
    request, project = setup.request, checked.project
    links = [
        f"{relative(path)} (it is a link that leads out of the repository)"
        for path in setup.arguments.outside
        if not project.is_excluded(path)
    ]
    new, baseline = apply_baseline(checked, setup)
    shown = Checked(project, new, [*checked.not_checked, *links])
    report = build_report(shown, request.max_per_rule, setup.scrub)
    problems = [*report.problems, *(repaired.problems if repaired else [])]
    return report._replace(
        notes=list(map(setup.scrub, notes(project, report, setup))),
        baseline=baseline,
        problems=problems or nothing_found(project, setup),
        repairs=repaired.repairs if repaired else [],
        dry_run=request.diff is not None,
    )
