"""Ask the hosts for each listed page, and apply the page rules to the answers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from .. import limits, url
from ..model.listing import Listing
from ..model.response import Host
from ..model.site import Deployment, ListedPage
from ..model.sitemap import Sitemap
from ..reading.page import Page
from ..rules.pages import is_indexable
from ..rules.rule import Rule
from ..rules.scopes import EachPage, Problem
from .checks import checks
from .findings import SiteFindings, text_for
from .html_alternates import HtmlAlternates
from .workers import Progress

if TYPE_CHECKING:
    from ..hosts.live import Web


class _Task(NamedTuple):
    sitemap: Sitemap
    listing: Listing
    row: int
    host: Host | None


class _Result(NamedTuple):
    task: _Task
    page: ListedPage | None = None
    problems: Sequence[tuple[Rule, EachPage, Problem]] = ()


def check_pages(
    deployments: Sequence[Deployment],
    found: SiteFindings,
    alternates: HtmlAlternates,
    web: "Web | None",
    max_pages: int | None,
    progress: Progress,
) -> None:
    files = [
        (sitemap, deployment.built)
        for deployment in deployments
        for sitemap in deployment.sitemaps
        if sitemap.lists_pages and (deployment.built or web)
    ]
    total = sum(sitemap.usable for sitemap, _ in files)
    results: Iterator[_Result] = map(_check_page, _tasks(files))
    if web:
        wanted = sum(map(_is_wanted_online, _tasks(files)))
        size = min(max_pages or wanted, wanted)
        if size < wanted:
            found.skip(
                f"{wanted - size:,} of {wanted:,} pages online; "
                f"{size:,} were requested (--max-pages)"
            )
        total = total if any(built for _, built in files) else size
        results = web.client.each(_check_page, _sampled(_tasks(files), size, wanted, web))
    summaries = _Summaries()
    for done, (task, page, problems) in enumerate(results, 1):
        if web or done % 100 == 0:
            progress(f"Checking pages: {done:,} of {total:,}")
        if page is None:
            continue
        if page.response.not_checked:
            found.skip(page.response.not_checked)
        if page.response.status == 200 and page.response.page and is_indexable(page.html, page.key):
            alternates.add(task.sitemap, page)
        for rule, scope, problem in problems:
            if scope.summary:
                summaries.add(rule, scope.summary, problem, page, task.sitemap)
            else:
                found.of(task.sitemap).add(rule, problem, page.loc)
    summaries.report(found)


class _Summaries:
    """The problems of which a file gets one finding, with their count."""

    def __init__(self) -> None:
        self._firsts: dict[tuple[str, str], tuple[Rule, Callable[[str, int], str], Problem]] = {}
        self._counts: Counter[tuple[str, str]] = Counter()

    def add(
        self,
        rule: Rule,
        summary: Callable[[str, int], str],
        problem: Problem,
        page: ListedPage,
        sitemap: Sitemap,
    ) -> None:
        if rule.applies(sitemap.settings, page.loc.text):
            first = problem._replace(at=page.loc._replace(url=""), file=sitemap)
            self._firsts.setdefault((sitemap.name, rule.id), (rule, summary, first))
            self._counts[sitemap.name, rule.id] += 1

    def report(self, found: SiteFindings) -> None:
        for group, (rule, summary, first) in self._firsts.items():
            message = summary(text_for(first.message, ""), self._counts[group])
            found.add(rule, [first._replace(message=message)])


def _tasks(files: list[tuple[Sitemap, Host | None]]) -> Iterator[_Task]:
    """One for each URL of a file. For flat memory, only as many are remembered as a file may hold.

    `listing.repeats` will not do: it has "/a" after "/a/", which may be another page.
    """
    for sitemap, host in files:
        seen: set[int] = set()
        for listing in sitemap.listings():
            for row, digest in enumerate(map(hash, listing.keys)):
                if digest not in seen:
                    yield _Task(sitemap, listing, row, host)
                    if len(seen) < limits.SITEMAP_ENTRIES:
                        seen.add(digest)


def _is_wanted_online(task: _Task) -> bool:
    """Whether it is on the site's own hosts, and not one of which nothing would be reported."""
    settings, address = task.sitemap.settings, task.listing.urls[task.row]
    if not settings.owns(url.origin_of(task.listing.keys[task.row]), task.sitemap.mirror):
        return False
    return any(rule.applies(settings, address) for rule, _ in checks(EachPage, settings))


def _sampled(tasks: Iterator[_Task], size: int, total: int, web: "Web") -> Iterator[_Task]:
    """Give the live site to `size` of the `total` tasks that are wanted online, evenly spread.

    Its answer overrules the one that the files predict.
    """
    number = 0
    for task in tasks:
        if _is_wanted_online(task):
            if number * size % total < size:
                task = task._replace(host=web.site(task.sitemap.settings, task.sitemap.mirror))
            number += 1
        if task.host:
            yield task


def _check_page(task: _Task) -> _Result:
    sitemap, listing, row, host = task
    response = host.get(listing.urls[row]) if host else None
    if not (host and response):
        return _Result(task)
    has_alternates = listing.link_rows and row not in listing.doubtful
    page = ListedPage(
        listing.loc(row),
        listing.entry(row),
        listing.keys[row].partition("#")[0],
        list(map(listing.alternate, listing.links(row))) if has_alternates else [],
        response,
        response.page or Page(),
        host,
    )
    problems = []
    every = checks(EachPage, sitemap.settings)
    for rule, scope in sorted(every, key=_finals_first):
        own = [(rule, scope, problem) for problem in scope.check(page)]
        problems += own
        if own and scope.final and rule.applies(sitemap.settings, page.loc.text):
            break
    return _Result(task, page, problems)


def _finals_first(check: tuple[Rule, EachPage]) -> bool:
    _, scope = check
    return not scope.final
