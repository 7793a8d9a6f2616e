"""Patch the characters that would stop the XML parser, so that the rest can be checked."""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from itertools import islice
from typing import NamedTuple

from .. import limits
from ..sentences import say
from .pieces import START_TAG, Piece
from .source import LimitError, StopError
from .text import INVALID

UNDECLARED = "undeclared:"  # the namespace that an undeclared prefix gets, followed by that prefix

_CONTROLS = "".join(chr(code) for code in range(32) if chr(code) not in "\t\n\r")
_FORBIDDEN = _CONTROLS + "\ufffe\uffff"
_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(?:(#[0-9]+|#x[0-9a-fA-F]+|\w+);)?", re.A)
_URL_VALUES = (("loc>", "<"), (r'(?i:href)\s*=\s*"', '"<'))  # how each opens, and what ends it


class PatchKind(StrEnum):
    INVALID_BYTES = auto()
    CONTROL = auto()
    AMPERSAND = auto()
    ENTITY = auto()
    APOSTROPHE = auto()
    PREFIX = auto()  # it is not declared


class Patch(NamedTuple):
    offset: int  # in the document's text
    kind: PatchKind
    old: str
    new: str  # what the parser gets instead
    element: int = 0  # the ordinal of the last element that starts before it


def patches_in(piece: Piece) -> list[Patch]:
    """List the patches, up to one past the limit. Ordinals count from the piece's start."""
    found = sorted(islice(_patches(piece), limits.ENTRY_PATCHES + 1))
    patches, element, counted = [], -1, 0
    for at, kind, old, new in found:
        element += piece.count_between(counted, at)
        counted = at
        patches.append(Patch(piece.offset + at, kind, old, new, element))
    return patches


def too_many_patches(offset: int) -> StopError:
    message = say("One entry has over 100,000 characters that XML forbids, so the rest is not read")
    return LimitError(message, offset)


def _patches(piece: Piece) -> Iterator[tuple[int, PatchKind, str, str]]:
    text, markup = piece.text, piece.markup
    if INVALID in text:
        for run in re.finditer(f"{INVALID}+", text):
            yield run.start(), PatchKind.INVALID_BYTES, run[0], "\ufffd" * len(run[0])
    if any(map(text.__contains__, _FORBIDDEN)):
        for run in re.finditer(f"[{_FORBIDDEN}]+", text):
            yield run.start(), PatchKind.CONTROL, run[0], _filler(text, run.start())
    if "&" in markup:
        for reference in _AMPERSAND.finditer(markup):
            name = reference[1]
            new = _replacement(name) if name else None
            if new is None:
                yield reference.start(), PatchKind.AMPERSAND, "&", "&amp;"
            elif new != reference[0]:
                yield (
                    reference.start(),
                    PatchKind.ENTITY,
                    reference[0],
                    new or _filler(text, reference.start()),
                )
    if "'" in markup:
        for at in set(islice(_apostrophes(markup), 2 * limits.ENTRY_PATCHES + 2)):
            yield at, PatchKind.APOSTROPHE, "'", "'"


def _filler(text: str, at: int) -> str:
    """A forbidden character is dropped, unless its neighbours would then join as markup."""
    before = text[max(0, at - len("<![CDATA")) : at]
    if re.search(r"<(?:!-?|!\[[A-Z]*)?\Z", before):
        return " "
    return "_" if before.endswith(("-", "]", "?")) else ""


def _apostrophes(markup: str) -> Iterator[int]:
    for opening, closing in _URL_VALUES:
        # The cap keeps this linear; a longer URL has an error of its own.
        for value in re.finditer(f"{opening}(?=[^{closing}']{{0,2048}}')[^{closing}]*", markup):
            at = value.start()
            while (at := markup.find("'", at + 1, value.end())) >= 0:
                yield at


def _replacement(name: str) -> str | None:
    """Spell `&name;` as XML allows. Give "" if it is forbidden, and None if it is unknown."""
    if name.startswith("#"):
        digits, base = (name[2:], 16) if name[1] == "x" else (name[1:], 10)
        code = int(digits.lstrip("0")[:9] or "0", base)
        legal = code < 0x110000 and not 0xD800 <= code < 0xE000 and chr(code) not in _FORBIDDEN
        return f"&{name};" if legal else ""
    from html.entities import html5

    characters = html5.get(name + ";")
    return characters and "".join(f"&#{ord(character)};" for character in characters)


def mended(piece: Piece, patches: list[Patch]) -> str:
    parts: list[str] = []
    done = 0
    for patch in patches:
        at = patch.offset - piece.offset
        parts += (piece.text[done:at], patch.new)
        done = at + len(patch.old)
    return "".join([*parts, piece.text[done:]])


def original_offset(piece: Piece, patches: list[Patch], index: int) -> int:
    """Find where the character at `index` of the mended piece stands in the document."""
    offset = piece.offset + index
    for patch in patches:
        if patch.offset > offset:
            break
        offset = max(patch.offset, offset + len(patch.old) - len(patch.new))
    return offset


def prefixes_in(piece: Piece) -> set[str]:
    """Collect every namespace prefix that the piece may use."""
    name = r"[A-Za-z_][\w.-]{0,99}"
    found = re.findall(rf"<({name}):", piece.markup) + re.findall(
        rf"\s({name}):{name}\s*=", piece.markup
    )
    return {prefix for prefix in set(found) if prefix.isascii()} - {"xml", "xmlns"}


def declaring(piece: Piece, prefixes: frozenset[str]) -> list[Patch]:
    """Make a patch that declares the missing `prefixes` on the piece's first element."""
    start = START_TAG.search(piece.markup)
    tag = start and re.compile(r"(<[^\s<>/]*)([^<]*)").match(piece.markup, start.start())
    if not tag:
        return []
    missing = prefixes.difference(re.findall(r"\sxmlns:([\w.-]+)\s*=", tag[2]))
    new = "".join(f' xmlns:{prefix}="{UNDECLARED}{prefix}"' for prefix in sorted(missing))
    return [Patch(piece.offset + tag.end(1), PatchKind.PREFIX, "", new)]
