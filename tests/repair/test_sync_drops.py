"""The entries that `--sync` drops or replaces, and the bytes around them."""

import pytest
from documents import (
    BUILT,
    HOME,
    MIRRORED,
    ROOTED,
    clip,
    document,
    element,
    entry,
    html,
    index,
    packed,
    versions,
)
from syncing import (
    HIDDEN,
    NETLIFY,
    SITEMAP,
    canonical,
    linking,
    locs,
    paths,
    reasons,
    robots,
    site,
    steps,
    sync,
    text_of,
)

TWO_TAGS = html('<meta name="googlebot" content="noindex"><meta name="yandex" content="none">')
DROPS = {
    "missing": ("/gone/", {}, "page-missing"),
    "gone by a rule": ("/a/", {"_redirects": "/a/ /404.html 410"}, "page-missing"),
    "noindex": ("/a/", {"/a/": HIDDEN}, "page-noindex"),
    "noindex for each crawler": ("/a/", {"/a/": TWO_TAGS}, "page-noindex"),
    "noindex in a header": (
        "/a/",
        {"/a/": html(), "_headers": "/a/\n  X-Robots-Tag: noindex"},
        "page-noindex",
    ),
    "blocked": ("/a/", {"/a/": html(), "robots.txt": robots("Disallow: /a/")}, "robots-blocked"),
    "template": ("/blog/[slug]/", {}, "url-template"),
    "error page": ("/404.html", {"404.html": html()}, "url-error-page"),
    "no page": ("/site.css", {"site.css": "p {}"}, "url-not-page"),
    "repeat": ("/", {}, "url-duplicate"),
    "repeat by its file's name": ("/index.html", {}, "url-duplicate"),
    "moved to a listed page": ("/a/", {"_redirects": "/a/ /tea/ 301"}, "page-redirect"),
    "moved to a missing page": ("/a/", {"_redirects": "/a/ /b/ 301"}, "page-missing"),
    "copy of a listed page": ("/a/", {"/a/": canonical("/tea/")}, "page-not-canonical"),
}


@pytest.mark.parametrize(("path", "files", "rule"), DROPS.values(), ids=DROPS)
def test_an_entry_is_dropped(project, path, files, rule):
    run = sync(project, site(f"/ /tea/ {path}", "/ /tea/", files), config=NETLIFY)
    assert text_of() == document("/", "/tea/")
    assert [(x["action"], x["url"], x["rule"]) for x in run.report["sync"]] == [
        ("dropped", HOME + path, rule)
    ]
    assert (run.status, run.findings) == (0, [])


REPLACEMENTS = {
    "permanent redirect": ("/a/", {"_redirects": "/a/ /tea/ 301"}, "page-redirect"),
    "two redirects": ("/a/", {"_redirects": "/a/ /b/ 308\n/b/ /tea/ 301"}, "page-redirect"),
    "refresh": (
        "/a/",
        {"/a/": html('<meta http-equiv="refresh" content="0; url=/tea/">')},
        "page-redirect",
    ),
    "canonical": ("/a/", {"/a/": canonical("/tea/")}, "page-not-canonical"),
    "canonical that has moved": (
        "/a/",
        {"/a/": canonical("/b/"), "_redirects": "/b/ /tea/ 301"},
        "page-not-canonical",
    ),
    "leading folder": ("/public/tea/", {}, "page-missing"),
    "relative": ("tea/", {}, "url-not-absolute"),
    "local": ("http://localhost:4000/tea/", {}, "mirror-mismatch"),
}


@pytest.mark.parametrize(("address", "files", "rule"), REPLACEMENTS.values(), ids=REPLACEMENTS)
def test_a_url_is_replaced_and_its_entry_kept(project, address, files, rule):
    priority = element("priority", "0.3")
    listed = document("/", entry(address, priority))
    run = sync(project, site(listed, "/ /tea/", files), config=NETLIFY)
    assert text_of() == document("/", entry("/tea/", priority))
    assert (run.status, run.findings, steps(run)) == (0, [], [f"replaced {address} /tea/ {rule}"])


def test_a_home_page_that_has_moved_is_followed_like_the_others(project):
    files = {"_redirects": "/ /ru/ 301\n/old/ /new/ 301"}
    run = sync(project, site("/ /old/", "/ru/ /new/", files), config=NETLIFY)
    assert (locs(), run.findings) == ("/ru/ /new/", [])


def test_a_hosts_own_temporary_redirect_to_the_slash_is_followed(project):
    run = sync(project, site("/ /a", "/ /a/ 404.html"), config=BUILT + "host: cloudflare-workers")
    assert (locs(), steps(run), run.findings) == ("/ /a/", [], [])


def test_a_page_in_another_letter_case(project):
    sync(project, site("/ /Tea/", "/ /tea/"))
    assert locs() == "/ /tea/"


def test_two_entries_that_lead_to_one_page_become_one(project):
    files = {"_redirects": "/a/ /tea/ 301\n/b/ /tea/ 301"}
    run = sync(project, site("/ /a/ /b/ /a/", "/ /tea/", files), config=NETLIFY)
    assert (locs(), run.findings) == ("/ /tea/", [])


def test_of_two_entries_the_one_that_was_sound_stays(project):
    sound = entry("/a/", element("priority", "0.3"))
    sync(project, site(document("/", "http://example.uz/a/", sound), "/ /a/"))
    assert text_of() == document("/", sound)


def test_values_are_repaired_too(project):
    dated = entry("http://example.uz/a b/", element("lastmod", "2026-03-01 12:30:00"))
    run = sync(project, site(document("/", "/gone/", dated), files={"/a b/": html()}))
    assert text_of() == document("/", entry("/a%20b/", element("lastmod", "2026-03-01")))
    assert (run.status, run.findings) == (0, [])


def loc(path):
    return element("loc", HOME + path)


LAYOUTS = {
    "on one line": (f"<url>{loc('/')}</url>", f"<url>{loc('/gone/')}</url>", ""),
    "indented, with CRLF": (
        f"\r\n  <url>\r\n    {loc('/')}\r\n  </url>\r\n  <!-- <url> -->\r\n",
        f"  <url>\r\n    {loc('/gone/')}<!-- </url> -->\r\n  </url>\r\n",
        "\r\n",
    ),
    "first, before a comment": ("\n\t", f"<url >{loc('/gone/')}</url >", f"<!--a-->{entry('/')}"),
    "CDATA": (entry("/"), f"<url><loc><![CDATA[{HOME}/gone/]]></loc></url>", "\n"),
}


@pytest.mark.parametrize(("before", "gone", "after"), LAYOUTS.values(), ids=LAYOUTS)
def test_every_other_byte_stays(project, before, gone, after):
    frame = "\ufeff" + document("<a/>").replace("\n<a/>\n", "{}")
    sync(project, site("") | {SITEMAP: frame.format(before + gone + after)})
    assert text_of() == frame.format(before + after)


@pytest.mark.parametrize("ending", ["", "\r\n"])
def test_a_text_sitemap(project, ending):
    text = f"{HOME}/gone/\r\n{HOME}/\r\n/tea/\r\n{HOME}/lost/{ending}"
    sync(project, site("", "/ /tea/", {"sitemap.txt": text}))
    assert text_of("public/sitemap.txt") == f"{HOME}/\r\n{HOME}/tea/\r\n"


def test_a_gzip_twin_stays_a_twin(project):
    sync(project, site("/ /gone/", files={"sitemap.xml.gz": packed(document("/", "/gone/"))}))
    assert text_of() == text_of(SITEMAP + ".gz") == document("/")


@pytest.mark.parametrize("named", [[], [SITEMAP]])
def test_the_children_of_an_index(project, named):
    files = {
        "a.xml.gz": packed(document("/", "/gone/", "/old/")),
        "b.txt": f"{HOME}/tea/\n{HOME}/\n",
        "_redirects": "/old/ /tea/ 301",
    }
    listed = index("/a.xml.gz", "/b.txt")
    run = sync(project, site(listed, "/ /tea/", files), *named, config=NETLIFY)
    assert (text_of(), text_of("public/a.xml.gz")) == (listed, document("/"))
    assert (text_of("public/b.txt"), run.findings) == (f"{HOME}/tea/\n", [])


@pytest.mark.parametrize("small", ["/tea/", "http://example.uz/tea/", "/gone/ /tea/"])
def test_a_child_that_would_be_left_empty_keeps_the_page_that_it_shares(project, small):
    files = {"a.xml": document("/", "/tea/"), "b.xml": document(*small.split())}
    run = sync(project, site(index("/a.xml", "/b.xml"), "/ /tea/", files))
    assert (locs("public/a.xml"), locs("public/b.xml"), run.findings) == ("/", "/tea/", [])


@pytest.mark.parametrize(
    ("files", "more"),
    [
        ({"sitemap.xml": index("/sitemap-a.xml", "/sitemap-b.xml")}, clip()),
        ({}, ""),
    ],
    ids=["with a video", "with no index"],
)
def test_a_page_that_two_sitemaps_may_list_stays_in_both(project, files, more):
    files = files | {
        "sitemap-a.xml": document("/", "/tea/"),
        "sitemap-b.xml": document("/a/", entry("/old/", more)),
        "_redirects": "/old/ /tea/ 301",
    }
    sync(project, site("", "/ /a/ /tea/", files), config=NETLIFY)
    assert (locs("public/sitemap-a.xml"), locs("public/sitemap-b.xml")) == ("/ /tea/", "/a/ /tea/")


@pytest.mark.parametrize(("named", "left"), [("b.xml", "/ /tea/"), ("sitemap.xml", "/")])
def test_a_page_stays_in_the_only_sitemap_that_robots_txt_leads_to(project, named, left):
    files = {
        "a.xml": document("/a/", "/tea/"),
        "b.xml": document("/", "/tea/"),
        "robots.txt": f"Sitemap: {HOME}/{named}\n",
    }
    sync(project, site(index("/a.xml", "/b.xml"), "/ /a/ /tea/", files))
    assert (locs("public/a.xml"), locs("public/b.xml")) == ("/a/ /tea/", left)


def test_of_two_spellings_the_one_that_the_page_names_stays(project):
    files = site("/ /a/index.html /a/", files={"/a/": canonical("/a/")})
    sync(project, files, config=BUILT + "rules: {page-not-canonical: off}")
    assert locs() == "/ /a/"


def test_entries_all_over_a_large_file(project):
    kept = paths(3000).split()
    listed = [x for number, path in enumerate(kept) for x in [path] * (1 + (number % 7 == 0))]
    sync(project, {SITEMAP: document(*listed)}, config=ROOTED)
    assert text_of() == document(*kept)


def test_alternates_go_and_move_with_their_page_in_every_file(project):
    links = versions("ru /", "uz /old/", "en /en/")
    files = {
        "a.xml": document(entry("/", links)),
        "b.xml": document(entry("/old/", links), entry("/en/", links)),
        "_redirects": "/old/ /uz/ 301",
    }
    run = sync(project, site(index("/a.xml", "/b.xml"), "/ /uz/", files), config=NETLIFY)
    links = versions("ru /", "uz /uz/")
    assert text_of("public/a.xml") == document(entry("/", links))
    assert (text_of("public/b.xml"), run.findings) == (document(entry("/uz/", links)), [])


def test_alternates_stay_when_only_a_repeat_goes(project):
    links = versions("ru /", "uz /uz/")
    kept = entry("/", links), entry("/uz/", links)
    sync(project, site(document("/uz/", *kept), "/ /uz/"))
    assert text_of() == document(*kept)


def test_two_pages_whose_urls_differ_by_a_slash_both_stay(project):
    sync(project, site("/ /a /a/", "/ a.html /a/"), config=BUILT + "host: github-pages\n")
    assert locs() == "/ /a /a/"


def test_it_needs_no_pages_for_what_a_url_alone_shows(project):
    run = sync(project, {SITEMAP: document("/", "/404.html", "/a/", "/a/")}, config=MIRRORED)
    assert (locs(), run.status) == ("/ /a/", 0)


def test_a_live_site(project, server):
    server.routes = {
        "/": html(),
        "/tea/": html(),
        "/old/": (301, {"Location": "/tea/"}, ""),
        "/gone/": (410, {}, ""),
        "/hidden/": (200, {"X-Robots-Tag": "noindex"}, html()),
    }
    listed = (server.url + x for x in ("/", "/old/", "/gone/", "/lost/", "/hidden/"))
    run = sync(
        project,
        {SITEMAP: document(*listed)},
        "--online",
        f"--primary-mirror={server.url}",
        config="",
    )
    assert (text_of(), run.status) == (document(server.url + "/", server.url + "/tea/"), 0)


BASED = BUILT.replace(HOME, f"{HOME}/shop/")


@pytest.mark.parametrize(
    "address", ["/a.html", "a.html", "http://example.uz/a.html", "http://localhost:4000/a.html"]
)
def test_a_url_gets_the_base_path_that_it_lacks(project, address):
    files = site(f"/shop/ {address}", "a.html", {"/": linking("a.html")})
    run = sync(project, files, config=BASED)
    assert (locs(), run.findings) == ("/shop/ /shop/a.html", [])


def test_alternates_get_the_base_path_with_their_pages(project):
    def listed(base):
        links = versions(f"ru {base}/", f"uz {base}/uz/")
        return document(entry(f"{base}/", links), entry(f"{base}/uz/", links))

    run = sync(project, site(listed(""), "/ /uz/"), config=BASED)
    assert (text_of(), run.findings) == (listed("/shop"), [])


def test_a_url_outside_only_its_sitemaps_folder_gets_no_second_base_path(project):
    listed = document("/shop/shop/", "/shop/a/")
    run = sync(project, site("", "/shop/ /a/ /shop/a/", {"shop/sitemap.xml": listed}), config=BASED)
    assert text_of("public/shop/sitemap.xml") == listed
    assert reasons(run) == ["The URL is outside the folder that this sitemap may list."]


@pytest.mark.parametrize("path", ["/blog/", "/shop/copy/"])
def test_a_base_path_is_not_guessed(project, path):
    files = site(f"/shop/ {path}", "/ /a/", {"/copy/": canonical("/a/")})
    run = sync(project, files, config=BASED)
    assert (text_of(), run.status) == (files[SITEMAP], 1)


@pytest.mark.parametrize(
    ("stub", "own"),
    [
        ("/old/", "http://example.uz/tea/"),
        ("/old/", "/tea"),
        ("http://localhost:4000/old/", "tea/"),
        ("/tea.html", "http://example.uz/tea/"),
    ],
)
def test_a_pages_own_entry_stays_and_not_that_of_its_stub(project, stub, own):
    refresh, date = html('<meta http-equiv="refresh" content="0; url=/tea/">'), "2026-03-01"
    listed = document("/", stub, entry(own, element("lastmod", date)))
    files = site(listed, "/ /tea/", {"/old/" if "old" in stub else stub: refresh})
    sync(project, files, config=BUILT + "host: github-pages")
    assert text_of() == document("/", entry("/tea/", element("lastmod", date)))
