"""Read what an index lists, and find those files on disk."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from .. import limits, url
from ..model.batch import Batch, OtherRootError, read_batches
from ..model.site import Mount
from ..model.sitemap import Sitemap, commonest_origin
from ..reading.document import open_document
from ..reading.folder import Folder
from ..reading.source import Source, StopError
from .mounts import best_base


class Loc(NamedTuple):
    place: int
    url: str
    key: str


class IndexLocs(NamedTuple):
    locs: list[Loc]  # those that are absolute, up to the protocol's limit
    entries: int


def read_index(source: Source) -> IndexLocs:
    """As far as it can be read. Checking it will say why that is not to its end."""

    def collect(batches: Iterator[Batch]) -> IndexLocs:
        locs, entries = [], 0
        with suppress(StopError, OtherRootError):
            for batch in batches:
                texts = batch.texts("loc")
                locs += [Loc(place, text, key) for place, text in texts if (key := url.key(text))]
                entries += len(batch.entry_places)
                if entries > limits.SITEMAP_ENTRIES:
                    break
        return IndexLocs(locs[: limits.SITEMAP_ENTRIES], entries)

    try:
        return read_batches(open_document(source), collect)
    except OSError:
        return IndexLocs([], 0)


def followed(index: Sitemap, locs: list[Loc]) -> list[Loc]:
    """The entries that a crawler would follow: on the site's origins, or else on public ones."""
    origins = {url.origin_of(loc.key) for loc in locs}
    if index.mirror:
        origins = {each for each in origins if index.settings.owns(each, index.mirror)}
    else:
        origins = {each for each in origins if not url.is_local(url.host_of(each))}
    homes = tuple(origin + "/" for origin in origins)
    return [loc for loc in locs if loc.key.startswith(homes)]


def mount_of(index: Sitemap, locs: list[Loc], folder: Folder) -> Mount | None:
    """Where an index's children are on disk. `folder` is `site-root`, or else the index's own."""
    settings, path = index.settings, index.source.path
    if settings.site_root and settings.primary_mirror:
        return Mount(settings.primary_mirror, folder)
    origin = index.mirror or commonest_origin(Counter(url.origin_of(x.key) for x in locs), settings)
    if origin is None:
        return None
    keys = (loc.key for loc in locs if loc.key.startswith(origin + "/"))
    base = best_base(keys, lambda rest: folder.file(rest) not in (None, path, path + ".gz"))
    return Mount(base or origin + "/", folder) if base or settings.site_root else None
