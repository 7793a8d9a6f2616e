"""Compare the listed URLs with those of the earlier state."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from .. import url
from ..hashes import partitions
from ..paths import ancestors
from ..results import Change
from ..sites.site import Loss, Project, Site
from ..sites.sitemap import Sitemap
from ..xml.listing import Listing
from .earlier import EarlierState

_EXAMPLES = 10
_KeysOf = Callable[[Listing], Sequence[str]]  # what each of its URLs is compared by


class _UrlSet:
    """Some files' URLs, and those among them that the other state lacks."""

    def __init__(self, files: list[Sitemap], keys_of: _KeysOf) -> None:
        self.files, self._keys_of = files, keys_of
        self.total = self.only_here = 0
        self._first_file = len(files)
        self._hashes = array("q")  # of the unmatched URLs in the first file that has any

    def take(self, own: dict[int, set[int]], others: Iterable[set[int]]) -> None:
        """Count one partition's URL hashes (`own`, by file number), and those not in `others`."""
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
            for listing in sitemap.listings()
            for address, key in zip(listing.urls, self._keys_of(listing), strict=True)
            if hash(key) in wanted
        )
        return list(dict.fromkeys(islice(found, _EXAMPLES)))


class _Match(NamedTuple):
    """An earlier site, and what has become of it."""

    then: Site
    now: Site
    main: Sitemap  # the file that a finding goes on
    is_gone: bool  # If so, `now` is only the nearest site, and any site may list its URLs.


def compare(earlier: EarlierState, project: Project) -> Project:
    """Record the URLs added and lost since `earlier`. A move between a site's files is neither."""
    change, losses = _differences(earlier, project, lambda listing: listing.keys)
    if losses := [loss for loss in losses if loss.is_over_limit]:
        # Compare again, ignoring respelled URLs. This is slower, and can only clear losses.
        names = {loss.sitemap.name for loss in losses}
        _, by_page = _differences(earlier, project, lambda x: list(map(_repaired_key, x.keys)))
        losses = [loss for loss in by_page if loss.sitemap.name in names]
    return project._replace(change=change, losses=losses)


def _repaired_key(key: str) -> str:
    """Make a key that stays the same when the URL is repaired as a rule asks."""
    path = re.sub("//+", "/", url.decode(url.path_of(key).replace("%25", "%")))
    return url.without_ending(url.without_tracking(url.with_path(key, path)))


def _differences(
    earlier: EarlierState, project: Project, keys_of: _KeysOf
) -> tuple[Change, list[Loss]]:
    current = _UrlSet([each for site in project.sites for each in site.distinct_urlsets()], keys_of)
    past = {
        _UrlSet(match.then.distinct_urlsets(), keys_of): match
        for match in _matches(earlier, project)
    }
    owners = [(urls, number) for urls in (current, *past) for number in range(len(urls.files))]
    files = [urls.files[number] for urls, number in owners]
    total, new = sum(each.valid for each in files), _new_files(earlier, project)
    for partition in partitions(
        (map(keys_of, x.listings()) for x in files), total, project.scratch
    ):
        held: dict[_UrlSet, dict[int, set[int]]] = {}
        for owner, hashes in partition.by_file():
            urls, number = owners[owner]
            held.setdefault(urls, {})[number] = set(hashes)
        ours = held.pop(current, {})
        current.take(ours, (hashes for own in held.values() for hashes in own.values()))
        by_name = {current.files[number].name: hashes for number, hashes in ours.items()}
        is_any_gone = any(past[urls].is_gone for urls in held)
        anywhere = set().union(*ours.values()) if is_any_gone else set()
        in_new = set().union(*(by_name[name] for name in new.intersection(by_name)))
        for urls, own in held.items():
            in_site = (by_name[x.name] for x in past[urls].now.sitemaps if x.name in by_name)
            urls.take(own, [anywhere] if past[urls].is_gone else [in_new, *in_site])
    against = url.mask(earlier.against)
    change = Change(
        against,
        before=sum(urls.total for urls in past),
        added=current.only_here,
        removed=sum(urls.only_here for urls in past),
        added_examples=current.examples(),
        removed_examples=list(islice((x for urls in past for x in urls.examples()), _EXAMPLES)),
    )
    return change, [_loss(urls, match, against) for urls, match in past.items() if urls.only_here]


def _new_files(earlier: EarlierState, project: Project) -> set[str]:
    """Name the files that are new. A URL may move to one of them without being lost."""
    existed = {earlier.folders.current(each.source.path) for each in earlier.project.sitemaps()}
    return {
        each.name
        for each in project.sitemaps()
        if existed.isdisjoint([each.source.path, each.source.path.removesuffix(".gz")])
    }


def _matches(earlier: EarlierState, project: Project) -> Iterator[_Match]:
    now = {each.source.path: (site, each) for site in project.sites for each in site.sitemaps}
    reported = sorted(project.reported(), key=lambda each: each.parent is not None)
    first_under = {
        folder: each.source.path
        for each in reversed(reported)
        for folder in ancestors(each.source.path)
    }
    for then in earlier.project.sites:
        if not then.urlsets():
            continue
        path = earlier.folders.current(then.sitemaps[0].source.path)
        if path in now:
            yield _Match(then, *now[path], is_gone=False)
        else:
            nearest = filter(None, map(first_under.get, ancestors(path)))
            yield _Match(then, *now[next(nearest, reported[0].source.path)], is_gone=True)


def _loss(urls: _UrlSet, match: _Match, against: str) -> Loss:
    return Loss(
        match.main,
        against,
        before=urls.total,
        gone=urls.only_here,
        now_invalid=max(0, match.now.invalid() - match.then.invalid()),
        example=urls.examples()[0],
        is_certain=all(each.is_whole for each in match.now.sitemaps if each.was_read),
    )
