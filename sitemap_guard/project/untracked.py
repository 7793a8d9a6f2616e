"""The files that a hook must treat as missing, because the commit will not have them.

Everything that looks for a site's files asks here, so that all of it sees the same site.
Outside a hook, no file is untracked.
"""

import os
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache


class Untracked:
    """The files that git neither tracks nor ignores. They are listed only when first needed."""

    def __init__(self, real_paths: Callable[[], Set[str]] = frozenset) -> None:
        self.real_paths = cache(real_paths)
        self.wanted: set[str] = set()  # those that the run has looked for

    @contextmanager
    def treated_as_missing(self) -> Iterator[None]:
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)


_CURRENT: ContextVar[Untracked | None] = ContextVar("untracked", default=None)


def is_untracked(path: str, is_wanted: bool = True) -> bool:
    """Whether the file, or the one that it is a link to, is to be treated as missing.

    The hook tells the user to add such a file if the run wanted it.
    """
    untracked = _CURRENT.get()
    if not (untracked and untracked.real_paths()):
        return False
    found = {path, os.path.realpath(path)} & untracked.real_paths()
    if is_wanted:
        untracked.wanted |= found
    return bool(found)


def is_present(path: str) -> bool:
    """Like `os.path.isfile`, except that an untracked file does not count."""
    return os.path.isfile(path) and not is_untracked(path)
