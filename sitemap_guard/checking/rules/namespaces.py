"""Which of our elements a tag is meant to be, even when its namespace is wrong or missing."""

import re
from collections.abc import Iterator

from ...reading.entries import Declaration, Parsed
from ...reading.mending import UNDECLARED
from .context import File
from .rule import ERROR, OFF, PROTOCOL, Column, Fault, Rule
from .schema import ELEMENTS, NAMESPACES, extension_of

_LINK = '<xhtml:link rel="alternate" hreflang="uz" href="https://example.uz/"/>'
_ENTRY = f"<url><loc>https://example.uz/</loc>{_LINK}</url>"
_XHTML = f'xmlns:xhtml="{NAMESPACES["xhtml"]}"'
_DECLARED = f'<urlset xmlns="{NAMESPACES[""]}" {_XHTML}>\n{_ENTRY}\n</urlset>'

WRONG = Rule(
    "namespace-wrong",
    ERROR,
    "The root or an extension has a missing or misspelled namespace",
    "A namespace is a name, not a link: with `https://` or a final slash it is another name, and "
    "crawlers pass over every element in it.",
    PROTOCOL,
    bad=_DECLARED.replace("http://www.sitemaps", "https://www.sitemaps"),
    good=_DECLARED,
    repairs=True,
)
NOT_DECLARED = Rule(
    "namespace-undeclared",
    ERROR,
    "A prefix is used but not declared",
    "An XML parser stops at a prefix that has no `xmlns` declaration.",
    "https://www.w3.org/TR/xml-names/",
    bad=_DECLARED.replace(" " + _XHTML, ""),
    good=_DECLARED,
    repairs=True,
)
NOT_ON_ROOT = Rule(
    "namespace-not-on-root",
    OFF,
    "An extension's namespace is declared below the root",
    "It is legal XML, but some checklists ask for every namespace on the root, and it saves bytes.",
    PROTOCOL,
    bad=_DECLARED.replace(" " + _XHTML, "").replace("<url>", f"<url {_XHTML}>"),
    good=_DECLARED,
)

_EXTENSION_BY_NAMESPACE = {namespace: prefix for prefix, namespace in NAMESPACES.items()}
_OTHER_WELL_KNOWN = {
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "mobile": "http://www.google.com/schemas/sitemap-mobile/1.0",
}
_NEAR_MISS = (
    r"(?i)\s*(?:https?:/+)?(?:www\.)?(?:(?:google\.com|sitemaps?\.org)/schemas/sitemap"
    r"(?:-(image|video|news))?(?:/[\d.]*)?|w3\.org/(?:1999|TR)/(xhtml)\d*)/?\s*"
)


def split_tag(tag: str) -> tuple[str, str]:
    namespace, _, local = tag.rpartition("}")
    return namespace[1:], local


class Namespaces:
    def __init__(self, root_tag: str) -> None:
        self._root = split_tag(root_tag)[0]
        # For each namespace, the extensions it is meant as. A slip can give one to two prefixes.
        self._meant = {namespace: [prefix] for prefix, namespace in NAMESPACES.items()}
        self._meant |= {UNDECLARED + prefix: [prefix] for prefix in NAMESPACES}
        self._meant |= {"": [""], self._root: [""]}
        self._used = {(self._root, "")}
        self._waiting: list[Declaration] = []  # wrong, but on the root and so far unused

    def name(self, tag: str, parent: str) -> str | None:
        """Our name for a tag, such as `image:loc`; None if it is somebody else's."""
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
            self._used.add((namespace, extension_of(name)))
        return name

    def learn(self, declarations: list[Declaration], file: File) -> bool:
        """Take in declarations. True if that changes what some tag means."""
        changed = False
        for prefix, namespace in {each[1:] for each in declarations}:
            if (meant := self._intent(prefix, namespace)) is not None:
                file.declared.add(meant)
                if meant not in (known := self._meant.setdefault(namespace, [])):
                    known.append(meant)
                    changed = True
        return changed

    def _intent(self, prefix: str, namespace: str) -> str | None:
        if prefix and prefix in NAMESPACES:
            return prefix
        if namespace in (self._root, ""):
            return ""
        if namespace in _EXTENSION_BY_NAMESPACE:
            return _EXTENSION_BY_NAMESPACE[namespace]
        near = re.fullmatch(_NEAR_MISS, namespace) if prefix != "xsi" else None
        return (near[1] or near[2] or "").lower() if near else None

    def check(self, run: Parsed, file: File) -> Iterator[Fault]:
        """Call this after the run's tags have been named. Its places count from `run.first`."""
        declarations, self._waiting = self._waiting + run.declarations, []
        is_first = file.once("root namespace") and not self._root.startswith(UNDECLARED)
        if is_first and (0, self._root) not in [(each[0], each[2]) for each in declarations]:
            declarations.insert(0, Declaration(0, "", self._root))
        if self._root and ("", "") in self._used and file.once("no namespace"):
            yield from self._unqualified(run, declarations)
        for each in declarations:
            meant, place = self._intent(each.prefix, each.namespace), each.element - run.first
            if meant is None:
                continue
            attribute = f"xmlns:{each.prefix}".rstrip(":")
            if meant and each.element:
                yield NOT_ON_ROOT.says(f"Declare {attribute} on the root element").at(place)
            if each.namespace == NAMESPACES[meant]:
                continue
            if (each.namespace, meant) in self._used:
                whose = f"the {meant} extension's" if meant else "the sitemap protocol's"
                problem = f"{attribute} is not" if each.namespace else "This element lacks"
                verdict = WRONG.says(f"{problem} {whose} namespace", repair=NAMESPACES[meant])
                yield verdict.at(place, each.namespace, attribute)
            elif not each.element:
                self._waiting.append(each)

    def _unqualified(self, run: Parsed, declarations: list[Declaration]) -> Iterator[Fault]:
        """The root has a prefix, and its children have neither that nor a default namespace."""
        if all(each.namespace for each in declarations):
            place = next(at for at, element in enumerate(run.elements) if "}" not in element.tag)
            message = "This element lacks the root's prefix, and so its namespace"
            yield WRONG.says(message, suggest=NAMESPACES[""]).at(place)


def check_undeclared(run: Parsed, file: File) -> Iterator[Fault]:
    """Find the stand-in namespaces that the reader gave to prefixes without one."""
    mark = "{" + UNDECLARED
    for place, element in [(-run.first, run.root), *enumerate(run.elements)]:
        for name in (element.tag, *element.keys()):
            if name.startswith(mark) and file.once(namespace := split_tag(name)[0]):
                prefix = namespace.removeprefix(UNDECLARED)
                is_root = name == run.root.tag
                right = NAMESPACES[""] if is_root else (NAMESPACES | _OTHER_WELL_KNOWN).get(prefix)
                message = (
                    f"The prefix {prefix}: is not declared; add xmlns:{prefix} to the root element"
                )
                on_root = Column([-run.first], [""], f"xmlns:{prefix}")
                yield Fault(
                    NOT_DECLARED.says(message, repair=right), Column([place], [""]), on_root
                )
