"""One answer for a URL, from all the hosts that the evidence allows."""

from collections.abc import Sequence

from .. import url
from ..pages.folder import Folder
from ..paths import as_text, relative
from ..results import Cause
from ..sentences import and_list, say
from .checkout import Build
from .detection import EVERY_HOST, StaticHost
from .headers import for_crawlers
from .matching import HostRules
from .providers.iis import web_config
from .providers.plain import PLAIN, HtaccessFiles, script_for
from .resolver import Files, Resolver
from .response import MISSING, UNDECIDED, Response, SentHeader
from .routing import IIS, OUTSIDE, SCRIPT, SERVER_SCRIPTS, UNBUILT, HostRequest, HostRule, Routing


def forced_rules(hosts: Sequence[StaticHost]) -> list[HostRule]:
    """Return the header rules and the forced rules, which apply whatever files exist."""
    headers = [rule for host in hosts for rule in for_crawlers(host.routing.headers)]
    return headers + [rule for host in hosts for rule in host.routing.rules if rule.force]


class Predictor:
    """Ask each possible host about a URL, and combine their answers.

    Without `pages`, it gives only the answers that a rule alone decides. It does the same for a
    URL with no file if `pages` are only the sources of a `build`.
    """

    def __init__(
        self,
        hosts: Sequence[StaticHost],
        base: str,
        pages: Folder | None,
        asks_every_host: bool,
        htaccess: HtaccessFiles | None,
        build: Build | None = None,
    ) -> None:
        self.hosts = hosts  # those that the setting and the evidence allow
        self.host_names = _names(hosts)
        self._possible_hosts = EVERY_HOST if asks_every_host and not hosts else hosts
        self._may_run_scripts = not hosts or any(host.id == PLAIN.id for host in hosts)
        self._htaccess = htaccess if self._may_run_scripts else None
        self._files = files = Files(pages, base) if pages else None
        self._iis = web_config(files) if files and not hosts else None
        self._forced = HostRules(forced_rules(hosts))
        self._resolvers = [Resolver(host.routing, files) for host in self._possible_hosts]
        # Some sites use a bundler and still deploy this very folder. They have a home page in it.
        is_unbuilt = build and pages and not pages.page("")
        self._build_config = Cause(build.config) if build and build.config else None
        self._rules_alone = None
        if is_unbuilt:
            htaccess = htaccess and htaccess.without_pages()
            self._rules_alone = Predictor(hosts, base, None, False, htaccess)

    @property
    def not_checked(self) -> list[str]:
        """Name each .htaccess that a URL has led to so far, and that could not be read."""
        return self._htaccess.not_checked if self._htaccess else []

    def get(self, key: str) -> Response:
        """Predict the answer for the key of a URL on the mirror."""
        origin, rest = url.split(key)
        path, _, query = rest.partition("#")[0].partition("?")
        if not self._files and not self._forced.candidates(path):  # This is the usual case.
            return UNDECIDED
        if self._rules_alone and self._by_file_rule(path) == MISSING:
            if not (answer := self._rules_alone.get(key)).is_undecided:
                return answer
            return Response(not_checked=say(UNBUILT), cause=self._build_config)
        answer = self._by_hosts(HostRequest(origin, path, query))
        if script := self._script(path, answer):
            return Response(not_checked=say(SCRIPT), cause=Cause(script))
        if self._iis and answer == MISSING and self._iis.may_answer(path):
            return Response(not_checked=say(IIS), cause=self._iis.cause)
        return answer

    def _script(self, path: str, answer: Response) -> str | None:
        """Find the script that is the answer's file, or that may answer if there is no file."""
        if answer.status == 200 and answer.file:
            return answer.file if answer.file.lower().endswith(SERVER_SCRIPTS) else None
        if not self._files or answer.status != 404 or answer.file or answer.cause:
            return None
        inner = path[len(self._files.base) :] if self._may_run_scripts else ""
        return script_for(inner, self._files.folder)

    def _by_hosts(self, request: HostRequest) -> Response:
        path = request.path
        by_apache = self._htaccess.answer(request) if self._htaccess else None
        if not self.hosts:
            if by_apache and (decided := _decided_by_htaccess(by_apache)):
                return decided
            # By default, half of the hosts redirect only a folder's URL that lacks its slash.
            answer = self._by_file_rule(path)
            is_index = (answer.file or "").endswith(("index.html", "index.htm"))
            if not is_index or path.endswith(("/", ".html")):
                return answer
        answers = [
            by_apache if by_apache and host.id == PLAIN.id else resolver.answer(request)
            for host, resolver in zip(self._possible_hosts, self._resolvers, strict=True)
        ]
        if self.hosts and answers.count(answers[0]) == len(answers):
            return answers[0]._replace(hosts=self.host_names)
        possible = tuple(header for answer in answers for header in answer.headers)
        return self._combined(path, answers)._replace(
            possible_headers=possible, may_hide_headers=any(x.may_hide_headers for x in answers)
        )

    def _combined(self, path: str, answers: list[Response]) -> Response:
        if self.hosts and any(each.not_checked or each.code_may_answer_first for each in answers):
            headers = _common_headers(answers)
            if files := [each.file for each in answers if each.status == 200 and not each.is_shell]:
                return Response(200, file=files[0], headers=headers, code_may_answer_first=True)
            unknown = next(each for each in answers if each.not_checked)
            return unknown._replace(headers=headers)
        if self.hosts and len({answer.location or answer.status for answer in answers}) == 1:
            return answers[0]._replace(
                file=answers[0].file if len({answer.file for answer in answers}) == 1 else None,
                is_shell=all(answer.is_shell for answer in answers),
                sends_home_page=all(answer.sends_home_page for answer in answers),
                headers=_common_headers(answers),
                hosts=self.host_names,
            )
        answer = self._by_file_rule(path)
        targets = [each.location for each in answers if each.location]
        if not targets or 2 * len(targets) < len(answers):
            return answer
        hosts = [host for host, x in zip(self._possible_hosts, answers, strict=True) if x.location]
        return answer._replace(may_redirect_to=max(targets, key=targets.count), hosts=_names(hosts))

    def _by_file_rule(self, path: str) -> Response:
        if not self._files:
            return UNDECIDED
        if not self._files.covers(path):
            return Response(not_checked=say(OUTSIDE))
        file = self._files.page(path)
        return Response(200, file=file) if file else MISSING


def _decided_by_htaccess(answer: Response) -> Response | None:
    """Where no host is known, an .htaccess still counts for the URLs that its lines decide."""
    cause = answer.headers[0].cause if answer.headers else answer.cause
    if cause and cause.path.endswith(".htaccess"):
        host = StaticHost(PLAIN.id, PLAIN.name, (cause.path,), Routing({}))
        return answer._replace(hosts=_names([host]))
    return answer if answer.code_may_answer_first else None


def _names(hosts: Sequence[StaticHost]) -> str:
    """Name each host with the file that points to it, as in "Netlify (netlify.toml)"."""
    names = [
        f"{host.name} ({as_text(relative(host.evidence[0]))})" if host.evidence else host.name
        for host in hosts
    ]
    return and_list(names)


def _common_headers(answers: list[Response]) -> tuple[SentHeader, ...]:
    """Keep a header only if every host sends each of its comma-separated values."""

    def parts(headers: Sequence[SentHeader]) -> set[str]:
        return {part.strip().lower() for each in headers for part in each.value.split(",")}

    sent = set.intersection(*(parts(answer.headers) for answer in answers))
    common = (each for answer in answers for each in answer.headers if parts([each]) <= sent)
    return tuple({(each.name, each.cause): each for each in common}.values())
