"""Find the configs of web servers whose answers are not predicted, so that a run can say so."""

import os
import re
from collections.abc import Iterator

from ..paths import ancestors, is_inside, names_in, repository_root

_CONFIG = (
    r"(?i)(.*nginx.*|default|httpd)\.conf(\.template)?"
    r"|web\.config|caddyfile|staticwebapp\.config\.json"
)
_USUAL_FOLDERS = (".", "nginx", ".nginx", "docker", "docker/nginx", "deploy", "conf", "config")


def server_configs(root: str) -> Iterator[str]:
    """Look in `root`, in the folders above it in the repository, and in the usual ones in those."""
    repository = repository_root(root) or root
    for above in (each for each in ancestors(root) if is_inside(each, repository)):
        for inner in _USUAL_FOLDERS:
            folder = os.path.normpath(os.path.join(above, inner))
            for name in names_in(folder):
                is_nginx = "nginx" in inner and name.endswith(".conf")
                if is_nginx or re.fullmatch(_CONFIG, name):
                    yield os.path.join(folder, name)
