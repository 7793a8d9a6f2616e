"""One run, from arguments to a report."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from . import url
from .config.config import FILE_NAMES, Config
from .config.keys import site_url
from .config.nodes import Node
from .engine.files import Checked, check_files
from .engine.findings import FileFindings, Storage
from .engine.reporting import build_report
from .engine.sites import UnfinishedError, check_sites
from .engine.workers import Progress, Workers
from .errors import CheckError
from .loading.arguments import Arguments, governed_by, governs_sitemaps, read_arguments
from .loading.sites import Reach, load_sites
from .model.report import BaselineUse, Report
from .model.settings import Settings
from .model.site import Project
from .paths import as_text, relative
from .rules.catalog import RULES
from .rules.rule import ERROR, SITE_URL_HELP
from .scratch import Scratch

if TYPE_CHECKING:
    from .engine.baseline.table import Baseline
    from .hosts.live import Web
    from .loading.earlier import EarlierState
    from .repair.fix import Repaired

_MANY = 10


class Request(NamedTuple):
    arguments: Sequence[str]
    config: Config
    max_per_rule: int = 0
    jobs: int | None = 1  # None for as many as pay
    skip_foreign: bool = False
    online: bool = False
    preview: str | None = None  # this and the other URLs may hold a login
    max_pages: int | None = None
    named_mirror: str | None = None  # in an option, and so trusted like the other URLs here
    headers: str = ""  # one a line
    concurrency: int = 8
    timeout: float | None = None
    compare: str | None = None
    new_only: bool = False
    baseline: str | bool = True  # a file; or whether to use the default one, if it exists
    update_baseline: bool = False
    fix: bool = False
    diff: Callable[[str], None] | None = None  # takes the lines of the repair that is not made
    progress: Progress = lambda _: None
    reports_interrupt: bool = False  # Ctrl-C gives the findings so far, and is not raised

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
    baseline_file: str | None
    earlier: "EarlierState | None" = None
    baseline: "Baseline | None" = None  # from that file, and from the earlier state

    def scrub(self, text: str) -> str:
        """Without the secrets that a server may have echoed into it."""
        return self.reach.web.client.scrub(text) if self.reach.web else text


def run(request: Request, scratch: Scratch) -> Report:
    """The report's findings can be read until `scratch` is closed."""
    setup = _set_up(request, scratch)
    try:
        if setup.baseline_file or request.new_only:
            setup = _with_baseline(setup)
        return _five_steps(_with_earlier_state(setup) if request.compare else setup)
    except CheckError as error:
        raise CheckError(setup.scrub(str(error))) from None
    finally:
        if setup.reach.web:
            setup.reach.web.client.close()


def _five_steps(setup: _Setup) -> Report:
    repairs, repaired = setup.request.repairs, None
    project = load_sites(setup.arguments, setup.reach)
    digests = _digests(project) if repairs else {}
    checked = check_files(project, setup.storage, setup.workers)
    checked, is_finished = _check_sites(checked, setup)
    if repairs and is_finished:
        repaired = _repair(checked, digests, setup)
    if repaired and repaired.written:  # a repaired index may lead to other files
        project = load_sites(setup.arguments, setup.reach)
        checked = check_files(project, setup.storage, setup.workers, repaired.written)
        checked, _ = _check_sites(checked, setup)
    return _report(checked, repaired, setup)


def _set_up(request: Request, scratch: Scratch) -> _Setup:
    config = request.config
    request, web = _connect(request, scratch)
    if config.settings().check_pages and not config.site_roots():
        raise CheckError("check-pages needs site-root, the folder that holds the built site")
    words = []
    for word in request.arguments or _default_arguments(config):
        is_governing = governs_sitemaps(word, FILE_NAMES)
        words += governed_by(word, config.site_roots()) if is_governing else [word]
    arguments = read_arguments(words, request.skip_foreign, scratch)
    baseline_file = _baseline_file(request)
    needs_every_finding = request.new_only or request.repairs or baseline_file
    return _Setup(
        request,
        arguments,
        Reach(config.settings_for, scratch, web, request.online, progress=request.progress),
        Workers(scratch, request.jobs, request.progress),
        Storage(scratch, 0 if needs_every_finding else request.max_per_rule),
        baseline_file,
    )


def _default_arguments(config: Config) -> list[str]:
    roots = config.site_roots()
    if unbuilt := [relative(root) for root in roots if not os.path.isdir(root)]:
        raise CheckError(f"site-root {unbuilt[0]} does not exist; build the site first")
    return roots if config.settings().site_root else [os.curdir]


def _connect(request: Request, scratch: Scratch) -> "tuple[Request, Web | None]":
    """The request comes back without the logins in its URLs."""
    if not (request.online or any(map(url.is_url, [*request.arguments, request.compare or ""]))):
        return request, None
    from .hosts.live import Access, connect
    from .reading.credentials import Header, parse_headers, split_login

    logins: dict[str, list[Header]] = {}

    def bare(word: str) -> str:
        if not url.is_url(word):
            return word
        address, login = split_login(word)
        try:
            logins.setdefault(url.normal_origin(url.origin_of(address)), []).extend(login)
        except url.BadOriginError as error:
            raise CheckError(url.mask(error.about(address))) from None
        return address

    words, compare = list(map(bare, request.arguments)), request.compare and bare(request.compare)
    access = Access(
        list(filter(url.is_url, words)),
        list(filter(url.is_url, [bare(request.named_mirror or ""), compare or ""])),
        request.preview and site_url(Node(bare(request.preview), "--preview")),
        parse_headers(request.headers),
        logins,
        request.concurrency,
        request.timeout,
    )
    if access.headers and not (access.arguments or access.others or access.preview):
        raise CheckError("headers go only to a URL on the command line; pass --primary-mirror")
    web = connect(access, request.config.settings(), scratch)
    scrub, progress = web.client.scrub, request.progress
    return request._replace(
        arguments=words, compare=compare, progress=lambda x: progress(scrub(x))
    ), web


def _baseline_file(request: Request) -> str | None:
    if isinstance(request.baseline, str):
        return os.path.abspath(request.baseline)
    default = request.config.baseline_path()
    is_used = request.update_baseline or (request.baseline and os.path.lexists(default))
    return default if is_used else None


def _with_baseline(setup: _Setup) -> _Setup:
    from .engine.baseline import lines, table

    path = setup.baseline_file
    folder = os.path.dirname(path) if path else os.getcwd()
    baseline = table.new_baseline(folder, setup.scrub, setup.storage.scratch)
    if path and (os.path.lexists(path) or not setup.request.update_baseline):
        table.add_stored(baseline, lines.read(path))
    return setup._replace(baseline=baseline)


def _with_earlier_state(setup: _Setup) -> _Setup:
    from .loading.earlier import load_earlier

    new_only, paths = setup.request.new_only, setup.arguments.paths
    against = setup.request.compare or ""
    earlier = load_earlier(against, paths or [os.getcwd()], setup.reach, with_pages=new_only)
    storage = setup.storage._replace(limit=0 if new_only else 1)
    checked = check_files(earlier.project, storage, setup.workers)
    if checked.project.problems:
        raise CheckError(f"--compare: {checked.project.problems[0]}")
    if new_only and setup.baseline:
        from .engine.baseline.earlier import known_in
        from .engine.baseline.table import add_earlier

        findings = check_sites(checked, storage, setup.workers.progress).findings
        add_earlier(setup.baseline, known_in(earlier, findings, setup.baseline))

    def settings_for(path: str | None) -> Settings | None:
        is_earlier = path and earlier.holds(path) and path not in paths
        return None if is_earlier else setup.request.config.settings_for(path)

    return setup._replace(
        reach=setup.reach._replace(settings_for=settings_for, everything=True),
        earlier=earlier._replace(project=checked.project),
    )


def _check_sites(checked: Checked, setup: _Setup) -> tuple[Checked, bool]:
    """Also whether it finished. If not, the project's problems say why."""
    request, project = setup.request, checked.project
    if setup.earlier and project.reported():
        from .engine.comparison import compare

        checked = checked._replace(project=compare(setup.earlier, project))
    web = setup.reach.web
    try:
        online = web if request.online else None
        checked = check_sites(checked, setup.storage, request.progress, online, request.max_pages)
        problem = str(web.refusal) if web and web.refusal else None
    except UnfinishedError as error:
        if isinstance(error.__cause__, KeyboardInterrupt) and not request.reports_interrupt:
            raise KeyboardInterrupt from None
        checked, problem = error.checked, str(error)
    if problem is None:
        return checked, True
    project = checked.project._replace(problems=[*checked.project.problems, problem])
    return checked._replace(project=project), False


def _digests(project: Project) -> dict[str, bytes]:
    from .repair.fix import digests_of

    return digests_of(project)


def _repair(checked: Checked, digests: dict[str, bytes], setup: _Setup) -> "Repaired":
    from .repair.fix import repair

    return repair(checked, _new(checked, setup), digests, setup.workers, setup.request.diff)


def _new(checked: Checked, setup: _Setup) -> Sequence[FileFindings]:
    if setup.baseline is None:
        return checked.findings
    from .engine.baseline.table import without_known

    return without_known(checked.findings, setup.baseline)


def _apply_baseline(
    checked: Checked, setup: _Setup
) -> tuple[Sequence[FileFindings], BaselineUse | None]:
    """The new findings. A run that is incomplete updates nothing, and calls nothing fixed."""
    request, project, path = setup.request, checked.project, setup.baseline_file
    new = _new(checked, setup)
    if not (path and setup.baseline):
        return new, None
    from .engine.baseline import coverage, lines, table

    site_folders = request.config.site_roots() or [os.path.dirname(path)]
    extent = coverage.Extent(
        setup.arguments.searched, site_folders, request.online, bool(request.max_pages)
    )
    is_complete = bool(project.sites) and not project.problems
    fixed = table.count_fixed(setup.baseline, project, extent) if is_complete else 0
    if updates := request.update_baseline and is_complete:
        lines.write(path, table.updated(setup.baseline, checked.findings, project, extent))
        new = _new(checked, setup)
    hidden = _count(checked.findings) - _count(new)
    return new, BaselineUse(as_text(relative(path)), hidden, fixed, updates)


def _count(findings: Sequence[FileFindings]) -> int:
    return sum(sum(each.counts.values()) for each in findings)


def _report(checked: Checked, repaired: "Repaired | None", setup: _Setup) -> Report:
    request, project = setup.request, checked.project
    links = [
        f"{relative(path)} (it is a link that leads out of the repository)"
        for path in setup.arguments.outside
        if not project.is_excluded(path)
    ]
    new, baseline = _apply_baseline(checked, setup)
    shown = Checked(project, new, [*checked.not_checked, *links])
    report = build_report(shown, request.max_per_rule, setup.scrub)
    problems = [*report.problems, *(repaired.problems if repaired else [])]
    return report._replace(
        notes=list(map(setup.scrub, _notes(project, report, setup))),
        baseline=baseline,
        problems=problems or _nothing_found(project, setup),
        repairs=repaired.repairs if repaired else [],
        dry_run=request.diff is not None,
    )


def _nothing_found(project: Project, setup: _Setup) -> list[str]:
    """A search that the user asked for must find a sitemap. Named files may all be skipped."""
    unread = [x.unreachable.not_checked for x in project.sitemaps() if x.unreachable]
    if why := next(filter(None, unread), None):
        return [setup.scrub(f"cannot read {why}")]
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


def _notes(project: Project, report: Report, setup: _Setup) -> Iterator[str]:
    paths = [each.source.path for each in project.reported() if not each.source.spooled]
    for path in setup.request.config.unused_configs(paths):
        yield f"{relative(path)} was not used: one config serves a run. Use overrides or --config."
    for hosts in dict.fromkeys(each.hosts for each in project.deployments if each.hosts):
        yield f"The host is taken to be {hosts}. If that is wrong, set host in the config."
    if setup.earlier and not any(site.urlsets() for site in setup.earlier.project.sites):
        yield f"{url.mask(setup.earlier.against)} has no sitemap to compare with."
    elif setup.request.new_only:
        yield "Findings that the earlier state had too are left out (--new-only)."
    old = (x for x in report.counts if x.level == ERROR and RULES[x.rule].can_be_known)
    if not setup.baseline and setup.request.baseline and sum(x.total for x in old) >= _MANY:
        yield "If these faults are old, --update-baseline records them, and only new ones fail."
