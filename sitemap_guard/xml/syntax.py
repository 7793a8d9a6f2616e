"""Say in plain words, and at the right place, why the parser gave up."""

import re
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import errors

from .. import limits
from ..sentences import later, say
from .document import Document
from .locator import Cursor
from .mending import original_offset
from .parser_input import MendedPiece, mended_pieces
from .source import TOO_DEEP, MalformedXmlError, StopError, past_limit

CONFLICT_MARKER = r"(?m)^(?:<{7,}|={7}|>{7,})(?!\S)"  # a line that git leaves in a failed merge
MERGE_CONFLICT = later("The file holds a merge conflict; resolve it, or build the sitemap again")
_CUT_SHORT = (errors.XML_ERROR_NO_ELEMENTS, errors.XML_ERROR_UNCLOSED_TOKEN)
_MESSAGES = {
    errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT: later(
        "There is more text after the root element has closed"
    ),
    errors.XML_ERROR_DUPLICATE_ATTRIBUTE: later("The same attribute is given twice in one tag"),
    errors.XML_ERROR_UNCLOSED_CDATA_SECTION: later("A CDATA section is never closed with ]]>"),
    errors.XML_ERROR_MISPLACED_XML_PI: later(
        "An XML declaration may stand only once, at the very start"
    ),
    errors.XML_ERROR_XML_DECL: later(
        'The XML declaration is malformed; write <?xml version="1.0" encoding="UTF-8"?>'
    ),
    errors.XML_ERROR_INVALID_TOKEN: later(
        "XML does not allow this character here; look for a missing quote or >, "
        "or a < that should be &lt;"
    ),
}


def explain(
    error: ParseError, document: Document, undeclared: frozenset[str], still_open: list[Element]
) -> StopError:
    mended, index = _find(*error.position, document, undeclared)
    offset = original_offset(mended.piece, mended.patches, index)
    if len(still_open) > limits.DEPTH:
        return past_limit(TOO_DEEP, offset)
    cause = errors.messages[error.code]
    name = still_open[-1].tag.rpartition("}")[2] if still_open else None
    ahead = mended.text[index : index + 100]
    marker = re.search(CONFLICT_MARKER, mended.piece.markup)
    if marker and mended.piece.offset + marker.start() <= offset:
        message, offset = say(MERGE_CONFLICT), mended.piece.offset + marker.start()
    elif document.is_template():
        message = say("This looks like a template; check the sitemap that is built from it")
    elif cause == errors.XML_ERROR_TAG_MISMATCH:
        closing = re.split(r"[\s>]", ahead)[0]
        message = say("<{name}> is still open where </{other}> stands", name=name, other=closing)
        offset -= len("</")
    elif ahead.startswith("<!--") and cause in _CUT_SHORT:
        message = say("A comment is never closed with -->")
    elif name and cause in _CUT_SHORT:
        message = say("The file is cut short: <{name}> is never closed", name=name)
    elif cause in _CUT_SHORT:
        message = say("The file ends before a <urlset> or <sitemapindex> is complete")
    elif not document.markup().startswith("<"):
        message, offset = _what_instead(document.head), 0
    else:
        sentence = _MESSAGES.get(cause, later("The XML is not well-formed: {cause}"))
        message = say(sentence, cause=cause)
    return MalformedXmlError(message, offset)


def _what_instead(head: str) -> str:
    start = head.lstrip()
    if start.startswith("http"):
        return say("This is not XML; a plain list of URLs belongs in a .txt file")
    if head.startswith("\x1f"):
        return say("This is not XML; it is packed with gzip twice")
    if start.startswith(("{", "[")):
        return say("This is not XML; it looks like JSON")
    return say("This is not XML")


def _find(
    line: int, column: int, document: Document, undeclared: frozenset[str]
) -> tuple[MendedPiece, int]:
    """Find the piece, and the index in it, for a line and column that the parser gave."""
    cursor = Cursor()
    with suppress(StopError):
        for each in mended_pieces(document, undeclared):
            start_line, start_column = cursor.line, cursor.column
            cursor.advance(each.text)
            if (cursor.line, cursor.column) > (line, column + 1) or each.piece.last:
                break
    if line == start_line:
        return each, column + 1 - start_column
    breaks = [found.end() for found in re.finditer(r"\r\n?|\n", each.text)]
    return each, breaks[min(line - start_line, len(breaks)) - 1] + column
