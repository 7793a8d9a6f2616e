"""The file that gives a site on GitHub Pages its domain."""

import re
from collections.abc import Iterable

from .. import url
from ..project.assignments import config_text
from .folder import Folder


def first_cname(folders: Iterable[str]) -> str | None:
    return next(filter(None, (Folder(each).file("CNAME") for each in folders)), None)


def host_in_cname(path: str) -> str:
    """In its normal form; empty if the file names none."""
    first = re.search(r"(?m)^[^\S\n]*+([^\s#]+)", config_text(path))
    name = first[1].rpartition("://")[2].partition("/")[0].rstrip(".") if first else ""
    host = url.host_of(url.sound_origin(f"https://{name}"))
    return host if "." in host else ""
