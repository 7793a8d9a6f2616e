"""What an .htaccess makes Apache answer. tests/emulators compares the same code with Apache."""

import pytest
from documents import BUILT, HOME, document, html
from repository import Repository

PAGES = "index.html a.html d/index.html d/p.html e/p.html app.php"
ON = "RewriteEngine On\n"
NO_FILE = "RewriteCond %{REQUEST_FILENAME} !-f\nRewriteCond %{REQUEST_FILENAME} !-d\n"
LOGIN = "AuthType Basic\nAuthName Tea\nRequire valid-user\n"
BY_ADDRESS = "RewriteCond %{REMOTE_ADDR} ^10\\.\n"


def answers(folder, htaccess, paths, **options):
    """Causes in the top file are shortened to their line, as in "410@2"."""
    files = htaccess if isinstance(htaccess, dict) else {"": htaccess}
    repo = Repository(folder)
    repo.write({f"public/{inner}.htaccess": text for inner, text in files.items()}, PAGES)
    return [each.replace("@.htaccess:", "@") for each in repo.answers(paths, **options)]


@pytest.mark.parametrize(
    ("htaccess", "expected"),
    [
        (ON + "RewriteRule ^A\\.html$ /d/ [NC,R]", {"/a.html?b": "302 /d/?b@2"}),
        (ON + "RewriteRule ^a /d/?c [R=301,QSA]", {"/a?b": "301 /d/?c&b@2"}),
        (ON + "RewriteRule ^a - [G]\nRewriteRule ^d/p - [F]", {"/a": "410@2", "/d/p": "403@3"}),
        (ON + "RewriteRule ^x$ y [L]\nRewriteRule ^y$ a.html [L]", {"/x": "a.html@3"}),
        (ON + "RewriteRule ^x$ y [END]\nRewriteRule ^y$ a.html [L]", {"/x": "404@2"}),
        (ON + "RewriteRule (.*) /d/$1 [L]", {"/a.html": "500@2", "/d": "301 /d/"}),
        (ON + "RewriteRule ^..$ /d/ [R]", {"/ч": "302 /d/@2", "/чч": "404"}),
        (ON + NO_FILE + "RewriteRule . /index.html", {"/x": "shell@4", "/": "index.html"}),
        (
            ON + NO_FILE + "RewriteRule ^ app.php",
            {"/x": "unknown@app.php:1", "/d/": "d/index.html"},
        ),
        (ON + "RewriteRule ^x/(.*) app.php/$1", {"/x/y": "unknown@app.php:1"}),
        ("RewriteRule ^a /d/ [R]", {"/a.html": "a.html"}),
        ("rewriteengine on\r\nRewriteRule ^a \\\r\n /d/ [r=301]\r\n", {"/a": "301 /d/@2"}),
        (ON + 'RewriteRule ^/?$ "https\\:\\/\\/tea\\.kz" [R=301]', {"/": "301 https://tea.kz@2"}),
        (ON + r"RewriteRule ^\xD1[\x80-\xBF]\x2E\t?$ - [G]", {"/ч.": "410@2", "/чa": "404"}),
        (ON + "RewriteRule (?i)^X - [G]", {"/x": "410@2"}),
        (ON + "RewriteCond %{HTTP_REFERER} spam\nRewriteRule ^ - [F]", {"/a.html": "a.html"}),
        (
            ON + "RewriteCond $0 ^x [OR]\nRewriteCond $0 ^y\nRewriteRule .* - [G]",
            {"/x": "410@4", "/y": "410@4", "/z": "404"},
        ),
        (ON + "RewriteCond %{HTTP_HOST} (..)$\nRewriteRule ^x /%1 [R]", {"/x": "302 /uz@3"}),
        (ON + "RewriteRule ^x /d/ [R,QSD]", {"/x?b": "302 /d/@2"}),
        (
            ON + "RewriteRule ^x /d/#a [R,L]\nRewriteRule ^y /d/#a [R,NE]",
            {"/x": "302 /d/%23a@2", "/y": "302 /d/#a@3"},
        ),
        (ON + "RewriteRule ^x - [C]\nRewriteRule y$ - [G]", {"/xy": "410@3", "/y": "404"}),
        (ON + "RewriteRule ^x - [S=1]\nRewriteRule y$ - [G]", {"/xy": "404", "/y": "410@3"}),
        (ON + "RewriteBase /d\nRewriteRule ^x p.html [R]", {"/x": "302 /d/p.html@3"}),
        (ON + "RewriteRule ^[ax] a.html [L]", {"/x": "a.html@2", "/a.html": "a.html"}),
        (ON + "RewriteRule ^x - [E=to:d]\nRewriteRule ^x /%{ENV:to}/ [R]", {"/x": "302 /d/@3"}),
        (
            ON + "RewriteRule ^x a.html [L]\n"
            "RewriteCond %{ENV:REDIRECT_STATUS} ^$\nRewriteRule ^a - [G]",
            {"/x": "a.html@2", "/a.html": "410@4"},
        ),
        (
            ON + "RewriteRule ^(x{0,9})$ $1x [L]\nRewriteRule ^x{10}$ a.html [L]",
            {"/x": "a.html@3", "/": "500@3"},
        ),
        (ON + "RewriteCond %{REQUEST_FILENAME} !-s\nRewriteRule ^a - [G]", {"/a.html": "410@3"}),
        ({"d/": ON + "RewriteRule ^ - [G]"}, {"/d": "301 /d/", "/d/": "410@d/.htaccess:2"}),
        ({"": "Redirect /d /e", "d/": "Redirect /d/x /"}, {"/d/x": "302 /@d/.htaccess:1"}),
        ("Redirect /x /d/?c\nRedirect /y /d/", {"/x?b": "302 /d/?c@1", "/y?b": "302 /d/?b@2"}),
        (ON + "DirectorySlash Off\nRewriteRule ^d$ d/p.html", {"/d": "d/p.html@3"}),
        ("Options FollowSymLinks", {"/e/": "403@1"}),
        ("Order Allow,Deny", {"/a.html": "403@1"}),
        ("Order Deny,Allow\nDeny from all\nAllow from all", {"/a.html": "a.html"}),
        ("<IfModule !mod_rewrite.c>\nRedirect / /d/\n</IfModule>", {"/a.html": "a.html"}),
        ("<LimitExcept GET>\nRequire all denied\n</LimitExcept>", {"/a.html": "a.html"}),
        (
            "Header always set X-Robots-Tag none\nHeader unset X-Robots-Tag",
            {"/a.html": "a.html [none@1]"},
        ),
        ("AddHandler server-parsed .html", {"/a.html": "a.html"}),
        ({"d/": LOGIN}, {"/d/p.html": "401@d/.htaccess:3", "/a.html": "a.html"}),
        (LOGIN + "ErrorDocument 401 https://example.uz/", {"/a.html": "401@3"}),
        (
            (ON + "# Переезд\nRewriteRule ^[а-я] - [G]\nRedirect /a /ч").encode("cp1251"),
            {"/ч": "404", "/a": "302 /%F7@4"},
        ),
        ("ErrorDocument 404 https://example.uz/х", {"/x": "302 /%D1%85@1"}),
        ("Redirect /d /e", {"/d/p.html": "302 /e/p.html@1", "/dd": "404"}),
        ("Redirect /a https://чай.рф/ч", {"/a": "302 https://xn--80as4b.xn--p1ai/%D1%87@1"}),
        ("Redirect 301 /index.html /", {"/": "301 /@1"}),
        ("RedirectMatch 308 p\\.(.*) /$1", {"/e/p.html": "308 /html@1"}),
        ("FallbackResource /index.html", {"/x": "shell@1", "/a.html/x": "404"}),
        ("DirectoryIndex p.html\nOptions -Indexes", {"/e/": "e/p.html", "/": "403@2"}),
        ("Options +MultiViews", {"/a": "a.html", "/a/": "404"}),
        ("ErrorDocument 404 https://example.uz/", {"/x": "302 /@1"}),
        ("ErrorDocument 404 /a.html", {"/x": "404"}),
        ("<Files p.*>\nDeny from all\n</Files>", {"/d/p.html": "403@2", "/d/": "d/index.html"}),
        (
            "<Files p.*>\nHeader unset X-Robots-Tag\n</Files>\nHeader set X-Robots-Tag none",
            {"/d/p.html": "d/p.html", "/d/": "d/index.html [none@4]"},
        ),
        (
            {"": ON + "RewriteRule p - [G]\nRedirect /d/x /", "d/": "RewriteRule ^k$ p.html"},
            {"/e/p.html": "410@2", "/d/k": "d/p.html@d/.htaccess:1", "/d/x": "302 /@3"},
        ),
    ],
)
def test_the_line_that_decides(tmp_path, htaccess, expected):
    assert answers(tmp_path, htaccess, " ".join(expected), host="plain") == [*expected.values()]


@pytest.mark.parametrize(
    ("htaccess", "line"),
    [
        (ON + BY_ADDRESS + "RewriteRule ^d/ - [F]", 2),
        (ON + BY_ADDRESS + "RewriteCond %{REQUEST_URI} ^/d/\nRewriteRule ^ - [F]", 2),
        (ON + "RewriteRule ^d/ https://tea.kz/ [P]", 2),
        (ON + "RewriteRule ^d/ a.html [DPI]", 2),
        (ON + "RewriteRule ^d/ a.html [R=301]", 2),
        (ON + "RewriteRule ^d/ https://example.uz/a.html", 2),
        (ON + "RewriteRule ^d/(.+)+$ /", 2),
        (ON + "<IfModule LiteSpeed>\nRewriteRule ^d/ - [G]\n</IfModule>", 3),
        ('<If "%{TIME_HOUR} > 20">\nRedirect /d /\n</If>', 2),
        ("<Files [px].html>\nRequire valid-user\n</Files>", 2),
        (f"<Files [px].html>\n{LOGIN}Require ip 192.0.2.1\n</Files>", 4),
        ("<Files [px].html>\nRequire ip 192.0.2.1\n</Files>", 2),
    ],
)
def test_a_line_that_is_not_predicted_concerns_only_the_urls_that_reach_it(
    tmp_path, htaccess, line
):
    found = answers(tmp_path, htaccess, "/d/p.html /d/x.html /a.html /gone", host="plain")
    assert found == ["d/p.html?", f"unknown@{line}", "a.html", "404"]


@pytest.mark.parametrize(
    ("htaccess", "line"),
    [
        (ON + "RewriteRule ^a /b [R=301, L]", 2),
        (ON + "RewriteRule ^(a /b", 2),
        (ON + "RewriteRules ^a /b", 2),
        ("Redirect 301 /a /b # moved", 1),
        ("\n</IfModule>", 2),
        ("\n<Files a>\n", 2),
        ("\ufeff" + ON, 1),
        ("\n" + "Redirect /a /" + "b" * 9000, 2),
        ("RedirectMatch ^/.*[0-9] /\n" * 5000, 101),
        (ON + "RewriteCond %{HTTPS} on\n" * 5000 + "RewriteRule ^ - [F]", 2001),
        (ON.encode("utf-16"), 1),
        ("Redirect /a.html /\rRedirect /gone /\r", 1),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_or_huge_file_makes_urls_unknown_at_its_line(tmp_path, htaccess, line):
    found = answers(tmp_path, htaccess, "/a.html /gone", host="plain")
    assert found == ["a.html?", f"unknown@{line}"]


def test_the_rules_see_the_scheme_of_the_listed_url(tmp_path):
    htaccess = ON + "RewriteCond %{HTTPS} off\nRewriteRule .* https://example.uz/$0 [R=301]"
    assert answers(tmp_path, htaccess, "/a.html") == ["a.html"]
    found = answers(tmp_path, htaccess, "/a.html", mirror="http://example.uz")
    assert found == [f"301 {HOME}/a.html@3"]


def test_a_script_may_change_the_answer_for_a_page_or_an_error(tmp_path):
    htaccess = "AddHandler application/x-httpd-php .html\nErrorDocument 404 /app.php"
    found = answers(tmp_path, htaccess, "/a.html /a.html/x /gone", host="plain")
    assert found == ["a.html?", "a.html?", "unknown@2"]


@pytest.mark.parametrize(
    ("host", "more", "expected"),
    [
        ("auto", "", "a.html?"),
        ("auto", "ErrorDocument 404 https://example.uz/", "a.html?"),
        ("auto", "FallbackResource /index.html", "a.html?"),
        ("auto", "Options -MultiViews", "404"),
        ("plain", "", "404"),
    ],
)
def test_multiviews_may_be_on_unless_something_says_otherwise(tmp_path, host, more, expected):
    assert answers(tmp_path, "Redirect /old /\n" + more, "/a", host=host) == [expected]


def test_with_no_known_host_an_inner_file_decides_only_what_its_lines_do(tmp_path):
    files = {"e/": "Require all denied", "d/": "ExpiresActive On"}
    expected = ["403@e/.htaccess:1", "d/index.html or /d/", "a.html"]
    assert answers(tmp_path, files, "/e/p.html /d /a") == expected
    assert answers(tmp_path, files, "/e/p.html", host="other") == ["e/p.html"]


def test_without_pages_only_the_lines_that_need_no_file_decide(tmp_path):
    htaccess = (
        f"{ON}RewriteRule ^x$ /d/ [R=301,L]\n{NO_FILE}RewriteRule ^y/$ /y [R=301,L]\n"
        f"{NO_FILE}RewriteRule . /index.html [L]\nRedirect 301 /y /d\nRedirect 301 /z /d"
    )
    found = answers(tmp_path, htaccess, "/x /y/ /z /gone", pages=False)
    assert found == ["301 /d/@2", "-", "301 /d@10", "-"]


def test_without_pages_a_redirect_that_later_rules_may_change_is_left_open(tmp_path):
    htaccess = ON + "RewriteRule ^x /d/ [R=301]\nRewriteRule ^y /d/ [R=301]"
    assert answers(tmp_path, htaccess, "/x /y", pages=False) == ["-", "301 /d/@3"]


def test_multiviews_is_not_predicted_where_a_rule_catches_the_variant(tmp_path):
    htaccess = "Options +MultiViews\nRedirectMatch /x$ /"
    assert answers(tmp_path, htaccess, "/a/x") == ["unknown@1"]


def test_patterns_start_below_the_mirrors_base_path(tmp_path):
    htaccess = ON + "RewriteRule ^x$ a.html\nRewriteRule ^y$ /a.html\nRedirect /tea/z /"
    found = answers(tmp_path, htaccess, "/tea/x /tea/y /tea/z", mirror=HOME + "/tea/")
    assert found == ["a.html@2", "unknown", "302 /@4"]


def test_findings_stand_on_their_rules_and_fix_follows_the_redirect(project):
    htaccess = (
        ON + "RewriteRule ^(.*)index\\.html$ /$1 [R=301,L]\nRewriteRule ^old$ - [G]\n"
        "RewriteRule ^loop(.*) /loop$1x [L]\nRedirect 404 /lost\n"
    )
    files = {"public/.htaccess": htaccess, "public/d/index.html": html()}
    listed = document("/d/index.html", "/old", "/loop", "/lost")
    project.commit(files | {"public/sitemap.xml": listed}, BUILT)
    run = project.check()
    server = "a plain server (public/.htaccess) would"
    assert [(message, cause["line"]) for message, cause in run.each("message", "cause")] == [
        (f"{server} redirect this URL with 301 to {HOME}/d/", 2),
        (f"{server} answer 410 for this URL", 3),
        (f"{server} answer 500: a rule loops or leads to no valid URL", 4),
        (f"{server} answer 404: public has no page for this URL", 5),
    ]
    project.run("--fix")
    assert project.read("public/sitemap.xml").decode() == listed.replace("index.html", "")


@pytest.mark.parametrize("name", ["public/.htaccess", "public/d/.htaccess"])
def test_a_file_that_apache_refuses_is_named_though_every_page_has_its_file(project, name):
    files = {"public/d/index.html": html(), "public/sitemap.xml": document("/d/")}
    files["public/robots.txt"] = f"Sitemap: {HOME}/sitemap.xml"
    run = project.check(files | {name: ON + "RewriteRule ^a /b [R=301, L]"}, config=BUILT)
    assert run.each("rule") == []
    assert run.report["not_checked"] == [
        f"The rules in {name} were not checked, because of line 2. "
        "The file cannot be read: Apache would refuse this line."
    ]
