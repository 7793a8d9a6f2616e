import gzip
import os
import re
import shutil
import stat
import subprocess
from pathlib import Path

import pytest
from documents import (
    DECLARATION,
    HOME,
    MIRRORED,
    clip,
    document,
    element,
    entry,
    index,
    packed,
    posix_only,
    versions,
)
from fuzz_targets import repairing
from hypothesis import given, settings
from hypothesis import strategies as st

from sitemap_guard import Config, limits
from sitemap_guard.config.request import Request
from sitemap_guard.repair import drafts
from sitemap_guard.run import run
from sitemap_guard.scratch import Scratch
from sitemap_guard.xml.schema import NAMESPACES

SPACE, ENCODED = document("/a b/"), document("/a%20b/")
TITLED = document(entry("/a/", clip(title="Чай")))
ALWAYS = MIRRORED + "trailing-slash: always\n"


def loc(content):
    return document(element("url", element("loc", content)))


REPAIRS = {
    "CDATA": (loc(f" <![CDATA[ {HOME}/a b?c&d ]]>"), loc(f" <![CDATA[ {HOME}/a%20b?c&d ]]>")),
    "beside a comment": (
        loc(f"<!--a-->{HOME}/a b <!--b-->"),
        loc(f"<!--a-->{HOME}/a%20b <!--b-->"),
    ),
    "references keep their spelling": (
        document("/a b&#47;?c&#38;d&e"),
        document("/a%20b&#47;?c&#38;d&amp;e"),
    ),
    "apostrophe and letter": (document("/o'ч&quot;"), document("/o&apos;%D1%87%22")),
    "entity in a URL": (document("/caf&eacute;?a&b;"), document("/caf%C3%A9?a&amp;b;")),
    "entity in prose": (TITLED.replace("Чай", "a&nbsp;b"), TITLED.replace("Чай", "a&#160;b")),
    "attributes": (
        document(
            entry("/a b", f"<xhtml:link href = '{HOME}/a b' rel='alternate' hreflang='en_UK'/>")
        ),
        document(
            entry("/a%20b", f"<xhtml:link href = '{HOME}/a%20b' rel='alternate' hreflang='en-GB'/>")
        ),
    ),
    "attribute names and their values": (
        document(
            entry(
                "/o'b c", f"""<xhtml:link Rel='alternate' hrefLang='en_UK' HREF="{HOME}/o'b c"/>"""
            )
        ),
        document(
            entry(
                "/o&apos;b%20c",
                f"""<xhtml:link rel='alternate' hreflang='en-GB' href="{HOME}/o&apos;b%20c"/>""",
            )
        ),
    ),
    "Unicode host": (
        document("https://пример.рф/ч"),
        document("https://xn--e1afmkfd.xn--p1ai/%D1%87"),
    ),
    "mark stays": ("\ufeff\ufeff \r\n" + SPACE, "\ufeff" + ENCODED),
    "declaration with CRLF": (SPACE.replace("\n", "\r\n")[40:], ENCODED.replace("\n", "\r\n")),
    "UTF-16": (TITLED.replace("UTF-8", "utf-16").encode("utf-16"), TITLED),
    "UTF-16 with no declaration": (TITLED.replace(DECLARATION + "\n", "").encode("utf-16"), TITLED),
    "KOI8": (TITLED.replace("UTF-8", "koi8-r").encode("koi8-r"), TITLED),
    "no namespace": (TITLED.replace(f' xmlns="{NAMESPACES[""]}"', ""), TITLED),
    "old extension": (TITLED.replace("video/1.1", "video/1.0"), TITLED),
    "prefix used late": (
        document(*(f"/{n}p/" for n in range(3000)), entry("/a b/", clip())).replace(
            f' xmlns:video="{NAMESPACES["video"]}"', ""
        ),
        document(*(f"/{n}p/" for n in range(3000)), entry("/a%20b/", clip())),
    ),
}


@pytest.mark.parametrize(("before", "after"), REPAIRS.values(), ids=REPAIRS)
def test_only_the_bytes_at_fault_change(project, before, after):
    run = project.check(before, "--fix", "--max-per-rule=1")
    assert (run.status, run.findings, project.read()) == (1, [], after.encode())
    assert (project.check(None, "--fix").status, project.read()) == (0, after.encode())


UNCERTAIN = {
    "Windows path": document("http://example.uz/a b\\c/"),
    "would be too long": document("/" + "ч" * 400 + "/"),
    "comment inside the value": loc(f"{HOME}/a <!--b-->c/"),
    "CDATA inside the value": loc(f"<![CDATA[{HOME}/a b/]]>c/"),
    "control inside the value": document("/a \bb/"),
    "control inside the tag": document("/a b/").replace("<loc>", "<loc a=\0'b'>"),
    "two URLs": document(f"/a/ {HOME}/b/"),
    "two URLs and a no-break space": document(f"/a/\xa0{HOME}/b/"),
    "a tab": document("/a/\t2026-03-04/"),
    "an invisible end": document("/a/?b\u200b", "/c/?d\xa0"),
    "an object as text": document("/blog/[object Object]"),
    "placeholders": document(
        "/%postname%/", "/a/?id={{ id }}", "/&lt;name&gt;/", "/[slug]", "/#ID#"
    ),
    "a PHP notice": document("/a/&lt;br /&gt;Notice/"),
    "downloads": document("/setup.msi", "/talk.m4a", "/form.php5", "/a.3gp", "/a.numbers2"),
    "hosts that IDNA 2003 spells otherwise": document(
        *(
            entry(f"/{n}/", clip(player_loc=f"https://{host}/"))
            for n, host in enumerate(
                ["نامه\u200cای.com", "faß.de", "STRAẞE.de", "a\xadб.uz", "☕.uz"]
            )
        )
    ),
    "a path's parameter": document("/a;jsessionid=1"),
    "unknown element": document(entry("/a/", '<b xmlns=""/>')),
    "text and no declaration": ENCODED.replace(DECLARATION, "Notice"),
    "text before the declaration": "<!--a-->" + ENCODED,
    "reading stopped": SPACE[:-5],
    "invalid bytes": document("/a b/", "<!--ч-->").encode("cp1251"),
    "off-mirror alternate of a sound page": document(
        entry("/a/", versions("ru /a/", "x-default /b"))
    ),
}


@pytest.mark.parametrize("content", UNCERTAIN.values(), ids=UNCERTAIN)
def test_what_is_not_certain_stays(project, content):
    project.check(content, "--fix", config=ALWAYS)
    assert project.read() == (content.encode() if isinstance(content, str) else content)


def test_only_rules_that_are_on_and_not_ignored(project):
    config = (
        ALWAYS
        + f"rules: {{xml-apostrophe: off, url-unencoded: off}}\nignore: {{urls: '{HOME}/old*'}}"
    )
    project.check(document("/o'ч", "/old?a&amp;b"), "--fix", config=config)
    assert project.read().decode() == document("/o'ч/", "/old?a&amp;b")


def test_the_encoding_stays_if_its_rule_is_off(project):
    def saved(path):
        return document(path, "<!--ч-->").replace("UTF-8", "koi8-r").encode("koi8-r")

    project.check(saved("/a b/"), "--fix", "--rule=encoding-not-utf8=off")
    assert project.read() == saved("/a%20b/")


def test_a_text_sitemap(project):
    project.check({"sitemap.txt": f"{HOME}/a b?c&d \r\n\r\n{HOME}/ч"}, "--fix")
    assert project.read("sitemap.txt").decode() == f"{HOME}/a%20b?c&d \r\n\r\n{HOME}/%D1%87"


def test_links_follow_their_page_into_other_files(project):
    def site(ru):
        links = versions(f"ru {ru}", "uz /uz/", "kk https://example.kz/kk")
        return {
            "sitemap-ru.xml": document(entry(ru, links)),
            "sitemap-uz.xml": document(entry("/uz/", links)),
        }

    one = project.check(site("http://example.uz/ru"), "--fix", "sitemap-ru.xml", config=ALWAYS)
    assert "repair the site's files together" in one.report["repairs"][0]["refusal"]
    assert project.check(site("http://example.uz/ru"), "--fix", config=ALWAYS).findings == []
    assert {name: project.read(name).decode() for name in site("")} == site("/ru/")


def test_a_link_follows_its_page_in_any_spelling(project):
    def site(listed, linked):
        links = versions(f"ru {linked}", "uz /uz/")
        return document(entry(listed, links), entry("/uz/", links))

    project.check(site("/%D1%87", "/%d1%87"), "--fix", config=ALWAYS)
    assert project.read().decode() == site("/%D1%87/", "/%D1%87/")


def test_a_child_that_was_not_named_is_not_written(project):
    files = {"sitemap.xml": index("http://example.uz/a.xml"), "a.xml": SPACE}
    run = project.check(files, "--fix", "sitemap.xml", config=MIRRORED)
    assert run.findings == ["a.xml:3 url-unencoded"]
    assert (project.read().decode(), project.read("a.xml").decode()) == (index("/a.xml"), SPACE)


@pytest.mark.parametrize("named", ["sitemap.xml", "sitemap.xml.gz", "."])
def test_twins_stay_identical(project, named):
    assert (
        project.check(
            {"sitemap.xml": SPACE, "sitemap.xml.gz": packed(SPACE)}, "--fix", named
        ).findings
        == []
    )
    assert project.read() == gzip.decompress(project.read("sitemap.xml.gz")) == ENCODED.encode()


def test_a_gz_with_other_content_is_no_twin(project):
    project.check({"sitemap.xml": SPACE, "sitemap.xml.gz": packed(TITLED)}, "--fix")
    assert (project.read().decode(), project.read("sitemap.xml.gz")) == (ENCODED, packed(TITLED))


@posix_only
def test_a_twin_that_is_a_link_stays_one(project):
    project.write({"sitemap.xml": SPACE, "store/a.gz": packed(SPACE)})
    os.symlink("store/a.gz", "sitemap.xml.gz")
    assert "its twin sitemap.xml.gz is a link" in project.run("--fix", "sitemap.xml").out
    assert (project.read().decode(), os.path.islink("sitemap.xml.gz")) == (SPACE, True)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root gives files away")
def test_the_owner_is_kept(project):
    project.write(SPACE)
    os.chown("sitemap.xml", 1234, 5678)
    project.run("--fix")
    facts = os.stat("sitemap.xml")
    assert (project.read().decode(), facts.st_uid, facts.st_gid) == (ENCODED, 1234, 5678)


@posix_only
def test_the_mode_is_kept_and_no_link_is_written_through(project):
    project.write({"a/sitemap.xml": SPACE})
    os.chmod("a/sitemap.xml", 0o654)
    os.symlink("a", "b")
    os.symlink("a/sitemap.xml", "sitemap.xml")
    for linked in ("b/sitemap.xml", "sitemap.xml"):
        assert "it is reached through a link" in project.run("--fix", linked).out
    assert project.read().decode() == SPACE
    project.run("--fix")
    assert (project.read().decode(), stat.S_IMODE(os.stat("sitemap.xml").st_mode)) == (
        ENCODED,
        0o654,
    )


def test_it_says_what_was_done_and_what_is_left(project):
    project.write(document("/a b/", "/c d/", "/e/#f"))
    assert project.run("--fix").out.partition("\nPages: ")[0].splitlines()[-3:] == [
        "Repaired sitemap.xml: 2 url-unencoded.",
        "If a generator wrote it, fix the generator too, or the next build undoes this.",
        "1 sitemap, 3 URLs: 0 errors, 1 warning.",
    ]


@pytest.mark.skipif(not shutil.which("patch"), reason="patch is not installed")
@pytest.mark.parametrize("start", ["\n\n" + DECLARATION + "\n", ""])
def test_the_diff_is_the_repair(project, start):
    paths = ["/a b/?c&d", *(f"/{n}p/" for n in range(3000)), "/e f/", "/g h/"]
    project.write(content := start + document(*paths)[39:])
    run = project.run("--diff")
    assert (run.status, project.read().decode()) == (1, content)
    subprocess.run(["patch", "-p1", "--output=patched"], input=run.out.encode(), check=True)
    project.run("--fix")
    assert project.read("patched") == project.read()


def test_the_diff_leaves_the_folder_and_the_findings_as_they_are(project):
    project.write(SPACE)
    names = set()
    request = Request([], Config(), diff=lambda _: names.update(os.listdir()))
    with Scratch() as scratch:
        rules = [each.rule for each in run(request, scratch).findings]
    assert (names, rules) == ({".git", "sitemap.xml"}, ["url-unencoded"])


def test_the_diff_of_one_long_line_is_short(project):
    project.write(
        content := document(*(f"/{n}p/" for n in range(99)), "/a b/", "/c/").replace("\n", "")
    )
    assert project.run("--diff").out.splitlines()[2:5] == [
        f"@@ line 1, column {content.index(HOME + '/a b/') + 1} @@",
        f"-...e.uz/98p/</loc></url><url><loc>{HOME}/a b/</loc></url><url><loc>https://...".replace(
            "...e.", "...."
        ),
        f"+....uz/98p/</loc></url><url><loc>{HOME}/a%20b/</loc></url><url><loc>https://...",
    ]


def one_of(*choices):
    return st.sampled_from(choices)


URLS = st.tuples(
    one_of(HOME, HOME, "http://example.uz", "https://www.example.uz", "https://example.kz", ""),
    st.lists(
        one_of("/a", "/ч", " b", "/", "%", "%20", "'", ".pdf", "\\", "&nbsp;"), max_size=3
    ).map("".join),
    one_of("", "", "?a&b", "?a&amp;b c", "#x y"),
).map(lambda parts: parts[0] + "/" + parts[1] + parts[2])
CHILDREN = st.one_of(
    one_of("2025-03-04", "2025-03-04 09:15:00+0500", "04.03.2025").map(
        lambda x: element("lastmod", x)
    ),
    one_of("0.5", " 0,5 ", "2").map(lambda x: element("priority", x)),
    st.tuples(one_of("ru", "uz_UZ", "uz-UZ", "kz"), URLS).map(
        lambda pair: versions(" ".join(pair))
    ),
    st.just("<!-- a & b -->"),
)
ENTRIES = st.builds(
    lambda address, more: entry(address, *more), URLS, st.lists(CHILDREN, max_size=3)
)


@settings(max_examples=150)
@given(
    st.lists(ENTRIES, max_size=4),
    one_of("", "\n"),
    one_of("\n", "\r\n", ""),
    one_of("utf-8", "utf-16"),
)
def test_repairs_add_no_error(entries, lead, line_end, codec):
    repairing((lead + document(*entries)).replace("\n", line_end).encode(codec))


def test_an_excluded_twin_is_not_written(project):
    project.check(
        {"sitemap.xml": SPACE, "sitemap.xml.gz": packed(SPACE)}, "--fix", config="exclude: '*.xml'"
    )
    assert (project.read(), gzip.decompress(project.read("sitemap.xml.gz"))) == (
        SPACE.encode(),
        ENCODED.encode(),
    )


def test_an_excerpt_shows_no_password(project):
    login = f"https://user:{'hunter2' * 9}&{'hunter2' * 9}@example.uz/"
    project.write(document("/a/", "/b/", "/c/", login).replace("\n", ""))
    assert "hunter2" not in project.run("--diff").out


def test_an_identical_gz_that_is_not_packed_is_repaired_on_its_own(project):
    run = project.check({"sitemap.xml": SPACE, "sitemap.xml.gz": SPACE}, "--fix")
    assert (run.status, run.findings) == (1, ["sitemap.xml.gz:1 gzip-name"])
    assert project.read() == project.read("sitemap.xml.gz") == ENCODED.encode()


NEW_ERRORS = {
    "a link with no return": (
        [entry("http://example.uz/ru/", versions("ru /ru/", "uz /uz/")), "/uz/"],
        "hreflang-no-return",
    ),
    "a blocked URL": (["/cart"], "robots-blocked"),
}


@pytest.mark.parametrize(("entries", "rule"), NEW_ERRORS.values(), ids=NEW_ERRORS)
def test_a_value_whose_repair_adds_an_error_stays_and_the_rest_is_repaired(project, entries, rule):
    robots = f"Sitemap: {HOME}/sitemap.xml\nUser-agent: *\nDisallow: /cart/"
    files = {"sitemap.xml": document(*entries, "/b c"), "robots.txt": robots}
    run = project.check(files, "--fix", config=ALWAYS + "site-root: .")
    assert project.read().decode() == document(*entries, "/b%20c/")
    assert [each["refusal"] for each in run.report["repairs"]] == [
        None,
        f"repairing 1 of its values would cause {rule}, so those are left",
    ]


@pytest.mark.parametrize(
    ("entries", "left"),
    [
        (["/a/", "http://example.uz/a/"], ["4 url-duplicate"]),
        (["http://example.uz/a/#b"], ["3 url-fragment"]),
        ([entry("/a/", element("lastmod", "2999-03-04 09:15:00Z"))], ["3 lastmod-future"]),
    ],
    ids=["a repeat", "a fragment", "a date in the future"],
)
def test_an_error_is_not_kept_to_avoid_a_warning(project, entries, left):
    assert project.check(document(*entries), "--fix", config=ALWAYS).findings == left


@pytest.mark.parametrize(
    ("level", "left"),
    [
        ("warning", "sitemap-b.xml:3 url-duplicate-across-files"),
        ("error", "sitemap-a.xml:3 trailing-slash"),
    ],
)
def test_a_repair_may_add_a_warning_to_another_file_but_no_error(project, level, left):
    files = {
        "sitemap.xml": index("/sitemap-a.xml", "/sitemap-b.xml"),
        "sitemap-a.xml": document("/a"),
        "sitemap-b.xml": document("/a/"),
    }
    option = f"--rule=url-duplicate-across-files={level}"
    assert project.check(files, "--fix", option, config=ALWAYS).findings == [left]


def test_a_finding_that_goes_does_not_excuse_a_new_one(project):
    robots = f"Sitemap: {HOME}/sitemap.xml\nUser-agent: *\nDisallow: /cart/\nDisallow: /tea$"
    files = {"sitemap.xml": document("/cart", "/tea"), "robots.txt": robots}
    project.check(files, "--fix", config=ALWAYS + "site-root: .")
    assert project.read().decode() == document("/cart", "/tea/")


def test_a_draft_that_lost_an_entry_is_not_used(project, monkeypatch):
    monkeypatch.setattr(drafts, "_write_draft", lambda _, path, __: Path(path).write_text(ENCODED))
    run = project.check(content := document("/a b/", "/c/"), "--fix")
    assert (project.read().decode(), run.report["repairs"][0]["refusal"]) == (
        content,
        "the repaired file would not have the same entries",
    )


def test_a_file_that_would_be_too_large_stays(project, monkeypatch):
    monkeypatch.setattr(limits, "SITEMAP_BYTES", len(SPACE))
    run = project.check(SPACE, "--fix")
    assert project.read().decode() == SPACE
    assert run.report["repairs"][0]["refusal"] == (
        "the repair would cause a new finding, file-too-large"
    )


def test_a_link_follows_its_target_and_not_its_own_files_settings(project):
    links = versions("ru /ru/", "uz /uz")
    files = {
        "sitemap-ru.xml": document(entry("/ru/", links), "/tea"),
        "sitemap-uz.xml": document(entry("/uz", links)),
    }
    config = ALWAYS + "overrides: {files: sitemap-uz.xml, trailing-slash: never}"
    assert project.check(files, "--fix", config=config).findings == []
    assert project.read("sitemap-ru.xml").decode() == document(entry("/ru/", links), "/tea/")


def test_a_file_that_changed_meanwhile_stays_though_its_time_and_size_did_not(project):
    project.write(SPACE)
    edited, facts = SPACE.replace("urlset>\n", "urlset> "), os.stat("sitemap.xml")

    def edit(progress):
        if progress.startswith("Repairing"):
            project.write(edited)
            os.utime("sitemap.xml", ns=(facts.st_atime_ns, facts.st_mtime_ns))

    with Scratch() as scratch:
        report = run(Request([], Config(), fix=True, progress=edit), scratch)
    assert (report.repairs, sorted(os.listdir())) == ([], [".git", "sitemap.xml"])
    assert (project.read().decode(), report.why_incomplete) == (
        edited,
        ["cannot repair sitemap.xml: sitemap.xml changed during the run. It is unchanged"],
    )


@pytest.mark.parametrize("root", ["", "site-root: .", "site-root: .\ncheck-pages: true"])
@pytest.mark.parametrize(
    ("style", "listed", "pages", "repaired"),
    [
        ("always", "/a b", ["a b.html"], "/a%20b"),
        ("always", "/a b", ["a b/index.html"], "/a%20b/"),
        ("never", "/a b/", ["a b/index.html"], "/a%20b/"),
        ("never", "/a b/", ["a b/index.html", "a b.html"], "/a%20b"),
    ],
)
def test_a_slash_changes_only_if_the_page_allows_it(project, root, style, listed, pages, repaired):
    files = {"sitemap.xml": document(listed)} | dict.fromkeys(pages, "")
    run = project.check(files, "--fix", config=f"{MIRRORED}trailing-slash: {style}\n{root}")
    assert project.read().decode() == document(repaired)
    assert True not in run.each("repairable")


@posix_only
def test_a_full_disk_is_an_error_and_leaves_the_file(project):
    project.write(SPACE)
    script = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))"
    run = project.spawn("--fix", script=f"import sys; sys.dont_write_bytecode = True; {script}")
    assert (run.status, project.read().decode()) == (2, SPACE)
    assert run.err == "sitemap-guard: cannot repair sitemap.xml: File too large. It is unchanged\n"


def test_a_rename_that_fails_leaves_the_whole_site_unchanged(project, monkeypatch):
    files = {
        "sitemap.xml": index("/a.xml", "/b.xml"),
        "a.xml": document("/a b/"),
        "b.xml": document("/c d/"),
    }
    rename = os.replace

    def locked(draft, path):
        if path.endswith("b.xml"):
            raise PermissionError(13, "Permission denied")
        rename(draft, path)

    monkeypatch.setattr(os, "replace", locked)
    run = project.check(files, "--fix", *files)
    assert (run.status, run.report["problems"]) == (
        2,
        [f"cannot repair {name}.xml: Permission denied. It is unchanged" for name in "ab"],
    )
    assert {x.name: x.read_text() for x in project.path.iterdir() if x.is_file()} == files


FUNCTION = '{"hosting": {"public": "public", "rewrites": [{"source": "/shop", "function": "f"}]}}'
PROMISES = {
    "a child that is not named": (
        {"sitemap.xml": index("http://example.uz/a.xml"), "a.xml": SPACE},
        ["sitemap.xml"],
        1,
    ),
    "invalid bytes": ({"sitemap.xml": UNCERTAIN["invalid bytes"]}, [], 0),
    "reading stopped": ({"sitemap.xml": document("/a b/", "/c/")[:-5]}, [], 0),
    "an unknown answer": (
        {
            "public/sitemap.xml": document("/tea", "/shop"),
            "public/tea/index.html": "<p>Tea",
            "firebase.json": FUNCTION,
        },
        ["--site-root=public", "--check-pages", "--rule=page-redirect=off"],
        1,
    ),
}


@pytest.mark.parametrize(("files", "arguments", "promised"), PROMISES.values(), ids=PROMISES)
def test_it_promises_only_what_it_will_repair(project, files, arguments, promised):
    def promise(*more):
        out = project.run(*arguments, *more).out
        return sum(map(int, re.findall(r"(\d+) can be repaired with --fix", out)))

    project.write(files, ALWAYS)
    assert (promise(), promise("--diff"), promise("--fix")) == (promised, promised, 0)
