"""Decide what `--hook` checks.

The hook runs on every commit, and most commits touch no site. Those must pass before the rules,
the engine or the XML reader are imported.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from ..config.config import Config, governs_sitemaps
from ..hosts.static import OTHER_HOST_FILES
from ..paths import ancestors, is_inside, project_top, relative
from ..project import git
from ..project.untracked import Untracked
from ..sentences import say
from ..url import is_url
from .options import Options, given_settings

_NAMES_IN_A_NOTE = 5


class Commit(NamedTuple):
    arguments: list[str]  # the folders and files of the sites that the commit touches
    untracked: Untracked

    def notes(self) -> Iterator[str]:
        """Name each untracked file that the run has looked for."""
        from shlex import quote

        names = sorted(map(relative, self.untracked.wanted))
        for name in names[:_NAMES_IN_A_NOTE]:
            yield say(
                "{name} is not committed, so it counts as missing. Run `git add {word}`.",
                name=name,
                word=quote(name),
            )
        if (count := len(names)) > _NAMES_IN_A_NOTE:
            yield say(
                "In all, {count:,} such files are not committed; see `git status`.", count=count
            )

    def notes_on_new_files(self, names: Iterable[str]) -> Iterator[str]:
        """Ask for each file that `--sync` has made to be added, unless git ignores it."""
        from shlex import quote

        untracked = cache(lambda: set(git.uncommitted(project_top())))
        for name in names:
            if os.path.realpath(name) in untracked():
                yield say("{name} is new. Run `git add {word}`.", name=name, word=quote(name))


def commit_to_check(options: Options) -> Commit | None:
    """Return None if the commit touches no site, or only those that were checked a moment ago."""
    config = Config.load_layout(options.config, given_settings(options))
    repository = project_top()
    given = [os.path.abspath(word) for word in options.arguments if not is_url(word)]
    touched = _through_links([*given, *git.deleted(repository)], config)
    own_files = {config.path, os.path.abspath(options.baseline or config.baseline_path())}
    own_touched = own_files.intersection(touched)
    governed = set(config.site_roots()) if own_touched else _hosted_by(touched, config, repository)
    if not (own_touched or governed or any(_may_matter(path, config) for path in touched)):
        return None

    from .hook_sites import not_yet_checked, touched_sites

    # A file that the user names with `pre-commit run --files` is checked even if it is untracked.
    untracked = Untracked(lambda: set(git.uncommitted(repository)).difference(given))
    with untracked.treated_as_missing():
        sites = touched_sites(touched, config, governed, bool(own_touched), bool(options.sync))
    if sites and os.environ.get("PRE_COMMIT"):
        sites = not_yet_checked(sites, options, repository)
    arguments = [relative(path) for site in sites for path in site]
    urls = filter(is_url, options.arguments)
    return Commit([*arguments, *urls], Untracked(untracked.real_paths)) if sites else None


def _through_links(paths: list[str], config: Config) -> list[str]:
    """Git names a file by its real path. Add its name under each site-root that is a link."""
    real_roots = {root: os.path.realpath(root) for root in config.site_roots()}
    return paths + [
        root + path.removeprefix(real)
        for root, real in real_roots.items()
        if real != root
        for path in paths
        if is_inside(path, real)
    ]


def _hosted_by(paths: list[str], config: Config, repository: str) -> set[str]:
    """Find the site-roots whose host's answers depend on one of these files, such as a workflow."""
    roots_below: dict[str, list[str]] = {}
    for root in config.site_roots():
        for folder in ancestors(root):
            if is_inside(folder, repository):
                roots_below.setdefault(folder, []).append(root)
    return {
        root
        for path in paths
        for folder in filter(roots_below.__contains__, ancestors(path))
        if re.fullmatch(OTHER_HOST_FILES, relative(path, folder))
        for root in roots_below[folder]
    }


def _may_matter(path: str, config: Config) -> bool:
    """Tell from its name and folder alone whether a file could change a site's result."""
    if governs_sitemaps(path) or path.lower().endswith((".xml", ".txt", ".gz")):
        return True
    return config.checks_any_pages() and any(is_inside(path, x) for x in config.site_roots())
