"""The sitemaps that a run is asked for: by its arguments, and by robots.txt."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .. import url
from ..errors import CheckError
from ..settings import Settings
from ..xml.source import Source, on_disk
from .arguments import Arguments, Candidate
from .registry import Gathered, Registry

if TYPE_CHECKING:
    from ..hosts.live import Web


def add_named(arguments: Arguments, registry: Registry) -> list[Gathered]:
    """Register the sitemaps that arguments and robots.txt name. Omit failed URLs from the list."""
    web, online = registry.options.web, registry.options.online
    candidates = sorted(arguments.candidates, key=_plain_files_first)
    named = [sitemap for each in candidates for sitemap in _add_file(each, registry)]
    if web:
        named += [sitemap for each in arguments.urls for sitemap in _fetch(each, web, registry)]
    robots = list(arguments.robots)
    if online:
        roots = {each.settings.site_root for each in named}
        robots += [os.path.join(root, "robots.txt") for root in roots if root]
    for path in (path for each in robots for path in _in_robots(each, registry)):
        named += _add_file(Candidate(on_disk(path), skippable=False), registry)
    if web and online and not web.preview:
        named += list(_in_live_robots(named, web, registry))
    return list(dict.fromkeys(named))


def _plain_files_first(candidate: Candidate) -> tuple[bool, bool]:
    """Order the files so that a plain one is reported in place of its `.gz` twin or a link."""
    return candidate.source.path.endswith(".gz"), os.path.islink(candidate.source.path)


def _add_file(candidate: Candidate, registry: Registry) -> list[Gathered]:
    """Return the file's sitemap, or an empty list if it is skipped."""
    source, skippable = candidate
    settings = registry.options.settings_for(None if source.is_temporary else source.path)
    if settings is None:
        registry.skipped[source.name] = "excluded"
        return []
    if skippable and (why := registry.head(source).reason_to_skip(settings.opens_pages)):
        registry.skipped[source.name] = why
        return []
    if registry.options.online and not settings.primary_mirror:
        raise CheckError(f"--online needs primary-mirror: {source.name} cannot choose the host")
    sitemap = registry.add(source, settings)
    if sitemap.name != source.name and source.path.endswith(".gz"):
        registry.skipped[source.name] = "twin"
    sitemap.named = sitemap.reported = True
    return [sitemap]


def _fetch(address: str, web: "Web", registry: Registry) -> Iterator[Gathered]:
    general = registry.options.settings_for(None)
    assert general
    for (source, failure), settings, key, in_robots in web.arguments(address, general):
        if failure:
            registry.add_unreachable(source, settings, failure)
        else:
            yield _add_fetched(source, settings, key, in_robots, registry)


def _add_fetched(
    source: Source, settings: Settings, key: str, in_robots: bool, registry: Registry
) -> Gathered:
    sitemap = registry.add(source, settings.outside())
    sitemap.named = sitemap.reported = True
    sitemap.key, sitemap.mirror = sitemap.key or key, sitemap.mirror or url.origin_of(key)
    sitemap.in_robots |= in_robots
    return sitemap


def _in_robots(robots: str, registry: Registry) -> Iterator[str]:
    """Give the files that a robots.txt names, if it lies at the top of a site."""
    settings_for, root = registry.options.settings_for, os.path.dirname(robots)
    settings = settings_for(robots)
    if not (settings and settings.site_root == root) or settings.has_base_path:
        return
    if not registry.folder(root).file("robots.txt"):
        return
    from ..pages.robots import sitemap_keys

    for key in sitemap_keys(on_disk(robots)):
        origin, rest = url.split(key)
        if path := registry.folder(root).file(rest[1:]):
            mirror = (settings_for(path) or settings).primary_mirror
            if url.is_variant(origin, url.origin_of(mirror or key)):
                yield path


def _in_live_robots(known: list[Gathered], web: "Web", registry: Registry) -> Iterator[Gathered]:
    """Add the sitemaps that the live robots.txt names, and that are not in the run already."""
    from ..pages.robots import sitemap_keys

    keys = {key.removesuffix(".gz") for each in known for key in _public_keys(each)}
    # A file whose own URL is not known is taken to stand for the live one of its name.
    file_names = {each.source.file_name.removesuffix(".gz") for each in known if not each.key}
    for mirror, settings in {each.mirror: each.settings for each in known}.items():
        if mirror is None or settings.has_base_path:
            continue
        robots = web.robots(mirror, settings, mirror)
        if robots.failure:
            continue
        web_root = registry.configured_web_root(settings)
        for key in sitemap_keys(robots.source):
            plain = key.removesuffix(".gz")
            is_known = plain in keys or plain.rpartition("/")[2].lower() in file_names
            if is_known or not settings.owns(url.origin_of(key), mirror):
                continue
            if path := web_root and web_root.file(key):
                yield from _add_file(Candidate(on_disk(path), skippable=False), registry)
            elif not (fetched := web.fetch(url.from_key(key), settings, mirror)).failure:
                yield _add_fetched(fetched.source, settings, key, in_robots=True, registry=registry)


def _public_keys(sitemap: Gathered) -> Iterator[str]:
    """Give the keys under which robots.txt may name a sitemap. It would not hold a token."""
    for key in filter(None, (sitemap.key, url.key(sitemap.source.final_address))):
        yield key
        if url.query_tokens(key):
            yield url.bare(key)
