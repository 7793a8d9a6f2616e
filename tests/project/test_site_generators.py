import os

import pytest

from sitemap_guard.project.generators import build_folder, find_project, is_source_folder

URL = "https://tea.uz"
HUGO = f'title = "Tea"\nbaseURL = "{URL}/"\n'
JEKYLL = f"url: {URL}\nbaseurl: /shop\n"


def find(project, files, folder):
    project.write(files)
    return find_project(os.path.normpath(project.path / folder), str(project.path))


def place(setting):
    return setting and f"{os.path.relpath(setting.path).replace(os.sep, '/')}:{setting.line}"


def script(body):
    return f"export default defineConfig({{\n{body}\n}})\n"


SETTINGS = {
    "Hugo hugo.toml:2 /": ("public", {"hugo.toml": HUGO}),
    "Hugo hugo.toml:2 / saved on Windows": (
        "public",
        {"hugo.toml": "\ufeff" + HUGO.replace("\n", "\r\n")},
    ),
    "Hugo hugo.toml:2 / beside a theme's example": (
        "public",
        {"hugo.toml": HUGO, "themes/a/exampleSite/hugo.toml": HUGO},
    ),
    "Hugo config.yaml:1 /": ("public/ru", {"config.yaml": f"baseurl: {URL}\n", "content/a.md": ""}),
    "Hugo hugo.json:2 /": ("public", {"hugo.json": f'{{\n"baseURL": "{URL}"}}'}),
    "Hugo config/_default/hugo.toml:2 /": ("public", {"config/_default/hugo.toml": HUGO}),
    "Hugo config/production/hugo.toml:2 /": (
        "public",
        {"hugo.toml": 'baseURL = "/"', "config/production/hugo.toml": HUGO},
    ),
    "Hugo site/hugo.toml:2 /": ("docs", {"site/hugo.toml": HUGO + 'publishDir = "../docs"'}),
    "Hugo hugo.toml:2 / built with a flag": (
        "docs",
        {"hugo.toml": HUGO, "docs/index.html": '<meta name=generator content="Hugo 0.1">'},
    ),
    "Jekyll _config.yml:1 /shop/": ("_site", {"_config.yml": JEKYLL}),
    "Jekyll _config.yml:1 /": ("_site", {"_config.yml": f"url: {URL}\nbaseurl:\n"}),
    "MkDocs mkdocs.yml:1 /": (
        "out",
        {"mkdocs.yml": f"site_url: {URL}\nsite_dir: out\na: !ENV A\n"},
    ),
    "Sphinx docs/conf.py:1 /": ("docs/_build/html", {"docs/conf.py": f"html_baseurl = '{URL}'"}),
    "Sphinx docs/source/conf.py:1 /": (
        "docs/build/html",
        {"docs/source/conf.py": f"html_baseurl = '{URL}'"},
    ),
    "Astro astro.config.mjs:2 /shop/": (
        "dist",
        {"astro.config.mjs": script(f"site: '{URL}', base: '/shop'")},
    ),
    "Astro astro.config.ts:1 /": (
        "dist",
        {"astro.config.ts": f"const site = '{URL}'\n" + script("site,")},
    ),
    "Astro astro.config.mjs:2 / with a path in site, which the sitemap drops": (
        "dist",
        {"astro.config.mjs": script(f"site: '{URL}/shop'")},
    ),
    "Nuxt nuxt.config.ts:3 / in production": (
        ".output/public",
        {
            "nuxt.config.ts": script(
                f"site: {{ url: 'https://a.uz' }},\n$production: {{ site: {{ url: '{URL}' }} }}"
            )
        },
    ),
    "Docusaurus web/docusaurus.config.js:3 /shop/": (
        "web/build",
        {
            "web/docusaurus.config.js": script(
                f"me: {{ url: 'a' }},\nurl: '{URL}', baseUrl: '/shop/'"
            )
        },
    ),
    "VitePress docs/.vitepress/config.mts:2 /shop/": (
        "docs/.vitepress/dist",
        {
            "docs/.vitepress/config.mts": script(
                f"base: '/shop/', sitemap: {{ hostname: '{URL}/shop/' }}"
            )
        },
    ),
    "Next.js next-sitemap.config.js:2 /": (
        "public",
        {"next-sitemap.config.js": script(f"siteUrl: '{URL}'")},
    ),
    "Next.js src/app/sitemap.ts:1 /": (
        "out",
        {"next.config.js": "", "src/app/sitemap.ts": f"const BASE_URL = '{URL}'"},
    ),
    "Next.js app/layout.tsx:2 /": (
        "out",
        {
            "next.config.js": "",
            "app/layout.tsx": f"const metadata: Metadata = {{\nmetadataBase: new URL('{URL}') }}",
        },
    ),
    "Nuxt nuxt.config.ts:2 /": (
        ".output/public",
        {"nuxt.config.ts": script(f"site: {{ url: '{URL}' }}")},
    ),
    "Eleventy src/_data/site.json:1 /": (
        "www",
        {
            ".eleventy.js": "module.exports = () => ({ dir: { input: 'src', output: 'www' } })",
            "src/_data/site.json": f'{{"url": "{URL}"}}',
        },
    ),
}


@pytest.mark.parametrize("case", SETTINGS)
def test_finds_the_setting(project, case):
    """A case is named for the generator, the setting's place and the site's base path."""
    generator, line, base, *_ = case.split()
    folder, files = SETTINGS[case]
    found = find(project, files, folder)
    assert (found.generator.name, place(found.url), found.site_url) == (generator, line, URL + base)


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        ("public", {}),
        ("public", {"themes/a/exampleSite/hugo.toml": HUGO}),
        ("shop/public", {"hugo.toml": HUGO}),
        ("public", {"docs/hugo.toml": HUGO}),
        (".", {"mkdocs.yml": f"site_url: {URL}"}),
        ("docs", {"hugo.toml": HUGO, "docs/index.html": '<meta name="generator" content="Zola">'}),
        ("shop", {"_config.yml": JEKYLL}),
        ("public", {"config.json": f'{{"baseUrl": "{URL}"}}'}),
        ("public", {"config.toml": f'base_url = "{URL}"', "content/a.md": ""}),
        (".", {"_config.yml": JEKYLL + "public_dir: public\n"}),
        ("public", {"../hugo.toml": HUGO + 'publishDir = "project/public"'}),
    ],
)
def test_another_sites_or_programs_config_governs_nothing(project, folder, files):
    assert find(project, files, folder) is None


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        ("public", {"hugo.toml": f'# baseURL = "{URL}"\n[params]\nbaseURL = "{URL}"'}),
        ("_site", {"_config.yml": f"# url: {URL}\nauthor:\n  url: {URL}\n"}),
        (
            "dist",
            {"astro.config.mjs": script(f"// site: '{URL}',\nplugins: [{{ site: '{URL}' }}]")},
        ),
        ("_build/html", {"conf.py": f"html_baseurl = '{URL}'\nif a:\n    html_baseurl = '/'"}),
    ],
)
def test_a_line_that_may_not_count_is_no_setting(project, folder, files):
    found = find(project, files, folder)
    assert (found.url, found.site_url, found.setting_behind(f"{URL}/a/")) == (None, None, None)


@pytest.mark.parametrize(
    "body", ["site: process.env.URL", f"site: '{URL}', base: process.env.BASE", "site: '/'"]
)
def test_only_a_whole_literal_url_is_evidence(project, body):
    assert find(project, {"astro.config.mjs": script(body)}, "dist").site_url is None


FALLBACK = {"next-sitemap.config.js": script(f"siteUrl: process.env.URL || '{URL}'")}
LAYOUT = {"next.config.js": "", "app/layout.js": f"const metadata = {{ metadataBase: '{URL}' }}"}


@pytest.mark.parametrize(
    ("folder", "files", "listed", "mirror", "expected"),
    [
        ("public", {"hugo.toml": HUGO}, f"{URL}/a/", None, "hugo.toml:2"),
        ("public", {"hugo.toml": 'baseURL = "/"'}, "/a/", URL, "hugo.toml:1"),
        ("public", {"hugo.toml": HUGO}, "http://localhost:1313/a/", URL, None),
        ("public", {"hugo.toml": HUGO}, "/a/", URL, None),
        ("static", {"hugo.toml": HUGO}, f"{URL}/a/", None, None),
        ("_site", {"_config.yml": JEKYLL}, f"{URL}/shop/a/", "https://tea.kz/", "_config.yml:1"),
        ("_site", {"_config.yml": JEKYLL}, f"{URL}/shop/a/", f"{URL}/blog/", "_config.yml:2"),
        ("_site", {"_config.yml": JEKYLL}, f"{URL}/other/a/", f"{URL}/shop/", None),
        ("public", FALLBACK, f"{URL}/a/", None, "next-sitemap.config.js:2"),
        ("public", FALLBACK, "https://tea.kz/a/", None, None),
        ("out", LAYOUT, f"{URL}/a/", None, None),
    ],
)
def test_a_setting_is_the_cause_only_if_it_shows_the_wrong_url(
    project, folder, files, listed, mirror, expected
):
    assert place(find(project, files, folder).setting_behind(listed, mirror)) == expected


VITE = {"package.json": '{"devDependencies": {"vite": "^7"}}'}


@pytest.mark.parametrize(
    ("folder", "files", "expected"),
    [
        ("public", VITE, True),
        ("dist", VITE, False),
        ("public", VITE | {"public/index.php": ""}, False),
        ("public", {"vite.config.ts": ""}, True),
        (".", {"vite.config.js": ""}, True),
        ("public", VITE | {"hugo.toml": HUGO}, False),
        ("public", {"package.json": '{"dependencies": {"express": "^5"}}'}, False),
        ("static", {"hugo.toml": HUGO}, True),
        (".", {"_config.yml": JEKYLL}, True),
        ("_site", {"_config.yml": JEKYLL}, False),
        ("public", FALLBACK, True),
        ("out", FALLBACK, False),
    ],
)
def test_tells_a_source_folder_from_a_build(project, folder, files, expected):
    project.write(files)
    assert is_source_folder(os.path.normpath(project.path / folder), str(project.path)) == expected


@pytest.mark.parametrize(
    ("folder", "files", "expected"),
    [
        ("public", VITE, "dist"),
        ("public", {"vite.config.ts": script("build: { outDir: 'www' }")}, "www"),
        ("web/public", {"web/package.json": '{"react-scripts": "5"}'}, "web/build"),
        ("static", {"package.json": '{"vite": "7", "@sveltejs/kit": "2"}'}, "build"),
        ("public", {"astro.config.mjs": ""}, "dist"),
        ("public", FALLBACK, "out"),
        ("static", {"hugo.toml": 'publishDir = "docs"'}, "docs"),
        (".", {"_config.yml": ""}, "_site"),
    ],
)
def test_knows_where_a_source_folder_is_built(project, folder, files, expected):
    project.write(files)
    found = build_folder(os.path.normpath(project.path / folder), str(project.path))
    assert found == str(project.path / expected)
