"""Find a site's host files in its repository, and never read outside it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from .. import url
from ..paths import is_inside, relative
from ..project.assignments import (
    Table,
    UnreadableError,
    config_text,
    file_names,
    parse_table,
    parse_yaml,
    read_whole,
)
from ..project.generators import find_project, is_source_folder
from ..project.untracked import is_present
from ..results import Cause
from ..sentences import later, say
from .routing import Endings, Routing

_NEAR_LINES, _NEAR_CHARACTERS = 30, 300  # where a list's next item is looked for
_NOT_IN_REPOSITORY = later("The file cannot be read: it is not a file in the repository.")
_ENDS_IN_CR = later("The file cannot be read: its lines end in CR, not LF or CRLF.")
_BUNDLER_OUTPUTS = ("dist", "build", "out", ".output", ".svelte-kit")
_VITE_CONFIGS = file_names("vite.config")


class Provider(NamedTuple):
    """A host, and how to tell that a site uses it."""

    id: str
    name: str
    endings: Endings  # with its default settings
    routing: Callable[["Checkout", Table], Routing]  # from the config, which may be NO_CONFIG
    domains: tuple[str, ...] = ()
    configs: tuple[str, ...] = ()  # the names of its config file
    # This finds the part of a config that governs the site, or None if it is about another site.
    governing: Callable[["Checkout", str], Table | None] = lambda checkout, path: None


class Build(NamedTuple):
    """A build that copies the files of site-root into its output, as Vite does with `public/`."""

    repository: str
    home: str  # the project's folder
    config: str | None  # the generator's config, or None if a bundler makes the build

    def writes_to(self, folder: str) -> bool:
        if not is_inside(folder, self.home):
            return False
        if self.config:
            project = find_project(folder, self.repository)
            return project is not None and project.is_output and project.config == self.config
        name = relative(folder, self.home)
        setting = rf"""\boutDir\s*:\s*["'](?:\./)?{re.escape(name)}/?["']"""
        configs = (config_text(os.path.join(self.home, each)) for each in _VITE_CONFIGS)
        is_usual = name.partition("/")[0] in _BUNDLER_OUTPUTS
        return is_usual or any(re.search(setting, text) for text in configs)


def build_from(root: str, repository: str) -> Build | None:
    if not is_source_folder(root, repository):
        return None
    project = find_project(root, repository)
    if project is None:
        return Build(repository, os.path.dirname(root), None)
    home = root if is_inside(project.config, root) else os.path.dirname(project.folder)
    return Build(repository, home, project.config)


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
        """Find the files with these names in site-root or above it, nearest first."""
        paths = (os.path.join(folder, name) for folder in self.folders for name in names)
        return filter(is_present, paths)

    def published(self, name: str) -> str | None:
        """Find a file at the top of the published folder."""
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
        """Yield the lines that are neither empty nor comments, trimmed."""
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
        """Find the line of each text in a list. One that is not found gets the previous line."""
        lines, number = self.read(start.path).split("\n"), start.line
        for text in texts:
            near = enumerate(lines[number - 1 : number + _NEAR_LINES], number)
            number = next((n for n, line in near if text in line[:_NEAR_CHARACTERS]), number)
            yield Cause(start.path, number), text

    def config(self, path: str, comments: bool = False) -> Table:
        """Read a TOML or JSON file. With `comments`, JSON may have those and trailing commas."""
        return parse_table(path, self.read(path), comments)

    def yaml(self, path: str) -> dict[Any, Any]:
        return parse_yaml(path, self.read(path))

    def holds(self, path: str) -> bool:
        real = os.path.realpath(path)
        return any(is_inside(real, os.path.realpath(each)) for each in (self.repository, self.root))
