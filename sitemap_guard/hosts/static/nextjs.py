"""Next.js as a server: its prerendered pages, and the rules that its build lists."""

import os
import re
from collections.abc import Iterator, Sequence

from .checkout import NO_CONFIG, Checkout, Table, UnreadableError
from .code import SCRIPTS, code, framework_server
from .detection import StaticHost
from .headers import listed_headers
from .model import Endings, HostRule, Line, Routing
from .patterns import EVERYTHING
from .vercel import matcher, middleware, redirects, route, slash_redirects

_ENDINGS: Endings = {end: dict.fromkeys([".html", "/index.html"], end) for end in ("/", "")}
_SOURCE = r"""\bsource: *(["'`])(?P<source>(?:(?!\1).)*+)\1"""
_MIDDLEWARE = [
    os.path.join(folder, name + suffix)
    for folder in ("", "src")
    for name in ("middleware", "proxy")
    for suffix in SCRIPTS
]


def behind(hosts: Sequence[StaticHost], checkout: Checkout, config: str) -> tuple[StaticHost, ...]:
    """The server behind each of `hosts`, whose forced rules come first; with none, it alone."""
    try:
        own, handing_over = _routing(checkout, config), framework_server(checkout)
    except UnreadableError as error:
        own = Routing(_ENDINGS, rules=[HostRule(EVERYTHING, error.line, unknown=str(error))])
        handing_over = []
    found = []
    for host in hosts:
        first = [rule for rule in host.routing.rules if rule.force and rule not in handing_over]
        headers = [*host.routing.headers, *own.headers]
        routing = own._replace(rules=[*first, *own.rules], headers=headers)
        found.append(host._replace(name=f"Next.js on {host.name}", routing=routing))
    return tuple(found or [StaticHost("next", "Next.js", (config,), own)])


def _routing(checkout: Checkout, config: str) -> Routing:
    """Redirects come first, then middleware, early rewrites and files. Code gets the rest."""
    path = os.path.join(os.path.dirname(config), ".next", "routes-manifest.json")
    manifest = checkout.config(path) if os.path.isfile(path) else NO_CONFIG
    base, spelled = manifest.text("basePath"), _source_lines(checkout, config)

    def served(rule: HostRule, listed: Table) -> HostRule:
        """It takes a final slash too, and stands in the config if one line there spells it."""
        source = listed.text("source")
        if len(lines := spelled.get(source.removeprefix(base), [])) == 1:
            rule = rule._replace(line=lines[0])
        return rule._replace(pattern=matcher(source))

    rules = list(_slash_redirects(manifest))
    for each, rule in zip(manifest.each("redirects", Table), redirects(manifest), strict=True):
        if not each.get("internal", bool):
            rules.append(served(rule, each))
    rules += middleware(checkout, _MIDDLEWARE)
    if isinstance(rewrites := manifest.values.get("rewrites"), Table):  # a list runs after files
        for each in rewrites.each("beforeFiles", Table):
            rules.append(served(route(each), each))
    headers = []
    for each, values in listed_headers(manifest):
        rule = served(route(each), each)
        headers += [rule._replace(target=x.value, header=x.name) for x in values]
    rules.append(code(EVERYTHING, Line(config), force=False))
    return Routing(_ENDINGS, rules=rules, headers=headers, follows_dead_rewrites=True)


def _source_lines(checkout: Checkout, config: str) -> dict[str, list[Line]]:
    lines: dict[str, list[Line]] = {}
    for line, text in checkout.lines(config):
        for found in re.finditer(_SOURCE, text):
            lines.setdefault(found["source"], []).append(line)
    return lines


def _slash_redirects(manifest: Table) -> Iterator[HostRule]:
    """The manifest shows `trailingSlash` only by the redirects that it adds."""
    added = [each for each in manifest.each("redirects", Table) if each.get("internal", bool)]
    if added:
        adds_slash = any(each.text("destination").endswith(":notfile/") for each in added)
        yield from slash_redirects(adds_slash, added[0].line("source"))
