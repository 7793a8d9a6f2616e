"""An entry's elements and values, with the extensions."""

from datetime import datetime, timedelta, timezone

import pytest
from documents import HOME, clip, document, element, entry, index, versions
from hypothesis import given
from hypothesis import strategies as st

from sitemap_guard.rules.dates import moment
from sitemap_guard.rules.values import ORDINARY_DATES


def check_entry(project, *children):
    return project.check(document(entry("/a/", *children))).each("rule", "suggestion")


def hours_ahead(hours, zone=0):
    return (datetime.now(timezone(timedelta(hours=zone))) + timedelta(hours=hours)).isoformat()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("lastmod", each) for each in ("2024-02-29", "1999-12-31T23:59Z", " 2025-01-01\n")),
        ("lastmod", hours_ahead(22, zone=14)),
        *(("priority", each) for each in ("1", "0", ".5", "1.00", "0.")),
        ("changefreq", "never"),
    ],
    ids=lambda value: value[:10],
)
def test_sound_values(project, name, value):
    assert check_entry(project, element(name, value)) == []


@pytest.mark.parametrize(
    ("name", "value", "rule", "suggestion"),
    [
        ("lastmod", "2025-02-29", "lastmod-invalid", None),
        ("lastmod", "2025-03-04T24:00:00Z", "lastmod-invalid", None),
        ("lastmod", "2025-03-04T09:15:00", "lastmod-invalid", None),
        ("lastmod", "2025-03-04+05:00", "lastmod-invalid", None),
        ("lastmod", "٢٠٢٥-03-04", "lastmod-invalid", None),
        ("lastmod", "0000-00-00", "lastmod-invalid", None),
        ("lastmod", "2025-03-04 09:15:00 +0500", "lastmod-invalid", "2025-03-04T09:15:00+05:00"),
        ("lastmod", "2025", "lastmod-imprecise", None),
        ("lastmod", hours_ahead(26, zone=-12), "lastmod-future", None),
        ("lastmod", "1970-01-01T03:00:00+03:00", "lastmod-placeholder", None),
        ("changefreq", "WEEKLY", "changefreq-invalid", "weekly"),
        ("changefreq", "dayly", "changefreq-invalid", "daily"),
        ("changefreq", "", "changefreq-invalid", None),
        ("priority", "0,5", "priority-invalid", "0.5"),
        *(
            ("priority", each, "priority-invalid", None)
            for each in ("1,5", "1e-1", "NaN", "1.01", "")
        ),
    ],
    ids=lambda value: str(value)[:10],
)
def test_bad_values(project, name, value, rule, suggestion):
    assert check_entry(project, element(name, value)) == [(rule, suggestion)]


@given(
    st.from_regex(
        r"20[0-9]{2}-[01][0-9]-[0-3][0-9](T[0-2][0-9]:[0-6]0(:[056]0)?(Z|[+-][01][0-9]:[036]0))?",
        fullmatch=True,
    )
)
def test_the_fast_pattern_passes_just_what_the_diagnosis_would(value):
    is_sound = moment(value) is not None and "-02-29" not in value
    assert bool(ORDINARY_DATES.fullmatch(value + "\0")) == is_sound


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


def test_a_video_with_everything(project):
    video = clip(
        '<video:restriction relationship="allow">UZ KZ</video:restriction>',
        '<video:platform relationship="deny">tv web</video:platform>',
        element("video:tag", "tea") * 32,
        element("video:tvshow", element("video:show_title", "Tea")),
        duration="28800",
        rating="5.0",
        view_count="0",
        live="no",
        publication_date="2025-03-04",
        uploader="a" * 255,
        description="a" * 2048,
    )
    assert check_entry(project, video, clip()) == []


@pytest.mark.parametrize(
    "video",
    [
        clip(title=None),
        clip(player_loc=None),
        clip(player_loc=f"{HOME}:443/%61/"),
        clip(description="a" * 2049),
        clip(duration="0"),
        clip(rating="5.1"),
        clip(view_count="-1"),
        clip(live="true"),
        clip(publication_date="2025-03"),
        clip(uploader="a" * 256),
        clip(colour="green"),
        clip(element("video:title", "Again")),
        clip(element("video:tag", "tea") * 34),
        clip(restriction="UZ"),
        clip('<video:restriction relationship="deny">UZ,KZ</video:restriction>'),
        clip('<video:platform relationship="deny">radio</video:platform>'),
    ],
    ids=range(16),
)
def test_one_fault_in_a_video(project, video):
    assert check_entry(project, video) == [("video-invalid", None)]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        *((each, []) for each in ("uz", "X-Default", "uz-latn", "zh-Hant-TW")),
        ("uz_Cyrl_UZ", [("hreflang-code", "uz-Cyrl-UZ")]),
        ("en_uk", [("hreflang-code", "en-gb")]),
        ("ua-UA", [("hreflang-code", "uk-UA")]),
        *((each, [("hreflang-code", None)]) for each in ("russian", "ru-XX", "ru-", "default")),
        *((each, [("hreflang-unsupported", None)]) for each in ("kaa", "es-419", "ca-valencia")),
    ],
)
def test_language_codes(project, code, expected):
    assert check_entry(project, versions(f"{code} /a/")) == expected


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        (f'<xhtml:link rel="alternate" media="handheld" href="{HOME}/m/"/>', []),
        (versions("ru /a/", "x-default /a/", "RU /a/"), []),
        (versions("ru /a/", "RU https://example.kz/"), ["hreflang-conflict"]),
        (versions("ru a/", "kk https://example.kz/"), ["url-not-absolute"]),
        ("<xhtml:link/>", ["hreflang-invalid"]),
    ],
)
def test_links(project, links, expected):
    assert [rule for rule, _ in check_entry(project, links)] == expected


@pytest.mark.parametrize(("valid", "uniform"), [(19, False), (20, True)])
def test_only_valid_dates_make_a_uniform_lastmod(project, valid, uniform):
    dates = ["2025-03-04"] * valid + ["x"] * 5
    content = document(*(entry(f"/{n}/", element("lastmod", x)) for n, x in enumerate(dates)))
    run = project.check(content, "--rule=lastmod-uniform=on", "--rule=lastmod-invalid=off")
    assert run.findings == (["1 lastmod-uniform"] if uniform else [])
