"""The HTML report in a real browser. Needs `chromium` and `pdftotext` on PATH."""

import re
import shutil
import subprocess
from html import escape
from urllib.parse import quote

import pytest
from documents import HOME, MIRRORED, document, entry
from playwright.sync_api import expect, sync_playwright

TEAS = [quote(f"/чай-{number}/") + "#top" for number in range(1005)]
COMMA = "<priority>0,5</priority>"
BROKEN = "<url><loc>https://example.uz/broken/</url>"
PHONE, LAPTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 640}
ADDRESSES = ".rows li > b:visible"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def show(project, browser):
    """Opens the report on some entries. It may ask for nothing but itself, and log no error."""
    file, requests, errors = project.path / "report.html", [], []

    def open_report(*entries, arguments=(), config=MIRRORED, **options):
        project.write(document(*entries), config)
        project.run("--report=html:report.html", *arguments)
        page = browser.new_page(**options)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(file.as_uri())
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert (set(requests), errors) == ({file.as_uri()}, [])


def printed(page):
    words = ["pdftotext", "-enc", "UTF-8", "-", "-"]
    return subprocess.run(words, input=page.pdf(), capture_output=True, check=True).stdout.decode()


@pytest.mark.parametrize("viewport", [PHONE, LAPTOP])
def test_the_first_screen_holds_the_verdict_and_what_to_mend_first(show, project, viewport):
    config = MIRRORED + "ignore: [{urls: [/ignored*]}]"
    project.commit(document("/old one/"), config)
    entries = "/old one/", "/ignored one/", "/a b/", "/#top", entry("/c/", COMMA), BROKEN
    page = show(
        *entries, arguments=["--compare=HEAD", "--new-only"], config=config, viewport=viewport
    )
    expect(page.locator("header > ul > li")).to_have_count(4)
    expect(page.locator("header ol li")).to_have_count(3)
    expect(page.locator("header ol p:visible")).to_have_count(3)
    expect(page.locator("header ol li").first).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("typed", ["чай-1004/", "ЧАЙ-1004 fragment", HOME + quote("/чай-1004/")])
def test_the_search_finds_a_folded_row(show, typed):
    page = show(*TEAS, "/a b/")
    page.get_by_role("searchbox").fill(typed)
    expect(page.locator(ADDRESSES)).to_have_text([f"{HOME}/чай-1004/#top"])
    expect(page.locator("article:visible")).to_have_count(1)
    expect(page.get_by_role("status")).to_have_text("Found: 1.")
    expect(page.locator("article .badge:visible")).to_have_count(0)


def test_the_search_takes_any_spelling_of_yo_and_of_an_uzbek_apostrophe(show):
    teas = ["/зелёный/", "/зеленый-2/", "/зеле\u0308ный-3/"]
    choys = [f"/ko{sign}k-{number}/" for number, sign in enumerate("'ʻʼ‘’`")]
    page = show(*(quote(each) + "#top" for each in [*teas, *choys]))
    for typed, found in [("зеленый", teas), ("ЗЕЛЁНЫЙ", teas), ("ko'k", choys), ("koʻk", choys)]:
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator(ADDRESSES)).to_have_text([f"{HOME}{each}#top" for each in found])


def test_the_search_takes_a_domain_in_punycode(show):
    address = f"https://{'чай.рф'.encode('idna').decode()}/a/#top"
    page = show(address, config="")
    page.get_by_role("searchbox").fill(address)
    expect(page.locator(ADDRESSES)).to_have_text(["https://чай.рф/a/#top"])


def test_the_search_finds_the_last_of_50_000_findings_within_5_mb(show, project):
    page = show(*(f"/каталог/зелёный-чай/жасмин-{number}/" for number in range(50_000)))
    assert len(project.read("report.html")) <= 5_000_000
    page.get_by_role("searchbox").fill("жасмин-49999")
    expect(page.locator(ADDRESSES)).to_have_text([f"{HOME}/каталог/зелёный-чай/жасмин-49999/"])
    expect(page.get_by_role("status")).to_have_text("Found: 1.")


def test_the_search_says_what_it_could_not_look_at(show):
    page = show(*(entry(f"/{number} a/", COMMA) for number in range(25_005)))
    page.get_by_role("searchbox").fill("/7 ")
    expect(page.get_by_role("status")).to_contain_text("and so not searched: 10.")
    expect(page.locator(".rest").first).to_contain_text("holds only 25,000 of these 25,005.")


@pytest.mark.parametrize("viewport", [PHONE, LAPTOP])
def test_the_results_come_into_view_from_far_down_a_list(show, viewport):
    page = show(*TEAS, "/a b/", viewport=viewport)
    page.get_by_role("button", name="Show more (1,002 left)").click()
    expect(page.locator(ADDRESSES)).to_have_count(204)
    page.locator(ADDRESSES).last.scroll_into_view_if_needed()
    page.get_by_role("searchbox").fill("чай-77")
    expect(page.locator(ADDRESSES).first).to_be_in_viewport()


def test_a_link_to_a_problem_clears_the_search(show):
    page = show(*TEAS[:9], "/a b/")
    page.get_by_role("searchbox").fill("%D0 nothing")
    expect(page.locator("article:visible")).to_have_count(0)
    page.get_by_role("link", name="An address points to a part of a page").click()
    expect(page.locator(ADDRESSES)).to_have_count(4)
    expect(page.locator("#url-fragment-warning h3")).to_be_in_viewport()


def test_the_script_draws_the_rows_that_the_markup_has(show):
    paths = ["/", "/a/", "/e", "/$&amp;/", TEAS[0], "http://example.uz/a b/", "tea", "/50%/"]
    entries = [entry(path, COMMA, f"<lastmod>{path}</lastmod>") for path in paths]
    scripted, plain = show(*entries), show(*entries, java_script_enabled=False)
    scripted.get_by_role("searchbox").fill("e")
    drawn, written = (
        [row.inner_html() for row in page.locator(".rows li").all()] for page in (scripted, plain)
    )
    assert len(drawn) > 2 * len(paths)
    assert drawn == written


@pytest.mark.parametrize("bypass_csp", [False, True])
def test_markup_from_a_sitemap_stays_text(show, bystander, bypass_csp):
    """Escaping alone must do, without the page's content security policy."""
    markup = f'"></script><script>window.ran = true</script><img src="{bystander.url}/">'
    dated = entry("/" + quote(markup), f"<lastmod>{escape(markup)}</lastmod>")
    page = show(dated, bypass_csp=bypass_csp)
    page.get_by_role("searchbox").fill("<script>")
    expect(page.get_by_text(f"Found: {markup}", exact=True)).to_be_visible()
    counts = page.evaluate("[window.ran, document.scripts.length, document.images.length]")
    assert counts == [None, 2, 0]


def test_a_hundred_rows_can_be_read_and_printed_without_scripts(show):
    page = show(*TEAS, java_script_enabled=False)
    expect(page.get_by_role("searchbox")).to_have_count(0)
    assert len(re.findall(r"чай-\d+/#top", printed(page))) == 100
    page.get_by_text("Show 97 more").click()
    expect(page.locator(ADDRESSES)).to_have_count(100)
    expect(page.get_by_text("These are the first 100 of 1,005.")).to_be_visible()


def test_a_printed_copy_has_every_finding_and_what_was_not_checked(show):
    page = show(*TEAS, "/a b/")
    text = printed(page)
    assert re.findall(r"чай-(\d+)/#top", text) == [str(number) for number in range(1005)]
    assert "Pages are checked with" in text
    assert "Show more" not in text
    expect(page.locator(ADDRESSES)).to_have_count(4)


def test_printing_during_a_search_gives_all_of_its_results(show):
    page = show(*TEAS)
    page.get_by_role("searchbox").fill("чай-9")
    assert len(re.findall(r"чай-\d+/#top", printed(page))) == 111


def test_a_long_url_fits_a_phone(show):
    page = show(quote("/" + "чай" * 90) + "#top", viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator(ADDRESSES).evaluate("title => title.scrollWidth <= title.clientWidth")
