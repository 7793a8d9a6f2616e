"""The root, its namespaces, and the elements of an entry."""

import pytest
from documents import HOME, document, element, entry, index, versions

from examples import messages_of
from sitemap_guard.rules.catalog import CHAPTERS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (document(f"<url><Loc>{HOME}/</Loc></url>"), [("element-unknown", "loc")]),
        (document(entry("/a/", '<link rel="alternate"/>')), [("element-unknown", "xhtml:link")]),
        (document(entry("/a/", entry("/b/"))), [("element-unknown", None)]),
        (index(entry("/a/")), [("element-unknown", None)]),
        (document("<url><loc> </loc></url>"), [("loc-missing", None)]),
        (document(entry("/a/", element("loc", "x"))), [("element-repeated", None)]),
        (document("<!---->a", "/a/", "<!---->b"), [("element-stray-text", None)]),
        (
            document(entry("/a/", element("image:image", element("loc", "x")))),
            [("element-unknown", "image:loc")],
        ),
        (document(entry("/a/", element("image:loc", HOME))), [("image-invalid", None)]),
    ],
)
def test_structure(project, content, expected):
    assert project.check(content).each("rule", "suggestion") == expected


MESSAGES = {
    "root-element": ["This is an HTML page, not a sitemap"],
    "root-feed": ["This is a feed: Google reads it as a sitemap, Yandex does not"],
    "namespace-wrong": ["xmlns is not the sitemap protocol's namespace"],
    "namespace-undeclared": [
        "The prefix xhtml: is not declared; add xmlns:xhtml to the root element"
    ],
    "namespace-not-on-root": ["Declare xmlns:xhtml on the root element"],
    "no-entries": ["The sitemap lists nothing"],
    "too-many-entries": ["File has 50,001 entries; split it into files of at most 50,000"],
    "loc-missing": ["<url> has no <loc>"],
    "element-repeated": ["<url> may have only one <loc>"],
    "element-unknown": ["<lastMod> does not belong in <url>"],
    "element-stray-text": [
        "Text stands directly in this element, which may hold only other elements"
    ],
    "element-order": ["The order is loc, lastmod, changefreq, priority, then extensions"],
    "element-deprecated": ["Google no longer reads <image:title>"],
}


@pytest.mark.parametrize("rule", CHAPTERS["Structure"], ids=lambda rule: rule.id)
def test_the_message_of_each_bad_example(project, server, rule):
    assert messages_of(project, server, rule) == MESSAGES[rule.id]


def test_a_wrong_namespace_after_a_value_that_holds_a_closing_bracket(project):
    content = document(entry("/", versions("ru /")))
    content = content.replace("<urlset", '<urlset note="a>b"').replace("1999/xhtml", "1999/xhtml/")
    assert project.check(content).findings == ["2 namespace-wrong"]
