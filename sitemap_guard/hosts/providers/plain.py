"""nginx or Apache, serving a folder. apache/ predicts what an .htaccess file changes."""

import os
from typing import TYPE_CHECKING

from ... import url
from ...pages.folder import Folder
from ...paths import as_path
from ...project.assignments import Table
from ...results import Cause
from ..checkout import Checkout, Provider
from ..code import code
from ..patterns import EVERYTHING
from ..response import Response
from ..routing import Endings, HostRequest, Routing

if TYPE_CHECKING:
    from .apache.server import Apache

_DEEPEST_SCRIPT = 8  # in folders; it bounds the work for a very long path
# A folder without an index is forbidden on nginx, and listed on Debian's Apache.
_ENDINGS: Endings = {
    "/": {"/index.html": "/", "/index.htm": "/", "/": None},
    "": {"": "", "/index.html": "/", "/": "/"},
}
_ROUTES = (
    r"(?i)^(rewrite(rule|cond)|redirect|fallbackresource|directory(index|slash)|checkspelling)"
    r"|multiviews|x-robots-tag|^errordocument\s+404\s+http"
)


def script_for(path: str, pages: Folder) -> str | None:
    """A PHP script that may answer a path which has no file. `path` is relative to `pages`.

    Servers are often set up to give `shop/tea` to `shop/tea.php`, `shop.php` or any `index.php`
    on the way there.
    """
    segments = path.strip("/").split("/")[:_DEEPEST_SCRIPT]
    for depth in range(len(segments), 0, -1):
        start = "/".join(segments[:depth])
        for name in (f"{start}/index.php", start.removesuffix(".php") + ".php"):
            if script := pages.file(name):
                return script
    return pages.file("index.php")


def routing_line(checkout: Checkout) -> Cause | None:
    """Find where the top .htaccess changes what a URL answers, and not just how it is cached."""
    path = checkout.published(".htaccess")
    return checkout.first_line(path, _ROUTES) if path else None


def _routing(checkout: Checkout, config: Table) -> Routing:
    """As a rule, an .htaccess only says that it may decide any URL. `HtaccessFiles` says how."""
    line = routing_line(checkout)
    return Routing(_ENDINGS, rules=[code(EVERYTHING, line)] if line else [])


class HtaccessFiles:
    """A site's .htaccess files. They are found as URLs lead to them, and read only then."""

    def __init__(self, checkout: Checkout, pages: Folder | None, is_host_set: bool) -> None:
        self._checkout, self._pages, self._is_host_set = checkout, pages, is_host_set
        self._base, self._has_top_file = checkout.base, bool(checkout.published(".htaccess"))
        self._apache: Apache | None = None

    def without_pages(self) -> "HtaccessFiles":
        return HtaccessFiles(self._checkout, None, self._is_host_set)

    def answer(self, request: HostRequest) -> Response | None:
        """Return None if no .htaccess lies on the way to the URL."""
        is_governed = self._has_top_file or self._has_inner_file(request.path)
        if not is_governed:
            return None
        if not self._apache:
            from .apache.server import Apache

            self._apache = Apache(self._checkout, self._pages, self._is_host_set)
        return self._apache.answer(request)

    @property
    def not_checked(self) -> list[str]:
        return self._apache.not_checked if self._apache else []

    def _has_inner_file(self, path: str) -> bool:
        if not self._pages:
            return False
        here, entries = self._pages.path, self._pages.entries(self._pages.path)
        for name in as_path(url.unquote(path[len(self._base) :])).split("/"):
            if entries.get(name) != "folder":
                return False
            if ".htaccess" in (entries := self._pages.entries(here := here + os.sep + name)):
                return True
        return False


PLAIN = Provider("plain", "a plain server", _ENDINGS, _routing)
