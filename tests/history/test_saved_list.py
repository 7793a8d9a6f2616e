"""The `urls` format, and `--compare` on what it saves."""

import os
import signal

import pytest
from documents import HOME, MIRRORED, document, index, packed, posix_only

WEEKLY = ["--compare=last.txt", "--report=urls:last.txt"]


def paths(count):
    return [f"/p{n}/" for n in range(count)]


def saved(count):
    return "".join(f"{HOME}{path}\n" for path in paths(count))


def test_each_valid_url_is_written_once_and_on_one_line(project):
    project.write(
        {
            "sitemap.xml": index("/a.xml", "/b.xml"),
            "a.xml": document("/b/", "/чай/", "/b/", "/c?d=1&amp;e=2", "<loc>/relative</loc>"),
            "b.xml": document("/%D1%87%D0%B0%D0%B9/", "/a\nb", "/##[error]"),
        }
    )
    expected = ["/b/", "/чай/", "/c?d=1&e=2", "/a%0Ab", "/##%5Berror]"]
    run = project.run("--format=urls", "--report=urls:last.txt")
    assert (run.status, run.out.splitlines()) == (1, [HOME + each for each in expected])
    assert project.read("last.txt").decode() == run.out
    change = project.check(None, "--compare=last.txt").report["change"]
    assert (change["before"], change["added"], change["removed"]) == (5, 0, 0)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("urls", saved(30).rstrip()),
        ("urls.xml", saved(30)),
        ("sitemap-old.txt", saved(30) * 2),
        ("excluded/urls.txt", saved(30)),
        ("urls.txt.gz", packed(saved(30))),
        ("urls.csv", "\ufeffAddress\r\n" + saved(30).replace("\n", " \r\n\r\n")),
        ("urls.lst", f"# Last week\n{saved(30)}".encode("utf-16")),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_list_of_any_name_and_form(project, name, content):
    files = {name: content, "sitemap.xml": document(*paths(10))}
    run = project.check(files, "--compare", name, config="exclude: [excluded/**]")
    assert run.findings == ["1 urls-dropped"]
    assert run.report["change"]["removed_urls"] == saved(30).split()[10:]


def test_a_list_may_be_longer_than_a_sitemap(project):
    run = project.check({"last.txt": saved(120_000), "sitemap.xml": document("/p119999/")}, *WEEKLY)
    assert run.report["change"]["removed_urls"] == saved(119_999).split()
    assert project.read("last.txt").decode() == f"{HOME}/p119999/\n"


def test_each_site_in_a_list_answers_for_its_own_urls(project):
    other = document(*paths(20)).replace(HOME, "https://example.kz")
    project.check({"a/sitemap.xml": document(*paths(300)), "b/sitemap.xml": other}, *WEEKLY)
    fewer = document(*paths(5)).replace(HOME, "https://example.kz")
    run = project.check({"b/sitemap.xml": fewer}, *WEEKLY)
    assert run.findings == ["b/sitemap.xml:1 urls-dropped"]


def test_other_hosts_and_stray_lines_are_said_to_be_left_out(project):
    lines = f"{saved(2)}# A comment\n/relative\nhttps://example.kz/\n"
    files = {"last.txt": lines, "sitemap.xml": document(*paths(2))}
    report = project.check(files, *WEEKLY, config=MIRRORED).report
    assert (report["change"]["removed"], report["not_checked"][1]) == (
        0,
        "2 of the earlier URLs were not compared, for being invalid or off the mirror.",
    )


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({}, "last.txt does not exist yet, so nothing was compared."),
        ({"last.txt": ""}, "last.txt has no sitemap to compare with."),
    ],
)
def test_the_first_run_saves_the_list(project, files, note):
    run = project.check(files | {"sitemap.xml": document(*paths(3))}, *WEEKLY)
    assert (run.status, run.report["notes"]) == (0, [note])
    assert project.read("last.txt").decode() == saved(3)


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({"sitemap.xml": document(*paths(30))[:400]}, []),
        ({"sitemap.xml": "<html></html>"}, []),
        ({"sitemap.xml": document()}, []),
        ({"sitemap.xml": index("/a.xml", "/b.xml"), "a.xml": document("/p0/")}, []),
        ({"sitemap.xml": document("/p0/")}, ["sitemap.xml", "missing.xml"]),
    ],
    ids=["cut short", "a page", "no entries", "a missing child", "a missing argument"],
)
def test_a_broken_run_leaves_the_list(project, files, arguments):
    run = project.check(files | {"last.txt": saved(30)}, *WEEKLY, *arguments)
    assert project.read("last.txt").decode() == saved(30)
    assert run.report["notes"][-1].startswith("last.txt was left as it is")


def test_a_live_child_that_fails_loses_no_url(project, server):
    files = {"/a.xml": document(*paths(20)), "/b.xml": document("/b/")}
    files["/sitemap.xml"] = index("/a.xml", "/b.xml")
    server.routes = {path: text.replace(HOME, server.url) for path, text in files.items()}
    project.check(None, f"{server.url}/sitemap.xml", *WEEKLY)
    server.routes["/a.xml"] = (403, {}, "")
    run = project.check(None, f"{server.url}/sitemap.xml", *WEEKLY)
    assert (run.each("rule"), run.report["change"]["removed"]) == (["sitemap-unreachable"], 0)
    assert len(project.read("last.txt").split()) == 21


def test_an_interrupt_while_writing_leaves_the_list(project, monkeypatch):
    def interrupted(_report):
        yield HOME
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("sitemap_guard.report.urls.render", interrupted)
    run = project.check({"last.txt": saved(2), "sitemap.xml": document(*paths(3))}, *WEEKLY)
    assert (run.status, project.read("last.txt").decode()) == (2, saved(2))
    assert sorted(os.listdir()) == [".git", "last.txt", "sitemap.xml"]


@posix_only
def test_a_linked_list_stays_linked(project):
    project.write({"kept/urls.txt": saved(2)})
    os.symlink("kept/urls.txt", "last.txt")
    project.check(document(*paths(3)), *WEEKLY)
    assert project.read("kept/urls.txt").decode() == saved(3)
