"""Answer a request as a host with a given routing would."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from .. import url
from ..pages.folder import Folder
from ..paths import as_path, as_text, is_inside, names_in
from ..project.search import HTML_SUFFIXES
from ..results import Cause
from ..sentences import say
from .headers import for_crawlers
from .matching import HostRules, Match
from .regex import WILDCARD
from .response import MISSING, UNDECIDED, Response, SentHeader
from .routing import CODE, GENERATED, OUTSIDE, PATTERN, PROXY, HostRequest, HostRule, Routing

_MOST_REWRITES = 5


class Files:
    """Find site-root's files by their URL's path. The hosts share it, so that its cache is used."""

    def __init__(self, folder: Folder, base: str) -> None:
        self.folder, self.base = folder, base
        self.exact = lru_cache(maxsize=16)(self._exact)
        self._names = lru_cache(maxsize=1024)(_names_by_lower_case)

    def _exact(self, path: str) -> str | None:
        """A path that ends with a slash finds a folder."""
        if not path.startswith(self.base):
            return None
        inner = path[len(self.base) :]
        if not path.endswith("/"):
            return self.folder.file(inner)
        folder = os.path.join(self.folder.path, as_path(url.unquote(inner)))
        real_root = os.path.realpath(self.folder.path)
        is_there = os.path.isdir(folder) and is_inside(os.path.realpath(folder), real_root)
        return os.path.normpath(folder) if is_there else None

    def covers(self, path: str) -> bool:
        return (path + "/").startswith(self.base)

    def page(self, path: str) -> str | None:
        """Find the file that most hosts would serve for this path."""
        return self.folder.page(path[len(self.base) :]) if self.covers(path) else None

    def any_case(self, path: str) -> str | None:
        if (file := self.exact(path)) or not path.startswith(self.base):
            return file
        here, names = self.folder.path, []
        for segment in path[len(self.base) :].split("/"):
            name = self._names(here).get(url.unquote(segment).lower())
            if name is None or os.path.islink(here := os.path.join(here, name)):
                return None
            names.append(as_text(name).replace("%", "%25"))
        return self.folder.file("/".join(names))


def _names_by_lower_case(folder: str) -> dict[str, str]:
    return {as_text(name).lower(): name for name in names_in(folder)}


class Resolver:
    """One host's answers. Without `files`, it gives only those that a rule alone decides."""

    def __init__(self, routing: Routing, files: Files | None) -> None:
        self._routing, self._files = routing, files
        self._rules = HostRules(routing.rules)
        self._headers = HostRules(for_crawlers(routing.headers))
        self._unpublished = HostRules(routing.unpublished)

    def answer(self, request: HostRequest) -> Response:
        answer = self._route(request)
        if answer.status == 404 and self._routing.falls_back_to_home_page:
            return answer._replace(sends_home_page=self._gets_home_page(request.path))
        if not (self._routing.headers and answer.status in (200, None)):
            return answer
        sent: list[SentHeader] = []
        for _, rule, value in self._headers.matches(request):
            if rule.force:
                sent = [each for each in sent if each.name != rule.header]
            if value and not rule.unknown:
                sent.append(SentHeader(rule.header, value, rule.cause))
            if rule.unknown and not (answer.not_checked or answer.code_may_answer_first):
                answer = _despite(rule, None if answer.is_shell else answer.file)
            if rule.unknown:
                answer = answer._replace(may_hide_headers=True)
        return answer._replace(headers=tuple(sent)) if sent else answer

    def _gets_home_page(self, path: str) -> bool:
        """Whether there is a home page, and no 404.html in any folder on the way to `path`."""
        if not (self._files and self._files.exact(self._files.base + "index.html")):
            return False
        folders = accumulate(f"{segment}/" for segment in path.split("/")[:-1])
        return not any(self._files.exact(f"{folder}404.html") for folder in folders)

    def _route(self, request: HostRequest) -> Response:
        answer = self._serve(request) if self._files else UNDECIDED
        match = next(self._rules.matches(request), None)
        for _ in range(_MOST_REWRITES):
            if not match or (not match.rule.force and answer.status != 404):
                return answer
            position, rule, target = match
            if rule.unknown:
                return _despite(rule, self._file_behind(request, answer) if rule.force else None)
            if 300 <= rule.status < 400:
                location = _location(target, request, self._routing.keeps_doubled_slashes)
                return Response(rule.status, location=location, cause=rule.cause)
            if rule.status != 200:
                return Response(rule.status, cause=rule.cause)
            if url.is_url(target):
                return Response(not_checked=say(PROXY), cause=rule.cause)
            if not self._files:
                return UNDECIDED
            request = request._replace(path=url.decode(url.rooted(url.bare(target))))
            answer = self._rewritten(request, match, answer.file)
            if not (answer.file or "").endswith(HTML_SUFFIXES) and (
                function := self._code(request)
            ):
                return Response(not_checked=say(CODE), cause=function.cause)
            if answer.status != 404 or not self._routing.follows_dead_rewrites:
                return answer
            later = self._rules.matches(request)
            match = next((m for m in later if m.position > position and not m.rule.force), None)
        return Response(not_checked=say(PATTERN), cause=answer.cause)

    def _code(self, request: HostRequest) -> HostRule | None:
        """Find a rule that gives the request to code, wherever it stands among the rules."""
        return next((x.rule for x in self._rules.matches(request) if x.rule.runs_code), None)

    def _file_behind(self, request: HostRequest, served: Response) -> str | None:
        """Guess the file that code would send, from what the host serves without code."""
        if served.file:
            return None if served.status == 404 else served.file
        return self._files.page(request.path) if self._files else None

    def _rewritten(self, request: HostRequest, match: Match, own_file: str | None) -> Response:
        rule, answer = match.rule, self._serve(request)
        if answer.location and not (rule.force and self._routing.redirects_after_rewrite):
            answer = Response(200, file=answer.file)
        is_site_wide = set(rule.pattern.fixed_text) - {"/"} == {WILDCARD}
        is_catch_all = is_site_wide and match.target == rule.target
        is_shell = is_catch_all and answer.status == 200 and answer.file != own_file
        return answer._replace(cause=rule.cause, is_shell=is_shell)

    def _serve(self, request: HostRequest) -> Response:
        """Answer from the files alone, without the redirect and rewrite rules."""
        routing, path = self._routing, request.path
        if self._files and not self._files.covers(path):
            return Response(not_checked=say(OUTSIDE))
        ending, dropped = self._ending(path), MISSING
        for file, own_path, file_path in self._candidates(path):
            if rule := self._dropping(file_path):
                if rule.unknown:
                    return _despite(rule, None if own_path is None else file)
                dropped = Response(404, file=file, cause=rule.cause)
                continue
            if own_path is None:
                return Response(not_checked=say(GENERATED), cause=Cause(file))
            if routing.redirects_to_lower_case and file.endswith(".html"):
                own_path = _lower_case(own_path)
            if own_path == path:
                return Response(200, file=file)
            if routing.redirects_only_to_same_file and self._served_at(own_path) != file:
                if file_path == path:
                    return Response(200, file=file)
                continue
            location, cause = _location(own_path, request), routing.settings.get(ending)
            return Response(routing.redirect_status, location=location, file=file, cause=cause)
        return dropped

    def _ending(self, path: str) -> str:
        return next(filter(path.endswith, self._routing.endings))

    def _candidates(self, path: str) -> Iterator[tuple[str, str | None, str]]:
        """Yield each file that could answer, the path that serves it, and its own path."""
        assert self._files
        find = self._files.any_case if self._routing.ignores_case else self._files.exact
        ending = self._ending(path)
        stem = path.removesuffix(ending)
        for file_ending, own_ending in self._routing.endings[ending].items():
            if file := find(stem + file_ending):
                own_path = None if own_ending is None else stem + own_ending or "/"
                yield file, own_path, stem + file_ending

    def _served_at(self, path: str) -> str | None:
        return next((file for file, own, _ in self._candidates(path) if own == path), None)

    def _dropping(self, file_path: str) -> HostRule | None:
        """Find the rule that keeps a file from being published."""
        if not (self._files and self._routing.unpublished):
            return None
        inner = file_path[len(self._files.base) - 1 :]
        matches = list(self._unpublished.matches(HostRequest("", inner, "")))
        last = matches[-1].rule if matches else None
        return last if last and (last.status == 404 or last.unknown) else None


def _despite(rule: HostRule, file: str | None) -> Response:
    """Answer under a rule whose effect is not known. A file that exists is still read."""
    if file:
        return Response(200, file=file, code_may_answer_first=True)
    return Response(not_checked=say(rule.unknown), cause=rule.cause)


def _lower_case(path: str) -> str:
    """Put the ASCII letters in lower case, except those in a percent escape."""
    return re.sub("(%..)|[A-Z]+", lambda found: found[1] or found[0].lower(), path)


def _location(target: str, request: HostRequest, keeps_doubled_slashes: bool = False) -> str:
    """Make a redirect's target absolute. It keeps the request's query unless it has its own."""
    origin, rest = url.split(target)
    rest, mark, fragment = url.rooted(rest).partition("#")
    path, question, query = rest.partition("?")
    if not keeps_doubled_slashes:  # a splat may bring its own slash
        rest = re.sub("//+", "/", path) + question + query
    if request.query and not question:
        rest += "?" + request.query
    return (origin or request.origin) + url.encode(rest + mark + fragment)
