"""A suggested URL, once written, gets no finding."""

import shutil
from xml.sax.saxutils import escape

import pytest
from documents import BUILT, HOME, MIRRORED, document, entry, html, index, versions
from hypothesis import given, settings
from hypothesis import strategies as st

NETLIFY = BUILT + "host: netlify\n"
NOINDEX = '<meta name="robots" content="noindex">'


def canonical(href):
    return html(f'<link rel="canonical" href="{href}">')


def advice(project, listed, files, config=NETLIFY):
    files = {"sitemap.xml": document(listed), "index.html": html()} | files
    run = project.check({f"public/{name}": text for name, text in files.items()}, config=config)
    return [(rule, use and use.removeprefix(HOME)) for rule, use in run.each("rule", "suggestion")]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"b/index.html": html()}, "/b/"),
        ({"b/index.html": canonical("/c/"), "c/index.html": html()}, "/c/"),
        ({"_redirects": "/a/ /b/\n/b/ /c?utm_source=x", "c/index.html": html()}, "/c/"),
        ({}, None),
        ({"_redirects": "/a/ /b/\n/b/ /a/"}, None),
        ({"_redirects": "/a/ https://other.uz/b/"}, None),
        ({"_redirects": "/a/ /b/\n/* /index.html 200"}, None),
        ({"b/index.html": html(NOINDEX)}, None),
        (
            {
                "b/index.html": html(),
                "robots.txt": f"User-agent: *\nDisallow: /b/\nSitemap: {HOME}/sitemap.xml",
            },
            None,
        ),
    ],
)
def test_a_redirect_is_followed_to_a_sound_page(project, files, expected):
    files = {"_redirects": "/a/ /b/"} | files
    assert advice(project, "/a/", files) == [("page-redirect", expected)]


@pytest.mark.parametrize("href", ["/", "/ru/", f"{HOME}/ru/b/\n<link rel="])
def test_a_canonical_that_is_the_pages_own_fault_is_not_suggested(project, href):
    files = {"ru/a/index.html": canonical(href), "ru/index.html": html()}
    assert advice(project, "/ru/a/", files) == [("page-not-canonical", None)]


def test_the_home_page_is_suggested_for_its_own_copy(project):
    files = {"index.html": canonical("/")}
    assert advice(project, "/index.html", files) == [("page-not-canonical", "/")]


def test_every_finding_on_an_entry_suggests_the_same_final_url(project):
    assert advice(project, "/ч#top", {"ч/index.html": html()}) == [
        (rule, "/%D1%87/") for rule in ("page-redirect", "url-fragment", "url-unencoded")
    ]


def test_a_slash_style_does_not_suggest_a_url_that_redirects_back(project):
    config = NETLIFY + "trailing-slash: always"
    files = {"_redirects": "/a /b.html 200"} | {"b.html": canonical("/a")}
    assert advice(project, "/a", files, config) == [("trailing-slash", None)]


@pytest.mark.parametrize(("files", "expected"), [({"b.xml": document("/")}, "/b.xml"), ({}, None)])
def test_a_sitemap_is_suggested_only_if_it_exists(project, files, expected):
    files = files | {"sitemap.xml": index("http://example.uz/b.xml")}
    assert advice(project, "/", files) == [("mirror-mismatch", expected)]


def test_a_language_version_is_vetted_too(project):
    listed = entry("/", versions("ru /", "x-default /old/"))
    assert advice(project, listed, {"_redirects": "/old/ /gone/"}) == [("hreflang-target", None)]


def test_the_live_site_is_asked_once_for_each_url(project, server):
    server.routes = {
        "/a/": (301, {"Location": "/b/"}, ""),
        "/b/": (302, {"Location": "/%D1%87/"}, ""),
        "/%D1%87/": html(),
    }
    options = "--online", f"--preview={server.url}"
    run = project.check(document("/a/", "/ч/"), *options, config=MIRRORED)
    assert run.each("rule", "suggestion") == [
        ("page-redirect", f"{HOME}/%D1%87/"),
        ("url-unencoded", f"{HOME}/%D1%87/"),
    ]
    assert len(server.requests) == len(set(server.requests))


NAMES = st.sampled_from(["a", "b", "A", "ч", "c d"])
PATHS = st.builds("/{}{}".format, NAMES, st.sampled_from(["", "/", ".html", "/index.html"]))
URLS = st.builds(
    "{}{}{}".format,
    st.sampled_from(
        [HOME, HOME, HOME + "/", "http://www.example.uz", "http://localhost:4000", "example.uz"]
    ),
    PATHS,
    st.sampled_from(["", "", "#top", "?utm_source=a"]),
)
PAGES = st.dictionaries(
    st.builds("{}{}".format, NAMES, st.sampled_from([".html", "/index.html"])),
    st.one_of(st.just(html()), st.just(html()), st.just(html(NOINDEX)), PATHS.map(canonical)),
    min_size=3,
)


@settings(max_examples=40)
@given(
    st.lists(URLS, min_size=3, max_size=8),
    PAGES,
    st.dictionaries(PATHS.filter(lambda path: " " not in path), PATHS, max_size=3),
    st.sampled_from(["netlify", "cloudflare-pages", "github-pages", "auto"]),
    st.sampled_from(["consistent", "always", "never"]),
)
def test_any_suggestion_gets_no_finding(project, listed, pages, redirects, host, style):
    shutil.rmtree("public", ignore_errors=True)
    files = pages | {
        "sitemap.xml": document(*map(escape, listed)),
        "_redirects": "".join(
            f"{old} {new.replace(' ', '%20')} 301\n" for old, new in redirects.items()
        ),
        "robots.txt": f"User-agent: *\nDisallow: /b.html\nSitemap: {HOME}/sitemap.xml",
    }
    config = f"{BUILT}host: {host}\ntrailing-slash: {style}"
    run = project.check({f"public/{name}": text for name, text in files.items()}, config=config)
    for suggestion in set(filter(None, run.each("suggestion"))):
        assert project.check({"public/sitemap.xml": document(escape(suggestion))}).findings == []


@pytest.mark.parametrize(
    ("missing", "meant"),
    [
        ("/Tea", "/tea/"),
        ("/About/", "/about/"),
        ("/public/tea/", "/tea/"),
        ("/team/team/ali/", "/team/ali/"),
        ("/gone/index.html", None),
        ("/gone/about/", None),
        ("/team/tea/", None),
        ("/ru/tea/", None),
        ("/team/2024/ali/", None),
    ],
)
def test_a_near_miss_is_never_another_page(project, missing, meant):
    files = {f"{name}/index.html": html() for name in ("tea", "about", "team/ali")}
    files["sitemap.xml"] = document("/about/", missing)
    found = advice(project, missing, files, BUILT)
    assert [each for each in found if each[0].startswith("page-")] == [("page-missing", meant)]


def test_a_suggestion_has_the_slash_that_another_finding_asks_for(project):
    files = {f"{name}/index.html": html() for name in "abcч"}
    files["sitemap.xml"] = document("/a/", "/b/", "/c/", "/ч")
    assert advice(project, "/", files, BUILT + "host: vercel") == [
        ("trailing-slash-mixed", "/%D1%87/"),
        ("url-unencoded", "/%D1%87/"),
    ]
