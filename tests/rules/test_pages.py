"""Pages in the built folder."""

import os

import pytest
from documents import BUILT, HOME, clip, document, element, entry, html, posix_only, versions

from examples import messages_of
from sitemap_guard import limits
from sitemap_guard.engine.page_counts import OTHER_ORIGIN
from sitemap_guard.rules.catalog import CHAPTERS

NOINDEX = '<meta name="robots" content="noindex">'


def check(project, pages, *entries, config=BUILT):
    files = {f"public/{name}": content for name, content in pages.items()}
    return project.check(files | {"public/sitemap.xml": document(*entries)}, config=config)


@pytest.mark.parametrize(
    ("path", "file", "found"),
    [
        ("/a", "a.html", True),
        ("/a", "a/index.htm", True),
        ("/a/?b=c", "a/index.html", True),
        ("/%D1%87%20%23.pdf", "ч #.pdf", True),
        (HOME, "index.html", True),
        ("/a/", "a.html", False),
        ("/A/", "a/index.html", False),
        ("/a/", "a/b.html", False),
        ("/a%2Fb.html", "a/b.html", False),
        ("/%2e%2e/b.html", "../b.html", False),
        ("/a%00.html", "a", False),
    ],
)
def test_which_file_a_url_stands_for(project, path, file, found):
    assert check(project, {file: html()}, path).each("rule") == ([] if found else ["page-missing"])


@posix_only
def test_a_link_out_of_the_site_is_no_page(project):
    project.write({"secret/index.html": html(NOINDEX), "public/real/index.html": html()})
    os.symlink("../secret", "public/out")
    os.symlink("real", "public/in")
    assert check(project, {}, "/out/", "/in/").findings == ["public/sitemap.xml:3 page-missing"]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (f"<script>'{NOINDEX}'</script><!--{NOINDEX}-->", []),
        (f"</head><body>{NOINDEX}", [("page-noindex", None)]),
        ('<meta name="bingbot" content="noindex">', []),
        ('<meta name=robots content="max-image-preview: none">', []),
        ('<meta http-equiv=refresh content="5; url=/b/">', []),
        ('<meta http-equiv=refresh content="30">', []),
        ('<meta http-equiv=refresh content="0; url=">', []),
        ('<noscript><meta http-equiv=refresh content="0;url=/b/"></noscript>', []),
        ('<link rel=canonical href="HTTPS://EXAMPLE.UZ/%61/#top">', []),
        (f"<link rel=canonical href={HOME}/b/../a/>", []),
        (
            "<meta charset=utf-7><link rel=canonical href=/+2AA->",
            [("page-not-canonical", None)],
        ),
        (f'<link rel=canonical href="{HOME}/a/\n\tb/..">', []),
        ('<base href="/a/x"><link rel=canonical href=./>', []),
        ('<meta content="a > b"><META NAME=Yandex CONTENT=none>', [("page-noindex", None)]),
        (f"<style>{' ' * 50_000}</style>{NOINDEX}", [("page-noindex", None)]),
        ("<link href='/a' rel='Canonical'>", [("page-not-canonical", None)]),
        (
            "<link rel=canonical href=?a&copy=1&amp;b>",
            [("page-not-canonical", f"{HOME}/a/?a&copy=1&b")],
        ),
        (
            f"""{NOINDEX}<meta http-equiv="Refresh" content="0;URL='../b/'">""",
            [("page-redirect", None)],
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_head(project, head, expected):
    assert (
        check(project, {"a/index.html": html(head)}, "/a/").each("rule", "suggestion") == expected
    )


def test_a_page_in_a_legacy_charset(project):
    page = html('<meta charset="windows-1251"><link rel=canonical href="/ч/">').encode("cp1251")
    assert check(project, {"ч/index.html": page}, "/%D1%87/").findings == []


@pytest.mark.parametrize(("beyond", "expected"), [(0, ["page-noindex"]), (1, [])])
def test_a_page_is_read_as_far_as_googlebot_reads(project, beyond, expected):
    page = NOINDEX.rjust(limits.PAGE_BYTES + beyond, "a")
    assert check(project, {"a/index.html": page}, "/a/").each("rule") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("none", "Page says noindex in a googlebot meta tag"),
        (
            "unavailable_after: 2020-09-21",
            "Page says unavailable_after 2020-09-21, which is past, in a googlebot meta tag",
        ),
    ],
)
def test_the_message_names_what_forbids_indexing(project, content, message):
    page = html(f'<meta name=Googlebot content="{content}">')
    assert check(project, {"a/index.html": page}, "/a/").each("message") == [message]


def test_a_feed_is_no_language_version(project):
    head = '<link rel=alternate type="application/rss+xml" hreflang=uz href=/feed.xml>'
    assert (
        check(project, {"a/index.html": html(head)}, entry("/a/", versions("uz /a/"))).findings
        == []
    )


def test_a_typed_html_alternate_is_one(project):
    head = '<link rel=alternate type="text/html" hreflang=uz href=/a/>'
    run = check(project, {"a/index.html": html(head)}, entry("/a/", versions("uz /a/")))
    assert run.each("rule") == ["hreflang-two-sources"]


def test_with_no_mirror_the_pages_show_the_base(project):
    config = "site-root: public\ncheck-pages: true"
    run = check(
        project,
        {"index.html": html(), "a/index.html": html()},
        "/shop/",
        "/shop/a/",
        "/shop/b/",
        config=config,
    )
    assert run.findings == ["public/sitemap.xml:5 page-missing"]


def test_a_base_is_not_guessed_from_some_of_the_urls(project):
    config = "site-root: public\ncheck-pages: true"
    run = check(
        project, {"index.html": html(), "a/index.html": html()}, "/", "/en/a/", "/b/", config=config
    )
    assert run.each("url") == [f"{HOME}/en/a/", f"{HOME}/b/"]


def test_pages_that_are_not_opened_are_said_to_be_unchecked(project):
    run = check(
        project, {}, "https://example.kz/", config=BUILT + "verified-origins: https://example.kz"
    )
    assert run.report["pages"]["unchecked"] == [{"count": 1, "reason": OTHER_ORIGIN, "cause": None}]


@pytest.mark.parametrize("between", [0, 5000])
def test_a_duplicate_url_gets_its_page_findings_once(project, between):
    others = [f"/b/?{number}" for number in range(between)]
    run = check(project, {"b/index.html": html()}, "/a/", *others, "/a/")
    assert run.findings == [
        "public/sitemap.xml:3 page-missing",
        f"public/sitemap.xml:{between + 4} url-duplicate",
    ]


def test_a_url_that_differs_in_its_final_slash_is_another_page(project):
    run = check(project, {"a.html": html()}, "/a", "/a/")
    assert run.findings == [
        "public/sitemap.xml:4 page-missing",
        "public/sitemap.xml:4 url-duplicate",
    ]


MESSAGES = {
    "page-missing": ["There is no file for this URL in this folder"],
    "page-fallback": [
        "Netlify would answer with the app's shell for 1 of this file's URLs, which have no "
        "page of their own"
    ],
    "page-status": ["The server answers 404"],
    "page-redirect": ["Netlify would redirect this URL with 301 to https://example.uz/tea/"],
    "page-may-redirect": ["Many hosts would redirect this URL to https://example.uz/tea/"],
    "page-soft-404": ['Page has the title of a page that does not exist, "Not found"'],
    "page-noindex": ["Page says noindex in a robots meta tag"],
    "page-not-canonical": ["Page names https://example.uz/green-tea/ as its canonical URL"],
    "pages-unchecked": [
        "None of the site's pages could be checked. Code decides what the host answers."
    ],
    "asset-missing": ["There is no file for this image or video"],
}


@pytest.mark.parametrize("rule", CHAPTERS["Pages"], ids=lambda rule: rule.id)
def test_the_message_of_each_bad_example(project, server, rule):
    assert messages_of(project, server, rule) == MESSAGES[rule.id]


@pytest.mark.parametrize(
    ("path", "file", "meant"),
    [
        ("/Coffee/Black/", "coffee/black/index.html", "/coffee/black/"),
        ("/tea", "Tea.html", "/Tea"),
        ("/%D0%B9/", "и\u0306/index.html", "/%D0%B8%CC%86/"),
        ("/%D1%87/", "%D1%87/index.html", "/%25D1%2587/"),
        ("/a%2520b/", "a b/index.html", "/a%20b/"),
        ("/tea/", "tea.html", "/tea"),
        ("/tea.html", "tea/index.html", None),
        ("/docs/docs/tea/", "docs/tea/index.html", "/docs/tea/"),
        ("/coffee/", "index.html", None),
    ],
)
def test_a_missing_page_names_the_one_that_was_meant(project, path, file, meant):
    run = check(project, {file: html()}, path, config=BUILT + "rules: {url-double-encoded: off}")
    assert run.each("rule", "suggestion") == [("page-missing", meant and HOME + meant)]


def test_many_style_sheet_instructions_that_never_end(project):
    content = document("/").replace("?>", f"?><!--{'<?xml-stylesheet ' * 200_000}-->")
    files = {"public/index.html": html(), "public/sitemap.xml": content}
    assert project.check(files, config=BUILT).findings == []


def test_missing_images_videos_and_style_sheets(project):
    images = (
        element("image:image", element("image:loc", each))
        for each in (f"{HOME}/cup.jpg?v=2", f"{HOME}/gone.jpg", "https://cdn.example.kz/a.jpg")
    )
    sheets = '?><?xml-stylesheet href="map.xsl"?><?xml-stylesheet href="/gone.xsl"?>'
    content = document(entry("/", *images, clip())).replace("?>", sheets)
    files = dict.fromkeys(["public/index.html", "public/cup.jpg", "public/map.xsl"], html())
    run = project.check(files | {"public/sitemap.xml": content}, config=BUILT)
    assert run.each("rule", "found", "url") == [
        ("asset-missing", "/gone.xsl", None),
        ("asset-missing", f"{HOME}/gone.jpg", f"{HOME}/"),
        ("asset-missing", f"{HOME}/still.jpg", f"{HOME}/"),
    ]


@pytest.mark.parametrize(
    ("listed", "file", "rule"),
    [
        ("http://example.uz/a/", "a/index.html", "mirror-mismatch"),
        ("https://www.example.uz/a/", "a/index.html", "mirror-mismatch"),
        ("/a", "a/index.html", "page-redirect"),
        ("/a/index.html", "a/index.html", "page-redirect"),
        ("/a.html", "a.html", "page-redirect"),
        ("/a/", "a.html", "page-redirect"),
    ],
)
def test_the_page_behind_a_small_fault_is_checked_and_counts_as_listed(project, listed, file, rule):
    config = BUILT + "host: cloudflare-pages\nrules: {page-unlisted: error}"
    run = check(project, {file: html()}, listed, config=config)
    assert (run.each("rule"), run.report["pages"]["checked"]) == ([rule], 1)
    run = check(project, {file: html(NOINDEX)}, listed, config=config)
    assert run.each("rule") == sorted([rule, "page-noindex"])


def test_a_canonical_that_redirects_back_names_both_urls(project):
    files = {"a/index.html": html('<link rel="canonical" href="/a">')}
    run = check(project, files, "/a", config=BUILT + "host: github-pages")
    assert run.each("message") == [
        f"The page is served at {HOME}/a/, but names {HOME}/a as its canonical URL",
        f"GitHub Pages would redirect this URL with 301 to {HOME}/a/",
    ]


def test_the_page_behind_another_host_or_path_is_not_checked(project):
    files = {"a/index.html": html(NOINDEX), "_redirects": "/b/ /a/ 301"}
    run = check(project, files, "https://old.example.uz/a/", "/b/", config=BUILT + "host: netlify")
    assert run.each("rule") == ["mirror-mismatch", "page-redirect"]


def test_the_page_behind_a_small_fault_is_requested_once_from_the_mirror(project, server):
    server.routes = {"/a": (301, {"Location": "/a/"}, ""), "/a/": html(NOINDEX)}
    options = "--online", f"--preview={server.url}", f"--primary-mirror={HOME}"
    run = project.check(document("http://example.uz/a"), *options)
    assert run.each("rule") == ["mirror-mismatch", "page-noindex", "page-redirect"]
    assert [each for each in server.requests if each.startswith("/a")] == ["/a", "/a/"]


FATAL = (
    "<br />\n<b>Fatal error</b>:  Uncaught Error in <b>/var/www/a.php</b> on line <b>3</b><br />"
)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.html", "", "Page is empty"),
        ("a.html", "\ufeff \r\n", "Page is empty"),
        ("a.html", FATAL, "Page holds only PHP's fatal error"),
        ("a.html", f"\nWarning: require(b.php)\n{FATAL}", "Page holds only PHP's fatal error"),
        ("a.html", html() + FATAL, None),
        ("a.html", "Warning: the tea is hot", None),
        ("a.pdf", "", None),
    ],
)
def test_a_page_with_no_content(project, server, name, content, message):
    expected = [("page-soft-404", message)] if message else []
    assert check(project, {name: content}, f"/{name}").each("rule", "message") == expected
    kind = "application/pdf" if name.endswith(".pdf") else "text/html"
    server.routes[f"/{name}"] = 200, {"Content-Type": kind}, content
    run = project.check(None, "--online", f"--preview={server.url}")
    assert run.each("rule", "message") == expected
