"""Compare the listed URLs with those of the earlier state."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from .. import url
from ..paths import ancestors
from ..results import Change
from ..scratch import Repeatable
from ..sites.site import Project, Site
from ..sites.sitemap import Sitemap
from .earlier import EarlierState
from .url_set import UrlSet, examples, in_partitions


class Match(NamedTuple):
    """An earlier site, and what has become of it."""

    then: Site
    now: Site
    main: Sitemap  # the file that a finding goes on
    is_gone: bool  # If so, `now` is only the nearest site, and any site may list its URLs.


class Comparison(NamedTuple):
    change: Change
    removed: dict[UrlSet, Match]  # The unmatched URLs of each set are those that its site has lost.
    new_files: set[str]


def compare(earlier: EarlierState, project: Project) -> Comparison:
    """Find the URLs that were added and removed. One that went to another file is neither."""
    scratch, new = project.scratch, _new_files(earlier, project)
    current = UrlSet([each for site in project.sites for each in site.distinct_urlsets()], scratch)
    past = {UrlSet(x.then.distinct_urlsets(), scratch): x for x in _matches(earlier, project)}
    for held in in_partitions([current, *past], scratch):
        ours = held.pop(current, [])
        current.take(ours, (hashes for own in held.values() for *_, hashes in own))
        by_name: dict[str, list[set[int]]] = {}
        for file, _, hashes in ours:
            by_name.setdefault(current.files[file].name, []).append(hashes)
        is_any_gone = any(past[urls].is_gone for urls in held)
        anywhere = set[int]().union(*chain(*by_name.values())) if is_any_gone else set()
        in_new = set[int]().union(*(x for name in new.intersection(by_name) for x in by_name[name]))
        for urls, own in held.items():
            in_site = (x for each in past[urls].now.sitemaps for x in by_name.get(each.name, ()))
            urls.take(own, [anywhere] if past[urls].is_gone else [in_new, *in_site])
    change = Change(
        url.mask(earlier.against),
        before=sum(urls.total for urls in past),
        added=current.unmatched.total(),
        removed=sum(urls.unmatched.total() for urls in past),
        added_examples=examples([current]),
        removed_examples=examples(past),
        added_urls=current,
        removed_urls=Repeatable(lambda: chain(*past)),
    )
    return Comparison(change, {urls: x for urls, x in past.items() if urls.unmatched}, new)


def _new_files(earlier: EarlierState, project: Project) -> set[str]:
    """Name the files that are new. A URL may move to one of them without being lost."""
    existed = {earlier.folders.current(each.source.path) for each in earlier.project.sitemaps()}
    return {
        each.name
        for each in project.sitemaps()
        if existed.isdisjoint([each.source.path, each.source.path.removesuffix(".gz")])
    }


def _matches(earlier: EarlierState, project: Project) -> Iterator[Match]:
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
            yield Match(then, *now[path], is_gone=False)
        else:
            nearest = filter(None, map(first_under.get, ancestors(path)))
            yield Match(then, *now[next(nearest, reported[0].source.path)], is_gone=True)
