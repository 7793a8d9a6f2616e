"""Keep the alternates in the pages' HTML, and list them as a sitemap's own are listed."""

from collections.abc import Iterator

from .. import url
from ..scratch import Scratch, SpillFile, SpillList
from ..sites.site import ListedPage, Site
from ..sites.sitemap import Sitemap
from ..xml.batch import starts_among
from ..xml.listing import Listing

_Row = tuple[int, list[tuple[str, str]]]  # an entry's place, and its page's codes and URLs
_ROOM_PER_FILE = 4096  # bytes of memory, which are few because there may be 50,000 files


class HtmlAlternates:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._pages: dict[str, SpillList[_Row]] = {}  # by the sitemap's name
        self._latest = SpillList[_Row](scratch)
        self._linking: set[str] = set()

    def add(self, sitemap: Sitemap, page: ListedPage) -> None:
        """Keep an indexable page's alternates. The pages must come in their sitemaps' order."""
        if sitemap.name not in self._pages:
            self._latest.flush()
            self._latest = self._pages[sitemap.name] = SpillList(self._scratch, _ROOM_PER_FILE)
        links = [(each.code, each.href) for each in page.html.alternates]
        self._latest.append((page.entry.place, links))
        if links:
            self._linking.add(sitemap.name)

    def site(self, site: Site) -> Site | None:
        """Give the site with these alternates in place of its own, or None if there are none."""
        if self._linking.isdisjoint(each.name for each in site.sitemaps):
            return None
        return Site(list(map(self._relisted, site.urlsets())), site.was_read_whole())

    def _relisted(self, sitemap: Sitemap) -> Sitemap:
        listings = SpillFile(self._scratch, _ROOM_PER_FILE)
        for listing in _merged(sitemap.listings(), iter(self._pages.get(sitemap.name, ()))):
            listings.append(listing.as_row())
        is_linking = sitemap.name in self._linking
        return sitemap._replace(
            contents=sitemap.contents._replace(listings=listings, has_alternates=is_linking)
        )


def _merged(listings: Iterator[Listing], pages: Iterator[_Row]) -> Iterator[Listing]:
    """Give each entry its page's links. They are unknown if it was not read or not indexable."""
    place, links = next(pages, (-1, []))
    for listing in listings:
        unknown_links, places, codes, hrefs = [], [], [], []
        for row, entry in enumerate(listing.entries):
            if entry != place:
                unknown_links.append(row)
                continue
            for code, href in links:
                places.append(entry)
                codes.append(code)
                hrefs.append(href)
            place, links = next(pages, (-1, []))
        yield listing._replace(
            unknown_links=unknown_links,
            link_starts=starts_among(places, listing.entries),
            link_places=places,
            link_codes=codes,
            link_hrefs=hrefs,
            link_keys=list(map(url.page_key, hrefs)),
        )
