"""What a report says about the run itself."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from .. import url
from ..config.config import governs_sitemaps
from ..config.request import Setup
from ..engine.findings import FileFindings
from ..paths import ancestors, is_inside, relative, repository_root
from ..project.search import search
from ..results import Report
from ..rules.catalog import RULES
from ..rules.rule import ERROR
from ..sentences import later, say
from ..sites.site import Project

if TYPE_CHECKING:
    from ..history.earlier import EarlierState

_MANY = 10


def nothing_found(project: Project, setup: Setup) -> list[str]:
    """A search that the user asked for must find a sitemap, and one in each `site-root`.

    Named files may all be skipped.
    """
    words, searched = setup.request.arguments, setup.arguments.searched
    if words and not any(map(os.path.isdir, words)):
        return []
    if project.sites:
        roots = [
            x
            for x in setup.request.config.site_roots()
            if any(is_inside(x, top) for top in searched)
        ]
        searched = _without_sitemap(roots, project) if roots else []
    if not searched:
        return []
    folders = map(relative, searched)
    where = ", ".join(say("this folder") if each == "." else each for each in folders)
    advice = say(
        "Build the site first, or name the file. If the build wrote none: "
        "Check the site's public URL in whatever writes the sitemap."
    )
    from ..project.generators import find_project

    if builder := find_project(searched[0], repository_root(searched[0]) or os.getcwd()):
        advice += " " + builder.generator.url_help
    if not setup.request.sync and set(searched) & set(setup.request.config.site_roots()):
        advice += " " + say("If nothing writes one, --sync can, from the site's pages.")
    sentence = later("no sitemap found in {where}. {advice}")
    if project.skipped and not project.sites:
        sentence = later("no sitemap found in {where} except those skipped. {advice}")
    return [say(sentence, where=where, advice=advice)]


def _without_sitemap(roots: list[str], project: Project) -> list[str]:
    """Find the roots with no sitemap. A skipped one counts, since a closing line names it."""
    paths = [*(x.source.path for x in project.sitemaps()), *map(os.path.abspath, project.skipped)]
    holders = {above for folder in set(map(os.path.dirname, paths)) for above in ancestors(folder)}
    unmet = (root for root in roots if root not in holders and os.path.isdir(root))
    return [root for root in unmet if not search(root).sitemaps]  # a search skips hidden folders


def count_syncable(project: Project, findings: Sequence[FileFindings]) -> int:
    """Estimate how many findings `--fix` leaves and `--sync` may mend, before any safeguard."""
    if all(each.source.is_temporary for each in project.reported()):
        return 0
    from .plain_rules import in_english

    indexes = {each.name for each in project.reported() if each.is_index}

    def may_mend(part: FileFindings, rule: str) -> bool:
        action = in_english()[rule].sync
        if part.source.name in indexes:
            return action == "date"
        if action == "replace":  # That takes a URL to write in its place.
            return any(each.rule == rule and each.suggestion for each in part)
        return bool(action)

    return sum(
        count - part.repairable.get(rule, 0)
        for part in findings
        for rule, count in part.counts.items()
        if may_mend(part, rule)
    )


def left_out(project: Project, setup: Setup) -> Iterator[str]:
    """Name what the search did not check."""
    for path in setup.arguments.outside:
        if not project.is_excluded(path):
            yield say(
                "{path} was not checked, because it is a link that leads out of the repository.",
                path=relative(path),
            )


def notes(
    project: Project, report: Report, setup: Setup, earlier: "EarlierState | None"
) -> Iterator[str]:
    paths = [each.source.path for each in project.reported() if not each.source.is_temporary]
    for path in setup.request.config.unused_configs(paths):
        yield say(
            "{path} was not used: one config serves a run. Use overrides or --config.",
            path=relative(path),
        )
    governing = (x for x in setup.request.arguments if governs_sitemaps(x) and os.path.isfile(x))
    if not project.sites and (path := next(governing, "")):
        yield say(
            "{path} governs no sitemap on disk, so nothing was checked. "
            "If it goes into a build, check that build, as the sitemap-guard-site hook does.",
            path=path,
        )
    detected = (x for x in project.deployments if x.hosts and x.sitemaps[0].settings.host == "auto")
    for hosts in dict.fromkeys(each.hosts for each in detected):
        yield say(
            "The host is taken to be {hosts}. If that is wrong, set host in the config.",
            hosts=hosts,
        )
    if earlier and not any(site.urlsets() for site in earlier.project.sites):
        yield say("{name} has no sitemap to compare with.", name=url.mask(earlier.against))
    elif setup.request.new_only:
        yield say("Findings that the earlier state had too are left out (--new-only).")
    if setup.request.update_baseline and report.baseline and not report.baseline.updated:
        yield say("The baseline was not updated, because the run did not finish or found no URLs.")
    old = (x for x in report.counts if x.level == ERROR and RULES[x.rule].can_be_known)
    could_have_baseline = setup.request.baseline and not (
        setup.baseline_file or setup.request.new_only
    )
    if could_have_baseline and sum(x.total for x in old) >= _MANY:
        yield say("While old faults wait to be mended, --update-baseline lets only new ones fail.")
