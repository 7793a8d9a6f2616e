"""Every rule, by its chapter and by its id. Rules run in this order."""

from types import ModuleType

from . import (
    completeness,
    extensions,
    file_and_xml,
    language_versions,
    pages,
    site,
    structure,
    url_lists,
    url_not_pages,
    url_origins,
    url_spelling,
    url_templates,
    urls,
    values,
)
from .rule import Rule


def _rules_in(*modules: ModuleType) -> list[Rule]:
    return [each for module in modules for each in vars(module).values() if isinstance(each, Rule)]


CHAPTERS = {
    "File and XML": _rules_in(file_and_xml),
    "Structure": _rules_in(structure),
    "URLs": _rules_in(url_templates, url_origins, url_spelling, urls, url_not_pages, url_lists),
    "Values": _rules_in(values),
    "Extensions": _rules_in(extensions),
    "Language versions": _rules_in(language_versions),
    "Pages": _rules_in(pages),
    "Missing pages and stale dates": _rules_in(completeness),
    "The site": _rules_in(site),
}
RULES = {rule.id: rule for rules in CHAPTERS.values() for rule in rules}
