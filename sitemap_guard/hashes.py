"""Compare any number of URLs in flat memory, as hashes that are spread over partitions on disk.

The hashes are Python's own. They differ between processes, so only the main one makes any.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from . import limits
from .scratch import Scratch, SpillFile

Keys = Iterable[Sequence[str]]  # those of one file, a list at a time

_PARTITION_SIZE = 150_000


def partitions(
    files: Iterable[Keys], total: int, scratch: Scratch
) -> Iterator[list[tuple[int, "array[int]"]]]:
    """Equal keys land in the same partition, which lists its hashes with their file's number."""
    count = 1 + total // _PARTITION_SIZE
    spills = [SpillFile(scratch, 2 * limits.MIB // count) for _ in range(count)]
    buckets: list[list[int]] = [[] for _ in spills]

    def flush(number: int) -> None:
        for bucket, spill in zip(buckets, spills, strict=True):
            if bucket:
                spill.append((number, array("q", bucket).tobytes()))
                bucket.clear()

    for number, file in enumerate(files):
        for keys in file:
            for digest in map(hash, keys):
                buckets[digest % count].append(digest)
            if sum(map(len, buckets)) > _PARTITION_SIZE:
                flush(number)
        flush(number)
    for spill in spills:
        yield [(number, array("q", data)) for number, data in spill]


def repeated_across(
    files: Iterable[Keys], total: int, scratch: Scratch
) -> Iterator[tuple[int, dict[int, int]]]:
    """For each file that repeats an earlier one's keys: its number, and each hash's first file."""
    repeats: dict[int, SpillFile] = {}
    for partition in partitions(files, total, scratch):
        parts = [digests for _, digests in partition]
        if len(set(chain.from_iterable(parts))) == sum(map(len, parts)):
            continue
        first: dict[int, int] = {}
        for number, digests in partition:
            if earlier := {x: first[x] for x in digests if first.setdefault(x, number) != number}:
                repeats.setdefault(number, SpillFile(scratch, limits.KIB)).append(earlier)
    for number, spill in repeats.items():
        yield number, {digest: other for part in spill for digest, other in part.items()}
