import pytest
import yaml
from documents import CONFIG, HOME, document, html, index, posix_only

PAGES = {"public/index.html": "Tea", "public/ru/index.html": "Tea", "public/ru/a/index.html": "Tea"}


WWW, OLD, LOCAL = "https://www.example.uz", "https://old.example.kz", "http://localhost:4000"
MAP, OLD_MAP = f"{HOME}/sitemap.xml", f"{OLD}/sitemap.xml"
VITE = {"package.json": '{"devDependencies": {"vite": "7"}}', "index.html": "Tea"}
HUGO = {"hugo.toml": f'baseURL = "{HOME}"'}
BY_HUGO = '<meta name="generator" content="Hugo 0.111.3">'


def canonical(address):
    return html(f'<link rel="canonical" href="{address}">')


def robots(*addresses):
    return "".join(f"Sitemap: {address}\n" for address in addresses)


def within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def site(origin=HOME):
    return {
        "sitemap.xml": document(f"{origin}/", f"{origin}/a/"),
        "index.html": "Tea",
        "a/index.html": "Tea",
    }


def written(project, files, *arguments):
    project.write(files)
    assert project.run("--init", *arguments).status == 0
    return yaml.safe_load(project.read(CONFIG))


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
            expecting(None, "_site", "always"),
        ),
        (
            {"sitemap.xml": document("/shop/a"), "ru/sitemap.xml": document("/shop/ru/a")},
            expecting(HOME, None, "never"),
        ),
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
@pytest.mark.parametrize(
    "name", ["site ", " site", "null", "~", "a #b", "[a]", "2026", "чай", "a\x7f\x85b", ".built"]
)
def test_the_next_run_reads_whatever_folder_it_wrote(project, name):
    project.write({f"{name}/sitemap.xml": document("/a b/")})
    project.run("--init")
    assert project.check().findings == [f"{name}/sitemap.xml:3 url-unencoded"]


@pytest.mark.parametrize(
    "files", [{}, {"sitemap.xml": "---\nlayout: null\n---\n" + document("{{ site.url }}")}]
)
def test_with_no_sitemap_it_writes_nothing(project, files):
    project.write(files)
    run = project.run("--init")
    assert (run.status, (project.path / CONFIG).exists()) == (2, False)
    assert "Build the site and run --init again" in run.err


def test_a_config_that_would_be_refused_is_not_left(project):
    project.write({"../other/sitemap.xml": document("/a/")})
    run = project.run("--init", "../other")
    assert (run.status, (project.path / CONFIG).exists()) == (2, False)
    assert "outside the repository" in run.err


@pytest.mark.parametrize(
    ("listed", "files", "mirror"),
    [
        (WWW, {"public/CNAME": "\ufeffhttps://Example.uz/\r\n"}, HOME),
        (WWW, {"CNAME": "example.uz"}, HOME),
        (WWW, {"public/index.html": canonical(f"{HOME}/")}, HOME),
        (WWW, {"hugo.toml": f'baseURL = "{HOME}"'}, HOME),
        ("http://example.uz", {"public/robots.txt": robots(f"{HOME}/sitemap.xml")}, HOME),
        (HOME, {"public/robots.txt": robots("http://example.uz/sitemap.xml")}, HOME),
        ("http://example.uz", {"public/CNAME": "example.uz"}, "http://example.uz"),
        (HOME, {"public/CNAME": "old.example.kz", "public/index.html": canonical(HOME)}, HOME),
        (HOME, {"public/CNAME": "# old.example.kz"}, HOME),
        (HOME, {"public/robots.txt": robots(f"{OLD}/sitemap.xml"), "CNAME": "example.uz"}, HOME),
        (HOME, {"public/robots.txt": robots(f"{OLD}/blog.xml", f"{HOME}/sitemap.xml")}, HOME),
        (WWW, {"CNAME": "old.example.kz", "public/index.html": canonical(HOME)}, HOME),
        (HOME, {"public/a/index.html": canonical(f"{OLD}/first-printing")}, HOME),
        (LOCAL, {"hugo.toml": f'baseURL = "{HOME}/shop/"'}, f"{HOME}/shop/"),
        (f"{HOME}/shop", {"hugo.toml": f'baseURL = "{HOME}"'}, f"{HOME}/shop/"),
        ("https://tea.github.io/shop", {"public/CNAME": "example.uz"}, HOME),
        (OLD, {"public/CNAME": "example.uz", "public/robots.txt": robots(OLD_MAP)}, HOME),
        (HOME, {"public/index.html": canonical(OLD), "public/robots.txt": robots(MAP)}, HOME),
        (HOME, {"public/robots.txt": robots(f"{HOME}/maps/sitemap.xml")}, HOME),
        (f"{HOME}/shop", {"public/robots.txt": robots(MAP)}, HOME),
        (f"{HOME}/shop/shop", {}, f"{HOME}/shop/"),
        (f"{HOME}/shop//shop", {}, f"{HOME}/shop/"),
        (f"{HOME}/shop/shopping", {}, f"{HOME}/shop/shopping/"),
        (
            "https://tea.github.io/shop",
            {"public/robots.txt": robots("https://tea.github.io/sitemap.xml")},
            "https://tea.github.io/shop/",
        ),
        (LOCAL, {"public/robots.txt": robots("https://tea.github.io/shop/sitemap.xml")}, None),
        (
            f"{LOCAL}/shop",
            {"public/robots.txt": robots("https://tea.github.io/shop/sitemap.xml")},
            "https://tea.github.io/shop/",
        ),
        ("http://index.html", {}, None),
        ("https://github.com/tea/shop", {}, None),
        ("https://tea-git-menu-team.vercel.app", {}, None),
        ("https://tea.vercel.app", {}, "https://tea.vercel.app"),
        (LOCAL, {"hugo.toml": 'baseURL = "https://example.org/"'}, None),
    ],
)
def test_the_mirror_is_what_most_files_say(project, listed, files, mirror):
    assert written(project, within("public", site(listed)) | files).get("primary-mirror") == mirror


@pytest.mark.parametrize(
    ("listed", "home", "mirror"),
    [
        (f"{HOME}/gone/", "", HOME),
        (f"{HOME}/shop/", canonical(f"{HOME}/shop/"), f"{HOME}/shop/"),
        ("https://tea.github.io/shop/", "", "https://tea.github.io/shop/"),
    ],
)
def test_one_url_alone_proves_no_base_path(project, listed, home, mirror):
    config = written(project, {"sitemap.xml": document(listed), "index.html": home})
    assert config["primary-mirror"] == mirror


@pytest.mark.parametrize(
    ("origin", "link", "base"),
    [
        ("https://tea.github.io", "/shop/a.css", "/shop/"),
        ("https://tea.github.io", "/a.css", ""),
        ("https://tea.github.io", "/shop/other.css", ""),
        (HOME, "/static/a.css", ""),
    ],
)
def test_style_sheets_show_a_projects_base_path_that_the_sitemap_lacks(project, origin, link, base):
    files = site(origin) | {"index.html": html(f'<link rel=stylesheet href="{link}">'), "a.css": ""}
    assert written(project, files)["primary-mirror"] == origin + base


def test_it_prints_where_the_files_differ(project):
    project.write(site(WWW) | {"CNAME": "example.uz", "index.html": canonical(HOME)})
    assert (
        f"The files do not all say {HOME}/. Check primary-mirror.\n"
        "  CNAME says example.uz\n"
        f"  the canonical in index.html says {HOME}/\n"
        f"  sitemap.xml says {WWW}/\n"
    ) in project.run("--init").out


@pytest.mark.parametrize(
    ("listed", "files", "style"),
    [
        ("/a", {"a.html": "Tea"}, "never"),
        ("/a/", {"a/index.html": "Tea"}, "always"),
        ("/a", {"a/index.html": "Tea"}, "consistent"),
        ("/a/", {"a.html": "Tea"}, "consistent"),
        ("/a/", {"a/index.html": canonical(f"{HOME}/a")}, "consistent"),
        ("/a", {"a/index.html": "Tea", "vercel.json": '{"trailingSlash": false}'}, "never"),
        ("/a/", {"a/index.html": "Tea", "vercel.json": '{"trailingSlash": false}'}, "consistent"),
    ],
)
def test_it_takes_no_slash_style_that_would_not_work(project, listed, files, style):
    files = files | {"sitemap.xml": document("/", listed), "index.html": "Tea"}
    assert written(project, files)["trailing-slash"] == style


@pytest.mark.parametrize(
    ("files", "root", "pages"),
    [
        ({"dist/sitemap.xml": document("/", "/x", "/y"), "dist/index.html": "Tea"}, "dist", True),
        (VITE | within("public", site()), "public", False),
        (site() | {"vite.config.ts": ""}, ".", False),
        (site() | {"_config.yml": ""}, ".", True),
        ({"sitemap.xml": document("/"), "index.html": "---\n---\n", "_config.yml": ""}, ".", False),
        (site() | {"_config.yml": ""} | within("_site", site()), "_site", True),
        (site() | {"index.php": ""}, ".", True),
        ({"sitemap.xml": document("/shop/"), "index.php": "", "index.html": "Tea"}, ".", False),
        (
            HUGO | within("public", site(OLD)) | within("docs", site() | {"index.html": BY_HUGO}),
            "docs",
            True,
        ),
        (within("www", site()) | {"notes/sitemap.xml": document(f"{OLD}/b/")}, "www", True),
        (VITE | within("public", site()) | within("dist", site()), "dist", True),
        (site() | within("_site", site()), "_site", True),
        (within("docs", site()) | within("_site/docs", site(LOCAL)), "docs", True),
        (within("docs", site()) | within("_site/en", site(OLD)), "docs", True),
        (within("www", site()) | within("themes/tea/public", site(OLD)), "www", True),
        (site() | within("old", site()), ".", True),
        (
            within("dist", site())
            | within("www", site())
            | {"netlify.toml": '[build]\npublish="www"'},
            "www",
            True,
        ),
        (
            VITE | within("public", site()) | within(".vercel/output/static", site()),
            ".vercel/output/static",
            True,
        ),
        (within("dist", site()) | within(".old", site()), "dist", True),
        *(
            (
                within("a", site()) | within("b", site()) | {f"{x}/index.html": canonical(HOME)},
                x,
                True,
            )
            for x in "ab"
        ),
    ],
)
def test_it_finds_the_folder_that_is_served(project, files, root, pages):
    config = written(project, files)
    assert (config["site-root"], "check-pages" in config) == (root, pages)
    assert [each["path"] for each in project.check().report["files"]] == [
        f"{root}/sitemap.xml".removeprefix("./")
    ]


def test_a_next_config_that_a_vite_project_left_behind_does_not_count(project):
    left_over = {"next.config.mjs": "export default {}", "public/sitemap.xml": document("/")}
    project.write(VITE | left_over)
    assert "sitemap-guard --site-root dist --check-pages\n" in project.run("--init").out


@pytest.mark.parametrize("way", ["ru", "docs/ru"])
def test_a_part_of_the_site_belongs_to_the_folder_above(project, way):
    files = within(f"www/{way}", site(f"{HOME}/{way}")) | {"www/index.html": "Tea"}
    assert written(project, files) == expecting(HOME, "www", "always", True)


def test_a_sitemap_that_only_robots_txt_names(project):
    files = {"robots.txt": robots(f"{HOME}/maps/all.xml"), "maps/all.xml": document("/maps/a/#b")}
    assert written(project, within("www", files)) == expecting(HOME, "www", "always")
    assert project.check().findings == ["www/maps/all.xml:3 url-fragment"]


def test_it_says_when_a_run_would_not_find_the_file(project):
    project.write({"pages.xml": document("/a/")})
    assert "finds pages.xml only if you name it" in project.run("--init", "pages.xml").out


def test_each_site_has_its_own_settings(project):
    files = within("kz", site(OLD)) | within("uz", site()) | {"CNAME": "example.uz"}
    assert written(project, files) == expecting(OLD, "kz", "always", True) | {
        "overrides": [{"files": ["./uz"]} | expecting(HOME, "uz", "always", True)]
    }


def test_a_site_with_no_mirror_does_not_get_the_main_one(project):
    written(project, within("blog", site(LOCAL)) | within("shop", site()))
    assert project.check().findings == [f"blog/sitemap.xml:{n} url-local-host" for n in (3, 4)]


def test_a_sitemap_on_an_old_domain_is_no_second_site(project):
    files = site() | {"CNAME": "example.uz", "sitemap-old.xml": document(f"{OLD}/b.pdf")}
    assert written(project, files) == expecting(HOME, ".", "always", True)


@pytest.mark.parametrize(
    "sign", [{"hugo.toml": f'baseURL = "{OLD}"'}, {"public/index.html": BY_HUGO}]
)
def test_what_one_generator_wrote_is_one_witness(project, sign):
    built = site(OLD) | {"a/index.html": canonical(f"{OLD}/a/"), "robots.txt": robots(OLD_MAP)}
    files = within("public", built | {"CNAME": "example.uz"}) | sign
    assert written(project, files)["primary-mirror"] == HOME


def test_a_doubled_base_path_is_reported(project):
    built = site(f"{HOME}/guide/guide") | {"robots.txt": robots(f"{HOME}/guide/guide/sitemap.xml")}
    files = within("_site", built) | {"_config.yml": f"url: {HOME}/guide\nbaseurl: /guide\n"}
    assert written(project, files)["primary-mirror"] == f"{HOME}/guide/"
    assert project.check().findings == [f"_site/sitemap.xml:{n} page-missing" for n in (3, 4)]


@pytest.mark.parametrize(
    ("more", "findings"),
    [
        (
            {"sitemap-kz.xml": document(f"{OLD}/", f"{OLD}/a/", f"{OLD}/b/")},
            [f"sitemap-kz.xml:{n} mirror-mismatch" for n in (3, 4, 5)],
        ),
        (within("kz", site(OLD)), [f"kz/sitemap.xml:{n} mirror-mismatch" for n in (3, 4)]),
        (
            within("blog", {"sitemap.xml": document(f"{LOCAL}/post/"), "post/index.html": "Tea"}),
            ["blog/sitemap.xml:3 mirror-mismatch"],
        ),
    ],
)
def test_a_further_site_needs_a_folder_and_evidence_of_its_own(project, more, findings):
    assert written(project, site() | more) == expecting(HOME, ".", "always", True)
    assert project.check().findings == findings


def test_a_robots_txt_that_names_several_hosts_speaks_for_none(project):
    lines = robots("https://a.kz/sitemap-kz.xml", MAP)
    files = site() | {"sitemap-kz.xml": document("https://a.kz/"), "robots.txt": lines}
    assert written(project, files) == expecting(HOME, ".", "always", True)


def test_a_folder_with_its_own_canonicals_is_a_further_site(project):
    files = site() | within("kz", site(OLD) | {"index.html": canonical(f"{OLD}/")})
    assert written(project, files) == expecting(HOME, ".", "always", True) | {
        "overrides": [{"files": ["./kz"]} | expecting(OLD, "kz", "always", True)]
    }
    assert project.check().findings == []


def test_options_beat_the_disk(project):
    options = f"--primary-mirror={OLD}", "--site-root=www", "--trailing-slash=never"
    files = within("www", site()) | within("dist", site())
    assert written(project, files, *options) == expecting(OLD, "www", "never", True)


@pytest.mark.parametrize(
    ("ignored", "hook"), [("", "sitemap-guard"), ("dist/", "sitemap-guard-site")]
)
def test_it_suggests_the_hook_that_would_see_the_files(project, ignored, hook):
    project.write(within("dist", site()) | {".gitignore": ignored})
    assert f"- id: {hook}\n" in project.run("--init").out


@pytest.mark.parametrize(("host", "style"), [("vercel", "never"), ("github-pages", "consistent")])
def test_the_host_option_is_written_and_decides_the_slashes(project, host, style):
    config = written(project, site() | {"sitemap.xml": document("/", "/a")}, f"--host={host}")
    assert config == expecting(HOME, ".", style, True) | {"host": host}


def step_in(run):
    return yaml.safe_load(run.out.partition("builds the site:")[2].partition("OWNER is")[0])[0]


def test_for_a_site_of_scripts_it_prints_the_online_step(project):
    project.write({"sitemap.xml": document("/", "/a.php"), "index.php": "", "a.php": ""})
    run = project.run("--init")
    assert "\n  sitemap-guard --online\n" in run.out
    assert step_in(run)["with"] == {"online": True}


def test_for_a_source_folder_it_prints_a_step_that_checks_the_build(project):
    sitemap = {"sitemap.xml": document("/", "/gone/")}
    project.write(VITE | within("public", sitemap))
    run = project.run("--init")
    assert "\n  sitemap-guard --site-root dist --check-pages\n" in run.out
    assert step_in(run)["with"] == {"site-root": "dist", "check-pages": True}
    built = within("dist", sitemap | {"index.html": html()})
    run = project.check(built, "--site-root", "dist", "--check-pages")
    assert run.findings == ["dist/sitemap.xml:4 page-missing"]


def test_a_config_that_opens_the_pages_needs_no_further_step(project):
    project.write(site())
    assert step_in(project.run("--init")) == {"uses": "OWNER/sitemap-guard@COMMIT"}


@pytest.mark.parametrize(
    ("address", "style"), [("/b", "consistent"), ("/b/", "always"), ("/b.html", "always")]
)
def test_the_canonical_of_a_page_listed_as_a_file_counts_for_the_style(project, address, style):
    files = {f"{n}/index.html": "Tea" for n in range(50)} | {"b.html": canonical(HOME + address)}
    listed = document(*(f"/{n}/" for n in range(50)), "/b.html", "/index.html")
    files |= {"sitemap.xml": listed, "index.html": canonical(HOME)}
    assert written(project, files)["trailing-slash"] == style


@pytest.mark.parametrize(
    ("rules", "pages"),
    [("", True), ("RewriteEngine On\nRewriteRule !\\.xml$ index.php [L]", False)],
)
def test_pages_are_on_only_if_the_check_would_read_one(project, rules, pages):
    project.write(site() | {"index.php": "", ".htaccess": rules})
    said = project.run("--init").out
    assert ("check-pages" in yaml.safe_load(project.read(CONFIG))) == pages
    assert ("No page in sitemap.xml is served from an HTML file. " in said) != pages
    assert project.check().findings == []


REMOTE, USER_SITE = "https://github.com/tea/tea.github.io", "https://tea.github.io"


@pytest.mark.parametrize(
    ("remote", "files", "mirror"),
    [
        (REMOTE, site(LOCAL), USER_SITE),
        ("git@github.com:Tea/tea.github.io.git", site(LOCAL), USER_SITE),
        ("https://me:s3cret@github.com/tea/tea.github.io.git/", site(LOCAL), USER_SITE),
        (REMOTE, site() | {"sitemap.xml": "<urlset><url><loc>a/</loc></url></urlset>"}, USER_SITE),
        (REMOTE, within("docs", site(LOCAL)), USER_SITE),
        (REMOTE, within("_site", site(LOCAL)) | {"_config.yml": ""}, USER_SITE),
        (REMOTE, site(), HOME),
        (REMOTE, site(LOCAL) | {"CNAME": "example.uz"}, HOME),
        (REMOTE, site(LOCAL) | {"netlify.toml": ""}, None),
        (REMOTE, within("demo", site(LOCAL)), None),
        (REMOTE, within("docs", site(LOCAL)) | {"index.html": "Tea"}, None),
        (REMOTE, {"sitemap.xml": document(f"{LOCAL}/"), "index.php": ""}, None),
        ("https://github.com/tea/shop", site(LOCAL), None),
        ("https://github.com/fork/tea.github.io", site(LOCAL), None),
        ("https://notgithub.com/tea/tea.github.io", site(LOCAL), None),
    ],
)
def test_a_user_sites_remote_gives_the_mirror_if_no_file_does(project, remote, files, mirror):
    project.git("remote", "add", "origin", remote)
    project.write(files)
    run = project.run("--init")
    assert yaml.safe_load(project.read(CONFIG)).get("primary-mirror") == mirror
    assert "s3cret" not in run.out + run.err
