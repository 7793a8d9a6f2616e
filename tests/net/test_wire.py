"""Answers that break HTTP's rules, and that browsers and curl read all the same."""

import gzip
import shutil
import subprocess
import zlib
from contextlib import closing, suppress
from io import BufferedReader, BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from server import Server

from sitemap_guard.net import pacing
from sitemap_guard.net.client import Client
from sitemap_guard.net.wire import Body, BrokenAnswerError, Message

TEA = b"green tea"
PACKED = gzip.compress(TEA)
LENGTH, CHUNKED, GZIP = "Content-Length: 9", "Transfer-Encoding: chunked", "Content-Encoding: gzip"


def raw(*headers, body=TEA, first="HTTP/1.1 200 OK", end="\r\n"):
    """The last header shows whether an earlier one has hidden the rest."""
    return end.join([first, *headers, "X-Robots-Tag: noindex", "", ""]).encode("latin-1") + body


def chunks(data=TEA, end=b"\r\n"):
    return end.join([b"2", data[:2], b"%x" % len(data[2:]), data[2:], b"0", b"", b""])


def packed(body, header=GZIP):
    return raw(header, f"Content-Length: {len(body)}", body=body)


READABLE = {
    "space after a name": raw("X-Frame-Options : DENY", LENGTH),
    "space in a name": raw("Cache Control: none", LENGTH),
    "name that is not ASCII": raw("X-\xd1\x87: \x85\xff", LENGTH),
    "no name": raw(": a", LENGTH),
    "folded": raw("Link: <a>,", " <b>,", "\t<c>", LENGTH),
    "stray carriage return": raw("X-A: a\rb", LENGTH),
    "huge header": raw("Content-Security-Policy: " + "a" * 90_000, LENGTH),
    "many headers": raw(*(f"Set-Cookie: c{n}=1" for n in range(1000)), LENGTH),
    "bare line feeds": raw(LENGTH, end="\n"),
    "no phrase": raw(LENGTH, first="HTTP/1.1 200"),
    "version 2": raw(LENGTH, first="HTTP/2 200 OK"),
    "early hints": b"HTTP/1.1 103 Early Hints\r\n" + b"Link: <a>\r\n" * 200 + b"\r\n" + raw(LENGTH),
    "length as a list": raw("Content-Length: 9, 9"),
    "length twice": raw(LENGTH, LENGTH),
    "length with a sign": raw("Content-Length: +9"),
    "length with spaces and zeros": raw("Content-Length: \t009 "),
    "bytes beyond the length": raw(LENGTH, body=TEA + b"\r\n"),
    "length beside chunks": raw("Content-Length: 2", CHUNKED, body=chunks()),
    "space after chunked": raw(CHUNKED + " ", body=chunks()),
    "chunked in a list": raw("Transfer-Encoding: identity, Chunked", body=chunks()),
    "chunked twice": raw(CHUNKED, CHUNKED, body=chunks()),
    "identity": raw("Transfer-Encoding: identity", LENGTH),
    "chunks with bare line feeds": raw(CHUNKED, body=chunks(end=b"\n")),
    "chunk extension": raw(CHUNKED, body=b"09 ;a=b\r\ngreen tea\r\n0\r\nX-Sum: 1\r\n\r\n"),
    "gzip as a transfer encoding": raw("Transfer-Encoding: gzip, chunked", body=chunks(PACKED)),
    "gzip in a list": packed(PACKED, "Content-Encoding: identity, GZIP"),
    "line end after gzip": packed(PACKED + b"\n"),
    "comment after gzip": packed(PACKED + b"<!-- cached -->"),
    "gzip without its checksum": packed(PACKED[:-8]),
}


@pytest.fixture
def site(monkeypatch):
    """It keeps the connection open, so a client that misses the end of a body times out."""
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(pacing, "RETRY_PAUSES", ())
    with Server(keep_alive=True) as running:
        yield running


def serve(site, data, then_close=False):
    def answer(handler):
        handler.wfile.write(data)
        handler.close_connection = then_close

    site.default = answer


def get(site):
    def read(body):
        return b"".join(body.chunks()), body.headers["X-Robots-Tag"]

    with closing(Client([site.url], timeout=5)) as client:
        return client.get(site.url, read)


@pytest.mark.parametrize("form", READABLE)
def test_we_read_it(site, form):
    serve(site, READABLE[form])
    assert get(site).content == (TEA, "noindex")


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
@pytest.mark.parametrize("form", READABLE)
def test_so_does_curl(site, form):
    serve(site, READABLE[form])
    command = ["curl", "-qs", "--compressed", "--max-time", "5", site.url]
    assert subprocess.run(command, capture_output=True).stdout == TEA


@pytest.mark.parametrize("header", ["no colon", "Content-Length: many", "Content-Length: -1"])
def test_a_header_that_says_nothing_is_passed_over(site, header):
    serve(site, raw(header), then_close=True)
    assert get(site).content == (TEA, "noindex")


def test_a_folded_value_is_one_line(site):
    serve(site, raw("X-Robots-Tag : nofollow,", "\tnoindex", LENGTH))
    assert get(site).content == (TEA, "nofollow, noindex")


def test_several_gzip_streams_are_one_body(site):
    serve(site, packed(gzip.compress(TEA * 100_000) + PACKED + b"\0"))
    assert get(site).content == (TEA * 100_001, "noindex")


BROKEN = {
    "nothing": b"",
    "not HTTP": b"SSH-2.0-OpenSSH\r\n",
    "half of the headers": raw(LENGTH)[:30],
    "endless headers": raw(*["X: " + "a" * 1000] * 2000),
    "half of the body": raw(LENGTH, body=TEA[:4]),
    "half of the chunks": raw(CHUNKED, body=chunks()[:7]),
    "no chunks": raw(CHUNKED),
    "no gzip": packed(TEA),
}


@pytest.mark.parametrize("form", BROKEN)
def test_a_broken_answer_is_none(site, form):
    serve(site, BROKEN[form], then_close=True)
    answer = get(site)
    assert (answer.status, answer.content) == (0, None)


@given(st.sampled_from(list(READABLE.values())), st.integers(0, 150), st.binary(max_size=4))
def test_a_damaged_answer_is_read_or_refused(data, place, noise):
    stream = BufferedReader(BytesIO(data[:place] + noise + data[place + 1 :]))
    with suppress(BrokenAnswerError, zlib.error):
        body = Body(Message(stream), lambda _: None)
        assert len(b"".join(body.chunks())) <= len(data) + len(noise)
