"""Sitemaps that no name gives away, and files that lead to others."""

import pytest
from documents import BUILT, HOME, ROOTED, document, html, index

SOUND = document("/")


@pytest.mark.parametrize("config", [ROOTED, "site-root: public"])
@pytest.mark.parametrize("name", ["products.xml", "feed", "urls.txt"])
def test_a_search_checks_what_robots_txt_names(project, config, name):
    files = {"public/robots.txt": f"Sitemap: {HOME}/{name}", f"public/{name}": document("/")[:-9]}
    assert project.check(files, config=config).findings == [f"public/{name}:4 xml-syntax"]


def test_but_not_a_file_of_the_same_name_as_another_sites(project):
    robots = f"Sitemap: {HOME}/sitemap.xml\nSitemap: https://example.kz/a.xml"
    files = {"public/robots.txt": robots, "public/sitemap.xml": SOUND, "public/a.xml": ""}
    assert project.check(files, config=ROOTED).findings == []


def test_online_checks_what_the_live_robots_txt_names(project, server):
    lines = (f"Sitemap: {server.url}/{name}\n" for name in ("sitemap.xml", "products.xml"))
    server.routes = {"/robots.txt": "".join(lines), "/products.xml": "", "/": html()}
    server.routes["/sitemap.xml"] = content = document(f"{server.url}/")
    expected = [f"{server.url}/products.xml:1 file-empty"]
    assert project.check(None, f"{server.url}/sitemap.xml", "--online").findings == expected
    assert project.check(content, "--online", "--primary-mirror", server.url).findings == expected


@pytest.mark.parametrize(
    ("config", "rule"), [(BUILT, "page-missing"), (ROOTED, "index-child-missing")]
)
def test_a_renamed_child_shows_what_its_index_has_lost(project, config, rule):
    files = {
        "public/sitemap.xml": index("/sitemap-a.xml", "/sitemap-c.xml"),
        "public/sitemap-b.xml": SOUND,
        "public/sitemap-c.xml": document("/a b"),
        "public/index.html": "",
    }
    run = project.check(files, "public/sitemap-b.xml", config=config)
    assert run.findings == [f"public/sitemap.xml:3 {rule}"]
