"""The HTML report in a real browser. Needs `chromium` on PATH."""

import shutil
from html import escape
from urllib.parse import quote

import pytest
from documents import HOME, MIRRORED, document, entry
from playwright.sync_api import expect, sync_playwright

import sitemap_guard
from sitemap_guard.report.html import render

TEAS = [quote(f"/чай-{number}/") + "#top" for number in range(1005)]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(project, browser):
    """Opens the report on some entries. It may ask for nothing but itself, and log no error."""
    file, requests, errors = project.path / "report.html", [], []

    def open_report(*entries, **options):
        project.write(document(*entries), MIRRORED)
        file.write_text("\n".join(render(sitemap_guard.check())), "utf-8")
        page = browser.new_page(**options)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(file.as_uri())
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert (requests, errors) == ([file.as_uri()], [])


@pytest.mark.parametrize("typed", ["чай-777/", "ЧАЙ-777 fragment", HOME + quote("/чай-777/")])
def test_the_filter_finds_a_folded_row(show, typed):
    page = show(*TEAS, "/a b/")
    page.get_by_role("searchbox").fill(typed)
    expect(page.locator("h4:visible")).to_have_text([f"{HOME}/чай-777/#top"])
    expect(page.locator("article:visible")).to_have_count(1)
    expect(page.get_by_role("status")).to_have_text(
        "Showing 1 of 1,001. Not on this page, and so not searched: 5."
    )


def test_a_link_to_a_rule_clears_the_filter(show):
    page = show(*TEAS[:9], "/a b/")
    page.get_by_role("searchbox").fill("%D0 nothing")
    expect(page.locator("article:visible")).to_have_count(0)
    page.get_by_role("link", name="9 warnings").click()
    expect(page.locator("h4:visible")).to_have_count(4)


@pytest.mark.parametrize("bypass_csp", [False, True])
def test_markup_from_a_sitemap_stays_text(show, bystander, bypass_csp):
    """Escaping alone must do, without the page's content security policy."""
    markup = f'"></dd><script>window.ran = true</script><img src="{bystander.url}/">'
    dated = entry("/" + quote(markup), f"<lastmod>{escape(markup)}</lastmod>")
    page = show(dated, bypass_csp=bypass_csp)
    page.get_by_role("searchbox").fill("<script>")
    expect(page.get_by_text(markup, exact=True)).to_be_visible()
    assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [
        None,
        1,
        0,
    ]


def test_every_row_can_be_read_without_scripts(show):
    page = show(*TEAS[:9], java_script_enabled=False)
    expect(page.get_by_role("searchbox")).to_have_count(0)
    page.get_by_text("6 more").click()
    expect(page.locator("h4:visible")).to_have_count(9)


def test_a_long_url_fits_a_phone(show):
    page = show(quote("/" + "чай" * 90) + "#top", viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator("h4").evaluate("title => title.scrollWidth <= title.clientWidth")
