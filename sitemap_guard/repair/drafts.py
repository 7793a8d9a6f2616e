"""Steps 2 and 4: write each repaired file beside the old one, and later rename it into place."""

import gzip
import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cache, partial
from shutil import copy2
from typing import NamedTuple

from ..engine.findings import Storage
from ..engine.one_file import FileResult, check_file
from ..engine.workers import Workers
from ..errors import reason
from ..rules.file_and_xml import ENCODING
from ..scratch import draft_path, remove
from ..sentences import later, say
from ..xml.document import open_document
from ..xml.source import Source, StopError, digest_of
from .plans import Plan
from .refusals import twin_of


class Draft(NamedTuple):
    name: str  # of the file that it is to replace
    plan: Plan
    path: str
    result: FileResult | None = None  # None if the draft is the same as the file
    skipped: frozenset[int] = frozenset()  # the elements whose edit could not be made
    failure: str | None = None  # why it could not be written or read
    is_rewritten: bool = False  # It is a new file, or keeps little of the old one.

    def has_other_entries(self) -> bool:
        new = self.result and self.result.contents
        planned = self.plan.sitemap.entries + self.plan.growth
        return bool(new and not (new.is_whole and new.entries == planned))


class Drafter:
    """`cleanup` removes the drafts that are not renamed. A dry run keeps them in the scratch."""

    def __init__(self, workers: Workers, cleanup: ExitStack, is_dry: bool) -> None:
        self._workers, self._cleanup, self._is_dry = workers, cleanup, is_dry
        self.scratch = workers.scratch
        self._draft_of = cache(self._new_path)

    def _new_path(self, source: Source) -> str:
        return self.scratch.new_path() if self._is_dry else draft_path(source.path, self._cleanup)

    def write(self, plans: Collection[Plan]) -> list[Draft]:
        """Draft each plan and check the draft. A file's next draft overwrites this one."""
        drafts = [Draft(x.sitemap.name, x, self._draft_of(x.sitemap.source)) for x in plans]
        return self._each(_write_and_read, drafts, [plan.sitemap.source for plan in plans])

    def store(self, chunks: Iterable[bytes], beside: Source) -> str:
        """Write a draft that is packed if `beside` is, and return its path."""
        is_packed = os.path.exists(beside.path) and beside.is_packed()
        _write(path := self._new_path(beside), chunks, is_packed, mode=0o666)
        return path

    def read(self, drafts: list[Draft]) -> list[Draft]:
        """Check the drafts that were stored."""
        return self._each(_read, drafts, [Source(each.path, each.name) for each in drafts])

    def _each(
        self, work: Callable[..., Draft], drafts: list[Draft], sources: list[Source]
    ) -> list[Draft]:
        storage = Storage(self.scratch, room=(4 << 20) // (len(drafts) + 3))
        status = later("Repairing sitemaps: {done:,} of {total:,}")
        return list(self._workers.map(status, partial(work, storage=storage), drafts, sources))

    def rename(
        self, drafts: list[Draft], is_excluded: Callable[[str], bool], digests: dict[str, bytes]
    ) -> None:
        """Put all the drafts in place or none, since links follow pages from file to file.

        A twin goes just before the file that was named, so that after a kill a further run still
        has that file's findings.
        """
        renames = []
        for draft in drafts:
            if twin := kept_twin(draft, is_excluded):
                copy = draft_path(twin, self._cleanup)
                _write(copy, Source(draft.path, "").chunks(), Source(twin, "").is_packed())
                renames.append((twin, copy))
            renames.append((draft.plan.sitemap.source.path, draft.path))
        for draft in drafts:
            path = draft.plan.sitemap.source.path
            digest = digest_of(path) if os.path.lexists(path) else None
            if digest != digests.get(draft.name) and digest != digest_of(draft.path):
                raise OSError(say("{name} changed during the run", name=draft.name))
        _replace(renames)


def kept_twin(draft: Draft, is_excluded: Callable[[str], bool]) -> str | None:
    twin = twin_of(draft.plan.sitemap.source.path)
    return None if twin and is_excluded(twin) else twin


def _write_and_read(draft: Draft, storage: Storage) -> Draft:
    skipped: set[int] = set()
    try:
        if _write_draft(draft.plan, draft.path, skipped):
            draft = _read(draft, storage)
    except (OSError, StopError, UnicodeEncodeError) as error:
        return draft._replace(failure=reason(error))
    return draft._replace(skipped=frozenset(skipped))


def _read(draft: Draft, storage: Storage) -> Draft:
    sitemap = draft.plan.sitemap
    result = check_file(sitemap._replace(source=sitemap.source._replace(draft=draft.path)), storage)
    if result.findings:
        result.findings.source = sitemap.source._replace(draft="")  # as after the rename
    return draft._replace(result=result)


def _write_draft(plan: Plan, path: str, skipped: set[int]) -> bool:
    """Return whether the draft differs from the file. For `skipped`, see `splicing.segments`."""
    text = open_document(plan.sitemap.source).text
    converts = text.codec != "utf-8" and plan.has_repairs_of(ENCODING.id)
    codec, mark = ("utf-8", b"") if converts else (text.codec, text.mark)
    differs = converts

    def chunks() -> Iterator[bytes]:
        nonlocal differs
        yield mark
        parts: list[str] = []
        for kept, old, new in plan.segments(skipped):
            parts += (kept, new)
            differs = differs or old != new
            if not (old or new):  # the end of a piece
                yield "".join(parts).encode(codec)
                parts.clear()

    _write(path, chunks(), plan.sitemap.source.is_packed())
    return differs


def _write(path: str, chunks: Iterable[bytes], packed: bool, mode: int = 0o600) -> None:
    remove(path)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        if packed:
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packer:
                packer.writelines(chunks)
        else:
            file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())


def _replace(renames: list[tuple[str, str]]) -> None:
    """Put each draft in the place of its file, with that file's owner and mode.

    If one cannot be, as when Windows has the file locked, the earlier ones are put back.
    """
    for path, draft in (each for each in renames if os.path.exists(each[0])):
        facts = os.stat(path)
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(draft, facts.st_uid, facts.st_gid)
        os.chmod(draft, stat.S_IMODE(facts.st_mode))
    undo: list[Callable[[], None]] = []
    with ExitStack() as cleanup:
        try:
            for number, (path, draft) in enumerate(renames, 1):
                is_last = number == len(renames)  # Nothing can fail after it, so it needs no copy.
                needs_copy = not is_last and os.path.exists(path)
                old = copy2(path, draft_path(path, cleanup)) if needs_copy else None
                os.replace(draft, path)
                if not is_last:
                    undo.append(partial(os.replace, old, path) if old else partial(remove, path))
        except BaseException:
            # This stops at its first failure, so that an index which stays keeps its new parts.
            for step in reversed(undo):
                step()
            raise
