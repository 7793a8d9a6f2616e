"""The rules on characters and references that XML forbids. The reader finds them as it mends."""

from collections.abc import Iterator

from ...reading.mending import Flaw, FlawKind
from .batch import Batch
from .document import ENCODING
from .rule import ERROR, OFFSET, PROTOCOL, WARNING, XML, Column, Fault, Rule, Verdict

BARE_AMPERSAND = Rule(
    "xml-bare-ampersand",
    ERROR,
    "An `&` is not written as `&amp;`",
    "One bare ampersand makes the whole file ill-formed.",
    PROTOCOL,
    bad="https://example.uz/tea/?page=2&sort=price",
    good="https://example.uz/tea/?page=2&amp;sort=price",
    help="The template must XML-escape each value that it prints.",
    repairs=True,
)
ENTITY = Rule(
    "xml-entity",
    ERROR,
    "An HTML entity, or a reference to a character that XML forbids",
    "XML knows only `&amp;`, `&lt;`, `&gt;`, `&quot;` and `&apos;` by name.",
    XML,
    bad="https://example.uz/tea&sol;green/",
    good="https://example.uz/tea/green/",
    help="The template escapes for HTML where it should escape for XML.",
    repairs=True,
)
CONTROL_CHARACTER = Rule(
    "xml-control-character",
    ERROR,
    "A character that XML forbids",
    "It usually comes in with text pasted from a word processor, and makes the file ill-formed.",
    XML,
    bad="https://example.uz/tea[U+000B]/",
    good="https://example.uz/tea/",
)
APOSTROPHE = Rule(
    "xml-apostrophe",
    WARNING,
    "An apostrophe in a URL is not written as `&apos;`",
    "XML allows it, but the protocol asks for the entity. It is common in Uzbek slugs.",
    PROTOCOL,
    bad="https://example.uz/o'zbekiston/",
    good="https://example.uz/o&apos;zbekiston/",
    repairs=True,
)

_RULES = {
    FlawKind.INVALID_BYTES: ENCODING,
    FlawKind.CONTROL: CONTROL_CHARACTER,
    FlawKind.AMPERSAND: BARE_AMPERSAND,
    FlawKind.ENTITY: ENTITY,
    FlawKind.APOSTROPHE: APOSTROPHE,
}
_VERDICTS = {
    BARE_AMPERSAND.id: BARE_AMPERSAND.says("& must be written as &amp;", repair="&amp;"),
    APOSTROPHE.id: APOSTROPHE.says(
        "An apostrophe in a URL should be written as &apos;", repair="&apos;"
    ),
    CONTROL_CHARACTER.id: CONTROL_CHARACTER.says(
        lambda run: f"XML forbids the character U+{ord(run[0]):04X}"
    ),
}


def check(batch: Batch) -> Iterator[Fault]:
    groups: dict[tuple[str, str], list[Flaw]] = {}
    for flaw in batch.run.flaws:
        rule = _RULES[flaw.kind].id
        groups.setdefault((rule, "" if rule == ENCODING.id else flaw.new), []).append(flaw)
    for (rule, new), flaws in groups.items():
        if rule == ENCODING.id:
            if batch.file.once("invalid bytes") and batch.file.once(rule):
                message = "These bytes are not UTF-8; save the file as UTF-8"
                yield ENCODING.says(message).at_offset(flaws[0].offset)
            continue
        if rule == APOSTROPHE.id:
            urls = {
                place for name in ("loc", "image:loc", "xhtml:link") for place in batch.places(name)
            }
            flaws = [flaw for flaw in flaws if flaw.element - batch.run.first in urls]
        cells = Column([flaw.offset for flaw in flaws], [flaw.old for flaw in flaws], OFFSET)
        yield (_VERDICTS.get(rule) or _entity(new)).on(cells)


def _entity(replacement: str) -> Verdict:
    if replacement.startswith("&"):
        return ENTITY.says("XML does not know this HTML entity", repair=replacement)
    return ENTITY.says("This refers to a character that XML forbids")
