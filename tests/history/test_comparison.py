import os
import re
import signal

import pytest
from documents import HOME, MIRRORED, document, index, packed
from hypothesis import given, settings
from hypothesis import strategies as st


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
            "added_urls": [f"{HOME}/p100/"],
            "removed_urls": [f"{HOME}/p0/", f"{HOME}/p1/"],
            "unread": 0,
        }


def addresses(*ranges):
    return [f"{HOME}/p{n}/" for each in ranges for n in each]


def test_the_lists_are_whole_and_the_examples_come_from_every_file(project):
    starts = {"a.xml": 0, "b.xml": 200, "c.xml": 400, "d.xml": 600}
    project.write(index(*(f"/{name}" for name in starts)))
    project.commit({name: pages(n, n + 200) for name, n in starts.items()})
    project.write({name: pages(n, n + 180) for name, n in starts.items()})
    removed = project.check(None, "--compare=HEAD").report["change"]["removed_urls"]
    assert removed == addresses(*(range(n + 180, n + 200) for n in starts.values()))
    shown = re.findall(r"(?m)^    - (.*)", project.run("--compare=HEAD").out)
    assert shown == addresses([180, 380, 580, 780, 181, 381, 581, 781, 182, 382])
    page = project.run("--compare=HEAD", "--format=html").out
    assert [each for each in removed if each.removeprefix(HOME) not in page] == []


@given(st.lists(st.lists(st.integers(0, 30), min_size=1), min_size=4, max_size=4))
@settings(max_examples=25)
def test_the_lists_are_the_differences_of_the_sets(project, monkeypatch, files):
    monkeypatch.setattr("sitemap_guard.history.url_set._BLOCK", 4)
    names = [f"{state}/sitemap-{n}.xml" for state in ("old", "new") for n in (1, 2)]
    project.write(
        {name: document(*addresses(each)) for name, each in zip(names, files, strict=True)}
    )
    change = project.check(None, "new", "--compare=old").report["change"]
    then, now = (dict.fromkeys(addresses(*each)) for each in (files[:2], files[2:]))
    added, removed = [x for x in now if x not in then], [x for x in then if x not in now]
    assert (change["added"], change["added_urls"]) == (len(added), added)
    assert (change["removed"], change["removed_urls"]) == (len(removed), removed)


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
    assert (run.status, "a.xml: The server answers 403" in run.err) == (2, True)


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


@pytest.mark.parametrize(
    ("name", "content"),
    [("report.json", "{}"), ("a.txt", "Notes"), ("a.xml", "<a/>"), ("a.xml", "")],
)
def test_a_file_that_is_no_sitemap_is_no_earlier_state(project, name, content):
    run = project.check({name: content, "sitemap.xml": pages(0, 1)}, "--compare", name)
    assert (run.status, run.err) == (
        2,
        f"sitemap-guard: --compare: {name} is neither a sitemap nor a list of URLs\n",
    )


def test_a_renamed_folder_loses_only_what_no_site_lists(project):
    project.commit({"a/sitemap.xml": pages(0, 30), "b/old/sitemap.xml": pages(100, 160)})
    os.remove("b/old/sitemap.xml")
    files = {"a/sitemap.xml": pages(0, 110), "b/new/sitemap.xml": pages(110, 120)}
    run = project.check(files, "--compare=HEAD")
    assert run.findings == ["b/new/sitemap.xml:1 urls-dropped"]
    assert run.report["change"]["removed"] == 40


@pytest.mark.parametrize("ending", ["", ".html", "/index.html"])
def test_a_page_whose_ending_changed_is_not_dropped(project, ending):
    project.commit(pages(0, 40))
    run = project.check(document(*(f"/p{n}{ending}" for n in range(40))), "--compare=HEAD")
    assert (run.findings, run.report["change"]["removed"]) == ([], 40)
    run = project.check(document(*(f"/p{n}{ending}" for n in range(30))), "--compare=HEAD")
    assert run.each("message") == [
        f"10 of the 40 URLs in HEAD are gone (25%; max-drop is 20%), such as {HOME}/p30/"
    ]


def test_changed_endings_on_one_site_do_not_fail_another(project):
    twice = [f"/p{n}{ending}" for n in range(40) for ending in ("/", ".html")]
    others = [f"/q{n}/" for n in range(15)]
    project.commit({"a/sitemap.xml": pages(0, 40), "b/sitemap.xml": document(*twice, *others)})
    files = {"a/sitemap.xml": pages(0, 40).replace("/</", "</"), "b/sitemap.xml": document(*twice)}
    assert project.check(files, "--compare=HEAD").findings == []


def test_earlier_urls_on_another_host_are_said_to_be_unchecked(project):
    project.commit(pages(0, 20).replace(HOME, "https://www.example.uz"))
    run = project.check(pages(0, 2), "--compare=HEAD", config=MIRRORED)
    assert (run.findings, run.report["not_checked"][1]) == (
        [],
        "20 of the earlier URLs were not compared, for being invalid or off the mirror.",
    )


@pytest.mark.parametrize(
    ("function", "findings", "message"),
    [
        ("history.comparison.compare", 1, "interrupted. The files were checked, but not compared."),
        ("engine.files.check_file", 0, "interrupted"),
    ],
)
def test_an_interrupt(project, monkeypatch, function, findings, message):
    project.commit(document("/a b/"))
    monkeypatch.setattr(f"sitemap_guard.{function}", lambda *_: signal.raise_signal(signal.SIGINT))
    run = project.run("--compare=HEAD")
    assert (run.status, run.out.count("error["), run.err) == (
        2,
        findings,
        f"sitemap-guard: {message}\n",
    )


@pytest.mark.parametrize("faulty", ["//{}%20a/", "/{}%2520a/", "/{}%20a/#b", "/{}%20a/?utm_id=1"])
def test_nor_is_one_whose_url_was_mended(project, faulty):
    project.commit(document(*map(faulty.format, range(20))))
    assert (
        project.check(document(*(f"/{n}%20a/" for n in range(20))), "--compare=HEAD").findings == []
    )


def cut_short(text, at):
    return text[: text.index(f"/p{at}/")]


@pytest.mark.parametrize(
    ("files", "removed", "left_out"),
    [
        ({"a.xml": pages(5, 30), "b.xml": cut_short(pages(30, 60), 40)}, range(5), 20),
        ({"a.xml": pages(0, 20), "b.xml": cut_short(pages(20, 60), 25)}, [], 35),
        ({"a.xml": pages(0, 9), "c.xml": "", "sitemap.xml": index("/a.xml", "/c.xml")}, [], 51),
        ({"sitemap.xml": index("/a.xml", "/b.xml").partition("/b.xml")[0]}, [], 30),
    ],
    ids=["another file", "shifted into it", "split into it", "the index"],
)
def test_no_url_is_removed_that_may_lie_in_an_unread_part(project, files, removed, left_out):
    children = {"a.xml": pages(0, 30), "b.xml": pages(30, 60)}
    project.commit(children | {"sitemap.xml": index("/a.xml", "/b.xml")})
    run = project.check(files, "--compare=HEAD")
    change = run.report["change"]
    assert (change["removed"], change["removed_urls"]) == (len(removed), addresses(removed))
    assert set(run.each("rule")) <= {"xml-syntax", "file-empty"}
    assert (
        run.report["not_checked"].count(
            f"{left_out} of the earlier URLs were not compared, "
            "because they may lie in a part of a sitemap that was not read."
        )
        == 1
    )


@pytest.mark.parametrize(
    ("rule", "removed", "unread"),
    [("/b.xml https://api.example.uz/b.xml 200", 0, 3), ("/old/ /p1/ 301", 3, 0)],
)
def test_a_child_that_only_the_host_has_loses_no_url(project, rule, removed, unread):
    children = {"a.xml": pages(0, 30), "b.xml": pages(30, 33), "_redirects": rule}
    project.commit(children | {"sitemap.xml": index("/a.xml", "/b.xml")})
    os.remove("b.xml")
    options = ["--site-root=.", "--host=netlify", f"--primary-mirror={HOME}", "--compare=HEAD"]
    change = project.check(None, "--check-pages", *options).report["change"]
    assert (change["removed"], change["unread"]) == (removed, unread)
