"""The rules on a file's bytes and its XML: size, packing, encoding, beginning and syntax."""

import os
import re

from .. import limits
from ..sentences import later, say
from ..sites.site import OtherFile, Project
from ..sites.sitemap import Contents, OpenSitemap
from ..xml.batch import Batch
from ..xml.mending import Patch, PatchKind
from ..xml.pieces import WHITE_SPACE
from ..xml.schema import NAMESPACES
from ..xml.source import (
    BrokenGzipError,
    DoctypeError,
    LimitError,
    MalformedXmlError,
    StopError,
    on_disk,
    same_as_gz,
)
from ..xml.syntax import CONFLICT_MARKER, MERGE_CONFLICT
from ..xml.values import NO_EDIT, OFFSET, Column, Value
from .rule import ERROR, PROTOCOL, TEA, WARNING, XML, Example, Rule
from .scopes import EachBatch, EachFile, Problem, Problems, WholeProject

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_BODY = f'<urlset xmlns="{NAMESPACES[""]}">\n<url><loc>{TEA}</loc></url>\n</urlset>'
_WHOLE = f"{DECLARATION}\n{_BODY}"


def _stopped_by(kind: type[StopError]) -> EachFile:
    """Make a check that reports the reader's message if it stopped with this kind of error."""

    def check(_file: OpenSitemap, contents: Contents) -> Problems:
        if isinstance(stop := contents.stop, kind):
            at = Value(stop.offset, part=OFFSET) if stop.element is None else Value(stop.element)
            yield Problem(stop.message, at=at)

    return EachFile(check)


def _empty(_file: OpenSitemap, contents: Contents) -> Problems:
    if contents.other_root == "":
        yield Problem(say("The file is empty"))


EMPTY = Rule(
    "file-empty",
    ERROR,
    "The file is empty",
    "The generator failed, or its output went somewhere else.",
    PROTOCOL,
    bad="[exactly] ",
    check=EachFile(_empty, of_others=True),
    loses_urls=True,
)


def _too_large(_file: OpenSitemap, contents: Contents) -> Problems:
    size = contents.size
    if size > limits.STREAM_BYTES:
        sentence = later(
            "File is over {size:,} MiB; split it into files of at most 52,428,800 bytes"
        )
        yield Problem(say(sentence, size=size // limits.MIB))
    elif size > limits.SITEMAP_BYTES:
        sentence = later("File is {size:,} bytes; split it into files of at most 52,428,800 bytes")
        yield Problem(say(sentence, size=size))


TOO_LARGE = Rule(
    "file-too-large",
    ERROR,
    "The file is over 50 MB, unpacked",
    "The limit is 52,428,800 bytes, and gzip does not raise it. Split the file and add an index.",
    PROTOCOL,
    bad=f"[1,000 times] <url><loc>{TEA}[n]/</loc></url>[53,000 spaces]",
    good=f"[1,000 times] <url><loc>{TEA}[n]/</loc></url>",
    check=EachFile(_too_large),
    loses_urls=True,
)

GZIP_BROKEN = Rule(
    "gzip-broken",
    ERROR,
    "The gzip data is cut short or corrupt",
    "The file was not written to its end, or was copied as text.",
    "https://www.rfc-editor.org/rfc/rfc1952",
    bad=Example("", (("sitemap.xml.gz", f"[packed, cut short] {TEA}"),)),
    good=Example("", (("sitemap.xml.gz", f"[packed] {TEA}"),)),
    stops=True,
    check=_stopped_by(BrokenGzipError),
)


def _gzip_name(file: OpenSitemap, _contents: Contents) -> Problems:
    source, is_named_gz = file.source, file.source.file_name.endswith(".gz")
    if source.is_packed():
        if not is_named_gz and source.name != "<stdin>":
            yield Problem(say("File is packed with gzip, but its name does not end in .gz"))
    elif is_named_gz and not source.unpacked_in_transit:
        yield Problem(say("File is named .gz, but is not packed with gzip"))


GZIP_NAME = Rule(
    "gzip-name",
    WARNING,
    "A `.gz` file is not gzip, or a gzip file is not named `.gz`",
    "Servers choose the content type by the name.",
    PROTOCOL,
    bad=Example("", (("sitemap.xml.gz", TEA),)),
    good=Example("", (("sitemap.xml.gz", f"[packed] {TEA}"),)),
    check=EachFile(_gzip_name),
)


def _stale_twins(project: Project) -> Problems:
    reported = {
        each.source.path: each for each in project.reported() if not each.source.is_temporary
    }
    for plain, sitemap in {path.removesuffix(".gz"): x for path, x in reported.items()}.items():
        path = plain + ".gz"
        if not (os.path.isfile(path) and os.path.isfile(plain)) or project.is_excluded(path):
            continue
        packed = reported.get(path)
        if (packed is None or packed.is_whole) and not same_as_gz(plain):
            message = say(
                "Its content differs from {name}: one of the two is stale",
                name=os.path.basename(plain),
            )
            yield Problem(message, file=packed or OtherFile(on_disk(path), sitemap.settings))


GZIP_TWIN = Rule(
    "gzip-twin",
    WARNING,
    "`x.xml.gz` differs from the `x.xml` beside it",
    "One of the two is stale, and a server may send either.",
    PROTOCOL,
    bad=Example(TEA, (("sitemap.xml.gz", "[packed] https://example.uz/old/"),)),
    good=Example(TEA, (("sitemap.xml.gz", f"[packed] {TEA}"),)),
    check=WholeProject(_stale_twins),
)


def _not_utf8(file: OpenSitemap, contents: Contents) -> Problems:
    label, codec = file.document.label, file.document.text.codec
    wrong_label = None
    if label and label[1].lower() != "utf-8":
        wrong_label = Value(label.start(1), label[1], OFFSET)
    if codec.startswith(("utf-16", "utf-32")):
        message = say("File is saved as {encoding}; save it as UTF-8", encoding=codec[:6].upper())
        yield Problem(message, repair="UTF-8", edit=wrong_label or Value(NO_EDIT, part=OFFSET))
    elif wrong_label:
        message = say(
            "File declares the encoding {encoding}; a sitemap must be UTF-8",
            encoding=wrong_label.text,
        )
        yield Problem(message, repair="UTF-8", edit=wrong_label)
    elif contents.first_invalid_byte is not None:
        at = Value(contents.first_invalid_byte, part=OFFSET)
        yield Problem(say("These bytes are not UTF-8; save the file as UTF-8"), at=at)


ENCODING = Rule(
    "encoding-not-utf8",
    ERROR,
    "The file is not UTF-8, or says that it is not",
    "The protocol allows UTF-8 alone. `--fix` converts UTF-16 and single-byte encodings, and only "
    "relabels a file whose bytes are UTF-8 already. It leaves a file with invalid bytes alone.",
    PROTOCOL,
    bad=_WHOLE.replace("UTF-8", "windows-1251"),
    good=_WHOLE,
    repairs=True,
    check=EachFile(_not_utf8),
)


def _is_blank(before: str) -> bool:
    return not before.strip(WHITE_SPACE + "\ufeff")


def _no_declaration(file: OpenSitemap, _contents: Contents) -> Problems:
    document = file.document
    if document.has_declaration or document.is_text or not document.markup().startswith("<"):
        return
    message = say("File must start with an XML declaration")
    if _is_blank(document.head[: document.xml_start]):
        line_end = re.search(r"\r\n|\r|\n", document.head)
        yield Problem(message, repair=DECLARATION + (line_end[0] if line_end else "\n"))
    else:
        yield Problem(message, suggest=DECLARATION)


DECLARATION_MISSING = Rule(
    "xml-declaration-missing",
    ERROR,
    "The XML declaration is missing",
    "A sitemap starts with a declaration that names its encoding.",
    PROTOCOL,
    bad=f"[exactly] {_BODY}",
    good=_WHOLE,
    repairs=True,
    check=EachFile(_no_declaration),
)


def _leading_text(file: OpenSitemap, _contents: Contents) -> Problems:
    before = file.document.head[: file.document.xml_start]
    if not before or file.document.is_text:
        return
    at = Value(0, before, OFFSET)
    if re.search(CONFLICT_MARKER, before):
        yield Problem(say(MERGE_CONFLICT), at=at)
    elif before.startswith(("---", "+++")):
        yield Problem(say("Front matter stands before the start of the XML"), at=at)
    elif not _is_blank(before):
        yield Problem(say("Text stands before the start of the XML"), at=at)
    elif "\ufeff" in before:
        message = say("A second byte-order mark stands before the start of the XML")
        yield Problem(message, repair="", at=at)
    else:
        yield Problem(say("White space stands before the start of the XML"), repair="", at=at)


LEADING_TEXT = Rule(
    "xml-leading-text",
    ERROR,
    "Something stands before the XML declaration",
    "Even one blank line there makes the file ill-formed. `--fix` removes only white space and "
    "extra byte-order marks.",
    XML,
    bad=f"[exactly] [blank line]\n{_WHOLE}",
    good=_WHOLE,
    help="Look for a blank line at the top of the template, or output from a plugin.",
    repairs=True,
    check=EachFile(_leading_text),
)


def _patches(batch: Batch, kind: PatchKind) -> list[Patch]:
    """List the places of one kind that the reader had to patch for the parser."""
    return [patch for patch in batch.parsed.patches if patch.kind is kind]


def _column(patches: list[Patch]) -> Column:
    return Column([patch.offset for patch in patches], [patch.old for patch in patches], OFFSET)


def _bare_ampersands(batch: Batch, _file: OpenSitemap) -> Problems:
    if patches := _patches(batch, PatchKind.AMPERSAND):
        yield Problem(say("& must be written as &amp;"), repair="&amp;", at=_column(patches))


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
    check=EachBatch(_bare_ampersands),
)


def _entities(batch: Batch, _file: OpenSitemap) -> Problems:
    if patches := _patches(batch, PatchKind.ENTITY):
        numeric = {patch.old: patch.new for patch in patches if patch.new.startswith("&")}
        known = _column(patches).where(numeric.__contains__)
        yield Problem(say("XML does not know this HTML entity"), repair=numeric.get, at=known)
        forbidden = _column(patches).without(known)
        yield Problem(say("This refers to a character that XML forbids"), at=forbidden)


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
    check=EachBatch(_entities),
)


def _control_characters(batch: Batch, _file: OpenSitemap) -> Problems:
    if patches := _patches(batch, PatchKind.CONTROL):
        yield Problem(
            lambda text: say("XML forbids the character U+{code:04X}", code=ord(text[0])),
            at=_column(patches),
        )


CONTROL_CHARACTER = Rule(
    "xml-control-character",
    ERROR,
    "A character that XML forbids",
    "It usually comes in with text pasted from a word processor, and makes the file ill-formed.",
    XML,
    bad="https://example.uz/tea[U+000B]/",
    check=EachBatch(_control_characters),
)


def _apostrophes(batch: Batch, _file: OpenSitemap) -> Problems:
    if patches := _patches(batch, PatchKind.APOSTROPHE):
        urls = {*batch.places("loc"), *batch.places("image:loc"), *batch.places("xhtml:link")}
        in_urls = _column([patch for patch in patches if patch.element in urls])
        message = say("An apostrophe in a URL should be written as &apos;")
        yield Problem(message, repair="&apos;", at=in_urls)


APOSTROPHE = Rule(
    "xml-apostrophe",
    WARNING,
    "An apostrophe in a URL is not written as `&apos;`",
    "XML allows it, but the protocol asks for the entity. It is common in Uzbek slugs.",
    PROTOCOL,
    bad="https://example.uz/o'zbekiston/",
    good="https://example.uz/o&apos;zbekiston/",
    repairs=True,
    check=EachBatch(_apostrophes),
)

DOCTYPE = Rule(
    "xml-doctype",
    ERROR,
    "The file has a DOCTYPE",
    "Sitemaps have none, and its entities can be an attack. Nothing in it is read.",
    PROTOCOL,
    bad=f"{DECLARATION}\n<!DOCTYPE urlset>\n{_BODY}",
    good=_WHOLE,
    stops=True,
    check=_stopped_by(DoctypeError),
)

SYNTAX = Rule(
    "xml-syntax",
    ERROR,
    "The XML is not well-formed",
    "A crawler stops at the same place, and may drop the whole file.",
    XML,
    bad=f"<url><loc>{TEA}</url>",
    good=f"<url><loc>{TEA}</loc></url>",
    stops=True,
    check=_stopped_by(MalformedXmlError),
)

INPUT_LIMIT = Rule(
    "input-limit",
    ERROR,
    "The file is past a limit of the checker",
    "No sound sitemap comes near these limits; `docs/limits.md` lists them.",
    PROTOCOL,
    bad=f"<url><loc>{TEA}</loc>\n[40 times] <a>\n[40 times] </a>\n</url>",
    stops=True,
    check=_stopped_by(LimitError),
)
