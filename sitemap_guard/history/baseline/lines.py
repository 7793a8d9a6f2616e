"""The baseline's file: sorted text, with a line for each known fault and for each site's size."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from ...errors import CheckError, reason
from ...paths import relative
from ...rules.needs import Basis
from ...scratch import draft_path

UNKNOWN = "*"  # stands for what a line of format 1 did not record
SIZE = "urls"  # stands in place of a rule on the line that holds a site's number of URLs

_VERSION = 2
_HEADER = "# sitemap-guard baseline, format"
_LONGEST_FIELD = 4096
_GREATEST_COUNT = 999_999_999
_START, _COUNT = r"([a-z][a-z0-9-]*)\t([^\t]+)", r"\t([1-9][0-9]{0,8})"
_LINE = re.compile(rf"{_START}{_COUNT}\t({'|'.join(Basis)}|\*)\t([^\t]+)(?:\t([^\t]+))?")
_LINE_OF_FORMAT_1 = re.compile(rf"{_START}(?:{_COUNT})?(\tonline)?")


class Line(NamedTuple):
    rule: str
    subject: str  # the key of an entry's URL, or else the file that the finding is in
    number: int  # of findings, or of URLs for a rule that reports once a file
    basis: str  # the value of a Basis
    site: str
    leads_to: str = ""


def as_field(text: str) -> str:
    """Spell a text so that an editor or a hook that trims white space leaves it as it is."""
    text = text[:_LONGEST_FIELD]
    if not text.isprintable():
        text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    return text[:-1] + r"\x20" if text.endswith(" ") else text


def read(path: str) -> Iterator[Line]:
    """Yield the baseline's lines. A git merge may leave two headers, and mix formats 1 and 2."""
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            texts = map(str.rstrip, iter(partial(file.readline, 48 * _LONGEST_FIELD), ""))
            _check_header(next(texts, ""), path, 1)
            for number, text in enumerate(texts, 2):
                if line := _parsed(text):
                    yield line
                elif text.startswith(_HEADER):
                    _check_header(text, path, number)
                elif text:
                    expected = (
                        "a rule, a URL or file, a count, a basis and a site, with tabs between"
                    )
                    raise _damaged(path, number, text, expected)
    except OSError as error:
        raise CheckError(f"cannot read the baseline {relative(path)}: {reason(error)}") from error


def _parsed(text: str) -> Line | None:
    if not text.replace("\t", "").isprintable():
        return None
    if fields := _LINE.fullmatch(text):
        rule, subject, count, basis, site, leads_to = fields.groups("")
        return Line(rule, subject, int(count), basis, site, leads_to)
    if fields := _LINE_OF_FORMAT_1.fullmatch(text):
        rule, subject, count, online = fields.groups("")
        basis = Basis.LIVE.value if online else UNKNOWN
        return Line(rule, subject, int(count or 1), basis, site=UNKNOWN, leads_to=UNKNOWN)
    return None


def _check_header(text: str, path: str, number: int) -> None:
    header = re.fullmatch(f"{_HEADER} ([1-9][0-9]{{0,8}})", text)
    if header is None:
        raise _damaged(path, number, text, f'UTF-8 text that starts with "{_HEADER} {_VERSION}"')
    if int(header[1]) > _VERSION:
        raise CheckError(
            f"{relative(path)}:{number}: the baseline has format {header[1]}, "
            f"and this release reads up to {_VERSION}; upgrade sitemap-guard"
        )


def _damaged(path: str, number: int, text: str, expected: str) -> CheckError:
    """The line is not quoted, since a link can make any file the baseline."""
    if text.startswith(("<<<<<<<", "=======", ">>>>>>>", "|||||||")):
        return CheckError(
            f"{relative(path)}:{number}: the baseline has a merge conflict; keep the lines of "
            "both sides, delete git's markers, then run --update-baseline"
        )
    return CheckError(f"{relative(path)}:{number}: the baseline is damaged; expected {expected}")


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Make another update wait. The lock is on the folder, because the file gets replaced."""
    with ExitStack() as cleanup:
        # Windows and some network drives have no such lock.
        with suppress(ImportError, OSError):
            import fcntl

            folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
            cleanup.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield


def write(path: str, lines: Iterable[Line]) -> None:
    """Rename a new file over the old one, so that a kill leaves that whole. A link is followed."""
    target = os.path.realpath(path)
    with ExitStack() as cleanup:
        draft = draft_path(target, cleanup)
        try:
            with open(draft, "x", encoding="utf-8", newline="\n") as file:
                file.write(f"{_HEADER} {_VERSION}\n")
                file.writelines(map(_spelled, lines))
                file.flush()
                os.fsync(file.fileno())
            if os.path.exists(target):
                shutil.copymode(target, draft)
            os.replace(draft, target)
        except OSError as error:
            why = reason(error)
            raise CheckError(f"cannot write the baseline {relative(path)}: {why}") from error


def _spelled(line: Line) -> str:
    fields = line._replace(number=min(line.number, _GREATEST_COUNT))
    return "\t".join(map(str, fields)).rstrip("\t") + "\n"
