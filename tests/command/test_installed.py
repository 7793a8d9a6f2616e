"""The hook, the Action and the package, each installed for real from a copy of this checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from documents import CONFIG, HOME, MIRRORED, document, html, packed, posix_only
from runner import commands

PROJECT = Path(__file__).parents[2]
ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
BIN = Path(sys.executable).parent
PROXIES = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}


@pytest.fixture(autouse=True)
def _package_index_stays_reachable(project, monkeypatch):
    for name, value in PROXIES.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """With any uncommitted changes committed, since pre-commit and pip take only commits."""
    ignored = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", ".hypothesis")
    copy = shutil.copytree(
        PROJECT, tmp_path_factory.mktemp("copy") / "sitemap guard", ignore=ignored
    )
    git = ["git", "-C", copy, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], ["commit", "--message=Copy"], ["tag", "v1"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    return copy


@pytest.mark.parametrize("manager", ["pre-commit", "prek"])
def test_the_hooks(project, checkout, manager, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(tmp_path / "prek"))
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")

    def configure(*hooks):
        repos = [{"repo": str(checkout), "rev": "v1", "hooks": [{"id": hook} for hook in hooks]}]
        project.write({".pre-commit-config.yaml": yaml.safe_dump({"repos": repos})})

    def commit(files):
        project.write(files)
        project.git("add", "--all")
        done = project.git("commit", "--message=Change the site", check=False)
        return done.returncode, re.findall(r"error\[(.*?)]|(Repaired)", done.stdout + done.stderr)

    configure("sitemap-guard", "sitemap-guard-site")
    subprocess.run([BIN / manager, "install"], check=True)
    assert commit({"sitemap.xml.gz": packed(document("/a b/"))}) == (1, [("url-unencoded", "")])
    assert commit(
        {"sitemap.xml.gz": packed(document("/a/")), "_layouts/sitemap.xml": "---\n---\n"}
    ) == (0, [])

    rooted = {"site/sitemap.xml": document("/a/"), CONFIG: f"{MIRRORED}site-root: site"}
    assert commit(rooted) == (0, [])
    robots = f"Sitemap: {HOME}/sitemap.xml\nUser-agent: *\nDisallow: /a/"
    assert commit({"site/robots.txt": robots}) == (1, [("robots-blocked", "")])
    project.git("rm", "--force", "site/robots.txt", CONFIG)
    assert commit({}) == (0, [])

    project.write({".gitignore": "dist/", "dist/sitemap.xml": ""})
    whole = subprocess.run(
        [BIN / manager, "run", "--hook-stage=manual"], capture_output=True, text=True
    )
    assert (whole.returncode, "dist/sitemap.xml:1:1: error[file-empty]" in whole.stdout) == (
        1,
        True,
    )

    configure("sitemap-guard-fix")
    assert commit({"a/sitemap.xml": document("/a b/")}) == (1, [("", "Repaired")])
    assert commit({}) == (0, [])

    configure("sitemap-guard-sync")
    assert commit({"a/sitemap.xml": document("/a/", "/a/")}) == (1, [])
    assert (commit({}), project.read("a/sitemap.xml").decode()) == ((0, []), document("/a/"))


@pytest.fixture
def action(project, checkout, tmp_path):
    """Run the Action's script in the current folder. Give its status, annotations and outputs."""
    [step] = [step for step in ACTION["runs"]["steps"] if "run" in step]
    (tmp_path / "script").write_text(step["run"])

    def run(**inputs):
        values = {f"inputs.{name}": each["default"] for name, each in ACTION["inputs"].items()}
        values |= {f"inputs.{name.replace('_', '-')}": value for name, value in inputs.items()}
        values["steps.python.outputs.python-path"] = "" if "python" in inputs else sys.executable
        files = {name: tmp_path / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        files["GITHUB_OUTPUT"].write_text("")
        environment = {
            name: values[expression.strip("${} ")] for name, expression in step["env"].items()
        }
        environment |= files | {"GITHUB_ACTION_PATH": checkout, "RUNNER_TEMP": tmp_path}
        shell = ["bash", "--noprofile", "--norc", "-e", "-o", "pipefail", tmp_path / "script"]
        done = subprocess.run(shell, env=os.environ | environment, capture_output=True, text=True)
        outputs = dict(line.split("=") for line in files["GITHUB_OUTPUT"].read_text().split())
        assert outputs.keys() == ACTION["outputs"].keys()
        annotations = [
            (each.get("file"), each["title"]) for _, each, _ in commands(done.stdout + done.stderr)
        ]
        return done.returncode, annotations, " ".join(outputs.values())

    return run


@posix_only
def test_the_action(project, checkout, action):
    shadows = {f"{name}.py": "raise SystemExit(9)" for name in ("venv", "yaml", "sitemap_guard")}
    project.commit(
        shadows | {"my site/a/sitemap.xml": document("/a b/"), "-b/sitemap.xml": document("/#b")}
    )
    broken, warned = ("my site/a/sitemap.xml", "url-unencoded"), ("-b/sitemap.xml", "url-fragment")
    assert action() == (1, [warned, broken], "1 1 2 2 0")
    assert action(working_directory="my site", paths="**/*.xml\n\n", primary_mirror=HOME) == (
        1,
        [broken],
        "1 0 1 1 0",
    )
    assert action(paths="-b", python=sys.executable, report="sarif:a.sarif") == (
        0,
        [warned],
        "0 1 1 1 0",
    )
    assert action(paths="-b", strict="True") == (1, [warned], "0 1 1 1 0")
    assert action(compare="HEAD", new_only="true", rules="element-order=error") == (
        0,
        [],
        "0 0 2 2 0",
    )
    for mistake in ({"paths": "$(touch pwned)*"}, {"strict": "yes"}, {"config": "none.yaml"}):
        assert action(**mistake) == (2, [(None, "sitemap-guard")], "0 0 0 0 0")
    assert project.git("status", "--short").stdout == "?? a.sarif\n"
    assert project.git("-C", checkout, "status", "--short", "--ignored").stdout == ""


@posix_only
def test_the_action_syncs_and_fails_only_on_what_remains(project, action):
    project.commit({"public/sitemap.xml": document("/", "/gone/"), "public/index.html": html()})
    inputs = {"primary_mirror": HOME, "site_root": "public", "check_pages": "true", "sync": "true"}
    assert action(**inputs) == (0, [], "0 0 1 1 1")
    assert project.read("public/sitemap.xml").decode() == document("/")
    project.write({"public/sitemap.xml": document("/", "/a/", "/b/", "/c/")})
    assert action(**inputs) == (1, [("public/sitemap.xml", "page-missing")] * 3, "3 0 1 4 4")


@posix_only
def test_the_weekly_recipe(project, action, server, tmp_path, monkeypatch):
    blocks = re.findall(
        r"```yaml\n(.*?)```", (PROJECT / "docs/hook-and-action.md").read_text(), re.S
    )
    [recipe] = [each.replace(HOME, server.url) for each in blocks if "schedule:" in each]
    _, check, keep = yaml.safe_load(recipe)["jobs"]["sitemap"]["steps"]
    assert keep["if"] == "${{ !cancelled() }}"
    monkeypatch.setenv("no_proxy", "127.0.0.1," + os.environ.get("no_proxy", ""))
    project.commit({"README": ""})
    project.git("clone", "--bare", ".", remote := tmp_path / "remote")

    def week(number, paths, redirects=(), length=None, is_down=False):
        """Run the job in a new clone. Give its status, its findings and the list that it left."""
        server.routes = dict.fromkeys(paths, "<html></html>")
        server.routes |= {old: (301, {"Location": new}, "") for old, new in redirects}
        server.routes["/sitemap.xml"] = document(*paths).replace(HOME, server.url)[:length]
        if is_down:
            server.routes = dict.fromkeys(server.routes, (500, {}, ""))
        project.git("clone", remote, clone := tmp_path / f"week {number}")
        monkeypatch.chdir(clone)
        status, annotations, _ = action(**{x: str(value) for x, value in check["with"].items()})
        subprocess.run(["bash", "-e", "-c", keep["run"]], check=True)
        saved = project.git("-C", remote, "show", f"HEAD:{check['with']['compare']}").stdout
        return status, [rule for _, rule in annotations], saved.replace(server.url, "").split()

    blog, news = ([f"/{folder}/{n}/" for n in range(12)] for folder in ("blog", "news"))
    moves = zip(blog, news, strict=True)
    assert week(1, ["/", "/tea/", *blog]) == (0, [], ["/", "/tea/", *blog])
    assert week(2, ["/", *news], moves) == (0, ["page-removed"], ["/", *news])
    assert week(3, ["/", *news], length=300) == (1, ["xml-syntax"], ["/", *news])
    assert week(4, ["/", *news], is_down=True) == (1, ["sitemap-unreachable"], ["/", *news])
    assert week(5, ["/"]) == (1, ["urls-dropped"], ["/"])
    assert week(6, ["/"]) == (0, [], ["/"])


@posix_only
@pytest.mark.parametrize("earlier", [[], ["/opt/lib"]])
def test_the_action_shows_setup_python_its_library(tmp_path, earlier):
    """The stand-in notes where the loader would look. It names itself as the installed Python."""
    python = tmp_path / "tool cache/x64/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\necho "$LD_LIBRARY_PATH" >&2\necho "$0"\n')
    python.chmod(0o755)
    [script] = [step["run"] for step in ACTION["runs"]["steps"] if "run" in step]

    def searched(variable):
        environment = {"PATH": os.environ["PATH"], "LD_LIBRARY_PATH": ":".join(earlier)}
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-e", "-o", "pipefail", "-c", script],
            env=environment | {variable: python},
            capture_output=True,
            text=True,
            check=True,
        )
        return done.stderr.splitlines()

    assert searched("SETUP_PYTHON") == [":".join([f"{tmp_path}/tool cache/x64/lib", *earlier])] * 2
    assert searched("INPUT_PYTHON") == [":".join(earlier)] * 2


def test_the_sarif_recipe_has_the_permissions_for_a_private_repository():
    manual = (PROJECT / "docs/hook-and-action.md").read_text("utf-8")
    [recipe] = [each for each in re.findall(r"(?s)```yaml(.*?)```", manual) if "sarif" in each]
    assert yaml.safe_load(recipe)["permissions"] == {
        "actions": "read",
        "contents": "read",
        "security-events": "write",
    }


def test_every_input_reaches_the_command():
    from sitemap_guard.command import action

    assert ACTION["inputs"].keys() == {*action.INPUTS, "paths", "working-directory", "python"}


@pytest.mark.parametrize(
    "words",
    [
        "zizmor --offline action.yml .github/workflows/ci.yml",
        "check-jsonschema --builtin-schema vendor.github-actions action.yml",
        "check-jsonschema --builtin-schema vendor.github-workflows .github/workflows/ci.yml",
        "pre-commit validate-manifest .pre-commit-hooks.yaml",
    ],
)
def test_other_tools_accept_our_manifests(words):
    tool, *arguments = words.split()
    assert subprocess.run([BIN / tool, *arguments], cwd=PROJECT).returncode == 0


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_works_outside_the_checkout(project, checkout, tmp_path, origin):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    package = f"git+{checkout.as_uri()}"
    if origin == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, checkout], check=True)
        [package] = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    subprocess.run([*pip, "--python", tmp_path / "env", "install", package], check=True)
    project.write(document("/a b/"))
    done = subprocess.run(
        [tmp_path / "env" / BIN.name / "sitemap-guard"], capture_output=True, text=True
    )
    assert (done.returncode, "error[url-unencoded]" in done.stdout) == (1, True)
    assert list((tmp_path / "env").rglob("sitemap_guard/py.typed"))


def test_the_gitlab_job(project, checkout, tmp_path):
    page = (checkout / "docs/gitlab.md").read_text("utf-8")
    job = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.S)[1])["sitemap"]
    script = "\n".join(job["script"])
    script = script.replace("https://github.com/OWNER/sitemap-guard@COMMIT", checkout.as_uri())
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "image"], check=True)
    project.commit(document("/a b/"))
    path = f"{tmp_path / 'image/bin'}{os.pathsep}{os.environ['PATH']}"
    assert subprocess.run(["sh", "-ec", script], env=os.environ | {"PATH": path}).returncode == 1
    items = json.loads(project.read(job["artifacts"]["reports"]["codequality"]))
    assert [each["check_name"] for each in items] == ["url-unencoded"]
    assert all(map(os.path.isfile, job["artifacts"]["paths"]))
