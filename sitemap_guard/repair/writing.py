"""Write a repaired file beside the old one, check it, and only then put it in its place."""

import gzip
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import NamedTuple

from ..catalog import RULES
from ..checking.examine import Job, Outcome, examine
from ..checking.findings import Options
from ..errors import reason
from ..reading.document import open_document
from ..reading.source import Source, StopError
from ..rules.context import level_of
from ..rules.document import ENCODING
from ..rules.rule import ERROR
from .splicing import segments


class Task(NamedTuple):
    job: Job
    before: Outcome
    twin: str | None  # the path of an identical file, to be kept so
    followed: frozenset[str]
    options: Options
    dry: bool


class Result(NamedTuple):
    after: Outcome | None = None
    refusal: str | None = None
    failed: bool = False  # the refusal is the machine's, not ours


def repair(task: Task) -> Result:
    try:
        with ExitStack() as cleanup:
            return _repair(task, cleanup)
    except UnicodeEncodeError:
        return Result(refusal="it holds bytes that are not valid in its encoding")
    except (OSError, StopError) as error:
        return Result(refusal=reason(error), failed=True)


def _repair(task: Task, cleanup: ExitStack) -> Result:
    source, twin = task.job.source, task.twin
    if twin and os.path.islink(twin):
        return Result(refusal=f"its twin {os.path.basename(twin)} is a link")
    draft = source._replace(path=_draft_path(source.path, task, cleanup))
    changes = [0]
    _write(draft.path, _repaired_bytes(task, changes), source.is_packed())
    if not changes[0]:
        return Result(
            refusal="its faulty values are split by comments or the like; edit them by hand"
        )
    after = examine(task.job._replace(source=draft), task.options._replace(repairing=False))
    if refusal := _harm(task, after):
        return Result(refusal=refusal)
    if task.dry:
        return Result(after)
    drafts = {source.path: draft.path}
    if twin:
        drafts[twin] = _draft_path(twin, task, cleanup)
        _write(drafts[twin], draft.chunks(), Source(twin, "").is_packed())
    if os.stat(source.path).st_mtime_ns != task.before.modified:
        return Result(refusal="it changed while it was being checked", failed=True)
    for path, new in drafts.items():
        _copy_ownership(path, new)
    for path, new in drafts.items():
        os.replace(new, path)
    return Result(after)


def _draft_path(path: str, task: Task, cleanup: ExitStack) -> str:
    """Hidden, and not named like a sitemap, in case a kill leaves it behind."""
    name = f".sitemap-guard-{os.urandom(6).hex()}.tmp"
    draft = (
        task.options.scratch.new_path() if task.dry else os.path.join(os.path.dirname(path), name)
    )
    cleanup.callback(_remove, draft)
    return draft


def _remove(path: str) -> None:
    with suppress(OSError):
        os.remove(path)


def _repaired_bytes(task: Task, changes: list[int]) -> Iterator[bytes]:
    document, findings = open_document(task.job.source), task.before.findings
    codec, mark = document.text.codec, document.text.mark
    if ENCODING.id in findings.repairable and codec != "utf-8":
        codec, mark = "utf-8", b""
        changes[0] += 1
    yield mark
    parts: list[str] = []
    for kept, old, new in segments(document, findings, task.followed):
        parts += (kept, new)
        changes[0] += old != new
        if not (old or new):  # the end of a piece
            yield "".join(parts).encode(codec)
            parts.clear()


def _write(path: str, chunks: Iterable[bytes], packed: bool) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if packed:
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packer:
                packer.writelines(chunks)
        else:
            file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())


def _harm(task: Task, after: Outcome) -> str | None:
    if not after.whole or after.entries != task.before.entries:
        return "the repaired file would not have the same entries"
    for rule, count in after.findings.counts.items():
        if (
            count > task.before.findings.counts.get(rule, 0)
            and level_of(RULES[rule], task.job.settings) == ERROR
        ):
            return f"the repaired file would have a new error, {rule}"
    return None


def _copy_ownership(original: str, new: str) -> None:
    facts = os.stat(original)
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(new, facts.st_uid, facts.st_gid)
    os.chmod(new, stat.S_IMODE(facts.st_mode))
