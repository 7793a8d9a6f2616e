"""`only_if` is for speed alone: every rule finds the same with it and without it."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from documents import HOME, clip, document, element, entry, versions

from examples import run_example
from sitemap_guard.engine import checks
from sitemap_guard.rules.catalog import RULES

FILTERED = [x for x in RULES.values() if any(getattr(s, "only_if", None) for s in x.scopes)]
ORIGINS = [HOME, HOME, "https://EXAMPLE.uz:443", "https://null.example.uz", "https://tea.github.io"]
PARTS = """
    / // /. /.. /%2E /%2e%2E . ? # ; &amp; &amp;amp; ?amp%3Bx=1 %25 %2520 %25D1 % %3Fa=1 ч %D1%87
    /404 /%34%30%34 /500.html /ru /undefined /%75ndefined /null /None /%4EaN /NaN /:slug /%3Aid
    /(group) /%28a%29 /%7Bid%7D /mailto:a /tel:1 ?utm_source=a ?UTM_x &amp;GCLID=1 ;jsessionid=1
    ?_openstat=1 ?sid=0123456789abcdef0123456789 .css .CSS %2Ecss .woff2 /assets/a.js /robots.txt
    /sitemap.xml /200.html /google0123456789abcdef /%67oogle0123456789abcdef /manifest.json
    /offline-plugin-app-shell-fallback
""".split()
PARTS += ["a" * 1000, "a" * 2040]
DATES = ["", "2026", "2026-03", "2026-03-04", "1970-01-01", "0001", "2999-01-01", "soon", "1"]
CODES = ["ru", "RU", "uz", "uz_UZ", "uz-UZ", "en-UK", "en-GB", "x-default", ""]


def odd_url(rng):
    return (
        rng.choice(ORIGINS) + "/" * rng.randrange(2) + "".join(rng.sample(PARTS, rng.randint(1, 2)))
    )


def odd_date(rng):
    soon = datetime.now(UTC) + timedelta(hours=rng.randrange(40), minutes=30)
    return rng.choice([*DATES, *(f"{soon:%Y-%m-%dT%H:%M}{x}" for x in ("Z", "-14:00", "+14:00"))])


def odd_entry(rng):
    links = versions(*(f"{rng.choice(CODES)} {odd_url(rng)}" for _ in range(2)))
    children = [
        element("lastmod", odd_date(rng)),
        element("priority", rng.choice(["", "0,5", "1"])),
        element("image:image", element("image:loc", odd_url(rng))),
        element("image:image", element("image:title", "Cup")),
        element("news:news", element("news:publication_date", odd_date(rng))),
        clip(title="a" * rng.choice([0, 100, 101]), expiration_date=odd_date(rng)),
        links.replace("hreflang", rng.choice(["hreflang", "hreflang", "hrefLang", "media"])),
    ]
    return entry(odd_url(rng), *rng.sample(children, rng.randrange(3)))


@pytest.fixture
def drop_only_if(monkeypatch):
    """Give a function that takes `only_if` from every rule, until the test ends."""

    def drop():
        for rule in FILTERED:
            scopes = [
                x._replace(only_if=None) if "only_if" in x._fields else x for x in rule.scopes
            ]
            monkeypatch.setitem(RULES, rule.id, rule._replace(check=scopes))
        checks._shared.cache_clear()

    yield drop
    checks._shared.cache_clear()


@pytest.mark.parametrize("rule", FILTERED, ids=lambda rule: rule.id)
def test_a_bad_example_gives_the_same_findings(project, server, drop_only_if, rule):
    with_it = run_example(project, server, rule, rule.bad).report["findings"]
    drop_only_if()
    assert run_example(project, server, rule, rule.bad).report["findings"] == with_it != []


def test_odd_entries_give_the_same_findings(project, drop_only_if):
    """Each entry has a file of its own, since a neighbour could meet `only_if` in its place."""
    rng = random.Random(7)
    files = {f"sitemap-{number}.xml": document(odd_entry(rng)) for number in range(1000)}
    options = [f"--rule={rule.id}=true" for rule in FILTERED] + ["--jobs=1"]
    with_it = project.check(files, *options).report["findings"]
    drop_only_if()
    without = project.check(files, *options).report["findings"]
    assert [(x["rule"], x["url"]) for x in without if x not in with_it] == []
    assert without == with_it
    assert len({each["rule"] for each in with_it}) > 20
