"""Set a run's findings against the known ones. This is done in SQLite, so memory stays flat."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from sqlite3 import Connection
from typing import Any

from ...engine.findings import FileFindings, StoredFinding
from ...rules.catalog import RULES
from ...scratch import Scratch, database
from . import lines
from .checked import CheckedLines, Sighting
from .lines import SIZE, UNKNOWN, Line
from .naming import Naming

# `stored` holds the file's lines, and `today` those that an update is about to record. `allowance`
# holds how many findings may still be hidden. In it, the lines of several sites add up.
_CREATE = """
    CREATE TABLE stored (
        rule, subject, number, basis, site, leads_to, was_checked DEFAULT 0,
        PRIMARY KEY (rule, subject, basis, site, leads_to)
    ) WITHOUT ROWID;
    CREATE TABLE today (
        rule, subject, number, basis, site, leads_to,
        PRIMARY KEY (rule, subject, basis, site, leads_to)
    ) WITHOUT ROWID;
    CREATE TABLE allowance (
        rule, subject, number, basis, leads_to, used DEFAULT 0,
        PRIMARY KEY (rule, subject, basis, leads_to)
    ) WITHOUT ROWID;
"""
_FIELDS = "rule, subject, number, basis, site, leads_to"
_ON_SAME_LINE = "ON CONFLICT (rule, subject, basis, site, leads_to) DO UPDATE SET number ="
_ON_SAME_ALLOWANCE = "ON CONFLICT (rule, subject, basis, leads_to) DO UPDATE SET number ="
# Format 1 repeats a line for each finding. In format 2, a repeat is the other side of a merge.
_STORE = f"""
    INSERT INTO stored ({_FIELDS}) VALUES (?, ?, ?, ?, ?, ?) {_ON_SAME_LINE}
    CASE site WHEN '{UNKNOWN}' THEN number + excluded.number ELSE max(number, excluded.number) END
"""
_COPY = f"""
    INSERT INTO stored ({_FIELDS}) SELECT rule, ?, number, basis, site, leads_to FROM stored
    WHERE subject = ? {_ON_SAME_LINE} number + excluded.number
"""
_ALLOW = "INSERT INTO allowance (rule, subject, number, basis, leads_to)"
# A finding counts against every line that fits it, so one fault that was recorded both on disk and
# on the live site is hidden once. A line of format 1 counts a finding as one, however many URLs.
_COST = f"CASE leads_to WHEN '{UNKNOWN}' THEN 1 ELSE ?1 END"
_FITTING = f"rule = ?2 AND leads_to IN (?3, '{UNKNOWN}') AND subject"
_USE = f"UPDATE allowance SET used = used + {_COST} WHERE used + {_COST} <= number AND {_FITTING}"
_USE_UP = f"UPDATE allowance SET used = max(used, number) WHERE ?1 AND {_FITTING}"
_EARLIER = "earlier"  # the basis of the findings that --new-only leaves out


class Baseline:
    def __init__(self, naming: Naming, scratch: Scratch) -> None:
        self.naming, self._database = naming, scratch.new_path()
        self.has_earlier = False
        with database(self._database) as connection:
            connection.executescript(_CREATE)

    def load(self, path: str) -> None:
        """Read the file, in place of what was read from it before."""
        with database(self._database) as connection, connection:
            connection.execute("DELETE FROM stored")
            connection.execute("DELETE FROM allowance WHERE basis != ?", [_EARLIER])
            connection.executemany(_STORE, self._lines_in(path))
            connection.execute(
                f"{_ALLOW} SELECT rule, subject, sum(number), basis, leads_to FROM stored"
                " GROUP BY rule, subject, basis, leads_to"
            )

    def _lines_in(self, path: str) -> Iterator[Line]:
        """An older release may have stored a token, or a rule that can no longer be hidden."""
        for line in lines.read(path):
            if line.rule not in RULES or RULES[line.rule].can_be_known:
                yield line._replace(subject=self.naming.scrub(line.subject))

    def add_earlier(self, known: Iterable[Line]) -> None:
        self.has_earlier = True
        rows = ((x.rule, x.subject, x.number, _EARLIER, x.leads_to) for x in known)
        add = f"{_ALLOW} VALUES (?, ?, ?, ?, ?) {_ON_SAME_ALLOWANCE} number + excluded.number"
        with database(self._database) as connection, connection:
            connection.executemany(add, rows)

    def sizes(self) -> list[Line]:
        with database(self._database) as connection:
            rows = connection.execute(f"SELECT {_FIELDS} FROM stored WHERE rule = ?", [SIZE])
            return list(map(Line._make, rows))

    def new_among(
        self, findings: Sequence[FileFindings], with_earlier: bool = True
    ) -> list[FileFindings]:
        """Leave out the known findings. Each line hides only as many as it counts."""
        with database(self._database) as connection, connection:
            connection.execute("UPDATE allowance SET used = 0 WHERE used")
            if not with_earlier:
                connection.execute("UPDATE allowance SET used = number WHERE basis = ?", [_EARLIER])
            return [each.where(self._test_of_new(connection, each)) for each in findings]

    def _test_of_new(
        self, connection: Connection, found: FileFindings
    ) -> Callable[[StoredFinding], bool]:
        files = self.naming.aliases(found.source, found.settings)

        def is_new(finding: StoredFinding) -> bool:
            if not RULES[finding.rule].can_be_known:
                return True
            line = self.naming.line(finding, files[0], site="")
            subjects = [line.subject] if finding.url else files
            if finding.url_count:  # Format 1 may hold such a finding under its first URL.
                subjects = [*files, self.naming.url(finding.found)]
            among = f" IN ({', '.join('?' * len(subjects))})"
            values = line.number, line.rule, line.leads_to, *subjects
            is_known = connection.execute(_USE + among, values).rowcount > 0
            if finding.url_count and not is_known:  # The fault has grown, so it is not fixed.
                connection.execute(_USE_UP + among, values)
            return not is_known

        return is_new

    def count_fixed(self, checked: CheckedLines, for_update: bool) -> int:
        """Count known findings that were checked again and are gone. Call `new_among` first."""
        unmet = f"SELECT 1 FROM allowance WHERE used < number AND rule != '{SIZE}'"
        with database(self._database) as connection, connection:
            if not (for_update or connection.execute(unmet).fetchone()):
                return 0
            _mark_checked(connection, checked)
            [(fixed,)] = connection.execute(f"""
                SELECT total(gone) FROM (
                    SELECT max(0, max(checked - used)) AS gone FROM allowance JOIN (
                        SELECT rule, subject, basis, leads_to, sum(number) AS checked FROM stored
                        WHERE was_checked AND rule != '{SIZE}'
                        GROUP BY rule, subject, basis, leads_to
                    ) USING (rule, subject, basis, leads_to) GROUP BY rule, subject, leads_to
                )
            """)
            return int(fixed)

    def update(self, path: str, today: Iterable[Line]) -> None:
        """Write today's lines in place of those that `count_fixed` has marked as checked."""
        with database(self._database) as connection, connection:
            add = f"INSERT INTO today VALUES (?, ?, ?, ?, ?, ?) {_ON_SAME_LINE}"
            connection.executemany(f"{add} number + excluded.number", today)
            connection.execute("DELETE FROM stored WHERE was_checked")
            connection.execute(
                f"INSERT INTO stored ({_FIELDS}) SELECT * FROM today WHERE true"
                f" {_ON_SAME_LINE} max(number, excluded.number)"
            )
            _write(connection, path)

    def move(self, path: str, moves: Iterable[tuple[str, str]]) -> None:
        """Give the lines of each repaired URL to the URL that it has become."""
        with database(self._database) as connection, connection:
            connection.execute("CREATE INDEX IF NOT EXISTS by_subject ON stored (subject)")
            for old, new in (map(self.naming.url, each) for each in moves):
                if old != new:
                    connection.execute(_COPY, [new, old])
                    connection.execute("DELETE FROM stored WHERE subject = ?", [old])
            if connection.total_changes:
                _write(connection, path)


def _write(connection: Connection, path: str) -> None:
    query = f"SELECT {_FIELDS} FROM stored ORDER BY rule, subject, basis, site, leads_to"
    lines.write(path, map(Line._make, connection.execute(query)))


def _mark_checked(connection: Connection, checked: CheckedLines) -> None:
    numbers: dict[Sighting, int] = {}

    def rows() -> Iterator[tuple[str, int]]:
        for subjects, sighting in checked.sightings():
            yield from zip(subjects, repeat(numbers.setdefault(sighting, len(numbers))))

    connection.execute(
        "CREATE TEMP TABLE met (subject, sighting, PRIMARY KEY (subject, sighting)) WITHOUT ROWID"
    )
    connection.executemany("INSERT OR IGNORE INTO met VALUES (?, ?)", rows())
    sightings = list(numbers)

    def was_checked(met: str | None, *fields: Any) -> bool:
        own = [sightings[int(number)] for number in met.split(",")] if met else []
        return checked.includes(Line(*fields), own)

    connection.create_function("was_checked", -1, was_checked)
    met = "SELECT group_concat(sighting) FROM met WHERE met.subject = stored.subject"
    connection.execute(f"UPDATE stored SET was_checked = was_checked(({met}), {_FIELDS})")
