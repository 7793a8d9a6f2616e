"""The state that `--compare` names: a git revision, a folder or the live site."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .. import url
from ..checking.examiner import Examiner
from ..errors import CheckError
from ..paths import ancestors, is_inside, relative, repository_root
from ..reading.search import is_sitemap_name, sitemaps_in
from ..scratch import Tape
from ..settings import Settings
from .inputs import Inputs
from .model import Record, Site, Sitemap
from .review import review
from .survey import SettingsFor, Survey

if TYPE_CHECKING:
    from .web import Web


class Earlier:
    """`paths` are the files and folders of this run, whose earlier selves are wanted."""

    def __init__(
        self,
        against: str,
        paths: list[str],
        settings_for: SettingsFor,
        examiner: Examiner,
        web: "Web | None",
    ) -> None:
        self._settings_now, self._examiner = settings_for, examiner
        self._then = self._now = ""  # two folders that stand for each other
        arguments = [against] if url.is_url(against) else self._on_disk(against, paths)
        inputs = Inputs(arguments, True, examiner.options.scratch)
        # Comparing with the live site must not turn this run's own site into a preview.
        preview = web and web.preview
        if web:
            web.preview = None
        self._survey = Survey(self._settings, examiner, web, online=False, everything=True).run(
            inputs
        )
        if web:
            web.preview = preview or None
        self.sites = self._survey.sites
        problems = inputs.problems + self._survey.problems
        problems += [
            f"{each.source.name} {why}"
            for each, status, why in self._survey.unreachable
            if status not in (404, 410)
        ]
        problems += [
            f"{child.url} {child.trouble}"
            for index in self._survey.sitemaps()
            for child in index.children
            if index.source.spooled and child.trouble
        ]
        if problems:
            raise CheckError(f"--compare: {problems[0]}")

    def _on_disk(self, against: str, paths: list[str]) -> list[str]:
        if os.path.isfile(against):
            self._then, self._now = os.path.dirname(os.path.abspath(against)), _common_folder(paths)
            return [against]
        if os.path.isdir(against):
            # The folder stands for the current one if it holds the same paths, else for those named.
            self._then, self._now = os.path.abspath(against), os.getcwd()
            if not all(
                is_inside(path, self._now) and os.path.exists(self._then_of(path)) for path in paths
            ):
                self._now = _common_folder(paths)
        else:
            self._export(against, paths)
        found = []
        for path in map(self._then_of, paths):
            found += (
                [path]
                if os.path.exists(path)
                else sitemaps_in(os.path.dirname(path))
                if os.path.splitext(path)[1] in (".xml", ".gz", ".txt")
                else []
            )
        return found

    def _export(self, revision: str, paths: list[str]) -> None:
        from ..reading.git import export

        repository = repository_root(_common_folder(paths))
        if repository is None:
            raise CheckError(
                f"--compare: {revision} is not a folder or a URL, and this is no git repository"
            )
        self._then, self._now = self._examiner.options.scratch.new_path(), repository
        os.makedirs(os.path.join(self._then, ".git"))  # bounds the search for an index
        named = {relative(path, repository) for path in paths}

        def choose(names: list[str]) -> list[str]:
            """Sitemaps, whatever an index beside them may list, and the pages if they matter."""
            sitemaps = [
                name for name in names if name in named or is_sitemap_name(*os.path.split(name))
            ]
            folders = tuple(
                {name.rpartition("/")[0] + "/" if "/" in name else "" for name in sitemaps}
            )
            roots = self._page_roots(sitemaps) if self._examiner.options.remembering else ()
            return [
                name
                for name in names
                if name in named
                or name.startswith(roots)
                or name.endswith("robots.txt")
                or (name.startswith(folders) and name.lower().endswith((".xml", ".gz", ".txt")))
            ]

        export(repository, revision, choose, self._then)

    def _page_roots(self, names: list[str]) -> tuple[str, ...]:
        found = (self._settings_now(os.path.join(self._now, *name.split("/"))) for name in names)
        roots = {each.site_root for each in found if each and each.site_root and each.check_pages}
        return tuple("" if root == self._now else relative(root, self._now) + "/" for root in roots)

    def _then_of(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._then, relative(path, self._now)))

    def _now_of(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._now, relative(path, self._then)))

    def _settings(self, path: str | None) -> Settings | None:
        settings = self._settings_now(path and self._now_of(path))
        if settings is None or not settings.site_root:
            return settings
        inside = is_inside(settings.site_root, self._now)
        return settings._replace(site_root=self._then_of(settings.site_root) if inside else None)

    def holds(self, path: str) -> bool:
        """Whether a file that the search found is really part of the earlier state."""
        return (
            bool(self._then)
            and self._then != self._now
            and is_inside(self._then, self._now)
            and is_inside(path, self._then)
        )

    def memories(self) -> Iterator[tuple[str, Tape]]:
        """Every finding that it had, each file's under the name that the file has now."""
        record = Record(self._examiner.options)
        for sitemap in self._survey.sitemaps():
            sitemap.reported = True
            sitemap.findings = sitemap.outcome and sitemap.outcome.findings
        review(self._survey, record, None, None, self._examiner.progress)
        for sitemap in {*self._survey.sitemaps(), *record.subjects.values()}:
            if sitemap.findings and sitemap.findings.memory:
                source = sitemap.source
                yield (
                    "/" + source.file_name
                    if source.spooled
                    else relative(self._now_of(source.path)),
                    sitemap.findings.memory,
                )

    def counterpart(self, site: Site, now: list[Sitemap]) -> Sitemap:
        """The file of this run that is nearest to where the earlier site's main file was."""
        top = site.members[0].source
        path = top.name if top.spooled else self._now_of(top.path)
        above = set(ancestors(path))

        def nearness(sitemap: Sitemap) -> tuple[int, bool]:
            shared = above.intersection(ancestors(sitemap.source.path))
            return len(shared), sitemap.parent is None

        return max(now, key=nearness)


def _common_folder(paths: list[str]) -> str:
    return os.path.commonpath(
        [path if os.path.isdir(path) else os.path.dirname(path) for path in paths]
    )
