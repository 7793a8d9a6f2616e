"""What is read from a page's bytes and headers."""

import pytest

from sitemap_guard.pages.page import HtmlAlternate, Noindex, Page, Reference, read_page

CANONICAL = '<link rel=canonical href="/ч/">'
NOINDEX = "<meta name=robots content=noindex>"


def read(text="", **headers):
    pairs = [(name.replace("_", "-"), value) for name, value in headers.items()]
    return read_page(text.encode(), pairs)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_whole_page(line_end):
    text = """<html lang="uz-Latn"><title> Tea &amp;
        <coffee> </title><base target=_top><base href=/a/><base href=/b/>
        <link rel=canonical href=c>
        <link rel=alternate hreflang=ru href=/ru/>
        <meta http-equiv=refresh content="0;url=d">
        <body><svg><title>Icon</title></svg><link rel=alternate hreflang=en href=/en/>
        <meta name=Yandex content=none>"""
    assert read(text.replace("\n", line_end)) == Page(
        redirect=Reference("d", 5),
        noindex=Noindex("yandex", 7),
        barred_by_tags={"yandex"},
        canonicals=(Reference("c", 3),),
        alternates=(HtmlAlternate("ru", "/ru/", 4),),
        base="/a/",
        title="Tea & <coffee>",
        lang="uz-Latn",
    )


def test_headers_count_where_the_body_is_not_html():
    link = (
        '</a,b>; title="x, <y>; rel=next"; REL="canonical", </c>; rel=canonical; hreflang=ru, '
        '</Ñ\x87>; rel=alternate; hreflang="uz", </d>; rel=next; rel=canonical'
    )
    page = read(
        NOINDEX, Content_Type="text/plain; a=html", link=link, Refresh="0;/e", X_Robots_Tag="none"
    )
    assert page == Page(
        Reference("/e", None),
        Noindex(None, None),
        (Reference("/a,b", None),),
        (HtmlAlternate("uz", "/ч", None),),
        has_nofollow_header=True,
        is_headers_only=True,
        barred_by_headers={"robots"},
    )


@pytest.mark.parametrize(
    ("meta", "codec", "content_type"),
    [
        ("", "utf-8", ""),
        ("<meta charset=windows-1251>", "utf-8-sig", "text/html; charset=koi8-r"),
        ("<meta charset=utf-8>", "utf-16", ""),
        ("\ufeff", "utf-16-be", ""),
        ("", "utf-16-le", "text/html; charset=utf-16"),
        ("<meta charset=utf-8>", "cp1251", 'TEXT/HTML; Charset="Windows-1251"'),
        ("<meta charset=koi8-r>", "koi8-r", "text/html; charset=unknown"),
        ("<META HTTP-EQUIV=Content-Type CONTENT='text/html; CHARSET = x-cp1251'>", "cp1251", ""),
        ("<meta charset=UTF-16>", "utf-8", ""),
        ("<meta charset=punycode><meta charset='\0'><meta charset=cp866>", "cp866", ""),
        ("<meta name=description content='charset=koi8-r'>", "utf-8", ""),
        ("<!-- <meta charset=koi8-r> -->", "utf-8", ""),
    ],
)
def test_the_encoding(meta, codec, content_type):
    page = read_page((meta + CANONICAL).encode(codec), [("Content-Type", content_type)])
    assert page == Page(canonicals=(Reference("/ч/", 1),), is_fragment=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<link rel=canonical href=a><body><link rel=canonical href=b>", ["a"]),
        ("<link rel=canonical href=a><img><link rel=canonical href=b></head>", ["a"]),
        ("<link rel=canonical href=a></head><link rel=canonical href=b>", ["a", "b"]),
        ("<link rel=canonical href=a media=print><body><link rel=canonical href=b>", ["b"]),
        ("<link rel=canonical href=a lang=ru><link rel=canonical href=b type=text/html>", []),
        ("<link rel=canonical href=' '><link rel=canonical>", []),
    ],
)
def test_the_canonicals_that_count(text, expected):
    assert [each.href for each in read(text).canonicals] == expected


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("0; url=/o'zbek/", "/o'zbek/"),
        ("0; URL = '/a/' b", "/a/"),
        ('0,"/o\'zbek/"', "/o'zbek/"),
        (" 00.5 /a/ ", "/a/"),
        ("0;url='/a/", "/a/"),
        ("0;urls/", "urls/"),
        ("1; url=/a/", None),
        ("10; url=/a/", None),
        ("; url=/a/", None),
        ("0url=/a/", None),
        ("0", None),
    ],
)
def test_a_refresh(content, target):
    tag = f'<meta http-equiv=REFRESH content="{content.replace(chr(34), "&quot;")}">'
    assert read(tag).redirect == (target and Reference(target, 1))
    assert read(Refresh=content).redirect == (target and Reference(target, None))


def next_js(attributes, digest):
    payload = rf'"4:E{{\"digest\":\"{digest}\"}}\n"'
    return f"<html {attributes}><body><script>self.__next_f.push([1,{payload}])</script>"


@pytest.mark.parametrize(
    ("text", "target"),
    [
        (next_js("id=__next_error__", r"NEXT_REDIRECT;replace;/a;b?c\u0026d;307;"), "/a;b?c&d"),
        (next_js("id=__next_error__", "NEXT_REDIRECT;push;/a;false"), "/a"),
        (next_js("id=__next_error__", "BAILOUT_TO_CLIENT_SIDE_RENDERING"), None),
        (next_js("lang=en", "NEXT_REDIRECT;replace;/a;307;"), None),
        ('<p><meta id="__next-page-redirect" http-equiv="refresh" content="1;url=/a">', "/a"),
    ],
)
def test_a_redirect_by_next_js(text, target):
    assert read(text).redirect == (target and Reference(target, 1))


def test_a_long_run_of_backslashes_in_a_redirect_is_got_through():
    """Were the time quadratic, this test would seem to hang."""
    target = "/" + "\\" * 2_000_000 + "u1234"
    text = next_js("id=__next_error__", f"NEXT_REDIRECT;push;{target};307;")
    assert read(text).redirect == Reference(target, 1)


@pytest.mark.parametrize(
    "date",
    [
        "{}-09-21",
        "{}-09-21T15:00:00Z",
        "{}-09-21T15:00:00.000+05:00",
        "{}-09-21 15:00:00 UTC",
        "25 Jun {} 15:00:00 PST",
        "25-Aug-{} 15:00:00 EST",
        "Fri, 25 Jun {} 15:00:00 +0500",
        "Friday, 25-Jun-{} 15:00:00 GMT",
        "Fri Jun 25 15:00:00 {}",
        "25 June {}",
        "June 25, {}",
    ],
)
@pytest.mark.parametrize("year", [2010, 2999])
def test_unavailable_after(date, year):
    date = date.format(year)
    directives = f"noarchive, Unavailable_After: {date}, nofollow"
    tag = f'<meta name=robots content="{directives}">'
    past = year == 2010
    assert read(tag).noindex == (Noindex("robots", 1, date) if past else None)
    header = read(X_Robots_Tag=f"googlebot: {directives}")
    assert header.noindex == (Noindex(None, None, date) if past else None)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("unavailable_after: Fri, 25-Jun-10 15:00 GMT", "Fri, 25-Jun-10 15:00 GMT"),
        ("bingbot: unavailable_after: 2010-06-25", None),
        ("unavailable_after: soon", None),
        ("unavailable_after: 2010-13-45", None),
        ("unavailable_after:", None),
    ],
)
def test_a_date_counts_if_it_is_readable_and_for_our_crawlers(value, expected):
    assert read(X_Robots_Tag=value).noindex == (expected and Noindex(None, None, expected))


def test_a_date_does_not_hide_the_directives_after_it():
    page = read(X_Robots_Tag="unavailable_after: Friday, 25-Jun-2999 15:00:00 GMT, noindex")
    assert page.noindex == Noindex(None, None)


def test_a_character_reference_of_any_length():
    assert read(f"<title>&#{'9' * 5000};</title>").title.endswith("999;")
