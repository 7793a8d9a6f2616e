"""Read an HTTP/1 answer from a stream of bytes, as tolerantly as browsers and curl do.

`http.client` is stricter than they are. It drops the headers after one with an odd name, refuses
many or long headers, and hangs on some spellings of Content-Length and Transfer-Encoding.
"""

import re
import zlib
from collections.abc import Callable, Iterator
from http.client import HTTPMessage
from io import BufferedReader, BytesIO

from .. import limits
from ..sentences import say

BLOCK = 64 * limits.KIB
_STATUS_LINE = r"(?i)HTTP/(\d(?:\.\d)?)\s+([1-9]\d\d)(?!\d)"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS  # how zlib is told to expect gzip's header
# Crawlers pass over a value that is no compression at all, such as "none" or "utf-8".
_NO_COMPRESSION = ("identity", "chunked", "none", "utf-8")


class BrokenAnswerError(Exception):
    """Its message is a whole sentence."""


class Message:
    """One answer. Its status and headers are read at once, and its body as `blocks` is used."""

    def __init__(self, stream: BufferedReader) -> None:
        self._stream = stream
        lines = self._head_lines()
        self.status = 100
        while self.status < 200:  # Any 1xx comes before the real answer (RFC 9110, 15.2).
            if not (match := re.match(_STATUS_LINE, next(filter(None, lines)))):
                raise BrokenAnswerError(say("The server's answer is not HTTP"))
            version, self.status, self.headers = match[1], int(match[2]), _headers(lines)
        options = self._words("Connection")
        self.keeps_alive = "close" not in options and (version != "1.0" or "keep-alive" in options)
        codings = self._words("Content-Encoding") + self._words("Transfer-Encoding")
        self.compression = ", ".join(each for each in codings if each not in _NO_COMPRESSION)
        self.unread = 0  # bytes of the body that are announced, and have not been read
        lengths = [x for x in self._words("Content-Length") if re.fullmatch(r"\+?\d{1,20}", x)]
        if self.status in (204, 304):
            self.blocks = self._announced()
        elif "chunked" in codings:
            self.blocks = self._chunked()
        elif lengths:
            self.unread = int(lengths[-1])
            self.blocks = self._announced()
        else:
            self.blocks, self.keeps_alive = iter(lambda: stream.read1(BLOCK), b""), False

    def _head_lines(self) -> Iterator[str]:
        room = limits.HEADER_BYTES
        while line := self._stream.readline(room):
            room -= len(line)
            yield line.rstrip(b"\r\n").decode("latin-1")
        if not room:
            raise BrokenAnswerError(say("The server's headers do not end"))
        raise BrokenAnswerError(say("The server closes the connection before it has answered"))

    def _words(self, name: str) -> list[str]:
        """Return the items of a header that is a list, which may take several lines."""
        return re.findall(r"[^\s,;]+", ",".join(self.headers.get_all(name, [])).lower())

    def _announced(self) -> Iterator[bytes]:
        while self.unread:
            if not (block := self._stream.read1(min(self.unread, BLOCK))):
                raise BrokenAnswerError(say("The server's answer is cut off"))
            self.unread -= len(block)
            yield block

    def _chunked(self) -> Iterator[bytes]:
        while size := self._chunk_size():
            self.unread = size
            yield from self._announced()
            self._stream.readline(BLOCK)  # the line end after the chunk
        while self._stream.readline(BLOCK).strip():  # headers may follow the body
            pass

    def _chunk_size(self) -> int:
        if not (digits := re.match(rb"\s*[0-9a-fA-F]+", self._stream.readline(BLOCK))):
            raise BrokenAnswerError(
                say("The server's answer has a chunk that is missing or not valid")
            )
        return int(digits[0], 16)


def _headers(lines: Iterator[str]) -> HTTPMessage:
    """Read up to the empty line. A line that starts with a space continues the one before."""
    text = "\n".join(iter(lines.__next__, ""))
    headers = HTTPMessage()
    for line in re.sub(r"\n[ \t]+", " ", text).split("\n"):
        name, colon, value = line.partition(":")
        if colon:
            headers[name.strip(" \t")] = value.strip(" \t")
    return headers


class Body:
    """The body of an answer, unpacked. In an encoding that we do not know, it is empty."""

    def __init__(self, message: Message, arrived: Callable[[int], None]) -> None:
        self.headers, self._arrived = message.headers, arrived
        self.is_packed = message.compression in ("gzip", "x-gzip")
        self.unknown_encoding = None if self.is_packed else message.compression or None
        blocks = _unpacked(message.blocks) if self.is_packed else message.blocks
        self._blocks, self._block = filter(None, blocks), BytesIO()

    def read(self, size: int) -> bytes:
        """Return up to `size` bytes, as soon as any have arrived."""
        if self.unknown_encoding or not size:
            return b""
        if not (data := self._block.read(size)):
            self._block = BytesIO(next(self._blocks, b""))
            data = self._block.read(size)
        self._arrived(len(data))
        return data

    def chunks(self) -> Iterator[bytes]:
        return iter(lambda: self.read(BLOCK), b"")


def _unpacked(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Unpack one gzip stream after another. Any other bytes after a stream are ignored."""
    stream = zlib.decompressobj(_GZIP_WINDOW)
    for data in blocks:
        while data:
            if stream.eof:
                if not data.startswith(b"\x1f"):  # the first byte of every gzip stream
                    return
                stream = zlib.decompressobj(_GZIP_WINDOW)
            yield stream.decompress(data, BLOCK)
            data = stream.unused_data if stream.eof else stream.unconsumed_tail
    yield stream.flush()
