"""Find which of many patterns with `*` match a text, without trying each in turn.

Each pattern is filed under the part of it that the fewest others share. Only the patterns whose
part occurs in the text are tried. This serves `ignore`, robots.txt and the hosts' rules.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

Pattern = tuple[str, ...]  # the parts between its stars

_SEARCHED_LENGTH = 64  # of a part; this bounds how deeply the regex nests


def matches(pattern: Pattern, text: str) -> bool:
    """Whether `text` is the parts with anything between them. It never backtracks."""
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


class _PrefixTable:
    """Patterns by a part of theirs, which is looked up as the start of a text."""

    def __init__(self, patterns: dict[str, list[Pattern]]) -> None:
        self.patterns, self._prefixes = patterns, sorted(patterns)
        # After an empty list, this holds for each prefix the prefixes that it starts with.
        self._chains: list[list[str]] = [[]]
        for prefix in self._prefixes:
            self._chains.append([*filter(prefix.startswith, self._chains[-1]), prefix])

    def prefixes_of(self, text: str) -> Iterator[str]:
        """Every prefix of a text also starts the entry that is sorted just before the text."""
        return filter(text.startswith, self._chains[bisect_right(self._prefixes, text)])


class Wildcards:
    def __init__(self, patterns: Iterable[Pattern]) -> None:
        distinct = set(patterns)
        uses = Counter(part for pattern in distinct for part in pattern)
        first: dict[str, list[Pattern]] = {}
        later: dict[str, list[Pattern]] = {}
        for pattern in distinct:
            rarest = min(filter(None, pattern), key=lambda x: (uses[x], -len(x)), default="")
            if rarest == pattern[0]:
                first.setdefault(rarest, []).append(pattern)
            else:
                later.setdefault(rarest[:_SEARCHED_LENGTH], []).append(pattern)
        self._by_first_part, self._by_later_part = _PrefixTable(first), _PrefixTable(later)
        self._later_parts = re.compile(_longest_of(sorted(later))) if later else None

    def matching(self, text: str) -> list[Pattern]:
        candidates = []
        for part in self._by_first_part.prefixes_of(text):
            candidates += self._by_first_part.patterns[part]
        if self._later_parts and (found := self._later_parts.search(text)):
            parts: set[str] = set()
            while found:
                parts.update(self._by_later_part.prefixes_of(found[0]))
                found = self._later_parts.search(text, found.start() + 1)  # Parts can overlap.
            for part in parts:
                candidates += self._by_later_part.patterns[part]
        return [pattern for pattern in candidates if matches(pattern, text)] if candidates else []


def _longest_of(words: list[str]) -> str:
    """Make a regex for sorted words. It nests as a trie, which `re` tries faster than a list."""
    if len(words) == 1:
        return re.escape(words[0])
    branches = [
        re.escape(first) + _longest_of([word[1:] for word in alike])
        for first, alike in groupby(words, key=lambda word: word[:1])
    ]
    # Reversed, so that the empty branch is tried last.
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(reversed(branches))})"
