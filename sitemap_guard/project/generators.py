"""The site generator that governs a folder, and the setting that holds the site's URL."""

import os
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from .. import url
from ..paths import ancestors, is_inside
from ..sentences import later, say
from . import nextjs
from .assignments import assignments, config_text, file_names, first_file

_URL_SETTING = later("The site's URL is set in {generator}: {setting}.")


class SettingKey(NamedTuple):
    """Where a setting may stand. The first of `files` that exists is the one that is read."""

    pattern: str  # for its dotted name
    files: tuple[str, ...] = ()  # by default, the generator's config
    under: tuple[tuple[str, str], ...] = ()  # settings and defaults for the folder of `files`
    shapes_sitemap: bool = True


class Generator(NamedTuple):
    name: str
    url_name: str  # the setting for the site's URL, if the generator has one
    configs: tuple[str, ...]
    url: tuple[SettingKey, ...]  # the one that overrides the others comes first
    outputs: tuple[str, ...]
    sources: tuple[str, ...]  # "." is the project's folder alone, without those in it
    base: SettingKey | None = None
    output: SettingKey | None = None  # replaces `outputs`
    source: SettingKey | None = None  # replaces `sources`
    needs_one_of: tuple[str, ...] = ()  # folders that must exist if the config has a common name
    lookalike: str = ""  # a setting that shows the config to be another program's
    ignores_url_path: bool = False  # only `base` gives the sitemap's URLs a base path
    url_sentence: str = _URL_SETTING

    @property
    def url_help(self) -> str:
        return say(self.url_sentence, generator=self.name, setting=self.url_name)


_hugo_files = partial(file_names, suffixes="toml yaml yml json")
_HUGO = Generator(
    "Hugo",
    "baseURL",
    _hugo_files("hugo config/_default/hugo config/_default/config"),
    url=(
        SettingKey("(?i)baseURL", _hugo_files("config/production/hugo config/production/config")),
        SettingKey("(?i)baseURL", _hugo_files("config/_default/hugo config/_default/config")),
        SettingKey("(?i)baseURL", _hugo_files("hugo config")),
    ),
    outputs=("public",),
    sources=("static",),
    output=SettingKey("(?i)publishDir"),
)
_NEXT = Generator(
    "Next.js",
    "",
    nextjs.CONFIGS,
    url=(
        SettingKey("(?i)const ((base|site)_?url|base|domain|host|origin)", nextjs.SITEMAP_ROUTES),
        SettingKey(r"(metadata\.)?metadataBase", nextjs.LAYOUTS, shapes_sitemap=False),
    ),
    outputs=nextjs.OUTPUTS,
    sources=nextjs.SOURCES,
    base=SettingKey("basePath", nextjs.CONFIGS),
    url_sentence=later("The site's URL is set in Next.js: the URLs in app/sitemap.ts."),
)
_ELEVENTY_DATA = ((r"(config\.)?dir\.input", "."), (r"(config\.)?dir\.data", "_data"))
GENERATORS = (
    _HUGO,
    _HUGO._replace(
        configs=_hugo_files("config"),
        needs_one_of=("archetypes", "content", "layouts", "themes"),
        lookalike="base_url",  # Zola
    ),
    Generator(
        "MkDocs",
        "site_url",
        file_names("mkdocs", "yml yaml"),
        url=(SettingKey("site_url"),),
        outputs=("site",),
        sources=("docs",),
        output=SettingKey("site_dir"),
        source=SettingKey("docs_dir"),
    ),
    Generator(
        "Sphinx",
        "html_baseurl",
        ("conf.py",),
        url=(SettingKey("site_url"), SettingKey("html_baseurl")),
        outputs=("_build/html", "_build/dirhtml", "build/html", "../build/html", "../_build/html"),
        sources=(".", "_extra"),
        lookalike="SITE_URL",  # Nikola
    ),
    Generator(
        "Astro",
        "site",
        file_names("astro.config"),
        url=(SettingKey("site"),),
        outputs=("dist/client", "dist", ".vercel/output/static"),
        sources=("public",),
        base=SettingKey("base"),
        output=SettingKey("outDir"),
        source=SettingKey("publicDir"),
        ignores_url_path=True,
    ),
    Generator(
        "Docusaurus",
        "url",
        file_names("docusaurus.config"),
        url=(SettingKey("url"),),
        outputs=("build",),
        sources=("static",),
        base=SettingKey("baseUrl"),
    ),
    Generator(
        "VitePress",
        "sitemap.hostname",
        file_names(".vitepress/config .vitepress/config/index"),
        url=(SettingKey(r"(sitemap|buildEnd(\.\w+)?)\.hostname"),),
        outputs=(".vitepress/dist",),
        sources=(".", "public"),
        base=SettingKey("base"),
        output=SettingKey("outDir"),
    ),
    # next-sitemap writes into the folder that Next.js copies from.
    _NEXT._replace(
        url_name="siteUrl",
        url_sentence=_URL_SETTING,
        configs=file_names("next-sitemap.config next-sitemap"),
        url=(SettingKey("siteUrl"),),
        outputs=("public", "out"),
        output=SettingKey("outDir"),
    ),
    _NEXT,
    Generator(
        "Nuxt",
        "site.url",
        file_names("nuxt.config"),
        url=(SettingKey(r"(seo\.)?site\.url"), SettingKey(r"sitemap\.(hostname|siteUrl)")),
        outputs=(".output/public", "dist", ".vercel/output/static"),
        sources=("public", "static"),
        base=SettingKey(r"app\.baseURL|router\.base"),
    ),
    # Eleventy has no such setting. These are the sitemap plugin's, and its starters' data files.
    Generator(
        "Eleventy",
        "",
        file_names(".eleventy eleventy.config"),
        url=(
            SettingKey(r"sitemap\.hostname"),
            SettingKey("url", file_names("site", "json js cjs mjs yaml yml"), _ELEVENTY_DATA),
            SettingKey("url", file_names("metadata", "json js cjs mjs yaml yml"), _ELEVENTY_DATA),
        ),
        outputs=("_site",),
        sources=(".",),
        base=SettingKey(r"(config\.)?pathPrefix"),
        output=SettingKey(r"(config\.)?dir\.output"),
        source=SettingKey(r"(config\.)?dir\.input"),
        url_sentence=later("The site's URL is set in Eleventy: the URL in the sitemap's template."),
    ),
    # Last, since GitHub Pages leaves a _config.yml in the projects of other generators too.
    Generator(
        "Jekyll",
        "url",
        file_names("_config", "yml yaml toml"),
        url=(SettingKey("url"),),
        outputs=("_site",),
        sources=(".",),
        base=SettingKey("baseurl"),
        output=SettingKey("destination"),
        source=SettingKey("source"),
        lookalike="public_dir",  # Hexo
    ),
)
# A project in one of these folders may build into a folder beside or above its own.
_NEIGHBOURS = ("docs", "doc", "source", "docs/source", "src", "site", "website", "www", "hugo")
_SITEMAP_SCRIPT = r'(?i)"(pre|post)?build"\s*:\s*"[^"]*sitemap(?!-guard|\.xml)'
_PRODUCTION = "$production."  # in Nuxt's config, a setting under this overrides the plain one
# The folder that each package builds into. Those that are themselves built on Vite come before it.
_BUNDLERS = {
    "next": "out",
    "nuxt": ".output/public",
    "astro": "dist",
    "@sveltejs/kit": "build",
    "@angular/cli": "dist/APP/browser",
    "@vue/cli-service": "dist",
    "react-scripts": "build",
    "vite": "dist",
}


class Setting(NamedTuple):
    name: str
    path: str  # absolute
    line: int
    value: str | None  # None unless it is a literal
    text: str  # the whole line
    shapes_sitemap: bool


class GeneratorProject(NamedTuple):
    generator: Generator
    config: str  # absolute, as is `folder`
    folder: str  # served at the site's URL: the folder that was asked about, or one above it
    build: str  # where the built site is, or will be
    is_output: bool  # the generator writes the sitemap there
    is_source: bool  # the build reads from there, so the pages are elsewhere
    url: Setting | None
    base: Setting | None

    @property
    def site_url(self) -> str | None:
        """The URL with its base path and a final slash, if the config spells out all of it."""
        address = self.url.value if self.url else None
        base = self.base.value if self.base else ""
        if not address or base is None or not url.is_url(address):
            return None
        if self.generator.ignores_url_path:
            address = url.origin_of(address)
        address = address.rstrip("/") + "/"
        base = base.strip("./") + "/"
        # VitePress and next-sitemap want the base path in both settings.
        return address if base == "/" or address.endswith("/" + base) else address + base

    def setting_behind(self, address: str, mirror: str | None = None) -> Setting | None:
        """Find the setting that gave a listed URL its wrong start, in place of `mirror`.

        Its line must show that start, because a flag or the environment may override a config.
        """
        setting, origin = self.url, url.origin_of(address).lower()
        if not (self.is_output and setting and setting.shapes_sitemap):
            return None
        if setting.value is None:
            shown = re.findall(r"https?://[^/\s'\"`,\]]+", setting.text.lower())
            return setting if origin in shown else None
        if url.origin_of(setting.value).lower() != origin:
            return None
        if mirror and url.origin_of(mirror) == origin and self.base:
            is_in_base = self.site_url and address.startswith(self.site_url)
            return self.base if is_in_base and not url.path_of(setting.value).strip("/") else None
        return setting


def find_project(folder: str, root: str) -> GeneratorProject | None:
    """Find the nearest project in the repository `root` that builds into `folder` or reads it."""
    above = [each for each in ancestors(folder) if is_inside(each, root)]
    beside = [os.path.join(each, *name.split("/")) for each in above for name in _NEIGHBOURS]
    for home in filter(os.path.isdir, dict.fromkeys(above + beside)):
        for generator, config in _generators_in(home):
            outputs = _folders(home, config, generator.output, generator.outputs)
            sources = _folders(home, config, generator.source, generator.sources)
            output, source = _holder(outputs, folder, home), _holder(sources, folder, home)
            if served := output or source:
                is_source = source == served
                return _project(generator, home, config, served, bool(output), is_source)
    # A flag can name the output folder, as in `hugo -d docs`. Then only the build itself tells.
    if len(above) > 1:
        home, named = above[1], generator_of_page(os.path.join(folder, "index.html"))
        for generator, config in _generators_in(home):
            if generator.name == named:
                return _project(generator, home, config, folder, is_output=True, is_source=False)
    return None


def generator_of_page(path: str) -> str | None:
    """Name the known generator that a page's <meta name="generator"> gives."""
    page = config_text(path)
    tag = r"(?i)name=\W?generator\W? content=\W?"
    return next((each.name for each in GENERATORS if re.search(tag + each.name, page)), None)


def is_source_folder(folder: str, root: str) -> bool:
    """Whether a generator or a bundler builds the site from `folder`, which then lacks pages."""
    return build_folder(folder, root) is not None


def build_folder(folder: str, root: str) -> str | None:
    """Return the folder that the sources in `folder` are built into, or None if it has none."""
    if project := find_project(folder, root):
        return project.build if project.is_source else None
    parent, name = os.path.split(folder)
    if first_file(folder, file_names("vite.config")):  # its index.html is the bundler's input
        return _bundler_output(folder)
    if first_file(folder, ("index.php",)):  # as in Laravel, where the bundler only adds assets
        return None
    is_copied = name in ("public", "static") and is_inside(parent, root)
    return _bundler_output(parent) if is_copied else None


def has_sitemap_script(folder: str) -> bool:
    """Whether the package that `folder` belongs to runs a sitemap script in each build."""
    homes = (folder, os.path.dirname(folder))
    packages = (config_text(os.path.join(home, "package.json")) for home in homes)
    return any(re.search(_SITEMAP_SCRIPT, package) for package in packages)


def _bundler_output(home: str) -> str | None:
    package = config_text(os.path.join(home, "package.json"))
    outputs = [out for name, out in _BUNDLERS.items() if re.search(rf'"{name}"\s*:', package)]
    if vite := first_file(home, file_names("vite.config")):
        return _folders(home, vite, SettingKey(r"build\.outDir"), (*outputs, "dist"))[0]
    return os.path.join(home, *outputs[0].split("/")) if outputs else None


def _generators_in(home: str) -> Iterator[tuple[Generator, str]]:
    for generator in GENERATORS:
        config = first_file(home, generator.configs)
        if config is None or nextjs.is_left_over(config):
            continue
        needed = [os.path.join(home, name) for name in generator.needs_one_of]
        if needed and not any(map(os.path.isdir, needed)):
            continue
        if not (generator.lookalike and _setting(home, config, SettingKey(generator.lookalike))):
            yield generator, config


def _project(
    generator: Generator, home: str, config: str, folder: str, is_output: bool, is_source: bool
) -> GeneratorProject:
    settings = (_setting(home, config, key) for key in generator.url)
    address, base = next(filter(None, settings), None), _setting(home, config, generator.base)
    build = _usual_output(generator, home, config, folder) if is_source else folder
    return GeneratorProject(generator, config, folder, build, is_output, is_source, address, base)


def _usual_output(generator: Generator, home: str, config: str, source: str) -> str:
    """Pick the first output that is not the source and, unlike dist/client, not in another."""
    outputs = _folders(home, config, generator.output, generator.outputs)
    whole = (each for each in outputs if each != source and os.path.dirname(each) not in outputs)
    return next(whole, source)


def _folders(
    home: str, config: str, key: SettingKey | None, defaults: tuple[str, ...]
) -> list[str]:
    setting = _setting(home, config, key)
    names = [setting.value] if setting and setting.value else defaults
    return [os.path.normpath(os.path.join(home, name)) for name in names]


def _holder(candidates: list[str], folder: str, home: str) -> str | None:
    """Find the candidate that holds `folder`. If it holds the project, it must be `folder`."""
    for each in candidates:
        if each == folder or (is_inside(folder, each) and not is_inside(home, each)):
            return each
    return None


def _setting(home: str, config: str, key: SettingKey | None) -> Setting | None:
    """Find a setting. One that is assigned twice is unknown, since the file is never run."""
    if key is None:
        return None
    for pattern, default in key.under:
        (home,) = _folders(home, config, SettingKey(pattern), (default,))
    path = first_file(home, key.files) if key.files else config
    if path is None:
        return None
    text = config_text(path)
    everything = assignments(path, text)
    named = [x for x in everything if re.fullmatch(key.pattern, x.name.removeprefix(_PRODUCTION))]
    found = [each for each in named if each.name.startswith(_PRODUCTION)] or named
    if len(found) != 1:
        return None
    (assigned,) = found
    name = assigned.name.removeprefix("const ")
    variables = [each for each in everything if each.name == f"const {assigned.variable}"]
    if assigned.variable and len(variables) == 1:
        (assigned,) = variables
    line = text.count("\n", 0, assigned.offset)
    whole = text.split("\n")[line]
    return Setting(name, path, line + 1, assigned.literal, whole, key.shapes_sitemap)
