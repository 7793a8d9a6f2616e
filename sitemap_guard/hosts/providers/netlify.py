"""Netlify: `_redirects`, `_headers` and netlify.toml."""

import os
import re
from collections.abc import Iterator
from functools import partial, reduce
from itertools import product

from ... import url
from ...project.assignments import NO_CONFIG, Table
from ...results import Cause
from ..checkout import Checkout, Provider
from ..code import code, declared_routes, framework_server, scripts_in
from ..headers import NAMES, header_blocks
from ..patterns import EVERYTHING, never_published, query_values, splats, starting_like
from ..regex import Regex, UndecidableError
from ..routing import CODE, CONDITION, PATTERN, Endings, HostRequest, HostRule, Routing

_PRETTY: Endings = {
    "/": {".html": "", "/index.html": "/", "/index.htm": "/", ".htm": ""},
    "": {"": "", ".html": "", ".htm": "", "/index.html": "/", "/index.htm": "/"},
}
_NOT_PRETTY: Endings = {
    "/": dict.fromkeys(("/index.html", "/index.htm", ".html", ".htm"), "/"),
    "": dict.fromkeys(("", ".html", ".htm", "/index.html", "/index.htm"), ""),
}
_DROPS = ".* !.well-known __MACOSX /_redirects /_headers"
_GENERATED_FUNCTIONS = ("v1/functions", "v1/edge-functions", "functions-internal", "edge-functions")
_FUNCTION_KEYS = ("functions", "edge_functions")


def _holder(config: Table, key: str, *inside: str) -> Table:
    """Find the table that has a build setting. The production context overrides [build]."""
    production = reduce(Table.table, ("context", "production", *inside), config)
    return production if production.line(key) else reduce(Table.table, ("build", *inside), config)


def _listed(key: str, config: Table, generated: Table) -> list[Table]:
    """List the rules of one kind. A list in the production context replaces the general one."""
    production = config.table("context").table("production")
    own = production if isinstance(production.values.get(key), list) else config
    return own.each(key, Table) + generated.each(key, Table)


def _governing(checkout: Checkout, path: str) -> Table | None:
    config = checkout.config(path)
    base, publish = (_holder(config, key).text(key) for key in ("base", "publish"))
    if not publish:
        folder = os.path.normpath(os.path.join(config.folder, base.strip("/")))
        return config if not base or folder in checkout.folders else None
    # In a monorepo, the paths of a package's file start from the repository's root.
    starts = (config.folder, checkout.repository)
    governs = any(checkout.is_published(each, base, publish) for each in starts)
    return config if governs or checkout.is_published(config.folder, publish) else None


def _routing(checkout: Checkout, config: Table) -> Routing:
    processing = _holder(config, "skip_processing", "processing")
    html = _holder(config, "pretty_urls", "processing", "html")
    is_pretty = html.get("pretty_urls", bool) is not False
    if processing.get("skip_processing", bool):  # an old switch, which turned Pretty URLs off too
        is_pretty = False
    # A framework's build can write a second config. The site's own rules come before its rules.
    path = next(checkout.find(os.path.join(".netlify", "v1", "config.json")), None)
    generated = checkout.config(path) if path else NO_CONFIG
    redirects = generated.each("redirects!", Table) + _listed("redirects", config, generated)
    rules = [
        *_functions(checkout, config, generated),
        *_from_file(checkout),
        *_from_config(checkout, redirects),
        *_fallbacks(checkout, config, generated),
    ]
    drops = _DROPS + " /node_modules" if config.folder == checkout.root else _DROPS
    return Routing(
        _PRETTY if is_pretty else _NOT_PRETTY,
        settings=dict.fromkeys(_PRETTY, html.line("pretty_urls")),
        rules=[*framework_server(checkout), *rules],
        headers=list(_headers(checkout, _listed("headers", config, generated))),
        unpublished=never_published(drops),
        ignores_case=True,
        redirects_to_lower_case=is_pretty,
    )


def _fallbacks(checkout: Checkout, config: Table, generated: Table) -> Iterator[HostRule]:
    """Yield the rules for a URL with no file: a build's own code, or the app's shell."""
    for start, folder in product(checkout.folders, _GENERATED_FUNCTIONS):
        for path in scripts_in(checkout, start, ".netlify", *folder.split("/"))[:1]:
            yield code(EVERYTHING, Cause(path), force=False)
    holder = config if config.line("spa_fallback") else generated
    if holder.get("spa_fallback", bool):
        yield HostRule(EVERYTHING, holder.line("spa_fallback"), "/index.html", force=False)


def _functions(checkout: Checkout, config: Table, generated: Table) -> Iterator[HostRule]:
    for each in _listed("edge_functions", config, generated):
        yield code(starting_like(each.text("path") or "*"), each.line("path", "function"))
    build, base = config.table("build"), config.table("build").text("base").strip("/")
    named = (config.table("functions").text("directory"), *map(build.text, _FUNCTION_KEYS))
    for start in checkout.folders:
        for folder in ("netlify/functions", "netlify/edge-functions", *filter(None, named)):
            for path in scripts_in(checkout, start, base, folder.strip("/")):
                yield from declared_routes(checkout, path, "path", starting_like) or []
                yield from declared_routes(checkout, path, "pattern", lambda _: EVERYTHING) or []


def _from_file(checkout: Checkout) -> Iterator[HostRule]:
    """Read `_redirects`. A line has a source, query parameters, target, status and conditions."""
    for line, text in checkout.lines(checkout.published("_redirects")):
        source, *words = re.split(r"\s#", text, maxsplit=1)[0].split()
        at = next((n for n, word in enumerate(words) if word[0] == "/" or url.is_url(word)), None)
        if at is None:
            continue
        target, *rest = words[at:]
        if status := re.fullmatch("([0-9]{3})(!?)", rest[0] if rest else "301"):
            query = {name: value for name, _, value in (word.partition("=") for word in words[:at])}
            rule = HostRule(EVERYTHING, line, target, int(status[1]), force=bool(status[2]))
            yield from _matching(checkout, rule, source, query, has_conditions=len(rest) > 1)


def _from_config(checkout: Checkout, listed: list[Table]) -> Iterator[HostRule]:
    """Read the redirects in netlify.toml. Three keys have older names, which still work."""
    for each in listed:
        source = each.text("from") or each.text("origin")
        target = each.text("to") or each.text("destination")
        status = str(each.values.get("status", 301))
        if source and target and re.fullmatch("[0-9]{3}", status):
            force = bool(each.values.get("force"))
            rule = HostRule(EVERYTHING, each.line("from", "origin"), target, int(status), force)
            wanted = next((k for k in ("query", "params") if each.line(k)), "parameters")
            query = {name: str(value) for name, value in each.table(wanted).values.items()}
            has_conditions = bool(each.table("conditions").values)
            yield from _matching(checkout, rule, source, query, has_conditions)


def _matching(
    checkout: Checkout, rule: HostRule, source: str, query: dict[str, str], has_conditions: bool
) -> Iterator[HostRule]:
    """Yield `rule` with its pattern and conditions, unless it is for another domain."""
    origin, path = url.split(source)
    path = url.decode(url.rooted(path))
    if origin and url.key(origin) != checkout.origin + "/":
        return
    conditions = [partial(_query_captures, query)] if query else []
    unknown = ""
    if has_conditions:
        unknown = CONDITION
    elif rule.target.startswith("/.netlify/"):
        unknown = CODE
    elif "*" in path[:-1] or not source.isascii():  # the docs and the matcher differ on these
        unknown = PATTERN
    yield rule._replace(pattern=Regex(_regex(path)), conditions=conditions, unknown=unknown)


def _regex(path: str) -> str:
    """A final slash does not count, and `/blog/*` matches `/blog` too."""
    if "*" in path[:-1]:  # the widest reading, as its effect is not predicted
        return splats(path.replace("/*", "*").removesuffix("/")) + "/?"
    segments = [
        splats(segment) if re.fullmatch(r":\w+|.*\*.*", segment) else re.escape(segment)
        for segment in path.removesuffix("/*").removesuffix("/").split("/")
    ]
    return "/".join(segments) + ("(?:/(?P<splat>.*))?" if path.endswith("/*") else "/?")


def _query_captures(wanted: dict[str, str], request: HostRequest) -> dict[str, str] | None:
    given, captures = query_values(request.query), {}
    for name, value in wanted.items():
        if name not in given or not (value.startswith(":") or value == given[name]):
            return None
        captures[value.removeprefix(":")] = given[name]
    if given.keys() != wanted.keys():  # the docs and the matcher differ
        raise UndecidableError
    return captures


def _header_pattern(source: str) -> Regex:
    """Letter case and a final slash do not count, and `/blog/*` covers `/blog` too."""
    start = splats(source.removesuffix("/*").rstrip("/"))
    return Regex(start + ("(?:/.*)?" if source.endswith("/*") else "/?"), ignores_case=True)


def _headers(checkout: Checkout, listed: list[Table]) -> Iterator[HostRule]:
    def rule(pattern: str, name: str, line: Cause | None, values: list[str]) -> HostRule:
        return HostRule(_header_pattern(pattern), line, ", ".join(values), header=name)

    for pattern, headers in header_blocks(checkout):
        for name in NAMES:
            if own := [each for each in headers if each.name == name and each.value]:
                yield rule(pattern, name, own[0].cause, [each.value for each in own])
    for each in listed:
        values = each.table("values")
        for name, value in values.values.items():
            if name.lower() in NAMES and each.text("for"):
                texts = values.each(name, str) if isinstance(value, list) else [values.text(name)]
                texts = [text.strip() for text in texts]
                yield rule(each.text("for"), name.lower(), values.line(name), texts)


NETLIFY = Provider(
    "netlify",
    "Netlify",
    _PRETTY,
    _routing,
    (".netlify.app", ".netlify.com"),
    ("netlify.toml",),
    _governing,
)
