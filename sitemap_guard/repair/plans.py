"""The plan of one file's repair says what becomes of each of its values."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple

from .. import url
from ..engine.findings import FileFindings, StoredFinding
from ..rules.catalog import RULES
from ..rules.pages import MISSING, NOT_CANONICAL, REDIRECT
from ..rules.site import OUT_OF_SCOPE
from ..rules.url_origins import NOT_ABSOLUTE
from ..rules.url_spelling import MIRROR_MISMATCH, TRAILING_SLASH, UNENCODED, UNICODE_HOST
from ..scratch import Scratch, SpillFile, in_order
from ..sites.sitemap import Sitemap
from ..xml.document import open_document
from ..xml.values import NO_EDIT, OFFSET
from .entry_text import EntryText
from .splicing import Edit, Segment, segments

# These suggest a URL with its slash corrected too. That part is left to `trailing-slash`, so that
# they can still be repaired where the slash has to stay.
_RESPELLING_RULES = (MIRROR_MISMATCH.id, UNENCODED.id, UNICODE_HOST.id)
# Of several repairs for one text, the lowest rank is applied. Its result includes the others.
_RANKS = {REDIRECT.id: 1, TRAILING_SLASH.id: 2, MIRROR_MISMATCH.id: 3}
_SYNC_RANK, _LINK_RANK, _OTHER_RANK = -1, 0, 4
# `--fix` has no repair for these, but `--sync` writes another URL.
_REPLACING_RULES = (MISSING.id, NOT_CANONICAL.id, NOT_ABSOLUTE.id, OUT_OF_SCOPE.id)

# One repair of a value: its place and part, whether a draft showed it, rank, old, new and rule.
_Step = tuple[int, str, bool, int, str, str, str]
NewValue = tuple[int, str, str, str, str]  # what `--sync` writes: place, part, old, new and rule
EntryEdit = tuple[int, str, str]  # the offset, the text that is removed, and the text that is added
RepairId = tuple[str, int, str]  # one repair: the name of its file, its place and its rule


class Link(NamedTuple):
    """An alternate, or a repeated entry, that has to change because its page moves."""

    place: int
    part: str
    old: str
    new: str
    entry: int  # the place of the entry that it is in
    cause: RepairId  # Without that repair, the link stays as it is.


class Plan(NamedTuple):
    """The repair of one file. Until it has `entry_edits`, places hold in its drafts too."""

    sitemap: Sitemap
    scratch: Scratch
    findings: Sequence[FileFindings]  # in the file as it is
    later_findings: Sequence[FileFindings] = ()  # in its drafts, on values that were repaired
    left: Container[tuple[int, str]] = ()  # the place and rule of each repair that is left out
    link_blocks: SpillFile | None = None
    # The rest is for `--sync`.
    new_values: Iterable[NewValue] = ()  # These go before the findings' repairs.
    new_dates: Iterable[NewValue] = ()  # These go after them.
    entry_edits: Iterable[EntryEdit] = ()
    growth: int = 0  # the number of entries that it adds, less those that it drops

    def repairs(self, findings: Iterable[FileFindings]) -> Iterator[StoredFinding]:
        for each in chain.from_iterable(findings):
            is_left = each.part != OFFSET and (each.edit_place, each.rule) in self.left
            if each.repairable and not is_left:
                yield each

    def links(self) -> Iterator[Link]:
        return map(Link._make, chain.from_iterable(self.link_blocks or ()))

    def has_work(self) -> bool:
        has_edits = self.link_blocks or self.new_values or self.new_dates or self.entry_edits
        return bool(has_edits) or any(self.repairs(self.findings))

    def has_moving_rules(self) -> bool:
        findings = (*self.findings, *self.later_findings)
        return bool(self.new_values) or any(moving(each.repairable) for each in findings)

    def has_repairs_of(self, rule: str) -> bool:
        return any(rule in each.repairable for each in (*self.findings, *self.later_findings))

    def edits(self) -> Iterator[Edit]:
        """Yield one edit for each value that changes, from its text now to its text at the end."""
        for _, steps in groupby(in_order(self._steps(), self.scratch), key=itemgetter(0, 1)):
            if edit := _combined(list(steps)):
                yield edit

    def moves(self) -> Iterator[Edit]:
        """Yield the edits that make an entry's URL another one, with only the rules that do so."""
        for edit in self.edits() if self.has_moving_rules() else ():
            if not edit.part and (rules := moving(edit.rules)):
                yield edit._replace(rules=rules)

    def segments(self, skipped: set[int]) -> Iterator[Segment]:
        rows = (
            (each.edit_place, OFFSET, each.old, each.suggestion, ())
            for each in self.repairs(self.findings)
            if each.part == OFFSET and each.edit_place != NO_EDIT
        )
        of_entries = ((offset, OFFSET, old, new, ()) for offset, old, new in self.entry_edits)
        in_text = map(Edit._make, in_order(chain(rows, of_entries), self.scratch))
        document = open_document(self.sitemap.source)
        pieces = EntryText(document).pieces() if self.entry_edits else document.pieces()
        return segments(pieces, in_text, self.edits(), skipped)

    def _steps(self) -> Iterator[_Step]:
        has_slash_style = self.sitemap.settings.trailing_slash != "consistent"
        for is_later, findings in ((False, self.findings), (True, self.later_findings)):
            for each in self.repairs(findings):
                if each.part == OFFSET:
                    continue
                new, rank = each.suggestion, _RANKS.get(each.rule, _OTHER_RANK)
                if has_slash_style and each.rule in _RESPELLING_RULES:
                    new = _with_slash_of(each.old, new)
                yield each.edit_place, each.part, is_later, rank, each.old, new, each.rule
        for rank, values in ((_SYNC_RANK, self.new_values), (_OTHER_RANK + 1, self.new_dates)):
            for place, part, old, new, rule in values:
                if (place, rule) not in self.left:
                    yield place, part, False, rank, old, new, rule
        for link in self.links():
            rule = "" if link.part else REDIRECT.id
            yield link.place, link.part, False, _LINK_RANK, link.old, link.new, rule


def moving(rules: Iterable[str]) -> tuple[str, ...]:
    """Keep the rules whose repair makes an entry's URL another URL."""
    return tuple(rule for rule in rules if rule and (RULES[rule].moves or rule in _REPLACING_RULES))


def _combined(steps: list[_Step]) -> Edit | None:
    """Apply a value's repairs one after another, until none fits or one would undo another."""
    place, part, is_later, _, original, text, rule = steps[0]
    if is_later:  # The repair that led to this one has been left out since.
        return None
    if len(steps) == 1:
        return Edit(place, part, original, text, (rule,))
    best = {old: (new, rule) for *_, old, new, rule in reversed(steps)}
    rule_by_text = {original: "", text: rule}
    while text in best and best[text][0] not in rule_by_text:
        text, rule = best[text]
        rule_by_text[text] = rule
    return Edit(place, part, original, text, tuple(rule_by_text.values())[1:])


def _with_slash_of(old: str, new: str) -> str:
    path = url.path_of(old)
    slashes = path[len(path.rstrip("/")) :]
    return url.with_path(new, url.path_of(new).rstrip("/") + slashes)
