"""GitLab's Code Quality format."""

import json

from documents import BUILT, document, html

NO_LOC = "<url></url>"


def items(project, files=None, config=None):
    return json.loads(project.check(files, "--format=gitlab", config=config).out)


def places(found):
    return [
        (x["check_name"], x["severity"], x["location"]["path"], x["location"]["lines"]["begin"])
        for x in found
    ]


def test_a_sound_sitemap_gives_an_empty_list(project):
    assert items(project, document("/")) == []


def test_paths_start_at_the_repository(project, monkeypatch):
    project.write({"web/sitemap.xml": document("/a b/", "/c/#d") + "junk"})
    monkeypatch.chdir("web")
    assert places(items(project)) == [
        ("url-fragment", "minor", "web/sitemap.xml", 4),
        ("url-unencoded", "major", "web/sitemap.xml", 3),
        ("xml-syntax", "critical", "web/sitemap.xml", 6),
    ]


def test_fingerprints_are_unique_and_survive_a_move_of_their_lines(project):
    def fingerprints(*lines):
        return [each["fingerprint"] for each in items(project, document(*lines))]

    before = fingerprints("/a b/", "/c d/", NO_LOC, NO_LOC)
    assert len(set(before)) == 4
    assert fingerprints("/", NO_LOC, "/c d/", "/a b/", NO_LOC) == before


def test_an_item_stands_once_at_its_cause(project):
    files = {"public/sitemap.xml": document("/a/", "/b/"), "public/index.html": html()}
    project.commit(files | {"public/_redirects": "# Old pages\n/* /  301"}, BUILT + "host: netlify")
    [item] = items(project)
    assert places([item]) == [("page-redirect", "major", "public/_redirects", 2)]
    assert item["description"].startswith("public/sitemap.xml:3: Netlify would redirect")
