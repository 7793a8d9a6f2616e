"""Steps 2 and 4: write each repaired file beside the old one, and later rename it into place."""

import gzip
import os
import stat
from collections.abc import Collection, Iterable, Iterator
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
from ..sites.site import Project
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

    def has_other_entries(self) -> bool:
        new = self.result and self.result.contents
        return bool(new and not (new.is_whole and new.entries == self.plan.sitemap.entries))


class Drafter:
    """`cleanup` removes the drafts that are not renamed. A dry run keeps them in the scratch."""

    def __init__(self, workers: Workers, cleanup: ExitStack, is_dry: bool) -> None:
        self._workers, self._cleanup = workers, cleanup
        self._draft_of = cache(
            lambda path: workers.scratch.new_path() if is_dry else draft_path(path, cleanup)
        )

    def write(self, plans: Collection[Plan]) -> list[Draft]:
        sources = [plan.sitemap.source for plan in plans]
        tasks = [Draft(x.sitemap.name, x, self._draft_of(x.sitemap.source.path)) for x in plans]
        storage = Storage(self._workers.scratch, room=(4 << 20) // (len(tasks) + 3))
        work = partial(_write_and_read, storage=storage)
        status = later("Repairing sitemaps: {done:,} of {total:,}")
        return list(self._workers.map(status, work, tasks, sources))

    def rename(self, drafts: list[Draft], project: Project, digests: dict[str, bytes]) -> None:
        """Put all the drafts in place or none, since links follow pages from file to file.

        The order lets a further run finish after a kill. A twin goes before the file that was
        named, and links before their pages, so that what is left to do still has its findings.
        """
        twins, files = {}, {}
        for draft in sorted(drafts, key=lambda each: any(each.plan.moves())):
            files[draft.plan.sitemap.source.path] = draft.path
            if twin := kept_twin(draft, project):
                twins[twin] = draft_path(twin, self._cleanup)
                _write(twins[twin], Source(draft.path, "").chunks(), Source(twin, "").is_packed())
        for draft in drafts:
            if digest_of(draft.plan.sitemap.source.path) != digests.get(draft.name):
                raise OSError(say("{name} changed during the run", name=draft.name))
        _replace(twins | files)


def kept_twin(draft: Draft, project: Project) -> str | None:
    twin = twin_of(draft.plan.sitemap.source.path)
    return None if twin and project.is_excluded(twin) else twin


def _write_and_read(draft: Draft, storage: Storage) -> Draft:
    sitemap, skipped, result = draft.plan.sitemap, set[int](), None
    try:
        if _write_draft(draft.plan, draft.path, skipped):
            source = sitemap.source._replace(path=draft.path)
            result = check_file(sitemap._replace(source=source), storage)
    except (OSError, StopError, UnicodeEncodeError) as error:
        return draft._replace(failure=reason(error))
    if result and result.findings:
        result.findings.source = sitemap.source  # where they will be once the draft is renamed
    return draft._replace(result=result, skipped=frozenset(skipped))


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


def _write(path: str, chunks: Iterable[bytes], packed: bool) -> None:
    remove(path)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if packed:
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packer:
                packer.writelines(chunks)
        else:
            file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())


def _replace(drafts: dict[str, str]) -> None:
    """Put each draft in the place of its file, with that file's owner and mode.

    If one cannot be, as when Windows has the file locked, the earlier ones are put back.
    """
    for path, draft in drafts.items():
        facts = os.stat(path)
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(draft, facts.st_uid, facts.st_gid)
        os.chmod(draft, stat.S_IMODE(facts.st_mode))
    with ExitStack() as cleanup, ExitStack() as undo:
        for number, (path, draft) in enumerate(drafts.items(), 1):
            if number == len(drafts):  # Nothing can fail after it, so it needs no copy.
                os.replace(draft, path)
            else:
                old = copy2(path, draft_path(path, cleanup))
                os.replace(draft, path)
                undo.callback(os.replace, old, path)
        undo.pop_all()
