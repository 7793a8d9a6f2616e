"""What a repository's files say about a site's public URL, and what most of them say."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import IntEnum, auto
from typing import NamedTuple

from .. import limits, url
from ..loading.mounts import best_base
from ..paths import relative
from ..reading.cname import first_cname, host_in_cname
from ..reading.folder import Folder
from ..reading.generators import find_project
from ..reading.page import read_page
from ..reading.robots import sitemap_keys
from ..reading.source import on_disk
from ..rules.url_origins import PROJECT_HOSTS, is_placeholder, may_be_preview
from ..rules.url_spelling import is_file_path

_SAMPLED_URLS, _SAMPLED_PAGES = 500, 20
# People give a repository's address as the site's, but no site is served from there.
_CODE_HOSTS = "github.com raw.githubusercontent.com rawgit.com gitlab.com bitbucket.org".split()


class Kind(IntEnum):
    """In a tie, the earlier wins. The sitemap is last, since it is what the mirror will judge."""

    CNAME = auto()
    GENERATOR = auto()
    CANONICALS = auto()
    ROBOTS = auto()
    SITEMAP = auto()


class Evidence(NamedTuple):
    kind: Kind
    where: str  # for the user to read
    origin: str
    base: str | None  # the path that the site's folder is served at, if this shows it

    @property
    def scheme(self) -> str | None:
        return None if self.kind is Kind.CNAME else self.origin.partition("://")[0]

    @property
    def host(self) -> str:
        """With its port."""
        return self.origin.partition("://")[2]

    @property
    def address(self) -> str:
        return url.from_key(self.origin + (self.base or "")) if self.scheme else self.host

    def agrees_with(self, mirror: str) -> bool:
        scheme, _, host = url.origin_of(mirror).partition("://")
        is_same_origin = self.host == host and self.scheme in (None, scheme)
        return is_same_origin and self.base in (None, url.path_of(mirror))


def choose_mirror(evidence: Iterable[Evidence]) -> str | None:
    """A key. The domain is settled first, so that `www` and the scheme do not split its votes."""
    usable = [each for each in sorted(evidence) if can_be_mirror(each.origin)]
    if not usable:
        return None
    domain = _commonest(each.host.removeprefix("www.") for each in usable)
    usable = [each for each in usable if each.host.removeprefix("www.") == domain]
    schemes = [each.scheme for each in usable]
    scheme = "http" if schemes.count("http") > schemes.count("https") else "https"
    host = _commonest(each.host for each in usable)
    base = _commonest(each.base for each in usable if each.base)
    return f"{scheme}://{host}{base or '/'}"


def can_be_mirror(origin: str) -> bool:
    host = url.host_of(origin)
    if "." not in host or url.is_local(host) or host.removeprefix("www.") in _CODE_HOSTS:
        return False
    return not (is_placeholder(origin) or may_be_preview(origin))


def commonest_origin(keys: Iterable[str]) -> str:
    return _commonest(map(url.origin_of, keys))


def served_at(keys: Sequence[str], folder: Folder) -> str | None:
    """The path that a folder is served at, if the URLs of its pages show it."""
    origin = commonest_origin(keys)
    keys = [key for key in _sample(keys, _SAMPLED_URLS) if key.startswith(origin + "/")]
    # Any folder's URL would "find" the top index.html, so that proves nothing.
    base = best_base(keys, lambda path: path not in ("", "index.html") and folder.page(path))
    if base and 2 * sum((key + "/").startswith(base) for key in keys) > len(keys):
        return url.path_of(base)
    # A URL that starts all the others is the home page's. One alone may be a page that is lost.
    if origin.endswith(PROJECT_HOSTS) or (len(set(keys)) > 1 and folder.page("")):
        home = min(keys, key=len)
        if all((key + "/").startswith(_as_folder(home)) for key in keys):
            return _base_of_home(home, folder)
    return None


def _base_of_home(home: str, folder: Folder) -> str:
    """A URL that has a page of its own, such as /en/, is no base."""
    path = url.path_of(_as_folder(home))
    return "/" if folder.page(path[1:-1]) or is_file_path(path) else path


def _as_folder(key: str) -> str:
    return key.removesuffix("index.html").removesuffix("/") + "/"


def in_sitemap(path: str, keys: Sequence[str], folder: Folder) -> Iterator[Evidence]:
    if keys:
        origin, base = commonest_origin(keys), served_at(keys, folder)
        yield Evidence(Kind.SITEMAP, relative(path), origin, base)


def in_cname(folders: Sequence[str]) -> Iterator[Evidence]:
    """The first CNAME in `folders`, which start with the site's own."""
    path = first_cname(folders)
    if path and (host := host_in_cname(path)):
        base = "/" if os.path.dirname(path) == folders[0] else None
        yield Evidence(Kind.CNAME, relative(path), f"https://{host}", base)


def in_generator(root: str, repository: str) -> Iterator[Evidence]:
    project = find_project(root, repository)
    if not (project and project.url and project.folder == root):
        return
    if key := url.key(project.site_url or ""):
        where = f"{project.url.name} in {relative(project.url.path)}:{project.url.line}"
        # A config with no base path does not rule one out: workflows pass it as a flag.
        base = url.path_of(key)
        yield Evidence(Kind.GENERATOR, where, url.origin_of(key), None if base == "/" else base)


def in_robots(folder: Folder, files: set[str]) -> Iterator[Evidence]:
    """The lines that name one of `files`; failing those, all of them."""
    if not (path := folder.file("robots.txt")):
        return
    keys = sitemap_keys(on_disk(path))
    if base := best_base(keys, lambda rest: folder.file(rest) in files):
        yield Evidence(Kind.ROBOTS, relative(path), url.origin_of(base), url.path_of(base))
    elif keys:
        yield Evidence(Kind.ROBOTS, relative(path), commonest_origin(keys), None)


def in_canonicals(folder: Folder, paths: Sequence[str]) -> Iterator[Evidence]:
    found = canonicals(folder, paths)
    if keys := list(found.values()):
        origin = commonest_origin(keys)
        path = next(path for path, key in found.items() if url.origin_of(key) == origin)
        where = f"the canonical in {relative(folder.page(path) or path)}"
        base = served_at(keys, folder) or (None if path else _base_of_home(found[path], folder))
        yield Evidence(Kind.CANONICALS, where, origin, base)


def canonicals(folder: Folder, paths: Sequence[str]) -> dict[str, str]:
    """The keys that the home page and some of the pages at `paths` give as their own."""
    pages = [path for path in _sample(paths, _SAMPLED_URLS) if folder.page(path)]
    found = {}
    for path in ["", *_sample(pages, _SAMPLED_PAGES)]:
        file = folder.page(path)
        # One with another path is about another page, such as an article's first printing.
        if file and (key := _canonical(file)) and _stem(key).endswith(_stem(path)):
            found[path] = key
    return found


def _canonical(file: str) -> str | None:
    with suppress(OSError), open(file, "rb") as stream:
        if found := read_page(stream.read(limits.PAGE_BYTES)).canonicals:
            return url.key(url.bare(found[0].href))
    return None


def _stem(path: str) -> str:
    return re.sub(r"(/?index)?\.html?$|/$", "", path)


def _sample(items: Sequence[str], size: int) -> Sequence[str]:
    return items[:: len(items) // size + 1]


def _commonest(values: Iterable[str]) -> str:
    """In a tie, the first; empty if there is none."""
    counts = Counter(values)
    return max(counts, key=counts.__getitem__, default="")
