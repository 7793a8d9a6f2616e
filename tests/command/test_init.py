import pytest
import yaml
from documents import CONFIG, HOME, document, index, posix_only

PAGES = {"public/index.html": "", "public/ru/index.html": "", "public/ru/a/index.html": ""}


def expecting(mirror, root, style, pages=False):
    keys = {
        "primary-mirror": mirror,
        "site-root": root,
        "trailing-slash": style,
        "check-pages": pages,
    }
    return {name: value for name, value in keys.items() if value}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"sitemap.xml": document("/", "/a", "/b.pdf")}, expecting(HOME, ".", "never")),
        ({"a: b/sitemap.xml": document("/a", "/a/b/")}, expecting(HOME, "a: b", "consistent")),
        (
            PAGES | {"public/ru/sitemap.xml": document("/ru/", "/ru/a/")},
            expecting(HOME, "public", "always", True),
        ),
        (
            PAGES | {"public/sitemap.xml": document("/shop/", "/shop/ru/")},
            expecting(f"{HOME}/shop/", "public", "always", True),
        ),
        (
            {
                "dist/sitemap/index.xml": index("/sitemap/0.xml"),
                "dist/sitemap/0.xml": document("/sitemap/a/"),
            },
            expecting(HOME, "dist", "always"),
        ),
        (
            {"_site/sitemap.xml": document("http://localhost:4000/a/")},
            expecting(None, "_site", "consistent"),
        ),
        (
            {"sitemap.xml": document("/shop/a"), "ru/sitemap.xml": document("/shop/ru/a")},
            expecting(HOME, None, "never"),
        ),
        ({}, expecting(None, None, "consistent")),
    ],
)
def test_it_writes_what_the_disk_shows(project, files, expected):
    project.write(files)
    run = project.run("--init")
    assert (run.status, yaml.safe_load(project.read(CONFIG))) == (0, expected)
    assert "- id: sitemap-guard" in run.out
    assert "- uses: " in run.out


@pytest.mark.parametrize(
    "names",
    [
        ("kz/sitemap.xml", "uz/sitemap.xml"),
        ("sitemap-kz.xml", "sitemap-uz.xml"),
        ("kz/sitemap.xml", "sitemap.xml"),
        ("sitemap.xml", "uz/sitemap.xml"),
    ],
)
@pytest.mark.parametrize("other", ["https://example.kz", HOME])
def test_it_neither_hides_a_fault_nor_makes_one(project, names, other):
    first, second = names
    project.write({first: document(f"{other}/kz/b/"), second: document("/uz/a/#b")})
    project.run("--init")
    run = project.check()
    assert (run.each("rule"), len(run.report["files"])) == (["url-fragment"], 2)


@pytest.mark.parametrize("name", [CONFIG, ".sitemap-guard.yml"])
def test_it_never_overwrites(project, name):
    project.write({name: "mine"})
    assert (project.run("--init").status, project.read(name)) == (2, b"mine")


@posix_only
@pytest.mark.parametrize("name", ["site ", " site", "null", "~", "a #b", "[a]", "2026", "чай"])
def test_the_next_run_reads_whatever_folder_it_wrote(project, name):
    project.write({f"{name}/sitemap.xml": document("/a b/")})
    project.run("--init")
    assert project.check().findings == [f"{name}/sitemap.xml:3 url-unencoded"]
