"""Write a repaired file beside the old one, and put it in its place by renaming it."""

import gzip
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from shutil import copy2

from ..rules.file_and_xml import ENCODING
from ..scratch import draft_path, remove
from ..xml.document import open_document
from ..xml.source import Source
from .plans import Plan


def write_draft(plan: Plan, path: str, skipped: set[int]) -> bool:
    """Return whether the draft differs from the file. For `skipped`, see `splicing.segments`."""
    text = open_document(plan.sitemap.source).text
    converts = text.codec != "utf-8" and any(ENCODING.id in x.repairable for x in plan.findings)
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


def write_twin(draft: str, twin: str, path: str) -> None:
    """Write to `path` the draft's content, packed as the twin is."""
    _write(path, Source(draft, "").chunks(), Source(twin, "").is_packed())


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


def replace(drafts: dict[str, str]) -> None:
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
            if number == len(drafts):  # nothing can fail after it, so it needs no copy
                os.replace(draft, path)
            else:
                old = copy2(path, draft_path(path, cleanup))
                os.replace(draft, path)
                undo.callback(os.replace, old, path)
        undo.pop_all()
