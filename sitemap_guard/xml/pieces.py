"""Cut a document's text into pieces that can each be understood alone.

A piece ends just before a start tag (in a text sitemap: after a line), so it splits no tag, comment
or value. Parsing, locating and repairing all walk the same pieces, and name an element by its
*ordinal*: the number of start tags before it.
"""

import re
from collections.abc import Iterable, Iterator

from .. import limits
from ..sentences import say
from .source import LimitError, StopError

SIZE = 96 * limits.KIB
WHITE_SPACE = " \t\r\n"
START_TAG = re.compile(r"<[^/!?]")
_OPAQUE = re.compile(r"<(?:!--.*?(?:-->|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z)|\?.*?(?:\?>|\Z))", re.S)
_LINE = r"[^ \t\r\n](?:[^\r\n]*[^ \t\r\n])?"


class Piece:
    """`markup` is `text` with comments, CDATA and processing instructions blanked out."""

    boundary = START_TAG

    def __init__(self, text: str, markup: str, offset: int, last: bool = False) -> None:
        self.text, self.markup, self.offset, self.last = text, markup, offset, last
        self.end = offset + len(text)

    @staticmethod
    def blanked(text: str) -> str:
        # A search for one character is many times as fast as a search for two.
        if ("!" in text and "<!" in text) or ("?" in text and "<?" in text):
            return _OPAQUE.sub(lambda opaque: " " * len(opaque[0]), text)
        return text

    def beginning(self) -> "Piece":
        """Cut it down to the part that holds all the start tags, and mark it as the last."""
        return Piece(self.text[:SIZE], self.markup[:SIZE], self.offset, last=True)

    def count(self) -> int:
        """How many elements start here."""
        return self.count_between(0, len(self.markup))

    def count_between(self, start: int, end: int) -> int:
        return self.markup.count("<", start, end) - self.markup.count("</", start, end)

    def starts(self) -> list[int]:
        """List the index in `text` at which each element starts."""
        return [tag.start() for tag in START_TAG.finditer(self.markup)]


class Lines(Piece):
    """Part of a text sitemap, in which each line counts as a `url` and its `loc`."""

    boundary = re.compile(r"(?<=[\r\n])[^\r\n]")

    @staticmethod
    def blanked(text: str) -> str:
        return text

    def values(self) -> list[str]:
        """List the trimmed lines. This is four times as fast as searching for `_LINE`."""
        lines = self.text.replace("\r", "\n").split("\n")
        return [value for line in lines if (value := line.strip(WHITE_SPACE))]

    def count(self) -> int:
        return len(self.starts())

    def starts(self) -> list[int]:
        root = [] if self.offset else [0]
        return root + [line.start() for line in re.finditer(_LINE, self.text) for _ in range(2)]


def cut(chunks: Iterable[str], kind: type[Piece], xml_start: int = 0) -> Iterator[Piece]:
    """The text before `xml_start` is not part of the XML, and comes as a piece without markup.

    What precedes a StopError is still yielded, as the last piece.
    """
    held, offset, wanted = "", 0, xml_start + SIZE
    stop = None
    try:
        for chunk in chunks:
            held += chunk
            if offset < xml_start <= len(held):
                yield kind(held[:xml_start], " " * xml_start, 0)
                held, offset = held[xml_start:], xml_start
            if len(held) < wanted:
                continue
            *whole, rest = _split(held, kind, offset)
            yield from whole
            held, offset = rest.text, rest.offset
            if len(held) > limits.ENTRY_BYTES + SIZE:
                held = held[:SIZE]
                message = say("One value or comment is over 8 MiB, so the rest is not read")
                raise LimitError(message, offset + SIZE)
            # Doubling keeps the time linear while one long comment is being gathered.
            wanted = min(2 * len(held), limits.ENTRY_BYTES + SIZE)
    except StopError as error:
        stop = error
    yield from _split(held, kind, offset)
    if stop:
        raise stop


def _split(text: str, kind: type[Piece], offset: int) -> Iterator[Piece]:
    markup, start = kind.blanked(text), 0
    while True:
        boundary = kind.boundary.search(markup, start + SIZE)
        end = boundary.start() if boundary else len(text)
        part = text[start:end]
        yield kind(
            part, part if markup is text else markup[start:end], offset + start, not boundary
        )
        if not boundary:
            return
        start = end
