"""Our reading of .htaccess files against Debian's Apache. Needs root, `apache2` and `openssl`.

No difference is excused: each answer is either Apache's or unknown.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from urllib.parse import quote

import generated
import pytest
from generated_htaccess import htaccess_files

from sitemap_guard import url
from sitemap_guard.hosts.static import predictor
from sitemap_guard.pages.folder import Folder

HERE = Path(__file__).parent
ORIGIN = "https://example.uz"
OTHER_ORIGINS = ["http://example.uz", "https://www.example.uz"]
# Set this to a folder of .htaccess files, under any names, to compare those too.
OWN_FILES = sorted(Path(folder).iterdir()) if (folder := os.environ.get("HTACCESS_FILES")) else []


@pytest.fixture(scope="module")
def certificate():
    words = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout -"
    made = subprocess.run([*words.split(), "-subj", "/CN=example.uz"], capture_output=True)
    assert made.returncode == 0, made.stderr
    return made.stdout


@pytest.fixture
def folder(certificate):
    """Apache does not serve as root, so its folder must be open to all, unlike pytest's own."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        os.chmod(name, 0o755)
        Path(name, "tls.pem").write_bytes(certificate)
        yield Path(name)


def compare(folder, files, addresses, record_property, *options):
    """Fail on any wrong answer, with the pages or without. Return the share that is decided."""
    root = folder / "site"
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    apache = ["/usr/sbin/apache2", "-X", "-d", folder, "-f", HERE / "apache.conf", *options]
    done = subprocess.run(
        ["unshare", "-n", sys.executable, HERE / "ask_server.py", *apache],
        input=json.dumps(addresses).encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    site = predictor("plain", str(root), ORIGIN, str(folder), Folder(str(root)))
    rules_alone = predictor("plain", str(root), ORIGIN, str(folder), None)
    counts, wrong = Counter(), []
    for address, served in json.loads(done.stdout).items():
        theirs = summary(served["status"], served["location"], served["body"], served["robots"])
        answer = site.get(url.key(address))
        file = os.path.relpath(answer.file, root) if answer.file else ""
        robots = ", ".join(header.value for header in answer.headers)
        ours = summary(answer.status, answer.location, file, robots)
        if answer.not_checked or answer.code_may_answer_first:
            counts["script" if served["body"].endswith(".php") else "unknown"] += 1
        else:
            counts["decided"] += 1
            if ours != theirs:
                wrong.append(f"{address}: we say {ours} at {answer.cause}, Apache {theirs}")
        early = rules_alone.get(url.key(address)) if rules_alone else None
        if early and early.status and summary(early.status, early.location) != theirs:
            wrong.append(f"{address}: with no pages we say {early[:3]}, Apache {theirs}")
    record_property("counts", dict(counts))
    assert not wrong, "\n".join(wrong)
    return counts["decided"] / (counts["decided"] + counts["unknown"] or 1)


def summary(status, location, file="", robots=""):
    if status == 200:
        return status, file, sorted(set(re.findall(r"[^, ]+", robots)))
    return status, url.comparable(location or "")


def on_each_origin(random, paths):
    others = [origin + path for origin in OTHER_ORIGINS for path in random.sample(paths, 15)]
    return [ORIGIN + path for path in paths] + others


@pytest.mark.parametrize("seed", range(40))
def test_generated_files(folder, seed, record_property):
    """Set SEED to get other sites and rules."""
    random = Random(f"{seed}{os.environ.get('SEED', '')}")
    pages = generated.pages(random)
    addresses = on_each_origin(random, generated.paths(random, pages))
    files = {name: name for name in [*pages, "app.php"]} | htaccess_files(random)
    assert compare(folder, files, addresses, record_property) > 0.5


ON = "RewriteEngine On\n"
MOVED = "RewriteRule ^a\\.html$ /d/ [R=301,L]\n"
LOGIN = "AuthType Basic\nAuthName Tea\nRequire valid-user\n"
UNUSUAL_FILES = [
    "\ufeff" + ON + MOVED,
    "\ufeff# Tea\n" + ON + MOVED,
    "<IfModule mod_rewrite.c>\n" + ON + MOVED,
    "<IfModule !mod_rewrite.c>\n" + ON + MOVED,
    "<IfModule mod_rewrite.c>\n" + ON + MOVED + "</IfModule> # rewrites",
    "<IfModule mod_rewrite.c>\n" + ON + MOVED + "</IfModule>\n</IfModule>",
    "<Files a.html>\nRequire all denied",
    "# A comment goes on \\\nRedirect /a.html /d/",
    MOVED,
    MOVED + ON,
    "RewriteEngine On # for the move\n" + MOVED,
    ON + "RewriteRule ^a\\.html$ /d/ [R=301,L] # moved",
    ON + "RewriteRule ^a\\.html$ /d/ # moved",
    ON + "RewriteRule ^a\\.html$ /d/ [R=301, L]",
    ON + "RewriteRule ^a\\.html$ /d/ [R=301,,L]",
    ON + "RewriteRule ^a\\.html$ /d/ [R=301,Z]",
    ON + "RewriteRule ^a\\.html$ /d/ [R=399]",
    ON + "RewriteRule ^a\\.html$ /d/ [R=999]",
    ON + "RewriteRule ^a\\.html$ /d/ [R=503,L]",
    ON + "RewriteRule ^a\\.html$ /d/ [L,OR]",
    ON + "RewriteRule ^a\\.html$ - [R=301,L]",
    ON + "RewriteRule ^a\\.html$ d/ [R=301,L]",
    ON + "RewriteRule ^a\\.html$ /d/ [R=301]\nRewriteRule /d/$ /e/ [R=302]",
    ON + "RewriteRule ^a\\.html$ /d/ [R=301]\nRewriteRule . - [L]",
    ON + "RewriteRule ^(a /d/",
    ON + "RewriteRule ^[a /d/",
    ON + "RewriteRule *.html /d/",
    ON + "RewriteRule ^a\\ b\\.html$ /d/ [R=301,L]",
    ON + 'RewriteRule "^a b(.*)" "/c d$1" [R=301,L]',
    ON + "RewriteRule ^(.*)$ /index.html?page=$1 [L]",
    ON + "RewriteRule ^(.*)$ index.html?page=$1 [L]",
    ON + "RewriteRule ^(.*)$ /d/$1 [L]",
    ON + "RewriteRule ^(x{0,8})$ $1x [L]\nRewriteRule ^x{9}$ a.html [L]",
    ON + "RewriteRule ^(x{0,9})$ $1x [L]\nRewriteRule ^x{10}$ a.html [L]",
    ON + "RewriteRule ^(x{0,10})$ $1x [L]\nRewriteRule ^x{11}$ a.html [L]",
    ON + "RewriteBase /sub\nRewriteRule ^gone$ a.html [L]",
    ON + "RewriteCond %{HTTPS} off [OR]\n" + MOVED,
    ON + "RewriteCond %{HTTPS} off [L]\n" + MOVED,
    ON + 'RewriteCond %{QUERY_STRING} !=""\n' + MOVED,
    ON + "RewriteCond %{REQUEST_URI} ^/(a)\nRewriteCond %1 !b\nRewriteRule ^ /%1%2.x [R,L]",
    ON + "RewriteCond %{THE_REQUEST} //\nRewriteRule (.*) /$1 [R=301,L]",
    ON + "Options -FollowSymLinks\n" + MOVED,
    ON + "ErrorDocument 404 /a.html\n" + MOVED,
    ON + "ErrorDocument 404 /a.html\nRewriteRule ^a - [F]",
    ON + "<If \"%{HTTPS} == 'on'\">\n" + MOVED + "</If>",
    "ErrorDocument 404 /lost.html",
    "ErrorDocument 404 Sorry, no such page",
    "ErrorDocument 404 /a.html # ours",
    "ErrorDocument 403 https://example.uz/\nDeny from all",
    "ErrorDocument 410 /a.html\nRedirect 410 /d",
    "Redirect 301 /a.html /d/ # moved",
    "Redirect 301 /a.html d/",
    "Redirect 301 a.html /d/",
    "Redirect 301 / https://example.kz",
    "Redirect 301 /d/ https://example.kz/?from=",
    "Redirect 410 /a.html /d/",
    "Redirect 404 /a.html",
    "Redirect 999 /a.html",
    "Redirect /index.html /",
    "Redirect 301 /a%20b.html /d/\nRedirect 301 /a.html /%D1%87",
    'Redirect 301 "/a b.html" "/c d"',
    "RedirectMatch 301 ^/a(.*) d$1",
    "RedirectMatch 301 ^/a(.*) /%D1%87$1&b",
    "RedirectTemp /a.html /d/",
    ON + r"RewriteRule ^\x61\x2E[\x61-\x7A]+\t?$|\\x /d/ [R=301,L]",
    ON + "RewriteCond %{HTTP_REFERER} ^$\n" + MOVED,
    LOGIN + ON + MOVED,
    LOGIN + "ErrorDocument 401 https://example.uz/",
    LOGIN + "ErrorDocument 401 /a.html\n<Files a.html>\nRequire all granted\n</Files>",
    LOGIN + "Require all denied\n<Files a.html>\nDeny from all\n</Files>",
    LOGIN + "<Files a.html>\nAuthType None\n</Files>",
    "AuthType Basic\nRequire user ali",
    (ON + "# Переезд\nRewriteRule ^[а-я] - [G]\nRedirect /a /ч").encode("cp1251"),
    "ErrorDocument 404 https://example.uz/х",
    "Options Indexes -MultiViews",
    "Options All -Indexes",
    "Options MultiViews",
    "Options +Tea",
    "DirectoryIndex disabled\nOptions -Indexes",
    "DirectoryIndex p.html\nDirectoryIndex a.html",
    "FallbackResource /lost.html",
    "FallbackResource index.html",
    "FallbackResource disabled",
    "Order Allow,Deny\nAllow from all\nDeny from 192.0.2.1",
    "Order Allow,Deny\nAllow from all\nDeny from none",
    "Order Deny,Allow\nDeny from all\nAllow from none",
    "Order Allow, Deny\nAllow from all",
    "Deny from all\n<Files a.html>\nAllow from all\n</Files>",
    "Require all denied\n<Files *.html>\nRequire all granted\n</Files>",
    "Require all denied\nSatisfy any",
    "<RequireAll>\nRequire all granted\nRequire all denied\n</RequireAll>",
    "<Files [ab].html>\nRequire all denied\n</Files>",
    "Header set X-Robots-Tag noindex, nofollow",
    "Header set X-Robots-Tag: noindex\nHeader always unset X-Robots-Tag",
    "Header set X-Robots-Tag noindex env=staging",
]


@pytest.mark.parametrize("content", UNUSUAL_FILES, ids=range(len(UNUSUAL_FILES)))
def test_unusual_files(folder, content, record_property):
    pages = ["index.html", "a.html", "a b.html", "d/index.html", "d/p.html", "e/p.html"]
    paths = "/ /a /a.html /a.html?b=%D1%87 /a%20b.html /d /d/ /d//p.html /d%2Fp.html /e/ /gone /x"
    paths += " /%D1%87"
    files = {name: name for name in pages} | {".htaccess": content}
    compare(folder, files, [ORIGIN + path for path in paths.split()], record_property)


@pytest.mark.parametrize("path", OWN_FILES, ids=lambda path: path.name)
def test_own_files(folder, path, record_property):
    """The site has the pages and scripts that the file names, and its words are asked for."""
    random, content = Random(path.name), path.read_bytes()
    text = content.decode(errors="replace").replace("\\", "")
    lines = "\n".join(re.findall(r"(?im)^\s*(?:rewrite|redirect|error|directory|fallb).*", text))
    words = set(re.findall(r"[\s^]/?(\w[\w-]*(?:[/.]\w[\w-]*)*/?)", lines))
    named = set(re.findall(r"\s/?((?:[\w-]+/)*[\w-]+\.(?:php|html))[^\n]*(?:\[|$)", lines, re.M))
    pages = ["index.html", "a.html", "d/index.html", "d/p.html", "чай.html", "menu.pdf", *named]
    paths = [
        quote(f"/{stem}{ending}")
        for stem in ("a", "d", "d/p", "чай", "gone")
        for ending in generated.ENDINGS
    ]
    paths += ["/", "/?page=2", "/menu.pdf", *(quote(f"/{word}") for word in sorted(words)[:200])]
    files = {name: name for name in pages} | {".htaccess": content}
    compare(folder, files, on_each_origin(random, paths), record_property, "-DWITH_PHP_SETTINGS")
