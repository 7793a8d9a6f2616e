"""Which files a run reads, and which of them make one site."""

import pytest
from documents import (
    BUILT,
    HOME,
    ROOTED,
    document,
    element,
    entry,
    html,
    index,
    versions,
)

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
        "public/index.html": "Tea",
    }
    run = project.check(files, "public/sitemap-b.xml", config=config)
    assert run.findings == [f"public/sitemap.xml:3 {rule}"]


PAIR = versions("ru /ru/", "uz /uz/")


BAD_DATE = element("lastmod", "x")


TWO = {"sitemap.xml": index("/ru/sitemap.xml", "/uz/sitemap.xml")}


def test_an_index_gives_its_children_their_mirror(project):
    files = {"sitemap.xml": index("/a.xml"), "a.xml": document("http://example.uz/a/")}
    assert project.check(files).each("rule", "repairable") == [("mirror-mismatch", False)]


def test_children_that_are_not_here_are_said_to_be_unchecked(project):
    run = project.check(index("/a.xml", "/sitemap.xml?page=2"))
    assert run.findings == []
    assert run.report["not_checked"][0].startswith("Some sitemaps that sitemap.xml lists")


def test_a_child_never_leads_outside_the_folder(project):
    files = {
        "public/sitemap.xml": index("/%2E%2E/secret.xml", "/..%2Fsecret.xml"),
        "secret.xml": "<",
    }
    assert project.check(files, config=ROOTED).each("rule") == ["index-child-missing"] * 2


def test_an_excluded_child_is_neither_checked_nor_missing(project):
    files = TWO | {"ru/sitemap.xml": document(entry("/ru/", PAIR)), "uz/sitemap.xml": "<"}
    assert project.check(files, config="exclude: uz").findings == []


def test_sites_never_mix(project):
    site = {"sitemap.xml": index("/a.xml"), "a.xml": document(entry("/ru/", PAIR))}
    files = {f"{top}/{name}": content for top in "ab" for name, content in site.items()}
    files["b/a.xml"] = document("/ru/", "/uz/")
    assert project.check(files).findings == ["a/a.xml:3 hreflang-unlisted"]


@pytest.mark.parametrize("named", ["ru/sitemap.xml", "uz/sitemap.xml"])
def test_a_fault_between_two_files_shows_from_either(project, named):
    files = TWO | {
        "ru/sitemap.xml": document(entry("/ru/", PAIR)),
        "uz/sitemap.xml": document("/uz/"),
    }
    run = project.check(files, named)
    assert run.findings == ["ru/sitemap.xml:3 hreflang-no-return"]
    assert [file["path"] for file in run.report["files"]] == [named]


def test_without_an_index_the_folder_is_the_site(project):
    files = {
        f"sitemap-{code}.xml": document(entry(f"/{code}/", PAIR, BAD_DATE)) for code in ("ru", "uz")
    }
    assert project.check(files, "sitemap-ru.xml").findings == ["sitemap-ru.xml:3 lastmod-invalid"]


def test_nothing_is_unlisted_while_a_sitemap_is_unread(project):
    files = TWO | {"ru/sitemap.xml": document(entry("/ru/", PAIR)), "uz/sitemap.xml": ""}
    assert project.check(files).findings == ["uz/sitemap.xml:1 file-empty"]


@pytest.mark.parametrize("named", [[], ["sitemap-ru.xml"]])
def test_nor_while_a_neighbour_is_a_template(project, named):
    files = {"sitemap-ru.xml": document(entry("/ru/", PAIR)), "sitemap-uz.xml": "---\n---\n"}
    assert project.check(files, *named).findings == []


def test_an_index_that_is_an_indexs_child_is_checked_against_the_mirror_that_it_gets(project):
    files = {
        "sitemap.xml": index("/sitemap-inner.xml"),
        "sitemap-inner.xml": index("http://example.uz/a.xml"),
    }
    assert project.check(files).findings == [
        "sitemap-inner.xml:3 mirror-mismatch",
        "3 index-nested",
    ]


@pytest.mark.parametrize(
    ("changed", "checked"),
    [
        ("public/robots.txt", ["public"]),
        ("public/_redirects", ["public"]),
        ("kz/vercel.json", ["kz/dist"]),
        (".sitemap-guard.yaml", ["kz/dist", "public"]),
        ("static/robots.txt", []),
    ],
)
def test_a_file_that_governs_sitemaps_brings_them(project, changed, checked):
    config = ROOTED + "overrides: [{files: kz, site-root: kz/dist}, {files: new, site-root: new}]"
    files = {f"{folder}/sitemap.xml": SOUND for folder in ("public", "kz/dist", "old")}
    project.write({changed: "{}"})
    run = project.check(files, "--skip-foreign", changed, config=config)
    assert (run.status, [file["path"] for file in run.report["files"]]) == (
        0,
        [f"{folder}/sitemap.xml" for folder in checked],
    )


@pytest.mark.parametrize("config", ["", ROOTED])
def test_it_passes_where_there_is_no_sitemap(project, config):
    run = project.check({"robots.txt": ""}, "robots.txt", ".sitemap-guard.yaml", config=config)
    assert (run.status, run.report["files"], run.err) == (0, [], "")


def test_a_source_file_that_governs_nothing_says_so(project):
    run = project.check({"static/_redirects": "/a /b"}, "static/_redirects")
    assert (run.status, run.report["notes"]) == (
        0,
        [
            "static/_redirects governs no sitemap on disk, so nothing was checked. "
            "If it goes into a build, check that build, as the sitemap-guard-site hook does."
        ],
    )


@pytest.mark.parametrize("named", ["ru/sitemap.xml", "uz/sitemap.xml"])
def test_a_namespace_declared_far_below_the_root_brings_the_siblings(project, named):
    before = 9000
    links = PAIR.replace("xhtml:link", 'link xmlns="http://www.w3.org/1999/xhtml"')
    russian = document(*(f"/ru/{n}/" for n in range(1000, 1000 + before)), entry("/ru/", links))
    files = TWO | {"ru/sitemap.xml": russian, "uz/sitemap.xml": document("/uz/")}
    assert project.check(files, named).findings == [
        f"ru/sitemap.xml:{before + 3} hreflang-no-return"
    ]


def test_each_site_root_must_have_a_sitemap(project):
    config = ROOTED + "overrides: {files: 'shop/**', site-root: shop}"
    run = project.check({"public/sitemap.xml": SOUND, "shop/index.html": "Tea"}, config=config)
    assert (run.status, run.err.partition(". ")[0]) == (
        2,
        "sitemap-guard: no sitemap found in shop",
    )
    assert (project.run("public").status, project.run(".").status) == (0, 2)
    assert project.check({"shop/sitemap.xml": SOUND}).status == 0


def test_a_site_root_in_a_hidden_folder_is_searched(project):
    files = {"a/sitemap.xml": SOUND, ".build/sitemap.xml": ""}
    config = "overrides: {files: '.build/**', site-root: .build}"
    assert project.check(files, config=config).findings == [".build/sitemap.xml:1 file-empty"]
    assert project.run(".").status == 0


@pytest.mark.parametrize(
    ("argument", "in_robots"),
    [
        ("/old.xml", ["/map.xml"]),
        ("/map.xml", ["/old.xml"]),
        ("/", ["/old.xml", "/map.xml"]),
        ("/map.xml?token=Abcdef123456", ["/map.xml"]),
    ],
)
def test_a_sitemap_with_two_urls_is_read_once(project, server, argument, in_robots):
    server.routes = {
        "/robots.txt": "".join(f"Sitemap: {server.url}{path}\n" for path in in_robots),
        "/old.xml": (301, {"Location": "/map.xml"}, ""),
        "/map.xml": document(f"{server.url}/gone/"),
        "/map.xml?token=Abcdef123456": document(f"{server.url}/gone/"),
    }
    run = project.check(None, server.url + argument, "--online")
    assert (run.each("rule"), run.report["pages"]["listed"]) == (["page-status"], 1)
