"""A listed URL's origin, spelling and parts, and its like in the same list."""

import pytest
from documents import (
    BUILT,
    HOME,
    MIRRORED,
    ROOTED,
    clip,
    document,
    element,
    entry,
    html,
    index,
    versions,
)

from examples import messages_of
from sitemap_guard.rules.catalog import CHAPTERS


def listing(*urls):
    return document(*(element("url", element("loc", each)) for each in urls))


@pytest.mark.parametrize(
    "address",
    [
        HOME,
        f"{HOME}?page=2",
        "HTTPS://Example.UZ:443/a",
        f"{HOME}/%d1%87%E9",
        f"{HOME}/a[1]|b?c={{d}}`\\",
        f"{HOME}/100%25/",
        f"{HOME}/go?to=https://example.uz/a//b",
        f"{HOME}/errors/404/",
        f"{HOME}/.well-known/a..b",
        f"{HOME}/?session=spring&amp;sid=4",
        "https://8.8.8.8/",
        "https://my_blog.example.uz./",
    ],
)
def test_sound_urls(project, address):
    assert project.check(listing(address)).findings == []


@pytest.mark.parametrize(
    ("address", "rule", "suggestion"),
    [
        ("/a b", "url-not-absolute", None),
        ("undefined/a", "url-not-absolute", None),
        ("example.uz/ч", "url-not-absolute", f"{HOME}/%D1%87"),
        ("//example.uz/a", "url-not-absolute", f"{HOME}/a"),
        ("https:/example.uz/a", "url-not-absolute", f"{HOME}/a"),
        ("localhost:4000/a", "url-not-absolute", None),
        ("mailto:tea", "url-malformed", None),
        ("ftp://example.uz/a", "url-malformed", None),
        ("https:///a", "url-malformed", None),
        ("https://undefined/a", "url-malformed", None),
        ("https://exa mple.uz/", "url-malformed", None),
        ("https://example.uz:99999/", "url-malformed", None),
        ("https://0./", "url-malformed", None),
        ("https://127.0.0.1./", "url-local-host", None),
        ("https://300.1.1.1/", "url-malformed", None),
        (f"https://{HOME}/a", "url-malformed", f"{HOME}/a"),
        (f"{HOME}/{HOME}/a", "url-malformed", f"{HOME}/a"),
        (f"{HOME}/shop/{HOME}/shop/a", "url-malformed", f"{HOME}/shop/a"),
        ("http://192.168.0.4/a b", "url-local-host", None),
        ("http://[::1]:8000/", "url-local-host", None),
        ("http://0.0.0.0:4000/", "url-local-host", None),
        ("https://shop.test/", "url-local-host", None),
        (f"{HOME}/100%/?q=a b", "url-unencoded", f"{HOME}/100%25/?q=a%20b"),
        (f"{HOME}/a{{b", "url-unencoded", None),
        (f"{HOME}/a\tb", "url-unencoded", None),
        (f"{HOME}/a\u200b", "url-unencoded", None),
        (f"{HOME}/a\u00a0", "url-unencoded", None),
        (f"{HOME}/a%3fb%3D1%26c=2", "url-suspect", f"{HOME}/a?b=1&c=2"),
        (f"{HOME}/?a&amp;amp%3Bamp%3bb=2", "url-suspect", f"{HOME}/?a&b=2"),
        (f"{HOME}/a\nb", "url-unencoded", None),
        ("https://faß.de/", "url-unicode-host", None),
        ("https://ΟΔΟΣ.gr/", "url-unicode-host", "https://xn--pxavbq.gr/"),
        ("https://ПРИМЕР.рф/", "url-unicode-host", "https://xn--e1afmkfd.xn--p1ai/"),
        (f"{HOME}/?a&amp;amp;b", "url-double-encoded", f"{HOME}/?a&b"),
        (f"{HOME}/%25D1%2587", "url-double-encoded", f"{HOME}/%D1%87"),
        (f"{HOME}/a#ч", "url-fragment", f"{HOME}/a"),
        (f"{HOME}/?a=1&amp;UTM_source=x", "url-tracking-parameter", f"{HOME}/?a=1"),
        *(
            (f"{HOME}/?{parameter}", "url-tracking-parameter", f"{HOME}/")
            for parameter in ("gclid=1", "yclid=1", "fbclid=1", "PHPSESSID=1", "sid=" + "0a" * 16)
        ),
        (f"{HOME}/a;jsessionid=1", "url-tracking-parameter", f"{HOME}/a"),
        (f"{HOME}/a/../b//c/", "url-odd-path", f"{HOME}/b/c/"),
        (f"{HOME}/404/", "url-error-page", None),
        ("https://blog.example.org/", "url-placeholder-host", None),
    ],
)
def test_one_finding_with_the_right_value(project, address, rule, suggestion):
    assert project.check(listing(address)).each("rule", "suggestion") == [(rule, suggestion)]


@pytest.mark.parametrize(
    ("address", "words", "suggestion", "repairable"),
    [
        ("http://example.uz/a b", "uses http for https", f"{HOME}/a%20b", True),
        ("https://www.example.uz/a", "has www", f"{HOME}/a", True),
        ("https://example.uz:8443/a", "has another port", None, False),
        ("http://localhost:1313/a", "is on a local host", f"{HOME}/a", False),
        ("https://main--tea.netlify.app/a", "is on another host", f"{HOME}/a", False),
        ("https://uz/a", "is on a parent domain", None, False),
        ("https://example.kz/a", "is on another host", None, False),
    ],
)
def test_a_mismatch_says_which(project, address, words, suggestion, repairable):
    run = project.check(listing(address), config=MIRRORED)
    assert run.each("rule", "message", "suggestion", "repairable") == [
        ("mirror-mismatch", f"URL {words}; the site is {HOME}", suggestion, repairable)
    ]


def test_a_rule_that_is_off_hides_no_other(project):
    content = listing("http://example.uz/a b", "/c#d")
    off = ["--rule=mirror-mismatch=off", "--rule=url-not-absolute=off"]
    assert project.check(content, *off, config=MIRRORED).findings == [
        "3 url-unencoded",
        "4 url-fragment",
    ]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (HOME, f"{HOME}/", ["4 url-duplicate"]),
        ("/a/", "/a", ["4 url-duplicate"]),
        ("/a/?b", "/a?b", ["4 url-duplicate"]),
        ("/~a", "/%7ea", ["4 url-duplicate"]),
        ("/%D1%87", "/ч", ["4 url-duplicate", "4 url-unencoded"]),
        ("/a/", "/a/index.html", ["4 url-duplicate"]),
        ("/a/index.htm", "/a", ["4 url-duplicate"]),
        ("/index.php?a", "/?a", ["4 url-duplicate"]),
        ("/index.php?a", "/?b", []),
        ("/a", "/aindex.html", []),
        ("/?a=/index.html", "/?a=", []),
        ("/a%2Fb", "/a/b", []),
        ("/a", "/A", []),
        ("/?a=/", "/?a=", []),
        ("/c?a=/?b", "/c?a=?b", []),
    ],
)
def test_what_counts_as_the_same_url(project, first, second, expected):
    assert project.check(document(first, second)).findings == expected


def test_the_commonest_origin_wins_wherever_it_stands(project):
    late = [f"/p{n}" for n in range(4000)]
    run = project.check(document("http://example.uz/a", *late))
    assert run.each("rule", "line", "suggestion") == [("mirror-mixed", 3, f"{HOME}/a")]


def test_a_url_with_invalid_bytes_still_counts_for_its_origin(project):
    spoiled = [f"/ч{n}" for n in range(4000)]
    content = document(*spoiled, "http://example.uz/a").encode("cp1251")
    run = project.check(content, "--rule=url-unencoded=off")
    assert run.findings == ["3 encoding-not-utf8", "4003 mirror-mixed"]


def test_media_may_be_anywhere_but_on_a_local_host(project):
    hosts = ["https://cdn.example.kz", f"{HOME}/resize/{HOME}", "http://localhost"]
    images = (element("image:image", element("image:loc", f"{host}/a.jpg")) for host in hosts)
    content = document(*(entry(f"/{n}", image) for n, image in enumerate(images)))
    assert project.check(content, config=MIRRORED).findings == ["5 url-local-host"]


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("always", [f"{HOME}/shop/v3.1.0/?a", f"{HOME}/shop/st.-petersburg/"]),
        ("never", [f"{HOME}/shop/tea"]),
    ],
)
def test_trailing_slash(project, style, expected):
    paths = ["/shop", "/shop/v3.1.0?a", "/shop/st.-petersburg", "/shop/tea/", "/shop/menu.PDF"]
    config = f"primary-mirror: {HOME}/shop/\ntrailing-slash: {style}"
    assert project.check(document(*paths), config=config).each("suggestion") == expected


def test_an_index_has_no_slash_style(project):
    assert project.check(index("/maps/posts"), "--trailing-slash=always").findings == []


@pytest.mark.parametrize(
    "login",
    [
        "user:hunter2",
        "hunter2",
        "user:hunter2/x",
        "a@b:hunter2",
        "a:b hunter2",
        "a@b:hunter2/c",
        "a:b&lt;hunter2",
        "hunter2" * 99,
    ],
)
@pytest.mark.parametrize("style", ["text", "json", "github", "sarif"])
def test_a_password_is_never_printed(project, login, style):
    project.write(document(entry(f"https://{login}@example.uz/a", element("priority", "0,5"))))
    run = project.run(f"--format={style}", "--diff")
    assert "url-malformed" in run.out
    assert "hunter2" not in run.out + run.err


def test_slash_styles_are_weighed_over_the_children(project):
    files = {"sitemap.xml": index("/a.xml", "/b.xml"), "a.xml": document("/blog/a", "/blog/b")}
    assert project.check(files | {"b.xml": document("/", "/blog/", "/c/")}).findings == [
        "b.xml:5 trailing-slash-mixed"
    ]


IDN = "https://xn--80as4b.xn--p1ai"


@pytest.mark.parametrize(
    ("mirror", "address", "rule", "suggestion"),
    [
        (HOME, f"{HOME}Tea.html", "url-malformed", f"{HOME}/Tea.html"),
        (HOME, "http://www.example.uzru/tea/?a", "url-malformed", f"{HOME}/ru/tea/?a"),
        (HOME, f"{HOME}ч a/", "url-malformed", f"{HOME}/%D1%87%20a/"),
        (HOME, f"{HOME}2024/tea/", "url-malformed", f"{HOME}/2024/tea/"),
        (f"{HOME}:8443", f"{HOME}:8443tea/", "url-malformed", f"{HOME}:8443/tea/"),
        (HOME, f"{HOME}{HOME}/a", "url-malformed", f"{HOME}/a"),
        ("https://чай.рф", "https://Чай.рфtea.html", "url-malformed", f"{IDN}/tea.html"),
        (IDN, "https://www.чай.рфч/a", "url-malformed", f"{IDN}/%D1%87/a"),
        (IDN, "https://чай.%D1%80%D1%84tea/", "url-malformed", f"{IDN}/tea/"),
        ("https://чай.рф", f"{IDN}ч/", "url-malformed", f"{IDN}/%D1%87/"),
        ("https://чай.co", "https://чай.com/", "mirror-mismatch", None),
        ("https://xn--9.uz", "https://чай.uz/", "mirror-mismatch", None),
        (HOME, f"{HOME}.kz/", "mirror-mismatch", None),
        (f"{HOME}:800", f"{HOME}:8000/", "mirror-mismatch", None),
        ("https://tea.co", "https://tea.com/", "mirror-mismatch", None),
    ],
)
def test_a_host_that_runs_into_its_path(project, mirror, address, rule, suggestion):
    run = project.check(listing(address), f"--primary-mirror={mirror}")
    assert run.each("rule", "suggestion") == [(rule, suggestion)]


def image(address):
    return element("image:image", element("image:loc", address))


@pytest.mark.parametrize(
    ("media", "expected"),
    [
        (image(f"{HOME}-static.example.kz/a.jpg"), []),
        (image(f"{HOME}img/a.jpg"), ["3 url-malformed"]),
        (image(f"{HOME}a.jpg"), ["3 url-malformed"]),
        (image("ftp://example.uz/a.jpg"), ["3 url-malformed"]),
        (clip(content_loc="ftp://example.uz/a.mp4"), []),
        (clip(content_loc="ftp://example.uz/a b.mp4"), ["3 url-unencoded"]),
        (clip(content_loc="ftp://me:secret@example.uz/a.mp4"), ["3 url-malformed"]),
        (clip(content_loc="rtsp://example.uz/a.mp4"), ["3 url-malformed"]),
    ],
)
def test_the_origin_of_media(project, media, expected):
    assert project.check(document(entry("/", media)), config=MIRRORED).findings == expected


PREVIEWS = """deploy-preview-12--tea.netlify.app main--tea-shop.netlify.app 0a1b2c3d.tea.pages.dev
    menu.tea.pages.dev 0a1b2c3d-tea.me.workers.dev tea-k3j9x2m1q-team.vercel.app
    tea--pr12-a1b2c3d4.web.app tea-git-new-menu-team.vercel.app tea-abc123xyz-team.vercel.app
    1234abcd-tea.me.workers.dev""".split()
POSSIBLE_PREVIEWS = """tea-git-for-all.vercel.app learn-git-the-hard-way.vercel.app
    my-html5game-app.vercel.app my-b2b4teams-app.vercel.app 20240501-tea.me.workers.dev
    cafe2024-menu.me.workers.dev""".split()
STOCK_NAMES = """example.com www.yoursite.com your-domain.netlify.app username.github.io tea.example
    your-github-username.github.io yourname.gitlab.io domain.tld my-website-link.com
    your-domain-here.com example.docsy.dev example.co.uk example.netlify.app project.github.io
    org.gitlab.io""".split()
REAL_HOSTS = """tea.netlify.app xn--80a1acny.netlify.app tea.pages.dev tea-shop.me.workers.dev
    my-portfolio-site.vercel.app my-project01-site.vercel.app my-web3store-app.vercel.app
    tea-123456789-shop.vercel.app git-tea-shop.vercel.app tea-shop.web.app a--b.example.uz
    counterexample.com yourtea.com superuser.github.io username.uz my-tea-link.com
    www.example.uz tea-example.docsy.dev tea-project.github.io""".split()


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        *((host, ["3 url-preview-host", "4 url-preview-host"]) for host in PREVIEWS),
        *((host, ["3 url-may-be-preview"]) for host in POSSIBLE_PREVIEWS),
        *((host, ["3 url-placeholder-host"]) for host in STOCK_NAMES),
        *((host, []) for host in REAL_HOSTS),
    ],
)
def test_a_host_that_is_not_the_site_s_unless_it_is_the_mirror(project, host, expected):
    content = listing(f"https://{host}/a/", f"https://{host}/b/")
    assert project.check(content).findings == expected
    assert project.check(content, f"--primary-mirror=https://{host}").findings == []


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "\ufeff{}\r\n",
        "# Ours\n\n {} \nother.uz\n",
        "https://{}/",
        "HTTP://{}",
        "{}.",
        "{} # ours",
        "{}\r",
    ],
)
def test_cname_as_people_write_it(project, form):
    files = {"sitemap.xml": document("/a/", "/b/"), "CNAME": form.format("Example.UZ")}
    assert project.check(files).findings == []
    assert project.check({"CNAME": form.format("Tea.UZ")}).each("line", "message") == [
        (3, "CNAME names tea.uz, but the sitemap's URLs are on example.uz")
    ]


@pytest.mark.parametrize("content", ["", "# tea.uz", "none", "tea.uz".encode("utf-16")])
def test_a_cname_with_no_host_disputes_nothing_and_says_so(project, content):
    run = project.check({"sitemap.xml": document("/"), "CNAME": content})
    assert run.findings == []
    assert run.report["not_checked"][1] == (
        "CNAME was not checked, because its first line is not a host name in UTF-8."
    )


def test_cname_disputes_once_a_site_and_not_on_top_of_a_mismatch(project):
    files = {"public/sitemap.xml": index("/a.xml"), "public/a.xml": document("/")}
    run = project.check(files | {"public/CNAME": "tea.uz"}, config=ROOTED)
    assert run.findings == ["public/sitemap.xml:3 mirror-disputed"]
    run = project.run("--format=json", "--primary-mirror=https://tea.uz")
    assert set(run.each("rule")) == {"mirror-mismatch"}


TEMPLATES = """/blog/[slug] /%5b...path%5d/ /[[...path]]/ /&lt;int:pk&gt;/ /p/%3Cname%3E /{name}/a
    /a-{{.Slug}} /?id=%7B%7B%20id%20%7D%7D /${id}.html /%24%7Bid%7D /%postname%/ /%category%/a
    /%25postname%25/ /#SECTION_CODE#/ /%23ELEMENT_ID%23/ /%5Bobject%20Object%5D /?a=[object+Object]
    {{site.url}}/a https://${HOST}/a http://localhost/[slug]//?utm_source=a""".split()
SUSPECTS = """/blog/:slug /%3Aslug/a /(shop)/tea /%28shop%29 /undefined /a/null/?b /None/ /p/NaN
    /a/mailto:tea /tel:+998 /tel%3A%2B998 /users/%7Bid%7D""".split()
ODD_PAGES = """/wiki/Category:Tea /wiki/Tea_(meal) /?f[color]=red /?to=/[a]/null /[2024]/ /[a]b
    /undefined-behaviour /nullable /none /wiki/%25PATH%25 /?q=%25tea%25 /?q=%23NBA%23 /caf%C3%A9s%20
    /?q={%22a%22:{%22b%22:1}} /wiki/Why%3F /hotel:5 /tel:aviv /?amp=1 /%7B%7B%7D%7D""".split()


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        *((target, [("url-template", False)]) for target in TEMPLATES),
        *((target, [("url-suspect", False)]) for target in SUSPECTS),
        *((target, []) for target in ODD_PAGES),
    ],
)
def test_what_a_program_left_behind(project, target, expected):
    assert project.check(document(target)).each("rule", "repairable") == expected


def test_a_template_in_an_image_or_an_alternate(project):
    links = versions("ru /", "uz /[lang]/")
    content = document(entry("/", links), entry("/a/", image(f"{HOME}/${{id}}.jpg")))
    assert project.check(content).findings == ["3 url-template", "4 url-template"]


def test_the_built_site_tells_a_manual_s_page_from_a_template(project):
    listed = ["/users/%7Bid%7D/", "/api/[id]/", "/teams/%7Bid%7D/", "/{name}", "/%7B%7Ba%7D%7D/"]
    folders = ["users/{id}", "api/[id]", "{{a}}"]
    files = {f"public/{folder}/index.html": html() for folder in folders}
    run = project.check(files | {"public/sitemap.xml": document(*listed)}, config=BUILT)
    assert run.each("line", "rule") == [(line, "url-template") for line in (5, 6, 7)]


@pytest.mark.parametrize("mirror", [MIRRORED, ""])
def test_a_rewrite_serves_such_a_page_but_an_app_s_shell_does_not(project, mirror):
    rules = "/api/* /api.html 200\n/proxied/* https://example.kz/:splat 200\n/* /index.html 200"
    listed = ["/api/[id]", "/api/%7Bid%7D", "/blog/[id]", "/proxied/[id]", "/proxied/%7Bid%7D"]
    files = {"_redirects": rules, "api.html": html(), "index.html": html()}
    config = f"{mirror}site-root: .\ncheck-pages: true\nhost: netlify"
    run = project.check(files | {"sitemap.xml": document(*listed)}, config=config)
    assert run.findings == ["5 url-template", "6 url-template", "7 url-suspect"]


@pytest.mark.parametrize("config", ["", "site-root: .\ncheck-pages: true"])
def test_the_live_site_tells_a_manual_s_page_from_a_template(project, server, config):
    server.routes = dict.fromkeys(["/api/[id]", "/users/%7Bid%7D", "/%7B%7Ba%7D%7D"], html())
    listed = [server.url + path for path in [*server.routes, "/blog/[slug]"]]
    content = document(entry(listed[0], versions(f"en {listed[0]}")), *listed[1:])
    run = project.check(content, "--online", f"--primary-mirror={server.url}", config=config)
    assert run.findings == ["5 url-template", "6 url-template"]


NOT_PAGES = """/site.CSS?v=2 /f/a.woff2 /a.js.map /site.webmanifest /manifest.json /robots.txt
    /icons/manifest.json /sitemap.xml /ru/post-sitemap2.xml.gz /google0123456789abcdef.html
    /google0123456789abcdef /yandex_0123456789abcdef.html /BingSiteAuth.xml /200.html
    /baidu_verify_code-a1.html /offline-plugin-app-shell-fallback/ /_next/static/a/b.js""".split()
ERROR_PAGES = (
    "/404 /500/ /404.php /500.html /404/index.html /ru/404.html /pt-BR/404/ /kz/404".split()
)
PAGES = """/tags/node.js /node.js /tags/normalize.css /animate.css/ /menu.pdf /feed.xml /llms.txt
    /sitemap.html /seo/robots.txt /docs/manifest.json /google-ads.html /status/200.html /world.map
    /p/404.html /pr/404 /4040 /500-teas /ru/p/500""".split()


@pytest.mark.parametrize("base", ["", "/shop"])
def test_what_is_no_page(project, base):
    expected = {path: ["url-not-page"] for path in NOT_PAGES} | {path: [] for path in PAGES}
    expected |= {path: ["url-error-page"] for path in ERROR_PAGES}
    mirror = f"--primary-mirror={HOME}{base}/"
    found = {path: project.check(document(base + path), mirror).each("rule") for path in expected}
    assert found == expected


def test_a_project_on_github_pages_has_its_own_error_page(project):
    content = listing(
        "https://tea.github.io/shop/404.html", "https://tea.github.io/shop/p/404.html"
    )
    assert project.check(content).findings == ["3 url-error-page"]


@pytest.mark.parametrize("config", ["", "site-root: public", f"primary-mirror: {HOME}/shop/"])
@pytest.mark.parametrize(
    ("listed", "file", "expected"),
    [
        ("a b c/", "c/index.html", []),
        ("a/ b/ c", "c.html", []),
        ("a/ b/ c", "c/index.html", [f"{HOME}/shop/c/"]),
        ("a b c/", "c.html", [f"{HOME}/shop/c"]),
    ],
)
def test_slash_advice_follows_the_built_pages(project, config, listed, file, expected):
    content = document(*(f"/shop/{path}" for path in listed.split()))
    files = {"public/sitemap.xml": content, f"public/{file}": html(), "public/a/index.html": html()}
    assert project.check(files, config=config).each("suggestion") == expected


def test_no_slash_advice_for_a_page_that_is_missing_in_both_forms(project):
    files = {f"public/{name}/index.html": html() for name in "ab"}
    run = project.check(files | {"public/sitemap.xml": document("/a/", "/b/", "/c")}, config=BUILT)
    assert run.each("line", "rule") == [(5, "page-missing")]


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("github-pages", ["3 page-redirect", "4 page-redirect"]),
        ("auto", ["3 page-may-redirect", "4 page-may-redirect"]),
        ("vercel", ["5 trailing-slash-mixed"]),
    ],
)
def test_slash_advice_follows_the_host(project, host, expected):
    files = {f"public/{name}/index.html": html() for name in "abc"}
    files["public/sitemap.xml"] = document("/a", "/b", "/c/")
    run = project.check(files, config=f"{BUILT}host: {host}")
    assert run.findings == [f"public/sitemap.xml:{each}" for each in expected]


MESSAGES = {
    "url-malformed": ["URL has its origin twice"],
    "url-not-absolute": ["URL must be absolute, with https:// and a host"],
    "mirror-mismatch": ["URL uses http for https and has www; the site is https://example.uz"],
    "url-local-host": ["URL points at a local or private host, which crawlers cannot reach"],
    "mirror-mixed": ["URL uses http for https; the site is https://example.uz"],
    "url-placeholder-host": ["example.com is a sample host, not a real site's"],
    "url-unencoded": ["URL holds characters that must be percent-encoded"],
    "url-unicode-host": ["URL's host should be in Punycode"],
    "trailing-slash": ["URL must end in a slash (trailing-slash: always)"],
    "url-double-encoded": ["URL was escaped twice"],
    "url-too-long": ["URL has 2,071 characters; the limit is 2,047"],
    "url-long-for-yandex": ["URL has over 1,024 characters, which is too long for Yandex"],
    "url-fragment": ["URL has a #fragment, which crawlers drop"],
    "url-tracking-parameter": ["URL has a tracking parameter or a session id"],
    "url-odd-path": ["URL's path holds //, /./ or /../"],
    "url-error-page": ["This is the error page; leave it out of the sitemap"],
    "url-preview-host": [
        "deploy-preview-12--tea.netlify.app is the host of one deployment or branch, not the site's"
    ],
    "url-may-be-preview": [
        "learn-git-with-me.vercel.app looks like the host of one deployment or branch"
    ],
    "mirror-disputed": ["CNAME names example.uz, but the sitemap's URLs are on www.example.uz"],
    "url-template": ["URL holds [slug] where a value should have been filled in"],
    "url-suspect": ['URL has the segment "undefined", which is probably left by a program'],
    "url-not-page": ["This is a style sheet, not a page"],
    "url-duplicate": [
        "URL is listed earlier in this file, with or without a final slash or index.html"
    ],
    "trailing-slash-mixed": ["URL lacks a final slash, unlike 2 of 3 comparable pages"],
}


@pytest.mark.parametrize("rule", CHAPTERS["URLs"], ids=lambda rule: rule.id)
def test_the_message_of_each_bad_example(project, server, rule):
    assert messages_of(project, server, rule) == MESSAGES[rule.id]


def test_a_repository_about_git_may_have_it_in_its_host(project):
    project.git("init", "--quiet", "tea-git-graph-viewer")
    content = document("https://tea-git-graph-viewer.vercel.app/")
    run = project.check({"tea-git-graph-viewer/sitemap.xml": content})
    assert run.each("rule") == ["url-may-be-preview"]


@pytest.mark.parametrize(
    ("config", "status", "findings"),
    [
        ("", 1, ["3 url-placeholder-host"]),
        ("primary-mirror: https://yourdomain.com", 0, []),
        ("verified-origins: [https://yourdomain.com]", 0, []),
    ],
)
def test_a_sample_host_fails_unless_it_is_confirmed(project, config, status, findings):
    content = document("https://yourdomain.com/", "https://yourdomain.com/a/")
    run = project.check(content, config=config)
    assert (run.status, run.findings) == (status, findings)


@pytest.mark.parametrize("host", ["index.html", "TEA.HTM", "a.b.php:8080", "sitemap.xml"])
def test_a_files_name_is_no_host(project, host):
    assert project.check(listing(f"http://{host}/a")).each("rule") == ["url-malformed"]


@pytest.mark.parametrize("host", ["tea.md", "tea.zip", "html.uz", "index.php.net"])
def test_a_domain_may_look_like_a_files_name(project, host):
    assert project.check(listing(f"https://{host}/a")).findings == []
