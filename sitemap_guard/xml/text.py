"""Bytes as text, in the encoding that the file's byte-order mark or label names."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

from .source import Source, StopError

INVALID = "\udcff"  # stands for bytes that do not decode; no valid text holds it
codecs.register_error("sitemap-guard", lambda error: (INVALID, error.end))

# XML 1.0, appendix F: how a file starts, its encoding, and how much of that start is a mark.
_SIGNATURES = (
    (codecs.BOM_UTF8, "utf-8", 3),
    (codecs.BOM_UTF32_LE, "utf-32-le", 4),
    (codecs.BOM_UTF32_BE, "utf-32-be", 4),
    (codecs.BOM_UTF16_LE, "utf-16-le", 2),
    (codecs.BOM_UTF16_BE, "utf-16-be", 2),
    (b"<\0?\0", "utf-16-le", 0),
    (b"\0<\0?", "utf-16-be", 0),
)
LABEL = re.compile(r"""<\?xml\s[^<>]{0,200}?\bencoding\s*=\s*["']([\w.-]{1,40})["']""", re.A)


class Text:
    """A file's text. It is decoded with `codec`, unless a byte-order mark names another."""

    def __init__(self, source: Source, codec: str = "utf-8") -> None:
        self.source, self.codec, self.mark = source, codec, b""
        self.bytes_read = 0  # by the latest call of `chunks`
        self._only_chunk = b""  # A small file is kept, so that it is opened only once.

    def chunks(self) -> Iterator[str]:
        rest = iter([self._only_chunk]) if self._only_chunk else self.source.chunks()
        first = next(rest, b"")
        for signature, codec, length in _SIGNATURES:
            if first.startswith(signature):
                self.codec, self.mark = codec, first[:length]
                break
        decoder = codecs.getincrementaldecoder(self.codec)("sitemap-guard")
        self.bytes_read = len(first)
        yield decoder.decode(first[len(self.mark) :])
        for chunk in rest:
            self.bytes_read += len(chunk)
            yield decoder.decode(chunk)
        if self.bytes_read == len(first):
            self._only_chunk = first
        yield decoder.decode(b"", final=True)

    def beginning(self, size: int) -> Iterator[str]:
        """Yield at least `size` characters. An error ends it quietly; a full read reports it."""
        with suppress(StopError):
            for chunk in self.chunks():
                yield chunk
                if (size := size - len(chunk)) < 0:
                    return


def by_label(text: Text, label: str) -> Text:
    """Switch to the single-byte encoding `label` if the bytes are not UTF-8.

    Bytes that are valid UTF-8 stay UTF-8: there it is the label that is wrong, and following it
    would garble the values that we suggest.
    """
    if text.mark or text.codec != "utf-8" or label.lower() == "utf-8" or not _is_legacy(label):
        return text
    with suppress(StopError):
        if any(INVALID in chunk for chunk in text.chunks()):
            return Text(text.source, label)
    return text


def _is_legacy(label: str) -> bool:
    ascii_text = "<a/>+AA-\\u0041\x1b$B~{"  # with the escapes of stateful encodings
    try:
        every_byte = bytes(range(128, 256)).decode(label, "replace")
        return len(every_byte) == 128 and ascii_text.encode().decode(label) == ascii_text
    except (LookupError, ValueError):
        return False
