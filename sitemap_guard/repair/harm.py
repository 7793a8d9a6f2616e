"""Find what a repair would add to a site's findings, and which edits are to blame."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .. import url
from ..engine.findings import FileFindings, by_file
from ..model.finding import StoredFinding
from ..model.values import OFFSET
from .plans import Plan


class Harm(NamedTuple):
    file: str
    finding: StoredFinding


def added(before: Iterable[FileFindings], after: Iterable[FileFindings]) -> Iterator[Harm]:
    """A repair adds and removes no element, so an ordinal names the same one in both states."""
    earlier = by_file(before)
    for file, parts in by_file(after).items():
        rules = {rule for part in parts for rule in part.counts}
        known = Counter(
            _identity(each) for part in earlier.get(file, ()) for each in part if each.rule in rules
        )
        for each in (each for part in parts for each in part):
            known[_identity(each)] -= 1
            if known[_identity(each)] < 0:
                yield Harm(file, each)


def _identity(finding: StoredFinding) -> int:
    return hash((finding.rule, None if finding.part == OFFSET else finding.place))


def to_blame(harms: Iterable[Harm], plans: dict[str, Plan]) -> dict[str, dict[int, str]]:
    """For each file, the elements that had better stay, with the rule that they would break.

    That is the element that gets the finding. If the repair leaves that one alone, it is any URL
    that moves from or to the finding's own.
    """
    blamed: dict[str, dict[int, str]] = {file: {} for file in plans}
    edited: dict[str, set[int]] = {}
    urls: dict[str, str] = {}
    for file, finding in harms:
        if file in plans and file not in edited:
            edited[file] = {each.edit_place for each in plans[file].repairs()}
        if finding.part != OFFSET and finding.place in edited.get(file, ()):
            blamed[file][finding.place] = finding.rule
        else:
            urls |= {_stem(each): finding.rule for each in (finding.url, finding.found) if each}
    for file, plan in plans.items():
        for move in plan.moves():
            if rule := urls.get(_stem(move.old)) or urls.get(_stem(move.suggestion)):
                blamed[file][move.edit_place] = rule
    return {file: places for file, places in blamed.items() if places}


def _stem(address: str) -> str:
    return url.bare(url.comparable(address)).rstrip("/")
