"""Count the listed pages that were checked, and the reasons why the others were not."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..paths import as_text, relative
from ..results import Cause, Pages, UncheckedPages
from ..sentences import later, say
from ..sites.site import Project, UncheckedSite
from ..sites.sitemap import Sitemap

NOT_ASKED = later("Pages are checked with --check-pages or --online.")
OUTSIDE_ROOT = later("The sitemap is outside site-root.")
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


class PageCounts:
    def __init__(self) -> None:
        self.is_finished = False
        self._unchecked: dict[str, Counter[Cause | None]] = {}
        # The rest is by the sitemap's name.
        self._counted: Counter[str] = Counter()
        self._checked: Counter[str] = Counter()
        self._first_unknown: dict[str, tuple[str, Cause | None]] = {}

    def add(self, sitemap: Sitemap, why: Unchecked | None) -> None:
        """Count one entry. With no reason, its page was checked."""
        self._counted[sitemap.name] += 1
        if why is None:
            self._checked[sitemap.name] += 1
            return
        reason, cause, is_from_host = why
        if is_from_host:
            self._first_unknown.setdefault(sitemap.name, (reason, cause))
        causes = self._unchecked.setdefault(reason, Counter())
        has_room = cause in causes or len(causes) < _CAUSES_PER_REASON
        causes[cause if has_room else None] += 1

    def unchecked_sites(self, project: Project) -> Iterator[UncheckedSite]:
        """A site that is only partly in the run is left out, since its rest may be checkable."""
        for site in project.sites:
            files = [each for each in site.sitemaps if not each.is_index]
            if not all(each.reported and each.asks_for_pages for each in files):
                continue
            unknown = [self._first_unknown[x.name] for x in files if x.name in self._first_unknown]
            if unknown and not any(self._checked[each.name] for each in files):
                top = next(each for each in site.sitemaps if each.reported)
                yield UncheckedSite(top, *unknown[0])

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


def why_not_opened(sitemap: Sitemap) -> str:
    """Say why the pages of a sitemap are not looked for on disk."""
    is_outside = sitemap.settings.check_pages and not sitemap.source.is_temporary
    return say(OUTSIDE_ROOT if is_outside else NOT_ASKED)


def _commonest_first(unchecked: dict[str, Counter[Cause | None]]) -> Iterator[UncheckedPages]:
    for reason in sorted(unchecked, key=lambda each: -unchecked[each].total()):
        for cause, count in unchecked[reason].most_common():
            shown = cause and Cause(as_text(relative(cause.path)), cause.line)
            yield UncheckedPages(count, reason, shown)
