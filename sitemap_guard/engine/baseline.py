"""Findings that are known already, and are left out of a report."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from .. import url
from ..loading.earlier import EarlierState
from ..model.finding import StoredFinding
from ..paths import as_path, is_inside, relative
from ..reading.folder import holds_pages
from ..reading.git import ignored
from ..reading.source import Source
from ..rules.catalog import RULES
from ..rules.pages import MISSING
from ..rules.site import CHILD_MISSING, SITEMAP_URL
from ..scratch import Scratch, database
from .findings import FileFindings

if TYPE_CHECKING:
    from sqlite3 import Connection

_ABSENCES = (MISSING.id, CHILD_MISSING.id, SITEMAP_URL.id)
_COUNT = """
    INSERT INTO known VALUES (?, ?, 1, 0)
    ON CONFLICT (rule, subject) DO UPDATE SET count = count + 1
"""
_USE = "UPDATE known SET used = used + 1 WHERE rule = ? AND subject = ? AND used < count"


class Baseline(NamedTuple):
    """How many findings each rule has for each subject: a URL, or for want of one a file."""

    database: str


def make_baseline(findings: Iterable[tuple[str, StoredFinding]], scratch: Scratch) -> Baseline:
    """Each finding comes with the path that its file has now, or `/name` if it was fetched."""
    rows = (
        (each.rule, _subject(each.url, file))
        for file, each in findings
        if not (RULES[each.rule].stops or RULES[each.rule].loses_urls)
    )
    with database(path := scratch.new_path()) as connection, connection:
        connection.execute(
            "CREATE TABLE known (rule, subject, count, used, PRIMARY KEY (rule, subject))"
            " WITHOUT ROWID"
        )
        connection.executemany(_COUNT, rows)
    return Baseline(path)


def without_known(findings: Sequence[FileFindings], baseline: Baseline) -> list[FileFindings]:
    """Each known finding hides one, so those in excess are kept."""
    with database(baseline.database) as connection, connection:
        connection.execute("UPDATE known SET used = 0 WHERE used")
        return [each.where(partial(_is_new, connection, each.source)) for each in findings]


def _is_new(connection: "Connection", source: Source, finding: StoredFinding) -> bool:
    files = [""] if finding.url else [source.name, "/" + source.file_name]
    return not any(
        connection.execute(_USE, (finding.rule, _subject(finding.url, file))).rowcount
        for file in files
    )


def _subject(address: str, file: str) -> bytes:
    return (url.comparable(address) if address else file).encode(errors="surrogateescape")


def known_in(
    earlier: EarlierState, findings: Sequence[FileFindings]
) -> Iterator[tuple[str, StoredFinding]]:
    """Every finding that an earlier state surely had, as `make_baseline` takes them."""
    for found in findings:
        source, unproven = found.source, _unproven(found, earlier)
        name = relative(earlier.folders.current(source.path))
        for each in found:
            if not (each.rule in _ABSENCES and each.found in unproven):
                yield "/" + source.file_name if source.spooled else name, each


def _unproven(found: FileFindings, earlier: EarlierState) -> set[str]:
    """The URLs whose files the earlier state lacks, and could not have held."""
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
