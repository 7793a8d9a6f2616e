"""Builders for sitemaps. The declaration is line 1, the root line 2, and each entry one more."""

import gzip
import os

import pytest

from sitemap_guard.xml.schema import NAMESPACES

HOME = "https://example.uz"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
CONFIG = ".sitemap-guard.yaml"
MIRRORED = f"primary-mirror: {HOME}\n"
ROOTED = MIRRORED + "site-root: public\n"
BUILT = ROOTED + "check-pages: true\n"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, links or odd names")


def absolute(target):
    return HOME + target if target.startswith("/") else target


def element(name, *content):
    return f"<{name}>{''.join(content)}</{name}>"


def entry(target, *more):
    return element("url", element("loc", absolute(target)), *more)


def document(*lines, root="urlset"):
    """A line that is not markup is a URL or a path. Prefixes that are used get declared."""
    item = "url" if root == "urlset" else "sitemap"
    body = [
        line if line.startswith("<") else element(item, element("loc", absolute(line)))
        for line in lines
    ]
    used = [prefix for prefix in NAMESPACES if not prefix or any(f"<{prefix}:" in x for x in body)]
    declared = "".join(f' xmlns{":" * bool(each)}{each}="{NAMESPACES[each]}"' for each in used)
    return "\n".join([DECLARATION, f"<{root}{declared}>", *body, f"</{root}>\n"])


def index(*children):
    return document(*children, root="sitemapindex")


def versions(*pairs):
    """Each pair is a code, a space and a target."""
    return "".join(
        f'<xhtml:link rel="alternate" hreflang="{code}" href="{absolute(target)}"/>'
        for code, target in (pair.split(" ", 1) for pair in pairs)
    )


def clip(*more, **changed):
    parts = {
        "thumbnail_loc": f"{HOME}/still.jpg",
        "title": "Green tea",
        "description": "How to brew it",
        "player_loc": f"{HOME}/player",
    } | changed
    children = (element(f"video:{name}", text) for name, text in parts.items() if text is not None)
    return element("video:video", *children, *more)


def html(head=""):
    return f"<!DOCTYPE html><html><head><title>Tea</title>{head}</head><body><p>Tea</body></html>"


def packed(text):
    return gzip.compress(text.encode(), mtime=0)
