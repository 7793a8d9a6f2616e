"""Tell which findings are new since the earlier state, and which of its findings are gone."""

import os
from collections import Counter
from collections.abc import Sequence

from .. import url
from ..engine.files import Checked
from ..engine.findings import FileFindings, total
from ..pages.folder import holds_pages
from ..results import FindingsChange
from ..rules.catalog import RULES
from ..rules.needs import Basis
from ..sites.site import Project
from .baseline.naming import Naming
from .baseline.table import Baseline
from .earlier import EarlierState
from .new_only import known_in


class _PageNaming(Naming):
    """A problem stays the same one when its page's URL is only spelled in another way."""

    def url(self, address: str) -> str:
        return self.text(url.one_page(url.comparable(address)))


def findings_change(earlier: EarlierState, checked: Checked) -> FindingsChange | None:
    """Return None if the run did not finish, or if the earlier state is a bare list of URLs."""
    project = checked.project
    if project.why_incomplete or (_has_xml(project) and not _has_xml(earlier.project)):
        return None
    bases = _shared_bases(earlier, project)
    then, now = (
        [each.where(lambda finding: finding.basis in bases) for each in findings]
        for findings in (earlier.findings, checked.findings)
    )
    table = Baseline(_PageNaming(os.getcwd(), scrub=str), project.scratch)
    table.add_earlier(known_in(earlier._replace(findings=then), table.naming))
    before, after, new = _by_rule(then), _by_rule(now), _by_rule(table.new_among(now))
    for rule in new:
        if not RULES[rule].can_be_known:  # The table holds none of these, so their counts decide.
            new[rule] = after[rule] - before[rule]
    fixed = before - (after - +new)
    if not all(site.was_read_whole() for site in project.sites):
        # A finding that is not met again may only lie in the part that could not be read.
        whole = {each.source.path for each in project.sitemaps() if each.is_whole}
        unmet = _by_rule([x for x in then if earlier.folders.current(x.source.path) not in whole])
        fixed -= unmet - (_by_rule([x for x in now if x.source.path not in whole]) - new)
    return FindingsChange(+new, fixed, _by_rule(checked.findings).total() - after.total())


def _has_xml(project: Project) -> bool:
    return any(each.contents.kind != "text" for each in project.sitemaps())


def _shared_bases(earlier: EarlierState, project: Project) -> set[Basis]:
    """Find what the checks of both states had. The earlier state's live pages are never known."""
    bases = {Basis.FILE, Basis.MIRROR}
    if earlier.is_revision or os.path.isdir(earlier.against):
        bases.add(Basis.SITE_ROOT)
        roots = {each.settings.site_root for each in earlier.project.sitemaps()}
        has_pages = all(map(holds_pages, filter(None, roots)))
        if has_pages and not any(each.online for each in project.sitemaps()):
            bases.add(Basis.PAGES)
    return bases


def _by_rule(findings: Sequence[FileFindings]) -> Counter[str]:
    return total(each.counts for each in findings)
