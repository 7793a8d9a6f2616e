"""Path patterns: `*` and `?` stay within a name, and `**` stands for any number of folders."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


class Globs:
    """A folder matches all that is in it. A pattern without a slash matches at any depth."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self._patterns = [_parts(pattern) for pattern in patterns]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def match(self, path: str) -> bool:
        """`path` is relative, with forward slashes."""
        names = path.split("/")
        return any(_matches(pattern, names) for pattern in self._patterns)


def _parts(pattern: str) -> list[str]:
    pattern = pattern.replace("\\", "/")
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    return parts if "/" in pattern.rstrip("/") or not parts else ["**", *parts]


def _matches(pattern: list[str], names: list[str]) -> bool:
    reached = {0}  # how many names the pattern so far can have used up
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {
                at + 1
                for at in reached
                if at < len(names) and (names[at] == part or fnmatchcase(names[at], part))
            }
        if not reached:
            return False
    return True
