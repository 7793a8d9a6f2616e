import pytest
from documents import BUILT, HOME, ROOTED, document, index

LINE = f"Sitemap: {HOME}/sitemap.xml\n"


def check(project, robots, *paths, config=ROOTED):
    files = {"public/sitemap.xml": document(*paths or ["/"]), "public/robots.txt": robots}
    return project.check(files | {"public/index.html": ""}, config=config)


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
    assert "robots.txt (crawlers will not find Robots.txt: rename it)" in run.report["not_checked"]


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
