import os

import pytest
from documents import BUILT, HOME, MIRRORED, document, index, packed


def pages(start, stop):
    return document(*(f"/p{n}/" for n in range(start, stop)))


def test_against_a_revision_however_the_site_is_split(project):
    project.commit(
        {"web/sitemap.xml": index("/all.xml.gz"), "web/all.xml.gz": packed(pages(0, 100))}
    )
    files = {
        "web/sitemap.xml": index("/a.xml", "/b.xml"),
        "web/a.xml": pages(2, 50),
        "web/b.xml": pages(50, 101),
    }
    project.write(files)
    os.chdir("web")
    for named in ([], ["sitemap.xml"], ["a.xml"]):
        run = project.check(None, "--compare=HEAD", *named)
        assert run.findings == []
        assert run.report["change"] == {
            "against": "HEAD",
            "before": 100,
            "added": 1,
            "removed": 2,
            "added_examples": [f"{HOME}/p100/"],
            "removed_examples": [f"{HOME}/p0/", f"{HOME}/p1/"],
        }


@pytest.mark.parametrize(
    ("before", "after", "config", "expected"),
    [
        (100, 80, "", []),
        (100, 79, "", ["1 urls-dropped"]),
        (10, 1, "", []),
        (100, 50, "max-drop: 50%", []),
    ],
)
def test_how_many_may_go(project, before, after, config, expected):
    project.commit(pages(0, before))
    assert project.check(pages(0, after), "--compare=HEAD", config=config).findings == expected


def test_a_small_site_is_not_hidden_by_a_large_one(project):
    project.commit({"a/sitemap.xml": pages(0, 300), "b/sitemap.xml": pages(1000, 1020)})
    run = project.check({"b/sitemap.xml": pages(1000, 1005)}, "--compare=HEAD")
    assert run.findings == ["b/sitemap.xml:1 urls-dropped"]


@pytest.mark.parametrize("earlier", ["old", "old/public", "old/public/sitemap.xml"])
def test_against_a_folder(project, earlier):
    files = {"old/public/sitemap.xml": pages(0, 30), "public/sitemap.xml": pages(0, 10)}
    assert project.check(files, "public", "--compare", earlier).findings == [
        "public/sitemap.xml:1 urls-dropped"
    ]


def test_a_search_leaves_the_earlier_folder_out(project):
    files = {"old/sitemap.xml": pages(0, 30), "sitemap.xml": pages(0, 10)}
    assert project.check(files, "--compare=old").findings == ["1 urls-dropped"]


def test_against_the_live_site(project, server):
    server.routes = {
        "/sitemap.xml": index("/a.xml"),
        "/a.xml": document("/a b/", *(f"/{n}/" for n in range(20))),
    }
    options = ["--compare", f"{server.url}/sitemap.xml", "--new-only"]
    assert project.check(document("/a b/"), *options, config=MIRRORED).findings == [
        "1 urls-dropped"
    ]


def test_a_live_site_that_fails_is_no_pass(project, server):
    server.routes = {"/sitemap.xml": index("/a.xml"), "/a.xml": (403, {}, "")}
    run = project.check(pages(0, 1), "--compare", f"{server.url}/sitemap.xml", config=MIRRORED)
    assert (run.status, "a.xml answers 403" in run.err) == (2, True)


def test_an_earlier_state_without_a_sitemap(project, server):
    project.commit({"README": ""})
    server.routes["/app.xml"] = "<!doctype html>"
    for earlier in ("HEAD", f"{server.url}/sitemap.xml", f"{server.url}/app.xml"):
        run = project.check(pages(0, 3), "--compare", earlier, "--new-only")
        assert (run.status, run.report["notes"]) == (
            0,
            [f"{earlier} has no sitemap to compare with."],
        )


def test_before_the_first_commit(project):
    assert project.check(pages(0, 3), "--compare=HEAD").report["change"]["added"] == 3


def test_a_shallow_clone_says_how_to_fetch(project):
    project.commit(pages(0, 1))
    project.commit(pages(0, 2))
    project.git("clone", "--depth=1", project.path.as_uri(), "../clone")
    os.chdir("../clone")
    run = project.run("--compare=HEAD~1")
    assert (run.status, "git fetch --unshallow" in run.err) == (2, True)


def test_a_revision_is_never_an_option_for_git(project):
    project.commit(pages(0, 1))
    assert project.run("--compare=--output=x").status == 2
    assert sorted(os.listdir()) == [".git", "sitemap.xml"]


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


@pytest.mark.parametrize("copy", ["backup/sitemap.xml", "sitemap.xml.gz"])
def test_a_copy_does_not_hide_a_loss(project, copy):
    project.commit({"sitemap.xml": pages(0, 30), copy: packed(pages(0, 30))})
    options = ["--compare=HEAD", "--rule=gzip-name=off", "--rule=gzip-twin=off"]
    assert project.check(pages(0, 3), *options).findings == ["1 urls-dropped"]


def test_nor_does_a_child_that_the_index_has_lost(project):
    children = {"sitemap-a.xml": pages(0, 30), "sitemap-b.xml": pages(30, 60)}
    project.commit(children | {"sitemap.xml": index("/sitemap-a.xml", "/sitemap-b.xml")})
    assert project.check(index("/sitemap-a.xml"), "--compare=HEAD").findings == ["1 urls-dropped"]


@pytest.mark.parametrize("named", [[], ["sitemap.xml"]])
def test_against_a_file_in_the_same_folder(project, named):
    files = {"sitemap-old.xml": pages(0, 30), "sitemap.xml": pages(0, 3)}
    assert project.check(files, "--compare=sitemap-old.xml", *named).findings == ["1 urls-dropped"]


@pytest.mark.parametrize(
    ("after", "rule"),
    [("", "file-empty"), (pages(0, 30).replace("https:", "http:"), "mirror-mismatch")],
    ids=["empty", "http"],
)
def test_another_fault_is_not_also_a_loss(project, after, rule):
    project.commit(pages(0, 30), MIRRORED)
    assert set(project.check(after, "--compare=HEAD").each("rule")) == {rule}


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


@pytest.mark.parametrize(
    ("name", "content"), [("report.json", "{}"), ("a.txt", "Notes"), ("a.xml", "<a/>"), ("a", "")]
)
def test_a_file_that_is_no_sitemap_is_no_earlier_state(project, name, content):
    run = project.check({name: content, "sitemap.xml": pages(0, 1)}, "--compare", name)
    assert (run.status, run.err) == (2, f"sitemap-guard: --compare: {name} is not a sitemap\n")
