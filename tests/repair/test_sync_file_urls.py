"""The URLs of images and of an index's children that `--sync` puts on the mirror."""

import pytest
from documents import BUILT, HOME, MIRRORED, ROOTED, document, element, entry, index
from syncing import NETLIFY, SITEMAP, linking, locs, site, snapshot, steps, sync, text_of

FILES = dict.fromkeys(["cup.png", "tea/pot.png", "both.png", "tea/both.png"], "")


def with_image(address, page="/tea/"):
    return document(entry(page, element("image:image", element("image:loc", address))))


@pytest.mark.parametrize("base", ["", "/shop"])
@pytest.mark.parametrize(
    ("address", "path"),
    [
        ("/cup.png", "/cup.png"),
        ("cup.png", "/cup.png"),
        ("./cup.png", "/cup.png"),
        ("pot.png", "/tea/pot.png"),
        ("http://localhost:4000/cup.png", "/cup.png"),
    ],
)
def test_an_image_gets_the_url_of_its_file(project, base, address, path):
    files = site(with_image(address, f"{base}/tea/"), "/tea/", FILES)
    run = sync(project, files, config=BUILT.replace(HOME, f"{HOME}{base}/"))
    assert (text_of(), run.findings) == (with_image(HOME + base + path, f"{base}/tea/"), [])


@pytest.mark.parametrize(
    ("address", "config"),
    [
        ("/gone.png", BUILT),
        ("both.png", BUILT),
        ("/cup.png?size=2", BUILT),
        ("//cdn.uz/cup.png", BUILT),
        ("/tea/pot.png", NETLIFY),
        ("/cup.png", MIRRORED),
        ("/cup.png", "site-root: public"),
    ],
)
def test_an_image_whose_file_is_not_certain_stays(project, address, config):
    files = site(with_image(address), "/tea/", FILES | {"_redirects": "/tea/pot.png /cup.png 301!"})
    run = sync(project, files, config=config)
    assert (text_of(), run.status) == (files[SITEMAP], 1)


@pytest.mark.parametrize("config", [BUILT, ROOTED])
def test_an_index_gets_the_urls_of_its_children(project, config):
    files = {"a.xml": document("/"), "b.xml": document("/b/")}
    listed = index("./a.xml", "http://localhost:4000/b.xml")
    run = sync(project, site(listed, "/ /b/", files), config=config)
    assert (text_of(), run.findings) == (index("/a.xml", "/b.xml"), [])


@pytest.mark.parametrize("child", ["a.xml", "http://example.uz/a.xml"])
def test_the_children_that_an_index_then_leads_to_are_synced_in_the_same_run(project, child):
    files = {"/": linking("/b/"), "a.xml": document("/", "/gone/")}
    run = project.check(site(index(child), "/b/", files), "--sync", config=BUILT)
    assert (locs(), locs("public/a.xml")) == ("/a.xml", "/ /b/")
    replaced = ["replaced a.xml /a.xml url-not-absolute"] * (child == "a.xml")
    assert steps(run) == [
        *replaced,
        "dropped /gone/ page-missing",
        "added /b/ linked-page-unlisted",
    ]
    assert [each["path"] for each in run.report["repairs"]] == [SITEMAP, "public/a.xml"]
    before = snapshot()
    project.check({}, "--sync")
    assert snapshot() == before
