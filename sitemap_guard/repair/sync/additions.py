"""Choose the sitemap for each unlisted page, and date the page."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    pass


class Addition(NamedTuple):
    address: str
    rule: str
    date: str = ""
