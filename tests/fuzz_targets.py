"""What must hold for any bytes. test_fuzz.py runs these briefly, and fuzz.py at length."""

import io
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from xml.parsers import expat

from documents import DECLARATION, HOME, clip, document, element, entry, html, versions

import sitemap_guard
from sitemap_guard import url
from sitemap_guard.command.main import main
from sitemap_guard.reading import pieces
from sitemap_guard.reading.locator import located
from sitemap_guard.reading.page import read_page
from sitemap_guard.reading.robots import Robots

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
    """It keeps every entry, adds no finding, leaves a sound file alone, and is done in one go."""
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
    assert all(count <= before.by_rule.get(rule, 0) for rule, count in after.by_rule.items())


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
    config: ([CONFIG], [*"*&[]{}:-#'\"\t\n", "!!binary ", "? ", "<<: ", "&a ", "*a", "---\n"]),
}
