"""Read a saved list of URLs as the earlier state. It is no sitemap, so no rule applies to it."""

import re
from collections import Counter, defaultdict

from ..errors import CheckError
from ..scratch import Scratch, SpillFile
from ..settings import Settings
from ..sites.site import Site
from ..sites.sitemap import Contents, Sitemap
from ..xml.document import Document
from ..xml.listing import Listing
from ..xml.pieces import Lines, cut
from ..xml.source import StopError
from ..xml.url_group import UrlKind, by_origin
from ..xml.values import Column


def is_list(document: Document) -> bool:
    """A list has a line that starts with a URL, or is empty. An empty XML file is a broken one."""
    if document.is_blank():
        return ".xml" not in document.text.source.file_name
    has_url = re.search(r"(?im)^[ \t]*https?://", document.head)
    return bool(has_url) and not document.head.lstrip().startswith("<")


def read_list(document: Document, scratch: Scratch) -> list[Site]:
    """Make a site of each origin's URLs. The lines that are no URLs make one with none valid."""
    listings = defaultdict[str, SpillFile](lambda: SpillFile(scratch, room=0))
    counts, source = Counter[str](), document.text.source
    try:
        for piece in cut(document.text.chunks(), Lines):
            assert isinstance(piece, Lines)
            lines = [x.replace("\0", "%00") for x in piece.values() if not x.startswith("#")]
            for urls in by_origin(Column(range(len(lines)), lines), UrlKind.PAGE):
                listing = Listing((), (), urls.column.values, urls.keys, compared=0, repeats=())
                listings[urls.origin].append(listing.as_row())
                counts[urls.origin] += len(urls.column)
    except StopError as error:
        raise CheckError(f"--compare: cannot read {source.name}: {error}") from error
    sites = []
    for origin, count in counts.items():
        contents = Contents("text", 0, listings[origin], count, valid=count if origin else 0)
        sites.append(Site([Sitemap(source, Settings(), origin, contents=contents)]))
    return sites
