"""The rules on the values of images, videos and news. `layout.py` checks their elements."""

from collections.abc import Iterator
from functools import partial

from ... import url
from .batch import Batch
from .dates import DAY, ended_before
from .extensions import GOOGLE_NEWS, GOOGLE_VIDEO, INVALID, NEWS, VIDEO, VIDEO_INVALID
from .rule import ERROR, WARNING, Column, Fault, Rule
from .schema import ELEMENTS, extension_of

_DURATION = "<video:duration>90</video:duration>"
_ONE_NEWS = NEWS.replace("\n", "").replace("  ", "").replace("/tea/", "/[n]/")

VIDEO_TITLE_LONG = Rule(
    "video-title-long",
    WARNING,
    "A video's title has over 100 characters",
    "The extension's schema allows 100.",
    "https://www.google.com/schemas/sitemap-video/1.1/sitemap-video.xsd",
    bad=VIDEO.replace("Green tea", "[101 letters]"),
    good=VIDEO,
)
VIDEO_EXPIRED = Rule(
    "video-expired",
    WARNING,
    "A video's `expiration_date` has passed",
    "Google no longer shows it. Leave the element out for a video that does not expire.",
    GOOGLE_VIDEO,
    bad=VIDEO.replace(_DURATION, "<video:expiration_date>2020-01-01</video:expiration_date>"),
    good=VIDEO,
)
NEWS_TOO_MANY = Rule(
    "news-too-many",
    ERROR,
    "A file has over 1,000 news items",
    "Google reads at most 1,000 in one sitemap.",
    GOOGLE_NEWS,
    bad=f"[1,001 times] {_ONE_NEWS}",
    good=f"[1,000 times] {_ONE_NEWS}",
)
NEWS_STALE = Rule(
    "news-stale",
    WARNING,
    "A news item was published more than two days ago",
    "Google asks that older articles lose their `news:news` element.",
    GOOGLE_NEWS,
    bad=NEWS.replace("[today]", "2020-01-01"),
    good=NEWS,
)


def check(batch: Batch) -> Iterator[Fault]:
    for name in batch.names:
        yield from _values(batch, name)
    if "video:video" in batch.names:
        yield from _videos(batch)
    if "news:news" in batch.names:
        yield from _news(batch)


def _values(batch: Batch, name: str) -> Iterator[Fault]:
    kind = ELEMENTS[name].value
    if kind is None:
        return
    rule, column = INVALID[extension_of(name)], batch.texts(name)
    if wrong := {value for value in set(column.values) if not (value and kind.accepts(value))}:
        verdict = rule.says(
            lambda value: f"<{name}> must be {kind.wanted}" if value else f"<{name}> is empty"
        )
        yield verdict.on(column.where(wrong.__contains__))


def _videos(batch: Batch) -> Iterator[Fault]:
    long = batch.texts("video:title").where(lambda title: len(title) > 100)
    yield VIDEO_TITLE_LONG.says(
        lambda title: f"Title has {len(title):,} characters; keep it to 100"
    ).on(long)
    expired = batch.texts("video:expiration_date").where(
        partial(ended_before, deadline=batch.file.now)
    )
    yield VIDEO_EXPIRED.says("The video has expired").on(expired)
    for name in ("video:restriction", "video:platform"):
        wrong = batch.attributes(batch.places(name), "relationship").where(
            lambda value: value not in ("allow", "deny")
        )
        yield VIDEO_INVALID.says(f'<{name}> needs relationship="allow" or "deny"').on(wrong)
    for name in ("video:content_loc", "video:player_loc"):
        column = batch.texts(name)
        own = column.select(_is_same(value, batch.url_at(place) or "") for place, value in column)
        yield VIDEO_INVALID.says(
            f"<{name}> must be the video's or player's URL, not the page's"
        ).on(own)


def _is_same(address: str, page: str) -> bool:
    if address.rpartition("/")[2] != page.rpartition("/")[2] and "%" not in address + page:
        return False  # saves making two keys
    key = url.key(address)
    return key is not None and key == url.key(page)


def _news(batch: Batch) -> Iterator[Fault]:
    file = batch.file
    dates = batch.texts("news:publication_date")
    stale = dates.where(partial(ended_before, deadline=file.now - 2 * DAY))
    yield NEWS_STALE.says("Published over two days ago; drop its <news:news> element").on(stale)
    places, room = batch.places("news:news"), 1000 - file.tally["news"]
    file.tally["news"] += len(places)
    if 0 <= room < len(places):
        yield NEWS_TOO_MANY.says("File has over 1,000 news items; split it").on(
            Column([places[room]], [""])
        )
