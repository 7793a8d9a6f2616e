"""The hosts' pattern languages, each as a regular expression over a key's path."""

import re
from collections.abc import Iterable

from .. import url
from ..results import Cause
from .regex import MOST_CHARACTERS, UNSUPPORTED, Regex
from .routing import HostRule

_FLAT = r"\\.|[^\\()]"
_GROUP = rf"\((?:{_FLAT}|\((?:{_FLAT}|\((?:{_FLAT})*\))*\))*\)"
_PARAMETER = rf"""(?xs)
    (?P<prefix>[/.]?)(?=:\w|\()(?::(?P<name>\w+))?(?P<group>{_GROUP})?(?P<modifier>[?*+]?)
  | \{{(?P<optional>[\w/.-]*)\}}\?
  | \\(?P<escaped>.)
  | (?P<literal>[^\\/.:(){{}}?*+]+|[/.])
  | .
"""
_GLOB = r"""(?xs)
    /\*\*(?:/\*\*)*(?=/) | (?<![^/])\*\*(?![^,}|)]) | (?<=/):\w+\*? | [?*+@!]\( | \*+
  | \[[^\[\]]+\] | \\. | [\w%-]+ | .
"""
EVERYTHING = Regex(".*")
_GLOB_SIGNS = {"**": ".*", "?": "[^/]", "!(": UNSUPPORTED}


def starting_like(route: str) -> Regex:
    """Match every path that starts with the fixed part of a route, whatever its syntax is."""
    start = re.split(r"[^\w/-]", route)[0]
    return Regex(re.escape(start.rstrip("/")) + (".*" if start != route else "/?"))


def splats(source: str, placeholder: str = "[^/]") -> str:
    """`*` is any text and `:name` one segment, as in `_redirects` and `_headers`."""
    source = url.decode(source)
    last_splat = source.rfind("*")

    def translate(token: re.Match[str]) -> str:
        if token[0] == "*":
            return "(?P<splat>.*)" if token.start() == last_splat else ".*"
        if token["name"]:
            return f"(?P<{token['name']}>{_segment(token, placeholder)})"
        return re.escape(token[0])

    return re.sub(r"(?sa)\*|:(?P<name>[A-Za-z]\w*)|.[^*:]*", translate, source)


def _segment(token: re.Match[str], character: str = "[^/]") -> str:
    """Match a placeholder. One that fills its segment is possessive, to avoid backtracking."""
    fills_segment = re.match(r"$|\{?/", token.string[token.end() : token.end() + 2])
    return f"{character}++" if fills_segment else f"{character}+?"


def parameters(source: str) -> str:
    """Translate path-to-regexp 6, which has `:name`, `:name*`, `:name(regex)` and `(regex)`."""
    if len(source) > MOST_CHARACTERS:
        return UNSUPPORTED
    return re.sub(_PARAMETER, _parameter, url.decode(source))


def _parameter(token: re.Match[str]) -> str:
    if literal := token["literal"] or token["escaped"]:
        return re.escape(literal)
    if token["optional"]:
        return f"(?:{re.escape(token['optional'])})?"
    if not (token["name"] or token["group"]):
        return UNSUPPORTED
    prefix, modifier = re.escape(token["prefix"]), token["modifier"]
    body = f"(?:{regular(token['group'][1:-1])})" if token["group"] else _segment(token)
    if modifier in ("*", "+") and not body.endswith(".*)"):
        body = f"{body}(?:{prefix}{body})*"
    capture = f"{prefix}(?P<{token['name']}>{body})" if token["name"] else f"{prefix}({body})"
    return f"(?:{capture})?" if modifier in ("*", "?") else capture


def regular(source: str) -> str:
    """Respell the named groups of a JavaScript or RE2 expression for Python."""
    return re.sub(r"\(\?<(?=\w)", "(?P<", source)


def glob(source: str) -> str:
    """Translate an extended glob that starts with a slash, with Firebase's `:name` and `:name*`."""
    if len(source) > MOST_CHARACTERS:
        return UNSUPPORTED
    regex = ""
    open_groups: list[str] = []
    for token in re.findall(_GLOB, source):
        innermost = open_groups[-1] if open_groups else ""
        if token in _GLOB_SIGNS:
            regex += _GLOB_SIGNS[token]
        elif token == "{" or (len(token) == 2 and token[0] != "\\" and token[1] == "("):
            open_groups.append(token)
            regex += "(?:"
        elif innermost and token == ("," if innermost == "{" else "|"):
            regex += "|"
        elif innermost and token == ("}" if innermost == "{" else ")"):
            regex += ")" + open_groups.pop()[0].strip("{@")
        else:
            regex += _glob_part(token, starts_segment=regex.endswith("/"))
    return regex


def _glob_part(token: str, starts_segment: bool) -> str:
    if token.startswith("/**"):
        return "(?:/[^/]++)*"
    if token.startswith("*"):
        return "(?=[^/])[^/]*" if starts_segment else "[^/]*"
    if token.startswith(":") and token != ":":
        return f"(?P<{token[1:-1]}>.+)" if token.endswith("*") else f"(?P<{token[1:]}>[^/]++)"
    if token.startswith("[") and token != "[":
        return "(?!/)" + re.sub(r"^\[!", "[^", token)
    return re.escape(token.removeprefix("\\"))


def ignore_rules(lines: Iterable[tuple[Cause | None, str]]) -> list[HostRule]:
    """Make the rules for unpublished files from lines in the style of .gitignore."""
    rules = []
    for line, text in lines:
        name = text.removeprefix("!").rstrip("/")
        anchored = "/" + name.lstrip("/") if "/" in name else "/**/" + name
        regex = glob(anchored) + ("/.*" if text.endswith("/") else "(?:/.*)?")
        rules.append(HostRule(Regex(regex), line, status=200 if text.startswith("!") else 404))
    return rules


def never_published(names: str) -> list[HostRule]:
    """Make the rules for files that a host always leaves out. Spaces separate the patterns."""
    return ignore_rules((None, name) for name in names.split())


def query_values(query: str) -> dict[str, str]:
    pairs = (each.partition("=") for each in query.split("&") if each)
    return {name: value for name, _, value in pairs}
