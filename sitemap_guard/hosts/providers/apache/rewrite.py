"""Read mod_rewrite's rules, and apply them to a request in one pass."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from http import HTTPStatus
from typing import NamedTuple

from .... import url
from ....results import Cause
from ...matching import MOST_TRIED, HostRules
from ...patterns import EVERYTHING
from ...regex import Regex
from ...routing import PROXY, TOO_MANY, HostRule
from .request import (
    CONDITIONAL,
    DOCUMENT_ROOT,
    LONGEST_TEXT,
    NEEDS_FILES,
    UNPREDICTABLE,
    Request,
    UnknownAnswerError,
    escaped,
    group,
)

_STATUS_NAMES = {"permanent": "301", "temp": "302", "seeother": "303", "gone": "410"}
REDIRECTS = (301, 302, 303, 307, 308)
# Apache knows these flags, each by a short and a long name. Any other one breaks the file.
_FLAGS = (
    "c:chain co:cookie dpi:discardpath e:env end f:forbidden g:gone l:last nc:nocase ne:noescape "
    "ns:nosubreq p:proxy pt:passthrough qsa:qsappend qsd:qsdiscard r:redirect "
    "s:skip t:type b bctls bne bnp:backrefnoplus h:handler n:next qsl:qslast unc unsafeallow3f "
    "unsafeprefixstat"
).split()
_RULE_FLAGS = {name: flag.split(":")[0] for flag in _FLAGS for name in flag.split(":")}
_CONDITION_FLAGS = {"nc": "nc", "nocase": "nc", "nv": "nv", "or": "or", "ornext": "or"}
_UNPREDICTED_FLAGS = frozenset("b bctls bne bnp dpi h n p qsl unsafeallow3f".split())
_FILE_TESTS = ("-d", "-f", "-l", "-s")
_ESCAPE = re.compile(r"\\(?:(?P<code>x[0-9A-Fa-f]{2}|[nrt])|.)")
_REFERENCE = re.compile(r"(\\.|[$%][0-9]|[$%]\{[^{}]*\}?)")


class Condition(NamedTuple):
    cause: Cause
    subject: str
    test: Regex | str  # A text is a test such as `-f`.
    is_negated: bool
    has_or: bool


class Rule(NamedTuple):
    cause: Cause
    pattern: Regex
    is_negated: bool
    target: str
    flags: dict[str, str]
    assignments: list[str]  # the values of its E flags
    status: int  # 0 if it has none of the flags R, F and G
    conditions: Sequence[Condition]


def read_pattern(source: str, ignores_case: bool = False) -> Regex:
    """Raise ValueError for the usual slips with which Apache would refuse the whole file."""
    syntax = re.sub(r"\\.|\[\^?+.(?:\\.|\[:\w+:\]|[^\]])*+\]?", "x", source)
    if syntax.count("(") != syntax.count(")") or syntax.startswith(("*", "+", "?")):
        raise ValueError(source)
    ignores_case |= source.startswith("(?i)")
    plain = _ESCAPE.sub(_plain_character, source.removeprefix("(?i)"))
    return Regex(plain, ignores_case, is_unanchored=True)


def _plain_character(escape: re.Match[str]) -> str:
    """Write a character that is given by its code as itself, which is all that `Regex` knows."""
    return re.escape(escape[0].encode().decode("unicode_escape")) if escape["code"] else escape[0]


def read_status(word: str) -> int:
    """Raise ValueError for anything but a status that Apache knows."""
    return HTTPStatus(int(_STATUS_NAMES.get(word.lower(), word))).value


def _read_flags(words: Sequence[str], known: dict[str, str]) -> Iterator[tuple[str, str]]:
    if words and not re.fullmatch(r"\[.*\]", words[0]):
        raise ValueError(words[0])
    for flag in words[0][1:-1].removesuffix(",").split(",") if words else ():
        name, _, value = flag.strip().partition("=")
        yield known[name.lower()], value


def read_condition(words: Sequence[str], cause: Cause) -> Condition:
    subject, written, *rest = words
    flags, test = dict(_read_flags(rest, _CONDITION_FLAGS)), written.removeprefix("!")
    if test.startswith("=") and test != "=":
        test = "^" + re.escape("" if test == '=""' else test[1:]) + "$"
    is_pattern = subject.lower() != "expr" and not re.match("[<>].|-.$|-(eq|ne|[gl][et]).", test)
    pattern = read_pattern(test, "nc" in flags) if is_pattern else test
    return Condition(cause, subject, pattern, written.startswith("!"), "or" in flags)


def read_rule(words: Sequence[str], cause: Cause, conditions: Sequence[Condition]) -> Rule:
    source, target, *rest = words
    flags = dict(listed := list(_read_flags(rest, _RULE_FLAGS)))
    flags["s"] = str(max(0, int(flags.get("s") or 0)))
    status = 403 if "f" in flags else 410 if "g" in flags else 0
    if "r" in flags and not status:
        status = read_status(flags["r"] or "temp")
    pattern = read_pattern(source.removeprefix("!"), "nc" in flags)
    assignments = [value for name, value in listed if name == "e"]
    is_negated = source.startswith("!")
    return Rule(cause, pattern, is_negated, target, flags, assignments, status, conditions)


class RuleSet:
    """The rules of one file. `folder` is the URL path of its folder, with a final slash."""

    def __init__(self, rules: Sequence[Rule], folder: str, base: str | None) -> None:
        self.rules, self.folder, self.base = rules, folder, base
        self.index = HostRules(
            [HostRule(EVERYTHING if x.is_negated else x.pattern, x.cause) for x in rules]
        )


class Rewritten(NamedTuple):
    """What a pass has decided. With no status, Apache starts again at `target`."""

    cause: Cause
    status: int
    target: str = ""
    query: str = ""


class Pass:
    """One run through the rules. Apache has split the path where the files end."""

    def __init__(self, rules: RuleSet, request: Request, path: str, path_info: str) -> None:
        self._rules, self._request = rules, request
        self._folder = DOCUMENT_ROOT + rules.folder
        self._start = self._filename = DOCUMENT_ROOT + path
        self._path_info, self._query = path_info, request.query
        self._rule_match: re.Match[str] | None = None
        self._condition_match: re.Match[str] | None = None
        request.variables["REQUEST_URI"] = path + path_info

    def run(self, is_subrequest: bool) -> Rewritten | None:
        changer: Rule | None = None  # the last rule that changed the path
        is_sure = True  # Without the site's files, we may not know which rules have applied.
        for rule, holds in self._matching(is_subrequest):
            is_sure &= bool(holds)
            if not is_sure:
                if rule.status or url.is_url(rule.target) or "?" in rule.target:
                    raise UnknownAnswerError(NEEDS_FILES, rule.cause)
                continue
            if not _UNPREDICTED_FLAGS.isdisjoint(rule.flags):
                raise UnknownAnswerError(PROXY if "p" in rule.flags else UNPREDICTABLE, rule.cause)
            if rule.status >= 400:
                return Rewritten(rule.cause, rule.status)
            follows_redirect = url.is_url(self._filename) and rule.target != "-"
            if rule.status not in (0, *REDIRECTS) or (follows_redirect and not rule.status):
                raise UnknownAnswerError(UNPREDICTABLE, rule.cause)
            if rule.target != "-":
                self._substitute(changer := rule)
            self._request.has_ended |= "end" in rule.flags
            if "l" in rule.flags or "end" in rule.flags or "pt" in rule.flags:
                break
            # What the later rules see of a changed path depends on where the files end.
            is_sure = bool(self._request.has_file or not changer or rule is self._rules.rules[-1])
        if not is_sure and url.is_url(self._filename):
            raise UnknownAnswerError(NEEDS_FILES, None)
        return self._result(changer) if changer else None

    def _matching(self, is_subrequest: bool) -> Iterator[tuple[Rule, bool | None]]:
        """Yield each rule that applies, with None if that depends on files that are not known."""
        rules, position, last_applied = self._rules.rules, 0, -1
        while True:
            subject = (self._filename + self._path_info).removeprefix(self._folder)
            candidates = self._rules.index.candidates(subject)
            if len(candidates) > MOST_TRIED:
                raise UnknownAnswerError(TOO_MANY, rules[candidates[MOST_TRIED]].cause)
            for number in candidates:
                rule = rules[number]
                is_cut_off = number and "c" in rules[number - 1].flags and last_applied < number - 1
                is_left_out = is_subrequest and ("r" in rule.flags or "ns" in rule.flags)
                if number < position or is_cut_off or is_left_out:
                    continue
                if (holds := self._applies(rule, subject)) is not False:
                    yield rule, holds
                    last_applied = number + int(rule.flags["s"]) * bool(holds)
                    position = last_applied + 1
                    break
            else:
                return

    def _applies(self, rule: Rule, subject: str) -> bool | None:
        self._rule_match = self._request.search(rule.pattern, subject, rule.cause)
        if bool(self._rule_match) == rule.is_negated:
            return False
        unknown = None
        try:
            if not self._conditions_hold(rule.conditions):
                return False
        except UnknownAnswerError as error:
            unknown = error
        for assignment in rule.assignments:
            name, _, value = assignment.partition(":")
            key = "ENV:" + name.lstrip("!").upper()
            self._request.variables[key] = None if unknown else self._expanded(value)
        has_effect = rule.flags.keys() - {"co", "e", "nc", "s", "t"} or rule.flags["s"] != "0"
        if rule.target == "-" and not has_effect:
            return False
        if unknown and unknown.reason != NEEDS_FILES:
            raise unknown
        return None if unknown else True

    def _conditions_hold(self, conditions: Sequence[Condition]) -> bool:
        """A condition that is not known matters only if the others leave the result open."""
        self._condition_match = None
        unknown = unknown_in_group = None
        group_holds = False  # A group is the conditions that OR joins.
        for condition in conditions:
            try:
                group_holds = group_holds or self._holds(condition, unknown or unknown_in_group)
            except UnknownAnswerError as error:
                unknown_in_group = unknown_in_group or error
            if not condition.has_or:
                if not (group_holds or unknown_in_group):
                    return False
                unknown = unknown or (None if group_holds else unknown_in_group)
                group_holds, unknown_in_group = False, None
        if unknown:
            raise unknown
        return True

    def _holds(self, condition: Condition, earlier_unknown: UnknownAnswerError | None) -> bool:
        cause, subject, test, is_negated, _ = condition
        if earlier_unknown and re.search("%[0-9]", subject):
            raise earlier_unknown
        if (text := self._expanded(subject)) is None:
            raise UnknownAnswerError(CONDITIONAL, cause)
        if isinstance(test, Regex):
            match = self._request.search(test, text, cause)
            if match and not is_negated:
                self._condition_match = match
            return bool(match) != is_negated
        if test not in _FILE_TESTS:
            raise UnknownAnswerError(UNPREDICTABLE, cause)
        if not self._request.has_file:
            raise UnknownAnswerError(NEEDS_FILES, cause)
        return self._request.has_file(test, text) != is_negated

    def _expanded(self, template: str) -> str | None:
        """Fill in the captures and variables. Return None if one of them is not known."""
        text, *rest = _parts(template)
        for reference, following in zip(rest[::2], rest[1::2], strict=True):
            if (value := self._value(reference)) is None or len(text) > LONGEST_TEXT:
                return None
            text += value + following
        return text

    def _value(self, reference: str) -> str | None:
        if reference[0] == "\\":
            return reference[1]
        if reference[1] != "{":
            match = self._rule_match if reference[0] == "$" else self._condition_match
            return group(match, reference[1])
        name = reference[2:-1].upper()
        if name in ("REQUEST_FILENAME", "SCRIPT_FILENAME"):
            return self._filename
        return self._query if name == "QUERY_STRING" else self._request.variables.get(name)

    def _substitute(self, rule: Rule) -> None:
        written_path, mark, written_query = rule.target.replace("\\?", "?").partition("?")
        path, query = self._expanded(written_path), self._expanded(written_query)
        if path is None or query is None:
            raise UnknownAnswerError(CONDITIONAL, rule.cause)
        if "?" in path or (re.match(r"\w+:", path) and not url.is_url(path)):
            raise UnknownAnswerError(UNPREDICTABLE, rule.cause)
        if not (path.startswith("/") or url.is_url(path)):
            path = self._folder + path
        self._filename = self._request.origin + path if rule.status and path[0] == "/" else path
        if "qsd" in rule.flags or (mark and "qsa" not in rule.flags):
            self._query = ""
        if query:
            self._query = f"{query}&{self._query}".removesuffix("&")

    def _result(self, rule: Rule) -> Rewritten | None:
        origin, path = url.split(self._filename)
        if self._rules.base and path.startswith(self._folder):
            path = self._rules.base.removesuffix("/") + "/" + path.removeprefix(self._folder)
        if not origin:
            if self._filename == self._start:
                self._request.query = self._query
                return None
            return Rewritten(rule.cause, 0, path.removeprefix(DOCUMENT_ROOT), self._query)
        # The server's own config decides whether its own URL with no R flag is a redirect.
        is_own = not rule.status and origin.replace("//www.", "//") == self._request.origin.replace(
            "//www.", "//"
        )
        if is_own or DOCUMENT_ROOT in path:
            raise UnknownAnswerError(UNPREDICTABLE, rule.cause)
        query = self._query
        if "ne" not in rule.flags:
            path, query = escaped(path), query if query == self._request.query else escaped(query)
        return Rewritten(rule.cause, rule.status or 302, origin + path, query)


@lru_cache(maxsize=1024)
def _parts(template: str) -> list[str]:
    """Split a template into plain texts and the references between them."""
    return _REFERENCE.split(template)
