"""Turn the command's arguments into files and URLs."""

import os
import stat
import sys
from collections.abc import Iterable
from functools import partial
from io import BufferedIOBase
from typing import NamedTuple, cast

from .. import limits, url
from ..errors import reason
from ..paths import is_inside, relative
from ..project.search import search
from ..scratch import Scratch
from ..sentences import say
from ..xml.source import Source, on_disk


class Candidate(NamedTuple):
    source: Source
    skippable: bool  # it may turn out to be a template or another product's XML


class Arguments(NamedTuple):
    """The files and URLs that the arguments stand for. Every path is absolute."""

    candidates: list[Candidate]
    urls: list[str]
    paths: list[str]  # the files and folders that were named
    searched: list[str]  # the folders among them
    robots: list[str]  # the robots.txt files in those
    outside: list[str]  # links in those that lead out of the repository
    why_incomplete: list[str]


def governed_by(path: str, site_roots: list[str]) -> list[str]:
    """Give the folders whose sitemaps a robots.txt, a config or a host's file governs."""
    folder = os.path.dirname(os.path.abspath(path))
    if not site_roots:
        return [folder]
    return [root for root in site_roots if is_inside(root, folder) and os.path.isdir(root)]


def read_arguments(words: Iterable[str], skip_foreign: bool, scratch: Scratch) -> Arguments:
    arguments = Arguments([], [], [], [], [], [], [])
    for word in dict.fromkeys(words):
        try:
            if url.is_url(word):
                arguments.urls.append(word)
            elif word == "-":
                if sys.stdin is None:
                    raise OSError(say("standard input is closed"))
                stdin = cast(BufferedIOBase, sys.stdin.buffer)
                arguments.candidates.append(_copied(stdin, "<stdin>", scratch))
            elif stat.S_ISDIR(mode := os.stat(word).st_mode):
                _add_folder(os.path.abspath(word), arguments)
            elif stat.S_ISREG(mode):
                arguments.paths.append(path := os.path.abspath(word))
                arguments.candidates.append(Candidate(on_disk(path), skip_foreign))
            else:
                with open(word, "rb") as pipe:
                    arguments.candidates.append(_copied(pipe, word, scratch))
        except (OSError, ValueError) as error:
            arguments.why_incomplete.append(
                say("cannot read {name}: {why}", name=word, why=reason(error))
            )
    return arguments


def _add_folder(folder: str, arguments: Arguments) -> None:
    found = search(folder)
    arguments.paths.append(folder)
    arguments.searched.append(folder)
    arguments.candidates.extend(Candidate(on_disk(path), True) for path in found.sitemaps)
    arguments.robots.extend(found.robots)
    arguments.outside.extend(sorted(found.outside))
    for path, error in found.unreadable.items():
        arguments.why_incomplete.append(
            say("cannot search {name}: {why}", name=relative(path), why=reason(error))
        )


def _copied(stream: BufferedIOBase, name: str, scratch: Scratch) -> Candidate:
    path = scratch.store(iter(partial(stream.read, limits.MIB), b""), limits.STREAM_BYTES)
    return Candidate(Source(path, name, is_temporary=True), skippable=False)
