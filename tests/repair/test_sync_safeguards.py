"""What `--sync` leaves, and the reason that it gives."""

import pytest
from documents import BUILT, HOME, clip, document, element, entry, html, index, versions
from syncing import (
    HIDDEN,
    NETLIFY,
    SITEMAP,
    canonical,
    locs,
    paths,
    reasons,
    robots,
    site,
    steps,
    sync,
    text_of,
)

MOSTLY_MISSING = (
    "Over half of the site's pages are missing, so its build or primary-mirror may be wrong."
)
MAX_DROP = "More of the site's pages would go than max-drop allows."
LIKE_HOME = "The home page has this finding too, so the fault is probably the site's."
ONE_CRAWLER = "Google or Yandex may still index the page."
NO_URL = "No sound URL on this site is known to write in its place."
LOOP = "Its redirects or canonicals form a loop, or too long a chain."
NAMES_HOME = "The page names the home page as its canonical, which a template often does."
MAY_RECOVER = "The server did not say that the page is gone, so it may come back."

LEFT = {
    "an index's entries": (
        site(
            index("/a.xml", "/b.xml", "c.xml", "https://tea.uz/a.xml"),
            files={"a.xml": document("/")},
        ),
        "An index's entry is never dropped, and gets a new URL only if primary-mirror and "
        "site-root show its file.",
    ),
    "broken build": (site("/ /a/ /b/ /c/"), MOSTLY_MISSING),
    "mirror without its base path": (
        site("/shop/ /shop/a/ /shop/b/ /shop/c/", "/ /a/ /b/ /c/"),
        MOSTLY_MISSING,
    ),
    "too many are missing": (site(f"/ {paths(10)} {paths(10, 'q')}", f"/ {paths(10)}"), MAX_DROP),
    "too many are hidden": (
        site(f"/ {paths(10)}", files=dict.fromkeys(paths(10).split(), HIDDEN)),
        MAX_DROP,
    ),
    "too many lead to the home page": (
        site(f"/ {paths(10)}", files={"_redirects": "/* / 301"}),
        MAX_DROP,
    ),
    "no home page": (site("/ /a/ /b/ /c/ /gone/", "/a/ /b/ /c/"), LIKE_HOME),
    "all hidden": (site("/ /a/", "", {"/": HIDDEN, "/a/": HIDDEN}), LIKE_HOME),
    "all hidden, home not listed": (site("/a/", "", {"/": HIDDEN, "/a/": HIDDEN}), LIKE_HOME),
    "all hidden behind the home page's redirect": (
        site("/ru/ /ru/a/", "", {"/ru/": HIDDEN, "/ru/a/": HIDDEN, "_redirects": "/ /ru/ 302"}),
        LIKE_HOME,
    ),
    "all blocked": (site("/ /a/", "/ /a/", {"robots.txt": robots("Disallow: /")}), LIKE_HOME),
    "one canonical for all": (
        site("/ /a/ /b/", "/b/", {"/": canonical("/b/"), "/a/": canonical("/b/")}),
        LIKE_HOME,
    ),
    "temporary redirect": (
        site("/ /a/", "/ /b/", {"_redirects": "/a/ /b/ 302"}),
        "The redirect is temporary.",
    ),
    "temporary second redirect": (
        site("/ /a/", "/ /c/", {"_redirects": "/a/ /b/ 301\n/b/ /c/ 307"}),
        "The redirect is temporary.",
    ),
    "blocked for Yandex": (
        site("/ /a/", "/ /a/", {"robots.txt": robots("Disallow: /a/", "Yandex")}),
        ONE_CRAWLER,
    ),
    "hidden from Google": (
        site("/ /a/", files={"/a/": html('<meta name="googlebot" content="noindex">')}),
        ONE_CRAWLER,
    ),
    "hidden from Yandex by a header": (
        site("/ /a/", "/ /a/", {"_headers": "/a/\n  X-Robots-Tag: yandex: noindex"}),
        ONE_CRAWLER,
    ),
    "canonical is the home page": (site("/ /a/", files={"/a/": canonical("/")}), NAMES_HOME),
    "canonical leads to the home page": (
        site("/ /a/", files={"/a/": canonical("/b/"), "_redirects": "/b/ / 301"}),
        NAMES_HOME,
    ),
    "canonical is missing": (
        site("/ /a/", files={"/a/": canonical("/b/")}),
        "The page's canonical names a URL that is not fit to list.",
    ),
    "canonical is elsewhere": (
        site("/ /a/", files={"/a/": canonical("https://b.uz/")}),
        "Its redirect or canonical leads to another site.",
    ),
    "canonical is local": (
        site("/ /a/", files={"/a/": canonical("http://localhost:4000/a/")}),
        "Its redirect or canonical names a local host. Build with the site's URL.",
    ),
    "canonical is a language's home page": (
        site("/ /ru/ /ru/a/", "/ /ru/", {"/ru/a/": canonical("/ru/")}),
        "The page names a language's home page as its canonical.",
    ),
    "redirects to itself": (site("/ /a/", files={"_redirects": "/a/ /a/ 301!"}), LOOP),
    "no URL at all": (site("/ undefined"), NO_URL),
    "split by a comment": (
        site(document("/", "/a<!-- -->b/"), "/ /c/", {"_redirects": "/ab/ /c/ 301"}),
        "A comment or the like splits the value.",
    ),
    "redirects in a loop": (
        site("/ /a/", files={"_redirects": "/a/ /b/ 301\n/b/ /a/ 301"}),
        LOOP,
    ),
    "another mirror": (
        site("https://tea.uz/ https://tea.uz/a/", "/ /a/"),
        "The URL is on another host, so it may be another site's page.",
    ),
    "code may answer first": (
        site("/ /a/", files={"/a/": HIDDEN, "_redirects": "/a/ /b/ 301! Country=uz"}),
        "Code may answer before the file does, so the page is not known.",
    ),
}


@pytest.mark.parametrize(("files", "reason"), LEFT.values(), ids=LEFT)
def test_the_sitemap_is_left_and_the_run_fails(project, files, reason):
    run = sync(project, files, config=NETLIFY)
    assert (text_of(), reasons(run), run.status) == (files[SITEMAP], [reason], 1)


UNTOUCHED = {
    "a repeat in an index": site(index("/a.xml", "/a.xml"), files={"a.xml": document("/")}),
    "an unchecked page": site("/ /a/", files={"_redirects": "/a/ https://tea.uz/a/ 200"}),
    "a blocked video": site(
        document("/", entry("/a/", clip(content_loc=f"{HOME}/v/a.mp4"))),
        "/ /a/",
        {"robots.txt": robots("Disallow: /v/"), "v/a.mp4": "", "still.jpg": ""},
    ),
    "a file that is cut off": site(document("/", "/gone/").removesuffix("</urlset>\n")),
}


@pytest.mark.parametrize("files", UNTOUCHED.values(), ids=UNTOUCHED)
def test_what_it_never_takes_up(project, files):
    run = sync(project, files, config=NETLIFY)
    assert (text_of(), steps(run)) == (files[SITEMAP], [])


def test_it_asks_for_the_mirror_that_it_lacks(project):
    run = sync(project, site("a/ http://localhost:4000/b/"), config="")
    assert reasons(run) == ["The site's URL is not known. Set primary-mirror."]


def test_it_names_the_error_that_a_new_url_would_cause(project):
    listed = document("/", entry("tea/", versions("ru /ru/")))
    run = sync(
        project, site(listed, "/ /tea/ /ru/"), config=BUILT + "rules: {hreflang-no-self: error}"
    )
    assert (text_of(), reasons(run)) == (listed, ["The change would cause hreflang-no-self."])


def test_it_names_the_errors_that_it_does_not_mend(project):
    listed = document(entry("/", element("priority", "high")), "https://tea.uz/")
    project.write(site(listed), BUILT)
    line = "--sync has no certain repair for: priority-invalid."
    assert line in project.run("--sync").out.splitlines()
    assert line not in project.run().out


def test_the_last_entry_stays(project):
    run = sync(project, site("/gone/"))
    assert (locs(), reasons(run)) == ("/gone/", ["The change would cause no-entries."])


def test_an_entry_with_a_second_url_stays(project):
    files = site(document("/", entry("/gone/", element("loc", f"{HOME}/a/"))), "/ /a/")
    sync(project, files)
    assert text_of() == files[SITEMAP]


@pytest.mark.parametrize(
    ("listed", "pages"), [("/ /a/ /b/", "/"), ("/ /a/ /b/ /c/ /d/ /e/", "/ /a/ /b/")]
)
def test_two_missing_pages_or_half_of_them_may_go(project, listed, pages):
    sync(project, site(listed, pages))
    assert locs() == pages


def test_a_broken_build_still_loses_its_other_faults(project):
    sync(project, site("/ /a/ /b/ /c/ /d/ /cart/ /", files={"/cart/": HIDDEN}))
    assert locs() == "/ /a/ /b/ /c/ /d/"


def test_missing_pages_that_stay_do_not_count_for_max_drop(project):
    sync(project, site(f"/ /cart/ {paths(12)}", files={"/cart/": HIDDEN}))
    assert locs() == f"/ {paths(12)}"


def test_hidden_pages_that_stay_do_not_count_for_max_drop(project):
    hidden = dict.fromkeys(["/", *paths(12).split()], HIDDEN)
    sync(project, site(f"/ /gone/ {paths(12)}", "", hidden))
    assert locs() == f"/ {paths(12)}"


@pytest.mark.parametrize(
    ("listed", "left"), [("/ / / / /a/ /b/ /c/", "/ /a/ /b/ /c/"), ("/ /a/ /a/ /a/", "/")]
)
def test_a_repeated_page_counts_once(project, listed, left):
    sync(project, site(listed))
    assert locs() == left


def test_missing_alternates_are_no_sign_of_a_broken_build(project):
    links = versions("ru /", "uz /uz/", "en /en/", "kk /kk/")
    sync(project, site(document(entry("/", links), "/gone/")))
    assert text_of() == document(entry("/", versions("ru /")))


def test_missing_pages_in_the_baseline_are_a_sign_of_a_broken_build(project):
    project.check(site("/ /a/ /b/ /c/"), "--update-baseline", config=BUILT)
    run = sync(project, site("/ /a/ /b/ /c/ /d/"))
    assert (locs(), reasons(run)) == ("/ /a/ /b/ /c/ /d/", [MOSTLY_MISSING])


def test_a_sample_that_is_mostly_missing_is_a_sign_of_a_broken_site(project, server):
    server.routes = {"/": html()}
    listed = document("/", *paths(20).split()).replace(HOME, server.url)
    project.write({SITEMAP: listed})
    run = project.check({}, "--sync", "--online", "--max-pages=6", f"--primary-mirror={server.url}")
    assert (text_of(), reasons(run)) == (listed, [MOSTLY_MISSING])


def test_the_safeguards_count_a_whole_site(project):
    files = {
        "a.xml": document("/", *paths(5).split()),
        "b.xml": document("/a/", "/b/", "/c/", "/d/"),
    }
    sync(project, site(index("/a.xml", "/b.xml"), f"/ /a/ {paths(5)}", files))
    assert locs("public/b.xml") == "/a/"


def test_max_drop_can_be_raised(project):
    sync(project, LEFT["too many are hidden"][0], config=BUILT + "max-drop: 95\n")
    assert locs() == "/"


def test_a_page_that_stays_listed_does_not_count_for_max_drop(project):
    rules = "\n".join(f"/q{number}/ /p{number}/ 301" for number in range(20))
    files = site(f"/ /gone/ {paths(20)} {paths(20, 'q')}", f"/ {paths(20)}", {"_redirects": rules})
    run = sync(project, files, config=NETLIFY)
    assert (locs(), run.status) == (f"/ {paths(20)}", 0)


@pytest.mark.parametrize(
    "config", ["rules: {page-noindex: off}", "ignore: [{urls: /a/, rules: [page-noindex]}]"]
)
def test_a_rule_that_is_off_or_ignored_changes_nothing(project, config):
    sync(project, site("/ /a/ /gone/", files={"/a/": HIDDEN}), config=BUILT + config)
    assert locs() == "/ /a/"


def test_a_finding_in_the_baseline_changes_nothing(project):
    project.check(site("/ /a/ /b/ /b/", "/ /b/"), "--update-baseline", config=BUILT)
    run = sync(project, site("/ /a/ /b/ /b/ /gone/", "/ /b/"))
    assert (locs(), run.status) == ("/ /a/ /b/ /b/", 0)


def test_a_new_finding_does_not_bring_back_one_in_the_baseline(project):
    project.check(site("/ /a/", files={"/a/": HIDDEN}), "--update-baseline", config=BUILT)
    run = sync(project, site("", files={"robots.txt": robots("Disallow: /a/", "Yandex")}))
    assert (locs(), reasons(run)) == ("/ /a/", [ONE_CRAWLER])


def test_it_does_not_shrink_a_site_below_what_the_baseline_allows(project):
    project.check(site(f"/ {paths(20)}", f"/ {paths(20)}"), "--update-baseline", config=BUILT)
    run = sync(project, site(f"/ {paths(12)}", files=dict.fromkeys(["/p0/", "/p1/"], HIDDEN)))
    assert (locs(), reasons(run)) == (f"/ {paths(12)}", ["The change would cause urls-dropped."])


@pytest.mark.parametrize(
    ("home", "page", "reason"),
    [(200, 500, MAY_RECOVER), (200, 403, MAY_RECOVER), (404, 404, LIKE_HOME)],
)
def test_a_server_in_trouble_loses_no_entry(project, server, home, page, reason):
    server.routes = {"/": (home, {}, html()), "/a/": (page, {}, "")}
    listed = document(server.url + "/", server.url + "/a/")
    run = sync(project, {SITEMAP: listed}, "--online", f"--primary-mirror={server.url}", config="")
    assert (text_of(), reasons(run), run.status) == (listed, [reason], 1)


def test_a_page_that_is_built_but_not_deployed_stays(project, server):
    server.routes = {"/": html()}
    files = site(document("/", "/new/", "/gone/").replace(HOME, server.url), "/ /new/")
    run = sync(project, files, "--online", f"--primary-mirror={server.url}")
    assert locs().replace(server.url, "") == "/ /new/"
    assert reasons(run) == ["The page is in the build, so it may not be deployed yet."]


def test_a_server_that_hangs_up_loses_no_entry(project, server):
    server.default = lambda _request: None
    listed = document(server.url + "/", server.url + "/a/")
    project.write({SITEMAP: listed})
    run = project.run("--sync", "--online", f"--primary-mirror={server.url}")
    assert (text_of(), "/" in server.requests, bool(run.status)) == (listed, True, True)
