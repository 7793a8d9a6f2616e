"""How `--sync` splits a sitemap that is over the protocol's limits."""

import os

import pytest
from documents import HOME, MIRRORED, ROOTED, clip, document, entry, index, packed, versions
from syncing import (
    NETLIFY,
    SITEMAP,
    linking,
    locs,
    paths,
    reasons,
    robots,
    site,
    steps,
    sync,
    text_of,
)
from test_moves import Killed, kill_at

from sitemap_guard import limits

SEVEN = paths(7).split()
PARTS = [SEVEN[:3], SEVEN[3:6], SEVEN[6:]]


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(limits, "SITEMAP_ENTRIES", 3)


def test_the_real_limit(project):
    listed = paths(50_002).split()
    project.write({SITEMAP: document(*listed, "/p7/")}, ROOTED)
    run = project.check({}, "--sync")
    assert (run.status, run.findings, locs()) == (0, [], "/sitemap-1.xml /sitemap-2.xml")
    assert text_of("public/sitemap-1.xml") == document(*listed[:50_000])
    assert text_of("public/sitemap-2.xml") == document(*listed[50_000:])


@pytest.mark.parametrize("suffix", [".xml", ".xml.gz"])
def test_a_file_becomes_the_index_of_its_parts(project, small_limit, suffix):
    content = packed(document(*SEVEN)) if suffix.endswith(".gz") else document(*SEVEN)
    run = sync(project, {f"public/sitemap{suffix}": content}, config=ROOTED)
    names = [f"sitemap-{number}{suffix}" for number in (1, 2, 3)]
    assert locs(f"public/sitemap{suffix}").split() == [f"/{name}" for name in names]
    assert [text_of(f"public/{name}") for name in names] == [document(*x) for x in PARTS]
    assert (run.status, run.findings) == (0, [])
    assert steps(run) == [f"split sitemap{suffix} too-many-entries"] + [
        f"created {name}" for name in names
    ]


@pytest.mark.parametrize(("count", "lacking"), [(4, 0), (5, 1)])
def test_a_file_is_split_by_its_size(project, monkeypatch, count, lacking):
    entries = [entry(path, versions(f"ru {path}")) for path in SEVEN]
    monkeypatch.setattr(limits, "SITEMAP_BYTES", len(document(*entries[:count])) - lacking)
    run = sync(project, {SITEMAP: document(*entries)}, config=ROOTED)
    assert text_of("public/sitemap-1.xml") == document(*entries[:4])
    assert (text_of("public/sitemap-2.xml"), run.findings) == (document(*entries[4:]), [])


def test_a_child_keeps_its_name_and_gets_siblings(project, small_limit):
    files = {SITEMAP: index("/maps/goods.xml"), "public/maps/goods.xml": document(*SEVEN)}
    run = sync(project, files, config=ROOTED)
    names = ["/maps/goods.xml", "/maps/goods-2.xml", "/maps/goods-3.xml"]
    assert (text_of(), run.status) == (index(*names), 0)
    assert [text_of(f"public{name}") for name in names] == [document(*x) for x in PARTS]


@pytest.mark.parametrize("number", range(4))
def test_every_page_is_listed_when_renames_stop_working(project, small_limit, monkeypatch, number):
    project.write({SITEMAP: index("/a.xml"), "public/a.xml": document(*SEVEN)}, ROOTED)
    with monkeypatch.context() as patch:
        kill_at(number, patch)
        with pytest.raises(Killed):
            project.run("--sync")
    children = locs().split()
    assert {path for name in children for path in locs(f"public{name}").split()} == set(SEVEN)
    run = project.check({}, "--sync")
    assert (locs(), run.findings) == ("/a.xml /a-2.xml /a-3.xml", [])
    assert [text_of(f"public{name}") for name in locs().split()] == [document(*x) for x in PARTS]


def test_a_text_child(project, small_limit):
    lines = [f"{HOME}{path}\n" for path in SEVEN[:4]]
    sync(project, {SITEMAP: index("/a.txt"), "public/a.txt": "".join(lines)}, config=ROOTED)
    assert (text_of(), text_of("public/a-2.txt")) == (index("/a.txt", "/a-2.txt"), lines[3])


def test_a_taken_name_is_skipped_unless_it_has_the_parts_bytes(project, small_limit):
    files = {"sitemap-1.xml": document("/other/"), "sitemap-2.xml": document(*PARTS[0])}
    sync(project, site(paths(4), "", files), config=ROOTED)
    assert (locs(), locs("public/sitemap-1.xml")) == ("/sitemap-2.xml /sitemap-3.xml", "/other/")


def test_a_name_is_skipped_if_its_gzip_form_is_taken(project, small_limit):
    sync(project, site(paths(4), "", {"sitemap-1.xml.gz": packed(document("/a/"))}), config=ROOTED)
    assert locs() == "/sitemap-2.xml /sitemap-3.xml"


def test_parts_that_a_killed_run_listed_are_not_listed_twice(project, small_limit):
    videos, listed = [entry(path, clip()) for path in SEVEN[:4]], index("/a.xml", "/a-2.xml")
    files = {"a.xml": document(*videos), "a-2.xml": document(videos[3])}
    sync(project, site(listed, "", files), config=ROOTED)
    assert (text_of(), text_of("public/a.xml")) == (listed, document(*videos[:3]))


def test_a_child_is_not_split_if_its_index_may_not_be_written(project, small_limit):
    files = site(index("/sitemap-a.xml"), "", {"sitemap-a.xml": document(*SEVEN)})
    run = sync(project, files, "public/sitemap-a.xml", config=ROOTED)
    assert reasons(run) == ["The index that would list its parts cannot be written."]
    assert len(os.listdir("public")) == len(files)


def test_a_twin_becomes_the_index_too(project, small_limit):
    sync(project, site(paths(7), "", {"sitemap.xml.gz": packed(document(*SEVEN))}), config=ROOTED)
    assert text_of(SITEMAP + ".gz") == text_of()


def test_no_split_is_needed_once_entries_are_dropped(project, small_limit):
    sync(project, site("/ /a/ /b/ /gone/", "/ /a/ /b/"))
    assert text_of() == document("/", "/a/", "/b/")


@pytest.mark.parametrize("listed", ["/", ""])
def test_added_pages_can_call_for_a_split(project, small_limit, listed):
    run = sync(project, site(listed, paths(3), {"/": linking(*PARTS[0])}))
    assert (locs("public/sitemap-1.xml"), locs("public/sitemap-2.xml")) == ("/ /p0/ /p1/", "/p2/")
    assert run.findings == []


@pytest.mark.parametrize(
    ("files", "config", "reason"),
    [
        ({SITEMAP: document(*SEVEN)}, "", "Its own URL is not known."),
        (
            {"public/sitemap.txt": "\n".join(HOME + path for path in SEVEN)},
            MIRRORED,
            "A text sitemap cannot become an index.",
        ),
        (
            site(paths(7), "", {"robots.txt": robots("Disallow: /sitemap-")}),
            ROOTED,
            "robots.txt or the host's rules would keep crawlers from its parts.",
        ),
        (
            site(paths(7), paths(7), {"_redirects": "/sitemap-2.xml / 301"}),
            NETLIFY,
            "robots.txt or the host's rules would keep crawlers from its parts.",
        ),
    ],
)
def test_it_says_why_a_file_is_not_split(project, small_limit, files, config, reason):
    run = sync(project, files, config=config)
    assert (run.status, reasons(run)[0][: len(reason)]) == (1, reason)
    assert len(os.listdir("public")) == len(files)
