"""The config's keys: what each means, and how its value is read."""

import re
from collections.abc import Callable, Container, Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import url
from ..errors import did_you_mean
from ..sentences import LANGUAGES
from ..settings import Ignore
from .nodes import Node

# The rules are imported only where a key names them, since the hook reads the other keys first.
if TYPE_CHECKING:
    from ..rules.rule import Rule

Layer = dict[str, Any]  # values that have been read, by their name in `Settings`
Glob = list[str]  # the parts of a path pattern, between its slashes

STYLES = ["consistent", "always", "never"]
HOSTS = (
    "auto github-pages netlify cloudflare-pages cloudflare-workers vercel firebase plain other"
).split()
_YES, _NO = ("true", "yes", "on"), ("false", "no", "off")


def _path(node: Node, what: str) -> str:
    """A space inside quotes is part of the name."""
    if not isinstance(node.value, str) or not node.value.strip():
        raise node.error(f"expected {what}")
    return node.value.strip("\r\n\t\xa0")


def _text(node: Node, what: str) -> str:
    return _path(node, what).strip()


def _items(node: Node) -> list[Node]:
    """Read a list. A single value counts as a list of one."""
    items = node.value if isinstance(node.value, list) else [node]
    return [item for item in items if item.value is not None]


def _entries(node: Node, known: list[str], what: str) -> Iterator[tuple[str, Node]]:
    if node.value is None:
        return
    if not isinstance(node.value, dict):
        raise node.error(f"expected lines like `{known[0]}: ...`, with a space after the colon")
    for word, (key, value) in node.value.items():
        if word.lower() not in known:
            raise key.error(f"unknown {what} {key.value}{did_you_mean(word, known)}")
        if value.value is not None:
            yield word.lower(), value


def _choice(node: Node, choices: list[str]) -> str:
    word = _text(node, f"one of {', '.join(choices)}").lower()
    if word not in choices:
        raise node.error(f"{node.value} is not allowed here{did_you_mean(word, choices)}")
    return word


def site_url(node: Node) -> str:
    """Read a site's URL as a key that ends in a slash."""
    written = _text(node, "a URL such as https://www.example.com")
    origin, rest = url.split(written)
    shown = url.mask_tokens(written)
    if not origin:
        example = "https://" + shown.rpartition("//")[2]
        raise node.error(f"{shown} needs a scheme and a host, like {example}")
    try:
        url.normal_origin(origin)
    except url.BadOriginError as error:
        raise node.error(error.about(shown)) from None
    if re.search(r"[?#]|://|\s", rest):
        raise node.error(f"{shown} must be only the site's URL, with no query, fragment or space")
    return (url.key(written) or "").rstrip("/") + "/"


def _origins(node: Node) -> frozenset[str]:
    for item in _items(node):
        if url.path_of(site_url(item)) != "/":
            raise item.error(f"{item.value} has a path; give only {url.origin_of(site_url(item))}")
    return frozenset(site_url(item)[:-1] for item in _items(node))


def _switch(node: Node) -> bool:
    word = _text(node, "true or false").lower()
    if word not in _YES + _NO:
        raise node.error(f"expected true or false, not {node.value}")
    return word in _YES


def _percentage(node: Node) -> float:
    written = _text(node, "a percentage such as 20%")
    number = re.fullmatch(r"([0-9]{1,3}(?:[.,][0-9]+)?)\s*(%?)", written)
    share = float(number[1].replace(",", ".")) if number else -1
    # Without the sign, 0.2 and 1 could be meant as fractions.
    if not number or share > 100 or (0 < share <= 1 and not number[2]):
        raise node.error(f"expected a percentage from 0% to 100%, such as 20%, not {written}")
    return share


def _levels(node: Node) -> dict[str, str]:
    from ..rules.catalog import RULES

    return {name: _level(RULES[name], value) for name, value in _entries(node, list(RULES), "rule")}


def _level(rule: "Rule", node: Node) -> str:
    from ..rules.rule import ERROR, OFF, WARNING

    word = str(node.value).strip().lower()
    if word in _YES:
        return WARNING if rule.level == OFF else rule.level
    level = OFF if word in _NO else _choice(node, [ERROR, WARNING, OFF])
    if level != ERROR:
        _refuse_if_it_stops(rule, node)
    return level


def _refuse_if_it_stops(rule: "Rule", node: Node) -> None:
    if rule.stops:
        raise node.error(
            f"{rule.id} cannot be turned off or lowered, "
            "since it leaves the rest of the file unread"
        )


def _ignores(node: Node) -> tuple[Ignore, ...]:
    ignores = []
    for item in _items(node):
        parts = dict(_entries(item, ["urls", "rules"], "key"))
        if "urls" not in parts:
            raise item.error("an ignore item needs urls")
        rules = frozenset(map(_ignored_rule, _items(parts["rules"]) if "rules" in parts else ()))
        if rules or "rules" not in parts:  # An empty list of rules ignores nothing.
            urls = tuple(_text(each, "a URL pattern") for each in _items(parts["urls"]))
            ignores.append(Ignore(urls, rules))
    return tuple(ignores)


def _ignored_rule(node: Node) -> str:
    from ..rules.catalog import RULES

    name = _text(node, "a rule's id").lower()
    if name not in RULES:
        raise node.error(f"unknown rule {node.value}{did_you_mean(name, list(RULES))}")
    _refuse_if_it_stops(RULES[name], node)
    return name


def _globs(node: Node) -> list[Glob]:
    return [_glob(item) for item in _items(node)]


def _glob(node: Node) -> Glob:
    """A pattern without a slash matches at any depth."""
    pattern = _path(node, "a path pattern").replace("\\", "/")
    if len(pattern) > 1000:
        raise node.error("a path pattern may have at most 1,000 characters")
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    return parts if "/" in pattern.rstrip("/") or not parts else ["**", *parts]


def glob_matches(glob: Glob, names: list[str]) -> bool:
    """Match a path or a folder above it. `**` stands for any number of folders."""
    reached = {0}  # how many names the pattern so far can have used up
    for part in glob:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            ahead = reached - {len(names)}
            reached = {at + 1 for at in ahead if names[at] == part or fnmatchcase(names[at], part)}
        if not reached:
            return False
    return True


def _folder(node: Node) -> Node:
    return node._replace(value=_path(node, "a folder"))  # `Config` knows what it is relative to


class Key(NamedTuple):
    read: Callable[[Node], object]
    meaning: str


SETTING_KEYS = {
    "primary-mirror": Key(site_url, "The site's public URL. It may hold a base path."),
    "verified-origins": Key(
        _origins, "Other origins whose ownership is confirmed with the search engines."
    ),
    "trailing-slash": Key(lambda node: _choice(node, STYLES), "Whether pages end in a slash."),
    "site-root": Key(_folder, "The folder that is served at primary-mirror."),
    "check-pages": Key(_switch, "site-root holds the whole built site: open each listed page."),
    "host": Key(lambda node: _choice(node, HOSTS), "What serves site-root."),
    "max-drop": Key(_percentage, "The share of a site's URLs that may disappear."),
    "rules": Key(_levels, "The level of each rule."),
    "ignore": Key(_ignores, "Findings to drop, by the entry's URL."),
}
OVERRIDE_KEYS = {"files": Key(_globs, "The files that these settings are for."), **SETTING_KEYS}
TOP_KEYS = {
    **SETTING_KEYS,
    "language": Key(lambda node: _choice(node, LANGUAGES), "The language of the reports."),
    "exclude": Key(_globs, "Files that are never checked."),
    "overrides": Key(_items, "Other settings for some files."),
}


def read_layer(node: Node, keys: dict[str, Key], skipped: Container[str]) -> Layer:
    return {
        name.replace("-", "_"): keys[name].read(value)
        for name, value in _entries(node, list(keys), "key")
        if name not in skipped
    }
