"""What the reports say that `--sync` did, or would do."""

from pathlib import Path

import pytest
from documents import BUILT, HOME, MIRRORED, ROOTED, document, html, index

SITEMAP = "public/sitemap.xml"
SITE = {
    SITEMAP: document("/", "/gone/", "/old/", "/sale/"),
    "public/index.html": html('<a href="/tea/">Tea</a>'),
    "public/new/index.html": html(),
    "public/tea/index.html": html(),
    "public/_redirects": "/old/ /new/ 301\n/sale/ /new/ 302\n",
}
NETLIFY = BUILT + "host: netlify\n"


def test_it_prints_what_it_changed_and_what_it_left(project):
    project.write(SITE, NETLIFY)
    run = project.run("--sync")
    assert run.out.split("\n\n")[1].splitlines()[:10] == [
        f"Replaced 1 URL in {SITEMAP}:",
        f"    {HOME}/old/ -> {HOME}/new/ (page-redirect)",
        f"Dropped 1 URL from {SITEMAP}:",
        f"    {HOME}/gone/ (page-missing)",
        f"Added 1 URL to {SITEMAP}:",
        f"    {HOME}/tea/ (linked-page-unlisted)",
        f"Made no change for 1 URL in {SITEMAP}. The redirect is temporary.",
        f"    {HOME}/sale/ (page-redirect)",
        "1 sitemap, 4 URLs: 1 error, 0 warnings.",
        "Pages: 4 of 4 checked.",
    ]


def test_the_manual_shows_real_output(project):
    manual = (Path(__file__).parents[2] / "docs/syncing.md").read_text("utf-8")
    robots = {"public/robots.txt": f"Sitemap: {HOME}/sitemap.xml\n"}
    project.write(SITE | robots | {SITEMAP: document("/", "/gone/", "/old/")}, NETLIFY)
    assert f"$ sitemap-guard --sync\n{project.run('--sync').out}```" in manual


def test_a_diff_fails_the_run_even_if_it_mends_only_a_warning(project):
    project.write({SITEMAP: document("/", "/")}, ROOTED)
    runs = [project.run("--sync", *more) for more in (["--diff"], [], ["--diff"])]
    assert [each.status for each in runs] == [1, 0, 0]


def test_the_diff_gives_what_a_run_writes(project):
    project.commit(SITE, NETLIFY)
    shown = project.run("--sync", "--diff", "--format=json")
    project.run("--sync")
    written = project.read(SITEMAP)
    project.git("checkout", ".")
    project.write({"sync.diff": shown.err})
    project.git("apply", "--unidiff-zero", "sync.diff")
    assert (shown.status, project.read(SITEMAP)) == (1, written)


def test_a_diff_of_a_first_sitemap_fails_the_run(project):
    project.write({"public/index.html": html()}, BUILT)
    run = project.run("--sync", "--diff")
    assert run.out.startswith(f"--- /dev/null\n+++ b/{SITEMAP}\n@@ -0,0 +1,4 @@\n+<?xml")
    assert (run.status, f"Would write {SITEMAP}.\n" in run.out) == (1, True)


def test_a_long_list_is_cut(project):
    project.write({SITEMAP: document(*["/"] * 26)}, ROOTED)
    lines = project.run("--sync").out.splitlines()
    assert lines[0] == f"Dropped 25 URLs from {SITEMAP}:"
    assert lines[21] == "    ... and 5 more, which the JSON report lists"


def test_a_plain_check_says_what_it_may_mend(project):
    project.write(SITE, NETLIFY)
    assert "3 errors, 1 warning. 4 may be mended with --sync.\n" in project.run().out


@pytest.mark.parametrize(
    ("address", "config", "offer"),
    [
        ("http://localhost:4000/", "", ""),
        ("http://localhost:4000/", MIRRORED, " 1 may be mended with --sync."),
        ("https://other.uz/", MIRRORED, ""),
    ],
)
def test_it_is_offered_only_with_a_url_to_write(project, address, config, offer):
    project.write({SITEMAP: document(address)}, config)
    assert f"1 error, 0 warnings.{offer}\n" in project.run().out


def test_it_is_not_offered_for_an_indexs_entries(project):
    project.write({SITEMAP: index("/a.xml")}, BUILT)
    assert "1 error, 0 warnings.\n" in project.run().out


def test_it_cannot_go_with_an_update_of_the_baseline(project):
    assert "cannot go with --sync" in project.run("--sync", "--update-baseline").err
