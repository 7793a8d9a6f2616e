"""Ask a host for one listed page, and apply the page rules to its answer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .. import url
from ..hosts.response import Host, Response
from ..pages.page import Page
from ..rules.needs import Basis
from ..rules.pages import NOINDEX
from ..rules.rule import Rule
from ..rules.scopes import EachPage, Problem
from ..sites.site import Deployment, ListedPage
from ..sites.sitemap import Sitemap
from ..xml.listing import Listing

_ENDING_REDIRECTS = 3  # as from /a.html/ to /a.html, to /a, and to /a/

PageCheck = tuple[Rule, EachPage, Basis]


class PageTask(NamedTuple):
    sitemap: Sitemap
    deployment: Deployment
    checks: Sequence[PageCheck]  # Checks whose finding skips the remaining ones come first.
    listing: Listing
    row: int
    key: str  # It is on the mirror even if the entry has a wrong scheme or www.
    is_repeat: bool  # The file lists this URL earlier, so it is not asked for again.
    host: Host | None
    why_not_requested: str | None  # With --online, this is why the host is not the live site.

    @property
    def is_as_listed(self) -> bool:
        return self.key == self.listing.keys[self.row]


class PageResult(NamedTuple):
    task: PageTask
    page: ListedPage | None = None
    problems: Sequence[tuple[PageCheck, Problem]] = ()
    ran: int = 0  # how many of the task's checks, from the first, have judged the page
    # These come from a preview's X-Robots-Tag, and are false if it sends that with every page.
    on_preview: Sequence[tuple[PageCheck, Problem]] = ()


def check_page(task: PageTask, cached: Callable[..., Host]) -> PageResult:
    sitemap, listing, row, host = task.sitemap, task.listing, task.row, task.host
    address, base = listing.urls[row], sitemap.settings.primary_mirror
    if not task.is_as_listed:
        address = url.origin_of(task.key) + url.split(address)[1]
    response = host.get(address) if host and not task.is_repeat else None
    if not (host and response):
        # With no request to make, the host's rules have been tried, and none of them applies.
        return PageResult(task, ran=0 if sitemap.asks_for_pages else len(task.checks))
    page = ListedPage(
        listing.loc(row),
        listing.entry(row),
        task.key.partition("#")[0],
        [] if row in listing.unknown_links else listing.alternates(row),
        response,
        response.page or Page(),
        base if base and task.key.startswith(base) else url.origin_of(task.key) + "/",
        cached(host),
        task.deployment.is_listed,
    )
    result = _judge(task, page)
    if response.location and (behind := _page_behind(page)):
        more = _judge(task, behind)
        problems = [*result.problems, *more.problems]
        return PageResult(task, page, problems, max(result.ran, more.ran), more.on_preview)
    return result


def _judge(task: PageTask, page: ListedPage) -> PageResult:
    problems, ran, on_preview = [], 0, []
    for check in task.checks:
        rule, scope, _ = check
        own = [(check, problem) for problem in scope.check(page)]
        problems += own
        ran += 1
        if own and scope.hides_others and rule.applies(task.sitemap.settings, page.loc.text):
            break
    if page.html.preview_noindex and ran == len(task.checks):
        marked = page._replace(html=page.html._replace(noindex=page.html.preview_noindex))
        for check in task.checks:
            rule, scope, _ = check
            if rule is NOINDEX:
                on_preview += [(check, problem) for problem in scope.check(marked)]
    has_answered = not (page.response.not_checked or page.response.is_failure)
    return PageResult(task, page, problems, ran if has_answered else 0, on_preview)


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
