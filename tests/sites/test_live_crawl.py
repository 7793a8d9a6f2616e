"""The unlisted pages that a live site or its preview links to."""

import pytest
from documents import HOME, ROOTED, document, html, index

RULE = "linked-page-unlisted"
BASELINE = ".sitemap-guard-baseline.tsv"
NOT_READ = "Unlisted pages were not looked for, because some sitemaps were not read."
NOINDEX = {"X-Robots-Tag": "noindex, nofollow"}


def linking(*hrefs, head=""):
    return html(head).replace("<p>", "".join(f'<a href="{href}">Tea</a>' for href in hrefs))


def moved(target):
    return 301, {"Location": target}, ""


def check(project, server, routes, *options, listed=("/",), config=None, base=""):
    server.routes |= routes
    server.requests.clear()
    sitemap = document(*(server.url + path for path in listed))
    mirror = f"--primary-mirror={server.url}{base}"
    return project.check(sitemap, "--online", mirror, *options, config=config)


def named(run, origin):
    return [
        address.removeprefix(origin) for rule, address in run.each("rule", "url") if rule == RULE
    ]


def pages_asked(server):
    return [x for x in server.requests if x != "/robots.txt" and "no-such-page" not in x]


def test_a_finding_stands_at_the_entry_that_leads_to_the_page(project, server):
    routes = {
        "/": linking("/blog/", "/shop/"),
        "/shop/": html(),
        "/blog/": linking("/", "page/2/", "чай и кофе/#top"),
        "/blog/page/2/": linking("../../old/"),
        "/blog/old/": html(),
        "/blog/%D1%87%D0%B0%D0%B9%20%D0%B8%20%D0%BA%D0%BE%D1%84%D0%B5/": html(),
    }
    listed, unlisted = ["/", "/blog/"], list(routes)[-1]
    run = check(project, server, routes, listed=listed)
    assert sorted(run.each("line", "rule", "found")) == [
        (3, RULE, f"{server.url}/shop/"),
        (4, RULE, server.url + unlisted),
        (4, RULE, f"{server.url}/blog/old/"),
    ]
    assert run.each("found") == run.each("url")
    assert run.report["pages"]["checked"] == 2
    assert sorted(pages_asked(server)[:2]) == listed
    assert sorted(pages_asked(server)) == sorted(routes)


def test_what_may_not_be_listed_is_not_requested(project, server, bystander):
    hrefs = "/cart/ /a/?b=1 /menu.pdf /404.html /google0123456789abcdef.html /old/a/ /away /in"
    routes = {
        "/robots.txt": f"User-agent: *\nDisallow: /cart/\nSitemap: {server.url}/sitemap.xml",
        "/": linking(*hrefs.split(), bystander.url + "/a/"),
        "/away": moved(bystander.url + "/"),
        "/in": moved("/cart/"),
    }
    config = "ignore: [{urls: ['/old/*']}]"
    assert named(check(project, server, routes, config=config), server.url) == []
    assert sorted(set(pages_asked(server)) - {"/sitemap.xml"}) == ["/", "/away", "/in"]


def test_only_a_page_that_is_fit_to_list_is_named(project, server):
    server.default = html().replace("Tea", "Not found")
    routes = {
        "/robots.txt": (404, {}, ""),
        "/gone/": (404, {}, html()),
        "/admin/": (403, {}, html()),
        "/hidden/": (200, NOINDEX, html()),
        "/copy/": html('<link rel="canonical" href="/">'),
        "/feed/": (200, {"Content-Type": "application/rss+xml"}, "<rss/>"),
        "/part/": "<li>Tea</li>",
        "/loop/": moved("/loop/"),
        "/start/": moved("/"),
        "/old/": moved("/new"),
        "/new": moved("/new/"),
        "/new/": (200, {"X-Robots-Tag": "nofollow"}, linking("/behind/")),
    }
    routes |= {"/": linking(*routes, "/soft-404/"), "/behind/": html()}
    assert check(project, server, routes).each("rule", "url") == [(RULE, f"{server.url}/new/")]


def test_a_listed_url_that_gains_a_slash_still_leads_on(project, server):
    routes = {"/a": moved("/a/"), "/a/": linking("/a/", "b/"), "/a/b/": html()}
    assert named(check(project, server, routes, listed=["/a"]), server.url) == ["/a/b/"]


@pytest.mark.parametrize("count", [100, 130])
def test_at_most_100_pages_are_requested(project, server, count):
    paths = [f"/p{n}/" for n in range(count)]
    run = check(project, server, dict.fromkeys(paths, html()) | {"/": linking(*paths)})
    assert sorted(named(run, server.url)) == sorted(paths[:100])
    assert len(pages_asked(server)) == 101
    gap = (
        "Only 100 linked pages that are in no sitemap were requested. "
        f"The others, such as {server.url}/p100/, were not checked."
    )
    assert (gap in run.report["not_checked"]) == (count > 100)


@pytest.mark.parametrize(
    ("routes", "options", "gap"),
    [
        ({"/": html()}, [], None),
        ({}, ["--max-pages=1"], "because of --max-pages."),
        ({"/a/": (500, {}, "")}, [], "/a/ gave no clear answer."),
        ({"/": (500, {}, "")}, [], "/ gave no clear answer."),
        ({"/robots.txt": (500, {}, "")}, [], "because robots.txt gave no answer."),
        ({"/": linking(*(f"/p{n}/" for n in range(100)), "/a/")}, [], "/a/, were not checked."),
    ],
)
def test_what_is_passed_over_is_said_and_stays_in_the_baseline(
    project, server, routes, options, gap
):
    line, listed = f"{RULE}\t{server.url}/a/".encode(), ["/", "/b/"]
    site = {"/": linking("/a/"), "/a/": html(), "/b/": html()}
    check(project, server, site, "--update-baseline", listed=listed)
    assert line in project.read(BASELINE)
    run = check(project, server, routes, "--update-baseline", *options, listed=listed)
    assert (line in project.read(BASELINE)) == bool(gap)
    assert not gap or any(each.endswith(gap) for each in run.report["not_checked"])
    assert ("/a/" in server.requests) == ("/a/" in routes)


def test_under_a_base_path_the_hosts_robots_txt_is_obeyed(project, server):
    routes = dict.fromkeys(["/docs/a/", "/docs/b/", "/c/"], html())
    routes |= {"/docs/": linking(*routes), "/robots.txt": "User-agent: *\nDisallow: /docs/b/"}
    run = check(project, server, routes, listed=["/docs/"], base="/docs/")
    assert named(run, server.url) == ["/docs/a/"]
    assert pages_asked(server) == ["/docs/", "/docs/a/"]


@pytest.mark.parametrize(
    ("argument", "in_robots", "is_whole"),
    [
        ("/", [], True),
        ("/", ["/a.xml", "/b.xml"], True),
        ("/index.xml", ["/index.xml", "/gone.xml"], True),
        ("/a.xml", [], False),
        ("/a.xml", ["/index.xml"], True),
        ("/a.xml", ["/a.xml", "/broken.xml"], False),
    ],
)
def test_a_fetched_sitemap_may_be_only_a_part(project, server, argument, in_robots, is_whole):
    home, other = server.url + "/", server.url + "/b/"
    server.routes = {
        "/robots.txt": "".join(f"Sitemap: {server.url}{each}\n" for each in in_robots),
        "/sitemap.xml": document(home, other),
        "/index.xml": index(home + "a.xml", home + "b.xml"),
        "/a.xml": document(home),
        "/broken.xml": (500, {}, ""),
        "/b.xml": document(other),
        "/": linking("/b/", "/c/"),
        "/b/": html(),
        "/c/": html(),
    }
    run = project.check(None, server.url + argument, "--online")
    assert named(run, server.url) == ["/c/"] * is_whole
    assert (NOT_READ in run.report["not_checked"]) != is_whole


def on_preview(project, server, files, *options, config=ROOTED):
    files = {"public/sitemap.xml": document("/")} | files
    return project.check(files, "--online", f"--preview={server.url}", *options, config=config)


def test_a_preview_is_crawled_by_the_rules_of_production(project, server):
    home = linking("/a/", f"{HOME}/b/", f"{server.url}/c/", "/cart/", "/hidden/")
    server.default = 200, NOINDEX, html()
    server.routes = {"/": (200, NOINDEX, home), "/robots.txt": "User-agent: *\nDisallow: /"}
    files = {
        "public/robots.txt": f"User-agent: *\nDisallow: /cart/\nSitemap: {HOME}/sitemap.xml",
        "public/_headers": "/hidden/*\n  X-Robots-Tag: noindex\n",
    }
    run = on_preview(project, server, files, config=ROOTED + "host: netlify")
    assert run.each("rule", "url") == [(RULE, f"{HOME}/{name}/") for name in "abc"]
    assert "/cart/" not in server.requests


def test_a_noindex_that_a_preview_sends_with_only_some_pages_counts(project, server):
    server.routes = {"/": linking("/a/", "/b/"), "/a/": (200, NOINDEX, html()), "/b/": html()}
    assert on_preview(project, server, {}).each("rule", "url") == [(RULE, f"{HOME}/b/")]


@pytest.mark.parametrize(
    ("options", "rules", "finding"),
    [
        ([], "{}", f"public/sitemap.xml:3 {RULE}"),
        (["--max-pages=1"], "{}", f"public/a/index.html:1 {RULE}"),
        ([], "{page-unlisted: warning}", "public/a/index.html:1 page-unlisted"),
    ],
)
def test_a_page_that_is_built_and_live_is_named_once(project, server, options, rules, finding):
    server.routes = {"/": linking("/a/"), "/a/": html()}
    files = {f"public{path}index.html": text for path, text in server.routes.items()}
    config = ROOTED + f"check-pages: true\nrules: {rules}"
    assert on_preview(project, server, files, *options, config=config).findings == [finding]
