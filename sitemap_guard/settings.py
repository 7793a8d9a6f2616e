"""What the config comes to for one file."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from . import url


def wildcard_match(parts: tuple[str, ...], text: str) -> bool:
    """Whether `text` is `parts` with anything between them. Linear, which a regex is not."""
    if len(parts) == 1:
        return text == parts[0]
    start, end = len(parts[0]), len(text) - len(parts[-1])
    if start > end or not text.startswith(parts[0]) or not text.endswith(parts[-1]):
        return False
    for part in parts[1:-1]:
        start = text.find(part, start, end)
        if start < 0:
            return False
        start += len(part)
    return True


def _as_key(pattern: str) -> tuple[str, ...]:
    origin, rest = url.split(pattern)
    if home := url.key(origin):
        pattern = home + rest.removeprefix("/")
    return tuple(map(url.decode, pattern.split("*")))


class UrlPatterns:
    """Patterns in which only `*` is special. They match a URL as written, or its key."""

    def __init__(self, patterns: Iterable[str]) -> None:
        # Filed under the text before the first star, so a long list costs little per URL.
        self._by_prefix: dict[str, list[tuple[str, ...]]] = {}
        for pattern in patterns:
            for parts in {tuple(pattern.split("*")), _as_key(pattern)}:
                self._by_prefix.setdefault(parts[0], []).append(parts)
        self._lengths = sorted({len(prefix) for prefix in self._by_prefix})

    def match(self, address: str) -> bool:
        if not self._lengths:
            return False
        key = url.comparable(address)
        return self._match(address) or (key != address and self._match(key))

    def _match(self, text: str) -> bool:
        for length in self._lengths:
            for parts in self._by_prefix.get(text[:length], ()):
                if wildcard_match(parts, text):
                    return True
        return False


class Ignore(NamedTuple):
    urls: tuple[str, ...]
    rules: frozenset[str]  # empty for all


class Ignores:
    """The config's `ignore` items, merged for each rule when that rule first fires."""

    def __init__(self, items: tuple[Ignore, ...] = ()) -> None:
        self.items = items
        self._merged: dict[str, UrlPatterns] = {}

    def match(self, rule: str, address: str | None) -> bool:
        if address is None or not self.items:
            return False
        if rule not in self._merged:
            self._merged[rule] = UrlPatterns(
                pattern
                for item in self.items
                if not item.rules or rule in item.rules
                for pattern in item.urls
            )
        return self._merged[rule].match(address)


class Settings(NamedTuple):
    primary_mirror: str | None = None  # a key that ends in a slash
    verified_origins: frozenset[str] = frozenset()
    trailing_slash: str = "consistent"
    site_root: str | None = None  # absolute; None for a file that lies outside it
    outside_root: bool = False  # there is a site-root, but this file is not in it
    check_pages: bool = False
    max_drop: float = 20.0
    rules: Mapping[str, str] = {}  # only the levels that the user set
    ignore: Ignores = Ignores()

    def owns(self, origin: str, mirror: str | None) -> bool:
        """Whether an origin is the site's, given the origin that is known to be its mirror."""
        return origin == mirror or origin in self.verified_origins
