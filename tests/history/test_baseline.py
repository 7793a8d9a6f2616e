"""The stored baseline of old faults."""

import os
import shutil
import signal

import pytest
from documents import BUILT, HOME, MIRRORED, ROOTED, clip, document, entry, html, index, versions
from hypothesis import given, settings
from hypothesis import strategies as st

import sitemap_guard

NAME = ".sitemap-guard-baseline.tsv"
HEADER = "# sitemap-guard baseline, format 2\n"
OLD_HEADER = HEADER.replace("2", "1")
UPDATE = "--update-baseline"
NO_LOC = "<url></url>"


def rows(project, name=NAME):
    text = project.read(name).decode()
    assert text.startswith(HEADER)
    return [line.split("\t") for line in text.splitlines()[1:]]


def lines(project, name=NAME):
    """Each fault's rule and subject, then its count if that is over 1, and "live" if it is."""
    return [
        " ".join([rule, subject, *[count] * (count != "1"), *[basis] * (basis == "live")])
        for rule, subject, count, basis, *_ in rows(project, name)
        if rule != "urls"
    ]


def in_format_1(*lines):
    return OLD_HEADER + "".join(
        x.replace(" ", "\t", 1).replace(" live", "\tonline") + "\n" for x in lines
    )


def use(run):
    return run.report["baseline"]["hidden"], run.report["baseline"]["fixed"]


def test_format_2_as_it_is_written_and_read(project):
    stored = (
        f"{HEADER}loc-missing\tsitemap.xml\t2\tfile\t.\n"
        f"url-duplicate\t{HOME}/b/\t2\tfile\t.\n"
        f"url-unencoded\t{HOME}/a b/\t1\tfile\t.\nurl-unencoded\t{HOME}/чай/\t1\tfile\t.\n"
        f"urls\t.\t5\tfile\t{HOME}/\n"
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
    [
        (document("/") + "junk", "xml-syntax"),
        ("", "file-empty"),
        ("<a/>", "root-element"),
        (document(), "no-entries"),
    ],
)
def test_what_loses_urls_is_neither_recorded_nor_hidden(project, content, rule):
    run = project.check({"sitemap.xml": content, "sitemap-b.xml": document("/b/")}, UPDATE)
    assert (run.status, run.each("rule"), lines(project)) == (1, [rule], [])
    assert project.check({NAME: f"{OLD_HEADER}{rule}\tsitemap.xml\t1\n"}).each("rule") == [rule]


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
        f"lastmod-invalid {HOME}/b/",
        "loc-missing sitemap-b.xml",
        f"url-unencoded {HOME}/c d/",
    ]
    os.remove("sitemap-b.xml")
    project.check(None, UPDATE)
    assert lines(project) == [f"url-unencoded {HOME}/c d/"]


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


def assert_kept(project, stored, *options):
    assert use(project.check(None, *options))[1] == 0
    project.check(None, UPDATE, *options)
    assert [each for each in stored if each not in lines(project)] == []


@pytest.mark.parametrize(
    ("rule", "listed", "then"),
    [
        ("asset-missing", entry("/", clip()), ["--site-root=public"]),
        ("hreflang-target", entry("/", versions("ru /", "uz /uz/")), ["--site-root=public"]),
        ("page-unlisted", "/a/", ["--site-root=public"]),
        ("robots-blocked", "/cart/", []),
        ("url-out-of-scope", "/b/", []),
    ],
)
def test_so_does_one_that_lacked_the_files_of_the_site(project, rule, listed, then):
    files = {
        "public/a/sitemap.xml": document(listed),
        "public/index.html": html(),
        "public/robots.txt": "User-agent: *\nDisallow: /cart/",
    }
    config = MIRRORED + "rules: {page-unlisted: warning}"
    project.check(files, UPDATE, "--site-root=public", "--check-pages", config=config)
    stored = lines(project)
    assert rule in [each.split()[0] for each in stored]
    assert_kept(project, stored, *then)


def test_and_one_that_is_off_for_some_files(project):
    project.check({"sitemap-a.xml": document("/a b/"), "sitemap-b.xml": document("/")}, UPDATE)
    project.write({}, "overrides: {files: sitemap-a.xml, rules: {url-unencoded: off}}")
    assert_kept(project, [f"url-unencoded {HOME}/a b/"])


def test_a_page_that_code_answers_keeps_its_lines(project):
    project.check({"public/sitemap.xml": document("/api/a", "/b")}, UPDATE, config=BUILT)
    project.write({"vercel.json": "{}", "api/a.js": "", "public/b/index.html": html()})
    assert use(project.check(None, UPDATE)) == (0, 1)
    assert lines(project) == [f"page-missing {HOME}/api/a"]


def test_only_a_run_on_all_files_removes_the_lines_that_compare_them(project):
    files = {"sitemap.xml": index("/a.xml", "/b.xml")}
    project.check(files | dict.fromkeys(["a.xml", "b.xml"], document("/a/")), UPDATE)
    assert_kept(project, [f"url-duplicate-across-files {HOME}/a/"], "b.xml")
    project.check({"b.xml": document("/b/")}, UPDATE)
    assert lines(project) == []


def test_mixed_slashes_can_be_fixed_without_a_site_root(project):
    project.check(document("/a/", "/b/", "/c/", "/d"), UPDATE)
    assert use(project.check(document("/a/", "/b/", "/c/", "/d/"))) == (0, 1)


def test_a_site_that_is_not_built_or_not_searched_keeps_its_lines(project):
    config = ROOTED + "overrides: {files: 'shop/**', site-root: shop}"
    files = {"public/sitemap.xml": document("/"), "shop/sitemap.xml": document("/a b/")}
    project.check(files | {"shop/sitemap-b.xml": document("/b/")}, UPDATE, config=config)
    stored = [f"url-unencoded {HOME}/a b/"]
    assert_kept(project, stored, "public", "shop/sitemap-b.xml")
    shutil.rmtree("shop")
    assert_kept(project, stored, ".")


def test_a_child_that_cannot_be_found_without_site_root_keeps_its_lines(project):
    files = {
        "public/maps/sitemap.xml": index("/a.xml?v=2", "/b.xml"),
        "public/b.xml": document("/a b/"),
    }
    project.check(files, UPDATE, "--site-root=public", config=MIRRORED)
    assert_kept(project, [f"url-unencoded {HOME}/a b/"])


def test_a_run_that_finds_no_sitemap_writes_nothing(project):
    project.run(UPDATE, ".")
    assert not os.path.exists(NAME)


def test_a_files_line_is_the_same_from_any_folder(project, monkeypatch):
    project.check({"site/sitemap.xml": document("/", NO_LOC)}, UPDATE)
    monkeypatch.chdir("site")
    assert use(project.check()) == (1, 0)


def test_a_files_line_stays_if_reading_stops_before_its_fault(project):
    project.check(document("/a/", NO_LOC), UPDATE)
    project.write(document("/a/", "<url><</url>", NO_LOC))
    assert_kept(project, ["loc-missing sitemap.xml"])


def test_a_line_never_ends_in_a_space(project):
    project.check(document("/a b%20"), UPDATE)
    assert (lines(project), project.check().findings) == ([f"url-unencoded {HOME}/a b\\x20"], [])


def test_a_file_that_was_not_read_to_its_end_keeps_its_lines(project):
    project.check(document("/a/", "/a b/"), UPDATE)
    project.check(document("/a/", "<url><</url>", "/a b/"), UPDATE)
    assert lines(project) == [f"url-unencoded {HOME}/a b/"]


def test_only_a_request_for_its_page_removes_a_line_from_the_server(project, server):
    online = ["--online", f"--primary-mirror={server.url}"]
    hidden = 200, {"X-Robots-Tag": "noindex"}, html()
    server.routes = {"/a/": hidden, "/b/": hidden}
    files = dict.fromkeys(["a/index.html", "b/index.html"], html())
    files["sitemap.xml"] = document(f"{server.url}/a/", f"{server.url}/b/")
    project.check(files, UPDATE, *online)
    stored = [f"page-noindex {server.url}{path} live" for path in ("/a/", "/b/")]
    assert (lines(project), project.check(None, *online).findings) == (stored, [])
    server.routes = {"/a/": html(), "/b/": html()}
    project.check(None, UPDATE, online[1], "--site-root=.", "--check-pages")
    assert lines(project) == stored
    server.requests.clear()
    project.check(None, UPDATE, *online, "--max-pages=1")
    [unsampled] = {"/a/", "/b/"} - set(server.requests)
    assert lines(project) == [f"page-noindex {server.url}{unsampled} live"]
    project.check(None, UPDATE, *online)
    assert lines(project) == []


def test_a_live_site_leaves_the_lines_of_the_disk_and_of_another_site(project, server):
    others = [f"url-unencoded {HOME}/a b/", f"url-unencoded {HOME}/c d/ live"]
    count = f"loc-missing {HOME}/sitemap.xml 3 live"
    stale = f"url-unencoded {server.url}/old x/ live"
    project.write({NAME: in_format_1(count.replace(" 3", "\t3"), *others, stale)})
    server.routes["/sitemap.xml"] = document(f"{server.url}/e f/", NO_LOC)
    assert project.check(None, f"{server.url}/sitemap.xml").each("rule") == [
        "url-unencoded",
        "loc-missing",
    ]
    project.check(None, UPDATE, f"{server.url}/sitemap.xml")
    assert lines(project) == [
        f"loc-missing {server.url}/sitemap.xml live",
        count,
        f"url-unencoded {server.url}/e f/ live",
        *others,
    ]


@pytest.mark.parametrize(
    ("named", "failing"),
    [
        ("/a.xml", None),
        ("/ru/sitemap.xml", None),
        ("/sitemap.xml", "/b.xml"),
        ("/", "/b.xml"),
    ],
)
def test_a_live_sitemap_that_was_not_read_keeps_its_lines(project, server, named, failing):
    children = [server.url + path for path in ("/a.xml", "/ru/sitemap.xml", "/b.xml")]
    server.routes = {
        "/robots.txt": "".join(f"Sitemap: {each}\n" for each in children),
        "/sitemap.xml": index(*children),
        "/a.xml": document(f"{server.url}/a/"),
        "/ru/sitemap.xml": document(f"{server.url}/ru/"),
        "/b.xml": document(f"{server.url}/b c/"),
    }
    project.check(None, UPDATE, f"{server.url}/")
    server.routes.pop(failing, None)
    assert_kept(project, [f"url-unencoded {server.url}/b c/ live"], server.url + named)


@pytest.mark.parametrize(
    ("failing", "status"), [("/robots.txt", 500), ("/robots.txt", 403), ("/a/", 500)]
)
def test_a_server_error_fixes_nothing(project, server, failing, status):
    online = ["--online", f"--primary-mirror={server.url}"]
    server.routes = {
        "/robots.txt": f"User-agent: *\nDisallow: /a/\nSitemap: {server.url}/sitemap.xml",
        "/sitemap.xml": document(f"{server.url}/a/"),
        "/a/": html("<meta name=robots content=noindex>"),
    }
    project.check(server.routes["/sitemap.xml"], UPDATE, *online)
    stored = [f"{rule} {server.url}/a/ live" for rule in ("page-noindex", "robots-blocked")]
    assert lines(project) == stored
    server.routes[failing] = status, {}, ""
    assert_kept(project, stored, *online)


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        ((500, {}, ""), ["--rule=page-status=off"]),
        ((200, {"Content-Encoding": "br"}, "x"), []),
        ((302, {"Location": f"{HOME}/a/"}, ""), []),
    ],
)
def test_a_page_that_gave_no_answer_keeps_its_lines(project, server, answer, options):
    stored = [f"page-not-canonical {HOME}/a/ live"]
    project.write({"sitemap.xml": document("/a/"), NAME: in_format_1(*stored)}, MIRRORED)
    server.routes["/a/"] = answer
    assert_kept(project, stored, "--online", f"--preview={server.url}", *options)
    server.routes["/a/"] = html()
    project.check(None, UPDATE, "--online", f"--preview={server.url}", *options)
    assert lines(project) == []


def test_a_preview_cannot_tell_what_the_live_site_forbids(project, server):
    stored = [f"{rule} {HOME}/a/ live" for rule in ("page-noindex", "robots-blocked")]
    files = {"public/sitemap.xml": document("/a/"), "public/robots.txt": ""}
    project.write(files | {NAME: in_format_1(*stored)}, ROOTED)
    server.routes["/a/"] = html()
    assert_kept(project, stored, "--online", f"--preview={server.url}")


def test_a_fetched_files_line_holds_for_any_preview(project, server):
    server.routes["/sitemap.xml"] = document("/", NO_LOC)
    project.check(None, UPDATE, f"{server.url}/sitemap.xml", config=MIRRORED)
    assert lines(project) == [f"loc-missing {HOME}/sitemap.xml live"]
    assert use(project.check(None, f"http://localhost:{server.server_port}/sitemap.xml")) == (1, 0)


def test_and_for_the_same_file_on_disk(project):
    stored = in_format_1(f"loc-missing {HOME}/sitemap.xml live")
    files = {NAME: stored, "public/sitemap.xml": document("/", NO_LOC)}
    assert use(project.check(files, config=MIRRORED)) == (1, 0)


def test_two_live_sites_on_one_origin_keep_each_others_lines(project, server):
    def options(name):
        return f"--primary-mirror={server.url}/{name}/", f"{server.url}/{name}/sitemap.xml"

    server.routes["/a/sitemap.xml"] = document(f"{server.url}/a/b c", NO_LOC)
    server.routes["/b/sitemap.xml"] = document(f"{server.url}/b/")
    project.check(None, UPDATE, *options("a"))
    stored = lines(project)
    assert len(stored) == 2
    assert_kept(project, stored, *options("b"))


def test_and_so_do_two_children_of_one_name(project, server):
    server.routes = {f"/{x}/sitemap.xml": document(f"/{x}/", NO_LOC) for x in ("ru", "uz")}
    project.check(None, UPDATE, *(server.url + path for path in server.routes), config=MIRRORED)
    stored = [f"loc-missing {HOME}{path} live" for path in server.routes]
    assert_kept(project, stored, f"{server.url}/ru/sitemap.xml")


def test_no_secret_that_a_server_echoes_is_stored(project, server):
    server.routes["/sitemap.xml"] = document(f"{server.url}/a b/?key=tea-4711")
    project.check(None, UPDATE, "--header=X-Key: tea-4711", f"{server.url}/sitemap.xml")
    assert lines(project) == [f"url-unencoded {server.url}/a b/?key=*** live"]


def test_a_run_that_could_not_finish_updates_nothing(project):
    project.check(document("/a b/"), UPDATE)
    run = project.check(document("/c d/"), UPDATE, ".", "none.xml")
    assert (run.status, lines(project)) == (2, [f"url-unencoded {HOME}/a b/"])
    assert run.report["notes"] == [
        "The baseline was not updated, because the run did not finish or found no URLs."
    ]


def test_no_password_is_stored(project):
    project.check(document("https://me:hunter2@example.uz/"), UPDATE)
    assert (lines(project), project.check().findings) == (
        ["url-malformed https://***@example.uz/"],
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


EXPECTED_LINE = "expected a rule, a URL or file, a count, a basis and a site, with tabs between"
EXPECTED_HEADER = f'expected UTF-8 text that starts with "{HEADER.strip()}"'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            f"{HEADER}a\tb\n<<<<<<< HEAD\n",
            f"3: the baseline has a merge conflict; keep the lines of both sides, "
            f"delete git's markers, then run {UPDATE}",
        ),
        (f"{HEADER}url-unencoded {HOME}/\n", f"2: the baseline is damaged; {EXPECTED_LINE}"),
        (f"{HEADER}a\t/чай\n".encode("cp1251"), f"2: the baseline is damaged; {EXPECTED_LINE}"),
        (HEADER.encode("utf-16"), f"1: the baseline is damaged; {EXPECTED_HEADER}"),
        ("", f"1: the baseline is damaged; {EXPECTED_HEADER}"),
        (
            HEADER.replace("2", "3"),
            "1: the baseline has format 3, and this release reads up to 2; upgrade sitemap-guard",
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
    assert lines(project) == [f"some-rule {HOME}/"]


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_kill_during_an_update_leaves_the_old_file(project):
    project.check(document("/a b/"), UPDATE)
    project.write(document("/c d/"))
    script = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9)"
    assert project.spawn(UPDATE, script=script).status == -signal.SIGKILL
    assert lines(project) == [f"url-unencoded {HOME}/a b/"]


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


def test_counts_that_add_up_past_the_greatest_can_be_read_again(project):
    line = "lastmod-invalid\t/other.xml\t999999999\tonline"
    project.check({"sitemap.xml": document("/"), NAME: f"{OLD_HEADER}{line}\n{line}\n"}, UPDATE)
    assert lines(project) == ["lastmod-invalid /other.xml 999999999 live"]
    assert project.check().status == 0


@pytest.mark.parametrize("child", [None, document("https://staging.example.uz/a b/")])
def test_a_broken_build_keeps_the_lines_of_its_urls(project, child):
    files = {"sitemap.xml": index("/a.xml"), "a.xml": document("/a b/")}
    project.check(files, UPDATE, config=f"{MIRRORED}site-root: .")
    os.remove("a.xml")
    assert use(project.check(child and {"a.xml": child})) == (0, 0)
    project.check(None, UPDATE)
    assert f"url-unencoded {HOME}/a b/" in lines(project)


def test_a_url_that_an_index_no_longer_leads_to_is_fixed(project):
    files = {"sitemap.xml": index("/a.xml"), "a.xml": document("/a/", "/a b/")}
    project.check(files, UPDATE)
    project.check({"a.xml": document("/a/")}, UPDATE)
    assert lines(project) == []


FOR_YANDEX = '<meta name="yandex" content="noindex">'
BANNED = "User-agent: {}\nDisallow: /\nAllow: /sitemap.xml\nSitemap: https://example.uz/sitemap.xml"


@pytest.mark.parametrize(
    ("name", "content", "rule"),
    [
        ("index.html", html(FOR_YANDEX + '<meta name="robots" content="none">'), "page-noindex"),
        ("_headers", "/\n  X-Robots-Tag: noindex", "page-noindex"),
        ("robots.txt", BANNED.format("*"), "robots-blocked"),
    ],
)
def test_a_known_ban_for_one_crawler_does_not_hide_one_for_all(project, name, content, rule):
    files = {
        "public/sitemap.xml": document("/"),
        "public/index.html": html(FOR_YANDEX),
        "public/robots.txt": BANNED.format("Yandex"),
    }
    project.write(files, BUILT + "host: netlify")
    project.run("--update-baseline")
    assert project.check().findings == []
    assert project.check({f"public/{name}": content}).each("rule") == [rule]
