"""Take a request through Apache's steps: access, MultiViews, rewrites, redirects and indexes."""

import os
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from .... import url
from ....pages.folder import Folder
from ....paths import as_path, as_text, relative
from ....project.untracked import is_untracked
from ....results import Cause
from ....sentences import later, say
from ...checkout import Checkout
from ...matching import MOST_TRIED
from ...response import MISSING, NO_SUCH_PAGE, UNDECIDED, Response
from ...routing import (
    CODE,
    GENERATED,
    OUTSIDE,
    SERVER_SCRIPTS,
    TOO_MANY,
    HostRequest,
)
from .config import Config
from .htaccess import Htaccess
from .request import (
    DOCUMENT_ROOT,
    LONGEST_TEXT,
    NEEDS_FILES,
    UNPREDICTABLE,
    Request,
    UnknownAnswerError,
    as_bytes,
    as_letters,
    escaped,
    group,
)
from .rewrite import REDIRECTS, Pass

_UNREAD = later("The rules in {path} were not checked, because of line {line}. {reason}")
_MOST_PASSES = 11  # Apache answers 500 in place of the next internal redirect.
_INDEXES = ("index.html", "index.php", "index.htm")
_RESTART = 100  # In place of a status, this says that Apache starts again at `location`.
# Apache refuses some of these in a path, and decodes or resolves others anew in each pass.
_ODD_PATH = re.compile(r"[\0-\x1f%?#]|/\.\.?(/|$)")


class _Found(NamedTuple):
    """Where a path leads on disk."""

    path: str  # up to the first segment that is not a folder
    path_info: str  # the rest
    kind: str | None  # "file", "folder", or None if there is no such thing
    file: str  # on our disk
    htaccess_files: tuple[str, ...]  # from the top folder down


class Apache:
    """Without `pages`, it gives only what the rules decide whatever is on disk."""

    def __init__(self, checkout: Checkout, pages: Folder | None, is_certain: bool) -> None:
        """`is_certain` says that the server has Apache's defaults, so MultiViews is off."""
        self._checkout, self._pages, self._is_certain = checkout, pages, is_certain
        self._folder = pages or Folder(checkout.root)
        self._base = as_bytes(url.unquote(checkout.base))
        top = checkout.published(".htaccess")
        self._above = (top,) if top and os.path.dirname(top) != checkout.root else ()
        self.not_checked: list[str] = []  # a sentence for each file that could not be read
        self._htaccess, self._config = cache(self._read), cache(self._merge)
        self._find = lru_cache(maxsize=16)(self._walk)
        self._shell = cache(self._answer_for_no_page)

    def answer(self, sent: HostRequest) -> Response:
        answer = self._for_page(sent)
        if not answer.code_may_answer_first:
            return answer
        files = self._config(self._find(as_bytes(url.unquote(sent.path))).htaccess_files).files
        may_hide_headers = any(each.has_header_rule or each.why_unread for each in files)
        return answer._replace(may_hide_headers=may_hide_headers)

    def _for_page(self, sent: HostRequest) -> Response:
        """Fall back on the URL's own file, and tell a page from the answer for any URL at all."""
        answer = self._answer(sent)
        if answer.not_checked and (file := self._own_file(sent.path)):
            return Response(200, file=file, code_may_answer_first=True)
        is_fallback = answer.status == 200 and answer.cause and answer == self._shell(sent.origin)
        if is_fallback and answer.file != self._own_file(sent.path):
            return self._if_negotiated(sent.path) or answer._replace(is_shell=True)
        return answer

    def _answer_for_no_page(self, origin: str) -> Response:
        return self._answer(HostRequest(origin, self._checkout.base + NO_SUCH_PAGE, ""))

    def _own_file(self, path: str) -> str | None:
        is_inside = (path + "/").startswith(self._checkout.base)
        return (
            self._folder.page(path[len(self._checkout.base) :])
            if self._pages and is_inside
            else None
        )

    def _if_negotiated(self, path: str) -> Response | None:
        """Give `a.html` for `/a` if the host may have turned MultiViews on, as many do."""
        found, file = self._find(as_bytes(url.unquote(path))), self._own_file(path)
        is_set = self._is_certain or "multiviews" in self._config(found.htaccess_files).settings
        if is_set or file != found.file + ".html":
            return None
        return Response(200, file=file, code_may_answer_first=True)

    def _answer(self, sent: HostRequest) -> Response:
        request = Request(sent, self._has_file if self._pages else None)
        path = as_bytes(sent.path if "%2F" in sent.path else url.unquote(sent.path))
        try:
            answer, config = self._follow(path, request)
            if answer.status == 404 and (negotiated := self._if_negotiated(sent.path)):
                return negotiated
            document = config.settings.get(f"errordocument {answer.status}")
            if not (document and re.fullmatch("(/|https?://)[^ ]*", document.words[0])):
                return answer
            return self._with_error_document(answer, document.words[0], document.cause, request)
        except UnknownAnswerError as error:
            if error.reason == NEEDS_FILES:
                return UNDECIDED
            return Response(not_checked=say(error.reason), cause=error.cause)

    def _with_error_document(
        self, answer: Response, document: str, cause: Cause, request: Request
    ) -> Response:
        """A page keeps the status. A script or a rewrite rule on the way there can replace it."""
        if url.is_url(document):
            return Response(302, location=_location(document, ""), cause=cause)
        request.restart(answer.status or 0)
        path, _, request.query = document.partition("?")
        page, _ = self._follow(path, request)
        if page.code_may_answer_first or (page.file or path).lower().endswith(SERVER_SCRIPTS):
            raise UnknownAnswerError(CODE, cause)
        if page.status in (200, None, answer.status) or page == MISSING:
            return answer
        raise UnknownAnswerError(UNPREDICTABLE, cause)

    def _follow(self, path: str, request: Request) -> tuple[Response, Config]:
        """Follow the internal redirects. Return the last answer, and the config that gave it."""
        cause = None
        for _ in range(_MOST_PASSES):
            if _ODD_PATH.search(path) or len(path) > LONGEST_TEXT or " " in request.query:
                raise UnknownAnswerError(UNPREDICTABLE, cause)
            answer, config = self._look_up(re.sub("//+", "/", path), request)
            if answer.status != _RESTART:
                return answer._replace(cause=answer.cause or cause), config
            path, cause = answer.location or "", answer.cause
            request.restart(200)
        return Response(500, cause=cause), config

    def _look_up(self, path: str, request: Request, depth: int = 0) -> tuple[Response, Config]:
        """Make one pass. `depth` counts the subrequests, by which Apache looks for an index."""
        if not (path + "/").startswith(self._base):
            raise UnknownAnswerError(OUTSIDE, None)
        found = self._find(path)
        config = self._config(found.htaccess_files)
        if not self._pages and config.depends_on_files(path, request):
            return UNDECIDED, config
        found = found if self._pages else found._replace(path=path, path_info="")
        config = config.for_file(found.path, request)
        if config.denial:
            return config.denial, config
        if not found.kind and config.is_on("multiviews"):
            cause = config.settings["multiviews"].cause
            if variant := self._variant(found, cause):
                # Apache tries the variant in a subrequest, and then takes it for the request.
                path = found.path + variant + found.path_info
                tried, _ = self._look_up(path, request, depth + 1)
                if tried.status != 200 and tried != MISSING:
                    raise UnknownAnswerError(UNPREDICTABLE, cause)
                return self._look_up(path, request, depth)
        rewritten = None
        if rules := config.rules_for(found.path, request):
            rewritten = Pass(rules, request, found.path, found.path_info).run(depth > 0)
        if rewritten and rewritten.status:
            location = _location(rewritten.target, rewritten.query) if rewritten.target else None
            return Response(rewritten.status, location=location, cause=rewritten.cause), config
        request.query = rewritten.query if rewritten else request.query
        if redirect := _redirect(config.files, path, request):
            return redirect, config
        if not self._pages:
            return Response(headers=config.sent_headers()), config
        if found.kind == "folder" and not path.endswith("/") and config.is_on("directoryslash"):
            location = _location(request.origin + escaped(path) + "/", request.query)
            return Response(301, location=location), config
        file = found.file if found.kind == "file" else None
        if rewritten:
            return Response(
                _RESTART, "", rewritten.target, file=file, cause=rewritten.cause
            ), config
        if file:
            return _served(file, found.path_info, config), config
        return self._in_place_of_file(path, found, config, request, depth)

    def _in_place_of_file(
        self, path: str, found: _Found, config: Config, request: Request, depth: int
    ) -> tuple[Response, Config]:
        """Find a folder's index, or the fallback for a path that leads nowhere."""
        setting = config.settings.get("directoryindex" if found.kind else "fallbackresource")
        names = setting.words if setting else _INDEXES if found.kind else ()
        cause = setting.cause if setting else None
        if names and (depth > 2 or len(names) > MOST_TRIED):
            raise UnknownAnswerError(UNPREDICTABLE, cause)
        failure = None
        for name in () if names == ["disabled"] or (found.kind and path[-1] != "/") else names:
            if _ODD_PATH.search(name):
                raise UnknownAnswerError(UNPREDICTABLE, cause)
            inner = name if name.startswith("/") else path[: path.rindex("/") + 1] + name
            query, has_ended, request.has_ended = request.query, request.has_ended, False
            answer, inner_config = self._look_up(inner, request, depth + 1)
            request.has_ended = has_ended
            if answer.file or answer.status in REDIRECTS:
                return answer._replace(
                    cause=answer.cause or (None if found.kind else cause)
                ), inner_config
            request.query = query
            failure = failure if answer.status in (404, _RESTART) else answer
        if failure or not found.kind:
            return failure or MISSING, config
        if config.is_on("indexes"):
            raise UnknownAnswerError(GENERATED, Cause(found.file))
        return Response(403, cause=config.settings["indexes"].cause), config

    def _variant(self, found: _Found, cause: Cause) -> str | None:
        """Return the extension of the one file that MultiViews would serve."""
        folder, name = os.path.split(found.file)
        names = self._folder.entries(folder)
        extensions = [x[len(name) :] for x in names if x.startswith(name + ".")]
        if extensions not in ([], [".html"], [".htm"], [".pdf"], [".php"]):
            raise UnknownAnswerError(UNPREDICTABLE, cause)
        return extensions[0] if extensions else None

    def _walk(self, path: str) -> _Found:
        here, kind, end = self._folder.path, "folder", len(self._base) - 1
        htaccess_files: tuple[str, ...] = self._above
        for name in [*path[len(self._base) :].split("/"), ""]:
            entries = self._folder.entries(here)
            if ".htaccess" in entries:
                htaccess_files += (here + os.sep + ".htaccess",)
            if not name:
                return _Found(path, "", kind, here, htaccess_files)
            on_disk = name if name.isascii() else as_path(as_letters(name))
            here, kind, end = here + os.sep + on_disk, entries.get(on_disk, ""), end + 1 + len(name)
            if kind != "folder":
                break
        is_file = kind == "file" and not is_untracked(here)
        return _Found(path[:end], path[end:], "file" if is_file else None, here, htaccess_files)

    def _has_file(self, test: str, filename: str) -> bool:
        path = re.sub("//+", "/", filename).removeprefix(DOCUMENT_ROOT)
        if not filename.startswith(DOCUMENT_ROOT):
            return False
        if not (path + "/").startswith(self._base) or "/.." in path:
            raise UnknownAnswerError(OUTSIDE, None)
        found = self._find(path)
        if found.path_info or found.kind != ("folder" if test == "-d" else "file"):
            return False
        if test == "-l":
            return os.path.islink(found.file)
        return test != "-s" or os.path.getsize(found.file) > 0

    def _read(self, path: str) -> Htaccess:
        inner = as_text(relative(path, self._checkout.root)).removesuffix(".htaccess")
        folder = "/" if path in self._above else self._base + as_bytes(inner)
        file = Htaccess(self._checkout, path, folder)
        if file.why_unread:
            reason, (_, line) = file.why_unread
            self.not_checked.append(
                say(_UNREAD, path=relative(path), line=line, reason=say(reason))
            )
        return file

    def _merge(self, paths: tuple[str, ...]) -> Config:
        files = [self._htaccess(path) for path in paths if not is_untracked(path)]
        return Config(files, [each.sections[0] for each in files])


def _served(file: str, path_info: str, config: Config) -> Response:
    """Only code answers the paths below its own file, as `index.php` does `/index.php/tea`."""
    extensions = ["*", *os.path.basename(file).lower().split(".")[1:]]
    if any(f"handler {each}" in config.settings for each in extensions):
        return Response(200, file=file, code_may_answer_first=True)
    if path_info and not file.lower().endswith(SERVER_SCRIPTS):
        return MISSING
    return Response(200, file=file, headers=config.sent_headers())


def _redirect(files: Sequence[Htaccess], path: str, request: Request) -> Response | None:
    """Apply mod_alias, which tries the innermost file first."""
    for file in reversed(files):
        for tried, position in enumerate(file.redirect_index.candidates(path)):
            rule = file.redirects[position]
            if tried == MOST_TRIED:
                raise UnknownAnswerError(TOO_MANY, rule.cause)
            if not (match := request.search(rule.pattern, path, rule.cause)):
                continue
            if rule.unknown:
                raise UnknownAnswerError(rule.unknown, rule.cause)
            if rule.status not in REDIRECTS:
                return Response(rule.status, cause=rule.cause)
            target = (
                rule.target + escaped(group(match, "1"))
                if rule.force
                else _filled(rule.target, match)
            )
            if target.startswith("/"):
                target = request.origin + target
            if not url.is_url(target):
                return Response(500, cause=rule.cause)
            location = _location(target, "" if "?" in target else request.query)
            return Response(rule.status, location=location, cause=rule.cause)
    return None


def _filled(template: str, match: re.Match[str]) -> str:
    """Fill in the target of a RedirectMatch. Apache encodes what comes before a `?` or `#`."""
    target = re.sub(r"\\(.)|\$([0-9])", lambda x: x[1] or group(match, x[2]), template)
    path = url.bare(target)
    return escaped(path) + target[len(path) :]


def _location(target: str, query: str) -> str:
    origin, rest = url.split(as_letters(f"{target}?{query}" if query else target))
    return url.encode((url.sound_origin(origin) or origin) + rest)
