"""Our predictions against the hosts' own code. Needs npm, nginx, jekyll, `unshare` and `ip`."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random
from typing import NamedTuple
from urllib.parse import quote

import generated
import pytest

from sitemap_guard import url
from sitemap_guard.hosts.static import predictor
from sitemap_guard.pages.folder import Folder

HERE = Path(__file__).parent
ORIGIN = "https://example.uz"
QUIET = {
    "CI": "1",
    "CLOUDFLARE_CF_FETCH_ENABLED": "false",
    "NO_UPDATE_NOTIFIER": "1",
    "VERCEL_TELEMETRY_DISABLED": "1",
    "WRANGLER_HIDE_BANNER": "true",
    "WRANGLER_SEND_ERROR_REPORTS": "false",
    "WRANGLER_SEND_METRICS": "false",
}
ISOLATED = ["unshare", "-n"] if os.geteuid() == 0 else ["unshare", "-rn"]  # with no network
WRANGLER_ADDRESS = ["--ip", "127.0.0.1", "--port", "8788"]
each_slash = pytest.mark.parametrize("slash", [None, True, False], ids="slash={}".format)
each_clean = pytest.mark.parametrize("clean", [False, True], ids="clean={}".format)


@pytest.fixture(scope="session")
def tools(pytestconfig):
    """A folder with the pinned packages, installed once for each lock file."""
    lock = hashlib.sha256((HERE / "package-lock.json").read_bytes()).hexdigest()
    folder = pytestconfig.cache.mkdir(f"emulators-{lock[:12]}")
    for name in ("package.json", "package-lock.json", "firebase.cjs", "netlify.mjs"):
        shutil.copy(HERE / name, folder)
    if not (folder / "installed").exists():
        words = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--silent"]
        subprocess.run(words, cwd=folder, check=True)
        (folder / "installed").touch()
    return folder


class Site:
    """A generated site in site/. Each page holds its own name."""

    def __init__(self, folder, seed, tools):
        self.folder, self.tools, self.random = folder, tools, Random(seed)
        self.pages = generated.pages(self.random)
        self.paths = generated.paths(self.random, self.pages)
        self.write({f"site/{name}": name for name in self.pages})

    def write(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(content)
            path.write_bytes(text.encode())

    def served(self, command):
        home = self.folder.parent / "home"
        home.mkdir()
        search = f"{self.tools}/node_modules/.bin:{os.environ['PATH']}:/usr/sbin"
        done = subprocess.run(
            [*ISOLATED, sys.executable, HERE / "ask_server.py", *command],
            input=json.dumps(self.paths).encode(),
            stdout=subprocess.PIPE,
            cwd=self.folder,
            env={"PATH": search, "HOME": str(home), **QUIET},
            check=True,
        )
        return {path: seen(**answer) for path, answer in json.loads(done.stdout).items()}

    def compare(self, host, command, misleads=lambda path, ours, theirs: False):
        """`misleads` picks the differences that are known, each with its reason."""
        root = str(self.folder / "site")
        site = predictor(host, root, ORIGIN, str(self.folder), Folder(root))
        differences, unknown, excused = [], 0, 0
        for path, theirs in self.served(command).items():
            answer = site.get(url.key(ORIGIN + path))
            file = os.path.relpath(answer.file, root) if answer.file else ""
            robots = ", ".join(tag.value for tag in answer.headers)
            ours = seen(answer.status, answer.location or "", file, robots)
            if answer.not_checked or answer.code_may_answer_first:
                unknown += 1
            elif ours != theirs and misleads(path, ours, theirs):
                excused += 1
            elif ours != theirs:
                differences.append(f"{path}: we say {ours}, it says {theirs}")
        print(f"{host}: {len(self.paths)} URLs, {unknown} unknown, {excused} excused")
        assert not differences, "\n".join(differences)
        assert unknown < len(self.paths) / 10
        assert excused < len(self.paths) / 3


class Seen(NamedTuple):
    status: int
    location: str = ""
    file: str = ""
    robots: str = ""


def seen(status, location, body, robots):
    """What matters to a crawler: the page and its header, or where it is sent."""
    if status == 200:
        return Seen(status, file=body, robots=robots)
    return Seen(status, re.sub(r"^https?://example\.uz", "", location))


@pytest.fixture
def site(tmp_path, request, tools):
    """Set SEED to get other sites and rules."""
    return Site(tmp_path / "repository", request.node.name + os.environ.get("SEED", ""), tools)


def write_cloudflare_rules(site):
    redirects = generated.redirects_file(site.random, with_rewrites=True)
    site.write({"site/_redirects": redirects, "site/_headers": generated.headers_file(site.random)})


@pytest.mark.parametrize("rules", range(3))
def test_cloudflare_pages(site, rules):
    def misleads(path, ours, theirs):
        """It fails on a path that goes on below a file, and on a target that is not ASCII."""
        return theirs.status == 502 and (".pdf" in path or "%" in ours.location)

    if rules:
        write_cloudflare_rules(site)
    command = ["wrangler", "pages", "dev", "site", "--compatibility-date", "2025-06-01"]
    site.compare("cloudflare-pages", command + WRANGLER_ADDRESS, misleads)


@pytest.mark.parametrize("missing", ["404-page", "single-page-application"])
@pytest.mark.parametrize(
    "handling", ["auto-trailing-slash", "force-trailing-slash", "drop-trailing-slash", "none"]
)
def test_cloudflare_workers(site, handling, missing):
    assets = {"directory": "site", "html_handling": handling, "not_found_handling": missing}
    config = {"name": "tea", "compatibility_date": "2025-06-01", "assets": assets}
    site.write({"wrangler.json": config})
    write_cloudflare_rules(site)
    site.compare("cloudflare-workers", ["wrangler", "dev", "--local", *WRANGLER_ADDRESS])


def is_own_file(path, file):
    stem = url.bare(path).strip("/")
    return file in (stem, f"{stem}.html", f"{stem}/index.html".lstrip("/"))


def settings(clean, slash):
    return {"cleanUrls": clean} | ({} if slash is None else {"trailingSlash": slash})


@each_clean
@each_slash
def test_vercel(site, clean, slash):
    def misleads(path, ours, theirs):
        is_page = ours.status == 200 and not ours.file.endswith("index.html")
        target = "/" if theirs.location == "//" else theirs.location
        return (
            # Live sites serve /x/ from x.html.
            (clean and slash is None and url.bare(path).endswith("/") and is_page)
            # It sends /index.html to //, and drops the query of every redirect.
            or (ours.status == theirs.status != 200 and url.bare(ours.location) == target)
            # It does not decode a path to find its file.
            or not ours.file.isascii()
            # For a file's path with a slash added, it tries neither the file nor the rewrites.
            or (url.bare(path).endswith(".pdf/") and theirs.status == 404)
            # It loses the headers of a request that it rewrites.
            or (ours._replace(robots="") == theirs and not is_own_file(path, ours.file))
        )

    config = settings(clean, slash) | generated.vercel_rules(site.random)
    site.write({"vercel.json": {"outputDirectory": "site", **config}})
    site.compare("vercel", ["vercel", "dev", "--local", "--listen", "127.0.0.1:8788"], misleads)


@each_clean
@each_slash
@pytest.mark.parametrize("rules", range(3))
def test_firebase(site, clean, slash, rules):
    def misleads(path, ours, theirs):
        """A source with a capture ignores letter case there, unlike any other."""
        return re.match("/[A-Z]{2}", path) and theirs.location.startswith("/new/")

    config = settings(clean, slash) | (generated.firebase_rules(site.random) if rules else {})
    site.write({"firebase.json": {"hosting": {"public": "site", **config}}})
    site.compare("firebase", ["node", site.tools / "firebase.cjs"], misleads)


@pytest.mark.parametrize("seed", range(3))
def test_nginx(site, seed):
    site.compare("plain", ["nginx", "-e", "stderr", "-p", site.folder, "-c", HERE / "nginx.conf"])


@pytest.mark.parametrize("seed", range(8))
def test_netlify_redirects(site, seed):
    def misleads(path, ours, theirs):
        """The matcher leaves it to the server to pass the query on."""
        return ours == theirs._replace(location=theirs.location + "?id=7")

    shutil.rmtree(site.folder / "site")
    site.write({"site/_redirects": generated.redirects_file(site.random, with_rewrites=False)})
    site.compare("netlify", ["node", site.tools / "netlify.mjs"], misleads)


@pytest.mark.parametrize("with_sign", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_jekyll(tmp_path, seed, with_sign):
    """What we call a file is published, and what we call missing is not."""
    site = Site(tmp_path / "repository", f"{seed}{os.environ.get('SEED', '')}", tools=None)
    source, built = site.folder / "site", tmp_path / "built"
    shutil.rmtree(source)
    files = generated.jekyll_source(site.random, with_sign)
    site.write({f"site/{name}": content for name, content in files.items()})
    words = ["jekyll", "build", "--safe", "--quiet", "--disable-disk-cache", "-d", built]
    subprocess.run(
        [*ISOLATED, *words], cwd=source, env=os.environ | {"LC_ALL": "C.UTF-8"}, check=True
    )
    published = {path.relative_to(built).as_posix() for path in built.rglob("*") if path.is_file()}

    def jekyll_4_differs(name):
        """GitHub runs Jekyll 3, where a site's own `exclude` replaces the default list."""
        return "exclude" in files["_config.yml"] and name.startswith(
            ("node_modules", "vendor/gems")
        )

    hosts = predictor("github-pages", str(source), ORIGIN, str(site.folder), Folder(str(source)))
    names = [name for name in sorted(published | files.keys()) if not jekyll_4_differs(name)]
    ours = {name: hosts.get(url.key(f"{ORIGIN}/{quote(name)}")).status for name in names}
    copied = published & files.keys()
    missing = None if with_sign else 404
    theirs = {name: 200 if name in copied else missing for name in names}
    for name in files:  # Jekyll turns a file with front matter into a page, and we do not read it
        if files[name].startswith("---"):
            del ours[name], theirs[name]
    assert ours == theirs
    assert bool(published - copied) == with_sign
