import re
import tracemalloc
from html import escape, unescape
from urllib.parse import quote

import pytest
from documents import HOME, MIRRORED, document, entry

import sitemap_guard
from sitemap_guard.report.html import render
from sitemap_guard.results import Cause, Change, File, Report

TEA = quote("/чай/")


def check(project, *entries):
    project.write(document(*entries), MIRRORED)
    return sitemap_guard.check()


def texts(report, tag):
    """The text of each such element, without the markup in it."""
    found = re.findall(rf"(?s)<{tag}\b[^>]*>(.*?)</{tag}>", "\n".join(render(report)))
    return [unescape(re.sub("<[^>]*>", "", each)) for each in found]


def values(report):
    return list(zip(texts(report, "dt"), texts(report, "dd"), strict=True))[5:]


@pytest.mark.parametrize(
    ("entries", "problems", "verdict"),
    [
        (["/"], [], "No problems found"),
        (["/#top"], [], "No errors, 1 warning"),
        (["/a b/", "/c d/", "/e/#top"], [], "2 errors to fix"),
        (["/"], ["the server refused"], "The check did not finish"),
    ],
)
def test_verdict(project, entries, problems, verdict):
    assert texts(check(project, *entries)._replace(why_incomplete=problems), "h1") == [verdict]


def test_a_run_that_checked_nothing_is_not_called_clean():
    assert texts(Report(), "h1") == ["No sitemap was checked"]


def test_findings_go_by_rule_with_errors_first(project):
    report = check(project, "/a/#top", "/b c/", "/d/#top")
    assert [title.split(" A ")[0] for title in texts(report, "h3")] == ["1 error", "2 warnings"]
    assert texts(report, "h4") == [f"{HOME}/b c/", f"{HOME}/a/#top", f"{HOME}/d/#top"]


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ("/чай/", [("Use", HOME + TEA)]),
        ("/a/#top", [("Use", f"{HOME}/a/")]),
        (f"http://example.uz{TEA}", [("Use", f"{HOME}/чай/"), ("Encoded", HOME + TEA)]),
        (entry(TEA, "<lastmod>вчера</lastmod>"), [("Found", "вчера")]),
    ],
)
def test_a_url_is_decoded_and_the_right_value_can_be_copied(project, listed, expected):
    assert values(check(project, listed)) == [*expected, ("Where", "sitemap.xml, line 3")]


def test_shows_the_cause(project):
    report = check(project, "/#top")
    caused = [each._replace(cause=Cause("hugo.toml", 2)) for each in report.findings]
    assert ("Cause", "hugo.toml, line 2") in values(report._replace(findings=caused))


def test_lists_a_thousand_findings_of_a_rule_and_counts_them_all(project):
    report = check(project, *(f"/{number} a/" for number in range(1002)), "/b/#top")
    assert len(texts(report, "h4")) == 1001
    assert texts(report, "summary") == ["997 more"]
    assert "the first 1,000 of 1,002" in "".join(texts(report, "p"))


def test_sitemaps_stand_against_both_limits_the_fullest_first():
    files = [File("a.xml", "sitemapindex", 2, 512), File("b.xml", "urlset", 50_001, 3 << 20)]
    assert texts(Report(files), "label") == [
        "50,001 of 50,000 URLs: over the limit",
        "3.0 MB of 50 MB",
        "2 of 50,000 sitemaps",
        "0.5 kB of 50 MB",
    ]


def test_says_what_changed_and_what_was_not_checked():
    change = Change("HEAD", 5, 1, 1, [HOME + TEA], [f"{HOME}/old/"])
    report = Report(change=change, not_checked=["pages"], notes=["A note."])
    assert texts(report, "h2") == ["What changed", "Not checked", "Notes"]
    assert texts(report, "li") == [f"{HOME}/чай/", f"{HOME}/old/", "pages", "A note."]


def test_no_text_becomes_markup(project):
    text = "<marquee>"
    report = check(
        project, "/" + quote(text) + "#a", entry("/", f"<lastmod>{escape(text)}</lastmod>")
    )
    marked = report.findings[0]._replace(
        path=text, message=text, suggestion=text, cause=Cause(text, 1)
    )
    report = report._replace(
        findings=[*report.findings, marked],
        files=[File(text, "urlset", 1, 1)],
        change=Change(text, 1, 1, 1, [text], [text]),
        **{name: [text] for name in ("not_checked", "notes", "why_incomplete")},
    )
    page = "\n".join(render(report))
    assert text not in page
    assert escape(text) in page


def test_a_name_that_is_not_utf8_is_shown_escaped(project):
    report = check(project, "/#top")
    renamed = [each._replace(path="a\udcff.xml") for each in report.findings]
    assert values(report._replace(findings=renamed))[-1] == ("Where", "a\\udcff.xml, line 3")


def test_memory_holds_neither_the_findings_nor_the_rows(project):
    report = check(project, "/#top")
    long = report.findings[0]._replace(suggestion="a" * 2000)
    stream = (long._replace(line=line) for line in range(20_000))
    list(render(report))  # so that no import is measured
    tracemalloc.start()
    size = sum(map(len, render(report._replace(findings=stream))))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < size / 4
