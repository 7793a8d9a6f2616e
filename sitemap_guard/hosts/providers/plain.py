"""nginx or Apache with no rules. What an .htaccess file routes is not predicted."""

import os
import re

from ...pages.folder import Folder
from ...paths import as_text, relative
from ...project.assignments import Table
from ...project.untracked import is_untracked
from ...results import Cause
from ..checkout import Checkout, Provider
from ..code import code
from ..regex import Regex
from ..routing import Endings, Routing

SERVER_SCRIPTS = (".php", ".phtml", ".asp", ".aspx", ".jsp", ".cfm", ".cgi")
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


def routing_line(checkout: Checkout, path: str) -> Cause | None:
    """Where an .htaccess file changes what a URL answers, and not just how it is cached."""
    return checkout.first_line(path, _ROUTES)


def _routing(checkout: Checkout, config: Table) -> Routing:
    rules = []
    for path in checkout.files_under(checkout.root):
        is_htaccess = os.path.basename(path) == ".htaccess" and not is_untracked(path)
        if is_htaccess and (line := routing_line(checkout, path)):
            folder = as_text(relative(path, checkout.root)).removesuffix(".htaccess")
            below = re.escape((checkout.base + folder).rstrip("/")) + "(?:/.*)?"
            rules.append(code(Regex(below), line))
    return Routing(_ENDINGS, rules=rules)


PLAIN = Provider("plain", "a plain server", _ENDINGS, _routing)
