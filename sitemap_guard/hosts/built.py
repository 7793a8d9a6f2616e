"""A built site in a folder, served as its static host would serve it."""

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from .. import limits, url
from ..errors import CheckError, reason
from ..pages.folder import WebRoot
from ..pages.page import read_page
from ..pages.references import resolved
from ..paths import as_text, relative
from ..project.search import HTML_SUFFIXES
from ..results import Cause
from .response import Response

if TYPE_CHECKING:
    from .detection import StaticHost
    from .prediction import Predictor
    from .routing import Answer

# Front matter, PHP or a command for the server stands at the start of the file.
_UNFINISHED = re.compile(rb"(?:\xef\xbb\xbf)?(?:---\s*\n|<\?php|#!)")
_TEMPLATE = "The file is a template or a script, and not the finished page."


class BuiltSite(NamedTuple):
    web_root: WebRoot
    predictor: "Predictor"

    @property
    def hosts(self) -> str:
        """Those that the evidence allows; empty if there is none."""
        return _described(self.predictor.hosts)

    def get(self, address: str) -> Response | None:
        key = url.comparable(address)
        if (path := self.web_root.path_of(key)) is None:
            return None
        answer, hosts, may_redirect, redirecting = self.predictor.get(key)
        if answer.status is None and not (answer.unknown or answer.headers or may_redirect):
            return None
        cause = answer.cause
        if answer.unknown:
            return Response(None, not_checked=answer.unknown, cause=cause)
        response = Response(answer.status, file=answer.file, hosts=_described(hosts), cause=cause)
        if answer.code_may_answer_first:
            return _with_page(
                response._replace(hosts="", code_may_answer_first=True), answer, address
            )
        if answer.location:
            return response._replace(location=answer.location)
        if answer.status not in (200, None):
            withheld = answer.file or (answer.cause and self.web_root.folder.page(path)) or None
            folder = relative(self.web_root.folder.path)
            return response._replace(
                file=withheld, missing_from=folder, sends_home_page=answer.sends_home_page
            )
        if answer.is_shell:
            return response._replace(is_shell=True)
        if may_redirect:
            hosts_that_do = _described(redirecting)
            response = response._replace(may_redirect_to=may_redirect.location, hosts=hosts_that_do)
        return _with_page(response, answer, address)


def _described(hosts: Sequence["StaticHost"]) -> str:
    return " and ".join(
        f"{host.name} ({_shown(host.evidence[0])})" if host.evidence else host.name
        for host in hosts
    )


def _shown(path: str) -> str:
    return as_text(relative(path))


def _with_page(response: Response, answer: "Answer", address: str) -> Response:
    content = _read(answer.file) if answer.file else None
    if answer.file and content and _UNFINISHED.match(content):
        return Response(None, not_checked=_TEMPLATE, cause=Cause(answer.file, 1))
    page = resolved(read_page(content), address)
    for name, value, cause in answer.headers:
        sent = resolved(read_page(None, [(name, value.encode().decode("latin-1"))]), address)
        if sent.noindex and not page.noindex:
            page, response = page._replace(noindex=sent.noindex), response._replace(cause=cause)
        if sent.canonicals:
            page = page._replace(canonicals=sent.canonicals + page.canonicals)
            response = response._replace(canonical_cause=cause)
    return response._replace(page=page)


def _read(file: str) -> bytes | None:
    """As much as crawlers read of a page; nothing of any other kind of file."""
    if not file.lower().endswith(HTML_SUFFIXES) and "." in os.path.basename(file):
        return None
    try:
        with open(file, "rb") as stream:
            size = os.fstat(stream.fileno()).st_size  # reading allocates all that is asked for
            return stream.read(min(size, limits.PAGE_BYTES))
    except OSError as error:
        raise CheckError(f"cannot read {relative(file)}: {reason(error)}") from error
