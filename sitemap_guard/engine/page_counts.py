"""Count the listed pages that were checked, and the reasons why the others were not."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..paths import as_text, relative
from ..results import Cause, Pages, UncheckedPages
from ..sentences import later, say
from ..sites.site import Project, UncheckedSite
from ..sites.sitemap import Absence, Sitemap

NOT_ASKED = later("Pages are checked with --check-pages or --online.")
OUTSIDE_ROOT = later("The sitemap is outside site-root.")
PIPED = later("The sitemap comes from a pipe. Name its file in site-root, or pass --online.")
FETCHED = later("The pages of a fetched sitemap are checked only with --online.")
NOT_READ = later("The sitemaps that would list them could not be read.")
NOT_VALID = later("The URL is not valid, or is not on the mirror.")
OTHER_ORIGIN = later("The URL is on another origin than the mirror, which only --online checks.")
IGNORED = later("The page rules are off or ignored for the URL.")
NOT_SAMPLED = later("The URL is not in the sample of --max-pages.")
NOT_REACHED = later("The run ended early.")

_CAUSES_PER_REASON = 5  # The pages that have a further cause are counted without it.


class Unchecked(NamedTuple):
    reason: str
    cause: Cause | None = None
    is_from_host: bool = False  # The host was asked, and could not answer.
    is_by_choice: bool = False  # The user's own settings leave the page out.


class PageCounts:
    def __init__(self) -> None:
        self.is_finished = False
        self._unchecked = defaultdict[str, Counter[Cause | None]](Counter)
        # The rest is by the sitemap's name.
        self._counted: Counter[str] = Counter()
        self._checked: Counter[str] = Counter()
        self._reasons: dict[str, Unchecked] = {}  # the first, or the first that a host gave

    def add(self, sitemap: Sitemap, why: Unchecked | None) -> None:
        """Count one entry. With no reason, its page was checked."""
        self._counted[sitemap.name] += 1
        if why is None:
            self._checked[sitemap.name] += 1
            return
        reason, cause = why.reason, why.cause
        first = self._reasons.setdefault(sitemap.name, why)
        if why.is_from_host and not first.is_from_host:
            self._reasons[sitemap.name] = why
        causes = self._unchecked[reason]
        has_room = cause in causes or len(causes) < _CAUSES_PER_REASON
        causes[cause if has_room else None] += 1

    def unchecked_sites(self, project: Project, failing: set[str]) -> Iterator[UncheckedSite]:
        """Give the sites whose pages were asked for, and of which no page was checked.

        `failing` names the files with a reported error, which may already say why. A site that is
        only partly in the run is left out, since its rest may be checkable.
        """
        for site in project.sites:
            files = [each for each in site.sitemaps if not each.is_index] or site.sitemaps
            is_asked = all(each.reported and _wants_pages(each) for each in files)
            if not is_asked or any(self._checked[each.name] for each in files):
                continue
            reasons = [why for each in site.sitemaps if (why := self._why_none_checked(each))]
            if not failing.isdisjoint(each.name for each in site.sitemaps):
                reasons = [why for why in reasons if why.is_from_host]
            if reasons := [why for why in reasons if not why.is_by_choice]:
                top = next(each for each in site.sitemaps if each.reported)
                why = max(reasons, key=lambda each: each.is_from_host)
                yield UncheckedSite(top, why.reason, why.cause)

    def _why_none_checked(self, sitemap: Sitemap) -> Unchecked | None:
        """Return None for a sitemap that has no page to check."""
        if sitemap.name in self._reasons:
            return self._reasons[sitemap.name]
        if sitemap.lists_pages and sitemap.entries:
            return Unchecked(self._why_uncounted(sitemap))
        found = sum(x.absence in (None, Absence.EXCLUDED) for x in sitemap.index_entries)
        lacks_child = sitemap.is_index and found < sitemap.entries
        return Unchecked(say(NOT_READ)) if lacks_child or not sitemap.is_whole else None

    def total(self, project: Project) -> Pages:
        unchecked = {reason: causes.copy() for reason, causes in self._unchecked.items()}
        sitemaps = [each for each in project.reported() if each.lists_pages]
        for sitemap in sitemaps:
            if uncounted := sitemap.entries - self._counted[sitemap.name]:
                unchecked.setdefault(self._why_uncounted(sitemap), Counter())[None] += uncounted
        listed = sum(each.entries for each in sitemaps)
        return Pages(listed, self._checked.total(), list(_commonest_first(unchecked)))

    def _why_uncounted(self, sitemap: Sitemap) -> str:
        if sitemap.asks_for_pages:
            return say(NOT_VALID if self.is_finished else NOT_REACHED)
        return why_not_opened(sitemap)


def _wants_pages(sitemap: Sitemap) -> bool:
    """A sitemap from a pipe counts too, if `site-root` could have served its pages."""
    settings, is_piped = sitemap.settings, sitemap.source.is_temporary and not sitemap.was_fetched
    return sitemap.asks_for_pages or bool(
        is_piped and settings.check_pages and settings.outside_root
    )


def why_not_opened(sitemap: Sitemap) -> str:
    """Say why the pages of a sitemap are not looked for on disk."""
    if sitemap.was_fetched:
        return say(FETCHED)
    if not sitemap.settings.check_pages:
        return say(NOT_ASKED)
    return say(PIPED if sitemap.source.is_temporary else OUTSIDE_ROOT)


def _commonest_first(unchecked: dict[str, Counter[Cause | None]]) -> Iterator[UncheckedPages]:
    for reason in sorted(unchecked, key=lambda each: -unchecked[each].total()):
        for cause, count in unchecked[reason].most_common():
            shown = cause and Cause(as_text(relative(cause.path)), cause.line)
            yield UncheckedPages(count, reason, shown)
