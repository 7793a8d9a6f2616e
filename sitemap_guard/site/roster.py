"""The files of a run: one `Sitemap` for each, however it was reached."""

import os
from collections.abc import Callable
from functools import lru_cache

from .. import url
from ..checking.examine import Job
from ..checking.examiner import Examiner
from ..model.settings import Settings
from ..reading.folder import Folder
from ..reading.source import Source, are_twins
from .inputs import on_disk, reason_to_skip
from .model import Mount, Sitemap

# The settings for a path, or None if it is excluded. What is not on disk has no path.
SettingsFor = Callable[[str | None], Settings | None]


class Roster:
    """With `every_url`, even the entries past a file's 50,000th are kept for the site's rules."""

    def __init__(self, settings_for: SettingsFor, examiner: Examiner, every_url: bool) -> None:
        self.settings_for, self.examiner = settings_for, examiner
        self._every_url = every_url
        self._files: dict[str, Sitemap] = {}  # by real path
        self.folder = lru_cache(maxsize=None)(Folder)
        self._real: Callable[[str], str] = lru_cache(maxsize=64)(os.path.realpath)
        self.problems: dict[str, None] = {}

    def sitemap(self, source: Source, settings: Settings) -> Sitemap:
        """A link shares the Sitemap of its target, and an identical twin that of the other."""
        folder, name = os.path.split(source.path)
        real = os.path.join(self._real(folder), name)
        real = os.path.realpath(real) if os.path.islink(real) else real
        if real not in self._files:
            plain = real.removesuffix(".gz")
            twin = self._files.get(plain) or self._files.get(plain + ".gz")
            self._files[real] = twin if twin and are_twins(plain) else self._new(source, settings)
        return self._files[real]

    def _new(self, source: Source, settings: Settings) -> Sitemap:
        sitemap = Sitemap(source, settings)
        if mount := self.configured_mount(settings):
            sitemap.address = mount.key_of(source.path)
        return sitemap

    def configured_mount(self, settings: Settings) -> Mount | None:
        root, mirror = settings.site_root, settings.primary_mirror
        return Mount(mirror, self.folder(root)) if root and mirror else None

    def at(self, path: str) -> Sitemap | None:
        """None for a file that is excluded."""
        settings = self.settings_for(path)
        return settings and self.sitemap(on_disk(path), settings)

    def neighbour(self, path: str) -> Sitemap | None:
        """A file that nothing names, unless a search would pass it over."""
        return None if reason_to_skip(on_disk(path)) else self.at(path)

    def is_index(self, source: Source) -> bool:
        return self.examiner.glance(source).is_index

    def job_for(self, sitemap: Sitemap) -> Job:
        settings = sitemap.settings
        has_base_path = url.path_of(settings.primary_mirror or "/") != "/"
        is_located = bool(sitemap.address or settings.site_root or has_base_path)
        return Job(sitemap.source, settings, sitemap.mirror, self._every_url or is_located)

    def examine(self, sitemaps: list[Sitemap]) -> None:
        outcomes = self.examiner.outcomes(list(map(self.job_for, sitemaps)))
        for sitemap, outcome in zip(sitemaps, outcomes, strict=True):
            if not isinstance(outcome, str):
                sitemap.outcome = outcome
            elif sitemap.reported:
                self.problems[f"cannot read {sitemap.source.name}: {outcome}"] = None
