"""Temporary storage, so that memory stays flat however much a run has to remember."""

import marshal
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO

from .errors import CheckError, reason

if TYPE_CHECKING:
    import sqlite3


@contextmanager
def temporary_space() -> Iterator[None]:
    """Turn a full or missing temporary folder into a message."""
    try:
        yield
    except OSError as error:
        raise _no_space(error) from error


def _no_space(error: Exception) -> CheckError:
    return CheckError(
        f"cannot write to the temporary folder: {reason(error)}. Free some space or set TMPDIR"
    )


class Scratch:
    """The run's temporary folder. A small run never needs it, so it is made at first use."""

    def __init__(self) -> None:
        self._folder: str | None = None

    def folder(self) -> str:
        if self._folder is None:
            import tempfile

            with temporary_space():
                self._folder = os.path.realpath(tempfile.mkdtemp(prefix="sitemap-guard-"))
        return self._folder

    def new_path(self) -> str:
        return os.path.join(self.folder(), os.urandom(12).hex())

    def spool(self, chunks: Iterator[bytes], limit: int) -> str:
        """Store a stream, or enough of it to show that it passes `limit`. Returns the path."""
        path = self.new_path()
        append(path, b"")
        for chunk in chunks:
            append(path, chunk)
            limit -= len(chunk)
            if limit < 0:
                break
        return path

    def __enter__(self) -> "Scratch":
        return self

    def __exit__(self, *_: object) -> None:
        if self._folder is not None:
            import shutil

            shutil.rmtree(self._folder, ignore_errors=True)


def append(path: str, data: bytes) -> None:
    with temporary_space(), open(path, "ab") as file:
        file.write(data)


class Tape:
    """Records that are written once and read back in order. Past `room` bytes they go to disk."""

    __slots__ = ("_held", "_path", "_room", "_scratch")

    def __init__(self, scratch: Scratch, room: int) -> None:
        self._scratch, self._room = scratch, room
        self._held = bytearray()
        self._path: str | None = None

    def append(self, record: Any) -> None:
        data = marshal.dumps(record)
        self._held += len(data).to_bytes(8, "little") + data
        if len(self._held) > self._room:
            self._path = self._path or self._scratch.new_path()
            append(self._path, bytes(self._held))
            self._held, self._room = bytearray(), 0

    def __iter__(self) -> Iterator[Any]:
        with self._open() as stream:
            while size := stream.read(8):
                yield marshal.loads(stream.read(int.from_bytes(size, "little")))

    def _open(self) -> BinaryIO:
        from io import BytesIO

        return open(self._path, "rb") if self._path else BytesIO(self._held)


@contextmanager
def database(path: str = "") -> Iterator["sqlite3.Connection"]:
    """A throwaway database. With no path, SQLite spills it to a file of its own as it grows."""
    import sqlite3

    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            yield connection
    except sqlite3.OperationalError as error:
        raise _no_space(error) from error
