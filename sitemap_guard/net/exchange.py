"""One request and its answer, on a connection that is kept alive. No other module has a socket."""

import math
import socket
import ssl
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from io import BufferedReader, RawIOBase
from itertools import accumulate
from string import punctuation
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import quote, urljoin
from urllib.request import getproxies, proxy_bypass

from .. import limits, url
from ..errors import CheckError
from ..sentences import later, say
from ..version import VERSION
from .credentials import Header, basic_authentication
from .wire import BLOCK, Body, BrokenAnswerError, Message

T = TypeVar("T")

LONGEST_WAIT = 60.0
SLOWEST_BYTES_A_SECOND = 1000
_TIMEOUT_DRIFT = 0.05  # seconds
_HEADERS = {"User-Agent": f"sitemap-guard/{VERSION}", "Accept": "*/*", "Accept-Encoding": "gzip"}
# With these, the firewalls of Cloudflare, Vercel, AWS and SiteGround mark a challenge.
_CHALLENGE_HEADERS = ("cf-mitigated", "x-vercel-mitigated", "x-amzn-waf-action", "sg-captcha")
_CHALLENGE = later(
    "The server answers {status} with a bot challenge, which only a browser can pass"
)
_PROTECTED = later(
    "The server answers {status}; if it is protected, "
    "it needs a valid --header, or user:password@ in its URL"
)


class HttpAnswer(Generic[T]):
    """`status` is 0 when no answer came, and `content` is there only if the body was read.

    `trouble` is a whole sentence on what came instead of the page.
    """

    def __init__(self, address: str, status: int = 0, trouble: str | None = None) -> None:
        self.address, self.status = address, status
        self.trouble = trouble or say("The server answers {status}", status=status)
        self.location: str | None = None
        self.content: T | None = None
        self.unknown_encoding: str | None = None  # then `content` comes from the headers alone
        self.wait = 0.0  # seconds, by Retry-After


class _Incoming(RawIOBase):
    """Reads a socket until a deadline. The socket's own timeout starts anew with every byte."""

    def __init__(self, source: socket.socket, seconds_left: Callable[[], float]) -> None:
        self._socket, self._seconds_left = source, seconds_left

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        seconds = self._seconds_left()
        # Setting it is a system call, and a page may come in hundreds of reads.
        if abs(seconds - (self._socket.gettimeout() or math.inf)) > _TIMEOUT_DRIFT:
            self._socket.settimeout(seconds)
        return self._socket.recv_into(buffer)


class _Proxy(NamedTuple):
    origin: str
    headers: dict[str, str]


def _proxy_for(origin: str) -> _Proxy | None:
    """Find the proxy that the environment names. Python has no TLS inside TLS, and no SOCKS."""
    scheme, _, authority = origin.partition("://")
    if proxy_bypass(authority) or not (setting := getproxies().get(scheme)):
        return None
    kind, rest = setting.split("://", 1) if "://" in setting else ("http", setting)
    login, _, place = rest.rpartition("@")
    proxy = url.sound_origin(f"{kind}://{place.partition('/')[0]}")
    if not proxy or (scheme == "https" and proxy.startswith("https:")):
        raise CheckError(
            f"the proxy in {scheme}_proxy is not supported, and was not contacted: "
            "name one like http://host:port, or put the site in no_proxy"
        )
    headers = {"Proxy-Authorization": basic_authentication(login).value} if login else {}
    return _Proxy(proxy, headers)


class Connection:
    """It serves one origin and one thread at a time. Only a `trusted` origin may be private."""

    def __init__(
        self,
        origin: str,
        trusted: bool,
        headers: Sequence[Header],
        timeout: float,
        tls: Callable[[], ssl.SSLContext],
    ) -> None:
        self._origin, self._trusted = origin, trusted
        self._timeout, self._tls, self._deadline = timeout, tls, 0.0
        self._headers = {"Host": origin.partition("://")[2], **_HEADERS}
        self._headers |= {each.name: each.value for each in headers}
        if cookies := [each.value for each in headers if each.name == "Cookie"]:
            self._headers["Cookie"] = "; ".join(cookies)
        self._proxy = _proxy_for(origin)
        self._socket: socket.socket | None = None
        self._tcp: socket.socket | None = None  # a copy without TLS, which `cut` can shut down

    def get(
        self, address: str, read: Callable[[Body], T], large: bool, also_404: bool = False
    ) -> HttpAnswer[T]:
        """A `large` body may take any time while it keeps arriving. Others get the timeout."""
        path = url.encode(url.rooted(url.split(address)[1].partition("#")[0]))
        self._deadline = time.monotonic() + self._timeout
        message = self._respond(path)
        answer: HttpAnswer[T] = _answer(address, message)
        if answer.status == 200 or (also_404 and answer.status == 404):
            if large:
                self._deadline = time.monotonic() + self._timeout
            body = Body(message, self._extend if large else lambda _: None)
            answer.content, answer.unknown_encoding = read(body), body.unknown_encoding
        elif 300 <= answer.status < 400 and (place := message.headers.get("Location")):
            with suppress(ValueError):
                answer.location = urljoin(self._origin + path, quote(place, punctuation, "latin-1"))
        answer.wait = _retry_after(message.headers.get("Retry-After", ""))
        if not self._drain(message):
            self.close()
        return answer

    def cut(self) -> None:
        """End the request that another thread is making."""
        self._deadline = 0
        if connected := self._tcp:
            with suppress(OSError):
                connected.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        for each in (self._socket, self._tcp):
            if each:
                each.close()
        self._socket = self._tcp = None

    def _respond(self, path: str) -> Message:
        headers = self._headers
        if self._proxy and self._origin.startswith("http:"):
            path, headers = self._origin + path, self._proxy.headers | headers
        if self._socket:
            # A server may close an idle connection at any moment, with a 408 or without a word.
            with suppress(ConnectionError, ssl.SSLError, BrokenAnswerError):
                if (message := self._send(self._socket, f"GET {path}", headers)).status != 408:
                    return message
            self.close()
        self._socket = self._open()
        return self._send(self._socket, f"GET {path}", headers)

    def _send(self, connected: socket.socket, request: str, headers: dict[str, str]) -> Message:
        lines = [f"{request} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
        connected.sendall("\r\n".join([*lines, "", ""]).encode())
        return Message(BufferedReader(_Incoming(connected, self._seconds_left), BLOCK))

    def _open(self) -> socket.socket:
        peer = self._proxy.origin if self._proxy else self._origin
        self._tcp = self._connect(url.host_of(peer), url.port_of(peer))
        if self._proxy and self._origin.startswith("https:"):
            self._open_tunnel(self._tcp, self._proxy)
            peer = self._origin
        connected = self._tcp.dup()
        connected.settimeout(self._timeout)
        if peer.startswith("https:"):
            return self._tls().wrap_socket(connected, server_hostname=url.host_of(peer).rstrip("."))
        return connected

    def _open_tunnel(self, connected: socket.socket, proxy: _Proxy) -> None:
        host, port = url.host_of(self._origin), url.port_of(self._origin)
        target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        message = self._send(connected, f"CONNECT {target}", {"Host": target, **proxy.headers})
        if message.status >= 300:
            raise BrokenAnswerError(say("The proxy answers {status}", status=message.status))

    def _connect(self, host: str, port: int) -> socket.socket:
        if self._proxy:
            with suppress(socket.gaierror):  # behind a proxy, names may not resolve here
                self._vetted(url.host_of(self._origin))
        addresses = [host] if self._proxy else self._vetted(host)
        failure = OSError("no address")
        for address in addresses:
            try:  # Each gets a share of the time, since an IPv6 address may have no route.
                seconds = self._seconds_left() / min(len(addresses), 4)
                connected = socket.create_connection((address, port), seconds)
            except OSError as error:
                failure = error
                continue
            connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            return connected
        raise failure

    def _vetted(self, host: str) -> list[str]:
        """Return the host's addresses. Connecting to these, not the name, stops DNS rebinding."""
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
        """Move the deadline on as bytes arrive, but never further ahead than the timeout."""
        earned = self._deadline + size / SLOWEST_BYTES_A_SECOND
        self._deadline = min(earned, time.monotonic() + self._timeout)

    def _drain(self, message: Message) -> bool:
        """Read what is left, if that is cheaper than a new connection. True if all was read."""
        most = 256 * limits.KIB
        if not message.keeps_alive or message.unread > most:
            return False
        self._deadline = min(self._deadline, time.monotonic() + 0.5)
        with suppress(OSError, BrokenAnswerError):
            return all(size <= most for size in accumulate(map(len, message.blocks)))
        return False


def _answer(address: str, message: Message) -> HttpAnswer[T]:
    """Googlebot reads a 202 or 203 as it does a 200. A challenge is a 403, whatever its status."""
    status = message.status
    if any(message.headers.get(name) in ("challenge", "captcha") for name in _CHALLENGE_HEADERS):
        return HttpAnswer(address, 403, say(_CHALLENGE, status=status))
    if status in (401, 403):
        return HttpAnswer(address, status, say(_PROTECTED, status=status))
    return HttpAnswer(address, 200 if status in (202, 203) else status)


def _retry_after(value: str) -> float:
    """Read seconds or a date, which is GMT whether it says so or not (RFC 9110, 5.6.7)."""
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(value)
        seconds = mktime_tz(date) - time.time() if date else int(value)
        return min(max(seconds, 0), LONGEST_WAIT)
    return 0
