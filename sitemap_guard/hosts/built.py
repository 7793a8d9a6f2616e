"""A built site in a folder, served as any static host would serve it."""

import os
from typing import NamedTuple

from .. import limits, url
from ..errors import CheckError, reason
from ..model.response import Response
from ..model.site import Mount
from ..paths import relative
from ..reading.page import Page, read_page
from ..reading.search import HTML_SUFFIXES
from .references import resolved


class BuiltSite(NamedTuple):
    mount: Mount

    def get(self, address: str) -> Response | None:
        path = self.mount.path_of(url.comparable(address))
        if path is None:
            return None
        if file := self.mount.folder.page(path):
            return Response(200, page=resolved(_read(file), address))
        return Response(404, missing_from=relative(self.mount.folder.path))


def _read(file: str) -> Page:
    if not file.lower().endswith(HTML_SUFFIXES) and "." in os.path.basename(file):
        return Page()
    try:
        with open(file, "rb") as stream:
            size = os.fstat(stream.fileno()).st_size  # reading allocates all that is asked for
            return read_page(stream.read(min(size, limits.PAGE_BYTES)))
    except OSError as error:
        raise CheckError(f"cannot read {relative(file)}: {reason(error)}") from error
