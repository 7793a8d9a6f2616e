"""Sentences with named values and plurals."""

import pytest

from sitemap_guard.sentences import and_list, say


@pytest.mark.parametrize(
    ("count", "text"), [(0, "0 entries"), (1, "1 entry"), (1001, "1,001 entries")]
)
def test_a_count_chooses_its_form(count, text):
    assert say("{count:,} {count:entry|entries}", count=count) == text


def test_a_users_braces_stay_text():
    assert say("URL holds {part}", part="{slug|x}") == "URL holds {slug|x}"


def test_names_are_joined():
    assert [and_list("abc"[:count]) for count in range(3)] == ["", "a", "a and b"]
