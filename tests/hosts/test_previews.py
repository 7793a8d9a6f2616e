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


MARKED = 200, {"X-Robots-Tag": "noindex"}, html()


@pytest.fixture(params=["on disk", "fetched"])
def noindex(request, project, check, server, bystander):
    """Check /a/ and /b/ on the preview, with the sitemap in site-root or from the preview."""

    def run(files=None):
        server.routes["/sitemap.xml"] = sitemap = document(
            f"{bystander.url}/a/", f"{bystander.url}/b/"
        )
        project.write(
            {"public/sitemap.xml": sitemap} | (files or {}), "site-root: public\nhost: netlify"
        )
        is_fetched = request.param == "fetched"
        where = f"{server.url}/sitemap.xml" if is_fetched else f"--preview={server.url}"
        return check("--online", where).each("line", "rule")

    return run


def test_a_noindex_on_every_page_is_the_previews_own(noindex, server):
    server.default = MARKED
    assert noindex() == []


@pytest.mark.parametrize(("sound", "lines"), [("/a/", [4]), ("/b/", [3]), ("/", [3, 4])])
def test_a_noindex_counts_if_another_page_comes_without_it(noindex, server, sound, lines):
    server.default, server.routes[sound] = MARKED, html()
    assert noindex() == [(line, "page-noindex") for line in lines]


def test_a_file_that_is_no_page_does_not_show_that(noindex, server):
    server.default, server.routes["/b/"] = MARKED, (200, {"Content-Type": "application/pdf"}, "")
    assert noindex() == []


@pytest.mark.parametrize("answer", [MARKED, html()])
def test_the_hosts_header_and_robots_txt_come_from_site_root(noindex, server, bystander, answer):
    server.default = answer
    files = {
        "public/_headers": "/a/*\n  X-Robots-Tag: noindex",
        "public/robots.txt": f"User-agent: *\nDisallow: /b/\nSitemap: {bystander.url}/sitemap.xml",
    }
    assert noindex(files) == [(3, "page-noindex"), (4, "robots-blocked")]


def test_a_site_gets_the_same_sample_on_every_origin(project, server):
    samples = []
    with Server() as second:
        for each in (server, second):
            each.default = html()
            each.routes["/sitemap.xml"] = document(*(f"{each.url}/p{n}/" for n in range(60)))
            project.run(f"{each.url}/sitemap.xml", "--online", "--max-pages=5")
            samples.append({path for path in each.requests if path.startswith("/p")})
    assert (len(samples[0]), samples[0]) == (5, samples[1])


@pytest.mark.parametrize(("target", "lines"), [("/ru/", [3, 4]), ("/", [])])
def test_the_home_page_is_followed_to_a_page_without_noindex(noindex, server, target, lines):
    server.default, server.routes["/"], server.routes["/ru/"] = MARKED, moved(target), html()
    assert noindex() == [(line, "page-noindex") for line in lines]


def test_the_hosts_header_counts_on_a_preview_and_is_named_on_disk_if_code_may_answer(
    project, check, noindex, server
):
    server.default = html()
    files = {
        "netlify.toml": '[[edge_functions]]\npath = "/*"\nfunction = "csp"',
        "public/_headers": "/a/*\n  X-Robots-Tag: noindex",
        "public/a/index.html": html(),
    }
    assert noindex(files) == [(3, "page-noindex")]
    run = check("--check-pages")
    assert run.findings == []
    assert run.report["not_checked"][-1].startswith("The noindex in public/_headers on line 2 was")
