"""The sites that the files on disk show, each with its settings, for `--init`."""

import os
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from .. import limits, url
from ..hosts.static import predictor
from ..loading.indexes import read_index
from ..loading.mounts import best_base
from ..model.site import Site
from ..paths import ancestors, as_text, is_inside, relative
from ..reading.document import open_document
from ..reading.folder import Folder
from ..reading.generators import find_project, is_source_folder
from ..reading.next_build import next_server
from ..reading.robots import sitemap_keys
from ..reading.search import HTML_SUFFIXES, is_sitemap_name
from ..reading.source import Source, on_disk
from ..rules.url_spelling import is_file_path
from . import evidence
from .evidence import Evidence, Kind

if TYPE_CHECKING:
    from ..hosts.static.prediction import Predictor

_BUILD_FOLDERS = ("_site", "build", "dist", "out", "public")


class Given(NamedTuple):
    """What the options and the current folder say, and so need not be guessed."""

    repository: str
    host: str = "auto"
    mirror: str | None = None
    root: str | None = None


class Guess(NamedTuple):
    root: str
    files: Sequence[str]
    paths: Sequence[str]  # of the listed pages, from the site's URL
    evidence: Sequence[Evidence]
    mirror: str | None
    is_source: bool
    is_built: bool
    has_certain_root: bool  # a wrong site-root would give the sitemaps wrong URLs
    style: str = "consistent"
    copies: Sequence["Guess"] = ()  # other folders that hold this site: its source, or an old build


class _Listed(NamedTuple):
    """Sitemaps that belong together, and the keys of their pages."""

    files: list[str]
    keys: list[str]


def guesses(sites: Sequence[Site], given: Given) -> list[Guess]:
    """One for each site, the main one first."""
    by_root = _by_root([part for site in sites for part in _parts(site)], given)
    found = [x for root, parts in by_root.items() for x in _in_folder(root, parts, given)]
    kept: list[Guess] = []
    for guess in sorted(found, key=lambda each: _rank(each, given), reverse=True):
        for number, other in enumerate(kept):
            if _is_copy(guess, other, given.repository):
                kept[number] = other._replace(copies=[*other.copies, guess])
                break
        else:
            kept.append(guess)
    if len(kept) == 1:
        kept = [_with_cname_above(kept[0], given.repository)]
    if kept:
        main = kept[0]
        kept[0] = main._replace(mirror=given.mirror or main.mirror, root=given.root or main.root)
    return [each._replace(style=_slash_style(each, given)) for each in kept]


def named_by_robots(robots: str) -> Iterator[str]:
    """The files at or below its folder that a robots.txt names as sitemaps."""
    folder = Folder(os.path.dirname(robots))
    for key in sitemap_keys(on_disk(robots)):
        if (base := best_base([key], folder.file)) and (path := folder.file(key[len(base) :])):
            yield path


def _parts(site: Site) -> list[_Listed]:
    """An index with its children, or else the sitemaps of each domain in the folder."""
    share = limits.SITEMAP_ENTRIES // len(site.sitemaps) + 1
    parts = [_Listed([x.source.path], _page_keys(x.source)[:share]) for x in site.sitemaps]
    by_domain: dict[str, list[_Listed]] = {}
    for part in parts:
        domain = "" if site.sitemaps[0].index_entries else _domain(part)
        by_domain.setdefault(domain, []).append(part)
    return list(map(_joined, by_domain.values()))


def _page_keys(source: Source) -> list[str]:
    """Local URLs too, which a check sets aside: their paths still show where the pages are."""
    locs = read_index(source).locs
    if not locs or open_document(source).root() == "sitemapindex":
        return []
    return [url.bare(loc.key) for loc in locs]


def _joined(parts: Sequence[_Listed]) -> _Listed:
    files = [file for part in parts for file in part.files]
    return _Listed(files, [key for part in parts for key in part.keys])


# Which folder is served.


def _by_root(parts: list[_Listed], given: Given) -> dict[str, list[_Listed]]:
    """A folder with no pages of its own is part of the site around it, if it has that domain."""
    by_root: dict[str, list[_Listed]] = {}
    rooted = [(_root(part, given), part) for part in parts]
    for root, part in sorted(rooted, key=lambda each: len(each[0])):
        outer = next((each for each in ancestors(root) if each in by_root), root)
        domains = {_domain(each) for each in by_root.get(outer, ())}
        is_apart = _domain(part) and _domain(part) not in domains and any(domains)
        if is_apart or _is_built(root, part.keys) or is_source_folder(root, given.repository):
            outer = root
        by_root.setdefault(outer, []).append(part)
    return by_root


def _root(part: _Listed, given: Given) -> str:
    top = part.files[0]
    if given.root and is_inside(top, given.root):
        return given.root
    root = os.path.dirname(top)
    project = find_project(root, given.repository)
    if project and (project.is_source or Folder(project.folder).page("")):
        return project.folder
    above = _folders_above(root, given.repository)
    for folder in above:
        keys = sitemap_keys(on_disk(os.path.join(folder, "robots.txt")))
        if not set(part.files).isdisjoint(map(Folder(folder).file, map(url.path_of, keys))):
            return folder
    # A sitemap in public/ru/ whose pages are under /ru/ belongs to the site in public/.
    own, base = root, evidence.served_at(part.keys, Folder(root))
    for folder in above:
        way = f"/{as_text(relative(own, folder))}/"
        if base:
            is_part = base.endswith(way) and _is_served(folder, given.repository)
        else:
            is_under = part.keys and all(way in url.path_of(key) + "/" for key in part.keys)
            is_part = is_under or is_sitemap_name(root, "any.xml")  # a folder of sitemaps
        if is_part:
            root = folder
    return root


def _is_served(folder: str, repository: str) -> bool:
    """Whether the folder above a site's part is on the web too, and is not only where it lies."""
    signs = ("index.html", "CNAME", "robots.txt", ".nojekyll")
    return any(map(Folder(folder).file, signs)) or is_source_folder(folder, repository)


def _folders_above(folder: str, repository: str) -> list[str]:
    return list(takewhile(lambda each: is_inside(each, repository), ancestors(folder)))[1:]


def _is_built(root: str, keys: Sequence[str]) -> bool:
    """Whether a folder holds its pages as files, however many of them are missing."""
    folder = Folder(root)
    if folder.file("index.php"):
        return False
    files = map(folder.page, ["", *_paths(keys, folder)])
    return any(file and file.endswith(HTML_SUFFIXES) for file in files)


def _paths(keys: Sequence[str], folder: Folder) -> list[str]:
    base = evidence.served_at(keys, folder) or "/"
    paths = map(url.path_of, keys)
    return [path[len(base) :] for path in paths if (path + "/").startswith(base)]


# Which sites a folder holds.


def _domain(part: _Listed) -> str:
    """Empty if its URLs are not public."""
    origin = evidence.commonest_origin(part.keys)
    is_public = origin and evidence.can_be_mirror(origin)
    return url.host_of(origin).removeprefix("www.") if is_public else ""


def _in_folder(root: str, parts: list[_Listed], given: Given) -> list[Guess]:
    """One site, unless several domains are listed and the other files have nothing against it."""
    whole = _guess(root, parts, given)
    domains = list(dict.fromkeys(filter(None, map(_domain, parts))))
    if len(domains) < 2:
        return [whole]
    apart = []
    for domain in domains:
        guess = _guess(root, [x for x in parts if (_domain(x) or domains[0]) == domain], given)
        own = [x for x in guess.evidence if x.host.removeprefix("www.") == domain]
        usable = [x for x in guess.evidence if evidence.can_be_mirror(x.origin)]
        if len(own) == 1 < len(usable):  # its own sitemap is all that speaks for the domain
            return [whole]
        apart.append(guess._replace(evidence=own, mirror=evidence.choose_mirror(own)))
    return apart


def _guess(root: str, parts: list[_Listed], given: Given) -> Guess:
    parts = sorted(parts, key=lambda part: (not _domain(part), part.files[0].count(os.sep)))
    (files, keys), folder = _joined(parts), Folder(root)
    # What a local build left behind does not speak for the sitemaps that are deployed.
    public = _joined([part for part in parts if _domain(part)] or parts)
    paths = _paths(keys, folder)
    found = [
        *evidence.in_cname([root]),
        *evidence.in_generator(root, given.repository),
        *evidence.in_canonicals(folder, paths),
        *evidence.in_robots(folder, set(files)),
        *evidence.in_sitemap(files[0], public.keys, folder),
    ]
    is_source = is_source_folder(root, given.repository)
    server = next_server(root)
    is_built = os.path.isdir(server.pages) if server else not is_source and _is_built(root, keys)
    mirror = evidence.choose_mirror(found)
    is_shown = is_source or any(x.base for x in found) or root == given.root
    is_certain = is_shown or all(_fits(part, root) for part in parts)
    return Guess(root, files, paths, found, mirror, is_source, is_built, is_certain)


def _fits(part: _Listed, root: str) -> bool:
    """Whether a sitemap would list only its own folder, if `root` is the top of the host."""
    way = url.folder_of("/" + as_text(relative(part.files[0], root)))
    return all((url.path_of(key) + "/").startswith(way) for key in part.keys)


def _with_cname_above(guess: Guess, repository: str) -> Guess:
    """A CNAME outside the site's folder is about that site only if there is no other."""
    folders = [guess.root, *_folders_above(guess.root, repository)]
    found = [x for x in guess.evidence if x.kind is not Kind.CNAME]
    found = [*evidence.in_cname(folders), *found]
    return guess._replace(evidence=found, mirror=evidence.choose_mirror(found))


# Which folder is the deployed one.


def _rank(guess: Guess, given: Given) -> tuple[int, ...]:
    """The greatest is the likeliest to be what the user deploys."""
    site = _predictor(guess, given)
    host_files = {path for host in site.hosts for path in host.evidence} if site else set()
    listed = [x.origin for x in guess.evidence if x.kind is Kind.SITEMAP]
    return (
        guess.root == given.root,
        _is_same_url(guess.mirror, given.mirror),
        guess.is_built,
        any(not os.path.basename(path).startswith("_") for path in host_files),  # builds copy those
        any(map(evidence.can_be_mirror, listed)),
        sum(page is not None for page in map(Folder(guess.root).page, guess.paths)),
        os.path.basename(guess.root) in _BUILD_FOLDERS,
        -guess.root.count(os.sep),
    )


def _is_copy(guess: Guess, other: Guess, repository: str) -> bool:
    if guess.root == other.root:
        return False
    ours, theirs = (find_project(each.root, repository) for each in (guess, other))
    if ours and theirs and ours.config == theirs.config and guess.is_source:
        return True
    if {x.rstrip("/") for x in guess.paths}.isdisjoint(x.rstrip("/") for x in other.paths):
        return False
    if guess.mirror and other.mirror:
        return _is_same_url(guess.mirror, other.mirror)
    return guess.is_source or is_inside(guess.root, other.root) or is_inside(other.root, guess.root)


def _is_same_url(one: str | None, other: str | None) -> bool:
    return bool(one and other and url.is_variant(one, other))


# Slashes.


def _predictor(guess: Guess, given: Given) -> "Predictor | None":
    pages = Folder(guess.root) if guess.is_built else None
    return predictor(given.host, guess.root, _address(guess), given.repository, pages)


def _address(guess: Guess) -> str:
    return guess.mirror or "https://example.com/"


def _slash_style(guess: Guess, given: Given) -> str:
    """The style of all the listed pages, unless their canonicals or the host have the other."""
    paths = [path for path in guess.paths if path and not is_file_path(path)]
    keys = [_address(guess) + path for path in paths]
    canonicals = evidence.canonicals(Folder(guess.root), paths) if guess.is_built else {}
    canonicals.pop("", None)
    slashed = {key.endswith("/") for key in [*keys, *canonicals.values()]}
    site = _predictor(guess, given)
    if len(slashed) != 1 or (site and any(_needs_other_style(key, site) for key in keys)):
        return "consistent"
    return "always" if True in slashed else "never"


def _needs_other_style(key: str, site: "Predictor") -> bool:
    other = key[:-1] if key.endswith("/") else key + "/"
    prediction = site.get(key)
    if location := (prediction.may_redirect or prediction.answer).location:
        return url.comparable(location) == other
    return prediction.answer.status == 404 and site.get(other).answer.status == 200
