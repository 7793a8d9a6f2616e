"""A preview stands in for the mirror, which gets no request."""

import pytest
from documents import document, html, index
from server import Server


def moved(target):
    return 301, {"Location": target}, ""


@pytest.fixture
def check(project, bystander):
    """The bystander is the mirror."""
    return lambda *words: project.check(None, f"--primary-mirror={bystander.url}", *words)


def test_an_argument_on_the_mirror_is_fetched_from_the_preview(check, server, bystander):
    server.routes["/sitemap.xml"] = document(f"{bystander.url}/a b/")
    run = check(f"{bystander.url}/sitemap.xml", f"--preview={server.url}")
    assert run.findings == [f"{server.url}/sitemap.xml:3 url-unencoded"]


def test_its_robots_txt_and_redirects_may_name_the_mirror(check, server, bystander):
    mirror = bystander.url
    server.routes = {
        "/robots.txt": f"User-agent: *\nDisallow: /\nSitemap: {mirror}/old.xml",
        "/old.xml": moved(f"{mirror}/new.xml"),
        "/new.xml": document(f"{mirror}/a/", f"{mirror}/b/", f"{mirror}/c/"),
        "/a/": html(),
        "/b/": moved(f"{mirror}/b/"),
        "/c/": moved(f"{mirror}/a/"),
    }
    run = check(server.url, "--online")
    assert run.each("line", "rule", "suggestion") == [(5, "page-redirect", f"{mirror}/a/")]
    assert run.report["pages"]["checked"] == 2


def test_each_of_two_previews_serves_its_own_children(check, server, bystander):
    with Server() as second:
        for each, page in ((server, "/a/"), (second, "/b/")):
            each.routes = {
                "/sitemap.xml": index(f"{bystander.url}/child.xml"),
                "/child.xml": document(bystander.url + page),
                page: html(),
            }
        run = check(f"{server.url}/sitemap.xml", f"{second.url}/sitemap.xml", "--online")
        assert (run.findings, len(run.report["files"])) == ([], 4)
        assert ("/b/" in server.requests, "/a/" in second.requests) == (False, False)
