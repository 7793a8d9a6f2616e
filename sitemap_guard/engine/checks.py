"""Which checks are to run."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeVar

from ..model.settings import Settings
from ..model.sitemap import Sitemap
from ..rules.catalog import RULES
from ..rules.rule import Rule

S = TypeVar("S")


def checks(scope: type[S], settings: Settings) -> list[tuple[Rule, S]]:
    """Those of one scope whose rule is on, in the catalog's order."""
    return _by_scope(frozenset(settings.rules.items())).get(scope, [])


def checks_for_any(scope: type[S], sitemaps: Iterable[Sitemap]) -> list[tuple[Rule, S]]:
    """Those whose rule is on for at least one of several files."""
    levels = {frozenset(each.settings.rules.items()) for each in sitemaps}
    found = {
        id(check): (rule, check) for x in levels for rule, check in _by_scope(x).get(scope, [])
    }
    return list(found.values())


@lru_cache(maxsize=64)
def _by_scope(levels: frozenset[tuple[str, str]]) -> dict[type, list[tuple[Rule, Any]]]:
    settings = Settings(rules=dict(levels))
    found: dict[type, list[tuple[Rule, Any]]] = {}
    for rule in RULES.values():
        if rule.is_on(settings):
            for scope in rule.scopes:
                found.setdefault(type(scope), []).append((rule, scope))
    return found
