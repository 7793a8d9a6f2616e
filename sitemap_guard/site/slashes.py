"""The rule on a site whose pages end in a slash, but not all."""

from collections import Counter
from collections.abc import Iterator

from .. import url
from ..checking.rules.context import level_of
from ..checking.rules.listing import Listing
from ..checking.rules.respelling import is_file_path
from ..checking.rules.rule import GOOGLE_SITEMAPS, OFF, WARNING, Rule
from .model import Record, Site, Sitemap

MIXED = Rule(
    "trailing-slash-mixed",
    WARNING,
    "Some pages end in a slash and some do not",
    "Most servers redirect one of the two forms. The rarer style is reported, within a file or "
    "over an index's children. The home page, file extensions and a `folder/` with listed "
    "pages under it do not count.",
    GOOGLE_SITEMAPS,
    bad="https://example.uz/tea/\nhttps://example.uz/coffee/\nhttps://example.uz/cocoa",
    good="https://example.uz/tea/\nhttps://example.uz/coffee/\nhttps://example.uz/cocoa/",
    help="Set trailing-slash to always or never, and --fix can repair these.",
)
_MOST_FOLDERS = 200_000


def check(site: Site, record: Record) -> None:
    files = [
        each
        for each in site.urlsets()
        if each.reported
        and each.settings.trailing_slash == "consistent"
        and level_of(MIXED, each.settings) != OFF
    ]
    for group in (
        [each for each in files if each.parent],
        *([each] for each in files if not each.parent),
    ):
        slashed, unslashed = (
            sum(each.outcome.slashes[style] for each in group if each.outcome) for style in (0, 1)
        )
        if slashed and unslashed:
            _check_group(group, slashed > unslashed if slashed != unslashed else None, record)


def _check_group(group: list[Sitemap], mostly_slashed: bool | None, record: Record) -> None:
    folders: set[int] = set()
    for sitemap in group:
        for rows in sitemap.listings():
            if len(folders) < _MOST_FOLDERS:
                _add_folders(rows, folders)
    styles = Counter(
        slashed
        for sitemap in group
        for rows in sitemap.listings()
        for _, slashed in _pages(sitemap, rows, folders)
    )
    if len(styles) < 2:
        return
    is_tie = styles[True] == styles[False]
    usual = mostly_slashed if is_tie and mostly_slashed is not None else styles.most_common(1)[0][0]
    most = f"{styles[usual]:,} of {styles.total():,} comparable pages"
    message = f"URL {'lacks' if usual else 'has'} a final slash, unlike {most}"
    verdict = MIXED.says(message, suggest=_toggled)
    for sitemap in group:
        for rows in sitemap.listings():
            odd = [row for row, slashed in _pages(sitemap, rows, folders) if slashed != usual]
            record.add(sitemap, verdict.on(rows.column(odd)), rows)


def _bare(rows: Listing) -> list[str]:
    return list(map(url.bare, rows.keys[: rows.compared]))


def _add_folders(rows: Listing, folders: set[int]) -> None:
    """Those that have a listed page under them."""
    for folder in {key.rstrip("/").rpartition("/")[0] for key in _bare(rows)}:
        while folder and hash(folder) not in folders:
            folders.add(hash(folder))
            folder = folder.rpartition("/")[0]


def _pages(sitemap: Sitemap, rows: Listing, folders: set[int]) -> Iterator[tuple[int, bool]]:
    """The rows that show a style, and whether it is the one with a slash."""
    base, ignore = (sitemap.settings.primary_mirror or "/")[:-1], sitemap.settings.ignore
    aside = set(rows.repeats)
    if ignore.items:
        aside.update(row for row, each in enumerate(rows.urls) if ignore.match(MIXED.id, each))
    for row, key in enumerate(_bare(rows)):
        stem = key.rstrip("/")
        is_home = stem == base or stem.count("/") == 2
        if not (
            row in aside or is_home or is_file_path(stem) or (stem != key and hash(stem) in folders)
        ):
            yield row, stem != key


def _toggled(address: str) -> str:
    origin, rest = url.split(address)
    path = url.path_of(address)
    return origin + (path.rstrip("/") if path.endswith("/") else path + "/") + rest[len(path) :]
