"""What the rules know and remember about the file that they are checking."""

import os
import time
from collections import Counter
from functools import cached_property

from ...model.settings import Settings
from ...reading.folder import Folder
from ...reading.source import Source
from .rule import OFF, Column, Rule


def level_of(rule: Rule, settings: Settings) -> str:
    return settings.rules.get(rule.id, rule.level)


class File:
    def __init__(self, source: Source, settings: Settings, mirror: str | None) -> None:
        self.source, self.name = source, source.file_name
        self.settings = settings
        self.mirror = mirror  # an origin: configured, fetched from, or given by an index
        self.now = time.time()
        self.kind = "unknown"
        self.whole = False  # it was read to its end
        self.declared: set[str] = set()  # the extensions whose namespace it declares
        self.entries = 0  # in the batches before the current one
        self.tally: Counter[str] = Counter()
        self.origins: Counter[str] = Counter()  # of the sound locs
        self.seen: set[int] = set()  # for url-duplicate
        self.dates: list[int] = []  # the earliest and latest lastmod

    @cached_property
    def folder(self) -> Folder | None:
        """Where its pages would be, if they are on disk."""
        if self.source.spooled:
            return None
        return Folder(self.settings.site_root or os.path.dirname(os.path.abspath(self.source.name)))

    def is_on(self, rule: Rule) -> bool:
        return level_of(rule, self.settings) != OFF

    def applies(self, rule: Rule, address: str) -> bool:
        """Whether `rule` is on, and not ignored for this URL."""
        return self.is_on(rule) and not self.settings.ignore.match(rule.id, address)

    def applying(self, rule: Rule, urls: Column) -> Column:
        if self.settings.ignore.items:
            return urls.where(lambda address: self.applies(rule, address))
        return urls if self.is_on(rule) else Column()

    def once(self, what: str) -> bool:
        """True the first time that it is asked about `what`."""
        self.tally[what] += 1
        return self.tally[what] == 1
