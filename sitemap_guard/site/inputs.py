"""Turn the command's arguments into files to check."""

import os
import stat
import sys
from collections.abc import Iterable
from functools import partial
from io import BufferedIOBase
from typing import NamedTuple, cast

from .. import limits, url
from ..errors import reason
from ..paths import relative
from ..reading.document import open_document
from ..reading.search import search
from ..reading.source import Source
from ..scratch import Scratch


class Candidate(NamedTuple):
    source: Source
    skippable: bool  # it may turn out to be a template or another product's XML


class Inputs:
    def __init__(self, arguments: Iterable[str], skip_foreign: bool, scratch: Scratch) -> None:
        self.candidates: list[Candidate] = []
        self.urls: list[str] = []
        self.paths: list[str] = []  # the files and folders named, absolute
        self.searched: list[str] = []
        self.robots: list[str] = []  # found by the search
        self.outside: list[str] = []
        self.problems: list[str] = []
        self._scratch = scratch
        for argument in dict.fromkeys(arguments):
            try:
                self._take(argument, skip_foreign)
            except (OSError, ValueError) as error:
                self.problems.append(f"cannot read {argument}: {reason(error)}")

    def _take(self, argument: str, skip_foreign: bool) -> None:
        if url.is_url(argument):
            self.urls.append(argument)
        elif argument == "-":
            if sys.stdin is None:
                raise OSError("standard input is closed")
            self._spool(cast(BufferedIOBase, sys.stdin.buffer), "<stdin>")
        elif stat.S_ISDIR(mode := os.stat(argument).st_mode):
            self.paths.append(folder := os.path.abspath(argument))
            self.searched.append(folder)
            found = search(folder)
            self.candidates += [Candidate(on_disk(path), True) for path in found.sitemaps]
            self.robots += found.robots
            self.outside += found.outside
            for path, error in found.unreadable.items():
                self.problems.append(f"cannot search {relative(path)}: {reason(error)}")
        elif stat.S_ISREG(mode):
            self.paths.append(path := os.path.abspath(argument))
            self.candidates.append(Candidate(on_disk(path), skip_foreign))
        else:
            with open(argument, "rb") as pipe:
                self._spool(pipe, argument)

    def _spool(self, stream: BufferedIOBase, name: str) -> None:
        path = self._scratch.spool(iter(partial(stream.read, limits.MIB), b""), limits.STREAM_BYTES)
        self.candidates.append(Candidate(Source(path, name, spooled=True), False))


def on_disk(path: str) -> Source:
    return Source(path, relative(path))


def reason_to_skip(source: Source, is_served: bool = False) -> str | None:
    """Why a search would pass a file over. XML that is served as it is gets no such excuse."""
    try:
        document = open_document(source)
        if document.is_prose():
            return "foreign"
        if is_served:
            return None
        if document.is_template():
            return "template"
        return "foreign" if document.is_foreign() else None
    except OSError:
        return None  # examining it will say why
