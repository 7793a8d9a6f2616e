"""Match a regular expression from a host's file in linear time, or decline to.

`re` backtracks. So we count the ways in which an expression can divide a path, and run it only if
they are few. Syntax that JavaScript, RE2 and Python read differently is declined too.
"""

import re
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import prod
from typing import NamedTuple

MOST_WAYS = 5_000
MOST_CHARACTERS = 4_096
MOST_GROUPS = 100
WILDCARD = "\0"  # It stands for any text. No key holds this character.
UNSUPPORTED = r"\K"  # what a translation puts for syntax that it does not know

_CHARACTER = r"(?:\\[^A-Za-z0-9]|[^\\()\[.|*+?{^$])"
_TOKEN = rf"""(?xs)
    (?P<literal>(?:{_CHARACTER}(?![*+?{{]))+|{_CHARACTER})
  | (?P<set>\.|\\[dDwWsS]|\[\^?+(?:\\.|[^\\\[\]])+\])
  | (?P<anchor>[$^])
  | (?P<group>\((?:\?:|\?P<\w+>|(?!\?)))
  | (?P<lookaround>\(\?<?[=!])
  | (?P<close>\))
  | (?P<bar>\|)
  | (?P<quantifier>(?:[*+?]|\{{[0-9]{{1,3}}(?:,[0-9]{{0,4}})?\}})[?+]?)
  | (?P<unsupported>.)
"""


class UndecidableError(Exception):
    """The expression may fit the text, but we will not find out."""


class _Part(NamedTuple):
    kind: str | None
    text: str
    quantifier: str = ""
    branches: Sequence[Sequence["_Part"]] = ()


class _Compiled(NamedTuple):
    regex: re.Pattern[str]
    fixed_ways: int
    stops: list[re.Pattern[str]]  # Each finds the places at which a repeat can end.


class Regex:
    """An expression for a whole text, or with `is_unanchored` for any part of one.

    It is compiled when a text first resembles it.
    """

    def __init__(
        self, source: str, ignores_case: bool = False, is_unanchored: bool = False
    ) -> None:
        self.source, self._ignores_case, self._is_unanchored = source, ignores_case, is_unanchored

    @cached_property
    def fixed_text(self) -> str:
        """The text that every match has, with a WILDCARD for each part that varies."""
        if len(self._branches) != 1:
            return WILDCARD
        parts = [*self._before_match, *self._branches[0]]
        is_open = self._is_unanchored and not (parts and parts[-1] == _Part("anchor", "$"))
        fixed, at_boundary = (WILDCARD, False) if is_open else ("", True)
        for part in reversed(parts):
            first = _first([part._replace(quantifier="")], "") if part.quantifier else ""
            if part.kind == "unsupported":
                fixed, at_boundary = WILDCARD, False
            elif part.kind == "literal" and not part.quantifier:
                fixed, at_boundary = part.text + fixed, part.text.startswith("/")
            elif (part.text, part.quantifier, fixed) == ("/", "?", ""):
                fixed = "/"
            elif first == "/" and at_boundary:  # more segments, or none
                fixed = "/" + WILDCARD + fixed
            elif part.kind not in ("anchor", "lookaround"):
                fixed, at_boundary = WILDCARD + fixed, False
        return fixed

    def match(self, text: str) -> dict[str, str] | None:
        """Return the captures by name and by number, or None if the text does not match."""
        if not (found := self.find(text)):
            return None
        return {str(n): each for n, each in enumerate(found.groups(""), 1)} | found.groupdict("")

    def find(self, text: str) -> re.Match[str] | None:
        folded = text.casefold() if self._ignores_case else text
        if not folded.startswith(self._prefix) or self._longest_part not in folded:
            return None
        if self._compiled is None:
            raise UndecidableError
        regex, ways, stops = self._compiled
        for stop in stops:
            ways *= len(stop.findall(text)) + 1
        if ways > MOST_WAYS:
            raise UndecidableError
        return regex.search(text) if self._is_unanchored else regex.fullmatch(text)

    @cached_property
    def _prefix(self) -> str:
        prefix = self.fixed_text.partition(WILDCARD)[0].removesuffix("/")
        return prefix.casefold() if self._ignores_case else prefix

    @cached_property
    def _longest_part(self) -> str:
        part = max(self.fixed_text.split(WILDCARD), key=len).strip("/")
        return part.casefold() if self._ignores_case else part

    @cached_property
    def _branches(self) -> Sequence[Sequence[_Part]]:
        if len(self.source) > MOST_CHARACTERS or self.source.count("(") > MOST_GROUPS:
            return [[_Part("unsupported", self.source)]]
        return _parse(re.finditer(_TOKEN, self.source))

    @property
    def _before_match(self) -> list[_Part]:
        """Stand for the text that a search passes over, unless each branch starts with `^`."""
        is_at_start = all(parts and parts[0] == _Part("anchor", "^") for parts in self._branches)
        return [_Part("set", ".", "*")] if self._is_unanchored and not is_at_start else []

    @cached_property
    def _compiled(self) -> _Compiled | None:
        flags = re.ASCII | re.DOTALL | (re.IGNORECASE if self._ignores_case else re.NOFLAG)
        whole = [[*self._before_match, _Part("group", "(", branches=self._branches)]]
        try:
            with warnings.catch_warnings(action="ignore"):  # about sets such as [a||b]
                choices = list(_choices(whole, None, in_repeat=False))
                stops = [re.compile(each, flags) for each in choices if isinstance(each, str)]
                regex = re.compile(self.source, flags)
        except (re.error, UndecidableError):
            return None
        return _Compiled(regex, prod(each for each in choices if isinstance(each, int)), stops)


def _parse(tokens: Iterator[re.Match[str]]) -> list[list[_Part]]:
    """Parse the alternatives up to the end of the current group."""
    branches: list[list[_Part]] = [[]]
    for token in tokens:
        kind, text, parts = token.lastgroup, token[0], branches[-1]
        if kind == "close":
            break
        if kind == "bar":
            branches.append([])
        elif kind == "quantifier" and parts:
            parts[-1] = parts[-1]._replace(quantifier=text)
        elif kind in ("group", "lookaround"):
            parts.append(_Part(kind, text, branches=_parse(tokens)))
        elif kind == "literal" and "\\" in text:
            parts.append(_Part(kind, re.sub(r"(?s)\\(.)", r"\1", text)))
        else:
            parts.append(_Part(kind, text))
    return branches


def _first(parts: Sequence[_Part], after: str | None) -> str | None:
    """Return the character that must come next. It is "" if any may, and None at the end."""
    if not parts:
        return after
    part = parts[0]
    if part.quantifier.startswith(("*", "?", "{")):
        return ""
    if part.kind == "group" and len(part.branches) == 1:
        return _first(part.branches[0], "")
    if part.kind == "literal":
        return part.text[0]
    return None if part.text == "$" else ""


def _choices(
    branches: Sequence[Sequence[_Part]], after: str | None, in_repeat: bool
) -> Iterator[int | str]:
    """Yield each place that can match in several ways, as their count or as a `_stop`."""
    own: list[int | str] = [len(branches)] if len(branches) > 1 else []
    for parts in branches:
        for position, part in enumerate(parts, 1):
            if part.kind == "unsupported":
                raise UndecidableError
            following = _first(parts[position : position + 1], after)
            if part.kind == "lookaround":
                yield from _choices(part.branches, None, in_repeat=False)
                if in_repeat and _has_repeat(part):  # each round may read to the end
                    yield "."
            elif part.kind == "group" and part.quantifier.startswith(("*", "+", "{")):
                again = _first([part._replace(quantifier="")], "") or ""
                yield from _choices(part.branches, again, in_repeat=True)
            elif part.kind == "group":
                yield from _choices(part.branches, following, in_repeat)
            if part.branches and (count := re.match(r"\{(\d+)", part.quantifier)):
                own.append(int(count[1]) + 1)
            if part.quantifier and following is not None and not _has_one_end(part, following):
                own.append(
                    2
                    if part.quantifier.startswith("?")
                    else _stop(part, parts[position:], following)
                )
    if own and in_repeat:  # the ways multiply with each round
        raise UndecidableError
    yield from own


def _stop(repeat: _Part, rest: Sequence[_Part], following: str) -> str:
    """Make a pattern for one character, which occurs about as often as the repeat has ends."""
    if following:
        return re.escape(following)
    while (
        rest and rest[0].kind == "group" and len(rest[0].branches) == 1 and not rest[0].quantifier
    ):
        rest = rest[0].branches[0]
    if rest and rest[0].kind == "set" and not rest[0].quantifier:
        return rest[0].text
    return re.escape(repeat.text) if repeat.kind == "literal" else "."


def _has_repeat(part: _Part) -> bool:
    inner = (each for parts in part.branches for each in parts)
    return part.quantifier.startswith(("*", "+", "{")) or any(map(_has_repeat, inner))


def _has_one_end(part: _Part, following: str) -> bool:
    """Whether a repeat is possessive, has an exact count, or cannot take what follows it."""
    if part.branches:
        return False
    if re.fullmatch(r".+\+|\{\d+\}", part.quantifier):
        return True
    one = re.escape(part.text) if part.kind == "literal" else part.text
    return bool(following) and not re.match(one, following, re.ASCII | re.DOTALL | re.IGNORECASE)
