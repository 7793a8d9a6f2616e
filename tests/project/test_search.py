import os

import pytest
from documents import BUILT, HOME, clip, document, element, entry, index, packed, posix_only

SOUND = document("/a/")
TAKEN = [
    ".output/public/sitemap.xml",
    "a/.vitepress/dist/sitemap.xml",
    "a/sitemap.txt",
    "b/Post-SITEMAP2.XML",
    "c/sitemap.xml.gz",
    "d/__sitemap__/en.xml",
    "e/sitemaps/1.xml",
    "f/sitemap-1.txt",
    "g/sitemaps/posts.txt",
]
LEFT = [
    "sitemap.xsl",
    "sitemap.xml.j2",
    "sitemap-lib/pom.xml",
    "sitemaps/a/b.xml",
]
NOT_ENTERED = [".cache", "node_modules", "a/vendor", "env"]


def checked(run):
    return [file["path"] for file in run.report["files"]]


def test_what_a_search_takes(project):
    files = dict.fromkeys([*TAKEN, *LEFT, *(f"{each}/sitemap.xml" for each in NOT_ENTERED)], SOUND)
    assert checked(project.check(files | {"env/pyvenv.cfg": "", ".gitignore": "b/"})) == TAKEN


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("---\r\n---\r\n" + SOUND, "template"),
        (document("<!---->{%- for page in pages %}"), "template"),
        ('{{ printf "<?xml?>" | safeHTML }}' + SOUND, "template"),
        (document("<?php foreach ($a as $b): ?>"), "template"),
        (document("<!---->{{#each pages}}"), "template"),
        ('<?xml version="1.0"?>\n<siteMap xmlns="urn:asp"><node/></siteMap>', "foreign"),
        (document("/{{ slug }}/"), None),
        (document(entry("/a/", clip(title="{% for %}", description="<![CDATA[<?php ?>]]>"))), None),
        (document(*(f"/{n}/" for n in range(300)), "<!---->{% for a in b %}"), "template"),
        (document("/loops#foreach", "<!-- made by {% for a in b %} -->"), None),
        ("<URLSET/>", None),
        ('<urls xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"/>', None),
        ("<broken", None),
        ("", None),
        ("<br />\n<b>Fatal error</b>: out of memory", None),
        ('<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>', None),
        ("<h1>502 Bad Gateway</h1>", None),
        (document("/<%D0%B0"), None),
        (document("/a/{{ if .Slug }}/"), None),
        (document("/a/", "/b/", entry("/c/", element("lastmod", "{{ if .Date }}"))), None),
        (document(entry("/c/", element("lastmod", "<?= date('c') ?>"))), "template"),
        (document("<!---->{{ range .Pages }}", "/{{ .Slug }}", "<!---->{{ end }}"), "template"),
    ],
    ids=range(22),
)
def test_what_is_skipped(project, content, reason):
    run = project.check({"my-sitemap.xml": content}, "--skip-foreign", "my-sitemap.xml")
    assert run.report["skipped"] == (
        [{"path": "my-sitemap.xml", "reason": reason}] if reason else []
    )
    assert checked(run) == ([] if reason else ["my-sitemap.xml"])
    assert run.status == 0 or not reason


def test_what_would_be_served_is_never_skipped(project):
    files = {"sitemap.xml": index("/sitemap-a.xml"), "sitemap-a.xml": "<a/>"}
    run = project.check(files)
    assert (run.findings, run.report["skipped"]) == (["sitemap-a.xml:1 root-element"], [])
    run = project.check({"public/sitemap-b.xml": "<a/>"}, config=BUILT)
    assert run.findings == ["public/sitemap-b.xml:1 root-element"]


def test_a_twin_is_checked_once_whichever_name_the_index_uses(project):
    child = document("/a b/")
    files = {"sitemap.xml": index("/sitemap-a.xml.gz"), "sitemap-a.xml": child}
    run = project.check(files | {"sitemap-a.xml.gz": packed(child)})
    assert run.findings == ["sitemap-a.xml:3 url-unencoded"]
    assert run.report["skipped"] == [{"path": "sitemap-a.xml.gz", "reason": "twin"}]


def test_a_stale_twin_is_noticed_from_the_plain_file(project):
    files = {"sitemap.xml": SOUND, "sitemap.xml.gz": packed(document("/a b/"))}
    assert project.check(files, "sitemap.xml").findings == ["sitemap.xml.gz:1 gzip-twin"]


@posix_only
def test_no_link_leads_out_of_the_repository(project):
    project.write({"../outside/sitemap.xml": "<", "a/sitemap.xml": SOUND})
    os.symlink("../outside", "out")
    os.symlink("../outside/sitemap.xml", "sitemap.xml")
    os.symlink(".", "a/loop")
    os.symlink("a", "b")
    os.mkfifo("sitemap-pipe.xml")
    run = project.check()
    assert (run.status, checked(run)) == (0, ["a/sitemap.xml"])
    assert (
        "sitemap.xml was not checked, because it is a link that leads out of the repository."
        in run.report["not_checked"]
    )


@posix_only
@pytest.mark.parametrize("target", ["gone.xml", "sitemap-2.xml"])
def test_a_link_that_leads_nowhere_is_no_pass(project, target):
    os.symlink(target, "sitemap-2.xml")
    run = project.check(SOUND)
    assert (run.status, run.report["problems"]) == (
        2,
        [f"cannot read sitemap-2.xml: it is a link to {target}, which does not exist"],
    )
    assert project.check(None, config="exclude: sitemap-2.xml").status == 0


def test_one_unreadable_file_does_not_stop_the_others(project):
    run = project.check(document("/a b/"), "gone.xml", "sitemap.xml", "./sitemap.xml")
    assert (run.status, run.findings) == (2, ["3 url-unencoded"])
    assert run.err.startswith("sitemap-guard: cannot read gone.xml: ")


def test_finding_nothing_is_a_failure(project):
    run = project.run()
    assert (run.status, run.out) == (2, "")
    assert "no sitemap found" in run.err


def test_a_twin_that_is_not_packed_is_checked(project):
    assert project.check({"sitemap.xml": SOUND, "sitemap.xml.gz": SOUND}).findings == [
        "sitemap.xml.gz:1 gzip-name"
    ]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("sitemap-1.txt", f"{HOME}/a/\n/b/\n", ["url-not-absolute"]),
        ("sitemap-1.txt", f"{HOME}/{{{{ if }}}}\n", ["url-template"]),
        ("sitemap-1.txt", "", ["file-empty"]),
        ("sitemap-1.txt", "404 page not found", ["url-not-absolute"]),
        ("sitemap.txt", "Nothing here", ["url-not-absolute"]),
        ("sitemap-notes.txt", f"Ask about the tea.\nSee\n{HOME}/a b\n", []),
        ("sitemap.txt", '1:"$Sreact.fragment"\n2:I[9,[],""]\n', []),
    ],
)
def test_a_text_file_is_checked_if_it_is_meant_as_a_list(project, name, content, expected):
    files = {"public/sitemap.xml": SOUND, "public/a/index.html": "Tea", f"public/{name}": content}
    assert project.check(files, "--rule=page-missing=off", config=BUILT).each("rule") == expected
