"""A built site in a folder, served as its static host would serve it."""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from .. import limits, url
from ..errors import CheckError, reason
from ..pages.folder import WebRoot
from ..pages.markup import possible_links
from ..pages.page import Page, linked_urls, read_page, resolved
from ..paths import relative
from ..project.search import HTML_SUFFIXES
from ..results import Cause
from ..sentences import later, say
from .response import MISSING, Response, SentHeader

if TYPE_CHECKING:
    from .prediction import Predictor

# Front matter, PHP or a command for the server stands at the start of the file.
_UNFINISHED = re.compile(rb"(?:\xef\xbb\xbf)?(?:---\s*\n|<\?php|#!)")
_TEMPLATE = later("The file is a template or a script, and not the finished page.")


class BuiltSite(NamedTuple):
    web_root: WebRoot
    predictor: "Predictor"
    reads_links: bool = False

    @property
    def hosts(self) -> str:
        """Name the hosts that the evidence allows. The text is empty if there are none."""
        return self.predictor.host_names

    def file_of(self, key: str) -> str | None:
        """Find the file that is served for a key, at that URL or at another ending."""
        response = MISSING if self.web_root.path_of(key) is None else self.predictor.get(key)
        is_served = (response.status or 0) < 400 and not response.is_shell
        return response.file if is_served else None

    def get(self, address: str) -> Response | None:
        key = url.comparable(address)
        if (path := self.web_root.path_of(key)) is None:
            return None
        response = self.predictor.get(key)
        if response.is_undecided:
            return None
        if response.not_checked:
            return Response(not_checked=response.not_checked, cause=response.cause)
        if response.code_may_answer_first:
            possible = response.possible_headers or response.headers
            unsure = response._replace(hosts="", headers=(), possible_headers=possible)
            return _with_page(unsure, address, self.reads_links)
        if response.location or response.is_shell:
            return response
        if response.status in (200, None):
            return _with_page(response, address, self.reads_links)
        if response.may_redirect_to:  # A missing page matters more than a possible redirect.
            response = MISSING
        folder = self.web_root.folder
        withheld = response.file or (folder.page(path) if response.cause else None)
        return response._replace(file=withheld, missing_from=relative(folder.path))

    def possible_links(self, key: str) -> Iterable[str] | None:
        """Give at least the links of a key's page, at a fraction of the cost, or else None."""
        response = MISSING if self.web_root.path_of(key) is None else self.predictor.get(key)
        content = _read(response.file) if response.file and not response.location else None
        hrefs = possible_links(content) if content else None
        return None if hrefs is None else linked_urls(hrefs, url.from_key(key))

    def header_rules_for(self, address: str) -> Response:
        """Apply only the header rules, even where code may answer. A preview shows the rest."""
        key = url.comparable(address)
        response = self.predictor.get(key) if self.web_root.path_of(key) is not None else MISSING
        rules = Response(
            headers=response.headers,
            possible_headers=response.possible_headers,
            hosts=response.hosts or self.hosts,
        )
        return _with_page(rules, address, with_links=False)


def _with_page(response: Response, address: str, with_links: bool) -> Response:
    """Add what the response's file and headers say to crawlers."""
    content = _read(response.file) if response.file else None
    if response.file and content and _UNFINISHED.match(content):
        return Response(None, not_checked=say(_TEMPLATE), cause=Cause(response.file, 1))
    page = resolved(read_page(content, with_links=with_links), address)
    for header in response.headers:
        sent, cause = resolved(_said_by(header), address), header.cause
        if sent.noindex and not page.noindex:
            page, response = page._replace(noindex=sent.noindex), response._replace(cause=cause)
        page = page._replace(barred_by_headers=page.barred_by_headers | sent.barred_by_headers)
        if sent.has_nofollow_header:
            page = page._replace(has_nofollow_header=True)
        if sent.canonicals:
            page = page._replace(canonicals=sent.canonicals + page.canonicals)
            response = response._replace(canonical_cause=cause)
    if response.possible_headers and not page.noindex:
        causes = (each.cause for each in response.possible_headers if _said_by(each).noindex)
        response = response._replace(passed_over_noindex=next(causes, None))
    return response._replace(page=page)


def _said_by(header: SentHeader) -> Page:
    return read_page(None, [(header.name, header.value.encode().decode("latin-1"))])


def _read(file: str) -> bytes | None:
    """Read as much of a page as crawlers do. Return None for any other kind of file."""
    if not file.lower().endswith(HTML_SUFFIXES) and "." in os.path.basename(file):
        return None
    try:
        with open(file, "rb") as stream:
            size = os.fstat(stream.fileno()).st_size  # reading allocates all that is asked for
            return stream.read(min(size, limits.PAGE_BYTES))
    except OSError as error:
        raise CheckError(f"cannot read {relative(file)}: {reason(error)}") from error
