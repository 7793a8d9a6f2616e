"""The tag scanner, against html5lib and where html5lib is behind the standard."""

import html5lib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitemap_guard import limits
from sitemap_guard.pages.markup import descriptive_tags, followed_links

RAW_TEXT = "script style title textarea noscript noframes noembed iframe xmp".split()
TAGS = [
    "<meta name=robots content=noindex>",
    "<LINK REL='canonical' href=\"/a>b\"/>",
    "<link href=/a/ href=/b/ =c d = 'e'f>",
    '<base/href="?a&amp;b&copy=1&copy;&reg &notit;&#x41;&#66">',
    '<meta\nNAME="<link a>">',
]
PIECES = [
    *TAGS * 4,
    *(f"<{name}>" for name in RAW_TEXT),
    *(f"</{name.upper()} >" for name in RAW_TEXT),
    *"<!DOCTYPE html>|<html>|<head>|</head>|<body>|</body>|</html>|<p>|</p>|</br>|<img>".split("|"),
    *"<!--|-->|--!>|<!-->|<!--->|<!|<?|</|</>|<![CDATA[|]]>|<script/>|</scripts>".split("|"),
    *("<br title='", '<br a="', "<meta name ", "<metal name>", "<!--<script>", "<plaintext>"),
    *"<>\"'=/ \n\va",
]
# Closed elements only: without a tree, the scanner cannot tell what a stray end tag closes.
SVG = st.recursive(
    st.sampled_from(
        [
            *TAGS[1:2],
            *"<path/>|<style/>|<svg/>|<script>a</script>|<title>a</title>".split("|"),
            "<![CDATA[ > <meta name=a> ]]>",
            "<foreignObject><link a><style><meta name=b></style><p>c</p></foreignObject>",
            "<desc><meta name=d></desc>",
        ]
    ),
    lambda inner: st.builds(
        "<{0}>{1}</{0}>".format, st.sampled_from(["g", "svg"]), st.lists(inner).map("".join)
    ),
    max_leaves=5,
).map("<svg>{}</svg>".format)


def by_html5lib(text):
    root = html5lib.parse(text, namespaceHTMLElements=False, scripting=True)
    return [
        (element.tag, element.attrib, part.tag == "head")
        for part in root
        for element in part.iter()
        if element.tag in ("base", "link", "meta", "title")
    ]


def scanned(text):
    tags = descriptive_tags(text)
    return [(tag.name, tag.attributes, tag.in_head) for tag in tags if tag.name != "html"]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_it_finds_what_html5lib_finds(text):
    text += "<link last>"
    assert scanned(text) == by_html5lib(text)


@settings(max_examples=200)
@given(st.lists(SVG | st.sampled_from([*TAGS, "<svg/>", "<svg><meta name=a>"])).map("".join))
def test_it_finds_what_html5lib_finds_around_svg(text):
    assert scanned(text) == by_html5lib(text)


@pytest.mark.parametrize(
    ("text", "in_head"),
    [
        ("<template><p>a<link b><template></template><link c></template><link a>", True),
        ("<template><script>'</template>'</script><link b><svg></template><link a>", True),
        ("<p><template><link b></template><link a>", False),
        ("<div><svg><link b></div><link a>", False),
        ("<math><link b/><mi><link a></mi></math>", False),
        ("<script><!--<script></script><link b>--></script><link a>", True),
        ("</head><noscript></noscript><link a>", False),
        ("<p>" * 1000 + "<link a><link b", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_only_the_link_that_is_in_the_document_counts(text, in_head):
    assert scanned(text) == [("link", {"a": ""}, in_head)]


@pytest.mark.parametrize(
    "repeated", ["<", "<a ", "<a b='", "<!--", "<!", "<svg></a>", "<script><!--", "<template>", " "]
)
def test_a_page_of_unclosed_markup_is_got_through(repeated):
    """Were the time quadratic, this test would seem to hang."""
    text = "<link a><p>" + repeated * (limits.PAGE_BYTES // 4 // len(repeated)) + "<meta "
    assert scanned(text) == [("link", {"a": ""}, True)]


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- <a href=no> -->",
        "<script>'<a href=no>'</script >",
        "<TEXTAREA><p><a href=no></textarea>",
        "<template><a href=no></template>",
        "<p title='<a href=no>'>",
        "<abbr href=no>1 < 2</a href=no>",
    ],
)
def test_only_an_anchor_that_a_browser_shows_is_a_link(hidden):
    assert followed_links(f"<a href=1>{hidden}<a title='>' href='2'/><a href=cut") == ["1", "2"]


@pytest.mark.parametrize("piece", ["<a ", "<a href='", "<!--", "<script>", "<", "<p ", "x"])
def test_links_are_found_in_linear_time(piece):
    assert followed_links("<a href=1>" + piece * 300_000) == ["1"]
