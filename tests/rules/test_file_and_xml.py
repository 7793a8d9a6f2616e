"""A file's bytes and XML. tests/reading/ has the many ways in which those can be wrong."""

import pytest
from documents import HOME, MIRRORED, document, entry

from examples import messages_of
from sitemap_guard.rules.catalog import CHAPTERS

MESSAGES = {
    "file-empty": ["The file is empty"],
    "file-too-large": ["File is 52,998,000 bytes; split it into files of at most 52,428,800 bytes"],
    "gzip-broken": ["The gzip data is cut short"],
    "gzip-name": ["File is named .gz, but is not packed with gzip"],
    "gzip-twin": ["Its content differs from sitemap.xml: one of the two is stale"],
    "encoding-not-utf8": ["File declares the encoding windows-1251; a sitemap must be UTF-8"],
    "xml-declaration-missing": ["File must start with an XML declaration"],
    "xml-leading-text": ["White space stands before the start of the XML"],
    "xml-bare-ampersand": ["& must be written as &amp;"],
    "xml-entity": ["XML does not know this HTML entity"],
    "xml-control-character": ["XML forbids the character U+000B"],
    "xml-apostrophe": ["An apostrophe in a URL should be written as &apos;"],
    "xml-doctype": ["A sitemap has no DOCTYPE; remove it. Nothing after it is read"],
    "xml-syntax": ["<loc> is still open where </url> stands"],
    "input-limit": ["Elements are nested over 32 deep, so the rest is not read"],
}


@pytest.mark.parametrize("rule", CHAPTERS["File and XML"], ids=lambda rule: rule.id)
def test_the_message_of_each_bad_example(project, server, rule):
    assert messages_of(project, server, rule) == MESSAGES[rule.id]


def conflict(ours, theirs):
    return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> menu"


CONFLICT = "The file holds a merge conflict; resolve it, or build the sitemap again"
ENTRIES = conflict(entry("/a/"), entry("/b/"))
CONFLICTS = {
    "between entries": (document(ENTRIES), [(3, "xml-syntax")]),
    "with CRLF": (document(ENTRIES).replace("\n", "\r\n"), [(3, "xml-syntax")]),
    "inside an entry": (
        document(entry("/a/", "\n", conflict("<lastmod>2025-01-02</lastmod>", ""), "\n")),
        [(4, "xml-syntax")],
    ),
    "far into the file": (
        document(*(f"/{n}p/" for n in range(5000)), ENTRIES),
        [(5003, "xml-syntax")],
    ),
    "around the whole file": (
        conflict(document("/a/").strip(), document("/b/").strip()),
        [(1, "xml-leading-text"), (6, "xml-syntax")],
    ),
}


@pytest.mark.parametrize(("content", "expected"), CONFLICTS.values(), ids=CONFLICTS)
def test_a_merge_conflict_is_named(project, content, expected):
    assert project.check(content).each("line", "rule", "column", "message") == [
        (*each, 1, CONFLICT) for each in expected
    ]


def test_a_merge_conflict_in_a_text_sitemap_is_named(project):
    files = {"sitemap.txt": f"{HOME}/\n" + conflict(f"{HOME}/a/", f"{HOME}/b/")}
    run = project.check(files, config=MIRRORED)
    assert run.each("line", "message", "suggestion") == [(n, CONFLICT, None) for n in (2, 4, 6)]


def test_a_marker_in_a_comment_explains_no_other_fault(project):
    run = project.check(document("<!--\n=======\n-->", "<url><loc>a</url>"))
    assert run.each("message") == ["<loc> is still open where </url> stands"]
