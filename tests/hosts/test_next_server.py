"""Next.js as a server. tests/generators has the same with real builds."""

import json

import pytest
from documents import CONFIG, HOME, document, html
from repository import Repository

PAGES = ".next/server/app"
NO_SLASH = {"source": "/:path+/", "destination": "/:path+", "internal": True, "statusCode": 308}
SLASH = {"source": r"/:notfile([^/\.]+)", "destination": "/:notfile/", "internal": True}
OLD = {"source": "/old", "destination": "/", "statusCode": 307}
HIDDEN = {"source": "/tea", "headers": [{"key": "X-Robots-Tag", "value": "noindex"}]}
ROUTES = {
    "staticRoutes": [{"page": "/"}, {"page": "/cart"}],
    "dynamicRoutes": [{"page": "/blog/[slug]"}, {"page": "/docs/[[...path]]"}],
    "rewrites": [{"source": "/shop/:id", "destination": "/cart"}],
}
UNKNOWN = "unknown@next.config.js:1"


def built(**manifest):
    return {
        "package.json": '{"dependencies": {"next": "16"}}',
        "next.config.js": "module.exports = {\n source: '/old',\n source: '/tea' }",
        ".next/routes-manifest.json": json.dumps({"redirects": [NO_SLASH, OLD]} | manifest),
        **{f"{PAGES}/{name}.html": html() for name in ("index", "tea", "old")},
    }


@pytest.mark.parametrize("root", ["public", PAGES])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            built(),
            {
                "/": f"{PAGES}/index.html",
                "/tea": f"{PAGES}/tea.html",
                "/tea/": "308 /tea@.next/routes-manifest.json:1",
                "/old": "307 /@next.config.js:2",
                "/tea.html": UNKNOWN,
                "/made-on-request": UNKNOWN,
            },
        ),
        (
            built(redirects=[SLASH, OLD]),
            {
                "/tea": "308 /tea/@.next/routes-manifest.json:1",
                "/tea/": f"{PAGES}/tea.html",
                "/old/": "307 /@next.config.js:2",
            },
        ),
        (built(), {"/OLD": "307 /@next.config.js:2"}),
        (built(caseSensitive=True), {"/OLD": UNKNOWN}),
        (
            built(**ROUTES) | {"public/menu.pdf": ""},
            dict.fromkeys("/cart /blog/a /docs /docs/a/b /shop/7 /api/a /menu.pdf".split(), UNKNOWN)
            | dict.fromkeys(["/gone", "/blog", "/blog/a/b", "/tea.html"], "404"),
        ),
        (built(**ROUTES, i18n={"locales": ["ru"]}), {"/ru/cart": UNKNOWN}),
        (built(**ROUTES) | {"server.js": ""}, {"/gone": UNKNOWN}),
        (
            built(**ROUTES) | {"vercel.json": {"rewrites": [{"source": "/a", "destination": "/"}]}},
            {"/a": "unknown@vercel.json:1", "/gone": "404"},
        ),
        (built(redirects=[]), {"/tea": f"{PAGES}/tea.html", "/tea/": f"{PAGES}/tea.html"}),
        (built(headers=[HIDDEN]), {"/tea": f"{PAGES}/tea.html [noindex@next.config.js:3]"}),
        (
            built(rewrites={"beforeFiles": [{"source": "/tea", "destination": "/"}]}),
            {"/tea": f"{PAGES}/index.html@next.config.js:3", "/": f"{PAGES}/index.html"},
        ),
        (
            built() | {"src/proxy.ts": ""},
            {
                "/tea": f"{PAGES}/tea.html?",
                "/gone": "unknown@src/proxy.ts:1",
                "/old": "307 /@next.config.js:2",
            },
        ),
        (
            built() | {"vercel.json": {"redirects": [{"source": "/", "destination": "/tea"}]}},
            {"/": "308 /tea@vercel.json:1", "/tea": f"{PAGES}/tea.html", "/gone": UNKNOWN},
        ),
        (
            built() | {".next/routes-manifest.json": "{"},
            {"/tea": f"{PAGES}/tea.html?", "/gone": "unknown@.next/routes-manifest.json:1"},
        ),
        ({"next.config.js": "// output: 'export'"}, {"/tea": UNKNOWN}),
    ],
)
def test_answers(tmp_path, root, files, expected):
    repository = Repository(tmp_path)
    repository.write(files)
    assert repository.answers(" ".join(expected), root=root) == list(expected.values())


@pytest.mark.parametrize(
    "files",
    [{"next.config.js": "export default { output: 'export' }"}, {".next/export-detail.json": "{}"}],
)
def test_an_export_has_no_server(tmp_path, files):
    repository = Repository(tmp_path)
    repository.write(built() | files, "index.html")
    assert repository.answers("/old") == ["404"]


@pytest.mark.parametrize("robots", ["public/robots.txt", f"{PAGES}/robots.txt.body"])
@pytest.mark.parametrize("sitemap", ["public/sitemap.xml", f"{PAGES}/sitemap.xml.body"])
def test_init_finds_the_build(project, sitemap, robots):
    lines = f"User-agent: *\nDisallow: /cart\nSitemap: {HOME}/sitemap.xml\n"
    project.write(built() | {sitemap: document("/tea", "/old", "/cart", "/live"), robots: lines})
    assert [each["path"] for each in project.check().report["files"]] == [sitemap]
    project.run("--init")
    assert "\ncheck-pages: true\n" in project.read(CONFIG).decode()
    assert project.check().findings == [f"{sitemap}:4 page-redirect", f"{sitemap}:5 robots-blocked"]


def test_the_copy_that_an_export_leaves_is_not_searched(project):
    files = dict.fromkeys([f"{PAGES}/sitemap.xml.body", "out/sitemap.xml"], document("/tea"))
    run = project.check(built() | files | {".next/export-detail.json": "{}"})
    assert [each["path"] for each in run.report["files"]] == ["out/sitemap.xml"]
