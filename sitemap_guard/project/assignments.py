"""Read other programs' configs, with the place of each setting. Nothing in them is run.

A host's JSON, TOML or YAML must be understood whole, so a bad file raises `UnreadableError`.
A generator's config is often a script, so `assignments` only finds the values that it spells out.
"""

import codecs
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

from .. import limits
from ..errors import reason
from ..results import Cause
from ..sentences import later, say

HOST_FILE_BYTES = 4 * limits.MIB
_INVALID = later("The file cannot be read: its syntax is not valid.")
_LONGEST_NAME = 100  # bounds the work on a file that is nested without end
_DOUBLE_QUOTED = r'"(?:\\.|[^"\\\n])*+"?'
_STRING = rf"""(?:{_DOUBLE_QUOTED}|'(?:\\.|[^'\\\n])*+'?)"""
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
_DEEPEST = 32  # tomllib takes quadratic time over a dotted key, and comparing tables recurses
_JSON_COMMENT = rf"(?s)({_DOUBLE_QUOTED})|//[^\r\n]*|/\*.*?(?:\*/|\Z)"
_TRAILING_COMMA = rf"({_DOUBLE_QUOTED})|,(?=\s*[\]}}])"
_JSON_KEY = rf"\n|(?P<key>{_DOUBLE_QUOTED})(?P<sign>[ \t]*:)?"
_TOML_NAME = rf"""(?>{_DOUBLE_QUOTED}|'[^'\n]*'?|[\w-]+)"""
_TOML_KEY = rf"""(?xs)
    \n | \#[^\n]* | \"\"\"(?:\\.|[^\\])*?(?:"{{3,5}}|\\?\Z) | '''.*?(?:'{{3,5}}|\Z)
  | (?P<too_deep>(?:{_TOML_NAME}[ \t]*+\.[ \t]*+){{{_DEEPEST}}})
  | (?P<key>{_TOML_NAME})(?P<sign>[ \t]*=)?
"""
_T = TypeVar("_T")


class UnreadableError(Exception):
    """A config cannot be used. The message is a sentence for the report."""

    def __init__(self, sentence: str, cause: Cause) -> None:
        super().__init__(sentence)
        self.cause = cause


class Table(NamedTuple):
    """An object of a JSON or TOML file. A value of the wrong type makes the file unreadable."""

    path: str
    values: dict[str, Any]
    numbers: dict[str, int]

    def __eq__(self, other: object) -> bool:
        """The same settings are equal wherever they stand."""
        return isinstance(other, Table) and self.values == other.values

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)

    def line(self, *keys: str) -> Cause | None:
        """Return the line of the first of these keys that is set."""
        return next((Cause(self.path, self.numbers[k]) for k in keys if k in self.values), None)

    def get(self, key: str, kind: type[_T]) -> _T | None:
        value = self.values.get(key)
        if value is None or isinstance(value, kind):
            return value
        raise self._wrong_type(key)

    def text(self, key: str) -> str:
        return self.get(key, str) or ""

    def table(self, key: str) -> "Table":
        return self.get(key, Table) or Table(self.path, {}, {})

    def each(self, key: str, kind: type[_T]) -> list[_T]:
        items = self.get(key, list) or []
        if not all(isinstance(item, kind) for item in items):
            raise self._wrong_type(key)
        return items

    def _wrong_type(self, key: str) -> UnreadableError:
        sentence = say("The file cannot be read: {key} has the wrong type.", key=key)
        return UnreadableError(sentence, self.line(key) or Cause(self.path))


NO_CONFIG = Table("", {}, {})


class Assignment(NamedTuple):
    name: str  # dotted where nested, like "sitemap.hostname"; a script's variable is "const x"
    offset: int  # of the value
    literal: str | None  # None for a value that is computed, or is no string
    variable: str | None = None  # the variable, if that is the whole value


def file_names(stems: str, suffixes: str = "js mjs cjs ts mts") -> tuple[str, ...]:
    return tuple(f"{stem}.{suffix}" for stem in stems.split() for suffix in suffixes.split())


def first_file(folder: str, names: tuple[str, ...]) -> str | None:
    paths = (os.path.join(folder, *name.split("/")) for name in names)
    return next(filter(os.path.isfile, paths), None)


def config_text(path: str) -> str:
    """Return the start of a file, or "" if it cannot be read, so that it never stops a run."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(limits.CONFIG_BYTES)
    except OSError:
        return ""


def read_whole(path: str) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(HOST_FILE_BYTES + 1)
    except OSError as error:
        sentence = say("The file cannot be read: {reason}.", reason=reason(error))
        raise UnreadableError(sentence, Cause(path)) from error
    if len(data) > HOST_FILE_BYTES:
        size = HOST_FILE_BYTES // limits.MIB
        sentence = say("The file cannot be read: it is over {size} MiB.", size=size)
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        sentence = say("The file cannot be read: it is saved as UTF-16, not UTF-8.")
    else:
        return data.decode("utf-8-sig", "replace")
    raise UnreadableError(sentence, Cause(path))


def parse_table(path: str, text: str, comments: bool) -> Table:
    """Parse TOML or JSON. With `comments`, JSON may have comments and trailing commas."""
    try:
        if path.endswith(".toml"):
            import tomllib

            parsed = tomllib.loads(_number_keys(text, _TOML_KEY))
        else:
            import json

            parsed = json.loads(_number_keys(_strict(text) if comments else text, _JSON_KEY))
        config = _tables(parsed, path)
    except RecursionError as error:
        sentence = say("The file cannot be read: it is nested too deeply.")
        raise UnreadableError(sentence, Cause(path)) from error
    except ValueError as error:
        line = re.search(r"line (\d+)", str(error))
        raise UnreadableError(say(_INVALID), Cause(path, int(line[1]) if line else 1)) from error
    if not isinstance(config, Table):
        raise UnreadableError(say("The file cannot be read: it holds no settings."), Cause(path))
    return config


def parse_yaml(path: str, text: str) -> dict[Any, Any]:
    """Every scalar in the result is a string."""
    import yaml

    try:
        parsed = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
        raise UnreadableError(say(_INVALID), Cause(path)) from error
    return parsed if isinstance(parsed, dict) else {}


def _strict(text: str) -> str:
    """Remove JSON's comments and trailing commas, and keep everything else on its line."""
    text = re.sub(_JSON_COMMENT, lambda token: token[1] or "\n" * token[0].count("\n"), text)
    return re.sub(_TRAILING_COMMA, lambda token: token[1] or "", text)


def _number_keys(text: str, tokens: str) -> str:
    """Append a NUL and the line number to each key, because the parsers keep no positions."""
    number = 1

    def numbered(token: re.Match[str]) -> str:
        nonlocal number
        number += token[0].count("\n")
        if token.lastgroup == "too_deep":
            raise RecursionError
        if not token["sign"]:
            return token[0]
        key = token["key"]
        name = key[1:-1] if key[0] in "\"'" else key
        if key[0] == "'":  # TOML's literal string has no escapes
            name = re.sub(r'["\\]', r"\\\g<0>", name)
        return f'"{name}\\u0000{number}"{token["sign"]}'

    return re.sub(tokens, numbered, text)


def _tables(parsed: Any, path: str, depth: int = 0) -> Any:
    if depth > _DEEPEST:
        raise RecursionError
    if isinstance(parsed, list):
        return [_tables(item, path, depth + 1) for item in parsed]
    if isinstance(parsed, int) and parsed.bit_length() > 64:
        return float("inf")  # Python refuses to print the longest numbers
    if isinstance(parsed, str):
        return parsed.encode(errors="replace").decode()  # JSON can spell half a character
    if not isinstance(parsed, dict):
        return parsed
    table = Table(path, {}, {})
    for key, value in parsed.items():
        name, _, number = key.partition("\0")
        table.values[name] = inner = _tables(value, path, depth + 1)
        # A TOML [table] has no numbered key, and takes the line of its first setting.
        first = min(inner.numbers.values(), default=1) if isinstance(inner, Table) else 1
        table.numbers[name] = int(number) if number.isdecimal() else first
    return table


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
    """Scan JavaScript, TypeScript or JSON. A dotted name starts at the exported object."""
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
