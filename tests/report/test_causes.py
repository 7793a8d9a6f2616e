"""The tracked line to change, for a fault in build output."""

import json
import os

import pytest
from documents import CONFIG, HOME, MIRRORED, document, html, index, posix_only

from sitemap_guard.engine import checks
from sitemap_guard.results import Cause
from sitemap_guard.rules.catalog import RULES
from sitemap_guard.rules.rule import SITE_URL_HELP
from sitemap_guard.rules.scopes import Problem, each_url

ROOTED = f"{MIRRORED}\nsite-root: public"
BUILT = f"{ROOTED}\ncheck-pages: true"
LOCAL = "http://localhost:1313"
HUGO = f'title = "Tea"\nbaseURL = "{LOCAL}/"\n'
MESSAGE = "URL points at a local or private host, which crawlers cannot reach"
FAULTY = document("/a/", "/b c/")
NOINDEX = html("\n<meta name=robots content=noindex>")


def causes(project, tracked, built, config=None, *arguments):
    project.commit({".gitignore": "public/\ndist/\n"} | tracked, config)
    return [
        (rule, cause and f"{cause['path']}:{cause['line']}")
        for rule, cause in project.check(built, *arguments).each("rule", "cause")
    ]


@pytest.mark.parametrize(
    ("tracked", "cause"),
    [
        ({"static/sitemap.xml": FAULTY}, "static/sitemap.xml:4"),
        ({"static/sitemap.xml": FAULTY + "\n"}, None),
        ({"static/other.xml": FAULTY}, None),
        ({"a/sitemap.xml": FAULTY, "b/sitemap.xml": FAULTY}, None),
        (
            {"hugo.toml": "", "old/sitemap.xml": FAULTY, "static/sitemap.xml": FAULTY},
            "static/sitemap.xml:4",
        ),
    ],
)
def test_a_copy_of_a_tracked_file(project, tracked, cause):
    built = {"public/sitemap.xml": FAULTY}
    assert causes(project, tracked, built, ROOTED) == [("url-unencoded", cause)]


def test_a_tracked_sitemap_is_its_own_cause(project):
    tracked = {"sitemap.xml": FAULTY, "old/sitemap.xml": FAULTY}
    assert causes(project, tracked, {}, None, "sitemap.xml") == [("url-unencoded", None)]


def test_a_committed_build_has_its_source_as_the_cause(project):
    tracked = {".gitignore": "", "hugo.toml": ""}
    tracked |= dict.fromkeys(["static/sitemap.xml", "public/sitemap.xml"], FAULTY)
    assert causes(project, tracked, {}, ROOTED) == [("url-unencoded", "static/sitemap.xml:4")]


@pytest.mark.parametrize(
    ("generator", "other"), [("hugo.toml", "old"), ("next-sitemap.config.js", "app")]
)
def test_but_no_file_that_the_build_does_not_copy(project, generator, other):
    tracked = {".gitignore": "", generator: ""}
    tracked |= dict.fromkeys([f"{other}/sitemap.xml", "public/sitemap.xml"], FAULTY)
    assert causes(project, tracked, {}, ROOTED) == [("url-unencoded", None)]


@pytest.mark.parametrize(
    ("tracked", "cause"),
    [
        (["static/a/index.html", "static/b/index.html"], "static/b/index.html:2"),
        (["hugo.toml", "static/a/index.html"], None),
        (["hugo.toml", "static/index.html"], None),
    ],
)
def test_of_pages_that_are_alike_only_the_one_at_its_path(project, tracked, cause):
    built = {"public/sitemap.xml": document("/b/"), "public/b/index.html": NOINDEX}
    found = causes(project, dict.fromkeys(tracked, NOINDEX), built, BUILT)
    assert found == [("page-noindex", cause)]


@posix_only
def test_a_link_has_no_line_to_change(project):
    project.write({"hugo.toml": "", "static/robots.txt": "", "data/sitemap.xml": FAULTY})
    os.symlink("../data/sitemap.xml", "static/sitemap.xml")
    built = {"public/sitemap.xml": FAULTY}
    assert causes(project, {}, built, ROOTED) == [("url-unencoded", "data/sitemap.xml:4")]


def test_a_build_that_is_a_repository_of_its_own(project):
    project.git("init", "--quiet", "public")
    found = causes(project, {"static/sitemap.xml": FAULTY}, {"public/sitemap.xml": FAULTY}, ROOTED)
    assert found == [("url-unencoded", "static/sitemap.xml:4")]


def test_another_sites_file_is_no_cause(project):
    tracked = {"a/package.json": "{}", "b/static/sitemap.xml": FAULTY}
    built = {"a/dist/sitemap.xml": FAULTY}
    assert causes(project, tracked, built, None, "a") == [("url-unencoded", None)]


@pytest.mark.parametrize(
    ("setting", "listed", "config", "expected"),
    [
        (LOCAL, f"{LOCAL}/a/", None, ("url-local-host", "hugo.toml:2")),
        (HOME, f"{LOCAL}/a/", None, ("url-local-host", None)),  # as `hugo server` writes it
        ("https://old.uz", "https://old.uz/a/", ROOTED, ("mirror-mismatch", "hugo.toml:2")),
        (HOME, "https://old.uz/a/", ROOTED, ("mirror-mismatch", None)),
        (HOME, f"{HOME}/a b/", ROOTED, ("url-unencoded", None)),
        (HOME, f"{HOME}/a/", f"primary-mirror: {HOME}/docs/", ("url-out-of-scope", "hugo.toml:2")),
        (f"{HOME}/docs", f"{HOME}/a/", f"primary-mirror: {HOME}/docs/", ("url-out-of-scope", None)),
    ],
)
def test_the_site_url(project, setting, listed, config, expected):
    tracked = {"hugo.toml": HUGO.replace(LOCAL, setting)}
    assert causes(project, tracked, {"public/sitemap.xml": document(listed)}, config) == [expected]


def test_help_names_the_generator_also_without_git(project, monkeypatch):
    project.commit({"hugo.toml": HUGO})
    monkeypatch.setenv("PATH", "")
    assert project.check({"public/sitemap.xml": document(LOCAL)}).each("cause", "help") == [
        (
            None,
            "Use the production build, not a development server's. "
            f"{SITE_URL_HELP} The site's URL is set in Hugo: baseURL.",
        )
    ]


def test_help_names_no_generator_for_a_site_that_has_none(project):
    assert project.check(
        {"public/sitemap.xml": document("/a/")}, "--primary-mirror=https://a.uz"
    ).each("help") == [SITE_URL_HELP]


def test_a_build_with_no_sitemap_names_the_generators_setting(project):
    project.write({"conf.py": "", "_build/html/index.html": html()})
    assert "Sphinx: html_baseurl." in project.run("_build/html").err


def script(command):
    return {"package.json": json.dumps({"scripts": {"prebuild": command}})}


@pytest.mark.parametrize(
    ("tracked", "is_rewritten"),
    [
        ({"hugo.toml": HUGO}, True),
        ({"next-sitemap.config.js": ""}, True),
        (script("node scripts/make-sitemap.js"), True),
        (script("sitemap-guard"), False),
        (script("cp sitemap.xml dist"), False),
        ({"hugo.toml": HUGO, ".gitignore": "public/"}, False),  # this one was just built
        ({"hugo.toml": HUGO, "static/sitemap.xml": FAULTY}, False),
        ({"vite.config.js": ""}, False),
    ],
)
def test_help_says_to_build_first_if_the_build_rewrites_the_file(project, tracked, is_rewritten):
    project.commit(tracked | {"public/sitemap.xml": FAULTY})
    [advice] = project.check(None, "public").each("help")
    assert ("build first" in (advice or "")) == is_rewritten


def test_the_rules_of_robots_txt_and_the_host(project):
    files = {
        "robots.txt": f"User-agent: *\nDisallow: /cart/\nSitemap: {HOME}/sitemap.xml\n",
        "_redirects": "/x /y 301\n/old/ /cart/ 301\n/* /404.html 404\n",
        "_headers": "/hidden/*\n  X-Robots-Tag: noindex\n",
    }
    built = files | dict.fromkeys(["cart/index.html", "hidden/index.html", "404.html"], html())
    built["sitemap.xml"] = document("/cart/", "/old/", "/hidden/", "/gone/")
    assert causes(
        project,
        {f"static/{name}": content for name, content in files.items()},
        {f"public/{name}": content for name, content in built.items()},
        f"{BUILT}\nhost: netlify",
    ) == [
        ("robots-blocked", "static/robots.txt:2"),
        ("page-redirect", "static/_redirects:2"),
        ("page-noindex", "static/_headers:2"),
        ("page-missing", None),
    ]


def test_a_pages_own_tag_if_the_page_is_tracked(project):
    pages = {
        "a/index.html": NOINDEX,
        "b/index.html": html("\n\n<link rel=canonical href=/a/>"),
        "c/index.html": html("\n\n\n<meta http-equiv=refresh content='0; url=/a/'>"),
    }
    built = pages | {"d/index.html": NOINDEX + "\n"}
    built["sitemap.xml"] = document("/a/", "/b/", "/c/", "/d/")
    first = html().partition("</head>")[0].count("\n") + 1
    assert causes(
        project,
        {f"static/{name}": content for name, content in pages.items()},
        {f"public/{name}": content for name, content in built.items()},
        BUILT,
    ) == [
        ("page-noindex", f"static/a/index.html:{first + 1}"),
        ("page-not-canonical", f"static/b/index.html:{first + 2}"),
        ("page-redirect", f"static/c/index.html:{first + 3}"),
        ("page-noindex", None),
    ]


def annotations(project, *arguments):
    lines = project.run("--format=github", *arguments).out.splitlines()
    return [line.partition("%0A")[0] for line in lines if line.startswith("::")]


def test_each_cause_is_annotated_once_with_its_exact_count(project):
    robots = f"User-agent: *\nDisallow: /a\nDisallow: /b\nSitemap: {HOME}/sitemap.xml\n"
    project.commit({CONFIG: ROOTED, "public/robots.txt": robots})
    project.write({"public/sitemap.xml": document(*(f"/a{n}/" for n in range(20)), "/b/")})
    start = "::error file=public/robots.txt,line={},title=robots-blocked::public/sitemap.xml:{}:6:"
    message = "robots.txt disallows this URL for Googlebot and Yandex on line"
    assert annotations(project) == [
        f"{start.format(2, 3)} {message} 2 (Disallow: /a) (20 in this file)",
        f"{start.format(3, 23)} {message} 3 (Disallow: /b)",
    ]


@pytest.fixture
def children(project):
    names = [f"sitemap-{n}.xml" for n in range(20)]
    files = {name: document(*(f"{LOCAL}/{name}/{n}/" for n in range(50))) for name in names}
    files["sitemap.xml"] = index(*(f"{LOCAL}/{name}" for name in names))
    project.write({f"public/{name}": content for name, content in files.items()})


@pytest.mark.usefixtures("children")
@pytest.mark.parametrize("is_tracked", [True, False])
def test_one_wrong_site_url_is_said_once(project, is_tracked):
    project.write({"hugo.toml": HUGO})
    if is_tracked:
        project.git("add", "hugo.toml")
    lines = project.run().out.splitlines()
    assert lines[: 3 + is_tracked] == [
        f"public/sitemap-0.xml:3:6: error[url-local-host] {MESSAGE}",
        f"    found: {LOCAL}/sitemap-0.xml/0/",
        *(["    cause: hugo.toml:2"] if is_tracked else []),
        "    ... and 1,019 more like it, in 21 files",
    ]
    assert [line for line in lines if "error[" in line][1:] == ["  1,020 error[url-local-host]"]
    where = "hugo.toml,line=2" if is_tracked else "public/sitemap-0.xml,line=3,col=6"
    assert annotations(project) == [
        f"::error file={where},title=url-local-host::"
        f"public/sitemap-0.xml:3:6: {MESSAGE} (1,020 in 21 files)"
    ]
    assert project.run("--max-per-rule=0").out.count("error[url-local-host] ") == 1020
    assert len(project.run("--format=json").findings) == 1020


@pytest.mark.usefixtures("children")
def test_sarif_stands_at_the_cause(project):
    project.write({"hugo.toml": HUGO})
    project.git("add", "hugo.toml")
    [result] = json.loads(project.run("--format=sarif").out)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "hugo.toml"},
        "region": {"startLine": 2},
    }
    lines = result["message"]["text"].splitlines()
    assert (lines[0], lines[-1]) == (f"public/sitemap-0.xml:3:6: {MESSAGE}", "1,020 in 21 files.")


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{/* Rules */}}\r\nUser-agent: *\r\n  Disallow: /a/\r\n", "layouts/robots.txt:3"),
        ("User-agent: *\nDisallow: {{ .Path }}\n", None),
        ("{{ if .A }}\nDisallow: /a/\n{{ else }}\nDisallow: /a/\n{{ end }}", None),
        ("User-agent: GPTBot\nDisallow: /a/\n{{ .Rules }}", None),
        (
            "{{ if .A }}\nUser-agent: AI\nDisallow: /a/\n{{ end }}\nUser-agent: *\nDisallow: /a/",
            "layouts/robots.txt:6",
        ),
        ("User-agent: *\n{{/*\nDisallow: /a/\n*/}}\n{{ .Rules }}", None),
        ("User-agent: *\nDisallow: /a/\nDisallow: /another-sites/", None),
        ("User-agent: *\nDisallow: /a/\n", "layouts/robots.txt:2"),  # the build added a line
    ],
)
def test_a_rule_in_a_template(project, template, cause):
    built = {
        "public/robots.txt": f"User-agent: *\nDisallow: /a/\nSitemap: {HOME}/sitemap.xml",
        "public/sitemap.xml": document("/a/"),
    }
    tracked = {"layouts/robots.txt": template}
    assert causes(project, tracked, built, ROOTED) == [("robots-blocked", cause)]


@pytest.mark.parametrize(("path", "cause"), [("/a/*", "layouts/_headers:2"), ("/b/*", None)])
def test_a_header_in_a_template_is_the_cause_only_under_its_path(project, path, cause):
    header = "\n  X-Robots-Tag: noindex\n"
    built = {
        "public/_headers": "/a/*" + header,
        "public/a/index.html": html(),
        "public/sitemap.xml": document("/a/"),
    }
    tracked = {"layouts/_headers": path + header + "{{ .More }}"}
    assert causes(project, tracked, built, f"{BUILT}\nhost: netlify") == [("page-noindex", cause)]


@pytest.mark.parametrize(("base", "cause"), [("/site", "hugo.toml:2"), ("", None)])
def test_a_base_path_that_the_mirror_does_not_have(project, base, cause):
    tracked = {"hugo.toml": HUGO.replace(LOCAL, HOME + base)}
    built = {"public/sitemap.xml": document("/site/a/"), "public/a/index.html": html()}
    assert causes(project, tracked, built, BUILT) == [("page-missing", cause)]


def test_a_base_path_that_stands_in_two_settings(project):
    tracked = {"_config.yml": f"baseurl: /guide\nurl: {HOME}/guide\ndestination: public\n"}
    built = {
        "public/sitemap.xml": document("/guide/guide/a/", "/guide/b/"),
        "public/a/index.html": html(),
    }
    config = f"primary-mirror: {HOME}/guide/\nsite-root: public\ncheck-pages: true"
    assert causes(project, tracked, built, config) == [
        ("page-missing", "_config.yml:2"),
        ("page-missing", None),
    ]


def test_a_check_of_each_url_may_name_a_cause(project, monkeypatch):
    def check(address, _file):
        yield Problem(
            "This is a draft", cause=Cause(str(project.path / "drafts.txt"), len(address) - 19)
        )

    rule = RULES["url-fragment"]
    monkeypatch.setitem(RULES, rule.id, rule._replace(check=each_url(check)))
    monkeypatch.setattr(checks, "_shared", checks._shared.__wrapped__)  # It caches the real rules.
    project.commit({"sitemap.xml": document("/a", "/bb"), "drafts.txt": "a\nbb\n"})
    run = project.check()
    assert run.each("cause") == [{"path": "drafts.txt", "line": line} for line in (1, 2)]


HIDDEN = "---\ntitle: On noindex\nnoindex: true\n---\n"


@pytest.mark.parametrize(
    ("listed", "sources", "cause"),
    [
        ("/tea/", {"content/tea.md": HIDDEN}, "content/tea.md:3"),
        ("/tea/", {"content/tea/_index.md": HIDDEN}, "content/tea/_index.md:3"),
        ("/tea/", {"content/tea.md": '+++\nrobots = "noindex"\n+++'}, "content/tea.md:2"),
        ("/tea/", {"src/pages/tea.astro": "// noindex\n<Layout noindex>"}, "src/pages/tea.astro:2"),
        (
            "/",
            {"content/_index.md": HIDDEN, "content/blog/_index.md": HIDDEN},
            "content/_index.md:3",
        ),
        (
            "/ru/tea/",
            {"content/tea.ru.md": HIDDEN, "content/tea.md": HIDDEN},
            "content/tea.ru.md:3",
        ),
        ("/ru/tea/", {"content/ru/tea.md": HIDDEN}, "content/ru/tea.md:3"),
        ("/tea/", {"content/tea.md": HIDDEN, "content/blog/tea.md": HIDDEN}, "content/tea.md:3"),
        ("/tea/", {"content/blog/tea.md": HIDDEN}, None),
        ("/tea/", {"content/tea.md": HIDDEN, "drafts/tea.md": HIDDEN}, None),
        ("/tea/", {"content/green-tea.md": HIDDEN}, None),
        ("/tea/", {"content/tea.md": HIDDEN.replace("true", "false")}, None),
        ("/tea/", {"content/tea.md": "Say noindex so:\n```\nnoindex: true\n```"}, None),
    ],
)
def test_a_built_pages_noindex_stands_in_its_source(project, listed, sources, cause):
    built = {
        "public/sitemap.xml": document(listed),
        "public/blog/index.html": html(),
        "public/blog/tea/index.html": html(),
        f"public{listed}index.html": NOINDEX,
    }
    assert causes(project, sources, built, BUILT) == [("page-noindex", cause)]


@pytest.mark.parametrize(("named", "cause"), [("/green/", "content/tea.md:2"), ("/black/", None)])
def test_and_so_does_its_canonical(project, named, cause):
    page = html('<link rel="canonical" href="/green/">')
    built = {"public/sitemap.xml": document("/tea/"), "public/tea/index.html": page}
    sources = {"content/tea.md": f"---\ncanonicalURL: {HOME}{named}\n---\n"}
    assert causes(project, sources, built, BUILT) == [("page-not-canonical", cause)]


def test_a_source_with_a_very_long_line_of_dashes(project):
    built = {"public/sitemap.xml": document("/tea/"), "public/tea/index.html": NOINDEX}
    sources = {"content/tea.md": "-" * 1_000_000 + "\nrobots: noindex"}
    assert causes(project, sources, built, BUILT) == [("page-noindex", "content/tea.md:2")]


def test_a_noindex_for_one_crawler_stands_in_its_source_too(project):
    page = html('<meta name="yandex" content="noindex">')
    built = {"public/sitemap.xml": document("/tea/"), "public/tea/index.html": page}
    sources = {"content/tea.md": HIDDEN}
    assert causes(project, sources, built, BUILT) == [("page-noindex", "content/tea.md:3")]
