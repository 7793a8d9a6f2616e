"""What has become of the URLs that are no longer listed."""

import pytest
from documents import HOME, document

NETLIFY = f"primary-mirror: {HOME}\nsite-root: .\nhost: netlify\n"
BUILT = NETLIFY + "check-pages: true\n"
PAGE = "<html></html>"


def paths(folder, count=12):
    return [f"/{folder}/{n}/" for n in range(count)]


def site(before, now):
    files = {f"{path[1:]}index.html": PAGE for path in now}
    return files | {"last": "\n".join(HOME + x for x in before), "sitemap.xml": document(*now)}


@pytest.mark.parametrize("config", [NETLIFY, BUILT], ids=["rules alone", "pages"])
@pytest.mark.parametrize(
    ("redirects", "expected"),
    [
        ("/blog/* /news/:splat 301", []),
        ("/blog/* /posts/:splat 308\n/posts/* /news/:splat 301", []),
        ("/blog/* /news/:splat 302", ["1 urls-dropped"]),
        ("/blog/* /posts/:splat 301\n/posts/* /news/:splat 307", ["1 urls-dropped"]),
        ("/blog/* /unlisted/ 301", ["1 urls-dropped"]),
        ("/blog/* /posts/:splat 301\n/posts/* /blog/:splat 301", ["1 urls-dropped"]),
        ("", ["1 urls-dropped"]),
    ],
)
def test_only_a_permanent_redirect_to_a_listed_url_is_a_move(project, config, redirects, expected):
    files = site(paths("blog"), paths("news")) | {"_redirects": redirects}
    assert project.check(files, "--compare=last", config=config).findings == expected


def test_an_alias_page_is_a_move(project):
    alias = f'<meta http-equiv="refresh" content="0; url={HOME}/news/0/">'
    files = site(paths("blog"), paths("news")) | {
        f"{x[1:]}index.html": alias for x in paths("blog")
    }
    assert project.check(files, "--compare=last", config=BUILT).findings == []


def test_the_message_counts_only_what_has_not_moved(project):
    files = site(paths("blog") + paths("shop"), paths("news"))
    files["_redirects"] = "/blog/* /news/:splat 301"
    assert project.check(files, "--compare=last", config=BUILT).each("message") == [
        f"12 of the 24 URLs in last are gone (50%; max-drop is 20%), such as {HOME}/shop/0/"
    ]


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (BUILT, ["/lost/", "/tea.html"]),
        (BUILT + "ignore: [{urls: [/lost/]}]", ["/tea.html"]),
        (NETLIFY, []),
    ],
)
def test_a_removed_page_on_disk(project, config, expected):
    files = site(["/lost/", "/tea.html", "/moved/", "/kept/", "/away/"], ["/green/"])
    files |= {"kept/index.html": PAGE, "_redirects": "/moved/ /green/ 301\n/away/ /kept/ 302"}
    run = project.check(files, "--compare=last", config=config)
    assert run.each("rule", "line", "url") == [("page-removed", 1, HOME + x) for x in expected]


@pytest.mark.parametrize("config", ["max-drop: 100%", "rules: {urls-dropped: off}"])
def test_each_page_is_named_where_the_loss_is_allowed(project, config):
    run = project.check(site(paths("blog"), ["/"]), "--compare=last", config=BUILT + config)
    assert run.findings == ["1 page-removed"] * 12


def test_only_a_comparison_shows_that_a_known_removal_is_mended(project):
    project.write(site(["/", "/lost/"], ["/"]), BUILT)
    project.run("--compare=last", "--update-baseline")

    def fixed(files, *options):
        return project.check(files, *options, config=BUILT).report["baseline"]["fixed"]

    assert fixed({}) == 0
    assert fixed({"_redirects": "/lost/ / 301"}, "--compare=last") == 1


def check_live(project, server, before, now, *options):
    server.routes |= dict.fromkeys(now, PAGE)
    server.routes["/sitemap.xml"] = document(*now).replace(HOME, server.url)
    files = {"last": "\n".join(x if "//" in x else server.url + x for x in before)}
    return project.check(files, f"{server.url}/sitemap.xml", "--compare=last", *options)


def test_live_pages_are_asked_only_online(project, server):
    server.routes = {x: (301, {"Location": x.replace("blog", "news")}, "") for x in paths("blog")}
    server.routes["/retired/"] = (410, {}, "")
    before = [*paths("blog"), "/lost/", "/retired/"]
    assert check_live(project, server, before, paths("news")).each("rule") == ["urls-dropped"]
    assert server.requests == ["/sitemap.xml"]
    run = check_live(project, server, before, paths("news"), "--online")
    assert run.each("rule", "url") == [("page-removed", f"{server.url}/lost/")]
    assert server.requests.count("/news/0/") == 1


def test_neither_a_list_nor_a_redirect_chooses_another_host(project, server, bystander):
    server.routes["/away/"] = (301, {"Location": f"{bystander.url}/b/"}, "")
    run = check_live(project, server, ["/away/", f"{bystander.url}/a/"], ["/"], "--online")
    assert run.findings == []
    assert run.report["not_checked"][-1].startswith("1 removed URL was not checked")


@pytest.mark.parametrize(("status", "expected"), [(301, []), (404, ["urls-dropped"])])
def test_the_requests_are_bounded(project, server, status, expected):
    server.routes = dict.fromkeys(paths("blog", 100), (status, {"Location": "/"}, ""))
    run = check_live(project, server, paths("blog", 100), ["/"], "--online", "--max-pages=5")
    assert run.each("rule") == expected
    assert sum("/blog/" in path for path in server.requests) == 5
    assert [each for each in run.report["not_checked"] if "removed" in each] == [
        "95 removed URLs were not checked for a redirect or a 404, "
        "because their answers are not known.",
        "Only one removed URL in 20 was requested, to spare the server. "
        "The share that has moved was taken from those.",
    ]
