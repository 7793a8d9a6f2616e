"""What a run does with its baseline: compare sizes, hide findings, and update the file."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ...engine.files import Checked
from ...engine.findings import FileFindings
from ...paths import as_text, relative
from ...results import AddedLine, BaselineUse, SizeChange
from ...rules.catalog import RULES
from ...sites.site import Loss
from . import lines
from .checked import CheckedLines
from .lines import Line
from .sites import NamedSite
from .table import Baseline

_NAMED_ADDITIONS = 10


def losses(path: str, sites: Iterable[NamedSite]) -> Iterator[Loss]:
    """Give each whole site that has fewer URLs than the baseline holds for it."""
    for site in sites:
        if site.is_whole and site.size_before and (gone := site.size_before - site.size()) > 0:
            yield Loss(site.sitemaps[0], as_text(relative(path)), site.size_before, gone)


def hide_known(
    baseline: Baseline, path: str, checked: Checked, sites: Sequence[NamedSite]
) -> tuple[list[FileFindings], BaselineUse]:
    """Return the new findings. `sites` are those in which a line can be called fixed."""
    new = baseline.new_among(checked.findings, with_earlier=False)
    hidden, fixed = _count(checked.findings) - _count(new), 0
    if baseline.has_earlier:
        new = baseline.new_among(checked.findings)
    if sites:
        fixed = baseline.count_fixed(
            CheckedLines(checked, sites, baseline.naming), for_update=False
        )
    return new, BaselineUse(as_text(relative(path)), hidden, fixed)


def update(
    baseline: Baseline, path: str, checked: Checked, sites: Sequence[NamedSite]
) -> tuple[list[FileFindings], BaselineUse]:
    """Record today's findings, and return those that no baseline can hold."""
    with lines.locked(path):
        if os.path.lexists(path):
            baseline.load(path)  # Another update may have changed it since the run began.
        new = baseline.new_among(checked.findings)
        fixed = baseline.count_fixed(CheckedLines(checked, sites, baseline.naming), for_update=True)
        baseline.update(path, _todays_lines(baseline, checked, sites))
    left = [each.where(lambda finding: not RULES[finding.rule].can_be_known) for each in new]
    added = Counter[str]()
    for each in new:
        added.update({x: count for x, count in each.counts.items() if RULES[x].can_be_known})
    examples = (AddedLine(x.rule, x.subject) for x in _lines_of(new, baseline, {}))
    return left, BaselineUse(
        as_text(relative(path)),
        hidden=_count(checked.findings) - _count(left),
        fixed=fixed,
        updated=True,
        added=dict(added.most_common()),
        added_examples=list(islice(examples, _NAMED_ADDITIONS)),
        sizes=list(_size_changes(sites)),
    )


def follow_moves(baseline: Baseline, path: str, moves: Iterable[tuple[str, str]]) -> None:
    with lines.locked(path):
        baseline.load(path)
        baseline.move(path, moves)
        baseline.load(path)


def _size_changes(sites: Sequence[NamedSite]) -> Iterator[SizeChange]:
    for site in sites:
        if site.is_whole and site.size_before not in (0, site.size()):
            yield SizeChange(next(iter(site.parts)), site.size_before, site.size())


def _todays_lines(
    baseline: Baseline, checked: Checked, sites: Sequence[NamedSite]
) -> Iterator[Line]:
    site_of = {x.name: name for site in sites for name, part in site.parts.items() for x in part}
    for deployment in checked.project.deployments:
        if deployment.robots and (site := site_of.get(deployment.sitemaps[0].name)):
            site_of.setdefault(deployment.robots.source.name, site)
    yield from _lines_of(checked.findings, baseline, site_of)
    yield from (line for each in sites if each.is_whole for line in each.size_lines())


def _lines_of(
    findings: Sequence[FileFindings], baseline: Baseline, site_of: dict[str, str]
) -> Iterator[Line]:
    """`site_of` has the site of each sitemap and robots.txt, by the file's name."""
    naming = baseline.naming
    for found in findings:
        file = naming.file(found.source, found.settings)
        folder = found.settings.site_root or os.path.dirname(found.source.path)
        site = site_of.get(found.source.name) or (
            file if found.source.is_temporary else naming.path(folder)
        )
        for finding in found:
            if RULES[finding.rule].can_be_known:
                yield naming.line(finding, file, site)


def _count(findings: Sequence[FileFindings]) -> int:
    return sum(sum(each.counts.values()) for each in findings)
