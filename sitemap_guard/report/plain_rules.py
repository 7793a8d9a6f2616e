"""Each rule in words for somebody who does not program, and the order in which to mend them."""

import os
from functools import cache
from typing import NamedTuple

from ..rules.catalog import RULES
from ..rules.pages import MISSING
from ..rules.rule import ERROR
from ..rules.site import CHILD_MISSING
from ..sentences import say

IMPACTS = ("file", "pages", "detail")  # what a site can lose, the worst first
# The findings of these rules are about pages that have no entry.
NOT_LISTED = ("page-removed", "page-unlisted", "linked-page-unlisted")


class PlainRule(NamedTuple):
    """The head of plain_rules.toml explains these fields."""

    impact: str
    title: str
    why: str
    action: str
    sync: str = ""
    mild: bool = False


@cache
def in_english() -> dict[str, PlainRule]:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), "plain_rules.toml"), "rb") as file:
        return {rule: PlainRule(**fields) for rule, fields in tomllib.load(file).items()}


def plain_rule(rule: str) -> PlainRule:
    texts = in_english()[rule]
    return texts._replace(title=say(texts.title), why=say(texts.why), action=say(texts.action))


def rule_in_effect(rule: str, is_in_index: bool) -> str:
    """Name the rule whose words fit a finding. A page that an index lists is a whole sitemap."""
    return CHILD_MISSING.id if is_in_index and rule == MISSING.id else rule


def can_lose_entry(rule: str) -> bool:
    return in_english()[rule].impact == "pages" and rule not in NOT_LISTED


def urgency(rule: str, level: str) -> tuple[int, bool, bool, bool]:
    """Give a sort key: by impact, then errors, and among those what stops the reading of a file."""
    texts = in_english()[rule]
    return IMPACTS.index(texts.impact), level != ERROR, not RULES[rule].stops, texts.mild
