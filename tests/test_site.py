"""Indexes, location, and language versions across entries and files."""

import pytest
from documents import HOME, MIRRORED, ROOTED, clip, document, element, entry, index, versions
from hypothesis import given, settings
from hypothesis import strategies as st

from sitemap_guard import hashes

PAIR = versions("ru /ru/", "uz /uz/")
BAD_DATE = element("lastmod", "x")
TWO = {"sitemap.xml": index("/ru/sitemap.xml", "/uz/sitemap.xml")}


def test_an_index_gives_its_children_their_mirror(project):
    files = {"sitemap.xml": index("/a.xml"), "a.xml": document("http://example.uz/a/")}
    assert project.check(files).each("rule", "repairable") == [("mirror-mismatch", False)]


def test_indexes_that_list_each_other(project):
    files = {"sitemap-a.xml": index("/sitemap-b.xml", "/c.xml"), "c.xml": document("/a b/")}
    assert project.check(files | {"sitemap-b.xml": index("/sitemap-a.xml", "/c.xml")}).findings == [
        "c.xml:3 url-unencoded",
        "sitemap-a.xml:3 index-nested",
        "sitemap-b.xml:3 index-nested",
    ]


def test_a_child_that_becomes_an_index_is_caught_alone(project):
    files = {
        "sitemap.xml": index("/b.xml", "/gone.xml"),
        "b.xml": index("/c.xml"),
        "c.xml": document("/a/"),
    }
    assert project.check(files, "b.xml").findings == ["3 index-nested"]


def test_children_that_are_not_here_are_said_to_be_unchecked(project):
    run = project.check(index("/a.xml", "/sitemap.xml?page=2"))
    assert run.findings == []
    assert run.report["not_checked"][0].startswith("sitemaps that sitemap.xml lists")


def test_a_child_never_leads_outside_the_folder(project):
    files = {
        "public/sitemap.xml": index("/%2E%2E/secret.xml", "/..%2Fsecret.xml"),
        "secret.xml": "<",
    }
    assert project.check(files, config=ROOTED).each("rule") == ["index-child-missing"] * 2


def test_an_excluded_child_is_neither_checked_nor_missing(project):
    files = TWO | {"ru/sitemap.xml": document(entry("/ru/", PAIR)), "uz/sitemap.xml": "<"}
    assert project.check(files, config="exclude: uz").findings == []


def test_sites_never_mix(project):
    site = {"sitemap.xml": index("/a.xml"), "a.xml": document(entry("/ru/", PAIR))}
    files = {f"{top}/{name}": content for top in "ab" for name, content in site.items()}
    files["b/a.xml"] = document("/ru/", "/uz/")
    assert project.check(files).findings == ["a/a.xml:3 hreflang-unlisted"]


@pytest.mark.parametrize("named", ["ru/sitemap.xml", "uz/sitemap.xml"])
def test_a_fault_between_two_files_shows_from_either(project, named):
    files = TWO | {
        "ru/sitemap.xml": document(entry("/ru/", PAIR)),
        "uz/sitemap.xml": document("/uz/"),
    }
    run = project.check(files, named)
    assert run.findings == ["ru/sitemap.xml:3 hreflang-no-return"]
    assert [file["path"] for file in run.report["files"]] == [named]


def test_without_an_index_the_folder_is_the_site(project):
    files = {
        f"sitemap-{code}.xml": document(entry(f"/{code}/", PAIR, BAD_DATE)) for code in ("ru", "uz")
    }
    assert project.check(files, "sitemap-ru.xml").findings == ["sitemap-ru.xml:3 lastmod-invalid"]


def test_nothing_is_unlisted_while_a_sitemap_is_unread(project):
    files = TWO | {"ru/sitemap.xml": document(entry("/ru/", PAIR)), "uz/sitemap.xml": ""}
    assert project.check(files).findings == ["uz/sitemap.xml:1 file-empty"]


def test_a_default_page_need_not_link_back(project):
    links = versions("ru /ru/", "x-default /")
    assert project.check(document(entry("/ru/", links), "/")).findings == []
    assert project.check(document(entry("/ru/", links), entry("/", versions("en /")))).findings == [
        "3 hreflang-no-return"
    ]


CODES = ["ru", "uz", "en", "kk"]


def test_versions_agree_with_the_definitions(project):
    @settings(max_examples=150)
    @given(st.dictionaries(st.sampled_from(CODES), st.sets(st.sampled_from(CODES)), min_size=1))
    def agree(links):
        expected = []
        for line, (page, own) in enumerate(links.items(), 3):
            expected += [f"{line} hreflang-no-self"] * bool(own and page not in own)
            for other in own - {page}:
                expected += [f"{line} hreflang-unlisted"] * (other not in links)
                expected += [f"{line} hreflang-no-return"] * (page not in links.get(other, [page]))
            theirs = {
                third for other in own if page in links.get(other, ()) for third in links[other]
            }
            lacking = [each for each in theirs - own - {page} if page not in links.get(each, ())]
            expected += [f"{line} hreflang-incomplete"] * bool(lacking)
        entries = (
            entry(f"/{page}/", versions(*(f"{x} /{x}/" for x in sorted(own))))
            for page, own in links.items()
        )
        assert sorted(project.check(document(*entries)).findings) == sorted(expected)

    agree()


def test_duplicates_across_files_when_the_hashes_are_spread_over_partitions(project, monkeypatch):
    monkeypatch.setattr(hashes, "_PARTITION_SIZE", 7)
    files = {
        "sitemap.xml": index("/a.xml", "/b.xml", "/c.xml"),
        "a.xml": document(*(f"/{n}/" for n in range(50))),
        "b.xml": document("/b/", "/7/", "/7/", entry("/8/", clip())),
        "c.xml": document("/b/", "/7/"),
    }
    assert project.check(files).each("path", "line", "message") == [
        ("b.xml", 4, "URL is also listed in a.xml"),
        ("b.xml", 5, "URL is listed earlier in this file, with or without its final slash"),
        ("c.xml", 3, "URL is also listed in b.xml"),
        ("c.xml", 4, "URL is also listed in a.xml"),
    ]


def test_slash_styles_are_weighed_over_the_children(project):
    files = {"sitemap.xml": index("/a.xml", "/b.xml"), "a.xml": document("/blog/a", "/blog/b")}
    assert project.check(files | {"b.xml": document("/", "/blog/", "/c/")}).findings == [
        "b.xml:5 trailing-slash-mixed"
    ]


@pytest.mark.parametrize(
    ("robots", "rule"),
    [("", "url-out-of-scope"), (f"Sitemap: {HOME}/%D1%87/sitemap.xml", "url-outside-folder")],
)
def test_scope(project, robots, rule):
    files = {
        "public/ч/sitemap.xml": document("/%D1%87", "/%d1%87/a", "/b"),
        "public/robots.txt": robots,
    }
    run = project.check(files, "--rule=robots-no-sitemap=off", config=ROOTED)
    assert run.findings == [f"public/ч/sitemap.xml:5 {rule}"]


def test_a_verified_origin_has_no_scope(project):
    config = f"{MIRRORED[:-1]}/shop/\nverified-origins: https://example.kz"
    assert project.check(document("https://example.kz/a/", "/b/"), config=config).findings == [
        "4 url-out-of-scope"
    ]


@pytest.mark.parametrize("named", [[], ["sitemap-ru.xml"]])
def test_nor_while_a_neighbour_is_a_template(project, named):
    files = {"sitemap-ru.xml": document(entry("/ru/", PAIR)), "sitemap-uz.xml": "---\n---\n"}
    assert project.check(files, *named).findings == []


def test_nothing_is_said_of_the_versions_of_an_entry_with_an_unusable_link(project):
    trio = versions("ru /ru/", "uz /uz/", "en /en/")
    content = document(
        entry("/ru/", trio),
        entry("/uz/", PAIR, versions("en en/")),
        entry("/en/", versions("ru ru/", "en /en/")),
    )
    assert project.check(content).findings == ["4 url-not-absolute", "5 url-not-absolute"]


def test_an_index_that_is_an_indexs_child_is_checked_against_the_mirror_that_it_gets(project):
    files = {
        "sitemap.xml": index("/sitemap-inner.xml"),
        "sitemap-inner.xml": index("http://example.uz/a.xml"),
    }
    assert project.check(files).findings == [
        "sitemap-inner.xml:3 mirror-mismatch",
        "3 index-nested",
    ]
