"""Workers, and what happens when the machine or the user gets in the way."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from documents import document, entry, index, posix_only, versions

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
NO_LARGE_FILES = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50_000,) * 2)"


@pytest.fixture
def temporary(monkeypatch):
    """The temporary folder of the processes that a test starts. It must end up empty."""
    with tempfile.TemporaryDirectory() as folder:  # short, since forkserver puts a socket there
        monkeypatch.setenv("TMPDIR", folder)
        yield
        assert os.listdir(folder) == []


def large_site(project, children=8, path="/{}/{}p/"):
    files = {
        f"sitemap-{a}.xml": document(*(path.format(a, b) for b in range(30_000)))
        for a in range(children)
    }
    project.write(files | {"sitemap.xml": index(*(f"/{name}" for name in files))})


def wait_for(condition):
    for _ in range(6000):
        if result := condition():
            return result
        time.sleep(0.005)
    raise TimeoutError


def children_of(pid):
    return [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def workers_of(process, start_method):
    children = children_of(process.pid)
    if start_method == "fork":
        return children
    return [worker for server in children for worker in children_of(server)]


@pytest.mark.usefixtures("temporary")
def test_the_output_is_the_same_for_any_jobs(project):
    links = versions("ru /0/", "uz /1/", "en /2/")
    files = {
        f"sitemap-{n}.xml": document(entry(f"/{n}/", links * (n < 2)), "/a b/") for n in range(5)
    }
    project.write(files | {"sitemap.xml": index(*(f"/{name}" for name in files))})
    alone = project.spawn("--format=json", "--jobs=1")
    assert alone.report["counts"]["by_rule"] == {
        "hreflang-no-return": 2,
        "url-duplicate-across-files": 4,
        "url-unencoded": 5,
    }
    spawning = "import multiprocessing; multiprocessing.set_start_method('spawn')"
    assert project.spawn("--format=json", "--jobs=3") == alone
    assert project.spawn("--format=json", "--jobs=2", script=spawning) == alone


@linux_only
@pytest.mark.usefixtures("temporary")
@pytest.mark.parametrize(
    ("victim", "sent", "message"),
    [
        ("worker", "SIGKILL", "a worker process died"),
        ("group", "SIGINT", "interrupted"),
        ("parent", "SIGTERM", "interrupted"),
    ],
)
@pytest.mark.parametrize("start_method", ["fork", "forkserver"])  # the default from Python 3.14 on
def test_a_signal_gives_a_message_and_leaves_nothing(project, victim, sent, message, start_method):
    large_site(project)
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"import multiprocessing; multiprocessing.set_start_method({start_method!r})"
    )
    with project.process("--jobs=2", script=script, start_new_session=True) as process:
        workers = wait_for(lambda: workers_of(process, start_method))
        os.kill(
            {"worker": workers[0], "group": -process.pid, "parent": process.pid}[victim],
            getattr(signal, sent),
        )
        _, err = process.communicate(timeout=60)
    assert (process.returncode, err.count("\n")) == (2, 1)
    assert message in err
    assert [each for each in workers if Path(f"/proc/{each}").exists()] == []


STOP_IN_THE_MIDDLE_OF_A_RESULT = """
import multiprocessing.connection, os, signal, time
multiprocessing.set_start_method("fork")
def send_half(pipe, data):
    if multiprocessing.current_process().name.endswith("-1"):  # the first worker
        os.write(pipe.fileno(), data[: len(data) // 2])
        time.sleep(0.1)
        os.kill({victim}, signal.{sent})
    time.sleep(60)
def in_worker():
    multiprocessing.connection.Connection._send = send_half
os.register_at_fork(after_in_child=in_worker)
"""


@linux_only
@pytest.mark.usefixtures("temporary")
@pytest.mark.parametrize(
    ("victim", "sent", "message"),
    [
        ("os.getppid()", "SIGINT", "interrupted. It stopped after 0 of 2 sitemaps."),
        (
            "os.getpid()",
            "SIGKILL",
            "a worker process died, perhaps for lack of memory; try --jobs 1",
        ),
    ],
)
def test_a_signal_while_a_worker_sends_its_result(project, victim, sent, message):
    project.write({"sitemap-a.xml": document("/a/"), "sitemap-b.xml": document("/b/")})
    script = STOP_IN_THE_MIDDLE_OF_A_RESULT.format(victim=victim, sent=sent)
    run = project.spawn("--jobs=2", script=script)
    assert (run.status, run.err) == (2, f"sitemap-guard: {message}\n")


INTERRUPT_AT_SECOND_FILE = """
import sys
opened = []
def interrupt(event, arguments):
    if event == "open" and str(arguments[0]).endswith("sitemap-b.xml"):
        opened.append(arguments)
        if len(opened) == 2:  # the first time, only its beginning is read
            raise KeyboardInterrupt
sys.addaudithook(interrupt)
"""


def test_an_interrupt_among_the_files_keeps_what_was_found(project):
    project.write({"sitemap-a.xml": document("/a b/"), "sitemap-b.xml": document("/c d/")})
    options = ["--format=json", "--update-baseline", "sitemap-a.xml", "sitemap-b.xml"]
    run = project.spawn(*options, script=INTERRUPT_AT_SECOND_FILE)
    assert (run.status, run.findings) == (2, ["sitemap-a.xml:3 url-unencoded"])
    assert run.err == "sitemap-guard: interrupted. It stopped after 1 of 2 sitemaps.\n"
    assert sorted(os.listdir()) == [".git", "sitemap-a.xml", "sitemap-b.xml"]


@posix_only
@pytest.mark.usefixtures("temporary")
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_full_temporary_folder(project, jobs):
    large_site(project, 3)
    run = project.spawn("--jobs", jobs, script=NO_LARGE_FILES)
    assert (run.status, run.out) == (2, "")
    assert run.err.startswith("sitemap-guard: cannot write to the temporary folder")


@posix_only
def test_a_full_disk_leaves_the_original_whole(project):
    project.write(content := document(*(f"/{n} p/" for n in range(2000))))
    run = project.spawn("--fix", script=NO_LARGE_FILES)
    assert (run.status, project.read()) == (2, content.encode())
    assert "cannot repair sitemap.xml" in run.err
    assert sorted(os.listdir()) == [".git", "sitemap.xml"]


@linux_only
def test_a_read_only_folder_leaves_the_original_whole(project):
    project.write(content := document("/a b/"))
    os.chmod(".", 0o555)
    # root ignores a folder's mode unless it gives up that capability.
    as_user = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    run = subprocess.run(
        [*as_user, sys.executable, "-m", "sitemap_guard", "--fix"], capture_output=True
    )
    os.chmod(".", 0o755)
    assert (run.returncode, project.read()) == (2, content.encode())
    assert (
        run.stderr
        == b"sitemap-guard: cannot repair sitemap.xml: Permission denied. It is unchanged\n"
    )


@posix_only
def test_a_kill_in_the_middle_of_a_repair_leaves_the_original_whole(project, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    project.write(content := document(*(f"/{n} p/" for n in range(50_000))))
    with project.process("--fix") as process:
        wait_for(lambda: list(project.path.glob(".*.tmp")))
        process.kill()
    assert project.read() == content.encode()
    assert [file["path"] for file in project.run("--format=json").report["files"]] == [
        "sitemap.xml"
    ]


@posix_only
def test_a_closed_pipe_keeps_the_status(project):
    project.write(document(*(f"/{n} p/" for n in range(5000))))
    with project.process("--max-per-rule=0") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 1)


@linux_only
def test_a_locale_that_is_not_utf8(project, monkeypatch):
    project.write({"чай/sitemap.xml": document("/ч/"), "чай/ч/index.html": "Tea"})
    for name, value in {"LC_ALL": "POSIX", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    project.write({}, "site-root: чай\ncheck-pages: true\nexclude: ['чай/old']")
    project.write({"чай/old/sitemap.xml": ""})
    run = project.spawn("--format=json")
    assert (run.status, run.err, run.findings) == (1, "", ["чай/sitemap.xml:3 url-unencoded"])
    assert project.spawn().status == 1


@posix_only
def test_a_terminal_gets_colour_and_progress(project, server, monkeypatch):
    import pty

    server.default = lambda _: time.sleep(0.7) or (404, {}, "")
    project.write(document(server.url))
    monkeypatch.setenv("TERM", "xterm")
    for no_color, expected in (("", True), ("1", False)):
        monkeypatch.setenv("NO_COLOR", no_color)
        ours, theirs = pty.openpty()
        project.spawn("--online", "--primary-mirror", server.url, stdout=theirs, stderr=theirs)
        screen = os.read(ours, 10_000).decode()
        os.close(ours), os.close(theirs)
        assert ("\x1b[1;31merror" in screen, "\rChecking pages: 1 of 1" in screen) == (
            expected,
            True,
        )
