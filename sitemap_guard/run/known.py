"""What a run compares its findings with: the baseline, and the earlier state."""

import os
from collections.abc import Sequence

from ..engine.files import Checked, check_files
from ..engine.findings import FileFindings
from ..engine.sites import check_sites
from ..errors import CheckError
from ..model.report import BaselineUse
from ..model.settings import Settings
from ..paths import as_text, relative
from .setup import Setup


def with_baseline(setup: Setup) -> Setup:
    from ..engine.baseline import lines, table

    path = setup.baseline_file
    folder = os.path.dirname(path) if path else os.getcwd()
    baseline = table.new_baseline(folder, setup.scrub, setup.storage.scratch)
    if path and (os.path.lexists(path) or not setup.request.update_baseline):
        table.add_stored(baseline, lines.read(path))
    return setup._replace(baseline=baseline)


def with_earlier_state(setup: Setup) -> Setup:
    from ..loading.earlier import load_earlier

    new_only, paths = setup.request.new_only, setup.arguments.paths
    against = setup.request.compare or ""
    earlier = load_earlier(against, paths or [os.getcwd()], setup.loading, with_pages=new_only)
    storage = setup.storage._replace(limit=0 if new_only else 1)
    checked = check_files(earlier.project, storage, setup.workers)
    if checked.project.problems:
        raise CheckError(f"--compare: {checked.project.problems[0]}")
    if new_only and setup.baseline:
        from ..engine.baseline.earlier import known_in
        from ..engine.baseline.table import add_earlier

        findings = check_sites(checked, storage, setup.workers.progress).findings
        add_earlier(setup.baseline, known_in(earlier, findings, setup.baseline))

    def settings_for(path: str | None) -> Settings | None:
        is_earlier = path and earlier.holds(path) and path not in paths
        return None if is_earlier else setup.request.config.settings_for(path)

    return setup._replace(
        loading=setup.loading._replace(settings_for=settings_for, everything=True),
        earlier=earlier._replace(project=checked.project),
    )


def new_findings(checked: Checked, setup: Setup) -> Sequence[FileFindings]:
    if setup.baseline is None:
        return checked.findings
    from ..engine.baseline.table import without_known

    return without_known(checked.findings, setup.baseline)


def apply_baseline(
    checked: Checked, setup: Setup
) -> tuple[Sequence[FileFindings], BaselineUse | None]:
    """The new findings. A run that is incomplete updates nothing, and calls nothing fixed."""
    request, project, path = setup.request, checked.project, setup.baseline_file
    new = new_findings(checked, setup)
    if not (path and setup.baseline):
        return new, None
    from ..engine.baseline import coverage, lines, table

    options = coverage.RunOptions(
        setup.arguments.searched,
        request.config.site_roots(),
        os.path.dirname(path),
        request.online,
        is_sampled=bool(request.max_pages),
        is_preview=bool(request.preview),
    )
    is_complete = bool(project.sites) and not project.problems
    fixed = table.count_fixed(setup.baseline, checked, options) if is_complete else 0
    if updates := request.update_baseline and is_complete:
        lines.write(path, table.updated(setup.baseline, checked, options))
        new = new_findings(checked, setup)
    hidden = _count(checked.findings) - _count(new)
    return new, BaselineUse(as_text(relative(path)), hidden, fixed, updates)


def _count(findings: Sequence[FileFindings]) -> int:
    return sum(sum(each.counts.values()) for each in findings)
