import pytest

from sitemap_guard.command.options import OPTIONS, parse
from sitemap_guard.errors import CheckError
from sitemap_guard.version import VERSION


def test_options_and_paths_may_be_mixed():
    words = "a --jobs 2 - --rule=x=off --strict --rule y=error --format JSON -- --fix"
    options = parse(words.split())
    assert (options.arguments, options.jobs, options.format) == (["a", "-", "--fix"], 2, "json")
    assert (options.strict, options.fix) == (True, None)
    assert options.rule == (("x", "off"), ("y", "error"))


def test_a_changed_file_is_not_taken_for_an_option(project):
    project.write({"--fix": "", "-a.xml": ""})
    options = parse(["--hook", "--strict", "--fix", "-a.xml"])
    assert (options.arguments, options.strict, options.fix) == (["./--fix", "./-a.xml"], True, None)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--config"], "argument --config: expected one argument"),
        (["--jobs", "--header=A: secret"], "argument --jobs: expected one argument"),
        (["--jobs", "-1"], "argument --jobs: expected a whole number from 1 up, not -1"),
        (["--strict=no"], "argument --strict: expected no value"),
        (["--qqq=A: secret"], "unknown option --qqq"),
        (["--qqq secret"], "unknown option --qqq"),
    ],
)
def test_a_mistake_is_named(words, message):
    with pytest.raises(CheckError) as error:
        parse(words)
    assert str(error.value) == f"{message} (see --help)"


@pytest.mark.parametrize("word", ["-h", "--help"])
def test_the_help_lists_every_option(project, word):
    lines = project.run(word).out.splitlines()
    assert [line.split()[0] for line in lines if line.startswith("  ")] == list(OPTIONS)


def test_the_version(project):
    assert project.run("--version").out == f"sitemap-guard {VERSION}\n"
