import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitemap_guard.project.assignments import assignments, config_text


def literals(name, text):
    found = assignments(name, text)
    return {each.name: each.literal for each in found if each.literal is not None}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.toml", '# url = "no"\nurl = "a#b" # why\n', {"url": "a#b"}),
        (
            "a.toml",
            "[params]\nurl = 'a'\n[[menu.main]]\nb = 'c'",
            {"params.url": "a", "menu.main.b": "c"},
        ),
        ("a.toml", 'about = """\nurl = "no"\n[table]\n"""\n"url" = "a"', {"url": "a"}),
        ("a.py", "'''\nurl = 'no'\n'''\nurl = 'a' + b\nc = f'{d}'\ne = 'f'", {"e": "f"}),
        ("a.yml", "# url: no\nauthor:\n  url: no\nurl   : 'a' # why\nb:\n", {"url": "a", "b": ""}),
        ("a.yml", "url: first\nurl: last\n---\nurl: no\n", {"url": "last"}),
        ("a.yml", "url: !ENV [URL, a]\nb: !!python/name:os.system\nc: !ENV C\n", {}),
        ("a.yml", "url: [unclosed\n", {}),
        (
            "a.json",
            '{\n\t"url": "https:\\/\\/a",\n\t"b": {"url": "c"}\n}',
            {"url": "https://a", "b.url": "c"},
        ),
        ("a.js", "export default {\n// url: 'no',\n/* url: 'no' */ url: `a//b` }", {"url": "a//b"}),
        ("a.js", "export default { a: /['{]/, url: 'b' }", {"url": "b"}),
        ("a.js", "export default { a: b ? 'c' : 'd', e: `${f}`, g: 'h' + i }", {}),
        ("a.js", "module.exports = f({ plugins: [g({ url: 'a' })] })", {"plugins.url": "a"}),
        ("a.js", "const me = { url: 'a' }\nmodule.exports = { b: 'c' }", {"me.url": "a", "b": "c"}),
        ("a.ts", "const all: Config = { url: 'a' }\nexport default f(all)", {"url": "a"}),
        (
            "a.ts",
            "const home = new URL('a')\nconst b = 'c' as const",
            {"const home": "a", "const b": "c"},
        ),
    ],
)
def test_literals_have_their_whole_names(name, text, expected):
    assert literals(name, text) == expected


def test_an_imported_name_is_not_taken_for_the_setting():
    found = assignments("a.js", "import { site } from 'a'\nexport default { site }")
    assert [(each.name, each.variable) for each in found] == [
        ("import.site", "site"),
        ("site", "site"),
    ]


def test_a_file_that_cannot_be_read_is_empty(tmp_path):
    assert config_text(str(tmp_path / "missing.toml")) == ""


@pytest.mark.parametrize("name", ["a.js", "a.toml", "a.yml"])
@pytest.mark.parametrize("piece", ["{a:", "/*", "=/[", "[", '"\\', "'''a", "`"])
def test_an_endless_construct_yields_no_url(name, piece):
    assert "url" not in literals(name, piece * 5000)


PIECES = [*"{}[](),:;='\"`/\\#\n \t*&!", "url", "const", "new URL(", "export default"]


@given(st.sampled_from(["a.js", "a.toml", "a.yml"]), st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_offsets_within_it(name, text):
    assert all(0 <= each.offset <= len(text) for each in assignments(name, text))
