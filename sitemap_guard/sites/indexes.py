"""Read what an index lists, and find those sitemaps on disk or on the live site."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from .. import limits, url
from ..pages.folder import WebRoot, best_base
from ..xml.batch import Batch, OtherRootError, read_batches
from ..xml.document import open_document
from ..xml.source import Source, StopError
from .registry import Gathered, Registry
from .sitemap import Absence, IndexEntry, commonest_origin


class Loc(NamedTuple):
    place: int
    url: str
    key: str


class IndexLocs(NamedTuple):
    locs: list[Loc]  # those that are absolute, up to the protocol's limit
    entries: int
    others: Sequence[str] = ()  # the locs that are not absolute


def read_index(source: Source) -> IndexLocs:
    """Read as much of an index as can be read. Checking the file later reports any fault."""

    def collect(batches: Iterator[Batch]) -> IndexLocs:
        locs, others, entries = [], [], 0
        with suppress(StopError, OtherRootError):
            for batch in batches:
                for place, text in batch.texts("loc"):
                    if key := url.key(text):  # equal texts are held once, as there may be 50,000
                        locs.append(Loc(place, text, text if key == text else key))
                    else:
                        others.append(text)
                entries += len(batch.entry_places)
                if entries > limits.SITEMAP_ENTRIES:
                    break
        return IndexLocs(locs[: limits.SITEMAP_ENTRIES], entries, others)

    try:
        return read_batches(open_document(source), collect)
    except OSError:
        return IndexLocs([], 0)


def followed(index: Gathered, locs: list[Loc]) -> list[Loc]:
    """Keep the entries that crawlers follow: those on the site's origins, or on public ones."""
    origins = {url.origin_of(loc.key) for loc in locs}
    if index.mirror:
        origins = {each for each in origins if index.settings.owns(each, index.mirror)}
    else:
        origins = {each for each in origins if not url.is_local(url.host_of(each))}
    homes = tuple(origin + "/" for origin in origins)
    return [loc for loc in locs if loc.key.startswith(homes)]


def web_root_of(index: Gathered, locs: list[Loc], registry: Registry) -> WebRoot | None:
    """Find the folder that holds an index's children: `site-root`, or else its own folder."""
    settings, path = index.settings, index.source.path
    if index.source.is_temporary:
        return None
    folder = registry.folder(settings.site_root or os.path.dirname(path))
    if settings.site_root and settings.primary_mirror:
        return WebRoot(settings.primary_mirror, folder)
    origin = index.mirror or commonest_origin(Counter(url.origin_of(x.key) for x in locs), settings)
    if origin is None:
        return None
    keys = (loc.key for loc in locs if loc.key.startswith(origin + "/"))
    base = best_base(keys, lambda rest: folder.file(rest) not in (None, path, path + ".gz"))
    return WebRoot(base or origin + "/", folder) if base or settings.site_root else None


def entries_of(
    index: Gathered, locs: list[Loc], web_root: WebRoot | None, registry: Registry
) -> list[IndexEntry]:
    """Look for each child on disk and then on the live site, and add it to the registry."""
    entries = [_on_disk(loc, web_root, registry) for loc in locs]
    options, was_fetched = registry.options, index.source.is_temporary and index.key
    if not (options.web and index.reported and (was_fetched or options.online)):
        return entries
    absent = [x.url for x in entries if x.absence in (Absence.MISSING, Absence.ELSEWHERE)]
    answers = options.web.children(absent, index.settings, index.mirror, options.progress)
    for number, entry in enumerate(entries):
        if entry.url not in answers:
            continue
        source, failure = answers[entry.url]
        if failure:
            entries[number] = entry._replace(absence=Absence.UNREACHABLE, response=failure)
        else:
            child = registry.add(source, index.settings.outside())
            entries[number] = entry._replace(child=child.name, absence=None)
    return entries


def _on_disk(loc: Loc, web_root: WebRoot | None, registry: Registry) -> IndexEntry:
    if web_root is None or "?" in loc.key or web_root.path_of(loc.key) is None:
        return IndexEntry(loc.place, loc.url, absence=Absence.ELSEWHERE)
    if (path := web_root.file(loc.key)) is None:
        return IndexEntry(loc.place, loc.url, absence=Absence.MISSING)
    if (child := registry.at(path)) is None:
        return IndexEntry(loc.place, loc.url, absence=Absence.EXCLUDED)
    return IndexEntry(loc.place, loc.url, child.name)
