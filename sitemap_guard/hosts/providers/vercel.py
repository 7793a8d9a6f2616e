"""Vercel: vercel.json."""

import os
import re
from collections.abc import Iterator
from functools import partial

from ... import url
from ...project.assignments import Table
from ...results import Cause
from ..checkout import Checkout, Provider
from ..code import SCRIPTS, code, declared_routes, dependency, framework_server
from ..headers import header_rules
from ..patterns import EVERYTHING, ignore_rules, never_published, parameters, query_values, regular
from ..regex import Regex
from ..routing import CONDITION, PATTERN, Condition, Endings, HostRequest, HostRule, Routing

# Vercel builds these with routes of its own, even if they export plain files.
_OWN_ROUTES = r"next|nuxt3?|gatsby|@sveltejs/kit"
# These get a fallback to the home page, or are a server.
_OWN_FALLBACK = (
    r"react-scripts|@vue/cli-service|@angular/cli|@ionic/(react|angular)|ember-cli|preact-cli"
    r"|polymer-cli|sirv-cli|umi|@stencil/core|@dojo/framework|sanity|express|hono|koa|fastify"
    r"|h3|elysia|@nestjs/core|ember-source"
)
# Vercel takes each of these for a server, which gets every URL that has no file.
_SERVER_FILES = (
    *(f"{folder}server{suffix}" for folder in ("", "src/") for suffix in SCRIPTS),
    *(
        f"{folder}{name}.py"
        for folder in ("", "src/", "app/")
        for name in ("app", "index", "main", "server", "wsgi", "asgi")
    ),
    *"manage.py main.go cmd/api/main.go cmd/server/main.go config.ru src/main.rs".split(),
    ".vercel/output/config.json",
)
_PYTHON_SERVERS = r"(?i)\b(django|fastapi|fasthtml|flask)\b"
_FUNCTIONS = (*SCRIPTS, ".py", ".go", ".rb", ".rs", ".php")
_MOST_CONDITIONS = 32  # Vercel's schema allows 16 in `has` and 16 in `missing`


def _governing(checkout: Checkout, path: str) -> Table | None:
    if path.endswith(SCRIPTS):
        return Table(path, {}, {})
    config = checkout.config(path)
    folder = config.text("outputDirectory")
    return config if not folder or checkout.is_published(config.folder, folder) else None


def _routing(checkout: Checkout, config: Table) -> Routing:
    rules = [*_path_redirects(config), *_low_level(config)]
    rules += [route(x)._replace(status=redirect_status(x)) for x in config.each("redirects", Table)]
    rules += [*_functions(checkout), *framework_server(checkout)]
    rules += dependency(checkout, _OWN_ROUTES, force=False)
    for each in config.each("rewrites", Table):
        rules.append(route(each)._replace(status=each.get("statusCode", int) or 200, force=False))
    if line := config.line("bulkRedirectsPath"):
        rules.append(HostRule(EVERYTHING, line, force=False, unknown=PATTERN))
    unpublished = never_published("node_modules .git .env.local")
    if config.folder == checkout.root:  # otherwise it is about the sources, and not the build
        unpublished += ignore_rules(checkout.lines(checkout.published(".vercelignore")))
    return Routing(
        _endings(clean=bool(config.get("cleanUrls", bool))),
        rules=[*rules, *_fallbacks(checkout)],
        headers=[x._replace(target=_with_captures(x.target)) for x in header_rules(config, route)],
        unpublished=unpublished,
        follows_dead_rewrites=True,
    )


def _fallbacks(checkout: Checkout) -> Iterator[HostRule]:
    """Look for signs that Vercel adds a last route of its own, to a server or the home page."""
    yield from dependency(checkout, _OWN_FALLBACK, force=False)
    for path in checkout.find(*_SERVER_FILES):
        yield code(EVERYTHING, Cause(os.path.normpath(path)), force=False)
    for path in checkout.find("requirements.txt", "pyproject.toml", "Pipfile"):
        if line := checkout.first_line(path, _PYTHON_SERVERS):
            yield code(EVERYTHING, line, force=False)


def _endings(clean: bool) -> Endings:
    files = ["/index.html", "/index.htm", ".html"] if clean else ["/index.html", "/index.htm"]
    endings = {"/": dict.fromkeys(files, "/"), "": dict.fromkeys(["", *files], "")}
    # cleanUrls renames x.html to x, so not even a rewrite finds a file by its old name.
    return {".html": {}, **endings} if clean else endings


def _path_redirects(config: Table) -> Iterator[HostRule]:
    """Yield the redirects of `cleanUrls` and `trailingSlash`, which need no file to apply."""
    slash = config.get("trailingSlash", bool)
    end = "/" if slash else ""

    def redirect(regex: str, target: str) -> HostRule:
        return HostRule(Regex(regex), config.line("cleanUrls"), target, 308)

    if config.get("cleanUrls", bool):
        yield redirect(r"/index(?:\.html)?/?", "/")
        yield redirect(r"/(.+)/index(?:\.html)?/?", "/:1" + end)
        yield redirect(r"/(.*)\.html/?", "/:1" + end)
    if slash is not None:
        yield from slash_redirects(slash, config.line("trailingSlash"))


def slash_redirects(adds_slash: bool, line: Cause | None) -> Iterator[HostRule]:
    if adds_slash:
        yield HostRule(Regex(r"(?!/\.well-known(?:/|$))(.*/[^/.]++)"), line, ":1/", 308)
        yield HostRule(Regex(r"(?!/\.well-known/)(.*[^/]\.\w++)/"), line, ":1", 308)
    else:
        yield HostRule(Regex("/(.*)/"), line, "/:1", 308)


def redirect_status(rule: Table) -> int:
    if (permanent := rule.get("permanent", bool)) is None:
        return rule.get("statusCode", int) or 308
    return 308 if permanent else 307


def route(rule: Table) -> HostRule:
    source, destination = rule.text("source"), rule.values.get("destination", "")
    conditions: list[Condition] = []
    # The source is compared with the encoded path, and we see only the decoded one.
    unknown = "" if source.isascii() and isinstance(destination, str) else PATTERN
    for key in ("has", "missing"):
        for each in rule.each(key, Table):
            value = each.values.get("value", ".*")
            if each.text("type") in ("host", "query") and isinstance(value, str):
                conditions.append(partial(_has, each, Regex(regular(value)), key == "has"))
            else:
                unknown = CONDITION
    if len(conditions) > _MOST_CONDITIONS:
        conditions, unknown = [], PATTERN
    target = _with_captures(str(destination))
    pattern = Regex(parameters(source))
    return HostRule(pattern, rule.line("source"), target, conditions=conditions, unknown=unknown)


def _with_captures(target: str) -> str:
    """Respell the capture `$1` as `:1`, which is how a rule's target names it."""
    return re.sub(r"\$(?=\d)", ":", target)


def _has(
    item: Table, pattern: Regex, is_wanted: bool, request: HostRequest
) -> dict[str, str] | None:
    if item.values["type"] == "host":
        name, value = "host", url.host_of(request.origin)
    else:
        name = str(item.values.get("key"))
        value = query_values(request.query).get(name, "")
    captures = pattern.match(value) if value else None
    if not is_wanted:
        return {} if captures is None else None
    return None if captures is None else captures | {name: value}


def _low_level(config: Table) -> Iterator[HostRule]:
    """vercel.ts, `builds` and `routes` can do anything to the URLs that they match."""
    if config.path.endswith(SCRIPTS) or config.line("builds"):
        yield code(EVERYTHING, config.line("builds") or Cause(config.path))
    force = True
    for each in config.each("routes", Table):
        if each.text("handle"):
            force = False
        else:
            source = regular(each.text("src") or each.text("source")).removeprefix("^")
            pattern = Regex(f"/?(?:{source})")
            yield HostRule(pattern, each.line("src", "source"), force=force, unknown=PATTERN)


def middleware(checkout: Checkout, stems: list[str]) -> Iterator[HostRule]:
    for path in checkout.find(*(stem + suffix for stem in stems for suffix in SCRIPTS)):
        routes = declared_routes(checkout, path, "matcher", matcher)
        yield from routes or [code(EVERYTHING, Cause(path))]


def _functions(checkout: Checkout) -> Iterator[HostRule]:
    yield from middleware(checkout, ["middleware"])
    for folder in checkout.folders:
        scripts = checkout.files_under(os.path.join(folder, "api"))
        if path := next((each for each in scripts if each.endswith(_FUNCTIONS)), ""):
            yield code(Regex("/api(?:/.*)?"), Cause(path), force=False)


def matcher(source: str, ignores_case: bool = False) -> Regex:
    return Regex(parameters(source) + "/?", ignores_case)


VERCEL = Provider(
    "vercel",
    "Vercel",
    _endings(clean=False),
    _routing,
    (".vercel.app",),
    ("vercel.json", "vercel.toml", "vercel.ts"),
    _governing,
)
