"""The sitemap that `--sync` writes for a site that has none."""

import os

import pytest
from documents import BUILT, HOME, MIRRORED, ROOTED, document, html
from syncing import HIDDEN, SITEMAP, linking, locs, site, snapshot, steps, sync, text_of

PAGES = site("", "/a/b/ /orphan/", {"/": linking("a/", "c/"), "/a/": linking("b/"), "/c/": HIDDEN})


@pytest.mark.parametrize("config", [BUILT, ROOTED])
def test_it_lists_the_home_page_and_what_that_leads_to(project, config):
    run = sync(project, PAGES, config=config)
    assert text_of() == document("/", "/a/", "/a/b/").replace("<url>", "  <url>")
    assert (run.status, run.findings) == (0, [])
    assert steps(run) == [
        "created sitemap.xml",
        *(f"added {path} linked-page-unlisted" for path in ("/", "/a/", "/a/b/")),
    ]


@pytest.mark.parametrize(
    ("config", "listed"),
    [
        (BUILT + "rules: {page-unlisted: warning}", "/ /a/ /a/b/ /orphan/"),
        (BUILT + "ignore: [{urls: /a/b/, rules: [linked-page-unlisted]}]", "/ /a/"),
        (BUILT.replace(HOME, f"{HOME}/shop/"), "/shop/ /shop/a/ /shop/a/b/"),
    ],
)
def test_it_follows_the_config(project, config, listed):
    sync(project, PAGES, config=config)
    assert locs() == listed


def test_it_has_dates_under_lastmod_stale(project, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-03-04T12:00:00+05:00")
    project.commit(site(""))
    sync(project, {}, config=BUILT + "rules: {lastmod-stale: warning}")
    assert f"<loc>{HOME}/</loc><lastmod>2026-03-04T12:00:00+05:00</lastmod>" in text_of()


@pytest.mark.parametrize(
    ("files", "config"),
    [
        ({"sitemap-pages.xml": document("/")}, BUILT),
        ({"all.xml": document("/"), "robots.txt": f"Sitemap: {HOME}/all.xml"}, BUILT),
        ({"sitemap.xml": "---\n---\n"}, BUILT),
        ({}, BUILT + "exclude: [public/sitemap.xml]"),
        ({}, MIRRORED),
    ],
)
def test_none_is_written_beside_another_or_without_leave(project, files, config):
    project.write(site("", files=files), config)
    before = snapshot()
    project.run("--sync")
    assert snapshot() == before


@pytest.mark.parametrize(
    ("files", "config", "words"),
    [
        ({"public/a.html": html()}, BUILT, "has no home page that is fit to list"),
        ({"public/index.html": HIDDEN}, BUILT, "has no home page that is fit to list"),
        (PAGES, "site-root: public", "needs primary-mirror"),
    ],
)
def test_it_says_why_it_cannot_write_one(project, files, config, words):
    project.write(files, config)
    run = project.run("--sync")
    assert (run.status, words in run.err, os.path.exists(SITEMAP)) == (2, True, False)


def test_a_check_that_finds_no_sitemap_mentions_it(project):
    project.write(PAGES, BUILT)
    assert project.run().err.endswith("If nothing writes one, --sync can, from the site's pages.\n")
