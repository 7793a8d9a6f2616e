"""A sitemap's bytes: read from disk, unpacked if they are gzip, and bounded."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from .. import limits
from ..paths import relative
from ..sentences import later, say

GZIP_MAGIC = b"\x1f\x8b"
TOO_DEEP = later("Elements are nested over {depth} deep, so the rest is not read")
TOO_MANY_ELEMENTS = later("One entry has over {elements:,} elements, so the rest is not read")
FIRST_READ, _READ = 4 * limits.KIB, 256 * limits.KIB


class StopError(Exception):
    """Reading cannot go on. `element` is an ordinal, where that is known and the offset is not."""

    def __init__(self, message: str, offset: int = 0, element: int | None = None) -> None:
        super().__init__(message, offset, element)
        self.message, self.offset, self.element = message, offset, element

    def __str__(self) -> str:
        return self.message


class BrokenGzipError(StopError):
    pass


class DoctypeError(StopError):
    pass


class MalformedXmlError(StopError):
    pass


class LimitError(StopError):
    pass


def past_limit(sentence: str, offset: int = 0, element: int | None = None) -> LimitError:
    """Make the error for XML past a limit. `sentence` is TOO_DEEP or TOO_MANY_ELEMENTS."""
    message = say(sentence, depth=limits.DEPTH, elements=limits.ENTRY_ELEMENTS)
    return LimitError(message, offset, element)


def unpacks_too_far() -> StopError:
    return LimitError(say("File unpacks to over 256 MiB, so the rest is not read"))


class Source(NamedTuple):
    path: str  # where the file is
    name: str  # what the user knows it as: a relative path, a URL or <stdin>
    is_temporary: bool = False  # `path` is a temporary copy of a stream
    unpacked_in_transit: bool = False  # it came with Content-Encoding: gzip
    final_address: str = ""  # the URL that answered, after any redirects
    draft: str = ""  # the path of a repaired copy, which is read in place of the file

    @property
    def file_name(self) -> str:
        """The last part of the name, in lower case and without a URL's query."""
        name = (
            (self.final_address or self.name).partition("?")[0] if self.is_temporary else self.name
        )
        return name.rpartition("/")[2].lower()

    def is_packed(self) -> bool:
        with open(self.draft or self.path, "rb", buffering=0) as file:
            return file.read(2) == GZIP_MAGIC

    def chunks(self) -> Iterator[bytes]:
        """Yield the unpacked bytes. The first chunk is small, since many callers want no more."""
        with open(self.draft or self.path, "rb", buffering=0) as file:
            limit = limits.STREAM_BYTES if self.is_temporary else limits.FILE_BYTES
            if os.fstat(file.fileno()).st_size > limit:
                sentence = later("File is over {size:,} MiB, so the rest is not read")
                raise LimitError(say(sentence, size=limit // limits.MIB))
            chunk = file.read(FIRST_READ)
            if chunk.startswith(GZIP_MAGIC):
                yield from self._unpacked()
                return
            while chunk:
                yield chunk
                chunk = file.read(_READ)

    def _unpacked(self) -> Iterator[bytes]:
        import gzip
        import zlib

        total = 0
        try:
            with gzip.open(self.draft or self.path) as file:
                # Unlike read, read1 hands over what precedes a fault before it raises.
                while chunk := file.read1(_READ if total else FIRST_READ):
                    total += len(chunk)
                    if total > limits.STREAM_BYTES:
                        raise unpacks_too_far()
                    yield chunk
        except EOFError:
            raise BrokenGzipError(say("The gzip data is cut short")) from None
        except (zlib.error, gzip.BadGzipFile):
            raise BrokenGzipError(say("The gzip data is corrupt")) from None

    def size(self) -> int:
        """The number of unpacked bytes, as far as they can be read."""
        if not self.is_packed():
            return os.path.getsize(self.draft or self.path)
        total = 0
        try:
            for chunk in self.chunks():
                total += len(chunk)
        except LimitError:
            return limits.STREAM_BYTES + 1
        except BrokenGzipError:
            pass
        return total


def on_disk(path: str) -> Source:
    return Source(path, relative(path))


def are_twins(path: str) -> bool:
    """Whether `path` with `.gz` added is a packed copy of `path`, so that one stands for both."""
    return same_as_gz(path) and Source(path + ".gz", "").is_packed()


def same_as_gz(path: str) -> bool:
    """Whether `path` with `.gz` added has the same content as `path`, packed or not."""
    try:
        with open(path, "rb") as plain:
            chunks = Source(path + ".gz", "").chunks()
            return all(plain.read(len(chunk)) == chunk for chunk in chunks) and not plain.read(1)
    except (StopError, OSError):
        return False


def digest_of(path: str) -> bytes:
    """Hash a file. Its time and size alone may not show that it has changed."""
    from hashlib import file_digest

    with open(path, "rb") as file:
        return file_digest(file, "sha256").digest()
