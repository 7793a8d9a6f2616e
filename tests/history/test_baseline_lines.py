"""A line hides only the fault that it recorded, and stays until that fault is seen mended."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest
from documents import (
    BUILT,
    CONFIG,
    HOME,
    MIRRORED,
    ROOTED,
    document,
    entry,
    html,
    index,
    posix_only,
    versions,
)
from test_baseline import (
    HEADER,
    NAME,
    NO_LOC,
    OLD_HEADER,
    UPDATE,
    assert_kept,
    in_format_1,
    lines,
    rows,
    use,
)

from examples import run_example
from sitemap_guard.rules.catalog import RULES
from sitemap_guard.rules.needs import Need
from sitemap_guard.rules.rule import Example

NOINDEX = '<meta name="robots" content="noindex">'
KNOWABLE = [rule for rule in RULES.values() if rule.can_be_known]


def pages(count, origin=""):
    return document(*(f"{origin}/p{number}/" for number in range(count)))


def clear(project):
    for path in project.path.iterdir():
        if path.name not in (".git", NAME):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


@pytest.mark.parametrize("rule", KNOWABLE, ids=lambda rule: rule.id)
def test_each_rules_line_stays_until_a_run_has_seen_it_mended(project, server, rule):
    def recorded():
        return rule.id in [row[0] for row in rows(project)]

    def update(example, *options):
        clear(project)
        project.write({"other/sitemap.xml": document("/other/")} if rule.id == "root-feed" else {})
        assert run_example(project, server, rule, example, UPDATE, *options).status == 0

    update(rule.bad)
    assert recorded()
    update(rule.good, f"--rule={rule.id}=off")
    assert recorded()
    needs = [scope.needs & ~Need.SIBLINGS for scope in rule.scopes]
    if isinstance(rule.bad, Example) and (rule.bad.config or rule.bad.options) and all(needs):
        clear(project)
        run_example(project, server, rule, rule.good._replace(config="", options=""), UPDATE)
        assert recorded()
    update(rule.good)
    assert not recorded()


def test_a_known_slash_redirect_hides_no_new_noindex(project):
    files = {"public/sitemap.xml": document("/a"), "public/a/index.html": html()}
    project.check(files, UPDATE, config=BUILT + "host: github-pages")
    run = project.check({"public/a/index.html": html(NOINDEX)})
    assert (run.each("rule"), use(run)) == (["page-noindex"], (1, 0))


@pytest.mark.parametrize(
    ("name", "content", "rule"),
    [
        ("a/index.html", html('<link rel="canonical" href="/{}/">'), "page-not-canonical"),
        ("_redirects", "/a/ /{}/ 301!", "page-redirect"),
        ("robots.txt", f"Sitemap: {HOME}/sitemap.xml\nSitemap: /{{}}.xml", "robots-sitemap-url"),
    ],
)
def test_a_fault_that_leads_elsewhere_is_new(project, name, content, rule):
    files = {"public/sitemap.xml": document("/a/"), "public/a/index.html": html()}
    project.write(files, BUILT + "host: netlify")
    project.check({f"public/{name}": content.format("b")}, UPDATE)
    assert project.check().findings == []
    assert project.check({f"public/{name}": content.format("c")}).each("rule") == [rule]
    project.check(None, UPDATE)
    assert len(lines(project)) == 1


def test_another_status_is_new_but_another_bad_date_is_not(project, server):
    def check(status, date, *options):
        server.routes["/a/"] = status, {}, ""
        sitemap = document(entry("/a/", f"<lastmod>{date}</lastmod>"))
        online = "--online", f"--preview={server.url}"
        return project.check(sitemap, *online, *options, config=MIRRORED).each("rule")

    check(403, "today", UPDATE)
    assert (check(403, "now"), check(404, "now")) == ([], ["page-status"])


def test_a_rule_that_reports_once_a_file_is_held_with_its_count(project):
    files = {"public/index.html": html(), "public/_redirects": "/* /index.html 200"}
    project.check(files | {"public/sitemap.xml": pages(3)}, UPDATE, config=BUILT)
    assert lines(project) == ["page-fallback public/sitemap.xml 3"]
    assert project.check({"public/sitemap.xml": pages(2)}).findings == []
    run = project.check({"public/sitemap.xml": pages(4)})
    assert (run.each("rule"), use(run)) == (["page-fallback"], (0, 0))


def test_a_file_over_the_limit_cannot_be_recorded(project):
    run = project.check(pages(50_001), UPDATE)
    assert (run.status, run.each("rule")) == (1, ["too-many-entries"])


@pytest.mark.parametrize("first", ["/sitemap.xml", "/"])
@pytest.mark.parametrize("argument", ["/sitemap.xml", "/"])
def test_a_live_site_that_shrinks_fails_until_that_is_accepted(project, server, first, argument):
    address = server.url + argument
    server.routes["/sitemap.xml"] = pages(100, server.url)
    project.check(None, UPDATE, server.url + first)
    server.routes["/sitemap.xml"] = pages(80, server.url)
    assert project.check(None, address).findings == []
    server.routes["/sitemap.xml"] = pages(25, server.url)
    assert project.check(None, address).each("rule", "message") == [
        (
            "urls-dropped",
            f"The site lists 25 URLs, and had 100 when {NAME} was updated "
            "(75% are gone; max-drop is 20%)",
        )
    ]
    update = project.run(UPDATE, address)
    accepted = f"Accepted that {server.url}/sitemap.xml now lists 25 URLs; it had 100."
    assert accepted in update.out.splitlines()
    assert (update.status, project.check(None, address).findings) == (0, [])


def test_a_live_site_shrinks_when_robots_txt_loses_a_sitemap(project, server):
    server.routes = {"/a.xml": pages(20, server.url), "/b.xml": pages(80, f"{server.url}/b")}
    named = [f"Sitemap: {server.url}{path}\n" for path in server.routes]
    server.routes["/robots.txt"] = "".join(named)
    project.check(None, UPDATE, server.url)
    assert project.check(None, f"{server.url}/a.xml").findings == []
    server.routes["/robots.txt"] = named[0]
    assert project.check(None, server.url).each("rule") == ["urls-dropped"]


def test_a_site_keeps_its_number_and_its_lines_when_its_folder_is_renamed(project):
    project.check({"public/sitemap.xml": pages(30, "/a b")}, UPDATE, config=MIRRORED)
    os.rename("public", "dist")
    assert project.check({"dist/sitemap.xml": pages(1)}).each("rule") == ["urls-dropped"]
    project.check(None, UPDATE)
    assert rows(project) == [["urls", "dist", "1", "file", f"{HOME}/"]]


def test_only_the_whole_site_on_disk_is_set_against_its_number(project, server):
    files = {"sitemap.xml": index("/a.xml", "/b.xml"), "a.xml": pages(20), "b.xml": pages(80, "/b")}
    project.check(files, UPDATE, config=MIRRORED)
    assert project.check(None, "a.xml").findings == []
    server.routes["/sitemap.xml"] = pages(5)
    assert project.check(None, f"{server.url}/sitemap.xml").findings == []
    run = project.check({"sitemap.xml": index("/a.xml")}, "sitemap.xml")
    assert run.findings == ["1 urls-dropped"]


@pytest.mark.parametrize("empty", [document(), "", index()])
def test_an_update_that_meets_an_empty_site_changes_nothing(project, empty):
    project.check(document("/a b/"), UPDATE)
    before = project.read(NAME)
    assert project.check(empty, UPDATE).status == 1
    assert project.read(NAME) == before


def test_an_update_names_what_it_adds(project):
    project.check(document("/a b/"), UPDATE)
    project.write(document("/a b/", "/c d/", NO_LOC))
    assert project.run(UPDATE).out.splitlines()[-4:-1] == [
        "New in the baseline: 1 loc-missing, 1 url-unencoded.",
        "    + loc-missing sitemap.xml",
        f"    + url-unencoded {HOME}/c d/",
    ]


def test_an_update_of_one_site_spares_the_lines_of_another(project):
    for name in "ab":
        listed = f"https://{name}.example.uz/gone/", "http://localhost:3000/"
        project.write({f"{name}/sitemap.xml": document(*listed)})
    a, b = (
        [f"--site-root={name}", f"--primary-mirror=https://{name}.example.uz", "--check-pages"]
        for name in "ab"
    )
    project.check(None, UPDATE, *a)
    project.check(None, UPDATE, *b)
    project.check({"b/sitemap.xml": document("https://b.example.uz/gone/")}, UPDATE, *b)
    assert (project.check(None, *a).findings, len(lines(project))) == ([], 3)


def test_one_fault_on_disk_and_live_is_hidden_once(project, server):
    server.routes["/sitemap.xml"] = two = document("/", NO_LOC, NO_LOC)
    project.check(two, UPDATE, config=MIRRORED)
    project.check(None, UPDATE, f"{server.url}/sitemap.xml")
    assert project.check(document("/", *[NO_LOC] * 4)).findings == [
        "6 loc-missing",
        "7 loc-missing",
    ]


def test_a_language_version_that_fails_to_answer_keeps_its_line(project, server):
    link = f'<xhtml:link rel="alternate" hreflang="{{}}" href="{HOME}/{{}}"/>'
    project.write(
        document(entry("/", link.format("ru", ""), link.format("x-default", "x"))), MIRRORED
    )
    server.routes["/"] = html()
    for status in (404, 500):
        server.routes["/x"] = status, {}, ""
        project.check(None, UPDATE, "--online", f"--preview={server.url}")
        assert lines(project) == [f"hreflang-target {HOME}/ live"]


def test_a_merge_may_keep_both_sides(project):
    project.check(document("/a b/", NO_LOC), UPDATE)
    ours = project.read(NAME).decode()
    theirs = f"{OLD_HEADER}url-unencoded\t{HOME}/c d/\n"
    run = project.check(
        {NAME: ours + theirs + ours, "sitemap.xml": document("/a b/", "/c d/", NO_LOC, NO_LOC)}
    )
    assert run.findings == ["6 loc-missing"]


@posix_only
def test_an_update_writes_through_a_link(project):
    project.write({"shared/known.tsv": HEADER, "sitemap.xml": document("/a b/")})
    os.symlink("shared/known.tsv", NAME)
    project.run(UPDATE)
    assert os.path.islink(NAME)
    assert lines(project, "shared/known.tsv") == [f"url-unencoded {HOME}/a b/"]


@posix_only
def test_updates_at_once_lose_nothing(project):
    names = "abcd"
    project.write({f"{name}/sitemap.xml": document(f"/{name} x/") for name in names})
    slow = "import os, time; os.fsync = lambda _: time.sleep(0.2)"
    for process in [project.process(UPDATE, name, script=slow) for name in names]:
        process.communicate()
    assert lines(project) == [f"url-unencoded {HOME}/{name} x/" for name in names]


def test_an_old_line_that_holds_a_token_still_matches(project, server):
    address = f"{server.url}/sitemap.xml?bypass=Zq8sEcReTvAlUe9Kx7"
    server.default = document(f"{server.url}/", NO_LOC)
    project.write({NAME: f"{OLD_HEADER}loc-missing\t{address}\t1\tonline\n"})
    assert use(project.check(None, address)) == (1, 0)
    project.check(None, UPDATE, address)
    assert lines(project) == [f"loc-missing {server.url}/sitemap.xml?bypass=*** live"]


@pytest.fixture
def format_1(project):
    """A site with the baseline that commit fbdca7c wrote for it, on disk and on a preview."""
    shutil.copytree(Path(__file__).parent / "format_1", project.path, dirs_exist_ok=True)
    return project


def test_format_1_hides_all_that_it_did(format_1):
    run = format_1.check()
    assert (run.status, run.findings, use(run)[1]) == (0, [], 0)


def test_an_update_rewrites_format_1_and_keeps_what_it_did_not_check(format_1):
    live = [
        x.split("\t")[:2] for x in format_1.read(NAME).decode().splitlines() if x.endswith("online")
    ]
    config = format_1.read(CONFIG)
    format_1.check(None, UPDATE, config=MIRRORED)
    assert format_1.check(config=config).findings == []
    format_1.check(None, UPDATE)
    carried = [row[:2] for row in rows(format_1) if row[3:] == ["live", "*", "*"]]
    assert (carried, format_1.check().findings) == (live, [])


def test_a_mended_fault_leaves_format_1(format_1):
    format_1.check({"public/sitemap.xml": document("/")}, UPDATE)
    assert [each for each in lines(format_1) if not each.endswith("live")] == [
        "robots-sitemap-url public/robots.txt"
    ]


def test_a_repair_that_moves_a_url_takes_its_lines_along(project):
    project.check(document(entry("http://example.uz/a/", "<lastmod>x</lastmod>")), UPDATE)
    run = project.check(None, "--fix", config=MIRRORED)
    assert (run.findings, lines(project)) == ([], [f"lastmod-invalid {HOME}/a/"])


def test_a_removed_page_keeps_its_line_until_a_comparison_sees_it_answer(project, server):
    online = "--online", f"--preview={server.url}"
    server.routes["/"] = html()
    project.commit({"sitemap.xml": document("/", "/a/")}, MIRRORED)
    project.check(document("/"), UPDATE, "--compare=HEAD", *online)
    stored = [f"page-removed {HOME}/a/ live"]
    assert_kept(project, stored, *online)
    server.routes["/a/"] = 403, {}, ""
    assert_kept(project, stored, "--compare=HEAD", *online)
    server.routes["/a/"] = 301, {"Location": "/"}, ""
    project.check(None, UPDATE, "--compare=HEAD", *online)
    assert lines(project) == []


def test_an_update_lowers_the_count_of_a_url_that_is_not_valid(project):
    project.check(document("/", "tea", "tea", "tea"), UPDATE)
    assert use(project.check(document("/", "tea"), UPDATE)) == (1, 2)
    assert project.check(document("/", "tea", "tea")).findings == ["5 url-not-absolute"]


@pytest.mark.parametrize(
    ("answer", "options"), [((403, {}, ""), []), (html(), ["ru.xml"]), (html(), ["--max-pages=1"])]
)
@pytest.mark.parametrize(("own", "other"), [("ru", "uz"), ("uz", "ru")])
def test_a_link_to_a_page_that_was_not_read_keeps_its_line(
    project, server, own, other, answer, options
):
    online = "--online", f"--preview={server.url}"
    links = (f'<link rel="alternate" hreflang="{x}" href="{HOME}/{x}/">' for x in (own, other))
    server.routes = {f"/{own}/": html("".join(links)), f"/{other}/": html()}
    files = {f"{x}.xml": document(f"/{x}/") for x in (own, other)}
    project.write(files | {"sitemap.xml": index("/ru.xml", "/uz.xml")}, MIRRORED)
    project.check(None, UPDATE, *online)
    server.routes[f"/{other}/"] = answer
    assert_kept(project, [f"page-hreflang {HOME}/{own}/ live"], *online, *options)


def test_a_child_that_only_online_fetches_keeps_the_lines_that_compare_it(project, server):
    online = "--online", f"--preview={server.url}"
    shop = document(entry("/a/", "<lastmod>2026-03-04</lastmod>"))
    server.routes = {"/shop.xml": shop, "/a/": html(), "/b/": html()}
    child = f"<sitemap><loc>{server.url}/shop.xml</loc><lastmod>2026-01-04</lastmod></sitemap>"
    files = {"public/sitemap.xml": index(child, "/a.xml"), "public/a.xml": document("/a/")}
    project.check(files, UPDATE, *online, config=f"{ROOTED}verified-origins: [{server.url}]")
    stale = f"index-lastmod-stale {server.url}/shop.xml"
    assert_kept(project, [stale, f"url-duplicate-across-files {HOME}/a/"])
    server.routes["/shop.xml"] = document("/b/")
    project.check(None, UPDATE, *online)
    assert lines(project) == []


def test_a_repair_that_makes_two_urls_one_adds_up_their_lines(project):
    listed = (entry(x, "<lastmod>x</lastmod>") for x in ("/a/", "http://example.uz/a/"))
    project.check(document(*listed), UPDATE, "--rule=mirror-mixed=off")
    run = project.check(None, "--fix", config=MIRRORED)
    assert (run.each("rule"), lines(project)) == (
        ["url-duplicate"],
        [f"lastmod-invalid {HOME}/a/ 2"],
    )


def test_a_fault_that_two_kinds_of_run_recorded_is_fixed_once(project):
    files = {"public/sitemap.xml": document("/a/"), "public/a/index.html": html()}
    project.check(files | {"public/.htaccess": "Redirect 301 /a/ /"}, UPDATE, config=BUILT)
    project.check(None, UPDATE, config=ROOTED)
    assert use(project.check({"public/.htaccess": ""}, config=BUILT)) == (0, 1)


def test_a_noindex_that_the_host_may_still_send_keeps_its_line(project):
    files = {"public/sitemap.xml": document("/"), "public/index.html": html()}
    project.check(files | {"public/_headers": "/\n  X-Robots-Tag: noindex"}, UPDATE, config=BUILT)
    project.write({"vercel.json": "{}"})
    assert "The noindex in public/_headers on line 2 was not checked" in project.run().out
    assert_kept(project, [f"page-noindex {HOME}/"])


BY_COOKIE = "RewriteEngine On\nRewriteCond %{HTTP_COOKIE} tea\nRewriteRule ^ - [F]\n"
HIDING = "Header set X-Robots-Tag noindex"
CANONICAL = f"Header set Link '<{HOME}/b/>; rel=canonical'"


@pytest.mark.parametrize(
    ("rule", "htaccess", "then"),
    [
        ("page-redirect", "Redirect 301 /a/ /b/", BY_COOKIE + "Redirect 301 /a/ /b/"),
        ("page-missing", "Redirect 410 /a/", BY_COOKIE + "Redirect 410 /a/"),
        ("page-noindex", HIDING, BY_COOKIE + HIDING),
        ("page-noindex", HIDING, HIDING + " env=STAGING"),
        ("page-noindex", HIDING, f'<If "%{{TIME_HOUR}} > 20">\n{HIDING}\n</If>'),
        ("page-noindex", HIDING, "Redirect /old\n" + HIDING),
        ("page-not-canonical", CANONICAL, BY_COOKIE + CANONICAL),
    ],
)
def test_a_line_stays_while_the_htaccess_leaves_the_answer_open(project, rule, htaccess, then):
    files = {"public/sitemap.xml": document("/a/"), "public/a/index.html": html()}
    project.check(files | {"public/.htaccess": htaccess}, UPDATE, config=BUILT)
    project.write({"public/.htaccess": then})
    assert_kept(project, [f"{rule} {HOME}/a/"])


def test_a_line_stays_once_its_header_rule_has_a_condition(project):
    rule = {"source": "/", "headers": [{"key": "X-Robots-Tag", "value": "noindex"}]}
    files = {"public/sitemap.xml": document("/"), "public/index.html": html()}
    project.check(files | {"vercel.json": json.dumps({"headers": [rule]})}, UPDATE, config=BUILT)
    rule["missing"] = [{"type": "cookie", "key": "tea"}]
    project.write({"vercel.json": json.dumps({"headers": [rule]})})
    assert_kept(project, [f"page-noindex {HOME}/"])


def test_a_mended_tag_is_fixed_though_the_htaccess_leaves_the_answer_open(project):
    files = {"public/sitemap.xml": document("/"), "public/.htaccess": BY_COOKIE}
    hidden = html('<meta name="robots" content="noindex">')
    project.check(files | {"public/index.html": hidden}, UPDATE, config=BUILT)
    assert use(project.check({"public/index.html": html()})) == (0, 1)


def test_dates_that_git_cannot_give_keep_their_lines(project):
    listed = document(entry("/", "<lastmod>2020-01-05</lastmod>"))
    config = BUILT + "rules: {lastmod-stale: warning}"
    project.commit({"public/sitemap.xml": listed, "public/index.html": html()}, config)
    project.check(None, UPDATE)
    project.git("checkout", "--orphan", "export")
    assert_kept(project, [f"lastmod-stale {HOME}/"])


def test_a_sample_asks_for_no_language_version_and_so_keeps_its_line(project, server):
    online = "--online", f"--preview={server.url}"
    server.routes["/"] = html()
    listed = document(entry("/", versions("ru /", "x-default /x")))
    project.check(listed, UPDATE, *online, config=MIRRORED)
    assert_kept(project, [f"hreflang-target {HOME}/ live"], *online, "--max-pages=5")


def answered_by_code(path):
    hosting = {"public": "public", "rewrites": [{"source": path, "function": "shop"}]}
    return {"firebase.json": json.dumps({"hosting": hosting})}


def test_a_missing_child_keeps_its_line_once_code_may_answer_for_it(project):
    files = {"public/sitemap.xml": index("/a.xml", "/shop.xml"), "public/a.xml": document("/")}
    project.check(files | {"public/index.html": html()}, UPDATE, config=BUILT)
    project.write(answered_by_code("/shop.xml"))
    assert_kept(project, [f"page-missing {HOME}/shop.xml"])


def test_a_mirror_that_an_index_implies_does_not_stand_for_the_configured_one(project):
    files = {"sitemap.xml": index("/shop/a.xml"), "a.xml": document("/shop/", "/blog/")}
    project.check(files, UPDATE, f"--primary-mirror={HOME}/shop/")
    assert [row[3] for row in rows(project) if row[0] == "url-out-of-scope"] == ["primary-mirror"]
    assert_kept(project, [f"url-out-of-scope {HOME}/blog/"])


def test_a_files_count_stays_while_one_of_its_pages_has_no_answer(project):
    files = {"public/index.html": html(), "public/_redirects": "/* /index.html 200"}
    project.check(files | {"public/sitemap.xml": pages(3)}, UPDATE, config=BUILT)
    project.write({"public/_redirects": "/p0/ https://shop.example.com/ 200\n/* /index.html 200"})
    assert_kept(project, ["page-fallback public/sitemap.xml 3"])


def test_an_update_replaces_the_status_of_a_page_that_still_fails(project, server):
    for status in (403, 404):
        server.routes["/a/"] = status, {}, ""
        project.check(
            document("/a/"), UPDATE, "--online", f"--preview={server.url}", config=MIRRORED
        )
    assert [row[-1] for row in rows(project) if row[0] == "page-status"] == ["404"]


def test_two_sites_that_list_one_url_each_have_their_line(project):
    for name in "ab":
        listed = entry("https://docs.example.uz/", "<lastmod>x</lastmod>")
        project.write({f"{name}/sitemap.xml": document(f"/{name}/", f"/{name}/2/", listed)})
        project.check(None, UPDATE, name)
    assert [row[4] for row in rows(project) if row[0] == "lastmod-invalid"] == ["a", "b"]


def test_a_child_that_is_fetched_is_counted_apart_from_the_site_on_disk(project, server):
    server.routes["/shop.xml"], server.default = pages(30), html()
    child = f"{server.url}/shop.xml"
    files = {"public/sitemap.xml": index(child, "/a.xml"), "public/a.xml": document("/a/")}
    project.check(files, UPDATE, child, config=f"{ROOTED}verified-origins: [{server.url}]")
    project.check(None, UPDATE, "--online", f"--preview={server.url}")
    sizes = [row[1:4] for row in rows(project) if row[0] == "urls"]
    assert sizes == [[f"{HOME}/shop.xml", "30", "live"], ["public", "1", "file"]]


def test_an_update_of_one_site_spares_another_sites_lines_of_format_1(project):
    stored = ["url-unencoded https://shop.example.uz/a b/"]
    files = {"a/sitemap.xml": document("/"), "b/sitemap.xml": document(stored[0].split(" ", 1)[1])}
    project.write(files | {NAME: in_format_1(*stored)})
    assert_kept(project, stored, "a")


def test_a_second_folder_of_one_mirror_is_not_the_first_under_a_new_name(project):
    project.check({"ru/sitemap.xml": pages(30, "/a b")}, UPDATE, config=MIRRORED)
    assert project.check({"uz/sitemap.xml": pages(1)}, "uz").findings == []
    assert_kept(project, lines(project), "uz")


def test_an_update_of_one_child_records_no_number_for_the_site(project):
    files = {"sitemap.xml": index("/a.xml", "/b.xml"), "a.xml": pages(2), "b.xml": pages(8, "/b")}
    project.check(files, UPDATE, "a.xml")
    assert rows(project) == []


@posix_only
def test_an_update_keeps_the_files_permissions(project):
    project.write({NAME: HEADER, "sitemap.xml": document("/")})
    os.chmod(NAME, 0o660)
    project.run(UPDATE)
    assert stat.S_IMODE(os.stat(NAME).st_mode) == 0o660


def test_an_update_does_not_accept_that_a_site_has_lost_every_url(project):
    project.check(pages(30), UPDATE, config=MIRRORED)
    run = project.check(document(), UPDATE, "--rule=no-entries=off")
    assert (run.status, run.each("rule")) == (1, ["urls-dropped"])
