"""Find the rules that match a request, without trying each."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from .regex import MOST_CHARACTERS, WILDCARD, UndecidableError
from .routing import PATTERN, TOO_MANY, HostRequest, HostRule

MOST_TRIED = 100  # for one request
_CAPTURE = r":(\d+|\w+)(?:[*+]|\?(?=/|$))?"
_MOST_TARGET_CHARACTERS = 100_000  # a target may repeat a capture any number of times
_Slice = tuple[int | None, int | None]


class Match(NamedTuple):
    position: int
    rule: HostRule
    target: str  # with the captures filled in


class HostRules:
    """Each rule is filed under the rarest text that a segment must be, start with or end with.

    Letter case does not count in the index, since some patterns ignore it.
    """

    def __init__(self, rules: Sequence[HostRule]) -> None:
        self._rules = rules

    @cached_property
    def _index(self) -> tuple[list[int], dict[_Slice, dict[str, list[int]]]]:
        clues = [_clues(rule.pattern.outline.casefold()) for rule in self._rules]
        uses = Counter(clue for each in clues for clue in each)
        unfiled: list[int] = []
        filed: dict[_Slice, dict[str, list[int]]] = {}
        for position, each in enumerate(clues):
            alike = unfiled
            if each:
                # Of equally rare texts, the last is the least likely to be in a listed URL too.
                cut, text = min(reversed(each), key=uses.__getitem__)
                alike = filed.setdefault(cut, {}).setdefault(text, [])
            if len(alike) <= MOST_TRIED:  # no request gets as far as the rest
                alike.append(position)
        return unfiled, filed

    def candidates(self, path: str) -> list[int]:
        """The positions of the rules that the index cannot rule out, in order."""
        positions, filed = self._index
        segments = path.casefold().split("/") if path != "/" else ["/"]
        for (start, stop), by_text in filed.items():
            for segment in segments:
                if more := by_text.get(segment[start:stop]):
                    positions = sorted({*positions, *more})
        return positions

    def matches(self, request: HostRequest) -> Iterator[Match]:
        """In the rules' order. A rule that may match, for all we can tell, comes as unknown."""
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


def _clues(outline: str) -> list[tuple[_Slice, str]]:
    if outline == "/":
        return [((None, None), "/")]
    clues: list[tuple[_Slice, str]] = []
    for segment in outline.split("/"):
        start, *rest = segment.split(WILDCARD)
        if start:
            clues.append(((None, len(start) if rest else None), start))
        if rest and (end := rest[-1]):
            clues.append(((-len(end), None), end))
    return clues


def _target(rule: HostRule, request: HostRequest) -> str | None:
    """None if the rule does not match."""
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
