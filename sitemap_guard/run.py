"""One run, from arguments to a report."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from . import url
from .config.config import FILE_NAMES, Config
from .engine.files import Checked, check_files
from .engine.findings import FileFindings, Storage
from .engine.reporting import build_report
from .engine.sites import check_sites
from .engine.workers import Progress, Workers
from .errors import CheckError
from .loading.arguments import Arguments, governed_by, governs_sitemaps, read_arguments
from .loading.sites import Reach, load_sites
from .model.report import Report
from .model.settings import Settings
from .model.site import Project
from .paths import relative
from .rules.rule import SITE_URL_HELP
from .scratch import Scratch

if TYPE_CHECKING:
    from .engine.baseline import Baseline
    from .hosts.live import Web
    from .loading.earlier import EarlierState
    from .repair.fix import Repaired


class Request(NamedTuple):
    arguments: Sequence[str]
    config: Config
    max_per_rule: int = 0
    jobs: int | None = 1  # None for as many as pay
    skip_foreign: bool = False
    online: bool = False
    preview: str | None = None
    max_pages: int | None = None
    named_urls: Sequence[str] = ()  # in options: with the arguments, the only private hosts allowed
    compare: str | None = None
    new_only: bool = False
    fix: bool = False
    diff: Callable[[str], None] | None = None  # takes the lines of the repair that is not made
    progress: Progress = lambda _: None

    @property
    def repairs(self) -> bool:
        return self.fix or self.diff is not None


class _Setup(NamedTuple):
    """What every step of a run works with."""

    request: Request
    arguments: Arguments
    reach: Reach
    workers: Workers
    storage: Storage
    earlier: "EarlierState | None" = None
    baseline: "Baseline | None" = None


def run(request: Request, scratch: Scratch) -> Report:
    """The report's findings can be read until `scratch` is closed."""
    setup = _set_up(request, scratch)
    project = load_sites(setup.arguments, setup.reach)
    digests = _digests(project) if request.repairs else {}
    checked = check_files(project, setup.storage, setup.workers)
    checked = _check_sites(checked, setup)
    repaired = _repair(checked, digests, setup) if request.repairs else None
    if repaired and repaired.written:  # a repaired index may lead to other files
        project = load_sites(setup.arguments, setup.reach)
        checked = check_files(project, setup.storage, setup.workers, repaired.written)
        checked = _check_sites(checked, setup)
    return _report(checked, repaired, setup)


def _set_up(request: Request, scratch: Scratch) -> _Setup:
    config = request.config
    if config.settings().check_pages and not config.site_roots():
        raise CheckError("check-pages needs site-root, the folder that holds the built site")
    words = []
    for word in request.arguments or _default_arguments(config):
        is_governing = governs_sitemaps(word, FILE_NAMES)
        words += governed_by(word, config.site_roots()) if is_governing else [word]
    arguments = read_arguments(words, request.skip_foreign, scratch)
    web = _connect(request, arguments, scratch)
    needs_every_finding = request.new_only or request.repairs
    setup = _Setup(
        request,
        arguments,
        Reach(config.settings_for, scratch, web, request.online, progress=request.progress),
        Workers(scratch, request.jobs, request.progress),
        Storage(scratch, 0 if needs_every_finding else request.max_per_rule),
    )
    return _with_earlier_state(setup, request.compare) if request.compare else setup


def _default_arguments(config: Config) -> list[str]:
    roots = config.site_roots()
    if unbuilt := [relative(root) for root in roots if not os.path.isdir(root)]:
        raise CheckError(f"site-root {unbuilt[0]} does not exist; build the site first")
    return roots if config.settings().site_root else [os.curdir]


def _connect(request: Request, arguments: Arguments, scratch: Scratch) -> "Web | None":
    named = [*arguments.urls, *filter(url.is_url, [request.compare or ""])]
    for address in named:
        try:
            url.normal_origin(url.origin_of(address))
        except url.BadOriginError as error:
            raise CheckError(url.mask(error.about(address))) from None
    if not (named or request.online):
        return None
    from .hosts.live import Web

    return Web([*named, *request.named_urls], request.preview, scratch)


def _with_earlier_state(setup: _Setup, against: str) -> _Setup:
    from .engine.baseline import known_in, make_baseline
    from .loading.earlier import load_earlier

    new_only, paths = setup.request.new_only, setup.arguments.paths
    earlier = load_earlier(against, paths or [os.getcwd()], setup.reach, with_pages=new_only)
    storage = setup.storage._replace(limit=0 if new_only else 1)
    checked = check_files(earlier.project, storage, setup.workers)
    if checked.project.problems:
        raise CheckError(f"--compare: {checked.project.problems[0]}")
    baseline = None
    if new_only:
        findings = check_sites(checked, storage, setup.workers.progress).findings
        baseline = make_baseline(known_in(earlier, findings), storage.scratch)

    def settings_for(path: str | None) -> Settings | None:
        is_earlier = path and earlier.holds(path) and path not in paths
        return None if is_earlier else setup.request.config.settings_for(path)

    return setup._replace(
        reach=setup.reach._replace(settings_for=settings_for, everything=True),
        earlier=earlier._replace(project=checked.project),
        baseline=baseline,
    )


def _check_sites(checked: Checked, setup: _Setup) -> Checked:
    request, project = setup.request, checked.project
    if setup.earlier and project.reported():
        from .engine.comparison import compare

        checked = checked._replace(project=compare(setup.earlier, project))
    web = setup.reach.web if request.online else None
    return check_sites(checked, setup.storage, request.progress, web, request.max_pages)


def _digests(project: Project) -> dict[str, bytes]:
    from .repair.fix import digests_of

    return digests_of(project)


def _repair(checked: Checked, digests: dict[str, bytes], setup: _Setup) -> "Repaired":
    from .repair.fix import repair

    return repair(checked, _new(checked, setup), digests, setup.workers, setup.request.diff)


def _new(checked: Checked, setup: _Setup) -> Sequence[FileFindings]:
    if setup.baseline is None:
        return checked.findings
    from .engine.baseline import without_known

    return without_known(checked.findings, setup.baseline)


def _report(checked: Checked, repaired: "Repaired | None", setup: _Setup) -> Report:
    request, project = setup.request, checked.project
    links = [
        f"{relative(path)} (it is a link that leads out of the repository)"
        for path in setup.arguments.outside
        if not project.is_excluded(path)
    ]
    shown = Checked(project, _new(checked, setup), [*checked.not_checked, *links])
    report = build_report(shown, request.max_per_rule)
    problems = [*report.problems, *(repaired.problems if repaired else [])]
    return report._replace(
        notes=list(_notes(project, setup)),
        problems=problems or _nothing_found(project, setup),
        repairs=repaired.repairs if repaired else [],
        dry_run=request.diff is not None,
    )


def _nothing_found(project: Project, setup: _Setup) -> list[str]:
    """A search that the user asked for must find a sitemap. Named files may all be skipped."""
    words = setup.request.arguments
    if (
        project.sites
        or not setup.arguments.searched
        or (words and not any(map(os.path.isdir, words)))
    ):
        return []
    folders = map(relative, setup.arguments.searched)
    where = ", ".join("this folder" if each == "." else each for each in folders)
    advice = f"Build the site first, or name the file. If the build wrote none: {SITE_URL_HELP}"
    if project.skipped:
        return [f"no sitemap found in {where} except those skipped. {advice}"]
    return [f"no sitemap found in {where}. {advice}"]


def _notes(project: Project, setup: _Setup) -> Iterator[str]:
    paths = [each.source.path for each in project.reported() if not each.source.spooled]
    for path in setup.request.config.unused_configs(paths):
        yield f"{relative(path)} was not used: one config serves a run. Use overrides or --config."
    for hosts in dict.fromkeys(each.hosts for each in project.deployments if each.hosts):
        yield f"The host is taken to be {hosts}. If that is wrong, set host in the config."
    if setup.earlier and not any(site.urlsets() for site in setup.earlier.project.sites):
        yield f"{url.mask(setup.earlier.against)} has no sitemap to compare with."
    elif setup.request.new_only:
        yield "Findings that the earlier state had too are left out (--new-only)."
