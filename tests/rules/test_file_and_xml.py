"""A file's bytes and XML. tests/reading/ has the many ways in which those can be wrong."""

import pytest

from examples import messages_of
from sitemap_guard.rules import file_and_xml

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


@pytest.mark.parametrize("rule", file_and_xml.RULES, ids=lambda rule: rule.id)
def test_the_message_of_each_bad_example(project, server, rule):
    assert messages_of(project, server, rule) == MESSAGES[rule.id]
