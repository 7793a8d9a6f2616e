"""What a page says about its own indexing, in its head and its HTTP headers."""

import re
from collections.abc import Callable, Iterator
from html import unescape

from .. import limits

_CRAWLERS = ("robots", "googlebot", "yandex")
_VALUED_DIRECTIVES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
# HTML's own tokenizer is many times too slow, and only these few constructs matter in a head.
_OPENING = re.compile(
    r"<(?:!--|(meta|link|base|script|style|title|noscript|template|body|/head)(?=[\s/>]))",
    re.I | re.A,
)
_TAG_PART = re.compile(
    r"""[\s/]*(?:(>)|([^\s/>][^\s/>=]*)(?:\s*=\s*("[^"]*"?|'[^']*'?|[^\s>]*))?)""", re.A
)
_REFRESH = re.compile(r"""\s*0*(?:\.\d*)?\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']*)""", re.I)


class Page:
    """URLs are as the page gives them; `base` is what those in the HTML are relative to."""

    def __init__(self) -> None:
        self.redirect: str | None = None
        self.noindex: str | None = None  # where it says so
        self.canonicals: list[str] = []
        self.header_canonicals: list[str] = []
        self.alternates: list[tuple[str, str]] = []
        self.base = ""

    def read_head(self, read: Callable[[int], bytes], charset: str | None = None) -> None:
        """Read on only until the head ends."""
        text, size = "", 8 * limits.KIB
        while True:
            data = read(min(size, limits.PAGE_BYTES - len(text)))
            text += data.decode("latin-1")  # keeps the bytes until the charset is known
            tags = list(_tags(text))
            if not data or len(text) >= limits.PAGE_BYTES or (tags and tags[-1][0] == "body"):
                break
            size = 3 * len(text)
        for name, attributes in tags:
            declared = (
                attributes.get("charset") or attributes.get("content", "").partition("charset=")[2]
            )
            charset = charset or (declared if name == "meta" else None)
        for name, attributes in tags:
            self._take(name, attributes, charset or "utf-8")

    def _take(self, name: str, attributes: dict[str, str], charset: str) -> None:
        content = attributes.get("content", "")
        if name == "meta" and attributes.get("name", "").strip().lower() in _CRAWLERS:
            if _forbids_indexing(content):
                self.noindex = f"a {attributes['name'].strip().lower()} meta tag"
        elif name == "meta" and attributes.get("http-equiv", "").lower() == "refresh":
            if target := _REFRESH.match(content.strip()):
                self.redirect = _decoded(target[1], charset)
        elif name == "base" and not self.base:
            self.base = _decoded(attributes.get("href", ""), charset)
        elif name == "link" and "href" in attributes:
            relations = attributes.get("rel", "").lower().split()
            if "canonical" in relations:
                self.canonicals.append(_decoded(attributes["href"], charset))
            elif (
                "alternate" in relations
                and "hreflang" in attributes
                and "html" in attributes.get("type", "html").lower()
            ):
                self.alternates.append(
                    (attributes["hreflang"].strip(), _decoded(attributes["href"], charset))
                )

    def read_robots_header(self, value: str) -> None:
        """In `X-Robots-Tag`, a crawler's name and a colon limit what follows to that crawler."""
        applies = True
        for directive in value.lower().split(","):
            name, colon, rest = directive.partition(":")
            if colon and name.strip() not in _VALUED_DIRECTIVES and " " not in name.strip():
                applies, directive = name.strip() in _CRAWLERS, rest
            if applies and _forbids_indexing(directive):
                self.noindex = "the X-Robots-Tag header"

    def read_link_header(self, value: str) -> None:
        for target, parameters in re.findall(r"<([^<>]*)>([^<]*)", value):
            relation = re.search(r"""\brel\s*=\s*("[^"]*|[^\s;,]*)""", parameters.lower())
            if relation and "canonical" in relation[1].strip("\"'").split():
                self.header_canonicals.append(_decoded(target, "utf-8"))


def _tags(text: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The head's whole `meta`, `link` and `base` tags; then `body`, if the head ends in `text`."""
    at = 0
    while opening := _OPENING.search(text, at):
        name, at = (opening[1] or "").lower(), opening.end()
        if name in ("body", "/head"):
            yield "body", {}
            return
        if name in ("meta", "link", "base"):
            attributes: dict[str, str] = {}
            while (part := _TAG_PART.match(text, at)) and not part[1]:
                value = part[3] or ""
                quoted = value.startswith(('"', "'"))
                attributes.setdefault(part[2].lower(), value[1:-1] if quoted else value)
                at = part.end()
            if not part:
                return
            yield name, attributes
        elif closing := re.compile(f"</{name}" if name else "--!?>", re.I).search(text, at - 2):
            at = closing.end()
        else:
            return


def _forbids_indexing(directives: str) -> bool:
    # "max-image-preview: none" forbids only previews.
    words = re.sub(r"[\w-]{1,40}:\s*[\w-]*", "", directives.lower())
    return not {"noindex", "none"}.isdisjoint(re.split(r"[\s,;]+", words))


def _decoded(value: str, charset: str) -> str:
    try:
        value = value.encode("latin-1").decode(charset, "replace").encode().decode()
    except (LookupError, ValueError):
        value = value.encode("latin-1", "replace").decode(errors="replace")
    # In an attribute, "&copy=1" is not the sign ©: only a reference with its semicolon counts.
    return re.sub(r"&#?\w{1,32};", lambda reference: unescape(reference[0]), value).strip()
