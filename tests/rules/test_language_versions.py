"""hreflang in one entry, between entries and between files."""

import pytest
from documents import BUILT, HOME, document, entry, html, versions
from hypothesis import given, settings
from hypothesis import strategies as st

from examples import messages_of
from sitemap_guard.rules.catalog import CHAPTERS


def check_entry(project, *children):
    return project.check(document(entry("/a/", *children))).each("rule", "suggestion")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        *((each, []) for each in ("uz", "X-Default", "uz-latn", "zh-Hant-TW")),
        ("uz_Cyrl_UZ", [("hreflang-code", "uz-Cyrl-UZ")]),
        ("en_uk", [("hreflang-code", "en-gb")]),
        ("ua-UA", [("hreflang-code", "uk-UA")]),
        *((each, [("hreflang-code", None)]) for each in ("russian", "ru-XX", "ru-", "default")),
        *((each, [("hreflang-unsupported", None)]) for each in ("kaa", "es-419", "ca-valencia")),
    ],
)
def test_language_codes(project, code, expected):
    assert check_entry(project, versions(f"{code} /a/")) == expected


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        (f'<xhtml:link rel="alternate" media="handheld" href="{HOME}/m/"/>', []),
        (versions("ru /a/", "x-default /a/", "RU /a/"), []),
        (versions("ru /a/", "RU https://example.kz/"), ["hreflang-conflict"]),
        (versions("ru a/", "kk https://example.kz/"), ["url-not-absolute"]),
        ("<xhtml:link/>", ["hreflang-invalid"]),
    ],
)
def test_links(project, links, expected):
    assert [rule for rule, _ in check_entry(project, links)] == expected


PAIR = versions("ru /ru/", "uz /uz/")


@pytest.mark.parametrize("names", ["hrefLang", "REL", "Href", "REL HREFLANG HREF"])
def test_attributes_in_the_wrong_case_get_one_finding_and_still_count(project, names):
    link = versions("uz /uz/")
    for name in names.split():
        link = link.replace(f" {name.lower()}=", f" {name}=")
    run = project.check(document(entry("/ru/", versions("ru /ru/"), link), entry("/uz/", PAIR)))
    assert run.each("rule", "found", "suggestion") == [("hreflang-invalid", names, names.lower())]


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


def test_nothing_is_said_of_the_versions_of_an_entry_with_an_invalid_link(project):
    trio = versions("ru /ru/", "uz /uz/", "en /en/")
    content = document(
        entry("/ru/", trio),
        entry("/uz/", PAIR, versions("en en/")),
        entry("/en/", versions("ru ru/", "en /en/")),
    )
    assert project.check(content).findings == ["4 url-not-absolute", "5 url-not-absolute"]


MESSAGES = {
    "hreflang-invalid": ["The attributes of <xhtml:link> must be named in lower case"],
    "hreflang-code": ["An hreflang code joins its parts with hyphens"],
    "hreflang-unsupported": ["Google reads only two-letter languages and regions in hreflang"],
    "hreflang-conflict": ['hreflang="ru" already names another URL in this entry'],
    "hreflang-no-self": ["The entry's own URL is not among its language versions"],
    "hreflang-no-return": ["The entry of this language version does not link back"],
    "hreflang-incomplete": [
        "The entry lacks a version that the others list: https://example.uz/en/",
        "The entry lacks a version that the others list: https://example.uz/uz/",
    ],
    "hreflang-unlisted": ["This language version is in none of the site's sitemaps"],
    "hreflang-target": ["The language version https://example.uz/choose/ does not exist"],
    "hreflang-two-sources": ["The page's HTML lists language versions too"],
    "hreflang-sources-differ": [
        'For hreflang="kk" the page names https://example.kz/tea/, '
        "but the sitemap names https://example.uz/tea/"
    ],
    "page-hreflang": ['The page\'s HTML has hreflang="kz", which is not a language code'],
}


@pytest.mark.parametrize("rule", CHAPTERS["Language versions"], ids=lambda rule: rule.id)
def test_the_message_of_each_bad_example(project, server, rule):
    assert messages_of(project, server, rule) == MESSAGES[rule.id]


def head(*pairs):
    return html(versions(*pairs).replace("xhtml:", ""))


def check_built(project, entries, pages):
    files = {f"public/{name}/index.html": content for name, content in pages.items()}
    return project.check(files | {"public/sitemap.xml": document(*entries)}, config=BUILT)


BOTH = head("ru /ru/", "uz /uz/")
NOINDEX = html("<meta name=robots content=noindex>")
TO_RU = html("<meta http-equiv=refresh content='0; url=/ru/'>")


@pytest.mark.parametrize(
    ("russian", "uzbek", "expected"),
    [
        (BOTH, BOTH, []),
        (
            BOTH,
            html(),
            [f"The page's HTML links to the version {HOME}/uz/, which does not link back"],
        ),
        (BOTH, NOINDEX, ["Page says noindex in a robots meta tag"]),
        (head("uz /uz/"), BOTH, ["The page's HTML has language versions, and is not among them"]),
        (
            head("ru /ru/", "ru /uz/"),
            BOTH,
            ['The page\'s HTML gives two URLs for hreflang="ru"'],
        ),
        (head("ru /ru/", "en /en/"), html(), [f"The language version {HOME}/en/ does not exist"]),
        (head("ru /ru/", "x-default /uz/"), html(), []),
        (head("ru /ru/", "kk https://example.kz/"), html(), []),
    ],
    ids=range(8),
)
def test_alternates_in_the_pages(project, russian, uzbek, expected):
    run = check_built(project, ["/ru/", "/uz/"], {"ru": russian, "uz": uzbek})
    assert run.each("message") == expected


@pytest.mark.parametrize(
    ("link", "pages", "expected"),
    [
        ("uz /uz/", {"uz": html()}, ["hreflang-unlisted"]),
        ("uz /uz/", {}, ["hreflang-target"]),
        ("uz /uz/", {"uz": NOINDEX}, ["hreflang-target"]),
        ("uz /uz/", {"uz": TO_RU}, ["hreflang-target"]),
        ("x-default /choose/", {"choose": html()}, []),
        ("x-default /choose/", {"choose": TO_RU}, ["hreflang-target"]),
        ("x-default /", {".": TO_RU}, []),
        ("en /", {".": TO_RU}, ["hreflang-target"]),
    ],
)
def test_an_alternate_that_is_not_listed(project, link, pages, expected):
    run = check_built(project, [entry("/ru/", versions("ru /ru/", link))], {"ru": html()} | pages)
    assert run.each("rule") == expected


@pytest.mark.parametrize(
    ("russian", "more"),
    [
        (BOTH, []),
        (head("ru /ru/", "uz /uz/", "x-default /ru/"), []),
        (head("RU /ru/#top", "uz /uz/", "kk https://example.kz/"), []),
        (head("uz /uz/"), [(3, "page-hreflang")]),
    ],
    ids=["the same", "x-default too", "a language more", "no link to itself"],
)
def test_sources_that_do_not_contradict_each_other_get_one_warning(project, russian, more):
    entries = [entry("/ru/", PAIR).replace("<loc>", "\n<loc>"), entry("/uz/", PAIR)]
    run = check_built(project, entries, {"ru": russian, "uz": BOTH})
    assert sorted(run.each("line", "rule")) == [(3, "hreflang-two-sources"), *more]
    assert "The HTML of 2 of this file's pages lists language versions too" in run.each("message")


def test_only_a_code_with_two_urls_is_a_contradiction(project):
    links = versions("ru /ru/", "kk https://example.kz/a/")
    page = head("ru /ru/", "KK https://example.kz/b/")
    run = check_built(project, [entry("/ru/", links)], {"ru": page})
    assert run.each("rule") == ["hreflang-sources-differ"]


def test_each_of_many_wrong_codes_is_reported_once(project):
    links = versions(*(f"x{n} /ru/" for n in range(6000)))
    run = project.check(document(entry("/ru/", links)))
    assert run.each("rule", "found") == [("hreflang-code", f"x{n}") for n in range(6000)]


def test_versions_past_the_limit_are_said_to_be_unchecked(project):
    links = head("ru /ru/", *(f"x-default /{n}/" for n in range(201)))
    run = check_built(project, ["/ru/"], {"ru": links} | dict.fromkeys(map(str, range(200)), ""))
    assert run.each("message") == ['The page\'s HTML gives two URLs for hreflang="x-default"']
    assert run.report["not_checked"][-1] == (
        "A page's unlisted language versions past the first 200 were not checked."
    )
