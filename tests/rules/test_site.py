"""Indexes, location and robots.txt."""

import pytest
from documents import BUILT, HOME, MIRRORED, ROOTED, clip, document, entry, html, index

from examples import messages_of
from sitemap_guard import hashes
from sitemap_guard.rules.catalog import CHAPTERS
from sitemap_guard.xml.schema import NAMESPACES


def test_indexes_that_list_each_other(project):
    files = {"sitemap-a.xml": index("/sitemap-b.xml", "/c.xml"), "c.xml": document("/a b/")}
    assert project.check(files | {"sitemap-b.xml": index("/sitemap-a.xml", "/c.xml")}).findings == [
        "c.xml:3 url-unencoded",
        "sitemap-a.xml:3 index-nested",
        "sitemap-b.xml:3 index-nested",
    ]


def test_a_child_that_becomes_an_index_is_caught_alone(project):
    files = {
        "sitemap.xml": index("/b.xml", "/gone.xml"),
        "b.xml": index("/c.xml"),
        "c.xml": document("/a/"),
    }
    assert project.check(files, "b.xml").findings == ["3 index-nested"]


def test_duplicates_across_files_when_the_hashes_are_spread_over_partitions(project, monkeypatch):
    monkeypatch.setattr(hashes, "_PARTITION_SIZE", 7)
    files = {
        "sitemap.xml": index("/a.xml", "/b.xml", "/c.xml"),
        "a.xml": document(*(f"/{n}/" for n in range(50))),
        "b.xml": document("/b/", "/7/", "/7/", entry("/8/", clip())),
        "c.xml": document("/b/", "/7/"),
    }
    assert project.check(files).each("path", "line", "message") == [
        ("b.xml", 4, "URL is also listed in a.xml"),
        (
            "b.xml",
            5,
            "URL is listed earlier in this file, with or without a final slash or index.html",
        ),
        ("c.xml", 3, "URL is also listed in b.xml"),
        ("c.xml", 4, "URL is also listed in a.xml"),
    ]


@pytest.mark.parametrize(
    ("robots", "rule"),
    [("", "url-out-of-scope"), (f"Sitemap: {HOME}/%D1%87/sitemap.xml", "url-outside-folder")],
)
def test_scope(project, robots, rule):
    files = {
        "public/ч/sitemap.xml": document("/%D1%87", "/%d1%87/a", "/b"),
        "public/robots.txt": robots,
    }
    run = project.check(files, "--rule=robots-no-sitemap=off", config=ROOTED)
    assert run.findings == [f"public/ч/sitemap.xml:5 {rule}"]


def test_a_verified_origin_has_no_scope(project):
    config = f"{MIRRORED[:-1]}/shop/\nverified-origins: https://example.kz"
    assert project.check(document("https://example.kz/a/", "/b/"), config=config).findings == [
        "4 url-out-of-scope"
    ]


LINE = f"Sitemap: {HOME}/sitemap.xml\n"


def check(project, robots, *paths, config=ROOTED):
    files = {"public/sitemap.xml": document(*paths or ["/"]), "public/robots.txt": robots}
    return project.check(files | {"public/index.html": html()}, config=config)


@pytest.mark.parametrize(
    ("rules", "path", "crawlers"),
    [
        ("User-agent: *\nDisallow:", "/a", None),
        ("Disallow: /", "/a", None),
        ("User-agent: *\nDisallow: /A", "/a", None),
        ("User-agent: *\nDisallow: /a\nAllow: /a", "/a", None),
        ("User-agent: *\nDisallow: /*.pdf$", "/a.pdf?b", None),
        ("User-agent: Googlebot-Image\nUser-agent: YandexImages\nDisallow: /", "/a", None),
        ("User-agent: *\nAllow: /\nDisallow: /*.pdf$", "/a.pdf", "Googlebot and Yandex"),
        ("user-AGENT : *  # all\n\nDISALLOW: /чай", "/%d1%87%D0%B0%D0%B9", "Googlebot and Yandex"),
        ("User-agent: *\nDisallow: /\nUser-agent: Yandex\nDisallow:", "/a", "Googlebot"),
        (
            "User-agent: Yandex\nAllow: /b\nUser-agent: a\nUser-agent: yandex\nDisallow: /",
            "/a",
            "Yandex",
        ),
    ],
)
def test_matching(project, rules, path, crawlers):
    found = check(project, LINE + rules, path).each("line", "message")
    messages = [message for line, message in found if line == 3]
    assert [each.partition(" on line")[0] for each in messages] == (
        [f"robots.txt disallows this URL for {crawlers}"] if crawlers else []
    )


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_however_it_is_saved(project, codec, line_end):
    robots = "User-agent: *\n# чай\nDisallow: /a\nSitemap: /sitemap.xml\n".replace("\n", line_end)
    assert check(project, robots.encode(codec), "/a").each("line", "message", "suggestion") == [
        (4, "A Sitemap: line needs a full URL", f"{HOME}/sitemap.xml"),
        (
            3,
            "robots.txt disallows this URL for Googlebot and Yandex on line 3 (Disallow: /a)",
            None,
        ),
    ]


@pytest.mark.parametrize(
    ("line", "config", "expected"),
    [
        ("http://www.example.uz/sitemap.xml", ROOTED, "robots-sitemap-url"),
        (f"{HOME}/gone.xml", ROOTED, "robots-no-sitemap"),
        (f"{HOME}/gone.xml", BUILT, "robots-sitemap-url"),
        ("https://example.kz/sitemap.xml", BUILT, "robots-no-sitemap"),
    ],
)
def test_sitemap_lines(project, line, config, expected):
    assert check(project, f"Sitemap: {line}", config=config).each("rule") == [expected]


def test_it_does_not_apply_under_a_base_path(project):
    config = ROOTED.replace(HOME, f"{HOME}/shop/")
    assert check(project, "User-agent: *\nDisallow: /", "/shop/", config=config).findings == []


def test_what_lies_past_500_kib_is_not_read(project):
    assert check(project, f"{LINE}User-agent: *\n{'#' * 512_000}\nDisallow: /").findings == []


def test_another_letter_case_is_pointed_out(project):
    run = project.check(
        {"public/sitemap.xml": document("/"), "public/Robots.txt": ""}, config=ROOTED
    )
    assert (
        "Robots.txt was not checked. Rename it, as crawlers ask for robots.txt."
        in run.report["not_checked"]
    )


@pytest.mark.parametrize("named", [[], ["public/sitemap-a.xml"]])
def test_a_blocked_sitemap_is_reported_once(project, named):
    files = {
        "public/robots.txt": f"{LINE}User-agent: *\nDisallow: /*.xml$",
        "public/sitemap.xml": index("/sitemap-a.xml"),
        "public/sitemap-a.xml": document("/"),
    }
    assert project.check(files, *named, config=ROOTED).findings == (
        ["public/sitemap-a.xml:1 robots-blocked"]
        if named
        else ["public/sitemap.xml:1 robots-blocked", "public/sitemap.xml:3 robots-blocked"]
    )


def test_a_line_on_a_local_host(project):
    run = check(project, f"{LINE}Sitemap: http://localhost:1313/sitemap.xml")
    assert run.each("line", "message", "suggestion") == [
        (2, f"URL is on a local host; the site is {HOME}", f"{HOME}/sitemap.xml")
    ]


def test_a_comment_in_html_does_not_make_it_a_page(project):
    run = check(project, f"<!-- crawlers -->\n{LINE}User-agent: *\nDisallow: /a", "/a")
    assert run.findings == ["public/sitemap.xml:3 robots-blocked"]


def test_two_mirrors_that_share_it(project):
    robots = "Sitemap: http://example.uz/sitemap.xml\nSitemap: /a.xml\n"
    project.write({"public/sitemap-kz.xml": document("https://example.kz/")})
    config = ROOTED + "overrides: {files: sitemap-kz.xml, primary-mirror: 'https://example.kz'}"
    assert check(project, robots, config=config).findings == [
        "public/robots.txt:1 robots-sitemap-url",
        "public/robots.txt:2 robots-sitemap-url",
    ]


MESSAGES = {
    "url-out-of-scope": ["URL is outside the sitemap's own folder, https://example.uz/catalog/"],
    "url-outside-folder": [
        "The sitemap's own folder, https://example.uz/en/, does not hold 1 of its URLs"
    ],
    "index-nested": ["This is an index too; list its sitemaps instead"],
    "index-child-missing": ["There is no file for this sitemap"],
    "sitemap-unreachable": ["The server answers 404"],
    "url-duplicate-across-files": ["URL is also listed in a.xml"],
    "robots-blocked": [
        "robots.txt disallows this URL for Googlebot and Yandex on line 2 (Disallow: /tea/)"
    ],
    "robots-no-sitemap": ["There is no Sitemap: line"],
    "robots-sitemap-url": ["A Sitemap: line needs a full URL"],
    "urls-dropped": [
        "40 of the 100 URLs in ../old are gone (40%; max-drop is 20%), such as "
        "https://example.uz/p60/"
    ],
    "page-removed": ["This page is no longer listed, and answers 404 with no redirect"],
}


@pytest.mark.parametrize("rule", CHAPTERS["The site"], ids=lambda rule: rule.id)
def test_the_message_of_each_bad_example(project, server, rule):
    assert messages_of(project, server, rule) == MESSAGES[rule.id]


def test_a_blocked_video_whose_namespace_is_declared_far_below_the_root(project):
    video = clip(content_loc=f"{HOME}/private/b.mp4")
    last = entry("/", video).replace("<url>", f'<url xmlns:video="{NAMESPACES["video"]}">')
    content = document(*(f"/{n}/" for n in range(300))).replace("</urlset>", f"{last}</urlset>")
    robots = f"{LINE}User-agent: *\nDisallow: /private/"
    run = project.check({"public/sitemap.xml": content, "public/robots.txt": robots}, config=ROOTED)
    assert run.each("rule", "found") == [("robots-blocked", f"{HOME}/private/b.mp4")]


def test_a_blocked_video(project):
    videos = (clip(content_loc=f"{HOME}/{name}.mp4") for name in ("a", "private/b"))
    run = check(project, f"{LINE}User-agent: *\nDisallow: /private/", entry("/", *videos))
    assert run.each("rule", "found", "url") == [
        ("robots-blocked", f"{HOME}/private/b.mp4", f"{HOME}/")
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, ["public/en/sitemap.xml is named by neither robots.txt nor an index"]),
        ({"public/sitemap.xml": index("/en/sitemap.xml")}, []),
        ({"public/robots.txt": f"{LINE}Sitemap: {HOME}/en/sitemap.xml"}, []),
        ({"public/robots.txt": f"{LINE}Sitemap: {HOME}/index.php?sitemap"}, []),
    ],
)
def test_a_sitemap_that_nothing_names(project, files, expected):
    site = {"public/sitemap.xml": document("/"), "public/en/sitemap.xml": document("/en/")}
    run = project.check(site | {"public/robots.txt": LINE} | files, config=ROOTED)
    assert run.each("message") == expected


def test_urls_outside_a_childs_folder_are_one_finding(project):
    files = {"sitemap.xml": index("/ru/a.xml"), "ru/a.xml": document("/ru/", "/a/", "/b/")}
    assert project.check(files).each("line", "message") == [
        (4, f"The sitemap's own folder, {HOME}/ru/, does not hold 2 of its URLs")
    ]


EXPORTED = {
    "next.config.js": 'module.exports = { output: "export" }',
    "next-sitemap.config.js": "module.exports = {}",
    "out/_next/app.js": "",
    "public/sitemap.xml": document("/"),
}


def test_a_sitemap_that_was_written_after_the_export(project):
    project.commit(EXPORTED)
    assert project.check().each("rule", "path", "cause") == [
        ("sitemap-unreachable", "public/sitemap.xml", {"path": "next-sitemap.config.js", "line": 1})
    ]


@pytest.mark.parametrize(
    "changes",
    [
        {"out/sitemap.xml": document("/")},
        {"next.config.js": "module.exports = {}"},
        {"next-sitemap.config.js": None},
        {"next-sitemap.config.js": 'module.exports = { outDir: "out" }'},
        {"public/sitemap.xml": None, "public/news-sitemap.xml": document("/")},
        {"out/_next/app.js": None},
    ],
)
def test_but_not_one_that_is_or_will_be_deployed(project, changes):
    files = {name: text for name, text in (EXPORTED | changes).items() if text is not None}
    assert project.check(files).findings == []


def test_a_page_that_is_named_by_mistake_is_not_suggested_for_robots_txt(project):
    files = {"public/robots.txt": "", "public/index.html": "<html></html>"}
    assert project.check(files, "public/index.html", config=ROOTED).each("rule", "suggestion") == [
        ("root-element", None),
        ("robots-no-sitemap", None),
    ]


def test_a_robots_txt_that_jekyll_fills_in_is_not_checked(project):
    robots = "---\n---\nSitemap: {{ site.url }}/sitemap.xml"
    run = project.check(
        {"public/robots.txt": robots, "public/sitemap.xml": document("/")}, config=ROOTED
    )
    assert (run.findings, run.report["not_checked"][-1]) == (
        [],
        "robots.txt was not checked, because it is a template. Check the built site.",
    )


@pytest.mark.parametrize("origin", ["https://maps.example.kz", "http://example.uz", ""])
@pytest.mark.parametrize("by_index", [True, False])
def test_a_sitemap_that_is_named_under_a_wrong_origin_is_not_out_of_scope(
    project, origin, by_index
):
    address = f"{origin}/sitemaps/a.xml"
    entry = f"<sitemap><loc>{address}</loc></sitemap>"
    naming = (
        {"public/sitemap.xml": index(entry)}
        if by_index
        else {"public/robots.txt": f"Sitemap: {address}"}
    )
    run = project.check(naming | {"public/sitemaps/a.xml": document("/", "/tea/")}, config=ROOTED)
    assert [x for x in run.findings if "a.xml" in x] == [
        "public/sitemaps/a.xml:3 url-outside-folder"
    ]
