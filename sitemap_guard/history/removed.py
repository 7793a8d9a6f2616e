"""Find out what has become of the URLs that are no longer listed."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from .. import url
from ..scratch import database
from ..sites.site import Loss, Project
from .comparison import Comparison, Match

if TYPE_CHECKING:
    from sqlite3 import Connection


def with_losses(project: Project, comparison: Comparison) -> Project:
    """Give the project its change, and the sites that may have lost too many URLs."""
    losses = []
    with database() as connection:
        listed = _ListedPages(project, comparison.new_files, connection)
        for urls, match in comparison.removed.items():
            loss = Loss(
                match.main,
                comparison.change.against,
                before=urls.total,
                gone=urls.unmatched.total(),
                now_invalid=max(0, match.now.invalid() - match.then.invalid()),
            )
            if loss.is_over_limit:  # Only now is the slower comparison by page needed.
                gone = listed.lacks(iter(urls), match)
                example = next(gone, "")
                losses.append(
                    loss._replace(gone=bool(example) + sum(1 for _ in gone), example=example)
                )
    return project._replace(change=comparison.change, losses=losses)


class _ListedPages:
    """The pages that are listed now, however their URLs are spelled."""

    def __init__(self, project: Project, new_files: set[str], connection: "Connection") -> None:
        self._files = [each for site in project.sites for each in site.distinct_urlsets()]
        self._new_files, self._connection = new_files, connection

    @cached_property
    def _table(self) -> "Connection":
        rows = (
            (_page(key), number)
            for number, sitemap in enumerate(self._files)
            for listing in sitemap.listings()
            for key in listing.keys
        )
        self._connection.execute("CREATE TABLE listed (page, file)")
        self._connection.executemany("INSERT INTO listed VALUES (?, ?)", rows)
        self._connection.execute("CREATE INDEX by_page ON listed (page, file)")
        return self._connection

    def lacks(self, addresses: Iterator[str], match: Match) -> Iterator[str]:
        own = {each.name for each in match.now.sitemaps}
        for address in addresses:
            page = _page(url.comparable(address))
            rows = self._table.execute("SELECT file FROM listed WHERE page = ?", [page])
            names = (self._files[number].name for (number,) in rows)
            if not any(match.is_gone or x in own or x in self._new_files for x in names):
                yield address


def _page(key: str) -> int:
    """Hash a key so that the result stays the same when the URL is repaired as a rule asks."""
    path = re.sub("//+", "/", url.decode(url.path_of(key).replace("%25", "%")))
    return hash(url.without_ending(url.without_tracking(url.with_path(key, path))))
