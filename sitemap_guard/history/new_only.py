"""`--new-only`: the findings of the earlier state serve as a baseline for this run."""

import os
from collections.abc import Iterator

from .. import url
from ..engine.findings import FileFindings
from ..pages.folder import holds_pages
from ..paths import as_path, is_inside
from ..project.git import ignored
from ..rules.pages import MISSING
from ..rules.site import CHILD_MISSING, SITEMAP_URL
from .baseline.lines import Line
from .baseline.naming import Naming, any_file_named
from .earlier import EarlierState

_ABSENCES = (MISSING.id, CHILD_MISSING.id, SITEMAP_URL.id)


def known_in(earlier: EarlierState, naming: Naming) -> Iterator[Line]:
    """Give a line for every finding that an earlier state surely had."""
    for found in earlier.findings:
        source = found.source._replace(path=earlier.folders.current(found.source.path))
        file = (
            any_file_named(source) if source.is_temporary else naming.file(source, found.settings)
        )
        unproven = _unproven(found, earlier)
        for each in found:
            if not (each.rule in _ABSENCES and each.found in unproven):
                yield naming.line(each, file, site="")


def _unproven(found: FileFindings, earlier: EarlierState) -> set[str]:
    """Find the URLs whose files could not be in the earlier state, as when git ignores them."""
    absent = {each.found: each.rule for each in found if each.rule in _ABSENCES}
    root = found.settings.site_root or os.path.dirname(found.source.path)
    if MISSING.id in absent.values() and not holds_pages(root):
        return {address for address, rule in absent.items() if rule == MISSING.id}
    if not (absent and earlier.is_revision):
        return set()
    base, folder = url.path_of(found.settings.primary_mirror or "/"), earlier.folders.current(root)
    files = {}
    for address in absent:
        path = url.unquote(url.path_of(address)).removeprefix(base).strip("/")
        for name in (path, f"{path}.html", f"{path}/index.html"):
            files[os.path.normpath(f"{folder}/{as_path(name)}")] = address
    inside = [path for path in files if is_inside(path, folder) and "\0" not in path]
    return {files[path] for path in ignored(earlier.folders.now, inside)}
