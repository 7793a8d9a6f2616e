"""Whatever a host's file holds, each URL gets a well-formed answer."""

import json
import tempfile
import tomllib
from pathlib import Path

import pytest
from fuzz_targets import unnumbered
from hypothesis import given
from hypothesis import strategies as st
from repository import MIRROR, Repository

from sitemap_guard.hosts.checkout import Checkout

PATHS = ["/", "/a", "/a/", "/a.html?id=1", "/d/index.html", "/ч/%2F/%00/../x", "//"]
WORDS = (
    "/ /a /* * ** :x :splat /:x* ( ) [ ] { } ! # \\ % %ff ? = , \" ' ч \0 200 301! 404 id=:id "
    "https:// example.uz .. public X-Robots-Tag: noindex RewriteRule"
).split(" ")
KEYS = (
    "source destination regex type has missing key value headers redirects rewrites routes src "
    "handle cleanUrls trailingSlash permanent statusCode ignore public i18n from to status force "
    "query conditions for values X-Robots-Tag build base processing functions edge_functions path "
    "assets main env site html_handling run_worker_first include exclude dependencies next"
).split()
TEXT = st.lists(st.sampled_from([*WORDS, " ", " ", "\n", "\r\n", "\t"]), max_size=25).map("".join)
SHORT = st.lists(st.sampled_from(WORDS), max_size=4).map("".join)
VALUES = st.recursive(
    SHORT | st.booleans() | st.sampled_from([200, 301, -1, 1.5]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)
RULE = st.fixed_dictionaries(dict.fromkeys(["source", "destination", "from", "to"], SHORT))
RULES = st.fixed_dictionaries(dict.fromkeys(["redirects", "rewrites"], st.lists(RULE, max_size=3)))
SETTINGS = st.builds(dict.__or__, RULES, st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2))


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value)


def toml_file(settings):
    return "".join(f"{key} = {toml(value)}\n" for key, value in settings.items())


def step(inputs):
    steps = [{"uses": "actions/upload-pages-artifact@v4", "with": inputs}, {"run": inputs}, inputs]
    return json.dumps({"jobs": {"a": {"steps": steps}, "b": inputs}})


FILES = {
    ("netlify", "public/_redirects"): TEXT,
    ("netlify", "public/_headers"): TEXT,
    ("netlify", "netlify.toml"): SETTINGS.map(toml_file),
    ("netlify", "package.json"): SETTINGS,
    ("cloudflare-pages", "public/_redirects"): TEXT,
    ("cloudflare-pages", "public/_headers"): TEXT,
    ("cloudflare-workers", "wrangler.jsonc"): SETTINGS.map(lambda each: {"assets": each}),
    ("cloudflare-workers", "public/.assetsignore"): TEXT,
    ("vercel", "vercel.json"): SETTINGS,
    ("vercel", "middleware.js"): TEXT.map("export const config = {{matcher: ['{}']}}".format),
    ("firebase", "firebase.json"): SETTINGS.map(lambda each: {"hosting": each}),
    ("github-pages", "public/_config.yml"): VALUES.map(lambda v: {"include": v, "exclude": v}),
    ("auto", ".github/workflows/a.yml"): VALUES.map(step),
    ("auto", "public/CNAME"): TEXT,
    ("auto", "public/.htaccess"): TEXT,
}


@pytest.mark.parametrize(("host", "name"), FILES)
@given(data=st.data())
def test_any_content_gives_an_answer(host, name, data):
    content = data.draw(st.one_of(FILES[host, name], TEXT, st.binary(max_size=20)))
    with tempfile.TemporaryDirectory() as folder:
        repo = Repository(Path(folder))
        repo.write({name: content}, "index.html a.html d/index.html")
        site, lines = repo.predictor(host), (repo.path / name).read_bytes().count(b"\n") + 1
        for path in PATHS:
            answer = site.get(MIRROR + path)
            assert (answer.status is None) == bool(answer.not_checked)
            assert bool(answer.location) == (300 <= (answer.status or 0) < 400)
            assert not answer.cause or 1 <= answer.cause.line <= lines


@pytest.mark.parametrize("name", ["a.json", "a.jsonc", "a.toml"])
@given(settings=SETTINGS)
def test_finding_the_lines_changes_no_value(name, settings):
    members = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in settings.items()]
    text = {
        "a.json": "{" + ",\n".join(members) + "}",
        "a.jsonc": "{" + "".join(f'/* "a": */ {each}, // ",]\r\n' for each in members) + "}",
        "a.toml": toml_file(settings),
    }[name]
    assert tomllib.loads(toml_file(settings)) == settings
    with tempfile.TemporaryDirectory() as folder:
        Repository(Path(folder)).write({name: text})
        project = Checkout(folder, MIRROR + "/", folder, [folder])
        config = project.config(str(Path(folder, name)), comments=name == "a.jsonc")
    assert unnumbered(config) == settings
    assert [config.line(key).line for key in settings] == list(range(1, len(settings) + 1))
