"""What a host does, as data, and what it answers."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..results import Cause
from .regex import Regex

# Why an answer is not known. The answer's cause is the file that "this" stands for.
CODE = "Code decides what the host answers."
CONDITION = "A rule depends on the visitor's country, language, cookies or headers."
PROXY = "A rule passes the request to another server."
PATTERN = "A rule has a pattern whose effect cannot be predicted."
TOO_MANY = "Too many rules might match the URL."
GENERATED = "The host may make pages from a file or folder in the repository."
UNBUILT = "site-root is a folder of sources, and the build may make the page."
SCRIPT = "A script on the server makes the page."
PROJECT_SITE = "GitHub Pages may serve another repository's site at that path."
OUTSIDE = "The answer comes from outside site-root."


class SentHeader(NamedTuple):
    name: str  # in lower case
    value: str
    cause: Cause | None


class Answer(NamedTuple):
    status: int | None = None  # None if unknown, or if it depends on files that are not checked
    location: str = ""  # where a redirect leads: an absolute, encoded URL
    file: str | None = None  # the page served or redirected to; with 404, one that is unpublished
    is_shell: bool = False  # a catch-all rewrite answers with the app's shell
    sends_home_page: bool = False  # with 404: the host would send that page, and hide the status
    headers: tuple[SentHeader, ...] = ()
    cause: Cause | None = None  # the rule or setting that decided, or the reason for `unknown`
    unknown: str = ""  # why the answer cannot be known, as a sentence
    code_may_answer_first: bool = False  # the file exists, but the host may send something else


UNDECIDED = Answer()
MISSING = Answer(404)


class HostRequest(NamedTuple):
    """A key, taken apart."""

    origin: str
    path: str
    query: str


Condition = Callable[[HostRequest], dict[str, str] | None]  # its captures if it holds


class HostRule(NamedTuple):
    """A redirect, rewrite, header or ignore rule."""

    pattern: Regex
    cause: Cause | None
    target: str = ""  # with `:name` for a capture; for a header, its value
    status: int = 200
    force: bool = True  # it beats a file; a header replaces the earlier ones of its name
    conditions: Sequence[Condition] = ()
    unknown: str = ""  # why its effect cannot be known
    header: str = ""  # the name of the one that it sets, in lower case


# For each ending of a request's path, longest first: the endings of the files that are tried in
# turn, each with the ending of the URL that serves it. If that differs, the host redirects. A file
# ending of "/" is a folder, and a URL ending of None means that the host may generate a page.
Endings = Mapping[str, Mapping[str, str | None]]


class Routing(NamedTuple):
    """How a host serves one site."""

    endings: Endings
    redirect_status: int = 301  # of the redirects that `endings` makes
    settings: Mapping[str, Cause | None] = {}  # by the request's ending, the cause of those
    rules: Sequence[HostRule] = ()  # the first match wins
    headers: Sequence[HostRule] = ()  # those that say something to crawlers
    unpublished: Sequence[HostRule] = ()  # for a file's path; the last match wins, and 404 drops it
    ignores_case: bool = False
    redirects_to_lower_case: bool = False
    redirects_only_to_same_file: bool = False
    redirects_after_rewrite: bool = False
    keeps_doubled_slashes: bool = False  # in a redirect's target
    falls_back_to_home_page: bool = False  # for a missing URL with no 404.html above it
    follows_dead_rewrites: bool = False  # later rewrites get a target that has no file
