"""Requests as a polite crawler makes them: a few at a time, with retries and redirects."""

import ssl
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from email.utils import parsedate_to_datetime
from gzip import BadGzipFile, GzipFile
from http.client import HTTPException, HTTPResponse, IncompleteRead
from typing import NamedTuple, TypeVar
from urllib.parse import quote, urljoin

from .. import limits, url
from ..errors import CheckError, reason
from .exchange import Answer, Exchange

__all__ = ["Answer", "Body", "Client", "Route"]

T = TypeVar("T")
U = TypeVar("U")

PARALLEL = 8
RETRIES = 2
LONGEST_WAIT = 60.0
REDIRECTS = 5
REFUSALS = 20
_BROKEN = (OSError, HTTPException, EOFError, BadGzipFile, zlib.error, UnicodeError)


class Body:
    """The body of a 200 answer, with its transport encoding taken off."""

    def __init__(self, response: HTTPResponse) -> None:
        self.headers = response.headers
        self._response = response
        self.is_packed = self.headers.get("Content-Encoding", "").strip().lower() in (
            "gzip",
            "x-gzip",
        )
        self._stream = GzipFile(fileobj=response) if self.is_packed else response

    def read(self, size: int) -> bytes:
        data = self._stream.read1(size)
        if not data and self._response.length:
            raise IncompleteRead(b"", self._response.length)
        return data

    def chunks(self) -> Iterator[bytes]:
        return iter(lambda: self.read(1 << 18), b"")


class Route(NamedTuple):
    """Requests for what is under `mirror` go to `server`. Both end in a slash."""

    mirror: str
    server: str

    def there(self, address: str) -> str:
        return _rebased(address, self.mirror, self.server)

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
    """`named` holds the origins on the command line, which alone may be private addresses."""

    def __init__(self, named: Iterable[str]) -> None:
        self._named = frozenset(named)
        self._tls: ssl.SSLContext | None = None
        self._refusals = 0
        self._last_refusal = ""
        self._lock = threading.Lock()
        self._ended = threading.Event()
        self._exchanges: set[Exchange] = set()

    def each(self, task: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
        """Like `map`, with several tasks under way at once."""
        waiting: list[Future[U]] = []
        with ThreadPoolExecutor(PARALLEL) as pool:
            try:
                for item in items:
                    waiting.append(pool.submit(task, item))
                    if len(waiting) > 16 * PARALLEL:
                        yield waiting.pop(0).result()
                while waiting:
                    yield waiting.pop(0).result()
            finally:
                if waiting:
                    self._ended.set()
                    for exchange in self._exchanges.copy():
                        exchange.cut()
                    pool.shutdown(cancel_futures=True)

    def follow(
        self, address: str, read: Callable[[Body], T], permitted: Iterable[str]
    ) -> Answer[T]:
        """Like `get`, but follows redirects to `permitted` origins and their variants."""
        origins = {*permitted, url.normal_origin(url.origin_of(address))}
        for _ in range(REDIRECTS + 1):
            answer = self.get(address, read)
            if answer.location is None:
                return answer
            address, target = answer.location, url.key(answer.location)
            if not (
                target and any(url.is_variant(url.origin_of(target), each) for each in origins)
            ):
                return Answer(address, answer.status, f"redirects to another site, {address}")
        return Answer(address, answer.status, f"redirects more than {REDIRECTS} times")

    def get(self, address: str, read: Callable[[Body], T]) -> Answer[T]:
        """Request `address`, and try again where that may help."""
        for attempt in range(RETRIES + 1):
            self._stop_if_refused(address)
            answer = self._attempt(address, read)
            if attempt == RETRIES or not (answer.status in (0, 429) or answer.status >= 500):
                break
            self._ended.wait(answer.wait or 0.25 * 2**attempt)
        with self._lock:
            if self._refusals < REFUSALS:
                refused = answer.status in (0, 401, 403, 429, 503)
                self._refusals = self._refusals + 1 if refused else 0
                self._last_refusal = answer.trouble
        self._stop_if_refused(address)
        return answer

    def _stop_if_refused(self, address: str) -> None:
        if self._refusals >= REFUSALS:
            self._ended.set()
            raise CheckError(
                f"{url.origin_of(address)} is refusing the checker: {REFUSALS} requests in a row "
                f"failed (the last {self._last_refusal}). Let the user agent "
                "sitemap-guard through, or try later"
            )
        if self._ended.is_set():
            raise CheckError("the run has ended")

    def _attempt(self, address: str, read: Callable[[Body], T]) -> Answer[T]:
        written, rest = url.split(address)
        origin = url.normal_origin(written)
        target = origin + url.encode(url.rooted(rest.partition("#")[0]))
        exchange = Exchange(origin, origin in self._named, self._context)
        self._exchanges.add(exchange)
        try:
            with exchange, exchange.open(target) as response:
                answer: Answer[T] = Answer(address, response.status)
                if response.status == 200:
                    answer.content = read(Body(response))
                elif 300 <= response.status < 400 and (place := response.headers.get("Location")):
                    with suppress(ValueError):
                        answer.location = urljoin(target, quote(place, _PRINTABLE, "latin-1"))
                answer.wait = _retry_after(response.headers.get("Retry-After", ""))
        except _BROKEN as error:
            answer = Answer(address, 0, f"gives no answer: {reason(_cause(error))}")
        finally:
            self._exchanges.discard(exchange)
        if exchange.was_cut:
            return Answer(address, 0, f"gives no whole answer within {limits.ANSWER_SECONDS:g} s")
        return answer

    def _context(self) -> ssl.SSLContext:
        with self._lock:
            self._tls = self._tls or ssl.create_default_context()
            return self._tls


_PRINTABLE = "".join(map(chr, range(33, 127)))


def _cause(error: BaseException) -> BaseException:
    inner = getattr(error, "reason", None)
    return inner if isinstance(inner, BaseException) else error


def _retry_after(value: str) -> float:
    try:
        seconds = (
            int(value)
            if value.strip().isdigit()
            else parsedate_to_datetime(value).timestamp() - time.time()
        )
    except (ValueError, TypeError, OverflowError):
        return 0
    return min(max(seconds, 0), LONGEST_WAIT)
