"""Whole runs on sites whose host may run code, or whose folder is not the published one."""

import pytest
from documents import BUILT, HOME, ROOTED, document, html

from sitemap_guard.pages.folder import Folder, WebRoot
from sitemap_guard.sites.deployments import built_site

NOINDEX = html("<meta name=robots content=noindex>")
SITE = {
    "public/sitemap.xml": document("/", "/a/", "/gone/"),
    "public/index.html": html(),
    "public/a/index.html": NOINDEX,
}
CODE = [
    {"netlify.toml": '[[edge_functions]]\npath = "/*"\nfunction = "csp"'},
    {"netlify.toml": "", "package.json": '{"dependencies": {"@astrojs/netlify": "6"}}'},
    {"vercel.json": '{"cleanUrls": true,}'},
    {"public/_worker.js": ""},
]


@pytest.mark.parametrize("files", [*CODE, {"public/index.php": ""}])
def test_a_file_behind_code_is_checked(project, files):
    run = project.check(SITE | files, config=BUILT)
    assert run.findings == ["public/sitemap.xml:4 page-noindex"]
    assert run.report["pages"]["checked"] == 2


@pytest.mark.parametrize(("files", "expected"), [({}, False), *((each, True) for each in CODE)])
def test_the_response_says_whether_code_may_answer_first(project, files, expected):
    project.commit(SITE | files)
    site = built_site(WebRoot(f"{HOME}/", Folder(str(project.path / "public"))), "auto", True)
    response = site.get(f"{HOME}/")
    assert (response.status, response.code_may_answer_first) == (200, expected)


@pytest.mark.parametrize("start", ["---\n---\n", "\ufeff---\r\na: 1\r\n---\r\n", "<?php ?>"])
def test_a_template_is_not_read(project, start):
    files = {"public/sitemap.xml": document("/", "/a/"), "public/a/index.html": start + NOINDEX}
    run = project.check(SITE | files, config=BUILT)
    assert (run.findings, run.report["pages"]["checked"]) == ([], 1)


def test_the_hosts_rules_reach_vites_public_folder(project):
    rule = '[[redirects]]\nfrom = "/gone/*"\nto = "/"\nforce = true'
    files = {"vite.config.js": "", "netlify.toml": f'build.publish = "dist"\n{rule}'}
    run = project.check(files | {"public/sitemap.xml": document("/", "/gone/")}, config=ROOTED)
    assert run.findings == ["public/sitemap.xml:4 page-redirect"]


def test_cloudflare_pages_would_send_the_home_page_for_a_missing_one(project):
    files = SITE | {"public/a/index.html": html()}
    run = project.check(files, "--host=cloudflare-pages", config=BUILT)
    message = "Cloudflare Pages would send the home page: public has no page for this URL"
    assert run.each("rule", "message") == [("page-missing", message)]
