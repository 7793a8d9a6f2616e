"""One request and its answer, on a connection that is kept alive. No other module has a socket."""

import math
import socket
import ssl
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from gzip import GzipFile
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection, IncompleteRead
from io import BufferedReader, RawIOBase
from string import punctuation
from types import SimpleNamespace
from typing import Any, Generic, TypeVar
from urllib.parse import quote, urljoin
from urllib.request import getproxies, proxy_bypass

from .. import limits, url
from ..errors import CheckError
from ..version import VERSION
from .credentials import Header, basic_authentication

T = TypeVar("T")

LONGEST_WAIT = 60.0
SLOWEST_BYTES_A_SECOND = 1000
_TIMEOUT_DRIFT = 0.05  # seconds
_HEADERS = {"User-Agent": f"sitemap-guard/{VERSION}", "Accept": "*/*", "Accept-Encoding": "gzip"}


class HttpAnswer(Generic[T]):
    """`status` is 0 when no answer came, and `content` is there only if the body was read."""

    def __init__(self, address: str, status: int = 0, trouble: str = "") -> None:
        self.address, self.status = address, status
        self.trouble = trouble or f"answers {status}"
        self.location: str | None = None
        self.content: T | None = None
        self.unknown_encoding: str | None = None  # then `content` comes from the headers alone
        self.wait = 0.0  # seconds, by Retry-After


class Body:
    """The body of an answer, unpacked. In an encoding that we do not know, it is empty."""

    def __init__(self, response: HTTPResponse, arrived: Callable[[int], None]) -> None:
        self.headers = response.headers
        self._response, self._arrived = response, arrived
        encoding = self.headers.get("Content-Encoding", "").strip().lower()
        self.is_packed = encoding in ("gzip", "x-gzip")
        # Crawlers pass over a value that is no compression at all, such as "none" or "utf-8".
        is_plain = encoding in ("", "identity", "none", "utf-8")
        self.unknown_encoding = None if self.is_packed or is_plain else encoding
        arriving: Any = SimpleNamespace(read=response.read1)  # `read` would wait for a full block
        self._stream = GzipFile(fileobj=arriving) if self.is_packed else response

    def read(self, size: int) -> bytes:
        if self.unknown_encoding or not size:
            return b""
        data = self._stream.read1(size)
        if not data and self._response.length:
            raise IncompleteRead(b"", self._response.length)
        self._arrived(len(data))
        return data

    def chunks(self) -> Iterator[bytes]:
        return iter(lambda: self.read(1 << 18), b"")


class _Incoming(RawIOBase):
    """A socket's bytes up to a deadline. The socket's own timeout starts anew with every byte."""

    def __init__(self, source: socket.socket, seconds_left: Callable[[], float]) -> None:
        self._socket, self._seconds_left = source, seconds_left
        self._file = source.makefile("rb", 0)  # holds the socket open for a last answer

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        seconds = self._seconds_left()
        # Setting it is a system call, and a page may come in hundreds of reads.
        if abs(seconds - (self._socket.gettimeout() or math.inf)) > _TIMEOUT_DRIFT:
            self._socket.settimeout(seconds)
        return self._file.readinto(buffer)

    def close(self) -> None:
        self._file.close()
        super().close()


class _Response(HTTPResponse):
    def _read_status(self) -> tuple[str, int, str]:
        """Any 1xx comes before the real answer (RFC 9110, 15.2). http.client skips only 100."""
        version, status, phrase = super()._read_status()  # type: ignore[misc]
        return version, 100 if status < 200 else status, phrase


class Connection:
    """To one origin, for one thread at a time. Only a `trusted` one may be a private address."""

    def __init__(
        self,
        origin: str,
        trusted: bool,
        headers: Iterable[Header],
        timeout: float,
        tls: Callable[[], ssl.SSLContext],
    ) -> None:
        self._origin, self._trusted, self._headers = origin, trusted, headers
        self._timeout, self._tls, self._deadline = timeout, tls, 0.0
        self._proxy = ""
        self._proxy_headers: dict[str, str] = {}
        self._http: HTTPConnection | None = None
        self._socket: socket.socket | None = None

    def get(
        self, address: str, read: Callable[[Body], T], large: bool, also_404: bool = False
    ) -> HttpAnswer[T]:
        """A `large` body may take any time while it keeps arriving. Others get the timeout."""
        path = url.encode(url.rooted(url.split(address)[1].partition("#")[0]))
        self._deadline = time.monotonic() + self._timeout
        with self._respond(path) as response:
            answer: HttpAnswer[T] = HttpAnswer(address, response.status)
            if response.status == 200 or (also_404 and response.status == 404):
                if large:
                    self._deadline = time.monotonic() + self._timeout
                body = Body(response, self._extend if large else lambda _: None)
                answer.content, answer.unknown_encoding = read(body), body.unknown_encoding
            elif 300 <= response.status < 400 and (place := response.headers.get("Location")):
                with suppress(ValueError):
                    place = quote(place.strip(), punctuation, "latin-1")
                    answer.location = urljoin(self._origin + path, place)
            answer.wait = _retry_after(response.headers.get("Retry-After", ""))
            if not self._drain(response):
                self.close()
        return answer

    def cut(self) -> None:
        """End the request that another thread is making."""
        self._deadline = 0
        if connected := self._socket:
            with suppress(OSError):
                connected.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        for each in (self._http, self._socket):
            if each:
                each.close()
        self._http = self._socket = None

    def _respond(self, path: str) -> HTTPResponse:
        if self._http:
            # A server may close an idle connection at any moment, with a 408 or without a word.
            with suppress(ConnectionError, ssl.SSLError, HTTPException):
                response = self._send(self._http, path)
                if response.status != 408:
                    return response
                response.close()
            self.close()
        self._http = self._open()
        return self._send(self._http, path)

    def _send(self, http: HTTPConnection, path: str) -> HTTPResponse:
        headers = _HEADERS | {each.name: each.value for each in self._headers}
        if cookies := [each.value for each in self._headers if each.name == "Cookie"]:
            headers["Cookie"] = "; ".join(cookies)
        if self._proxy and self._origin.startswith("http:"):
            path, headers = self._origin + path, self._proxy_headers | headers
        http.request("GET", path, headers={name: text.encode() for name, text in headers.items()})
        return http.getresponse()

    def _open(self) -> HTTPConnection:
        scheme, _, authority = self._origin.partition("://")
        self._proxy = "" if proxy_bypass(authority) else getproxies().get(scheme, "")
        kind, rest = self._proxy.split("://", 1) if "://" in self._proxy else ("http", self._proxy)
        if kind.lower() not in ("http", "https" if scheme == "http" else "http"):
            raise CheckError(
                f"the proxy in {scheme}_proxy is not supported, and was not contacted: "
                "name one that starts with http://, or put the site in no_proxy"
            )
        login, _, peer = rest.rpartition("@")
        peer = peer.partition("/")[0] or authority
        if login:
            self._proxy_headers = {"Proxy-Authorization": basic_authentication(login).value}
        if scheme == "https" or kind.lower() == "https":
            http: HTTPConnection = HTTPSConnection(peer, context=self._tls())
        else:
            http = HTTPConnection(peer)
        if self._proxy and scheme == "https":
            http.set_tunnel(authority, headers=self._proxy_headers)
        http._create_connection = self._connect  # type: ignore[attr-defined]
        http.response_class = self._response  # type: ignore[assignment]
        return http

    def _response(self, source: socket.socket, method: str) -> HTTPResponse:
        response = _Response(source, method=method)
        response.fp.close()
        response.fp = BufferedReader(_Incoming(source, self._seconds_left), 64 * limits.KIB)
        return response

    def _connect(self, peer: tuple[str, int], *_: object) -> socket.socket:
        if self._proxy:
            with suppress(socket.gaierror):  # behind a proxy, names may not resolve here
                self._vetted(url.host_of(self._origin))
        addresses = [peer[0]] if self._proxy else self._vetted(peer[0])
        failure = OSError("no address")
        for address in addresses:
            try:  # a share of the time each, or an IPv6 address with no route would use it all
                seconds = self._seconds_left() / min(len(addresses), 4)
                connected = socket.create_connection((address, peer[1]), seconds)
            except OSError as error:
                failure = error
                continue
            self._socket = connected.dup()  # TLS takes the original over
            connected.settimeout(self._timeout)
            return connected
        raise failure

    def _vetted(self, host: str) -> list[str]:
        """The host's addresses. Connecting to these, not to the name, defeats DNS rebinding."""
        self._refuse_if(url.is_local(host))
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        addresses = [str(each[4][0]) for each in found]
        self._refuse_if(any(url.is_local(address) for address in addresses))
        return addresses

    def _refuse_if(self, private: bool) -> None:
        if private and not self._trusted:
            raise CheckError(
                f"{self._origin} is a local or private address, and is requested only when the "
                "command line names it: pass it as --primary-mirror, as --preview or in a URL"
            )

    def _seconds_left(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds

    def _extend(self, size: int) -> None:
        """Bytes earn time, but never more than the timeout: a fast start excuses no silence."""
        earned = self._deadline + size / SLOWEST_BYTES_A_SECOND
        self._deadline = min(earned, time.monotonic() + self._timeout)

    def _drain(self, response: HTTPResponse) -> bool:
        """Read what is left, if that is cheaper than a new connection. True if all was read."""
        most = 256 * limits.KIB
        if response.will_close or (response.length or 0) > most:
            return False
        self._deadline = min(self._deadline, time.monotonic() + 0.5)
        with suppress(OSError, HTTPException, ValueError):
            return len(response.read(most + 1)) <= most
        return False


def _retry_after(value: str) -> float:
    """Seconds, or a date, which is GMT whether it says so or not (RFC 9110, 5.6.7)."""
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(value)
        seconds = mktime_tz(date) - time.time() if date else int(value)
        return min(max(seconds, 0), LONGEST_WAIT)
    return 0
