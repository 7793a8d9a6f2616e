"""How Googlebot and Yandex read robots.txt."""

import pytest

from sitemap_guard import url
from sitemap_guard.pages.robots import Robots, is_html_page

BOTH, GOOGLE, YANDEX, NEITHER = ["Googlebot", "Yandex"], ["Googlebot"], ["Yandex"], []


def banned(content, path="/tea/"):
    """The crawlers that may not fetch the path. A | in the content stands for a line end."""
    groups = Robots(content.replace("|", "\n")).groups
    names = [name for name, group in groups.items() if group.forbidding([url.decode(path)])]
    return [crawler for name in names for crawler in name.split(" and ")]


@pytest.mark.parametrize(
    ("content", "crawlers"),
    [
        ("", NEITHER),
        ("Disallow: /|User-agent: *|Disallow: /cart/", NEITHER),
        ("User-agent: *||# a note||Disallow: /", BOTH),
        ("User-agent: *|# a note|User-agent: Other|Disallow: /", BOTH),
        ("User-agent: *|Disallow:|User-agent: Other|Disallow: /", NEITHER),
        ("User-agent: *|Allow: /a|User-agent: Other|Allow: /|User-agent: *|Disallow: /", BOTH),
        ("User-agent: *|Disallow: /|User-agent: Googlebot|Disallow: /cart/", YANDEX),
        ("User-agent: *|Disallow: /|User-agent: Googlebot", YANDEX),
        ("User-agent: Yandex|Disallow: /|User-agent: YandexBot|Disallow:", NEITHER),
        ("User-agent: Yandex|Clean-param: ref||User-agent: Other|Disallow: /", NEITHER),
        ("User-agent: *|Disallow: /|User-agent: Yandex|Crawl-delay: 2", GOOGLE),
        ("User-agent: Yandex|Clean-param: ref|Disallow: /", YANDEX),
        ("User-agent: *|Crawl-delay: 2|User-agent: Other|Disallow: /", GOOGLE),
        ("User-agent: *|Sitemap: https://example.uz/s.xml|User-agent: Other|Disallow: /", GOOGLE),
        ("User-agent: *| \t|User-agent: Other|Disallow: /", GOOGLE),
    ],
)
def test_groups(content, crawlers):
    assert banned(content) == crawlers


@pytest.mark.parametrize(
    ("agent", "crawlers"),
    [
        ("GOOGLEBOT", GOOGLE),
        ("Googlebot/2.1", GOOGLE),
        ("Googlebot*", GOOGLE),
        ("Googlebot2", GOOGLE),
        ("Googlebot News", GOOGLE),
        ("Googlebot-News", NEITHER),
        ("Googlebot_News", NEITHER),
        ("Google", NEITHER),
        ("Other, Googlebot", NEITHER),
        ("YandexBot/3.0", YANDEX),
        ("* and all others", BOTH),
        ("*bot", NEITHER),
        ("*/1.0", NEITHER),
        ("*\xa0", NEITHER),
        ("", NEITHER),
    ],
)
def test_agents(agent, crawlers):
    assert banned(f"User-agent: {agent}|Disallow: /") == crawlers


@pytest.mark.parametrize(
    ("line", "crawlers"),
    [
        (" \tdisALLOW\t: /tea/ \f# closed", BOTH),
        ("Disallow:/tea/#x", BOTH),
        ("Disallow: /tea/\0x", BOTH),
        *((f"{name}: /", GOOGLE) for name in ("Disalow", "Dissallow", "Dissalow", "Diasllow")),
        ("Disallaw: /", GOOGLE),
        ("Disallowed: /", GOOGLE),
        ("Disallow \t/tea/", GOOGLE),
        ("Disallow /tea/ /cart/", NEITHER),
        ("Dis-allow: /", NEITHER),
        ("Disallow", NEITHER),
        ("# Disallow: /", NEITHER),
        ("<p>Disallow: /", NEITHER),
        ("\ufeffDisallow: /", NEITHER),
        ("\xa0Disallow: /", NEITHER),
        ("Disallow:\xa0/", NEITHER),
        ("Disallow: /tea/\xa0", NEITHER),
        ("Disallow: /|Alow: /tea/", BOTH),
        ("Disallow: /|Allow /tea/", NEITHER),
    ],
)
def test_lines(line, crawlers):
    assert banned(f"User-agent: *|{line}") == crawlers


@pytest.mark.parametrize(
    "line", ["Useragent: *", "User agent: *", "User-agent *", "\ufffdUser-agent: *"]
)
def test_loose_user_agent_lines(line):
    assert banned(f"{line}|Disallow: /") == BOTH


@pytest.mark.parametrize(
    ("rules", "path", "crawlers"),
    [
        ("Disallow: /tea", "/teapot", BOTH),
        ("Disallow: /tea*", "/tea", BOTH),
        ("Disallow: /tea/", "/tea", NEITHER),
        ("Disallow: /tea", "/Tea", NEITHER),
        ("Disallow: tea", "/tea", NEITHER),
        ("Disallow: *tea", "/?q=tea", BOTH),
        ("Disallow: /a/**/c", "/a//c", BOTH),
        ("Disallow: /a/*/c", "/a/c", NEITHER),
        ("Disallow: /*.pdf$", "/a.pdf.pdf", BOTH),
        ("Disallow: /*.pdf$", "/a.pdf/", NEITHER),
        ("Disallow: /a$b", "/a$b", BOTH),
        ("Disallow: /|Allow: /$", "/", NEITHER),
        ("Disallow: /|Allow: /$", "/a", BOTH),
        ("Disallow: /tea|Allow: /tea", "/tea", NEITHER),
        ("Disallow: /tea*|Allow: /tea", "/tea", BOTH),
        ("Allow: /menu|Disallow: /*.pdf", "/menu.pdf", BOTH),
        ("Allow: /menu.|Disallow: /*.pdf", "/menu.pdf", NEITHER),
        ("Disallow: /ч|Allow: /*abcd", "/%D1%87abcd", BOTH),
        ("Disallow: /%d1%87", "/ч", BOTH),
        ("Disallow: /%7Etea", "/~tea", BOTH),
        ("Disallow: /a%2Fb", "/a/b", NEITHER),
        ("Disallow: /a%2Ab", "/a-b", NEITHER),
        ("Disallow: /*%", "/ч", BOTH),
        ("Disallow: /*%D1", "/ч", BOTH),
        ("Disallow: /a%20b", "/a%20b", BOTH),
        ("Disallow: /a b", "/a%20b", NEITHER),
        ("Disallow: /|Allow: /tea/index.html", "/tea/", YANDEX),
        ("Disallow: /|Allow: /*/index.htm", "/tea/", YANDEX),
        ("Disallow: /|Allow: /tea/index.html", "/tea/green", BOTH),
        ("Disallow: /|Allow: /tea/index.php", "/tea/", BOTH),
        ("Disallow: /tea/index.html", "/tea/", NEITHER),
    ],
)
def test_patterns(rules, path, crawlers):
    assert banned(f"User-agent: *|{rules}", path) == crawlers


def test_a_very_long_line_is_cut():
    kept = "/" + "a" * (16_663 - len("Disallow: /"))
    assert banned(f"User-agent: *|Disallow: {kept}b", kept) == BOTH
    assert banned(f"User-agent: *|Disallow: {kept}b", kept[:-1]) == NEITHER


def test_the_first_of_the_longest_lines_is_named():
    robots = Robots("User-agent: *\r\nDisallow: /\r\rDisallow: /a*\nDisallow: /ab\n")
    lines = robots.groups["Googlebot and Yandex"].forbidding(["/ab", "/c"])
    assert {index: line.number for index, line in lines.items()} == {0: 4, 1: 2}


def test_sitemap_lines():
    robots = Robots("Sitemap: /a # main\nUser-agent: Other\nSITE-MAP:/чай\n#Sitemap: /c")
    assert [(line.number, line.offset, line.value) for line in robots.sitemaps] == [
        (1, 0, "/a"),
        (3, 37, "/чай"),
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<!DOCTYPE html>\n<html><body>Not found</body></html>", True),
        ("<!-- cached -->\n<HTML lang=uz>", True),
        ("Warning: no such file\n<html>", True),
        ("<html><script>\nuserAgent: name,\nsitemap: '/map',\nallow: true\n</script>", True),
        ("", False),
        ("# Not an <html> page", False),
        ("<!-- crawlers -->\nUser-agent: *\nDisallow: /", False),
        ("<br />\n<b>Notice</b>: Undefined index<br />\nUser-agent: *\nDisallow: /", False),
        ("<html><body><pre>\nUser-agent: *\nDisallow: /\n</pre>", False),
        ("Sitemap: https://example.uz/sitemap.xml\n<html>", False),
    ],
)
def test_html_pages(content, expected):
    assert is_html_page(content) == expected
