"""Which hosts the repository's evidence allows for a site."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from .. import url
from ..pages.folder import host_in_cname
from ..project.assignments import NO_CONFIG, Table, UnreadableError
from .checkout import Checkout, Provider
from .patterns import EVERYTHING
from .providers.cloudflare import PAGES, WORKERS
from .providers.firebase import FIREBASE
from .providers.github import GITHUB_PAGES
from .providers.netlify import NETLIFY
from .providers.plain import PLAIN, routing_line
from .providers.vercel import VERCEL
from .routing import HostRule, Routing
from .workflows import deploy_steps

PROVIDERS = (GITHUB_PAGES, NETLIFY, PAGES, WORKERS, VERCEL, FIREBASE, PLAIN)


class StaticHost(NamedTuple):
    id: str  # as the `host` setting spells it
    name: str
    evidence: tuple[str, ...]  # files, the strongest first; none if the setting or the mirror chose
    routing: Routing


EVERY_HOST = tuple(StaticHost(each.id, each.name, (), Routing(each.endings)) for each in PROVIDERS)


def detect(setting: str, checkout: Checkout) -> tuple[StaticHost, ...]:
    """Find the hosts that the `host` setting and the evidence allow. There may be none."""
    if setting == "other":
        return ()
    clues = list(_clues(checkout)) if setting == "auto" else []
    domain = url.host_of(checkout.origin)
    hosts = []
    for provider in PROVIDERS:
        if setting in ("auto", provider.id):
            evidence = [path for host, path in clues if host == provider.id]
            is_chosen = setting == provider.id or domain.endswith(provider.domains)
            if host := _load(provider, checkout, evidence, is_chosen):
                hosts.append(host)
    if setting == "auto":
        hosts += _readers_of_shared_files(checkout, {host.id for host in hosts})
    return tuple(hosts)


def _load(
    provider: Provider, checkout: Checkout, clues: list[str], is_chosen: bool
) -> StaticHost | None:
    evidence = list(clues)
    try:
        config = _config(provider, checkout)
        if config.path:
            evidence.insert(0, config.path)
        if not (evidence or is_chosen):
            return None
        routing = provider.routing(checkout, config)
    except UnreadableError as error:
        evidence = evidence or ([] if is_chosen else [error.cause.path])
        routing = Routing({"": {}}, rules=[HostRule(EVERYTHING, error.cause, unknown=str(error))])
    return StaticHost(provider.id, provider.name, tuple(dict.fromkeys(evidence)), routing)


def _config(provider: Provider, checkout: Checkout) -> Table:
    """Find the nearest config that governs the site."""
    configs = (provider.governing(checkout, path) for path in checkout.find(*provider.configs))
    return next(filter(None, configs), NO_CONFIG)


def _clues(checkout: Checkout) -> Iterator[tuple[str, str]]:
    """Yield a host's id with each file that points to that host, apart from its config."""
    for each in deploy_steps(checkout):
        yield each.host, each.workflow
    for path in checkout.find(os.path.join(".netlify", "state.json")):
        yield NETLIFY.id, path
    for path in checkout.find(os.path.join(".vercel", "project.json")):
        yield VERCEL.id, path
    file = checkout.published("CNAME")
    domain = host_in_cname(file) if file and checkout.holds(file) else ""
    if file and domain and not domain.endswith(".surge.sh"):
        yield GITHUB_PAGES.id, file
    with suppress(UnreadableError):
        if line := routing_line(checkout):
            yield PLAIN.id, line.path


def _readers_of_shared_files(checkout: Checkout, found: set[str]) -> Iterator[StaticHost]:
    """`_redirects` or `_headers` allows Netlify and Cloudflare, unless another reader is known."""
    shared = list(filter(None, map(checkout.published, ("_redirects", "_headers"))))
    if not found.isdisjoint((NETLIFY.id, PAGES.id, WORKERS.id)):
        return
    if worker := checkout.published("_worker.js"):
        yield from filter(None, [_load(PAGES, checkout, [worker], is_chosen=False)])
    elif shared and not _is_on_gitlab(checkout):
        yield from filter(None, (_load(each, checkout, shared, False) for each in (NETLIFY, PAGES)))


def _is_on_gitlab(checkout: Checkout) -> bool:
    """GitLab Pages reads `_redirects` too, in a way that we do not predict."""
    with suppress(UnreadableError):
        for path in checkout.find(".gitlab-ci.yml"):
            if re.search(r"(?m)^ *pages:", checkout.read(path)):
                return True
    return checkout.origin.endswith(".gitlab.io")
