"""Request the pages that a live site links to, up to a limit."""

from collections.abc import Callable, Iterator
from typing import cast

from .. import url
from ..hosts.live import LiveSite
from ..hosts.preview import Preview
from ..hosts.response import Host, Response
from ..pages.robots import Robots, read_robots
from ..sentences import say
from ..xml.text import Text
from .site import Deployment

_MOST_PAGES = 100


class LinkedPages:
    """A host for a crawl. The listed pages have been requested already, so they do not count."""

    def __init__(
        self, live: Host, is_listed: Callable[[str], bool], may_request: Callable[[str], bool]
    ) -> None:
        self._live, self._is_listed, self._may_request = live, is_listed, may_request
        self.site = live.live if isinstance(live, Preview) else cast(LiveSite, live)
        self._requested: set[str] = set()  # The keys have no ending, so /a and /a/ are one page.
        self._first_passed_over = self._first_unclear = ""

    def robots(self, deployment: Deployment, home: str) -> Robots | None:
        """Give the rules to obey, or None if a server's failure has kept them unknown."""
        if robots := deployment.robots:
            return None if robots.failure else robots.content
        if deployment.is_preview or url.path_of(home) == "/":
            return Robots("")
        # Under a base path robots.txt is not the site's own and is not checked, but it applies.
        source, failure = self.site.robots()
        if failure:
            return None if failure.is_unclear else Robots("")
        return Robots(read_robots(Text(source)))

    def prepare(self, keys: list[str]) -> None:
        """Request several pages at once. The site saves their answers."""
        addresses = list(filter(self._admit, map(url.from_key, keys)))
        for _ in self.site.client.each(self.site.get, addresses):
            pass

    def get(self, address: str) -> Response | None:
        is_listed = self._is_listed(url.page_key(address))
        if not ((is_listed or self._admit(address)) and (response := self._live.get(address))):
            return None
        if response.is_unclear:
            self._first_unclear = self._first_unclear or address
        marks_only_some = isinstance(self._live, Preview) and self._live.has_page_without_noindex
        if marks_only_some and (page := response.page) and page.preview_noindex:
            return response._replace(page=page._replace(noindex=page.preview_noindex))
        return response

    def _admit(self, address: str) -> bool:
        """Count a page against the limit, and tell whether it may be requested."""
        if not self._may_request(address):
            return False
        page = url.without_ending(url.page_key(address))
        if len(self._requested) < _MOST_PAGES:
            self._requested.add(page)
        elif page not in self._requested:
            self._first_passed_over = self._first_passed_over or address
        return page in self._requested

    def not_checked(self) -> Iterator[str]:
        if self._first_passed_over:
            yield say(
                "Only {count} linked pages that are in no sitemap were requested. "
                "The others, such as {url}, were not checked.",
                count=_MOST_PAGES,
                url=self._first_passed_over,
            )
        if self._first_unclear:
            yield say(
                "Unlisted pages may have been missed, because {url} gave no clear answer.",
                url=self._first_unclear,
            )
