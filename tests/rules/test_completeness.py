"""Pages that the sitemaps lack, and dates that have fallen behind."""

from urllib.parse import quote

import pytest
from documents import BUILT, HOME, MIRRORED, document, element, entry, html, index

from examples import messages_of
from sitemap_guard.hosts import built
from sitemap_guard.rules.catalog import CHAPTERS

NOINDEX = '<meta name="robots" content="noindex">'
NOT_READ = "Unlisted pages were not looked for, because some sitemaps were not read."
UNLISTED_ON = "rules: {page-unlisted: warning}\n"
STALE_ON = BUILT + "rules: {lastmod-stale: warning}\n"

MESSAGES = {
    "page-unlisted": ["This page is in no sitemap"],
    "linked-page-unlisted": ["The site links to this page, but it is in no sitemap"],
    "lastmod-stale": ["The page's file was changed later than its lastmod says"],
    "index-lastmod-stale": ["The sitemap has entries that are newer than this lastmod"],
}


@pytest.mark.parametrize("rule", CHAPTERS["Missing pages and stale dates"], ids=lambda x: x.id)
def test_the_message_of_each_bad_example(project, server, rule):
    assert messages_of(project, server, rule) == MESSAGES[rule.id]


def linking(*hrefs, head=""):
    return html(head).replace("<p>", "".join(f'<a href="{href}">Tea</a>' for href in hrefs))


def canonical(href):
    return f'<link rel="canonical" href="{href}">'


def check(project, pages, *options, listed=("/",), config=""):
    files = {
        f"public/{x}": text for x, text in ({"sitemap.xml": document(*listed)} | pages).items()
    }
    return project.check(files, *options, config=BUILT + config)


def named(run):
    """The paths of the pages that the findings name, all of which must be on unlisted pages."""
    assert set(run.each("rule")) <= {"page-unlisted", "linked-page-unlisted"}
    return sorted(each.removeprefix(HOME) for each in run.each("url"))


NEVER_NAMED = {
    "404.html": html("<title>Ошибка 404</title>"),
    "www.example.com/index.html": html("<title>Ошибка 404</title>"),
    "uz/500/index.html": html(),
    "200.html": html(),
    "hidden.html": html(NOINDEX),
    "copy.html": html(canonical("/")),
    "moved.html": html('<meta http-equiv="refresh" content="0; url=/">'),
    "yandex_0123456789abcdef.html": html(),
    "blog/page/2/index.html": html(),
    "page3/index.html": html(),
    "footer.html": "<footer><svg><title>Logo</title></svg></footer>",
    "empty.html": "",
    "layout.html": "---\ntitle: Tea\n---\n" + html(),
    "cart/index.html": html(),
    "menu.pdf": "%PDF",
    "robots.txt": f"User-agent: Yandex\nDisallow: /cart/\nSitemap: {HOME}/sitemap.xml",
}


@pytest.mark.parametrize("config", ["", UNLISTED_ON])
def test_only_a_page_that_is_fit_to_list_is_named_and_only_once(project, config):
    pages = NEVER_NAMED | dict.fromkeys(["b/index.html", "page2.html"], html())
    run = check(project, pages | {"index.html": linking(*pages, "/gone/")}, config=config)
    rule = "page-unlisted" if config else "linked-page-unlisted"
    assert run.each("rule", "path", "url") == [
        (rule, "public/b/index.html", f"{HOME}/b/"),
        (rule, "public/page2.html", f"{HOME}/page2.html"),
    ]


def test_an_ordinary_page_may_also_serve_as_404_html(project):
    pages = dict.fromkeys(["index.html", "404.html", "a/index.html"], linking("/a/"))
    assert named(check(project, pages)) == ["/a/"]


def test_a_page_that_nothing_links_to_is_named_only_on_request(project):
    pages = {"index.html": html(), "admin/index.html": linking("/a.html"), "a.html": html()}
    assert named(check(project, pages)) == []
    assert named(check(project, pages, config=UNLISTED_ON)) == ["/a.html", "/admin/"]


def test_links_lead_on_through_unlisted_and_later_pages_but_not_hidden_ones(project):
    pages = {
        "index.html": linking("/blog/", "/hidden/"),
        "blog/index.html": linking("page/2/", "/"),
        "blog/page/2/index.html": linking("../../old/", "/blog/"),
        "blog/old/index.html": html(),
        "hidden/index.html": linking("/secret/", head=NOINDEX),
        "secret/index.html": html(),
    }
    assert named(check(project, pages)) == ["/blog/", "/blog/old/"]


@pytest.mark.parametrize(
    ("markup", "is_followed"),
    [
        ("<A class=x\nHREF = 'a/#top'>", True),
        ('<a href=" /a">', True),
        ('<a href="./b/../a/index.html">', True),
        ('<a href="//example.uz/a/">', True),
        ('<a href="http://www.example.uz/a/">', True),
        ('<base href="/a/b/"><a href="..">', True),
        ('<noscript><a href="/a/"></noscript>', True),
        ('<a title="1 > 0" href="/a/">', True),
        ('<a title="0 < 1" href="/a/">', True),
        ('<script>"<a title=\'"</script><a href="/a/">', True),
        ('<!-- <a href="/a/"> --><script>"<a href=/a/>"</script>', False),
        ('<a href="/a/?">', False),
        ('<a href="/a/" rel="noopener NOFOLLOW">', False),
        ('<meta name="robots" content="index, nofollow"><a href="/a/">', False),
        ('<a href="https://example.kz/a/"><a href="mailto:/a/"><a href="http://[">', False),
        ('<link rel="next" href="/a/"><a data-href="/a/">', False),
    ],
)
def test_which_links_are_followed(project, markup, is_followed):
    run = check(project, {"index.html": html(markup), "a/index.html": html()})
    assert named(run) == ["/a/"] * is_followed


@pytest.mark.parametrize(
    ("config", "link", "files", "served"),
    [
        (
            "host: cloudflare-pages",
            "чай &amp; 1.html",
            {"чай & 1.html": ""},
            "/%D1%87%D0%B0%D0%B9%20&%201",
        ),
        ("host: github-pages", "/a", {"a.html": ""}, "/a"),
        ("host: github-pages", "/a.html", {"a.html": canonical("/a")}, "/a"),
        ("host: github-pages", "/a/", {"a/index.html": canonical("index.html")}, "/a/index.html"),
        ("host: vercel\ntrailing-slash: never", "/a/", {"a/index.html": ""}, "/a"),
        ("host: netlify", "/old", {"a.html": "", "_redirects": "\n/old /a\n"}, "/a"),
        (
            "host: netlify",
            "/tea",
            {"a.html": canonical("/tea"), "_redirects": "\n/tea /a.html 200\n"},
            "/tea",
        ),
    ],
)
def test_a_page_is_named_as_the_host_serves_it(project, config, link, files, served):
    pages = {name: html(text) if name.endswith(".html") else text for name, text in files.items()}
    pages["index.html"] = linking(link)
    assert named(check(project, pages, config=config)) == [served]
    assert (
        check(project, pages, listed=["/", served.replace("&", "&amp;")], config=config).findings
        == []
    )


@pytest.mark.parametrize("listed", ["http://example.uz/a/", "https://www.example.uz/a/", "/a"])
def test_a_page_behind_a_small_fault_is_listed_and_leads_on(project, listed):
    pages = {"a/index.html": linking("/a/", "/b/"), "b/index.html": linking("/a/index.html")}
    run = check(project, pages, listed=[listed], config="host: netlify")
    assert run.each("rule", "url")[0] == ("linked-page-unlisted", f"{HOME}/b/")
    assert run.each("rule")[1:] == ["page-redirect" if listed == "/a" else "mirror-mismatch"]


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1251", "utf-16"])
@pytest.mark.parametrize("link", ["чай и мёд/", quote("/чай и мёд/").lower()])
def test_a_link_is_read_in_the_encoding_of_its_page(project, encoding, link):
    home = linking(link, head=f'<meta charset="{encoding}">').encode(encoding)
    pages = {"index.html": home, "чай и мёд/index.html": html()}
    assert named(check(project, pages)) == [quote("/чай и мёд/")]


def test_a_link_in_a_comment_does_not_hide_the_same_link_on_a_later_page(project):
    pages = {"index.html": html('<!-- <a href="/b/"> -->'), "a/index.html": linking("/b/")}
    assert named(check(project, pages | {"b/index.html": html()}, listed=["/", "/a/"])) == ["/b/"]


@pytest.mark.parametrize(
    ("header", "expected"), [("nofollow", ["/a/"]), ("noindex", []), ("noarchive", ["/a/", "/b/"])]
)
def test_the_hosts_headers_count(project, header, expected):
    pages = {"index.html": linking("/a/"), "a/index.html": linking("/b/"), "b/index.html": html()}
    pages["_headers"] = f"/a/*\n  X-Robots-Tag: {header}\n"
    assert named(check(project, pages, config="host: netlify")) == expected


def test_a_blogs_archives_lead_on_but_are_named_only_on_request(project):
    archives = ["/archives/", "/archives/2024/05/", "/categories/tea/", "/ru/tag/a/", "/tags/"]
    others = ["/archives/17/", "/category/tea/", "/price-tags/"]
    pages = {f"{x[1:]}index.html": linking(*others) for x in archives + others}
    pages["index.html"] = linking(*archives)
    assert named(check(project, pages)) == others
    assert named(check(project, pages, config=UNLISTED_ON)) == sorted(archives + others)


def test_a_sitemap_beside_an_index_counts(project):
    files = {"sitemap_index.xml": index("/sitemap-a.xml"), "sitemap-a.xml": document("/a/")}
    pages = {"index.html": linking("/a/", "/b/"), "a/index.html": html(), "b/index.html": html()}
    assert named(check(project, files | pages)) == ["/b/"]


def test_a_sitemap_that_robots_txt_names_may_come_from_a_proxy(project):
    robots = f"Sitemap: {HOME}/sitemap.xml\nSitemap: {HOME}/shop.xml"
    files = {
        "robots.txt": robots,
        "_redirects": "/shop.xml https://shop.example.uz/a.xml 200",
        "index.html": linking("/a/"),
    }
    run = check(project, files | {"a/index.html": html()}, config="host: netlify")
    assert (named(run), NOT_READ in run.report["not_checked"]) == ([], True)


def test_links_are_not_followed_out_of_the_base_path(project):
    files = {
        "public/sitemap.xml": document("/docs/"),
        "public/index.html": linking("/a/", "b/"),
        "public/a/index.html": html(),
        "public/b/index.html": html(),
    }
    assert named(project.check(files, config=BUILT.replace(HOME, HOME + "/docs/"))) == ["/docs/b/"]


def test_the_links_of_a_complete_site_are_not_read(project, monkeypatch):
    asked, read_page = [], built.read_page
    monkeypatch.setattr(
        built, "read_page", lambda data, with_links: asked.append(with_links) or read_page(data)
    )
    assert named(check(project, NEVER_NAMED | {"index.html": linking("/hidden.html")})) == []
    assert set(asked) == {False}


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({}, ["public/sitemap-a.xml"]),
        ({"sitemap-b.xml": "<urlset"}, []),
        ({"sitemap.xml": index("/sitemap-a.xml", "/sitemap-b.xml", "/gone.xml")}, []),
        ({"more-sitemap.xml": document("/c/")}, ["public/sitemap.xml"]),
    ],
)
def test_nothing_is_named_unless_all_sitemaps_were_read(project, files, arguments):
    site = {
        "sitemap.xml": index("/sitemap-a.xml", "/sitemap-b.xml"),
        "sitemap-a.xml": document("/"),
        "sitemap-b.xml": document("/b/"),
        "index.html": linking("/b/", "/c/"),
        "b/index.html": html(),
        "c/index.html": html(),
    }
    assert named(check(project, site, "--update-baseline")) == []
    known = project.read(".sitemap-guard-baseline.tsv")
    assert f"linked-page-unlisted\t{HOME}/c/".encode() in known
    check(project, site | files, "--update-baseline", *arguments)
    assert f"linked-page-unlisted\t{HOME}/c/".encode() in project.read(
        ".sitemap-guard-baseline.tsv"
    )
    (project.path / ".sitemap-guard-baseline.tsv").unlink()
    run = check(project, site | files, *arguments)
    assert "linked-page-unlisted" not in run.each("rule")
    assert NOT_READ in run.report["not_checked"]


def test_the_hook_says_nothing_of_an_untracked_draft(project):
    project.commit({"public/sitemap.xml": document("/"), "public/index.html": html()}, BUILT)
    project.write({"public/draft.html": html()})
    run = project.run("--hook", "public/index.html")
    assert (run.status, "draft.html" in run.out + run.err) == (0, False)


def dated(path, date):
    return entry(path, element("lastmod", date))


@pytest.mark.parametrize(
    ("in_index", "in_child", "suggested"),
    [
        ("2026-01-05", ["2026-01-06T23:00:00Z"], None),
        ("2026-01-05", ["2026-01-01", "2026-01-07T01:00:00+05:00"], "2026-01-07"),
        ("2026-01-05T12:00Z", ["2026-01-06T12:00Z"], None),
        ("2026-01-05T12:00Z", ["2026-01-06T12:01Z"], "2026-01-06T12:01Z"),
        ("2026-01-05T12:00Z", ["2026-01-09T01:00+05:00", "2026-01-08T22:00Z"], "2026-01-08T22:00Z"),
        (
            "2026-01-05",
            ["2999-01-01", "today", "2026-13-01", "2026-09", "2026-02-01"],
            "2026-02-01",
        ),
        ("2026-01-05", ["2999-01-01"], None),
        ("2026-01", ["2026-08-07"], None),
    ],
)
def test_an_index_is_compared_with_its_childs_newest_sound_date(
    project, in_index, in_child, suggested
):
    child = element("sitemap", element("loc", f"{HOME}/a.xml"), element("lastmod", in_index))
    files = {
        "sitemap.xml": index(child),
        "a.xml": document(*(dated(f"/{n}/", date) for n, date in enumerate(in_child))),
    }
    for arguments in ([], ["a.xml"]):
        run = project.check(files, *arguments, config=MIRRORED)
        stale = [x[1:] for x in run.each("rule", "path", "found", "suggestion") if "stale" in x[0]]
        assert stale == [("sitemap.xml", in_index, suggested)] * bool(suggested)


@pytest.fixture
def history(project, monkeypatch):
    listed = [
        dated("/", "2026-01-09"),
        dated("/a/", "2026-01-10"),
        dated("/b.html", "2026-01-10T09:00:00Z"),
        dated("/new/", "2026-01-01"),
    ]
    files = {"public/sitemap.xml": document(*listed), "public/index.html": html()}
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-01-10T23:00:00+05:00")
    project.commit(files, STALE_ON)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-01-13T01:00:00+05:00")
    project.commit({"public/a/index.html": html(), "public/b.html": html()})
    project.write({"public/new/index.html": html()})
    return project


def test_a_tracked_page_is_dated_by_its_last_commit(history):
    assert history.check().each("rule", "line", "found", "suggestion") == [
        ("lastmod-stale", 4, "2026-01-10", "2026-01-13"),
        ("lastmod-stale", 5, "2026-01-10T09:00:00Z", "2026-01-13T01:00:00+05:00"),
    ]


def test_one_git_process_dates_all_pages(history, monkeypatch):
    monkeypatch.setenv("GIT_TRACE", str(trace := history.path.with_name("trace")))
    assert len(history.check().findings) == 2
    assert trace.read_text().count(" log ") == 1


def test_a_shallow_clone_is_not_checked_and_keeps_its_baseline(history, monkeypatch):
    history.check(None, "--update-baseline")
    history.commit({})
    history.git("clone", "--depth=1", history.path.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    run = history.run("--update-baseline")
    assert "because the clone is shallow" in run.out
    assert history.read("../shallow/.sitemap-guard-baseline.tsv").count(b"lastmod-stale") >= 2
