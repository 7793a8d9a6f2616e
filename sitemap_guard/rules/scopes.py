"""The kinds of check. A scope says what its function is given; the engine does the rest.

`only_if` is for speed alone: the engine passes over a batch that does not meet it. The function
must be right without it.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ..results import Cause
from ..sites.site import Deployment, LinkedEntry, ListedPage, OtherFile, Project, RobotsFile, Site
from ..sites.sitemap import Contents, OpenSitemap, Sitemap
from ..xml.batch import Batch, Entry
from ..xml.layout import Mismatch
from ..xml.listing import Listing
from ..xml.url_group import UrlGroup
from ..xml.values import Column, Value
from .needs import Need


class Problem(NamedTuple):
    """What a check yields. The engine makes it a finding, or one for each value of a column.

    The first three may be functions of the bad value. One generator bug repeats 50,000
    times, and they are called only for the findings that are listed or repaired.
    """

    message: str | Callable[[str], str]
    suggest: str | Callable[[str], str | None] | None = None  # the right value
    repair: str | Callable[[str], str | None] | None = None  # one so certain that --fix writes it
    at: Value | Column | None = None  # by default, what the check was given
    edit: Value | None = None  # where the repair is written, if not at the finding
    file: Sitemap | RobotsFile | OtherFile | None = None  # needed if the check was given several
    cause: Cause | None = None  # the line in another file on disk that is behind it
    leads_to: str = ""  # a target, canonical or status. To the baseline, another one is a new fault
    url_count: int = 0  # for a rule that reports once a file: how many URLs this stands for


class NotChecked(NamedTuple):
    """A check that is given several files yields this for what it could not look at."""

    what: str  # with the reason or the setting in brackets


Problems = Iterable[Problem]
SiteProblems = Iterable[Problem | NotChecked]

# The six that most rules need.


class EachUrl(NamedTuple):
    """Each `loc` whose origin is sound. With `media`, each image, video and alternate too."""

    check: Callable[[str, OpenSitemap], Problems]
    # Texts in lower case, one of which the path, query or fragment holds; or a test of many URLs.
    only_if: tuple[str, ...] | Callable[[UrlGroup], bool] | None = None
    media: bool = False


class EachValue(NamedTuple):
    """Each distinct text of one element, such as "lastmod" or "video:title"."""

    element: str
    check: Callable[[str, OpenSitemap], Problems]
    only_if: Callable[[Sequence[str]], object] | None = None  # a test of a batch's texts


class EachEntry(NamedTuple):
    """Each entry. A problem stands at the entry, or `at` one of its values."""

    check: Callable[[Entry, OpenSitemap], Problems]
    only_if: str | Callable[[Batch], bool] | None = None  # an element that it has, or a test


class EachFile(NamedTuple):
    """Each file, once it has been read. A problem stands at 1:1."""

    check: Callable[[OpenSitemap, Contents], Problems]
    of_others: bool = False  # in place of the sitemaps: each file that is empty or has another root


class EachPage(NamedTuple):
    """Each listed page, with `check-pages` or `--online`. A problem stands at the `loc`."""

    check: Callable[[ListedPage], Problems]
    hides_others: bool = False  # these run first, and a page that one reports gets no other finding
    # Makes one finding for a file, from the first problem's message and the number of pages.
    summary: Callable[[str, int], str] | None = None
    needs: Need = Need.ANSWERS


class EachSite(NamedTuple):
    """Each site, once its files have been read. A problem names its `file`."""

    check: Callable[[Site, Project], SiteProblems]
    needs: Need = Need.SIBLINGS


# For one file: its structure, the hot rules, and those that remember.


class EachMismatch(NamedTuple):
    """Each element that is misplaced, missing, repeated, retired or out of order."""

    check: Callable[[Mismatch], Problems]


class EachUrlGroup(NamedTuple):
    """URLs that share an origin. A problem stands at all of them, or `at` a column of some."""

    check: Callable[[UrlGroup, OpenSitemap], Problems]
    media: bool = False
    invalidates: bool = False  # these run first, and a URL that one reports is not valid
    once: bool = False  # only a file's first problem counts
    needs: Need = Need.NOTHING


class EachBatch(NamedTuple):
    """A few hundred entries at once. A problem stands `at` a column."""

    check: Callable[[Batch, OpenSitemap], Problems]
    only_if: str | None = None  # an element that it has


class EachListing(NamedTuple):
    """A batch's valid URLs and alternates, as keys."""

    check: Callable[[Listing], Problems]


class StatefulCheck:
    def check(self, batch: Batch) -> Problems:
        raise NotImplementedError

    def finish(self, file: OpenSitemap, contents: Contents) -> Problems:
        return ()


class AcrossBatches(NamedTuple):
    """For a check that keeps state. The engine makes a new one for each file."""

    check: Callable[[], StatefulCheck]


# For several files.


class EachLinkedEntry(NamedTuple):
    """Each entry whose alternates may disagree with those of another entry of its site."""

    check: Callable[[LinkedEntry], SiteProblems]
    in_html: bool = False  # the alternates are those in the pages, not those in the sitemap
    needs: Need = Need.SIBLINGS


class EachDeployment(NamedTuple):
    """Sitemaps with their folder and robots.txt. A problem names its `file`."""

    check: Callable[[Deployment, Project], SiteProblems]
    needs: Need


class WholeProject(NamedTuple):
    """All sites at once. A problem names its `file`."""

    check: Callable[[Project], SiteProblems]
    needs: Need = Need.SIBLINGS


Scope = (
    EachUrl | EachValue | EachEntry | EachFile | EachPage | EachSite | EachMismatch | EachUrlGroup
    | EachBatch | EachListing | AcrossBatches | EachLinkedEntry | EachDeployment | WholeProject
)  # fmt: skip


def needs_of(scope: Scope) -> Need:
    return getattr(scope, "needs", Need.NOTHING)
