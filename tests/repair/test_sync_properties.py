"""What must hold for `--sync` on any site. Each site is generated from a seed.

Set SITEMAP_SCHEMAS to a folder with the protocol's sitemap.xsd, siteindex.xsd or both, and xmllint
validates the results against those too. SYNC_SEEDS sets the number of sites.
"""

import os
import re
import shutil
import subprocess
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest
from documents import HOME, document, element, entry, index, packed, versions
from syncing import HIDDEN, NETLIFY, canonical, linking, robots, site, snapshot, text_of
from test_moves import Killed, kill_at

from sitemap_guard import limits

SEEDS = range(int(os.environ.get("SYNC_SEEDS", 30)))
FAULTS = "missing hidden blocked moved copy temporary local http".split()


class Generated(NamedTuple):
    files: dict
    sound: set  # the listed URLs that have a sound page
    allowed: set  # the URLs that may be listed afterwards
    untouched: list  # the markup of the entries that need no change


def generate(seed):
    random = Random(seed)
    pages = ["/", *(f"/{random.choice('ab')}/p{n}/" for n in range(random.randint(2, 14)))]
    listed = ["/", *random.sample(pages[1:], random.randint(1, len(pages) - 1))]
    files = {path: linking(*random.sample(pages, random.randint(0, 2))) for path in pages}
    files["/orphan/"] = linking("/")
    addresses, redirects, targets = list(listed), [], {}
    for number in range(random.choice((0, 2, 4, 6, 14))):
        fault, target = random.choice(FAULTS), random.choice(pages)
        path = f"/{fault}/{number}/"
        if fault in ("moved", "temporary"):
            redirects.append(f"{path} {target} {301 if fault == 'moved' else 302}")
        elif fault in ("local", "http"):
            path = ("http://localhost:4000" if fault == "local" else "http://example.uz") + target
        elif fault != "missing":
            files[path] = {"hidden": HIDDEN, "blocked": linking(), "copy": canonical(target)}[fault]
        addresses.append(path)
        targets[path] = target
    files |= {"_redirects": "\n".join(redirects), "robots.txt": robots("Disallow: /blocked/")}

    random.shuffle(addresses)
    pair = addresses[:2] if random.random() < 0.4 else []
    links = versions(*map(" ".join, zip(("ru", "uz"), pair, strict=False)))
    repeats = random.sample(addresses, random.randint(0, 1))
    # Of two entries for one page, the one with alternates stays.
    may_change = [*pair, *map(targets.get, pair), *repeats]
    entries, untouched = [], {}
    for number, address in enumerate(addresses + repeats):
        more = [element("lastmod", f"2026-01-{number % 28 + 1:02}"), f"<!-- {number} -->"]
        entries.append(entry(address, *more, links if address in pair else ""))
        if address in listed and address not in may_change:
            untouched[address] = entries[-1]
    sitemaps = _sitemaps(entries, random)
    # A child that would be left empty keeps a page, and another child's entry for it goes.
    shared = targets.values() if len(sitemaps) > 1 else ()
    untouched = [markup for address, markup in untouched.items() if address not in shared]
    sound, allowed = ({HOME + x for x in each} for each in (listed, pages + addresses))
    return Generated(site("", "", files | sitemaps), sound, allowed | set(addresses), untouched)


def _sitemaps(entries, random):
    def written(part):
        return document(*part).replace("\n", line_break)

    line_break = random.choice(("\n", "\r\n", "\n  ", ""))
    if random.random() < 0.5:
        return {"sitemap.xml": written(entries)}
    cut = random.randint(1, len(entries) - 1)
    return {
        "sitemap.xml": index("/sitemap-a.xml", "/sitemap-b.xml.gz"),
        "sitemap-a.xml": written(entries[:cut]),
        "sitemap-b.xml.gz": packed(written(entries[cut:])),
    }


def start_over(project, files):
    shutil.rmtree("public", ignore_errors=True)
    project.write(files, NETLIFY)


def sitemaps():
    return {path.name: text_of(str(path)) for path in sorted(Path("public").glob("sitemap*"))}


def entries():
    return [found for text in sitemaps().values() for found in re.findall("<url>.*?</url>", text)]


def listed():
    return {re.search("<loc>(.*?)<", each)[1] for each in entries()}


def errors(run):
    return {x[:2] for x in run.each("rule", "url", "level") if x[2] == "error"}


def validate():
    schemas = os.environ.get("SITEMAP_SCHEMAS")
    for text in sitemaps().values() if shutil.which("xmllint") else ():
        name = "siteindex.xsd" if "<sitemapindex" in text else "sitemap.xsd"
        options = (
            ["--schema", Path(schemas, name)] if schemas and name in os.listdir(schemas) else []
        )
        own = re.sub("<xhtml:link [^>]*/>", "", text)  # The protocol's schema has no such element.
        words = ["xmllint", "--noout", "--nonet", *options, "-"]
        done = subprocess.run(words, input=own, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@pytest.fixture(params=SEEDS)
def generated(request, project, monkeypatch):
    """Every other site has a limit so low that its files are split."""
    if request.param % 2:
        monkeypatch.setattr(limits, "SITEMAP_ENTRIES", 7)
    made = generate(request.param)
    start_over(project, made.files)
    return made


def test_one_run_loses_nothing_and_a_second_changes_nothing(project, generated):
    before = project.check()
    run = project.check({}, "--sync")
    assert generated.sound <= listed() <= generated.allowed
    assert run.status < 2
    assert errors(run) <= errors(before)
    assert set(generated.untouched) <= set(entries())
    validate()
    once = snapshot()
    assert project.check({}, "--sync").findings == run.findings == project.check().findings
    assert snapshot() == once


def test_a_further_run_finishes_after_a_kill_at_any_rename(project, generated, monkeypatch):
    finished = project.check({}, "--sync"), listed(), sitemaps().keys()
    for number in count():
        start_over(project, generated.files)
        with monkeypatch.context() as patch:
            kill_at(number, patch)
            try:
                project.run("--sync")
                return
            except Killed:
                pass
        assert set(generated.untouched) <= set(entries())
        run = project.check({}, "--sync")
        assert (errors(run), listed(), sitemaps().keys()) == (errors(finished[0]), *finished[1:])


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_the_parts_of_a_split_file_have_its_entries(project, monkeypatch, seed):
    random = Random(seed)
    written = [
        entry(f"/p{n}/", f"<!-- </url> {'é' * random.randrange(400)} -->")
        for n in range(random.randint(30, 900))
    ]
    text = document(*written).replace("\n", random.choice(("\n", "\r\n", "\n\t", "")))
    monkeypatch.setattr(limits, "SITEMAP_ENTRIES", len(written) // 2)
    monkeypatch.setattr(limits, "SITEMAP_BYTES", random.randint(len(text) // 4, len(text)))
    project.write({"public/sitemap.xml": text}, NETLIFY.replace("true", "false"))
    run = project.check({}, "--sync")
    assert re.findall("<url>.*?--></url>", "".join(sitemaps().values())) == written
    assert (run.status, run.findings) == (0, [])
    validate()
