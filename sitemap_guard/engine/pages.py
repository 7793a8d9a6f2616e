"""Ask the hosts for each listed page, and apply the page rules to the answers."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from .. import limits, url
from ..model.listing import Listing
from ..model.response import Host
from ..model.site import Deployment, ListedPage
from ..model.sitemap import Sitemap
from ..reading.page import Page
from ..rules.pages import MISSING, STATUS
from ..rules.rule import Rule
from ..rules.scopes import EachPage, Problem
from .checks import checks
from .findings import SiteFindings
from .workers import Progress

if TYPE_CHECKING:
    from ..hosts.live import Web


class _Task(NamedTuple):
    sitemap: Sitemap
    listing: Listing
    row: int
    hosts: Sequence[Host]


def check_pages(
    deployments: Sequence[Deployment],
    found: SiteFindings,
    web: "Web | None",
    max_pages: int | None,
    progress: Progress,
) -> None:
    files: list[tuple[Sitemap, list[Host]]] = []
    for deployment in deployments:
        for sitemap in deployment.sitemaps:
            built = [deployment.built] if deployment.built and sitemap.settings.check_pages else []
            if sitemap.lists_pages and (built or web):
                files.append((sitemap, built))
    total = sum(sitemap.usable for sitemap, _ in files)
    results: Iterator[list[tuple[Rule, Problem]]] = map(_check_page, _tasks(files))
    if web:
        wanted = sum(map(_is_wanted_online, _tasks(files)))
        size = min(max_pages or wanted, wanted)
        if size < wanted:
            found.skip(
                f"{wanted - size:,} of {wanted:,} pages online; "
                f"{size:,} were requested (--max-pages)"
            )
        total = total if any(built for _, built in files) else size
        sample = _sampled(_tasks(files), size, wanted, web)
        results = web.client.each(_check_page, sample)
    for done, problems in enumerate(results, 1):
        progress(f"Checking pages: {done:,} of {total:,}")
        for rule, problem in problems:
            found.add(rule, [problem])


def _tasks(files: list[tuple[Sitemap, list[Host]]]) -> Iterator[_Task]:
    """One for each URL of a file. For flat memory, only as many are remembered as a file may hold.

    `listing.repeats` will not do: it has "/a" after "/a/", which may be another page.
    """
    for sitemap, hosts in files:
        seen: set[int] = set()
        for listing in sitemap.listings():
            for row, digest in enumerate(map(hash, listing.keys)):
                if digest not in seen:
                    yield _Task(sitemap, listing, row, hosts)
                    if len(seen) < limits.SITEMAP_ENTRIES:
                        seen.add(digest)


def _is_wanted_online(task: _Task) -> bool:
    """Whether it is on the site's own hosts, and not one of which nothing would be reported."""
    settings, address = task.sitemap.settings, task.listing.urls[task.row]
    if not settings.owns(url.origin_of(task.listing.keys[task.row]), task.sitemap.mirror):
        return False
    rules = (rule for rule, _ in checks(EachPage, settings) if rule is not MISSING)
    return any(rule.applies(settings, address) for rule in rules)


def _sampled(tasks: Iterator[_Task], size: int, total: int, web: "Web") -> Iterator[_Task]:
    """Give the live site to `size` of the `total` tasks that are wanted online, evenly spread."""
    number = 0
    for task in tasks:
        if _is_wanted_online(task):
            if number * size % total < size:
                live = web.site(task.sitemap.settings, task.sitemap.mirror)
                task = task._replace(hosts=[*task.hosts, live])
            number += 1
        if task.hosts:
            yield task


def _check_page(task: _Task) -> list[tuple[Rule, Problem]]:
    """Where two hosts show the same fault, it is reported once."""
    sitemap, listing, row, hosts = task
    found: list[tuple[Rule, Problem]] = []
    for response in (host.get(listing.urls[row]) for host in hosts):
        if response is None:
            continue
        has_alternates = listing.link_rows and row not in listing.doubtful
        page = ListedPage(
            listing.loc(row),
            listing.entry(row),
            listing.keys[row].partition("#")[0],
            list(map(listing.alternate, listing.links(row))) if has_alternates else [],
            response,
            response.page or Page(),
        )
        known = {STATUS.id if rule is MISSING else rule.id for rule, _ in found}
        found += [(rule, x) for rule, x in _problems(page, sitemap) if rule.id not in known]
    return found


def _problems(page: ListedPage, sitemap: Sitemap) -> Iterator[tuple[Rule, Problem]]:
    for rule, scope in sorted(checks(EachPage, sitemap.settings), key=_finals_first):
        problems = list(scope.check(page))
        for problem in problems:
            yield rule, problem._replace(at=problem.at or page.loc, file=sitemap)
        if problems and scope.final and rule.applies(sitemap.settings, page.loc.text):
            return


def _finals_first(check: tuple[Rule, EachPage]) -> bool:
    _, scope = check
    return not scope.final
