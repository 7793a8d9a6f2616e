"""Where the files lie that Next.js serves or exports."""

import os
import re
from typing import NamedTuple

from .assignments import config_text

NEXT_PAGES = os.path.join(".next", "server", "app")
NEXT_BODY = ".body"  # among the pages, what is served as /sitemap.xml is in sitemap.xml.body
_EXPORTS = r"""(?m)^[^/\n]*\boutput: *["']export"""
_WRITES_ELSEWHERE = r"\b(?:outDir\b(?!\W*public)|output\b|sitemapBaseFileName\b)"


class NextServer(NamedTuple):
    config: str
    public: str
    pages: str  # the prerendered ones; the folder exists only after a build


def next_server(folder: str) -> NextServer | None:
    """None unless `folder` is the `public` or the pages of a project that is not exported."""
    home = folder.removesuffix(NEXT_PAGES if folder.endswith(NEXT_PAGES) else "public")
    config = _config(home, "next.config")
    if not (config and home.endswith(os.sep)) or _is_exported(home, config):
        return None
    return NextServer(config, home + "public", home + NEXT_PAGES)


def missed_export(path: str) -> str | None:
    """next-sitemap's config, if it wrote this file to `public`, and the export has no copy."""
    home = path.removesuffix(os.path.join("public", "sitemap.xml"))
    out = os.path.join(home, "out")
    if not os.path.isdir(os.path.join(out, "_next")) or os.path.exists(f"{out}/sitemap.xml"):
        return None
    config, own = _config(home, "next.config"), _config(home, "next-sitemap.config")
    if not (config and own and _is_exported(home, config)):
        return None
    return None if re.search(_WRITES_ELSEWHERE, config_text(own)) else own


def _config(home: str, stem: str) -> str | None:
    paths = (os.path.join(home, stem + suffix) for suffix in (".js", ".mjs", ".cjs", ".ts", ".mts"))
    return next(filter(os.path.isfile, paths), None)


def _is_exported(home: str, config: str) -> bool:
    was_exported = os.path.exists(os.path.join(home, ".next", "export-detail.json"))
    return was_exported or bool(re.search(_EXPORTS, config_text(config)))
