"""What a change does to the listed URLs, and the rule on losing too many."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..checking.rules.rule import ERROR, GOOGLE_SITEMAPS, Example, Rule
from ..model.report import Change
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

    def take(self, own: dict[int, set[int]], others: Iterable[set[int]]) -> None:
        """`own` is one pile of hashes, by the number of their file."""
        only = set().union(*own.values())
        self.total += len(only)
        for other in others:
            only -= only & other
        if only:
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


class Succession(NamedTuple):
    """An earlier site, and what has become of it."""

    site: Site
    main: Sitemap  # the file that a finding goes on
    heirs: set[Sitemap]  # the files that may list its URLs now


def compare(successions: list[Succession], now: list[Site], against: str, record: Record) -> Change:
    """A URL that moved to another file of its site is no change."""
    current = _Side([each for site in now for each in _listing(site)])
    past = {_Side(_listing(each.site)): each for each in successions}
    owners = [(side, number) for side in (current, *past) for number in range(len(side.files))]
    files = [side.files[number] for side, number in owners]
    total = sum(each.listed for each in files)
    for pile in piles(map(_keys, files), total, record.options.scratch):
        held: dict[_Side, dict[int, set[int]]] = {}
        for owner, hashes in pile:
            side, number = owners[owner]
            held.setdefault(side, {}).setdefault(number, set()).update(hashes)
        ours = held.pop(current, {})
        current.take(ours, (hashes for own in held.values() for hashes in own.values()))
        by_file = {current.files[number]: hashes for number, hashes in ours.items()}
        for side, own in held.items():
            side.take(own, (by_file[heir] for heir in past[side].heirs if heir in by_file))
    for side, succession in past.items():
        _judge(side, succession, against, record)
    return Change(
        against,
        before=sum(side.total for side in past),
        added=current.only_here,
        removed=sum(side.only_here for side in past),
        added_examples=current.examples(),
        removed_examples=[address for side in past for address in side.examples()][:_EXAMPLES],
    )


def _listing(site: Site) -> list[Sitemap]:
    """Without a stale twin, which would hide what its plain file has lost."""
    twins = {each.source.path + ".gz" for each in site.members}
    return [each for each in site.urlsets() if each.source.path not in twins]


def _keys(sitemap: Sitemap) -> Iterator[Sequence[str]]:
    return (rows.keys for rows in sitemap.listings())


def _unusable(files: list[Sitemap]) -> int:
    return sum(each.outcome.entries - each.listed for each in files if each.outcome)


def _judge(side: _Side, succession: Succession, against: str, record: Record) -> None:
    sitemap, limit = succession.main, succession.main.settings.max_drop
    members = sitemap.site.members if sitemap.site else []
    # An entry whose URL has become unusable has a finding of its own.
    gone = side.only_here - max(0, _unusable(members) - _unusable(succession.site.members))
    if gone < 10 or gone * 100 <= limit * side.total:
        return
    if any(each.outcome and not each.outcome.whole for each in members):
        record.skip(f"URLs dropped from {sitemap.source.name} (not all of the site was read)")
        return
    message = (
        f"{side.only_here:,} of the {side.total:,} URLs in {against} are gone "
        f"({side.only_here / side.total:.0%}; max-drop is {limit:g}%), such as {side.examples()[0]}"
    )
    record.add(sitemap, DROPPED.says(message).on_file())
