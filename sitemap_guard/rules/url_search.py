"""A quick way to clear many URLs of a few texts."""

from .. import url
from ..model.url_group import UrlGroup


def may_hold(urls: UrlGroup, *texts: str) -> bool:
    """False if no URL, once decoded, has one of the lower-case texts after its origin."""
    if not urls.has("%"):
        return urls.has_after_origin(texts)
    origin = url.decode(urls.written_origin)
    return any(urls.decoded.count(x) > len(urls.column) * origin.count(x) for x in texts)
