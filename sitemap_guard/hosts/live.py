"""The live site, or a preview that stands in for it."""

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from threading import Lock
from typing import NamedTuple, TypeVar

from .. import limits, url
from ..errors import StoppedError
from ..hashes import KeySet
from ..net.client import Client, Route
from ..net.credentials import Header
from ..net.exchange import HttpAnswer
from ..net.wire import Body
from ..pages.page import Page, is_html, read_page, resolved
from ..pages.robots import sitemap_keys
from ..scratch import Scratch, database
from ..sentences import say
from ..settings import Settings
from ..xml.document import open_document
from ..xml.source import Source
from .response import NO_SUCH_PAGE, Response

T = TypeVar("T")

_USUAL_NAMES = ("sitemap.xml", "sitemap_index.xml", "sitemap-index.xml", "wp-sitemap.xml")


class Access(NamedTuple):
    """What the command line says about requests. No URL here holds a login."""

    arguments: Sequence[str]
    others: Sequence[str]  # the URLs in --primary-mirror and --compare
    preview: str | None  # a key that ends in a slash
    headers: Sequence[Header]
    logins: Mapping[str, Sequence[Header]]  # by origin
    concurrency: int
    timeout: float | None


class Fetched(NamedTuple):
    source: Source  # without a path if it failed
    failure: Response | None = None

    def is_absent(self) -> bool:
        """Whether the file is missing. Some hosts then answer with a 403, or with a page."""
        if self.failure:
            return self.failure.status in (403, 404, 410)
        return open_document(self.source).is_html()


class FetchedArgument(NamedTuple):
    fetched: Fetched
    settings: Settings  # with the preview, if it came from one
    key: str  # of its public URL
    in_robots: bool = False


def connect(access: Access, settings: Settings, scratch: Scratch) -> "Web":
    """Headers go to the previews if there are any, and else to every origin that was named."""
    implied = [
        x for each in access.arguments if (x := _implied_preview(each, access.preview, settings))
    ]
    previews = [*filter(None, [access.preview]), *implied]
    named = {url.normal_origin_of(each) for each in (*access.arguments, *access.others, *previews)}
    trusted = set(map(url.normal_origin_of, previews)) or named
    credentials = {
        origin: [*(access.headers if origin in trusted else ()), *access.logins.get(origin, ())]
        for origin in named
    }
    entrances = previews or [*access.arguments, *filter(None, [settings.primary_mirror])]
    secret_urls = {*access.arguments, *access.others}
    if access.preview and settings.primary_mirror:  # One URL may have another path on each.
        route = Route(url.from_key(settings.primary_mirror), url.from_key(access.preview))
        secret_urls.update(map(route.there, access.arguments), map(route.back, access.arguments))
    client = Client(
        named,
        credentials,
        access.concurrency,
        access.timeout,
        list(map(url.from_key, entrances)),
        secret_urls,
    )
    return Web(client, next(iter(previews), None), scratch)


def _implied_preview(address: str, given: str | None, settings: Settings) -> str | None:
    """Return the preview that a sitemap's URL is on, if its origin is not the mirror's."""
    if not settings.primary_mirror:
        return None
    origin, mirror = url.normal_origin_of(address), url.origin_of(settings.primary_mirror)
    if settings.owns(origin, mirror) or url.is_variant(origin, mirror):
        return None
    return given if given and url.origin_of(given) == origin else origin + "/"


class _SavedResponses:
    """Keep responses on disk, so that no page is requested twice. Threads may share this."""

    def __init__(self) -> None:
        self._cleanup, self._lock = ExitStack(), Lock()
        self._database = self._cleanup.enter_context(database(shared=True))
        self._database.execute("CREATE TABLE answer (request INTEGER PRIMARY KEY, response)")

    def get(self, request: object, ask: Callable[[], Response]) -> Response:
        """Return the answer that `request` has got before, or else what `ask` gives."""
        query = "SELECT response FROM answer WHERE request = ?"
        with self._lock:
            row = self._database.execute(query, [hash(request)]).fetchone()
        response: Response = pickle.loads(row[0]) if row else ask()
        if not row:
            with self._lock:
                values = hash(request), pickle.dumps(response)
                self._database.execute("INSERT OR IGNORE INTO answer VALUES (?, ?)", values)
        return response

    def close(self) -> None:
        with self._lock:
            self._cleanup.close()


class Web:
    """Takes the URLs that the site has in public, and requests them wherever they are served."""

    def __init__(self, client: Client, preview: str | None, scratch: Scratch) -> None:
        self.client = client
        self.preview = preview  # for the sitemaps that did not come from one of their own
        self.refusal: StoppedError | None = None  # it left some of an index's children unread
        self._scratch = scratch
        self._fetched: dict[str, Fetched] = {}
        self._answers = _SavedResponses()

    def close(self) -> None:
        self.client.close()
        self._answers.close()

    def route(self, settings: Settings, mirror: str | None) -> Route | None:
        preview = settings.preview or self.preview
        if not (preview and mirror):
            return None
        has_path = url.path_of(preview) != "/"
        base = settings.primary_mirror if has_path and settings.primary_mirror else mirror + "/"
        return Route(url.from_key(base), url.from_key(preview))

    def site(
        self, settings: Settings, mirror: str | None, keeps_link: Callable[[str], bool]
    ) -> "LiveSite":
        robots = partial(self.robots, mirror or "", settings, mirror)
        route = self.route(settings, mirror)
        return LiveSite(self.client, route, self._answers, robots, keeps_link, KeySet())

    def fetch(
        self, address: str, settings: Settings, mirror: str | None, limit: int = limits.STREAM_BYTES
    ) -> Fetched:
        route = self.route(settings, mirror)
        there = route.there if route else str
        address = there(address)

        def store(body: Body) -> Source:
            path = self._scratch.store(body.chunks(), limit)
            return Source(path, address, is_temporary=True, unpacked_in_transit=body.is_packed)

        if address not in self._fetched:
            self.client.scrub.add_sitemaps([address])
            permitted = [*settings.verified_origins, *([mirror] if mirror and not route else [])]
            answer = self.client.follow(address, store, permitted, there)
            if answer.content and not answer.unknown_encoding:
                fetched = Fetched(answer.content._replace(final_address=answer.address))
            else:
                failure = _failure(answer)
                if answer.location:  # It is on the mirror, and leads back to the preview.
                    failure = Response(None, not_checked=_needs_host_header(answer.location))
                fetched = Fetched(Source("", address, is_temporary=True), failure)
            self._fetched[address] = fetched
        return self._fetched[address]

    def robots(self, origin: str, settings: Settings, mirror: str | None) -> Fetched:
        return self.fetch(origin + "/robots.txt", settings, mirror, limits.ROBOTS_BYTES)

    def arguments(self, address: str, settings: Settings) -> Iterator[FetchedArgument]:
        """Fetch the sitemaps that a URL argument stands for."""
        key = url.comparable(address)
        origin = url.origin_of(key)
        settings = settings._replace(preview=_implied_preview(address, self.preview, settings))
        mirror = url.origin_of(settings.primary_mirror or origin)
        folder, mark, query = url.from_key(key).partition("?")
        # A URL such as /?sitemap=products is a sitemap. With a page there, the query is a token.
        is_site = folder.endswith("/") and (
            not mark
            or (url.query_tokens(key) and self.fetch(address, settings, mirror).is_absent())
        )
        if not is_site:
            yield self._argument(address, settings, mirror)
            return
        named = self._named_in_robots(origin, settings, mirror) if folder == origin + "/" else []
        for each in named:
            is_same_server = url.origin_of(each) in (origin, settings.preview and mirror)
            token = mark + query if is_same_server and "?" not in each else ""
            yield self._argument(each + token, settings, mirror)._replace(in_robots=True)
        if not named:
            usual = [folder + name + mark + query for name in _USUAL_NAMES]
            present = (x for x in usual if not self.fetch(x, settings, mirror).is_absent())
            yield self._argument(next(present, usual[0]), settings, mirror)

    def _named_in_robots(self, origin: str, settings: Settings, mirror: str) -> list[str]:
        robots = self.robots(origin, settings, mirror)
        keys = [] if robots.failure else sitemap_keys(robots.source)
        return [
            url.from_key(key)
            for key in keys
            if any(url.is_variant(url.origin_of(key), each) for each in (origin, mirror))
        ]

    def _argument(self, address: str, settings: Settings, mirror: str) -> FetchedArgument:
        fetched = self.fetch(address, settings, mirror)
        asked = url.comparable(fetched.source.name)
        reached = url.key(fetched.source.final_address) or asked
        if url.query_tokens(asked) and url.path_of(reached) != url.path_of(asked):
            reached = url.bare(reached)  # A token that was passed on would not be masked there.
        # After a redirect, the file may list whatever either of its two URLs allows.
        rest = min((url.split(each)[1] for each in (asked, reached)), key=lambda x: x.count("/"))
        origin, route = url.origin_of(reached), self.route(settings, mirror)
        if route is None and settings.primary_mirror and not settings.owns(origin, mirror):
            # Its scheme or www differs from the mirror's, and it did not redirect there.
            settings = settings._replace(preview=origin + "/")
            route = self.route(settings, mirror)
        elif route and url.is_variant(origin, url.origin_of(route.server)):
            origin = url.origin_of(route.server)
        public = route.back(url.from_key(origin + rest)) if route else origin + rest
        return FetchedArgument(fetched, settings, url.comparable(public))

    def children(
        self,
        addresses: list[str],
        settings: Settings,
        mirror: str | None,
        progress: Callable[[str], None],
    ) -> dict[str, Fetched]:
        """Fetch those of an index's children that are on the site's own origins."""
        wanted = [
            x for x in dict.fromkeys(addresses) if settings.owns(url.normal_origin_of(x), mirror)
        ]
        fetched = {}
        try:
            for address, answer in self.client.each(
                lambda address: (address, self.fetch(address, settings, mirror)), wanted
            ):
                fetched[address] = answer
                done, total = len(fetched), len(wanted)
                progress(say("Fetching sitemaps: {done:,} of {total:,}", done=done, total=total))
        except StoppedError as error:
            self.refusal = error
        return fetched


def _failure(answer: HttpAnswer[T]) -> Response:
    if encoding := answer.unknown_encoding:
        why = say(
            "The server sends the encoding {name:.20}, which was not asked for.", name=encoding
        )
        return Response(None, not_checked=why)
    return Response(answer.status, answer.trouble, is_failure=not 300 <= answer.status < 400)


def _needs_host_header(address: str) -> str:
    host = url.normal_origin_of(address).partition("://")[2]
    return say(
        "The preview redirects to the mirror; it probably needs --header 'Host: {host}'.", host=host
    )


class LiveSite(NamedTuple):
    """The pages of one mirror."""

    client: Client
    route: Route | None
    answers: _SavedResponses
    robots: Callable[[], Fetched]
    keeps_link: Callable[[str], bool]  # Saving every link of every page would fill the disk.
    leading_on: KeySet  # the keys that gave a link that was kept, a redirect or no clear answer

    def get(self, address: str) -> Response:
        key = url.page_key(address)
        response = self.answers.get((self.route, key), partial(self._request, address))
        if response.location or response.is_unclear or (response.page and response.page.links):
            self.leading_on.add(key)
        return response

    def _request(self, address: str) -> Response:
        route = self.route
        target, public = (route.there(address), route.back) if route else (address, str)
        answer = self.client.get(target, _read, also_404=NO_SUCH_PAGE in address)
        if answer.content:
            page = resolved(answer.content, address, public)
            page = page._replace(links=tuple(filter(self.keeps_link, page.links)))
            return Response(answer.status, page=page, not_checked=_failure(answer).not_checked)
        if answer.location is None:
            return _failure(answer)
        if target != address and url.page_key(answer.location) == url.page_key(address):
            return Response(None, not_checked=_needs_host_header(address))
        return Response(answer.status, location=public(answer.location))


def _read(body: Body) -> Page:
    headers = body.headers.items()
    data = bytearray()
    if is_html(headers):
        while (room := limits.PAGE_BYTES - len(data)) and (chunk := body.read(room)):
            data += chunk
    return read_page(None if body.unknown_encoding else bytes(data), headers, with_links=True)
