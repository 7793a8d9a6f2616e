"""Lay a file's edits over its text, piece by piece, and leave every other character alone."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from html import unescape
from operator import itemgetter
from typing import NamedTuple

from ..xml.locator import numbered
from ..xml.pieces import WHITE_SPACE, Lines, Piece
from ..xml.values import NAMES

Splice = tuple[int, int, str]  # in a piece's text: start, end and replacement
Segment = tuple[str, str, str]  # text that stays, then text that goes, then what replaces it

_ATTRIBUTE = r"""\s+([^\s=>/]+)\s*=\s*(?:"([^"]*)"|'([^']*)')"""
_TAG = re.compile(rf"(<[^\s>/]+)((?:{_ATTRIBUTE})*)\s*/?>")
_SPECIAL = re.compile("[&<>\"']")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}


class Edit(NamedTuple):
    place: int
    part: str
    old: str
    new: str
    rules: tuple[str, ...] = ()  # those whose repairs lead from `old` to `new`, in that order


class _Queue:
    def __init__(self, edits: Iterable[Edit]) -> None:
        self._edits = iter(edits)
        self._next = next(self._edits, None)

    def before(self, end: int) -> Iterator[Edit]:
        while self._next and self._next.place < end:
            yield self._next
            self._next = next(self._edits, None)


def segments(
    pieces: Iterable[Piece], in_text: Iterable[Edit], on_elements: Iterable[Edit], skipped: set[int]
) -> Iterator[Segment]:
    """Yield the whole text. The edits must come in order, and at most one for each value.

    An element whose edit cannot be made is added to `skipped`.
    """
    by_offset, by_ordinal = _Queue(in_text), _Queue(on_elements)
    for piece, ordinals in numbered(pieces):
        small: dict[int, Splice] = {}
        insertions = []
        for edit in by_offset.before(piece.end + 1 if piece.last else piece.end):
            at = edit.place - piece.offset
            if edit.old:
                small[at] = at, at + len(edit.old), edit.new
            else:
                insertions.append((at, at, edit.new))
        edits = list(by_ordinal.before(ordinals.stop))
        starts = piece.starts() if edits else []
        large: list[Splice] = []
        for edit in edits:
            start = starts[edit.place - ordinals.start]
            if edit.part == NAMES:
                large += _renamings(piece, start, edit)
            elif splice := _splice(piece, start, edit, small):
                large.append(splice)
            else:
                skipped.add(edit.place)
        done = 0
        for start, end, new in sorted([*insertions, *small.values(), *large], key=itemgetter(0)):
            if start >= done:  # An edit inside an entry that is removed is not needed.
                yield piece.text[done:start], piece.text[start:end], new
                done = end
        yield piece.text[done:], "", ""


def escaped(text: str) -> str:
    return _SPECIAL.sub(lambda special: _ESCAPES[special[0]], text)


def _attributes(tag: re.Match[str]) -> list[re.Match[str]]:
    """The first group of each is its name, and the last that matched is its value."""
    return list(re.compile(_ATTRIBUTE).finditer(tag.string, *tag.span(2)))


def _renamings(piece: Piece, start: int, edit: Edit) -> list[Splice]:
    new_names = dict(zip(edit.old.split(), edit.new.split(), strict=True))
    tag = _TAG.match(piece.markup, start)
    attributes = _attributes(tag) if tag else []
    return [(*each.span(1), new_names[each[1]]) for each in attributes if each[1] in new_names]


def _splice(piece: Piece, start: int, edit: Edit, small: dict[int, Splice]) -> Splice | None:
    """Return None if the value is written in a way that cannot be kept, as around a comment."""
    attribute, old, new = edit.part, edit.old, edit.new
    text, markup = piece.text, piece.markup
    if isinstance(piece, Lines):
        return (start, start + len(old), new) if text.startswith(old, start) else None
    tag = _TAG.match(markup, start)
    if tag is None:  # The tag holds a control character.
        return None
    if not attribute:
        start, end = tag.end(), markup.find("<", tag.end())
        if text[start:end] == old and not _SPECIAL.search(old + new):
            return start, end, new
        if (opening := text.find("<![CDATA[", start, end)) >= 0:
            start, end = _trimmed(text, opening + len("<![CDATA["), text.find("]]>", opening))
            return (start, end, new) if text[start:end] == old else None
        return _respelled(text, *_trimmed(markup, start, end), old, new, small)
    attributes = _attributes(tag)
    named = [each for each in attributes if each[1] == attribute]
    if not (named or attribute.startswith("xmlns")):
        named = [each for each in attributes if each[1].lower() == attribute]
    if named:
        span = named[0].span(named[0].lastindex or 0)
        if attribute.startswith("xmlns"):
            return _respelled(text, *span, None, new, small)
        if text[slice(*span)] == old and not _SPECIAL.search(old + new):
            return *span, new
        return _respelled(text, *_trimmed(text, *span), old, new, small)
    at = tag.end(1 if attribute == "xmlns" else 2)
    return at, at, f' {attribute}="{new}"'


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    value = text[start:end].lstrip(WHITE_SPACE)
    start = end - len(value)
    return start, start + len(value.rstrip(WHITE_SPACE))


def _respelled(
    text: str, start: int, end: int, old: str | None, new: str, small: dict[int, Splice]
) -> Splice | None:
    """Write `new` with each character spelled as in the old value, or as `small` repairs it."""
    spellings: defaultdict[str, deque[str]] = defaultdict(deque)
    meant, absorbed = [], []
    for token in re.compile(r"&#?\w+;|.", re.S | re.A).finditer(text, start, end):
        at, written = token.start(), token[0]
        character = unescape(written) if len(written) > 1 else written
        if len(character) > 2:  # no reference after all, but a bare ampersand and some text
            meant.append(written)
            spellings["&"].append(small[at][2] if at in small else "&")
        else:
            meant.append(character)
            spellings[character].append(small[at][2] if at in small else written)
        if at in small:
            absorbed.append(at)
    if old is not None and "".join(meant) != old:
        return None
    for at in absorbed:
        del small[at]
    spelled = (spellings[x].popleft() if spellings[x] else _ESCAPES.get(x, x) for x in new)
    return start, end, "".join(spelled)
