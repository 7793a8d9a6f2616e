"""The nine kinds of check. A scope says what its function is given; the engine does the rest.

Most rules on a URL or on an element's text need only `each_url` or `each_value`, at the end.
The engine skips a batch that does not meet a scope's `only_if`. That is for speed alone, so the
function must give the same result without it.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ..results import Cause
from ..sites.site import Deployment, LinkedEntry, ListedPage, OtherFile, Project, RobotsFile, Site
from ..sites.sitemap import Contents, OpenSitemap, Sitemap
from ..xml.batch import Batch
from ..xml.url_group import UrlGroup
from ..xml.values import Column, Value
from .needs import Need

Text = str | Callable[[str], str | None]


class Problem(NamedTuple):
    """What a check yields. The engine makes it a finding, or one for each value of a column.

    The first three fields may be functions of the bad value. One bug in a generator can repeat
    50,000 times, and they are called only for the findings that are listed or repaired.
    """

    message: Text
    suggest: Text | None = None  # the right value
    repair: Text | None = None  # a value that is so certain that --fix writes it
    at: Value | Column | None = None  # by default, what the check was given
    edit: Value | None = None  # where the repair is written, if not at the finding
    file: Sitemap | RobotsFile | OtherFile | None = None  # needed if the check was given several
    cause: Cause | None = None  # the line in another file on disk that causes it
    leads_to: str = ""  # a target, canonical, status or crawler; the baseline must match it
    url_count: int = 0  # for a rule that reports once a file: how many URLs this stands for


class NotChecked(NamedTuple):
    """A check that is given several files yields this for what it could not look at."""

    what: str  # a whole sentence that says what was not checked, and why


Problems = Iterable[Problem]
SiteProblems = Iterable[Problem | NotChecked]


class EachUrlGroup(NamedTuple):
    """URLs that share an origin. A problem stands at all of them, or `at` a column of some."""

    check: Callable[[UrlGroup, OpenSitemap], Problems]
    only_if: Callable[[UrlGroup], object] | None = None
    media: bool = False  # It is also given the URLs of images, videos and alternates.
    invalidates: bool = False  # It runs first, and no other check sees a URL that it reports.
    needs: Need = Need.NOTHING


class EachBatch(NamedTuple):
    """A few hundred entries at once. A problem stands `at` a value or a column."""

    check: Callable[[Batch, OpenSitemap], Problems]
    only_if: Callable[[Batch], object] | None = None
    needs: Need = Need.NOTHING


class StatefulCheck:
    def check(self, batch: Batch) -> Problems:
        raise NotImplementedError

    def finish(self, file: OpenSitemap, contents: Contents) -> Problems:
        return ()


class AcrossBatches(NamedTuple):
    """A check that remembers earlier batches. The engine makes a new one for each file."""

    check: Callable[[], StatefulCheck]
    needs: Need = Need.NOTHING


class EachFile(NamedTuple):
    """Each file, once it has been read. A problem stands at 1:1."""

    check: Callable[[OpenSitemap, Contents], Problems]
    of_others: bool = False  # It is given only the files that are empty or have another root.
    needs: Need = Need.NOTHING


class EachPage(NamedTuple):
    """Each listed page, with `check-pages` or `--online`. A problem stands at the `loc`."""

    check: Callable[[ListedPage], Problems]
    hides_others: bool = False  # It runs first, and a page that it reports gets no other finding.
    # Makes one finding for a file, from the first page that is reported and the number of pages.
    summary: Callable[[ListedPage, int], str] | None = None
    needs: Need = Need.ANSWERS


class EachLinkedEntry(NamedTuple):
    """Each entry whose alternates may disagree with those of another entry of its site."""

    check: Callable[[LinkedEntry], SiteProblems]
    in_html: bool = False  # The alternates are those in the pages, not those in the sitemap.
    needs: Need = Need.SIBLINGS


class EachDeployment(NamedTuple):
    """Sitemaps with their folder and robots.txt. A problem names its `file`."""

    check: Callable[[Deployment, Project], SiteProblems]
    needs: Need
    # It runs once the listed pages were requested. With `--max-pages` it is given no live site.
    after_pages: bool = False


class EachSite(NamedTuple):
    """Each site, once its files have been read. A problem names its `file`."""

    check: Callable[[Site, Project], SiteProblems]
    needs: Need = Need.SIBLINGS


class WholeProject(NamedTuple):
    """All sites at once, after their pages were checked. A problem names its `file`."""

    check: Callable[[Project], SiteProblems]
    needs: Need = Need.SIBLINGS


Scope = (
    EachUrlGroup | EachBatch | AcrossBatches | EachFile | EachPage | EachLinkedEntry
    | EachDeployment | EachSite | WholeProject
)  # fmt: skip
_ValueCheck = Callable[[str, OpenSitemap], Problems]


def each_url(
    check: _ValueCheck, only_if: Callable[[UrlGroup], object] | None = None, media: bool = False
) -> EachUrlGroup:
    """Check each valid `loc`. With `media`, also check each image, video and alternate."""
    return EachUrlGroup(lambda urls, file: _check_values(urls.column, check, file), only_if, media)


def each_value(
    element: str, check: _ValueCheck, only_if: Callable[[Sequence[str]], object] = bool
) -> EachBatch:
    """Check the text of each element with this name, such as "lastmod" or "video:title"."""
    return EachBatch(
        lambda batch, file: _check_values(batch.texts(element), check, file),
        lambda batch: element in batch.names and (x := batch.texts(element).values) and only_if(x),
    )


def having(element: str) -> Callable[[Batch], bool]:
    """Make an `only_if` for the batches that have this element."""
    return lambda batch: element in batch.names


def _check_values(column: Column, check: _ValueCheck, file: OpenSitemap) -> Problems:
    """Check each distinct value once. For speed, similar problems become one with a column."""
    groups: dict[tuple[int, bool, Problem], dict[str, Problem]] = {}
    for value in set(column.values):
        for number, problem in enumerate(check(value, file)):
            shared = problem._replace(message="", suggest=None, repair=None)
            groups.setdefault((number, problem.repair is not None, shared), {})[value] = problem
    for (_, is_repair, shared), problems in groups.items():
        yield _gathered(problems, shared._replace(at=column.where(problems.get)), is_repair)


def _gathered(problems: dict[str, Problem], shared: Problem, is_repair: bool) -> Problem:
    """`shared` has what the problems have in common, such as a cause."""
    gathered = shared._replace(message=lambda value: text_for(problems[value].message, value))
    if is_repair:
        return gathered._replace(repair=lambda value: text_for(problems[value].repair, value))
    return gathered._replace(suggest=lambda value: text_for(problems[value].suggest, value))


def text_for(text: Text | None, value: str) -> str:
    return (text(value) if callable(text) else text) or ""
