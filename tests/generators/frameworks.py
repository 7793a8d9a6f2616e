"""A Russian and Uzbek site for each JavaScript framework, with two faults in its sitemap.

/draft is noindex, and /old is redirected. packages/ pins what builds each site.
"""

from typing import NamedTuple

from documents import HOME


class Framework(NamedTuple):
    packages: str  # a folder in packages/
    commands: list[str]
    root: str
    files: dict[str, str]


NOINDEX = '<meta name="robots" content="noindex">'


def robots(sitemap="sitemap.xml"):
    return f"User-agent: *\nAllow: /\nSitemap: {HOME}/{sitemap}\n"


def _astro_page(title, head=""):
    return f"""---
import Page from "/src/Page.astro";
---
<Page title="{title}">{head}</Page>
"""


ASTRO = Framework(
    "astro",
    ["astro build"],
    "dist",
    {
        ".gitignore": "node_modules/\ndist/\n.astro/\n",
        "astro.config.mjs": f"""import sitemap from "@astrojs/sitemap";
import {{ defineConfig }} from "astro/config";

export default defineConfig({{
  site: "{HOME}",
  i18n: {{ defaultLocale: "ru", locales: ["ru", "uz"] }},
  integrations: [sitemap({{ i18n: {{ defaultLocale: "ru", locales: {{ ru: "ru", uz: "uz" }} }} }})],
}});
""",
        "src/Page.astro": """<!doctype html>
<html lang={Astro.currentLocale}>
  <head>
    <meta charset="utf-8">
    <title>{Astro.props.title}</title>
    <link rel="canonical" href={new URL(Astro.url.pathname, Astro.site)}>
    <slot />
  </head>
  <body><h1>{Astro.props.title}</h1></body>
</html>
""",
        "src/pages/index.astro": _astro_page("Чайная"),
        "src/pages/чай.astro": _astro_page("Чай"),
        "src/pages/draft.astro": _astro_page("Черновик", NOINDEX),
        "src/pages/old.astro": _astro_page("Старое меню"),
        "src/pages/404.astro": _astro_page("Нет такой страницы"),
        "src/pages/uz/index.astro": _astro_page("Choyxona"),
        "src/pages/uz/ko‘k-choy.astro": _astro_page("Ko‘k choy"),
        "public/robots.txt": robots("sitemap-index.xml"),
        "public/_redirects": "/menu /uz/ 301\n/old/ / 301!\n",
        "netlify.toml": '[build]\ncommand = "astro build"\npublish = "dist"\n',
    },
)


def _next_page(title, metadata=""):
    return f"""export const metadata = {{ title: "{title}", {metadata} }};
export default function Page() {{ return <h1>{title}</h1>; }}
"""


def _next_layout(language):
    return f"""export const metadata = {{
  metadataBase: new URL("{HOME}"),
  alternates: {{ canonical: "./" }},
}};
export default function Layout({{ children }}) {{
  return <html lang="{language}"><body>{{children}}</body></html>;
}}
"""


_NEXT_PAGES = {
    ".gitignore": "node_modules/\n.next/\nout/\nnext-env.d.ts\ntsconfig.json\n"
    "public/sitemap*.xml\n",
    "app/(ru)/layout.jsx": _next_layout("ru"),
    "app/(ru)/page.jsx": _next_page("Чайная"),
    "app/(ru)/[tea]/page.jsx": _next_page("Чай")
    + 'export const generateStaticParams = () => [{ tea: "чай" }];\n',
    "app/(ru)/draft/page.jsx": _next_page("Черновик", "robots: { index: false }"),
    "app/(ru)/old/page.jsx": _next_page("Старое меню"),
    "public/robots.txt": robots(),
    "app/uz/layout.jsx": _next_layout("uz"),
    "app/uz/page.jsx": _next_page("Choyxona"),
}
_NEXT_SITEMAP_TS = {
    "app/sitemap.ts": f"""import type {{ MetadataRoute }} from "next";

export const dynamic = "force-static";
const baseUrl = "{HOME}";

export default function sitemap(): MetadataRoute.Sitemap {{
  const alternates = {{ languages: {{ ru: `${{baseUrl}}/`, uz: `${{baseUrl}}/uz` }} }};
  return [
    ...["/", "/uz"].map((path) => ({{ url: baseUrl + path, alternates }})),
    ...["/чай", "/draft", "/old"].map((path) => ({{ url: baseUrl + encodeURI(path) }})),
  ];
}}
""",
}


def _next_sitemap_config(folder):
    return f"""module.exports = {{
  siteUrl: "{HOME}",
  outDir: "{folder}",
  transform: (config, path) => ({{ loc: encodeURI(path) }}),
}};
"""


_NEXT_EXPORT = {
    "next.config.js": 'module.exports = { output: "export" };\n',
    "public/_redirects": "/menu /uz 301\n/old / 301\n",
    "wrangler.toml": 'name = "tea"\npages_build_output_dir = "out"\n',
}
_NEXT_SERVER = {
    "next.config.js": """module.exports = {
  redirects: async () => [{ source: "/old", destination: "/", permanent: true }],
};
"""
}
NEXT_EXPORT = Framework(
    "next", ["next build"], "out", _NEXT_PAGES | _NEXT_SITEMAP_TS | _NEXT_EXPORT
)
NEXT_SERVER = Framework(
    "next", ["next build"], ".next/server/app", _NEXT_PAGES | _NEXT_SITEMAP_TS | _NEXT_SERVER
)
NEXT_SITEMAP_EXPORT = Framework(
    "next",
    ["next build", "next-sitemap"],
    "out",
    _NEXT_PAGES | _NEXT_EXPORT | {"next-sitemap.config.js": _next_sitemap_config("out")},
)
NEXT_SITEMAP_SERVER = Framework(
    "next",
    ["next build", "next-sitemap"],
    "public",
    _NEXT_PAGES | _NEXT_SERVER | {"next-sitemap.config.js": _next_sitemap_config("public")},
)

DOCUSAURUS = Framework(
    "docusaurus",
    ["docusaurus build"],
    "build",
    {
        ".gitignore": "node_modules/\nbuild/\n.docusaurus/\n",
        "docusaurus.config.js": f"""export default {{
  title: "Чайная",
  url: "{HOME}",
  baseUrl: "/",
  trailingSlash: true,
  i18n: {{ defaultLocale: "ru", locales: ["ru", "uz"] }},
  presets: [["classic", {{ docs: {{ routeBasePath: "/" }}, blog: false }}]],
}};
""",
        "docs/index.md": "# Чайная\n",
        "docs/чай.md": "# Чай\n",
        "docs/draft.md": "# Черновик\n",
        "docs/old.md": "# Старое меню\n",
        "i18n/uz/docusaurus-plugin-content-docs/current/index.md": "# Choyxona\n",
        "static/robots.txt": robots() + f"Sitemap: {HOME}/uz/sitemap.xml\n",
        # Docusaurus leaves out a page whose own tag says noindex.
        "static/_headers": "/draft/\n  X-Robots-Tag: noindex\n",
        "static/_redirects": "/menu /uz/ 301\n/old/ / 301\n",
        "wrangler.toml": 'name = "tea"\npages_build_output_dir = "build"\n',
    },
)

VITEPRESS = Framework(
    "vitepress",
    ["vitepress build docs"],
    "docs/.vitepress/dist",
    {
        ".gitignore": "node_modules/\ndocs/.vitepress/dist/\ndocs/.vitepress/cache/\n",
        "docs/.vitepress/config.mts": f"""import {{ defineConfig }} from "vitepress";

export default defineConfig({{
  sitemap: {{ hostname: "{HOME}" }},
  cleanUrls: true,
  locales: {{ root: {{ label: "Русский", lang: "ru" }}, uz: {{ label: "O‘zbekcha", lang: "uz" }} }},
}});
""",
        "docs/index.md": "# Чайная\n",
        "docs/чай.md": "# Чай\n",
        "docs/draft.md": "---\nhead: [[meta, {name: robots, content: noindex}]]\n---\n# Черновик\n",
        "docs/old.md": "# Старое меню\n",
        "docs/uz/index.md": "# Choyxona\n",
        "docs/uz/ko‘k-choy.md": "# Ko‘k choy\n",
        "docs/public/robots.txt": robots(),
        "vercel.json": """{
  "outputDirectory": "docs/.vitepress/dist",
  "cleanUrls": true,
  "redirects": [{ "source": "/old", "destination": "/" }]
}
""",
    },
)


def _nuxt_page(title, language="ru"):
    return f"""<script setup>
useHead({{ title: "{title}", htmlAttrs: {{ lang: "{language}" }} }});
</script>
<template><h1>{title}</h1></template>
"""


NUXT = Framework(
    "nuxt",
    ["nuxt generate"],
    ".output/public",
    {
        ".gitignore": "node_modules/\n.nuxt/\n.output/\ndist\n",
        "nuxt.config.ts": f"""export default defineNuxtConfig({{
  modules: ["@nuxtjs/sitemap"],
  site: {{ url: "{HOME}", trailingSlash: true }},
  sitemap: {{ excludeAppSources: ["nuxt:pages"] }},
  telemetry: false,
}});
""",
        "app/pages/index.vue": _nuxt_page("Чайная"),
        "app/pages/чай.vue": _nuxt_page("Чай"),
        "app/pages/draft.vue": _nuxt_page("Черновик"),
        "app/pages/old.vue": _nuxt_page("Старое меню"),
        "app/pages/uz/index.vue": _nuxt_page("Choyxona", "uz"),
        "public/robots.txt": robots(),
        # The module leaves out a page whose own tag says noindex.
        "firebase.json": """{
  "hosting": {
    "public": ".output/public",
    "redirects": [{ "source": "/old/", "destination": "/", "type": 301 }],
    "headers": [{ "source": "/draft/", "headers": [{ "key": "X-Robots-Tag", "value": "none" }] }]
  }
}
""",
    },
)


def _eleventy_page(title, more=""):
    return f"---\nlayout: page.njk\ntitle: {title}\n{more}---\n"


ELEVENTY = Framework(
    "eleventy",
    ["eleventy"],
    "_site",
    {
        ".gitignore": "node_modules/\n_site/\n",
        "eleventy.config.mjs": """export default function (eleventyConfig) {
  eleventyConfig.addPassthroughCopy("src/robots.txt");
  return { dir: { input: "src" } };
}
""",
        "src/_data/site.json": f'{{\n  "url": "{HOME}"\n}}\n',
        "src/_includes/page.njk": f"""<!doctype html>
<html lang="{{{{ lang or 'ru' }}}}">
<meta charset="utf-8">
<title>{{{{ title }}}}</title>
<link rel="canonical" href="{{{{ site.url }}}}{{{{ page.url }}}}">
{{% if hidden %}}{NOINDEX}{{% endif %}}
<h1>{{{{ title }}}}</h1>
""",
        "src/sitemap.xml.njk": """---
permalink: /sitemap.xml
eleventyExcludeFromCollections: true
---
<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{%- for item in collections.all %}
  <url><loc>{{ site.url }}{{ item.url | urlencode | replace("%2F", "/") }}</loc></url>
{%- endfor %}
</urlset>
""",
        "src/index.md": _eleventy_page("Чайная"),
        "src/чай.md": _eleventy_page("Чай"),
        "src/draft.md": _eleventy_page("Черновик", "hidden: true\n"),
        "src/old.md": _eleventy_page("Старое меню"),
        "src/uz/index.md": _eleventy_page("Choyxona", "lang: uz\n"),
        "src/uz/ko‘k-choy.md": _eleventy_page("Ko‘k choy", "lang: uz\n"),
        "src/robots.txt": robots(),
        "netlify.toml": """[build]
publish = "_site"

[[redirects]]
from = "/old/"
to = "/"
force = true
""",
    },
)
