"""What the answers of real servers mean for a run."""

import pytest
from documents import HOME, document, html


def online(project, server, *paths):
    content = document(*(server.url + path for path in paths))
    return project.check(content, "--online", f"--primary-mirror={server.url}")


@pytest.mark.parametrize("status", [202, 203])
def test_a_page_is_read_as_with_200(project, server, status):
    server.routes["/a/"] = status, {}, html()
    server.routes["/b/"] = status, {}, html("<meta name=robots content=noindex>")
    assert online(project, server, "/a/", "/b/").findings == ["4 page-noindex"]


@pytest.mark.parametrize(
    ("status", "header"),
    [(403, "CF-Mitigated"), (429, "X-Vercel-Mitigated"), (202, "X-Amzn-Waf-Action")],
)
def test_a_bot_challenge_is_named(project, server, status, header):
    server.default = status, {header: "challenge"}, html()
    said = f"The server answers {status} with a bot challenge, which only a browser can pass"
    assert online(project, server, "/a/").each("message") == [said]
    run = online(project, server, *(f"/{n}p/" for n in range(100)))
    assert (run.status, run.findings, said in run.err) == (2, [], True)


@pytest.mark.parametrize("path", ["/", "/sitemap.xml"])
def test_a_preview_that_redirects_its_sitemap_to_the_mirror(project, server, path):
    server.default = lambda request: (301, {"Location": HOME + request.path}, "")
    run = project.check(None, server.url + path, f"--primary-mirror={HOME}")
    assert (run.status, run.findings, server.requests.count("/sitemap.xml")) == (2, [], 1)
    assert run.err.count("--header 'Host: example.uz'") == 1


@pytest.mark.parametrize("name", ["sitemap_index.xml", "sitemap-index.xml", "wp-sitemap.xml"])
@pytest.mark.parametrize("absent", [(404, {}, ""), (403, {}, ""), html()])
def test_a_site_with_no_sitemap_line_is_asked_for_the_usual_names(project, server, name, absent):
    server.routes, server.default = {f"/{name}": document(f"{server.url}/#a")}, absent
    assert project.check(None, server.url).findings == [f"{server.url}/{name}:3 url-fragment"]


@pytest.mark.parametrize(("status", "other"), [(404, (404, {}, "")), (500, document("/"))])
def test_a_sitemap_xml_that_is_broken_or_has_no_stand_in_is_reported(
    project, server, status, other
):
    server.routes = {"/sitemap.xml": (status, {}, ""), "/wp-sitemap.xml": other}
    assert project.check(None, server.url).findings == [
        f"{server.url}/sitemap.xml:1 sitemap-unreachable"
    ]
