"""The live site, or a preview that stands in for it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from .. import limits, url
from ..model.response import Response
from ..model.settings import Settings
from ..reading.http import Body, Client, Route
from ..reading.page import Page, is_html, read_page
from ..reading.robots import sitemap_keys
from ..reading.source import Source
from ..scratch import Scratch
from .references import resolved


class Fetched(NamedTuple):
    source: Source  # without a path if it failed
    failure: Response | None = None


class FetchedArgument(NamedTuple):
    fetched: Fetched
    key: str  # of its public URL
    in_robots: bool = False


class Web:
    """Takes the URLs that the site has in public, and requests them wherever they are served."""

    def __init__(self, named: Iterable[str], preview: str | None, scratch: Scratch) -> None:
        self.client = Client(url.origin_of(key) for each in named if (key := url.key(each)))
        self.preview = preview  # a key that ends in a slash
        self._scratch = scratch
        self._fetched: dict[str, Fetched] = {}

    def route(self, settings: Settings, mirror: str | None) -> Route | None:
        if not (self.preview and mirror):
            return None
        has_path = url.path_of(self.preview) != "/"
        base = settings.primary_mirror if has_path and settings.primary_mirror else mirror + "/"
        return Route(url.from_key(base), url.from_key(self.preview))

    def site(self, settings: Settings, mirror: str | None) -> "LiveSite":
        return LiveSite(self, settings, mirror)

    def fetch(
        self, address: str, settings: Settings, mirror: str | None, limit: int = limits.STREAM_BYTES
    ) -> Fetched:
        route = self.route(settings, mirror)
        address = route.there(address) if route else address

        def store(body: Body) -> Source:
            path = self._scratch.spool(body.chunks(), limit)
            return Source(path, address, spooled=True, unpacked_in_transit=body.is_packed)

        if address not in self._fetched:
            permitted = [*settings.verified_origins, *([mirror] if mirror and not route else [])]
            answer = self.client.follow(address, store, permitted)
            if answer.content:
                fetched = Fetched(answer.content._replace(final_address=answer.address))
            else:
                fetched = Fetched(
                    Source("", address, spooled=True), Response(answer.status, answer.trouble)
                )
            self._fetched[address] = fetched
        return self._fetched[address]

    def arguments(self, address: str, settings: Settings) -> Iterator[FetchedArgument]:
        """The sitemaps that a URL argument stands for."""
        key = url.key(address) or ""
        if not key.endswith("/") or "?" in key:
            yield self._argument(address, settings)
            return
        named = (
            self._named_in_robots(url.origin_of(key), settings) if url.path_of(key) == "/" else []
        )
        for each in named or [url.from_key(key) + "sitemap.xml"]:
            yield self._argument(each, settings)._replace(in_robots=bool(named))

    def _named_in_robots(self, origin: str, settings: Settings) -> list[str]:
        robots = self.robots(origin, settings, None)
        keys = [] if robots.failure else sitemap_keys(robots.source)
        return [url.from_key(key) for key in keys if url.is_variant(url.origin_of(key), origin)]

    def robots(self, origin: str, settings: Settings, mirror: str | None) -> Fetched:
        return self.fetch(origin + "/robots.txt", settings, mirror, limits.ROBOTS_BYTES)

    def _argument(self, address: str, settings: Settings) -> FetchedArgument:
        fetched = self.fetch(address, settings, None)
        asked = url.key(address) or ""
        final = url.key(fetched.source.final_address) or asked
        # After a redirect, the file may list whatever either of its two URLs allows.
        rest = min(
            (url.split(each)[1] for each in (asked, final)), key=lambda each: each.count("/")
        )
        origin = url.origin_of(final)
        mirror = url.origin_of(settings.primary_mirror or origin)
        if settings.owns(origin, mirror):
            return FetchedArgument(fetched, origin + rest)
        self.preview = self.preview or origin + "/"
        route = self.route(settings, mirror)
        public = route.back(url.from_key(origin + rest)) if route else mirror + rest
        return FetchedArgument(fetched, url.comparable(public))

    def children(
        self,
        addresses: list[str],
        settings: Settings,
        mirror: str | None,
        progress: Callable[[str], None],
    ) -> dict[str, Fetched]:
        """Fetch those of an index's children that are on the site's own origins."""
        wanted = [
            each
            for each in dict.fromkeys(addresses)
            if settings.owns(url.origin_of(url.key(each) or ""), mirror)
        ]
        fetched = {}
        answers = self.client.each(lambda address: self.fetch(address, settings, mirror), wanted)
        for address, answer in zip(wanted, answers, strict=True):
            fetched[address] = answer
            progress(f"Fetching sitemaps: {len(fetched):,} of {len(wanted):,}")
        return fetched


class LiveSite(NamedTuple):
    """The pages of one mirror."""

    web: Web
    settings: Settings
    mirror: str | None

    def get(self, address: str) -> Response:
        route = self.web.route(self.settings, self.mirror)
        target, public = (route.there(address), route.back) if route else (address, str)
        is_preview = route is not None and target.startswith(route.server)
        answer = self.web.client.get(target, partial(_read, is_preview=is_preview))
        if answer.content:
            return Response(200, page=resolved(answer.content, address, public))
        return Response(answer.status, answer.trouble, answer.location and public(answer.location))


def _read(body: Body, is_preview: bool) -> Page:
    headers = body.headers.items()
    if is_preview:  # which forbids indexing as a matter of course
        headers = [(name, value) for name, value in headers if name.lower() != "x-robots-tag"]
    data = bytearray()
    if is_html(headers):
        while (room := limits.PAGE_BYTES - len(data)) and (chunk := body.read(room)):
            data += chunk
    return read_page(bytes(data), headers)
