"""Find out what has become of the URLs that are no longer listed: moved, missing or gone."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import filterfalse, islice
from math import ceil
from typing import TYPE_CHECKING

from .. import limits, url
from ..hosts.response import UNDECIDED, Host
from ..rules.site import DROPPED, REMOVED
from ..scratch import SpillList, database
from ..sentences import say
from ..sites.deployments import built_site
from ..sites.site import Deployment, Loss, Project
from ..sites.sitemap import Sitemap
from .comparison import Comparison, Match

if TYPE_CHECKING:
    from sqlite3 import Connection

    from ..hosts.live import Web

_Answer = tuple[str, int | None, list[str]]  # a URL, its status, and its permanent redirects


def with_losses(
    project: Project, comparison: Comparison, web: "Web | None", max_pages: int | None
) -> tuple[Project, list[str]]:
    """Give the project its losses and removed pages, and say what was not checked."""
    deployments = {x.name: each for each in project.deployments for x in each.sitemaps}
    most = min(max_pages or limits.REMOVED_PAGES, limits.REMOVED_PAGES)
    step = ceil(comparison.change.removed / most) if web else 1
    losses, removed_pages, unknown = [], [], 0
    with database() as connection:
        listed = _ListedPages(project, comparison.new_files, connection)
        for urls, match in comparison.removed.items():
            main, gone = match.main, urls.unmatched.total()
            now_invalid = max(0, match.now.invalid() - match.then.invalid())
            loss = Loss(main, comparison.change.against, urls.total, gone, now_invalid)
            may_fail = loss.is_over_limit and DROPPED.is_on(main.settings)
            checks_pages = main.asks_for_pages and REMOVED.is_on(main.settings)
            served = (deployments[x.name] for x in match.now.sitemaps if x.name in deployments)
            answers = SpillList[_Answer](project.scratch)
            if (may_fail or checks_pages) and (host := next(map(_host, served), None)):
                ask, sample = partial(_ask, host, main), islice(urls, 0, None, step)
                for answer in web.client.each(ask, sample) if web else map(ask, sample):
                    answers.append(answer)
                unknown += gone - sum(bool(status) for _, status, _ in answers)
            if checks_pages:
                removed_pages.append((main, (x for x, status, _ in answers if status == 404)))
            if may_fail:
                losses.append(_without_moved(loss, urls, answers, partial(listed.has, match)))
    is_checked = any(each.asks_for_pages for each in project.reported())
    gaps = list(_gaps(unknown, step)) if unknown and is_checked else []
    return project._replace(losses=losses, removed_pages=removed_pages), gaps


def _host(deployment: Deployment) -> Host | None:
    """Most redirects apply only where there is no file, so the folder is always looked into."""
    if deployment.live or not deployment.web_root:
        return deployment.live
    return built_site(deployment.web_root, deployment.sitemaps[0].settings.host, check_pages=True)


def _gaps(unknown: int, step: int) -> Iterator[str]:
    yield say(
        "{count:,} removed {count:URL was|URLs were} not checked for a redirect or a 404, "
        "because {count:its answer is|their answers are} not known.",
        count=unknown,
    )
    if step > 1:
        yield say(
            "Only one removed URL in {step:,} was requested, to spare the server. "
            "The share that has moved was taken from those.",
            step=step,
        )


def _ask(host: Host, main: Sitemap, address: str) -> _Answer:
    """Follow a URL's permanent redirects. Search engines take an immediate refresh for one."""
    key, statuses, targets = url.page_key(address), [], list[str]()
    while len(targets) < limits.REDIRECTS:
        is_ours = main.settings.owns(url.origin_of(key), main.origin)
        response = (host.get(url.from_key(key)) if is_ours else None) or UNDECIDED
        is_unknown = response.is_failure and response.status not in (404, 410)
        statuses.append(None if is_unknown else response.status)
        target = response.redirect_target(key)
        if target is None or response.status not in (200, 301, 308):
            break
        targets.append(key := url.page_key(target))
    return address, statuses[0], [url.from_key(each) for each in targets]


def _without_moved(
    loss: Loss, removed: Iterable[str], answers: Iterable[_Answer], is_listed: Callable[[str], bool]
) -> Loss:
    """Leave out the URLs whose pages are still listed, under a new spelling or by a redirect."""
    unlisted = filterfalse(is_listed, removed)
    first = next(unlisted, "")
    gone = bool(first) + sum(1 for _ in unlisted)
    asked, moved, example = 0, 0, ""
    for address, _, targets in answers:
        if not is_listed(address):
            asked += 1
            if any(map(is_listed, targets)):
                moved += 1
            else:
                example = example or address
    if moved:  # If only a sample was asked, the others are taken to have moved in the same share.
        gone -= gone * moved // asked
    return loss._replace(gone=gone, example=example or first)


class _ListedPages:
    """The pages that are listed now, however their URLs are spelled. They are read at first use."""

    def __init__(self, project: Project, new_files: set[str], connection: "Connection") -> None:
        self._files = [(site, each) for site in project.sites for each in site.distinct_urlsets()]
        self._new_files, self._connection = new_files, connection

    @cached_property
    def _table(self) -> "Connection":
        rows = (
            (hash(url.one_page(key)), number)
            for number, (_, sitemap) in enumerate(self._files)
            for listing in sitemap.listings()
            for key in listing.keys
        )
        self._connection.execute("CREATE TABLE listed (page, file)")
        self._connection.executemany("INSERT INTO listed VALUES (?, ?)", rows)
        self._connection.execute("CREATE INDEX by_page ON listed (page, file)")
        return self._connection

    def has(self, match: Match, address: str) -> bool:
        [key] = match.main.on_mirror([url.comparable(address)])
        rows = self._table.execute(
            "SELECT file FROM listed WHERE page = ?", [hash(url.one_page(key))]
        )
        files = (self._files[number] for (number,) in rows)
        return any(
            match.is_gone or site is match.now or x.name in self._new_files for site, x in files
        )
