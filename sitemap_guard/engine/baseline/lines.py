"""The baseline's file: sorted text, with a line for each URL's finding and a count for a file's."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import repeat
from typing import NamedTuple

from ...errors import CheckError, reason
from ...paths import relative
from ...scratch import draft_path

_VERSION = 1
_HEADER = "# sitemap-guard baseline, format"
_LONGEST_SUBJECT = 4096
_MOST = 999_999_999  # the greatest count that a line can hold
_LINE = re.compile(r"([a-z][a-z0-9-]*)\t([^\t]+)(?:\t([1-9][0-9]{0,8}))?(\tonline)?")


class KnownFinding(NamedTuple):
    rule: str
    subject: str  # a URL's key; for findings with no URL, their file
    is_file: bool
    is_online: bool  # only a run with requests can tell that it is fixed
    number: int = 1


def as_subject(text: str) -> str:
    """One field, which an editor or a hook that trims white space leaves as it is."""
    text = text[:_LONGEST_SUBJECT]
    if not text.isprintable():
        text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    return text[:-1] + r"\x20" if text.endswith(" ") else text


def read(path: str) -> Iterator[KnownFinding]:
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            lines = map(str.rstrip, iter(partial(file.readline, 16 * _LONGEST_SUBJECT), ""))
            _check_header(next(lines, ""), path)
            for number, line in enumerate(lines, 2):
                parts = _LINE.fullmatch(line)
                if parts and parts[2].isprintable():
                    rule, subject, count, online = parts.groups()
                    yield KnownFinding(rule, subject, bool(count), bool(online), int(count or 1))
                elif line:
                    expected = "a rule and a URL, or a rule, a file and a count, with tabs between"
                    raise _damaged(path, number, line, expected)
    except OSError as error:
        raise CheckError(f"cannot read the baseline {relative(path)}: {reason(error)}") from error


def _check_header(line: str, path: str) -> None:
    header = re.fullmatch(f"{_HEADER} ([1-9][0-9]{{0,8}})", line)
    if header is None:
        raise _damaged(path, 1, line, f'UTF-8 text that starts with "{_HEADER} {_VERSION}"')
    if int(header[1]) > _VERSION:
        raise CheckError(
            f"{relative(path)}:1: the baseline has format {header[1]}, "
            f"and this release reads up to {_VERSION}; upgrade sitemap-guard"
        )


def _damaged(path: str, number: int, line: str, expected: str) -> CheckError:
    """The line is not quoted, since a link can make any file the baseline."""
    if line.startswith(("<<<<<<<", "=======", ">>>>>>>", "|||||||")):
        why = "has a merge conflict; keep either side, then run --update-baseline"
    else:
        why = f"is damaged; expected {expected}"
    return CheckError(f"{relative(path)}:{number}: the baseline {why}")


def write(path: str, known: Iterable[KnownFinding]) -> None:
    """By renaming a new file, so that a kill leaves the old one whole."""
    cleanup = ExitStack()
    draft = draft_path(path, cleanup)
    try:
        with open(draft, "x", encoding="utf-8", newline="\n") as file:
            file.write(f"{_HEADER} {_VERSION}\n")
            for each in known:
                end = "\tonline\n" if each.is_online else "\n"
                if each.is_file:
                    file.write(f"{each.rule}\t{each.subject}\t{min(each.number, _MOST)}{end}")
                else:
                    file.writelines(repeat(f"{each.rule}\t{each.subject}{end}", each.number))
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError as error:
        raise CheckError(f"cannot write the baseline {relative(path)}: {reason(error)}") from error
    finally:
        cleanup.close()
