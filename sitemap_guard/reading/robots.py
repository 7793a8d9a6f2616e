"""robots.txt, read and matched as RFC 9309 says."""

import re
from bisect import bisect_right
from typing import NamedTuple

from .. import limits, url
from ..settings import wildcard_match
from .text import INVALID, Text

# Each crawler, and the user-agent lines that it obeys, from the most specific to the least.
CRAWLERS = {"Googlebot": ("googlebot", "*"), "Yandex": ("yandexbot", "yandex", "*")}


class Line(NamedTuple):
    number: int
    offset: int
    field: str
    value: str


class _Pattern(NamedTuple):
    length: int
    allows: bool  # in this order, so that the greatest pattern is the one that wins
    parts: tuple[str, ...]
    line: Line


class Group:
    """The Allow and Disallow lines for one crawler."""

    def __init__(self, lines: list[Line]) -> None:
        plain: dict[str, _Pattern] = {}
        self._wild = []
        for pattern in sorted(map(_pattern, lines)):
            if pattern.parts[1:] == ("",):
                plain[pattern.parts[0]] = pattern
            else:
                self._wild.append((max(pattern.parts, key=len), pattern))
        # Sorted, a path follows its longest prefix, or something that starts with that prefix.
        self._prefixes = sorted(plain)
        self._chains: list[list[_Pattern]] = [[]]
        for prefix in self._prefixes:
            shorter = [each for each in self._chains[-1] if prefix.startswith(each.parts[0])]
            self._chains.append([plain[prefix], *shorter])

    def forbidding(self, paths: list[str]) -> dict[int, Line]:
        """The line that disallows each path, by its index. Paths are keys without an origin."""
        winners: dict[int, _Pattern] = {}

        def contend(index: int, pattern: _Pattern) -> None:
            winners[index] = max(winners.get(index, pattern), pattern)

        for index, path in enumerate(paths):
            for pattern in self._chains[bisect_right(self._prefixes, path)]:
                if path.startswith(pattern.parts[0]):
                    contend(index, pattern)
        joined = "\0".join(paths)
        for clue, pattern in self._wild:
            if clue in joined:
                for index, path in enumerate(paths):
                    if clue in path and wildcard_match(pattern.parts, path):
                        contend(index, pattern)
        return {index: winner.line for index, winner in winners.items() if not winner.allows}


def _pattern(line: Line) -> _Pattern:
    value = line.value[:-1] if line.value.endswith("$") else line.value + "*"
    parts = tuple(map(url.decode, re.split(r"\*+", value)))
    return _Pattern(len(url.encode(line.value)), line.field == "allow", parts, line)


class Robots:
    def __init__(self, content: str) -> None:
        self.sitemaps: list[Line] = []
        by_agent: dict[str, list[Line]] = {}
        known = {agent for agents in CRAWLERS.values() for agent in agents}
        agents: set[str] = set()
        in_rules = False
        for line in _lines(content):
            if line.field == "sitemap":
                self.sitemaps.append(line)
            elif line.field == "user-agent":
                agents, in_rules = set() if in_rules else agents, False
                agent = re.split(r"[^a-z_*-]", line.value.lower())[0]
                if agent in known:
                    agents.add(agent)
                    by_agent.setdefault(agent, [])
            elif line.field in ("allow", "disallow"):
                in_rules = True
                for agent in agents if line.value else ():
                    by_agent[agent].append(line)
        crawlers: dict[str, list[str]] = {}
        for crawler, obeyed in CRAWLERS.items():
            if own := next((agent for agent in obeyed if agent in by_agent), None):
                crawlers.setdefault(own, []).append(crawler)
        self.groups = {" and ".join(names): Group(by_agent[own]) for own, names in crawlers.items()}


def _lines(content: str) -> list[Line]:
    lines = []
    for number, line in enumerate(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", content), 1):
        field, colon, value = line[1].partition("#")[0].partition(":")
        if colon:
            lines.append(Line(number, line.start(), field.strip().lower(), value.strip()))
    return lines


def read_robots(text: Text) -> str:
    """As much of the file as crawlers read, up to its last whole line."""
    data = "".join(text.beginning(limits.ROBOTS_BYTES)).replace(INVALID, "\ufffd").encode()
    if len(data) > limits.ROBOTS_BYTES:
        data = data[: max(0, *(data.rfind(end, 0, limits.ROBOTS_BYTES) for end in b"\r\n"))]
    return data.decode()
