"""The settings that apply to one file, once the config's overrides are merged."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from . import url, wildcards


def _as_key(pattern: str) -> wildcards.Pattern:
    origin, rest = url.split(pattern)
    if home := url.key(origin):
        pattern = home + rest.removeprefix("/")
    return tuple(map(url.decode, pattern.split("*")))


class UrlPatterns:
    """Patterns in which only `*` is special. They match a URL as written, or its key.

    One that starts with a slash also matches what follows any origin.
    """

    def __init__(self, patterns: Sequence[str]) -> None:
        self._has_paths = any(each.startswith("/") for each in patterns)
        self._wildcards = wildcards.Wildcards(
            parts for each in patterns for parts in (tuple(each.split("*")), _as_key(each))
        )

    def match(self, address: str) -> bool:
        if self._wildcards.matching(address):
            return True
        key = url.comparable(address)
        if self._has_paths and self._wildcards.matching(url.split(key)[1]):
            return True
        return key != address and bool(self._wildcards.matching(key))


class Ignore(NamedTuple):
    urls: tuple[str, ...]
    rules: frozenset[str]  # An empty set stands for all rules.


class Ignores:
    """The config's `ignore` items, merged for each rule when that rule first fires."""

    def __init__(self, items: tuple[Ignore, ...] = ()) -> None:
        self.items = items
        self._merged: dict[str, UrlPatterns | None] = {}

    def match(self, rule: str, address: str | None) -> bool:
        if address is None or not self.items:
            return False
        if rule not in self._merged:
            patterns = [
                pattern
                for item in self.items
                if not item.rules or rule in item.rules
                for pattern in item.urls
            ]
            self._merged[rule] = UrlPatterns(patterns) if patterns else None
        merged = self._merged[rule]
        return merged is not None and merged.match(address)


class Settings(NamedTuple):
    primary_mirror: str | None = None  # a key that ends in a slash
    verified_origins: frozenset[str] = frozenset()
    trailing_slash: str = "consistent"
    site_root: str | None = None  # absolute; None for a file that lies outside it
    outside_root: str | None = None  # the site-root that is set, if this file is not in it
    check_pages: bool = False
    host: str = "auto"
    preview: str | None = None  # the key of the preview server that the file was fetched from
    max_drop: float = 20.0
    rules: Mapping[str, str] = {}  # only the levels that the user set
    ignore: Ignores = Ignores()

    @property
    def opens_pages(self) -> bool:
        """Whether the file lies in a built site, and so is served as it is."""
        return self.check_pages and self.site_root is not None

    def outside(self) -> "Settings":
        """Give the same settings for a file that does not lie in `site-root`."""
        return self._replace(site_root=None, outside_root=self.site_root or self.outside_root)

    @property
    def has_base_path(self) -> bool:
        return url.path_of(self.primary_mirror or "/") != "/"

    def owns(self, origin: str, mirror: str | None) -> bool:
        """Whether an origin is the site's, given the origin that is known to be its mirror."""
        return origin == mirror or origin in self.verified_origins
