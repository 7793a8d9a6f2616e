"""Ask the hosts for each listed page, and apply the page rules to the answers."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from .. import limits, url
from ..hosts.cache import CachedHost
from ..hosts.response import Host, Response
from ..pages.page import Page
from ..results import Cause
from ..rules.needs import Basis
from ..rules.pages import NOINDEX
from ..rules.rule import Rule
from ..rules.scopes import EachPage, Problem, text_for
from ..sites.site import Deployment, ListedPage
from ..sites.sitemap import Sitemap
from ..xml.listing import Listing
from .checks import checks_for
from .findings import SiteFindings
from .html_alternates import HtmlAlternates
from .page_counts import IGNORED, NOT_SAMPLED, NOT_VALID, OTHER_ORIGIN, why_not_opened
from .record import Record
from .sampling import Sample, sample_of
from .workers import Progress

if TYPE_CHECKING:
    from ..hosts.live import Web


_ENDING_REDIRECTS = 3  # as from /a.html/ to /a.html, to /a, and to /a/


_Check = tuple[Rule, EachPage, Basis]


class _Task(NamedTuple):
    sitemap: Sitemap
    checks: Sequence[_Check]  # Those that hide others come first.
    listing: Listing
    row: int
    key: str  # of the page, which is on the mirror even if the entry has a wrong scheme or www
    deployment: Deployment
    is_live: bool = False
    is_repeat: bool = False  # The file lists this URL earlier, so it is not asked for again.
    why_not_requested: str | None = None

    @property
    def host(self) -> Host | None:
        return self.deployment.live if self.is_live else self.deployment.built

    @property
    def is_as_listed(self) -> bool:
        return self.key == self.listing.keys[self.row]

    @property
    def address(self) -> str:
        written = self.listing.urls[self.row]
        return written if self.is_as_listed else url.origin_of(self.key) + url.split(written)[1]


class _Result(NamedTuple):
    task: _Task
    page: ListedPage | None = None
    problems: Sequence[tuple[_Check, Problem]] = ()
    ran: int = 0  # how many of the task's checks, from the first, have judged the page
    if_not_blanket: Sequence[tuple[_Check, Problem]] = ()  # from a preview's own X-Robots-Tag


def check_pages(
    deployments: Sequence[Deployment],
    found: SiteFindings,
    alternates: HtmlAlternates,
    web: "Web | None",
    max_pages: int | None,
    progress: Progress,
) -> None:
    files = [
        (sitemap, deployment)
        for deployment in deployments
        for sitemap in deployment.sitemaps
        if sitemap.lists_pages and (deployment.built or web)
    ]
    tasks, total = _tasks(files), sum(sitemap.entries for sitemap, _ in files)
    if web:
        wanted = partial(_wanted_urls, deployments={x.name: deployment for x, deployment in files})
        sample = sample_of((sitemap for sitemap, _ in files), wanted, max_pages)
        tasks = _with_live_site(tasks, sample)
    check = partial(_check_page, cached=cache(CachedHost))
    summaries: dict[tuple[str, str], _Summary] = {}  # by the sitemap's name and the rule
    on_preview = found.apart()
    start = time.monotonic()
    results = _once_let_in(web.client.each(check, tasks)) if web else map(check, tasks)
    for done, (task, page, problems, _, if_not_blanket) in enumerate(
        _recorded(results, found.record), 1
    ):
        found.reached = f"It stopped after {done:,} of {total:,} pages."
        if web or done % 100 == 0:
            progress(_progress(done, total, time.monotonic() - start))
        if page is None:
            continue
        is_read = page.response.status == 200 and page.response.page
        if is_read and task.is_as_listed and page.html.is_indexable(page.key):
            alternates.add(task.sitemap, page)
        for (rule, _, basis), problem in if_not_blanket:
            on_preview.of(task.sitemap).add(rule, basis, problem, page.loc)
        for (rule, scope, basis), problem in problems:
            if not scope.summary:
                found.of(task.sitemap).add(rule, basis, problem, page.loc)
            elif rule.applies(task.sitemap.settings, page.loc.text):
                group = task.sitemap.name, rule.id
                at = page.entry if problem.at == page.entry else page.loc
                first = problem._replace(at=at._replace(url=""), file=task.sitemap)
                summary = summaries.get(group) or _Summary(rule, basis, scope.summary, first)
                summaries[group] = summary._replace(pages=summary.pages + 1)
    for summary in summaries.values():
        found.add(summary.rule, summary.basis, [summary.problem()])
    for sitemap, deployment in files:
        if sitemap.name in on_preview.by_name and _marks_only_some_pages(deployment):
            found.confirmed.append(on_preview.of(sitemap))


def _marks_only_some_pages(deployment: Deployment) -> bool:
    """Whether a preview sends some page without `noindex`, be it only the home page."""
    from ..hosts.preview import Preview

    preview, top = deployment.live, deployment.sitemaps[0]
    assert isinstance(preview, Preview)
    if not preview.has_page_without_noindex:
        preview.get(url.from_key(top.settings.primary_mirror or f"{top.mirror}/"))
    return preview.has_page_without_noindex


def check_each_page(deployment: Deployment, found: SiteFindings, web: "Web | None") -> None:
    """Apply the page rules to every entry, with no sample, count or summary for a file."""
    files = [(sitemap, deployment) for sitemap in deployment.sitemaps]
    tasks = (task._replace(is_repeat=False) for task in _tasks(files))
    check = partial(_check_page, cached=cache(CachedHost))
    results = web.client.each(check, _with_live_site(tasks, Sample())) if web else map(check, tasks)
    for task, page, problems, _, if_not_blanket in results:
        is_own = if_not_blanket and _marks_only_some_pages(deployment)
        for (rule, _, basis), problem in [*problems, *(if_not_blanket if is_own else ())]:
            assert page
            found.of(task.sitemap).add(rule, basis, problem, page.loc)


def _recorded(results: Iterator[_Result], record: Record) -> Iterator[_Result]:
    """Record each entry as it passes. A repeated URL counts as its first entry did."""
    for _, in_file in groupby(results, key=lambda result: result.task.sitemap.name):
        unchecked: dict[int, tuple[str, Cause | None]] = {}
        for result in in_file:
            task = result.task
            digest = hash(task.key)
            why = unchecked.get(digest) if task.is_repeat else _why_unchecked(result)
            if why is None:
                record.pages.add(task.sitemap, None)
            else:
                record.pages.add(task.sitemap, *why)
                if len(unchecked) < limits.SITEMAP_ENTRIES:
                    unchecked[digest] = why
            if not task.is_repeat:
                _record_passed_over(result, record)
            yield result


def _record_passed_over(result: _Result, record: Record) -> None:
    task, problems, ran = result.task, result.problems, result.ran
    if ran < len(task.checks):
        reported = {rule.id for (rule, *_), _ in problems}
        rules = [rule.id for rule, *_ in task.checks[ran:] if rule.id not in reported]
        record.passed_over.append((task.listing.keys[task.row], rules))
    if not ran:
        record.partly_answered.add(task.sitemap.name)


def _why_unchecked(result: _Result) -> tuple[str, Cause | None] | None:
    """Give the reason and its cause, or None if the page was checked."""
    task, response = result.task, result.page and result.page.response
    if response and response.not_checked:
        return response.not_checked, response.cause
    if response and response.status is not None:
        return None
    if task.why_not_requested:
        return task.why_not_requested, None
    if not task.sitemap.settings.opens_pages:
        return why_not_opened(task.sitemap), None
    is_elsewhere = url.origin_of(task.key) != task.sitemap.origin
    return OTHER_ORIGIN if is_elsewhere else NOT_VALID, None


def _progress(done: int, total: int, seconds: float) -> str:
    rate = done / max(seconds, 0.001)
    minutes, rest = divmod(round(max(0, total - done) / rate), 60)
    return f"Checking pages: {done:,} of {total:,}, {rate:,.1f} a second, {minutes}:{rest:02} left"


class _Summary(NamedTuple):
    """The problems of which a file gets one finding, with their count."""

    rule: Rule
    basis: Basis
    wording: Callable[[str, int], str]
    first: Problem
    pages: int = 0

    def problem(self) -> Problem:
        message = self.wording(text_for(self.first.message, ""), self.pages)
        return self.first._replace(message=message, url_count=self.pages)


def _tasks(files: list[tuple[Sitemap, Deployment]]) -> Iterator[_Task]:
    """Make a task for each entry that names a page.

    To keep memory flat, only as many URLs are remembered as one file may hold. `listing.repeats`
    cannot serve here, because it also has "/a" after "/a/", which may be another page.
    """
    for sitemap, deployment in files:
        seen: set[int] = set()
        checks = sorted(
            checks_for(sitemap).of(EachPage), key=lambda check: not check[1].hides_others
        )
        for listing in sitemap.listings_of_pages():
            for row, key in enumerate(sitemap.on_mirror(listing.keys)):
                yield _Task(
                    sitemap, checks, listing, row, key, deployment, is_repeat=hash(key) in seen
                )
                if len(seen) < limits.SITEMAP_ENTRIES:
                    seen.add(hash(key))


def _why_not_wanted(task: _Task) -> str | None:
    """Say why a URL is not to be requested, whatever the size of the sample."""
    settings, address = task.sitemap.settings, task.listing.urls[task.row]
    if not settings.owns(url.origin_of(task.key), task.sitemap.mirror):
        return NOT_VALID
    if not any(rule.applies(settings, address) for rule, *_ in task.checks):
        return IGNORED
    return None


def _wanted_urls(sitemap: Sitemap, deployments: dict[str, Deployment]) -> Iterator[str]:
    for task in _tasks([(sitemap, deployments[sitemap.name])]):
        if not (task.is_repeat or _why_not_wanted(task)):
            yield task.key


def _with_live_site(tasks: Iterator[_Task], sample: Sample) -> Iterator[_Task]:
    """Send each wanted URL to the live site, whose answer overrules the predicted one."""
    for task in tasks:
        sitemap = task.sitemap
        if why := _why_not_wanted(task):
            yield task._replace(why_not_requested=why)
        elif sample.holds(sitemap, task.key):
            yield task._replace(is_live=True)
        else:
            yield task._replace(why_not_requested=NOT_SAMPLED)


def _once_let_in(results: Iterator[_Result]) -> Iterator[_Result]:
    """A site that refuses the checker from the start has said nothing of its first pages."""
    from ..net.pacing import REFUSALS, REFUSED

    held = []
    for result in results:
        held.append(result)
        if len(held) > 5 * REFUSALS or (result.page and result.page.response.status not in REFUSED):
            break
    yield from held
    yield from results


def _check_page(task: _Task, cached: Callable[..., Host]) -> _Result:
    sitemap, listing, row, host = task.sitemap, task.listing, task.row, task.host
    response = host.get(task.address) if host and not task.is_repeat else None
    if not (host and response):
        # With no request to make, the host's rules have been tried, and none of them applies.
        return _Result(task, ran=0 if sitemap.asks_for_pages else len(task.checks))
    page = ListedPage(
        listing.loc(row),
        listing.entry(row),
        task.key.partition("#")[0],
        [] if row in listing.unknown_links else listing.alternates(row),
        response,
        response.page or Page(),
        _home(sitemap, task.key),
        cached(host),
    )
    result = _judge(task, page)
    if response.location and (behind := _page_behind(page)):
        more = _judge(task, behind)
        problems = [*result.problems, *more.problems]
        return more._replace(page=page, problems=problems, ran=max(result.ran, more.ran))
    return result


def _judge(task: _Task, page: ListedPage) -> _Result:
    problems, ran = [], 0
    for check in task.checks:
        rule, scope, _ = check
        own = [(check, problem) for problem in scope.check(page)]
        problems += own
        ran += 1
        if own and scope.hides_others and rule.applies(task.sitemap.settings, page.loc.text):
            break
    has_answered = not (page.response.not_checked or page.response.is_failure)
    result = _Result(task, page, problems, ran if has_answered else 0)
    if page.html.preview_noindex and ran == len(task.checks):
        marked = page._replace(html=page.html._replace(noindex=page.html.preview_noindex))
        checks = [check for check in task.checks if check[0] is NOINDEX]
        return result._replace(if_not_blanket=[(x, y) for x in checks for y in x[1].check(marked)])
    return result


def _page_behind(page: ListedPage) -> ListedPage | None:
    """Follow the redirects that change only the slash, `.html` or `index.html` to their page."""
    response: Response | None = page.response
    for _ in range(_ENDING_REDIRECTS):
        target = response.location if response else None
        if not target or url.without_ending(url.page_key(target)) != url.without_ending(page.key):
            return None
        response = page.host.get(target)
        if response and not response.redirect_target(url.page_key(target)):
            html = response.page or Page()
            return page._replace(key=url.page_key(target), response=response, html=html)
    return None


def _home(sitemap: Sitemap, key: str) -> str:
    base = sitemap.settings.primary_mirror
    return base if base and key.startswith(base) else url.origin_of(key) + "/"
