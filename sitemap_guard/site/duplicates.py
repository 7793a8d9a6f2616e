"""The rule on a URL that two children of an index list."""

from collections.abc import Iterator, Sequence
from itertools import chain

from .. import limits
from ..checking.rules.context import level_of
from ..checking.rules.listing import Listing
from ..checking.rules.rule import GOOGLE_SITEMAPS, OFF, WARNING, Example, Rule
from ..scratch import SpillFile
from .digests import piles
from .model import Record, Site, Sitemap

_INDEX = "[index] https://example.uz/a.xml\nhttps://example.uz/b.xml"
_TEA = "https://example.uz/tea/"

ACROSS_FILES = Rule(
    "url-duplicate-across-files",
    WARNING,
    "Two children of an index list the same URL",
    "The entries may disagree, and counts of indexed pages go wrong. An entry with news, video or "
    "images does not count, since those often have a sitemap of their own.",
    GOOGLE_SITEMAPS,
    bad=Example(_INDEX, (("a.xml", _TEA), ("b.xml", _TEA))),
    good=Example(_INDEX, (("a.xml", _TEA), ("b.xml", "https://example.uz/coffee/"))),
)


def check(site: Site, record: Record) -> None:
    children = [member for member in site.urlsets() if member.parent]
    if len(children) < 2 or all(level_of(ACROSS_FILES, each.settings) == OFF for each in children):
        return
    scratch = record.options.scratch
    repeated: dict[
        int, SpillFile
    ] = {}  # for a child: hashes, each with the child that had it first
    for pile in piles(map(_keys, children), sum(each.listed for each in children), scratch):
        for number, earlier in _repeated(list(pile)):
            repeated.setdefault(number, SpillFile(scratch, limits.MIB // len(children))).append(
                earlier
            )
    for number, tape in repeated.items():
        _report(
            children[number],
            {digest: children[other] for part in tape for digest, other in part.items()},
            record,
        )


def _repeated(pile: Sequence[tuple[int, Sequence[int]]]) -> Iterator[tuple[int, dict[int, int]]]:
    parts = [digests for _, digests in pile]
    if len(set(chain.from_iterable(parts))) == sum(map(len, parts)):
        return
    first: dict[int, int] = {}
    for number, digests in pile:
        earlier = {
            each: first[each] for each in digests if first.setdefault(each, number) != number
        }
        if earlier:
            yield number, earlier


def _counted(rows: Listing) -> Sequence[int]:
    aside = {*rows.media, *rows.repeats}
    return (
        [row for row in range(rows.compared) if row not in aside] if aside else range(rows.compared)
    )


def _keys(sitemap: Sitemap) -> Iterator[Sequence[str]]:
    for rows in sitemap.listings():
        counted = _counted(rows)
        yield rows.keys if len(counted) == len(rows.keys) else [rows.keys[row] for row in counted]


def _report(sitemap: Sitemap, earlier: dict[int, Sitemap], record: Record) -> None:
    for rows in sitemap.listings():
        names = [""] * len(rows.keys)
        for row in _counted(rows):
            other = earlier.get(hash(rows.keys[row]))
            if other and (other.reported or sitemap.reported):
                names[row] = other.source.name
        for name, cells in rows.column().grouped(names).items():
            if name:
                record.add(
                    sitemap, ACROSS_FILES.says(f"URL is also listed in {name}").on(cells), rows
                )
