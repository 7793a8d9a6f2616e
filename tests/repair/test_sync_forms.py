"""Each change of `--sync`, in each form that an XML sitemap can take."""

import gzip
import re
from pathlib import Path

import pytest
from documents import HOME, ROOTED, document, element, entry, versions
from syncing import NETLIFY, linking, paths, site, sync

from sitemap_guard import limits


def prefixed(text):
    return re.sub(r"<(/?)(\w+)(?=[ >])", r"<\1s:\2", text).replace("xmlns=", "xmlns:s=")


def commented(text):
    prolog = '?>\n<?xml-stylesheet href="a.xsl"?>\n<!-- <urlset><url></url></urlset> -->'
    return text.replace("?>", prolog) + "<!-- <url><loc>/a/</loc></url></urlset> -->\n"


# Each form is a file's name, and a function that makes its bytes of the usual text.
FORMS = {
    "gzip": ("sitemap.xml.gz", str.encode),
    "CRLF": ("sitemap.xml", lambda text: text.replace("\n", "\r\n").encode()),
    "CR": ("sitemap.xml", lambda text: text.replace("\n", "\r").encode()),
    "byte order mark": ("sitemap.xml", lambda text: text.encode("utf-8-sig")),
    "UTF-16": ("sitemap.xml", lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16")),
    "Windows-1251": (
        "sitemap.xml",
        lambda text: text.replace('UTF-8"?>', 'windows-1251"?><!-- чай -->').encode("cp1251"),
    ),
    "one line": ("sitemap.xml", lambda text: text.replace("\n", "").encode()),
    "prefixed": ("sitemap.xml", lambda text: prefixed(text).encode()),
    "comments": ("sitemap.xml", lambda text: commented(text).encode()),
}
each_form = pytest.mark.parametrize(("name", "written"), FORMS.values(), ids=FORMS)
KEEPS_ENCODING = "rules: {encoding-not-utf8: off}\n"


def stored(name, data):
    return {f"public/{name}": gzip.compress(data) if name.endswith(".gz") else data}


def read(name):
    data = Path("public", name).read_bytes()
    return gzip.decompress(data) if name.endswith(".gz") else data


def faulty_site():
    links = versions("ru /", "uz /old/", "en /en/")
    dated = entry("/tea/", element("lastmod", "2026-03-01T10:00:00"))
    text = document(entry("/", links), entry("/en/", links), entry("/old/", links), dated, "/tea/")
    files = {"/": linking("/new/"), "_redirects": "/old/ /uz/ 301"}
    return text, site("", "/uz/ /tea/ /new/", files)


def synced_text():
    links = versions("ru /", "uz /uz/")
    dated = entry("/tea/", element("lastmod", "2026-03-01"))
    return document(entry("/", links), entry("/uz/", links), dated, "/new/")


@each_form
def test_entries_go_move_and_come(project, name, written):
    text, files = faulty_site()
    run = sync(project, files | stored(name, written(text)), config=NETLIFY + KEEPS_ENCODING)
    assert (read(name), run.status) == (written(synced_text()), 0)


def test_another_encoding_becomes_utf_8_in_the_same_run(project):
    (text, files), (name, written) = faulty_site(), FORMS["UTF-16"]
    run = sync(project, files | stored(name, written(text)), config=NETLIFY)
    assert (read(name).decode(), run.findings) == (synced_text(), [])


@each_form
def test_each_part_of_a_split_file_has_its_form(project, monkeypatch, name, written):
    monkeypatch.setattr(limits, "SITEMAP_ENTRIES", 3)
    listed = paths(5).split()
    run = sync(project, stored(name, written(document(*listed))), config=ROOTED + KEEPS_ENCODING)
    first, second = (name.replace("sitemap", f"sitemap-{number}") for number in (1, 2))
    assert re.findall("<loc>(.*?)<", read(name).decode()) == [f"{HOME}/{first}", f"{HOME}/{second}"]
    assert (read(second), run.status) == (written(document(*listed[3:])), 0)
    entries = {Path(each["path"]).name: each["entries"] for each in run.report["files"]}
    assert entries == {name: 2, first: 3, second: 2}
