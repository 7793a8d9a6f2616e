import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from documents import CONFIG, HOME, MIRRORED, ROOTED, document, element, entry

FRAGMENT = document("/a/#b")
SCHEMA = Path(__file__).parents[2] / "docs/config.schema.json"


@pytest.mark.parametrize(
    ("config", "levels"),
    [
        ("", ["warning"]),
        ("# nothing yet\nrules:\nignore:\nprimary-mirror:\n", ["warning"]),
        ("\ufeffRules:\r\n  URL-Fragment: ERROR\r\n", ["error"]),
        ("rules: {url-fragment: error}".encode("utf-16"), ["error"]),
        ("rules: {url-fragment: false}", []),
        ("rules: {url-fragment: 'off'}", []),
        ("primary-mirror: HTTPS://EXAMPLE.UZ:443/", ["warning"]),
        (f"ignore: {{urls: '{HOME}/a/*', rules: url-fragment}}", []),
        (f"ignore: [{{urls: ['{HOME}/a/*'], rules: [url-odd-path]}}]", ["warning"]),
        ("overrides: [{files: '*.xml', rules: {url-fragment: error}}]", ["error"]),
        ("overrides: [{files: 'a/**', rules: {url-fragment: error}}]", ["warning"]),
    ],
)
def test_as_people_write_it(project, config, levels):
    assert project.check(FRAGMENT, config=config).each("level") == levels


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("\nprimary_mirror: x", "2: unknown key primary_mirror; did you mean primary-mirror?"),
        ("rules:\n  url-fragmnt: off", "2: unknown rule url-fragmnt; did you mean url-fragment?"),
        ("rules:\n  url-fragment: warn", "2: warn is not allowed here; did you mean warning?"),
        ("rules:\n  xml-syntax: off", "2: xml-syntax cannot be turned off or lowered"),
        ("rules: {}\nRules: {}", f"2: Rules is given twice; the first is at {CONFIG}:1"),
        ("rules: [a]", "1: expected lines like"),
        ("primary-mirror: example.uz", "1: example.uz needs a scheme and a host"),
        ("primary-mirror: https://a:secret@example.uz", "1: https://***@example.uz holds a user"),
        ("primary-mirror: [a]", "1: expected a URL"),
        (f"verified-origins: [{HOME}/a]", f"1: {HOME}/a has a path"),
        ("exclude:\n  - *.xml", "2: a value that starts with * is not text in YAML; quote it"),
        ("rules:\n\tx: y", "2: YAML does not allow a tab here"),
        ("site-root:\xa0a\nmax-drop: 5%", "1: this line has a no-break space"),
        ("max-drop: 0.2", "1: expected a percentage"),
        ("check-pages: 2026-13-45", "1: expected true or false"),
        ("ignore:\n  - rules: [url-fragment]", "2: an ignore item needs urls"),
        ("overrides:\n  - check-pages: true", "2: an override needs files"),
        ("site-root: ../..", "1: site-root ../.. is outside the repository"),
        ("\n# чай".encode("cp1251"), "2: this is not plain text in UTF-8"),
        pytest.param(f"exclude: '{'[' * 99_999}'", "1: a path pattern may have", id="long glob"),
        ("a: &a [*a]", "1: this is nested too deep"),
        pytest.param("[" * 5000, " this is nested too deep", id="deep"),
        pytest.param("#" * (1 << 20) + "\n", " a config may be at most 1 MiB", id="large"),
    ],
)
def test_a_mistake_is_named_with_its_line(project, config, message):
    run = project.check(FRAGMENT, config=config)
    assert (run.status, run.out) == (2, "")
    assert run.err.startswith(f"sitemap-guard: {CONFIG}:{message}")


@pytest.mark.parametrize(
    "pattern",
    [
        f"{HOME}/чай/*",
        f"{HOME}/%D1%87%d0%b0%D0%B9/*",
        "*/чай/a?b*",
        "/чай/*",
        "/%D1%87%d0%b0%D0%B9/*",
    ],
)
def test_ignore_matches_either_spelling_and_covers_the_whole_entry(project, pattern):
    content = document(entry("/чай/a?b&c", element("priority", "x")), "/ча/#x")
    run = project.check(content, config=f"ignore: [{{urls: '{pattern}'}}]")
    assert run.findings == ["4 url-fragment", "4 url-unencoded"]
    assert run.report["counts"]["by_rule"] == {"url-fragment": 1, "url-unencoded": 1}


def test_overrides_apply_in_order_and_options_beat_them(project):
    config = f"""{MIRRORED}rules: {{url-fragment: error, url-odd-path: error}}
overrides:
  - {{files: "kz/**", primary-mirror: "https://example.kz", rules: {{url-fragment: off}}}}
  - {{files: kz/old, rules: {{url-odd-path: off}}}}
"""
    kz = document("https://example.kz//a#b")
    files = {"kz/sitemap.xml": kz, "kz/old/sitemap.xml": kz}
    assert project.check(files, config=config).findings == ["kz/sitemap.xml:3 url-odd-path"]
    assert project.check(None, "--primary-mirror", HOME).each("rule") == ["mirror-mismatch"] * 2


@pytest.mark.parametrize("name", [CONFIG, ".sitemap-guard.yml", ".Sitemap-Guard.YAML"])
def test_it_is_found_above_and_its_paths_are_its_own(project, name):
    project.write({name: "exclude: [a/old]", "a/old/sitemap.xml": "<", "a/sitemap.xml": FRAGMENT})
    os.chdir("a")
    assert project.check().findings == ["3 url-fragment"]


def test_it_is_not_looked_for_above_the_repository(project):
    assert project.check({f"../{CONFIG}": "?", "sitemap.xml": FRAGMENT}).status == 0


def test_a_config_that_was_not_used_is_named(project):
    run = project.check({f"a/{CONFIG}": "", "a/b/sitemap.xml": FRAGMENT}, config="")
    assert [note.partition(":")[0] for note in run.report["notes"]] == [f"a/{CONFIG} was not used"]


def test_a_site_root_that_is_not_built(project):
    run = project.check({"static/sitemap.xml": FRAGMENT}, config=ROOTED)
    assert run[::2] == (2, "sitemap-guard: site-root public does not exist; build the site first\n")
    assert project.check(None, "static").findings == ["static/sitemap.xml:3 url-fragment"]


EVERY_KEY = {
    "primary-mirror": HOME,
    "verified-origins": ["https://example.kz"],
    "trailing-slash": "never",
    "site-root": ".",
    "check-pages": False,
    "max-drop": "5%",
    "exclude": "old/**",
    "rules": {"url-fragment": False, "element-order": "error", "url-odd-path": None},
    "ignore": [{"urls": "*", "rules": ["url-odd-path"]}],
    "overrides": [{"files": ["a"], "max-drop": 50}],
}


@pytest.mark.parametrize(
    ("config", "is_valid"),
    [
        (EVERY_KEY, True),
        (dict.fromkeys(EVERY_KEY), True),
        ({"mirror": HOME}, False),
        ({"primary-mirror": "example.uz"}, False),
        ({"rules": {"xml-syntax": "off"}}, False),
        ({"rules": {"nothing": "off"}}, False),
        ({"overrides": [{"files": "a", "exclude": "b"}]}, False),
        ({"ignore": [{"rules": "url-fragment"}]}, False),
    ],
)
def test_the_schema_agrees_with_the_reader(project, config, is_valid):
    run = project.check(FRAGMENT, config=json.dumps(config))
    words = [sys.executable, "-m", "check_jsonschema", "--schemafile", SCHEMA, CONFIG]
    assert (run.status < 2, subprocess.run(words).returncode == 0) == (is_valid, is_valid)
