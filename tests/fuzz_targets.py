"""What must hold for any bytes. test_fuzz.py runs these briefly, and fuzz.py at length."""

import io
import json
import os
import re
import shutil
import subprocess
import tempfile
import tomllib
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from unittest.mock import patch
from xml.parsers import expat

from documents import DECLARATION, HOME, clip, document, element, entry, html, versions
from hosts.repository import Repository

import sitemap_guard
from sitemap_guard import url
from sitemap_guard.command.main import main
from sitemap_guard.errors import CheckError
from sitemap_guard.history.baseline import lines as baseline_file
from sitemap_guard.hosts import patterns
from sitemap_guard.hosts.checkout import Checkout
from sitemap_guard.hosts.matching import HostRules
from sitemap_guard.hosts.regex import Regex, UndecidableError
from sitemap_guard.hosts.routing import HostRequest, HostRule
from sitemap_guard.pages import markup
from sitemap_guard.pages.page import read_page
from sitemap_guard.pages.robots import Robots
from sitemap_guard.project.assignments import Table, UnreadableError, assignments
from sitemap_guard.xml import pieces
from sitemap_guard.xml.locator import located

SOUND = document(
    entry("/ru/?a=1&amp;b=2", element("lastmod", "2025-03-04T09:15:00Z"), versions("ru /ru/")),
    "<!-- R&D <url> -->",
    entry("/b/", element("priority", "0.5"), clip(title="<![CDATA[Чай & <b>]]>")),
)
FAULTY = "\n" + document(
    entry("http://example.uz/ч ай?a=1&b='2'", element("lastmod", "2025-03-04 09:15:00+0500")),
    entry("/caf&eacute;", element("changefreq", "Daily"), versions("uz_UZ /caf&eacute;")),
).replace(" xmlns:xhtml", " xmlns:x")
XML_WORDS = (
    "<|>|</|/>|&|;|&amp;|&#0;|&#x41;|&nbsp;|<!--|-->|<![CDATA[|]]>|<?|?>|'|\"|=|:|%|\r|\n|\0|ч| "
    "|<url>|</url>|<loc>|</loc>|<a:b/>| xmlns=''| xmlns:image='x'| a:b='c'|<image:image>"
    f"|<!DOCTYPE a>|{DECLARATION}|\ufeff|windows-1251"
).split("|")


@contextmanager
def saved(data, name="sitemap.xml"):
    with tempfile.TemporaryDirectory() as folder:
        os.mkdir(os.path.join(folder, ".git"))
        (path := Path(folder, name)).write_bytes(data)
        yield path


@contextmanager
def piece_size(size):
    before, pieces.SIZE = pieces.SIZE, size
    try:
        yield
    finally:
        pieces.SIZE = before


def command(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(out):
        return main([*map(str, arguments), "--format=text"]), out.getvalue()


def mending(data):
    """What expat refuses never passes, and where the text is cut makes no difference."""
    with saved(data) as path:
        report = sitemap_guard.check(path, sitemap_guard.Config())
        with piece_size(7):
            again = sitemap_guard.check(path, sitemap_guard.Config())
    if all(file.kind != "unknown" for file in report.files):
        assert [each[:5] for each in again.findings] == [each[:5] for each in report.findings]
    if not report.errors and report.files[0].kind != "feed" and not data.startswith(b"\x1f"):
        expat.ParserCreate(namespace_separator="}").Parse(data, True)


def xmllint(data):
    with saved(data) as path:
        report = sitemap_guard.check(path, sitemap_guard.Config())
        if not report.errors and report.files[0].kind != "feed":
            other = subprocess.run(
                [shutil.which("xmllint"), "--noout", "--nonet", path], capture_output=True
            )
            assert other.returncode == 0, other.stderr


def repairing(data):
    """It keeps every entry, adds no error, leaves a sound file alone, and is done in one go."""
    config = sitemap_guard.Config(primary_mirror=HOME, trailing_slash="always")
    options = ["--primary-mirror", HOME, "--trailing-slash=always"]
    with saved(data) as path, piece_size(40):
        before = sitemap_guard.check(path, config)
        assert command(path, "--diff", *options)[0] < 2
        assert path.read_bytes() == data
        assert command(path, "--fix", *options)[0] < 2
        once, after = path.read_bytes(), sitemap_guard.check(path, config)
        command(path, "--fix", *options)
        assert path.read_bytes() == once
    assert before.findings or once == data
    assert after.files[0].entries == before.files[0].entries
    errors = [each for each in after.counts if each.level == "error"]
    assert all(each.total <= before.by_rule.get(each.rule, 0) for each in errors)


def locator(data):
    """Every element is where expat says that it is."""
    text = data.decode(errors="replace").replace("\0", "").lstrip("\ufeff")
    parser, expected = expat.ParserCreate(), []
    parser.StartElementHandler = lambda *_: expected.append(
        (parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)
    )
    with suppress(expat.ExpatError):
        parser.Parse(text.partition("<!DOCTYPE")[0], True)
    chunks, places = re.findall("(?s).{1,13}", text), enumerate(expected)
    with piece_size(len(data) % 50 + 1):
        found = located(places, False, lambda: pieces.cut(chunks, pieces.Piece))
        assert [position for position, _ in found] == expected


def urls(data):
    """A key survives being sent, and no URL upsets the rules or shows a password."""
    text = data.decode(errors="replace").replace("\0", "")
    if key := url.key(text):
        assert url.key(url.from_key(key)) == key
        assert url.from_key(key).isascii()
    with saved(f"{text}\nhttps://user:hunter2@{text}".encode(), "sitemap.txt") as path:
        status, output = command(path, "--trailing-slash=never", "--max-per-rule=0")
    assert status < 2
    assert "hunter2" in text or "user:hunter2" not in output


def robots(data):
    """The fast matching agrees with RFC 9309 written out plainly."""
    lines = data.decode(errors="replace").replace("\0", "").split("|")
    Robots("\n".join(lines))
    rules = [(line[:1] == "+", re.sub(r"[\s#]", "", line[1:])[:12]) for line in lines[1:20]]
    path = url.decode("/" + lines[0][:40])
    matches = [(0, True)]
    for allows, value in rules:
        parts = [re.escape(url.decode(part)) for part in re.split(r"\*+", value.removesuffix("$"))]
        if value and re.match("(?s)" + ".*".join(parts) + r"\Z" * value.endswith("$"), path):
            matches.append((len(url.encode(value)), allows))
    text = "".join(f"\n{'Allow' if allows else 'Disallow'}: {value}" for allows, value in rules)
    [group] = Robots("User-agent: *" + text).groups.values()
    assert bool(group.forbidding([path])) != max(matches)[1]


def page(data):
    """Any body or header can be read, and neither line ends nor a BOM make a difference."""
    text = data.decode(errors="replace").replace("\r", "")
    plain = read_page(text.encode("utf-8-sig"))
    assert read_page(text.replace("\n", "\r\n").encode("utf-16")) == plain
    assert all(1 <= each.line <= text.count("\n") + 1 for each in plain.canonicals)
    read_page(data)
    for name in ("Content-Type", "Link", "Refresh", "X-Robots-Tag"):
        read_page(data, [(name, data.decode("latin-1"))])


def scanner(data):
    """Each tag is on the line that it is given, and skipping ahead loses or adds none."""
    read_page(data)
    text = data.decode(errors="replace").replace("\r", "\n")
    tags, lines = list(markup.descriptive_tags(text)), text.lower().split("\n")
    assert all(f"<{tag.name}" in lines[tag.line - 1] for tag in tags)
    with patch.multiple(markup, _CANDIDATE=re.compile("<"), _ORDINARY=re.compile("(?!)")):
        assert list(markup.descriptive_tags(text)) == tags


def baseline(data):
    """It is refused by its line, or a run can use it. Whatever is written can be read again."""
    with saved(data, "known.tsv") as path:
        known = []
        try:
            known += list(baseline_file.read(str(path)))
        except CheckError as error:
            if not re.search(r"known\.tsv:\d+: the baseline", str(error)):
                raise
        if known:
            (sitemap := path.with_name("sitemap.xml")).write_text(FAULTY, "utf-8")
            assert command(sitemap, "--baseline", path, "--update-baseline")[0] < 2
            assert command(sitemap, "--baseline", path)[0] < 2
        text = baseline_file.as_field(data.decode(errors="surrogateescape") or "/")
        known += [baseline_file.Line("a", text, 2, "file", text, value) for value in ("", text)]
        baseline_file.write(str(path), known)
        assert list(baseline_file.read(str(path))) == known


def host_rules(data):
    """The first line names a host's file. Whatever it holds, each URL gets a well-formed answer."""
    first, _, content = data.partition(b"\n")
    name = first.decode("latin-1")
    if name not in HOST_FILES:
        return
    with saved(b"", "empty") as empty:
        repository, root = Repository(empty.parent), empty.with_name("public")
        files = {name: content, "public/sitemap.xml": document(*PATHS)}
        files["public/robots.txt"] = f"Sitemap: {HOME}/sitemap.xml"
        if name.endswith(".md"):  # front matter counts on GitHub Pages alone
            files["public/CNAME"] = "example.uz"
        repository.write(files, "index.html a.html d/index.html")
        site = repository.predictor(mirror=HOME)
        for answer in (site.get(url.key(HOME + path)) for path in PATHS):
            assert (answer.status is None) == bool(answer.not_checked)
            assert bool(answer.location) == (300 <= (answer.status or 0) < 400)
            assert not answer.cause or 1 <= answer.cause.line <= content.count(b"\n") + 1
        if len(data) % 4 == 0:  # a whole run is slow
            assert command(root / "sitemap.xml", "--site-root", root, "--check-pages")[0] < 2


def htaccess(data):
    """Whatever the files hold, each URL gets a well-formed answer, and CRLF changes nothing."""
    top, _, inner = data.replace(b"\r", b"").partition(b"====")
    answers = []
    with saved(b"", "empty") as empty:
        repository = Repository(empty.parent)
        for ending in (b"\n", b"\r\n"):
            files = {"public/.htaccess": top, "public/d/.htaccess": inner}
            files = {name: text.replace(b"\n", ending) for name, text in files.items()}
            repository.write(files, "index.html a.html d/index.html")
            site = repository.predictor("plain", mirror=HOME)
            answers.append([site.get(url.key(HOME + path)) for path in [*PATHS, "/ч/b.html"]])
        if rules_alone := repository.predictor("plain", mirror=HOME, pages=False):
            assert all(rules_alone.get(url.key(HOME + path)).status != 200 for path in PATHS)
    assert answers[0] == answers[1]
    for answer in answers[0]:
        assert (answer.status is None) == bool(answer.not_checked)
        assert answer.status is None or 200 <= answer.status < 600
        assert bool(answer.location) == (300 <= (answer.status or 0) < 400)
        assert not answer.location or (answer.location.isascii() and url.is_url(answer.location))
        assert not answer.cause or 1 <= answer.cause.line <= data.count(b"\n") + 1


def host_patterns(data):
    """A path, a space and a pattern. In any syntax, we agree with `re` or decline to match."""
    path, _, source = data.decode(errors="replace").replace("\0", "").partition(" ")
    path = url.decode("/" + path)
    for translate in (patterns.splats, patterns.parameters, patterns.glob, patterns.regular):
        regex = Regex(translate(source))
        by_index = list(HostRules([HostRule(regex, None)]).matches(HostRequest(HOME, path, "")))
        with suppress(UndecidableError):
            assert (regex.match(path) is not None) == bool(by_index)
            if regex._compiled and len(path) < 20:
                assert bool(regex._compiled.regex.fullmatch(path)) == bool(by_index)


def host_settings(data):
    """JSON and TOML give what the standard library gives, and JSON's comments change nothing."""
    text = data.decode("utf-8-sig", "replace")
    commented = "/* { */" + text.replace("\n", ' // "a": /*\r\n')
    for name, parse, spellings in (
        ("a.json", json.loads, [text, commented]),
        ("a.toml", tomllib.loads, [text]),
    ):
        found = [settings_in(name, each) for each in spellings]
        with suppress(ValueError, RecursionError):
            expected = json.dumps(parse(text), default=str)
            # A NUL in a key, half a character and a huge number are not kept.
            is_kept = not re.search(r"\\u0000|\\ud|\d{20}", expected)
            if expected[0] == "{" and is_kept and is_shallow(text):
                assert found == [expected] * len(found)


def is_shallow(text):
    return sum(map(text.count, "[{.")) < 32


def settings_in(name, text):
    """As JSON; None if the file is refused."""
    with saved(text.encode(), name) as path, suppress(UnreadableError):
        folder = str(path.parent)
        table = Checkout(folder, HOME + "/", folder, [folder]).config(str(path), comments=True)
        return json.dumps(unnumbered(table), default=str)
    return None


def unnumbered(value):
    if isinstance(value, Table):
        return {key: unnumbered(each) for key, each in value.values.items()}
    return [unnumbered(each) for each in value] if isinstance(value, list) else value


def generator_config(data):
    """Any text can be read in each language, and every value stands within it."""
    text = data.decode(errors="replace")
    for name in ("a.js", "a.toml", "a.yml"):
        assert all(0 <= each.offset <= len(text) for each in assignments(name, text))


def config(data):
    """A config works, or is refused in a line that names it."""
    with saved(data, "config.yaml") as path:
        (sitemap := path.with_name("sitemap.xml")).write_text(FAULTY, "utf-8")
        status, output = command(sitemap, "--config", path)
    assert status < 2 or "config.yaml" in output or "site-root" in output


CONFIG = f"""primary-mirror: {HOME}
verified-origins: [https://пример.рф]
trailing-slash: always
site-root: .
max-drop: 20%
exclude: ["tests/**"]
rules:
  lastmod-future: off
ignore:
  - urls: ["{HOME}/old/*"]
    rules: [trailing-slash]
overrides:
  - files: "*.xml"
    check-pages: true
"""
HEAD = '<meta charset=utf-8><link rel="canonical" href="/a"><meta name=robots content="noindex">'
BODY = """<body><svg><title>a</title><![CDATA[<link b>]]><foreignObject><link c>
</foreignObject></svg><template><meta name=robots></template>
<script><!--<script></script>--></script>
<p title="<link d>"><math><mi>&amp;</mi></math><meta http-equiv=refresh content="0;url=/&#97;">"""
NEXT_REDIRECT = '<html id=__next_error__><script>"NEXT_REDIRECT;replace;/a\\u0026b;307;"</script>'
HTML_WORDS = (
    "<|>|</|/>|'|\"|=|\n|&#|&#x|<!--|-->|<![CDATA[|]]>|<script>|</script>|<meta |<link |<title>"
    "|<svg>|</svg>|<math>|<template>|</head>|<p>|<plaintext>|<noscript>|<meta charset=|gbk|\\u00"
).split("|")
KNOWN = f"""# sitemap-guard baseline, format 1
lastmod-invalid\tsitemap.xml\t2
page-noindex\t{HOME}/ч\tonline
url-fragment\t{HOME}/a#b
"""
PATHS = ["/", "/a", "/a/", "/a.html?id=1", "/d", "/d/index.html", "/ч/%2F/%00/../x"]
REDIRECTS = """/a.html id=:id /d/:id 302!
/d/* https://example.uz/:splat 301! # moved
https://example.uz/a /b 301 Country=uz
/:x/ /:x
/* /index.html 200
"""
HEADERS = "/*\n  X-Robots-Tag: noindex\nhttps://:x.uz/d/:y\n  ! X-Robots-Tag\n"
HEADERS += "/:a\n  Link: <https://example.uz/:a/>; rel=canonical, </b>; rel=preload\n"
NETLIFY = """[build]
publish = "public" # built
processing.html.pretty_urls = false
[[redirects]]
from = "/a.html"
to = '/d/:id'
status = 302
force = true
query = {id = ":id"}
[[headers]]
for = "/*"
[headers.values]
"X-Robots-Tag" = '''
noindex'''
"""
ROUTING = """"cleanUrls": true, "trailingSlash": false,
"redirects": [{"source": "/d/:x*", "destination": "/:x", "type": 302, "statusCode": 302,
  "has": [{"type": "host", "value": "(?<y>.*)"}]}, {"regex": "/a(.+)", "destination": "/:1"}],
"rewrites": [{"source": "/(.*)", "destination": "/index.html"}],
"headers": [{"source": "/a", "headers": [{"key": "X-Robots-Tag", "value": "noindex"}]}]"""
WRANGLER = """{ // a Worker
"main": "a.js", /* its files */ "assets": {"directory": "./public",
  "html_handling": "drop-trailing-slash", "run_worker_first": ["/d/*", "!/d/a",],},
"env": {"a": {"assets": {}}}}"""
HTACCESS = [
    r"""<IfModule mod_rewrite.c>
RewriteEngine On
RewriteBase /
RewriteCond %{HTTPS} !=on [OR]
RewriteCond %{THE_REQUEST} \s/+(.+?)\.html[\s?] [NC]
RewriteRule ^ "https\://%{HTTP_HOST}/%1?a" [R=301,L,QSA]
RewriteRule ^ч - [E=a:b,C,S=1]
RewriteCond %{REQUEST_FILENAME}.html -f
RewriteRule ^(.*)$ \
  $1.html [END]
</IfModule>
====
RewriteRule !^i ../%{ENV:a} [DPI]""",
    """Options +MultiViews -Indexes
Redirect 301 /a/ /d/
RedirectMatch ^/ч/(.*) https://example.uz/$1#a
ErrorDocument 404 /a.html
<Files "a*">
Header always set X-Robots-Tag "noindex"
</Files>
====
DirectoryIndex a.html /index.html
FallbackResource /a.html
Order allow,deny
Allow from all
<Limit GET>
Require all granted
</Limit>""",
]
HTACCESS_WORDS = [*" \n\"'<>", *"$1 %1 %{ ${ </ ../ R=404, [P] [G] off".split(), "<If a>\n"]
HOST_FILES = {
    "public/_redirects": REDIRECTS,
    "public/_headers": HEADERS,
    "public/CNAME": "example.uz\n",
    "public/b.md": "---\npermalink: /a/:title/\n---\n",
    "netlify.toml": NETLIFY,
    "vercel.json": f"{{{ROUTING}}}",
    "firebase.json": f'{{"hosting": [{{"public": "public", "ignore": ["**/.*"], {ROUTING}}}]}}',
    "wrangler.jsonc": WRANGLER,
    "wrangler.toml": 'pages_build_output_dir = "public"\n',
}
PATTERN_WORDS = [*"/*?+()[]{}|,!^$.%\\ч", *"** :x :x* (.*) (?: (?! (?<x> [^/] {2,9} @( %2F".split()]
SETTING_WORDS = [*"\"'{}[],:=.#\n", *r'// /* */ """ \" \u0000 \ud800 null 1e999 -1'.split()]
SCRIPT = """import a from "b"; const url = 'https://example.uz' // c
export default defineConfig({site: new URL(`/`), url, x: /['"]/, sitemap: {hostname: url}})"""
# Each target's starting points, and the words that are worth inserting.
TARGETS = {
    mending: ([SOUND, FAULTY], XML_WORDS),
    xmllint: ([SOUND], XML_WORDS),
    repairing: ([SOUND, FAULTY], XML_WORDS),
    locator: ([SOUND], XML_WORDS),
    urls: (
        [f"{HOME}/a%20b/?c#e", "http://пример.рф:80/ч", "http://1.2.3.4/", "http://[::1]/"],
        [*"%/?#:@[].ß \\", "%2F", "%25", "xn--"],
    ),
    robots: (["a/b|-/a|+/a/b$|-/*b"], [*"*$|+-/%ч", "%2F", "%D1%87", "User-agent: *"]),
    page: (
        [html(HEAD), "googlebot: unavailable_after: Fri, 25 Jun 2010 15:00:00 PST", "0;url='/a'"],
        [
            *"\"'>\n,:&",
            *"<!--|-->|<script>|</script>|<meta |<base href=|<svg>|<template>".split("|"),
        ],
    ),
    scanner: ([f"<html lang=ru><title>a</title>{HEAD}\n{BODY}", NEXT_REDIRECT], HTML_WORDS),
    baseline: (
        [KNOWN],
        [*"\t\n\r \0\ufeff\x85\\", "\tonline", "\t1\tpages\t.", "\t999999999", "=======", "://"],
    ),
    host_rules: (
        [f"{name}\n{content}" for name, content in HOST_FILES.items()],
        [*PATTERN_WORDS, *SETTING_WORDS, " 200", " 404!", "https://", "../"],
    ),
    htaccess: (HTACCESS, [*PATTERN_WORDS, *HTACCESS_WORDS]),
    host_patterns: (
        ["a/b.c /:x/*", "a/b /:x(a|b)/:y*{/}?", "a/b.js /**/*.@(js|{c,d})", r"a1 ^/(?<x>\w)\d+$"],
        PATTERN_WORDS,
    ),
    host_settings: ([NETLIFY, WRANGLER, HOST_FILES["vercel.json"]], SETTING_WORDS),
    generator_config: (
        [SCRIPT, NETLIFY, CONFIG],
        [*SETTING_WORDS, *"`()/;", "const ", "return ", "!!", "&a ", "*a", "%YAML "],
    ),
    config: ([CONFIG], [*"*&[]{}:-#'\"\t\n", "!!binary ", "? ", "<<: ", "&a ", "*a", "---\n"]),
}
