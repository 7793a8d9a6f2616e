"""Which of a baseline's lines a run has checked. It cannot call any other line fixed."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ... import url
from ...model.site import Deployment, Project
from ...model.sitemap import Absence, Sitemap
from ...paths import is_inside
from ...rules import language_versions, pages, site
from ...rules.catalog import RULES
from ...rules.rule import Rule
from ...rules.scopes import EachDeployment, EachLinkedEntry, EachPage, EachSite, Scope, WholeProject
from ...rules.url_lists import SLASHES_MIXED
from ...rules.url_spelling import MIRROR_MISMATCH


class RunOptions(NamedTuple):
    """What a run was asked to check."""

    searched: Sequence[str]  # folders
    site_roots: Sequence[str]
    baseline_folder: str  # the whole site, if there is no `site-root`
    online: bool
    is_sampled: bool
    is_preview: bool


def _rules_with(is_wanted: Callable[[Scope], bool]) -> set[str]:
    return {rule.id for rule in RULES.values() if any(map(is_wanted, rule.scopes))}


PAGE_RULES = _rules_with(lambda x: isinstance(x, EachPage)) | {language_versions.TARGET.id}
_BUILD_RULES = {pages.UNLISTED.id, pages.ASSET_MISSING.id}  # they open the files, also online
_DEPLOYMENT_RULES = _rules_with(lambda x: isinstance(x, EachDeployment)) - _BUILD_RULES
_ROBOTS_RULES = {site.BLOCKED.id, site.NO_SITEMAP.id, site.SITEMAP_URL.id}
_LOCATION_RULES = {site.OUT_OF_SCOPE.id, site.OUTSIDE_FOLDER.id}
_COMPARING_RULES = (
    _rules_with(lambda x: isinstance(x, EachSite | EachLinkedEntry | WholeProject))
    | {SLASHES_MIXED.id, pages.UNLISTED.id}
) - {pages.MISSING.id}


def rules_from_server(options: RunOptions) -> set[str]:
    """Those whose findings come from the server, also for a sitemap on disk."""
    return PAGE_RULES | _DEPLOYMENT_RULES if options.online else set()


def rules_run(project: Project, options: RunOptions, is_online: bool) -> set[str]:
    """The rules that ran on every sitemap, either all from the server or all from the disk."""
    from_server = rules_from_server(options)
    pairs = [(each, x) for x in project.deployments for each in x.sitemaps]
    run = {
        rule.id
        for rule in RULES.values()
        if pairs
        and all(
            (sitemap.source.spooled or rule.id in from_server) == is_online
            and _runs(rule, sitemap, deployment, options)
            for sitemap, deployment in pairs
        )
    }
    return run if is_whole(project, options) else run - _COMPARING_RULES


def _runs(rule: Rule, sitemap: Sitemap, deployment: Deployment, options: RunOptions) -> bool:
    settings, robots = sitemap.settings, deployment.robots
    if not rule.is_on(settings):
        return False
    if rule is pages.NOINDEX and options.online and (options.is_preview or settings.preview):
        return False  # a preview's X-Robots-Tag is passed over
    if rule.id in PAGE_RULES:
        return not options.is_sampled if options.online else settings.opens_pages
    if rule.id in _BUILD_RULES:
        return settings.opens_pages
    if rule.id in _ROBOTS_RULES:
        return robots is not None and not robots.failure and robots.source.spooled == options.online
    if rule.id in _LOCATION_RULES:
        return sitemap.key is not None
    return bool(sitemap.mirror) or rule is not MIRROR_MISMATCH


def is_whole(project: Project, options: RunOptions) -> bool:
    """Whether the run saw all of the site, so that a URL that it did not meet is gone."""
    reported = project.reported()
    if any(map(_hides_urls, reported)) or any(each.unreachable for each in project.sitemaps()):
        return False
    tops = [each for each in reported if each.named]
    if all(each.source.spooled for each in tops):
        return any(map(_stands_for_site, tops))
    is_built = set(options.site_roots) <= {each.settings.site_root for each in reported}
    return is_built and all(
        any(is_inside(folder, searched) for searched in options.searched)
        for folder in options.site_roots or [options.baseline_folder]
    )


def _hides_urls(sitemap: Sitemap) -> bool:
    """Whether a part of it or a child is unread, or its URLs all have a wrong start."""
    absences = {entry.absence for entry in sitemap.index_entries}
    if absences & {Absence.UNREACHABLE, Absence.MISSING}:
        return True
    may_be_on_disk = Absence.ELSEWHERE in absences and not sitemap.settings.site_root
    has_none_usable = bool(sitemap.contents and sitemap.contents.entries and not sitemap.usable)
    return not sitemap.is_whole or may_be_on_disk or has_none_usable


def _stands_for_site(fetched: Sitemap) -> bool:
    """One in a folder, like /ru/sitemap.xml, may be a child of another."""
    home = fetched.settings.primary_mirror or f"{fetched.mirror}/"
    is_at_top = fetched.key is not None and url.folder_of(fetched.key) == home
    is_main = fetched.is_index or fetched.source.file_name == "sitemap.xml"
    return fetched.in_robots or (is_at_top and is_main)


def homes(project: Project) -> tuple[str, ...]:
    """The keys of the sites' home pages."""
    return tuple({each.settings.primary_mirror or f"{each.origin}/" for each in project.reported()})


def listed_urls(project: Project) -> Iterator[str]:
    for sitemap in project.reported():
        for listing in sitemap.listings():
            yield from listing.keys
