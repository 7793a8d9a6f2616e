"""What a config file assigns to which name, read as text. Nothing in it is run."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .. import limits

_LONGEST_NAME = 100  # bounds the work on a file that is nested without end
_STRING = r"""(?:"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)"""
# TOML and Python agree on comments, strings and `name = value`.
_STATEMENT = rf"""(?msx)
    \#[^\n]* | \"\"\".*?(?:\"\"\"|\Z) | '''.*?(?:'''|\Z)
  | ^[ \t]*+ \[++ (?P<table>[^\],\n]++) \]++ [ \t]*+ (?=\#|$)
  | ^[ \t]*+ ["']? (?P<name>[\w.-]++) ["']? [ \t]*+ =(?!=) [ \t]*+
    (?: (?P<string>{_STRING}) [ \t]*+ (?=\#|$) )?
  | {_STRING}
"""
# A slash where an operand must stand starts a regular expression, which may hold quotes.
_TOKEN = rf"""(?sx)
    (?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z) )
  | (?<=[(,=:!&|?]) [ ]? /(?![/*]) (?: \\. | \[[^\]\n]{{0,80}}+\] | [^/\\\[\n] ){{1,200}}+ /
  | {_STRING} | `(?:\\.|[^`\\])*+`? | [\w$]+ | \S
"""
_EXPORT = r"(?:export\s+default|module\.exports\s*=|return)\s+([\w( ]+)"


class Assignment(NamedTuple):
    name: str  # dotted where nested, like "sitemap.hostname"; a script's variable is "const x"
    offset: int  # of the value
    literal: str | None  # None for a value that is computed, or is no string
    variable: str | None = None  # the variable, if that is the whole value


def config_text(path: str) -> str:
    """Empty for a file that cannot be read: another program's config never stops a run."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(limits.CONFIG_BYTES)
    except OSError:
        return ""


def assignments(path: str, text: str) -> list[Assignment]:
    """The file's suffix gives its language. Of YAML, only the top level is read."""
    if path.endswith((".yaml", ".yml")):
        return _in_yaml(text)
    if path.endswith((".toml", ".py")):
        return list(_in_statements(text))
    return list(_in_script(text))


def _in_yaml(text: str) -> list[Assignment]:
    import yaml

    try:
        # Composing builds no object, so MkDocs's !!python and !ENV tags are only names.
        root = next(yaml.compose_all(text, yaml.SafeLoader), None)
    except (yaml.YAMLError, RecursionError, ValueError):
        return []
    if not isinstance(root, yaml.MappingNode):
        return []
    found = {}
    for key, value in root.value:
        if isinstance(key, yaml.ScalarNode):
            literal = "" if value.tag.endswith(":null") else None
            if isinstance(value, yaml.ScalarNode) and value.tag.endswith(":str"):
                literal = value.value.strip()
            found[key.value] = Assignment(key.value, value.start_mark.index, literal)
    return list(found.values())  # of a repeated key, the last one counts


def _in_statements(text: str) -> Iterator[Assignment]:
    table = ""
    for match in re.finditer(_STATEMENT, text):
        if match["table"]:
            table = match["table"][:_LONGEST_NAME].strip() + "."
        elif match["name"]:
            literal = match["string"] and match["string"][1:-1]
            yield Assignment(table + match["name"], match.start(), literal)


def _in_script(text: str) -> Iterator[Assignment]:
    """JavaScript, TypeScript or JSON. Names start at the exported object, whatever wraps it."""
    matches = [match for match in re.finditer(_TOKEN, text) if not match["comment"]]
    tokens = [match[0] for match in matches]
    exported = set(re.findall(r"\w+", " ".join(re.findall(_EXPORT, text))))
    outer: list[tuple[str, str, str]] = []
    bracket = prefix = owner = ""  # `owner` is the prefix for a bracket that opens here
    for index, token in enumerate(tokens):
        before = tokens[index - 1] if index else ""
        ahead = tokens[index + 1 : index + 10]
        start = None
        if token in ("{", "[", "("):
            outer.append((bracket, prefix, owner))
            bracket = token
            prefix = owner = owner[:_LONGEST_NAME]
        elif token in ("}", "]", ")"):
            bracket, prefix, owner = outer.pop() if outer else ("", "", "")
        elif before in ("const", "let", "var") and "=" in ahead:
            name, start = f"const {token}", index + 2 + ahead.index("=")
            owner = prefix if token in exported else f"{prefix}{token}."
        elif before in ("{", ",") and ahead[:1] == [":"] and bracket == "{":
            name, start = prefix + token.strip("'\""), index + 2
            owner = name + "."
        elif before in ("{", ",") and ahead[:1] in ([","], ["}"]) and bracket == "{":
            name, start = prefix + token, index  # the shorthand { siteUrl }
        elif token in ("import", "const", "let", "var"):
            owner = f"{prefix}{token}."  # braces that follow at once only bind names
        elif token in (",", ";", "export", "module", "return"):
            owner = prefix
        if start is not None and start < len(tokens):
            yield _assignment(name, matches[start].start(), tokens[start : start + 5])


def _assignment(name: str, offset: int, tokens: list[str]) -> Assignment:
    if tokens[:3] == ["new", "URL", "("]:
        tokens = tokens[3:]
    value, following, *_ = [*tokens, ";", ";"]
    if following in (",", ";", "}", ")") or following.isidentifier():
        if value[0] in "'\"`" and "${" not in value:
            return Assignment(name, offset, value[1:-1].replace("\\/", "/"))
        if value.isidentifier():
            return Assignment(name, offset, None, value)
    return Assignment(name, offset, None)
