"""Each extension's rule on its own format. `layout.py` and `media.py` apply them."""

from .rule import ERROR, GOOGLE, Rule

_LOC = "<loc>https://example.uz/tea/</loc>"
IMAGE = "<image:image><image:loc>https://example.uz/cup.jpg</image:loc></image:image>"
_GOOGLE_IMAGES = f"{GOOGLE}/crawling-indexing/sitemaps/image-sitemaps"
GOOGLE_VIDEO = f"{GOOGLE}/crawling-indexing/sitemaps/video-sitemaps"
GOOGLE_NEWS = f"{GOOGLE}/crawling-indexing/sitemaps/news-sitemap"
GOOGLE_HREFLANG = f"{GOOGLE}/specialty/international/localized-versions"
VIDEO = f"""<url>{_LOC}<video:video>
  <video:thumbnail_loc>https://example.uz/tea.jpg</video:thumbnail_loc>
  <video:title>Green tea</video:title>
  <video:description>How to brew it</video:description>
  <video:content_loc>https://example.uz/tea.mp4</video:content_loc>
  <video:duration>90</video:duration>
</video:video></url>"""
NEWS = f"""<url>{_LOC}<news:news>
  <news:publication><news:name>Daily</news:name><news:language>ru</news:language></news:publication>
  <news:publication_date>[today]</news:publication_date>
  <news:title>Harvest</news:title>
</news:news></url>"""

IMAGE_INVALID = Rule(
    "image-invalid",
    ERROR,
    "An image has a missing, empty, repeated or unknown element",
    "Each `image:image` needs exactly one `image:loc`.",
    _GOOGLE_IMAGES,
    bad=f"<url>{_LOC}<image:image/></url>",
    good=f"<url>{_LOC}{IMAGE}</url>",
)
IMAGE_TOO_MANY = Rule(
    "image-too-many",
    ERROR,
    "An entry has over 1,000 images",
    "Google takes at most 1,000 images for one page.",
    _GOOGLE_IMAGES,
    bad=f"<url>{_LOC}\n[1,001 times] {IMAGE}\n</url>",
    good=f"<url>{_LOC}\n[1,000 times] {IMAGE}\n</url>",
)
VIDEO_INVALID = Rule(
    "video-invalid",
    ERROR,
    "A video has a missing, empty, repeated or unknown element, or a bad value",
    "A video needs `thumbnail_loc`, `title`, `description`, and a `content_loc` or `player_loc` "
    "that is not the page itself. Google drops a video that breaks the format.",
    GOOGLE_VIDEO,
    bad=VIDEO.replace(">90<", ">1:30<"),
    good=VIDEO,
)
NEWS_INVALID = Rule(
    "news-invalid",
    ERROR,
    "A news item has a missing, empty, repeated or unknown element, or a bad value",
    "An entry has one `news`, with `publication` (`name`, `language`), `publication_date` and "
    "`title`.",
    GOOGLE_NEWS,
    bad=NEWS.replace(">ru<", ">ru-RU<"),
    good=NEWS,
)
HREFLANG_INVALID = Rule(
    "hreflang-invalid",
    ERROR,
    "An `xhtml:link` is incomplete or misplaced",
    'A language version needs `rel="alternate"`, `hreflang` and `href`, directly inside `url`.',
    GOOGLE_HREFLANG,
    bad=f'<url>{_LOC}<xhtml:link hreflang="uz" href="https://example.uz/tea/"/></url>',
    good=f'<url>{_LOC}<xhtml:link rel="alternate" hreflang="uz" href="https://example.uz/tea/"/></url>',
)
INVALID = {
    "image": IMAGE_INVALID,
    "video": VIDEO_INVALID,
    "news": NEWS_INVALID,
    "xhtml": HREFLANG_INVALID,
}
