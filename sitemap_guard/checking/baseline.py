"""Findings that are known already, and are left out of a report."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from .. import url
from ..reading.source import Source
from ..scratch import Scratch, database
from .findings import FileFindings, StoredFinding

if TYPE_CHECKING:
    from sqlite3 import Connection

# One of these can stand for the loss of any number of URLs, so an old one never covers a new one.
NEVER_HIDDEN = frozenset(
    "gzip-broken xml-doctype xml-syntax input-limit "
    "urls-dropped file-empty root-element sitemap-unreachable".split()
)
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
        if each.rule not in NEVER_HIDDEN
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
