"""Small facts about paths on disk."""

import os
from collections.abc import Iterator


def is_inside(path: str, folder: str) -> bool:
    """Whether an absolute path is `folder` or lies under it. Links are not resolved."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def ancestors(folder: str) -> Iterator[str]:
    """Yield `folder`, then each folder above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def repository_root(folder: str) -> str | None:
    """Find the nearest folder that holds `.git`, which is a file in a worktree or submodule."""
    holders = (each for each in ancestors(folder) if os.path.exists(os.path.join(each, ".git")))
    return next(holders, None)


def project_top(folder: str | None = None) -> str:
    """Return the root of the folder's repository, or the folder itself if it is in none."""
    folder = folder or os.getcwd()
    return repository_root(folder) or folder


def relative(path: str, folder: str | None = None) -> str:
    """Return `path` as seen from `folder` (by default the current one), with forward slashes."""
    folder = folder or os.getcwd()
    if path.startswith(folder + os.sep):
        return path[len(folder) + 1 :].replace(os.sep, "/")
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:  # on another Windows drive
        return path.replace(os.sep, "/")


def as_path(text: str) -> str:
    """Turn text into a name on disk. Names are UTF-8 there, whatever the locale makes of them."""
    return text if text.isascii() else os.fsdecode(text.encode(errors="surrogateescape"))


def as_text(path: str) -> str:
    """The reverse of `as_path`."""
    return path if path.isascii() else os.fsencode(path).decode(errors="surrogateescape")


def names_in(folder: str) -> list[str]:
    """List a folder in sorted order. The list is empty if it cannot be read."""
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []
