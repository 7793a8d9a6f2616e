import re

from hypothesis import given, settings
from hypothesis import strategies as st

from sitemap_guard import wildcards


@settings(max_examples=300)
@given(st.lists(st.text("ab.*", max_size=7), max_size=20), st.text("ab.\n", max_size=10))
def test_the_index_finds_what_trying_each_pattern_finds(written, text):
    patterns = {tuple(each.split("*")) for each in written}
    expected = [
        each for each in patterns if re.fullmatch(".*".join(map(re.escape, each)), text, re.S)
    ]
    assert sorted(wildcards.Wildcards(patterns).matching(text)) == sorted(expected)


def test_parts_that_overlap_or_start_alike():
    patterns = [("", part, "") for part in ("ab", "abc", "abcd", "bc", "cd")]
    assert sorted(wildcards.Wildcards(patterns).matching("xabcd")) == patterns


def test_a_thousand_parts_that_each_extend_the_last():
    patterns = [("", "a" * length, "") for length in range(1, 1001)]
    assert sorted(wildcards.Wildcards(patterns).matching("/" + "a" * 100)) == patterns[:100]
