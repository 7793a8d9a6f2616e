"""lastmod, changefreq and priority."""

from datetime import datetime, timedelta, timezone

import pytest
from documents import document, element, entry
from hypothesis import given
from hypothesis import strategies as st

from examples import messages_of
from sitemap_guard.rules.catalog import CHAPTERS
from sitemap_guard.rules.values import ORDINARY_DATES
from sitemap_guard.xml.dates import moment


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


@pytest.mark.parametrize(("valid", "uniform"), [(19, False), (20, True)])
def test_only_valid_dates_make_a_uniform_lastmod(project, valid, uniform):
    dates = ["2025-03-04"] * valid + ["x"] * 5
    content = document(*(entry(f"/{n}/", element("lastmod", x)) for n, x in enumerate(dates)))
    run = project.check(content, "--rule=lastmod-uniform=on", "--rule=lastmod-invalid=off")
    assert run.findings == (["1 lastmod-uniform"] if uniform else [])


MESSAGES = {
    "lastmod-invalid": ["lastmod needs a T before the time and a zone like +05:00"],
    "lastmod-imprecise": ["lastmod should give the day, like 2026-03-04"],
    "lastmod-future": ["lastmod is in the future"],
    "lastmod-placeholder": ["lastmod is 1970-01-01 or earlier; leave it out if it is not known"],
    "lastmod-uniform": ["Every lastmod is the same: it looks like the time of the build"],
    "changefreq-invalid": ["changefreq must be in lower case"],
    "priority-invalid": ["priority needs a point, not a comma"],
}


@pytest.mark.parametrize("rule", CHAPTERS["Values"], ids=lambda rule: rule.id)
def test_the_message_of_each_bad_example(project, server, rule):
    assert messages_of(project, server, rule) == MESSAGES[rule.id]
