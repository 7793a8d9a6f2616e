"""Open a file and tell from its beginning what it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .. import limits
from .pieces import START_TAG, WHITE_SPACE, Lines, Piece, cut
from .source import Source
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
    r"|<\?(?:php|=)|<%|<#\w|[@#]foreach ?\(|\sth:each="
)
_PROSE = (
    r"(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|:(?:title|description|caption|tag)>[^<]*"
)


class Document(NamedTuple):
    text: Text
    head: str  # at least up to the root's start tag, if it comes within the limit
    lead: int  # the length of what stands, wrongly, before the XML begins

    @property
    def is_text(self) -> bool:
        start = self.head.lstrip(WHITE_SPACE + "\ufeff")
        name = self.text.source.file_name.removesuffix(".gz")
        if name.endswith(".txt"):
            return not start.startswith("<")
        return not name.endswith(".xml") and start.startswith(("http://", "https://"))

    @property
    def has_declaration(self) -> bool:
        return bool(_DECLARATION.match(self.head, self.lead))

    @property
    def label(self) -> re.Match[str] | None:
        return LABEL.match(self.head, self.lead)

    def markup(self) -> str:
        """The head from its first tag or text on, without comments and the like."""
        return Piece.blanked(self.head[self.lead :]).lstrip(WHITE_SPACE)

    def is_blank(self) -> bool:
        chunks = self.text.chunks() if not self.head.strip(WHITE_SPACE) else [self.head]
        return not any(chunk.strip(WHITE_SPACE) for chunk in chunks)

    def is_html(self) -> bool:
        start = self.markup()[:20].lower()
        return start.startswith(("<!doctype html", "<html>", "<html ", "<html\n", "<html\r"))

    def root(self) -> str | None:
        """The root's name without its prefix, if its start tag is sound."""
        tag = self._root_tag()
        return tag[1] if tag else None

    def _root_tag(self) -> re.Match[str] | None:
        markup = self.markup()
        start = START_TAG.search(markup)
        return _TAG.match(markup, start.start()) if start and markup.startswith("<") else None

    def is_template(self) -> bool:
        """Whether its first 64 KiB hold front matter, or a control block outside its prose."""
        start = "".join(self.text.beginning(64 * limits.KIB))[: 64 * limits.KIB]
        if start.startswith(("---\n", "---\r", "+++\n", "+++\r")):
            return True
        if not any(sign in start for sign in ("{", "<%", "<#", "<?php", "<?=", "foreach", "th:")):
            return False
        return bool(re.search(_CONTROL_BLOCK, re.sub(_PROSE, "", start)))

    def is_foreign(self) -> bool:
        """Whether this is another product's XML that only happens to have a sitemap's name."""
        tag = self._root_tag()
        if tag is None or self.text.source.name.rpartition("/")[2] == "sitemap.xml":
            return False
        ours = (*SITEMAP_ROOTS, "html", "rss", "feed", "rdf")
        in_our_namespace = re.search(r"(?:sitemaps\.org|google\.com)/schemas/sitemap", tag[0])
        return not (tag[1].lower() in ours or in_our_namespace or self.is_html())

    def pieces(self) -> Iterator[Piece]:
        if self.is_text:
            return cut(self.text.chunks(), Lines)
        return cut(self.text.chunks(), Piece, self.lead)


def open_document(source: Source) -> Document:
    document = _opened(Text(source))
    if label := document.label:
        text = by_label(document.text, label[1])
        if text is not document.text:
            return _opened(text)
    return document


def _opened(text: Text) -> Document:
    head = _head(text)
    return Document(text, head, _lead(head))


def _head(text: Text) -> str:
    chunks: list[str] = []
    for chunk in text.beginning(
        limits.KIB if ".txt" in text.source.file_name else limits.ENTRY_BYTES
    ):
        chunks.append(chunk)
        latest = "".join(chunks[-2:])
        if (root := _SITEMAP_ROOT.search(latest)) and latest.find(">", root.end()) >= 0:
            break
    return "".join(chunks)


def _lead(head: str) -> int:
    if _DECLARATION.match(head):
        return 0
    root = _SITEMAP_ROOT.search(head)
    before = head[: root.start()] if root else head
    declaration = _DECLARATION.search(before)
    if declaration:
        lead = before[: declaration.start()]
        in_comment = lead.rfind("<!--") > lead.rfind("-->")
        if not in_comment and (root or not START_TAG.search(Piece.blanked(lead))):
            return len(lead)
    # With no declaration to go by, only plain text or a PHP notice is taken for a lead.
    start = Piece.blanked(before).lstrip(WHITE_SPACE)
    return len(before) if root and start and (start[0] != "<" or start.startswith("<br")) else 0
