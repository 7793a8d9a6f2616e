"""Compare the listed URLs with those of the earlier state."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from .. import url
from ..paths import ancestors
from ..results import Change
from ..scratch import Repeatable
from ..sentences import say
from ..sites.site import Project, Site
from ..sites.sitemap import Absence, Sitemap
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
    not_checked: list[str]


def compare(earlier: EarlierState, project: Project) -> Comparison:
    """Find the URLs that were added and removed. One that went to another file is neither."""
    scratch, new = project.scratch, _new_files(earlier, project)
    current = UrlSet([each for site in project.sites for each in site.distinct_urlsets()], scratch)
    matches = _matches_by_origin if earlier.is_list else _matches
    past = {UrlSet(x.then.distinct_urlsets(), scratch): x for x in matches(earlier, project)}
    broken = [each.name for each in current.files if not each.is_whole]
    in_doubt: set[tuple[UrlSet, int]] = set()  # Some URLs of these files are now in a broken one.
    for held in in_partitions([current, *past], scratch):
        ours = held.pop(current, [])
        current.take(ours, (hashes for own in held.values() for *_, hashes in own))
        by_name: dict[str, list[set[int]]] = {}
        for file, _, hashes in ours:
            by_name.setdefault(current.files[file].name, []).append(hashes)
        is_any_gone = any(past[urls].is_gone for urls in held)
        anywhere = set[int]().union(*chain(*by_name.values())) if is_any_gone else set()
        in_new = set[int]().union(*(x for name in new.intersection(by_name) for x in by_name[name]))
        in_broken = set[int]().union(*(x for name in broken for x in by_name.get(name, ())))
        for urls, own in held.items():
            in_doubt.update((urls, file) for file, _, x in own if not x.isdisjoint(in_broken))
            in_site = (x for each in past[urls].now.sitemaps for x in by_name.get(each.name, ()))
            urls.take(own, [anywhere] if past[urls].is_gone else [in_new, *in_site])
    unread = _leave_out_unread(past, in_doubt, project)
    change = Change(
        url.mask(earlier.against),
        before=sum(urls.total for urls in past),
        added=current.unmatched.total(),
        removed=sum(urls.unmatched.total() for urls in past),
        added_examples=examples([current]),
        removed_examples=examples(past),
        added_urls=current,
        removed_urls=Repeatable(lambda: chain(*past)),
        unread=unread,
    )
    removed = {urls: match for urls, match in past.items() if urls.unmatched}
    return Comparison(change, removed, new, list(_gaps(unread, earlier, past, project)))


def _leave_out_unread(
    past: dict[UrlSet, Match], in_doubt: set[tuple[UrlSet, int]], project: Project
) -> int:
    """Take back the URLs that may lie in a part of the site that was not read, and count them.

    An earlier file's losses stand only if it is whole now, and nothing shows that they went to a
    file that is not.
    """
    whole = {_identity(each) for each in project.sitemaps() if each.is_whole}
    anywhere = set(project.unanswered_in_robots())
    anywhere.update(*(_unread(site, project) for site in project.sites))
    count = 0
    for urls, match in past.items():
        if unread := anywhere if match.is_gone else _unread(match.now, project):
            has_new_file = not unread <= {
                *map(_identity, match.then.sitemaps),
                *_unread(match.then, project),
            }
            for file, sitemap in enumerate(urls.files):
                if has_new_file or _identity(sitemap) not in whole or (urls, file) in in_doubt:
                    count += urls.unmatched.pop(file, 0)
    return count


def _gaps(
    unread: int, earlier: EarlierState, past: dict[UrlSet, Match], project: Project
) -> Iterator[str]:
    if unread:
        yield say(
            "{count:,} of the earlier URLs {count:was|were} not compared, "
            "because {count:it|they} may lie in a part of a sitemap that was not read.",
            count=unread,
        )
    compared = sum(each.valid for urls in past for each in urls.files)
    count = sum(x.entries for site in earlier.project.sites for x in site.distinct_urlsets())
    if count - compared > sum(site.invalid() for site in project.sites):
        yield say(
            "{count:,} of the earlier URLs {count:was|were} not compared, "
            "for being invalid or off the mirror.",
            count=count - compared,
        )


def _identity(sitemap: Sitemap) -> str:
    """Name a file as both states would."""
    return sitemap.key or sitemap.source.file_name


def _unread(site: Site, project: Project) -> set[str]:
    """Identify the sitemaps that were not read to their end. A feed is never compared."""
    absent = (
        entry.url
        for index in site.sitemaps
        for entry in index.index_entries
        if entry.absence in (Absence.UNREACHABLE, Absence.ELSEWHERE)
        or (entry.absence is Absence.MISSING and project.host_may_serve(index, entry.url))
    )
    broken = (x for x in site.sitemaps if not x.is_whole and x.contents.kind != "feed")
    return {*map(url.comparable, absent), *map(_identity, broken)}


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


def _matches_by_origin(earlier: EarlierState, project: Project) -> Iterator[Match]:
    """Give each origin in a saved list to the site that has it, or else to one with no mirror."""
    tops = [(site, x) for site in project.sites for x in site.sitemaps if x.reported]
    tops.sort(key=lambda top: top[1].parent is not None)
    for then in earlier.project.sites:
        origin = then.sitemaps[0].mirror or ""
        owners = (top for top in tops if top[1].settings.owns(origin, top[1].origin))
        without_mirror = (top for top in tops if not top[1].settings.primary_mirror)
        if origin and (found := next(chain(owners, without_mirror), None)):
            yield Match(then, *found, is_gone=True)
