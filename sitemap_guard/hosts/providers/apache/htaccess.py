"""Read the directives of an .htaccess file that decide what a URL answers."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .... import url
from ....project.assignments import UnreadableError
from ....results import Cause
from ....sentences import later
from ...checkout import Checkout
from ...headers import LINK, NAMES
from ...matching import MOST_TRIED, HostRules
from ...regex import UNSUPPORTED, Regex
from ...routing import TOO_MANY, HostRule
from .request import CONDITIONAL, LONGEST_TEXT, UNPREDICTABLE, UnknownAnswerError
from .rewrite import (
    REDIRECTS,
    Condition,
    Rule,
    RuleSet,
    read_condition,
    read_pattern,
    read_rule,
    read_status,
)

_INVALID = later("The file cannot be read: Apache would refuse this line.")
_HAS_BOM = later("The file cannot be read: Apache on Linux refuses its byte order mark.")
_WORD = re.compile(r""""((?:\\.|[^"])*+)"?|'((?:\\.|[^'])*+)'?|((?:\\[ \t]|[^ \t])++)""")
# We take a server to have these modules. It may or may not have any other one.
_USUAL_MODULES = (
    r"(mod_)?(rewrite|alias|headers|dir|mime|negotiation|autoindex|env|setenvif|expires|deflate"
    r"|filter|ssl|authz_core|authz_host|access_compat)(\.c|_module)"
)
_SETTINGS = "authname authtype directoryindex directoryslash fallbackresource rewriteengine".split()
_ACCESS = "allow deny order require satisfy".split()
_UNPREDICTED = (
    r"(rewrite|redirect|alias|scriptalias|proxypass).*|acceptpathinfo|action|checkspelling"
    r"|directoryindexredirect|passenger(approot|enabled)|sslrequire(ssl)?"
)
_OPTION = "(indexes|includes(noexec)?|followsymlinks|symlinksifownermatch|execcgi|multiviews)"
# Apache refuses the whole file unless the words after these directives fit their patterns.
_SYNTAX = {
    "authname": ".+",
    "authtype": "[^ ]+",
    "directoryindex": ".+",
    "directoryslash": "(on|off)( .*)?",
    "fallbackresource": "[^ ]+",
    "options": rf"(all|none|[+-]{_OPTION})( [+-]{_OPTION})*|(all|none|{_OPTION})( {_OPTION})*",
    "order": "allow,deny|deny,allow|mutual-failure",
    "rewriteengine": "(on|off)( .*)?",
}
_RUNS_CODE = "(?i)php|cgi|proxy:|wsgi|script"


class Setting(NamedTuple):
    words: list[str]
    cause: Cause


class Header(NamedTuple):
    table: str  # Apache keeps the headers that are set with `always` apart from the others.
    action: str
    name: str
    value: str
    cause: Cause


class Section:
    """The directives for a whole folder, or for the files whose names match `files`."""

    def __init__(self, cause: Cause, files: Regex | None = None) -> None:
        self.cause, self.files = cause, files
        self.settings: dict[str, Setting] = {}  # A later section overrides each one.
        self.access: dict[str, list[Setting]] = {}
        self.headers: list[Header] = []
        self.unknown: tuple[str, Cause] | None = None  # why no answer under this section is known

    @property
    def is_empty(self) -> bool:
        return not (self.settings or self.access or self.headers or self.unknown)


class Htaccess:
    """One file. `folder` is the URL path of its folder, with a final slash."""

    def __init__(self, checkout: Checkout, path: str, folder: str) -> None:
        self.sections = [Section(Cause(path))]
        self.redirects: list[HostRule] = []
        self._folder, self._base = folder, ""
        self._rules: list[Rule] = []
        self._conditions: list[Condition] = []
        self._has_rewrite_directive = False
        self.has_header_rule = False  # even under a condition
        self.why_unread: tuple[str, Cause] | None = None
        try:
            self._read(_lines(checkout, path))
        except (UnreadableError, UnknownAnswerError) as error:
            self.why_unread = self.sections[0].unknown = str(error), error.cause or Cause(path)
        self.redirect_index = HostRules(self.redirects)
        self.rules = (
            RuleSet(self._rules, folder, self._base) if self._has_rewrite_directive else None
        )

    def _read(self, lines: Iterator[tuple[Cause, str]]) -> None:
        blocks = [_Block("", self.sections[0])]
        for cause, text in lines:
            try:
                self._read_line(text, cause, blocks)
            except (ValueError, LookupError):
                raise UnknownAnswerError(_INVALID, cause) from None
            if len(self.sections) + len(blocks[-1].section.headers) > MOST_TRIED:
                raise UnknownAnswerError(TOO_MANY, cause)
        if blocks[-1].name not in ("", "ifmodule") or blocks[-1].is_skipped:
            raise UnknownAnswerError(_INVALID, blocks[-1].start or cause)

    def _read_line(self, text: str, cause: Cause, blocks: list["_Block"]) -> None:
        block = blocks[-1]
        if text.startswith("</"):
            if text.lower() != f"</{blocks.pop().name}>" or not blocks:
                raise ValueError(text)
        elif text.startswith("<"):
            name, *words = _words(text[1 : text.rindex(">")])
            blocks.append(self._opened(block._replace(name=name.lower(), start=cause), words))
        elif not block.is_skipped:
            name, *words = _words(text)
            if len(text) > LONGEST_TEXT or not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
                raise ValueError(text)
            self._read_directive(name.lower(), words, cause, block)

    def _opened(self, block: "_Block", words: list[str]) -> "_Block":
        """Return the block as its opening tag, whose arguments are `words`, changes it."""
        assert block.start
        if block.is_skipped:
            return block
        if block.name == "ifmodule" and re.fullmatch("!?" + _USUAL_MODULES, words[0]):
            return block._replace(is_skipped=words[0].startswith("!"))
        if block.name in ("limit", "limitexcept"):
            return block._replace(is_skipped=("GET" in words) != (block.name == "limit"))
        if block.name not in ("files", "filesmatch") or block.section.files:
            return block._replace(condition=block.condition or block.start)
        if block.name == "filesmatch" or words[0] == "~":
            files = read_pattern(words[-1])
        else:
            files = Regex(re.sub(r"\[\w+\]|.", _glob_part, words[0]))
        self.sections.append(Section(block.start, files))
        return block._replace(section=self.sections[-1])

    def _read_directive(self, name: str, words: list[str], cause: Cause, block: "_Block") -> None:
        is_certain = not (block.condition or block.section.files)
        if name == "rewritecond":
            self._conditions.append(read_condition(words, cause))
        elif name == "rewriterule" and (is_certain or block.name == "ifmodule"):
            # A rule for a module that may be absent gets a condition that cannot be known.
            unknown = [] if is_certain else [read_condition(["%{MODULE}", "."], cause)]
            self._rules.append(read_rule(words, cause, unknown + self._conditions))
        elif name == "rewritebase":
            [self._base] = words
            if not self._base.startswith("/"):
                raise ValueError(self._base)
        elif name == "rewriteoptions" and self._folder == "/" and words[0].lower() == "inherit":
            pass  # cPanel writes this into the top folder, which has nothing to inherit.
        elif name in ("redirect", "redirectmatch", "redirectpermanent", "redirecttemp"):
            rule = _redirect(name, [_unescaped(each) for each in words], cause)
            self.redirects.append(rule if is_certain else rule._replace(unknown=CONDITIONAL))
        else:
            # Under a condition, a directive is read aside only to learn whether it matters.
            condition = None if name == "rewriteengine" else block.condition
            section = Section(cause) if condition else block.section
            _read_setting(section, name, [_unescaped(each) for each in words], cause)
            self.has_header_rule |= bool(section.headers)
            if condition and not section.is_empty:
                block.section.unknown = CONDITIONAL, condition
        if name == "rewriterule":
            self._conditions = []
        self._has_rewrite_directive |= name.startswith("rewrite")


class _Block(NamedTuple):
    """What holds for the lines between a tag such as `<Files>` and its end."""

    name: str
    section: Section
    start: Cause | None = None
    is_skipped: bool = False
    condition: Cause | None = None  # the tag that makes it unknown whether the lines apply


def _lines(checkout: Checkout, path: str) -> Iterator[tuple[Cause, str]]:
    """Yield each line that is not a comment. A final backslash joins the next line to it."""
    next(checkout.lines(path), None)  # This raises an error for a file that no host could read.
    data, parts = Path(path).read_bytes(), []
    if data.startswith(codecs.BOM_UTF8):
        raise UnknownAnswerError(_HAS_BOM, Cause(path))
    for number, line in enumerate([*data.decode("latin-1").split("\n"), ""], 1):
        parts.append(line.removesuffix("\r").removesuffix("\\"))
        if not line.endswith(("\\", "\\\r")):
            cause, text = Cause(path, number + 1 - len(parts)), "".join(parts).strip(" \t\r")
            if "\r" in text or "\0" in text:
                raise UnknownAnswerError(_INVALID, cause)
            if text and not text.startswith("#"):
                yield cause, text
            parts = []


def _glob_part(part: re.Match[str]) -> str:
    wildcards = {"*": ".*", "?": ".", "[": UNSUPPORTED}
    return part[0] if len(part[0]) > 1 else wildcards.get(part[0], re.escape(part[0]))


def _words(text: str) -> list[str]:
    return ["".join(each) for each in _WORD.findall(text)]


def _unescaped(word: str) -> str:
    """Every module but mod_rewrite takes a backslash away before a quote or another backslash."""
    return re.sub(r"""\\([\\"'])""", r"\1", word)


def _read_setting(section: Section, name: str, words: list[str], cause: Cause) -> None:
    """Record a directive in its section, or pass over it if it routes nothing."""
    if name in _SYNTAX and not re.fullmatch(_SYNTAX[name], " ".join(words), re.IGNORECASE):
        raise ValueError(name)
    if name == "directoryindex" and name in section.settings:
        section.settings[name].words.extend(words)
    elif name in _SETTINGS:
        section.settings[name] = Setting(words, cause)
    elif name in _ACCESS and words[-1].lower() != "none":  # `Allow from none` names no visitor.
        section.access.setdefault(name, []).append(Setting([x.lower() for x in words], cause))
    elif name == "errordocument":
        status, document = words
        if status != "401" or not url.is_url(document):  # Apache does not redirect a login.
            section.settings[f"errordocument {int(status)}"] = Setting([document], cause)
    elif name == "options":
        section.settings |= {x: Setting([state], cause) for x, state in _options(words).items()}
    elif name == "header":
        section.headers += _header(words, cause)
    elif name in ("addhandler", "addtype", "sethandler", "forcetype"):
        if re.search(_RUNS_CODE, words[0]) and not re.search("(java|ecma|post)script", words[0]):
            for extension in words[1:] or ["*"]:
                section.settings["handler " + extension.lower().lstrip(".")] = Setting([], cause)
    elif re.fullmatch(_UNPREDICTED, name) and words[0].lower() != "off":
        section.unknown = UNPREDICTABLE, cause


def _options(words: list[str]) -> dict[str, str]:
    """Say which options are turned on or off. One without a sign turns all the others off."""
    states = {}
    if not words[0].startswith(("+", "-")):
        state = "on" if words[0].lower() == "all" else "off"
        states = {"followsymlinks": state, "indexes": state, "multiviews": "off"}
    return states | {x.lstrip("+-").lower(): "off" if x[0] == "-" else "on" for x in words}


def _header(words: list[str], cause: Cause) -> Iterator[Header]:
    """Yield the header if it speaks to crawlers. With a condition or a variable, it is unknown."""
    table = words.pop(0).lower() if words[0].lower() in ("always", "onsuccess") else "onsuccess"
    action, name = words[0].lower(), words[1].lower().removesuffix(":")
    value, *condition = ["", *words[2:]] if action in ("unset", "echo") else words[2:]
    if action not in ("edit", "edit*") and not re.match("env=|expr=|early|$", "".join(condition)):
        raise ValueError(condition)
    if name in NAMES and (name != LINK or action == "unset" or "canonical" in value.lower()):
        is_plain = not (condition or re.search("%|^expr=", value))
        is_known = is_plain and action in ("add", "append", "merge", "set", "unset")
        yield Header(table, action if is_known else "unknown", name, value, cause)


def _redirect(name: str, words: list[str], cause: Cause) -> HostRule:
    """Read a line of mod_alias. `force` marks a Redirect, whose target gets the rest of a path."""
    status = 301 if name == "redirectpermanent" else 302
    if re.fullmatch("(?i)[0-9]+|permanent|temp|seeother|gone", words[0]):
        status = read_status(words.pop(0))
    if status not in REDIRECTS and status < 400:
        raise UnknownAnswerError(UNPREDICTABLE, cause)
    source, target = words if status in REDIRECTS else [*words, "/"]
    if name == "redirectmatch":
        return HostRule(read_pattern(source), cause, target, status, force=False)
    if not (target.startswith("/") or url.is_url(target)):
        raise ValueError(target)
    rest = "(.*)" if source.endswith("/") else "(/.*)?"
    return HostRule(Regex(re.escape(re.sub("//+", "/", source)) + rest), cause, target, status)
