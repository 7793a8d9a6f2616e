"""The rules on a file as a whole: its size, packing, encoding, beginning and root."""

import re
from collections.abc import Iterator

from ... import limits
from ...reading.document import FEED_ROOTS, Document
from ...reading.pieces import WHITE_SPACE
from ...reading.source import (
    BrokenGzipError,
    DoctypeError,
    LimitError,
    MalformedXmlError,
    Source,
    StopError,
)
from .rule import ERROR, OFFSET, PROTOCOL, WARNING, XML, YANDEX, Column, Example, Fault, Rule
from .schema import NAMESPACES

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_TEA = "https://example.uz/tea/"
_BODY = f'<urlset xmlns="{NAMESPACES[""]}">\n<url><loc>{_TEA}</loc></url>\n</urlset>'
_WHOLE = f"{DECLARATION}\n{_BODY}"


def _exactly(content: str, name: str = "sitemap.xml") -> Example:
    return Example("", ((name, f"[exactly] {content}"),))


EMPTY = Rule(
    "file-empty",
    ERROR,
    "The file is empty",
    "The generator failed, or its output went somewhere else.",
    PROTOCOL,
    bad=_exactly(""),
    good=_TEA,
)
TOO_LARGE = Rule(
    "file-too-large",
    ERROR,
    "The file is over 50 MB, unpacked",
    "The limit is 52,428,800 bytes, and gzip does not raise it. Split the file and add an index.",
    PROTOCOL,
    bad=f"[1,000 times] <url><loc>{_TEA}[n]/</loc></url>[53,000 spaces]",
    good=f"[1,000 times] <url><loc>{_TEA}[n]/</loc></url>",
)
GZIP_BROKEN = Rule(
    "gzip-broken",
    ERROR,
    "The gzip data is cut short or corrupt",
    "The file was not written to its end, or was copied as text.",
    "https://www.rfc-editor.org/rfc/rfc1952",
    bad=Example("", (("sitemap.xml.gz", f"[packed, cut short] {_TEA}"),)),
    good=Example("", (("sitemap.xml.gz", f"[packed] {_TEA}"),)),
    stops=True,
)
GZIP_NAME = Rule(
    "gzip-name",
    WARNING,
    "A `.gz` file is not gzip, or a gzip file is not named `.gz`",
    "Servers choose the content type by the name.",
    PROTOCOL,
    bad=Example("", (("sitemap.xml.gz", _TEA),)),
    good=Example("", (("sitemap.xml.gz", f"[packed] {_TEA}"),)),
)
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
)
DECLARATION_MISSING = Rule(
    "xml-declaration-missing",
    ERROR,
    "The XML declaration is missing",
    "A sitemap starts with a declaration that names its encoding.",
    PROTOCOL,
    bad=_exactly(_BODY),
    good=_WHOLE,
    repairs=True,
)
LEADING_TEXT = Rule(
    "xml-leading-text",
    ERROR,
    "Something stands before the XML declaration",
    "Even one blank line there makes the file ill-formed. `--fix` removes only white space and "
    "extra byte-order marks.",
    XML,
    bad=_exactly(f"[blank line]\n{_WHOLE}"),
    good=_WHOLE,
    help="Look for a blank line at the top of the template, or output from a plugin.",
    repairs=True,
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
)
SYNTAX = Rule(
    "xml-syntax",
    ERROR,
    "The XML is not well-formed",
    "A crawler stops at the same place, and may drop the whole file.",
    XML,
    bad=f"<url><loc>{_TEA}</url>",
    good=f"<url><loc>{_TEA}</loc></url>",
    stops=True,
)
INPUT_LIMIT = Rule(
    "input-limit",
    ERROR,
    "The file is past a limit of the checker",
    "No sound sitemap comes near these limits; `docs/limits.md` lists them.",
    PROTOCOL,
    bad=f"<url><loc>{_TEA}</loc>\n[40 times] <a>\n[40 times] </a>\n</url>",
    good=_TEA,
    stops=True,
)
ROOT_ELEMENT = Rule(
    "root-element",
    ERROR,
    "The root is not `urlset` or `sitemapindex`",
    "It is not a sitemap. Often it is an HTML error page that was saved or served in its place.",
    PROTOCOL,
    bad=_exactly("<!doctype html>\n<html><title>Not found</title></html>"),
    good=_WHOLE,
)
ROOT_FEED = Rule(
    "root-feed",
    WARNING,
    "The file is an RSS or Atom feed",
    "Google reads a feed as a sitemap, but Yandex does not. Its entries are not checked.",
    YANDEX,
    bad=f'{DECLARATION}\n<rss version="2.0"><channel/></rss>',
    good=_WHOLE,
)
_STOPS: dict[type, Rule] = {
    BrokenGzipError: GZIP_BROKEN,
    DoctypeError: DOCTYPE,
    MalformedXmlError: SYNTAX,
    LimitError: INPUT_LIMIT,
}


def stop_fault(stop: StopError) -> Fault:
    verdict = _STOPS[type(stop)].says(stop.message)
    return verdict.at_offset(stop.offset) if stop.element is None else verdict.at(stop.element)


def not_a_sitemap(document: Document, root: str | None) -> Fault:
    if root in FEED_ROOTS:
        return ROOT_FEED.says("This is a feed: Google reads it as a sitemap, Yandex does not").at(0)
    if root is None or root.lower() == "html":
        return ROOT_ELEMENT.says("This is an HTML page, not a sitemap").at(0)
    right = "sitemapindex" if "index" in root.lower() or "<sitemap>" in document.head else "urlset"
    return ROOT_ELEMENT.says("The root element must be urlset or sitemapindex", suggest=right).at(
        0, root
    )


def check_bytes(source: Source, size: int) -> Iterator[Fault]:
    if size > limits.SITEMAP_BYTES:
        amount = (
            f"over {size // limits.MIB:,} MiB" if size > limits.STREAM_BYTES else f"{size:,} bytes"
        )
        yield TOO_LARGE.says(
            f"File is {amount}; split it into files of at most 52,428,800 bytes"
        ).on_file()
    named_gz = source.file_name.endswith(".gz")
    if source.is_packed():
        if not named_gz and source.name != "<stdin>":
            yield GZIP_NAME.says(
                "File is packed with gzip, but its name does not end in .gz"
            ).on_file()
    elif named_gz and not source.unpacked_in_transit:
        yield GZIP_NAME.says("File is named .gz, but is not packed with gzip").on_file()


def check_encoding(document: Document) -> Iterator[Fault]:
    """The label or the mark. Invalid bytes are found as the file is read."""
    label, codec = document.label, document.text.codec
    if codec.startswith(("utf-16", "utf-32")):
        message = f"File is saved as {codec[:6].upper()}; save it as UTF-8"
    elif label and label[1].lower() != "utf-8":
        message = f"File declares the encoding {label[1]}; a sitemap must be UTF-8"
    else:
        return
    relabel = label and label[1].lower() != "utf-8"
    edited = (
        Column([label.start(1)], [label[1]], OFFSET) if label and relabel else Column(part=OFFSET)
    )
    yield ENCODING.says(message, repair="UTF-8").on_file()._replace(edited=edited)


def check_beginning(document: Document) -> Iterator[Fault]:
    lead = document.head[: document.lead]
    is_blank = not lead.strip(WHITE_SPACE + "\ufeff")
    if lead:
        blank = "A second byte-order mark" if "\ufeff" in lead else "White space"
        what = blank if is_blank else "Front matter" if lead.startswith(("---", "+++")) else "Text"
        message = f"{what} stands before the start of the XML"
        yield LEADING_TEXT.says(message, repair="" if is_blank else None).at_offset(0, lead)
    if not document.has_declaration and document.markup().startswith("<"):
        line_end = re.search(r"\r\n|\r|\n", document.head)
        repair = DECLARATION + (line_end[0] if line_end else "\n") if is_blank else None
        message = "File must start with an XML declaration"
        yield DECLARATION_MISSING.says(message, suggest=DECLARATION, repair=repair).on_file()
