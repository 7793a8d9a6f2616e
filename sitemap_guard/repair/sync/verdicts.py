"""Decide for `--sync` whether a faulty URL is dropped, replaced or left, by what it answers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ... import limits, url
from ...engine.advice import Advice
from ...engine.findings import StoredFinding
from ...hosts.cache import CachedHost
from ...hosts.response import Response
from ...project.untracked import Untracked, is_untracked
from ...rules.pages import MISSING, NOINDEX, NOT_CANONICAL, REDIRECT, STATUS
from ...rules.site import BLOCKED, OUT_OF_SCOPE
from ...rules.url_not_pages import ERROR_PAGE, NOT_PAGE
from ...rules.url_origins import LOCAL_HOST, NOT_ABSOLUTE
from ...rules.url_spelling import MIRROR_MISMATCH
from ...rules.url_templates import TEMPLATE
from ...sentences import later
from ...sites.site import Deployment
from ...sites.sitemap import Sitemap

# Of a URL's findings, the first in this order that allows a change decides.
RULE_ORDER = [
    rule.id
    for rule in (
        *(TEMPLATE, NOT_ABSOLUTE, MIRROR_MISMATCH, LOCAL_HOST, REDIRECT, MISSING, STATUS),
        *(NOINDEX, BLOCKED, ERROR_PAGE, NOT_PAGE, NOT_CANONICAL, OUT_OF_SCOPE),
    )
]
_ORIGIN_RULES = (NOT_ABSOLUTE.id, MIRROR_MISMATCH.id, LOCAL_HOST.id)
_ANSWER_RULES = (REDIRECT.id, MISSING.id, STATUS.id, NOINDEX.id, NOT_CANONICAL.id)
_PERMANENT, _GONE = (301, 308), (404, 410)

_TEMPORARY = later("The redirect is temporary.")
_MAY_RECOVER = later("The server did not say that the page is gone, so it may come back.")
_CODE_FIRST = later("Code may answer before the file does, so the page is not known.")
_ONE_CRAWLER = later("Google or Yandex may still index the page.")
_NAMES_HOME = later("The page names the home page as its canonical, which a template often does.")
_UNTRACKED = later("The page exists, but is not in git yet.")
_NOT_DEPLOYED = later("The page is in the build, so it may not be deployed yet.")
_NO_SOUND_URL = later("No sound URL on this site is known to write in its place.")
_NO_MIRROR = later("The site's URL is not known. Set primary-mirror.")
_OTHER_HOST = later("The URL is on another host, so it may be another site's page.")
_LEADS_TO_LOCAL = later("Its redirect or canonical names a local host. Build with the site's URL.")
_LEADS_AWAY = later("Its redirect or canonical leads to another site.")
_LOOP = later("Its redirects or canonicals form a loop, or too long a chain.")
_NAMES_LANGUAGE = later("The page names a language's home page as its canonical.")
_BAD_CANONICAL = later("The page's canonical names a URL that is not fit to list.")
_OUTSIDE = later("The URL is outside the folder that this sitemap may list.")
_LIKE_HOME = later("The home page has this finding too, so the fault is probably the site's.")


class Verdict(NamedTuple):
    """With neither a `target` nor a reason to leave it, the URL is dropped."""

    rule: str
    target: str = ""
    why_left: str = ""
    loses_page: bool = False  # The page does not stay listed under another URL.
    is_missing: bool = False  # It counts towards the pages that a broken build lacks.
    is_other_page: bool = False  # A redirect or a canonical leads from the entry to another page.


class Judge:
    """Judges the URLs of one sitemap. `hidden` has the hash of each known URL's key and rule."""

    def __init__(
        self, sitemap: Sitemap, deployment: Deployment, advice: Advice, hidden: set[int]
    ) -> None:
        self._sitemap, self._deployment = sitemap, deployment
        self._advice, self._hidden = advice, hidden
        host = deployment.live if sitemap.online else deployment.built
        self._host = host and CachedHost(host)
        self._home = url.from_key(home_of(sitemap, deployment))
        self._on_home = self._findings_on_home()

    def verdicts(self, addresses: Iterable[str]) -> dict[str, Verdict]:
        """Follow each URL from finding to finding. One that needs no verdict is left out."""
        # The URLs are checked as the lines of a text sitemap, which must not look like XML.
        now = {x: x for x in addresses if x and x.isprintable() and not x.startswith("<")}
        steps: defaultdict[str, list[StoredFinding]] = defaultdict(list)
        verdicts, ends = {}, {}
        for _ in range(limits.REDIRECTS):
            findings, further = self._findings(now.values()), {}
            for first, address in now.items():
                if not (own := findings.get(address)):
                    ends[first] = address
                elif chosen := self._choose(first, address, own, steps[first]):
                    finding, verdict = chosen
                    steps[first].append(finding)
                    if verdict.target:
                        further[first] = verdict.target
                    else:
                        verdicts[first] = self._dropped(verdict, steps[first])
            now = further
        # What `--fix` repairs by itself needs no verdict.
        moved = [x for x in (*ends, *now) if not all(each.repairable for each in steps[x])]
        sound = self._advice.sound_pages({ends[x] for x in moved if x in ends}, self._sitemap)
        for first in moved:
            why = _NO_SOUND_URL if first in ends else _LOOP
            verdicts[first] = self._replaced(sound.get(ends.get(first, "")), steps[first], why)
        return verdicts

    def _findings(self, addresses: Iterable[str]) -> Mapping[str, list[StoredFinding]]:
        found, wanted = defaultdict(list), set(addresses)
        for each in self._advice.findings_for(wanted, self._sitemap) if wanted else ():
            if each.rule in RULE_ORDER:
                found[each.url].append(each)
        return found

    def _findings_on_home(self) -> set[tuple[str, str]]:
        """Collect the rule and the target of each finding on the home page, or where it leads."""
        own = self._findings([self._home]).get(self._home, [])
        behind = self._findings(x.suggestion for x in own if x.rule == REDIRECT.id and x.suggestion)
        return {_kind(each) for part in (own, *behind.values()) for each in part}

    def _choose(
        self, first: str, address: str, findings: list[StoredFinding], steps: list[StoredFinding]
    ) -> tuple[StoredFinding, Verdict] | None:
        """Pick the finding that decides. A verdict's target is the next URL to look at."""
        new = [x for x in findings if hash((url.comparable(first), x.rule)) not in self._hidden]
        new.sort(key=lambda each: RULE_ORDER.index(each.rule))
        judged = [(each, self._verdict(each, address, steps)) for each in new]
        if judged and new[0].rule in _ORIGIN_RULES:  # The others are about the corrected URL.
            return judged[0]
        return min(judged, key=lambda each: bool(each[1].why_left), default=None)

    def _verdict(self, finding: StoredFinding, address: str, steps: list[StoredFinding]) -> Verdict:
        rule, target = finding.rule, finding.suggestion
        if rule in _ANSWER_RULES:
            why = self._doubt_about_answer(finding, address)
        elif rule == OUT_OF_SCOPE.id:
            # Only a listed URL gets the base path, and never a redirect's or a canonical's target.
            is_as_listed = all(each.rule in _ORIGIN_RULES for each in steps)
            target = self._with_base_path(address) if is_as_listed else ""
            why = "" if target else _OUTSIDE
        elif rule == BLOCKED.id:
            why = "" if all(bans(self._deployment, address)) else _ONE_CRAWLER
        elif rule not in _ORIGIN_RULES or target:
            why = ""
        elif rule == MIRROR_MISMATCH.id and not self._is_on_site(address):
            why = _OTHER_HOST
        else:
            why = _NO_SOUND_URL if self._sitemap.mirror else _NO_MIRROR
        if rule == MIRROR_MISMATCH.id and target:  # Its suggestion may have another slash too.
            target = url.origin_of(target) + url.encode(url.split(address)[1])
        return Verdict(rule, why_left=why) if why else Verdict(rule, target)

    def _doubt_about_answer(self, finding: StoredFinding, address: str) -> str:
        rule, target = finding.rule, finding.suggestion
        response = (self._host and self._host.get(address)) or Response()
        if response.code_may_answer_first:
            return _CODE_FIRST
        if rule == STATUS.id and response.status not in _GONE:
            return _MAY_RECOVER
        if rule == STATUS.id and self._is_built(address):
            return _NOT_DEPLOYED
        if rule == MISSING.id and self._is_only_untracked(address):
            return _UNTRACKED
        if rule == NOINDEX.id:
            return "" if response.page and not response.page.only_barred_crawler else _ONE_CRAWLER
        is_temporary = response.location and response.status not in _PERMANENT
        if rule == REDIRECT.id and is_temporary and not finding.repairable:
            return _TEMPORARY
        if rule == NOT_CANONICAL.id and self._is_move_to_home(address, finding.leads_to):
            return _NAMES_HOME
        needs_target = rule in (REDIRECT.id, NOT_CANONICAL.id)
        return self._why_no_target(finding) if needs_target and not self._is_on_site(target) else ""

    def _why_no_target(self, finding: StoredFinding) -> str:
        """Say why a redirect or a canonical gives no URL on this site to follow."""
        target = finding.leads_to
        if not (origin := url.sound_origin(url.origin_of(target))):
            return _NO_SOUND_URL
        if not self._is_on_site(target):
            return _LEADS_TO_LOCAL if url.is_local(url.host_of(origin)) else _LEADS_AWAY
        if finding.rule == REDIRECT.id:
            return _LOOP
        is_above = _page_of(finding.url).startswith(_page_of(target) + "/")
        return _NAMES_LANGUAGE if is_above else _BAD_CANONICAL

    def _with_base_path(self, address: str) -> str:
        """Put the mirror's base path before a path that lacks it, if the build has that page."""
        built, new = self._deployment.built, self._home + url.split(address)[1].removeprefix("/")
        is_outside = built and built.web_root.path_of(url.comparable(address)) is None
        return new if built and is_outside and built.file_of(url.page_key(new)) else ""

    def _is_on_site(self, address: str) -> bool:
        return url.is_variant(url.origin_of(url.comparable(address)), url.origin_of(self._home))

    def _is_built(self, address: str) -> bool:
        response = self._deployment.built and self._deployment.built.get(address)
        return bool(response and response.page and response.file)

    def _is_only_untracked(self, address: str) -> bool:
        built = self._deployment.built
        with Untracked().treated_as_missing():
            response = built and built.get(address)
        return bool(response and response.file and is_untracked(response.file))

    def _is_move_to_home(self, address: str, target: str) -> bool:
        is_home = self._is_on_site(target) and _page_of(target) == _page_of(self._home)
        return is_home and _page_of(address) != _page_of(target)

    def _dropped(self, verdict: Verdict, steps: list[StoredFinding]) -> Verdict:
        if verdict.why_left:
            return verdict
        verdict = verdict._replace(is_missing=verdict.rule in (MISSING.id, STATUS.id))
        if any(each.rule == NOT_CANONICAL.id for each in steps):  # The canonical is the mistake.
            return Verdict(NOT_CANONICAL.id, why_left=_BAD_CANONICAL)
        is_like_home = any(_kind(x) in self._on_home for x in steps if x.rule not in _ORIGIN_RULES)
        return verdict._replace(why_left=_LIKE_HOME if is_like_home else "", loses_page=True)

    def _replaced(self, target: str | None, steps: list[StoredFinding], why_none: str) -> Verdict:
        rule = next(each.rule for each in steps if not each.repairable)
        if not target:
            return Verdict(rule, why_left=why_none)
        loses_page = is_other_page = False
        for each in (x for x in steps if x.rule in (REDIRECT.id, NOT_CANONICAL.id)):
            if _page_of(each.url) == _page_of(target):
                continue
            is_other_page = True
            is_home_redirect = each.rule == REDIRECT.id and each.url == self._home
            if _kind(each) in self._on_home and not is_home_redirect:
                return Verdict(each.rule, why_left=_LIKE_HOME)
            if self._is_move_to_home(each.url, target):
                if each.rule == NOT_CANONICAL.id:
                    return Verdict(each.rule, why_left=_NAMES_HOME)
                loses_page = True  # Many hosts send a missing page to the home page.
        is_missing = any(each.rule == MISSING.id and _lacks_base_path(each) for each in steps)
        return Verdict(
            rule, target, loses_page=loses_page, is_missing=is_missing, is_other_page=is_other_page
        )


def home_of(sitemap: Sitemap, deployment: Deployment) -> str:
    """Give the key of the site's home page."""
    base = deployment.web_root and deployment.web_root.base
    return sitemap.settings.primary_mirror or base or f"{sitemap.origin}/"


def bans(deployment: Deployment, address: str) -> list[bool]:
    """Say for each crawler whether robots.txt blocks the URL."""
    groups = deployment.robots.content.groups.values() if deployment.robots else ()
    return [bool(each.forbidding([url.split(url.page_key(address))[1]])) for each in groups]


def _kind(finding: StoredFinding) -> tuple[str, str]:
    """Two redirects or canonicals are the same finding only if they lead to one URL."""
    has_target = finding.rule in (REDIRECT.id, NOT_CANONICAL.id)
    return finding.rule, finding.leads_to if has_target else ""


def _lacks_base_path(finding: StoredFinding) -> bool:
    """Whether the page was found without the URL's first folder, which a wrong mirror explains."""
    old, new = (set(_page_of(x).split("/")) for x in (finding.url, finding.suggestion))
    return old > new


def _page_of(address: str) -> str:
    return url.without_ending(url.path_of(url.comparable(address)))
