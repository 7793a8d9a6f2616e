"""Small sites for real generators. Each takes its public URL, or None, and returns its folder."""

import json
import subprocess
import sys

from documents import html


def _run(*words, **options):
    subprocess.run(words, check=True, **options)


def hugo(project, address):
    project.write(
        {
            "hugo.toml": f"""{f'baseURL = "{address}"' if address else ""}
defaultContentLanguage = "ru"
defaultContentLanguageInSubdir = true
enableRobotsTXT = true
[languages.ru]
weight = 1
[languages.uz]
weight = 2
""",
            "content/tea.ru.md": "---\nslug: зелёный-чай\ndate: 2025-03-04\ntags: [чай]\n---\n",
            "content/tea.uz.md": "---\nslug: кўк-чой\ndate: 2025-03-04\n---\n",
            "content/only.uz.md": "---\nslug: qo‘qon\naliases: [/old/]\n---\n",
            "layouts/robots.txt": 'User-agent: *\nSitemap: {{ "sitemap.xml" | absURL }}\n',
            **dict.fromkeys(
                ["layouts/_default/single.html", "layouts/_default/list.html"],
                html('<link rel="canonical" href="{{ .Permalink }}">'),
            ),
        }
    )
    _run("hugo", "--quiet", "--minify")
    return "public"


def hugo_with_faults(project, address):
    """Hugo lists a noindex page, a redirect and the 404 page, and misses a static page."""
    head = """<link rel="canonical" href="{{ .Permalink }}">
{{ if .Params.noindex }}<meta name="robots" content="noindex">{{ end }}
{{ with .Params.to }}<meta http-equiv="refresh" content="0; url={{ . }}">{{ end }}"""
    layout = html(head).replace("<p>", '<a href="/shop/">Shop</a><a href="/old/">Tea</a>')
    project.commit(
        {
            ".gitignore": "public/\n",
            "hugo.toml": f'baseURL = "{address}"\ndisableKinds = ["taxonomy", "term"]\n',
            "content/tea.md": "---\ndate: 2025-03-04\naliases: [/old/]\n---\n",
            "content/thanks.md": "---\nnoindex: true\n---\n",
            "content/menu.md": "---\nto: /tea/\n---\n",
            "content/404.md": "---\nurl: /404.html\n---\n",
            "static/shop/index.html": html(),
            "layouts/_default/single.html": layout,
            "layouts/_default/list.html": layout,
        }
    )
    _run("hugo", "--quiet")
    return "public"


def jekyll(project, address):
    project.write(
        {
            "_config.yml": f"url: {(address or '').rstrip('/')}\nplugins: [jekyll-sitemap]\n",
            "_layouts/page.html": html(
                '<link rel="canonical" href="{{ page.url | absolute_url }}">'
            ),
            **dict.fromkeys(
                ["index.md", "404.html", "tea & cake.md", "_posts/2025-03-04-чай.md"],
                "---\nlayout: page\n---\n",
            ),
            "menu.pdf": "%PDF",
        }
    )
    _run("jekyll", "build", "--quiet")
    return "_site"


def mkdocs(project, address):
    project.write(
        {
            "mkdocs.yml": "site_name: Tea\n" + (f"site_url: {address}\n" if address else ""),
            **dict.fromkeys(["docs/index.md", "docs/чай.md", "docs/guide/green tea.md"], "# Tea\n"),
        }
    )
    _run(sys.executable, "-m", "mkdocs", "build", "--quiet")
    return "site"


def sphinx(project, address):
    project.write(
        {
            "conf.py": f"""extensions = ["sphinx_sitemap"]
html_baseurl = {address or ""!r}
sitemap_url_scheme = "{{link}}"
sitemap_locales = [None]
sitemap_excludes = ["search.html", "genindex.html"]
""",
            "index.rst": "Tea\n===\n\n.. toctree::\n\n   guide/green\n",
            "guide/green.rst": "Green\n=====\n",
        }
    )
    _run(sys.executable, "-m", "sphinx", "--quiet", ".", "_build/html")
    return "_build/html"


_NPM_SCRIPT = """
const { simpleSitemapAndIndex } = require("sitemap");
const hostname = process.argv[2];
const links = [{ lang: "ru", url: "/ru/чай/" }, { lang: "uz", url: "/uz/choy/" }];
const video = [{
  thumbnail_loc: "https://cdn.example.kz/a.jpg", title: "Tea & cake", description: "It's <hot>",
  content_loc: "https://cdn.example.kz/a.mp4", duration: 90, rating: 4.5, tag: ["tea"],
  family_friendly: "yes", restriction: "UZ KZ", "restriction:relationship": "allow",
}];
const news = {
  publication: { name: "Daily", language: "uz" }, title: "Harvest",
  publication_date: new Date().toISOString(),
};
simpleSitemapAndIndex({
  hostname, destinationDir: "./dist", limit: 2, gzip: true,
  sourceData: [
    { url: "/", changefreq: "daily", priority: 1, lastmod: "2025-03-04" },
    { url: "/ru/чай/", links, img: [{ url: "/cup 1.jpg", caption: "Cup" }] },
    { url: "/uz/choy/", links, video },
    { url: "/news/?a=1&b=2", news },
  ],
});
"""


def npm_sitemap(project, address):
    pages = ["index.html", "ru/чай/index.html", "uz/choy/index.html", "news/index.html"]
    project.write({"build.js": _NPM_SCRIPT, **{f"dist/{page}": html() for page in pages}})
    project.write({"dist/cup 1.jpg": b""})
    _run("node", "build.js", address)
    return "dist"


_DJANGO_SCRIPT = """
import datetime, json, sys
from wsgiref.simple_server import make_server
import django
from django.conf import settings

settings.configure(
    ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], SITE_ID=1, SECRET_KEY="test",
    LANGUAGE_CODE="ru", LANGUAGES=[("ru", "ru"), ("uz", "uz")],
    INSTALLED_APPS=["django.contrib.sites", "django.contrib.sitemaps"],
    MIDDLEWARE=["django.middleware.locale.LocaleMiddleware"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}},
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
)
django.setup()

from django.conf.urls.i18n import i18n_patterns
from django.contrib.sitemaps import Sitemap, views
from django.contrib.sites.models import Site
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import path, reverse

class Pages(Sitemap):
    protocol, i18n, alternates, limit = "https", True, True, 4
    def items(self): return ["чай", "cocoa", "coffee"]
    def location(self, slug): return reverse("page", args=[slug])
    def lastmod(self, slug): return datetime.date(2025, 3, 4)

maps = {"sitemaps": {"pages": Pages}}
urlpatterns = [
    path("sitemap.xml", views.index, maps),
    path("sitemap-<section>.xml", views.sitemap, maps, "django.contrib.sitemaps.views.sitemap"),
    *i18n_patterns(path("<slug>/", lambda request, slug: HttpResponse("<html>"), name="page")),
]
call_command("migrate", verbosity=0)
if domain := json.loads(sys.argv[1]):
    Site.objects.update(domain=domain)
    Site.objects.clear_cache()
server = make_server("127.0.0.1", 0, get_wsgi_application())
server.socket.listen(32)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
"""


def django(project, domain):
    """A process that prints its own URL, then serves."""
    project.write({"serve.py": _DJANGO_SCRIPT})
    words = [sys.executable, "serve.py", json.dumps(domain)]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
