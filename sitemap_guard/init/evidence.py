"""Collect what a repository's files say about a site's public URL, and decide which to believe.

The sitemap will be checked against that URL, so it decides only what no other file does.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from enum import IntEnum, auto
from typing import NamedTuple

from .. import limits, url
from ..hosts.names import PROJECT_HOSTS, is_placeholder, may_be_preview
from ..pages.folder import Folder, best_base, first_cname, host_in_cname
from ..pages.page import read_page
from ..pages.robots import sitemap_keys
from ..paths import relative
from ..project import git
from ..project.assignments import config_text
from ..project.generators import GeneratorProject
from ..xml.source import on_disk

_SAMPLED_URLS, _SAMPLED_PAGES = 500, 20
# People give a repository's address as the site's, but no site is served from there.
_CODE_HOSTS = "github.com raw.githubusercontent.com rawgit.com gitlab.com bitbucket.org".split()
_REPEATED_FOLDERS = r"((?:/[^/]+)+)/*\1(?=/)"


class Kind(IntEnum):
    """The kinds of evidence, from the most to the least trusted."""

    CNAME = auto()
    GENERATOR = auto()
    CANONICALS = auto()
    STYLES = auto()  # they show a base path, but no host
    ROBOTS = auto()
    SITEMAP = auto()
    REMOTE = auto()  # it is asked only if the files settle nothing


class Evidence(NamedTuple):
    kind: Kind
    where: str  # for the user to read
    origin: str  # CNAME gives a host with no scheme, which is written //example.uz
    base: str | None  # the path that the site's folder is served at, if this shows it

    @property
    def host(self) -> str:
        return self.origin.partition("//")[2]  # with its port

    @property
    def domain(self) -> str:
        return _public_domain(f"https://{self.host}")

    @property
    def address(self) -> str:
        is_host_alone = self.kind is Kind.CNAME
        return self.host if is_host_alone else url.from_key(self.origin + (self.base or ""))

    def agrees_with(self, mirror: str) -> bool:
        is_same_origin = url.origin_of(mirror).endswith(self.origin)
        return is_same_origin and self.base in (None, url.path_of(mirror))


def _public_domain(origin: str) -> str:
    """Return an origin's host without `www`, or "" for a local, sample or preview host."""
    host = url.host_of(origin)
    domain = host.removeprefix("www.")
    if "." not in host or url.is_local(host) or domain in _CODE_HOSTS:
        return ""
    return "" if is_placeholder(origin) or may_be_preview(origin) else domain


def choose_mirror(evidence: Iterable[Evidence], is_generated: bool) -> str | None:
    """Return a key. The domain is settled first, so that `www` does not split its votes."""
    found = sorted((each for each in evidence if each.domain), key=lambda each: each.kind)
    if not found:
        return None
    domain = _vote(found, lambda each: each.domain, is_generated)
    found = [each for each in found if each.domain == domain]
    is_base_known = any(each.base or each.kind is not Kind.ROBOTS for each in found)
    if domain.endswith(PROJECT_HOSTS) and not is_base_known:
        return None  # A Sitemap: line alone does not tell which of the host's projects this is.
    host = _vote(found, lambda each: each.host, is_generated)
    schemes = {each.origin.partition("//")[0] for each in found}
    scheme = "http" if "http:" in schemes and "https:" not in schemes else "https"
    base = next((each.base for each in found if each.base), "/")
    # A base path that stands in two settings is written twice, but the site is not served there.
    return f"{scheme}://{host}" + re.sub(_REPEATED_FOLDERS, r"\1", base)


def _vote(found: list[Evidence], answer: Callable[[Evidence], str], is_generated: bool) -> str:
    """Return the answer that most files give. The sitemap has no vote, but settles a tie."""
    found = [each for each in found if each.kind is not Kind.STYLES] or found
    if is_generated:  # Its files all repeat one setting, so they cannot outvote anything.
        return answer(found[0])
    listed = next((answer(each) for each in found if each.kind is Kind.SITEMAP), "")
    witnesses = [each for each in found if each.kind is not Kind.SITEMAP]
    if found[0].kind is Kind.CNAME and found[0].base:
        # The host obeys this CNAME, so the sitemap's own address in robots.txt counts for nothing.
        witnesses = [x for x in witnesses if x.kind is not Kind.ROBOTS or answer(x) != listed]
    witnesses.sort(key=lambda each: answer(each) != listed)
    return _commonest(map(answer, witnesses)) or listed


def served_at(keys: Sequence[str], folder: Folder) -> str | None:
    """Return the path that a folder is served at, if the URLs of its pages show it."""
    origin = _commonest_origin(keys)
    keys = [key for key in _sample(keys, _SAMPLED_URLS) if key.startswith(origin + "/")]
    # Any folder's URL would "find" the top index.html, so that proves nothing.
    base = best_base(keys, lambda path: path not in ("", "index.html") and folder.page(path))
    if base and _are_mostly_under(keys, url.path_of(base)):
        return url.path_of(base)
    # A URL that starts all the others is the home page's. One alone may be a page that is lost.
    if origin.endswith(PROJECT_HOSTS) or (len(set(keys)) > 1 and folder.page("")):
        home = min(keys, key=len)
        if all((key + "/").startswith(_as_folder(home)) for key in keys):
            return _base_of_home(home, folder)
    return None


def _are_mostly_under(keys: Sequence[str], base: str) -> bool:
    return 2 * sum((url.path_of(key) + "/").startswith(base) for key in keys) > len(keys)


def _base_of_home(home: str, folder: Folder) -> str:
    """A URL that has a page of its own, such as /en/, is no base."""
    path = url.path_of(_as_folder(home))
    return "/" if folder.page(path[1:-1]) or url.is_file_path(path) else path


def _as_folder(key: str) -> str:
    return key.removesuffix("index.html").removesuffix("/") + "/"


def in_cname(folders: Sequence[str]) -> Iterator[Evidence]:
    """Read the first CNAME in `folders`, which start with the site's own."""
    path = first_cname(folders)
    if path and (host := host_in_cname(path)):
        base = "/" if os.path.dirname(path) == folders[0] else None
        yield Evidence(Kind.CNAME, relative(path), f"//{host}", base)


def in_generator(project: GeneratorProject | None) -> Iterator[Evidence]:
    if project and project.url and (key := url.key(project.site_url or "")):
        where = f"{project.url.name} in {relative(project.url.path)}:{project.url.line}"
        # A config with no base path does not rule one out: workflows pass it as a flag.
        base = url.path_of(key)
        yield Evidence(Kind.GENERATOR, where, url.origin_of(key), None if base == "/" else base)


def in_canonicals(folder: Folder, paths: Sequence[str]) -> Iterator[Evidence]:
    found = canonicals(folder, paths)
    if keys := list(found.values()):
        origin = _commonest_origin(keys)
        path = next(path for path, key in found.items() if url.origin_of(key) == origin)
        where = f"the canonical in {relative(folder.page(path) or path)}"
        base = served_at(keys, folder) or (None if path else _base_of_home(found[path], folder))
        yield Evidence(Kind.CANONICALS, where, origin, base)


def in_styles(folder: Folder, keys: Sequence[str]) -> Iterator[Evidence]:
    """On a host that serves projects, the home page's style sheets may show the project's name."""
    origin, home = _commonest_origin(keys), folder.page("")
    if home and origin.endswith(PROJECT_HOSTS):
        links = re.findall(r"""href=["']?(/[^/"' >][^"' >]*\.css)""", config_text(home))
        base = url.path_of(best_base((origin + each for each in links), folder.file) or "/")
        if base != "/":
            yield Evidence(Kind.STYLES, f"the style sheet's URL in {relative(home)}", origin, base)


def in_robots(folder: Folder, files: Sequence[str], keys: Sequence[str]) -> Iterator[Evidence]:
    """Read the Sitemap: lines that name one of `files`, or failing those, all of them.

    A line's path is easily wrong, so it shows a base only if the pages at `keys` are under it.
    """
    path = folder.file("robots.txt")
    lines = sitemap_keys(on_disk(path)) if path else []
    tops = [top for x in lines if (top := best_base([x], lambda rest: folder.file(rest) in files))]
    origins = map(url.origin_of, tops or lines)
    if not path or len(set(map(_public_domain, origins))) != 1:  # Several domains cancel out.
        return
    origin, base = url.split(_commonest(tops) or _commonest_origin(lines))
    # Every project's pages are under the top of a host that serves projects, so that says nothing.
    is_vague = base == "/" and origin.endswith(PROJECT_HOSTS)
    is_shown = base and not is_vague and _are_mostly_under(keys, base)
    yield Evidence(Kind.ROBOTS, relative(path), origin, base if is_shown else None)


def in_sitemaps(listed: Mapping[str, Sequence[str]], folder: Folder) -> Iterator[Evidence]:
    """Yield each origin once: first that of sitemap.xml, then those of the largest files."""
    main = folder.file("sitemap.xml")
    by_origin: dict[str, list[str]] = {}
    for path in sorted(filter(listed.get, listed), key=lambda x: (x != main, -len(listed[x]))):
        by_origin.setdefault(_commonest_origin(listed[path]), []).append(path)
    for origin, paths in by_origin.items():
        base = served_at([key for path in paths for key in listed[path]], folder)
        yield Evidence(Kind.SITEMAP, relative(paths[0]), origin, base)


def in_remote(repository: str) -> Iterator[Evidence]:
    if host := git.user_site_host(repository):
        yield Evidence(Kind.REMOTE, "the repository's name on GitHub", f"https://{host}", "/")


def canonicals(folder: Folder, paths: Sequence[str]) -> dict[str, str]:
    """Read the canonical keys of the home page and of some of the pages at `paths`."""
    pages = [path for path in _sample(paths, _SAMPLED_URLS) if folder.page(path)]
    found = {}
    for path in filter(folder.page, ["", *_sample(pages, _SAMPLED_PAGES)]):
        with suppress(OSError), open(folder.page(path) or "", "rb") as stream:
            links = read_page(stream.read(limits.PAGE_BYTES)).canonicals
            key = url.key(url.bare(links[0].href)) if links else None
            # One with another path is about another page, such as an article's first printing.
            if key and url.without_ending(key).endswith(url.without_ending("/" + path)):
                found[path] = key
    return found


def _sample(items: Sequence[str], size: int) -> Sequence[str]:
    return items[:: len(items) // size + 1]


def _commonest_origin(keys: Iterable[str]) -> str:
    return _commonest(map(url.origin_of, keys))


def _commonest(values: Iterable[str]) -> str:
    """The first value wins a tie. The result is empty if there are no values."""
    counts = Counter(values)
    return max(counts, key=counts.__getitem__, default="")
