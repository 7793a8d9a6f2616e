"""The pages for a first sitemap."""

from documents import HOME, html

from sitemap_guard.pages.folder import Folder, WebRoot
from sitemap_guard.pages.robots import Robots
from sitemap_guard.scratch import Scratch
from sitemap_guard.settings import Settings
from sitemap_guard.sites.crawl import reachable_pages
from sitemap_guard.sites.deployments import built_site


def reached(project, files):
    project.write(files)
    site = built_site(WebRoot(HOME + "/", Folder(str(project.path))), "netlify", check_pages=True)
    robots = Robots("User-agent: *\nDisallow: /cart")
    with Scratch() as scratch:
        pages = reachable_pages(site, [HOME + "/"], Settings(), robots, scratch)
        return [page.url.removeprefix(HOME) for page in pages]


def test_the_home_page_comes_first_and_then_the_nearest_pages(project):
    files = {
        "index.html": html('<a href="a/"><a href="cart/"><a href="c/">'),
        "a/index.html": html('<a href="/index.html"><a href="/b/">'),
    }
    others = dict.fromkeys(["b/index.html", "c/index.html", "cart/index.html", "d.html"], html())
    assert reached(project, files | others) == ["/", "/a/", "/c/", "/b/"]


def test_a_home_page_that_redirects_gives_way_to_its_target(project):
    files = {"_redirects": "/ /uz/ 301", "uz/index.html": html('<a href="/ru/">')}
    assert reached(project, files | {"ru/index.html": html()}) == ["/uz/", "/ru/"]
