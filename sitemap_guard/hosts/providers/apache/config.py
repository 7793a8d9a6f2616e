"""Merge the .htaccess files on the way to a file into the config that applies to it."""

from collections.abc import Sequence
from functools import cache, cached_property

from ....results import Cause
from ...response import Response, SentHeader
from .htaccess import Header, Htaccess, Section, Setting
from .request import CONDITIONAL, UNPREDICTABLE, Request, UnknownAnswerError, as_letters
from .rewrite import RuleSet

_ON_BY_DEFAULT = ("directoryslash", "followsymlinks", "indexes")


class Config:
    """`files` run from the top folder down, and a later one of `sections` overrides the others."""

    def __init__(self, files: Sequence[Htaccess], sections: Sequence[Section]) -> None:
        self.files, self._sections = files, sections
        self.settings = {name: x for each in sections for name, x in each.settings.items()}
        self._unknown = next((each.unknown for each in sections if each.unknown), None)
        self._rules = next((each.rules for each in reversed(files) if each.rules), None)
        self._for_names = [x for file in files for x in file.sections[1:] if not x.is_empty]
        self._extended = cache(lambda more: Config(files, [*sections, *more]))

    def for_file(self, path: str, request: Request) -> "Config":
        """Add the `<Files>` sections that match the last name in `path`."""
        name = path.rpartition("/")[2]
        more = [x for x in self._for_names if x.files and request.search(x.files, name, x.cause)]
        config = self._extended(tuple(more)) if more else self
        if config._unknown:
            raise UnknownAnswerError(*config._unknown)
        return config

    def depends_on_files(self, path: str, request: Request) -> bool:
        """Whether even a redirect depends on where in `path` the folders end."""
        guards = [x for x in self._for_names if x.access or x.unknown]
        return self.is_on("multiviews") or any(
            x.files and request.search(x.files, name, x.cause)
            for x in guards
            for name in path.split("/")
        )

    def word(self, name: str) -> str:
        """Return a setting's first word, or else Apache's default."""
        setting = self.settings.get(name)
        return setting.words[0].lower() if setting else "on" if name in _ON_BY_DEFAULT else "off"

    def is_on(self, name: str) -> bool:
        return self.word(name) == "on"

    def rules_for(self, path: str, request: Request) -> RuleSet | None:
        """Only the innermost file's rules apply, and not to its own folder without the slash."""
        if not (self._rules and self.is_on("rewriteengine")) or path + "/" == self._rules.folder:
            return None
        if not (self.is_on("followsymlinks") or self.is_on("symlinksifownermatch")):
            raise UnknownAnswerError(UNPREDICTABLE, self.settings["followsymlinks"].cause)
        return None if request.has_ended else self._rules

    @cached_property
    def denial(self) -> Response | None:
        """Refuse access, if a line does. For each module, the last section overrides."""
        sections = [each.access for each in reversed(self._sections)]
        required = next((each["require"] for each in sections if "require" in each), [])
        older = next((each for each in sections if each.keys() - {"require"}), {})
        if "satisfy" in older:
            raise UnknownAnswerError(UNPREDICTABLE, older["satisfy"][0].cause)
        if cause := _denial_by_order(older):
            return Response(403, cause=cause)
        if not required or any(each.words == ["all", "granted"] for each in required):
            return None
        if not (others := [each for each in required if each.words != ["all", "denied"]]):
            return Response(403, cause=required[0].cause)
        has_login = self.word("authtype") == "basic" and "authname" in self.settings
        if has_login and all(each.words[0] in ("user", "valid-user") for each in others):
            return Response(401, cause=others[0].cause)
        raise UnknownAnswerError(CONDITIONAL, others[0].cause)

    def sent_headers(self) -> tuple[SentHeader, ...]:
        sent: list[Header] = []
        for header in (each for section in self._sections for each in section.headers):
            if header.action == "unknown":
                raise UnknownAnswerError(CONDITIONAL, header.cause)
            if header.action in ("set", "unset"):
                sent = [x for x in sent if (x.table, x.name) != (header.table, header.name)]
            if header.value:
                sent.append(header)
        return tuple(SentHeader(x.name, as_letters(x.value, "replace"), x.cause) for x in sent)


def _denial_by_order(lines: dict[str, list[Setting]]) -> Cause | None:
    """Of `Allow` and `Deny`, the one that `Order` names last wins, and is the default too."""
    order = lines["order"][-1] if "order" in lines else None
    denies_by_default = order is not None and order.words != ["deny,allow"]
    winning, losing = ("deny", "allow") if denies_by_default else ("allow", "deny")
    for_all = {
        name: x.cause for name in (winning, losing) for x in lines.get(name, []) if "all" in x.words
    }
    if winning in for_all or losing not in lines:
        return for_all.get("deny", order and order.cause) if denies_by_default else None
    if winning in lines or losing not in for_all:  # The answer depends on the visitor's address.
        raise UnknownAnswerError(CONDITIONAL, (lines.get(winning) or lines[losing])[0].cause)
    return for_all.get("deny")
