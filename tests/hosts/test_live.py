"""Real servers on loopback, and who may be asked."""

import gzip
import os
import signal
import socket
import ssl
import threading
import time

import pytest
import trustme
from documents import HOME, MIRRORED, document, html, index, packed
from server import Server

from sitemap_guard import limits
from sitemap_guard.version import VERSION


def online(project, server, *paths, options=()):
    content = document(*(server.url + path for path in paths))
    return project.check(content, "--online", "--primary-mirror", server.url, *options)


def moved(target):
    return 301, {"Location": target}, ""


def test_nothing_is_requested_unless_asked(project, bystander):
    files = {
        "sitemap.xml": index(f"{bystander.url}/a.xml"),
        "sitemap-b.xml": document(bystander.url),
    }
    assert project.check(files, "--primary-mirror", bystander.url).findings == []


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_config_cannot_aim_at_a_private_host(project, bystander, host):
    mirror = bystander.url.replace("127.0.0.1", host)
    run = project.check(document(mirror), "--online", config=f"primary-mirror: {mirror}")
    assert run.status == 2
    assert "only when the command line names it" in run.err


def test_nor_at_a_name_that_resolves_to_one(project, bystander, monkeypatch):
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: resolve("127.0.0.1", *a, **k))
    mirror = bystander.url.replace("127.0.0.1", "shop.example.uz")
    assert (
        project.check(document(mirror), "--online", config=f"primary-mirror: {mirror}").status == 2
    )


def test_no_list_or_redirect_leads_to_another_server(project, server, bystander):
    server.routes = {
        "/sitemap.xml": index(
            f"{server.url}/away.xml", f"{bystander.url}/b.xml", f"{server.url}/c.xml"
        ),
        "/away.xml": moved(f"{bystander.url}/a.xml"),
        "/c.xml": document(f"{bystander.url}/a/", f"{server.url}/b/"),
        "/b/": moved(bystander.url),
        "/robots.txt": f"Sitemap: {bystander.url}/sitemap.xml",
    }
    run = project.check(None, f"{server.url}/sitemap.xml", "--online", "--rule=mirror-mismatch=off")
    assert run.each("rule") == ["page-redirect", "robots-sitemap-url", "sitemap-unreachable"]


def test_online_needs_a_mirror(project, bystander):
    run = project.check(document(bystander.url), "--online")
    assert (run.status, "needs primary-mirror" in run.err) == (2, True)


def test_a_fetched_sitemap(project, server):
    child = document(f"{server.url}/maps/a b", f"{server.url}/c")
    server.routes = {
        "/robots.txt": f"Sitemap: {server.url}/old.xml",
        "/old.xml": moved("/new.xml"),
        "/new.xml": index(f"{server.url}/maps/a.xml.gz", f"{server.url}/loop.xml"),
        "/maps/a.xml.gz": (200, {"Content-Encoding": "gzip"}, packed(child)),
        "/loop.xml": moved("/loop.xml"),
    }
    assert project.check(None, server.url).findings == [
        f"{server.url}/maps/a.xml.gz:3 url-unencoded",
        f"{server.url}/maps/a.xml.gz:4 url-outside-folder",
        f"{server.url}/old.xml:4 sitemap-unreachable",
    ]
    assert server.requests.count("/loop.xml") == 11


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"X-Robots-Tag": "bingbot: noindex, nofollow"}, []),
        ({"X-Robots-Tag": "max-image-preview:none"}, []),
        ({"X-Robots-Tag": "bingbot: all, googlebot: nofollow, NONE"}, ["3 page-noindex"]),
        ({"Link": '</a.css>; rel=preload, </a/>; rel="canonical"'}, []),
        (
            {"Link": '</b/>; rel="canonical"', "Content-Type": "application/pdf"},
            ["3 page-not-canonical"],
        ),
    ],
)
def test_headers(project, server, headers, expected):
    server.routes["/a/"] = 200, headers, html()
    assert online(project, server, "/a/").findings == expected


@pytest.mark.parametrize(
    ("headers", "message"),
    [
        ({"Refresh": "0; url=b/"}, "Page redirects with an immediate refresh to {}/a/b/"),
        ({"Link": "<b/>; rel=canonical"}, "Page names {}/a/b/ as its canonical URL"),
        ({"X-Robots-Tag": "noindex"}, "Page says noindex in the X-Robots-Tag header"),
        (
            {"X-Robots-Tag": "unavailable_after: 1 May 2020"},
            "Page says unavailable_after 1 May 2020, which is past, in the X-Robots-Tag header",
        ),
    ],
)
def test_a_header_is_named_and_takes_no_base(project, server, headers, message):
    server.routes["/a/"] = 200, headers, html("<base href=/elsewhere/>")
    assert online(project, server, "/a/").each("message") == [message.format(server.url)]


def test_the_whole_body_is_read_but_only_of_html(project, server):
    page = html() + "<p>Tea" * 50_000 + "<meta name=robots content=none>"
    server.routes["/a/"] = page
    server.routes["/b/"] = 200, {"Content-Type": "text/plain", "Content-Length": 10**7}, page
    assert online(project, server, "/a/", "/b/").findings == ["3 page-noindex"]


def test_a_packed_page_and_a_polite_request(project, server):
    agents = []

    def page(handler):
        agents.append(handler.headers["User-Agent"])
        return 200, {"Content-Encoding": "gzip"}, packed(html("<meta name=robots content=none>"))

    server.routes["/%D1%87/"] = page
    assert online(project, server, "/ч/").each("rule") == ["page-noindex", "url-unencoded"]
    assert agents == [f"sitemap-guard/{VERSION}"]


def test_retries_honour_retry_after(project, server):
    times, answers = [], iter([(429, {"Retry-After": "1"}, ""), None, html()])
    server.routes["/a/"] = lambda _: times.append(time.monotonic()) or next(answers)
    server.routes["/b/"] = 500, {"Retry-After": "0"}, ""
    assert online(project, server, "/a/", "/b/", "/c/").findings == [
        "4 page-status",
        "5 page-status",
    ]
    assert [server.requests.count(f"/{name}/") for name in "abc"] == [3, 3, 1]
    assert times[1] - times[0] >= 1


def streaming(start, repeated, pause=0):
    def answer(handler):
        handler.wfile.write(start)
        for _ in range(5000):
            handler.wfile.write(repeated)
            time.sleep(pause)

    return answer


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\n\r\n<head>", b"HTTP/1.0 200 OK\r\nA: "])
def test_a_dripping_answer_ends(project, server, monkeypatch, start):
    monkeypatch.setattr(limits, "ANSWER_SECONDS", 0.5)
    server.routes["/a/"] = streaming(start, b"a", 0.02)
    assert online(project, server, "/a/").each("message") == [
        "The server gives no whole answer within 0.5 s"
    ]


def test_endless_answers_end(project, server):
    server.routes["/a/"] = streaming(b"HTTP/1.0 200 OK\r\n\r\n<head>", b" " * 65536)
    assert online(project, server, "/a/").findings == []
    packed_start = b"HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n"
    server.routes["/sitemap.xml"] = streaming(packed_start, gzip.compress(b" " * (1 << 20)))
    assert project.check(None, f"{server.url}/sitemap.xml").each("rule") == [
        "file-too-large",
        "input-limit",
    ]


def test_a_sitemap_that_is_cut_off_is_unreachable(project, server):
    server.routes["/sitemap.xml"] = 200, {"Content-Length": 9999}, document(server.url)
    assert project.check(None, f"{server.url}/sitemap.xml").each("rule") == ["sitemap-unreachable"]


def test_a_site_that_refuses_gets_one_message(project, server):
    server.default = 403, {}, ""
    run = online(project, server, *(f"/{n}p/" for n in range(200)))
    assert (run.status, run.findings, run.err.count("\n")) == (2, [], 1)
    assert "is refusing the checker" in run.err
    assert len(server.requests) < 40


@pytest.mark.parametrize(
    ("robots", "expected"),
    [
        ((403, {}, ""), []),
        (html(), []),
        ((503, {"Retry-After": "0"}, ""), ["page-status"]),
        ("User-agent: *\nDisallow: /", ["robots-no-sitemap", "robots-blocked"]),
        ("Sitemap: {}/gone.xml", ["robots-sitemap-url"]),
    ],
)
def test_robots(project, server, robots, expected):
    robots = robots.format(server.url) if isinstance(robots, str) else robots
    server.routes = {"/robots.txt": robots, "/": html()}
    assert online(project, server, "/").each("rule") == expected


@pytest.mark.parametrize("implied", [False, True])
def test_a_preview_stands_in_for_the_mirror(project, server, implied):
    files = {"sitemap.xml": index("/a.xml"), "a.xml": document("/a/", "/b/")}
    server.routes = {f"/{name}": content for name, content in files.items()} | {
        "/robots.txt": "User-agent: *\nDisallow: /",
        "/a/": (
            200,
            {"X-Robots-Tag": "noindex"},
            html(f"<link rel=canonical href={server.url}/a/>"),
        ),
        "/b/": moved("/c/"),
        "/c/": (200, {"X-Robots-Tag": "noindex"}, html()),
    }
    arguments = [f"{server.url}/sitemap.xml"] if implied else ["--preview", server.url]
    run = project.check(files, "--online", *arguments, config=MIRRORED)
    assert run.each("rule", "suggestion") == [("page-redirect", f"{HOME}/c/")]


def test_a_proxy_is_used(project, server, bystander, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    server.routes[f"{bystander.url}/sitemap.xml"] = document(f"{bystander.url}/#a")
    assert project.check(None, f"{bystander.url}/sitemap.xml").each("rule") == ["url-fragment"]


def test_tls_is_verified(project, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with Server(context) as secure:
        secure.routes["/sitemap.xml"] = document(secure.url)
        [message] = project.check(None, f"{secure.url}/sitemap.xml").each("message")
        assert "certificate verify failed" in message
        authority.cert_pem.write_to_path("authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", "authority.pem")
        assert project.check(None, f"{secure.url}/sitemap.xml").findings == []


def test_the_live_robots_txt_beats_the_one_on_disk(project, server):
    server.routes = {"/robots.txt": "User-agent: *\nDisallow: /", "/": html()}
    project.write({"robots.txt": ""})
    options = ["--site-root=.", "--rule=robots-no-sitemap=off"]
    assert online(project, server, "/", options=options).findings == [
        "1 robots-blocked",
        "3 robots-blocked",
    ]


def test_one_finding_for_a_page_that_is_nowhere_and_no_request_for_an_ignored_one(project, server):
    project.write({}, "site-root: .\ncheck-pages: true\nignore: {urls: '*/old/'}")
    assert online(project, server, "/a/", "/old/").findings == ["3 page-status"]
    assert server.requests == ["/robots.txt", "/a/"]


def test_a_sitemap_is_judged_by_where_it_was_found(project, server):
    server.routes = {
        "/robots.txt": f"Sitemap: {server.url}/a/sitemap.xml\nSitemap: {server.url}/b/sitemap.xml",
        "/a/sitemap.xml": document(f"{server.url}/c/"),
        "/b/sitemap.xml": moved("/list.txt.gz"),
        "/list.txt.gz": packed(f"{server.url}/d/"),
    }
    assert project.check(None, server.url).findings == [
        f"{server.url}/a/sitemap.xml:3 url-outside-folder"
    ]


def test_the_sample_has_some_of_each_language_and_each_child(project, server):
    pages = [f"{server.url}/{language}/{n}/" for n in range(100) for language in ("ru", "uz")]
    files = {
        "sitemap.xml": index(f"{server.url}/big.xml", f"{server.url}/small.xml"),
        "big.xml": document(*pages),
        "small.xml": document(f"{server.url}/about/"),
    }
    server.default = "no title"
    run = project.check(files, "--online", f"--primary-mirror={server.url}", "--max-pages=40")
    sample = set(server.requests) - {"/robots.txt"}
    assert (len(sample), {path.split("/")[1] for path in sample}) == (40, {"ru", "uz", "about"})
    assert "161 pages. The URL is not in the sample of --max-pages." in run.report["not_checked"]
    project.check(files, "--online", f"--primary-mirror={server.url}", "--max-pages=40")
    assert set(server.requests) - {"/robots.txt"} == sample


def titled(title):
    return f"<title>{title}</title>"


@pytest.mark.parametrize(
    ("home", "expected"), [("Tea", ["4 page-soft-404", "5 page-soft-404"]), ("Not found", [])]
)
def test_a_soft_404_in_each_language_but_no_shell(project, server, home, expected):
    server.default = lambda x: titled("Topilmadi" if x.path.startswith("/uz/") else "Not found")
    server.routes = {"/": titled(home), "/a/": titled("Green"), "/robots.txt": (404, {}, "")}
    server.routes["/uz/"] = titled("Choy" if expected else "Topilmadi")
    assert online(project, server, "/a/", "/gone/", "/uz/gone/").findings == expected


def test_members_only_pages_do_not_stop_the_run(project, server):
    server.default = 403, {}, ""
    server.routes = {"/": html(), "/last/": (404, {}, "")}
    run = online(project, server, *(f"/{n}/" for n in range(40)), "/last/")
    assert (run.status, run.findings) == (1, [f"{n} page-status" for n in range(3, 44)])
    assert run.each("message")[0] == (
        "The server answers 403; if it is protected, "
        "it needs a valid --header, or user:password@ in its URL"
    )


def test_an_encoding_that_was_not_asked_for_is_not_checked(project, server):
    server.routes["/a/"] = 200, {"Content-Encoding": "br"}, "<meta name=robots content=noindex>"
    run = online(project, server, "/a/")
    assert run.findings == ["1 pages-unchecked"]
    assert (
        "1 page. The server sends the encoding br, which was not asked for."
        in run.report["not_checked"]
    )


def test_a_run_that_is_locked_out_keeps_its_findings(project, server, monkeypatch):
    monkeypatch.setattr("sitemap_guard.net.pacing.LOCKOUT_SECONDS", 0)

    def lock(_):
        server.routes.clear()
        server.default = 403, {}, ""
        return server.default

    server.routes = {"/a/": html(), "/lock/": lock}
    run = online(project, server, "/a/", "/gone/", "/lock/", "/#z", options=["--concurrency=1"])
    assert (run.status, run.findings) == (2, ["4 page-status", "6 url-fragment"])
    assert run.err.endswith("It stopped after 2 of 4 pages.\n")


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_prints_and_writes_its_findings(project, server, number):
    reached, ended = threading.Event(), threading.Event()
    server.routes["/slow/"] = lambda _: reached.set() or (ended.wait(30) and None)
    project.write(document(f"{server.url}/gone/", f"{server.url}/slow/"))
    options = ["--online", f"--primary-mirror={server.url}", "--concurrency=1"]
    with project.process(*options, "--report=csv:report.csv") as process:
        assert reached.wait(30)
        process.send_signal(number)
        out, err = process.communicate(timeout=30)
    ended.set()
    assert (process.returncode, err) == (
        2,
        "sitemap-guard: interrupted. It stopped after 1 of 2 pages.\n",
    )
    assert out.startswith("sitemap.xml:3:6: error[page-status] The server answers 404\n")
    assert project.read("report.csv").count(b"page-status") == 1


def test_a_soft_404_on_a_site_that_answers_404_elsewhere(project, server):
    server.default = 404, {}, titled("Not found")
    server.routes = {"/": titled("Tea"), "/sold-out/": titled("Not found")}
    assert online(project, server, "/", "/sold-out/", "/gone/").findings == [
        "4 page-soft-404",
        "5 page-status",
    ]


def test_a_sitemap_on_disk_is_not_requested_and_a_closing_line_says_so(project, server):
    server.routes["/"] = "no title"
    run = online(project, server, "/")
    assert (run.findings, server.requests) == ([], ["/robots.txt", "/"])
    line = "The sitemaps on disk were not requested. Name their URLs to check the server's."
    assert line in run.report["not_checked"]
