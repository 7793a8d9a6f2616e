"""Builders and helpers for the tests of `--sync`."""

import gzip
import os
import re
from pathlib import Path

from documents import BUILT, HOME, document, html

SITEMAP = "public/sitemap.xml"
NETLIFY = BUILT + "host: netlify\n"
HIDDEN = html('<meta name="robots" content="noindex">')


def canonical(target):
    return html(f'<link rel="canonical" href="{target}">')


def linking(*hrefs):
    return html().replace("<p>", "".join(f'<a href="{href}">Tea</a>' for href in hrefs))


def robots(rules, agent="*"):
    return f"User-agent: {agent}\n{rules}\nSitemap: {HOME}/sitemap.xml\n"


def site(listed, pages="/", files=None):
    """`listed` is a sitemap's text or its paths. In `files`, a folder's path names its page."""
    sitemap = listed if listed.startswith("<") else document(*listed.split())
    named = {"sitemap.xml": sitemap} if listed else {}
    named |= dict.fromkeys(pages.split(), html()) | (files or {})
    return {
        "public/" + re.sub("/$", "/index.html", name).lstrip("/"): content
        for name, content in named.items()
    }


def paths(count, name="p"):
    return " ".join(f"/{name}{number}/" for number in range(count))


def text_of(name=SITEMAP):
    data = Path(name).read_bytes()
    return (gzip.decompress(data) if name.endswith(".gz") else data).decode()


def locs(name=SITEMAP):
    return " ".join(re.findall("<loc>(.*?)</loc>", text_of(name))).replace(HOME, "")


def snapshot():
    """Every file's bytes, but for git's own."""
    files = (x for x in Path().rglob("*") if x.is_file() and x.parts[0] != ".git")
    return {each.as_posix(): each.read_bytes() for each in files}


def steps(run):
    """Like "replaced /old/ /new/ page-redirect". A step on a whole file has its name."""
    rows = (
        (x["action"], x["url"] or os.path.basename(x["path"]), x["new_url"], x["rule"])
        for x in run.report["sync"]
    )
    return [" ".join(filter(None, row)).replace(HOME + "/", "/") for row in rows]


def reasons(run):
    return sorted({each["reason"] for each in run.report["sync"] if each["reason"]})


def sync(project, files, *options, config=BUILT):
    """Also see that `--diff` foretells the run, and that a second run changes nothing."""
    project.write(files, config)
    before = snapshot()
    shown = project.check({}, "--sync", "--diff", *options)
    assert snapshot() == before
    run = project.check({}, "--sync", *options)
    after = snapshot()
    assert steps(shown) == steps(run)
    assert project.check({}, "--sync", *options).findings == run.findings
    assert snapshot() == after
    return run
