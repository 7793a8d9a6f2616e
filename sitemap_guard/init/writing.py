"""`--init`: write a config that says what the files on disk show."""

import os
import re
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from glob import glob

import yaml

from .. import url
from ..config.config import FILE_NAMES, Config, configs_in
from ..errors import CheckError, reason
from ..pages.folder import Folder, best_base
from ..pages.robots import sitemap_keys
from ..paths import as_text, is_inside, project_top, relative, repository_root
from ..project import git
from ..project.search import is_sitemap_name
from ..report.wording import plain
from ..scratch import Scratch
from ..sites.arguments import read_arguments
from ..sites.grouping import load_sites
from ..sites.registry import LoadOptions
from ..sites.site import Site
from ..xml.source import on_disk
from .evidence import Kind
from .guessing import Given, Guess, guesses

_SITE_HOOK = """\
This one checks the whole site before a push: `pre-commit install --hook-type pre-push`.
It reads the last build, so put a hook that builds the site before it.
"""
_SNIPPETS = """\
For pre-commit, in .pre-commit-config.yaml:

repos:
  - repo: https://github.com/OWNER/sitemap-guard
    rev: COMMIT
    hooks:
      - id: {hook}

For GitHub Actions, after the step that builds the site:

      - uses: OWNER/sitemap-guard@COMMIT{inputs}

OWNER is the account that hosts sitemap-guard, and COMMIT is the hash of one of its commits."""
_TEMPLATE = """\
# The site's public URL. Every listed URL must be under it.
{mirror}
# The folder that is served there.
{root}
# That folder holds the whole built site, so open each listed page.
{pages}
# Whether pages end in a slash: always, never or consistent.
trailing-slash: {style}
# `sitemap-guard --list-rules` shows the rules.
# rules:
#   lastmod-future: error"""


def init(arguments: list[str], path: str | None, options: Mapping[str, object]) -> list[str]:
    """Write the config and return the lines to print. `options` beat what the disk shows."""
    target = os.path.abspath(path or FILE_NAMES[0])
    folder = os.path.dirname(target)
    rivals = [target] if path else configs_in(folder)
    if existing := next(filter(os.path.lexists, rivals), None):
        raise CheckError(f"{relative(existing)} exists already, and is left as it is")
    config = Config()
    config.take_options(options)
    settings = config.settings()
    repository = project_top()
    given = Given(repository, settings.host, settings.primary_mirror, settings.site_root)
    sites = _look(arguments or [settings.site_root or "."], given)
    if "check-pages" in options:
        sites[0] = sites[0]._replace(has_pages=settings.check_pages)
    if "trailing-slash" in options:
        sites[0] = sites[0]._replace(style=settings.trailing_slash)
    lines = list(_config(sites, folder, given, names_host="host" in options))
    if "language" in options:
        lines += ["# The language of the reports.", f"language: {config.language}"]
    _write(target, lines)
    remarks = [line for site in sites for paragraph in _remarks(site) for line in (*paragraph, "")]
    said = [f"Wrote {relative(target)}:", "", *lines, "", *remarks]
    return [*map(plain, said), *_hook_advice(sites, repository)]


def _look(words: list[str], given: Given) -> list[Guess]:
    with Scratch() as scratch:
        found = guesses(_load(words, scratch), given)
        if not any(each.has_pages for each in found):
            found = guesses(_load([*words, *_hidden_folders(words)], scratch), given)
    if not found:
        raise CheckError(
            "no sitemap was found on disk, so no config was written. Build the site and run "
            "--init again, or name the file: sitemap-guard --init PATH"
        )
    return found


def _load(words: list[str], scratch: Scratch) -> list[Site]:
    robots = read_arguments(words, True, scratch).robots
    named = [path for each in robots for path in _named_by_robots(each)]
    arguments = read_arguments([*words, *named], True, scratch)
    if arguments.why_incomplete:
        raise CheckError(arguments.why_incomplete[0])
    project = load_sites(arguments, LoadOptions(Config().settings_for, scratch, everything=True))
    return [site for site in project.sites if not site.sitemaps[0].source.is_temporary]


def _named_by_robots(robots: str) -> Iterator[str]:
    """Find the files at or below its folder that a robots.txt names as sitemaps."""
    folder = Folder(os.path.dirname(robots))
    for key in sitemap_keys(on_disk(robots)):
        if (base := best_base([key], folder.file)) and (path := folder.file(key[len(base) :])):
            yield path


def _hidden_folders(words: list[str]) -> list[str]:
    """A search skips these folders, but some builds write there, as to .vercel/output/static."""
    paths = (
        os.path.join(word, name)
        for word in filter(os.path.isdir, words)
        for pattern in (".*/", "*/.*/", "*/*/.*/")
        for name in sorted(glob(pattern, root_dir=word))
        if not re.search(r"node_modules|\.git\b|\.cache\b", name)
    )
    return [path for path in paths if os.access(path, os.R_OK) and not os.path.islink(path[:-1])]


def _write(target: str, lines: list[str]) -> None:
    """A config that the next run would refuse is not left behind."""
    try:
        with open(target, "x", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)
    except OSError as error:
        raise CheckError(f"cannot write {relative(target)}: {reason(error)}") from error
    try:
        for root in Config.load(target).site_roots():
            if not os.path.isdir(root):
                raise CheckError("site-root cannot hold the name of the site's folder")
    except CheckError as error:
        os.remove(target)
        raise CheckError(f"no config was written, since it would not work: {error}") from error


def _config(sites: list[Guess], folder: str, given: Given, names_host: bool) -> Iterator[str]:
    main, *others = sites
    if main.mirror and not all(each.mirror for each in others):
        # An override cannot unset the mirror, so a site that has none would get the main one's.
        main, others = main._replace(mirror=None), sites
    # Where bare sitemaps lie in several folders, any site-root might give them wrong URLs.
    is_scattered = main.is_bare and len(set(map(os.path.dirname, main.files))) > 1
    yield from _TEMPLATE.format(
        mirror=_mirror(main),
        root=_root(main, folder) if given.root or not is_scattered else "# site-root: public",
        pages="check-pages: true" if main.has_pages else "# check-pages: true",
        style=main.style,
    ).split("\n")
    if names_host:
        yield from ("# The host whose answers are predicted.", f"host: {given.host}")
    left_out = (copy for site in sites for copy in site.left_out)
    inside = (copy for copy in left_out if any(is_inside(copy.root, x.root) for x in sites))
    if copies := [path for copy in inside for path in _own_paths(copy, sites)]:
        yield from ("# Sitemaps that are not served.", f"exclude: {_patterns(copies, folder)}")
    if others:
        yield from ("# Settings for each further site.", "overrides:")
    for site in others:
        yield f"  - files: {_patterns(_own_paths(site, sites), folder)}"
        yield from (f"    {_mirror(site)}", f"    {_root(site, folder)}")
        yield f"    check-pages: {str(site.has_pages).lower()}"
        yield f"    trailing-slash: {site.style}"


def _own_paths(site: Guess, sites: list[Guess]) -> list[str]:
    """Return the site's folder, or only its sitemaps if another site lies there too."""
    is_shared = any(is_inside(each.root, site.root) for each in sites if each is not site)
    return list(site.files) if is_shared else [site.root]


def _patterns(paths: list[str], folder: str) -> str:
    patterns = (_scalar("./" + as_text(relative(path, folder))) for path in paths)
    return f"[{', '.join(patterns)}]"


def _mirror(site: Guess) -> str:
    if site.mirror is None:
        return "# primary-mirror: https://www.example.com"
    address = url.from_key(site.mirror)
    if url.path_of(address) == "/":
        address = url.origin_of(address)
    return f"primary-mirror: {_scalar(address)}"


def _root(site: Guess, folder: str) -> str:
    return f"site-root: {_scalar(as_text(relative(site.root, folder)))}"


def _scalar(text: str) -> str:
    if re.fullmatch(r"[\w.][\w./:%-]*(?<!:)", text) and text.lower() != "null":
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=sys.maxsize).strip()


def _remarks(site: Guess) -> Iterator[list[str]]:
    """Yield the paragraphs that are printed after the config."""
    ours = relative(site.files[0])
    claims = [f"  {each.where} says {each.address}" for each in site.evidence]
    if site.mirror is None:
        yield [f"The files do not settle the public URL for {ours}. Set primary-mirror.", *claims]
    elif not all(each.agrees_with(site.mirror) for each in site.evidence):
        mirror = url.from_key(site.mirror)
        yield [f"The files do not all say {mirror}. Check primary-mirror.", *claims]
    if not site.has_pages and site.build:
        yield [
            f"The pages in {ours} exist only after a build. Then run:",
            f"  sitemap-guard --site-root {shlex.quote(relative(site.build))} --check-pages",
        ]
    elif not site.has_pages:
        yield [
            f"No page in {ours} is served from an HTML file. To check the live pages, run:",
            "  sitemap-guard --online",
        ]
    if not _is_found_unnamed(site):
        yield [f"A run finds {ours} only if you name it."]
    for theirs in (relative(other.files[0]) for other in site.left_out):
        yield [f"{theirs} is left out, since {ours} seems to be the one that is served."]


def _action_inputs(site: Guess) -> str:
    """Return the workflow step's inputs that check the pages which the config cannot."""
    inputs = ["online: true"]
    if site.build:
        inputs = [f"site-root: {plain(_scalar(relative(site.build)))}", "check-pages: true"]
    return "" if site.has_pages else "\n          ".join(["\n        with:", *inputs])


def _is_found_unnamed(site: Guess) -> bool:
    """A run finds a sitemap by its name, or through the robots.txt at the top of its host."""
    lines = (x.address for x in site.evidence if x.kind is Kind.ROBOTS and x.base == "/")
    in_robots = any(url.is_variant(line, site.mirror or line) for line in lines)
    return in_robots or is_sitemap_name(*os.path.split(site.files[0]))


def _hook_advice(sites: list[Guess], repository: str) -> Iterator[str]:
    """The usual hook is given only tracked files with a sitemap's name."""
    files = [path for site in sites for path in site.files]
    unseen = [path for path in files if not is_sitemap_name(*os.path.split(path))]
    if repository_root(repository):
        with suppress(CheckError):  # git is not installed
            unseen += git.ignored(repository, files)
    if unseen:
        yield plain(f"A hook on changed files may not see {relative(unseen[0])}.")
        yield _SITE_HOOK
    hook = "sitemap-guard-site" if unseen else "sitemap-guard"
    yield _SNIPPETS.format(hook=hook, inputs=_action_inputs(sites[0]))
