"""Say what `--fix` leaves alone, as far as that is known before any draft is written."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from .. import url
from ..engine.findings import FileFindings, StoredFinding, by_file, total
from ..hosts.response import Host, Response
from ..paths import ancestors
from ..rules.pages import REDIRECT
from ..rules.url_spelling import TRAILING_SLASH
from ..sentences import later, say
from ..sites.site import Project
from ..sites.sitemap import Sitemap
from ..xml.source import are_twins

_ENDING_RULES = frozenset((TRAILING_SLASH.id, REDIRECT.id))


class Reason(NamedTuple):
    """Why some of a file's values are left as they are."""

    sentence: str  # with the fields `count` and `name`
    name: str = ""  # of a rule or a file


_UNKNOWN = later(
    "{count:,} of its URLs would move, but what the host answers for them is not known"
)
_WORSE = later("{count:,} of its URLs would move to where the host may not serve their pages")


def count_repairable(project: Project, findings: Iterable[FileFindings]) -> int:
    """Count the findings that `--fix` has no reason to refuse before it has tried them."""
    sitemaps, hosts = {each.name: each for each in project.sitemaps()}, built_hosts(project)
    count = 0
    for name, parts in by_file(findings).items():
        repairable = total(each.repairable for each in parts)
        if not repairable or name not in sitemaps or objection_to(sitemaps[name]):
            continue
        count += repairable.total()
        reasons = [why for _, why in judge_endings(sitemaps[name], hosts.get(name), parts)]
        if any(reasons):  # Only the listed findings are stored, so count on no others.
            count -= sum(repairable[rule] for rule in _ENDING_RULES) - reasons.count(None)
    return count


def built_hosts(project: Project) -> dict[str, Host]:
    """Return the host that serves each sitemap's pages from disk, by the sitemap's name."""
    return {each.name: x.built for x in project.deployments if x.built for each in x.sitemaps}


def judge_endings(
    sitemap: Sitemap, host: Host | None, findings: Sequence[FileFindings]
) -> Iterator[tuple[StoredFinding, Reason | None]]:
    """Yield each repair of a URL's slash or `.html`, with the reason against it if there is one."""
    parts = [each for each in findings if not _ENDING_RULES.isdisjoint(each.repairable)]
    # If it is online, the live site has answered for both forms of a redirected URL.
    redirects = (x for x in chain(*parts) if x.repairable and x.rule == REDIRECT.id)
    confirmed = {each.place for each in redirects} if sitemap.online else set()
    for each in chain(*parts):
        if each.repairable and each.rule in _ENDING_RULES:
            yield each, None if each.place in confirmed else _why_not_moved(each, sitemap, host)


def _why_not_moved(finding: StoredFinding, sitemap: Sitemap, host: Host | None) -> Reason | None:
    new = finding.suggestion
    old = url.with_path(new, url.path_of(finding.old))
    before, after = (host.get(old), host.get(new)) if host else (None, None)
    if sitemap.asks_for_pages and not (_is_known(before) and _is_known(after)):
        return Reason(_UNKNOWN)
    is_worse = before and after and _is_page(before) and not _is_page(after)
    return Reason(_WORSE) if is_worse else None


def _is_known(response: Response | None) -> bool:
    if response is None or response.status is None:
        return False
    return not (response.not_checked or response.code_may_answer_first)


def _is_page(response: Response) -> bool:
    return response.status == 200 and not (response.is_shell or response.may_redirect_to)


def objection_to(sitemap: Sitemap, follows_indexes: bool = False) -> str | None:
    """Say why a repair may not write a file that has been read, if it may not."""
    path = sitemap.source.path
    if sitemap.source.is_temporary:
        return say("it is not a file on disk")
    if not (sitemap.named or (follows_indexes and sitemap.reported)):
        return say("only its index was named; name this file too")
    if not sitemap.is_whole:
        return say("reading it stopped; mend that by hand first")
    if sitemap.contents.first_invalid_byte is not None:
        return say("it holds bytes that are not valid in its encoding")
    # A link at the very top is the machine's own, as /tmp is on macOS.
    if any(map(os.path.islink, list(ancestors(path))[:-2] or [path])):
        return say("it is reached through a link")
    if os.path.islink(other_name(path)) and (twin := twin_of(path)):
        return say("its twin {name} is a link", name=os.path.basename(twin))
    return None


def twin_of(path: str) -> str | None:
    """Find the copy of a file, with or without gzip, that is to be kept identical to it."""
    other = other_name(path)
    return other if os.path.isfile(other) and are_twins(path.removesuffix(".gz")) else None


def other_name(path: str) -> str:
    return path.removesuffix(".gz") if path.endswith(".gz") else path + ".gz"
