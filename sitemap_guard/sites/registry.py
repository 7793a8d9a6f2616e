"""The sitemaps that loading has met. Each goes by one name, however it was reached."""

import os
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from .. import url
from ..pages.folder import Folder, WebRoot
from ..project.search import head_of
from ..scratch import Scratch
from ..settings import Settings
from ..xml.source import Source, are_twins, on_disk
from .sitemap import Sitemap

if TYPE_CHECKING:
    from ..hosts.live import Web

# The settings for a path, or None if it is excluded. What is not on disk has no path.
SettingsFor = Callable[[str | None], Settings | None]


class LoadOptions(NamedTuple):
    """How far a run may look for its sitemaps."""

    settings_for: SettingsFor
    scratch: Scratch
    web: "Web | None" = None  # for the URL arguments and their children
    online: bool = False  # and for what robots.txt or a local index names
    everything: bool = False  # a site's other files are read even where no rule needs them
    progress: Callable[[str], None] = lambda _: None


class Registry:
    """A sitemap's record changes as more is learned of it, so hold on to its name."""

    def __init__(self, options: LoadOptions) -> None:
        self.options = options
        self.skipped: dict[str, str] = {}  # the reason for each file's name
        self.folder, self.head = cache(Folder), cache(head_of)
        self._sitemaps: dict[str, Sitemap] = {}
        self._by_real_path: dict[str, str] = {}
        self._real: Callable[[str], str] = lru_cache(maxsize=64)(os.path.realpath)

    def __getitem__(self, name: str) -> Sitemap:
        return self._sitemaps[name]

    def all(self) -> list[Sitemap]:
        return list(self._sitemaps.values())

    def update(self, sitemap: Sitemap) -> Sitemap:
        self._sitemaps[sitemap.name] = sitemap
        return sitemap

    def add(self, source: Source, settings: Settings) -> Sitemap:
        """A link goes by the name of its target, and an identical twin by that of the other."""
        name = source.name if source.name in self._sitemaps else self._first_name(source)
        if name in self._sitemaps:
            return self._sitemaps[name]
        web_root = self.configured_web_root(settings)
        mirror = url.origin_of(settings.primary_mirror) if settings.primary_mirror else None
        key = web_root.key_of(source.path) if web_root else None
        return self.update(Sitemap(source, settings, mirror, key, online=self.options.online))

    def _first_name(self, source: Source) -> str:
        folder, file_name = os.path.split(source.path)
        real_folder = self._real(folder)
        real = source.path if real_folder == folder else os.path.join(real_folder, file_name)
        real = os.path.realpath(real) if os.path.islink(real) else real
        if real not in self._by_real_path:
            plain = real.removesuffix(".gz")
            twin = self._by_real_path.get(plain) or self._by_real_path.get(plain + ".gz")
            self._by_real_path[real] = twin if twin and are_twins(plain) else source.name
        return self._by_real_path[real]

    def at(self, path: str) -> Sitemap | None:
        """None for a file that is excluded."""
        settings = self.options.settings_for(path)
        return self.add(on_disk(path), settings) if settings else None

    def neighbour(self, path: str) -> Sitemap | None:
        """A file that nothing names, unless a search would pass it over."""
        return None if self.head(on_disk(path)).reason_to_skip() else self.at(path)

    def is_index(self, name: str) -> bool:
        return self.head(self._sitemaps[name].source).is_index

    def configured_web_root(self, settings: Settings) -> WebRoot | None:
        root, mirror = settings.site_root, settings.primary_mirror
        return WebRoot(mirror, self.folder(root)) if root and mirror else None
