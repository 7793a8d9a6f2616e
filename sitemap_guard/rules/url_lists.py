"""The rules that compare a URL with the others in its file, or in its index's children."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from .. import url
from ..hosts.response import Host
from ..pages.folder import WebRoot
from ..sentences import later, say
from ..sites.deployments import web_root_beside
from ..sites.site import Deployment, Project
from ..sites.sitemap import Contents, OpenSitemap, Sitemap
from ..xml.listing import Listing
from .needs import Need
from .rule import GOOGLE_SITEMAPS, WARNING, Rule
from .scopes import EachDeployment, EachFile, Problem, Problems
from .url_spelling import is_only_form


def _duplicates(_file: OpenSitemap, contents: Contents) -> Problems:
    message = say("URL is listed earlier in this file, with or without a final slash or index.html")
    for listing in map(Listing.from_row, contents.listings):
        if listing.repeats:
            yield Problem(message, at=listing.locs(listing.repeats))


DUPLICATE = Rule(
    "url-duplicate",
    WARNING,
    "A URL is listed twice in the file, or again but for its final slash or `index.html`",
    "It wastes room, and the two entries may disagree. `index.htm` and `index.php` count too.",
    GOOGLE_SITEMAPS,
    bad="https://example.uz/tea/\nhttps://example.uz/tea/",
    good="https://example.uz/tea/\nhttps://example.uz/coffee/",
    check=EachFile(_duplicates),
)

_MOST_FOLDERS = 200_000


def _mixed_slashes(deployment: Deployment, _project: Project) -> Problems:
    groups: dict[str, list[Sitemap]] = {}  # an index's children, or one file
    for each in deployment.sitemaps:
        is_asked = each.settings.trailing_slash == "consistent" and SLASHES_MIXED.is_on(
            each.settings
        )
        if each.lists_pages and is_asked:
            groups.setdefault(each.parent or each.name, []).append(each)
    for group in groups.values():
        contents = [each.contents for each in group]
        slashed = sum(each.slashed for each in contents)
        unslashed = sum(sum(each.origins.values()) for each in contents) - slashed
        if slashed and unslashed:
            yield from _rarer_style(group, slashed - unslashed, deployment)


def _rarer_style(group: list[Sitemap], surplus: int, deployment: Deployment) -> Problems:
    """`surplus` is how many more URLs have a final slash than lack one. It breaks a tie."""
    folders = _folders_with_pages(group)
    styles = Counter(
        is_slashed
        for sitemap in group
        for listing in sitemap.listings()
        for _, is_slashed in _styles(sitemap, listing, folders)
    )
    if len(styles) < 2:
        return
    usual = (
        surplus > 0 if surplus and styles[True] == styles[False] else styles.most_common(1)[0][0]
    )
    if usual:
        sentence = later("URL lacks a final slash, unlike {most:,} of {total:,} comparable pages")
    else:
        sentence = later("URL has a final slash, unlike {most:,} of {total:,} comparable pages")
    message = say(sentence, most=styles[usual], total=styles.total())
    web_root = deployment.web_root or web_root_beside(group)
    can_change = partial(_may_have_other_style, web_root=web_root, built=deployment.built)
    for sitemap in group:
        for listing in sitemap.listings():
            odd = [row for row, style in _styles(sitemap, listing, folders) if style != usual]
            at = listing.locs(odd).where(can_change)
            yield Problem(message, suggest=_other_style, at=at, file=sitemap)


def _may_have_other_style(address: str, web_root: WebRoot | None, built: Host | None) -> bool:
    """Whether the slash can be added or dropped, for all that the built pages show."""
    response = built.get(_other_style(address)) if built else None
    if response and response.status:
        if response.status != 200 or response.may_redirect_to or response.is_shell:
            return False
        if response.hosts:  # the host is known, and serves it
            return True
    page = web_root.path_of(url.comparable(address)) if web_root else None
    return not (web_root and page and is_only_form(page, web_root.folder))


def _folders_with_pages(group: list[Sitemap]) -> set[int]:
    """Collect the hashes of the folders that have a listed page under them."""
    folders: set[int] = set()
    for listing in (listing for sitemap in group for listing in sitemap.listings()):
        if len(folders) >= _MOST_FOLDERS:
            break
        keys = listing.keys[: listing.compared]
        for folder in {url.bare(key).rstrip("/").rpartition("/")[0] for key in keys}:
            while folder and hash(folder) not in folders:
                folders.add(hash(folder))
                folder = folder.rpartition("/")[0]
    return folders


def _styles(sitemap: Sitemap, listing: Listing, folders: set[int]) -> Iterator[tuple[int, bool]]:
    """Yield each row whose URL counts for the slash style, and whether it ends in a slash."""
    base, ignore = (sitemap.settings.primary_mirror or "/")[:-1], sitemap.settings.ignore
    aside = set(listing.repeats)
    if ignore.items:
        aside.update(row for row, x in enumerate(listing.urls) if ignore.match(SLASHES_MIXED.id, x))
    for row, key in enumerate(map(url.bare, listing.keys[: listing.compared])):
        stem = key.rstrip("/")
        is_home = stem == base or stem.count("/") == 2
        is_folder = stem != key and hash(stem) in folders
        if not (row in aside or is_home or is_folder or url.is_file_path(stem)):
            yield row, stem != key


def _other_style(address: str) -> str:
    return url.with_path(address, url.toggle_slash(url.path_of(address)))


SLASHES_MIXED = Rule(
    "trailing-slash-mixed",
    WARNING,
    "Some pages end in a slash and some do not",
    "Most servers redirect one of the two forms. The rarer style is reported, within a file or "
    "over an index's children. The home page, file extensions and a `folder/` with listed "
    "pages under it do not count. Nor is a URL reported if the built pages show that its other "
    "form would redirect or be missing.",
    GOOGLE_SITEMAPS,
    bad="https://example.uz/tea/\nhttps://example.uz/coffee/\nhttps://example.uz/cocoa",
    good="https://example.uz/tea/\nhttps://example.uz/coffee/\nhttps://example.uz/cocoa/",
    help="Set trailing-slash to always or never, and --fix can repair these.",
    check=EachDeployment(_mixed_slashes, Need.SIBLINGS),
)
