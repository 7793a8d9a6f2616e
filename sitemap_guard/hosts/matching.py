"""Find the rules that match a request, without trying each."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..wildcards import Pattern, Wildcards
from .regex import MOST_CHARACTERS, WILDCARD, Regex, UndecidableError
from .routing import PATTERN, TOO_MANY, HostRequest, HostRule

MOST_TRIED = 100  # for one request
_CAPTURE = r":(\d+|\w+)(?:[*+]|\?(?=/|$))?"
_MOST_TARGET_CHARACTERS = 100_000  # a target may repeat a capture any number of times


class Match(NamedTuple):
    position: int
    rule: HostRule
    target: str  # with the captures filled in


class HostRules:
    """A list of rules, with an index of the text that each pattern requires."""

    def __init__(self, rules: Sequence[HostRule]) -> None:
        self._rules = rules

    @cached_property
    def _index(self) -> tuple[Wildcards, dict[Pattern, list[int]]]:
        positions: dict[Pattern, list[int]] = {}
        for position, rule in enumerate(self._rules):
            alike = positions.setdefault(_index_pattern(rule.pattern), [])
            if len(alike) <= MOST_TRIED:  # No request gets as far as the rest.
                alike.append(position)
        return Wildcards(positions), positions

    def candidates(self, path: str) -> list[int]:
        """Return the positions of the rules that the index cannot rule out, in order."""
        index, positions = self._index
        if not (positions and (patterns := index.matching(_index_text(path)))):
            return []
        return sorted(position for each in patterns for position in positions[each])

    def matches(self, request: HostRequest) -> Iterator[Match]:
        """Yield the matching rules in order. One that cannot be decided is marked unknown."""
        for tried, position in enumerate(self.candidates(request.path)):
            rule = self._rules[position]
            if tried == MOST_TRIED:
                yield Match(position, rule._replace(unknown=TOO_MANY), "")
                return
            try:
                if (target := _target(rule, request)) is not None:
                    yield Match(position, rule, target)
            except UndecidableError:
                yield Match(position, rule._replace(unknown=PATTERN), "")


def _index_text(text: str) -> str:
    """Leave out what some patterns ignore: letter case, and doubled or missing final slashes."""
    text = text.casefold() + "/"
    return re.sub("//+", "/", text) if "//" in text else text


def _index_pattern(regex: Regex) -> Pattern:
    """Make a pattern that fits the index text of every path which `regex` matches."""
    first, *rest = _index_text(regex.fixed_text).split(WILDCARD)
    # A wildcard may stand for no segment at all. The slashes around it are then one and the same.
    return first, *(part.removeprefix("/") for part in rest)


def _target(rule: HostRule, request: HostRequest) -> str | None:
    """Return the rule's target with its captures filled in, or None if it does not match."""
    if (captures := rule.pattern.match(request.path)) is None:
        return None
    for condition in rule.conditions:
        if (more := condition(request)) is None:
            return None
        captures = more | captures
    if len(rule.target) > MOST_CHARACTERS:
        raise UndecidableError
    if rule.target.count(":") * len(request.path + request.query) > _MOST_TARGET_CHARACTERS:
        raise UndecidableError
    return re.sub(_CAPTURE, lambda name: captures.get(name[1], name[0]), rule.target)
