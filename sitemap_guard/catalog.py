"""Every rule, gathered from the modules that declare them."""

from types import ModuleType

from .checking.rules import (
    characters,
    document,
    extensions,
    hreflang,
    layout,
    listing,
    media,
    namespaces,
    origins,
    respelling,
    structure,
    urls,
    values,
)
from .checking.rules.rule import Rule
from .site import change, crawling, duplicates, indexes, pages, scope, slashes, versions

_CHAPTERS: dict[str, tuple[ModuleType, ...]] = {
    "File and XML": (document, characters),
    "Structure": (namespaces, structure, layout),
    "URLs": (origins, respelling, urls, listing, slashes),
    "Values": (values,),
    "Extensions": (extensions, media),
    "Language versions": (hreflang, versions),
    "Pages": (pages,),
    "The site": (scope, indexes, duplicates, crawling, change),
}

RULES: dict[str, Rule] = {}
CHAPTER_OF: dict[str, str] = {}
for _chapter, _modules in _CHAPTERS.items():
    for _value in (value for module in _modules for value in vars(module).values()):
        if isinstance(_value, Rule):
            RULES.setdefault(_value.id, _value)
            CHAPTER_OF.setdefault(_value.id, _chapter)
