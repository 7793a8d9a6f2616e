"""The state that `--compare` names: a git revision, a folder, a file or the live site."""

import os
import re
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from .. import url
from ..engine.files import UnfinishedError, check_files
from ..engine.findings import FileFindings, Storage
from ..engine.sites import check_offline
from ..engine.workers import Workers
from ..errors import CheckError, reason
from ..hosts.static import RULE_FILES
from ..paths import is_inside, relative, repository_root
from ..project.git import export
from ..project.search import is_sitemap_name, sitemaps_in
from ..scratch import Scratch
from ..settings import Settings
from ..sites.arguments import read_arguments
from ..sites.grouping import load_sites
from ..sites.registry import LoadOptions, SettingsFor
from ..sites.site import Project
from ..xml.document import SITEMAP_ROOTS, Document, open_document
from ..xml.source import StopError, on_disk
from .saved_list import is_list, read_list

_SUFFIXES = (".xml", ".gz", ".txt")
_HOST_FILE = rf"^\.github/workflows/|(?:^|/)(?:CNAME|package\.json|{'|'.join(RULE_FILES)})$"


class FolderPair(NamedTuple):
    """A folder of the earlier state, and the present folder that corresponds to it."""

    then: str
    now: str

    def earlier(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.then, relative(path, self.now)))

    def current(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.now, relative(path, self.then)))

    def earlier_paths(self, paths: list[str]) -> list[str]:
        """Give the earlier paths. A new file may have been split from any other in its folder."""
        found = []
        for path in map(self.earlier, paths):
            if os.path.exists(path):
                found.append(path)
            elif path.endswith(_SUFFIXES):
                found += sitemaps_in(os.path.dirname(path))
        return found


class EarlierState(NamedTuple):
    against: str  # as the user named it
    folders: FolderPair
    project: Project
    is_revision: bool
    findings: list[FileFindings]  # These are complete only if they were asked for.
    present_options: LoadOptions  # for loading the present sites, so that they can be compared
    is_list: bool


def load_earlier(
    against: str,
    named: list[str],
    options: LoadOptions,
    workers: Workers,
    with_findings: bool,
    new_only: bool,
) -> EarlierState:
    """`named` are the files and folders of this run, whose earlier versions are wanted."""
    paths = named or [os.getcwd()]
    is_revision = not (url.is_url(against) or os.path.exists(against))
    if is_revision:
        pages = options.settings_for if with_findings else None
        folders = _in_git(against, paths, options.scratch, pages)
    elif url.is_url(against):
        folders = FolderPair(os.getcwd(), os.getcwd())
    else:
        folders = _in_folder(against, paths)
    saved_list = _saved_list(against) if os.path.isfile(against) else None
    if new_only and saved_list and saved_list.is_text:
        saved_list = None  # It is checked as a text sitemap, since its findings are wanted.
    findings: list[FileFindings] = []
    if saved_list:
        sites = read_list(saved_list, options.scratch)
        project = Project(sites, options.scratch, is_excluded=lambda _path: False)
    else:
        project = _load_sites(against, paths, folders, options)
        project, findings = _check(project, workers, with_findings)

    def settings_for(path: str | None) -> Settings | None:
        is_earlier = path and _is_part_of(against, path, folders) and path not in named
        return None if is_earlier else options.settings_for(path)

    present = options._replace(settings_for=settings_for, everything=True)
    return EarlierState(against, folders, project, is_revision, findings, present, bool(saved_list))


def _check(
    project: Project, workers: Workers, with_findings: bool
) -> tuple[Project, list[FileFindings]]:
    storage = Storage(project.scratch, limit=0 if with_findings else 1)
    try:
        project, findings = check_files(project, storage, workers, known={})
    except UnfinishedError:  # The earlier state's findings are not to be reported.
        raise KeyboardInterrupt from None
    if project.why_incomplete:
        raise CheckError(f"--compare: {project.why_incomplete[0]}")
    if with_findings:
        findings += check_offline(project, storage, workers.progress)
    return project, findings


def _is_part_of(against: str, path: str, folders: FolderPair) -> bool:
    """Whether a file lies among the present ones, but belongs to the earlier state."""
    then, now = folders
    if then != now and is_inside(then, now) and os.path.isdir(against):
        return is_inside(path, then)
    return path == os.path.abspath(against)


def _load_sites(
    against: str, paths: list[str], folders: FolderPair, options: LoadOptions
) -> Project:
    def settings_for(path: str | None) -> Settings | None:
        settings = options.settings_for(path and folders.current(path))
        if settings is None or not (root := settings.site_root):
            return settings
        is_copied = is_inside(root, folders.now)
        return settings._replace(site_root=folders.earlier(root) if is_copied else None)

    if web := copy(options.web):
        web.preview = None  # the two states are on different servers
    is_sitemap = url.is_url(against) or os.path.isfile(against)
    words = [against] if is_sitemap else folders.earlier_paths(paths)
    project = load_sites(
        read_arguments(words, not is_sitemap, options.scratch),
        options._replace(settings_for=settings_for, web=web, online=False, everything=True),
    )
    if problem := (web and web.refusal) or next(_failures(project), None):
        raise CheckError(f"--compare: {problem}")
    sites = []
    for site in project.sites:
        wanted = [each for each in site.sitemaps if each.reported or not is_sitemap]
        sites.append(site._replace(sitemaps=[each._replace(reported=True) for each in wanted]))
    return project._replace(sites=sites)


def _saved_list(path: str) -> Document | None:
    """Open a file if it is a list of URLs. Give None for an XML sitemap, and refuse any other."""
    try:
        document = open_document(on_disk(os.path.abspath(path)))
        if is_list(document):
            return document
    except (OSError, StopError) as error:
        raise CheckError(f"--compare: cannot read {path}: {reason(error)}") from error
    if document.root() not in SITEMAP_ROOTS:
        raise CheckError(f"--compare: {path} is neither a sitemap nor a list of URLs")
    return None


def _failures(project: Project) -> Iterator[str]:
    """A sitemap that does not exist is no failure, but one that cannot be read is."""
    yield from project.why_incomplete
    for sitemap in project.sitemaps():
        for address, response in sitemap.failures():
            if response.status not in (None, 404, 410):
                yield f"{address}: {response.trouble}"


def _in_folder(against: str, paths: list[str]) -> FolderPair:
    """Pair `against` with the working folder if it has all `paths`, else with their own folder."""
    if os.path.isfile(against):
        return FolderPair(os.path.dirname(os.path.abspath(against)), _common_folder(paths))
    whole = FolderPair(os.path.abspath(against), os.getcwd())
    if all(is_inside(path, whole.now) and os.path.exists(whole.earlier(path)) for path in paths):
        return whole
    return whole._replace(now=_common_folder(paths))


def _in_git(
    revision: str, paths: list[str], scratch: Scratch, pages: SettingsFor | None
) -> FolderPair:
    """Export a revision's sitemaps. With `pages`, which says where they are, its pages too."""
    repository = repository_root(_common_folder(paths))
    if repository is None:
        raise CheckError(f"--compare: {revision} is no folder or URL, and this is no repository")
    named = {relative(path, repository) for path in paths}

    def page_root(name: str) -> str | None:
        settings = pages and pages(os.path.normpath(os.path.join(repository, name)))
        root = settings.site_root if settings and settings.check_pages else None
        return root and _as_prefix(relative(root, repository))

    def choose(names: list[str]) -> list[str]:
        sitemaps = {
            each for each in names if each in named or is_sitemap_name(*os.path.split(each))
        }
        robots = {each for each in names if os.path.basename(each) == "robots.txt"}
        folders = tuple({_as_prefix(os.path.dirname(each)) for each in sitemaps | robots})
        roots = tuple({root for root in map(page_root, sitemaps) if root is not None})
        # An index or robots.txt may list a file of any name beside or below it.
        listable = {each for each in names if each.endswith(_SUFFIXES) and each.startswith(folders)}
        served = {each for each in names if each.startswith(roots) or re.search(_HOST_FILE, each)}
        return sorted(sitemaps | listable | served)

    target = scratch.new_path()
    os.makedirs(os.path.join(target, ".git"))  # bounds the search for an index
    export(repository, revision, choose, target)
    return FolderPair(target, repository)


def _as_prefix(folder: str) -> str:
    return "" if folder in ("", ".") else folder + "/"


def _common_folder(paths: list[str]) -> str:
    folders = [path if os.path.isdir(path) else os.path.dirname(path) for path in paths]
    return os.path.commonpath(folders)
