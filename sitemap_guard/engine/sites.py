"""Apply the rules that need several files, robots.txt or the pages."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..loading.deployments import load_deployments
from ..model.site import Deployment, Project, RobotsFile, Site
from ..model.values import Value
from ..rules import scopes
from ..rules.scopes import Problem
from . import gaps
from .checks import checks, checks_for_any
from .files import Checked
from .findings import SiteFindings, Storage
from .linked_entries import doubtful_entries
from .workers import Progress

if TYPE_CHECKING:
    from ..hosts.live import Web


def check_sites(
    checked: Checked,
    storage: Storage,
    progress: Progress,
    web: "Web | None" = None,
    max_pages: int | None = None,
) -> Checked:
    """`web` is given only when robots.txt and the pages may be requested."""
    project, found = checked.project, SiteFindings(storage)
    for site in project.sites:
        progress("Comparing sitemaps")
        _check_site(site, project, found)
    found.skip(*gaps.in_files(project, online=web is not None))
    deployments = list(load_deployments(project, web))
    _check_deployments(deployments, project, found, online=web is not None)
    if web or any(each.built for each in deployments):
        from .pages import check_pages

        check_pages(deployments, found, web, max_pages, progress)
    for rule, scope in checks_for_any(scopes.WholeProject, project.sitemaps()):
        found.add(rule, scope.check(project))
    return Checked(project, [*checked.findings, *found.by_name.values()], list(found.not_checked))


def _check_site(site: Site, project: Project, found: SiteFindings) -> None:
    found.skip(*gaps.in_indexes(site))
    for rule, each_site in checks_for_any(scopes.EachSite, site.sitemaps):
        found.add(rule, each_site.check(site, project))
    for sitemap, entry in doubtful_entries(site):
        if not entry.site_was_read_whole:
            found.skip("language versions in sitemaps that were not read")
        findings = found.of(sitemap)
        for rule, scope in checks(scopes.EachLinkedEntry, sitemap.settings):
            for problem in scope.check(entry):
                findings.add(rule, problem, entry.entry)


def _check_deployments(
    deployments: Sequence[Deployment], project: Project, found: SiteFindings, online: bool
) -> None:
    on_robots: set[tuple[str, str, int]] = set()  # two mirrors may share one robots.txt
    for deployment in deployments:
        found.skip(*gaps.in_deployment(deployment, online))
        for rule, scope in checks_for_any(scopes.EachDeployment, deployment.sitemaps):
            for result in scope.check(deployment, project):
                if isinstance(result, Problem) and isinstance(result.file, RobotsFile):
                    place = result.at.place if isinstance(result.at, Value) else 0
                    if (seen := (result.file.source.name, rule.id, place)) in on_robots:
                        continue
                    on_robots.add(seen)
                found.add(rule, [result])
