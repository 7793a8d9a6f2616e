"""What `iterparse` reads: mended pieces, each first shown to defusedxml until the root opens.

A DTD can only come before the root element. So defusedxml's pure-Python parser guards that far, and
the C parser does the bulk.
"""

from collections.abc import Iterator
from typing import NamedTuple

from defusedxml import DTDForbidden
from defusedxml.ElementTree import DefusedXMLParser

from .. import limits
from .document import Document
from .mending import Flaw, declaring, flaws_in, mended, too_many_flaws
from .pieces import SIZE, Piece
from .source import StopError

# An event for each element would cost a quarter of the parse. So each piece ends in a processing
# instruction, and `iterparse` reports only those.
SEAM = "<?seam?>"


class Portion(NamedTuple):
    piece: Piece
    flaws: list[Flaw]  # their ordinals count from the piece's first element
    text: str


def portions(document: Document, undeclared: frozenset[str]) -> Iterator[Portion]:
    for piece in document.pieces():
        if piece.offset < document.lead:
            continue
        flaws, stop = flaws_in(piece), None
        if len(flaws) > limits.ENTRY_FLAWS:
            piece, stop = piece.beginning(), too_many_flaws(piece.offset + SIZE)
            flaws = flaws_in(piece)
        if undeclared and (declaration := declaring(piece, undeclared)):
            flaws, undeclared = sorted(declaration + flaws), frozenset()
        text = mended(piece, flaws)
        yield Portion(piece, flaws, text if piece.last else text + SEAM)
        if stop:
            raise stop


class _RootOpenedError(Exception):
    pass


class _UntilRoot:
    def start(self, _tag: str, _attributes: dict[str, str]) -> None:
        raise _RootOpenedError


class Feed:
    """A file-like object. `fresh` holds the portions read since the caller last emptied it."""

    def __init__(self, document: Document, undeclared: frozenset[str]) -> None:
        self._portions = portions(document, undeclared)
        self._guard: DefusedXMLParser | None = DefusedXMLParser(
            target=_UntilRoot(), encoding="utf-8", forbid_dtd=True
        )
        self._doctype: int | None = None
        self.fresh: list[Portion] = []

    def read(self, _size: int) -> bytes:
        portion = next(self._portions, None)
        if portion is None:
            return b""
        data = portion.text.encode()
        if self._guard:
            if self._doctype is None and (at := portion.piece.markup.find("<!DOCTYPE")) >= 0:
                self._doctype = portion.piece.offset + at
            try:
                self._guard.feed(data)
            except _RootOpenedError:
                self._guard = None
            except DTDForbidden:
                message = "A sitemap has no DOCTYPE; remove it. Nothing after it is read"
                raise StopError("xml-doctype", message, self._doctype or 0) from None
        self.fresh.append(portion)
        return data
