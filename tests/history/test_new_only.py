"""Old findings are left out, and never cover a new one."""

import os

import pytest
from documents import BUILT, HOME, document


def pages(start, stop):
    return document(*(f"/p{n}/" for n in range(start, stop)))


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_new_only_drops_every_old_finding(project, jobs):
    old = [f"/{n} p/" for n in range(20)]
    files = {
        "public/sitemap.xml": "\n" + document(*old),
        "public/robots.txt": "",
        "public/0 p/index.html": "",
    }
    project.commit(files | {"public/sitemap-b.xml": document("/b/")}, BUILT)
    os.remove("public/0 p/index.html")
    changed = {"public/sitemap.xml": "\n" + document("/0 p/?a&b", *old)}
    run = project.check(changed, "--compare=HEAD", "--new-only", "--jobs", jobs, "--max-per-rule=5")
    assert run.each("rule", "line") == [
        ("page-missing", 4),
        ("url-unencoded", 4),
        ("xml-bare-ampersand", 4),
        ("page-missing", 5),
    ]
    assert run.report["counts"]["errors"] == 4


NEW_ONLY = ("--compare=HEAD", "--new-only")


@pytest.mark.parametrize(
    ("fault", "rule"), [("<url><loc/></url>", "loc-missing"), ("/a/", "url-duplicate")]
)
def test_an_old_finding_covers_only_one_new_one(project, fault, rule):
    project.commit(document("/a/", fault))
    assert project.check(None, *NEW_ONLY).findings == []
    assert project.check(document("/a/", *[fault] * 3), *NEW_ONLY).findings == [
        f"5 {rule}",
        f"6 {rule}",
    ]


def test_nor_a_copy_of_itself_in_another_file(project):
    project.commit(document("/a b/"))
    run = project.check({"sitemap2.xml": document("/a b/")}, *NEW_ONLY, "--jobs=2")
    assert run.findings == ["sitemap2.xml:3 url-unencoded"]


@pytest.mark.parametrize(
    ("content", "rule"),
    [(pages(0, 3) + "junk", "xml-syntax"), ("", "file-empty"), ("<html>", "root-element")],
)
def test_a_fault_that_loses_urls_is_never_old(project, content, rule):
    project.commit(content)
    assert project.check(None, *NEW_ONLY).each("rule") == [rule]


@pytest.mark.parametrize(
    ("ignored", "tracked", "expected"),
    [
        ("", {"public/index.html": ""}, []),
        ("", {}, ["page-missing"]),
        ("*.html", {}, ["page-missing"]),
        ("public/blog/", {"public/index.html": ""}, ["page-missing"]),
    ],
)
def test_a_page_was_missing_only_if_git_could_have_held_it(project, ignored, tracked, expected):
    files = {".gitignore": ignored, "public/sitemap.xml": document("/blog/a/")}
    project.commit(files | tracked, BUILT)
    assert project.check(None, *NEW_ONLY).each("rule") == expected


def test_nor_was_it_in_a_folder_that_holds_only_the_sitemap(project):
    files = dict.fromkeys(["old/sitemap.xml", "public/sitemap.xml"], document("/a/"))
    run = project.check(files, "--compare=old", "--new-only", config=BUILT)
    assert run.each("rule") == ["page-missing"]


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, []),
        ({"PRE_COMMIT_FROM_REF": "HEAD~1"}, ["4 url-unencoded"]),
        ({"PRE_COMMIT_REMOTE_NAME": "origin"}, ["3 url-unencoded", "4 url-unencoded"]),
    ],
)
def test_at_pre_push_head_means_the_state_before_the_push(
    project, monkeypatch, variables, expected
):
    project.commit(document("/a b/"))
    project.commit(document("/a b/", "/c d/"))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert project.check(None, *NEW_ONLY).findings == expected


def test_only_new_faults_are_repaired(project):
    project.commit(document("/a b/"))
    project.check(document("/a b/", "/c d/"), *NEW_ONLY, "--fix")
    assert project.read().decode() == document("/a b/", "/c%20d/")


def test_nor_was_an_ignored_page_below_a_base_path(project):
    files = {
        ".gitignore": "public/blog/",
        "public/index.html": "",
        "public/sitemap.xml": document("/docs/blog/a/"),
    }
    project.commit(files, BUILT.replace(HOME, f"{HOME}/docs/"))
    assert project.check(None, *NEW_ONLY).each("rule") == ["page-missing"]


def test_a_fault_of_the_live_file_is_old_in_the_built_one(project, server):
    server.routes["/sitemap.xml"] = document("/a/", "<url/>")
    files = {"public/sitemap.xml": document("/a/", "<url/>", "<url/>")}
    run = project.check(files, f"--compare={server.url}/sitemap.xml", "--new-only")
    assert run.findings == ["public/sitemap.xml:5 loc-missing"]
