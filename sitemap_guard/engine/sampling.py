"""`--max-pages`: choose by a stable hash of the URL, and take some of every sitemap.

A fixed stride could miss one of two languages that alternate. With a hash, the sample also stays
much the same when pages are added.
"""

from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from heapq import nsmallest
from typing import NamedTuple

from ..sites.sitemap import Sitemap


class Sample(NamedTuple):
    highest: dict[str, bytes] | None = None  # by a sitemap's name, the last hash that is taken

    def holds(self, sitemap: Sitemap, key: str) -> bool:
        return self.highest is None or _hash(key) <= self.highest.get(sitemap.name, b"")


def sample_of(
    sitemaps: Iterable[Sitemap], keys_of: Callable[[Sitemap], Iterator[str]], most: int | None
) -> Sample:
    sizes = [(each, size) for each in sitemaps if (size := sum(1 for _ in keys_of(each)))]
    total = sum(size for _, size in sizes)
    if most is None or total <= most:
        return Sample()
    # Each gets one, as far as they go, and the rest are shared out by size.
    sizes = sorted(sizes, key=lambda pair: _hash(pair[0].key or pair[0].name))[:most]
    spare, others = most - len(sizes), sum(size - 1 for _, size in sizes)
    highest = {}
    for sitemap, size in sizes:
        share = spare * (size - 1) // others if others else 0
        spare, others = spare - share, others - (size - 1)
        highest[sitemap.name] = nsmallest(1 + share, map(_hash, keys_of(sitemap)))[-1]
    return Sample(highest)


def _hash(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogateescape"), digest_size=8).digest()
