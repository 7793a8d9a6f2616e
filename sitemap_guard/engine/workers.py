"""Spread tasks over worker processes, where that pays for their start."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from .. import limits
from ..errors import CheckError
from ..reading.source import Source
from ..scratch import Scratch

T = TypeVar("T")
U = TypeVar("U")

Progress = Callable[[str], None]

_WORTH_A_WORKER = 3 * limits.MIB
_CHUNK_BYTES = 2 * limits.MIB
_COST_OF_A_FILE = 20 * limits.KIB


class Workers(NamedTuple):
    scratch: Scratch
    jobs: int | None = 1  # None for as many as pay
    progress: Progress = lambda _: None

    def map(
        self, doing: str, function: Callable[[T], U], tasks: Sequence[T], sources: Sequence[Source]
    ) -> Iterator[U]:
        """Like the built-in `map`, for tasks that each read one of `sources`."""
        weights = list(map(_weight, sources))
        results: Iterator[U] = map(function, tasks)
        if (count := _worker_count(self.jobs, weights)) > 1:
            self.scratch.folder()  # made now, so that the workers share it
            results = _in_workers(function, tasks, weights, count)
        for done, result in enumerate(results, 1):
            self.progress(f"{doing} sitemaps: {done:,} of {len(tasks):,}")
            yield result


def _weight(source: Source) -> int:
    try:
        size = os.path.getsize(source.path)
    except OSError:
        size = 0
    return _COST_OF_A_FILE + size * (15 if source.file_name.endswith(".gz") else 1)


def _worker_count(wanted: int | None, weights: Sequence[int]) -> int:
    """How many processes to use for tasks that each have to read `weights` bytes."""
    if wanted is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        shareable = sum(weights) - max(weights, default=0)
        wanted = min(cores or 1, 1 + shareable // _WORTH_A_WORKER)
    return min(wanted, len(weights), 60)  # Windows allows 61


def _in_workers(
    function: Callable[[T], U], tasks: Sequence[T], weights: Sequence[int], count: int
) -> Iterator[U]:
    """Like `map`. No worker outlives the call, however it ends."""
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    others = set(multiprocessing.active_children())
    chunk = max(1, min(_CHUNK_BYTES * len(tasks) // sum(weights), len(tasks) // (4 * count)))
    try:
        with ProcessPoolExecutor(count, initializer=_serve_parent) as pool:
            try:
                # Python would swallow a Ctrl-C that came in the middle of a fork.
                _hold_signals(True)
                starts = range(0, len(tasks), chunk)
                futures = deque(
                    pool.submit(_all, function, tasks[at : at + chunk]) for at in starts
                )
                _hold_signals(False)
                while futures:
                    yield from futures.popleft().result()
            except BaseException:
                for worker in set(multiprocessing.active_children()) - others:
                    worker.kill()
                _hold_signals(False)
                raise
    except BrokenExecutor:
        raise CheckError(
            "a worker process died, perhaps for lack of memory; try --jobs 1"
        ) from None


def _all(function: Callable[[T], U], tasks: Sequence[T]) -> list[U]:
    return list(map(function, tasks))


def _hold_signals(hold: bool) -> None:
    if hasattr(signal, "pthread_sigmask"):
        how = signal.SIG_BLOCK if hold else signal.SIG_UNBLOCK
        signal.pthread_sigmask(how, (signal.SIGINT, signal.SIGTERM))


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    import multiprocessing
    import threading

    def wait_for_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _hold_signals(False)
    threading.Thread(target=wait_for_parent, daemon=True).start()
