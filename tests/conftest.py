import json
import os
import signal
import subprocess
import sys
from typing import NamedTuple

import pytest
from documents import CONFIG
from hypothesis import HealthCheck, settings
from server import Server

from sitemap_guard.command.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A shell's background job ignores SIGINT, which the tests of an interrupt need.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """The suites that install and run other programs get half an hour for each test."""
    for item in items:
        if item.path.parent.name in ("generators", "emulators", "browser"):
            item.add_marker(pytest.mark.timeout(1800))


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def report(self):
        return json.loads(self.out)

    @property
    def findings(self):
        """Like "3 url-fragment", and in any file but sitemap.xml "a.xml:3 url-fragment"."""
        return [
            f"{each['path']}:{each['line']} {each['rule']}".removeprefix("sitemap.xml:")
            for each in self.report["findings"]
        ]

    def each(self, *keys):
        values = [tuple(finding[key] for key in keys) for finding in self.report["findings"]]
        return [value[0] for value in values] if len(keys) == 1 else values


class Project:
    """A git repository, which is the current folder."""

    def __init__(self, path, capsys):
        self.path, self._capsys = path, capsys

    def write(self, files, config=None):
        files = files if isinstance(files, dict) else {"sitemap.xml": files}
        for name, content in (files | ({CONFIG: config} if config is not None else {})).items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name="sitemap.xml"):
        return (self.path / name).read_bytes()

    def run(self, *arguments):
        status = main(list(arguments))
        return Run(status, *self._capsys.readouterr())

    def check(self, files=None, *arguments, config=None):
        self.write({} if files is None else files, config)
        return self.run("--format=json", "--max-per-rule=0", *arguments)

    def process(self, *arguments, script=None, **options):
        """The command as a process of its own, after running `script` in it."""
        start = "from sitemap_guard.__main__ import start; raise SystemExit(start())"
        words = [sys.executable, "-c", f"{script or ''}\n{start}", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen(words, **(pipes | options))

    def spawn(self, *arguments, **options):
        with self.process(*arguments, **options) as process:
            out, err = process.communicate(timeout=120)
        return Run(process.returncode, out, err)

    def git(self, *arguments, check=True):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return subprocess.run(
            ["git", *identity, *arguments], capture_output=True, encoding="utf-8", check=check
        )

    def commit(self, files, config=None):
        self.write(files, config)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message=Change the site")


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GIT_", "PRE_COMMIT")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    (path := tmp_path / "project").mkdir()
    monkeypatch.chdir(path)
    made = Project(path, capsys)
    made.git("init", "--quiet")
    return made


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def bystander():
    """A second server, which no test may reach."""
    with Server() as running:
        yield running
    assert running.requests == []
