import json
import os
import re
import sys
from pathlib import Path

import pytest
from documents import HOME, document, element, entry, posix_only
from markdown_it import MarkdownIt
from runner import commands

import sitemap_guard
from sitemap_guard import scratch

MANY = document(*(f"/{n} p/" for n in range(1204)), "/a/#b")
HOSTILE = "::add-mask::a\n::stop-commands::b\r##[error]c\x9b31m\u202e[d](http://e.uz)`|*f*@g<img>"


def test_text(project):
    project.write(MANY)
    assert project.run("--max-per-rule=1") == (
        1,
        f"""\
sitemap.xml:3:6: error[url-unencoded] URL holds characters that must be percent-encoded
    found: {HOME}/0 p/
    use:   {HOME}/0%20p/
    ... and 1,203 more in this file
sitemap.xml:1207:6: warning[url-fragment] URL has a #fragment, which crawlers drop
    found: {HOME}/a/#b
    use:   {HOME}/a/

  1,204 error[url-unencoded]
      1 warning[url-fragment]
1 sitemap, 1,205 URLs: 1,204 errors, 1 warning. 1,204 can be repaired with --fix.
Pages: 0 of 1,205 checked.
Not checked:
  - 1,205 pages. Pages are checked with --check-pages or --online.
  - The URLs' scheme and host were not checked. Set primary-mirror.
  - robots.txt and the sitemap's location were not checked. Set site-root.
While old faults wait to be mended, --update-baseline lets only new ones fail.
""",
        "",
    )


def test_the_first_findings_are_the_ones_listed(project):
    paths = ["/a\\b/", "https://example.kz/a b/", "/c d/", "/e\\f/", "/g h/"]
    run = project.check(document(*paths), "--max-per-rule=3", "--rule=mirror-mixed=off")
    assert run.each("line") == [3, 4, 5]
    assert run.report["counts"] == {"errors": 5, "warnings": 0, "by_rule": {"url-unencoded": 5}}


def test_a_long_value_is_cut(project):
    project.write(document(entry("/a/", element("priority", "9" * 1_000_000))))
    assert [
        len(project.run(f"--format={each}").out) < 6000 for each in ("text", "github", "json")
    ] == [True] * 3


@pytest.mark.parametrize(
    ("options", "status"), [([], 0), (["--strict"], 1), (["--rule=url-fragment=error"], 1)]
)
@pytest.mark.parametrize("style", ["text", "github", "json", "sarif"])
def test_the_status_is_the_same_in_every_format(project, style, options, status):
    project.write(document("/a/#b"))
    assert project.run("--format", style, *options).status == status


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--stirct", "unknown option --stirct; did you mean --strict?"),
        ("--rule url-fragment", "expected ID=LEVEL"),
        ("--rule url-fragmen=off", "--rule: unknown rule url-fragmen; did you mean url-fragment?"),
        ("--explain url-fragmen", "did you mean url-fragment?"),
        ("--max-per-rule -1", "expected a whole number"),
        ("--new-only", "--new-only needs --compare"),
        ("--check-pages", "check-pages needs site-root"),
        ("--site-root dist", "dist is not a folder"),
        ("--config none.yaml", "cannot read the config none.yaml"),
        ("--report json:sitemap.xml", "would overwrite the sitemap"),
        ("--report csv:.sitemap-guard-baseline.tsv", "would overwrite the baseline"),
        ("--update-baseline --baseline a --report csv:a", "would overwrite the baseline"),
        ("--update-baseline --fix", "--update-baseline cannot go with"),
        ("--update-baseline --no-baseline", "--no-baseline cannot go with"),
        ("--report sarif:.", "cannot write ."),
    ],
)
def test_bad_usage(project, options, message):
    project.write(document("/"))
    run = project.run(*options.split())
    assert (run.status, message in run.err) == (2, True)


@posix_only
def test_a_report_does_not_overwrite_a_sitemap_by_another_path(project):
    project.write(document("/"))
    os.symlink(".", "here")
    run = project.run("sitemap.xml", "--report", "json:here/sitemap.xml")
    assert (run.status, Path("sitemap.xml").read_text("utf-8")) == (2, document("/"))
    assert "--report would overwrite the sitemap here/sitemap.xml" in run.err


@pytest.fixture
def workflow(project, monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"):
        monkeypatch.setenv(name, str(tmp_path / name))
    return lambda name: (tmp_path / f"GITHUB_{name}").read_text("utf-8")


@pytest.mark.parametrize("build", [{}, {"public/.git": "gitdir: x"}, {"public/.git/HEAD": ""}])
@pytest.mark.parametrize("workspace", [".", ".."], ids=["checkout", "checkout with a path"])
@pytest.mark.parametrize("start", [".", "public"])
def test_paths_start_at_the_checkout(project, workflow, monkeypatch, build, workspace, start):
    project.write({"public/sitemap.xml": document("/a b/")} | build)
    monkeypatch.setenv("GITHUB_WORKSPACE", os.path.abspath(workspace))
    os.chdir(start)
    run = project.run(str(project.path / "public/sitemap.xml"))
    assert [each["file"] for _, each, _ in commands(run.out)] == ["public/sitemap.xml"]


def test_a_repository_around_the_workspace_is_not_the_checkout(project, workflow, monkeypatch):
    project.write({"work/.git/HEAD": "", "work/public/sitemap.xml": document("/a b/")})
    monkeypatch.setenv("GITHUB_WORKSPACE", os.path.abspath("work"))
    run = project.run("work/public/sitemap.xml")
    assert [each["file"] for _, each, _ in commands(run.out)] == ["public/sitemap.xml"]


def test_sarif_paths_start_at_the_current_repository(project):
    project.write({"public/.git": "gitdir: x", "public/sitemap.xml": document("/a b/")})
    [result] = project.run("--format=sarif", "public").report["runs"][0]["results"]
    location = result["locations"][0]["physicalLocation"]["artifactLocation"]
    assert location["uri"] == "public/sitemap.xml"


def test_annotations_show_each_rule_before_any_repeat(project, workflow):
    project.write({"a,b/sitemap.xml": MANY})
    os.chdir("a,b")
    found = commands(project.run("--max-per-rule=2").out)
    assert [(level, each["file"], each["line"], each["title"]) for level, each, _ in found] == [
        ("error", "a,b/sitemap.xml", "3", "url-unencoded"),
        ("warning", "a,b/sitemap.xml", "1207", "url-fragment"),
        ("error", "a,b/sitemap.xml", "4", "url-unencoded"),
    ]
    assert found[0][2].splitlines() == [
        "a,b/sitemap.xml:3:6: URL holds characters that must be percent-encoded"
        " (1,204 in this file)",
        f"found: {HOME}/0 p/",
        f"use: {HOME}/0%20p/",
    ]
    assert workflow("OUTPUT") == "errors=1204\nwarnings=1\nfiles=1\nurls=1205\npages-checked=0\n"


def test_the_summary_shows_the_change_and_stays_small(project, workflow):
    project.commit(document("/old/"))
    project.write({f"sitemap-{n}.xml": document(f"/{n}" + "*" * 1500) for n in range(300)})
    project.write(document("/new/"))
    project.run("--compare=HEAD")
    page = MarkdownIt("gfm-like", {"linkify": False}).render(summary := workflow("STEP_SUMMARY"))
    assert "Since HEAD: 301 URLs added, 1 removed." in page
    assert f"<li><code>{HOME}/old/</code></li>" in page
    assert len(summary) < 50_000


@posix_only
@pytest.mark.parametrize(
    "option", ["--format=text", "--format=json", "--format=sarif", "--format=github", "--diff"]
)
def test_hostile_text_stays_text(project, workflow, option):
    name = HOSTILE.replace("/", "") + "\x1b[2J sitemap.xml"
    escaped = HOSTILE.replace("<", "&lt;").replace("\r", "&#13;")
    project.write({name: document(entry("/" + escaped, element("priority", "0,5")))})
    run = project.run(option, "--", name, name + "gone")
    output = run.out + run.err
    assert not re.search("[\x1b\x9b\u202e\r]", output)
    annotated = option in ("--format=github", "--diff")
    assert {level for level, _, _ in commands(output)} == (
        {"error", "warning"} if annotated else set()
    )
    if annotated:
        page = MarkdownIt("gfm-like", {"linkify": False}).render(workflow("STEP_SUMMARY"))
        assert not re.search("<(a|img|em)[ >]", page)
        assert page.count("<td") == 4 * page.count("<tr>") - page.count("<th ") - page.count("<th>")


def test_sarif_beside_another_format_and_within_limits(project):
    project.write({"ч ай/sitemap.xml": document(*(f"/[{n}] p/" for n in range(50_000)))})
    assert project.check(None, "--report=sarif:out/a.sarif").report["counts"]["errors"] == 50_000
    [run] = json.loads(data := project.read("out/a.sarif"))["runs"]
    assert (len(run["results"]), run["columnKind"], len(data) < 10_000_000) == (
        5000,
        "unicodeCodePoints",
        True,
    )
    assert "/\\[0\\] p/" in run["results"][0]["message"]["text"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "%D1%87%20%D0%B0%D0%B9/sitemap.xml"},
        "region": {"startLine": 3, "startColumn": 6},
    }
    needed = {"id", "shortDescription", "fullDescription", "help"}
    assert all(needed <= rule.keys() for rule in run["tool"]["driver"]["rules"])


def test_the_manual(project):
    assert "url-unencoded               error   fix  A URL holds" in project.run("--list-rules").out
    assert f"Bad:\n    {HOME}/чай/\n" in project.run("--explain=url-unencoded").out


def test_python_interface(project):
    project.write(MANY, "rules: {url-fragment: off}")
    report = sitemap_guard.check([Path("sitemap.xml")])
    assert (report.errors, report.warnings, len(report.findings)) == (1204, 0, 1204)
    report = sitemap_guard.check(".", sitemap_guard.Config(rules={"url-unencoded": False}))
    assert [(each.rule, each.line, each.suggestion) for each in report.findings] == [
        ("url-fragment", 1207, f"{HOME}/a/")
    ]
    with pytest.raises(sitemap_guard.CheckError, match="cannot read gone"):
        sitemap_guard.check("gone.xml")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
@pytest.mark.parametrize("style", ["json", "text", "github"])
def test_memory_stays_flat_when_every_finding_is_listed(project, style):
    project.write(document(*(entry(f"/{n} p/#a", element("priority", "x")) for n in range(40_000))))
    bounded = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (60 << 20,) * 2)"
    run = project.spawn("--max-per-rule=0", "--format", style, script=bounded)
    assert (run.status, run.err, run.out.count("priority must be a decimal")) == (1, "", 40_000)


def test_findings_come_in_order_when_they_are_sorted_on_disk(project, monkeypatch):
    monkeypatch.setattr(scratch, "_SORTED_AT_ONCE", 7)
    run = project.check(document(*(f"/{n} p/?a&b#c" for n in range(300))))
    rules = ("url-fragment", "url-unencoded", "xml-bare-ampersand")
    assert run.findings == [f"{line} {rule}" for line in range(3, 303) for rule in rules]


def test_only_text_and_annotations_are_cut_by_default(project):
    project.write(MANY)
    run = project.run("--report=json:a.json", "--report=csv:a.csv", "--report=html:a.html")
    assert run.out == project.run().out
    assert len(json.loads(project.read("a.json"))["findings"]) == 1205
    assert project.read("a.csv").count(b"\n") == 1206
    assert project.read("a.html").count(b' p/\\t",') == 1204
    assert len(project.run("--format=json", "--max-per-rule=2").findings) == 3


@pytest.mark.parametrize("style", ["csv", "html"])
def test_a_document_is_utf8_in_any_locale(project, monkeypatch, style):
    project.write(document("/чай/"))
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert f"{HOME}/чай/" in project.spawn(f"--format={style}").out


def test_an_option_given_as_a_subcommand(project):
    message = "sitemap-guard: there is no file named init; did you mean --init?\n"
    assert project.run("init") == (2, "", message)
    assert project.check({"init/sitemap.xml": document("/")}, "init").status == 0


def test_text_shows_encoded_letters_decoded(project):
    project.write(document("/%D1%87%D0%B0%D0%B9/#a"))
    assert project.run().out.splitlines()[1:4] == [
        "    found: https://example.uz/%D1%87%D0%B0%D0%B9/#a",
        "           https://example.uz/чай/#a",
        "    use:   https://example.uz/%D1%87%D0%B0%D0%B9/",
    ]
