"""The rules on URLs that name no page."""

import re

from .. import url
from ..model.sitemap import OpenSitemap
from .rule import (
    GOOGLE_SITEMAPS,
    TEA,
    WARNING,
    Rule,
)
from .scopes import EachUrl, Problem, Problems


def _error_page(address: str, _file: OpenSitemap) -> Problems:
    if re.search(r"^/404/?$|/404\.html$", url.path_of(address)):
        yield Problem("This is the error page; leave it out of the sitemap")


ERROR_PAGE = Rule(
    "url-error-page",
    WARNING,
    "The 404 page is listed",
    "An error page should not be indexed.",
    GOOGLE_SITEMAPS,
    bad="https://example.uz/404.html",
    good=TEA,
    check=EachUrl(_error_page, only_if=("/404",)),
)
