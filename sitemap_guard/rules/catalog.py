"""Every rule, by its chapter and by its id."""

from . import extensions, file_and_xml, language_versions, pages, site, structure, urls, values

CHAPTERS = {
    "File and XML": file_and_xml.RULES,
    "Structure": structure.RULES,
    "URLs": urls.RULES,
    "Values": values.RULES,
    "Extensions": extensions.RULES,
    "Language versions": language_versions.RULES,
    "Pages": pages.RULES,
    "The site": site.RULES,
}
RULES = {rule.id: rule for rules in CHAPTERS.values() for rule in rules}
