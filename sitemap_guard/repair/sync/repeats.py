"""Find the entries that repeat a page which stays listed."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from ... import url
from ...hosts.response import Response
from ...rules.site import ACROSS_FILES
from ...rules.url_lists import DUPLICATE
from ...scratch import Scratch, in_order
from ...sites.site import Deployment, Site
from ...sites.sitemap import Sitemap
from .decisions import Decision
from .places import Places
from .verdicts import Verdict

_ByFile = Mapping[str, Places]  # of some `loc` elements, by the file's name


class _Entry(NamedTuple):
    """It sorts so that the entry to keep is the first of its page."""

    page: int  # the hash of its key without a final slash or `index.html`
    lacks_alternates: bool
    file_has_others: bool  # A file may not lose its last entry, so there the page stays.
    distance: int  # 0 if its URL is unchanged, 1 if respelled, 2 if redirected, 3 if another page's
    file: int
    place: int
    address: str
    has_media: bool
    may_go: bool


class Repeats(NamedTuple):
    """`site` has the repaired values."""

    site: Site
    deployments: Mapping[str, Deployment]  # by the file's name
    reported: _ByFile  # as repeats
    replaced: _ByFile  # by a verdict
    moved: Sequence[_ByFile]  # the places that have the distances 1, 2 and 3; the greatest counts
    dropped: _ByFile

    def find(self, scratch: Scratch) -> Iterator[tuple[str, Decision]]:
        """Yield each entry to drop, with the name of its file."""
        files = self.site.urlsets()
        if not any(map(self._may_have_repeats, files)):
            return
        going = Counter(name for name, _ in (self._find((), scratch) if len(files) > 1 else ()))
        emptied = {x.name for x in files if going[x.name] + len(self.dropped[x.name]) == x.entries}
        yield from self._find(emptied, scratch)

    def _find(self, emptied: Container[str], scratch: Scratch) -> Iterator[tuple[str, Decision]]:
        files = self.site.urlsets()
        rows = (row for n, x in enumerate(files) for row in self._rows(n, x, x.name not in emptied))
        for _, group in groupby(in_order(rows, scratch), key=itemgetter(0)):
            if len(entries := list(group)) > 1:
                yield from self._repeats_among(list(map(_Entry._make, entries)), files)

    def _may_have_repeats(self, sitemap: Sitemap) -> bool:
        name = sitemap.name
        return bool(self.reported[name] or self.replaced[name] or sitemap.contents.first_surplus)

    def _rows(
        self, number: int, sitemap: Sitemap, has_others: bool
    ) -> Iterator[tuple[object, ...]]:
        name, settings = sitemap.name, sitemap.settings
        reported, replaced, dropped = self.reported[name], self.replaced[name], self.dropped[name]
        for listing in sitemap.listings():
            linking: Container[int] = {row for row, _ in listing.links()}
            media = set(listing.media)
            for row, (place, address) in enumerate(listing.locs()):
                # Entries past the limit were not compared, but will be once the file is split.
                is_surplus = row >= listing.compared and DUPLICATE.applies(settings, address)
                may_go = is_surplus or place in reported or place in replaced
                if place not in dropped:
                    page = hash(url.without_index(listing.keys[row]))
                    rank = row not in linking, has_others, self._distance(name, place)
                    yield page, *rank, number, place, address, row in media, may_go

    def _distance(self, name: str, place: int) -> int:
        return max((n for n, each in enumerate(self.moved, 1) if place in each[name]), default=0)

    def _repeats_among(
        self, entries: list[_Entry], files: list[Sitemap]
    ) -> Iterator[tuple[str, Decision]]:
        answers = {x: self._answer(x, files[x.file]) for x in entries if _differ(x, entries[0])}
        if answers:  # Of several spellings, keep one that answers with its page.
            answers = {x: answers.get(x) or self._answer(x, files[x.file]) for x in entries}
            entries.sort(key=lambda each: not _is_sound(answers[each], each))
        kept: list[_Entry] = []
        for entry in entries:
            sitemap = files[entry.file]
            for other in (each for each in kept if each.may_go or entry.may_go):
                if other.file == entry.file:
                    is_known = not (_differ(entry, other) and sitemap.asks_for_pages)
                    is_repeat = is_known or _is_one_page(answers[entry], answers[other])
                else:  # Entries with images, videos or news often have a sitemap of their own.
                    are_children = bool(sitemap.parent and files[other.file].parent)
                    has_media = entry.has_media or other.has_media
                    is_repeat = (
                        are_children
                        and not (has_media or _differ(entry, other))
                        and (
                            self._is_announced(files[other.file]) or not self._is_announced(sitemap)
                        )
                    )
                if is_repeat:
                    rule = DUPLICATE if other.file == entry.file else ACROSS_FILES
                    yield sitemap.name, Decision(entry.place, "", entry.address, Verdict(rule.id))
                    break
            else:
                kept.append(entry)

    def _is_announced(self, sitemap: Sitemap) -> bool:
        """Whether robots.txt names the file, or the index at the top of its site."""
        deployment = self.deployments.get(sitemap.name)
        files = (sitemap, self.site.sitemaps[0])
        return bool(deployment and any(map(deployment.is_in_robots, files)))

    def _answer(self, entry: _Entry, sitemap: Sitemap) -> Response:
        deployment = self.deployments.get(sitemap.name)
        host = deployment and (deployment.live or deployment.built)
        return (host and host.get(entry.address)) or Response()


def _differ(one: _Entry, other: _Entry) -> bool:
    return url.comparable(one.address) != url.comparable(other.address)


def _is_sound(response: Response, entry: _Entry) -> bool:
    is_page = response.page and response.page.is_indexable(url.page_key(entry.address))
    return bool(is_page and response.status == 200 and not response.may_redirect_to)


def _is_one_page(one: Response, other: Response) -> bool:
    """`/a` and `/a/` can be two files, and code can answer them with two pages."""
    are_known = all(x.status == 200 and not x.code_may_answer_first for x in (one, other))
    return are_known and one.file == other.file
