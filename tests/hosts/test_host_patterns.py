"""Patterns match what they should, and none can hang a run."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitemap_guard.hosts.matching import HostRules
from sitemap_guard.hosts.patterns import glob, parameters, regular, splats
from sitemap_guard.hosts.regex import Regex, UndecidableError
from sitemap_guard.hosts.routing import HostRequest, HostRule

LONG = "/ru/catalog/" + "green-tea-" * 20 + "v1.2/"


@pytest.mark.parametrize(
    ("translate", "source", "matching", "others"),
    [
        (splats, "/a/*/c", "/a/b/c /a/b/b/c", "/a/c"),
        (splats, "/:x/%D1%87.html", "/a/ч.html", "/a/b/ч.html /a/чxhtml"),
        (parameters, "/a/:p*", "/a /a/b/c", "/a/ /ab /a/b/"),
        (parameters, "/:a/:b+/:c?", f"/a/b /a/b/c {LONG[:-1]}", "/a"),
        (parameters, "/:p(.*)*", f"/ {LONG}", ""),
        (parameters, "/:path*{/}?", f"/a {LONG}", "//"),
        (parameters, "/:name.:type", "/a.b", "/a /a/b.c"),
        (parameters, "/((?!api/).*)", f"/ /api {LONG}", "/api/a"),
        (parameters, r"/((?!api|_next/static|.*\.png$|.*\.svg$).*)", LONG, "/api /a/b.png"),
        (parameters, r"/((?:(?!\.).)*)", "/a/b", LONG),
        (parameters, r"/((?:(?!\.\w+$).)*)", LONG, "/a/b.js"),
        (parameters, r"/(.*)\.(js|css)", "/a/b.js", LONG),
        (parameters, r"/:y(\d{4})/:s([a-z]+(?:-[a-z]+)*)", "/2020/a-b", "/20/a /2020/a-"),
        (glob, "/**", f"/ {LONG}", ""),
        (glob, "/a/**/*.@(jpg|png)", "/a/b.jpg /a/b/c.png", "/b.jpg /a/b.gif"),
        (glob, "/**/catalog/**", LONG, "/ru/catalogs/a"),
        (glob, "/a{,/**}", "/a /a/ /a/b/c", "/ab"),
        (glob, "/[!a]?/*", "/bb/c", "/ab/c /bb/ /bb/c/d"),
        (regular, r"^/(?<n>[^/]+/)*x$", "/x /a/b/x", LONG),
    ],
)
def test_common_patterns(translate, source, matching, others):
    pattern = Regex(translate(source))
    paths = [*matching.split(), *others.split()]
    assert [path for path in paths if pattern.match(path) is not None] == matching.split()


@pytest.mark.parametrize(
    "source",
    [
        "/(a+)+b",
        "/(a|aa)*b",
        "/(?:a?){40}a{40}b",
        "/(.*a){12}b",
        "/" + "a?" * 40 + "b",
        "/" + "(?:a|a)" * 40 + "b",
        "/(?=(a*)*b)",
        "/(?:(?=(?:(?=.*)a)*)a)*",
        "/(((){999}){999}){999}b",
        r"/(a)\1",
        "/[[:alpha:]]",
        "/(",
        "/" + "(" * 2000,
        splats("/" + "*a" * 12 + "b"),
        glob("/" + "*a" * 12 + "b"),
        glob("/+(*)b"),
        glob("/!(b)"),
        parameters("/:a:b:c:d:e:f-"),
    ],
    ids=lambda source: source[:20],
)
def test_slow_or_foreign_patterns_are_declined(source):
    with pytest.raises(UndecidableError):
        Regex(source).match("/" + "a" * 200 + "b")


def test_an_unanchored_pattern_matches_any_part_and_counts_each_start():
    request_line = "GET /" + "%D1%87" * 60 + ".html HTTP/1.1"
    usual = Regex(r"\s/+(.+?)\.html[\s?]", is_unanchored=True)
    assert usual.match(request_line) == {"1": "%D1%87" * 60}
    assert Regex("^b|c$", is_unanchored=True).match("abca") is None
    with pytest.raises(UndecidableError):
        Regex(r".*.*\d", is_unanchored=True).match("a" * 200)


def test_a_declined_pattern_concerns_only_the_paths_that_start_like_it():
    assert Regex("/shop/(a+)+b").match("/blog/aaa") is None


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=8).map("".join)


PIECES = "/ / / a b ab . .* * ** + ? :x :y* ( ) (?: (?! | { } , {2} [ab] [^/] \\ $ ^ @( (?:/a)? /?"
PATHS = texts("/", "a", "b", "ab", ".").map("/{}".format)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("translate", [splats, parameters, glob, regular])
@given(st.lists(texts(*PIECES.split()), max_size=6), st.lists(PATHS, min_size=10, max_size=10))
def test_the_index_finds_what_trying_each_rule_finds(translate, sources, paths):
    rules = [HostRule(Regex(translate("/" + source)), None) for source in sources]
    for path in paths:
        found = {
            each.position: each.rule for each in HostRules(rules).matches(HostRequest("", path, ""))
        }
        for position, rule in enumerate(rules):
            try:
                expected = re.fullmatch(rule.pattern.source, path) is not None
            except re.error:
                continue
            if not found.get(position, rule).unknown:
                assert (position in found) == expected, (rule.pattern.source, path)
