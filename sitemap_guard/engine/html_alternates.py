"""Keep the alternates in the pages' HTML, and list them as a sitemap's own are listed."""

from collections.abc import Iterator

from .. import url
from ..scratch import Scratch, SpillFile
from ..sites.site import ListedPage, Site
from ..sites.sitemap import Sitemap
from ..xml.batch import starts_among
from ..xml.listing import Listing

_Row = tuple[int, list[tuple[str, str]]]  # an entry's place, and its page's codes and URLs


class HtmlAlternates:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._spills: dict[str, SpillFile] = {}  # by the sitemap's name
        self._name, self._held = "", list[_Row]()
        self._linking: set[str] = set()

    def add(self, sitemap: Sitemap, page: ListedPage) -> None:
        """A file's sound pages come in its order."""
        if sitemap.name != self._name or len(self._held) >= 500:
            self._flush()
        links = [(each.code, each.href) for each in page.html.alternates]
        self._name = sitemap.name
        self._held.append((page.entry.place, links))
        if links:
            self._linking.add(sitemap.name)

    def _flush(self) -> None:
        if self._held:
            self._spills.setdefault(self._name, SpillFile(self._scratch, 4096)).append(self._held)
            self._held = []

    def site(self, site: Site) -> Site | None:
        """The site with these alternates in place of its sitemaps' own; None if it has none."""
        if self._linking.isdisjoint(each.name for each in site.sitemaps):
            return None
        self._flush()
        return site._replace(sitemaps=list(map(self._relisted, site.urlsets())))

    def _relisted(self, sitemap: Sitemap) -> Sitemap:
        listings = SpillFile(self._scratch, 4096)
        rows = (row for block in self._spills.get(sitemap.name, ()) for row in block)
        for listing in _merged(sitemap.listings(), rows):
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
