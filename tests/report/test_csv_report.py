import csv
from urllib.parse import quote

import pytest
from documents import HOME, document, entry

import sitemap_guard
from sitemap_guard.report.csv import render
from sitemap_guard.results import Cause


def check(project, *entries):
    project.write(document(*entries))
    return sitemap_guard.check()


def rows(report):
    saved = "\n".join(render(report)).encode()
    return list(csv.DictReader(saved.decode("utf-8-sig").split("\n")))


def test_a_clean_site_is_a_header_behind_a_byte_order_mark(project):
    assert list(render(check(project, "/"))) == [
        "\ufefflevel,rule,path,line,column,message,url,url_decoded,found,suggestion,repairable,cause"
    ]


def test_a_row_holds_the_whole_finding(project):
    report = check(project, quote("/чай/") + "#top")
    (finding,) = report.findings
    assert rows(report._replace(findings=[finding._replace(cause=Cause("hugo.toml", 2))])) == [
        {
            "level": "warning",
            "rule": "url-fragment",
            "path": "sitemap.xml",
            "line": "3",
            "column": str(finding.column),
            "message": finding.message,
            "url": f"{HOME}/%D1%87%D0%B0%D0%B9/#top",
            "url_decoded": f"{HOME}/чай/#top",
            "found": f"{HOME}/%D1%87%D0%B0%D0%B9/#top",
            "suggestion": f"{HOME}/%D1%87%D0%B0%D0%B9/",
            "repairable": "no",
            "cause": "hugo.toml:2",
        }
    ]


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("a;=1+1", "a;'=1+1"),
        ('a; "=1+1', "a;' \"=1+1"),
        ('a,"b";c-d', 'a,"b";c-d'),
        ("a\n=1+1", "a\\n=1+1"),
    ],
)
def test_text_stays_one_cell_and_no_formula(project, value, cell):
    report = check(project, entry("/", f"<lastmod>{value}</lastmod>"))
    assert [row["found"] for row in rows(report)] == [cell]


@pytest.mark.parametrize("path", ["/%FF/", "/%E2%80%AEabc/", "/a%0Ab/", "/a%2Fb/"])
def test_an_escape_stays_where_decoding_would_mislead(project, path):
    assert {row["url_decoded"] for row in rows(check(project, f"{path}#top"))} == {
        f"{HOME}{path}#top"
    }


def test_a_row_is_written_before_the_next_finding_is_read(project):
    report = check(project, "/#a", "/b#c")
    findings = iter(report.findings)
    lines = render(report._replace(findings=findings))
    next(lines), next(lines)
    assert list(findings) == report.findings[1:]
