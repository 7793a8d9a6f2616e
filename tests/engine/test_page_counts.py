"""Every run says how many of the listed pages it checked, and why it left the others."""

import json

import pytest
from documents import BUILT, HOME, MIRRORED, ROOTED, clip, document, entry, html, index

import sitemap_guard
from sitemap_guard.engine import page_counts

CODE = "Code decides what the host answers."


def counts(run):
    pages = run.report["pages"]
    rest = [(each["count"], each["reason"]) for each in pages["unchecked"]]
    assert pages["checked"] + sum(count for count, _ in rest) == pages["listed"]
    return pages["checked"], rest


def functions(*sources):
    rewrites = [{"source": source, "function": "shop"} for source in sources]
    return {
        "firebase.json": json.dumps(
            {"hosting": {"public": "public", "rewrites": rewrites}}, indent=1
        )
    }


def site(*listed):
    return {"public/sitemap.xml": document(*listed), "public/index.html": html()}


def test_a_missing_page_and_a_repeat_are_checked_but_an_invalid_url_is_not(project):
    run = project.check(site("/", "/gone/", "/", "tea"), config=BUILT)
    assert counts(run) == (3, [(1, page_counts.NOT_VALID)])
    assert "Pages: 3 of 4 checked." in project.run().out.splitlines()


def test_pages_that_were_not_asked_for(project):
    assert counts(project.check(site("/", "/a/"))) == (0, [(2, page_counts.NOT_ASKED)])


def test_a_forced_redirect_is_known_without_check_pages(project):
    files = site("/", "/a/") | {"public/_redirects": "/a/ / 301!"}
    assert counts(project.check(files, "--host=netlify", config=ROOTED)) == (
        1,
        [(1, page_counts.NOT_ASKED)],
    )


def test_a_sitemap_outside_site_root(project):
    run = project.check(site("/") | {"sitemap.xml": document("/")}, "sitemap.xml", config=BUILT)
    assert counts(run) == (0, [(1, page_counts.OUTSIDE_ROOT)])


def test_each_reason_has_its_count_and_its_cause(project):
    project.write(site("/", "/shop/a", "/shop/b", "/shop/a") | functions("/shop/**"), BUILT)
    assert sitemap_guard.check().pages == (4, 1, [(3, CODE, ("firebase.json", 6))])


def test_many_causes_of_one_reason_are_counted_together(project):
    paths = [f"/p{number}" for number in range(9)]
    run = project.check(site("/", *paths) | functions(*paths), config=BUILT)
    assert counts(run) == (1, [(4, CODE), *[(1, CODE)] * 5])


def test_what_online_leaves_out_is_named(project, server):
    server.default = html()
    listed = [entry("/", clip()), "/a/", "/b/", "/old/"]
    config = MIRRORED + "ignore: {urls: /old/}"
    options = "--online", f"--preview={server.url}", "--max-pages=1"
    run = project.check(document(*listed), *options, config=config)
    assert counts(run) == (1, [(2, page_counts.NOT_SAMPLED), (1, page_counts.IGNORED)])
    assert any("images and videos" in each for each in run.report["not_checked"])


@pytest.mark.parametrize("sound", [[], ["/b.xml"]])
def test_a_child_that_cannot_be_unpacked_fails_the_run(project, server, sound):
    server.routes = {
        "/sitemap.xml": index("/a.xml", *sound),
        "/a.xml": (200, {"Content-Encoding": "br"}, "packed"),
        "/b.xml": document("/"),
    }
    run = project.check(None, f"{server.url}/sitemap.xml", config=MIRRORED)
    why = "The server sends the encoding br, which was not asked for."
    assert (run.status, run.report["problems"]) == (2, [f"cannot read {HOME}/a.xml: {why}"])


def test_a_run_that_could_check_no_page_fails_at_the_reason(project):
    project.commit(site("/shop/a", "/shop/b") | functions("/shop/**"), BUILT)
    run = project.check()
    assert (run.status, run.findings) == (1, ["public/sitemap.xml:1 pages-unchecked"])
    assert run.each("cause") == [{"path": "firebase.json", "line": 6}]
    assert project.check(None, "--update-baseline").status == 1


def test_each_site_must_have_a_page_checked_and_one_child_is_not_a_site(project):
    files = {
        "public/sitemap.xml": index("/a.xml", "/b.xml"),
        "public/a.xml": document("/"),
        "public/b.xml": document("/shop/b"),
    }
    assert project.check(site() | files | functions("/shop/**"), config=BUILT).findings == []
    assert project.check(None, "public/b.xml").findings == []
    run = project.check({"public/a.xml": document("/shop/a")})
    assert run.findings == ["public/sitemap.xml:1 pages-unchecked"]


def test_it_is_not_said_where_pages_were_not_asked_for_or_the_run_failed(project):
    project.write(site("/shop/a") | functions("/shop/**"))
    assert project.check(config=ROOTED).findings == []
    run = project.check(None, "public", "none.xml", config=BUILT)
    assert (run.status, run.findings) == (2, [])


def test_a_preview_that_redirects_to_the_mirror_is_told_once_what_it_needs(project, server):
    server.default = lambda request: (301, {"Location": HOME + request.path}, "")
    run = project.check(
        document("/", "/a/"), "--online", f"--preview={server.url}", config=MIRRORED
    )
    assert run.each("rule", "message") == [
        (
            "pages-unchecked",
            "None of the site's pages could be checked. The preview redirects to the mirror; "
            "it probably needs --header 'Host: example.uz'.",
        )
    ]


def test_a_feed_is_not_called_unreadable(project):
    run = project.check({"sitemap.xml": '<rss version="2.0"><channel><item/></channel></rss>'})
    assert run.report["not_checked"] == [
        "No entry of sitemap.xml was checked, because it is a feed."
    ]


@pytest.mark.parametrize("name", ["nginx.conf", "docker/nginx/site.conf", "public/web.config"])
def test_a_server_config_that_is_not_read_is_named(project, name):
    run = project.check(site("/") | {name: ""}, config=BUILT)
    assert run.report["not_checked"][0] == (f"The rules in {name} were not checked. Use --preview.")


@pytest.mark.parametrize(
    ("sitemap", "errors", "reason"),
    [
        (document("http://localhost:4000/"), ["mirror-mismatch"], page_counts.NOT_VALID),
        (document("https://staging.example.uz/"), None, page_counts.OTHER_ORIGIN),
    ],
)
def test_a_site_with_no_page_checked_fails_unless_an_error_says_why(
    project, sitemap, errors, reason
):
    config = BUILT + "verified-origins: [https://staging.example.uz]"
    run = project.check(site() | {"public/sitemap.xml": sitemap}, config=config)
    assert run.each("rule") == (errors or ["pages-unchecked"])
    project.run("--update-baseline")
    assert project.check().each("rule", "message") == [
        ("pages-unchecked", f"None of the site's pages could be checked. {reason}")
    ]


def test_a_piped_sitemap_fails_if_pages_were_asked_for(project):
    project.write(site("/"), BUILT)
    with open("public/sitemap.xml") as file:
        run = project.spawn("-", "--format=json", stdin=file)
    assert (run.each("rule"), counts(run)) == (["pages-unchecked"], (0, [(1, page_counts.PIPED)]))


def test_pages_that_the_user_leaves_out_fail_no_run(project, server):
    options = "--online", f"--preview={server.url}"
    run = project.check(document("/old/"), *options, config=MIRRORED + "ignore: {urls: /old/}")
    assert (run.findings, counts(run)) == ([], (0, [(1, page_counts.IGNORED)]))


@pytest.mark.parametrize(("others", "rules"), [([], ["pages-unchecked"]), (["/a.xml"], [])])
def test_a_child_that_only_code_may_answer_is_named(project, others, rules):
    files = {"public/sitemap.xml": index("/shop.xml", *others), "public/a.xml": document("/")}
    run = project.check(site() | files | functions("/shop.xml"), config=BUILT)
    assert run.each("rule") == rules
    assert run.report["not_checked"][0].startswith(f"The sitemap {HOME}/shop.xml was not checked")


def test_the_hosts_reason_is_given_even_beside_an_error_on_an_earlier_url(project):
    run = project.check(
        site("tea", "https://m.example.uz/", "/shop/a") | functions("/shop/**"),
        config=BUILT + "verified-origins: [https://m.example.uz]",
    )
    assert run.each("rule") == ["pages-unchecked", "url-not-absolute"]
    assert run.each("message")[0] == f"None of the site's pages could be checked. {CODE}"


def test_an_index_whose_children_are_all_excluded_fails_no_run(project):
    files = {"public/sitemap.xml": index("/a.xml"), "public/a.xml": document("/")}
    assert project.check(site() | files, config=BUILT + "exclude: [public/a.xml]").findings == []
