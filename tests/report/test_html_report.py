"""The HTML report as it stands in the file. tests/browser has what its script does."""

import json
import re
import tracemalloc
from datetime import UTC, datetime
from html import escape
from urllib.parse import quote

import html5lib
import pytest
from documents import BUILT, HOME, MIRRORED, ROOTED, document, entry, html, index

import sitemap_guard
from sitemap_guard import sentences
from sitemap_guard.report.html import render
from sitemap_guard.results import Cause, Change, File, Report

TEA = quote("/чай/")
COMMA = "<priority>0,5</priority>"
BROKEN = "<url><loc>https://example.uz/broken/</url>"
ROWS = "div[@class='rows']//li"


class Page:
    def __init__(self, text, status=None):
        self.text, self.status = text, status
        self.root = html5lib.HTMLParser(strict=True, namespaceHTMLElements=False).parse(text)

    def texts(self, path):
        return [" ".join("".join(x.itertext()).split()) for x in self.root.iterfind(f".//{path}")]

    def links(self, path):
        return [link.get("href") for link in self.root.iterfind(f".//{path}//a")]

    @property
    def verdict(self):
        return self.status, *self.texts("p[@id='verdict']")

    @property
    def lists(self):
        return json.loads(self.root.find(".//script[@id='data']").text)[1:]


def page_of(report):
    return Page("\n".join(render(report)))


def run(project, files, *arguments, config=MIRRORED):
    project.write(files, config)
    status, out, _ = project.run("--format=html", *arguments)
    return Page(out, status)


def built(listed, pages):
    files = {f"public{path}index.html": html() for path in pages}
    return files | {"public/sitemap.xml": document(*listed)}


@pytest.mark.parametrize(
    ("listed", "options", "verdict"),
    [
        (["/"], [], (0, "No problems found")),
        (["/"], ["--strict"], (0, "No problems found")),
        (["/#top"], [], (0, "The check passed, with 1 warning")),
        (["/#top"], ["--strict"], (1, "The site did not pass the check")),
        (["/#top", "/a/", "/b/"], [], (1, "The site did not pass the check")),
        ([entry("/", COMMA)], ["--fix"], (1, "The sitemap had to be repaired")),
        (["/"], ["public", "gone.xml"], (2, "The check did not finish")),
    ],
)
def test_the_verdict_agrees_with_the_exit_status(project, listed, options, verdict):
    assert run(project, built(listed, ["/"]), *options, config=BUILT).verdict == verdict


def test_a_run_that_opened_no_page_or_no_sitemap_is_not_called_clean(project):
    page = run(project, document("/", "/a/"))
    assert page.verdict == (0, "The check passed, but not every page was opened")
    assert page.texts("header/ul/li") == [
        "2 pages were not opened, and may be missing or hidden from search."
    ]
    assert page_of(Report()).texts("p[@id='verdict']") == ["No sitemap was checked"]


@pytest.mark.parametrize(
    ("address", "config", "name"),
    [
        ("/", "", "example.uz"),
        ("/shop/", f"primary-mirror: {HOME}/shop/", "example.uz/shop"),
        ("https://xn--80as4b.xn--p1ai/", "", "чай.рф"),
        ("tea", "", "sitemap.xml"),
    ],
)
def test_names_the_site(project, address, config, name):
    page = run(project, document(address), config=config)
    assert page.texts("h1") == [name]
    assert page.texts("title")[0].startswith(f"Sitemap report for {name}. The ")


def test_gives_the_date(project):
    moment = datetime(2026, 3, 4, 9, 5, tzinfo=UTC)
    assert sentences.date_in_words(moment) == "4 March 2026, 09:05 UTC"
    before = sentences.date_in_words(datetime.now(UTC))
    made = run(project, document("/")).texts("header/p")[0].removeprefix("Sitemap report, ")
    assert made in (before, sentences.date_in_words(datetime.now(UTC)))


def test_counts_a_page_once_however_many_errors_it_has(project):
    listed = [entry("/gone/", COMMA), "/#top", "/a/", entry("/b/", COMMA), BROKEN]
    files = built(listed, ["/", "/a/", "/b/"])
    files["public/sitemap-index.xml"] = index("/sitemap.xml", "/sitemap-gone.xml")
    page = run(project, files, config=BUILT)
    assert list(zip(page.texts("dt"), page.texts("dd"), strict=True)) == [
        ("Pages that search may lose", "1 or more"),
        ("Pages checked", "4, not all"),
        ("Pages with any error", "2 of 4"),
    ]
    assert page.texts("header/ul/li") == [
        "1 sitemap could not be read to the end. The pages after the break are not counted here."
    ]


def test_the_pages_at_risk_include_a_removed_one_but_none_with_only_details(project):
    project.commit(built(["/", "/old/"], ["/"]), BUILT)
    listed = [entry("/", COMMA), "/gone a/"]
    page = run(project, built(listed, []), "--compare=HEAD", config=BUILT + "host: netlify")
    assert page.texts("dd")[0] == "2"
    assert page.texts(f"article[@id='page-removed-warning']/{ROWS}/span/i") == []
    assert page.links(f"article[@id='page-removed-warning']/{ROWS}") == [f"{HOME}/old/"]


def test_the_pages_at_risk_are_a_lower_bound_when_many_urls_were_dropped(project):
    project.commit(built(["/", *(f"/{number}/" for number in range(20))], ["/"]), BUILT)
    page = run(project, built(["/", "/gone/"], []), "--compare=HEAD", config=BUILT)
    assert page.texts("dd")[0] == "1 or more"


def test_no_page_is_called_safe_unless_it_was_opened(project):
    assert run(project, built(["/"], ["/"]), config=ROOTED).texts("dd")[0] == "Unknown"
    assert run(project, {}, config=BUILT).texts("dd")[0] == "0"


def test_says_whether_the_files_or_the_live_site_were_checked(project, server):
    server.routes = {"/sitemap.xml": document(f"{server.url}/"), "/": html()}
    live = run(project, {}, f"{server.url}/sitemap.xml", "--online", config="")
    assert "The live site was checked" in live.texts("header/p")[3]
    assert "not the live site" in run(project, document("/")).texts("header/p")[3]


def test_a_russian_number_is_not_split_between_lines(project):
    page = run(project, document(*(f"/{n} a/" for n in range(1001))), "--language=ru")
    assert page.root.find(".//dd").text == "1\xa0001"


def test_one_finding_can_stand_for_every_page_of_a_file(project):
    page = run(project, document("https://example.com/", "https://example.com/a/"), config="")
    assert page.texts("dd") == ["2", "0 of 2", "2 of 2"]


def test_a_limit_on_the_findings_makes_the_count_a_lower_bound(project):
    page = run(project, document("/a b/", "/c d/", "/e f/"), "--max-per-rule=2")
    assert page.texts("dd") == ["2 or more", "0 of 3", "2 or more of 3"]


def test_says_what_each_means_has_hidden(project):
    config = BUILT + "ignore: [{urls: [/ignored/*]}]"
    listed = ["/", "/known/", "/ignored/a/", "/ignored/b/", "/ignored/c/"]
    project.write(built(listed, ["/"]), config)
    project.run("--update-baseline")
    project.commit(built([*listed, "/old/a/", "/old/b/"], []))
    page = run(project, {}, "--compare=HEAD", "--new-only", config=config)
    assert page.verdict == (0, "The check passed, but 6 problems are hidden")
    assert page.texts("header/ul/li") == [
        "Hidden: 1 problem on the list of known ones (the baseline).",
        "Hidden: 2 problems that the site had before too.",
        "Hidden: 3 problems at addresses that the check is set to ignore.",
    ]


def test_ignored_findings_are_counted_where_they_are_all_that_a_file_has(project):
    project.write(document("/a b/"), "ignore: [{urls: [/a*]}]")
    assert sitemap_guard.check().hidden == (0, 0, 1)


def test_ignored_pages_are_counted_for_a_rule_that_reports_once_a_file(project):
    files = built(["/", "/a/", "/b/"], ["/"]) | {"public/_redirects": "/* /index.html 200"}
    project.write(files, BUILT + "host: netlify\nignore: [{urls: [/a/]}]")
    report = sitemap_guard.check()
    assert (report.by_rule, report.hidden.ignore) == ({"page-fallback": 1}, 1)


def test_a_lost_file_comes_before_lost_pages_and_those_before_details(project):
    pages = [f"/{number}/" for number in range(9)]
    listed = [*(entry(each, COMMA) for each in pages), "/0/#top", "/1", "/2", "/gone/", BROKEN]
    config = BUILT + "host: netlify\nrules: {url-duplicate: off, trailing-slash-mixed: off}"
    page = run(project, built(listed, pages), config=config)
    assert page.texts("article//h3") == [
        "The sitemap file is broken 1 case",
        "A listed page does not exist 1 case",
        "A listed address leads on to another one 2 cases",
        "A page's priority is not a valid number 9 cases",
        "An address points to a part of a page 1 case",
    ]
    first = ["#xml-syntax-error", "#page-missing-error", "#page-redirect-error"]
    assert page.links("header/ol") == first
    assert page.texts("article//span[@class='badge minor']") == ["9 cases", "1 case"]


def test_a_missing_child_of_an_index_is_a_lost_file(project):
    files = built(["/", "/a/", "/b/"], ["/"])
    files["public/sitemap-index.xml"] = index("/sitemap.xml", "/sitemap-gone.xml")
    page = run(project, files, config=BUILT)
    assert page.texts("article//h3") == [
        "One of the site's sitemaps was not found 1 case",
        "A listed page does not exist 2 cases",
    ]
    assert page.texts("dd") == ["2 or more", "3, not all", "2 of 3"]


def test_says_what_fix_and_sync_would_mend(project):
    listed = ["/gone/", entry("/", COMMA), entry("/a/", "<priority>high</priority>")]
    page = run(project, built(listed, ["/", "/a/"]), config=BUILT)
    assert page.texts("article//p[@class='quiet']") == [
        "For your developer: Restore the page, or remove its entry. If these addresses do not "
        "belong in the sitemap, sitemap-guard --sync can take them out. It mends no page. "
        "Its level is “error”. sitemap-guard --explain page-missing has the details.",
        "For your developer: sitemap-guard --fix can mend 1 of these. Its level is “error”. "
        "sitemap-guard --explain priority-invalid has the details.",
    ]


@pytest.mark.parametrize(
    ("listed", "address", "values", "links"),
    [
        ("/чай/", "/чай/", [], ["/чай/"]),
        (TEA + "#a", "/чай/#a", [f"Should be: {HOME}/чай/"], ["/чай/#a", "/чай/"]),
        (entry(TEA, "<lastmod>вчера</lastmod>"), "/чай/", ["Found: вчера"], ["/чай/"]),
        ("/50%/", "/50%/", [f"Should be: {HOME}/50%25/"], ["/50%/", "/50%25/"]),
    ],
)
def test_an_address_is_decoded_and_is_a_link(project, listed, address, values, links):
    page = run(project, document(listed))
    assert page.texts(f"{ROWS}/b") == [HOME + address]
    assert page.texts(f"{ROWS}/span")[1:] == [*values, "Listed in: sitemap.xml", "Line: 3"]
    assert page.links(ROWS) == [HOME + each for each in links]


def test_an_address_in_a_message_is_decoded_and_is_a_link(project):
    files = built([quote("/зелёный чай")], ["/зелёный чай/"])
    page = run(project, files, config=BUILT + "host: netlify")
    assert page.texts(f"{ROWS}/span")[0].endswith(f" {HOME}/зелёный чай/")
    assert page.links(f"{ROWS}/span[1]") == [f"{HOME}/зелёный чай/"]


@pytest.mark.parametrize(
    "address", ["javascript:alert(1)", "ftp://example.uz/", "https://me:secret@example.uz/"]
)
def test_only_a_whole_web_address_is_a_link(project, address):
    page = run(project, document(address))
    assert (page.links(f"{ROWS}/b"), "secret" in page.text) == ([], False)


def test_shows_the_cause_and_a_name_that_is_not_utf8(project):
    project.write(document("/#top"))
    report = sitemap_guard.check()
    finding = report.findings[0]._replace(path="a\udcff.xml", cause=Cause("hugo.toml", 2))
    assert page_of(report._replace(findings=[finding])).texts(f"{ROWS}/span")[-3:] == [
        "Where to mend: hugo.toml, line 2",
        "Listed in: a\\udcff.xml",
        "Line: 3",
    ]


def changes(page):
    return page.texts("section[@id='changes']/div/*")


def test_says_which_problems_are_new_and_which_are_gone(project):
    project.commit(built(["/", "/a/", "/b/", "/still-gone/"], ["/", "/b/"]), BUILT)
    (project.path / "public/b/index.html").unlink()
    page = run(
        project, built(["/", "/a/", "/b/", "/still-gone/"], ["/a/"]), "--compare=HEAD", config=BUILT
    )
    assert changes(page) == [
        "Since the site's earlier version, 1 problem is new, and 1 is gone.",
        "Compared with the site's earlier version, named “HEAD”, the sitemaps list 0 new pages "
        "and no longer list 0.",
        "New problems",
        "A listed page does not exist: 1",
        "Problems that are gone",
        "A listed page does not exist: 1",
    ]


def test_a_problem_after_a_break_is_not_called_gone(project):
    old = {"sitemap-a.xml": document("/a b/", "/c d/"), "sitemap-b.xml": document("/e f/")}
    project.commit(old, MIRRORED)
    new = {
        "sitemap-a.xml": document("/a b/", BROKEN, "/c d/"),
        "sitemap-b.xml": document("/e%20f/"),
    }
    page = run(project, new, "--compare=HEAD")
    assert changes(page)[0] == "Since the site's earlier version, 1 problem is new, and 1 is gone."


def test_a_missing_page_is_not_called_new_if_the_earlier_pages_are_unknown(project):
    files = built(["/", "/gone/"], ["/"]) | {"old/sitemap.xml": document("/", "/gone/")}
    assert changes(run(project, files, "--compare=old/sitemap.xml", config=BUILT))[:2] == [
        "Since the site's earlier version, 0 problems are new, and 0 are gone.",
        "For 1 more problem, the earlier version does not show whether it is new.",
    ]


def test_a_list_of_urls_says_nothing_about_earlier_problems(project):
    files = {"public/sitemap.xml": document(entry("/", COMMA)), "last.txt": f"{HOME}/\n"}
    assert changes(run(project, files, "--compare=last.txt", config=ROOTED)) == [
        "Compared with the site's earlier version, named “last.txt”, the sitemaps list 0 new "
        "pages and no longer list 0."
    ]


def test_the_baseline_also_tells_what_changed(project):
    project.write(document("/a b/", "/c d/"), MIRRORED)
    project.run("--update-baseline")
    assert changes(run(project, document("/e f/"))) == [
        "Since the known problems were recorded, 1 problem is new, and 2 are gone."
    ]


def test_lists_the_pages_that_were_removed_and_added(project):
    project.commit(document("/", TEA), MIRRORED)
    page = run(project, document("/", "/new/"), "--compare=HEAD")
    assert page.texts("article//h3") == ["Pages no longer listed 1", "Pages newly listed 1"]
    assert page.links(ROWS) == [f"{HOME}/чай/", f"{HOME}/new/"]


@pytest.mark.parametrize("old", ["/tea/?utm_source=telegram", "/tea", "/tea/index.html", "/tea/#a"])
def test_a_respelled_url_is_no_lost_page_and_keeps_its_problems(project, old):
    project.commit(document(entry(old, COMMA), "/cups/?size=1"), MIRRORED)
    page = run(project, document(entry("/tea/", COMMA), "/cups/?size=2"), "--compare=HEAD")
    assert "list 1 new page and no longer list 1." in changes(page)[1]
    assert not re.search("New problems|priority", " ".join(changes(page)))
    assert page.links(f"section[@id='changes']//{ROWS}") == [
        f"{HOME}/cups/?size=1",
        f"{HOME}/cups/?size=2",
    ]


def test_a_sitemap_that_is_out_of_reach_puts_no_page_at_risk(project):
    files = {"sitemap.xml": index("/sitemap-a.xml", "/?sitemap=blog")}
    files["sitemap-a.xml"] = document("/")
    project.write(files | {"last.txt": f"{HOME}/\n{HOME}/blog/\n"}, MIRRORED)
    assert project.check({}, "--compare=last.txt").report["change"]["removed"] == 0
    page = run(project, {}, "--compare=last.txt")
    assert (page.texts("dd")[0], "may be lost" in page.text) == ("Unknown", False)


def test_lists_every_removed_page_but_none_from_a_file_that_breaks_off(project):
    teas, cups = ([f"/{name}-{number}/" for number in range(300)] for name in ("tea", "cup"))
    project.commit({"sitemap-a.xml": document(*teas), "sitemap-b.xml": document(*cups)}, MIRRORED)
    files = {
        "sitemap-a.xml": document(teas[0]),
        "sitemap-b.xml": document(cups[0], BROKEN, *cups[1:]),
    }
    page = run(project, files, "--compare=HEAD")
    unread = (
        "299 pages that the sitemap listed before can no longer be read in it, and may be lost "
        "from search."
    )
    assert page.texts("header/ul/li")[0] == page.texts("article//p/b")[1] == unread
    assert page.texts("dd")[0] == "299 or more"
    assert page.texts("div[@class='sitemap']/b") == [
        "sitemap-b.xml Has a serious error",
        "sitemap-a.xml",
    ]
    assert page.texts("header/p")[-1] == (
        "Since the site's earlier version, 2 problems are new, and 0 are gone. "
        "299 pages are no longer listed. See what changed"
    )
    assert changes(page)[2].startswith("A page that has moved counts as no longer")
    [removed] = [x for x in page.lists if x["name"] == "removed"]
    assert removed["total"] == 299
    assert ["/" + address.strip() for [address] in removed["rows"]] == teas[1:]


def test_sitemaps_stand_against_both_limits_the_fullest_first():
    files = [File("a.xml", "sitemapindex", 2, 512), File("b.xml", "urlset", 50_001, 3 << 20)]
    assert page_of(Report(files)).texts("label") == [
        "Pages: 50,001 (limit 50,000): over the limit",
        "3.0 MB (limit 50 MB)",
        "Sitemaps: 2 (limit 50,000)",
        "0.5 kB (limit 50 MB)",
    ]


def test_no_text_becomes_markup(project):
    text = '"></script><marquee>'
    project.write(
        document("/" + quote(text) + "#a", entry("/", f"<lastmod>{escape(text)}</lastmod>"))
    )
    report = sitemap_guard.check()
    marked = report.findings[0]._replace(
        path=text, message=text, suggestion=text, cause=Cause(text, 1), help=text
    )
    report = report._replace(
        findings=[marked, *report.findings],
        files=[File(text, "urlset", 1, 1)],
        change=Change(text, 1, 1, 1, [], [], [text], [text]),
        sites=[f"https://{text}"],
        **{name: [text] for name in ("not_checked", "notes", "why_incomplete")},
    )
    page = page_of(report)
    assert ("<marquee" in page.text, len(page.texts("script"))) == (False, 2)
    assert text in page.texts("li")


def with_many(project, count, path):
    """Make a report with one rare finding, which comes after many of another rule."""
    project.write(document("/#top", "/a b/"), MIRRORED)
    report = sitemap_guard.check()
    common, rare = report.findings
    urls = (f"{HOME}/{path}-{number}/" for number in range(count))
    many = [common._replace(url=url + "#top", found=url + "#top", suggestion=url) for url in urls]
    counts = [x._replace(total=count) if x.rule == common.rule else x for x in report.counts]
    return report._replace(findings=[*many, rare], counts=counts)


def test_holds_50_000_findings_and_the_short_lists_whole(project):
    page = page_of(with_many(project, 60_000, "tea"))
    assert [(len(each["rows"]), each["total"]) for each in page.lists] == [(1, 1), (49_999, 60_000)]
    assert page.texts("p[@class='rest']") == [
        "These are the first 100 of 60,000. Open this file in a browser for more."
    ]


def test_long_findings_fill_5_mb_in_flat_memory(project):
    report = with_many(project, 10_000, "чай" * 300)
    page = page_of(report)
    assert 4_900_000 < len(page.text.encode()) <= 5_000_000
    assert len(page.lists[0]["rows"]) == 1
    tracemalloc.start()
    size = sum(len(line.encode()) for line in render(report))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < size / 2
