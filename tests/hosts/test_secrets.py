"""A header or a password reaches only the server that the command line names, and no output."""

from base64 import b64encode

import pytest
from documents import CONFIG, document, html, index
from server import Server

from sitemap_guard import CheckError, Config
from sitemap_guard.config.request import Request
from sitemap_guard.run import run as run_request
from sitemap_guard.scratch import Scratch

SECRET = "s3cret-t0ken"
ENCODED = b64encode(f"me:{SECRET}".encode()).decode()
FORMATS = ["text", "github", "json", "sarif", "csv", "html"]


@pytest.fixture
def other():
    with Server() as running:
        yield running


@pytest.fixture(params=["header", "variable", "login"])
def way_in(request, server, monkeypatch):
    """The arguments that name the server's home page, with a secret."""
    if request.param == "variable":
        monkeypatch.setenv("SITEMAP_GUARD_HEADERS", f"X-Bypass: {SECRET}")
        return [server.url]
    if request.param == "header":
        return [server.url, f"--header=X-Bypass: {SECRET}"]
    return [server.url.replace("//", f"//me:{SECRET}@")]


def got_secret(server):
    return [SECRET in str(each) or ENCODED in str(each) for each in server.headers]


def moved(target):
    return 302, {"Location": target}, ""


def test_no_redirect_sitemap_robots_txt_or_config_leads_it_elsewhere(
    project, server, other, way_in, monkeypatch
):
    # The other server stands for a public one, which a config may have requested.
    monkeypatch.setattr("sitemap_guard.net.exchange.Connection._refuse_if", lambda *_, **__: None)
    server.routes = {
        "/robots.txt": f"Sitemap: {server.url}/sitemap.xml\nSitemap: {other.url}/in-robots.xml",
        "/sitemap.xml": index(*(f"{x}/{n}.xml" for n, x in enumerate([server.url, other.url] * 2))),
        "/0.xml": moved(f"{other.url}/redirected.xml"),
        "/2.xml": document(f"{server.url}/away/", f"{other.url}/page/"),
        "/away/": moved(f"{other.url}/page/"),
    }
    other.default = document(f"{other.url}/page/")
    project.check(None, *way_in, "--online", config=f"verified-origins: [{other.url}]")
    assert {"/redirected.xml", "/1.xml", "/page/"} <= set(other.requests)
    assert (set(got_secret(server)), set(got_secret(other))) == ({True}, {False})


def test_a_mirror_in_the_config_gets_none(project, server, bystander):
    project.write({CONFIG: f"primary-mirror: {bystander.url}", "sitemap.xml": document(server.url)})
    assert project.run("--online", f"--header=X-Bypass: {SECRET}") == (
        2,
        "",
        "sitemap-guard: headers go only to a URL on the command line; pass --primary-mirror\n",
    )


def test_with_a_preview_the_compared_site_gets_none(project, server, other):
    server.routes["/sitemap.xml"] = other.routes["/sitemap.xml"] = document(f"{other.url}/")
    run = project.check(
        None,
        f"{server.url}/sitemap.xml",
        f"--primary-mirror={other.url}",
        f"--compare={other.url}/sitemap.xml",
        f"--header=X-Bypass: {SECRET}",
    )
    assert (run.findings, got_secret(server), got_secret(other)) == ([], [True], [False])


def test_each_login_goes_to_its_own_server(project, server, other):
    server.routes["/sitemap.xml"] = document(server.url)
    other.routes["/sitemap.xml"] = document(other.url)
    locked = server.url.replace("//", f"//me:{SECRET}@")
    project.check(None, f"{locked}/sitemap.xml", f"{other.url}/sitemap.xml")
    assert (got_secret(server), got_secret(other)) == ([True], [False])


def test_what_a_server_echoes_is_in_no_output(project, server, way_in, monkeypatch):
    def echo(handler):
        return handler.headers["X-Bypass"] or f"{ENCODED}-{SECRET}"

    server.routes = {
        "/robots.txt": lambda x: f"Sitemap: {server.url}/sitemap.xml\nSitemap: /{echo(x)}",
        "/sitemap.xml": lambda x: index(f"{server.url}/{echo(x)}.xml", f"{server.url}/a.xml"),
        "/a.xml": lambda x: document(*(f"{server.url}/{p}" for p in ("a/", "b/", f"{echo(x)} c/"))),
        "/a/": lambda x: moved(f"/login?token={echo(x)}"),
        "/b/": lambda x: html(f"<link rel=canonical href=/{echo(x)}>"),
    }
    for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"):
        monkeypatch.setenv(name, name)
    reports = [f"--report={each}:report.{each}" for each in FORMATS]
    run = project.run(*way_in, "--online", "--format=github", *reports)
    update = project.run(*way_in, "--online", "--update-baseline")
    saved = [path.read_text("utf-8") for path in project.path.iterdir() if path.is_file()]
    assert (run.status, len(saved)) == (1, len(FORMATS) + 3)
    assert "/login?token=***" in run.out
    outputs = [run.out, run.err, update.out, update.err, *saved]
    assert [each for each in outputs if SECRET in each or ENCODED in each] == []


@pytest.mark.parametrize(
    "arguments",
    [
        ["{locked}/none.xml"],
        ["{locked}:port/"],
        ["{locked}/sitemap.xml", "--compare={locked}/none.xml"],
        ["--online", "--preview={locked}/?a"],
        ["--online", "--primary-mirror={locked}/?a"],
        ["{url}", f"--header={SECRET}"],
        ["{url}", f"--haeder=X-Bypass: {SECRET}"],
        ["{url}", "--haeder", f"X-Bypass: {SECRET}"],
    ],
)
def test_nor_in_an_error(project, server, arguments):
    server.routes["/sitemap.xml"] = document(server.url)
    locked = server.url.replace("//", f"//me:{SECRET}@")
    run = project.run(*(each.format(url=server.url, locked=locked) for each in arguments))
    assert (bool(run.out + run.err), SECRET in run.out + run.err) == (True, False)


@pytest.mark.parametrize("ending", [":port/", f"/{SECRET}.xml"])
def test_nor_in_an_exception(project, server, ending):
    server.routes = {"/sitemap.xml": document(server.url), ending: (400, {}, "")}
    locked = server.url.replace("//", f"//me:{SECRET}@")
    request = Request([f"{locked}/sitemap.xml"], Config(), compare=locked + ending)
    with Scratch() as scratch, pytest.raises(CheckError) as error:
        run_request(request, scratch)
    assert (server.url in str(error.value), SECRET in str(error.value)) == (True, False)


def test_nor_where_a_sitemap_is_named(project, server):
    name, shown = f"/{SECRET}.xml", f"{server.url}/***.xml"
    server.routes = {
        "/robots.txt": f"Sitemap: {server.url}{name}",
        name: document(server.url) + "junk",
    }
    progress = []
    request = Request([server.url], Config(), headers=f"X: {SECRET}", progress=progress.append)
    with Scratch() as scratch:
        report = run_request(request, scratch)
        paths = [each.path for each in (*report.files, *report.findings)]
    for texts in (paths, report.not_checked, progress):
        assert (shown in str(texts), SECRET in str(texts)) == (True, False)


def test_nor_among_the_added_and_removed_urls(project, server, way_in):
    server.routes["/sitemap.xml"] = document(f"{server.url}/new/{SECRET}")
    server.routes["/old.xml"] = document(f"{server.url}/old/{SECRET}")
    out = project.check(None, *way_in, f"--compare={server.url}/old.xml").out
    assert ("/old/***" in out, "/new/***" in out, SECRET in out) == (True, True, False)


def test_nor_is_a_part_of_it_left_where_a_long_value_is_cut(project, server):
    address = f"{server.url}/".ljust(4090, "a")
    server.routes["/sitemap.xml"] = document(address + SECRET)
    run = project.check(None, server.url, f"--header=X-Bypass: {SECRET}")
    assert run.each("found") == [address + "***"]


PLACES = ["{}", "--compare={}", "--preview={}", "--primary-mirror={}"]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "login", ["me:{}", "me:1/{}", "me:a {}", "me@a.uz:a@{}", "//me:{}", "https:/me:{}"]
)
def test_a_login_without_a_scheme(project, place, login):
    word = place.format(login.format(SECRET) + "@127.0.0.1/a.xml")
    assert project.run("--online", word) == (
        2,
        "",
        "sitemap-guard: ***@127.0.0.1/a.xml is not a file, "
        "and a URL must start with http:// or https://\n",
    )


@pytest.mark.parametrize(
    "option", ["config", "baseline", "site-root", "host", "format", "rule", "jobs", "explain"]
)
def test_a_login_in_an_option_that_takes_no_url(project, option):
    project.write(document("/"))
    run = project.run(f"--{option}=me:{SECRET}@127.0.0.1")
    assert (run.status, "***@127.0.0.1" in run.err, SECRET in run.out + run.err) == (2, True, False)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("start", ["127.0.0.1/", "http://127.0.0.1:port/"])
def test_a_token_in_a_url_that_is_refused(project, place, start):
    run = project.run("--online", place.format(f"{start}?key={SECRET}"))
    assert (run.status, "?key=***" in run.err, SECRET in run.out + run.err) == (2, True, False)


@pytest.mark.parametrize("option", ["--preview", "--primary-mirror"])
def test_a_token_in_a_site_url(project, option):
    run = project.run("--online", f"{option}=http://127.0.0.1/?key={SECRET}")
    assert (run.status, "?key=***" in run.err, SECRET in run.out + run.err) == (2, True, False)


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("/sitemap.xml", []),
        ("/moved/away.xml", []),
        ("/elsewhere.xml", []),
        ("/gone.xml", []),
        ("/sitemap.xml", ["--compare={url}/old.xml?key={key}"]),
        ("/sitemap.xml", ["--compare={url}/gone.xml?key={key}"]),
        ("/sitemap.xml", ["--compare={url}/broken.xml?key={key}"]),
        ("/sitemap.xml", ["--primary-mirror=https://example.uz"]),
        ("/pr/sitemap.xml", ["--primary-mirror=https://example.uz", "--preview={url}/pr/"]),
    ],
)
def test_a_token_in_a_query_is_in_no_output(project, server, bystander, monkeypatch, path, options):
    query, content = f"?key={SECRET}", document(f"{server.url}/a b", "")
    server.routes = {
        "/robots.txt": "User-agent: *",
        f"/sitemap.xml{query}": content,
        f"/pr/sitemap.xml{query}": content,
        f"/old.xml{query}": document(f"{server.url}/old/"),
        f"/broken.xml{query}": (400, {}, ""),
        f"/moved/away.xml{query}": moved(f"/sitemap.xml{query}"),
        f"/elsewhere.xml{query}": moved(f"{bystander.url}/a.xml{query}"),
    }
    project.write({"site/robots.txt": "User-agent: *"})
    for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"):
        monkeypatch.setenv(name, name)
    arguments = [server.url + path + query, "--online", "--site-root=site"]
    arguments += [each.format(url=server.url, key=SECRET) for each in options]
    reports = [f"--report={each}:report.{each}" for each in FORMATS]
    run = project.run(*arguments, "--format=github", *reports)
    update = project.run(*arguments, "--update-baseline")
    saved = [path.read_text("utf-8") for path in project.path.iterdir() if path.is_file()]
    assert "?key=***" in run.out + run.err
    assert [each for each in (*run[1:], *update[1:], *saved) if SECRET in each] == []


def test_a_page_keeps_the_word_that_is_masked_in_the_sitemap_url(project, server):
    pages = [f"{server.url}/{each}#a" for each in ("green-tea/", "shop/?section=green-tea")]
    server.routes["/sitemap.xml?section=green-tea"] = document(*pages)
    run = project.check(None, f"{server.url}/sitemap.xml?section=green-tea")
    shown = f"{server.url}/sitemap.xml?section=***"
    assert run.each("path", "found") == [(shown, page) for page in pages]


def test_a_token_that_an_index_repeats_is_in_no_output(project, server):
    query = f"?key={SECRET}"
    children = [f"{server.url}/a", f"{server.url}/gone.xml", "https://other.uz/b.xml"]
    server.routes = {
        f"/sitemap.xml{query}": index(*(child + query for child in children)),
        f"/a{query}": document(f"{server.url}/a b"),
    }
    run = project.check(None, f"{server.url}/sitemap.xml{query}")
    project.run(f"{server.url}/sitemap.xml{query}", "--update-baseline")
    assert f"{server.url}/a?key=***:3 url-unencoded" in run.findings
    assert SECRET not in run.out + project.read(".sitemap-guard-baseline.tsv").decode()


@pytest.mark.parametrize("robots", ["User-agent: *", "Sitemap: {url}/sitemap.xml"])
def test_a_sites_url_may_have_a_token(project, server, robots):
    query = f"?key={SECRET}"
    server.routes = {
        f"/{query}": html(),
        "/robots.txt": robots.format(url=server.url),
        f"/sitemap.xml{query}": document(f"{server.url}/a b"),
    }
    run = project.check(None, f"{server.url}/{query}")
    assert run.findings == [f"{server.url}/sitemap.xml?key=***:3 url-unencoded"]


def test_a_sitemap_may_be_served_at_the_root_with_a_query(project, server):
    server.routes["/?sitemap=products"] = document(f"{server.url}/a b")
    assert project.check(None, f"{server.url}/?sitemap=products").each("rule") == ["url-unencoded"]
