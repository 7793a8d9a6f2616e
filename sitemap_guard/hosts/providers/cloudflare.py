"""Cloudflare Pages, and a Worker's static assets. They share `_redirects` and `_headers`."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from ... import url
from ...paths import as_text, relative
from ...project.assignments import Table, UnreadableError
from ...results import Cause
from ...sentences import say
from ..checkout import Checkout, Provider
from ..code import code, framework_server, scripts_in
from ..headers import ROBOTS, header_blocks
from ..matching import HostRules
from ..patterns import EVERYTHING, ignore_rules, never_published, splats, starting_like
from ..regex import Regex, UndecidableError
from ..routing import Condition, Endings, HostRequest, HostRule, Routing

_CONFIGS = ("wrangler.json", "wrangler.jsonc", "wrangler.toml")
_STATUSES = ("200", "301", "302", "303", "307", "308")
_STATIC_RULES, _DYNAMIC_RULES, _HEADER_BLOCKS, _LINE_CHARACTERS = 2000, 100, 100, 2000

_PAGES_ENDINGS: Endings = {
    "/index.html": {"/index.html": "/"},
    "/index": {"/index": "/index"},
    "/index/": {"/index/index.html": "/index/"},
    ".html": {".html": "", ".html/index.html": ".html/"},
    "/": {"/index.html": "/", ".html": ""},
    "": {"": "", ".html": "", "/index.html": "/"},
}
_PAGES_DROPS = "/functions /_worker.js /_routes.json /_redirects /_headers /.wrangler"
_PAGES_DROPS += " node_modules .git .DS_Store"


def _workers_endings(page: str, folder: str) -> Endings:
    """`page` and `folder` end the URLs of `x.html` and of `x/index.html`."""
    index_first, page_first = {"/index.html": folder, ".html": page}, {".html": page}
    return {
        "/index.html": index_first,
        "/index": {"/index": "/index", **index_first},
        ".html": page_first | index_first | {".html/index.html": ".html" + folder},
        "/": index_first,
        "": {"": ""} | page_first | index_first,
    }


_HTML_HANDLING: dict[str, Endings] = {
    "auto-trailing-slash": _workers_endings("", "/"),
    "force-trailing-slash": _workers_endings("/", "/"),
    "drop-trailing-slash": _workers_endings("", ""),
    "none": {"/": {}, "": {"": ""}},
}


def _governing_pages(checkout: Checkout, path: str) -> Table | None:
    config = checkout.config(path, comments=True)
    folder = config.text("pages_build_output_dir")
    return config if folder and checkout.is_published(config.folder, folder) else None


def _governing_workers(checkout: Checkout, path: str) -> Table | None:
    config = checkout.config(path, comments=True)
    if not config.line("assets", "site") or config.line("pages_build_output_dir"):
        return None
    folder = config.table("assets").text("directory") or config.table("site").text("bucket")
    return config if not folder or checkout.is_published(config.folder, folder) else None


def _pages(checkout: Checkout, config: Table) -> Routing:
    rules, loops = _redirects(checkout, html_handling=True)
    rules.append(HostRule(Regex("(.*)/index/?"), None, ":1/", 308, force=False))
    # Without 404.html, a missing URL gets the home page. That counts as an app's shell only
    # if a rule asks for it, or if the site has no other page.
    if not checkout.published("404.html"):
        rules += [rule._replace(force=False) for rule in loops if rule.target == "/index.html"]
        if _has_one_page(checkout.root):
            rules.append(HostRule(EVERYTHING, None, "/index.html", force=False))
    headers = _headers(checkout)
    if re.search(r"//[^./]+\.[^./]+\.pages\.dev/", checkout.mirror):  # a preview
        headers.insert(0, HostRule(EVERYTHING, None, "noindex", header=ROBOTS))
    return Routing(
        _PAGES_ENDINGS,
        redirect_status=308,
        rules=[*framework_server(checkout), *_functions(checkout), *rules],
        headers=headers,
        unpublished=never_published(_PAGES_DROPS),
        keeps_doubled_slashes=True,
        falls_back_to_home_page=True,
        redirects_after_rewrite=True,
        follows_dead_rewrites=True,
    )


def _has_one_page(root: str) -> bool:
    """Whether index.html is the only page. A search engine's proof of ownership is no page."""
    pages = (
        os.path.join(parent, name)
        for parent, _, names in os.walk(root)
        for name in names
        if name.endswith((".html", ".htm")) and not re.match("google[0-9a-f]{16}|yandex_", name)
    )
    return list(islice(pages, 2)) == [os.path.join(root, "index.html")]


def _functions(checkout: Checkout) -> list[HostRule]:
    """Give URLs to Pages Functions: all to `_worker.js`, and one route to each function."""
    rules = []
    if os.path.exists(worker := os.path.join(checkout.root, "_worker.js")):
        rules.append(code(EVERYTHING, Cause(worker)))
    for folder in (os.path.join(each, "functions") for each in checkout.folders):
        for path in scripts_in(checkout, folder):
            if "onRequest" in checkout.read(path):
                route = "/" + os.path.splitext(as_text(relative(path, folder)))[0]
                route = route.removesuffix("/index").replace("/_middleware", "/*")
                rules.append(code(starting_like(route), Cause(path)))
    if rules and (routes_file := checkout.published("_routes.json")):
        routes = checkout.config(routes_file)
        invoked = _invoked(routes.each("include", str), routes.each("exclude", str))
        return [rule._replace(conditions=[invoked]) for rule in rules]
    return rules


def _invoked(include: list[str], exclude: list[str]) -> Condition:
    """Make the condition that a request matches `include` and does not match `exclude`."""
    included = HostRules([HostRule(starting_like(each), None) for each in include])
    excluded = HostRules([HostRule(Regex(splats(each)), None) for each in exclude])

    def condition(request: HostRequest) -> dict[str, str] | None:
        def is_in(routes: HostRules) -> bool:
            match = next(routes.matches(request), None)
            if match and match.rule.unknown:
                raise UndecidableError
            return match is not None

        return {} if is_in(included) and not is_in(excluded) else None

    return condition


def _workers(checkout: Checkout, config: Table) -> Routing:
    assets = config.table("assets")
    handling, setting = assets.text("html_handling"), assets.line("html_handling")
    if handling and handling not in _HTML_HANDLING:
        sentence = say("The file cannot be read: html_handling has an unknown value.")
        raise UnreadableError(sentence, setting or Cause(config.path))
    endings = _HTML_HANDLING[handling or "auto-trailing-slash"]
    rules = [*_worker_first(config), *_redirects(checkout, html_handling=handling != "none")[0]]
    if config.line("main"):
        rules.append(code(EVERYTHING, config.line("main"), force=False))
    elif assets.text("not_found_handling") == "single-page-application":
        rules.append(
            HostRule(EVERYTHING, assets.line("not_found_handling"), "/index.html", force=False)
        )
    ignores = ignore_rules(checkout.lines(checkout.published(".assetsignore")))
    return Routing(
        endings,
        redirect_status=307,
        settings=dict.fromkeys(endings, setting),
        rules=rules,
        headers=_headers(checkout),
        unpublished=never_published("/.assetsignore /_redirects /_headers") + ignores,
        redirects_only_to_same_file=True,
        redirects_after_rewrite=True,
        follows_dead_rewrites=True,
    )


def _worker_first(config: Table) -> Iterator[HostRule]:
    """Yield rules for the requests that reach the script even if there is a file."""
    assets, environments = config.table("assets"), config.table("env")
    for name in environments.values:  # we cannot tell which one is deployed
        own = environments.table(name).get("assets", Table)
        if own and own.values != assets.values:
            yield code(EVERYTHING, environments.table(name).line("assets"))
    first, line = assets.values.get("run_worker_first"), assets.line("run_worker_first")
    if isinstance(first, list):
        routes = assets.each("run_worker_first", str)
        include = [each for each in routes if not each.startswith("!")]
        exclude = [each[1:] for each in routes if each.startswith("!")]
        yield code(EVERYTHING, line)._replace(conditions=[_invoked(include, exclude)])
    elif first or config.line("site"):
        yield code(EVERYTHING, line or config.line("site"))


def _redirects(checkout: Checkout, html_handling: bool) -> tuple[list[HostRule], list[HostRule]]:
    """Return the rules that Cloudflare keeps, and the site-wide ones that it drops as loops."""
    rules: dict[str, HostRule] = {}
    loops, static, dynamic = [], 0, 0
    for line, text in checkout.lines(checkout.published("_redirects")):
        words = re.split(r"\s#", text, maxsplit=1)[0].split()
        if len(text) > _LINE_CHARACTERS or len(words) not in (2, 3) or url.is_url(words[0]):
            continue
        source, target, status = [*words, "302"][:3]
        source = url.bare(url.rooted(source))
        if dynamic or re.search(r"\*|:[A-Za-z]", source):
            dynamic += 1
        else:
            static += 1
        if dynamic > _DYNAMIC_RULES:
            break
        is_local = target.startswith("/")
        is_valid = is_local or (target.startswith("https://") and status != "200")
        if not is_valid or status not in _STATUSES or source.count("*") > 1:
            continue
        rule = HostRule(Regex(splats(source)), line, target, int(status))
        is_index = is_local and target.endswith(("/index", "/index.html"))
        if is_index and (source.endswith("/*") or (source.endswith("/") and html_handling)):
            if source == "/*" and status == "200":
                loops.append(rule)
        elif dynamic or static <= _STATIC_RULES:
            rules.setdefault(source, rule)
    return list(rules.values()), loops


def _headers(checkout: Checkout) -> list[HostRule]:
    """A header's values add up until `! Name` removes them. A pattern's last block counts."""
    rules = []
    for source, values in dict(islice(header_blocks(checkout), _HEADER_BLOCKS)).items():
        origin, path = url.split(source)
        if path.count("*") > 1 or (origin and not _is_mirror(checkout, origin)):
            continue
        pattern = Regex(splats(url.rooted(path)))
        for name, value, line in sorted(values, key=lambda each: bool(each.value)):
            rules.append(HostRule(pattern, line, value, force=not value, header=name))
    return rules


def _is_mirror(checkout: Checkout, origin: str) -> bool:
    try:
        return Regex(splats(origin, "[^/.]")).match(checkout.origin) is not None
    except UndecidableError:
        return False


PAGES = Provider(
    "cloudflare-pages",
    "Cloudflare Pages",
    _PAGES_ENDINGS,
    _pages,
    (".pages.dev",),
    _CONFIGS,
    _governing_pages,
)
WORKERS = Provider(
    "cloudflare-workers",
    "Cloudflare Workers",
    _HTML_HANDLING["auto-trailing-slash"],
    _workers,
    (".workers.dev",),
    _CONFIGS,
    _governing_workers,
)
