"""The findings of an earlier state, on disk, for `--new-only`."""

from collections.abc import Iterable
from hashlib import blake2b

from .. import url
from ..reading.source import Source
from ..scratch import Scratch, Tape, database


def write(memories: Iterable[tuple[str, Tape]], scratch: Scratch) -> str:
    """Each memory comes with the path that its file has now, or only its name if it was fetched."""
    path = scratch.new_path()
    with database(path) as connection, connection:
        connection.execute("CREATE TABLE known (digest INTEGER PRIMARY KEY)")
        for file, memory in memories:
            for rule, urls in memory:
                digests = [
                    (_digest(rule, url.comparable(address) if address else file),)
                    for address in urls
                ]
                connection.executemany("INSERT OR IGNORE INTO known VALUES (?)", digests)
    return path


def are_new(path: str, rule: str, urls: Iterable[str | None], source: Source) -> list[bool]:
    with database(path) as connection:

        def is_known(subject: str) -> bool:
            query = "SELECT 1 FROM known WHERE digest = ?"
            return bool(connection.execute(query, (_digest(rule, subject),)).fetchone())

        in_file = is_known(source.name) or is_known("/" + source.file_name)
        return [not (is_known(url.comparable(address)) if address else in_file) for address in urls]


def _digest(rule: str, subject: str) -> int:
    """Unlike `hash`, the same in every process."""
    data = f"{rule} {subject}".encode(errors="backslashreplace")
    return int.from_bytes(blake2b(data, digest_size=8).digest(), "big", signed=True)
