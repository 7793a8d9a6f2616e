"""Examine files, and remember the outcomes for the rest of the run."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from .. import limits
from ..errors import reason
from ..reading.document import open_document
from ..reading.source import Source
from .examine import Job, Outcome, examine
from .findings import Options
from .rules.schema import NAMESPACES
from .workers import in_workers, worker_count

T = TypeVar("T")
U = TypeVar("U")
Progress = Callable[[str], None]

_ROOM_FOR_TAPES = 4 * limits.MIB
_COST_OF_A_FILE = 20 * limits.KIB


class Glance(NamedTuple):
    """What a file's beginning shows."""

    is_index: bool = False
    may_have_versions: bool = False


class Examiner:
    def __init__(self, options: Options, jobs: int | None, progress: Progress) -> None:
        self.options, self._jobs, self.progress = options, jobs, progress
        self._outcomes: dict[str, tuple[str | None, Outcome | str]] = {}
        self._glances: dict[str, Glance] = {}

    def glance(self, source: Source) -> Glance:
        if source.path not in self._glances:
            self._glances[source.path] = _glance(source)
        return self._glances[source.path]

    def outcomes(self, jobs: list[Job]) -> list[Outcome | str]:
        """For a file that cannot be read, the reason."""
        new = [job for job in jobs if self._recall(job) is None]
        room = _ROOM_FOR_TAPES // (len(self._outcomes) + len(new) + 3)
        tick = partial(_tick, self.progress, new[0].source.name) if len(new) == 1 else None
        task = partial(_examine, options=self.options._replace(room=room), tick=tick)
        for job, outcome in zip(new, self.each("Checking", task, new, new), strict=True):
            self.replace(job, outcome)
        return [self._outcomes[job.source.path][1] for job in jobs]

    def _recall(self, job: Job) -> Outcome | str | None:
        """An index may give a file another mirror than it was first examined with."""
        mirror, outcome = self._outcomes.get(job.source.path, (None, None))
        return outcome if mirror == job.mirror else None

    def replace(self, job: Job, outcome: Outcome | str) -> None:
        self._outcomes[job.source.path] = job.mirror, outcome

    def each(
        self, doing: str, function: Callable[[T], U], tasks: Sequence[T], jobs: list[Job]
    ) -> Iterator[U]:
        """Like `map`, for one task on each job's file."""
        weights = [_weight(job.source) for job in jobs]
        results: Iterator[U] = map(function, tasks)
        if (count := worker_count(self._jobs, weights)) > 1:
            self.options.scratch.folder()  # made now, so that the workers share it
            results = in_workers(function, tasks, weights, count)
        for done, result in enumerate(results, 1):
            self.progress(f"{doing} sitemaps: {done:,} of {len(tasks):,}")
            yield result


def _tick(progress: Progress, name: str, entries: int) -> None:
    progress(f"{entries:,} entries read in {name}")


def _examine(job: Job, options: Options, tick: Callable[[int], None] | None) -> Outcome | str:
    try:
        return examine(job, options, tick)
    except OSError as error:
        path = job.source.path
        if os.path.islink(path) and not os.path.exists(path):
            return f"it is a link to {os.readlink(path)}, which does not exist"
        return reason(error)


def _weight(source: Source) -> int:
    try:
        size = os.path.getsize(source.path)
    except OSError:
        size = 0
    return _COST_OF_A_FILE + size * (15 if source.file_name.endswith(".gz") else 1)


def _glance(source: Source) -> Glance:
    try:
        document = open_document(source)
    except OSError:
        return Glance()  # examining it will say why
    signs = (NAMESPACES["xhtml"], "xhtml:", ":xhtml")
    return Glance(document.root() == "sitemapindex", any(each in document.head for each in signs))
