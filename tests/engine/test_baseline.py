"""The stored baseline of old faults."""

import os
import signal

import pytest
from documents import HOME, MIRRORED, document, entry, html, index
from hypothesis import given, settings
from hypothesis import strategies as st

import sitemap_guard

NAME = ".sitemap-guard-baseline.tsv"
HEADER = "# sitemap-guard baseline, format 1\n"
UPDATE = "--update-baseline"
NO_LOC = "<url></url>"


def lines(project, name=NAME):
    text = project.read(name).decode()
    assert text.startswith(HEADER)
    return text.splitlines()[1:]


def use(run):
    return run.report["baseline"]["hidden"], run.report["baseline"]["fixed"]


def test_format_1_as_it_is_written_and_read(project):
    stored = (
        f"{HEADER}loc-missing\tsitemap.xml\t2\n"
        f"url-duplicate\t{HOME}/b/\nurl-duplicate\t{HOME}/b/\n"
        f"url-unencoded\t{HOME}/a b/\nurl-unencoded\t{HOME}/чай/\n"
    )
    run = project.check(document("/чай/", NO_LOC, "/a b/", NO_LOC, "/b/", "/b/", "/b/"), UPDATE)
    assert (run.status, run.findings, project.read(NAME).decode()) == (0, [], stored)
    run = project.check()
    assert (run.status, run.findings, use(run)) == (0, [], (6, 0))
    assert len(project.check(None, "--no-baseline").findings) == 6
    assert len(sitemap_guard.check().findings) == 0
    assert len(sitemap_guard.check(baseline=False).findings) == 6


def test_only_new_faults_fail_and_fixed_ones_are_counted(project):
    project.check(document("/a b/", "/c d/", NO_LOC), UPDATE)
    run = project.check(document("/e f/", "/a b/", NO_LOC, NO_LOC))
    assert (run.findings, use(run)) == (["3 url-unencoded", "6 loc-missing"], (2, 1))
    assert (
        f"{NAME} hid 2 known findings; 1 now fixed can go with {UPDATE}."
        in project.run().out.splitlines()
    )
    assert f"Recorded 4 findings in {NAME}, and removed 1 now fixed." in project.run(UPDATE).out


def test_it_survives_a_split_and_a_run_from_another_folder(project, monkeypatch):
    project.check({"site/sitemap.xml": document("/a b/", "/c d/")}, UPDATE)
    project.write(
        {
            "site/sitemap.xml": index("/a.xml", "/b.xml"),
            "site/a.xml": document("/c d/"),
            "site/b.xml": document("/a b/"),
        }
    )
    monkeypatch.chdir("site")
    assert (project.check().findings, use(project.check())) == ([], (2, 0))


def test_it_stands_beside_the_config_or_where_it_is_told(project):
    project.write({"site/guard.yaml": MIRRORED, "sitemap.xml": document("/a b/")})
    project.run(UPDATE, "--config=site/guard.yaml")
    project.run(UPDATE, "--baseline=other.tsv")
    assert lines(project, f"site/{NAME}") == lines(project, "other.tsv") != []
    assert project.check().findings == ["3 url-unencoded"]
    assert project.run("--baseline=none.tsv") == (
        2,
        "",
        "sitemap-guard: cannot read the baseline none.tsv: No such file or directory\n",
    )


@pytest.mark.parametrize(
    ("content", "rule"),
    [(document("/") + "junk", "xml-syntax"), ("", "file-empty"), ("<a/>", "root-element")],
)
def test_what_loses_urls_is_neither_recorded_nor_hidden(project, content, rule):
    run = project.check(content, UPDATE)
    assert (run.status, run.each("rule"), lines(project)) == (1, [rule], [])
    assert project.check({NAME: f"{HEADER}{rule}\tsitemap.xml\t1\n"}).each("rule") == [rule]


def test_a_run_on_one_file_leaves_the_others_lines(project):
    dated = "<lastmod>x</lastmod>"
    files = {
        "sitemap-a.xml": document(entry("/a/", dated), NO_LOC),
        "sitemap-b.xml": document(entry("/b/", dated), NO_LOC),
    }
    project.check(files, UPDATE)
    assert use(project.check(None, "sitemap-a.xml")) == (2, 0)
    project.check({"sitemap-a.xml": document("/a/", "/c d/")}, UPDATE, "sitemap-a.xml")
    assert lines(project) == [
        f"lastmod-invalid\t{HOME}/b/",
        "loc-missing\tsitemap-b.xml\t1",
        f"url-unencoded\t{HOME}/c d/",
    ]
    os.remove("sitemap-b.xml")
    project.check(None, UPDATE)
    assert lines(project) == [f"url-unencoded\t{HOME}/c d/"]


@pytest.mark.parametrize(
    ("first", "then", "paths"),
    [
        (["--site-root=.", "--check-pages"], [], ["/gone/"]),
        ([f"--primary-mirror={HOME}"], [], ["http://example.uz/"]),
        ([], ["--rule=url-unencoded=off"], ["/a b/"]),
    ],
)
def test_a_rule_that_did_not_run_keeps_its_lines(project, first, then, paths):
    project.check(document(*paths), UPDATE, *first)
    [line] = lines(project)
    assert use(project.check(None, *then)) == (0, 0)
    project.check(None, UPDATE, *then)
    assert lines(project) == [line]


def test_a_file_that_was_not_read_to_its_end_keeps_its_lines(project):
    project.check(document("/a/", "/a b/"), UPDATE)
    project.check(document("/a/", "<url><</url>", "/a b/"), UPDATE)
    assert lines(project) == [f"url-unencoded\t{HOME}/a b/"]


def test_only_a_whole_online_run_removes_the_servers_lines(project, server):
    online = ["--online", f"--primary-mirror={server.url}"]
    hidden = 200, {"X-Robots-Tag": "noindex"}, html()
    server.routes = {"/a/": hidden, "/b/": html()}
    files = dict.fromkeys(["a/index.html", "b/index.html"], html())
    files["sitemap.xml"] = document(f"{server.url}/a/", f"{server.url}/b/")
    project.check(files, UPDATE, *online)
    stored = [f"page-noindex\t{server.url}/a/\tonline"]
    assert (lines(project), project.check(None, *online).findings) == (stored, [])
    server.routes["/a/"] = html()
    for options in ([online[1], "--site-root=.", "--check-pages"], [*online, "--max-pages=1"]):
        project.check(None, UPDATE, *options)
        assert lines(project) == stored
    project.check(None, UPDATE, *online)
    assert lines(project) == []


def test_a_live_site_leaves_the_lines_of_the_disk_and_of_another_site(project, server):
    others = [f"url-unencoded\t{HOME}/a b/", f"url-unencoded\t{HOME}/c d/\tonline"]
    stale = f"url-unencoded\t{server.url}/old x/\tonline"
    project.write({NAME: HEADER + "\n".join([*others, stale])})
    server.routes["/sitemap.xml"] = document(f"{server.url}/e f/", NO_LOC)
    project.check(None, UPDATE, f"{server.url}/sitemap.xml")
    assert lines(project) == [
        "loc-missing\t/sitemap.xml\t1\tonline",
        f"url-unencoded\t{server.url}/e f/\tonline",
        *others,
    ]


def test_a_run_that_could_not_finish_updates_nothing(project):
    project.check(document("/a b/"), UPDATE)
    run = project.check(document("/c d/"), UPDATE, ".", "none.xml")
    assert (run.status, lines(project)) == (2, [f"url-unencoded\t{HOME}/a b/"])


def test_no_password_is_stored(project):
    project.check(document("https://me:hunter2@example.uz/"), UPDATE)
    assert (lines(project), project.check().findings) == (
        ["url-malformed\thttps://***@example.uz/"],
        [],
    )


def test_with_new_only_a_finding_is_hidden_once(project):
    project.check(document("/", NO_LOC), UPDATE)
    project.commit({})
    run = project.check(document("/", NO_LOC, NO_LOC), "--compare=HEAD", "--new-only")
    assert run.findings == ["5 loc-missing"]


def test_fix_leaves_the_known_faults(project):
    project.check(document("/a b/"), UPDATE)
    project.check(document("/a b/", "/c d/"), "--fix")
    assert project.read().decode() == document("/a b/", "/c%20d/")


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", " \n\n"),
        str.rstrip,
    ],
)
def test_as_editors_and_checkouts_save_it(project, resave):
    project.check(document("/чай/", NO_LOC), UPDATE)
    run = project.check({NAME: resave(project.read(NAME).decode())})
    assert (run.findings, use(run)) == ([], (2, 0))


EXPECTED_LINE = "expected a rule and a URL, or a rule, a file and a count, with tabs between"
EXPECTED_HEADER = f'expected UTF-8 text that starts with "{HEADER.strip()}"'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            f"{HEADER}a\tb\n<<<<<<< HEAD\n",
            f"3: the baseline has a merge conflict; keep either side, then run {UPDATE}",
        ),
        (f"{HEADER}url-unencoded {HOME}/\n", f"2: the baseline is damaged; {EXPECTED_LINE}"),
        (f"{HEADER}a\t/чай\n".encode("cp1251"), f"2: the baseline is damaged; {EXPECTED_LINE}"),
        (HEADER.encode("utf-16"), f"1: the baseline is damaged; {EXPECTED_HEADER}"),
        ("", f"1: the baseline is damaged; {EXPECTED_HEADER}"),
        (
            HEADER.replace("1", "2"),
            "1: the baseline has format 2, and this release reads up to 1; upgrade sitemap-guard",
        ),
    ],
)
@pytest.mark.parametrize("options", [[], [UPDATE]])
def test_a_damaged_file_is_refused_and_kept(project, content, message, options):
    project.write({NAME: content, "sitemap.xml": document("/")})
    before = project.read(NAME)
    assert project.run(*options) == (2, "", f"sitemap-guard: {NAME}:{message}\n")
    assert project.read(NAME) == before


def test_a_rule_of_a_later_release_keeps_its_lines(project):
    project.check({NAME: f"{HEADER}some-rule\t{HOME}/\n", "sitemap.xml": document("/")}, UPDATE)
    assert lines(project) == [f"some-rule\t{HOME}/"]


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_kill_during_an_update_leaves_the_old_file(project):
    project.check(document("/a b/"), UPDATE)
    project.write(document("/c d/"))
    script = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9)"
    assert project.spawn(UPDATE, script=script).status == -signal.SIGKILL
    assert lines(project) == [f"url-unencoded\t{HOME}/a b/"]


@pytest.mark.parametrize(("count", "mentions"), [(9, 0), (10, 1)])
def test_a_failing_run_with_many_findings_mentions_it(project, count, mentions):
    project.write(document(*(f"/{n} p/" for n in range(count))))
    assert project.run().out.count(UPDATE) == mentions


@settings(max_examples=30)
@given(st.lists(st.text("a ч%2\\\t\n\x85\u2028#/:@", min_size=1, max_size=8), max_size=8))
def test_an_update_hides_whatever_it_recorded(project, endings):
    project.write(document("/", *(f"{HOME}/{each}" for each in endings), *endings))
    project.run(UPDATE)
    run = project.check()
    assert (run.findings, use(run)[1]) == ([], 0)
