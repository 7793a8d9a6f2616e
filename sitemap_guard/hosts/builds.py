"""Tell where a build copies site-root to, if site-root is a folder of its sources."""

import os
import re
from typing import NamedTuple

from ..paths import is_inside, relative
from ..project.assignments import config_text, file_names
from ..project.generators import find_project, is_source_folder

_BUNDLER_OUTPUTS = ("dist", "build", "out", ".output", ".svelte-kit")
_VITE_CONFIGS = file_names("vite.config")


class Build(NamedTuple):
    """A build that takes the files of site-root along, as Vite does with `public/`."""

    repository: str
    home: str  # the project's folder
    config: str | None  # the generator's; a bundler has none here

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
