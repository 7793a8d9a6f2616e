"""What a change does to the listed URLs, and the rule on losing too many."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from ..report import Change
from ..rules.rule import ERROR, GOOGLE_SITEMAPS, Example, Rule
from .digests import piles
from .model import Record, Site, Sitemap

_PAGES = "https://example.uz/[n]/"

DROPPED = Rule(
    "urls-dropped",
    ERROR,
    "Too many of the earlier URLs are gone",
    "With `--compare`: more than `max-drop` of a site's URLs, and at least 10. A sitemap can lose "
    "half its pages and still be valid.",
    GOOGLE_SITEMAPS,
    bad=Example(
        f"[60 times] {_PAGES}",
        (("../old/sitemap.xml", f"[100 times] {_PAGES}"),),
        options="--compare ../old",
    ),
    good=Example(
        f"[90 times] {_PAGES}",
        (("../old/sitemap.xml", f"[100 times] {_PAGES}"),),
        options="--compare ../old",
    ),
    help="If that is intended, raise max-drop, or pass --rule urls-dropped=warning this once.",
)
_EXAMPLES = 10


class _Side:
    """Some files' URLs, set against the other state's."""

    def __init__(self, files: list[Sitemap]) -> None:
        self.files = files
        self.total = self.only_here = 0
        self._first_file = len(files)
        self._hashes = array("q")  # of what is only here, in the first file that has any

    def take(self, own: dict[int, set[int]], other: set[int]) -> None:
        """`own` is one pile of hashes, by the number of their file."""
        everything = set().union(*own.values())
        self.total += len(everything)
        if only := everything - other:
            self.only_here += len(only)
            number = next(number for number, hashes in own.items() if not only.isdisjoint(hashes))
            if number < self._first_file:
                self._first_file, self._hashes = number, array("q")
            if number == self._first_file:
                self._hashes.extend(only & own[number])

    def examples(self) -> list[str]:
        wanted = set(self._hashes)
        found = (
            address
            for sitemap in self.files[self._first_file :][:1]
            for rows in sitemap.listings()
            for address, key in zip(rows.urls, rows.keys, strict=True)
            if hash(key) in wanted
        )
        return list(dict.fromkeys(islice(found, _EXAMPLES)))


def compare(
    earlier: list[Site],
    now: list[Site],
    against: str,
    counterpart: Callable[[Site], Sitemap],
    record: Record,
) -> Change:
    """A URL that moved to another file is no change. The share lost is judged site by site."""
    current = _Side([each for site in now for each in site.urlsets()])
    past = [_Side(site.urlsets()) for site in earlier]
    owners = [(side, number) for side in (current, *past) for number in range(len(side.files))]
    files = [side.files[number] for side, number in owners]
    for pile in piles(
        map(_keys, files), sum(each.listed for each in files), record.options.scratch
    ):
        held: dict[_Side, dict[int, set[int]]] = {}
        for owner, hashes in pile:
            side, number = owners[owner]
            held.setdefault(side, {}).setdefault(number, set()).update(hashes)
        ours = held.pop(current, {})
        present = set().union(*ours.values())
        current.take(
            ours, set().union(*(hashes for own in held.values() for hashes in own.values()))
        )
        for side, own in held.items():
            side.take(own, present)
    for site, side in zip(earlier, past, strict=True):
        if side.only_here >= 10:
            _judge(side, counterpart(site), against, record)
    removed = [address for side in past for address in side.examples()][:_EXAMPLES]
    return Change(
        against,
        sum(side.total for side in past),
        current.only_here,
        sum(side.only_here for side in past),
        current.examples(),
        removed,
    )


def _keys(sitemap: Sitemap) -> Iterator[Sequence[str]]:
    return (rows.keys for rows in sitemap.listings())


def _judge(side: _Side, sitemap: Sitemap, against: str, record: Record) -> None:
    if side.only_here * 100 <= sitemap.settings.max_drop * side.total:
        return
    if sitemap.site and any(
        each.outcome and not each.outcome.whole and each.outcome.entries
        for each in sitemap.site.members
    ):
        record.skip(f"URLs dropped from {sitemap.source.name} (reading stopped)")
        return
    message = (
        f"{side.only_here:,} of the {side.total:,} URLs in {against} are gone "
        f"({side.only_here / side.total:.0%}; max-drop is {sitemap.settings.max_drop:g}%), "
        f"such as {side.examples()[0]}"
    )
    record.add(sitemap, DROPPED.says(message).on_file())
