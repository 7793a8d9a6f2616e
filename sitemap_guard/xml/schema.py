"""The elements of the protocol and its extensions: which may stand in which, and how often."""

from typing import NamedTuple

NAMESPACES = {
    "": "http://www.sitemaps.org/schemas/sitemap/0.9",
    "image": "http://www.google.com/schemas/sitemap-image/1.1",
    "video": "http://www.google.com/schemas/sitemap-video/1.1",
    "news": "http://www.google.com/schemas/sitemap-news/0.9",
    "xhtml": "http://www.w3.org/1999/xhtml",
}
ENTRY_OF = {"urlset": "url", "sitemapindex": "sitemap", "text": "url"}


class Occurs(NamedTuple):
    required: bool = False
    most: int | None = 1
    retired: bool = False


REQUIRED, OPTIONAL, ANY = Occurs(required=True), Occurs(), Occurs(most=None)
RETIRED = Occurs(most=None, retired=True)

# The protocol's own elements stand in the XSD's order.
CHILDREN: dict[str, dict[str, Occurs]] = {
    "urlset": {"url": ANY},
    "sitemapindex": {"sitemap": ANY},
    "sitemap": {"loc": REQUIRED, "lastmod": OPTIONAL},
    "url": {
        "loc": REQUIRED,
        "lastmod": OPTIONAL,
        "changefreq": OPTIONAL,
        "priority": OPTIONAL,
        "xhtml:link": ANY,
        "image:image": Occurs(most=1000),
        "video:video": ANY,
        "news:news": OPTIONAL,
    },
    "image:image": {
        "image:loc": REQUIRED,
        "image:caption": RETIRED,
        "image:geo_location": RETIRED,
        "image:title": RETIRED,
        "image:license": RETIRED,
    },
    "video:video": {
        "video:thumbnail_loc": REQUIRED,
        "video:title": REQUIRED,
        "video:description": REQUIRED,
        "video:content_loc": OPTIONAL,
        "video:player_loc": OPTIONAL,
        "video:duration": OPTIONAL,
        "video:rating": OPTIONAL,
        "video:view_count": OPTIONAL,
        "video:expiration_date": OPTIONAL,
        "video:publication_date": OPTIONAL,
        "video:family_friendly": OPTIONAL,
        "video:requires_subscription": OPTIONAL,
        "video:live": OPTIONAL,
        "video:restriction": OPTIONAL,
        "video:platform": OPTIONAL,
        "video:uploader": OPTIONAL,
        "video:tag": Occurs(most=32),
        "video:category": RETIRED,
        "video:gallery_loc": RETIRED,
        "video:price": RETIRED,
        "video:tvshow": RETIRED,
        "video:id": RETIRED,
        "video:content_segment_loc": RETIRED,
    },
    "news:news": {
        "news:publication": REQUIRED,
        "news:publication_date": REQUIRED,
        "news:title": REQUIRED,
        "news:access": RETIRED,
        "news:genres": RETIRED,
        "news:keywords": RETIRED,
        "news:stock_tickers": RETIRED,
    },
    "news:publication": {
        "news:name": REQUIRED,
        "news:language": REQUIRED,
    },
}
ONE_OF = {"video:video": ("video:content_loc", "video:player_loc")}
ELEMENTS = frozenset(name for children in CHILDREN.values() for name in children)
MEDIA_URLS = ("image:loc", "video:thumbnail_loc", "video:content_loc", "video:player_loc")


def extension_of(name: str) -> str:
    """Give the prefix of an element's name, which is empty for the protocol's own elements."""
    return name.rpartition(":")[0]
