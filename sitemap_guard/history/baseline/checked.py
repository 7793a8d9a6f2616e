"""Tell from the engine's record which lines a run has checked. Only those can be called fixed."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from ...engine.files import Checked
from ...engine.findings import by_file
from ...engine.record import RulesRun
from ...project.search import search
from ...rules.catalog import RULES
from ...rules.needs import Basis, Need
from ...sites.site import Deployment
from ...sites.sitemap import Sitemap
from .lines import SIZE, UNKNOWN, Line
from .naming import Naming
from .sites import NamedSite, are_all_in_run, basis_of_size


class Sighting(NamedTuple):
    """The run has met a URL or a file in a site, and has run these rules on it."""

    site: int  # the site's index
    ran: RulesRun
    passed_over: frozenset[str] = frozenset()  # page rules that did not run on this URL after all


class CheckedLines:
    def __init__(self, checked: Checked, sites: Sequence[NamedSite], naming: Naming) -> None:
        self._project, self._record = checked.project, checked.record
        self._findings = by_file(checked.findings)
        self._sites, self._naming = sites, naming
        self._ran_in_site = [set[tuple[str, Basis]]() for _ in sites]

    def sightings(self) -> Iterator[tuple[Iterable[str], Sighting]]:
        """Yield the URLs and files met, with the rules run. Exhaust this before `includes`."""
        deployments = {x.name: each for each in self._project.deployments for x in each.sitemaps}
        for number, site in enumerate(self._sites):
            has_all = site.is_whole and not site.lacks_remote_child
            for sitemap in site.sitemaps:
                yield from self._in_sitemap(sitemap, deployments[sitemap.name], number, has_all)
        for key, rules in self._record.passed_over:
            yield [self._naming.url(key)], Sighting(0, frozenset(), frozenset(rules))

    def _in_sitemap(
        self, sitemap: Sitemap, deployment: Deployment, site: int, has_all_files: bool
    ) -> Iterator[tuple[Iterable[str], Sighting]]:
        naming, ran = self._naming, self._record.of(sitemap, deployment)
        on_site = ran.on_site if has_all_files else frozenset()
        without_pages = _joined(ran.on_entries, ran.on_valid_urls, on_site)
        everything = _joined(without_pages, ran.on_pages)
        self._ran_in_site[site] |= everything

        on_file = without_pages if sitemap.name in self._record.partly_answered else everything
        file = naming.file(sitemap.source, sitemap.settings)
        yield [file], Sighting(site, on_file if sitemap.is_whole else frozenset())
        if robots := deployment.robots:
            yield [naming.file(robots.source, robots.settings)], Sighting(site, everything)

        valid = (key for listing in sitemap.listings() for key in listing.keys)
        yield map(naming.text, valid), Sighting(site, everything)
        variants = (key for listing in sitemap.variants() for key in listing.keys)
        yield map(naming.text, variants), Sighting(site, ran.on_pages)
        # A URL that is not valid is known only by its findings.
        for finding in chain.from_iterable(self._findings.get(sitemap.name, ())):
            if finding.url:
                own = ran.on_valid_urls & {(finding.rule, Basis(finding.basis))}
                yield [naming.url(finding.url)], Sighting(site, _joined(ran.on_entries, own))

    def includes(self, line: Line, sightings: Sequence[Sighting]) -> bool:
        """Whether the run has checked a line. `sightings` are those with the line's subject."""
        if line.rule == SIZE:
            alike = (x for x in self._sites if basis_of_size(x.sitemaps[0]) == line.basis)
            return any(site.is_whole and line.subject in site.names for site in alike)
        if any(line.rule in each.passed_over for each in sightings):
            return False
        if own := [x for x in sightings if not x.passed_over and self._may_own(line, x.site)]:
            return any(_has_run(line, each.ran) for each in own)
        return any(self._is_gone_from(line, site) for site in range(len(self._sites)))

    def _may_own(self, line: Line, site: int) -> bool:
        """Two sites can both list "/" or a local URL, and each then has its own line."""
        names, home = self._sites[site].names, self._sites[site].home
        return line.site in names or line.site == UNKNOWN or line.subject.startswith(home)

    def _is_gone_from(self, line: Line, number: int) -> bool:
        site, ran = self._sites[number], self._ran_in_site[number]
        if not site.is_whole:
            return False
        if line.site != UNKNOWN:
            return line.site in site.names and _has_run(line, ran)
        # A line of format 1 names no site, so it is removed only where no other can be meant.
        if line.basis == Basis.LIVE:
            is_all = site.home + "sitemap.xml" in site.parts or site.sitemaps[0].is_index
            return is_all and line.subject.startswith(site.home) and _has_run(line, ran)
        is_ours = line.subject.startswith(site.home) or self._has_met_every_sitemap
        return is_ours and _has_run(line._replace(basis=Basis.FILE), ran)

    @cached_property
    def _has_met_every_sitemap(self) -> bool:
        is_whole = all(each.is_whole for each in self._sites)
        return is_whole and are_all_in_run(search(self._naming.folder).sitemaps, self._project)


@cache
def _joined(*parts: RulesRun) -> RulesRun:
    return frozenset().union(*parts)


def _has_run(line: Line, ran: Iterable[tuple[str, Basis]]) -> bool:
    needed = _most_needed_by(line.rule) if line.basis == UNKNOWN else Basis(line.basis)
    return any(rule == line.rule and basis.includes(needed) for rule, basis in ran)


def _most_needed_by(rule: str) -> Basis:
    """A line of format 1 does not say which of the rule's checks made it."""
    needs = Need.NOTHING
    for scope in RULES[rule].scopes if rule in RULES else ():
        needs |= scope.needs
    if needs & (Need.ANSWERS | Need.BUILD):
        return Basis.PAGES
    if needs & (Need.ROBOTS | Need.OWN_URL):
        return Basis.SITE_ROOT
    return Basis.MIRROR if Need.MIRROR in needs else Basis.FILE
