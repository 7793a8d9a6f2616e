"""What the hooks check, under real pre-commit and prek, and for each kind of change."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from documents import BUILT, CONFIG, HOME, MIRRORED, ROOTED, document, html, index, posix_only

from sitemap_guard import limits

BIN = Path(sys.executable).parent
MANIFEST = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
HIDDEN = html('<meta name="robots" content="noindex">')
BROKEN = document("/a b/")
BASELINE = ".sitemap-guard-baseline.tsv"


def site(root="public"):
    pages = {f"{root}/index.html": html(), f"{root}/a/index.html": html()}
    return pages | {f"{root}/sitemap.xml": document("/", "/a/")}


def stage(project, changes):
    """A file whose content is None is deleted."""
    project.write({name: text for name, text in changes.items() if text is not None})
    for name in (name for name, text in changes.items() if text is None):
        os.remove(name)
    project.git("add", "--all")


def hook(project, changes, *options, untracked=None):
    """Stage the changes, and start the command as pre-commit would."""
    stage(project, changes)
    project.write(untracked or {})
    given = [name for name, text in changes.items() if text is not None]
    return project.run("--hook", "--format=json", *options, *given)


def checked(run):
    return sorted(file["path"] for file in run.report["files"]) if run.out else []


@pytest.mark.parametrize(
    ("changes", "findings"),
    [
        ({"public/a/index.html": None}, ["4 page-missing"]),
        ({"public/a/index.html": None, "public/b/index.html": html()}, ["4 page-missing"]),
        ({"public/a/index.html": None, "old/a.html": html()}, ["4 page-missing"]),
        ({"public/a/index.html": HIDDEN}, ["4 page-noindex"]),
        ({"public/_headers": "/a/\n  X-Robots-Tag: noindex"}, ["4 page-noindex"]),
        ({"public/vendor/tea.css": ""}, []),
        ({"netlify.toml": ""}, []),
        ({".github/workflows/deploy.yml": ""}, []),
        ({"package.json": "{}"}, []),
        ({"netlify/functions/shop.js": ""}, []),
        ({"src/middleware.ts": ""}, []),
        ({CONFIG: BUILT + "# Tea"}, []),
    ],
)
def test_a_change_that_can_decide_the_result_checks_the_site(project, changes, findings):
    project.commit(site(), BUILT)
    run = hook(project, changes)
    assert checked(run) == ["public/sitemap.xml"]
    assert run.findings == [f"public/sitemap.xml:{each}" for each in findings]


@pytest.mark.parametrize(
    ("config", "changes"),
    [
        (BUILT, {}),
        (BUILT, {"notes.md": "Tea", "requirements.txt": "tea", "pom.xml": "<project/>"}),
        (BUILT, {"old.html": None, "robots.txt": "", "other/netlify.toml": ""}),
        (BUILT, {"other/package.json": "{}", "src/api/tea.js": "", ".github/CODEOWNERS": ""}),
        (BUILT, {"-x": "", "--fix": "", "-": ""}),
        (BUILT, {"vendor/sitemap.xml": BROKEN, "_layouts/sitemap.xml": "---\n---\n"}),
        (BUILT + "exclude: [old]", {"old/sitemap.xml": BROKEN}),
        (BUILT, {"tests/sitemap.xml": BROKEN, "src/__fixtures__/broken.xml": BROKEN}),
        (ROOTED, {"public/a/index.html": None, "public/index.html": HIDDEN}),
        (None, {"public/index.html": HIDDEN, "public/humans.txt": "Tea"}),
        (MIRRORED + "site-root: dist\ncheck-pages: true", {"netlify.toml": ""}),
        (MIRRORED + "site-root: src\ncheck-pages: true", {"src/a.html": "", "src/robots.txt": ""}),
    ],
)
def test_any_other_commit_passes_in_silence(project, config, changes):
    project.commit(site() | {"public/sitemap.xml": BROKEN, "old.html": ""}, config)
    assert hook(project, changes) == (0, "", "")


@pytest.mark.parametrize("options", [[], ["--site-root=dist", "--check-pages"]])
def test_the_first_commit_passes_with_no_sitemap_and_no_build(project, options):
    assert hook(project, {CONFIG: MIRRORED, "robots.txt": ""}, *options) == (0, "", "")


def test_a_commit_elsewhere_imports_no_rule(project):
    project.commit(site(), BUILT + "rules: {url-fragment: off}\nignore: [{urls: /x, rules: []}]")
    script = (
        "import atexit, sys\n"
        "atexit.register(lambda: print([x for x in sys.modules if '.rules' in x or 'etree' in x]))"
    )
    assert project.spawn("--hook", "a.md", "a.txt", script=script) == (0, "[]\n", "")


def test_a_mistake_in_a_rule_is_reported_once_a_site_is_checked(project):
    project.commit(site(), BUILT)
    run = hook(project, {CONFIG: BUILT + "rules: {url-fragment: loud}"})
    assert (run.status, run.err.partition(" is not")[0]) == (2, f"sitemap-guard: {CONFIG}:4: loud")


def git_add(name):
    return f"{name} is not committed, so it counts as missing. Run `git add {name}`."


@pytest.mark.parametrize(
    ("changes", "name", "content", "findings"),
    [
        (
            {"public/sitemap.xml": document("/", "/b/")},
            "public/b/index.html",
            html(),
            ["public/sitemap.xml:4 page-missing"],
        ),
        (
            {"public/sitemap.xml": document("/", "/b.pdf")},
            "public/b.pdf",
            "%PDF",
            ["public/sitemap.xml:4 page-missing"],
        ),
        (
            {"public/sitemap.xml": index("/sitemap-a.xml")},
            "public/sitemap-a.xml",
            document("/"),
            ["public/sitemap.xml:3 page-missing"],
        ),
        ({"public/a.css": ""}, "public/robots.txt", "User-agent: *\nDisallow: /", []),
        ({"public/a.css": ""}, "public/_headers", "/*\n  X-Robots-Tag: noindex", []),
        ({"public/a.css": ""}, "public/sitemap-draft.xml", BROKEN, []),
    ],
)
def test_an_untracked_file_is_missing(project, changes, name, content, findings):
    project.commit(site(), BUILT)
    run = hook(project, changes, untracked={name: content})
    assert (run.findings, run.report["notes"]) == (findings, [git_add(name)])
    assert "rename" not in run.out


@pytest.mark.parametrize(
    ("host", "name", "content"),
    [
        ("github-pages", "public/b.md", "Tea"),
        ("github-pages", "public/tea.html", "---\npermalink: /b.html\n---\n"),
        ("plain", "public/.htaccess", "RewriteEngine On\nRewriteRule .* /index.html"),
    ],
)
def test_an_untracked_file_makes_no_page_on_the_host(project, host, name, content):
    project.commit(site(), BUILT + f"host: {host}")
    run = hook(project, {"public/sitemap.xml": document("/", "/b.html")}, untracked={name: content})
    assert run.findings == ["public/sitemap.xml:4 page-missing"]
    assert run.report["notes"] == [git_add(name)]


def test_an_ignored_file_is_not_missing(project):
    project.commit(site() | {".gitignore": "b/"}, BUILT)
    run = hook(project, {"public/sitemap.xml": document("/b/"), "public/b/index.html": html()})
    assert (run.status, run.findings, run.report["notes"]) == (0, [], [])


def test_a_page_that_is_only_taken_out_of_git(project):
    project.commit(site(), BUILT)
    project.git("rm", "--cached", "public/a/index.html")
    assert project.run("--hook", "--format=json").findings == ["public/sitemap.xml:4 page-missing"]


def test_an_untracked_baseline_hides_nothing(project):
    stage(project, {"sitemap.xml": BROKEN})
    project.run("--update-baseline")
    run = project.run("--hook", "--format=json", "sitemap.xml")
    assert (run.findings, run.report["notes"]) == (["3 url-unencoded"], [git_add(BASELINE)])
    project.commit({})
    assert hook(project, {"sitemap.xml": BROKEN}).findings == []
    assert hook(project, {BASELINE: None}).findings == ["3 url-unencoded"]


def test_an_untracked_file_that_is_named_is_checked(project):
    assert project.check(BROKEN, "--hook", "sitemap.xml").findings == ["3 url-unencoded"]


def test_a_site_that_loses_its_only_sitemap_fails(project):
    project.commit(site(), BUILT)
    run = hook(project, {"public/sitemap.xml": None})
    assert (run.status, run.err.partition(".")[0]) == (
        2,
        "sitemap-guard: no sitemap found in public",
    )


@pytest.mark.parametrize("command", [("rm", "-r", "public"), ("mv", "public", "www")])
def test_a_site_that_loses_its_site_root_fails(project, command):
    project.commit(site(), BUILT)
    project.git(*command)
    run = project.run("--hook")
    assert (run.status, run.err.startswith("sitemap-guard: cannot read public:")) == (2, True)


def test_a_robots_txt_that_names_an_untracked_sitemap_fails(project):
    project.commit({"public/index.html": html()}, BUILT)
    robots = {"public/robots.txt": f"Sitemap: {HOME}/sitemap.xml"}
    run = hook(project, robots, untracked={"public/sitemap.xml": document("/")})
    assert (run.status, run.report["notes"]) == (2, [git_add("public/sitemap.xml")])


@pytest.mark.parametrize(
    ("changes", "roots"),
    [
        ({"uz/public/a/index.html": None}, ["uz/public"]),
        ({"uz/vercel.json": "{}"}, ["uz/public"]),
        ({"kz/a/index.html": HIDDEN}, []),
        ({"kz/sitemap.xml": document("/")}, ["kz"]),
        ({"kz/blog/a/index.html": HIDDEN}, ["kz/blog"]),
        ({CONFIG: ""}, ["kz/blog", "kz", "uz/public"]),
    ],
)
def test_a_monorepo_has_only_its_touched_sites_checked(project, changes, roots):
    overrides = [
        {"files": "uz/public", "site-root": "uz/public", "check-pages": True},
        {"files": "kz", "site-root": "kz"},
        {"files": "kz/blog", "site-root": "kz/blog", "check-pages": True},
    ]
    files = site("uz/public") | site("kz") | site("kz/blog")
    project.commit(files, yaml.safe_dump({"overrides": overrides}))
    assert checked(hook(project, changes)) == [f"{root}/sitemap.xml" for root in roots]


@pytest.mark.parametrize(
    ("changes", "files"),
    [
        ({"a/maps/1.txt": f"{HOME}/tea/"}, ["a/maps/1.txt", "a/ru/sitemap.xml", "a/sitemap.xml"]),
        ({"a/ru/sitemap.xml": None}, ["a/maps/1.txt", "a/sitemap.xml"]),
        ({"b/sitemap-1.xml": BROKEN}, ["b/sitemap-1.xml", "b/sitemap-2.xml"]),
        ({"b/sitemap-1.xml": None}, []),
        ({"b/robots.txt": ""}, ["b/sitemap-1.xml", "b/sitemap-2.xml"]),
        ({"c/pages.xml": BROKEN}, ["c/pages.xml"]),
    ],
)
def test_with_no_config_a_site_is_an_index_or_a_folder(project, changes, files):
    indexed = {"a/sitemap.xml": index("/maps/1.txt", "/ru/sitemap.xml"), "a/maps/1.txt": HOME}
    others = dict.fromkeys(["a/ru/sitemap.xml", "b/sitemap-1.xml", "b/sitemap-2.xml"], document())
    project.commit(indexed | others)
    assert checked(hook(project, changes)) == files


@pytest.mark.parametrize(
    "options", [["--config", "ci/guard.yaml"], ["--site-root", "public", "--check-pages"]]
)
def test_the_users_options_say_where_the_site_is(project, options):
    project.commit(site() | {"ci/guard.yaml": "site-root: ../public\ncheck-pages: true"})
    assert hook(project, {"notes.md": ""}, *options) == (0, "", "")
    run = hook(project, {"public/a/index.html": None}, *options)
    assert run.findings == ["public/sitemap.xml:4 page-missing"]


@posix_only
def test_a_site_root_that_is_a_link(project):
    os.symlink("docs", "public")
    project.commit(site("docs"), BUILT)
    project.git("rm", "--cached", "docs/a/index.html")
    assert project.run("--hook", "--format=json").findings == ["public/sitemap.xml:4 page-missing"]


@pytest.fixture(params=["pre-commit", "prek"])
def manager(request, project, tmp_path, monkeypatch):
    """Sets up a hook of our manifest on the installed command. test_installed.py installs it."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(tmp_path / "prek"))
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")

    def set_up(content, hook=MANIFEST[0], **keys):
        hooks = [hook | {"language": "system"} | keys]
        config = yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]})
        project.commit(content | {".pre-commit-config.yaml": config}, BUILT)
        return lambda *words: subprocess.run(
            [BIN / request.param, *words], capture_output=True, encoding="utf-8"
        )

    return set_up


def outcome(done):
    return done.returncode, re.findall(r"(?:error|warning)\[(.*?)]", done.stdout + done.stderr)


def test_real_commits(project, manager):
    manager(site())("install")
    stage(project, {"public/a/index.html": None})
    assert outcome(project.git("commit", "-m", "Delete", check=False)) == (1, ["page-missing"])
    project.git("reset", "--hard")
    project.write({"public/sitemap.xml": document("/", "/b/"), "public/b/index.html": html()})
    assert outcome(project.git("commit", "-am", "List", check=False)) == (1, ["page-missing"])
    project.git("add", "public/b")
    assert outcome(project.git("commit", "-am", "List", check=False)) == (0, [])
    os.remove("public/b/index.html")
    assert outcome(project.git("commit", "-am", "Delete", check=False)) == (1, ["page-missing"])


SYNC_HOOK = next(each for each in MANIFEST if each["id"] == "sitemap-guard-sync")


def test_the_sync_hook_stops_a_commit_until_its_change_is_added(project, manager):
    manager(site(), SYNC_HOOK)("install")
    stage(project, {"public/a/index.html": None})
    assert outcome(project.git("commit", "-m", "Delete", check=False)) == (1, [])
    assert project.read("public/sitemap.xml").decode() == document("/")
    assert outcome(project.git("commit", "-am", "Delete", check=False)) == (0, [])


def test_the_sync_hook_stops_a_commit_until_its_new_file_is_added(project, manager):
    manager({"public/index.html": html()}, SYNC_HOOK)("install")
    stage(project, {"public/a/index.html": html()})
    for _ in range(2):
        done = project.git("commit", "-m", "Add", check=False)
        assert done.returncode == 1
        assert "Run `git add public/sitemap.xml`." in done.stdout + done.stderr
    project.git("add", "public/sitemap.xml")
    assert outcome(project.git("commit", "-m", "Add", check=False)) == (0, [])


def test_the_sync_hook_neither_drops_nor_adds_an_untracked_page(project):
    project.commit(site(), BUILT)
    listed = document("/", "/a/", "/b/")
    changes = {"public/sitemap.xml": listed, "public/index.html": html('<a href="/c/">Tea</a>')}
    pages = {"public/b/index.html": html(), "public/c/index.html": html()}
    run = hook(project, changes, "--sync", untracked=pages)
    assert project.read("public/sitemap.xml").decode() == listed
    assert (run.status, run.findings) == (1, ["public/sitemap.xml:5 page-missing"])


def test_the_sync_hook_asks_for_the_parts_of_a_split_file(project, monkeypatch):
    monkeypatch.setattr(limits, "SITEMAP_ENTRIES", 2)
    project.commit(site(), ROOTED)
    run = hook(project, {"public/sitemap.xml": document("/", "/a/", "/b/")}, "--sync")
    names = ["public/sitemap-1.xml", "public/sitemap-2.xml"]
    assert (run.status, run.findings) == (1, [])
    assert run.report["notes"] == [f"{name} is new. Run `git add {name}`." for name in names]


def test_the_sync_hook_passes_a_folder_with_no_home_page_in_silence(project):
    project.commit({}, BUILT)
    assert hook(project, {"public/a.html": html()}, "--sync") == (0, "", "")


def test_a_real_push(project, manager, tmp_path):
    run = manager(site())
    project.git("init", "--bare", tmp_path / "remote")
    project.git("remote", "add", "origin", tmp_path / "remote")
    project.git("push", "origin", "HEAD")
    run("install", "--hook-type=pre-push")
    os.remove("public/a/index.html")
    project.commit({})
    project.commit({"notes.md": "Tea"})
    assert outcome(project.git("push", "origin", "HEAD", check=False)) == (1, ["page-missing"])
    assert outcome(run("run", "--from-ref=HEAD~2", "--to-ref=HEAD")) == (1, ["page-missing"])
    assert outcome(run("run", "--from-ref=HEAD~1", "--to-ref=HEAD")) == (0, [])


def test_a_page_that_is_only_staged_is_missing_from_a_push(project, manager):
    run = manager(site())
    project.commit({"public/sitemap.xml": document("/", "/a/", "/b/")})
    stage(project, {"public/b/index.html": html()})
    assert outcome(run("run", "--from-ref=HEAD~1", "--to-ref=HEAD")) == (1, ["page-missing"])
    project.commit({})
    assert outcome(run("run", "--from-ref=HEAD~2", "--to-ref=HEAD")) == (0, [])


def test_the_users_files_and_args(manager):
    files = site() | {"public/sitemap.xml": document("/#top"), "tests/sitemap.xml": BROKEN}
    run = manager(files, files="^public/", args=["--strict"])
    assert outcome(run("run", "--all-files")) == (1, ["url-fragment"])
    assert outcome(run("run", "--files", "public/index.html")) == (1, ["url-fragment"])
    assert outcome(run("run", "--files", "tests/sitemap.xml")) == (0, [])


def test_a_long_list_of_files_checks_each_site_once_in_each_run(manager):
    padding = {f"public/{'folder' * 30}/{n}-{'name' * 40}.css": "" for n in range(1000)}
    run = manager(site() | padding | {"public/a/index.html": HIDDEN, "z/sitemap.xml": BROKEN})
    for _ in range(2):
        status, rules = outcome(run("run", "--all-files"))
        assert (status, sorted(rules)) == (1, ["page-noindex", "url-unencoded"])
