"""How a baseline names URLs, files and findings, so that each run names them alike."""

import os
from collections.abc import Callable
from typing import NamedTuple

from ... import url
from ...engine.findings import StoredFinding
from ...paths import as_path, as_text, relative
from ...settings import Settings
from ...xml.source import Source
from .lines import Line, as_field


class Naming(NamedTuple):
    folder: str  # the baseline's own, where the paths of files start
    scrub: Callable[[str], str]

    def text(self, text: str) -> str:
        return as_field(url.mask(self.scrub(text)))

    def url(self, address: str) -> str:
        return self.text(url.comparable(address))

    def path(self, path: str) -> str:
        return as_field(as_text(relative(path, self.folder)))

    def exists(self, name: str) -> bool:
        return os.path.exists(os.path.join(self.folder, as_path(name)))

    def file(self, source: Source, settings: Settings) -> str:
        """A fetched file goes by its URL on the mirror, since a preview's host changes."""
        if url.is_url(source.name):
            origin, rest = url.split(source.name)
            return self.url(url.origin_of(settings.primary_mirror or origin) + rest)
        return as_field(as_text(source.name)) if source.is_temporary else self.path(source.path)

    def aliases(self, source: Source, settings: Settings) -> list[str]:
        """List a file's names: its own, and those under which a live site's lines may know it."""
        names = [self.file(source, settings), any_file_named(source)]
        if mirror := settings.primary_mirror:
            root = settings.site_root or os.path.dirname(source.path)
            names.append(self.url(mirror + as_text(relative(source.path, root))))
        return names

    def line(self, finding: StoredFinding, file: str, site: str) -> Line:
        """`file` is the name of the file that the finding is in."""
        subject = self.url(finding.url) if finding.url and not finding.url_count else file
        leads_to = finding.leads_to and self.text(finding.leads_to)
        return Line(finding.rule, subject, finding.url_count or 1, finding.basis, site, leads_to)


def any_file_named(source: Source) -> str:
    """Give a name, such as /sitemap.xml, that matches a file of that name in any folder."""
    return as_field("/" + source.file_name)
