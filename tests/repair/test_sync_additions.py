"""The pages that `--sync` adds to a sitemap."""

import pytest
from documents import BUILT, HOME, clip, document, element, entry, html, index, packed
from syncing import (
    HIDDEN,
    NETLIFY,
    SITEMAP,
    canonical,
    linking,
    locs,
    paths,
    robots,
    site,
    steps,
    sync,
    text_of,
)

MIXED = {
    "/": linking("/a/", "/cart/", "/admin/", "/copy/", "/page/2/", "/gone/", "/404.html"),
    "/a/": linking("deep/"),
    "/cart/": HIDDEN,
    "/copy/": canonical("/a/"),
    "robots.txt": robots("Disallow: /admin/"),
}
OTHERS = "/a/deep/ /admin/ /page/2/ 404.html /orphan/"


def test_only_linked_pages_that_are_fit_to_list(project):
    run = sync(project, site("/", OTHERS, MIXED))
    assert (text_of(), run.findings) == (document("/", "/a/", "/a/deep/"), [])
    assert steps(run) == ["added /a/ linked-page-unlisted", "added /a/deep/ linked-page-unlisted"]


def test_every_page_under_page_unlisted(project):
    sync(project, site("/", OTHERS, MIXED), config=BUILT + "rules: {page-unlisted: error}")
    assert locs() == "/ /a/ /a/deep/ /orphan/"


@pytest.mark.parametrize(
    ("config", "listed"),
    [
        ("rules: {linked-page-unlisted: off}", "/"),
        ("ignore: [{urls: /a/deep/, rules: [linked-page-unlisted]}]", "/ /a/"),
    ],
)
def test_a_rule_that_is_off_or_ignored_adds_nothing(project, config, listed):
    sync(project, site("/", OTHERS, MIXED), config=BUILT + config)
    assert locs() == listed


def test_a_page_in_the_baseline_is_not_added(project):
    project.check(site("/", "/a/", {"/": linking("/a/")}), "--update-baseline", config=BUILT)
    sync(project, site("/", "/b/", {"/": linking("/a/", "/b/")}))
    assert locs() == "/ /b/"


@pytest.mark.parametrize(
    ("host", "ending"), [("cloudflare-pages", ""), ("github-pages", ".html"), ("plain", ".html")]
)
def test_the_url_is_the_one_that_the_host_serves(project, host, ending):
    files = site("/", "404.html ч&b.html", {"/": linking("ч&amp;b.html")})
    sync(project, files, config=BUILT + f"host: {host}")
    assert locs() == f"/ /%D1%87&amp;b{ending}"


def test_what_a_replaced_page_links_to_is_added_in_the_same_run(project):
    files = {"/new/": linking("/a/"), "_redirects": "/old/ /new/ 301"}
    sync(project, site("/ /old/", "/ /a/", files), config=NETLIFY)
    assert locs() == "/ /new/ /a/"


def test_the_target_of_a_replacement_is_not_added_too(project):
    files = {"/": linking("/new/"), "_redirects": "/old/ /new/ 301"}
    run = sync(project, site("/ /old/", "/new/", files), config=NETLIFY)
    assert (locs(), steps(run)) == ("/ /new/", ["replaced /old/ /new/ page-redirect"])


def test_a_dropped_last_entry_gives_way_to_a_new_one(project):
    sync(project, site("/ /gone/", "/a/", {"/": linking("/a/")}))
    assert text_of() == document("/", "/a/")


def test_added_pages_do_not_make_a_broken_build_look_sound(project):
    sync(project, site("/ /a/ /b/ /c/", paths(4), {"/": linking(*paths(4).split())}))
    assert locs() == "/ /a/ /b/ /c/"


LAYOUTS = {
    "one line": ("{}", "<url><loc>{}</loc></url>"),
    "indented": ("\n{}\n", "  <url>\n    <loc>{}</loc>\n  </url>\n"),
    "tabs and CRLF": ("\r\n<!-- pages -->\r\n{}\r\n", "\t<url><loc>{}</loc></url>\r\n"),
}


@pytest.mark.parametrize(("frame", "layout"), LAYOUTS.values(), ids=LAYOUTS)
def test_a_new_entry_is_laid_out_like_its_neighbours(project, frame, layout):
    frame = document("<a/>").replace("\n<a/>\n", frame)
    home, page = layout.format(f"{HOME}/"), layout.format(f"{HOME}/a/")
    sync(project, site(frame.format(home), "/a/", {"/": linking("/a/")}))
    assert text_of() == frame.format(home + page)


def test_a_long_run_of_spaces_in_the_last_entry_takes_no_time(project):
    home = f"<url><loc>{HOME}/</loc>{' ' * 1_000_000}<priority>1</priority></url>"
    sync(project, site(document(home), "/a/", {"/": linking("/a/")}))
    assert text_of() == document(home, "/a/")


@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_text_sitemap(project, ending):
    sync(project, site("", "/a&b/", {"/": linking("/a&b/"), "sitemap.txt": f"{HOME}/{ending}"}))
    assert text_of("public/sitemap.txt") == f"{HOME}/\n{HOME}/a&b/{ending}"


@pytest.mark.parametrize("ending", ["", "\r\n"])
def test_a_new_line_takes_the_place_of_a_dropped_last_one(project, ending):
    text = f"{HOME}/\r\n{HOME}/gone/{ending}"
    sync(project, site("", "/a/", {"/": linking("/a/"), "sitemap.txt": text}))
    assert text_of("public/sitemap.txt") == text.replace("/gone/", "/a/")


def test_a_page_goes_to_the_sitemap_of_its_neighbours(project):
    files = {
        "/": linking("/blog/b/", "/shop/tea/b/", "/about/"),
        "pages.xml": document("/"),
        "blog.xml.gz": packed(document("/blog/a/")),
        "shop.xml": document("/shop/a/"),
    }
    pages = "/blog/a/ /blog/b/ /shop/a/ /shop/tea/b/ /about/"
    sync(project, site(index("/blog.xml.gz", "/pages.xml", "/shop.xml"), pages, files))
    assert [locs(f"public/{name}") for name in ("pages.xml", "blog.xml.gz", "shop.xml")] == [
        "/ /about/",
        "/blog/a/ /blog/b/",
        "/shop/a/ /shop/tea/b/",
    ]


def test_a_page_does_not_go_to_a_sitemap_of_videos(project):
    files = {
        "/": linking("/blog/b/"),
        "pages.xml": document("/"),
        "videos.xml": document(entry("/blog/a/", clip())),
    }
    sync(project, site(index("/videos.xml", "/pages.xml"), "/blog/a/ /blog/b/", files))
    assert locs("public/pages.xml") == "/ /blog/b/"


def dated(path, date):
    return entry(path, element("lastmod", date))


@pytest.mark.parametrize(
    ("old", "new"),
    [("2026-03-01", "2026-03-04"), ("2026-03-01T08:00:00Z", "2026-03-04T12:00:00+05:00")],
)
def test_dates_come_from_git_in_the_neighbours_form(project, monkeypatch, old, new):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-03-04T12:00:00+05:00")
    project.commit(site(document(dated("/", old)), "/a/", {"/": linking("/a/", "/b/")}))
    sync(project, {"public/b/index.html": html()})
    assert text_of() == document(dated("/", old), dated("/a/", new), "/b/")
    sync(project, {}, config=BUILT + "rules: {lastmod-stale: warning}")
    assert text_of() == document(dated("/", new), dated("/a/", new), "/b/")


@pytest.mark.parametrize("config", ["", "rules: {lastmod-stale: warning}"])
def test_an_index_is_dated_by_what_its_child_becomes(project, monkeypatch, config):
    def parent(date):
        return index(element("sitemap", element("loc", f"{HOME}/a.xml"), element("lastmod", date)))

    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-03-04T12:00:00Z")
    files = {"/": linking("/a/"), "a.xml": document(dated("/", "2026-02-01"))}
    project.commit(site(parent("2026-01-01"), "/a/", files))
    run = sync(project, {}, config=BUILT + config)
    assert (text_of(SITEMAP), run.findings) == (parent("2026-03-04"), [])


def test_the_linked_pages_of_a_live_site(project, server):
    server.routes = {"/": linking("/a/", "/cart/"), "/a/": linking("b/"), "/a/b/": html()}
    server.routes["/cart/"] = HIDDEN
    options = "--online", f"--primary-mirror={server.url}"
    run = sync(project, {SITEMAP: document(server.url + "/")}, *options, config="")
    assert (locs().replace(server.url, ""), run.findings) == ("/ /a/ /a/b/", [])


@pytest.mark.parametrize(
    "faulty",
    [entry("/b/", element("loc", f"{HOME}/a/")), f"{HOME}//a/", "https://tea.uz/a/"],
    ids=["second loc", "two slashes", "another host"],
)
def test_a_page_that_a_faulty_entry_names_is_not_added(project, faulty):
    files = site(document("/", faulty), "/a/ /b/", {"/": linking("/a/")})
    run = sync(project, files)
    assert (text_of(), steps(run)[-1]) == (files[SITEMAP], "left /a/ linked-page-unlisted")


def test_a_page_is_added_once_the_faulty_entry_has_gone(project):
    files = {"/": linking("/a/"), "robots.txt": robots("Disallow: //")}
    run = sync(project, site("/ //a/", "/a/", files))
    assert (locs(), run.findings) == ("/ /a/", [])


def test_the_same_path_on_a_verified_origin_is_another_page(project):
    files = site("/ https://tea.uz/a/", "/a/", {"/": linking("/a/")})
    sync(project, files, config=BUILT + "verified-origins: [https://tea.uz]")
    assert locs() == "/ https://tea.uz/a/ /a/"


def test_a_faulty_entry_names_its_page_even_without_the_base_path(project):
    files = site("/shop/ https://tea.uz/a/", "/a/", {"/": linking("a/")})
    sync(project, files, config=BUILT.replace(HOME, f"{HOME}/shop/"))
    assert text_of() == files[SITEMAP]
