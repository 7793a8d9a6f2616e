"""Where the files lie that Next.js serves when it runs as a server."""

import os
import re
from typing import NamedTuple

from .assignments import config_text

NEXT_PAGES = os.path.join(".next", "server", "app")
NEXT_BODY = ".body"  # among the pages, what is served as /sitemap.xml is in sitemap.xml.body
_CONFIGS = ("next.config.js", "next.config.mjs", "next.config.ts", "next.config.mts")


class NextServer(NamedTuple):
    config: str
    public: str
    pages: str  # the prerendered ones; the folder exists only after a build


def next_server(folder: str) -> NextServer | None:
    """None unless `folder` is the `public` or the pages of a project that is not exported."""
    home = folder.removesuffix(NEXT_PAGES if folder.endswith(NEXT_PAGES) else "public")
    config = next(filter(os.path.isfile, (home + name for name in _CONFIGS)), None)
    if not (config and home.endswith(os.sep)):
        return None
    was_exported = os.path.exists(os.path.join(home, ".next", "export-detail.json"))
    if was_exported or re.search(r"""(?m)^[^/\n]*\boutput: *["']export""", config_text(config)):
        return None
    return NextServer(config, home + "public", home + NEXT_PAGES)
