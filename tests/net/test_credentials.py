"""Headers and passwords: how they are read, and how they are hidden."""

from base64 import b64encode
from html import escape
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitemap_guard.errors import CheckError
from sitemap_guard.net.credentials import Scrubber, parse_headers, split_login


def test_header_lines_as_people_paste_them():
    headers = parse_headers("\ufeffx-bypass:s3cret \r\n\r\n  Cookie : a=b:c\n")
    assert [(each.name, each.value) for each in headers] == [
        ("X-Bypass", "s3cret"),
        ("Cookie", "a=b:c"),
    ]
    assert repr(headers) == "[Header(***), Header(***)]"


@pytest.mark.parametrize(
    "line", ["s3cret", "A s3cret: b", ": s3cret", "A: s3cret\rB: c", "A: s3cret\0", "Ключ: s3cret"]
)
def test_a_bad_header_is_not_echoed(line):
    with pytest.raises(CheckError) as error:
        parse_headers(f"A: b\n{line}")
    assert str(error.value) == "header 2 is not of the form 'Name: value'"


def test_a_header_whose_variable_was_empty():
    with pytest.raises(CheckError, match="header 1 has no value"):
        parse_headers("X-Bypass: ")


@pytest.mark.parametrize("path", ["", "/@shop/", "/a?to=me@a.uz"])
def test_a_url_without_a_login(path):
    assert split_login(f"https://a.uz:8443{path}") == (f"https://a.uz:8443{path}", [])


@pytest.mark.parametrize(
    ("written", "sent"),
    [("me:p@s:s", "me:p@s:s"), ("me:%2F%23%25ч", "me:/#%ч"), ("token", "token:")],
)
def test_a_login(written, sent):
    address, [header] = split_login(f"https://{written}@a.uz/@shop/")
    assert (address, header.name) == ("https://a.uz/@shop/", "Authorization")
    assert header.value == "Basic " + b64encode(sent.encode()).decode()


@pytest.mark.parametrize("password", ["s3c/ret", "s3c#ret", "s3c?ret", "a@s3c/ret"])
def test_a_password_that_breaks_its_url_is_not_echoed(password):
    with pytest.raises(CheckError, match="write / as %2F") as error:
        split_login(f"https://me:{password}@a.uz/")
    assert "s3c" not in str(error.value)


@pytest.mark.parametrize(
    ("header", "text", "expected"),
    [
        ("X-Debug: 1", "/1/?page=1", "/1/?page=1"),
        ("X-Debug: True", "?all=true", "?all=true"),
        ("X-Pin: 4711", "/4711/?pin=4711&id=47110", "/4711/?pin=***&id=47110"),
        ("X-Pin: t3a!", "?pin=t3a%21", "?pin=***"),
        ("X-Team: tea", "/tea/", "/tea/"),
        ("X-Env: staging", "//staging.a.uz/?key=staging", "//staging.a.uz/?key=***"),
        ("Host: shop.example.uz", "//shop.example.uz/", "//shop.example.uz/"),
        ("X-Bypass: s3cret", "/as3cret/?b=S3CRET", "/a***/?b=***"),
        ("Authorization: Bearer abc.def", "Bearer abc.def, /abc.def", "***, /***"),
        ('Cookie: lang=ru; id="k%2F1234"', "?lang=ru&id=k/1234", "?lang=ru&id=***"),
    ],
)
def test_scrubbing(header, text, expected):
    assert Scrubber(parse_headers(header))(text) == expected


def test_every_form_of_a_login_is_scrubbed():
    _, [header] = split_login("https://staging:s3cret@a.uz")
    text = f"staging:s3cret s3cret {header.value} staging.a.uz"
    assert Scrubber([header])(text) == "*** *** Basic *** staging.a.uz"


def test_a_token_in_the_place_of_the_user_is_scrubbed():
    _, headers = split_login("https://t0ken-4711@a.uz")
    assert Scrubber(headers)("/?key=t0ken-4711") == "/?key=***"


@given(st.text("ab1 /+=&<%'Чж", min_size=8).filter(lambda text: text == text.strip()))
def test_a_secret_is_found_however_it_is_escaped(secret):
    scrub = Scrubber(parse_headers(f"X-Bypass: {secret}"))
    spellings = [secret, quote(secret), quote_plus(secret), quote(quote(secret)), escape(secret)]
    assert [scrub(f"({each})") for each in spellings] == ["(***)"] * 5


@pytest.mark.parametrize(
    ("given", "text", "expected"),
    [
        (
            "/s.xml?a=1&key=TOKEN",
            "//b.uz/s.xml?a=1&key=TOKEN fails",
            "//b.uz/s.xml?a=1&key=*** fails",
        ),
        (
            "/s.xml?key=TOKEN",
            "//a.uz/s.xml?page=2&amp;key=TOKEN",
            "//a.uz/s.xml?page=2&amp;key=***",
        ),
        ("/s.xml?a=TOKEN&b=TOKEN-2", "//a.uz/s.xml?a=TOKEN&b=TOKEN-2", "//a.uz/s.xml?a=***&b=***"),
        ("/s.xml?TOKEN==#top", "//a.uz/s.xml?TOKEN==", "//a.uz/s.xml?***"),
        ("/ч?key=%D1%87%2BTOKEN", "//a.uz/%D1%87?key=ч%2BTOKEN", "//a.uz/%D1%87?key=***"),
        ("/s?k=TOKEN", "?to=%2F%2Fa.uz%2Fs%3Fk%3DTOKEN", "?to=%2F%2Fa.uz%2Fs%3Fk%3D***"),
        ("?k=TOKEN", "//a.uz/?k=TOKEN //a.uz/b/?k=TOKEN", "//a.uz/?k=*** //a.uz/b/?k=TOKEN"),
        ("/s?k=TOKEN", "//a.uz/TOKEN //a.uz/ru/s?k=TOKEN", "//a.uz/TOKEN //a.uz/ru/s?k=TOKEN"),
        ("/s.xml?type=post", "//a.uz/s.xml?type=post", "//a.uz/s.xml?type=post"),
    ],
)
def test_a_token_is_hidden_only_in_its_own_url(given, text, expected):
    given, text, expected = (each.replace("TOKEN", "s3cret99") for each in (given, text, expected))
    assert Scrubber([], [f"https://a.uz{given}"])(text) == expected
