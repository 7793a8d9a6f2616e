"""Give each faulty entry of a site its verdict, and keep a broken site from losing its entries."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ... import url
from ...engine.findings import FileFindings, StoredFinding
from ...rules.language_versions import TARGET
from ...rules.pages import MISSING
from ...rules.values import LASTMOD_INVALID
from ...scratch import Scratch, SpillList, in_order
from ...sentences import later
from ...sites.site import Deployment, Loss, Site
from ...sites.sitemap import Sitemap
from ...xml.dates import FULL_DATE, is_full_date
from ..plans import NewValue
from .file_urls import url_of_file
from .verdicts import RULE_ORDER, Judge, Verdict

_JUDGED_AT_ONCE = 5000
_FEW_MISSING = 2
_TIME_WITHOUT_ZONE = r"[Tt ]\s*\d\d?:\d\d(:\d\d(\.\d+)?)?"

_MOSTLY_MISSING = later(
    "Over half of the site's pages are missing, so its build or primary-mirror may be wrong."
)
_OVER_MAX_DROP = later("More of the site's pages would go than max-drop allows.")
_IN_INDEX = later(
    "An index's entry is never dropped, and gets a new URL only if primary-mirror and site-root "
    "show its file."
)


class Decision(NamedTuple):
    """The verdict on an entry's `loc`, or on the `href` of an alternate."""

    place: int
    part: str
    address: str
    verdict: Verdict


class SiteDecisions:
    """The decisions on one site. Those that a safeguard forbids are read back as left."""

    def __init__(self, site: Site, scratch: Scratch, most_checked: int | None) -> None:
        """`most_checked` is the size of the sample, if only that many pages were requested."""
        self._top, self._scratch = site.sitemaps[0], scratch
        self._rows: dict[str, SpillList[tuple[int, str, str, tuple[object, ...]]]] = {}
        repeats = sum(len(each.repeats) for x in site.urlsets() for each in x.listings())
        self._listed = sum(each.entries for each in site.urlsets()) - repeats
        self._checked = min(self._listed, most_checked or self._listed)
        self._missing = self._lost_missing = self._lost_otherwise = 0

    def decide(self, sitemap: Sitemap, wanted: Sequence[FileFindings], judge: Judge) -> None:
        rows = self._rows[sitemap.name] = SpillList(self._scratch, room=0)
        values, counted = _faulty_values(sitemap, wanted, self._scratch), set()
        while block := list(islice(values, _JUDGED_AT_ONCE)):
            verdicts = judge.verdicts(address for *_, address in block)
            for place, part, address in (each for each in block if each[2] in verdicts):
                rows.append((place, part, address, tuple(verdict := verdicts[address])))
                is_counted = verdict.loses_page or verdict.is_missing
                if is_counted and not part and hash(address) not in counted:
                    counted.add(hash(address))
                    self._count(verdict)

    def decide_on_files(
        self, sitemap: Sitemap, wanted: Sequence[FileFindings], deployment: Deployment
    ) -> None:
        """An image, a video or an index's child may get a new URL, but is never dropped."""
        rows = self._rows.setdefault(sitemap.name, SpillList(self._scratch, room=0))
        for each in (x for x in chain(*wanted) if x.rule in RULE_ORDER and not x.part):
            if (sitemap.is_index or not is_about_a_page(each)) and not each.repairable:
                target = url_of_file(each, sitemap, deployment)
                if target or sitemap.is_index:
                    verdict = Verdict(each.rule, target, "" if target else _IN_INDEX)
                    rows.append((each.place, "", each.found, tuple(verdict)))

    def _count(self, verdict: Verdict) -> None:
        self._missing += verdict.is_missing
        if verdict.loses_page and not verdict.why_left:
            self._lost_missing += verdict.is_missing
            self._lost_otherwise += not verdict.is_missing

    def count_known_missing(
        self, every: Iterable[FileFindings], new: Iterable[FileFindings]
    ) -> None:
        """A page that the baseline knows to be missing is a sign of a broken build too."""
        found, wanted = (sum(x.counts.get(MISSING.id, 0) for x in each) for each in (every, new))
        self._missing += found - wanted

    def _safeguards(self, added: int = 0) -> tuple[bool, bool]:
        """Say whether most pages are missing, and whether too many of the rest would go."""
        is_mostly_missing = self._missing > max(_FEW_MISSING, (self._checked + added) / 2)
        lost = self._lost_otherwise + (0 if is_mostly_missing else self._lost_missing)
        return is_mostly_missing, Loss(self._top, "", self._listed + added, lost).is_over_limit

    def allows_adding(self, count: int) -> bool:
        """New entries must not make a broken site look sound to the next run."""
        return self._safeguards(count) == self._safeguards()

    def of(self, name: str) -> Iterator[Decision]:
        is_mostly_missing, is_over_limit = self._safeguards()
        for place, part, address, row in self._rows.get(name, ()):
            verdict = Verdict._make(row)
            if not verdict.why_left:
                if is_mostly_missing and verdict.is_missing:
                    verdict = verdict._replace(why_left=_MOSTLY_MISSING)
                elif is_over_limit and verdict.loses_page:
                    verdict = verdict._replace(why_left=_OVER_MAX_DROP)
            yield Decision(place, part, address, verdict)

    def new_urls(self, name: str) -> Iterator[NewValue]:
        for place, part, address, verdict in self.of(name):
            if verdict.target and not verdict.why_left:
                yield place, part, address, verdict.target, verdict.rule


def is_about_a_page(finding: StoredFinding) -> bool:
    """Whether it is about an entry's own URL or an alternate, and not an image or a video."""
    if finding.part == "href":
        return finding.rule in RULE_ORDER or finding.rule == TARGET.id
    return finding.rule in RULE_ORDER and not finding.part and finding.found == finding.url


def _faulty_values(
    sitemap: Sitemap, wanted: Sequence[FileFindings], scratch: Scratch
) -> Iterator[tuple[int, str, str]]:
    """Yield each place, part and URL once, in order. A repeat has no findings of its own."""

    def rows() -> Iterator[tuple[int, str, str]]:
        keys = set()
        for each in filter(is_about_a_page, chain(*wanted)):
            yield each.place, each.part, each.found
            if not each.part:
                keys.add(hash(url.comparable(each.found)))
        for listing in sitemap.listings():
            for place, address, key in zip(listing.places, listing.urls, listing.keys, strict=True):
                if hash(key) in keys:
                    yield place, "", address

    previous = None
    for row in in_order(rows(), scratch):
        if row != previous:
            yield (previous := row)


def dates_without_time(wanted: Sequence[FileFindings]) -> Iterator[NewValue]:
    """The zone of a time cannot be guessed, but its date is right without it."""
    for each in chain(*(x for x in wanted if LASTMOD_INVALID.id in x.counts)):
        date, time = each.found[:FULL_DATE], each.found[FULL_DATE:]
        is_zoneless = each.rule == LASTMOD_INVALID.id and re.fullmatch(_TIME_WITHOUT_ZONE, time)
        if is_zoneless and is_full_date(date):
            yield each.place, "", each.found, date, each.rule
