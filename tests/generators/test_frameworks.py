"""The README's two commands, on what JavaScript frameworks build. Needs Node.js 20.19 or later."""

import os
import shutil
import subprocess
from pathlib import Path

import frameworks
import pytest
from documents import CONFIG, HOME

PACKAGES = Path(__file__).parent / "packages"
STAGING = "https://staging.example.uz"
QUIET = {
    "ASTRO_TELEMETRY_DISABLED": "1",
    "CI": "1",
    "NEXT_TELEMETRY_DISABLED": "1",
    "NO_UPDATE_NOTIFIER": "1",
    "NUXT_TELEMETRY_DISABLED": "1",
}
# For each site, the causes of the noindex, of the redirect and of a wrong URL. A noindex has none
# unless a rule or the page's own source file says the word.
CAUSES = {
    "astro": ("src/pages/draft.astro:4", "public/_redirects:2", "astro.config.mjs:5"),
    "docusaurus": ("static/_headers:2", "static/_redirects:2", "docusaurus.config.js:3"),
    "eleventy": (None, "netlify.toml:5", "src/_data/site.json:2"),
    "next_export": (None, "public/_redirects:2", "app/sitemap.ts:4"),
    "next_server": (None, "next.config.js:2", "app/sitemap.ts:4"),
    "next_sitemap_export": (None, "public/_redirects:2", "next-sitemap.config.js:2"),
    "next_sitemap_server": (None, "next.config.js:2", "next-sitemap.config.js:2"),
    "nuxt": ("firebase.json:5", "firebase.json:4", "nuxt.config.ts:3"),
    "vitepress": ("docs/draft.md:2", "vercel.json:4", "docs/.vitepress/config.mts:4"),
}


@pytest.fixture(params=CAUSES)
def site(request, project):
    """A repository with the site's sources committed and its packages installed."""
    framework = getattr(frameworks, request.param.upper())
    shutil.copytree(PACKAGES / framework.packages, project.path, dirs_exist_ok=True)
    project.commit(framework.files)
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", "--silent"]
    subprocess.run(["npm", "ci", *options], check=True)
    yield framework, CAUSES[request.param]
    shutil.rmtree(project.path / "node_modules")


def build(framework):
    search = os.path.abspath("node_modules/.bin") + os.pathsep + os.environ["PATH"]
    for command in framework.commands:
        subprocess.run(command.split(), env=os.environ | QUIET | {"PATH": search}, check=True)


def causes_in(run):
    return [each and f"{each['path']}:{each['line']}" for each in run.each("cause")]


def test_it_finds_the_build_and_only_the_planted_faults(project, site):
    framework, (noindex, redirect, setting) = site
    build(framework)
    assert project.run("--init").status == 0
    config = project.read(CONFIG).decode().split("\n")
    assert {f"primary-mirror: {HOME}", f"site-root: {framework.root}"} < set(config)

    run = project.check()
    addresses = [each.removesuffix("/") for each in run.each("found")]
    assert sorted(zip(run.each("rule"), addresses, causes_in(run), strict=True)) == [
        ("page-noindex", f"{HOME}/draft", noindex),
        ("page-redirect", f"{HOME}/old", redirect),
    ]
    assert (run.status, run.report["not_checked"]) == (1, [])

    path = setting.partition(":")[0]
    project.commit({path: framework.files[path].replace(HOME, STAGING)})
    build(framework)
    run = project.check()
    assert set(zip(run.each("rule"), causes_in(run), strict=True)) == {("mirror-mismatch", setting)}
    assert run.status == 1


@pytest.mark.parametrize("site", ["astro"], indirect=True)
def test_sync_after_the_build_drops_only_the_planted_faults(project, site):
    build(site[0])
    assert project.run("--init").status == 0
    listed = set(project.run("--format=urls").out.split())
    run = project.check({}, "--sync")
    assert (run.status, run.findings) == (0, [])
    assert listed ^ set(project.run("--format=urls").out.split()) == {
        f"{HOME}/draft/",
        f"{HOME}/old/",
    }


@pytest.mark.parametrize("site", ["next_sitemap_export"], indirect=True)
def test_next_sitemap_without_its_folder_misses_the_export(project, site):
    framework, _ = site
    config = "next-sitemap.config.js"
    project.commit({config: framework.files[config].replace('outDir: "out",', "")})
    build(framework)
    assert project.run("--init").status == 0
    run = project.check()
    assert list(zip(run.each("rule"), causes_in(run), strict=True)) == [
        ("page-redirect", "public/_redirects:2"),  # the planted redirect
        ("sitemap-unreachable", f"{config}:1"),
    ]
