"""Every rule, by its chapter and by its id."""

from . import urls

CHAPTERS = {
    "URLs": urls.RULES,
}
RULES = {rule.id: rule for rules in CHAPTERS.values() for rule in rules}
