"""The sitemaps that have been found so far. Each goes by one name, however it was reached."""

import os
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from .. import url
from ..hosts.response import Response
from ..pages.folder import Folder, WebRoot
from ..project.search import head_of
from ..scratch import Scratch
from ..settings import Settings
from ..xml.source import Source, are_twins, on_disk
from .sitemap import IndexEntry, Sitemap

if TYPE_CHECKING:
    from ..hosts.live import Web

# The settings for a path, or None if it is excluded. What is not on disk has no path.
SettingsFor = Callable[[str | None], Settings | None]


class LoadOptions(NamedTuple):
    """How far a run may look for its sitemaps."""

    settings_for: SettingsFor
    scratch: Scratch
    web: "Web | None" = None  # for the URL arguments and their children
    online: bool = False  # also fetch the sitemaps that robots.txt or a local index names
    everything: bool = False  # a site's other files are read even where no rule needs them
    progress: Callable[[str], None] = lambda _: None


class Gathered:
    """A sitemap while its place in a site is worked out. The fields are those of `Sitemap`.

    Only this package sees one, and fills it in as it learns more.
    """

    # There may be 50,000 of these, so they have slots.
    __slots__ = tuple(name for name in Sitemap._fields if name not in ("online", "contents"))

    def __init__(self, source: Source, settings: Settings, web_root: WebRoot | None) -> None:
        self.source, self.settings = source, settings
        self.mirror = url.origin_of(settings.primary_mirror) if settings.primary_mirror else None
        self.key = web_root.key_of(source.path) if web_root else None
        self.named = self.reported = self.needed = self.in_robots = False
        self.is_misaddressed = self.may_have_lost_child = False
        self.parent: str | None = None
        self.index_entries: tuple[IndexEntry, ...] = ()
        self.unreachable: Response | None = None

    @property
    def name(self) -> str:
        return self.source.name

    def placed(self, online: bool) -> Sitemap:
        fields = {name: getattr(self, name) for name in self.__slots__}
        return Sitemap(online=online and not self.unreachable, **fields)


class Registry:
    def __init__(self, options: LoadOptions) -> None:
        self.options = options
        self.skipped: dict[str, str] = {}  # why each file was skipped, by its name
        self.folder, self.head = cache(Folder), cache(head_of)
        self.sitemaps: dict[str, Gathered] = {}  # by name
        self._by_real_path: dict[str, str] = {}
        self._by_final_url: dict[str, str] = {}
        self._real: Callable[[str], str] = lru_cache(maxsize=64)(os.path.realpath)

    def add(self, source: Source, settings: Settings) -> Gathered:
        """Add a sitemap. It keeps its first name if a link, a twin or a redirect leads to it."""
        name = source.name if source.name in self.sitemaps else self._first_name(source)
        if name not in self.sitemaps:
            self.sitemaps[name] = Gathered(source, settings, self.configured_web_root(settings))
        return self.sitemaps[name]

    def add_unreachable(self, source: Source, settings: Settings, failure: Response) -> None:
        self.sitemaps[source.name] = sitemap = Gathered(source, settings, None)
        sitemap.mirror, sitemap.unreachable = None, failure

    def _first_name(self, source: Source) -> str:
        if source.final_address:
            return self._by_final_url.setdefault(url.comparable(source.final_address), source.name)
        folder, file_name = os.path.split(source.path)
        real_folder = self._real(folder)
        real = source.path if real_folder == folder else os.path.join(real_folder, file_name)
        real = os.path.realpath(real) if os.path.islink(real) else real
        if real not in self._by_real_path:
            plain = real.removesuffix(".gz")
            twin = self._by_real_path.get(plain) or self._by_real_path.get(plain + ".gz")
            self._by_real_path[real] = twin if twin and are_twins(plain) else source.name
        return self._by_real_path[real]

    def at(self, path: str) -> Gathered | None:
        """Add the file at a path, unless it is excluded."""
        settings = self.options.settings_for(path)
        return self.add(on_disk(path), settings) if settings else None

    def neighbour(self, path: str) -> Gathered | None:
        """Add a file that nothing names, unless a search would skip it."""
        return None if self.head(on_disk(path)).reason_to_skip() else self.at(path)

    def is_index(self, sitemap: Gathered) -> bool:
        return self.head(sitemap.source).is_index

    def configured_web_root(self, settings: Settings) -> WebRoot | None:
        root, mirror = settings.site_root, settings.primary_mirror
        return WebRoot(mirror, self.folder(root)) if root and mirror else None
