"""Stream a document a few hundred whole entries at a time, in flat memory."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, SubElement, TreeBuilder, XMLParser, iterparse

from .. import limits
from ..sentences import say
from .document import SITEMAP_ROOTS, Document
from .mending import Patch, PatchKind, prefixes_in, too_many_patches
from .parser_input import MendedPiece, ParserInput
from .pieces import SIZE, Lines, Piece
from .source import TOO_MANY_ELEMENTS, LimitError, MalformedXmlError, StopError, past_limit
from .syntax import explain
from .text import INVALID

_UNBOUND_PREFIX = 27  # expat's XML_ERROR_UNBOUND_PREFIX
_WRONG_VERSION = re.compile(r"""<\?xml\s+version\s*=\s*["'](?!1\.\d+["'])""")
_NAMESPACE = re.compile(r"""xmlns(?<=\sxmlns)(?::([\w.-]+))?\s*=\s*(?:"([^"<]*)"|'([^'<]*)')""")
_OPEN_TAG = re.compile(r"""<(?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+""")  # a value may hold a >


class Declaration(NamedTuple):
    element: int
    prefix: str  # empty for the default namespace
    namespace: str


class Parsed(NamedTuple):
    """Complete children of the root. `root` holds only these until the parser goes on."""

    root: Element
    elements: list[Element]  # the children and everything in them, in document order
    first: int  # the ordinal of elements[0]; the root's is 0
    patches: list[Patch]
    declarations: list[Declaration]
    has_undeclared_prefixes: bool = False


class UndeclaredPrefixError(Exception):
    """The document uses an undeclared prefix, and must be read again with `prefixes` declared."""

    def __init__(self, document: Document) -> None:
        prefixes: set[str] = set()
        try:
            for piece in document.pieces():
                if len(prefixes) < 1000:
                    prefixes |= prefixes_in(piece)
        except StopError:
            pass  # The next reading reports it.
        self.prefixes = frozenset(prefixes)


def parse(document: Document, undeclared: frozenset[str] | None = None) -> Iterator[Parsed]:
    """Yield every entry that closes before the end, or before the StopError that this raises."""
    return _parse_text(document) if document.is_text else _parse_xml(document, undeclared)


def _parse_xml(document: Document, undeclared: frozenset[str] | None) -> Iterator[Parsed]:
    version = _WRONG_VERSION.match(document.head, document.xml_start)
    if version and document.root() in SITEMAP_ROOTS:  # other parsers refuse what expat lets through
        raise MalformedXmlError(say('The XML version must be "1.0"'), version.end())
    pieces = ParserInput(document, undeclared or frozenset())
    tree = _Tree(has_undeclared_prefixes=bool(undeclared))
    parser = XMLParser(target=tree.builder, encoding="utf-8")
    try:
        for _, instruction in iterparse(pieces, ("pi",), parser):  # type: ignore[call-overload]
            if instruction.text == "end-of-piece":
                yield from tree.take_closed(pieces.fresh, keep_last=True)
                tree.enforce_limits()
    except (ParseError, StopError) as error:
        if isinstance(error, ParseError) and error.code == _UNBOUND_PREFIX and undeclared is None:
            raise UndeclaredPrefixError(document) from None
        still_open = tree.open_elements()
        if isinstance(error, StopError):
            stop, before = error, 0
        else:
            stop = explain(error, document, undeclared or frozenset(), still_open)
            before = stop.offset
        yield from tree.take_closed(pieces.fresh, keep_last=len(still_open) > 1, before=before)
        raise stop from None
    yield from tree.take_closed(pieces.fresh, keep_last=False)
    tree.enforce_limits()


class _Tree:
    """The part of the document that has been parsed but not yet handed on."""

    def __init__(self, has_undeclared_prefixes: bool) -> None:
        self._has_undeclared_prefixes = has_undeclared_prefixes
        self.builder = TreeBuilder()
        self._holder = self.builder.start("document", {})  # The root will be its child.
        self._patches: list[Patch] = []
        self._declarations: list[Declaration] = []
        self._first = 1  # the ordinal of the root's first child
        self._parsed = 0  # elements in the pieces seen so far
        self._last: Element | None = None
        self._last_size = 0  # at least this many bytes were read since `_last` opened
        self._offset = 0

    def take_closed(
        self, fresh: list[MendedPiece], keep_last: bool, before: int = 0
    ) -> Iterator[Parsed]:
        """Yield the root's children, except the last if it may still be open."""
        size = self._take_in(fresh)
        if not len(self._holder):
            self._last_size += size
            return
        root = self._holder[0]
        last = root[-1] if len(root) else None
        # A piece has start tags only in its first SIZE characters.
        self._last_size = self._last_size + size if last is self._last else max(0, size - 4 * SIZE)
        self._last = last
        kept = root[-1:] if keep_last or self._last_size > limits.ENTRY_BYTES else []
        del root[len(root) - len(kept) :]
        elements = list(root.iter())[1:]
        end = self._first + len(elements)
        patches = [
            x for x in self._patches if x.element < end and (not before or x.offset < before)
        ]
        declarations = [each for each in self._declarations if each.element < end]
        del self._patches[: len(patches)], self._declarations[: len(declarations)]
        yield Parsed(
            root, elements, self._first, patches, declarations, self._has_undeclared_prefixes
        )
        root[:] = kept
        self._first = end
        self._parsed = end + sum(len(list(entry.iter())) for entry in kept)

    def _take_in(self, fresh: list[MendedPiece]) -> int:
        size = 0
        for piece, patches, text in fresh:
            first = self._parsed
            self._patches += [
                Patch(offset, kind, old, new, first + element)
                for offset, kind, old, new, element in patches
                if kind != PatchKind.PREFIX
            ]
            self._declarations += _declarations(piece, first)
            self._offset = piece.offset
            size += len(text) if text.isascii() else len(text.encode())
        fresh.clear()
        return size

    def enforce_limits(self) -> None:
        if self._last_size > limits.ENTRY_BYTES:
            message = say(
                "One entry, or the space between two, is over 8 MiB, so the rest is not read"
            )
            raise LimitError(message, self._offset)
        if self._parsed - self._first > limits.ENTRY_ELEMENTS:
            raise past_limit(TOO_MANY_ELEMENTS, self._offset)
        if len(self._patches) > limits.ENTRY_PATCHES:
            raise too_many_patches(self._offset)

    def open_elements(self) -> list[Element]:
        """List the open elements from the root inwards, by seeing where a new element is put."""
        probe = self.builder.start("probe", {})
        chain = [self._holder]
        while chain[-1][-1] is not probe:
            chain.append(chain[-1][-1])
        del chain[-1][-1]
        return chain[1:]


def _declarations(piece: Piece, first: int) -> Iterator[Declaration]:
    markup = piece.markup
    if "=" not in markup or markup.rfind("xmlns") < 0:  # These two searches are quickest.
        return
    element, counted, tag_end = first - 1, 0, 0
    for found in _NAMESPACE.finditer(markup):
        at = found.start()
        element += piece.count_between(counted, at)
        if tag := _OPEN_TAG.match(markup, max(markup.rfind("<", counted, at), counted)):
            tag_end = tag.end()
        counted = at
        if at < tag_end:
            yield Declaration(element, found[1] or "", found[2] or found[3] or "")


def _parse_text(document: Document) -> Iterator[Parsed]:
    """Read a text sitemap as if each line were a `url` with a `loc`."""
    first = 1
    pieces = document.pieces()
    for piece in pieces:
        assert isinstance(piece, Lines)
        values, stop = piece.values(), None
        if piece.last:
            try:
                next(pieces, None)
            except StopError as error:
                values, stop = values[:-1], error  # the last line is cut short
        patches = []
        if (at := piece.text.find(INVALID)) >= 0:
            patches.append(Patch(piece.offset + at, PatchKind.INVALID_BYTES, INVALID, ""))
        root = Element("urlset")
        for value in values:
            loc = SubElement(SubElement(root, "url"), "loc")
            loc.text = value.replace(INVALID, "\ufffd").replace("\0", "\ufffd")
        yield Parsed(root, list(root.iter())[1:], first, patches, [])
        first += 2 * len(values)
        if stop:
            raise stop
