"""What a host does, as data: its rules, and the files that it tries for a URL."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..results import Cause
from ..sentences import later
from .regex import Regex

# These sentences say why an answer is not known.
CODE = later("Code decides what the host answers.")
CONDITION = later("A rule depends on the visitor's country, language, cookies or headers.")
PROXY = later("A rule passes the request to another server.")
PATTERN = later("A rule has a pattern whose effect cannot be predicted.")
TOO_MANY = later("Too many rules might match the URL.")
GENERATED = later("The host may make pages from a file or folder in the repository.")
UNBUILT = later("site-root is a folder of sources, and the build may make the page.")
SCRIPT = later("A script on the server makes the page.")
IIS = later("IIS may answer by a rule, or with a file in another letter case.")
PROJECT_SITE = later("GitHub Pages may serve another repository's site at that path.")
OUTSIDE = later("The answer comes from outside site-root.")

SERVER_SCRIPTS = (".php", ".phtml", ".asp", ".aspx", ".jsp", ".cfm", ".cgi")


class HostRequest(NamedTuple):
    """The parts of a requested URL's key."""

    origin: str
    path: str
    query: str


Condition = Callable[[HostRequest], dict[str, str] | None]  # returns its captures, or None


class HostRule(NamedTuple):
    """A redirect, rewrite, header or ignore rule."""

    pattern: Regex
    cause: Cause | None
    target: str = ""  # with `:name` for a capture; for a header, its value
    status: int = 200
    force: bool = True  # It applies even if a file exists. A header replaces earlier ones.
    conditions: Sequence[Condition] = ()
    unknown: str = ""  # why its effect cannot be known
    header: str = ""  # the name of the header that it sets, in lower case

    @property
    def runs_code(self) -> bool:
        return self.unknown is CODE


# For each ending of a request's path, longest first: the endings of the files that are tried in
# turn, each with the ending of the URL that serves it. If that differs, the host redirects. A file
# ending of "/" is a folder, and a URL ending of None means that the host may generate a page.
Endings = Mapping[str, Mapping[str, str | None]]


class Routing(NamedTuple):
    """How a host serves one site."""

    endings: Endings
    redirect_status: int = 301  # of the redirects that `endings` makes
    settings: Mapping[str, Cause | None] = {}  # the cause of those redirects, for each ending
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
