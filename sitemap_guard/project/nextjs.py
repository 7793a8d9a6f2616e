"""The files and folders of a Next.js project.

Their names are kept here. hosts/providers/nextjs.py only turns them into a host's rules.
"""

import os
import re
from typing import NamedTuple

from .assignments import config_text, file_names, first_file

CONFIGS = file_names("next.config")
SITEMAP_ROUTES = file_names("app/sitemap src/app/sitemap", "ts js tsx")
LAYOUTS = file_names("app/layout src/app/layout", "tsx jsx js")
MIDDLEWARE = [os.path.join(folder, x) for folder in ("", "src") for x in ("middleware", "proxy")]
SOURCES, OUTPUTS = ("public", "app", "src/app"), ("out", ".next/server/app")
NEXT_BUILD = ".next"
NEXT_PAGES = os.path.join(NEXT_BUILD, "server", "app")
NEXT_BODY = ".body"  # Among the pages, /sitemap.xml is stored as sitemap.xml.body.
# This finds a sign of a static export in package.json or in the config.
MENTIONS_EXPORT = r"""(?m)^(?:(?!//).)*\b(?:next export|output: *["']export)"""
_SETS_EXPORT = r"""(?m)^[^/\n]*\boutput: *["']export"""
_WRITES_ELSEWHERE = r"\b(?:outDir\b(?!\W*public)|output\b|sitemapBaseFileName\b)"


class NextServer(NamedTuple):
    config: str
    public: str
    pages: str  # the prerendered ones; the folder exists only after a build
    manifest: str  # where the build lists its routes, redirects and headers


def next_server(folder: str) -> NextServer | None:
    """Find the Next.js server whose `public` folder or prerendered pages are in `folder`."""
    home = folder.removesuffix(NEXT_PAGES if folder.endswith(NEXT_PAGES) else "public")
    config = first_file(home, CONFIGS)
    if not (config and home.endswith(os.sep)) or _is_exported(home, config) or is_left_over(config):
        return None
    manifest = os.path.join(home, NEXT_BUILD, "routes-manifest.json")
    return NextServer(config, home + "public", home + NEXT_PAGES, manifest)


def is_left_over(config: str) -> bool:
    """Whether this is the Next.js config of a project that has since moved to Vite."""
    home, name = os.path.split(config)
    package = config_text(os.path.join(home, "package.json")) if name in CONFIGS else ""
    return '"vite"' in package and '"next"' not in package


def missed_export(path: str) -> str | None:
    """Return next-sitemap's config if it wrote this file too late for the export to copy it."""
    home = path.removesuffix(os.path.join("public", "sitemap.xml"))
    out = os.path.join(home, "out")
    if not os.path.isdir(os.path.join(out, "_next")) or os.path.exists(f"{out}/sitemap.xml"):
        return None
    config, own = first_file(home, CONFIGS), first_file(home, file_names("next-sitemap.config"))
    if not (config and own and _is_exported(home, config)):
        return None
    return None if re.search(_WRITES_ELSEWHERE, config_text(own)) else own


def _is_exported(home: str, config: str) -> bool:
    was_exported = os.path.exists(os.path.join(home, NEXT_BUILD, "export-detail.json"))
    return was_exported or bool(re.search(_SETS_EXPORT, config_text(config)))
