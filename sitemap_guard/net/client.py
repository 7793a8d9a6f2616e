"""Requests as a polite crawler makes them: a few at a time, with retries and redirects."""

import ssl
import threading
import time
import zlib
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from itertools import chain
from queue import SimpleQueue
from typing import NamedTuple, TypeVar

from .. import limits, url
from ..errors import CheckError, reason
from ..sentences import later, say
from .credentials import Header, Scrubber
from .exchange import Connection, HttpAnswer
from .pacing import Pace, RefusedError
from .wire import Body, BrokenAnswerError

T = TypeVar("T")
U = TypeVar("U")

_STALLS = later("The server stalls for more than {seconds:g} s")
_TOO_SLOW = later("The server gives no whole answer within {seconds:g} s")


class Route(NamedTuple):
    """Requests for what is under `mirror` go to `server`. Both end in a slash."""

    mirror: str
    server: str

    def there(self, address: str) -> str:
        """Move a URL to the server, even from outside the base path or from a `www` variant."""
        origin, rest = url.split(address)
        home, mirror = url.key(origin), url.origin_of(self.mirror)
        if not (home and url.is_variant(home[:-1], mirror)) or self.server.startswith(home):
            return _rebased(address, self.mirror, self.server) if home == mirror + "/" else address
        moved = _rebased(mirror + url.rooted(rest), self.mirror, self.server)
        return moved if moved.startswith(self.server) else url.origin_of(self.server) + rest

    def back(self, address: str) -> str:
        return _rebased(address, self.server, self.mirror)


def _rebased(address: str, old: str, new: str) -> str:
    origin, rest = url.split(address)
    home = url.key(origin)
    whole = home and home[:-1] + url.rooted(rest)
    if whole and (whole + "/").startswith(old):
        return new + whole[len(old) :]
    return address


class Client:
    """`named` holds the origins on the command line, which alone may be private addresses.

    `credentials` has the headers for each normal origin. `entrances` are URLs that should work,
    such as a home page below the root: they are tried before a site is said to refuse us.
    `secret_urls` are those whose query may hold a token.
    """

    def __init__(
        self,
        named: Iterable[str],
        credentials: Mapping[str, Sequence[Header]] | None = None,
        concurrency: int = limits.CONCURRENCY,
        timeout: float | None = None,
        entrances: Sequence[str] = (),
        secret_urls: Collection[str] = (),
    ) -> None:
        self._named, self._credentials = frozenset(named), credentials or {}
        # Takes the secrets out of a text that is to be shown or stored.
        self.scrub = Scrubber(chain.from_iterable(self._credentials.values()), secret_urls)
        self._concurrency, self._entrances = concurrency, entrances
        self._timeout = timeout or limits.ANSWER_SECONDS
        self._slots = threading.Semaphore(concurrency)
        self._lock = threading.Lock()
        self._tls: ssl.SSLContext | None = None
        self._stopped: CheckError | None = None
        self._paces: dict[str, Pace] = {}
        self._idle: dict[str, list[Connection]] = {}
        self._active: set[Connection] = set()

    def each(self, task: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
        """Like `map`, with several tasks under way at once.

        An error or an interrupt closes the client, and is raised after the results of all tasks
        that had finished. Those may have gaps, so a result should say which item it is for.
        """
        jobs: SimpleQueue[tuple[Future[U], T] | None] = SimpleQueue()
        pending: deque[Future[U]] = deque()
        threads: list[threading.Thread] = []
        try:
            for item in items:
                pending.append(Future())
                jobs.put((pending[-1], item))
                if len(threads) < self._concurrency:
                    # It is a daemon, since nothing can interrupt a thread that looks up a name.
                    work = partial(copy_context().run, _work, task, jobs)  # in this run's language
                    thread = threading.Thread(target=work, daemon=True)
                    thread.start()
                    threads.append(thread)
                if len(pending) > 64 * self._concurrency:
                    yield _first_result(pending)
            while pending:
                yield _first_result(pending)
        except BaseException as error:
            finished = [future for future in pending if not future.cancel() and future.done()]
            self.close()
            if not isinstance(error, GeneratorExit):
                yield from (future.result() for future in finished if not future.exception())
            raise
        finally:
            for _ in threads:
                jobs.put(None)
            deadline = time.monotonic() + 0.5
            for thread in threads:
                thread.join(deadline - time.monotonic())

    def follow(
        self,
        address: str,
        read: Callable[[Body], T],
        permitted: Iterable[str],
        rewrite: Callable[[str], str] = str,
    ) -> HttpAnswer[T]:
        """Like `get`, but follows redirects to `permitted` origins and their variants.

        Each target passes through `rewrite` before it is judged and requested. If that turns it
        back into the URL just requested, the answer is that redirect, with its `location`.
        """
        origins = {*permitted, url.normal_origin_of(address)}
        for _ in range(limits.REDIRECTS + 1):
            answer = self.get(address, read, large=True)
            if answer.location is None:
                return answer
            address = rewrite(answer.location)
            target = url.page_key(address)
            if target != url.page_key(answer.location) and target == url.page_key(answer.address):
                return answer
            origin = url.key(address) and url.normal_origin_of(address)
            if not (origin and any(url.is_variant(origin, each) for each in origins)):
                # A redirect often passes our query on, and with it any token.
                shown = self.scrub(url.mask(url.mask_tokens(address)))
                trouble = say("The server redirects to another site, {target}", target=shown)
                return HttpAnswer(address, answer.status, trouble)
        trouble = say("The server redirects more than {count} times", count=limits.REDIRECTS)
        return HttpAnswer(address, answer.status, trouble)

    def get(
        self, address: str, read: Callable[[Body], T], large: bool = False, also_404: bool = False
    ) -> HttpAnswer[T]:
        """Request `address`, and try again where that may help, so `read` may run more than once.

        The timeout bounds the whole answer, or if it is `large`, only silence and dripping.
        `read` gets the body of a 200, or with `also_404` of a 404 too.
        """
        request = partial(self._request, address, read, large, also_404)
        try:
            return self._pace(url.normal_origin_of(address)).ask(request)
        except RefusedError as error:
            self._stop(error)
            raise

    def close(self) -> None:
        """End every request and connection. Later requests raise a CheckError."""
        self._stop(CheckError("the run has ended"))

    def _stop(self, error: CheckError) -> None:
        with self._lock:
            self._stopped = self._stopped or error
            for pace in self._paces.values():
                pace.stop(self._stopped)
            for connection in self._active:
                connection.cut()
            for connection in chain.from_iterable(self._idle.values()):
                connection.close()

    def _pace(self, origin: str) -> Pace:
        with self._lock:
            if origin not in self._paces:
                entrances = [x for x in self._entrances if url.normal_origin_of(x) == origin]
                probe = partial(self._request, read=lambda _: None, large=False)
                self._paces[origin] = Pace(origin, [*entrances, origin + "/"], probe)
            return self._paces[origin]

    def _request(
        self, address: str, read: Callable[[Body], T], large: bool, also_404: bool = False
    ) -> HttpAnswer[T]:
        try:
            with self._slots, self._connection(url.normal_origin_of(address)) as connection:
                return connection.get(address, read, large, also_404)
        except TimeoutError:
            trouble = say(_STALLS if large else _TOO_SLOW, seconds=self._timeout)
        except BrokenAnswerError as error:
            trouble = str(error)
        except zlib.error:
            trouble = say("The server's answer is not the valid gzip that it claims to be")
        except (OSError, UnicodeError) as error:
            trouble = say("The server gives no answer: {reason}", reason=reason(error))
        return HttpAnswer(address, 0, trouble)

    @contextmanager
    def _connection(self, origin: str) -> Iterator[Connection]:
        with self._lock:
            if self._stopped:
                raise self._stopped
            if idle := self._idle.setdefault(origin, []):
                connection = idle.pop()
            else:
                headers, trusted = self._credentials.get(origin, ()), origin in self._named
                connection = Connection(origin, trusted, headers, self._timeout, self._context)
            self._active.add(connection)
        try:
            yield connection
        except BaseException:
            connection.close()
            raise
        finally:
            with self._lock:
                self._active.remove(connection)
                idle.append(connection)
                if self._stopped:
                    connection.close()

    def _context(self) -> ssl.SSLContext:
        with self._lock:
            self._tls = self._tls or ssl.create_default_context()
            return self._tls


def _work(task: Callable[[T], U], jobs: SimpleQueue[tuple[Future[U], T] | None]) -> None:
    for future, item in iter(jobs.get, None):
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(task(item))
            except BaseException as error:
                future.set_exception(error)


def _first_result(pending: deque[Future[U]]) -> U:
    while not pending[0].done():
        wait([pending[0]], 0.2)  # on Windows, Ctrl-C does not end a wait
    return pending.popleft().result()
