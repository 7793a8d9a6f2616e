"""A batch's URLs, grouped by origin so that one search of their text covers them all."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cached_property

from .. import url
from .values import Column


class UrlKind(Enum):
    PAGE = auto()  # the loc of a <url>
    SITEMAP = auto()  # the loc of a <sitemap>
    OTHER = auto()  # an image, a video or an alternate


class UrlGroup:
    """URLs of one kind of element, whose origin is written alike."""

    def __init__(self, written_origin: str, column: Column, kind: UrlKind) -> None:
        self.written_origin, self.column, self.kind = written_origin, column, kind
        self.origin = url.sound_origin(written_origin)
        self.joined = "\0".join(column.values)

    def has(self, *texts: str) -> bool:
        return any(map(self.joined.__contains__, texts))

    def has_after_origin(self, texts: Sequence[str]) -> bool:
        """Whether a URL has one of these lower-case texts after its origin, in any case."""
        for text in texts:
            # A search for one sign is far quicker, and `rfind` is twice as quick as `in`.
            is_possible = text[0].isalpha() or text[0] in self.joined
            if is_possible and self._lower_rests.rfind(text) >= 0:
                return True
        return False

    def may_hold(self, *texts: str) -> bool:
        """Whether a URL, once decoded, may have one of the lower-case texts after its origin."""
        if not self.has("%"):
            return self.has_after_origin(texts)
        origin = url.decode(self.written_origin)
        return any(self.decoded.count(x) > len(self.column) * origin.count(x) for x in texts)

    @cached_property
    def _lower_rests(self) -> str:
        return f"\0{self.joined}".replace(f"\0{self.written_origin}", "\0").lower()

    @cached_property
    def all_have_paths(self) -> bool:
        return f"\0{self.joined}".count(f"\0{self.written_origin}/") == len(self.column)

    @cached_property
    def rests(self) -> list[str]:
        start = len(self.written_origin)
        return [address[start:] for address in self.column.values]

    @cached_property
    def targets(self) -> list[str]:
        """Each path with its query."""
        return [rest.partition("#")[0] for rest in self.rests] if self.has("#") else self.rests

    @cached_property
    def paths(self) -> list[str]:
        return [each.partition("?")[0] for each in self.targets] if self.has("?") else self.targets

    @cached_property
    def longest(self) -> int:
        return max(map(len, self.column.values))

    @cached_property
    def decoded(self) -> str:
        """This is `joined` with its escapes decoded. A lone `%` becomes `%25`."""
        return url.decode(self.joined)

    @cached_property
    def keys(self) -> Sequence[str]:
        if self.origin == self.written_origin and self.all_have_paths:
            return self.decoded.split("\0") if self.has("%") else self.column.values
        rests = url.decode("\0".join(self.rests)).split("\0")
        return [self.origin + url.rooted(rest) for rest in rests]

    def matching(self, pattern: str, parts: Sequence[str]) -> Column:
        """Select the URLs whose part matches. `parts` is `rests`, `targets` or `paths`."""
        return self.column.select(map(re.compile(pattern).search, parts))


def by_origin(column: Column, kind: UrlKind) -> Iterator[UrlGroup]:
    """Group the URLs by their origin as written. Empty values are left out."""
    if "" in column.values:
        column = column.where(bool)
    if not column:
        return
    written = url.origin_of(column.values[0])
    if (urls := UrlGroup(written, column, kind)).all_have_paths:
        yield urls
        return
    start = written + "/"
    labels = [written if each.startswith(start) else url.origin_of(each) for each in column.values]
    for label, part in column.grouped(labels).items():
        yield UrlGroup(label, part, kind)
