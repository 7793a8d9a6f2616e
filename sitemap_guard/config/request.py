"""What a run is asked to do, and what its steps then work with."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from .. import limits, url
from ..engine.findings import Storage
from ..engine.workers import Progress, Workers
from ..errors import CheckError
from ..paths import relative
from ..scratch import Scratch
from ..sites.arguments import Arguments, governed_by, read_arguments
from ..sites.registry import LoadOptions
from .config import Config, governs_sitemaps
from .keys import site_url
from .nodes import Node

if TYPE_CHECKING:
    from ..hosts.live import Web


class Request(NamedTuple):
    arguments: Sequence[str]
    config: Config
    max_per_rule: int = 0
    jobs: int | None = 1  # None starts as many workers as are worth their start-up
    skip_foreign: bool = False
    online: bool = False
    preview: str | None = None  # this and the other URLs may hold a login
    max_pages: int | None = None
    named_mirror: str | None = None  # --primary-mirror, which is trusted like a URL argument
    headers: str = ""  # one header on each line
    concurrency: int = limits.CONCURRENCY
    timeout: float | None = None
    compare: str | None = None
    new_only: bool = False
    compares_findings: bool = (
        False  # The report is to say which findings are new and which are gone.
    )
    baseline: str | bool = True  # a file; or whether to use the default one, if it exists
    update_baseline: bool = False
    fix: bool = False
    sync: bool = False
    diff: Callable[[str], None] | None = None  # --diff passes each line of its output to this
    progress: Progress = lambda _: None
    reports_interrupt: bool = False  # Ctrl-C gives the findings so far, and is not raised

    @property
    def repairs(self) -> bool:
        return self.fix or self.sync or self.diff is not None


class Setup(NamedTuple):
    """What every step of a run works with."""

    request: Request
    arguments: Arguments
    loading: LoadOptions
    workers: Workers
    storage: Storage
    baseline_file: str | None

    def scrub(self, text: str) -> str:
        """Hide the secrets that a server may have echoed into a text."""
        return self.loading.web.client.scrub(text) if self.loading.web else text


@contextmanager
def set_up(request: Request, scratch: Scratch) -> Iterator[Setup]:
    """On the way out, close the connections and hide the secrets in an error."""
    config = request.config
    request, web = _connect(request, scratch)
    if config.settings().check_pages and not config.site_roots():
        raise CheckError("check-pages needs site-root, the folder that holds the built site")
    words = []
    for word in request.arguments or _default_arguments(config):
        is_governing = governs_sitemaps(word) and os.path.isfile(word)
        words += governed_by(word, config.site_roots()) if is_governing else [word]
    arguments = read_arguments(words, request.skip_foreign, scratch)
    baseline_file = _baseline_file(request)
    needs_every_finding = (
        request.new_only or request.compares_findings or request.repairs or baseline_file
    )
    setup = Setup(
        request,
        arguments,
        LoadOptions(config.settings_for, scratch, web, request.online, progress=request.progress),
        Workers(scratch, request.jobs, request.progress),
        Storage(scratch, 0 if needs_every_finding else request.max_per_rule),
        baseline_file,
    )
    try:
        yield setup
    except CheckError as error:
        raise CheckError(setup.scrub(str(error))) from None
    finally:
        if web:
            web.close()


def _default_arguments(config: Config) -> list[str]:
    roots = config.site_roots()
    if unbuilt := [relative(root) for root in roots if not os.path.isdir(root)]:
        raise CheckError(f"site-root {unbuilt[0]} does not exist; build the site first")
    return roots if config.settings().site_root else [os.curdir, *roots]


def _connect(request: Request, scratch: Scratch) -> "tuple[Request, Web | None]":
    """Make an HTTP client if the run needs one, and move the logins from the URLs to it."""
    if not (request.online or any(map(url.is_url, [*request.arguments, request.compare or ""]))):
        return request, None
    from ..hosts.live import Access, connect
    from ..net.credentials import Header, parse_headers, split_login

    logins: dict[str, list[Header]] = {}

    def bare(word: str) -> str:
        if not url.is_url(word):
            return word
        address, login = split_login(word)
        try:
            logins.setdefault(url.normal_origin_of(address), []).extend(login)
        except url.BadOriginError as error:
            raise CheckError(url.mask(error.about(url.mask_tokens(address)))) from None
        return address

    words, compare = list(map(bare, request.arguments)), request.compare and bare(request.compare)
    access = Access(
        list(filter(url.is_url, words)),
        list(filter(url.is_url, [bare(request.named_mirror or ""), compare or ""])),
        request.preview and site_url(Node(bare(request.preview), "--preview")),
        parse_headers(request.headers),
        logins,
        request.concurrency,
        request.timeout,
    )
    if access.headers and not (access.arguments or access.others or access.preview):
        raise CheckError("headers go only to a URL on the command line; pass --primary-mirror")
    web = connect(access, request.config.settings(), scratch)
    scrub, progress = web.client.scrub, request.progress
    return request._replace(
        arguments=words, compare=compare, progress=lambda x: progress(scrub(x))
    ), web


def _baseline_file(request: Request) -> str | None:
    if isinstance(request.baseline, str):
        return os.path.abspath(request.baseline)
    default = request.config.baseline_path()
    is_used = request.update_baseline or (request.baseline and os.path.lexists(default))
    return default if is_used else None
