"""Compare any number of URLs in flat memory, as hashes that are dealt into piles on tape.

The hashes are Python's own. They differ between processes, so only the main one makes any.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence

from .. import limits
from ..scratch import Scratch, SpillFile

_PILE = 150_000


def piles(
    groups: Iterable[Iterable[Sequence[str]]], total: int, scratch: Scratch
) -> Iterator[Iterator[tuple[int, "array[int]"]]]:
    """Each group is keys, a list at a time. Equal keys land in the same pile.

    A pile yields its hashes with the number of their group, in the order of the groups.
    """
    count = 1 + total // _PILE
    tapes = [SpillFile(scratch, 2 * limits.MIB // count) for _ in range(count)]
    for number, group in enumerate(groups):
        hands: list[list[int]] = [[] for _ in tapes]
        held = 0
        for keys in group:
            for digest in map(hash, keys):
                hands[digest % count].append(digest)
            if (held := held + len(keys)) > _PILE:
                held = _put_down(hands, number, tapes)
        _put_down(hands, number, tapes)
    for tape in tapes:
        yield ((number, array("q", data)) for number, data in tape)


def _put_down(hands: list[list[int]], number: int, tapes: list[SpillFile]) -> int:
    for hand, tape in zip(hands, tapes, strict=True):
        if hand:
            tape.append((number, array("q", hand).tobytes()))
            hand.clear()
    return 0
