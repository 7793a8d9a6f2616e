"""The docs say what the product does."""

import re
import shlex
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml
from make_docs import generated

import sitemap_guard
from sitemap_guard.command.options import OPTIONS
from sitemap_guard.config.keys import TOP_KEYS
from sitemap_guard.rules.catalog import RULES

PROJECT = Path(__file__).parent.parent
PAGES = [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")]


def page(name):
    return (PROJECT / name).read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.S)


def quoted(name):
    return set(re.findall(r"`([\w-]+)", page(name)))


@pytest.mark.parametrize("name", generated())
def test_generated_files_are_current(name):
    assert page(name) == generated()[name], "run: python scripts/dev.py docs"


@pytest.mark.parametrize("name", ["README.md", "docs/repairing.md"])
def test_the_examples_show_real_output(project, monkeypatch, name):
    monkeypatch.chdir(PROJECT)
    [session] = blocks(name, "console")
    command, output = session.split("\n", 1)
    assert project.run(*shlex.split(command)[2:]).out == output


def test_the_broken_example_is_shown_as_it_is():
    assert blocks("docs/repairing.md", "xml") == [page("examples/broken/sitemap.xml")]


def test_the_sound_example_leaves_nothing_unchecked(project, monkeypatch):
    monkeypatch.chdir(PROJECT / "examples/site")
    assert project.run("--strict") == (
        0,
        "3 sitemaps, 2 URLs: 0 errors, 0 warnings.\nPages: 2 of 2 checked.\n",
        "",
    )


def test_the_python_example(monkeypatch):
    monkeypatch.chdir(PROJECT)
    names = {}
    exec(blocks("docs/command.md", "python")[0], names)
    assert names["report"].errors == 2


def test_the_config_example_has_every_key(project):
    [_, example, _] = blocks("docs/config.md", "yaml")
    project.write({"a.yaml": example})
    assert sitemap_guard.Config.load("a.yaml").path == str(project.path / "a.yaml")
    assert yaml.safe_load(example).keys() == TOP_KEYS.keys()


def test_every_option_input_and_json_key_is_documented(project):
    report = project.check("").report
    assert {*OPTIONS, *report, *report["findings"][0]} <= quoted("docs/command.md")
    action = yaml.safe_load(page("action.yml"))
    assert {*action["inputs"], *action["outputs"]} <= quoted("docs/hook-and-action.md")


def test_the_documented_workflows_are_valid(tmp_path):
    inputs = yaml.safe_load(page("action.yml"))["inputs"]
    workflows = [each for each in blocks("docs/hook-and-action.md", "yaml") if "jobs:" in each]
    for number, workflow in enumerate(workflows):
        (tmp_path / f"{number}.yaml").write_text(workflow)
        steps = yaml.safe_load(workflow)["jobs"]["sitemap"]["steps"]
        [ours] = [step for step in steps if "sitemap-guard" in step.get("uses", "")]
        assert ours["with"].keys() <= inputs.keys()
    words = [sys.executable, "-m", "check_jsonschema", "--builtin-schema=vendor.github-workflows"]
    assert subprocess.run([*words, *tmp_path.iterdir()]).returncode == 0


def test_the_protocol_table_names_real_rules():
    cells = (line.split("|")[2] for line in page("docs/protocol.md").splitlines() if "| `" in line)
    assert set(re.findall("`(.*?)`", " ".join(cells))) <= RULES.keys()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"]\((?!https:)([\w./-]*)#?([\w-]*)\)", page(path)):
        headings = re.findall("^#+ (.*)", page(path.parent / target if target else path), re.M)
        assert anchor in [
            "",
            *(re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings),
        ]


def test_the_version_stands_alike_everywhere():
    assert version("sitemap-guard") == sitemap_guard.__version__
    assert f"## {sitemap_guard.__version__}\n" in page("CHANGELOG.md")
