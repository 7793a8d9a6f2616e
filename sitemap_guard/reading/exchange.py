"""One HTTP request. No other module opens a socket."""

import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection
from typing import Any, Generic, TypeVar
from urllib.request import AbstractHTTPHandler, OpenerDirector, ProxyHandler, Request

from .. import limits, url
from ..errors import CheckError
from ..version import VERSION

T = TypeVar("T")

_HEADERS = {"User-Agent": f"sitemap-guard/{VERSION}", "Accept": "*/*", "Accept-Encoding": "gzip"}


class Answer(Generic[T]):
    """`status` is 0 when no answer came, and `content` is there only when it is 200."""

    def __init__(self, address: str, status: int = 0, trouble: str = "") -> None:
        self.address, self.status = address, status
        self.trouble = trouble or f"answers {status}"
        self.location: str | None = None
        self.content: T | None = None
        self.wait = 0.0  # seconds, by Retry-After


class Exchange(AbstractHTTPHandler):
    """It connects only to an address that it has vetted, and ends at the deadline."""

    def __init__(self, origin: str, trusted: bool, tls: Callable[[], ssl.SSLContext]) -> None:
        super().__init__()
        self._origin, self._trusted, self._tls = origin, trusted, tls
        self._socket: socket.socket | None = None
        self._timer = threading.Timer(limits.ANSWER_SECONDS, self.cut)
        self._proxied = False
        self.was_cut = False

    def __enter__(self) -> None:
        self._timer.daemon = True
        self._timer.start()

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._timer.join()
        if self._socket:
            self._socket.close()

    def cut(self) -> None:
        self.was_cut = True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def open(self, address: str) -> HTTPResponse:
        opener = OpenerDirector()
        opener.add_handler(ProxyHandler())
        opener.add_handler(self)
        response: HTTPResponse = opener.open(
            Request(address, headers=_HEADERS), timeout=limits.ANSWER_SECONDS
        )
        return response

    def http_open(self, request: Request) -> HTTPResponse:
        self._proxied = request.host != self._origin.partition("://")[2]

        def connection(host: str, **options: Any) -> HTTPConnection:
            secure = request.type == "https"
            made = (
                HTTPSConnection(host, context=self._tls(), **options)
                if secure
                else HTTPConnection(host, **options)
            )
            made._create_connection = self._connect  # type: ignore[attr-defined]
            return made

        return self.do_open(connection, self.do_request_(request))

    https_open = http_open

    def _connect(self, peer: tuple[str, int], *_: object) -> socket.socket:
        if self._proxied:
            with suppress(socket.gaierror):  # behind a proxy, names may not resolve here
                self._vetted(url.host_of(self._origin))
        failure = OSError("no address")
        for address in [peer[0]] if self._proxied else self._vetted(peer[0]):
            try:
                connected = socket.create_connection((address, peer[1]), limits.ANSWER_SECONDS)
            except OSError as error:
                failure = error
                continue
            self._socket = connected.dup()  # TLS takes the original over
            if self.was_cut:
                self.cut()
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
