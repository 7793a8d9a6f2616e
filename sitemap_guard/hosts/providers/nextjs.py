"""Turn the routes that a Next.js server's build lists into a host's rules.

project/nextjs.py knows where its files and folders are.
"""

import os
import re
from collections.abc import Iterator, Sequence

from ... import url
from ...pages.folder import Folder
from ...project.assignments import NO_CONFIG, Table, UnreadableError
from ...project.nextjs import MIDDLEWARE, NextServer
from ...results import Cause
from ...sentences import say
from ..checkout import Checkout
from ..code import SCRIPTS, code
from ..detection import StaticHost
from ..headers import header_rules
from ..patterns import EVERYTHING
from ..regex import Regex
from ..routing import Endings, HostRequest, HostRule, Routing
from .vercel import matcher, middleware, redirect_status, route, slash_redirects

_ENDINGS: Endings = {end: dict.fromkeys([".html", "/index.html"], end) for end in ("/", "")}
_SOURCE = r"""\bsource: *(["'`])(?P<source>(?:(?!\1).)*+)\1"""


def behind(
    hosts: Sequence[StaticHost], checkout: Checkout, server: NextServer
) -> tuple[StaticHost, ...]:
    """Put the server behind each host, whose forced rules come first. It may also run alone."""
    try:
        own = _routing(checkout, server)
    except UnreadableError as error:
        own = Routing(_ENDINGS, rules=[HostRule(EVERYTHING, error.cause, unknown=str(error))])
    found = []
    for host in hosts:
        # The rules that come from package.json only say that Next.js answers.
        rules = [
            x for x in host.routing.rules if not (x.cause and x.cause.path.endswith("package.json"))
        ]
        first = [rule for rule in rules if rule.force]
        last = [code(rule.pattern, rule.cause, force=False) for rule in rules if not rule.force]
        headers = [*host.routing.headers, *own.headers]
        routing = own._replace(rules=[*first, *own.rules, *last], headers=headers)
        found.append(host._replace(name=say("Next.js on {host}", host=host.name), routing=routing))
    return tuple(found or [StaticHost("next", "Next.js", (server.config,), own)])


def _routing(checkout: Checkout, server: NextServer) -> Routing:
    """Redirects come first, then middleware, early rewrites, files and the other routes."""
    manifest = checkout.config(server.manifest) if os.path.isfile(server.manifest) else NO_CONFIG
    base, spelled = manifest.text("basePath"), _source_lines(checkout, server.config)
    ignores_case = not manifest.get("caseSensitive", bool)

    def read_rule(listed: Table) -> HostRule:
        """Next.js allows a final slash. The cause is in the config if one line there spells it."""
        source = listed.text("source")
        rule = route(listed)._replace(pattern=matcher(source, ignores_case))
        lines = spelled.get(source.removeprefix(base), [])
        return rule._replace(cause=lines[0]) if len(lines) == 1 else rule

    rules = list(_slash_redirects(manifest))
    for each in manifest.each("redirects", Table):
        if not each.get("internal", bool):
            rules.append(read_rule(each)._replace(status=redirect_status(each)))
    rules += middleware(checkout, MIDDLEWARE)
    if isinstance(rewrites := manifest.values.get("rewrites"), Table):  # A list runs after files.
        rules += map(read_rule, rewrites.each("beforeFiles", Table))
    rules += _server_routes(checkout, manifest, server)
    headers = list(header_rules(manifest, read_rule, at_value=False))
    return Routing(_ENDINGS, rules=rules, headers=headers, follows_dead_rewrites=True)


def _server_routes(checkout: Checkout, manifest: Table, server: NextServer) -> Iterator[HostRule]:
    """Yield the routes that Next.js may answer with no prerendered page. The rest are 404s."""
    line, base = Cause(server.config), manifest.text("basePath")
    is_complete = manifest.line("staticRoutes") and not manifest.line("i18n")
    has_own_server = any(checkout.find(*(f"server{suffix}" for suffix in SCRIPTS)))
    if not is_complete or has_own_server or checkout.base != base + "/":
        yield code(EVERYTHING, line, force=False)
        return
    routes = manifest.each("staticRoutes", Table) + manifest.each("dynamicRoutes", Table)
    for page in ["/api/[...all]", "/_next/[...all]", *(each.text("page") for each in routes)]:
        yield code(_page_pattern(base + page), line, force=False)
    if isinstance(stages := manifest.values.get("rewrites"), Table):
        rewrites = stages.each("afterFiles", Table) + stages.each("fallback", Table)
    else:
        rewrites = manifest.each("rewrites", Table)
    for each in rewrites:
        yield code(matcher(each.text("source"), ignores_case=True), line, force=False)
    public = Folder(server.public)

    def is_public_file(request: HostRequest) -> dict[str, str] | None:
        return {} if public.page(request.path.removeprefix(base).rstrip("/")) else None

    yield code(EVERYTHING, line, force=False)._replace(conditions=[is_public_file])


def _page_pattern(page: str) -> Regex:
    """In a route's name, `[name]` is one segment, and `[...name]` is all the rest."""
    start, rest, _ = page.replace("/[[...", "/[...").partition("/[...")
    segments = url.decode(start).rstrip("/").split("/")
    regex = "/".join("[^/]++" if "[" in each else re.escape(each) for each in segments)
    return Regex(regex + ("(?:/.*)?" if rest else "/?"), ignores_case=True)


def _source_lines(checkout: Checkout, config: str) -> dict[str, list[Cause]]:
    lines: dict[str, list[Cause]] = {}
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
