"""Vet each URL that a finding suggests, so that writing it gives the entry no new finding.

The suggestions are written to a draft sitemap, which is checked as the real one was. If a finding
there suggests a further URL, that is tried next. A suggestion with any other finding is dropped.
"""

from collections.abc import Iterable, Iterator
from itertools import compress
from typing import TYPE_CHECKING

from .. import limits, url
from ..errors import StoppedError
from ..hosts.response import after_redirects
from ..rules.needs import Basis, Need
from ..rules.scopes import EachDeployment
from ..rules.url_lists import DUPLICATE, SLASHES_MIXED
from ..sites.site import Deployment, Project
from ..sites.sitemap import Sitemap
from ..xml.source import Source
from .checks import checks_for
from .findings import SiteFindings, Storage, StoredFinding
from .one_file import check_file

if TYPE_CHECKING:
    from ..hosts.live import Web

_ROUNDS = limits.REDIRECTS + 3  # A URL may need respelling before and after its redirects.
_ABOUT_ONE_URL = Need.MIRROR | Need.OWN_URL | Need.ROBOTS  # What needs only these is quick to run.


class Advice:
    """Vets the URLs that findings suggest. `web` is given if pages may still be requested."""

    def __init__(self, project: Project, web: "Web | None", is_sampled: bool) -> None:
        self._project, self._web, self._is_sampled = project, web, is_sampled
        self._storage = Storage(project.scratch)
        self._files: dict[str, tuple[Sitemap | None, Deployment]] = {}
        for deployment in project.deployments:
            self._files |= {each.name: (each, deployment) for each in deployment.sitemaps}
            if deployment.robots:
                self._files.setdefault(deployment.robots.source.name, (None, deployment))

    def suggestions(self, file: str, findings: list[StoredFinding]) -> list[str]:
        """Give the value to suggest for each of a file's findings. It is empty if none is sound."""
        if file not in self._files:
            return [each.suggestion for each in findings]
        sitemap, deployment = self._files[file]
        are_pages = [_suggests_page(each, sitemap) for each in findings]
        pages = list(compress(findings, are_pages))
        sound: dict[str, str] = {}
        if sitemap and pages:
            # With --max-pages, request the suggestions only if all came from live checks.
            is_live = not self._is_sampled or all(each.basis == Basis.LIVE for each in pages)
            wanted = (each.suggestion for each in pages)
            sound = self.sound_pages(wanted, sitemap._replace(online=sitemap.online and is_live))
            sound = _in_usual_slash_style(sound, pages)

        def vetted(finding: StoredFinding, is_page: bool) -> str:
            address = finding.suggestion
            if is_page:
                return sound.get(address, "")
            return "" if url.is_url(address) and _has_no_file(address, deployment) else address

        return list(map(vetted, findings, are_pages))

    def sound_pages(self, addresses: Iterable[str], sitemap: Sitemap) -> dict[str, str]:
        """Map each URL to the one that the sitemap can list for it. The others are left out."""
        following = {
            each: each for each in addresses if each.isprintable() and each == each.strip()
        }
        sound: dict[str, str] = {}
        for _ in range(_ROUNDS):
            if not following:
                break
            faulty = self._further_urls(set(following.values()), sitemap)
            sound |= {first: now for first, now in following.items() if now not in faulty}
            following = {first: faulty[now] for first, now in following.items() if faulty.get(now)}
        return sound

    def _further_urls(self, addresses: set[str], sitemap: Sitemap) -> dict[str, str]:
        """For each URL that gets a finding, give the URL which that suggests, or else ""."""
        further: dict[str, str] = {}
        try:
            for finding in self.findings_for(addresses, sitemap):
                if finding.url and finding.rule != DUPLICATE.id and not further.get(finding.url):
                    address = finding.suggestion
                    leads_on = url.is_url(address) and address.isprintable()
                    further[finding.url] = address if leads_on else ""
        except StoppedError:  # The server refuses further requests.
            return dict.fromkeys(addresses, "")
        return further

    def findings_for(self, addresses: set[str], sitemap: Sitemap) -> Iterator[StoredFinding]:
        """Yield the findings that these URLs would get as entries of the sitemap."""
        _, deployment = self._files[sitemap.name]
        text = "\n".join(sorted(addresses)).encode(errors="surrogateescape")
        path = self._project.scratch.store(iter([text]), limits.STREAM_BYTES)
        name = url.bare(sitemap.name) + ".txt"
        draft = sitemap._replace(
            source=Source(path, name, sitemap.source.is_temporary),
            mirror=sitemap.origin,
            online=sitemap.online and self._web is not None,
        )
        result = check_file(draft, self._storage)
        yield from result.findings or ()

        draft = draft._replace(contents=result.contents)
        deployment = deployment._replace(sitemaps=[draft])
        found = SiteFindings(self._storage)
        for rule, scope, basis in checks_for(draft, deployment.robots).of(EachDeployment):
            if scope.needs and scope.needs in _ABOUT_ONE_URL:
                found.add(rule, basis, scope.check(deployment, self._project))
        if deployment.built or draft.online:
            from .pages import check_suggested_pages

            check_suggested_pages((draft, deployment), found, self._web if draft.online else None)
        yield from (finding for each in found if each.source == draft.source for finding in each)


def _in_usual_slash_style(sound: dict[str, str], findings: list[StoredFinding]) -> dict[str, str]:
    """Give each URL the slash that `trailing-slash-mixed` asks for, which a draft cannot show."""
    usual = (sound.get(each.suggestion) for each in findings if each.rule == SLASHES_MIXED.id)
    by_other_style = {
        url.with_path(each, url.toggle_slash(url.path_of(each))): each for each in usual if each
    }
    return {first: by_other_style.get(last, last) for first, last in sound.items()}


def _suggests_page(finding: StoredFinding, sitemap: Sitemap | None) -> bool:
    """Whether it suggests a URL for an entry, or for a language version on the same origin."""
    if not (sitemap and sitemap.lists_pages and url.is_url(finding.suggestion)):
        return False
    if finding.part == "href":
        return url.sound_origin(url.origin_of(finding.suggestion)) == sitemap.origin
    return not finding.part and bool(finding.found) and finding.url.startswith(finding.found)


def _has_no_file(address: str, deployment: Deployment) -> bool:
    """Whether the build certainly lacks a sitemap, an image or a video."""
    first = deployment.built.get(address) if deployment.built else None
    last = first and deployment.built and after_redirects(first, deployment.built)
    return bool(last and last.has_no_file and not deployment.sitemaps[0].online)
