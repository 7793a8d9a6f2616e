"""What a run compares its findings with: the baseline, and the earlier state."""

import os
from collections.abc import Iterable, Sequence

from ..engine.files import Checked, check_files
from ..engine.findings import FileFindings
from ..engine.sites import check_sites
from ..errors import CheckError
from ..results import BaselineUse
from ..settings import Settings
from ..sites.site import Project
from .setup import Setup


def with_baseline(setup: Setup) -> Setup:
    from ..history.baseline.naming import Naming
    from ..history.baseline.table import Baseline

    path = setup.baseline_file
    folder = os.path.dirname(path) if path else os.getcwd()
    baseline = Baseline(Naming(folder, setup.scrub), setup.storage.scratch)
    if path and (os.path.lexists(path) or not setup.request.update_baseline):
        baseline.load(path)
    return setup._replace(baseline=baseline)


def with_earlier_state(setup: Setup) -> Setup:
    from ..history.earlier import load_earlier

    new_only, paths = setup.request.new_only, setup.arguments.paths
    against = setup.request.compare or ""
    earlier = load_earlier(against, paths or [os.getcwd()], setup.loading, with_pages=new_only)
    storage = setup.storage._replace(limit=0 if new_only else 1)
    checked = check_files(earlier.project, storage, setup.workers)
    if checked.project.why_incomplete:
        raise CheckError(f"--compare: {checked.project.why_incomplete[0]}")
    if new_only and setup.baseline:
        from ..history.new_only import known_in

        findings = check_sites(checked, storage, setup.workers.progress).findings
        setup.baseline.add_earlier(known_in(earlier, findings, setup.baseline.naming))

    def settings_for(path: str | None) -> Settings | None:
        is_earlier = path and earlier.holds(path) and path not in paths
        return None if is_earlier else setup.request.config.settings_for(path)

    return setup._replace(
        loading=setup.loading._replace(settings_for=settings_for, everything=True),
        earlier=earlier._replace(project=checked.project),
    )


def new_findings(checked: Checked, setup: Setup) -> Sequence[FileFindings]:
    return setup.baseline.new_among(checked.findings) if setup.baseline else checked.findings


def move_known_faults(moves: Iterable[tuple[str, str]], setup: Setup) -> None:
    """Keep each repaired URL's old faults known under its new URL."""
    if setup.baseline and setup.baseline_file:
        from ..history.baseline.use import follow_moves

        follow_moves(setup.baseline, setup.baseline_file, moves)


def with_losses_since_baseline(project: Project, setup: Setup) -> Project:
    """An update accepts each site's new size, unless the site is empty."""
    if not (setup.baseline and setup.baseline_file) or project.why_incomplete:
        return project
    from ..history.baseline import sites, use

    named = sites.named_sites(
        project, setup.arguments, setup.baseline.naming, setup.baseline.sizes()
    )
    compared = [each for each in named if each.is_empty or not setup.request.update_baseline]
    losses = {x.sitemap.name: x for x in use.losses(setup.baseline_file, compared)}
    losses |= {each.sitemap.name: each for each in project.losses}
    return project._replace(losses=list(losses.values()))


def apply_baseline(
    checked: Checked, setup: Setup
) -> tuple[Sequence[FileFindings], BaselineUse | None]:
    """Return the new findings. An unfinished run updates nothing, and calls nothing fixed."""
    project, baseline, path = checked.project, setup.baseline, setup.baseline_file
    if not (path and baseline):
        return new_findings(checked, setup), None
    from ..history.baseline import sites, use

    named = (
        ()
        if project.why_incomplete
        else sites.named_sites(project, setup.arguments, baseline.naming, baseline.sizes())
    )
    seen = [each for each in named if not each.is_empty]
    if seen and setup.request.update_baseline:
        return use.update(baseline, path, checked, seen)
    return use.hide_known(baseline, path, checked, seen)
