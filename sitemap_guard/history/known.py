"""The findings that a run leaves out: those in the baseline, and those of `--new-only`."""

import os
from collections.abc import Callable, Iterable, Sequence

from ..engine.files import Checked
from ..engine.findings import FileFindings
from ..results import BaselineUse
from ..scratch import Scratch
from ..sites.arguments import Arguments
from ..sites.site import Loss, Project
from .baseline import use
from .baseline.naming import Naming
from .baseline.sites import NamedSite, named_sites
from .baseline.table import Baseline


class KnownFindings:
    """`path` is the baseline file. A run with `--new-only` may have none."""

    def __init__(
        self,
        path: str | None,
        is_update: bool,
        arguments: Arguments,
        scrub: Callable[[str], str],
        scratch: Scratch,
    ) -> None:
        self._path, self._is_update, self._arguments = path, is_update, arguments
        folder = os.path.dirname(path) if path else os.getcwd()
        self.baseline = Baseline(Naming(folder, scrub), scratch)
        if path and (os.path.lexists(path) or not is_update):
            self.baseline.load(path)

    def follow_moves(self, moves: Iterable[tuple[str, str]]) -> None:
        """Keep each repaired URL's old findings known under its new URL."""
        if self._path:
            use.follow_moves(self.baseline, self._path, moves)

    def losses(self, project: Project) -> Sequence[Loss]:
        """Add the sites that have shrunk since the baseline to those that `--compare` found.

        An update accepts each site's new size, unless the site is empty.
        """
        if not self._path:
            return project.losses
        compared = [each for each in self._sites(project) if each.is_empty or not self._is_update]
        losses = [*use.losses(self._path, compared), *project.losses]
        return list({each.sitemap.name: each for each in losses}.values())

    def apply(self, checked: Checked) -> tuple[Sequence[FileFindings], BaselineUse | None]:
        """Return the new findings, and update the baseline file if that was asked for."""
        if not self._path:
            return self.baseline.new_among(checked.findings), None
        sites = [each for each in self._sites(checked.project) if not each.is_empty]
        if sites and self._is_update:
            return use.update(self.baseline, self._path, checked, sites)
        return use.hide_known(self.baseline, self._path, checked, sites)

    def _sites(self, project: Project) -> Iterable[NamedSite]:
        """Give the run's sites, or none if it is unfinished, so that no line is called fixed."""
        if project.why_incomplete:
            return ()
        return named_sites(project, self._arguments, self.baseline.naming, self.baseline.sizes())
