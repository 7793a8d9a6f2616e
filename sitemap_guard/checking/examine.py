"""Read one file once, and apply every rule that needs no other file."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from .. import limits
from ..model.settings import Settings
from ..reading.document import SITEMAP_ROOTS, Document, open_document
from ..reading.entries import Parsed, UndeclaredPrefixError, parse
from ..reading.source import Source, StopError, digest_of, over_limit, unpacks_too_far
from ..scratch import SpillFile
from .findings import FileFindings, Options
from .handover import with_engine_findings
from .rules import characters, hreflang, listing, media, structure, urls, values
from .rules import document as whole_file
from .rules.batch import Batch
from .rules.context import File
from .rules.layout import Layouts
from .rules.namespaces import Namespaces, check_undeclared, split_tag
from .rules.rule import OFFSET, Fault

CHECKS = (characters.check, structure.check, urls.check, values.check, media.check, hreflang.check)
FINAL_CHECKS = (structure.finish, values.finish)


class Job(NamedTuple):
    source: Source
    settings: Settings
    mirror: str | None
    list_surplus: bool  # the ledger also needs the entries past the 50,000th


class Outcome(NamedTuple):
    kind: str  # urlset, sitemapindex, text, feed or unknown
    entries: int
    size: int
    whole: bool  # every entry was read
    findings: FileFindings
    ledger: SpillFile  # of `Listing`s
    listed: int  # the rows in the ledger
    origin: str | None  # the mirror, or else the commonest
    origins: tuple[str, ...]
    slashes: tuple[int, int]  # paths with and without a final slash
    has_versions: bool
    has_invalid_bytes: bool
    links: (
        SpillFile | None
    )  # for a repair: the ordinal and href of every link to a language version
    digest: bytes  # for a repair: of the file's bytes, before they were read


def examine(job: Job, options: Options, tick: Callable[[int], None] | None = None) -> Outcome:
    """`tick` is called now and then with the number of entries read."""
    with _collector_paused():
        try:
            return _Examination(job, options, None).outcome(tick)
        except UndeclaredPrefixError as error:
            prefixes = error.prefixes
        return _Examination(job, options, prefixes).outcome(tick)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Elements form no cycles, and looking for some would take a fifth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _NotASitemapError(Exception):
    pass


class _Examination:
    def __init__(self, job: Job, options: Options, undeclared: frozenset[str] | None) -> None:
        self._job, self._undeclared, self._options = job, undeclared, options
        self._digest = digest_of(job.source.path) if options.repairing else b""
        self._links = options.tape() if options.repairing else None
        self._document = open_document(job.source)
        self._file = File(job.source, job.settings, job.mirror)
        self._findings = FileFindings(job.source, job.settings, options)
        self._ledger = options.tape()
        self._listed = 0
        self._begun = False

    def outcome(self, tick: Callable[[int], None] | None) -> Outcome:
        file, document, source = self._file, self._document, self._job.source
        try:
            self._read(document, tick)
        except _NotASitemapError as error:
            self._add(error.args)
            size = source.size()
        except (StopError, MemoryError) as error:
            stop = error if isinstance(error, StopError) else over_limit("Memory has run out")
            self._begin()
            self._add([whole_file.stop_fault(stop)])
            self._finish(size := source.size())
        else:
            file.whole = True
            self._finish(size := document.text.bytes_read)
        return Outcome(
            file.kind,
            file.entries,
            size,
            file.whole,
            with_engine_findings(self._findings, self._job.mirror, self._options),
            self._ledger,
            self._listed,
            listing.main_origin(file),
            tuple(file.origins),
            (file.tally["slashed"], file.tally["unslashed"]),
            bool(file.tally["versions"]),
            bool(file.tally["invalid bytes"]),
            self._links,
            self._digest,
        )

    def _add(self, faults: Iterable[Fault], first: int = 0) -> None:
        for fault in faults:
            self._findings.add(fault, first)

    def _read(self, document: Document, tick: Callable[[int], None] | None) -> None:
        file = self._file
        if document.is_blank():
            raise _NotASitemapError(whole_file.EMPTY.says("The file is empty").on_file())
        if document.is_html():
            raise _NotASitemapError(whole_file.not_a_sitemap(document, None))
        for run in parse(document, self._undeclared):
            if not self._begun:
                self._enter(run)
            self._check(run)
            if tick:
                tick(file.entries)
            oversize = (
                file.entries > limits.SITEMAP_ENTRIES
                or document.text.bytes_read > limits.SITEMAP_BYTES
            )
            if oversize and file.once("measured"):
                _refuse_bomb(self._job.source)

    def _enter(self, run: Parsed) -> None:
        root = split_tag(run.root.tag)[1]
        if root not in SITEMAP_ROOTS:
            fault = whole_file.not_a_sitemap(self._document, root)
            self._file.kind = "feed" if fault.verdict.rule is whole_file.ROOT_FEED else "unknown"
            raise _NotASitemapError(fault)
        self._file.kind = "text" if self._document.is_text else root
        self._namespaces = Namespaces(run.root.tag)
        self._layouts = Layouts(root, self._namespaces)
        self._begin()

    def _begin(self) -> None:
        if self._begun:
            return
        self._begun = True
        for fault in whole_file.check_encoding(self._document):
            self._file.once(fault.verdict.rule.id)
            self._add([fault])
        if not self._document.is_text:
            self._add(whole_file.check_beginning(self._document))

    def _check(self, run: Parsed) -> None:
        file, add = self._file, self._findings.add
        if self._namespaces.learn(run.declarations, file):
            self._layouts.forget()
        batch = Batch(run, file, self._layouts)
        if file.kind != "text":
            self._add(self._namespaces.check(run, file), run.first)
        if self._undeclared:
            self._add(check_undeclared(run, file), run.first)
        rows, duplicates = listing.compare(batch)
        for faults in ([duplicates], *(check(batch) for check in CHECKS)):
            for fault in faults:
                add(
                    fault,
                    run.first,
                    batch.url_at_offset if fault.cells.part == OFFSET else batch.url_at,
                )
        if rows.urls and (rows.compared or self._job.list_surplus):
            self._ledger.append(tuple(rows))
            self._listed += len(rows.urls)
            file.tally["versions"] += len(rows.link_rows)
        if self._links is not None and "xhtml:link" in batch.names:
            self._links.append([(run.first + place, href) for place, href in batch.links[1]])
        file.entries += len(batch.entries)
        if batch.stop:
            raise batch.stop

    def _finish(self, size: int) -> None:
        self._add(whole_file.check_bytes(self._job.source, size))
        for finish in FINAL_CHECKS:
            self._add(finish(self._file))
        for rows, fault in listing.mixed_origins(self._file, self._ledger):
            self._findings.add(fault, rows.first, rows.url_at)


def _refuse_bomb(source: Source) -> None:
    """Unpacking is a hundred times as fast as checking, so look ahead for the limit."""
    if source.is_packed() and source.size() > limits.STREAM_BYTES:
        raise unpacks_too_far()
