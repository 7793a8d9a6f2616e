"""Find which of many patterns with `*` match a text, without trying each in turn.

Each pattern is filed under the part of it that the fewest others share. Only the patterns whose
part occurs in the text are tried.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

Pattern = tuple[str, ...]  # the parts between its stars

_SEARCHED_LENGTH = 64  # of a part; this bounds how deeply the regex nests


def matches(pattern: Pattern, text: str) -> bool:
    """Whether `text` is the parts with anything between them. Linear, which a regex is not."""
    if len(pattern) == 1:
        return text == pattern[0]
    start, end = len(pattern[0]), len(text) - len(pattern[-1])
    if start > end or not text.startswith(pattern[0]) or not text.endswith(pattern[-1]):
        return False
    for part in pattern[1:-1]:
        start = text.find(part, start, end)
        if start < 0:
            return False
        start += len(part)
    return True


class _PrefixTable(NamedTuple):
    """In sorted order, a text follows its longest prefix, or something that starts with that."""

    patterns: dict[str, list[Pattern]]
    prefixes: list[str]
    chains: list[list[str]]  # an empty one, then for each prefix those that it starts with

    def prefixes_of(self, text: str) -> Iterator[str]:
        return filter(text.startswith, self.chains[bisect_right(self.prefixes, text)])


def _prefix_table(patterns: dict[str, list[Pattern]]) -> _PrefixTable:
    prefixes = sorted(patterns)
    chains: list[list[str]] = [[]]
    for prefix in prefixes:
        chains.append([*filter(prefix.startswith, chains[-1]), prefix])
    return _PrefixTable(patterns, prefixes, chains)


class Wildcards(NamedTuple):
    by_first_part: _PrefixTable
    by_later_part: _PrefixTable
    later_parts: re.Pattern[str] | None

    def matching(self, text: str) -> list[Pattern]:
        candidates = []
        for part in self.by_first_part.prefixes_of(text):
            candidates += self.by_first_part.patterns[part]
        if self.later_parts and (found := self.later_parts.search(text)):
            parts: set[str] = set()
            while found:
                parts.update(self.by_later_part.prefixes_of(found[0]))
                found = self.later_parts.search(text, found.start() + 1)  # parts can overlap
            for part in parts:
                candidates += self.by_later_part.patterns[part]
        if not candidates:
            return []
        return [pattern for pattern in candidates if matches(pattern, text)]


def index(patterns: Iterable[Pattern]) -> Wildcards:
    distinct = set(patterns)
    uses = Counter(part for pattern in distinct for part in pattern)
    first: dict[str, list[Pattern]] = {}
    later: dict[str, list[Pattern]] = {}
    for pattern in distinct:
        rarest = min(filter(None, pattern), key=lambda part: (uses[part], -len(part)), default="")
        if rarest == pattern[0]:
            first.setdefault(rarest, []).append(pattern)
        else:
            later.setdefault(rarest[:_SEARCHED_LENGTH], []).append(pattern)
    regex = re.compile(_longest_of(sorted(later))) if later else None
    return Wildcards(_prefix_table(first), _prefix_table(later), regex)


def _longest_of(words: list[str]) -> str:
    """A regex for sorted words, nested as a trie: `re` would try a flat list one word at a time."""
    if len(words) == 1:
        return re.escape(words[0])
    branches = [
        re.escape(first) + _longest_of([word[1:] for word in alike])
        for first, alike in groupby(words, key=lambda word: word[:1])
    ]
    # Reversed, so that the empty branch is tried last.
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(reversed(branches))})"
