"""Compare any number of URLs in flat memory, as hashes that are spread over partitions on disk.

The hashes are Python's own. They differ between processes, so only the main one makes any.
"""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from . import limits
from .scratch import Scratch, SpillFile

Keys = Iterable[Iterable[str]]  # the keys of one file, a list at a time

_PARTITION_SIZE = 18_000  # a set of these fits in the processor's cache
_BUCKETS = 16_384  # With a million keys, a search goes through about 60 of them.


class KeySet:
    """A set that takes only eight bytes for a key, since it holds nothing but the key's hash."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        self._buckets: defaultdict[int, array[int]] = defaultdict(partial(array, "q"))
        for key in keys:
            self.add(key)

    def add(self, key: str) -> bool:
        """Add a key, and tell whether it is new."""
        bucket = self._buckets[hash(key) % _BUCKETS]
        if is_new := hash(key) not in bucket:
            bucket.append(hash(key))
        return is_new

    def __bool__(self) -> bool:
        return bool(self._buckets)

    def __contains__(self, key: str) -> bool:
        return hash(key) in self._buckets.get(hash(key) % _BUCKETS, ())


class Partition:
    """Some hashes, each with the number of its file. The numbers are in ascending order."""

    def __init__(self) -> None:
        self.hashes, self.files = array("q"), array("I")

    def by_file(self) -> Iterator[tuple[int, Sequence[int]]]:
        start = 0
        while start < len(self.files):
            end = bisect_right(self.files, self.files[start], start)
            yield self.files[start], self.hashes[start:end]
            start = end


def partitions(files: Iterable[Keys], total: int, scratch: Scratch) -> Iterator[Partition]:
    """Spread the hashes of the keys over partitions. Equal keys land in the same one."""
    count = 1 + total // _PARTITION_SIZE
    spills = [SpillFile(scratch, 2 * limits.MIB // count) for _ in range(count)]
    held = [Partition() for _ in spills]
    appends = [each.hashes.append for each in held]
    for number, file in enumerate(files):
        hashes = map(hash, chain.from_iterable(file))
        while some := list(islice(hashes, _PARTITION_SIZE)):
            for digest in some:
                appends[digest % count](digest)
            for part, spill in zip(held, spills, strict=True):
                part.files += array("I", [number]) * (len(part.hashes) - len(part.files))
                if len(part.hashes) > 1000:
                    spill.append((part.hashes.tobytes(), part.files.tobytes()))
                    del part.hashes[:], part.files[:]
    for spill, last in zip(spills, held, strict=True):
        whole = Partition()
        for digests, numbers in [*spill, (last.hashes.tobytes(), last.files.tobytes())]:
            whole.hashes.frombytes(digests)
            whole.files.frombytes(numbers)
        yield whole


def repeated_across(
    files: Iterable[Keys], total: int, scratch: Scratch
) -> Iterator[tuple[int, dict[int, int]]]:
    """Give each file that repeats earlier files' keys, with the first file of each hash."""
    repeats: dict[int, SpillFile] = {}
    for partition in partitions(files, total, scratch):
        if len(set(partition.hashes)) == len(partition.hashes):
            continue
        first: dict[int, int] = {}
        for number, digests in partition.by_file():
            if earlier := {x: first[x] for x in digests if first.setdefault(x, number) != number}:
                repeats.setdefault(number, SpillFile(scratch, limits.KIB)).append(earlier)
    for number, spill in repeats.items():
        yield number, {digest: other for part in spill for digest, other in part.items()}
