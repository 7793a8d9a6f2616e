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


def compare(folder, files, addresses, record_property):
    """Fail on any wrong answer, with the pages or without. Return the share that is decided."""
    root = folder / "site"
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    apache = ["/usr/sbin/apache2", "-X", "-d", folder, "-f", HERE / "apache.conf"]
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
    compare(folder, files, on_each_origin(random, paths), record_property)
