"""Standard output and standard error, whatever they are connected to."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import TextIOWrapper

from ..errors import CheckError, reason
from ..sentences import language
from ..url import mask


def prepare_streams(output_encoding: str | None = None) -> None:
    """Have a character escaped, and raise no error, if the stream's encoding lacks it.

    Russian is always written as UTF-8, since the locale's encoding may lack every letter of it.
    """
    both = None if language() == "en" else "utf-8"
    for stream, encoding in ((sys.stdout, output_encoding or both), (sys.stderr, both)):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def wants_colour() -> bool:
    is_terminal = sys.stdout is not None and sys.stdout.isatty()
    understands = os.environ.get("TERM") != "dumb" and (
        os.name != "nt" or "WT_SESSION" in os.environ
    )
    return is_terminal and understands and not os.environ.get("NO_COLOR")


def ended(lines: Iterable[str]) -> Iterator[str]:
    return (line + "\n" for line in lines)


def write(parts: Iterable[str]) -> None:
    """Write to standard output. It is no error if the reader closes the pipe, as `head` does."""
    if sys.stdout is None:
        return
    try:
        sys.stdout.writelines(parts)
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise CheckError(f"cannot write the output: {reason(error)}") from error


def complain(message: str) -> None:
    aside(_printable(f"sitemap-guard: {message}") + "\n")


def _printable(text: str) -> str:
    from ..report.wording import plain  # which imports every rule

    return plain(mask(text))


def aside(text: str) -> None:
    """Write to standard error."""
    if sys.stderr is not None:
        with suppress(OSError):
            sys.stderr.write(text)
            sys.stderr.flush()


class ProgressLine:
    """One line on a terminal's standard error, which appears only once work takes a while."""

    def __init__(self) -> None:
        is_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._due = time.monotonic() + 0.5 if is_terminal else float("inf")
        self._width = 0

    def __call__(self, message: str) -> None:
        if time.monotonic() >= self._due:
            line = _printable(message)[:70]
            aside(f"\r{line:<{self._width}}")
            self._due, self._width = time.monotonic() + 0.1, len(line)

    def clear(self) -> None:
        if self._width:
            aside(f"\r{'':<{self._width}}\r")
            self._width = 0
