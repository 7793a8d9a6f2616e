"""The tags that describe an HTML page, and its links, found where a browser would find them.

This follows https://html.spec.whatwg.org/multipage/parsing.html, but builds no tree: a whole
parser is many times too slow. No pattern backtracks, so the time is linear on any input.
"""

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from html import unescape
from html.entities import html5
from typing import NamedTuple

_DESCRIPTIVE = ("base", "html", "link", "meta", "title")
_RAW_TEXT = frozenset("iframe noembed noframes noscript script style textarea title xmp".split())
_IN_HEAD = frozenset(
    "base basefont bgsound head html link meta noframes noscript script style template "
    "title".split()
)
_FOREIGN = ("svg", "math")
_HOLDS_HTML = {
    "svg": ("desc", "foreignobject", "title"),
    "math": ("mi", "mn", "mo", "ms", "mtext"),
}
_ENDS_FOREIGN = frozenset(
    "b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li "
    "listing menu meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul "
    "var".split()
)
_DEEPEST = 32  # Only this many nested elements are tracked, so that a search among them is quick.

_SPACE = " \t\n\f"
_NAME = rf"[a-z][^{_SPACE}/>]*+"
_NAME_END = rf"(?=[{_SPACE}/>])"
_KEY = rf"[^{_SPACE}/>][^{_SPACE}/>=]*+"
_EQUALS = rf"[{_SPACE}]*+=[{_SPACE}]*+"
_VALUE = rf""""[^"]*+"?|'[^']*+'?|[^{_SPACE}>]*+"""
_ATTRIBUTES = rf"(?:[{_SPACE}]++|{_KEY}(?:{_EQUALS}(?:{_VALUE}))?|/(?!>))*+"
_COMMENT = r"!--(?:-?>|.*?--!?>|.*)|[!?/][^>]*+>?"
_FLAGS = re.IGNORECASE | re.ASCII | re.DOTALL

_TOKEN = re.compile(rf"<(?:(/?)({_NAME})({_ATTRIBUTES})(/?>|)|{_COMMENT})", _FLAGS)
_ATTRIBUTE = re.compile(rf"({_KEY})(?:{_EQUALS}({_VALUE}))?")
# Where a descriptive tag may start. With its first letter spelled out, the search is much faster.
_CANDIDATE = re.compile(r"<[bhlmtBHLMT](?i:ase|tml|ink|eta|itle)", re.ASCII)
_NOTABLE = "|".join((*_DESCRIPTIVE, *_RAW_TEXT, *_FOREIGN, "plaintext", "template"))
_ORDINARY = re.compile(
    rf"(?:[^<]*+<(?!(?:{_NOTABLE}){_NAME_END})/?{_NAME}{_ATTRIBUTES}/?>?){{1,200}}", _FLAGS
)
# For speed: a `meta` with none of these, such as Open Graph's many, says nothing to a crawler.
_META_KEY = re.compile("name|http-equiv|charset")
_SCRIPT_MARK = re.compile(rf"<!(?=--)|-->|</?script{_NAME_END}", _FLAGS)
# The content of these holds no links. Crawlers do follow the links in a `noscript`.
_UNSHOWN = "|".join(
    rf"{name}{_NAME_END}(?:[^<]*+<(?!/{name}{_NAME_END}))*+"
    for name in (*sorted(_RAW_TEXT - {"noscript"}), "template")
)
# One match passes over all other tags, and captures the attributes of the next `a`.
_UP_TO_ANCHOR = (
    rf"(?:[^<]*+<(?!a{_NAME_END})(?:{_UNSHOWN}|/?{_NAME}{_ATTRIBUTES}|{_COMMENT}|))*+"
    rf"[^<]*+(?:<a({_ATTRIBUTES})/?>|.*)"
)
_ANCHOR_OR_BASE = rb"<(?:[aA][\s/]|[bB][aA][sS][eE]\s)[^<]*+"
_REFERENCE = re.compile(r"&(?:#\d{1,32};?|#x[\da-f]{1,32};?|([a-z\d]++[;=]?))", _FLAGS)


class Tag(NamedTuple):
    name: str
    attributes: dict[str, str]
    line: int | None  # None for a link that a header gives
    in_head: bool
    text: str = ""  # of a `title`


def descriptive_tags(text: str) -> Iterator[Tag]:
    """Yield the `html`, `title`, `base`, `meta` and `link` tags. Lines must end in LF."""
    at = counted = 0
    line, candidate = 1, -1
    in_head, head_closed = True, False
    inside: deque[str] = deque(maxlen=_DEEPEST)  # the open elements that change what tags mean
    while True:
        # For speed, most of a body is never tokenised, and the rest many tags at a time.
        if not in_head and candidate < at:
            if not (found := _CANDIDATE.search(text, at)):
                return
            candidate = found.start()
        if not in_head and not inside and (ordinary := _ORDINARY.match(text, at)):
            at = ordinary.end()
        if not (token := _TOKEN.search(text, at)):
            return
        is_end, name, attributes, closer = token.groups("")
        name, start = name.lower(), token.start()
        if in_head and not inside:
            has_text = bool(text[at:start].strip(_SPACE))
            in_head = not has_text and not _starts_body(name, bool(is_end), head_closed)
            head_closed = head_closed or (name == "head" and bool(is_end))
        at = token.end()
        if inside and inside[-1] in _FOREIGN and text.startswith("<![CDATA[", start):
            at = _find(text, "]]>", start)
        if not closer:  # a comment, or a tag that the end of the text cuts off
            continue
        if is_end:
            _close(inside, name)
            continue
        if not _open(inside, name, closer == "/>"):
            continue
        if name == "plaintext":
            return
        content = ""
        if name in _RAW_TEXT:
            end = _raw_text_end(text, at, name)
            content = _unescaped(text[at:end]) if name == "title" else ""
            end_tag = _TOKEN.match(text, end)
            at = end_tag.end() if end_tag else end
        if name == "meta" and not _META_KEY.search(attributes.lower()):
            continue
        if name in _DESCRIPTIVE and "template" not in inside:
            line += text.count("\n", counted, start)
            counted = start
            yield Tag(name, _attributes(attributes), line, in_head, content)


def followed_links(text: str) -> list[str]:
    """List the `href` of each `a` that is not marked `nofollow`."""
    if "href" not in text.lower():
        return []
    anchors = dict.fromkeys(re.findall(_UP_TO_ANCHOR, text, _FLAGS))
    return [href for href in map(_followed_href, anchors) if href]


def possible_links(data: bytes) -> list[str] | None:
    """List quickly what `followed_links` would, and also the links in comments and scripts.

    The result is None where only a full reading can tell, as with `<base>` or in UTF-16.
    """
    hrefs = list(map(_possible_href, set(re.findall(_ANCHOR_OR_BASE, data))))
    return None if None in hrefs or b"\0" in data[:8] else list(filter(None, hrefs))


@lru_cache(maxsize=1024)
def _possible_href(source: bytes) -> str | None:
    tag = _TOKEN.match(source.decode(errors="replace"))
    if not (tag and tag[4] and tag[2].lower() == "a"):
        return None
    href = _followed_href(tag[3]) or ""
    return None if "\N{REPLACEMENT CHARACTER}" in href else href


@lru_cache(maxsize=1024)  # Menus repeat on every page.
def _followed_href(source: str) -> str | None:
    attributes = _attributes(source)
    is_followed = "nofollow" not in attributes.get("rel", "").lower().replace(",", " ").split()
    return attributes.get("href") if is_followed else None


def _starts_body(name: str, is_end: bool, head_closed: bool) -> bool:
    """Whether a tag starts the body. `</head>` does not, as a `meta` after it joins the head."""
    if is_end:
        return name in ("body", "html", "br")
    if name == "noscript":
        return head_closed
    return bool(name) and name not in _IN_HEAD


def _open(inside: deque[str], name: str, self_closing: bool) -> bool:
    """Track a start tag. Tell whether it is HTML's, as opposed to SVG's or MathML's."""
    if name in _ENDS_FOREIGN:
        _leave_foreign(inside)
    if inside and inside[-1] in _FOREIGN:
        if not self_closing and (name == inside[-1] or name in _HOLDS_HTML[inside[-1]]):
            inside.append(name)
        return False
    if name == "template" or (name in _FOREIGN and not self_closing):
        inside.append(name)
    return True


def _close(inside: deque[str], name: str) -> None:
    if name in inside:
        while inside.pop() != name:
            pass
    elif name in _ENDS_FOREIGN:  # taken for the end of the element around an unclosed `svg`
        _leave_foreign(inside)


def _leave_foreign(inside: deque[str]) -> None:
    while inside and inside[-1] in _FOREIGN:
        inside.pop()


def _find(text: str, wanted: str, at: int) -> int:
    found = text.find(wanted, at)
    return len(text) if found < 0 else found


def _raw_text_end(text: str, at: int, name: str) -> int:
    if name != "script":
        end_tag = re.compile(f"</{name}{_NAME_END}", _FLAGS).search(text, at)
        return end_tag.start() if end_tag else len(text)
    # After "<!--" and then "<script>", the next "</script>" does not end the script.
    in_comment = nested = False
    for found in _SCRIPT_MARK.finditer(text, at):
        mark = found[0].lower()
        if mark == "<!":
            in_comment = True
        elif mark == "-->":
            in_comment = nested = False
        elif mark == "<script":
            nested = in_comment
        elif nested:
            nested = False
        else:
            return found.start()
    return len(text)


def _attributes(source: str) -> dict[str, str]:
    attributes: dict[str, str] = {}
    for key, value in _ATTRIBUTE.findall(source):
        if value.startswith(('"', "'")):
            value = value[1:-1]
        attributes.setdefault(key.lower(), _unescaped(value) if "&" in value else value)
    return attributes


def _unescaped(value: str) -> str:
    """Unlike `html.unescape`, it leaves the "&copy=1" and "&region" of a URL alone."""
    return _REFERENCE.sub(lambda x: html5.get(x[1], x[0]) if x[1] else unescape(x[0]), value)
