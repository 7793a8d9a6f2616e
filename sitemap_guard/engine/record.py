"""The engine's record of which rules it ran on which file and URL."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from ..rules import scopes
from ..rules.needs import Basis, Need
from ..rules.pages import NOINDEX
from ..rules.site import REMOVED
from ..scratch import Scratch, SpillList
from ..sites.site import Deployment
from ..sites.sitemap import Sitemap
from .checks import Checks, checks_for
from .page_counts import PageCounts

RulesRun = frozenset[tuple[str, Basis]]  # each rule's id, with what its check had


class FileRecord(NamedTuple):
    """The rules that ran on one sitemap, by what they were given."""

    on_entries: RulesRun
    on_valid_urls: RulesRun  # This also has the rules on the file as a whole.
    on_pages: RulesRun
    on_site: RulesRun


class Record:
    """Every check that `checks_for` chooses is run, with the exceptions that are noted here."""

    def __init__(self, scratch: Scratch) -> None:
        self.pages = PageCounts()
        # These are the URLs on which some page rules did not run, each with the ids of those.
        self.passed_over: SpillList[tuple[str, list[str]]] = SpillList(scratch)
        self.partly_answered: set[str] = set()  # the names of sitemaps with an unanswered page
        # By a deployment's first sitemap, these are the rules that could not look at all of it.
        self.unfinished: defaultdict[str, RulesRun] = defaultdict(frozenset)
        self.is_sampled = False
        self.knows_removed_pages = False  # Each URL that `--compare` found removed has answered.

    def of(self, sitemap: Sitemap, deployment: Deployment) -> FileRecord:
        not_run = self.unfinished[deployment.sitemaps[0].name]
        if deployment.is_preview:  # It cannot show a noindex that production sends with every page.
            not_run |= {(NOINDEX.id, Basis.LIVE)}
        if not self.knows_removed_pages:
            not_run |= {(REMOVED.id, basis) for basis in Basis}
        checks = checks_for(sitemap, deployment.robots)
        return _sorted(checks, not_run, sitemap.is_index, self.is_sampled)


@lru_cache(maxsize=64)
def _sorted(checks: Checks, not_run: RulesRun, is_index: bool, is_sampled: bool) -> FileRecord:
    on_entries, on_urls, on_pages, on_site = (set[tuple[str, Basis]]() for _ in range(4))
    for rule, scope, basis in checks:
        if isinstance(scope, scopes.EachBatch | scopes.AcrossBatches):
            on_entries.add((rule.id, basis))
        elif isinstance(scope, scopes.EachPage):
            if not is_index:
                on_pages.add((rule.id, basis))
        elif Need.SIBLINGS not in scope.needs:
            on_urls.add((rule.id, basis))
        elif not (is_sampled and Need.ANSWERS in scope.needs):
            on_site.add((rule.id, basis))
    return FileRecord(*(frozenset(x - not_run) for x in (on_entries, on_urls, on_pages, on_site)))
