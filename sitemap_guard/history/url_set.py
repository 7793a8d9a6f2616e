"""Find the URLs that some files list and others do not, in flat memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from ..hashes import partitions
from ..scratch import Scratch, SpillFile
from ..sites.sitemap import Sitemap

_BLOCK = 50_000  # About this many URLs are held in memory at once, however long a file is.
_EXAMPLES = 10
Hashes = list[tuple[int, int, set[int]]]  # Each set has the numbers of its file and its block.


class UrlSet:
    """The distinct URLs of some files. Iterating gives the unmatched ones, in the files' order.

    `take` must first be called with every partition.
    """

    def __init__(self, files: Sequence[Sitemap], scratch: Scratch) -> None:
        self.files, self.total = files, 0
        self.unmatched = Counter[int]()  # by the number of the first file that lists them
        # The unmatched hashes are stored in blocks. Short files share one; a long file has several.
        self._stored = defaultdict[int, SpillFile](lambda: SpillFile(scratch, room=0))
        self._blocks: list[range] = []
        start = 0
        for sitemap in files:
            first = start // _BLOCK
            self._blocks.append(range(first, first + len(range(0, sitemap.valid, _BLOCK))))
            start += sitemap.valid

    def take(self, own: Hashes, others: Iterable[set[int]]) -> None:
        """Count one partition of its hashes, and store those that none of `others` has."""
        only = set[int]().union(*(hashes for *_, hashes in own))
        self.total += len(only)
        for other in others:
            only -= only & other
        by_block = defaultdict[int, dict[int, set[int]]](dict)
        for file, block, hashes in own:
            if found := only & hashes:
                only -= found
                self.unmatched[file] += len(found)
                by_block[block][file] = found
        for block, by_file in by_block.items():
            self._stored[block].append(by_file)

    def key_blocks(self) -> Iterator[tuple[int, int, Iterable[str]]]:
        """Give each file's keys, a block at a time. Each must be read before the next."""
        for file, sitemap in enumerate(self.files):
            keys = chain.from_iterable(listing.keys for listing in sitemap.listings())
            for block in self._blocks[file]:
                yield file, block, islice(keys, _BLOCK)

    def __iter__(self) -> Iterator[str]:
        return self.unmatched_in(sorted(self.unmatched))

    def unmatched_in(self, files: Iterable[int]) -> Iterator[str]:
        loaded, wanted = None, defaultdict[int, set[int]](set)
        for file in files:
            listings = self.files[file].listings()
            rows = chain.from_iterable(
                zip(x.urls, map(hash, x.keys), strict=True) for x in listings
            )
            for block in self._blocks[file]:
                if block != loaded:
                    loaded, wanted = block, self._load(block)
                for address, digest in islice(rows, _BLOCK):
                    if digest in wanted[file]:
                        wanted[file].remove(digest)
                        yield address

    def _load(self, block: int) -> defaultdict[int, set[int]]:
        wanted = defaultdict[int, set[int]](set)
        for by_file in self._stored[block]:
            for file, hashes in by_file.items():
                wanted[file] |= hashes
        return wanted


def in_partitions(sets: Sequence[UrlSet], scratch: Scratch) -> Iterator[dict[UrlSet, Hashes]]:
    """Give the hashes of all the sets, a partition at a time. Equal URLs are in the same one."""
    owners = [(urls, file, block) for urls in sets for file, block, _ in urls.key_blocks()]
    keys = ([some] for urls in sets for *_, some in urls.key_blocks())
    total = sum(sitemap.valid for urls in sets for sitemap in urls.files)
    for partition in partitions(keys, total, scratch):
        held = defaultdict[UrlSet, Hashes](list)
        for owner, hashes in partition.by_file():
            urls, file, block = owners[owner]
            held[urls].append((file, block, set(hashes)))
        yield held


def examples(sets: Iterable[UrlSet]) -> list[str]:
    """Choose a few unmatched URLs. The files take turns, so that one cannot fill the list."""
    files = (urls.unmatched_in([file]) for urls in sets for file in sorted(urls.unmatched))
    firsts = [list(islice(each, _EXAMPLES)) for each in islice(files, _EXAMPLES)]
    return list(filter(None, chain.from_iterable(zip_longest(*firsts))))[:_EXAMPLES]
