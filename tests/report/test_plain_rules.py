"""Every rule has words for somebody who does not program."""

import re
from html import unescape

import pytest
from documents import document, entry

from sitemap_guard.config.keys import TOP_KEYS
from sitemap_guard.report.plain_rules import IMPACTS, in_english, plain_rule
from sitemap_guard.rules.catalog import RULES


@pytest.mark.parametrize("rule", sorted({*RULES, *in_english()}))
def test_a_rule_has_plain_words(rule):
    assert rule in in_english(), "add the rule to sitemap_guard/report/plain_rules.toml"
    impact, title, why, action, *_ = plain_rule(rule)
    assert impact in IMPACTS
    assert [text.endswith(".") for text in (title, why, action)] == [False, True, True]
    names = [name for name in (*TOP_KEYS, *RULES) if "-" in name]
    assert re.findall("|".join([r"--\w", "`", *names]), f"{title} {why} {action}") == []


def test_no_two_rules_share_a_title():
    assert len({each.title for each in in_english().values()}) == len(in_english())


def test_a_rule_that_stops_the_reading_loses_the_file():
    assert {plain_rule(rule.id).impact for rule in RULES.values() if rule.stops} == {"file"}


def test_an_explanation_opens_with_the_plain_words(project):
    assert project.run("--explain=url-duplicate").out.splitlines()[:7] == [
        "url-duplicate (warning)",
        "",
        "A page is listed twice",
        "Why it matters: It does little harm, but the two entries may disagree, and counts of",
        "pages come out wrong.",
        "What to do: Ask your developer to list each page once.",
        "",
    ]


def test_the_step_summary_opens_each_row_with_them_and_puts_a_lost_file_first(project, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    project.write(document(entry("/", "<priority>0,5</priority>"), "/a b/", "/?a&b"))
    project.run("--format=github")
    assert re.findall(r"(?m)^\| \*\*(.*?)\*\*", unescape(project.read("summary.md").decode())) == [
        "An & sign breaks the sitemap",
        "An address has characters that must be encoded",
        "A page's priority is not a valid number",
    ]
