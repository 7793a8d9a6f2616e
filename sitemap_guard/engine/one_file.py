"""Read one file once, and apply every rule that needs no other file."""

import gc
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import NamedTuple

from .. import limits, url
from ..hosts.response import Host
from ..pages.folder import Folder, WebRoot
from ..rules import scopes
from ..rules.needs import Basis
from ..rules.rule import Rule
from ..rules.scopes import Problem
from ..rules.url_spelling import MIRROR_MISMATCH
from ..sentences import say
from ..sites.deployments import built_site
from ..sites.sitemap import Contents, OpenSitemap, Sitemap
from ..xml.batch import Batch, OtherRootError, read_batches
from ..xml.dates import newest
from ..xml.document import FEED_ROOTS, open_document
from ..xml.listing import Listing
from ..xml.mending import PatchKind
from ..xml.schema import MEDIA_URLS
from ..xml.source import LimitError, StopError, unpacks_too_far
from ..xml.url_group import UrlGroup, UrlKind, by_origin
from ..xml.values import OFFSET, WHOLE_FILE, Column, UrlAt, Value
from .checks import Checks, checks_for
from .findings import FileFindings, Storage
from .listings import Lister


class FileResult(NamedTuple):
    contents: Contents
    findings: FileFindings | None


def check_file(
    sitemap: Sitemap, storage: Storage, tick: Callable[[int], None] | None = None
) -> FileResult:
    """`tick` is called now and then with the number of entries read."""
    source, settings = sitemap.source, sitemap.settings
    folder = None
    if not source.is_temporary and settings.trailing_slash != "consistent":
        folder = Folder(settings.site_root or os.path.dirname(os.path.abspath(source.name)))
    document = open_document(source)
    now = time.time()
    built_at = partial(_built_site, settings.site_root, settings.host, now)
    file = OpenSitemap(
        source, settings, sitemap.mirror, document, folder, now, sitemap.online, built_at
    )
    checks = checks_for(sitemap)
    new_check = partial(_FileCheck, file, checks, storage, is_child=sitemap.parent is not None)
    with _collector_paused():
        return read_batches(document, lambda batches: new_check().run(batches, tick))


@lru_cache(maxsize=1)
def _built_site(root: str | None, host: str, _opened_at: float, base: str) -> Host | None:
    """The time is part of the cache's key, so the host's files are read anew for each sitemap."""
    return built_site(WebRoot(base, Folder(root)), host, check_pages=True) if root else None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause garbage collection, which takes a fifth of the time. Elements form no cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@lru_cache(maxsize=256)
def _shared_dict(*items: tuple[str, int]) -> Mapping[str, int]:
    """Share equal counts to save memory, since an index may have 50,000 small files."""
    return dict(items)


class _FileCheck:
    def __init__(self, file: OpenSitemap, checks: Checks, storage: Storage, is_child: bool) -> None:
        self._file, self._checks, self._storage = file, checks, storage
        self._is_child, self._newest_lastmod = is_child, ""
        self._findings = FileFindings(file.source, file.settings, storage)
        self._stateful = [
            (rule, scope.check(), basis) for rule, scope, basis in checks.of(scopes.AcrossBatches)
        ]
        self._lister = Lister()
        self._listings = storage.spill_file()
        self._variants = storage.spill_file()
        self._kind = "unknown"
        self._valid = 0
        self._media: set[str] = set()
        self._has_alternates = self._was_measured = False
        self._first_invalid_byte: int | None = None

    def run(self, batches: Iterator[Batch], tick: Callable[[int], None] | None) -> FileResult:
        document, stop = self._file.document, None
        try:
            if document.is_html():
                return self._not_a_sitemap("html")
            if document.is_blank():
                return self._not_a_sitemap("")
            for batch in batches:
                self._check_batch(batch)
                self._refuse_bomb()
                if tick:
                    tick(self._lister.entries)
        except OtherRootError as error:
            return self._not_a_sitemap(error.root)
        except StopError as error:
            stop = type(error)(*error.args)  # without the traceback, which holds the elements
        except MemoryError:
            stop = LimitError(say("Memory has run out, so the rest is not read"))
        contents = Contents(
            self._kind,
            self._file.source.size() if stop else document.text.bytes_read,
            self._listings,
            entries=self._lister.entries,
            valid=self._valid,
            stop=stop,
            origins=_shared_dict(*self._lister.origins.items()),
            slashed=self._lister.slashed,
            has_alternates=self._has_alternates,
            media=tuple(self._media),
            first_surplus=self._lister.first_surplus,
            first_invalid_byte=self._first_invalid_byte,
            newest_lastmod=self._newest_lastmod,
            variants=self._variants or None,
        )
        for rule, check, basis in self._stateful:
            self._add(rule, basis, check.finish(self._file, contents), WHOLE_FILE)
        return self._finish(contents)

    def _not_a_sitemap(self, root: str) -> FileResult:
        kind = "feed" if root in FEED_ROOTS else "unknown"
        return self._finish(
            Contents(kind, self._file.source.size(), self._listings, other_root=root)
        )

    def _finish(self, contents: Contents) -> FileResult:
        for rule, scope, basis in self._checks.of(scopes.EachFile):
            if scope.of_others == (contents.other_root is not None):
                self._add(rule, basis, scope.check(self._file, contents), WHOLE_FILE)
        has_findings = self._findings.counts or self._findings.ignored
        return FileResult(contents, self._findings if has_findings else None)

    def _refuse_bomb(self) -> None:
        """Stop early if an oversized file unpacks past the limit. Unpacking alone is quick."""
        source, size = self._file.source, self._file.document.text.bytes_read
        is_over = self._lister.first_surplus is not None or size > limits.SITEMAP_BYTES
        if is_over and not self._was_measured:
            self._was_measured = True
            if source.is_packed() and source.size() > limits.STREAM_BYTES:
                raise unpacks_too_far()

    def _add(
        self,
        rule: Rule,
        basis: Basis,
        problems: Iterable[Problem],
        given: Value | Column,
        batch: Batch | None = None,
    ) -> None:
        for problem in problems:
            url_at: UrlAt | None = None
            if batch:
                is_patch = problem.at is not None and problem.at.part == OFFSET
                url_at = batch.url_at_offset if is_patch else batch.url_at
            self._findings.add(rule, basis, problem, given, url_at)

    def _check_batch(self, batch: Batch) -> None:
        file = self._file
        self._kind = batch.kind
        if self._first_invalid_byte is None:
            invalid = (x.offset for x in batch.parsed.patches if x.kind is PatchKind.INVALID_BYTES)
            self._first_invalid_byte = next(invalid, None)
        for rule, check, basis in self._stateful:
            self._add(rule, basis, check.check(batch), WHOLE_FILE, batch)
        for rule, scope, basis in self._checks.of(scopes.EachBatch):
            if scope.only_if is None or scope.only_if(batch):
                self._add(rule, basis, scope.check(batch, file), WHOLE_FILE, batch)
        if self._is_child and "lastmod" in batch.names:
            dates = [*batch.texts("lastmod").values, self._newest_lastmod]
            self._newest_lastmod = newest(dates, file.now)
        self._check_and_store_listing(batch)

    def _check_and_store_listing(self, batch: Batch) -> None:
        """Check the batch's URLs, and keep those that are valid for the site's rules."""
        kind = UrlKind.SITEMAP if batch.kind == "sitemapindex" else UrlKind.PAGE
        locs, alternates = self._check_urls(batch.texts("loc"), kind, batch), []
        if "xhtml:link" in batch.names:
            self._has_alternates = True
            alternates = self._check_urls(batch.links.hrefs, UrlKind.OTHER, batch)
        for name in batch.names.intersection(MEDIA_URLS):
            self._media.add(name)
            self._check_urls(batch.texts(name), UrlKind.OTHER, batch)
        listing = self._lister.listing(batch, locs, alternates)
        if listing.urls:
            self._listings.append(listing.as_row())
            self._valid += len(listing.urls)

    def _check_urls(self, column: Column, kind: UrlKind, batch: Batch) -> list[UrlGroup]:
        """Apply the rules on URLs, and return the URLs that are valid."""
        groups = [urls for each in by_origin(column, kind) if (urls := self._valid_of(each, batch))]
        for urls in groups:
            for rule, scope, basis in self._checks.of(scopes.EachUrlGroup):
                if not scope.invalidates and _applies(scope, urls):
                    self._add(rule, basis, scope.check(urls, self._file), urls.column, batch)
        return groups

    def _valid_of(self, urls: UrlGroup, batch: Batch) -> UrlGroup | None:
        """Apply the checks that can make a URL invalid, and return the URLs that pass them."""
        settings = self._file.settings
        for rule, scope, basis in self._checks.of(scopes.EachUrlGroup):
            if not (scope.invalidates and _applies(scope, urls)):
                continue
            valid = urls.column
            for problem in scope.check(urls, self._file):
                self._add(rule, basis, [problem], urls.column, batch)
                reported = problem.at if isinstance(problem.at, Column) else urls.column
                if settings.ignore.items:
                    reported = reported.where(partial(rule.applies, settings))
                valid = valid.without(reported)
                if rule is MIRROR_MISMATCH and reported:
                    self._keep_variants(UrlGroup(urls.written_origin, reported, urls.kind), batch)
            if not valid:
                return None
            if len(valid) < len(urls.column):
                urls = UrlGroup(urls.written_origin, valid, urls.kind)
        return urls

    def _keep_variants(self, urls: UrlGroup, batch: Batch) -> None:
        """A URL with only a wrong scheme or `www` is not valid, but its page is still checked."""
        file, places = self._file, urls.column.places
        may_ask = urls.kind is UrlKind.PAGE and (file.online or file.settings.site_root)
        if may_ask and url.is_variant(urls.origin, file.mirror or ""):
            entries = batch.entries_of(list(places))
            listing = Listing(places, entries, urls.column.values, urls.keys, len(places), ())
            self._variants.append(listing.as_row())


def _applies(scope: scopes.EachUrlGroup, urls: UrlGroup) -> bool:
    is_wanted = scope.media or urls.kind is not UrlKind.OTHER
    return is_wanted and bool(scope.only_if is None or scope.only_if(urls))
