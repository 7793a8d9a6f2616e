"""The rules on URLs that name no page."""

import re
from functools import partial

from .. import url
from ..hosts.names import PROJECT_HOSTS
from ..sentences import later, say
from ..sites.sitemap import OpenSitemap
from ..xml.url_group import UrlGroup, UrlKind
from . import iso
from .rule import GOOGLE_SITEMAPS, WARNING, Rule
from .scopes import EachUrlGroup, Problem, Problems, each_url
from .url_spelling import LONGEST_URL


def _path_in_site(address: str, file: OpenSitemap) -> str:
    """Give the path without the site's base path. It starts with a slash."""
    origin, path = url.split(url.bare(url.comparable(address)))
    if file.settings.primary_mirror:
        return "/" + path.removeprefix(url.path_of(file.settings.primary_mirror)).lstrip("/")
    if origin.endswith(PROJECT_HOSTS):
        return re.sub("^/[^/]+(?=/.)", "", path)
    return path


_ASSET_FOLDER = (
    r"/(_astro|_next|_nuxt|assets?|build|bundles?|dist|(fav)?icons?|images|img|(java)?scripts?|js"
    r"|static|vendor|wp-content|wp-includes)/(.*/)?"
)
# Each message comes with a pattern for the end of the path.
_NOT_PAGES = {
    later("This is a style sheet, not a page"): r"\.(css|xsl)",
    later("This is a font, not a page"): r"\.(woff2?|ttf|otf|eot)",
    later("This is a source map, not a page"): r"\.(css|[cm]?js)\.map",
    later("This is a script, not a page"): rf"{_ASSET_FOLDER}[^/]+\.[cm]?js",
    later("This is an app's manifest, not a page"): (
        rf"\.webmanifest|(^/|{_ASSET_FOLDER})(asset-)?manifest\.json"
    ),
    later("This is robots.txt, not a page"): r"^/robots\.txt",
    later("This is a sitemap, not a page; a sitemap index is the place for it"): (
        r"[/_.-]sitemap[^/]*\.xml(\.gz)?|/sitemap\.txt"
    ),
    later("This is a search engine's ownership file, not a page"): url.OWNERSHIP_FILE,
    later("This is an app's empty shell, not a page"): url.APP_SHELL,
}
# A page in one of these is about the thing that it is named for, as /tags/normalize.css is.
_TOPIC_FOLDER = r"/(tags?|topics?|category|categories|wiki|glossary|packages?)/[^/]+$"


def _why_not_page(address: str, file: OpenSitemap) -> str:
    """Say why the URL is not a page. The answer is empty if it may be one."""
    path = _path_in_site(address, file)
    if len(path) > LONGEST_URL or re.search(_TOPIC_FOLDER, path):
        return ""
    reasons = (say(why) for why, end in _NOT_PAGES.items() if re.search(f"(?i)({end})$", path))
    return next(reasons, "")


# For speed: a path that matches any of the above has one of these names or extensions.
_NAMES = ("/google", "/yandex_", "/offline-plugin-app-shell")
_HTML_NAMES = ("/200.html", "/baidu_verify_", "/naver")
_EXTENSIONS = r"\.(?:css|[cm]?js|eot|[ot]tf|txt|webmanifest|woff|x[ms]l)"


def _has_sign_of_file(paths: str) -> bool:
    paths = paths.lower()
    has_name = any(name in paths for name in (*_NAMES, *_HTML_NAMES))
    return has_name or bool(re.search(_EXTENSIONS, paths))


def _may_hold_files(urls: UrlGroup) -> bool:
    if urls.has_after_origin((".",)):
        return _has_sign_of_file("\0".join(set(urls.paths)))
    return urls.may_hold(*_NAMES)


def _not_page(urls: UrlGroup, file: OpenSitemap) -> Problems:
    if urls.kind is UrlKind.PAGE:
        why = partial(_why_not_page, file=file)
        yield Problem(why, at=urls.column.where(_has_sign_of_file).where(why))


NOT_PAGE = Rule(
    "url-not-page",
    WARNING,
    "A listed file is no page",
    "A style sheet, font, source map, manifest, robots.txt or sitemap; a search engine's ownership "
    "file; an app's shell, such as `200.html`; a script in an asset folder. Nobody should land on "
    "one from a search. Documents and feeds are fine, and so is `/tags/node.js`.",
    GOOGLE_SITEMAPS,
    bad="https://example.uz/assets/site.css",
    good="https://example.uz/menu.pdf",
    help="The generator lists every file that it finds. Exclude this one in its settings.",
    check=EachUrlGroup(_not_page, only_if=_may_hold_files),
)

# Sites also name a language's folder for its country.
_LANGUAGE_FOLDERS = iso.LANGUAGES | {"by", "cn", "cz", "dk", "gr", "jp", "kz", "tj", "ua"}
_ERROR_PAGE = r"(?:/([a-z]{2})(?:[_-]\w{2,4}){0,2})?/(?:404|500)(?:/|/index\.html|\.html?|\.php)?"


def _error_page(address: str, file: OpenSitemap) -> Problems:
    found = re.fullmatch(_ERROR_PAGE, _path_in_site(address, file))
    if found and (found[1] is None or found[1] in _LANGUAGE_FOLDERS):
        yield Problem(say("This is the error page; leave it out of the sitemap"))


ERROR_PAGE = Rule(
    "url-error-page",
    WARNING,
    "The 404 or 500 page is listed",
    "An error page should not be indexed. It counts at the site's base and in a language's folder: "
    "`/p/404.html` is a product.",
    GOOGLE_SITEMAPS,
    bad="https://example.uz/404.html",
    check=each_url(_error_page, only_if=lambda urls: urls.may_hold("/404", "/500")),
)
