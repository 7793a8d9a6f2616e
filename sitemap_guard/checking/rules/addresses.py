"""Sort a column of URLs by origin, and set those aside whose origin is at fault."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from ... import url
from .context import File
from .origins import MALFORMED, MIRROR_MISMATCH, can_move, has_other_scheme, last_url_in, objections
from .respelling import LONGEST_URL, UNCERTAIN_CLUES, is_certain, respelled
from .rule import Column, Fault, Rule, Verdict

_TWICE = MALFORMED.says("URL has its origin twice", suggest=last_url_in)
_OTHER_SCHEME = MALFORMED.says("URL must start with http:// or https://")


class Urls:
    """URLs whose origin is written alike. `joined` lets one search rule out a fault for all."""

    def __init__(self, written: str, cells: Column, file: File, is_page: bool) -> None:
        self.written, self.cells, self.file, self.is_page = written, cells, file, is_page
        self.origin = (url.key(written) or "/")[:-1]  # empty where a rule on origins is off
        self.joined = "\0".join(cells.values)
        self.all_rooted = f"\0{self.joined}".count(f"\0{written}/") == len(cells)

    def has(self, *clues: str) -> bool:
        return any(map(self.joined.__contains__, clues))

    @cached_property
    def rests(self) -> list[str]:
        start = len(self.written)
        return [address[start:] for address in self.cells.values]

    @cached_property
    def targets(self) -> list[str]:
        """Each path with its query."""
        return [rest.partition("#")[0] for rest in self.rests] if self.has("#") else self.rests

    @cached_property
    def paths(self) -> list[str]:
        return [each.partition("?")[0] for each in self.targets] if self.has("?") else self.targets

    @cached_property
    def longest(self) -> int:
        return max(map(len, self.cells.values))

    @cached_property
    def decoded(self) -> str:
        """`joined`, in which an escape is now rare: `%25` stands for itself or for a lone `%`."""
        return url.decode(self.joined)

    @cached_property
    def keys(self) -> Sequence[str]:
        if self.origin == self.written and self.all_rooted:
            return self.decoded.split("\0") if self.has("%") else self.cells.values
        rests = url.decode("\0".join(self.rests)).split("\0")
        return [self.origin + url.rooted(rest) for rest in rests]

    def matching(self, pattern: str, parts: Sequence[str]) -> Column:
        return self.cells.select(map(re.compile(pattern).search, parts))

    def repairable(
        self, rule: Rule, message: str | Callable[[str], str], cells: Column
    ) -> Iterator[Fault]:
        """Faults whose suggestion is the respelled URL, wherever that is certain."""
        file, is_page = self.file, self.is_page
        doubtful = Column()
        has_more_schemes = self.joined.count("://") > len(self.cells) * bool(self.written)
        is_plain = self.joined.isascii() and not self.has(*UNCERTAIN_CLUES)
        if has_more_schemes or not is_plain or self.longest * 3 >= LONGEST_URL:
            doubtful = cells.where(lambda address: not is_certain(address, file, is_page))
        yield rule.says(message).on(doubtful)
        verdict = rule.says(message, repair=lambda address: respelled(address, file, is_page))
        yield verdict.on(cells.without(doubtful))


class Addresses:
    """`sound` are the URLs that go on to the other rules, and `faults` tell why the rest do not."""

    def __init__(self, column: Column, file: File, is_page: bool) -> None:
        self.faults: list[Fault] = []
        self.sound: list[Urls] = []
        self.movable: list[Urls] = []  # off the mirror only by scheme or www
        for urls in _by_origin(column, file, is_page):
            self._sift(urls)

    def _sift(self, urls: Urls) -> None:
        file, cells = urls.file, urls.cells
        suspects: list[tuple[Verdict, Column]] = []
        if not urls.written and urls.has(":"):
            suspects.append((_OTHER_SCHEME, cells.where(has_other_scheme)))
        elif urls.origin and urls.joined.count(":/") > len(cells):
            suspects.append((_TWICE, cells.where(_has_origin_twice)))
        suspects += [(verdict, cells) for verdict in objections(urls.written, file, urls.is_page)]
        rejected = Column()
        for verdict, guilty in suspects:
            guilty = guilty.without(rejected)
            if verdict.rule is MIRROR_MISMATCH and can_move(urls.origin, file):
                self.faults += urls.repairable(verdict.rule, verdict.message, guilty)
                self.movable.append(urls)
            else:
                self.faults.append(verdict.on(guilty))
            shown = file.applying(verdict.rule, guilty)
            rejected = Column([*rejected.places, *shown.places])
        if not rejected:
            self.sound.append(urls)
        elif len(rejected) < len(cells):
            self.sound.append(Urls(urls.written, cells.without(rejected), file, urls.is_page))

    @cached_property
    def keyed(self) -> tuple[Column, Sequence[str]]:
        """The sound absolute URLs in document order, and their keys."""
        groups = [urls for urls in self.sound if urls.origin]
        if len(groups) == 1 and not groups[0].has("\ufffd"):
            return groups[0].cells, groups[0].keys
        rows = sorted(
            row
            for urls in groups
            for row in zip(urls.cells.places, urls.cells.values, urls.keys, strict=True)
            if "\ufffd" not in row[1]
        )
        return Column([row[0] for row in rows], [row[1] for row in rows]), [row[2] for row in rows]


def _by_origin(column: Column, file: File, is_page: bool) -> Iterator[Urls]:
    if "" in column.values:
        column = column.where(bool)
    if not column:
        return
    written = url.origin_of(column.values[0])
    if (urls := Urls(written, column, file, is_page)).all_rooted:
        yield urls
        return
    start = written + "/"
    labels = [written if each.startswith(start) else url.origin_of(each) for each in column.values]
    yield from (Urls(*group, file, is_page) for group in column.grouped(labels).items())


def _has_origin_twice(address: str) -> bool:
    """Like `https://a.uz/shop/https://a.uz/shop/x`, but not an image proxy's `/resize/https://...`."""
    path = address.partition("?")[0]
    parts = re.split(r"https?:/+", path, maxsplit=2) if path.count(":/") > 1 else []
    first, second = [*parts, "", "", ""][1:3]
    return bool(second) and (second + "/").startswith(first.rstrip("/") + "/")
