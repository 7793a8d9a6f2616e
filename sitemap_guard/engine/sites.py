"""Apply the rules that need several files, robots.txt or the pages."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import url
from ..hosts.response import Host
from ..rules import scopes
from ..rules.catalog import RULES
from ..rules.pages import UNCHECKED
from ..rules.rule import ERROR
from ..rules.scopes import Problem
from ..sentences import say
from ..sites.deployments import load_deployments
from ..sites.site import Deployment, LinkedEntry, Project, RobotsFile, Site
from ..xml.values import Value
from . import gaps
from .checks import checks_for, checks_for_any
from .files import Checked
from .findings import FileFindings, SiteFindings, Storage
from .linked_entries import entries_to_compare
from .workers import Progress

if TYPE_CHECKING:
    from ..hosts.live import Web


def check_offline(project: Project, storage: Storage, progress: Progress) -> list[FileFindings]:
    """Apply these rules to drafts or to the earlier state, for which no request is made."""
    found = SiteFindings(storage)
    project = project._replace(deployments=load_deployments(project, web=None))
    check_sites(project, found, progress, web=None, max_pages=None)
    return list(found)


def check_sites(
    project: Project,
    found: SiteFindings,
    progress: Progress,
    web: "Web | None",
    max_pages: int | None,
) -> None:
    """Run the site, robots.txt and page rules into `found`. Without `web`, request no page."""
    deployments = project.deployments
    # With a sample, the alternates are looked up on disk, and not requested.
    found.record.is_sampled = bool(max_pages)
    hosts = _hosts(deployments, found.record.is_sampled)
    for site in project.sites:
        progress(say("Comparing sitemaps"))
        for sitemap in site.sitemaps:
            found.skip(*gaps.in_index(sitemap))
        for rule, each_site, basis in checks_for_any(scopes.EachSite, site.sitemaps):
            found.add(rule, basis, each_site.check(site, project))
        _check_links(site, hosts, found, in_html=False)
    for deployment in deployments:
        for sitemap in deployment.sitemaps:
            found.skip(*gaps.in_file(sitemap))
    _check_deployments(deployments, project, found, after_pages=False)
    if web or any(each.built for each in deployments):
        from .html_alternates import HtmlAlternates
        from .pages import check_pages

        alternates = HtmlAlternates(project.scratch)
        check_pages(deployments, found, alternates, web, max_pages, progress)
        for site in filter(None, map(alternates.site, project.sites)):
            _check_links(site, hosts, found, in_html=True)
    found.record.pages.is_finished = True
    if found.record.is_sampled:
        deployments = [each._replace(live=None) for each in deployments]
    _check_deployments(deployments, project, found, after_pages=True)
    for rule, scope, basis in checks_for_any(scopes.WholeProject, project.sitemaps()):
        found.add(rule, basis, scope.check(project))


def with_unchecked_sites(
    checked: Checked, reported: Sequence[FileFindings], storage: Storage
) -> list[FileFindings]:
    """Add `pages-unchecked`. It comes last, since a baseline may hide the error that says why."""
    failing = {
        each.source.name
        for each in reported
        if any(RULES[rule].level_in(each.settings) == ERROR for rule in each.counts)
    }
    sites = list(checked.record.pages.unchecked_sites(checked.project, failing))
    project, found = checked.project._replace(unchecked_sites=sites), SiteFindings(storage)
    for rule, scope, basis in checks_for_any(scopes.WholeProject, (each.top for each in sites)):
        if rule is UNCHECKED:
            found.add(rule, basis, scope.check(project))
    return [*reported, *found]


def _hosts(deployments: Sequence[Deployment], is_sampled: bool) -> dict[str, Host]:
    """Give the host that answers for each sitemap's alternates, by the sitemap's name."""
    hosts: dict[str, Host] = {}
    for deployment in deployments:
        if host := deployment.built if is_sampled else deployment.live or deployment.built:
            from ..hosts.cache import CachedHost

            hosts |= dict.fromkeys((each.name for each in deployment.sitemaps), CachedHost(host))
    return hosts


def _check_links(site: Site, hosts: dict[str, Host], found: SiteFindings, in_html: bool) -> None:
    for sitemap, entry in entries_to_compare(site):
        if not entry.site_was_read_whole:
            found.skip(say("Language versions in sitemaps that were not read were not checked."))
        is_ours = hosts and sitemap.settings.owns(url.origin_of(entry.key), sitemap.origin)
        if is_ours and sitemap.name in hosts:
            entry = entry._replace(host=hosts[sitemap.name])
        findings = found.of(sitemap)
        for rule, scope, basis in checks_for(sitemap).of(scopes.EachLinkedEntry):
            if scope.in_html == in_html:
                if in_html and _has_unread_version(entry):
                    found.record.passed_over.append((entry.key, [rule.id]))
                for result in scope.check(entry):
                    if isinstance(result, Problem):
                        findings.add(rule, basis, result, entry.entry)
                    else:
                        found.skip(result.what)
                        found.record.passed_over.append((entry.key, [rule.id]))


def _has_unread_version(entry: LinkedEntry) -> bool:
    versions = filter(None, (entry.version_at(each.key) for each in entry.alternates))
    return not entry.site_was_read_whole or any(each.has_unknown_links for each in versions)


def _check_deployments(
    deployments: Sequence[Deployment], project: Project, found: SiteFindings, after_pages: bool
) -> None:
    on_robots: set[tuple[str, object, int]] = set()  # two mirrors may share one robots.txt
    for deployment in deployments:
        found.skip(*deployment.not_checked)
        if deployment.built:
            found.skip(*deployment.built.predictor.not_checked)
        for rule, scope, basis in checks_for_any(
            scopes.EachDeployment, deployment.sitemaps, deployment.robots
        ):
            if scope.after_pages != after_pages:
                continue
            for result in scope.check(deployment, project):
                if not isinstance(result, Problem):
                    found.record.unfinished[deployment.sitemaps[0].name] |= {(rule.id, basis)}
                elif isinstance(result.file, RobotsFile):
                    place = result.at.place if isinstance(result.at, Value) else 0
                    seen = result.file.source.name, rule.id if place else result.message, place
                    if seen in on_robots:
                        continue
                    on_robots.add(seen)
                found.add(rule, basis, [result])
