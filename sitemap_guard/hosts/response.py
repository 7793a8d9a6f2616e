"""What a host answers for a URL, be it a built folder or the live site."""

from typing import TYPE_CHECKING, NamedTuple, Protocol

from .. import limits
from ..project.search import HTML_SUFFIXES
from ..results import Cause

if TYPE_CHECKING:
    from ..pages.page import Page

# For a path with this name, the error page is read too.
NO_SUCH_PAGE = "sitemap-guard-no-such-page"


class SentHeader(NamedTuple):
    name: str  # in lower case
    value: str
    cause: Cause | None


class Response(NamedTuple):
    """What a URL answers. Every URL in it is absolute and public, and none names a preview."""

    status: int | None = None  # 0 if no answer came; None if it is not known
    trouble: str = ""  # a sentence on why a request failed, such as "The server answers 404"
    location: str | None = None
    page: "Page | None" = None  # what its HTML and its headers say
    not_checked: str | None = None  # a sentence on why the answer, or its page, is not known
    is_failure: bool = False  # a request got neither the page nor a redirect
    # The rest is for an answer that is predicted from files.
    file: str | None = None  # the page served or redirected to; with an error, one not served
    headers: tuple[SentHeader, ...] = ()  # the X-Robots-Tag and Link headers that rules add
    # The file exists, but code, a condition or an unreadable config may answer before it.
    code_may_answer_first: bool = False
    may_hide_headers: bool = False  # with that, a header rule may apply that is in no field here
    possible_headers: tuple[SentHeader, ...] = ()  # those that any of the possible hosts adds
    passed_over_noindex: Cause | None = None  # a header rule that may apply, and is not counted
    missing_from: str | None = None  # the folder that has no page for it
    sends_home_page: bool = False  # the host sends its home page in place of the 404
    is_shell: bool = False  # a catch-all rewrite answers with the app's shell
    may_redirect_to: str | None = None  # the possible hosts disagree, and at least half redirect
    hosts: str = ""  # who would answer so, each with the file that points to it
    cause: Cause | None = None  # the rule or setting that decides, or the reason for `not_checked`
    canonical_cause: Cause | None = None  # the rule that sends a canonical in a Link header

    @property
    def is_undecided(self) -> bool:
        """Whether no rule applies, so that the answer depends on files that are not checked."""
        return not (self.status or self.not_checked or self.headers or self.may_redirect_to)

    @property
    def is_unclear(self) -> bool:
        """Whether a request left it open if there is a page, as a timeout or a 503 does."""
        return bool(self.not_checked) or self.status in (0, 429) or (self.status or 0) >= 500

    @property
    def has_no_file(self) -> bool:
        return self.is_shell or self.missing_from is not None

    def redirect_target(self, key: str) -> str | None:
        """Give the URL that this answer for `key` leads to, by its status or by a refresh."""
        return self.location or (self.page.refresh_target(key) if self.page else None)

    def is_other_than(self, file: str) -> bool:
        """Whether the host would certainly answer with something else than this file."""
        is_rewritten = self.cause is not None and self.file not in (None, file)
        return bool(self.location) or self.has_no_file or is_rewritten

    @property
    def is_no_sitemap(self) -> bool:
        """Whether a sitemap's URL ends in a redirect loop, a missing file or an HTML page."""
        is_page = self.file is not None and self.file.endswith(HTML_SUFFIXES)
        return (
            bool(self.location) or self.has_no_file or (is_page and not self.code_may_answer_first)
        )


UNDECIDED = Response()
MISSING = Response(404)


class Host(Protocol):
    def get(self, address: str) -> Response | None:
        """Return None if this host can say nothing about the URL."""


def after_redirects(response: Response, host: Host) -> Response | None:
    """Follow redirects as far as crawlers do. Return None if they leave the host."""
    for _ in range(limits.REDIRECTS):
        if not response.location:
            break
        if (following := host.get(response.location)) is None:
            return None
        response = following
    return response
