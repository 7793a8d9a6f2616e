"""Where on disk the earlier state is, and which of its files stands for which of ours."""

import os
from typing import NamedTuple

from ..errors import CheckError
from ..paths import is_inside, relative, repository_root
from ..reading.git import export
from ..reading.search import is_sitemap_name, sitemaps_in
from ..scratch import Scratch
from .roster import SettingsFor

_SUFFIXES = (".xml", ".gz", ".txt")


class Counterparts(NamedTuple):
    """Two folders that stand for each other."""

    then: str
    now: str

    def earlier(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.then, relative(path, self.now)))

    def current(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.now, relative(path, self.then)))

    def earlier_selves(self, paths: list[str]) -> list[str]:
        """A file that is new may have been split from any other in its folder."""
        found = []
        for path in map(self.earlier, paths):
            if os.path.exists(path):
                found.append(path)
            elif path.endswith(_SUFFIXES):
                found += sitemaps_in(os.path.dirname(path))
        return found


def in_folder(against: str, paths: list[str]) -> Counterparts:
    """The folder stands for the current one if it holds the same paths, else for those named."""
    if os.path.isfile(against):
        return Counterparts(os.path.dirname(os.path.abspath(against)), _common_folder(paths))
    whole = Counterparts(os.path.abspath(against), os.getcwd())
    if all(is_inside(path, whole.now) and os.path.exists(whole.earlier(path)) for path in paths):
        return whole
    return whole._replace(now=_common_folder(paths))


def in_git(
    revision: str, paths: list[str], scratch: Scratch, pages: SettingsFor | None
) -> Counterparts:
    """`pages` is given if the earlier pages are wanted too, to tell where those are."""
    repository = repository_root(_common_folder(paths))
    if repository is None:
        raise CheckError(f"--compare: {revision} is no folder or URL, and this is no repository")
    named = {relative(path, repository) for path in paths}

    def page_root(name: str) -> str | None:
        settings = pages and pages(os.path.normpath(os.path.join(repository, name)))
        root = settings.site_root if settings and settings.check_pages else None
        return root and _as_prefix(relative(root, repository))

    def choose(names: list[str]) -> list[str]:
        sitemaps = {
            each for each in names if each in named or is_sitemap_name(*os.path.split(each))
        }
        robots = {each for each in names if os.path.basename(each) == "robots.txt"}
        folders = tuple({_as_prefix(os.path.dirname(each)) for each in sitemaps | robots})
        roots = tuple({root for root in map(page_root, sitemaps) if root is not None})
        # An index or robots.txt may list a file of any name beside or below it.
        listable = {each for each in names if each.endswith(_SUFFIXES) and each.startswith(folders)}
        return sorted(sitemaps | listable | {each for each in names if each.startswith(roots)})

    target = scratch.new_path()
    os.makedirs(os.path.join(target, ".git"))  # bounds the search for an index
    export(repository, revision, choose, target)
    return Counterparts(target, repository)


def _as_prefix(folder: str) -> str:
    return "" if folder in ("", ".") else folder + "/"


def _common_folder(paths: list[str]) -> str:
    folders = [path if os.path.isdir(path) else os.path.dirname(path) for path in paths]
    return os.path.commonpath(folders)
