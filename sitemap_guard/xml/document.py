"""Open a file and tell from its beginning what it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .. import limits
from .pieces import START_TAG, WHITE_SPACE, Lines, Piece, cut
from .source import FIRST_READ, Source
from .text import LABEL, Text, by_label

SITEMAP_ROOTS = ("urlset", "sitemapindex")
FEED_ROOTS = ("rss", "feed", "RDF")
_SITEMAP_ROOT = re.compile(r"<(?:[\w.-]{1,40}:)?(?:urlset|sitemapindex)(?=[\s>/])")
_TAG = re.compile(
    r"""<(?:[\w.-]+:)?([\w.-]+)(?:\s+[^\s<>="']+\s*=\s*(?:"[^"<]*"|'[^'<]*'))*\s*/?>"""
)
_DECLARATION = re.compile(r"<\?xml[ \t\r\n]")
_CONTROL_BLOCK = (
    r"\{%[-+~]?\s*(?:for|if|unless|set|assign|capture|block|extends|include|load|macro|spaceless)\b"
    r"|\{\{[-~]?\s*(?:(?:range|if|with|define|printf|partial|for)\s|#\s*\w|\$\w+\s*:=)"
    r"|<\?(?:php|=)|<%(?![0-9A-Fa-f]{2})|<#\w|[@#]foreach ?\(|\sth:each="
)
# Comments, CDATA, titles and absolute URLs.
_CONTENT = (
    r"(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|:(?:title|description|caption|tag)>[^<]*"
    r"""|(?<=loc>)\s*https?://.*?(?=</|\Z)|(?<=href=")https?://[^"]*|(?:^|\n)https?://[^\n]*"""
)
_ENTRY = r"(?s)<(?:url|sitemap)>.*?(?:</(?:url|sitemap)>|\Z)"
# What a failed script or a storage service writes in a sitemap's place: HTML, or an error record.
_ERROR_ROOT = (
    r"(?i)html|head|body|title|meta|script|style|center|table|font|div|span|pre|strong|h[1-6r]"
    r"|br?|p|.*(?:error|exception|fault|response|result)s?(?:message)?|envelope|hash|problem"
)
_ERROR_TEXT = r"(?i)\A\s*(?:(?:php )?(?:fatal error|warning|notice):|(?:error:? )?[45]\d\d\b)"
_URL_LINE = r"(?i)https?:|/\S*$|[\w.-]+\.\w+/\S*$"
_NEXT_PAYLOAD = r'[0-9a-f]+:(?:"\$|I\[|HL\[|\[|\{)'  # Next.js exports one beside the page /sitemap


class Document(NamedTuple):
    text: Text
    head: str  # at least up to the root's start tag, if it comes within the limit
    xml_start: int  # the length of any stray text before the XML

    @property
    def is_text(self) -> bool:
        start = self.head.lstrip(WHITE_SPACE + "\ufeff")
        name = self.text.source.file_name.removesuffix(".gz")
        if name.endswith(".txt"):
            return not start.startswith("<")
        return not name.endswith(".xml") and start.startswith(("http://", "https://"))

    @property
    def has_declaration(self) -> bool:
        return bool(_DECLARATION.match(self.head, self.xml_start))

    @property
    def label(self) -> re.Match[str] | None:
        return LABEL.match(self.head, self.xml_start)

    def markup(self) -> str:
        """Give the head from its first tag or text on, with comments and the like blanked out."""
        return Piece.blanked(self.head[self.xml_start :]).lstrip(WHITE_SPACE)

    def is_blank(self) -> bool:
        chunks = self.text.chunks() if not self.head.strip(WHITE_SPACE) else [self.head]
        return not any(chunk.strip(WHITE_SPACE) for chunk in chunks)

    def is_html(self) -> bool:
        start = self.markup()[:20].lower()
        return start.startswith(("<!doctype html", "<html>", "<html ", "<html\n", "<html\r"))

    def root(self) -> str | None:
        """Give the root's name without its prefix, if its start tag is well-formed."""
        tag = self._root_tag()
        return tag[1] if tag else None

    def _root_tag(self) -> re.Match[str] | None:
        markup = self.markup()
        start = START_TAG.search(markup)
        return _TAG.match(markup, start.start()) if start and markup.startswith("<") else None

    def is_template(self) -> bool:
        """Whether its first 64 KiB hold front matter, or control blocks that make the entries.

        A block inside a few entries, or inside a URL, has leaked from the site's content.
        """
        start = "".join(self.text.beginning(64 * limits.KIB))[: 64 * limits.KIB]
        if start.startswith(("---\n", "---\r", "+++\n", "+++\r")):
            return True
        if not any(sign in start for sign in ("{", "<%", "<#", "<?php", "<?=", "foreach", "th:")):
            return False
        code = re.sub(_CONTENT, "", start)
        if re.search(_CONTROL_BLOCK, re.sub(_ENTRY, "", code)):
            return True
        have_blocks = [bool(re.search(_CONTROL_BLOCK, each)) for each in re.findall(_ENTRY, code)]
        return 2 * sum(have_blocks) > len(have_blocks)

    def is_foreign(self) -> bool:
        """Whether this is another product's XML that only happens to have a sitemap's name."""
        tag = self._root_tag()
        if tag is None or self.text.source.name.rpartition("/")[2] == "sitemap.xml":
            return False
        is_ours = tag[1].lower() in (*SITEMAP_ROOTS, "rss", "feed", "rdf") or "<loc>" in self.head
        in_our_namespace = re.search(r"(?:sitemaps\.org|google\.com)/schemas/sitemap", tag[0])
        is_error = re.fullmatch(_ERROR_ROOT, tag[1]) or self.is_html()
        return not (is_ours or in_our_namespace or is_error)

    def is_prose(self) -> bool:
        """Whether this is a text file that has "sitemap" in its name, but is no list of URLs."""
        if not self.is_text or re.search(_ERROR_TEXT, self.head[:200]):
            return False
        if self.text.source.file_name.removesuffix(".gz") == "sitemap.txt":
            return bool(re.match(_NEXT_PAYLOAD, self.head))
        lines = [line.strip() for line in self.head.splitlines() if line.strip()]
        return 2 * sum(bool(re.match(_URL_LINE, line)) for line in lines) < len(lines)

    def pieces(self) -> Iterator[Piece]:
        if self.is_text:
            return cut(self.text.chunks(), Lines)
        return cut(self.text.chunks(), Piece, self.xml_start)


def open_document(source: Source) -> Document:
    document = _opened(Text(source))
    if label := document.label:
        text = by_label(document.text, label[1])
        if text is not document.text:
            return _opened(text)
    return document


def _opened(text: Text) -> Document:
    head = _head(text)
    return Document(text, head, _xml_start(head))


def _head(text: Text) -> str:
    chunks: list[str] = []
    for chunk in text.beginning(
        limits.KIB if ".txt" in text.source.file_name else limits.ENTRY_BYTES
    ):
        chunks.append(chunk)
        if text.bytes_read < FIRST_READ:
            continue  # to the end of a small file, so that `text` keeps it
        latest = "".join(chunks[-2:])
        if (root := _SITEMAP_ROOT.search(latest)) and latest.find(">", root.end()) >= 0:
            break
    return "".join(chunks)


def _xml_start(head: str) -> int:
    if _DECLARATION.match(head):
        return 0
    root = _SITEMAP_ROOT.search(head)
    before = head[: root.start()] if root else head
    declaration = _DECLARATION.search(before)
    if declaration:
        text = before[: declaration.start()]
        in_comment = text.rfind("<!--") > text.rfind("-->")
        if not in_comment and (root or not START_TAG.search(Piece.blanked(text))):
            return len(text)
    # Without a declaration, only plain text or a PHP notice counts as standing before the XML.
    start = Piece.blanked(before).lstrip(WHITE_SPACE)
    return len(before) if root and start and (start[0] != "<" or start.startswith("<br")) else 0
