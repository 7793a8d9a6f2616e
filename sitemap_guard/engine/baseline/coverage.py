"""Which of a baseline's lines a run has checked. It cannot call any other line fixed."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ...model.site import Deployment, Project
from ...model.sitemap import Sitemap
from ...paths import is_inside
from ...rules.catalog import RULES
from ...rules.rule import Rule
from ...rules.scopes import EachDeployment, EachLinkedEntry, EachPage, Scope
from ...rules.url_spelling import MIRROR_MISMATCH


class Extent(NamedTuple):
    """What a run was asked to check."""

    searched: Sequence[str]  # folders
    site_folders: Sequence[str]  # each `site-root`, or else the baseline's own folder
    online: bool
    is_sampled: bool


def _rules_with(is_wanted: Callable[[Scope], bool]) -> set[str]:
    return {
        rule.id
        for rule in RULES.values()
        if any(map(is_wanted, rule.check if isinstance(rule.check, list) else [rule.check]))
    }


_PAGE_RULES = _rules_with(
    lambda x: isinstance(x, EachPage) or (isinstance(x, EachLinkedEntry) and x.in_html)
)
_DEPLOYMENT_RULES = _rules_with(lambda x: isinstance(x, EachDeployment))


def rules_from_server(extent: Extent) -> set[str]:
    """Those whose findings come from the server, also for a sitemap on disk."""
    return _PAGE_RULES | _DEPLOYMENT_RULES if extent.online else set()


def rules_run(project: Project, extent: Extent, is_online: bool) -> set[str]:
    """The rules that ran on every sitemap, either all from the server or all from the disk."""
    from_server = rules_from_server(extent)
    pairs = [(each, x) for x in project.deployments for each in x.sitemaps]
    return {
        rule.id
        for rule in RULES.values()
        if pairs
        and all(
            (sitemap.source.spooled or rule.id in from_server) == is_online
            and _runs(rule, sitemap, deployment, extent)
            for sitemap, deployment in pairs
        )
    }


def _runs(rule: Rule, sitemap: Sitemap, deployment: Deployment, extent: Extent) -> bool:
    if not rule.is_on(sitemap.settings):
        return False
    if rule.id in _PAGE_RULES:
        return not extent.is_sampled if extent.online else sitemap.settings.opens_pages
    if rule.id in _DEPLOYMENT_RULES:
        return bool(deployment.robots or deployment.mount)
    return bool(sitemap.mirror) or rule is not MIRROR_MISMATCH


def is_whole(project: Project, extent: Extent) -> bool:
    """Whether the run saw all of the site, so that a URL that it did not meet is gone."""
    children = (entry for each in project.reported() for entry in each.index_entries)
    if any(entry.response for entry in children) or not all(x.is_whole for x in project.reported()):
        return False
    tops = [each for each in project.reported() if each.named]
    if any(each.source.spooled for each in tops):
        return any(x.in_robots or x.is_index or x.source.file_name == "sitemap.xml" for x in tops)
    return all(
        any(is_inside(folder, searched) for searched in extent.searched)
        for folder in extent.site_folders
    )


def origins(project: Project) -> set[str]:
    return {origin for each in project.reported() if (origin := each.origin)}


def listed_urls(project: Project) -> Iterator[str]:
    for sitemap in project.reported():
        for listing in sitemap.listings():
            yield from listing.keys
