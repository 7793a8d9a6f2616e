"""Bytes, encodings and XML: what is no fault, what is mended, and what stops the reading."""

import codecs
import gzip
import io

import pytest
from documents import DECLARATION, HOME, clip, document, element, entry, html, packed, versions

from sitemap_guard.xml.schema import NAMESPACES

SOUND = document("/tea/", "/cocoa/")
LATE = entry("/late/", element("priority", "high"))
CYRILLIC = document("/чай/")

UNTOUCHED = {
    "mark and CRLF": "\ufeff" + SOUND.replace("\n", "\r\n"),
    "CR alone": SOUND.replace("\n", "\r"),
    "no label": SOUND.replace(' encoding="UTF-8"', ""),
    "single quotes": SOUND.replace('"', "'"),
    "stylesheet": SOUND.replace("?>", '?><?xml-stylesheet href="a.xsl?x&y"?>'),
    "our own marker": document("/a/", "<?end-of-piece?>", "/b/"),
    "markup in a comment": document("/a/", "<!-- <url> &nbsp; it's <!DOCTYPE x> -->"),
    "CDATA": document(f"<url><loc> <![CDATA[{HOME}/o'z/?a&b]]> </loc></url>"),
    "references": document("/a&#47;b&#x2F;?c=&apos;&amp;d"),
    "apostrophe in prose": document(entry("/a/", clip(title="It's tea", description="loc>'"))),
    "unused wrong namespace": SOUND.replace("<urlset", '<urlset xmlns:image="urn:wrong"'),
    "xmlns in prose": document(entry("/a/", clip(title='use xmlns:video="x"'))),
    "foreign elements": document(entry("/a/", '<p:map xmlns:p="urn:p">text<loc/></p:map>')),
    "comment after the root": SOUND + "<!-- cached -->\n",
}


@pytest.mark.parametrize("content", UNTOUCHED.values(), ids=UNTOUCHED)
def test_sound_files(project, content):
    assert project.check(content).findings == []


FAULTY = {
    "only white space": (" \r\n\t", ["1 file-empty"]),
    "only a mark": ("\ufeff", ["1 file-empty"]),
    "second mark": ("\ufeff\ufeff" + SOUND, ["1 xml-leading-text"]),
    "PHP notice": (
        "<br />\n<b>Notice</b>: a & b\n" + document(LATE),
        ["1 xml-leading-text", "5 priority-invalid"],
    ),
    "notice and no declaration": (
        SOUND.replace(DECLARATION, "Warning: x"),
        ["1 xml-declaration-missing", "1 xml-leading-text"],
    ),
    "long lead": (
        "\n" * 300_000 + document(LATE),
        ["1 xml-leading-text", "300003 priority-invalid"],
    ),
    "unknown name": (document("/a/?b&c;d", LATE), ["3 xml-bare-ampersand", "4 priority-invalid"]),
    "forbidden reference": (document("/a&#0;&#xD800;/"), ["3 xml-entity"] * 2),
    "control": (document("<!-- \b -->", LATE), ["3 xml-control-character", "4 priority-invalid"]),
    "apostrophe in href": (document(entry("/o&apos;/", versions("uz /o'/"))), ["3 xml-apostrophe"]),
    "utf8": (CYRILLIC.replace("UTF-8", "utf8"), ["1 encoding-not-utf8", "3 url-unencoded"]),
    "impossible label": (SOUND.replace("UTF-8", "utf-16"), ["1 encoding-not-utf8"]),
    "multi-byte label": (SOUND.replace("UTF-8", "Shift_JIS"), ["1 encoding-not-utf8"]),
    "no text codec": (SOUND.replace("UTF-8", "base64"), ["1 encoding-not-utf8"]),
    "UTF-16 without a mark": (SOUND.encode("utf-16-be"), ["1 encoding-not-utf8"]),
    "UTF-32": (SOUND.encode("utf-32"), ["1 encoding-not-utf8"]),
    "invalid bytes, once": (
        document("/а/", "/б/").encode("cp1251"),
        ["3 url-unencoded", "3 encoding-not-utf8", "4 url-unencoded"],
    ),
    "HTML after a declaration": (f"{DECLARATION}\n{html()}", ["2 root-element"]),
    "Atom": ('<feed xmlns="http://www.w3.org/2005/Atom"/>', ["1 root-feed"]),
    "wrong root hides the rest": ("\n<urls><a>&</b>", ["2 root-element"]),
    "closed entry before the cut": (document(LATE)[:-10], ["3 priority-invalid", "4 xml-syntax"]),
    "entry that is cut": (document(LATE)[:-15], ["3 xml-syntax"]),
    "nothing after the stop": (
        SOUND.replace("?>", "?><?style?>") + "junk &",
        ["6 xml-syntax"],
    ),
    "control that would join a tag": (document("/a/", "<url><\0/url>"), ["4 xml-syntax"]),
    "control that would end CDATA": (
        document(entry("/a/", clip(title="<![CDATA[]]\0><a>]]>")), LATE),
        ["3 xml-control-character", "4 priority-invalid"],
    ),
    "version": (SOUND.replace('"1.0"', '"2.0"'), ["1 xml-syntax"]),
    "attribute prefix": (
        SOUND.replace("<urlset", '<urlset xsi:type="a"'),
        ["2 namespace-undeclared"],
    ),
    "two prefixes": (
        document(entry("/a/", "<p:a/>"), entry("/b/", "<p:a/><q:a/>"), LATE),
        ["3 namespace-undeclared", "4 namespace-undeclared", "5 priority-invalid"],
    ),
    "emptied namespace": (SOUND.replace("<url>", '<url xmlns="">', 1), ["3 namespace-wrong"]),
    "children lack the prefix": (
        SOUND.replace("urlset", "s:urlset").replace("xmlns", "xmlns:s"),
        ["3 namespace-wrong"],
    ),
    "namespace of another extension": (
        document(entry("/a/", clip())).replace(NAMESPACES["video"], NAMESPACES["image"]),
        ["2 namespace-wrong"],
    ),
    "near miss on any prefix": (
        document(entry("/a/", f'<i:image xmlns:i="{NAMESPACES["image"]}/"/>')),
        ["3 image-invalid", "3 namespace-wrong"],
    ),
}


@pytest.mark.parametrize(("content", "expected"), FAULTY.values(), ids=FAULTY)
def test_faulty_files(project, content, expected):
    assert project.check(content).findings == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (document("<url><loc>a</url>"), "<loc> is still open where </url> stands"),
        (SOUND[:-10], "The file is cut short: <urlset> is never closed"),
        (document("/a/", "<!-- x"), "A comment is never closed with -->"),
        (SOUND + "<br>", "There is more text after the root element has closed"),
        (DECLARATION + SOUND, "An XML declaration may stand only once, at the very start"),
        ('{"urls": []}', "This is not XML; it looks like JSON"),
        (f"{HOME}/a/\n", "This is not XML; a plain list of URLs belongs in a .txt file"),
        (
            document("/a/", "<% for (a < b) %>"),
            "This looks like a template; check the sitemap that is built from it",
        ),
    ],
)
def test_a_syntax_error_is_put_in_plain_words(project, content, message):
    assert project.check(content, "sitemap.xml").each("rule", "message") == [
        ("xml-syntax", message)
    ]


def test_columns_count_characters_across_pieces_and_mends(project):
    sound = [f"/p{n}/?a=1&amp;b" for n in range(5000)]
    text = document("<!--😀-->", *sound, "/x/?a&b", LATE, "<url></lru>").replace("\n", "")
    assert project.check(text).each("rule", "line", "column") == [
        ("xml-bare-ampersand", 1, text.index("&b<") + 1),
        ("priority-invalid", 1, text.index("<priority>") + 1),
        ("xml-syntax", 1, text.index("</lru>") + 1),
    ]


@pytest.mark.parametrize("codec", ["cp1251", "utf-8"])
def test_a_legacy_label_gives_the_right_suggestion(project, codec):
    run = project.check(CYRILLIC.replace("UTF-8", "windows-1251").encode(codec))
    assert run.each("suggestion") == ["UTF-8", f"{HOME}/%D1%87%D0%B0%D0%B9/"]


def test_a_dtd_is_never_read(project, bystander):
    doctype = f'<!DOCTYPE urlset SYSTEM "{bystander.url}/a.dtd" [<!ENTITY a "{"&a;" * 9}">]>'
    padded = SOUND.replace("?>\n", f"?><!--{' ' * 300_000}-->\n{doctype}").replace("tea", "&a;")
    assert project.check(padded).each("rule", "line", "column") == [("xml-doctype", 2, 1)]


# expat 2.6 and later put off parsing after a token of over 1 MiB, until as much again has come.
LONG_TOKENS = {
    "comment of 2 MiB": f"<!--{'x' * (2 << 20)}-->",
    "comment of 5 MiB": f"<!--{'x' * (5 << 20)}-->",
    "instruction of 3 MiB": f"<?note {'x' * (3 << 20)}?>",
}
long_tokens = pytest.mark.parametrize("token", LONG_TOKENS.values(), ids=LONG_TOKENS)


@long_tokens
@pytest.mark.parametrize("entries", [1, 5000])
def test_a_dtd_after_a_long_token_is_not_read(project, token, entries):
    sitemap = document(*(f"/&a;{n}/" for n in range(entries)))
    padded = sitemap.replace("?>\n", f'?>{token}\n<!DOCTYPE urlset [<!ENTITY a "tea">]>')
    assert project.check(padded).each("rule", "line", "column") == [("xml-doctype", 2, 1)]


@long_tokens
@pytest.mark.parametrize("before", ["<urlset", "<url>"])
def test_a_long_token_moves_no_finding(project, token, before):
    sitemap = document(LATE, *(f"/p{n}/" for n in range(5000)), "/a&b/", "<url></loc>")
    assert project.check(sitemap.replace(before, token + before, 1)).findings == [
        "3 priority-invalid",
        "5004 xml-bare-ampersand",
        "5005 xml-syntax",
    ]


@pytest.mark.parametrize(
    ("start", "filler", "count"), [("<!--", "x", 9 << 20), ('<!DOCTYPE a SYSTEM "', "<a>", 9 << 20)]
)
def test_a_root_that_never_comes(project, start, filler, count):
    assert project.check(DECLARATION + start + filler * count).each("rule") == ["input-limit"]


def test_findings_before_broken_gzip_are_kept(project):
    whole = packed(document(LATE, *(f"/p{n}/" for n in range(3000))))
    expected = ["sitemap.xml.gz:1 gzip-broken", "sitemap.xml.gz:3 priority-invalid"]
    assert project.check({"sitemap.xml.gz": whole[:-900]}).findings == expected
    assert project.check({"sitemap.xml.gz": whole[:-8] + bytes(8)}).findings == expected


def test_the_first_bytes_tell_gzip(project):
    run = project.check(packed(SOUND))
    assert run.findings == ["1 gzip-name"]
    assert run.report["files"] == [
        {"path": "sitemap.xml", "kind": "urlset", "entries": 2, "bytes": len(SOUND)}
    ]


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("name", ["sitemap.txt", "sitemap.txt.gz"])
def test_text_sitemap(project, name, mark):
    data = mark + f"{HOME}/a/?b&c='\r\n\r\n  /b/\r{HOME}/c d/".encode()
    run = project.check({name: gzip.compress(data) if name.endswith(".gz") else data})
    assert run.each("rule", "line", "column") == [
        ("url-not-absolute", 3, 3),
        ("url-unencoded", 4, 1),
    ]


@pytest.mark.parametrize(
    ("data", "line"), [(CYRILLIC.encode(), 3), (packed(CYRILLIC), 3), (f"{HOME}/ч".encode(), 1)]
)
def test_standard_input(project, monkeypatch, data, line):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert project.check(None, "-").findings == [f"<stdin>:{line} url-unencoded"]


def test_a_line_break_inside_a_value_is_kept_in_any_piece(project):
    filler = [f"/p{n}/" for n in range(8000)]
    run = project.check(document(*filler, entry("/a/", element("priority", "0.\n 5\n"))))
    assert run.each("found") == ["0.\n 5"]


def test_a_syntax_error_in_a_late_piece_has_its_line_and_column(project):
    content = document(*(f"/p{n}/" for n in range(8000)), "<url>\n  <loc></url>")
    run = project.check(content)
    line = content[: content.index("  <loc></url>")].count("\n") + 1
    assert run.each("rule", "line", "column") == [("xml-syntax", line, 8)]
