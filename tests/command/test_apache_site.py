"""A hand-written Russian and Uzbek site on Apache, from `--init` to real commits."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from documents import HOME, document, html

BIN = Path(sys.executable).parent
MANIFEST = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
HTACCESS = r"""Options -MultiViews
RewriteEngine On
# Только https и без www
RewriteCond %{HTTPS} off [OR]
RewriteCond %{HTTP_HOST} ^www\. [NC]
RewriteRule ^(.*)$ https://example.uz/$1 [R=301,L]
RewriteCond %{THE_REQUEST} \s/+(.+?)\.html[\s?] [NC]
RewriteRule ^ /%1 [R=301,L,NE]
RewriteCond %{REQUEST_FILENAME} !-d
RewriteCond %{REQUEST_FILENAME}.html -f
RewriteRule ^(.*)$ $1.html [L]
"""
TEA = "/ru/%D1%87%D0%B0%D0%B9"
PAGES = ["index.html", "ru/index.html", "ru/чай.html", "uz/index.html", "uz/choy.html"]
SITE = dict.fromkeys(PAGES, html()) | {
    ".htaccess": HTACCESS,
    "robots.txt": f"Sitemap: {HOME}/sitemap.xml\n",
    "sitemap.xml": document("/", "/ru/", TEA, "/uz/", "/uz/choy"),
}


@pytest.fixture
def site(project, tmp_path, monkeypatch):
    """Install the hook that `--init` prints, on the command that is already installed."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    project.commit(SITE)
    run = project.run("--init")
    printed = re.search(r"(?ms)^repos:.*?\n\n", run.out + run.err)[0]
    [hook] = yaml.safe_load(printed)["repos"][0]["hooks"]
    [defaults] = [each for each in MANIFEST if each["id"] == hook["id"]]
    hook = defaults | hook | {"language": "system"}
    project.write(
        {".pre-commit-config.yaml": yaml.dump({"repos": [{"repo": "local", "hooks": [hook]}]})}
    )
    subprocess.run([BIN / "pre-commit", "install"], check=True, capture_output=True)
    project.commit({})
    return project


def commit(project, changes):
    """Return the exit status, with each finding's place and rule, and then its cause if any."""
    project.write({name: text for name, text in changes.items() if text is not None})
    for name in (name for name, text in changes.items() if text is None):
        os.remove(name)
    project.git("add", "--all")
    done = project.git("commit", "--message=Change the site", check=False)
    found = re.findall(r"(?m)^(\S+:\d+):\d+: \w+\[(.*?)]|^ +cause: +(\S+)", done.stderr)
    return done.returncode, [" ".join(each).strip() for each in found]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"uz/choy.html": None, "uz/kok-choy.html": html()}, ["sitemap.xml:7 page-missing"]),
        (
            {".htaccess": HTACCESS + "Redirect 301 /ru/чай /uz/choy\n"},
            ["sitemap.xml:5 page-redirect", ".htaccess:12"],
        ),
        (
            {".htaccess": HTACCESS + "<Files choy.html>\nHeader set X-Robots-Tag none\n</Files>\n"},
            ["sitemap.xml:7 page-noindex", ".htaccess:13"],
        ),
        (
            {"ru/чай.html": html('\n<meta name="robots" content="noindex">')},
            ["sitemap.xml:5 page-noindex", "ru/чай.html:2"],
        ),
        (
            {"uz/.htaccess": "<Files choy.*>\nRequire all denied\n</Files>\n"},
            ["sitemap.xml:7 page-missing", "uz/.htaccess:2"],
        ),
        ({"ru/чай.html": None}, ["sitemap.xml:5 page-missing"]),
    ],
    ids=["rename", "redirect", "hide-by-header", "hide-by-tag", "deny", "delete"],
)
def test_a_commit_that_loses_a_page_is_stopped_at_its_cause(site, changes, expected):
    assert commit(site, changes) == (1, expected)


def test_a_page_that_moves_with_its_entry_passes(site):
    changes = {
        "uz/choy.html": None,
        "uz/kok-choy.html": html(),
        ".htaccess": HTACCESS + "Redirect 301 /uz/choy /uz/kok-choy\n",
        "sitemap.xml": SITE["sitemap.xml"].replace("choy", "kok-choy"),
    }
    assert commit(site, changes) == (0, [])
