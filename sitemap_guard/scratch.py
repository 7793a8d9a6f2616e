"""Temporary storage, so that memory stays flat however much a run has to remember."""

import marshal
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from heapq import merge
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, BinaryIO, Generic, TypeVar

from .errors import CheckError, reason
from .limits import MIB

if TYPE_CHECKING:
    import sqlite3

T = TypeVar("T")
Row = TypeVar("Row", bound=tuple[Any, ...])
_SORTED_AT_ONCE = 5000
_BLOCK_LENGTH = 100
_OPEN_FILES: dict[tuple[int, str], BinaryIO] = {}  # by the process and the path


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

    def store(self, chunks: Iterator[bytes], limit: int) -> str:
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

            for process, path in list(_OPEN_FILES):
                if os.path.dirname(path) == self._folder:
                    with suppress(OSError):
                        _OPEN_FILES.pop((process, path)).close()
            shutil.rmtree(self._folder, ignore_errors=True)


def draft_path(path: str, cleanup: ExitStack) -> str:
    """Name a draft beside `path`. A kill may leave it behind, so it is hidden from searches."""
    draft = os.path.join(os.path.dirname(path), f".sitemap-guard-{os.urandom(6).hex()}.tmp")
    cleanup.callback(remove, draft)
    return draft


def remove(path: str) -> None:
    with suppress(OSError):
        os.remove(path)


def append(path: str, data: bytes) -> None:
    with temporary_space(), open(path, "ab") as file:
        file.write(data)


def _kept_open(path: str) -> BinaryIO:
    """Keep a file open until its scratch is closed. Each process has its own, as it must seek."""
    key = os.getpid(), path
    if key not in _OPEN_FILES:
        _OPEN_FILES[key] = open(path, "a+b")  # noqa: SIM115
    return _OPEN_FILES[key]


class SpillFile:
    """Records that are written once and read back in order. Past `room` bytes they go to disk.

    The spill files of one process share a file on disk, since a run may have 50,000 short ones.
    """

    __slots__ = ("_path", "_records", "_room", "_scratch")

    def __init__(self, scratch: Scratch, room: int) -> None:
        self._scratch, self._room = scratch, room
        self._records: list[bytes | int] = []  # each record, or its offset in the file
        self._path = ""

    def append(self, record: Any) -> None:
        data = marshal.dumps(record)
        if len(data) <= self._room:
            self._room -= len(data)
            self._records.append(data)
        else:
            self._records.append(self._write(data))

    def __bool__(self) -> bool:
        return bool(self._records)

    def __iter__(self) -> Iterator[Any]:
        for record in self._records:
            yield marshal.loads(record if isinstance(record, bytes) else self._read(record))

    def _write(self, data: bytes) -> int:
        self._path = self._path or sys.intern(f"{self._scratch.folder()}{os.sep}{os.getpid()}")
        with temporary_space():
            file = _kept_open(self._path)
            start = file.seek(0, os.SEEK_END)
            file.write(len(data).to_bytes(8, "little") + data)
            file.flush()
        return start

    def _read(self, start: int) -> bytes:
        file = _kept_open(self._path)
        file.seek(start)
        return file.read(int.from_bytes(file.read(8), "little"))


class SpillList(Generic[T]):
    """A list of plain values that goes to a spill file, a block at a time, as it grows."""

    __slots__ = ("_blocks", "_held")

    def __init__(self, scratch: Scratch, room: int = MIB) -> None:
        self._blocks, self._held = SpillFile(scratch, room), list[T]()

    def append(self, value: T) -> None:
        self.extend((value,))

    def extend(self, values: Iterable[T]) -> None:
        self._held += values
        if len(self._held) >= _BLOCK_LENGTH:
            self.flush()

    def flush(self) -> None:
        if self._held:
            self._blocks.append(self._held)
            self._held = []

    def __bool__(self) -> bool:
        return bool(self._held or self._blocks)

    def __iter__(self) -> Iterator[T]:
        return chain(chain.from_iterable(self._blocks), self._held)


class Repeatable(Generic[T]):
    """Values that are made anew each time they are read, so that none is held in memory."""

    def __init__(self, make: Callable[[], Iterable[T]]) -> None:
        self._make = make

    def __iter__(self) -> Iterator[T]:
        return iter(self._make())


@contextmanager
def database(path: str = "", shared: bool = False) -> Iterator["sqlite3.Connection"]:
    """A throwaway database. With no path, SQLite spills it to a file of its own as it grows.

    Several threads may use a `shared` one, if they take turns.
    """
    import sqlite3

    try:
        with closing(sqlite3.connect(path, check_same_thread=not shared)) as connection:
            connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            yield connection
    except sqlite3.OperationalError as error:
        raise _no_space(error) from error


def in_order(rows: Iterable[Row], scratch: Scratch) -> Iterator[Row]:
    """Like `sorted`, in flat memory. The rows are plain tuples."""
    rest, parts = iter(rows), []
    while len(held := sorted(islice(rest, _SORTED_AT_ONCE))) == _SORTED_AT_ONCE:
        parts.append(part := SpillList[Row](scratch, 0))
        for start in range(0, len(held), _BLOCK_LENGTH):
            part.extend(held[start : start + _BLOCK_LENGTH])
    return merge(*parts, held)
