"""Find the sites that the files on disk show. Each folder that is served is one site."""

import os
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from .. import limits, url
from ..hosts.prediction import Predictor
from ..hosts.static import predictor
from ..pages.folder import Folder
from ..pages.robots import sitemap_keys
from ..paths import ancestors, as_text, is_inside, relative
from ..project.assignments import config_text
from ..project.generators import GeneratorProject, build_folder, find_project, generator_of_page
from ..project.nextjs import next_server
from ..project.search import HTML_SUFFIXES, is_sitemap_name
from ..sites.indexes import read_index
from ..sites.site import Site
from ..xml.document import open_document
from ..xml.source import Source, on_disk
from . import evidence
from .evidence import Evidence, Kind

_BUILD_FOLDERS = ("_site", "build", "dist", "out", "public")
_TOP_FILES = ("index.html", "index.php", "CNAME", "robots.txt", ".nojekyll")
_ANY_SITE = "https://example.com/"  # stands in for a URL that no file gives

_Listed = dict[str, list[str]]  # the keys of the pages that each sitemap lists, by its path


class Given(NamedTuple):
    """What the options and the current folder say, and so need not be guessed."""

    repository: str
    host: str = "auto"
    mirror: str | None = None
    root: str | None = None


class Guess(NamedTuple):
    """A folder that seems to be served, with the settings that suit it."""

    root: str
    listed: _Listed
    paths: Sequence[str]  # of the listed pages, from the site's URL
    project: GeneratorProject | None
    build: str | None  # if `root` is a source folder, the folder that it is built into
    has_pages: bool
    is_bare: bool  # nothing but its sitemaps shows that there is a site here
    evidence: Sequence[Evidence]
    mirror: str | None
    left_out: list["Guess"]  # its source, its old builds, and sitemaps that are no site's
    style: str = "consistent"

    @property
    def files(self) -> list[str]:
        return list(self.listed)


def guesses(sites: Sequence[Site], given: Given) -> list[Guess]:
    """Return one guess for each site, with the main site first."""
    folders = sorted(_folders(sites, given), key=lambda each: _rank(each, given), reverse=True)
    has_own_site = bool(folders) and not _is_in_theme_or_build(folders[0], given)
    kept: list[Guess] = []
    for guess in folders:
        owner = next((other for other in kept if _is_copy(guess, other)), None)
        is_sample_or_copy = _is_in_theme_or_build(guess, given) and has_own_site
        if owner or is_sample_or_copy or (kept and guess.is_bare):
            (owner or kept[0]).left_out.append(guess)
        else:
            kept.append(guess)
    if len(kept) == 1:  # A CNAME above a site's folder is about it only if there is no other site.
        alone = _guess(kept[0].root, kept[0].listed, given, is_alone=True)
        if not alone.mirror and _would_github_serve(alone, given):
            remote = list(evidence.in_remote(given.repository))
            mirror = evidence.choose_mirror(remote, is_generated=False)
            alone = alone._replace(mirror=mirror, evidence=[*alone.evidence, *remote])
        kept = [alone._replace(left_out=kept[0].left_out)]
    if kept:
        main = kept[0]
        kept[0] = main._replace(mirror=given.mirror or main.mirror, root=given.root or main.root)
    kept = [each._replace(has_pages=_can_check_pages(each, given)) for each in kept]
    return [each._replace(style=_slash_style(each, given)) for each in kept]


def _folders(sites: Sequence[Site], given: Given) -> list[Guess]:
    by_root: dict[str, _Listed] = {}
    for site in sites:
        share = limits.SITEMAP_ENTRIES // len(site.sitemaps) + 1
        listed = {each.source.path: _page_keys(each.source)[:share] for each in site.sitemaps}
        by_root.setdefault(_root(listed, given), {}).update(listed)
    if by_root and not any(_is_top_of_site(root, given) for root in by_root):
        # There is nothing but sitemaps, so nothing tells one site from another.
        listed = {file: keys for each in by_root.values() for file, keys in each.items()}
        by_root = {os.path.commonpath(list(by_root)): listed}
    found: dict[str, Guess] = {}
    for root in sorted(by_root, key=len):
        guess = _guess(root, by_root[root], given)
        outer = next((found[each] for each in ancestors(root) if each in found), None)
        if outer and _is_part_of(guess, outer):
            guess = _guess(outer.root, outer.listed | guess.listed, given)
        found[guess.root] = guess
    return list(found.values())


def _page_keys(source: Source) -> list[str]:
    """Include local URLs, which a check sets aside, since their paths show where pages are."""
    locs = read_index(source).locs
    if not locs or open_document(source).root() == "sitemapindex":
        return []
    return [url.bare(loc.key) for loc in locs]


def _root(listed: _Listed, given: Given) -> str:
    """Find the folder that is served, for an index with its children or a folder's sitemaps."""
    top, keys = next(iter(listed)), _keys(listed)
    if given.root and is_inside(top, given.root):
        return given.root
    own = root = os.path.dirname(top)
    project = find_project(own, given.repository)
    if project and (project.is_source or Folder(project.folder).page("")):
        return project.folder
    base = evidence.served_at(keys, Folder(own))
    for folder in _folders_up(own, given)[1:]:
        lines = sitemap_keys(on_disk(os.path.join(folder, "robots.txt")))
        if any(Folder(folder).file(url.path_of(line)) in listed for line in lines):
            return folder
        # A sitemap in public/ru/ whose pages are under /ru/ belongs to the site in public/.
        way = f"/{as_text(relative(own, folder))}/"
        if base:
            is_part = base.endswith(way) and _is_top_of_site(folder, given)
        else:
            is_under = bool(keys) and all(way in url.path_of(key) + "/" for key in keys)
            is_part = is_under or is_sitemap_name(root, "any.xml")  # a folder of sitemaps
        if is_part:
            root = folder
    return root


def _is_top_of_site(folder: str, given: Given) -> bool:
    """Whether anything but a sitemap shows that a site is served or built from this folder."""
    is_known = find_project(folder, given.repository) or build_folder(folder, given.repository)
    return bool(is_known) or any(map(Folder(folder).file, _TOP_FILES))


def _is_part_of(inner: Guess, outer: Guess) -> bool:
    """A folder inside a site's is served with it, unless its own files show another site."""
    witnesses = [each for each in inner.evidence if each.kind is not Kind.SITEMAP and each.domain]
    origins = (url.origin_of(each.mirror or "") for each in (inner, outer))
    if inner.project or inner.build or (witnesses and not _is_same_url(*origins)):
        return False
    return not inner.has_pages or (outer.has_pages and not _is_copy(inner, outer))


def _folders_up(folder: str, given: Given) -> list[str]:
    """Return a folder, and those above it in the repository."""
    above = takewhile(lambda each: is_inside(each, given.repository), ancestors(folder))
    return list(above) or [folder]


def _keys(listed: _Listed) -> list[str]:
    return [key for keys in listed.values() for key in keys]


def _guess(root: str, listed: _Listed, given: Given, is_alone: bool = False) -> Guess:
    folder, keys = Folder(root), _keys(listed)
    project = find_project(root, given.repository)
    project = project if project and project.folder == root else None
    base = evidence.served_at(keys, folder) or "/"
    paths = [path[len(base) :] for path in map(url.path_of, keys) if (path + "/").startswith(base)]
    found = [
        *evidence.in_cname(_folders_up(root, given) if is_alone else [root]),
        *evidence.in_generator(project),
        *evidence.in_canonicals(folder, paths),
        *evidence.in_styles(folder, keys),
        *evidence.in_robots(folder, list(listed), keys),
        *evidence.in_sitemaps(listed, folder),
    ]
    is_generated = (project and project.is_output) or generator_of_page(folder.page("") or "")
    mirror = evidence.choose_mirror(found, bool(is_generated))
    build = root if next_server(root) else build_folder(root, given.repository)
    has_pages = _has_pages(folder, paths, project, is_source=build is not None)
    is_bare = not (has_pages or _is_top_of_site(root, given))
    if is_bare and len({each.domain for each in found if each.domain}) > 1:
        mirror = None  # Nothing tells which of the sitemaps is wrong, if any is.
    return Guess(root, listed, paths, project, build, has_pages, is_bare, found, mirror, [])


def _has_pages(
    folder: Folder, paths: list[str], project: GeneratorProject | None, is_source: bool
) -> bool:
    """Whether a folder holds its pages as files, however many of them are missing."""
    if server := next_server(folder.path):
        return os.path.isdir(server.pages)
    # Jekyll publishes a file with no front matter as it is. Other builds make their own pages.
    if is_source and not (project and project.generator.name == "Jekyll"):
        return False
    # The home page counts even if it is not listed, unless a script may be the real one.
    files = map(folder.page, paths if folder.file("index.php") else ["", *paths])
    pages = (file for file in files if file and file.endswith(HTML_SUFFIXES))
    return any(not config_text(page).startswith("---") for page in pages)


def _rank(guess: Guess, given: Given) -> tuple[int, ...]:
    """Rank a folder by how likely it is to be the one that the user deploys."""
    site = _predictor(guess, given)
    # A build copies files such as _redirects, so those do not show which folder is deployed.
    host_files = {path for host in site.hosts for path in host.evidence} if site else set()
    agreeing = {
        each.kind for each in guess.evidence if guess.mirror and each.agrees_with(guess.mirror)
    }
    return (
        guess.root == given.root,
        _is_same_url(guess.mirror, given.mirror),
        not _is_in_theme_or_build(guess, given),
        guess.has_pages,
        guess.has_pages and not guess.build,
        not guess.is_bare,
        any(not os.path.basename(path).startswith("_") for path in host_files),
        Kind.SITEMAP in agreeing,
        sum(page is not None for page in map(Folder(guess.root).page, guess.paths)),
        os.path.basename(guess.root) in _BUILD_FOLDERS,
        -guess.root.count(os.sep),
        len(agreeing),
    )


def _is_in_theme_or_build(guess: Guess, given: Given) -> bool:
    """Whether it is a theme's sample site, or a folder that a build has copied into `_site`."""
    above = _folders_up(guess.root, given)[1:-1]
    return any(os.path.basename(each) in ("themes", "_site") for each in above)


def _is_copy(guess: Guess, other: Guess) -> bool:
    """Whether two folders hold one site, as a source and its build do, or two builds."""
    if guess.project and other.project and guess.project.config == other.project.config:
        return True
    if guess.build == other.root:
        return True
    if guess.mirror and other.mirror and not _is_same_url(guess.mirror, other.mirror):
        return False
    if {x.rstrip("/") for x in guess.paths}.isdisjoint(x.rstrip("/") for x in other.paths):
        return False
    is_nested = is_inside(guess.root, other.root) or is_inside(other.root, guess.root)
    return bool(guess.mirror and other.mirror) or guess.build is not None or is_nested


def _is_same_url(one: str | None, other: str | None) -> bool:
    return bool(one and other and url.is_variant(one, other))


def _predictor(guess: Guess, given: Given) -> Predictor | None:
    pages = Folder(guess.root) if guess.has_pages else None
    return predictor(given.host, guess.root, guess.mirror or _ANY_SITE, given.repository, pages)


def _would_github_serve(guess: Guess, given: Given) -> bool:
    """Whether this is the site that GitHub Pages would make of the repository."""
    site, top = _predictor(guess, given), given.repository
    if site and any(host.id != "github-pages" for host in site.hosts):
        return False
    home = os.path.dirname(guess.project.config) if guess.project else guess.root
    is_docs = home == os.path.join(top, "docs") and not Folder(top).page("")
    return (home == top or is_docs) and bool(guess.has_pages or guess.build)


def _can_check_pages(guess: Guess, given: Given) -> bool:
    """Ask the host as a check will, since a script may answer in place of the files."""
    if not (guess.has_pages and guess.paths and (site := _predictor(guess, given))):
        return guess.has_pages
    keys = ((guess.mirror or _ANY_SITE) + path for path in guess.paths)
    return not all(site.get(key).not_checked for key in keys)


def _slash_style(guess: Guess, given: Given) -> str:
    """Return the style that all listed pages share, unless canonicals or the host differ."""
    paths = [path for path in guess.paths if path and not url.is_file_path(path)]
    keys = [(guess.mirror or _ANY_SITE) + path for path in paths]
    slashed = {key.endswith("/") for key in keys}
    if len(slashed) != 1 or not _canonical_slashes(guess) <= slashed:
        return "consistent"
    site = _predictor(guess, given)
    if site and any(_needs_other_style(key, site) for key in keys):
        return "consistent"
    return "always" if True in slashed else "never"


def _canonical_slashes(guess: Guess) -> set[bool]:
    """Whether each canonical ends in a slash. Neither the home page nor a file has a style."""
    # The two kinds of page are sampled apart, so that a lone a.html among folders is read.
    files = [path for path in guess.paths if url.is_file_path(path)]
    others = [path for path in guess.paths if not url.is_file_path(path)]
    return {
        key.endswith("/")
        for paths in (files, others)
        for path, key in evidence.canonicals(Folder(guess.root), paths).items()
        if guess.has_pages and url.without_ending("/" + path) and not url.is_file_path(key)
    }


def _needs_other_style(key: str, site: Predictor) -> bool:
    other = key[:-1] if key.endswith("/") else key + "/"
    response = site.get(key)
    if location := response.may_redirect_to or response.location:
        return url.comparable(location) == other
    return response.status == 404 and site.get(other).status == 200
