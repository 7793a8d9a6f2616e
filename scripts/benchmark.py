"""Time sitemap-guard against yardsticks, and print a Markdown table of ratios and peak memory.

    python scripts/benchmark.py [--all] [--folder DIR] [PART OF A NAME ...]

It times the sitemap-guard that is installed for this Python, on Linux or macOS. A rival that is not
installed is left out: xmllint, ultimate-sitemap-parser, sitemap-verify and lychee.
"""

import argparse
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import workloads as w
from timing import HEADER, Command, Row, measure

PROJECT = Path(__file__).resolve().parent.parent
BIN = Path(sys.executable).parent
EMPTY_LOOP = """
import sys
from defusedxml.ElementTree import iterparse
for name in sys.argv[1:]:
    if name.endswith(".gz"):
        import gzip
        name = gzip.open(name)
    events = iterparse(name, ("start", "end"))
    _, root = next(events)
    for event, element in events:
        if event == "end":
            root.clear()
"""
HTML_PARSER = """
import html.parser, pathlib
for page in pathlib.Path().rglob("*.html"):
    html.parser.HTMLParser().feed(page.read_text())
"""
SITEMAP_PARSER = """
from usp.tree import sitemap_from_str
sum(1 for _ in sitemap_from_str(open("sitemap.xml").read()).all_pages())
"""
DATE_OF_EACH_FILE = """
import pathlib, subprocess
for page in pathlib.Path("public").rglob("*.html"):
    subprocess.run(["git", "log", "-1", "--format=%cI", page], capture_output=True)
"""
ACTION = (sys.executable, "-I", "-X", "utf8", "-m", "sitemap_guard.command.action")
API = "import sitemap_guard; sitemap_guard.check(['sitemap.xml'])"

SETS: dict[str, Callable[[Path], None]] = {
    **{name: partial(w.single, entry=entry) for name, entry in w.ENTRIES.items()},
    "small": partial(w.configured, entry=w.plain, count=50),
    "gzip": partial(w.single, entry=w.plain, name="sitemap.xml.gz"),
    "news": partial(w.single, entry=w.news, count=1000),
    "huge": partial(w.single, entry=w.plain, count=2_700_000),
    "text": w.text,
    "blank-lines": w.ending_in_blank_lines,
    "committed": w.committed,
    "no-sitemap": w.without_sitemap,
    "oversized": partial(w.oversized, is_split=False),
    "split": partial(w.oversized, is_split=True),
    "million": partial(w.indexed, children=20, size=50_000),
    "ten-million": partial(w.indexed, children=200, size=50_000),
    "million-versions": partial(w.indexed, children=20, size=50_000, entry=w.translated),
    "thousand-files": partial(w.indexed, children=1000, size=50),
    "wide-index": partial(w.indexed, children=50_000, size=2),
    "built": partial(w.built, addresses=map(w.address, range(10_000)), cards=100),
    "linked": partial(w.with_unlisted_page, name="tea"),
    "unlinked": partial(w.with_unlisted_page, name="draft"),
    "alternating-folders": partial(w.in_folders, alternating=True),
    "sorted-folders": partial(w.in_folders, alternating=False),
    "redirects": partial(w.with_redirects, count=2000),
    "no-redirects": partial(w.with_redirects, count=0),
    "splats": partial(w.with_splats, count=2000),
    "no-splats": partial(w.with_splats, count=0),
    "htaccess": partial(w.on_apache, has_htaccess=True),
    "no-htaccess": partial(w.on_apache, has_htaccess=False),
    "workflows": partial(w.with_workflows, count=100),
    "few-workflows": partial(w.with_workflows, count=10),
    "renamed": partial(w.renamed, count=3000),
    "few-renamed": partial(w.renamed, count=300),
    "findings": partial(w.indexed, children=4, size=50_000, entry=w.two_faults),
    "robots": w.with_long_robots,
    "starred-robots": partial(w.with_starred_robots, count=1000),
    "empty-robots": partial(w.with_starred_robots, count=0),
    "starred-ignores": partial(w.with_starred_ignores, count=200),
    "few-starred-ignores": partial(w.with_starred_ignores, count=20),
    "ignores": w.with_ignores,
    "crowded": w.crowded,
}


def guard(files: str, *arguments: str, label: str = "checking it") -> Command:
    changes_files = "--fix" in arguments or "--sync" in arguments
    return Command(label, files, (str(BIN / "sitemap-guard"), *arguments), changes_files)


def python(label: str, files: str, script: str, *arguments: str) -> Command:
    return Command(label, files, (sys.executable, "-c", script, *arguments))


def loop(files: str) -> Command:
    return python("empty loop", files, EMPTY_LOOP, "sitemap*.xml*")


def against_loop(work: str, files: str, target: float | None = None, slow: bool = False) -> Row:
    return Row(work, guard(files), loop(files), target, slow)


def rows(schema: str | None) -> Iterator[Row]:
    clean = guard("plain", label="the clean file")
    yield against_loop("50 URLs, with a config", "small", 2.5)
    yield against_loop("plain: 50,000 URLs", "plain", 1)
    yield against_loop("rich: 4 alternates, 3 images", "rich")
    yield against_loop("percent-encoded Cyrillic", "cyrillic", 1.25)
    yield against_loop("queries", "queries", 1.25)
    yield against_loop("one line", "one-line", 1.25)
    yield against_loop("entries of many shapes", "ragged")
    yield against_loop("gzip", "gzip")
    yield against_loop("50,000 videos", "video")
    yield against_loop("1,000 news items", "news")
    yield against_loop("broken alternates in every entry", "one-way")
    yield Row("text sitemap", guard("text"), clean)
    yield Row("2,000,000 blank lines at the end", guard("blank-lines"), clean, 2)
    yield Row("a space in every URL", guard("spaces"), clean, 2.5)
    yield Row("a bad date in every entry", guard("dates"), clean, 2.5)
    yield Row("every URL relative", guard("relative"), clean, 2.5)
    yield Row("a bare & in every URL", guard("ampersands"), clean, 4)
    yield Row("`--fix`, a space in every URL", guard("spaces", "--fix"), clean, 6)
    yield Row(
        "`--sync` writes a first sitemap of 2,000 pages, dated from 100 commits",
        guard("no-sitemap", "--sync"),
        python("`git log` for each file", "no-sitemap", DATE_OF_EACH_FILE),
        0.1,
        slow=True,
    )
    yield Row(
        "`--sync` splits 130,000 URLs with images and alternates",
        guard("oversized", "--sync"),
        guard("split", label="checking the result"),
        4,
        slow=True,
        megabytes=64,
    )
    yield Row("2,000 `ignore` patterns, 50,000 faults", guard("ignores"), clean)
    yield Row("robots.txt with 10,500 rules", guard("robots"), clean)
    yield Row(
        "robots.txt with 1,000 rules like `/catalog/*/f7/`",
        guard("starred-robots"),
        guard("empty-robots", label="no rules"),
        5,
    )
    yield Row(
        "200 `ignore` patterns like `*/old7/*`, 100,000 faults",
        guard("starred-ignores"),
        guard("few-starred-ignores", label="20 patterns"),
        2,
    )
    yield Row(
        "2,000 redirect rules", guard("redirects"), guard("no-redirects", label="no rules"), 3
    )
    yield Row(
        "2,000 redirect rules like `/old/7/*`",
        guard("splats"),
        guard("no-splats", label="no rules"),
        3,
    )
    yield Row(
        "`--check-pages`, 10,000 pages under 500 `Redirect` lines and the usual rewrites",
        guard("htaccess"),
        guard("no-htaccess", label="no `.htaccess`"),
        2,
    )
    yield Row(
        "100 sites with a workflow each",
        guard("workflows"),
        guard("few-workflows", label="10 sites"),
        12,
    )
    yield Row(
        "`--check-pages`, 20,000 pages that alternate between 100 folders",
        guard("alternating-folders"),
        guard("sorted-folders", label="the same, sorted"),
        1.5,
    )
    yield Row(
        "`--compare`, 3,000 renamed site folders",
        guard("renamed", "new", "--compare", "old"),
        guard("few-renamed", "new", "--compare", "old", label="300 folders"),
        12,
    )
    for style in ("json", "csv", "html"):
        yield Row(
            f"400,000 findings as {style.upper()}",
            guard("findings", "--format", style),
            guard("findings", label="as text"),
            slow=True,
            megabytes=64,
        )
    yield Row(
        "50 URLs among 100,000 files",
        guard("crowded"),
        Command("`find`", "crowded", ("find", ".", "-iname", "x")),
    )
    yield against_loop("index of 20 plain files", "million", 0.55)
    yield Row("one child of that index", guard("million", "sitemap-7.xml"), clean, 1.2)
    yield Row(
        "`--compare` on that index", guard("million", "--compare", "."), guard("million"), 2.5
    )
    yield against_loop("index of 1,000 files of 50 URLs", "thousand-files")
    yield against_loop("a million URLs, alternates across files", "million-versions", slow=True)
    yield Row(
        "index of 200 plain files",
        guard("ten-million"),
        guard("million", label="20 files"),
        slow=True,
    )
    yield Row("one file of 500 MB", guard("huge"), clean, slow=True)
    yield Row(
        "`--check-pages`, 10,000 pages of 50 kB",
        guard("built"),
        python("`html.parser`", "built", HTML_PARSER),
        0.15,
        True,
    )
    for files in ("linked", "unlinked"):
        yield Row(
            f"`--check-pages`, the same and one {files} page that is not listed",
            guard(files),
            python("`html.parser`", files, HTML_PARSER),
            0.15,
            True,
        )
    yield Row(
        "`--hook` on a commit elsewhere, in a site of 10,000 pages",
        guard("committed", "--hook", "notes.md"),
        loop("small")._replace(label="empty loop, 50 URLs"),
        2.5,
    )
    for files, size in (("small", "50"), ("plain", "50,000")):
        command = guard(files, "sitemap.xml", label="the command")
        yield Row(f"Python `check()`, {size} URLs", python("", files, API), command)
        yield Row(f"Action's check step, {size} URLs", Command("", files, ACTION), command)
        hook = (
            str(BIN / "pre-commit"),
            "run",
            "--config",
            "../hook.yaml",
            "--files",
            "sitemap.xml",
        )
        yield Row(
            f"hook under pre-commit, {size} URLs", Command("", files, hook), command, slow=True
        )
    install = (sys.executable, "-I", str(PROJECT / "scripts/install_action.py"), ".")
    bare = Command("`python -m venv`", "small", (sys.executable, "-m", "venv", "environment"), True)
    yield Row("Action's install", Command("", "small", install, True), bare, slow=True)
    yield from _rivals(schema)
    # Last, because listing its files raises the memory that each later child starts from.
    yield Row(
        "index of 50,000 files of 2 URLs",
        guard("wide-index"),
        loop("wide-index"),
        slow=True,
        megabytes=100,
    )


def _rivals(schema: str | None) -> Iterator[Row]:
    if shutil.which("xmllint"):
        stream = ("xmllint", "--noout", "--stream")
        yield Row(
            "plain",
            guard("plain"),
            Command("`xmllint --stream`", "plain", (*stream, "sitemap.xml")),
        )
        if schema:
            words = (*stream, "--schema", os.path.abspath(schema), "sitemap-*.xml")
            yield Row(
                "index of 20 plain files",
                guard("million"),
                Command("`xmllint --stream --schema`", "million", words),
                1,
            )
    verify = (
        str(BIN / "sitemap-verify"),
        "check",
        "sitemap.xml",
        "--no-check-reachability",
        "--no-recursive",
    )
    for files in ("plain", "rich"):
        if importlib.util.find_spec("usp"):
            yield Row(
                files,
                guard(files),
                python("ultimate-sitemap-parser", files, SITEMAP_PARSER),
                slow=True,
            )
        if os.path.exists(verify[0]):
            yield Row(files, guard(files), Command("sitemap-verify", files, verify), 0.2, True)


@cache
def prepared(top: Path, files: str) -> Path:
    folder = top / files
    if not folder.exists():
        # In another process: a child's peak memory starts from what this one holds.
        script = f"import benchmark as b, sys; b.SETS[{files!r}](b.Path(sys.argv[1]))"
        draft = top / f"{files}.draft"
        subprocess.run([sys.executable, "-c", script, draft], cwd=PROJECT / "scripts", check=True)
        subprocess.run(["git", "init", "--quiet", draft], check=True)
        draft.rename(folder)
    return folder


def write_hook_config(path: Path, hook: str, arguments: Sequence[str] = ()) -> Path:
    commit = subprocess.check_output(["git", "-C", PROJECT, "rev-parse", "HEAD"], text=True).strip()
    repository = {"repo": str(PROJECT), "rev": commit, "hooks": [{"id": hook, "args": arguments}]}
    path.write_text(json.dumps({"repos": [repository]}))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("only", nargs="*", help="run the rows whose work holds one of these texts")
    parser.add_argument(
        "--all", action="store_true", help="add the slow and live rows, which need 5 GB of disk"
    )
    parser.add_argument("--folder", type=Path, help="keep the workloads here for the next run")
    parser.add_argument("--schema", help="sitemap.xsd, for xmllint --schema")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        top = (options.folder or Path(scratch)).resolve()
        top.mkdir(exist_ok=True)
        write_hook_config(top / "hook.yaml", "sitemap-guard")
        os.environ["PRE_COMMIT_HOME"] = str(top / "pre-commit")
        print(HEADER)
        for row in rows(options.schema):
            if (
                any(text in row.work for text in options.only)
                if options.only
                else options.all or not row.slow
            ):
                print(measure(row, partial(prepared, top)), flush=True)
    if options.all or options.only:  # in a process of its own, which has the memory of a new one
        live = PROJECT / "scripts/live_benchmark.py"
        subprocess.run([sys.executable, live, *options.only], check=True)


if __name__ == "__main__":
    main()
