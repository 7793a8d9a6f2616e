"""Choose the checks that run: those whose rule is on, and whose needs the run can meet."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from ..rules.catalog import RULES
from ..rules.needs import Basis, Need
from ..rules.rule import Rule
from ..rules.scopes import Scope
from ..settings import Settings
from ..sites.site import RobotsFile
from ..sites.sitemap import Sitemap

S = TypeVar("S")


class _Inputs(NamedTuple):
    """The settings and files that a run has for one sitemap."""

    has_mirror: bool
    has_primary_mirror: bool
    has_slash_style: bool
    has_own_url: bool
    has_site_root: bool
    has_build: bool
    has_robots: bool
    is_fetched: bool
    robots_is_live: bool
    pages_are_live: bool

    def lacks(self, needs: Need) -> Need:
        had = {
            Need.MIRROR: self.has_mirror,
            Need.SLASH_STYLE: self.has_slash_style,
            Need.OWN_URL: self.has_own_url,
            Need.ROBOTS: self.has_robots,
            Need.BUILD: self.has_build,
            Need.ANSWERS: self.has_site_root or self.pages_are_live,
            Need.SIBLINGS: True,
        }
        return Need(sum(each.value for each in needs if not had[each]))

    def basis(self, needs: Need) -> Basis:
        if Need.ANSWERS in needs and self.pages_are_live:
            return Basis.LIVE
        if needs & (Need.ANSWERS | Need.BUILD):
            return Basis.PAGES if self.has_build else Basis.SITE_ROOT
        if Need.ROBOTS in needs:
            return Basis.LIVE if self.robots_is_live else Basis.SITE_ROOT
        if self.is_fetched:
            return Basis.LIVE
        if Need.OWN_URL in needs and self.has_site_root:
            return Basis.SITE_ROOT
        return Basis.MIRROR if Need.MIRROR in needs and self.has_primary_mirror else Basis.FILE


class Checks:
    """The checks for one sitemap, in the catalog's order. Similar sitemaps share one of these."""

    def __init__(self, settings: Settings, inputs: _Inputs) -> None:
        self._by_scope: dict[type, list[tuple[Rule, Any, Basis]]] = {}
        self.unmet = Need.NOTHING  # what the rules that are on need, and the run lacks
        for rule in RULES.values():
            for scope in rule.scopes if rule.is_on(settings) else ():
                if (basis := _basis(inputs, scope.needs)) is not None:
                    self._by_scope.setdefault(type(scope), []).append((rule, scope, basis))
                else:
                    self.unmet |= inputs.lacks(scope.needs)

    def of(self, scope: type[S]) -> list[tuple[Rule, S, Basis]]:
        return self._by_scope.get(scope, [])

    def __iter__(self) -> Iterator[tuple[Rule, Scope, Basis]]:
        return (check for checks in self._by_scope.values() for check in checks)


@lru_cache(maxsize=256)
def _basis(inputs: _Inputs, needs: Need) -> Basis | None:
    return None if inputs.lacks(needs) else inputs.basis(needs)


def checks_for(sitemap: Sitemap, robots: RobotsFile | None = None) -> Checks:
    settings = sitemap.settings
    inputs = _Inputs(
        has_mirror=bool(sitemap.mirror),
        has_primary_mirror=bool(settings.primary_mirror),
        has_slash_style=settings.trailing_slash != "consistent",
        has_own_url=bool(sitemap.key),
        has_site_root=bool(settings.site_root),
        has_build=settings.opens_pages,
        has_robots=bool(robots and not robots.failure),
        is_fetched=sitemap.was_fetched,
        robots_is_live=bool(robots and robots.source.is_temporary),
        pages_are_live=sitemap.online,
    )
    return _shared(frozenset(settings.rules.items()), inputs)


@lru_cache(maxsize=256)
def _shared(levels: frozenset[tuple[str, str]], inputs: _Inputs) -> Checks:
    return Checks(Settings(rules=dict(levels)), inputs)


def checks_for_any(
    scope: type[S], sitemaps: Iterable[Sitemap], robots: RobotsFile | None = None
) -> list[tuple[Rule, S, Basis]]:
    """List the checks of one scope that run for at least one of several sitemaps."""
    found: dict[int, tuple[Rule, S, Basis]] = {}
    for checks in dict.fromkeys(checks_for(each, robots) for each in sitemaps):
        for check in checks.of(scope):
            found.setdefault(id(check[1]), check)
    return list(found.values())
