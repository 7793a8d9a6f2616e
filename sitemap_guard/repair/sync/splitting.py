"""Write a whole sitemap."""

from collections.abc import Iterable, Iterator

from ...xml.schema import NAMESPACES


def whole_file(root: str, entries: Iterable[str]) -> Iterator[bytes]:
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="{NAMESPACES[""]}">\n'.encode()
    yield from (f"  {entry}\n".encode() for entry in entries)
    yield f"</{root}>\n".encode()
