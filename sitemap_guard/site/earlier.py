"""The state that `--compare` names: a git revision, a folder or the live site."""

import os
from collections.abc import Iterator
from copy import copy
from typing import TYPE_CHECKING

from .. import url
from ..checking.examiner import Examiner
from ..checking.findings import FileFindings, StoredFinding
from ..errors import CheckError
from ..model.settings import Settings
from ..paths import ancestors, as_path, is_inside, relative
from ..reading.document import SITEMAP_ROOTS
from ..reading.folder import holds_pages
from ..reading.git import ignored
from .change import Succession
from .counterparts import Counterparts, in_folder, in_git
from .inputs import Inputs
from .model import ELSEWHERE, Record, Sitemap
from .review import review
from .roster import SettingsFor
from .survey import Survey

if TYPE_CHECKING:
    from .web import Web

_ABSENCES = ("page-missing", "index-child-missing", "robots-sitemap-url")


class Earlier:
    """`paths` are the files and folders of this run, whose earlier selves are wanted."""

    def __init__(
        self,
        against: str,
        paths: list[str],
        settings_for: SettingsFor,
        examiner: Examiner,
        web: "Web | None",
        with_pages: bool,
    ) -> None:
        self._settings_now, self._examiner = settings_for, examiner
        options = examiner.options
        self._is_revision = not (url.is_url(against) or os.path.exists(against))
        if url.is_url(against):
            self._pair = Counterparts(os.getcwd(), os.getcwd())
        elif os.path.exists(against):
            self._pair = in_folder(against, paths)
        else:
            pages = settings_for if with_pages else None
            self._pair = in_git(against, paths, options.scratch, pages)
        is_sitemap = url.is_url(against) or os.path.isfile(against)
        arguments = [against] if is_sitemap else self._pair.earlier_selves(paths)
        inputs = Inputs(arguments, not is_sitemap, options.scratch)
        if web := copy(web):
            web.preview = None  # the two states are on different servers
        self._survey = Survey(inputs, self._settings, examiner, web, everything=True)
        self._named = os.path.abspath(against)
        for site in self._survey.sites if is_sitemap else ():
            site.members = [each for each in site.members if each.reported]
        self.sites = [site for site in self._survey.sites if site.urlsets()]
        if problem := next(iter([*inputs.problems, *self._problems()]), None):
            raise CheckError(f"--compare: {problem}")

    def _problems(self) -> Iterator[str]:
        """A sitemap that does not exist is no problem, but one that cannot be read is."""
        yield from self._survey.roster.problems
        for each in self._survey.reported():
            kind = each.outcome and each.outcome.kind
            is_list = kind == "text" and each.listed
            if each.source.path == self._named and not (is_list or kind in SITEMAP_ROOTS):
                yield f"{each.source.name} is not a sitemap"
        for sitemap, fetched in self._survey.unreachable:
            if fetched.status not in (404, 410):
                yield f"{sitemap.source.name} {fetched.trouble}"
        for index in self._survey.sitemaps():
            for child in index.children if index.source.spooled else ():
                if child.trouble not in (None, ELSEWHERE, "answers 404", "answers 410"):
                    yield f"{child.url} {child.trouble}"

    def _settings(self, path: str | None) -> Settings | None:
        settings = self._settings_now(path and self._pair.current(path))
        if settings is None or not (root := settings.site_root):
            return settings
        inside = is_inside(root, self._pair.now)
        return settings._replace(site_root=self._pair.earlier(root) if inside else None)

    def holds(self, path: str) -> bool:
        """Whether a file lies among ours, but is really part of the earlier state."""
        then, now = self._pair
        is_nested = then != now and is_inside(then, now) and os.path.isdir(self._named)
        return is_inside(path, then) if is_nested else path == self._named

    def findings(self) -> Iterator[tuple[str, StoredFinding]]:
        """Every finding that it surely had, with the name that its file has now."""
        record = Record(self._examiner.options)
        for sitemap in self._survey.sitemaps():
            sitemap.reported = True
        review(self._survey, record, None, None)
        for found in [*self._survey.findings(), *record.findings.values()]:
            source = found.source
            name = relative(self._pair.current(source.path))
            unproven = self._unproven(found)
            for each in found:
                if not (each.rule in _ABSENCES and each.found in unproven):
                    yield "/" + source.file_name if source.spooled else name, each

    def _unproven(self, found: FileFindings) -> set[str]:
        """The URLs whose files this state lacks, and would lack even if the site had had them."""
        absent = {each.found: each.rule for each in found if each.rule in _ABSENCES}
        root = found.settings.site_root or os.path.dirname(found.source.path)
        if "page-missing" in absent.values() and not holds_pages(root):
            return {address for address, rule in absent.items() if rule == "page-missing"}
        if not (absent and self._is_revision):
            return set()
        base, folder = url.path_of(found.settings.primary_mirror or "/"), self._pair.current(root)
        files = {}
        for address in absent:
            path = url.unquote(url.path_of(address)).removeprefix(base).strip("/")
            for name in (path, f"{path}.html", f"{path}/index.html"):
                files[os.path.normpath(f"{folder}/{as_path(name)}")] = address
        inside = [path for path in files if is_inside(path, folder) and "\0" not in path]
        return {files[path] for path in ignored(self._pair.now, inside)}

    def successions(self, now: Survey) -> list[Succession]:
        """A site's URLs may move within it, or to a new file, but not to another site."""
        by_path = {each.source.path: each for each in now.sitemaps()}
        existed = {self._pair.current(each.source.path) for each in self._survey.sitemaps()}
        new = {
            each
            for path, each in by_path.items()
            if path.removesuffix(".gz") not in existed and path not in existed
        }
        successions = []
        for site in self.sites:
            path = self._pair.current(site.members[0].source.path)
            if (main := by_path.get(path)) and main.site:
                successions.append(Succession(site, main, new.union(main.site.members)))
            else:
                successions.append(
                    Succession(site, _nearest(path, now.reported()), set(by_path.values()))
                )
        return successions


def _nearest(path: str, sitemaps: list[Sitemap]) -> Sitemap:
    above = set(ancestors(path))

    def nearness(sitemap: Sitemap) -> tuple[int, bool]:
        return len(above.intersection(ancestors(sitemap.source.path))), sitemap.parent is None

    return max(sitemaps, key=nearness)
