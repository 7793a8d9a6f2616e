"""Read a host's files, with the line of each setting, and never outside the repository."""

import codecs
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from .. import url
from ..errors import reason
from ..limits import MIB
from ..paths import is_inside
from ..project.untracked import is_present
from ..results import Cause
from .builds import Build
from .routing import Endings, Routing

HOST_FILE_BYTES = 4 * MIB
_NEAR_LINES, _NEAR_CHARACTERS = 30, 300  # where a list's next item is looked for
_DEEPEST = 32  # tomllib takes quadratic time over a dotted key, and comparing tables recurses

_STRING = r'"(?:\\.|[^"\\\n])*"?'
_COMMENT = rf"(?s)({_STRING})|//[^\r\n]*|/\*.*?(?:\*/|\Z)"
_TRAILING_COMMA = rf"({_STRING})|,(?=\s*[\]}}])"
_JSON_KEY = rf"\n|(?P<key>{_STRING})(?P<sign>[ \t]*:)?"
_TOML_NAME = rf"""(?>{_STRING}|'[^'\n]*'?|[\w-]+)"""
_TOML_KEY = rf"""(?xs)
    \n | \#[^\n]* | \"\"\"(?:\\.|[^\\])*?(?:"{{3,5}}|\\?\Z) | '''.*?(?:'{{3,5}}|\Z)
  | (?P<too_deep>(?:{_TOML_NAME}[ \t]*+\.[ \t]*+){{{_DEEPEST}}})
  | (?P<key>{_TOML_NAME})(?P<sign>[ \t]*=)?
"""
_T = TypeVar("_T")


class UnreadableError(Exception):
    """A host's file that we cannot use. The message is a sentence."""

    def __init__(self, problem: str, cause: Cause) -> None:
        super().__init__(f"The file cannot be read: {problem}.")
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
        """The line of the first of these keys that is set."""
        return next((Cause(self.path, self.numbers[k]) for k in keys if k in self.values), None)

    def get(self, key: str, kind: type[_T]) -> _T | None:
        value = self.values.get(key)
        if value is None or isinstance(value, kind):
            return value
        raise UnreadableError(f"{key} has the wrong type", self.line(key) or Cause(self.path))

    def text(self, key: str) -> str:
        return self.get(key, str) or ""

    def table(self, key: str) -> "Table":
        return self.get(key, Table) or Table(self.path, {}, {})

    def each(self, key: str, kind: type[_T]) -> list[_T]:
        items = self.get(key, list) or []
        if not all(isinstance(item, kind) for item in items):
            raise UnreadableError(f"{key} has the wrong type", self.line(key) or Cause(self.path))
        return items


NO_CONFIG = Table("", {}, {})


class Provider(NamedTuple):
    """A host, and how to tell that a site uses it."""

    id: str
    name: str
    endings: Endings  # with its default settings
    routing: Callable[["Checkout", Table], Routing]  # from the config, which may be NO_CONFIG
    domains: tuple[str, ...] = ()
    configs: tuple[str, ...] = ()  # the names of its config file
    # The part of a config that governs the site; None if it is about another site.
    governing: Callable[["Checkout", str], Table | None] = lambda checkout, path: None


class Checkout(NamedTuple):
    """A built site in its repository. The paths are absolute."""

    root: str
    mirror: str  # a key that ends with a slash
    repository: str
    folders: Sequence[str]  # site-root, then each folder above it in the repository
    build: Build | None = None  # the one that copies site-root into the published folder

    @property
    def base(self) -> str:
        return url.path_of(self.mirror)

    @property
    def origin(self) -> str:
        return url.origin_of(self.mirror)

    def find(self, *names: str) -> Iterator[str]:
        """The files with these names in site-root or above it, nearest first."""
        paths = (os.path.join(folder, name) for folder in self.folders for name in names)
        return filter(is_present, paths)

    def published(self, name: str) -> str | None:
        """A file at the top of the publish folder."""
        paths = (os.path.join(each, name) for each in self.folders if self.is_published(each))
        return next(filter(is_present, paths), None)

    def is_published(self, folder: str, *names: str) -> bool:
        """Whether a folder is site-root, holds it at the mirror's base path, or gets its copy."""
        parts = (name.replace("\\", "/").strip("/") for name in names)
        path = os.path.normpath(os.path.join(folder, *parts))
        if self.root in (path, os.path.normpath(path + self.base)):
            return True
        return self.build is not None and self.build.writes_to(path)

    def files_under(self, folder: str) -> list[str]:
        found = []
        if os.path.isdir(folder) and self.holds(folder):
            for parent, folders, names in os.walk(folder):
                folders[:] = [each for each in folders if each not in (".git", "node_modules")]
                found += [os.path.join(parent, name) for name in names]
        return sorted(found)

    def read(self, path: str) -> str:
        if not (self.holds(path) and os.path.isfile(path)):
            raise UnreadableError("it is not a file in the repository", Cause(path))
        try:
            with open(path, "rb") as file:
                data = file.read(HOST_FILE_BYTES + 1)
        except OSError as error:
            raise UnreadableError(reason(error), Cause(path)) from error
        if len(data) > HOST_FILE_BYTES:
            raise UnreadableError(f"it is over {HOST_FILE_BYTES // MIB} MiB", Cause(path))
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise UnreadableError("it is saved as UTF-16, not UTF-8", Cause(path))
        return data.decode("utf-8-sig", "replace")

    def lines(self, path: str | None) -> Iterator[tuple[Cause, str]]:
        """The lines that are neither empty nor comments, trimmed."""
        if path:
            lines = self.read(path).split("\n")
            if "\r" in lines[0].strip():
                raise UnreadableError("its lines end in CR, not LF or CRLF", Cause(path))
            for number, line in enumerate(lines, 1):
                if (text := line.strip()) and not text.startswith("#"):
                    yield Cause(path, number), text

    def first_line(self, path: str, pattern: str) -> Cause | None:
        return next((line for line, text in self.lines(path) if re.search(pattern, text)), None)

    def lines_with(self, start: Cause, texts: Iterable[str]) -> Iterator[tuple[Cause, str]]:
        """The line of each of a list's texts, from `start` on; in doubt, of the one before."""
        lines, number = self.read(start.path).split("\n"), start.line
        for text in texts:
            near = enumerate(lines[number - 1 : number + _NEAR_LINES], number)
            number = next((n for n, line in near if text in line[:_NEAR_CHARACTERS]), number)
            yield Cause(start.path, number), text

    def config(self, path: str, comments: bool = False) -> Table:
        """A TOML or JSON file. `comments` allows those in JSON, and trailing commas."""
        text = self.read(path)
        try:
            if path.endswith(".toml"):
                import tomllib

                parsed = tomllib.loads(_number_keys(text, _TOML_KEY))
            else:
                import json

                parsed = json.loads(_number_keys(_strict(text) if comments else text, _JSON_KEY))
            config = _tables(parsed, path)
        except RecursionError as error:
            raise UnreadableError("it is nested too deeply", Cause(path)) from error
        except ValueError as error:
            number = re.search(r"line (\d+)", str(error))
            line = Cause(path, int(number[1]) if number else 1)
            raise UnreadableError("its syntax is not valid", line) from error
        if not isinstance(config, Table):
            raise UnreadableError("it holds no settings", Cause(path))
        return config

    def yaml(self, path: str) -> dict[Any, Any]:
        """Every scalar is text."""
        import yaml

        try:
            parsed = yaml.load(self.read(path), yaml.BaseLoader)
        except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
            raise UnreadableError("its syntax is not valid", Cause(path)) from error
        return parsed if isinstance(parsed, dict) else {}

    def holds(self, path: str) -> bool:
        real = os.path.realpath(path)
        return any(is_inside(real, os.path.realpath(each)) for each in (self.repository, self.root))


def _strict(text: str) -> str:
    """JSON without its comments and trailing commas, on the same lines."""
    text = re.sub(_COMMENT, lambda token: token[1] or "\n" * token[0].count("\n"), text)
    return re.sub(_TRAILING_COMMA, lambda token: token[1] or "", text)


def _number_keys(text: str, tokens: str) -> str:
    """The parsers keep no positions, so each key takes its line along: `to` becomes `to\\07`."""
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
