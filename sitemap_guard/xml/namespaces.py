"""Which of our elements a tag is meant to be, even when its namespace is wrong or missing."""

import re

from .entries import Declaration
from .mending import UNDECLARED
from .schema import ELEMENTS, NAMESPACES, extension_of

_EXTENSION_BY_NAMESPACE = {namespace: prefix for prefix, namespace in NAMESPACES.items()}
_NEAR_MISS = (
    r"(?i)\s*(?:https?:/+)?(?:www\.)?(?:(?:google\.com|sitemaps?\.org)/schemas/sitemap"
    r"(?:-(image|video|news))?(?:/[\d.]*)?|w3\.org/(?:1999|TR)/(xhtml)\d*)/?\s*"
)
_MEANT = {"": [""]} | {
    name: [prefix]
    for prefix, namespace in NAMESPACES.items()
    for name in (namespace, UNDECLARED + prefix)
}


def split_tag(tag: str) -> tuple[str, str]:
    namespace, _, local = tag.rpartition("}")
    return namespace[1:], local


class Namespaces:
    """The namespaces of one file. The protocol itself counts as the extension named ""."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.declared: set[str] = set()  # extensions
        self.used = {(root, "")}  # each namespace with the extension whose elements it has held
        # This maps a namespace to its extensions. By mistake, two prefixes can share a namespace.
        self._meant = _MEANT | {root: [""]}

    @property
    def are_usual(self) -> bool:
        return self.root == NAMESPACES[""] and self._meant == _MEANT

    def name(self, tag: str, parent: str) -> str | None:
        """Give a tag's name in `schema`, such as `image:loc`, or None if it is foreign."""
        namespace, local = split_tag(tag)
        names = [f"{each}:{local}".lstrip(":") for each in self._meant.get(namespace, ())]
        if not names:
            return None
        name = max(
            names, key=lambda each: (each in ELEMENTS, extension_of(each) == extension_of(parent))
        )
        if extension_of(name) == "xhtml" and local.lower() != "link":
            return None
        if namespace or name in ELEMENTS:  # an unknown name is not known to be meant as ours
            self.used.add((namespace, extension_of(name)))
        return name

    def learn(self, declarations: list[Declaration]) -> bool:
        """Take in declarations. True if that changes what some tag means."""
        changed = False
        for prefix, namespace in {(each.prefix, each.namespace) for each in declarations}:
            if (meant := self.meant_as(prefix, namespace)) is not None:
                self.declared.add(meant)
                if meant not in (known := self._meant.get(namespace, [])):
                    self._meant[namespace] = [*known, meant]
                    changed = True
        return changed

    def meant_as(self, prefix: str, namespace: str) -> str | None:
        """Give the extension that a declaration is meant for, or None if it is foreign."""
        if prefix and prefix in NAMESPACES:
            return prefix
        if namespace in (self.root, ""):
            return ""
        if namespace in _EXTENSION_BY_NAMESPACE:
            return _EXTENSION_BY_NAMESPACE[namespace]
        near = re.fullmatch(_NEAR_MISS, namespace) if prefix != "xsi" else None
        return (near[1] or near[2] or "").lower() if near else None
