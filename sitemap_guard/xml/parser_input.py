"""Feed the mended pieces to `iterparse`. Up to the root, defusedxml checks them first.

A DTD can only come before the root element. So defusedxml's pure-Python parser guards that far, and
the C parser does the bulk.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from defusedxml import DTDForbidden
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from .. import limits
from ..sentences import say
from .document import Document
from .mending import Patch, declaring, mended, patches_in, too_many_patches
from .pieces import SIZE, Piece
from .source import DoctypeError, LimitError

# An event for each element would cost a quarter of the parse. So each piece ends in a processing
# instruction, and `iterparse` reports only those. expat reports each at once: it puts off parsing
# only after a read that ended inside a token, and a piece splits none.
END_OF_PIECE = "<?end-of-piece?>"
# expat can wait for as much again as the longest token that we allow.
_HELD_CHARACTERS = 3 * limits.ENTRY_BYTES
# expat hands over a line break and the indent after it apart, and joining them takes a tenth of the
# time. So where each break stands before a tag, and is thus trimmed off, it gets spaces instead.
# Of several blank lines, only the last break can match. That keeps the search linear.
_INNER_BREAK = re.compile(r"\n[ \t\r]*+[^<\n]")


class MendedPiece(NamedTuple):
    piece: Piece
    patches: list[Patch]  # their ordinals count from the piece's first element
    text: str


def mended_pieces(document: Document, undeclared: frozenset[str]) -> Iterator[MendedPiece]:
    for piece in document.pieces():
        if piece.offset < document.xml_start:
            continue
        patches, stop = patches_in(piece), None
        if len(patches) > limits.ENTRY_PATCHES:
            piece, stop = piece.beginning(), too_many_patches(piece.offset + SIZE)
            patches = patches_in(piece)
        if undeclared and (declaration := declaring(piece, undeclared)):
            patches, undeclared = sorted(declaration + patches), frozenset()
        text = mended(piece, patches)
        if piece.markup is piece.text and not _INNER_BREAK.search(text):
            text = text.replace("\n", " ")
        yield MendedPiece(piece, patches, text if piece.last else text + END_OF_PIECE)
        if stop:
            raise stop


class _RootOpenedError(Exception):
    pass


class _UntilRoot:
    def start(self, _tag: str, _attributes: dict[str, str]) -> None:
        raise _RootOpenedError


def _guarded(unseen: Iterator[MendedPiece]) -> Iterator[MendedPiece]:
    """Hold the pieces back until defusedxml has seen the root open with no DTD before it.

    From version 2.6 on, expat may put off parsing what it is fed after a long token, and not every
    Python can turn that off. So `feed` may return before it has seen a DTD.
    """
    guard = DefusedXMLParser(target=_UntilRoot(), encoding="utf-8", forbid_dtd=True)
    held = []
    try:
        for each in unseen:
            held.append(each)
            guard.feed(each.text.encode())
            if each.piece.last:
                with suppress(ParseError):  # The C parser reports the error later.
                    guard.close()
                break
            if each.piece.offset - held[0].piece.offset > _HELD_CHARACTERS:
                message = say("What precedes the root is over 8 MiB, so the rest is not read")
                raise LimitError(message, held[0].piece.offset)
    except _RootOpenedError:
        pass
    except DTDForbidden:
        message = say("A sitemap has no DOCTYPE; remove it. Nothing after it is read")
        raise DoctypeError(message, _doctype_offset(held)) from None
    yield from held
    held.clear()
    yield from unseen


def _doctype_offset(held: list[MendedPiece]) -> int:
    for each in held:
        if (at := each.piece.markup.find("<!DOCTYPE")) >= 0:
            return each.piece.offset + at
    return 0


class ParserInput:
    """A file-like object. `fresh` holds the pieces read since the caller last emptied it."""

    def __init__(self, document: Document, undeclared: frozenset[str]) -> None:
        self._pieces = _guarded(mended_pieces(document, undeclared))
        self.fresh: list[MendedPiece] = []

    def read(self, _size: int) -> bytes:
        each = next(self._pieces, None)
        if each is None:
            return b""
        self.fresh.append(each)
        return each.text.encode()
