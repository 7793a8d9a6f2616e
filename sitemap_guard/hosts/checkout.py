"""Find a site's host files in its repository, and never read outside it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from .. import url
from ..paths import is_inside
from ..project.assignments import Table, UnreadableError, parse_table, parse_yaml, read_whole
from ..project.untracked import is_present
from ..results import Cause
from ..sentences import later, say
from .builds import Build
from .routing import Endings, Routing

_NEAR_LINES, _NEAR_CHARACTERS = 30, 300  # where a list's next item is looked for
_NOT_IN_REPOSITORY = later("The file cannot be read: it is not a file in the repository.")
_ENDS_IN_CR = later("The file cannot be read: its lines end in CR, not LF or CRLF.")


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
            raise UnreadableError(say(_NOT_IN_REPOSITORY), Cause(path))
        return read_whole(path)

    def lines(self, path: str | None) -> Iterator[tuple[Cause, str]]:
        """The lines that are neither empty nor comments, trimmed."""
        if path:
            lines = self.read(path).split("\n")
            if "\r" in lines[0].strip():
                raise UnreadableError(say(_ENDS_IN_CR), Cause(path))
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
        return parse_table(path, self.read(path), comments)

    def yaml(self, path: str) -> dict[Any, Any]:
        return parse_yaml(path, self.read(path))

    def holds(self, path: str) -> bool:
        real = os.path.realpath(path)
        return any(is_inside(real, os.path.realpath(each)) for each in (self.repository, self.root))
