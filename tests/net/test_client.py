"""The HTTP client, against real servers on loopback."""

import gzip
import os
import select
import signal
import socket
import ssl
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing
from urllib.parse import quote

import pytest
import trustme
from server import Server

from sitemap_guard.errors import CheckError
from sitemap_guard.net import pacing
from sitemap_guard.net.client import Client, Route
from sitemap_guard.net.credentials import parse_headers, split_login
from sitemap_guard.net.pacing import RefusedError

LOCKED, BUSY = (403, {}, ""), (503, {}, "")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs tzset or pthread_kill")


@pytest.fixture
def site():
    with Server(keep_alive=True) as running:
        running.default = "tea"
        yield running


@pytest.fixture
def client_of(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with ExitStack() as stack:
        yield lambda *servers, **options: stack.enter_context(
            closing(Client([each.url for each in servers], **options))
        )


@pytest.fixture
def secure(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    with Server(context, keep_alive=True) as running:
        running.default = "tea"
        yield running


def whole(body):
    return b"".join(body.chunks())


def moved(target):
    return 302, {"Location": target}, ""


def sending(*parts, pause=0):
    def answer(handler):
        for part in parts:
            handler.wfile.write(part)
            time.sleep(pause)

    return answer


def statuses(client, site, count):
    return client.each(lambda n: client.get(f"{site.url}/{n}", whole).status, range(count))


def test_one_connection_serves_every_kind_of_answer(client_of, secure):
    secure.routes = {
        "/long": "a" * 100_000,
        "/gone": (404, {}, "gone"),
        "/moved": moved("/"),
        "/packed": (200, {"Content-Encoding": "gzip"}, gzip.compress(b"tea")),
        "/chunked": sending(
            b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nt\r\n2\r\nea\r\n0\r\n\r\n"
        ),
        "/hinted": sending(
            b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\nHTTP/1.1 102 Processing\r\n\r\n",
            b"HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\ntea",
        ),
    }
    client, paths = client_of(secure), [*secure.routes, "/"]
    answers = [client.get(secure.url + path, lambda body: body.read(1)) for path in paths]
    assert [each.content for each in answers] == [b"a", None, None, b"t", b"t", b"t", b"t"]
    assert (secure.requests, len(secure.connections)) == (paths, 1)


@pytest.mark.parametrize("farewell", [b"", b"HTTP/1.1 408 Timeout\r\n\r\n", b"surplus\r\n"])
def test_a_connection_that_was_closed_is_no_fault(client_of, site, monkeypatch, farewell):
    monkeypatch.setattr(pacing, "RETRY_PAUSES", ())
    client = client_of(site)
    client.get(site.url, whole)
    site.connections[0].sendall(farewell)
    site.connections[0].shutdown(socket.SHUT_RDWR)
    assert client.get(f"{site.url}/a", whole).content == b"tea"
    assert site.requests == ["/", "/a"]


def test_an_unknown_encoding_is_named_and_not_read(client_of, site):
    site.default = 200, {"Content-Encoding": "br"}, b"\x0b\x01\x80tea\x03"
    answer = client_of(site).get(site.url, whole)
    assert (answer.status, answer.unknown_encoding, answer.content) == (200, "br", b"")


@pytest.mark.parametrize(
    ("parts", "large", "expected"),
    [
        ([b"a" * 500] * 40, True, "The server answers 200"),
        ([b"a" * 500] * 40, False, "The server gives no whole answer within 0.5 s"),
        ([b"a" * 100_000, *[b"a"] * 200], True, "The server stalls for more than 0.5 s"),
    ],
)
def test_only_a_large_answer_that_keeps_arriving_outlasts_the_timeout(
    client_of, server, monkeypatch, parts, large, expected
):
    monkeypatch.setattr(pacing, "RETRY_PAUSES", ())
    server.default = sending(b"HTTP/1.0 200 OK\r\n\r\n", *parts, pause=0.02)
    assert client_of(server, timeout=0.5).get(server.url, whole, large).trouble == expected


@posix_only
@pytest.mark.parametrize("zone", [" GMT", " -0000", ""])
def test_a_date_in_retry_after_is_gmt(client_of, site, zone):
    date = time.strftime("%a, %d %b %Y %H:%M:%S", time.gmtime(time.time() + 40))
    site.default = 404, {"Retry-After": date + zone}, ""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UZT-5")
        time.tzset()
        answer = client_of(site).get(site.url, whole)
    time.tzset()
    assert 0 < answer.wait <= 40


def test_concurrency(client_of, site):
    together = threading.Barrier(3, timeout=10)

    def page(_):
        together.wait()
        return "tea"

    site.default = page
    assert list(statuses(client_of(site, concurrency=3), site, 12)) == [200] * 12
    assert len(site.connections) == 3


def test_a_private_address_must_be_named(client_of, bystander):
    with pytest.raises(CheckError, match="only when the command line names it"):
        client_of().get(bystander.url, whole)


def test_a_proxy_tunnels_tls_and_sees_only_its_own_password(client_of, server, secure, monkeypatch):
    def tunnel(handler):
        handler.begin(200, {})
        with socket.create_connection(secure.server_address) as far:
            other = {far: handler.connection, handler.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    server.default = tunnel
    monkeypatch.setenv("https_proxy", server.url.replace("http://", "me:a/b@"))
    client = client_of(secure, credentials={secure.url: parse_headers("X-Bypass: s3cret")})
    assert [client.get(secure.url, whole).content for _ in range(2)] == [b"tea", b"tea"]
    assert [
        (each["Proxy-Authorization"], each["X-Bypass"]) for each in server.headers + secure.headers
    ] == [("Basic bWU6YS9i", None), (None, "s3cret"), (None, "s3cret")]


@pytest.mark.parametrize("kind", ["https", "HTTPS", "socks5"])
def test_a_proxy_that_we_cannot_tunnel_through_gets_no_password(
    client_of, secure, server, monkeypatch, kind
):
    monkeypatch.setenv("https_proxy", server.url.replace("http://", f"{kind}://me:s3cret@"))
    with pytest.raises(CheckError, match="the proxy in https_proxy is not supported"):
        client_of(secure).get(secure.url, whole)
    assert server.connections + secure.connections == []


@pytest.mark.parametrize("kind", ["https", "HTTPS"])
def test_an_https_proxy_for_a_plain_site_gets_tls(client_of, secure, bystander, monkeypatch, kind):
    monkeypatch.setenv("http_proxy", secure.url.replace("https://", f"{kind}://me:a/b@"))
    assert client_of(bystander).get(bystander.url, whole).content == b"tea"
    assert [each["Proxy-Authorization"] for each in secure.headers] == ["Basic bWU6YS9i"]


def test_a_proxy_with_no_port_is_on_port_80(client_of, secure, monkeypatch):
    peers = set()

    def refuse(peer, _seconds):
        peers.add(peer)
        raise ConnectionRefusedError

    monkeypatch.setenv("https_proxy", "http://127.0.0.1")
    monkeypatch.setattr(socket, "create_connection", refuse)
    assert (client_of(secure).get(secure.url, whole).status, peers) == (0, {("127.0.0.1", 80)})


def test_credentials_reach_only_their_origin(client_of, site, server):
    address, login = split_login(site.url.replace("//", "//me:s3cret@"))
    lines = "host: a.uz\nCookie: a=1\nCookie: b=2\nuser-agent: Tea\nX-Bypass: чай"
    client = client_of(site, server, credentials={site.url: login + parse_headers(lines)})
    site.default, server.default = moved(server.url), "tea"
    assert client.follow(address, whole, [server.url]).content == b"tea"
    plain = {
        "User-Agent": server.headers[0]["User-Agent"],
        "Accept": "*/*",
        "Accept-Encoding": "gzip",
    }
    assert [dict(each) for each in server.headers] == [plain | {"Host": server.url[7:]}]
    assert sorted(site.headers[0].items()) == [
        ("Accept", "*/*"),
        ("Accept-Encoding", "gzip"),
        ("Authorization", "Basic bWU6czNjcmV0"),
        ("Cookie", "a=1; b=2"),
        ("Host", "a.uz"),
        ("User-Agent", "Tea"),
        ("X-Bypass", "чай".encode().decode("latin-1")),
    ]


def test_an_echoed_secret_is_in_no_message(client_of, server, bystander):
    server.routes = {
        "/away": moved(f"{bystander.url}/?key={quote('s3c/ret', '')}"),
        "/broken": sending(b"Bad key s3c/ret\r\n"),
    }
    client = client_of(server, credentials={server.url: parse_headers("X-Bypass: s3c/ret")})
    assert [client.follow(server.url + path, whole, []).trouble for path in server.routes] == [
        f"The server redirects to another site, {bystander.url}/?key=***",
        "The server's answer is not HTTP",
    ]


@pytest.mark.parametrize(("count", "content"), [(10, b"tea"), (11, None)])
def test_ten_redirects_are_followed(client_of, site, count, content):
    site.routes = {f"/{n}": moved(f"/{n + 1}") for n in range(count)}
    assert client_of(site).follow(f"{site.url}/0", whole, []).content == content


def test_a_redirect_to_the_mirror_is_rewritten(client_of, site, bystander):
    site.routes["/old"] = moved(f"{bystander.url}/new")
    route = Route(f"{bystander.url}/", f"{site.url}/")
    answer = client_of(site, bystander).follow(f"{site.url}/old", whole, [], route.there)
    assert (answer.address, answer.content) == (f"{site.url}/new", b"tea")


def test_a_busy_server_gives_no_false_error(client_of, site):
    served, lock = [], threading.Lock()

    def page(_):
        with lock:
            if sum(time.monotonic() - each < 1 for each in served) >= 10:
                return BUSY
            served.append(time.monotonic())
            return "tea"

    site.default = page
    assert list(statuses(client_of(site), site, 30)) == [200] * 30


def test_a_page_that_is_always_busy(client_of, site):
    site.routes["/3"] = BUSY
    assert list(statuses(client_of(site), site, 9)) == [200, 200, 200, 503, *[200] * 5]


@pytest.mark.parametrize("entrance", ["/", "/shop/"])
def test_a_members_section_at_the_very_start_is_no_refusal(client_of, site, entrance):
    site.routes, site.default = {entrance: "tea"}, LOCKED
    client = client_of(site, entrances=[f"{site.url}/shop/"])
    assert list(statuses(client, site, 100)) == [403] * 100


def test_a_site_where_nothing_works(client_of, site):
    site.default = LOCKED
    with pytest.raises(RefusedError, match=r"answers 403; if it is protected, it needs a valid"):
        list(statuses(client_of(site), site, 200))
    assert len(site.requests) < 40


def test_a_ban_keeps_the_results_so_far_and_adds_no_false_one(client_of, site, monkeypatch):
    monkeypatch.setattr(pacing, "LOCKOUT_SECONDS", 0)
    site.default = lambda _: LOCKED if len(site.requests) > 30 else "tea"
    results = []
    with pytest.raises(RefusedError) as error:
        results.extend(statuses(client_of(site, concurrency=1), site, 100))
    assert (Counter(results), error.value.status) == ({200: 30}, 403)


@posix_only
def test_an_interrupt_hands_over_what_is_done_and_cuts_off_the_rest(client_of, site):
    hung_up = threading.Event()

    def silence(handler):
        handler.rfile.read()
        hung_up.set()

    def interrupt(handler):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        handler.rfile.read()

    site.routes = {"/0": silence, "/4": interrupt}
    client, results = client_of(site, concurrency=2, timeout=600), []
    with pytest.raises(KeyboardInterrupt):
        results.extend(statuses(client, site, 100))
    assert results == [200, 200, 200]
    assert hung_up.wait(10)
    assert sorted(site.requests) == ["/0", "/1", "/2", "/3", "/4"]
