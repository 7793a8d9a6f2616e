"""Go through the listed pages: choose whom to ask for each, and collect what the rules say."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from hashlib import blake2b
from heapq import nsmallest
from itertools import chain, groupby
from typing import TYPE_CHECKING

from .. import limits, url
from ..hosts.cache import CachedHost
from ..hosts.response import Host, Response
from ..paths import as_text, relative
from ..rules.pages import FALLBACK, MAY_REDIRECT, MISSING, NOINDEX, NOT_CANONICAL, REDIRECT
from ..rules.rule import Rule
from ..rules.scopes import EachPage, Problem
from ..sentences import later, say
from ..sites.site import Deployment, ListedPage
from ..sites.sitemap import Sitemap
from .checks import checks_for
from .findings import SiteFindings
from .html_alternates import HtmlAlternates
from .one_page import PageCheck, PageResult, PageTask, check_page
from .page_counts import IGNORED, NOT_SAMPLED, NOT_VALID, OTHER_ORIGIN, Unchecked, why_not_opened
from .record import Record
from .workers import Progress

if TYPE_CHECKING:
    from ..hosts.live import Web

_File = tuple[Sitemap, Deployment]
_Sample = dict[str, bytes]  # by a sitemap's name, the highest hash of a URL that is requested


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
    sample = _sample(files, max_pages) if web and max_pages is not None else None
    results = _results(chain.from_iterable(_tasks(file, sample) for file in files), web)
    findings = _PageFindings(found, sums_up=True)
    total, start = sum(sitemap.entries for sitemap, _ in files), time.monotonic()
    done = 0
    try:
        for done, result in enumerate(_recorded(results, found.record), 1):
            if web or done % 100 == 0:
                progress(_progress(done, total, time.monotonic() - start))
            findings.add(result)
            task, page = result.task, result.page
            is_read = page and page.response.status == 200 and page.response.page
            if page and is_read and task.is_as_listed and page.html.is_indexable(page.key):
                alternates.add(task.sitemap, page)
    finally:
        if done:
            sentence = later("It stopped after {done:,} of {total:,} pages.")
            found.reached = say(sentence, done=done, total=total)
    findings.finish(files)


def check_suggested_pages(file: _File, found: SiteFindings, web: "Web | None") -> None:
    """Give each entry its own findings, even a repeated one, and count none of them."""
    findings = _PageFindings(found, sums_up=False)
    for result in _results((x._replace(is_repeat=False) for x in _tasks(file, None)), web):
        findings.add(result)
    findings.finish([file])


def _tasks(file: _File, sample: _Sample | None) -> Iterator[PageTask]:
    """Make a task for each entry that names a page. The live site overrules the built one.

    To keep memory flat, only as many URLs are remembered as one file may hold. `listing.repeats`
    cannot serve here, because it also has "/a" after "/a/", which may be another page.
    """
    sitemap, deployment = file
    seen: set[int] = set()
    checks = sorted(checks_for(sitemap).of(EachPage), key=lambda check: not check[1].hides_others)
    for listing in sitemap.listings_of_pages():
        for row, key in enumerate(sitemap.on_mirror(listing.keys)):
            host: Host | None = deployment.built
            why_not = None
            if sitemap.online and deployment.live:
                if not sitemap.settings.owns(url.origin_of(key), sitemap.mirror):
                    why_not = NOT_VALID
                elif not any(x.applies(sitemap.settings, listing.urls[row]) for x, *_ in checks):
                    why_not = IGNORED
                elif sample is not None and _hash(key) > sample.get(sitemap.name, b""):
                    why_not = NOT_SAMPLED
                else:
                    host = deployment.live
            is_repeat = hash(key) in seen
            yield PageTask(sitemap, deployment, checks, listing, row, key, is_repeat, host, why_not)
            if len(seen) < limits.SITEMAP_ENTRIES:
                seen.add(hash(key))


def _sample(files: list[_File], most: int) -> _Sample | None:
    """Choose the pages for `--max-pages` by a stable hash of the URL, and from every sitemap.

    A fixed stride could miss one of two languages that alternate. With a hash, the sample also
    stays much the same when pages are added. There is no sample if all the pages fit.
    """

    def keys_of(file: _File) -> Iterator[str]:
        return (x.key for x in _tasks(file, None) if not (x.is_repeat or x.why_not_requested))

    sizes = [(file[0], file, size) for file in files if (size := sum(1 for _ in keys_of(file)))]
    if sum(size for *_, size in sizes) <= most:
        return None
    # Each sitemap gets one page, as far as they go, and the rest are shared out by size.
    sizes = sorted(sizes, key=lambda each: _hash(each[0].key or each[0].name))[:most]
    spare, others = most - len(sizes), sum(size - 1 for *_, size in sizes)
    sample = {}
    for sitemap, file, size in sizes:
        share = spare * (size - 1) // others if others else 0
        spare, others = spare - share, others - (size - 1)
        sample[sitemap.name] = nsmallest(1 + share, map(_hash, keys_of(file)))[-1]
    return sample


def _hash(key: str) -> bytes:
    """The origin is left out, so that a site gets the same sample wherever it is served."""
    _, rest = url.split(key)
    return blake2b(rest.encode(errors="surrogateescape"), digest_size=8).digest()


def _results(tasks: Iterator[PageTask], web: "Web | None") -> Iterator[PageResult]:
    check = partial(check_page, cached=cache(CachedHost))
    return _once_let_in(web.client.each(check, tasks)) if web else map(check, tasks)


def _once_let_in(results: Iterator[PageResult]) -> Iterator[PageResult]:
    """Delay the first results until a page is not refused: the site may be blocking the run."""
    from ..net.pacing import REFUSALS, REFUSED

    held = []
    for result in results:
        held.append(result)
        if len(held) > 5 * REFUSALS or (result.page and result.page.response.status not in REFUSED):
            break
    yield from held
    yield from results


class _PageFindings:
    """With `sums_up`, a rule that has a summary gives each file one finding, with a count."""

    def __init__(self, found: SiteFindings, sums_up: bool) -> None:
        self._found, self._on_preview, self._sums_up = found, found.apart(), sums_up
        # These two are by the sitemap's name and the rule's id.
        self._firsts: dict[tuple[str, str], tuple[PageCheck, ListedPage, Problem]] = {}
        self._counts: Counter[tuple[str, str]] = Counter()

    def add(self, result: PageResult) -> None:
        sitemap, page = result.task.sitemap, result.page
        if page is None:
            return
        if (cause := page.response.passed_over_noindex) and NOINDEX.applies(
            sitemap.settings, page.loc.text
        ):
            sentence = later(
                "The noindex in {file} on line {line} was not checked, because it is not certain "
                "that the host sends it. Check the live site with --online."
            )
            self._found.skip(say(sentence, file=as_text(relative(cause.path)), line=cause.line))
        for (rule, _, basis), problem in result.on_preview:
            self._on_preview.of(sitemap).add(rule, basis, problem, page.loc)
        for check, problem in result.problems:
            rule, scope, basis = check
            if not (
                scope.summary and self._sums_up and rule.applies(sitemap.settings, page.loc.text)
            ):
                self._found.of(sitemap).add(rule, basis, problem, page.loc)
            else:
                at = page.entry if problem.at == page.entry else page.loc
                first = problem._replace(at=at._replace(url=""), file=sitemap)
                self._firsts.setdefault((sitemap.name, rule.id), (check, page, first))
                self._counts[sitemap.name, rule.id] += 1

    def finish(self, files: list[_File]) -> None:
        for group, ((rule, scope, basis), page, first) in self._firsts.items():
            assert scope.summary
            count = self._counts[group]
            message = scope.summary(page, count)
            self._found.add(rule, basis, [first._replace(message=message, url_count=count)])
        for sitemap, deployment in files:
            if sitemap.name in self._on_preview.by_name and _marks_only_some_pages(deployment):
                self._found.confirmed.append(self._on_preview.of(sitemap))


def _marks_only_some_pages(deployment: Deployment) -> bool:
    """Whether a preview sends any page without `noindex`. The home page is tried last."""
    from ..hosts.preview import Preview

    preview, top = deployment.live, deployment.sitemaps[0]
    assert isinstance(preview, Preview)
    address = home = top.settings.primary_mirror or f"{top.mirror}/"
    for _ in range(limits.REDIRECTS):  # The home page may redirect, as to a language's folder.
        if preview.has_page_without_noindex or not address.startswith(home):
            break
        response = preview.get(url.from_key(address))
        address = url.comparable(response.location) if response and response.location else ""
    return preview.has_page_without_noindex


def _recorded(results: Iterator[PageResult], record: Record) -> Iterator[PageResult]:
    """Record each entry as it passes. A repeated URL counts as its first entry did."""
    for _, in_file in groupby(results, key=lambda result: result.task.sitemap.name):
        unchecked: dict[int, Unchecked] = {}
        for result in in_file:
            task = result.task
            if task.is_repeat:
                why = unchecked.get(hash(task.key))
            else:
                why = _why_unchecked(result)
                _record_passed_over(result, record)
            if why and len(unchecked) < limits.SITEMAP_ENTRIES:
                unchecked[hash(task.key)] = why
            record.pages.add(task.sitemap, why)
            yield result


def _record_passed_over(result: PageResult, record: Record) -> None:
    task, problems, ran = result.task, result.problems, result.ran
    unsure = [rule for rule, *_ in task.checks[ran:]]
    if result.page:
        unsure += _left_open_by(result.page.response)
    if unsure:
        reported = {rule.id for (rule, *_), _ in problems}
        if rules := [rule.id for rule in unsure if rule.id not in reported]:
            record.passed_over.append((task.listing.keys[task.row], rules))
    if not ran:
        record.partly_answered.add(task.sitemap.name)


def _left_open_by(response: Response) -> Iterator[Rule]:
    """Yield the rules that saw the page's file, but not all that the host may do before it."""
    if response.code_may_answer_first:
        yield from (MISSING, FALLBACK, REDIRECT, MAY_REDIRECT)
    if response.may_hide_headers:
        yield from (NOINDEX, NOT_CANONICAL)
    elif response.passed_over_noindex:
        yield NOINDEX


def _why_unchecked(result: PageResult) -> Unchecked | None:
    task, response = result.task, result.page and result.page.response
    if response and response.not_checked:
        return Unchecked(response.not_checked, response.cause, is_from_host=True)
    if response and response.status is not None:
        return None
    if task.why_not_requested:
        is_by_choice = task.why_not_requested in (IGNORED, NOT_SAMPLED)
        return Unchecked(say(task.why_not_requested), is_by_choice=is_by_choice)
    if not task.sitemap.settings.opens_pages:
        return Unchecked(why_not_opened(task.sitemap))
    is_elsewhere = url.origin_of(task.key) != task.sitemap.origin
    return Unchecked(say(OTHER_ORIGIN if is_elsewhere else NOT_VALID))


def _progress(done: int, total: int, seconds: float) -> str:
    rate = done / max(seconds, 0.001)
    minutes, rest = divmod(round(max(0, total - done) / rate), 60)
    return say(
        "Checking pages: {done:,} of {total:,}, {rate:,.1f} a second, {time} left",
        done=done,
        total=total,
        rate=rate,
        time=f"{minutes}:{rest:02}",
    )
