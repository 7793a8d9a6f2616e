"""Turn any text into HTML in which addresses are decoded, and those on the web are links."""

import re
from contextlib import suppress
from html import escape

from ..url import is_url, mask
from .wording import plain, readable, shortened

# A "marked" text is ready to be shown, but is not yet escaped. This sign stands on both sides of
# each link in it. A user's text cannot hold the sign, because `plain` writes it as an escape.
LINK = "\t"

_LONGEST_TEXT, _LONGEST_ADDRESS = 600, 2100
_ADDRESS = re.compile(r"""(?i)\b(https?://[^\s"<>]*[^\s"<>'.,;:)])""")
_ESCAPES = re.compile("(?:%[0-9A-Fa-f]{2})+")


def as_html(text: str) -> str:
    return marked_as_html(marked_sentence(text))


def marked_as_html(marked: str) -> str:
    parts = escape(marked).split(LINK)
    parts[1::2] = [f'<a href="{each}" target="_blank">{each}</a>' for each in parts[1::2]]
    return "".join(parts)


def with_whole_numbers(text: str) -> str:
    """Keep a number on one line where spaces divide its thousands, as they do in Russian."""
    return re.sub(r"(?<=\d) (?=\d{3}\b)", "&nbsp;", text)


def marked_sentence(text: str) -> str:
    parts = _ADDRESS.split(shortened(text, _LONGEST_TEXT))
    if len(text) > _LONGEST_TEXT:  # An address may have been cut, so none becomes a link.
        parts = ["".join(parts)]
    return "".join(
        marked_value(part) if number % 2 else plain(decoded(part))
        for number, part in enumerate(parts)
    )


def marked_value(value: str) -> str:
    """Mark a text that may be one whole address. It is a link only if it is shown unaltered."""
    text = decoded(value)
    shown = plain(shortened(text, _LONGEST_ADDRESS))
    is_link = is_url(shown) and shown == text and "***" not in shown
    return f"{LINK}{shown}{LINK}" if is_link else shown


def decoded(text: str) -> str:
    """Decode each run of escapes by itself, so that a lone percent sign stays as it is."""
    if "%" in text:
        text = mask(_ESCAPES.sub(lambda run: readable(run[0]), text))
    if "xn--" in text and is_url(text):
        scheme, _, host, *path = text.split("/", 3)
        with suppress(UnicodeError):
            text = "/".join([scheme, "", host.encode().decode("idna"), *path])
    return text
