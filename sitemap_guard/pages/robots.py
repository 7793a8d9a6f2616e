"""robots.txt, matched as RFC 9309 says, and read as Googlebot and Yandex each read it.

Google's ways are those of its open parser, https://github.com/google/robotstxt.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .. import limits, url, wildcards
from ..sentences import and_list
from ..xml.source import Source
from ..xml.text import INVALID, Text

_SPACE = " \t\v\f"  # a no-break space is part of the name or the value
_LINE_BYTES = 16_663  # Google drops the rest of a line
# Google goes by how a name starts, and forgives these misspellings.
_FIELDS = {
    "user-agent": ("user-agent", "useragent", "user agent"),
    "allow": ("allow",),
    "disallow": ("disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw"),
    "sitemap": ("sitemap", "site-map"),
}
_RULE_FIELDS = ("allow", "disallow")


class RobotsLine(NamedTuple):
    number: int
    offset: int
    field: str  # a key of _FIELDS, "other" for any other directive, or "blank"
    value: str
    misspelled: bool = False  # or without its colon


class _Rule(NamedTuple):
    """Of the rules that match, the greatest wins: the longest, then an Allow, then the first."""

    length: int
    allows: bool
    earliness: int
    pattern: wildcards.Pattern
    line: RobotsLine


class Group:
    """The Allow and Disallow lines for one crawler."""

    def __init__(self, rules: list[_Rule]) -> None:
        self._rules = {rule.pattern: rule for rule in sorted(rules)}
        self._wildcards = wildcards.Wildcards(self._rules)

    def forbidding(self, paths: list[str]) -> dict[int, RobotsLine]:
        """Map the index of each disallowed path to its line. A path is a key with no origin."""
        if not self._rules:
            return {}
        joined = "".join(paths)  # one search usually shows that no path needs encoding
        sent = paths if url.encode(joined) == joined else map(url.encode, paths)
        lines = {}
        for index, path in enumerate(sent):
            if patterns := self._wildcards.matching(path):
                winner = max(self._rules[pattern] for pattern in patterns)
                if not winner.allows:
                    lines[index] = winner.line
        return lines


class Robots:
    def __init__(self, content: str) -> None:
        lines = list(_lines(content))
        self.sitemaps = [line for line in lines if line.field == "sitemap"]
        google = _obeyed(lines, ("googlebot", "*"), ends_agents=_RULE_FIELDS)
        yandex = _yandex_lines(lines)
        rules = {line: _rule(line, line.value) for line in {*google, *yandex}}
        for_google = [rules[line] for line in google] + _folder_rules(google)
        for_yandex = [rules[line] for line in yandex]
        if for_google == for_yandex:
            self.groups = {and_list(["Googlebot", "Yandex"]): Group(for_google)}
        else:
            self.groups = {"Googlebot": Group(for_google), "Yandex": Group(for_yandex)}


def _yandex_lines(lines: list[RobotsLine]) -> list[RobotsLine]:
    ends_agents = (*_RULE_FIELDS, "sitemap", "other", "blank")
    obeyed = _obeyed(lines, ("yandexbot", "yandex", "*"), ends_agents)
    # Only Google is known to forgive a misspelling, so one never counts as a ban for Yandex.
    return [line for line in obeyed if line.field == "allow" or not line.misspelled]


def _obeyed(
    lines: list[RobotsLine], names: tuple[str, ...], ends_agents: tuple[str, ...]
) -> list[RobotsLine]:
    """The rules for the first of `names` that has a group.

    A User-agent line starts a new group if it comes after one of the fields `ends_agents`.
    """
    by_agent: dict[str, list[RobotsLine]] = {}
    agents: set[str] = set()
    ended = False
    for line in lines:
        if line.field == "user-agent":
            if ended:
                agents, ended = set(), False
            if (agent := _agent(line.value)) in names:
                agents.add(agent)
                by_agent.setdefault(agent, [])
        elif line.field in ends_agents:
            ended = True
        if line.field in _RULE_FIELDS and line.value:
            for agent in agents:
                by_agent[agent].append(line)
    return next((by_agent[name] for name in names if name in by_agent), [])


def _agent(value: str) -> str:
    name = re.match(r"\*(?!\S)|[A-Za-z_-]+", value, re.A)
    return name[0].lower() if name else ""


def _rule(line: RobotsLine, value: str) -> _Rule:
    length = len(value)
    starred = value[:-1] if value.endswith("$") else value + "*"
    parts = starred.split("*")
    if "%" in value or not value.isascii():
        length = sum(1 if byte < 128 else len("%FF") for byte in value.encode())
        parts = [re.sub(r"(?:%[0-9A-Fa-f]{2}|[^\0-\x7f])+", _as_sent, part) for part in parts]
    return _Rule(length, line.field == "allow", -line.number, tuple(parts), line)


def _as_sent(characters: re.Match[str]) -> str:
    return url.encode(url.decode(characters[0]))


def _folder_rules(lines: list[RobotsLine]) -> list[_Rule]:
    """For Google, allowing a folder's index.htm or index.html allows the folder's own URL too."""
    rules = []
    for line in lines:
        folder, slash, name = line.value.rpartition("/")
        if line.field == "allow" and slash and name.startswith("index.htm"):
            rules.append(_rule(line, folder + "/$"))
    return rules


def _lines(content: str) -> Iterator[RobotsLine]:
    """Yield the directives and blank lines, but not comments or lines that cannot be read."""
    # Google skips even a part of a byte-order mark, which arrives here as U+FFFD.
    for number, found in enumerate(re.finditer(r"(?:\A\ufffd)?([^\r\n]*)\r?\n?", content), 1):
        text = found[1].encode()[:_LINE_BYTES].decode(errors="ignore").strip(_SPACE)
        if not text:
            yield RobotsLine(number, found.start(), "blank", "")
            continue
        text = text.partition("#")[0].partition("\0")[0].rstrip(_SPACE)
        name, colon, value = text.partition(":")
        if not colon:
            words = re.split(r"[ \t]+", text)
            if len(words) != 2:
                continue
            name, value = words
        if name := name.rstrip(_SPACE).lower():
            field = next((each for each in _FIELDS if name.startswith(_FIELDS[each])), "other")
            if colon or field != "other":
                misspelled = name != field or not colon
                yield RobotsLine(number, found.start(), field, value.strip(_SPACE), misspelled)


def is_html_page(content: str) -> bool:
    """Whether a web page stands in place of the file. Crawlers obey rules amid stray markup."""
    if not re.search(r"(?im)^[^#\n]*<(?:!doctype html|html|head|body|title|h1)[\s>]", content):
        return False
    return not any(map(_is_meant_for_crawlers, _lines(content)))


def _is_meant_for_crawlers(line: RobotsLine) -> bool:
    """A page's prose or scripts can look like a directive too, as `userAgent: name` does."""
    if line.field == "sitemap":
        return url.is_url(line.value)
    return line.field == "user-agent" and (not line.misspelled or _agent(line.value) == "*")


def read_robots(text: Text) -> str:
    """Read as much of the file as crawlers do, up to the last whole line."""
    data = "".join(text.beginning(limits.ROBOTS_BYTES)).replace(INVALID, "\ufffd").encode()
    if len(data) > limits.ROBOTS_BYTES:
        data = data[: max(0, *(data.rfind(end, 0, limits.ROBOTS_BYTES) for end in b"\r\n"))]
    return data.decode()


def sitemap_keys(source: Source) -> list[str]:
    """Return the keys of the URLs on a robots.txt's Sitemap: lines, if it can be read."""
    try:
        lines = _lines(read_robots(Text(source)))
    except OSError:
        return []
    return [key for line in lines if line.field == "sitemap" and (key := url.key(line.value))]
