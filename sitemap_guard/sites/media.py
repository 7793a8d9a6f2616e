"""The URLs of a sitemap's images and videos, which its listings leave out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from .. import limits
from ..scratch import Scratch, SpillFile
from ..xml.batch import Batch, read_batches
from ..xml.document import open_document
from ..xml.source import StopError
from ..xml.values import Column
from .sitemap import Sitemap


def media_urls(sitemap: Sitemap, names: Sequence[str], scratch: Scratch) -> Iterator[Column]:
    """The elements of these names, a batch at a time. The file is read again if it has any."""

    def collect(batches: Iterator[Batch]) -> SpillFile:
        spill = SpillFile(scratch, limits.MIB)
        with suppress(StopError):
            for batch in batches:
                for column in (batch.texts(name) for name in names if name in batch.names):
                    entries = {place: batch.url_at(place) for place in column.places}
                    spill.append((column.values, entries))
        return spill

    if any(name in sitemap.contents.media for name in names):
        for values, entries in read_batches(open_document(sitemap.source), collect):
            yield Column(list(entries), values, url_at=entries.get)
