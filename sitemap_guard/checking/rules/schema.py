"""The elements of the protocol and its extensions: children, how often, and kind of value."""

import re
from collections.abc import Callable
from typing import NamedTuple

from . import iso
from .dates import is_full_date

NAMESPACES = {
    "": "http://www.sitemaps.org/schemas/sitemap/0.9",
    "image": "http://www.google.com/schemas/sitemap-image/1.1",
    "video": "http://www.google.com/schemas/sitemap-video/1.1",
    "news": "http://www.google.com/schemas/sitemap-news/0.9",
    "xhtml": "http://www.w3.org/1999/xhtml",
}
ENTRY_OF = {"urlset": "url", "sitemapindex": "sitemap", "text": "url"}


class Value(NamedTuple):
    accepts: Callable[[str], object]
    wanted: str  # completes "must be ..."


class Child(NamedTuple):
    least: int = 0
    most: int | None = 1
    value: Value | None = None
    retired: bool = False


def _matching(pattern: str, wanted: str) -> Value:
    return Value(lambda value: re.fullmatch(pattern, value), wanted)


def _text(longest: int) -> Value:
    return Value(lambda value: len(value) <= longest, f"at most {longest:,} characters long")


def _is_duration(value: str) -> bool:
    return bool(re.fullmatch(r"\+?[0-9]{1,9}", value)) and 1 <= int(value) <= 28_800


TEXT = Value(bool, "text")
URL = Value(bool, "a URL")  # the URL rules see to the rest
DATE = Value(is_full_date, "a date such as 2026-03-04 or 2026-03-04T09:15:00+05:00")
YES_NO = _matching("(?i)yes|no", "yes or no")
DURATION = Value(_is_duration, "a whole number of seconds from 1 to 28,800")
RATING = _matching(r"\+?(0*5(\.0*)?|0*[0-4](\.[0-9]*)?|\.[0-9]+)", "a number from 0.0 to 5.0")
COUNT = _matching(r"\+?[0-9]+", "a whole number, 0 or more")
COUNTRIES = Value(
    lambda value: iso.REGIONS.issuperset(value.lower().split()),
    "ISO 3166 country codes with spaces between them, such as UZ KZ",
)
PLATFORMS = Value(
    lambda value: {"web", "mobile", "tv"}.issuperset(value.split()),
    "any of web, mobile and tv, with spaces between them",
)
NEWS_LANGUAGE = _matching(
    "(?i)[a-z]{2,3}|zh-cn|zh-tw", "two or three letters such as ru, or zh-cn or zh-tw"
)

ANY = Child(most=None)
RETIRED = Child(most=None, retired=True)

# The protocol's own values are checked in values.py. Its children stand in the XSD's order.
CHILDREN: dict[str, dict[str, Child]] = {
    "urlset": {"url": ANY},
    "sitemapindex": {"sitemap": ANY},
    "sitemap": {"loc": Child(1), "lastmod": Child()},
    "url": {
        "loc": Child(1),
        "lastmod": Child(),
        "changefreq": Child(),
        "priority": Child(),
        "xhtml:link": ANY,
        "image:image": Child(most=1000),
        "video:video": ANY,
        "news:news": Child(),
    },
    "image:image": {
        "image:loc": Child(1, value=URL),
        "image:caption": RETIRED,
        "image:geo_location": RETIRED,
        "image:title": RETIRED,
        "image:license": RETIRED,
    },
    "video:video": {
        "video:thumbnail_loc": Child(1, value=URL),
        "video:title": Child(1, value=TEXT),
        "video:description": Child(1, value=_text(2048)),
        "video:content_loc": Child(value=URL),
        "video:player_loc": Child(value=URL),
        "video:duration": Child(value=DURATION),
        "video:rating": Child(value=RATING),
        "video:view_count": Child(value=COUNT),
        "video:expiration_date": Child(value=DATE),
        "video:publication_date": Child(value=DATE),
        "video:family_friendly": Child(value=YES_NO),
        "video:requires_subscription": Child(value=YES_NO),
        "video:live": Child(value=YES_NO),
        "video:restriction": Child(value=COUNTRIES),
        "video:platform": Child(value=PLATFORMS),
        "video:uploader": Child(value=_text(255)),
        "video:tag": Child(most=32, value=TEXT),
        "video:category": RETIRED,
        "video:gallery_loc": RETIRED,
        "video:price": RETIRED,
        "video:tvshow": RETIRED,
        "video:id": RETIRED,
        "video:content_segment_loc": RETIRED,
    },
    "news:news": {
        "news:publication": Child(1),
        "news:publication_date": Child(1, value=DATE),
        "news:title": Child(1, value=TEXT),
        "news:access": RETIRED,
        "news:genres": RETIRED,
        "news:keywords": RETIRED,
        "news:stock_tickers": RETIRED,
    },
    "news:publication": {
        "news:name": Child(1, value=TEXT),
        "news:language": Child(1, value=NEWS_LANGUAGE),
    },
}
ONE_OF = {"video:video": ("video:content_loc", "video:player_loc")}
ELEMENTS = {name: child for children in CHILDREN.values() for name, child in children.items()}
MEDIA_URLS = [name for name, child in ELEMENTS.items() if child.value is URL]


def extension_of(name: str) -> str:
    """The prefix of one of our names; empty for the protocol's own."""
    return name.rpartition(":")[0]
