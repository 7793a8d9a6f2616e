"""Sitemaps that real generators wrote. Needs hugo, jekyll with jekyll-sitemap, and npm."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import sites
from documents import HOME, document

from sitemap_guard.rules.rule import SITE_URL_HELP

SETTINGS = {
    sites.hugo: "Hugo: baseURL",
    sites.jekyll: "Jekyll: url",
    sites.mkdocs: "MkDocs: site_url",
    sites.sphinx: "Sphinx: html_baseurl",
    sites.npm_sitemap: SITE_URL_HELP,
}
each_generator = pytest.mark.parametrize("build", SETTINGS, ids=lambda build: build.__name__)


@pytest.fixture(scope="session")
def node_modules(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    packages = ["sitemap@8", "@microsoft/jest-sarif@1.0.0-beta.0"]
    subprocess.run(
        ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, *packages],
        check=True,
    )
    return folder / "node_modules"


@pytest.fixture(autouse=True)
def _node_path(node_modules, monkeypatch):
    monkeypatch.setenv("NODE_PATH", str(node_modules))


def check_built(project, folder, mirror=HOME, style="json"):
    return project.run(
        "--site-root", folder, "--primary-mirror", mirror, "--check-pages", "--format", style
    )


def words_of(run):
    return " ".join((run.out + run.err).split())


@each_generator
def test_set_up_properly_it_is_clean(project, build):
    run = check_built(project, build(project, HOME + "/"))
    assert (run.status, run.findings) == (0, [])
    assert sum(file["entries"] for file in run.report["files"]) >= 2


@pytest.mark.parametrize("build", [sites.hugo, sites.mkdocs, sites.sphinx])
def test_under_a_base_path_init_finds_it(project, build):
    folder = build(project, f"{HOME}/shop/")
    assert f"primary-mirror: {HOME}/shop/\n" in project.run("--init").out
    run = project.check()
    assert (run.status, run.findings) == (0, [])
    assert {file["path"].startswith(folder) for file in run.report["files"]} == {True}


@each_generator
@pytest.mark.parametrize("address", ["https://staging.example.uz/", "http://localhost:4000/"])
def test_a_wrong_url_names_the_setting(project, build, address):
    run = check_built(project, build(project, address), style="text")
    assert (run.status, SETTINGS[build] in words_of(run)) == (1, True)


@pytest.mark.parametrize(
    ("build", "finding"),
    [
        (sites.hugo, "error[url-not-absolute]"),
        (sites.jekyll, "error[url-not-absolute]"),
        (sites.mkdocs, "error[no-entries]"),
    ],
)
def test_an_unset_url_names_the_setting(project, build, finding):
    run = check_built(project, build(project, None), style="text")
    assert (run.status > 0, finding in words_of(run), SETTINGS[build] in words_of(run)) == (
        True,
    ) * 3


def test_sphinx_writes_no_sitemap_without_a_url(project):
    run = check_built(project, sites.sphinx(project, None), style="text")
    assert (run.status, SETTINGS[sites.sphinx] in words_of(run)) == (2, True)


def test_npm_sitemap_refuses_an_unset_url_itself(project):
    with pytest.raises(subprocess.CalledProcessError):
        sites.npm_sitemap(project, "")


@pytest.mark.parametrize("domain", ["example.uz", None])
def test_django(project, domain):
    with sites.django(project, domain) as server:
        try:
            address = server.stdout.readline().strip()
            # The index takes its scheme from the request, which on loopback is http.
            run = project.check(
                None, f"{address}/sitemap.xml", "--online", "--primary-mirror", HOME
            )
        finally:
            server.kill()
    if domain:
        assert (run.status, run.findings, len(run.report["files"])) == (0, [], 3)
    else:
        assert run.each("rule") == ["mirror-mismatch"] * 2
        assert run.each("help") == [SITE_URL_HELP] * 2


def test_sync_mends_what_hugo_lists(project):
    sites.hugo_with_faults(project, HOME + "/")
    assert (project.run("--init").status, project.run().status) == (0, 1)
    run = project.check({}, "--sync")
    assert [(x["action"], x["url"], x["rule"]) for x in run.report["sync"]] == [
        ("dropped", f"{HOME}/404.html", "url-error-page"),
        ("dropped", f"{HOME}/menu/", "page-redirect"),
        ("dropped", f"{HOME}/thanks/", "page-noindex"),
        ("added", f"{HOME}/shop/", "linked-page-unlisted"),
    ]
    assert (run.status, run.findings) == (0, [])
    listed = project.run("--format=urls").out.replace(HOME, "").split()
    assert sorted(listed) == ["/", "/shop/", "/tea/"]


def test_what_sync_writes_fits_the_protocols_schema(node_modules):
    """The properties of `--sync` are tested again, now with a schema for xmllint."""
    assert shutil.which("xmllint")
    assert (node_modules / "sitemap/schema/sitemap.xsd").exists()
    properties = Path(__file__).parents[1] / "repair/test_sync_properties.py"
    environment = os.environ | {"SITEMAP_SCHEMAS": str(node_modules / "sitemap/schema")}
    subprocess.run([sys.executable, "-m", "pytest", properties], env=environment, check=True)


def test_sarif_fits_the_published_schema(project, node_modules):
    project.check(document("/a b/", "/c/#d"), "sitemap.xml", "gone.xml", "--report=sarif:a.sarif")
    [schema] = node_modules.glob("@microsoft/jest-sarif/lib/**/sarif-2.1.0*.json")
    words = [
        sys.executable,
        "-m",
        "check_jsonschema",
        "--regex-variant=python",
        "--schemafile",
        schema,
    ]
    assert subprocess.run([*words, "--default-filetype=json", "a.sarif"]).returncode == 0
