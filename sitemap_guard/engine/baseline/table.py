"""Match findings against the known ones, in SQLite so that memory stays flat."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from sqlite3 import Connection
from typing import NamedTuple

from ... import url
from ...model.finding import StoredFinding
from ...model.settings import Settings
from ...paths import as_text, relative
from ...reading.source import Source
from ...rules.catalog import RULES
from ...scratch import Scratch, database
from ..files import Checked
from ..findings import FileFindings
from . import coverage
from .lines import KnownFinding, as_subject

# `stored` is the number in the file, `earlier` in the earlier state, and `found` in this run.
_CREATE = """
    CREATE TABLE known (
        rule, is_file, subject, is_online, stored DEFAULT 0, earlier DEFAULT 0, found DEFAULT 0,
        PRIMARY KEY (rule, is_file, subject, is_online)
    ) WITHOUT ROWID
"""
_ADD = """
    INSERT INTO known (rule, subject, is_file, is_online, {column}) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (rule, is_file, subject, is_online)
    DO UPDATE SET {column} = {column} + excluded.{column}
"""
# The disk's line and the server's may be the same finding, so each use counts against both.
_USE = """
    UPDATE known SET found = found + 1
    WHERE rule = ? AND subject = ? AND is_file = ? AND found < max(stored, earlier)
"""
_WAS_CHECKED = """
    has_run(rule, is_online) AND (would_be_met(subject) OR subject IN met)
    AND NOT (subject IN unanswered AND needs_page(rule))
"""


class Baseline(NamedTuple):
    database: str
    folder: str  # the files' names start here
    scrub: Callable[[str], str]

    def subject(self, address: str) -> str:
        return as_subject(url.mask(self.scrub(url.comparable(address))))

    def file_subject(self, source: Source, settings: Settings) -> str:
        """A fetched file goes by its URL on the mirror, since a preview's host changes."""
        if url.is_url(source.name):
            origin, rest = url.split(source.name)
            return self.subject(url.origin_of(settings.primary_mirror or origin) + rest)
        return as_subject(
            as_text(source.name if source.spooled else relative(source.path, self.folder))
        )

    def known(self, finding: StoredFinding, file: str, is_online: bool = False) -> KnownFinding:
        """`file` is the subject for a finding with no URL."""
        subject = self.subject(finding.url) if finding.url else file
        return KnownFinding(finding.rule, subject, not finding.url, is_online)


def any_file_named(source: Source) -> str:
    """The subject of a file in an earlier state that was fetched. It stands for ours on disk."""
    return as_subject("/" + source.file_name)


def new_baseline(folder: str, scrub: Callable[[str], str], scratch: Scratch) -> Baseline:
    with database(path := scratch.new_path()) as connection:
        connection.execute(_CREATE)
    return Baseline(path, folder, scrub)


def add_stored(baseline: Baseline, known: Iterable[KnownFinding]) -> None:
    with database(baseline.database) as connection, connection:
        connection.executemany(_ADD.format(column="stored"), known)


def add_earlier(baseline: Baseline, known: Iterable[KnownFinding]) -> None:
    with database(baseline.database) as connection, connection:
        connection.executemany(_ADD.format(column="earlier"), known)


def without_known(findings: Sequence[FileFindings], baseline: Baseline) -> list[FileFindings]:
    """Each known finding hides one, so those in excess are kept."""
    with database(baseline.database) as connection, connection:
        connection.execute("UPDATE known SET found = 0 WHERE found")
        return [each.where(_test_of_new(connection, baseline, each)) for each in findings]


def _test_of_new(
    connection: Connection, baseline: Baseline, found: FileFindings
) -> Callable[[StoredFinding], bool]:
    source, mirror = found.source, found.settings.primary_mirror
    files = [baseline.file_subject(source, found.settings), any_file_named(source)]
    if mirror:  # a line from the live site holds on disk too
        root = found.settings.site_root or os.path.dirname(source.path)
        files.append(baseline.subject(mirror + as_text(relative(source.path, root))))

    def is_new(finding: StoredFinding) -> bool:
        subjects = [baseline.subject(finding.url)] if finding.url else files
        return not RULES[finding.rule].can_be_known or not any(
            connection.execute(_USE, (finding.rule, subject, not finding.url)).rowcount
            for subject in subjects
        )

    return is_new


def count_fixed(baseline: Baseline, checked: Checked, options: coverage.RunOptions) -> int:
    """The stored findings that `without_known` did not meet, though it would have."""
    with database(baseline.database) as connection:
        if not connection.execute("SELECT 1 FROM known WHERE found < stored").fetchone():
            return 0
        _define_was_checked(connection, baseline, checked, options)
        [(fixed,)] = connection.execute(
            f"SELECT total(stored - found) FROM known WHERE found < stored AND {_WAS_CHECKED}"
        )
        return int(fixed)


def updated(
    baseline: Baseline, checked: Checked, options: coverage.RunOptions
) -> Iterator[KnownFinding]:
    """Today's findings take the place of the lines that this run has checked."""
    today = _as_known(checked.findings, baseline, coverage.rules_from_server(options))
    with database(baseline.database) as connection, connection:
        connection.execute("UPDATE known SET found = 0 WHERE found")
        connection.executemany(_ADD.format(column="found"), today)
        _define_was_checked(connection, baseline, checked, options)
        connection.execute(
            "UPDATE known SET stored = found"
            f" WHERE found > stored OR (found < stored AND {_WAS_CHECKED})"
        )
        rows = connection.execute(
            "SELECT rule, subject, is_file, is_online, stored FROM known WHERE stored"
            " ORDER BY rule, is_file, subject, is_online"
        )
        yield from map(KnownFinding._make, rows)


def _as_known(
    findings: Sequence[FileFindings], baseline: Baseline, from_server: set[str]
) -> Iterator[KnownFinding]:
    for found in findings:
        file = baseline.file_subject(found.source, found.settings)
        for each in found:
            if RULES[each.rule].can_be_known:
                yield baseline.known(each, file, found.source.spooled or each.rule in from_server)


def _define_was_checked(
    connection: Connection, baseline: Baseline, checked: Checked, options: coverage.RunOptions
) -> None:
    """Give the database what `_WAS_CHECKED` calls."""
    project = checked.project
    rules = [coverage.rules_run(project, options, is_online) for is_online in (False, True)]
    is_whole, homes = coverage.is_whole(project, options), coverage.homes(project)
    is_fetched = any(url.is_url(each.name) for each in project.reported())

    def would_be_met(subject: str) -> bool:
        """One baseline can serve several live sites, each with a run of its own."""
        return is_whole and (not is_fetched or subject.startswith(homes))

    connection.create_function("has_run", 2, lambda rule, is_online: rule in rules[is_online])
    connection.create_function("would_be_met", 1, would_be_met)
    connection.create_function("needs_page", 1, coverage.PAGE_RULES.__contains__)
    files = (baseline.file_subject(x.source, x.settings) for x in project.reported() if x.is_whole)
    met = chain(files, map(baseline.subject, coverage.listed_urls(project)))
    _fill(connection, "met", () if is_whole and not is_fetched else met)
    passed_over = checked.record.passed_over if checked.record else ()
    unanswered = (key for key, rules in passed_over if "page-missing" in rules)
    _fill(connection, "unanswered", map(baseline.subject, unanswered))


def _fill(connection: Connection, table: str, subjects: Iterable[str]) -> None:
    connection.execute(f"CREATE TEMP TABLE {table} (subject PRIMARY KEY) WITHOUT ROWID")
    connection.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?)", zip(subjects))
