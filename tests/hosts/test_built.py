"""What the rules make of a host's predicted answers."""

import json

import pytest
from documents import BUILT, HOME, ROOTED, document, entry, html, index, posix_only, versions

from sitemap_guard.config.keys import HOSTS
from sitemap_guard.hosts.detection import PROVIDERS

PAGES = dict.fromkeys(["404.html", "index.html", "a.html", "d/index.html"], html())
NOTE = "The host is taken to be {}. If that is wrong, set host in the config."


def check(project, entries, *options, files=None, config=BUILT):
    built = PAGES | {"sitemap.xml": document(*entries)} | (files or {})
    everything = {f"public/{name}": content for name, content in built.items()}
    return project.check(everything, "--rule=trailing-slash-mixed=off", *options, config=config)


def test_the_config_knows_every_host():
    assert {"auto", "other", *(each.id for each in PROVIDERS)} == set(HOSTS)


def test_a_finding_and_a_closing_line_name_the_host_and_its_file(project):
    run = check(project, ["/a/", "/d"], files={"CNAME": "example.uz"})
    assert run.each("message", "suggestion", "repairable") == [
        (
            "GitHub Pages (public/CNAME) would answer 404: public has no page for this URL",
            f"{HOME}/a",
            False,
        ),
        (
            f"GitHub Pages (public/CNAME) would redirect this URL with 301 to {HOME}/d/",
            f"{HOME}/d/",
            True,
        ),
    ]
    assert run.report["notes"] == [NOTE.format("GitHub Pages (public/CNAME)")]


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("auto", ["page-may-redirect"]),
        ("other", []),
        ("vercel", []),
        ("netlify", ["page-redirect"]),
    ],
)
def test_the_option_chooses_the_host(project, host, expected):
    assert check(project, ["/d"], "--host", host).each("rule") == expected


def test_rules_need_no_pages(project):
    rules = {
        "redirects": [{"source": "/old/:name", "destination": "/new/:name"}],
        "headers": [{"source": "/b", "headers": [{"key": "X-Robots-Tag", "value": "noindex"}]}],
    }
    files = {"../vercel.json": json.dumps(rules)}
    run = check(project, ["/old/a", "/b", "/c"], files=files, config=ROOTED)
    assert run.each("message") == [
        f"Vercel (vercel.json) would redirect this URL with 308 to {HOME}/new/a",
        "Vercel (vercel.json) would send noindex for this URL in the X-Robots-Tag header",
    ]


def test_where_code_decides_nothing_is_missing(project):
    rewrites = [{"source": "/shop/**", "function": "shop"}]
    files = {
        "../firebase.json": json.dumps({"hosting": {"public": "public", "rewrites": rewrites}}),
        "sitemap-index.xml": index("/sitemap.xml", "/shop/sitemap.xml"),
        "robots.txt": f"Sitemap: {HOME}/sitemap-index.xml\nSitemap: {HOME}/shop/more.xml",
    }
    run = check(project, ["/", "/shop/tea"], files=files)
    assert (run.findings, run.report["not_checked"]) == (
        [],
        [
            "1 page, because of firebase.json:1. Code decides what the host answers.",
            f"The sitemap {HOME}/shop/sitemap.xml was not checked, because it has no file and only "
            "the host can answer for it. Pass --online to check it.",
            "Unlisted pages were not looked for, because some sitemaps were not read.",
        ],
    )


def test_an_apps_shell_is_reported_once_with_the_count(project):
    files = {"_redirects": "/* /index.html 200"}
    config = BUILT + "host: netlify\nignore: {urls: '*/x'}"
    assert check(project, ["/", "/x", "/y", "/z"], files=files, config=config).each(
        "line", "message"
    ) == [
        (
            5,
            "Netlify would answer with the app's shell for 2 of this file's URLs, "
            "which have no page of their own",
        )
    ]


def test_fix_writes_the_hosts_own_form_and_links_follow(project):
    def entries(a, d):
        links = versions(f"ru {a}", f"uz {d}")
        return [entry(a, links), entry(d, links), "/old"]

    files = {"_redirects": "/old /d/ 301"}
    run = check(project, entries("/a.html", "/d"), "--fix", "--host=cloudflare-pages", files=files)
    assert project.read("public/sitemap.xml").decode() == document(*entries("/a", "/d/"))
    assert run.findings == ["public/sitemap.xml:5 page-redirect"]
    assert [each["by_rule"] for each in run.report["repairs"]] == [{"page-redirect": 2}]


@pytest.mark.parametrize("query", ["", "?a&amp;b"])
def test_and_escapes_it_for_xml(project, query):
    check(project, [f"/o%27z{query}"], "--fix", "--host=plain", files={"o'z/index.html": html()})
    assert project.read("public/sitemap.xml").decode() == document(f"/o&apos;z/{query}")


@pytest.mark.parametrize(
    ("files", "config"),
    [
        ({"d/index.html": html("<meta name=robots content=noindex>")}, BUILT),
        ({}, BUILT + "trailing-slash: never"),
    ],
)
def test_but_not_if_that_form_has_a_fault(project, files, config):
    check(project, ["/d"], "--fix", "--host=netlify", files=files, config=config)
    assert project.read("public/sitemap.xml").decode() == document("/d")


def test_an_old_redirect_is_not_new(project):
    files = {"../vercel.json": '{"cleanUrls": true}'}
    assert check(project, ["/a.html"], files=files).each("rule") == ["page-redirect"]
    project.commit({})
    assert project.check(None, "--compare=HEAD", "--new-only").findings == []


def test_robots_txt_may_name_the_sitemap_of_another_github_repository(project):
    home = "https://tea.github.io"
    lines = [f"Sitemap: {home}/{path}" for path in ("sitemap.xml", "shop/sitemap.xml", "gone.xml")]
    files = {
        "public/index.html": html(),
        "public/sitemap.xml": document(f"{home}/", f"{home}/shop/"),
        "public/robots.txt": "\n".join(lines),
    }
    run = project.check(files, config="site-root: public\ncheck-pages: true")
    assert run.findings == ["public/robots.txt:3 robots-sitemap-url"]
    reason = "1 page. GitHub Pages may serve another repository's site at that path."
    assert reason in run.report["not_checked"]


NOINDEX = html("<meta name=robots content=noindex>")


def test_a_page_with_no_extension_is_read_and_a_download_is_not(project):
    run = check(project, ["/tea", "/tea.txt"], files=dict.fromkeys(["tea", "tea.txt"], NOINDEX))
    assert run.findings == ["public/sitemap.xml:3 page-noindex"]


def test_a_pages_own_noindex_comes_before_the_hosts(project):
    files = {"a.html": NOINDEX, "_headers": "/a\n  X-Robots-Tag: noindex"}
    run = check(project, ["/a"], "--host=netlify", files=files)
    assert run.each("message") == ["Page says noindex in a robots meta tag"]


def test_the_folder_says_nothing_of_another_origin(project):
    config = BUILT + "verified-origins: [https://example.kz]"
    run = check(project, ["/", "https://example.kz/gone/"], config=config)
    assert run.findings == []


def test_hosts_that_are_too_long_are_got_through(project):
    """Were each one encoded, this test would seem to hang."""
    host = "".join(map(chr, range(0x4E00, 0x4E00 + 1900)))
    rules = "".join(f"https://{number}{host}/a /d/ 301!\n" for number in range(500))
    assert check(project, ["/a"], "--host=netlify", files={"_redirects": rules}).findings == []


def test_only_so_many_unlisted_versions_of_a_page_are_looked_up(project):
    links = "".join(f"<link rel=alternate hreflang=ru href=/gone/{n}>" for n in range(300))
    messages = check(project, ["/a"], files={"a.html": html(links)}).each("message")
    assert sum(each.endswith("does not exist") for each in messages) == 200


def test_a_long_base_under_many_links_is_got_through(project):
    """Were the time quadratic, this test would seem to hang."""
    head = f"<base href=/{'a/' * 500_000}>" + "<link rel=canonical href=/a>" * 20_000
    assert check(project, ["/a"], files={"a.html": html(head)}).findings == []


@posix_only
def test_a_cname_that_leads_out_of_the_repository_is_no_evidence(project):
    project.write(
        {"public/sitemap.xml": document("/a"), "public/a/index.html": html(), "../far": "a.uz"}
    )
    (project.path / "public/CNAME").symlink_to("../../far")
    assert project.check(config=BUILT).each("rule") == ["page-may-redirect"]


@pytest.mark.parametrize("config", [BUILT, ROOTED])
def test_a_rule_that_withholds_a_page_is_its_cause(project, config):
    project.commit({"public/_redirects": "/d/* /404.html 410!"})
    run = check(project, ["/d/"], "--host=netlify", config=config)
    assert run.each("message", "cause") == [
        (
            "Netlify would answer 410: it does not serve public/d/index.html",
            {"path": "public/_redirects", "line": 1},
        )
    ]


def test_a_page_that_the_host_never_publishes(project):
    run = check(project, ["/_a/"], "--host=github-pages", files={"_a/index.html": html()})
    assert run.each("message", "cause") == [
        ("GitHub Pages would answer 404: it does not serve public/_a/index.html", None)
    ]


NAMED = {"robots.txt": f"Sitemap: {HOME}/sitemap.xml"}


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("/gone.xml 301!", f"redirect this sitemap to {HOME}/gone.xml, which is no sitemap"),
        ("/a.html 200!", "answer with a page in place of this sitemap"),
        ("/sitemap.xml 301!", "redirect this sitemap more than 10 times"),
        ("/404.html 404!", "answer 404 for this sitemap"),
    ],
)
def test_a_rule_that_keeps_the_sitemap_from_crawlers(project, rule, message):
    project.commit({"public/_redirects": f"/sitemap.xml {rule}"})
    assert check(project, ["/"], "--host=netlify", files=NAMED).each(
        "rule", "message", "cause"
    ) == [
        (
            "sitemap-unreachable",
            f"Netlify would {message}",
            {"path": "public/_redirects", "line": 1},
        )
    ]


def test_such_a_child_is_reported_in_its_index(project):
    files = {"sitemap.xml": index("/a.xml"), "a.xml": document("/"), "_redirects": "/a.xml /b 301"}
    run = check(project, [], "--host=cloudflare-pages", files=files)
    assert run.findings == ["public/sitemap.xml:3 sitemap-unreachable"]


@pytest.mark.parametrize(
    ("target", "files", "config"),
    [
        ("/gone.xml", {}, BUILT),
        ("/made-by-the-build.xml", NAMED, ROOTED),
        ("https://cdn.example.uz/sitemap.xml", NAMED, BUILT),
        ("/all.xml", NAMED | {"all.xml": document("/")}, BUILT),
    ],
)
def test_a_redirected_sitemap_that_may_be_fine_is_not_checked(project, target, files, config):
    files = files | {"_redirects": f"/sitemap.xml {target} 301!"}
    run = check(project, ["/"], "--host=netlify", files=files, config=config)
    assert (run.findings, run.report["not_checked"][-1]) == (
        [],
        "What crawlers get for public/sitemap.xml was not checked, "
        "because Netlify would not serve it.",
    )


def test_a_folder_with_index_php_is_not_missing(project):
    run = check(project, ["/catalog/", "/gone/"], files={"catalog/index.php": ""})
    assert run.findings == ["public/sitemap.xml:4 page-missing"]
    assert "public/catalog/index.php:1" in run.report["not_checked"][0]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"_redirects": "/d /d/ 301!"}, ("page-redirect", None)),
        ({"d/index.html": "<link rel=canonical href=/d>"}, ("page-not-canonical", None)),
        (
            {"d/index.html": "<link rel=canonical href=//localhost/d/>"},
            ("page-not-canonical", None),
        ),
        ({"d/index.html": "<link rel=canonical href=/a>"}, ("page-not-canonical", f"{HOME}/a")),
    ],
)
def test_a_url_that_would_be_as_wrong_is_not_suggested(project, files, expected):
    run = check(project, ["/d/"], "--host=netlify", files=files)
    assert run.each("rule", "suggestion") == [expected]


TO_HOME = f'<{HOME}/>; rel="canonical"'
LINK_RULES = {
    "public/_headers": f"/*\n  Link: {TO_HOME}\n  X-Robots-Tag: all",
    "netlify.toml": f"[[headers]]\nvalues.Link = '{TO_HOME}'\nfor = '/*'",
    "vercel.json": '{"headers": [{"source": "/(.*)", "headers":\n'
    + json.dumps([{"key": "Link", "value": TO_HOME}])
    + "}]}",
}


@pytest.mark.parametrize("config", [BUILT, ROOTED])
@pytest.mark.parametrize("name", LINK_RULES)
def test_a_canonical_in_a_header(project, name, config):
    project.commit({name: LINK_RULES[name]})
    assert check(project, ["/", "/d/"], config=config).each("line", "rule", "cause") == [
        (4, "page-not-canonical", {"path": name, "line": 2})
    ]


def test_a_link_header_neither_replaces_noindex_nor_counts_for_other_pages(project):
    own = f"/:a/\n  Link: <{HOME}/:a/>; rel=canonical\n/d/\n  X-Robots-Tag: noindex\n/*\n  ! Link"
    run = check(project, ["/", "/d/"], "--host=cloudflare-pages", files={"_headers": own})
    assert run.findings == ["public/sitemap.xml:4 page-noindex"]


def test_a_canonical_header_with_a_placeholder(project):
    files = {"_headers": f"/*\n  Link: <{HOME}/:splat>; rel=canonical", "чай/index.html": html()}
    listed = ["/", "/d/", "/%D1%87%D0%B0%D0%B9/"]
    assert check(project, listed, "--host=cloudflare-pages", files=files).findings == []


def test_a_page_with_front_matter_is_not_read_as_it_is(project):
    page = '---\n---\n<link rel=canonical href="{{ page.url }}">'
    run = check(project, ["/", "/a.html"], files={"CNAME": "example.uz", "a.html": page})
    assert run.findings == []
    assert run.report["not_checked"][0].startswith("1 page, because of public/a.html:1")


def test_or_with_a_numbered_capture(project):
    header = {"key": "Link", "value": f"<{HOME}/$1>; rel=canonical"}
    rules = json.dumps({"headers": [{"source": "/(.*)", "headers": [header]}]})
    assert check(project, ["/", "/d/"], files={"../vercel.json": rules}).findings == []


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("/sitemap.xml", []),
        ("https://cdn.example.uz/a.xml", []),
        ("/sitemap_index.xml", ["public/robots.txt:1 robots-sitemap-url"]),
        ("/", ["public/robots.txt:1 robots-sitemap-url"]),
    ],
)
def test_a_sitemap_line_is_followed_through_redirects(project, target, expected):
    files = {"robots.txt": f"Sitemap: {HOME}/old.xml", "_redirects": f"/old.xml {target} 301"}
    assert check(project, ["/"], "--host=netlify", files=files).findings == expected


def test_a_rule_that_replaces_robots_txt(project):
    files = NAMED | {"_redirects": "/robots.txt /staging.txt 200!", "staging.txt": ""}
    assert check(project, ["/"], "--host=netlify", files=files).report["not_checked"] == [
        "Netlify would not serve the robots.txt that was checked."
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("public/_config.yml", "title: a.html\nexclude:\n  - b.html\n  - a.html"),
        ("firebase.json", '{"hosting": {"public": "public",\n"ignore": [\n"b.html",\n"a.html"]}}'),
    ],
)
def test_the_cause_of_an_unpublished_page_is_its_pattern(project, name, content):
    project.commit({name: content})
    host = "firebase" if name == "firebase.json" else "github-pages"
    run = check(project, ["/a.html"], "--host", host)
    assert run.each("rule", "cause") == [("page-missing", {"path": name, "line": 4})]
