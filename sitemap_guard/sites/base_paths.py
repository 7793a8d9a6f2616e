"""Work out the URL that a folder is served at, where the config does not say."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from .. import url
from ..pages.folder import Folder
from .sitemap import Sitemap


def best_base(keys: Iterable[str], exists: Callable[[str], object]) -> str | None:
    """The base under which most of the paths exist; in a tie, the shortest."""
    found: Counter[str] = Counter()
    for key in keys:
        end = len(url.origin_of(key)) + 1
        for _ in range(10):
            found[key[:end]] += bool(exists(key[end:]))
            if not (end := key.find("/", end) + 1):
                break
    return min(+found, key=lambda base: (-found[base], len(base)), default=None)


def first_origin(sitemaps: Sequence[Sitemap]) -> str | None:
    return next((each.origin for each in sitemaps if each.was_read and each.origin), None)


def page_keys(sitemaps: Sequence[Sitemap]) -> Iterator[str]:
    """Of every listed page, without the query."""
    listings = (listing for each in sitemaps if each.lists_pages for listing in each.listings())
    return (url.bare(key) for listing in listings for key in listing.keys)


def base_of_pages(sitemaps: Sequence[Sitemap], origin: str, folder: Folder) -> str | None:
    """The URL that a folder is served at, to judge by the listed pages that it holds."""
    ours = [key for key in islice(page_keys(sitemaps), 1000) if key.startswith(origin + "/")]
    # Any URL that ends in a slash would "find" the top index.html, so that proves nothing.
    base = best_base(ours, lambda path: path and folder.page(path))
    return base if base and all((key + "/").startswith(base) for key in ours) else None
