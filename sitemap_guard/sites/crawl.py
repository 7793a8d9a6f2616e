"""Find the pages of a site that belong in its sitemaps, among its files or by its links."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from .. import limits, url
from ..hashes import KeySet
from ..hosts.response import Host, Response
from ..pages.folder import WebRoot
from ..project.assignments import config_text
from ..project.search import HTML_SUFFIXES
from ..project.untracked import is_untracked
from ..scratch import Scratch, SpillFile
from ..settings import Settings

if TYPE_CHECKING:
    from ..hosts.built import BuiltSite
    from ..pages.robots import Robots

_PAGE_SUFFIXES = (*HTML_SUFFIXES, ".php", ".asp", ".aspx", ".jsp")
# Hosts look for a 404.html in any folder. The others count at the top and in a language's folder.
_ERROR_STATUS = r"/404|^(/[a-z]{2}([_-]\w{2,4}){0,2})?/(40[013]|410|50[0-4x])"
_ERROR_PAGE = rf"({_ERROR_STATUS})(/|/index\.html|\.\w+)?"
_NEVER_LISTED = re.compile(f"({url.OWNERSHIP_FILE}|{url.APP_SHELL}|{_ERROR_PAGE})$", re.I)
# Jekyll writes /page2/. A file such as page2.html is usually a page of its own.
_LATER_PAGE = re.compile(r"/page(/\d+(/|/index\.html|\.html)?|\d+/(index\.html)?)$")


class FoundPage(NamedTuple):
    """An indexable, canonical page."""

    key: str  # of the URL at which the host serves it
    response: Response
    start: object = None  # the label of the start page that leads to it

    @property
    def url(self) -> str:
        return url.from_key(self.key)


class Crawl(NamedTuple):
    """A search of one site for the pages that are not listed, and that robots.txt allows."""

    host: Host
    home: str  # the key of the home page; only what is under it belongs to the site
    settings: Settings
    robots: "Robots | None" = None
    is_listed: Callable[[str], bool] = lambda _key: False
    # It is told the keys that will be asked for next, so that it can request them all at once.
    prepare: Callable[[list[str]], None] | None = None
    # It gives at least the links of a start page, if it can do so quicker than the host.
    possible_links: Callable[[str], Iterable[str] | None] = lambda _key: None

    def among_files(self, web_root: WebRoot, any_canonical: bool = False) -> Iterator[FoundPage]:
        """Give the page of each HTML file, whether or not anything links to it.

        With `any_canonical`, a file also stands for the other page that it names as canonical.
        """
        for file in _html_files(web_root.folder.path):
            if is_untracked(file, is_wanted=False):
                continue
            page = self.page_at(web_root.key_of(file), any_canonical)
            is_own = page and (any_canonical or page.response.file == file)
            if page and is_own and not _LATER_PAGE.search(page.key):
                yield page

    def by_links(
        self, starts: Iterable[tuple[object, str]], scratch: Scratch
    ) -> Iterator[FoundPage]:
        """Give the pages that the start pages lead to, the nearest first.

        A start is a label, made of plain values, and a key. The host must read links.
        """
        followed, found = KeySet(), KeySet()
        # Most links stand on many pages.
        key_of = lru_cache(maxsize=4096)(partial(key_of_link, url.origin_of(self.home)))

        def new_pages(links: Sequence[str]) -> Iterator[FoundPage]:
            keys = [key for key in map(key_of, links) if followed.add(key)]
            if self.prepare:
                self.prepare(list(filter(self._is_wanted, map(self._usual_form, keys))))
            for page in map(self.page_at, keys):
                if page and found.add(url.without_ending(page.key)):
                    yield page

        def may_lead_on(start: str) -> bool:
            """Whether the page is worth reading. Most link only to pages that are known."""
            if (links := self.possible_links(start)) is None:
                return True
            for key in map(key_of, links):
                if key not in followed and self.page_at(key):
                    return True
                followed.add(key)
            return False

        level: Iterable[tuple[object, Sequence[str]]]
        level = ((label, self._links_of(key)) for label, key in starts if may_lead_on(key))
        while level:
            following = SpillFile(scratch, limits.MIB)
            for label, links in level:
                for page in new_pages(links):
                    assert page.response.page
                    following.append((label, page.response.page.followed_links))
                    if not _LATER_PAGE.search(page.key):
                        yield page._replace(start=label)
            level = following

    def page_at(self, key: str, any_canonical: bool = False) -> FoundPage | None:
        """Find the page that a URL leads to. If several URLs serve it, the usual one is taken."""
        if not self._may_be_missed(key):
            return None
        usual = self._usual_form(key)
        page = self._after_redirects(usual, any_canonical) if usual != key else None
        return page or self._after_redirects(key, any_canonical)

    def _after_redirects(self, key: str, any_canonical: bool) -> FoundPage | None:
        for _ in range(limits.REDIRECTS):
            if not (self._is_wanted(key) and (response := self.host.get(url.from_key(key)))):
                return None
            page, target = response.page, response.redirect_target(key)
            if page and not target and (canonical := page.other_canonical(key)):
                target = canonical.href
                if not (any_canonical or _is_same_page(url.page_key(target), key)):
                    return None
            elif not (target or (page and page.canonicals)):
                target = response.may_redirect_to
            if not target:
                is_fit = _is_indexable_document(response) and not self._is_saved_error(response)
                return FoundPage(key, response) if is_fit else None
            key = url.page_key(target)
        return None

    def _is_saved_error(self, response: Response) -> bool:
        """Whether the file is a copy of 404.html, as a crawler that exports a site saves them.

        That file must say "404" itself, since it is often a copy of an ordinary page.
        """
        from filecmp import cmp

        if not (response.file and (root := self.settings.site_root)):
            return False
        error = os.path.join(root, "404.html")
        try:
            is_copy = cmp(response.file, error, shallow=False)
        except OSError:
            return False
        return is_copy and bool(re.search(r">[\w\s]{0,80}\b404\b", config_text(error)))

    def _links_of(self, key: str) -> Sequence[str]:
        """Give the links of a start page, even if it is behind a redirect to another ending."""
        for _ in range(limits.REDIRECTS):
            response = self.host.get(url.from_key(key))
            target = url.page_key(response.location) if response and response.location else ""
            if not _is_same_page(target, key):
                return response.page.followed_links if response and response.page else ()
            key = target
        return ()

    def _usual_form(self, key: str) -> str:
        """Drop `index.html`, and follow `trailing-slash`."""
        key = url.folder_of(key) if url.without_index(key) != key else key
        if key == self.home or url.is_file_path(url.path_of(key)):
            return key
        forms = {"always": key.rstrip("/") + "/", "never": key.rstrip("/")}
        return forms.get(self.settings.trailing_slash, key)

    def _may_be_missed(self, key: str) -> bool:
        """Whether the URL alone allows that it is a page which the sitemaps should list."""
        if not (key + "/").startswith(self.home) or "?" in key or self.is_listed(key):
            return False
        path = key[len(self.home) - 1 :]
        is_page = path.lower().endswith(("/", *_PAGE_SUFFIXES)) or not url.is_file_path(path)
        return is_page and not _NEVER_LISTED.search(path)

    def _is_wanted(self, key: str) -> bool:
        groups, path = self.robots.groups.values() if self.robots else (), url.split(key)[1]
        return self._may_be_missed(key) and not any(each.forbidding([path]) for each in groups)


def reachable_pages(
    built: "BuiltSite",
    starts: Iterable[str],
    settings: Settings,
    robots: "Robots | None",
    scratch: Scratch,
) -> Iterator[FoundPage]:
    """Give those start pages of a built site that are fit to list, and then all that they lead to.

    `starts` are keys.
    """
    crawl = Crawl(built._replace(reads_links=True), built.web_root.base, settings, robots)
    firsts = {key: crawl.page_at(key) for key in starts}
    pages = {url.without_ending(page.key): page for page in firsts.values() if page}
    yield from pages.values()
    crawl = crawl._replace(is_listed=lambda key: url.without_ending(key) in pages)
    keys = (page.key if page else key for key, page in firsts.items())
    yield from crawl.by_links(((key, key) for key in keys), scratch)


def key_of_link(mirror: str, link: str) -> str:
    """A link with the wrong scheme or `www` still leads to the site's own page."""
    origin, rest = url.split(url.comparable(link))
    return (mirror if url.is_variant(origin, mirror) else origin) + re.sub("//+", "/", rest)


def _is_same_page(key: str, other: str) -> bool:
    return url.without_ending(key) == url.without_ending(other)


def _is_indexable_document(response: Response) -> bool:
    page = response.page
    if not (page and response.status == 200) or response.not_checked:
        return False
    if response.passed_over_noindex:
        return False
    return not (page.noindex or page.is_fragment or page.is_headers_only)


def _html_files(top: str) -> Iterator[str]:
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(x for x in inner if not x.startswith(".") and x != "node_modules")
        yield from (os.path.join(folder, x) for x in sorted(names) if x.endswith(HTML_SUFFIXES))
