"""Find the code that answers requests: a framework's server, functions and middleware."""

import os
import re
from collections.abc import Callable

from ..project import nextjs
from ..results import Cause
from .checkout import Checkout
from .patterns import EVERYTHING
from .regex import Regex
from .routing import CODE, HostRule

SCRIPTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx")
_SERVERS = (
    r"next|nuxt3?|@astrojs/(vercel|netlify|cloudflare)|@remix-run/dev|@react-router/dev"
    r"|@sveltejs/adapter-(auto|vercel|netlify|cloudflare.*)|@solidjs/start|@tanstack/.*-start"
    r"|@builder.io/qwik-city|@redwoodjs/core|@shopify/hydrogen|@angular/ssr|gatsby-adapter-.*"
    r"|@(netlify|cloudflare)/vite-plugin.*|@analogjs/platform|nitro(pack)?|vike|waku"
)
_QUOTED = r"""(?:"[^"\n]*"|'[^'\n]*')"""


def code(pattern: Regex, line: Cause | None, force: bool = True) -> HostRule:
    """Make a rule that gives requests to code. Without `force`, a file answers first."""
    return HostRule(pattern, line, force=force, unknown=CODE)


def dependency(checkout: Checkout, names: str, force: bool = True) -> list[HostRule]:
    """Give every URL to code if package.json has a dependency that matches `names`."""
    if path := next(checkout.find("package.json"), None):
        package = checkout.config(path)
        for needs in (package.table("dependencies"), package.table("devDependencies")):
            if found := [name for name in needs.values if re.fullmatch(names, name)]:
                return [code(EVERYTHING, needs.line(*found), force)]
    return []


def framework_server(checkout: Checkout) -> list[HostRule]:
    """Give every URL to a framework's server or adapter, unless the project exports plain files."""
    configs = checkout.find("package.json", *nextjs.CONFIGS)
    rules = dependency(checkout, _SERVERS)
    if rules and any(re.search(nextjs.MENTIONS_EXPORT, checkout.read(path)) for path in configs):
        return []
    # Every Nuxt project has a script for `nuxt generate`, but only running it writes 200.html.
    return [] if checkout.published("200.html") and dependency(checkout, "nuxt3?") else rules


def declared_routes(
    checkout: Checkout, path: str, key: str, translate: Callable[[str], Regex]
) -> list[HostRule] | None:
    """Read the routes under `key` in a script's exported `config`, without running it."""
    text = checkout.read(path)
    if not (config := re.search(r"\bexport const config\b", text)):
        return None
    if not (setting := re.compile(rf"\b{key}\s*:\s*").search(text, config.end())):
        return None
    line = Cause(path, text.count("\n", 0, setting.start()) + 1)
    literal = rf"{_QUOTED}(?=\s*[,}}])|\[(?:[\s,]|{_QUOTED})*\]"
    if not (value := re.compile(literal).match(text, setting.end())):
        return [code(EVERYTHING, line)]
    routes = (each[1:-1].replace("\\\\", "\\") for each in re.findall(_QUOTED, value[0]))
    return [code(translate(route), line) for route in routes]


def scripts_in(checkout: Checkout, *folder: str) -> list[str]:
    return [each for each in checkout.files_under(os.path.join(*folder)) if each.endswith(SCRIPTS)]
