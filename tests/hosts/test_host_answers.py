"""What each host answers, and what several hosts answer together."""

import subprocess
import sys

import pytest
from repository import Repository

from sitemap_guard.hosts.detection import PROVIDERS
from sitemap_guard.hosts.static import RULE_FILES

PAGES = "index.html 404.html a.html d/index.html"
PATHS = "/ /a /a/ /a.html /d /d/ /d/index.html /gone"


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path)


def workers(**assets):
    return {"wrangler.json": {"assets": {"directory": "public", **assets}}}


def firebase(**settings):
    return {"firebase.json": {"hosting": {"public": "public", **settings}}}


@pytest.mark.parametrize(
    ("host", "files", "row"),
    [
        ("github-pages", {}, "ok ok 404 ok /d/ ok ok 404"),
        ("netlify", {}, "ok ok /a ok /d/ ok ok 404"),
        (
            "auto",
            {"netlify.toml": "[build.processing.html]\npretty_urls = false"},
            "ok ok ok ok ok ok ok 404",
        ),
        ("cloudflare-pages", {}, "ok ok /a /a /d/ ok /d/ 404"),
        ("auto", workers(), "ok ok /a /a /d/ ok /d/ 404"),
        ("auto", workers(html_handling="force-trailing-slash"), "ok /a/ ok /a/ /d/ ok /d/ 404"),
        ("auto", workers(html_handling="drop-trailing-slash"), "ok ok /a /a ok /d /d 404"),
        ("auto", workers(html_handling="none"), "404 404 404 ok 404 404 ok 404"),
        ("vercel", {}, "ok 404 404 ok ok ok ok 404"),
        ("auto", {"vercel.json": {"cleanUrls": True}}, "ok ok ok /a ok ok /d 404"),
        ("auto", {"vercel.json": {"trailingSlash": True}}, "ok /a/ 404 ok /d/ ok ok /gone/"),
        ("auto", {"vercel.json": {"trailingSlash": False}}, "ok 404 /a ok ok /d ok 404"),
        ("firebase", {}, "ok 404 404 ok /d/ ok ok 404"),
        ("auto", firebase(cleanUrls=True), "ok ok 404 /a ok ok /d 404"),
        ("auto", firebase(cleanUrls=True, trailingSlash=True), "ok /a/ ok /a/ /d/ ok /d/ 404"),
        ("auto", firebase(trailingSlash=False), "ok 404 404 ok ok /d ok 404"),
        ("plain", {}, "ok 404 404 ok /d/ ok ok 404"),
        ("other", {"public/_redirects": "/* /x 301!"}, "ok ok 404 ok ok ok ok 404"),
    ],
)
def test_the_spellings_of_a_page(repo, host, files, row):
    repo.write(files, PAGES)
    answers = [each.partition("@")[0].split()[-1] for each in repo.answers(PATHS, host=host)]
    assert ["ok" if each.endswith(".html") else each for each in answers] == row.split()


def test_a_base_path_is_part_of_the_url_and_not_of_the_folder(repo):
    repo.write(pages=PAGES)
    assert repo.answers("/shop /shop/ /shop/d /other", mirror="https://tea.github.io/shop/") == [
        "301 /shop/",
        "index.html",
        "301 /shop/d/",
        "unknown",
    ]


def test_rules_above_a_base_path_apply(repo):
    files = {"netlify.toml": '[build]\npublish = "public"', "public/_redirects": "/shop/a /b 302!"}
    repo.write(files, "shop/a.html")
    answers = repo.answers("/shop/a", root="public/shop", mirror="https://example.uz/shop/")
    assert answers == ["302 /b@_redirects:1"]


def test_only_netlify_overlooks_letter_case(repo):
    repo.write(pages="Menu/index.html чай.html Menu.pdf")
    assert repo.answers("/Menu/ /menu/ /menu.pdf /Menu.pdf /%D1%87ай/", host="netlify") == [
        "301 /menu/",
        "Menu/index.html",
        "Menu.pdf",
        "Menu.pdf",
        "301 /%D1%87%D0%B0%D0%B9",
    ]
    assert repo.answers("/Menu/ /menu/", host="vercel") == ["Menu/index.html", "404"]


def test_a_folder_without_an_index_depends_on_the_server(repo):
    repo.write(pages="d/a.html")
    assert repo.answers("/d /d/ /../", host="plain") == ["301 /d/", "unknown@d:1", "404"]


REDIRECTS = """\ufeff# moved\r
/d/ /new 301\r
/a.html /new 301!\r
/old/* /new/:splat\r
/p/:id /new?id=:id 302 # a comment\r
/de /new 302 Country=de\r
/api/* https://api.example.uz/:splat 200\r
/shop/* /d/ 200\r
/q id=:id /new/:id\r
https://www.example.uz/* /new 301!\r
/closed /404.html 410\r
"""


@pytest.mark.parametrize(
    ("path", "netlify", "cloudflare"),
    [
        ("/d/", "d/index.html", "301 /new@_redirects:2"),
        ("/a.html", "301 /new@_redirects:3", "308 /a"),
        ("/old", "301 /new/@_redirects:4", "404"),
        ("/old/x/?y=1", "301 /new/x/?y=1@_redirects:4", "302 /new/x/?y=1@_redirects:4"),
        ("/p/7", "302 /new?id=7@_redirects:5", "302 /new?id=7@_redirects:5"),
        ("/p/7?x=1", "302 /new?id=7@_redirects:5", "302 /new?id=7@_redirects:5"),
        ("/p/7/", "302 /new?id=7@_redirects:5", "404"),
        ("/de", "unknown@_redirects:6", "404"),
        ("/api/x", "unknown@_redirects:7", "404"),
        ("/shop/x", "d/index.html@_redirects:8", "d/index.html@_redirects:8"),
        ("/q", "404", "404"),
        ("/q?id=7", "301 /new/7?id=7@_redirects:9", "404"),
        ("/q?id=7&x=1", "unknown@_redirects:9", "404"),
        ("/closed", "410@_redirects:11", "404"),
    ],
)
def test_the_two_dialects_of_redirects(repo, path, netlify, cloudflare):
    repo.write({"public/_redirects": REDIRECTS}, PAGES)
    assert repo.answers(path, host="netlify") == [netlify]
    assert repo.answers(path, host="cloudflare-pages") == [cloudflare]


def test_cloudflare_stops_at_its_limits(repo):
    plain = "".join(f"/s{n} /new\n" for n in range(1, 2002))
    repo.write({"public/_redirects": plain})
    assert repo.answers("/s2000 /s2001", host="cloudflare-pages") == [
        "302 /new@_redirects:2000",
        "404",
    ]
    repo.write({"public/_redirects": "/x/* /new\n" + plain})
    assert repo.answers("/s99 /s100", host="cloudflare-pages") == ["302 /new@_redirects:100", "404"]


NETLIFY_TOML = '''[build]
command = """
from = "not a key"
"""

[[redirects]]  # to = "a comment"
  to = "/new"
  from = "/a"
  force = true

[[redirects]]
  from = "/d/"
  to = "/ru/"
  force = true
  conditions = {Language = ["ru"]}

[[headers]]
  for = "/"
  [headers.values]
    "X-Robots-Tag" = "noindex"

[[edge_functions]]
  path = "/shop/*"
  function = "shop"
'''


@pytest.mark.parametrize(
    ("production", "answer"),
    [("css.minify = true", "a.html"), ("html.pretty_urls = true", "301 /a@netlify.toml:3")],
)
def test_netlify_production_overrides_one_setting_at_a_time(repo, production, answer):
    config = "build.processing.html.pretty_urls = false\n[context.production.processing]\n"
    repo.write({"netlify.toml": config + production}, PAGES)
    assert repo.answers("/a/") == [answer]


def test_netlify_toml_follows_the_redirects_file(repo):
    repo.write({"netlify.toml": NETLIFY_TOML}, PAGES)
    assert repo.answers("/a /d/ / /shop/x") == [
        "301 /new@netlify.toml:8",
        "d/index.html?",
        "index.html [noindex@netlify.toml:20]",
        "unknown@netlify.toml:23",
    ]
    repo.write({"public/_redirects": "/a /first 302!"})
    assert repo.answers("/a") == ["302 /first@_redirects:1"]


def test_netlify_headers_overlook_letter_case_and_the_final_slash(repo):
    headers = "/D\n X-Robots-Tag: noindex\n/a/*\n X-Robots-Tag: none"
    repo.write({"public/_headers": headers}, f"{PAGES} ab.html")
    assert repo.answers("/d/ /a /ab", host="netlify") == [
        "d/index.html [noindex@_headers:2]",
        "a.html [none@_headers:4]",
        "ab.html",
    ]


OLD_KEYS = '[[redirects]]\norigin = "/x"\ndestination = "/old"\n'
GENERATED = ".netlify/v1/config.json"
RULE = {"from": "/x", "to": "/new"}


@pytest.mark.parametrize(
    ("files", "answer"),
    [
        ({"public/x.htm": ""}, "x.htm"),
        ({"netlify.toml": "spa_fallback = true"}, "shell@netlify.toml:1"),
        ({"netlify.toml": OLD_KEYS}, "301 /old@netlify.toml:2"),
        ({"netlify.toml": OLD_KEYS + "params = {a = 1}"}, "404"),
        (
            {"netlify.toml": OLD_KEYS + '[[context.production.redirects]]\nfrom="/x"\nto="/new"'},
            "301 /new@netlify.toml:5",
        ),
        ({GENERATED: {"spa_fallback": True}}, f"shell@{GENERATED}:1"),
        ({GENERATED: {"redirects": [RULE]}}, f"301 /new@{GENERATED}:1"),
        ({GENERATED: {"redirects": [RULE]}, "netlify.toml": OLD_KEYS}, "301 /old@netlify.toml:2"),
        ({GENERATED: {"redirects!": [RULE]}, "netlify.toml": OLD_KEYS}, f"301 /new@{GENERATED}:1"),
        ({".netlify/v1/functions/ssr/ssr.mjs": ""}, "unknown@.netlify/v1/functions/ssr/ssr.mjs:1"),
    ],
)
def test_the_other_places_where_netlify_looks(repo, files, answer):
    repo.write(files, PAGES)
    assert repo.answers("/x", host="netlify") == [answer]


VERCEL_JSON = """{
  "cleanUrls": true,
  "redirects": [
    {"destination": "/news/:rest*",
     "source": "/blog/:rest*"},
    {"source": "/(.*)", "has": [{"type": "host", "value": "www.example.uz"}], "destination": "/x"},
    {"source": "/h/(.*)", "has": [{"type": "host", "value": "(?<name>.*).uz"}],
     "destination": "https://:name.kz/$1", "permanent": false},
    {"source": "/q", "missing": [{"type": "query", "key": "id"}], "destination": "/x"},
    {"source": "/c", "has": [{"type": "cookie", "key": "a"}], "destination": "/x"},
    {"source": "/bad/*", "destination": "/x"}
  ],
  "headers": [
    {"source": "/(.*)", "headers": [{"key": "x-robots-tag", "value": "noindex"}]},
    {"source": "/d/:p*", "headers": [{"key": "X-Robots-Tag", "value": "all"}]}
  ],
  "rewrites": [{"source": "/((?!api/).*)", "destination": "/"}]
}"""


@pytest.mark.parametrize(
    ("path", "with_pages", "without"),
    [
        ("/a.html", "308 /a@vercel.json:2", None),
        ("/blog/x/y", "308 /news/x/y@vercel.json:5", None),
        ("/h/x", "307 https://example.kz/x@vercel.json:7", None),
        ("/q", "308 /x@vercel.json:9", None),
        ("/c", "unknown@vercel.json:10", None),
        ("/bad/x", "unknown@vercel.json:11", None),
        ("/d", "d/index.html [all@vercel.json:15]", "- [all@vercel.json:15]"),
        ("/q?id=1", "shell@vercel.json:17 [noindex@vercel.json:14]", "- [noindex@vercel.json:14]"),
        ("/api/x", "404", "- [noindex@vercel.json:14]"),
    ],
)
def test_vercel_with_and_without_pages(repo, path, with_pages, without):
    repo.write({"vercel.json": VERCEL_JSON}, PAGES)
    assert repo.answers(path) == [with_pages]
    assert repo.answers(path, pages=False) == [without or with_pages]


FIREBASE_JSON = r"""{"hosting": { // a comment with "quotes"
  "public": "public", /* one of
  two lines */ "trailingSlash": false,
  "redirects": [
    {"source": "/blog/:rest*", "destination": "https://example.kz//:rest", "type": 302},
    {"regex": "^/r/(?P<n>\\d+)$", "destination": "/n/:n"},
    {"source": "/old{,/**}", "destination": "/new"},
  ],
  "rewrites": [{"source": "/shop/**", "run": {"serviceId": "shop"}},
               {"source": "!/@(js|css)/**", "destination": "/index.html"}],
  "headers": [{"source": "**/*.@(html|pdf)",
               "headers": [{"key": "X-Robots-Tag", "value": "none"}]}]
}}"""


def test_firebase(repo):
    repo.write({"firebase.json": FIREBASE_JSON}, PAGES)
    assert repo.answers("/d/ /blog/x/y /r/12 /old /old/x/ /shop/x /other /a.html") == [
        "301 /d@firebase.json:3",
        "302 https://example.kz/x/y@firebase.json:5",
        "301 /n/12@firebase.json:6",
        "301 /new@firebase.json:7",
        "301 /new@firebase.json:7",
        "unknown@firebase.json:9",
        "unknown@firebase.json:10",
        "a.html [none@firebase.json:12]",
    ]


def test_cloudflare_headers_add_up_until_one_is_removed(repo):
    headers = "/*\n X-Robots-Tag: noindex\n/d/*\n X-Robots-Tag: nofollow\n/a\n ! X-Robots-Tag\n"
    repo.write({"public/_headers": headers + "https://:p.pages.dev/*\n X-Robots-Tag: none"}, PAGES)
    assert repo.answers("/d/ /a", host="cloudflare-pages") == [
        "d/index.html [noindex@_headers:2] [nofollow@_headers:4]",
        "a.html",
    ]
    assert repo.answers("/a", mirror="https://tea.pages.dev") == ["a.html [none@_headers:8]"]


@pytest.mark.parametrize(
    ("files", "answer"),
    [
        ({"public/_redirects": "/* /index.html 200"}, "shell@_redirects:1"),
        (workers(not_found_handling="single-page-application"), "shell@wrangler.json:1"),
        (
            firebase(rewrites=[{"source": "**", "destination": "/index.html"}]),
            "shell@firebase.json:1",
        ),
        ({"wrangler.toml": 'pages_build_output_dir = "public"'}, "shell"),
    ],
)
def test_the_app_shell_counts_where_it_is_asked_for(repo, files, answer):
    repo.write(files, "index.html")
    assert repo.answers("/ /pricing") == ["index.html", answer]


def test_cloudflare_pages_hides_a_missing_page_behind_the_home_page(repo):
    repo.write(pages="index.html a.html d/404.html")
    site = repo.predictor("cloudflare-pages")
    answers = [site.get(f"https://example.uz{path}") for path in ("/x/y", "/d/x/y")]
    assert [(each.status, each.sends_home_page) for each in answers] == [(404, True), (404, False)]


def test_only_cloudflare_pages_keeps_a_doubled_slash(repo):
    repo.write({"public/_redirects": "/old* /new/:splat"}, PAGES)
    assert repo.answers("/old/a", host="cloudflare-pages") == ["302 /new//a@_redirects:1"]
    assert repo.answers("/old/a", host="cloudflare-workers") == ["302 /new/a@_redirects:1"]


def test_the_home_page_is_no_shell_of_itself(repo):
    repo.write({"public/_redirects": "/* /index.html 200!"}, PAGES)
    assert repo.answers("/ /a", host="netlify") == ["index.html@_redirects:1", "shell@_redirects:1"]


def test_a_rewrite_of_the_home_page_is_no_catch_all(repo):
    repo.write({"public/_redirects": "/ /ru/ 200"}, "ru/index.html")
    assert repo.answers("/") == ["ru/index.html@_redirects:1"]


def test_a_rewrite_to_nothing_goes_on_to_the_later_ones(repo):
    hops = [("/a", "/b"), ("/b", "/d/"), *[("/x/:p*", "/x/:p*/:p*")] * 50]
    rewrites = [{"source": source, "destination": target} for source, target in hops]
    repo.write({"vercel.json": {"rewrites": rewrites}}, "d/index.html")
    assert repo.answers("/a /x/y") == ["d/index.html@vercel.json:1", "unknown@vercel.json:1"]


def test_a_rewrite_may_lead_to_a_function(repo):
    rewrites = [
        {"source": "/a", "destination": "/api/a"},
        {"source": "/b", "destination": "/api/a.py"},
    ]
    repo.write({"vercel.json": {"rewrites": rewrites}, "api/a.py": ""})
    assert repo.answers("/a /b", root=".") == ["unknown@api/a.py:1"] * 2
    function = {"netlify/functions/a.ts": "export const config = {path: '/run'}"}
    repo.write(function | {"public/_redirects": "/a /run 200\n/b /gone 200"})
    assert repo.answers("/a /b", host="netlify") == [
        "unknown@netlify/functions/a.ts:1",
        "404@_redirects:2",
    ]


def test_clean_urls_rename_the_target_of_a_rewrite(repo):
    rewrites = [{"source": "/x", "destination": "/a.html"}, {"source": "/y", "destination": "/a"}]
    repo.write({"vercel.json": {"cleanUrls": True, "rewrites": rewrites}}, PAGES)
    assert repo.answers("/x /y") == ["404@vercel.json:1", "a.html@vercel.json:1"]


def test_a_numbered_capture_ends_with_its_digits(repo):
    repo.write({"vercel.json": {"redirects": [{"source": "/p/(.*)", "destination": "/$1_new"}]}})
    assert repo.answers("/p/z") == ["308 /z_new@vercel.json:1"]


def test_thousands_of_rules_are_not_tried_in_turn(repo):
    shapes = ["/ p={} /new 301!", "https://old{}.uz/* /new 301!", "/:a/old{}/* /new 301!"]
    lines = [shape.format(number) for shape in shapes for number in range(1000)]
    repo.write({"public/_redirects": "\n".join(lines)}, PAGES)
    assert repo.answers("/a /x/old999 /?p=7 /?p=500", host="netlify") == [
        "a.html",
        "301 /new@_redirects:3000",
        "301 /new?p=7@_redirects:8",
        "index.html?",
    ]


UPLOAD = "jobs: {a: {steps: [{uses: actions/upload-pages-artifact@%s, with: {path: public}}]}}"
HIDDEN = "_a.html .b.html .well-known/c.txt node_modules/d.html functions/e.txt vendor/bundle/f.txt"


@pytest.mark.parametrize(
    ("host", "files", "dropped"),
    [
        ("github-pages", {}, "abcdf"),
        ("github-pages", {"public/.nojekyll": ""}, ""),
        ("github-pages", {"mkdocs.yml": ""}, ""),
        ("github-pages", {"package.json": '"deploy": "gh-pages --nojekyll"'}, ""),
        (
            "github-pages",
            {"public/_config.yml": "include: [.well-known]\nexclude: [functions/]"},
            "abe",
        ),
        ("auto", {".github/workflows/a.yml": UPLOAD % "v3"}, ""),
        ("auto", {".github/workflows/a.yml": UPLOAD % "v4"}, "bc"),
        ("netlify", {}, "b"),
        ("cloudflare-pages", {}, "de"),
        ("auto", workers() | {"public/.assetsignore": "*.txt\n!e.txt\n/_*"}, "acf"),
        ("auto", {"public/vercel.json": {}, "public/.vercelignore": "vendor/"}, "df"),
        ("auto", {"vercel.json": {}, "public/.vercelignore": "vendor/"}, "d"),
        ("auto", firebase(ignore=["**/.*", "**/node_modules/**"]), "bd"),
        ("plain", {}, ""),
    ],
)
def test_unpublished_files_are_missing(repo, host, files, dropped):
    repo.write(files, HIDDEN)
    answers = repo.answers(" ".join(f"/{name}" for name in HIDDEN.split()), host=host)
    assert [n for n, each in zip("abcdef", answers, strict=True) if "404" in each] == list(dropped)


def steps(*texts):
    return {".github/workflows/a.yml": f"jobs: {{a: {{steps: [{', '.join(texts)}]}}}}"}


def test_markdown_with_no_front_matter_makes_only_its_own_page(repo):
    repo.write(pages="index.html a.MD b.mkd d/Readme.md _c.md")
    assert repo.answers("/a.html /b /d/ /d/index.html /a/ /_c.html /x", host="github-pages") == [
        "unknown@a.MD:1",
        "unknown@b.mkd:1",
        *["unknown@d/Readme.md:1"] * 2,
        *["404"] * 3,
    ]


@pytest.mark.parametrize(
    ("name", "content", "sign"),
    [
        ("_config.yml", "permalink: pretty", "_config.yml"),
        ("_config.yml", "remote_theme: a/b", "_config.yml"),
        ("blog/_posts/2026-01-02-tea.md", "", "blog/_posts"),
        ("feed.txt", "---\n'permalink': /x\n---\n", "feed.txt"),
        ("_config.yml", "theme: minima", None),
        (".github/ISSUE_TEMPLATE/bug.md", "---\nname: Bug\n---\n", None),
        ("node_modules/a/_posts/a.md", "---\n---\n", None),
    ],
)
def test_at_any_sign_of_jekyll_a_url_with_no_file_is_unknown(repo, name, content, sign):
    repo.write({f"public/{name}": content}, "index.html")
    expected = f"unknown@{sign}:1" if sign else "404"
    assert repo.answers("/ /x", host="github-pages") == ["index.html", expected]


JAMES_IVES = "{uses: JamesIves/github-pages-deploy-action@v4, with: {folder: docs}}"
PEACEIRIS = "{uses: peaceiris/actions-gh-pages@v4, with: {publish_dir: docs, enable_jekyll: %s}}"
BUILD = "{uses: actions/jekyll-build-pages@v1, with: {source: docs}}"
OWN_BUILD = "{uses: actions/upload-pages-artifact@v4, with: {path: docs/_site}}"
RUNS, MAY_RUN = ["unknown@docs/a.md:1", "404"], ["unknown@docs/a.md:1", "docs/_b.html"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, RUNS),
        ({"_config.yml": ""}, RUNS),
        (steps(BUILD, "{uses: actions/deploy-pages@v4}") | {"docs/.nojekyll": ""}, RUNS),
        (steps(JAMES_IVES), MAY_RUN),
        (steps(PEACEIRIS % "true"), MAY_RUN),
        (steps(OWN_BUILD) | {"docs/_config.yml": ""}, MAY_RUN),
        ({"Makefile": "ghp-import docs"}, MAY_RUN),
        (steps(PEACEIRIS % "false"), ["404", "docs/_b.html"]),
        ({"docs/.nojekyll": ""}, ["404", "docs/_b.html"]),
    ],
)
def test_whether_jekyll_runs(repo, files, expected):
    repo.write(files | dict.fromkeys(["docs/index.html", "docs/a.md", "docs/_b.html"], ""))
    assert repo.answers("/a.html /_b.html", host="github-pages", root="docs") == expected


@pytest.mark.parametrize(
    ("config", "dropped"),
    [
        ("", "_a/_b/c.html vendor/gems/a.html"),
        ("exclude: [test]", "_a/_b/c.html testimonials.html"),
        ("exclude: ['*.pdf', test/]", "_a/_b/c.html d/e/f.pdf"),
        ("include: [_b, _a]", "vendor/gems/a.html"),
        ("include: [_a]\nexclude: []", "_a/_b/c.html"),
    ],
)
def test_what_jekyll_includes_and_excludes(repo, config, dropped):
    names = "index.html _a/_b/c.html d/e/f.pdf testimonials.html vendor/gems/a.html".split()
    repo.write({"public/_config.yml": config}, " ".join(names))
    answers = repo.answers(" ".join(f"/{name}" for name in names), host="github-pages")
    assert [n for n, each in zip(names, answers, strict=True) if "404" in each] == dropped.split()


def test_jekyll_s_names_are_compared_as_urls_spell_them(repo):
    repo.write(dict.fromkeys(["public/#a.html", "public/_b c.html", "public/ч, й.md"], ""))
    answers = repo.answers("/%23a.html /_b%20c.html /ч,%20й", host="github-pages")
    assert answers == ["404", "404", "unknown@ч, й.md:1"]


def test_an_owner_s_github_host_serves_their_other_repositories(repo, tmp_path):
    paths = "/shop /shop/ /tea.js/sitemap.xml /gone.html /%D1%87/ /a/ /D/ /d/gone/ /d/"
    own = ["404"] * 5 + ["d/index.html"]
    repo.write(pages=PAGES)
    assert repo.answers(paths, "https://tea.github.io") == ["unknown"] * 3 + own
    assert repo.answers(paths, host="github-pages") == ["404"] * 3 + own
    assert repo.answers("/shop/gone/", "https://tea.github.io/shop/") == ["404"]
    with_domain = Repository(tmp_path / "tea.github.io")
    with_domain.write({"public/CNAME": "example.uz"}, PAGES)
    assert with_domain.answers(paths) == ["unknown"] * 3 + own


ON_REQUEST = "export const onRequest = () => {}"
NUXT = {"package.json": {"scripts": {"generate": "nuxt generate"}, "dependencies": {"nuxt": "4"}}}
NEXT = {"package.json": {"dependencies": {"next": "15"}}}


@pytest.mark.parametrize(
    ("host", "files", "reason", "unknown"),
    [
        ("netlify", NEXT, "package.json:1", "/ /d/ /shop/x /gone"),
        ("netlify", NEXT | {"next.config.js": "export default {output: 'export'}"}, "", ""),
        (
            "vercel",
            {"package.json": {"devDependencies": {"react-scripts": "5"}}},
            "package.json:1",
            "/shop/x /gone",
        ),
        ("netlify", NUXT, "package.json:1", "/ /d/ /shop/x /gone"),
        ("netlify", NUXT | {"public/200.html": ""}, "", ""),
        ("vercel", {"requirements.txt": "six\nFlask==3"}, "requirements.txt:2", "/shop/x /gone"),
        ("vercel", {"requirements.txt": "mkdocs", "go.mod": ""}, "", ""),
        ("vercel", {"cmd/api/main.go": ""}, "cmd/api/main.go:1", "/shop/x /gone"),
        (
            "vercel",
            {"package.json": {"dependencies": {"@nestjs/core": "11"}}},
            "package.json:1",
            "/shop/x /gone",
        ),
        ("vercel", {"middleware.ts": "export default f"}, "middleware.ts:1", "/ /d/ /shop/x /gone"),
        (
            "vercel",
            {"middleware.ts": "export const config = {\nmatcher: ['/d/:p*']}"},
            "middleware.ts:2",
            "/d/",
        ),
        (
            "vercel",
            {"middleware.js": "export const config = {matcher: ALL}"},
            "middleware.js:1",
            "/ /d/ /shop/x /gone",
        ),
        ("auto", {"vercel.ts": "export const config = {}"}, "vercel.ts:1", "/ /d/ /shop/x /gone"),
        (
            "auto",
            {"vercel.json": {"routes": [{"handle": "filesystem"}, {"src": "/.*"}]}},
            "vercel.json:1",
            "/shop/x /gone",
        ),
        (
            "netlify",
            {"netlify/functions/a.mts": "export const config = {path: '/shop/:id'}"},
            "netlify/functions/a.mts:1",
            "/shop/x",
        ),
        ("netlify", {"netlify/functions/a.js": "exports.handler = f"}, "", ""),
        (
            "cloudflare-pages",
            {"functions/shop/[id].js": ON_REQUEST},
            "functions/shop/[id].js:1",
            "/shop/x",
        ),
        (
            "cloudflare-pages",
            {"functions/_middleware.js": ON_REQUEST},
            "functions/_middleware.js:1",
            "/ /d/ /shop/x /gone",
        ),
        (
            "auto",
            {
                "public/_worker.js": "",
                "public/_routes.json": {"include": ["/*"], "exclude": ["/d/*", "/"]},
            },
            "_worker.js:1",
            "/shop/x /gone",
        ),
        (
            "auto",
            {"wrangler.toml": 'main = "a.js"\n[assets]\ndirectory = "public"'},
            "wrangler.toml:1",
            "/shop/x /gone",
        ),
        ("auto", workers(run_worker_first=["/d/*"]), "wrangler.json:1", "/d/"),
        ("plain", {"public/.htaccess": "ExpiresActive On"}, "", ""),
    ],
)
def test_code_decides_just_its_own_urls(repo, host, files, reason, unknown):
    repo.write(files, PAGES)
    static = {"/": "index.html", "/d/": "d/index.html", "/shop/x": "404", "/gone": "404"}
    expected = static | {
        path: f"unknown@{reason}" if static[path] == "404" else f"{static[path]}?"
        for path in unknown.split()
    }
    assert repo.answers(" ".join(static), host=host) == list(expected.values())


def test_a_comment_does_not_turn_a_server_into_an_export(repo):
    repo.write(NEXT | {"next.config.js": "// output: 'export'"})
    assert repo.answers("/a", host="netlify", root="out") == ["unknown@package.json:1"]


EDGE = '[[edge_functions]]\npath = "/*"\nfunction = "csp"'


def test_behind_code_a_file_is_read_and_no_redirect_or_header_is_claimed(repo):
    rules = {"public/_redirects": "/a /d/ 301!", "public/_headers": "/*\n X-Robots-Tag: none"}
    repo.write(rules | {"netlify.toml": EDGE}, f"{PAGES} .hidden.html")
    unknown = "unknown@netlify.toml:2"
    assert repo.answers("/a /a/ /d /.hidden") == ["a.html?", "a.html?", "d/index.html?", unknown]
    assert repo.answers("/a", pages=False) == [unknown]


def test_a_header_with_a_condition_leaves_the_file_to_be_read(repo):
    header = {"key": "X-Robots-Tag", "value": "none"}
    rule = {"source": "/(.*)", "has": [{"type": "cookie", "key": "a"}], "headers": [header]}
    repo.write({"vercel.json": {"headers": [rule]}}, PAGES)
    assert repo.answers("/a.html /gone") == ["a.html?", "404"]


def test_a_file_that_the_host_certainly_passes_over_is_not_read(repo):
    repo.write({"public/_redirects": "/a https://example.kz/a 200!"}, PAGES)
    assert repo.answers("/a", host="netlify") == ["unknown@_redirects:1"]
    repo.write(firebase(rewrites=[{"source": "**", "function": "shop"}]))
    assert repo.answers("/a", host="firebase") == ["unknown@firebase.json:1"]


def test_a_file_is_read_if_one_of_several_hosts_serves_it(repo):
    repo.write(firebase(rewrites=[{"source": "**", "function": "shop"}]), PAGES)
    repo.write({"public/CNAME": "example.uz"})
    assert repo.answers("/a /gone") == ["a.html?", "unknown@firebase.json:1"]


@pytest.mark.parametrize("host", ["auto", "other", "plain", "netlify"])
def test_beside_an_index_php_the_files_are_read_and_other_urls_are_unknown(repo, host):
    repo.write(pages="index.php a.html form.PHP")
    assert repo.answers("/a.html /form.PHP /shop/tea", host=host) == [
        "a.html",
        "unknown@form.PHP:1",
        "unknown@index.php:1",
    ]


def test_a_script_makes_only_the_urls_under_it_unknown(repo):
    repo.write(pages="shop/index.php news.php")
    paths = "/shop/ /shop/tea/7 /news /news.php/7 /gone /gone.php"
    unknown = ["unknown@shop/index.php:1"] * 2 + ["unknown@news.php:1"] * 2
    assert repo.answers(paths) == [*unknown, "404", "404"]
    assert repo.answers(paths, host="netlify") == ["404"] * 6


def test_iis_may_ignore_case_or_follow_a_rule_of_its_web_config(repo):
    repo.write(
        {"public/Web.config": "<configuration/>"}, pages="a.html d/index.html e/Default.aspx"
    )
    paths = "/a.html /A.html /D/ /e/ /gone"
    assert repo.answers(paths) == ["a.html", *["unknown@Web.config:1"] * 3, "404"]
    assert repo.answers("/A.html", host="plain") == ["404"]
    repo.write({"public/Web.config": "<configuration><rewrite/></configuration>"})
    assert repo.answers(paths) == ["a.html", *["unknown@Web.config:1"] * 4]


def test_with_no_evidence_the_file_rule_decides_and_the_hosts_vote(repo):
    repo.write(pages=PAGES)
    assert repo.answers("/a /a/ /a.html /d /d/ /d/index.html") == [
        "a.html",
        "404",
        "a.html",
        "d/index.html or /d/",
        "d/index.html",
        "d/index.html",
    ]
    redirecting = repo.predictor().get("https://example.uz/d").hosts.split(" and ")
    assert {each.id for each in PROVIDERS if each.name not in redirecting} == {"vercel"}


def test_several_hosts_must_agree(repo):
    headers = "/d/*\n X-Robots-Tag: noindex\nhttps://example.uz/\n X-Robots-Tag: noindex"
    repo.write({"public/_redirects": "/old /d/\n/d/x /d/ 301!", "public/_headers": headers}, PAGES)
    assert repo.answers("/d /old /a.html /d/x /d/ /") == [
        "301 /d/",
        "301 /d/@_redirects:1",
        "a.html or /a",
        "404 or /d/",
        "d/index.html [noindex@_headers:2]",
        "index.html",
    ]
    assert repo.answers("/old /a.html", pages=False) == ["- or /d/", "-"]
    behind = repo.predictor().get("https://example.uz/d").hosts
    assert [name.partition(" (")[0] for name in behind.split(" and ")] == [
        "Netlify",
        "Cloudflare Pages",
    ]


def test_no_page_is_judged_if_the_hosts_serve_different_ones(repo):
    rewrites = [{"source": "/(.*)", "destination": "/"}]
    files = {"public/CNAME": "example.uz", "vercel.json": {"rewrites": rewrites}}
    repo.write(files, f"{PAGES} d.html")
    assert repo.answers("/a /d") == ["200", "200"]


def test_what_one_host_cannot_know_is_unknown(repo):
    repo.write({"public/CNAME": "example.uz", "vercel.json": {}, "api/a.py": ""}, PAGES)
    assert repo.answers("/api/a /d") == ["unknown@api/a.py:1", "d/index.html or /d/"]


def test_with_no_rules_and_no_pages_there_is_no_predictor(repo):
    repo.write({"public/CNAME": "example.uz"})
    program = (
        "import sys; from sitemap_guard.hosts.static import predictor;"
        "print(predictor('auto', sys.argv[1] + '/public', 'https://a.uz', sys.argv[1], None),"
        "[name for name in sys.modules if 'providers' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", program, repo.path]).split() == [
        b"None",
        b"[]",
    ]
    repo.write({"netlify.toml": ""})
    assert repo.predictor(pages=False) is None
    assert {name for each in PROVIDERS for name in each.configs} <= set(RULE_FILES)


def vercel_redirect(**rule):
    return {"vercel.json": {"redirects": [{"source": "/d/", "destination": "/b", **rule}]}}


NO_QUERY = {"type": "query", "key": "a"}
OTHER_ROUTES = [f"/x{number}/*" for number in range(5000)]


@pytest.mark.parametrize(
    ("files", "answer"),
    [
        (vercel_redirect(missing=[NO_QUERY] * 16), "308 /b@vercel.json:1"),
        (vercel_redirect(missing=[NO_QUERY] * 5000), "unknown@vercel.json:1"),
        (vercel_redirect(destination="/b" * 5000), "unknown@vercel.json:1"),
        (workers(run_worker_first=OTHER_ROUTES), "404"),
        (workers(run_worker_first=[*OTHER_ROUTES, "/d/*"]), "unknown@wrangler.json:1"),
        (workers(run_worker_first=["/*", "!/d/*"]), "404"),
        (workers(run_worker_first=["/*", "!/d" + "*/" * 30]), "unknown@wrangler.json:1"),
        (
            {"netlify.toml": "", "public/_redirects": "/d/:name /b 301!\n" * 5000},
            "unknown@_redirects:101",
        ),
    ],
)
def test_the_work_for_one_url_is_bounded(repo, files, answer):
    repo.write(files)
    assert repo.answers("/d/") == [answer]
