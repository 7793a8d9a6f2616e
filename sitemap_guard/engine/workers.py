"""Spread tasks over worker processes, if there is enough work to be worth their start-up."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from .. import limits
from ..errors import CheckError
from ..scratch import Scratch
from ..sentences import language, say, speaking
from ..xml.source import Source

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
U = TypeVar("U")

Progress = Callable[[str], None]

_WORTH_A_WORKER = 3 * limits.MIB
_CHUNK_BYTES = 2 * limits.MIB
_COST_OF_A_FILE = 20 * limits.KIB


class Workers(NamedTuple):
    scratch: Scratch
    jobs: int | None = 1  # None starts as many workers as are worth their start-up
    progress: Progress = lambda _: None

    def map(
        self, status: str, function: Callable[[T], U], tasks: Sequence[T], sources: Sequence[Source]
    ) -> Iterator[U]:
        """Like the built-in `map`, for tasks that each read one of `sources`.

        `status` is the sentence that shows the progress, with `done` and `total` in it.
        """
        weights = list(map(_weight, sources))
        results: Generator[U, None, None] = (function(task) for task in tasks)
        if (count := _worker_count(self.jobs, weights)) > 1:
            self.scratch.folder()  # made now, so that the workers share it
            results = _in_workers(function, tasks, weights, count)
        with closing(results):
            for done, result in enumerate(results, 1):
                self.progress(say(status, done=done, total=len(tasks)))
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
) -> Generator[U, None, None]:
    """Like `map`. No worker outlives the call, however it ends.

    Each worker has a pipe of its own, and only this thread reads them. So a worker can be killed at
    any moment. The standard pools wait for ever if one dies while it is sending a result.
    """
    from multiprocessing import Pipe, Process, get_start_method, resource_tracker

    size = max(1, min(_CHUNK_BYTES * len(tasks) // sum(weights), len(tasks) // (4 * count)))
    chunks = [tasks[start : start + size] for start in range(0, len(tasks), size)]
    workers: dict[Connection, Process] = {}
    if os.name == "posix" and get_start_method() != "fork":
        resource_tracker.ensure_running()  # starting it later would release the held signals
    try:
        with _signals_held():  # Python would swallow a Ctrl-C that came in the middle of a fork
            for _ in range(count):
                ours, theirs = Pipe()
                worker = Process(target=_work, args=(function, theirs, language()), daemon=True)
                with theirs:  # closed here, so that the pipe ends when the worker does
                    worker.start()
                workers[ours] = worker
        for outcome in _outcomes(chunks, list(workers)):
            if isinstance(outcome, Exception):
                raise outcome
            yield from outcome
    finally:
        with _signals_held():
            for pipe, worker in workers.items():
                worker.kill()
                worker.join()
                pipe.close()


def _outcomes(chunks: Sequence[object], idle: list[Any]) -> Iterator[Any]:
    """Give each idle worker the next chunk, and yield what comes back in the chunks' order."""
    from multiprocessing.connection import wait

    unsent = deque(enumerate(chunks))
    busy: dict[Any, int] = {}  # the number of the chunk that was sent down each pipe
    received: dict[int, object] = {}
    try:
        for wanted in range(len(chunks)):
            while wanted not in received:
                while idle and unsent:
                    pipe, (number, chunk) = idle.pop(), unsent.popleft()
                    pipe.send(chunk)
                    busy[pipe] = number
                ready: list[Any] = wait(busy)
                for pipe in ready:
                    received[busy.pop(pipe)] = pipe.recv()
                    idle.append(pipe)
            yield received.pop(wanted)
    except (EOFError, OSError):
        raise CheckError(
            "a worker process died, perhaps for lack of memory; try --jobs 1"
        ) from None


def _work(function: Callable[[T], U], pipe: "Connection", code: str) -> None:
    """Answer each chunk of tasks with its results, or with the exception that stopped it."""
    _follow_parent()
    with speaking(code), suppress(EOFError, OSError):  # the parent has gone
        while chunk := pipe.recv():
            try:
                pipe.send(list(map(function, chunk)))
            except Exception as error:
                pipe.send(error)


@contextmanager
def _signals_held() -> Iterator[None]:
    _hold_signals(True)
    try:
        yield
    finally:
        _hold_signals(False)


def _hold_signals(hold: bool) -> None:
    if hasattr(signal, "pthread_sigmask"):
        how = signal.SIG_BLOCK if hold else signal.SIG_UNBLOCK
        signal.pthread_sigmask(how, (signal.SIGINT, signal.SIGTERM))


def _follow_parent() -> None:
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
