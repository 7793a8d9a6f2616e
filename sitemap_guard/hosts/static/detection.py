"""Which hosts the repository's evidence allows for a site."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ... import url
from ...reading.cname import host_in_cname
from .cloudflare import PAGES, WORKERS
from .firebase import FIREBASE
from .github import GITHUB_PAGES
from .model import HostRule, Routing
from .netlify import NETLIFY
from .patterns import EVERYTHING
from .plain import PLAIN, routing_line
from .project import NO_CONFIG, Project, Provider, Table, UnreadableError
from .vercel import VERCEL
from .workflows import deploy_steps

PROVIDERS = (GITHUB_PAGES, NETLIFY, PAGES, WORKERS, VERCEL, FIREBASE, PLAIN)


class StaticHost(NamedTuple):
    id: str  # as the `host` setting spells it
    name: str
    evidence: tuple[str, ...]  # files, the strongest first; none if the setting or the mirror chose
    routing: Routing


EVERY_HOST = tuple(StaticHost(each.id, each.name, (), Routing(each.endings)) for each in PROVIDERS)


def detect(setting: str, project: Project) -> tuple[StaticHost, ...]:
    """The hosts that `setting` and the evidence allow: none for `other`, or with no evidence."""
    if setting == "other":
        return ()
    clues = list(_clues(project)) if setting == "auto" else []
    domain = url.host_of(project.origin)
    hosts = []
    for provider in PROVIDERS:
        if setting in ("auto", provider.id):
            evidence = [path for host, path in clues if host == provider.id]
            is_chosen = setting == provider.id or domain.endswith(provider.domains)
            if host := _load(provider, project, evidence, is_chosen):
                hosts.append(host)
    if setting == "auto":
        hosts += _readers_of_shared_files(project, {host.id for host in hosts})
    return tuple(hosts)


def _load(
    provider: Provider, project: Project, clues: list[str], is_chosen: bool
) -> StaticHost | None:
    evidence = list(clues)
    try:
        config = _config(provider, project)
        if config.path:
            evidence.insert(0, config.path)
        if not (evidence or is_chosen):
            return None
        routing = provider.routing(project, config)
    except UnreadableError as error:
        evidence = evidence or ([] if is_chosen else [error.line.path])
        routing = Routing({"": {}}, rules=[HostRule(EVERYTHING, error.line, unknown=str(error))])
    return StaticHost(provider.id, provider.name, tuple(dict.fromkeys(evidence)), routing)


def _config(provider: Provider, project: Project) -> Table:
    """The nearest config that governs the site."""
    configs = (provider.governing(project, path) for path in project.find(*provider.configs))
    return next(filter(None, configs), NO_CONFIG)


def _clues(project: Project) -> Iterator[tuple[str, str]]:
    """A host's id with a file that points to it, for all but its config."""
    for each in deploy_steps(project):
        yield each.host, each.workflow
    for path in project.find(os.path.join(".netlify", "state.json")):
        yield NETLIFY.id, path
    for path in project.find(os.path.join(".vercel", "project.json")):
        yield VERCEL.id, path
    file = project.published("CNAME")
    if file and (domain := host_in_cname(file)) and not domain.endswith(".surge.sh"):
        yield GITHUB_PAGES.id, file
    with suppress(UnreadableError):
        if (file := project.published(".htaccess")) and routing_line(project, file):
            yield PLAIN.id, file


def _readers_of_shared_files(project: Project, found: set[str]) -> Iterator[StaticHost]:
    """`_redirects` or `_headers` allows Netlify and Cloudflare, unless another reader is known."""
    shared = list(filter(None, map(project.published, ("_redirects", "_headers"))))
    if not found.isdisjoint((NETLIFY.id, PAGES.id, WORKERS.id)):
        return
    if worker := project.published("_worker.js"):
        yield from filter(None, [_load(PAGES, project, [worker], is_chosen=False)])
    elif shared and not _is_on_gitlab(project):
        yield from filter(None, (_load(each, project, shared, False) for each in (NETLIFY, PAGES)))


def _is_on_gitlab(project: Project) -> bool:
    """GitLab Pages reads `_redirects` too, in a way that we do not predict."""
    with suppress(UnreadableError):
        for path in project.find(".gitlab-ci.yml"):
            if re.search(r"(?m)^ *pages:", project.read(path)):
                return True
    return project.origin.endswith(".gitlab.io")
