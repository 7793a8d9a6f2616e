"""The rules on images, videos and news."""

import re
from collections.abc import Callable
from typing import NamedTuple

from .. import url
from ..sentences import later, say
from ..sites.sitemap import OpenSitemap
from ..xml.batch import Batch
from ..xml.dates import DAY, ended_before, is_full_date
from ..xml.layout import Mismatch, MismatchKind
from ..xml.values import Value
from . import iso
from .rule import ERROR, GOOGLE, IMAGE, LOC, WARNING, Rule
from .scopes import AcrossBatches, EachBatch, Problem, Problems, StatefulCheck, each_value, having
from .structure import mismatches, mismatches_of

_GOOGLE_IMAGES = f"{GOOGLE}/crawling-indexing/sitemaps/image-sitemaps"
GOOGLE_VIDEO = f"{GOOGLE}/crawling-indexing/sitemaps/video-sitemaps"
GOOGLE_NEWS = f"{GOOGLE}/crawling-indexing/sitemaps/news-sitemap"
VIDEO = f"""<url>{LOC}<video:video>
  <video:thumbnail_loc>https://example.uz/tea.jpg</video:thumbnail_loc>
  <video:title>Green tea</video:title>
  <video:description>How to brew it</video:description>
  <video:content_loc>https://example.uz/tea.mp4</video:content_loc>
  <video:duration>90</video:duration>
</video:video></url>"""
NEWS = f"""<url>{LOC}<news:news>
  <news:publication><news:name>Daily</news:name><news:language>ru</news:language></news:publication>
  <news:publication_date>[today]</news:publication_date>
  <news:title>Harvest</news:title>
</news:news></url>"""
_DURATION = "<video:duration>90</video:duration>"
_ONE_NEWS = NEWS.replace("\n", "").replace("  ", "").replace("/tea/", "/[n]/")
MALFORMED = (MismatchKind.MISSING, MismatchKind.TOO_MANY, MismatchKind.MISPLACED)


class _Format(NamedTuple):
    accepts: Callable[[str], object]
    complaint: str  # a sentence with the field {name}


def _matching(pattern: str, complaint: str) -> _Format:
    return _Format(lambda value: re.fullmatch(pattern, value), complaint)


def _is_duration(value: str) -> bool:
    return bool(re.fullmatch(r"\+?[0-9]{1,9}", value)) and 1 <= int(value) <= 28_800


_ANY = _Format(bool, "")  # Any text will do. The rules on URLs check those further.
_DATE = _Format(
    is_full_date, later("<{name}> must be a date such as 2026-03-04 or 2026-03-04T09:15:00+05:00")
)
_YES_NO = _matching("(?i)yes|no", later("<{name}> must be yes or no"))


def _bad_values(element: str, formats: dict[str, _Format]) -> EachBatch:
    """Make a check of the values inside `element`, each against its format."""

    def check(batch: Batch, _file: OpenSitemap) -> Problems:
        for name in batch.names.intersection(formats):
            column, (accepts, complaint) = batch.texts(name), formats[name]
            values = set(column.values)
            if "" in values:
                message = say("<{name}> is empty", name=name)
                yield Problem(message, at=column.where(lambda value: not value))
            if wrong := {value for value in values if value and not accepts(value)}:
                yield Problem(say(complaint, name=name), at=column.where(wrong.__contains__))

    return EachBatch(check, only_if=having(element))


def _is_surplus_image(mismatch: Mismatch) -> bool:
    return mismatch.kind is MismatchKind.TOO_MANY and mismatch.name == "image:image"


def _is_malformed_image(mismatch: Mismatch) -> bool:
    is_malformed = mismatch.extension == "image" and mismatch.kind in MALFORMED
    return is_malformed and not _is_surplus_image(mismatch)


IMAGE_INVALID = Rule(
    "image-invalid",
    ERROR,
    "An image has a missing, empty, repeated or unknown element",
    "Each `image:image` needs exactly one `image:loc`.",
    _GOOGLE_IMAGES,
    bad=f"<url>{LOC}<image:image/></url>",
    good=f"<url>{LOC}{IMAGE}</url>",
    check=[mismatches(_is_malformed_image), _bad_values("image:image", {"image:loc": _ANY})],
)


IMAGE_TOO_MANY = Rule(
    "image-too-many",
    ERROR,
    "An entry has over 1,000 images",
    "Google takes at most 1,000 images for one page.",
    _GOOGLE_IMAGES,
    bad=f"<url>{LOC}\n[1,001 times] {IMAGE}\n</url>",
    good=f"<url>{LOC}\n[1,000 times] {IMAGE}\n</url>",
    check=mismatches(_is_surplus_image),
)

_VIDEO_FORMATS = {
    "video:thumbnail_loc": _ANY,
    "video:title": _ANY,
    "video:description": _Format(
        lambda value: len(value) <= 2048, later("<{name}> must be at most 2,048 characters long")
    ),
    "video:content_loc": _ANY,
    "video:player_loc": _ANY,
    "video:duration": _Format(
        _is_duration, later("<{name}> must be a whole number of seconds from 1 to 28,800")
    ),
    "video:rating": _matching(
        r"\+?(0*5(\.0*)?|0*[0-4](\.[0-9]*)?|\.[0-9]+)",
        later("<{name}> must be a number from 0.0 to 5.0"),
    ),
    "video:view_count": _matching(
        r"\+?[0-9]+", later("<{name}> must be a whole number, 0 or more")
    ),
    "video:expiration_date": _DATE,
    "video:publication_date": _DATE,
    "video:family_friendly": _YES_NO,
    "video:requires_subscription": _YES_NO,
    "video:live": _YES_NO,
    "video:restriction": _Format(
        lambda value: iso.REGIONS.issuperset(value.lower().split()),
        later("<{name}> must be ISO 3166 country codes with spaces between them, such as UZ KZ"),
    ),
    "video:platform": _Format(
        lambda value: {"web", "mobile", "tv"}.issuperset(value.split()),
        later("<{name}> must be any of web, mobile and tv, with spaces between them"),
    ),
    "video:uploader": _Format(
        lambda value: len(value) <= 255, later("<{name}> must be at most 255 characters long")
    ),
    "video:tag": _ANY,
}


def _bad_relations(batch: Batch, _file: OpenSitemap) -> Problems:
    for name in ("video:restriction", "video:platform"):
        relationships = batch.attributes(batch.places(name), "relationship")
        wrong = relationships.where(lambda value: value not in ("allow", "deny"))
        yield Problem(say('<{name}> needs relationship="allow" or "deny"', name=name), at=wrong)
    for name in ("video:content_loc", "video:player_loc"):
        column = batch.texts(name)
        own = column.select(_is_same(value, batch.url_at(place) or "") for place, value in column)
        message = say("<{name}> must be the video's or player's URL, not the page's", name=name)
        yield Problem(message, at=own)


def _is_same(address: str, page: str) -> bool:
    if address.rpartition("/")[2] != page.rpartition("/")[2] and "%" not in address + page:
        return False  # This saves the time of making two keys.
    key = url.key(address)
    return key is not None and key == url.key(page)


VIDEO_INVALID = Rule(
    "video-invalid",
    ERROR,
    "A video has a missing, empty, repeated or unknown element, or a bad value",
    "A video needs `thumbnail_loc`, `title`, `description`, and a `content_loc` or `player_loc` "
    "that is not the page itself. Google drops a video that breaks the format.",
    GOOGLE_VIDEO,
    bad=VIDEO.replace(">90<", ">1:30<"),
    good=VIDEO,
    check=[
        mismatches_of("video", *MALFORMED),
        _bad_values("video:video", _VIDEO_FORMATS),
        EachBatch(_bad_relations, only_if=having("video:video")),
    ],
)


def _long_title(title: str, _file: OpenSitemap) -> Problems:
    if len(title) > 100:
        yield Problem(say("Title has {length:,} characters; keep it to 100", length=len(title)))


VIDEO_TITLE_LONG = Rule(
    "video-title-long",
    WARNING,
    "A video's title has over 100 characters",
    "The extension's schema allows 100.",
    "https://www.google.com/schemas/sitemap-video/1.1/sitemap-video.xsd",
    bad=VIDEO.replace("Green tea", "[101 letters]"),
    good=VIDEO,
    check=each_value(
        "video:title", _long_title, only_if=lambda titles: max(map(len, titles)) > 100
    ),
)


def _expired(date: str, file: OpenSitemap) -> Problems:
    if ended_before(date, file.now):
        yield Problem(say("The video has expired"))


VIDEO_EXPIRED = Rule(
    "video-expired",
    WARNING,
    "A video's `expiration_date` has passed",
    "Google no longer shows it. Leave the element out for a video that does not expire.",
    GOOGLE_VIDEO,
    bad=VIDEO.replace(_DURATION, "<video:expiration_date>2020-01-01</video:expiration_date>"),
    good=VIDEO,
    check=each_value("video:expiration_date", _expired),
)

_NEWS_FORMATS = {
    "news:publication_date": _DATE,
    "news:title": _ANY,
    "news:name": _ANY,
    "news:language": _matching(
        "(?i)[a-z]{2,3}|zh-cn|zh-tw",
        later("<{name}> must be two or three letters such as ru, or zh-cn or zh-tw"),
    ),
}

NEWS_INVALID = Rule(
    "news-invalid",
    ERROR,
    "A news item has a missing, empty, repeated or unknown element, or a bad value",
    "An entry has one `news`, with `publication` (`name`, `language`), `publication_date` and "
    "`title`.",
    GOOGLE_NEWS,
    bad=NEWS.replace(">ru<", ">ru-RU<"),
    good=NEWS,
    check=[mismatches_of("news", *MALFORMED), _bad_values("news:news", _NEWS_FORMATS)],
)


class _TooMuchNews(StatefulCheck):
    def __init__(self) -> None:
        self._room = 1000

    def check(self, batch: Batch) -> Problems:
        places = batch.places("news:news")
        if 0 <= self._room < len(places):
            message = say("File has over 1,000 news items; split it")
            yield Problem(message, at=Value(places[self._room]))
        self._room -= len(places)


NEWS_TOO_MANY = Rule(
    "news-too-many",
    ERROR,
    "A file has over 1,000 news items",
    "Google reads at most 1,000 in one sitemap.",
    GOOGLE_NEWS,
    bad=f"[1,001 times] {_ONE_NEWS}",
    good=f"[1,000 times] {_ONE_NEWS}",
    check=AcrossBatches(_TooMuchNews),
)


def _stale(date: str, file: OpenSitemap) -> Problems:
    if ended_before(date, file.now - 2 * DAY):
        yield Problem(say("Published over two days ago; drop its <news:news> element"))


NEWS_STALE = Rule(
    "news-stale",
    WARNING,
    "A news item was published more than two days ago",
    "Google asks that older articles lose their `news:news` element.",
    GOOGLE_NEWS,
    bad=NEWS.replace("[today]", "2020-01-01"),
    good=NEWS,
    check=each_value("news:publication_date", _stale),
)
