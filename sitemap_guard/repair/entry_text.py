"""Find whole entries in a sitemap's text, in order to remove one, add one or cut between two."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..xml.document import Document
from ..xml.locator import numbered
from ..xml.pieces import WHITE_SPACE, Lines, Piece
from ..xml.schema import ENTRY_OF
from .splicing import escaped

_ROOT = re.compile(r"<([\w.-]+:|)(urlset|sitemapindex)[\s>/]")
_ANY_TAG = re.compile(r"""<(/?)(?:[^>"']|"[^"]*"|'[^']*')*?(/?)>""")
_LINE_END = re.compile(r"[ \t]*(?:\r\n?|\n|\Z)")


class EntryText:
    """A sitemap's text. In a text sitemap, each line is an entry."""

    def __init__(self, document: Document) -> None:
        self._document = document
        root = None if document.is_text else _ROOT.search(document.markup())
        self._prefix, self._root = root.groups() if root else ("", "")
        self._entry = self._prefix + ENTRY_OF.get(self._root, "")
        self._entry_tag = re.compile(rf"<{re.escape(self._entry)}[\s>/]")
        line_break = re.search(r"\r\n?|\n", document.head)
        self._newline = line_break[0] if line_break else "\n"

    @property
    def closing(self) -> str:
        """The text that ends such a file."""
        return f"</{self._prefix}{self._root}>{self._newline}" if self._root else ""

    def pieces(self) -> Iterator[Piece]:
        """Cut the text so that no entry is in two pieces. The last entry is in the last piece."""
        if self._document.is_text:
            yield from self._document.pieces()
            return
        text, markup, offset = "", "", 0
        for piece in self._document.pieces():
            text, markup = text + piece.text, markup + piece.markup
            if piece.last:
                yield Piece(text, markup, offset, last=True)
            elif starts := self._starts(Piece(text, markup, offset)):
                cut = _line_start(text, starts[-1])
                yield Piece(text[:cut], markup[:cut], offset)
                text, markup, offset = text[cut:], markup[cut:], offset + cut

    def _starts(self, piece: Piece) -> list[int]:
        if isinstance(piece, Lines):
            return piece.starts()[0 if piece.offset else 1 :: 2]
        return [tag.start() for tag in self._entry_tag.finditer(piece.markup)]

    def entries(self) -> Iterator[tuple[bool, str]]:
        """Yield the whole text in parts, each with whether it starts with an entry."""
        for piece in self.pieces():
            cuts = [_line_start(piece.text, start) for start in self._starts(piece)]
            for number, span in enumerate(zip([0, *cuts], [*cuts, None], strict=True)):
                yield number > 0, piece.text[slice(*span)]

    def removals(self, places: Iterable[tuple[int, str]]) -> Iterator[tuple[int, int, str]]:
        """For each place and part, in order, yield the place and the offset and text to remove.

        That is the whole entry for a `loc`, and the link alone for an `href`. An entry with a
        second `loc` stays, since that may name a sound page.
        """
        pieces = numbered(self.pieces())
        ordinals = range(0)
        for place, part in places:
            if place not in ordinals:
                piece, ordinals = next(each for each in pieces if place in each[1])
                elements, entries = piece.starts(), self._starts(piece)
            start = elements[place - ordinals.start]
            if not part:
                start = entries[max(0, bisect_right(entries, start) - 1)]
            end = _element_end(piece, start)
            if piece.markup.count(f"<{self._prefix}loc", start, end) < 2:
                line_end = _LINE_END.match(piece.text, end)
                if line_end and _starts_line(piece.text, start):
                    start, end = _line_start(piece.text, start), line_end.end()
                yield place, piece.offset + start, piece.text[start:end]

    def style(self) -> "EntryStyle":
        """Take the layout for new entries from the last one."""
        piece, newline = deque(self.pieces(), maxlen=1)[0], self._newline
        text, tag, prefix = piece.text, self._entry, self._prefix
        if self._document.is_text:
            if text.endswith(("\r", "\n")):
                return EntryStyle(piece.end, "", newline, is_xml=False)
            return EntryStyle(piece.end, newline, "", is_xml=False)
        at = len(text[: piece.markup.rfind("</")].rstrip(WHITE_SPACE))
        start = max(self._starts(piece), default=at)
        model = text[start : _element_end(piece, start)] if start < at else ""
        line_end, indent, line_break = _LINE_END.match(text, at), "", ""
        if line_end and (not model or _starts_line(text, start)):
            at, indent = line_end.end(), text[_line_start(text, start) : start]
            line_break = line_end[0].lstrip(" \t")
        gap = re.match(r"(?:[^>]*>(\s*))?", model)
        content = model.rpartition("</")[0]
        last_gap = content[len(content.rstrip()) :]
        date = re.search(r"lastmod>\s*([^<]*)", Piece.blanked(model))
        assert gap
        inner = gap[1] or ""
        return EntryStyle(
            piece.offset + at,
            f"{indent}<{tag}>{inner}<{prefix}loc>",
            f"{last_gap}</{tag}>{line_break}",
            after_url=f"</{prefix}loc>",
            lastmod=f"{inner}<{prefix}lastmod>{{}}</{prefix}lastmod>" if date else "",
            has_times=bool(date and "T" in date[1]),
        )


class EntryStyle(NamedTuple):
    """How a file writes an entry, and the offset at which new ones go."""

    offset: int
    opening: str
    closing: str
    is_xml: bool = True
    after_url: str = ""
    lastmod: str = ""  # has a field for the date; empty if the last entry has no date
    has_times: bool = False

    def entry(self, address: str, date: str) -> str:
        lastmod = self.lastmod.format(date if self.has_times else date.partition("T")[0])
        written = escaped(address) if self.is_xml else address
        return self.opening + written + self.after_url + (lastmod if date else "") + self.closing


def _element_end(piece: Piece, start: int) -> int:
    if isinstance(piece, Lines):
        return next(_LINE_END.finditer(piece.text, start)).start()
    depth = 0
    for tag in _ANY_TAG.finditer(piece.markup, start):
        is_end_tag, is_empty_tag = tag.groups()
        depth += -1 if is_end_tag else 0 if is_empty_tag else 1
        if not depth:
            return tag.end()
    return start


def _indent_start(text: str, at: int) -> int:
    while at and text[at - 1] in " \t":
        at -= 1
    return at


def _starts_line(text: str, at: int) -> bool:
    start = _indent_start(text, at)
    return not start or text[start - 1] in "\r\n"


def _line_start(text: str, at: int) -> int:
    """Go back to the start of the line, if only its indent stands before `at`."""
    return _indent_start(text, at) if _starts_line(text, at) else at
