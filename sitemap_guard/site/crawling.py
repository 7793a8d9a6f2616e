"""The rules on robots.txt."""

import os
from typing import TYPE_CHECKING

from .. import limits, url
from ..checking.rules.origins import difference
from ..checking.rules.rule import ERROR, PROTOCOL, WARNING, Example, Fault, Rule
from ..errors import CheckError, reason
from ..model.settings import Settings
from ..paths import names_in
from ..reading.document import SITEMAP_ROOTS, open_document
from ..reading.search import is_sitemap_name
from ..reading.text import Text
from .inputs import on_disk
from .model import Mount, Record, Sitemap
from .pages import PAGE_STATUS
from .scope import ROOTED

if TYPE_CHECKING:
    from ..reading.robots import Line
    from .web import Web

_RFC = "https://www.rfc-editor.org/rfc/rfc9309"
_LINE = "Sitemap: https://example.uz/sitemap.xml"


def _with(robots: str) -> Example:
    return Example("https://example.uz/tea/", (("robots.txt", robots),), ROOTED)


BLOCKED = Rule(
    "robots-blocked",
    ERROR,
    "robots.txt disallows a listed URL, or the sitemap itself, for Googlebot or Yandex",
    "The sitemap asks crawlers to fetch what robots.txt forbids them.",
    _RFC,
    bad=_with(f"User-agent: *\nDisallow: /tea/\n{_LINE}"),
    good=_with(f"User-agent: *\nDisallow: /cart/\n{_LINE}"),
)
NO_SITEMAP = Rule(
    "robots-no-sitemap",
    WARNING,
    "robots.txt names none of the site's sitemaps",
    "A `Sitemap:` line is how crawlers find it without being told.",
    PROTOCOL,
    bad=_with("User-agent: *\nDisallow:"),
    good=_with(f"User-agent: *\nDisallow:\n{_LINE}"),
)
SITEMAP_URL = Rule(
    "robots-sitemap-url",
    ERROR,
    "A `Sitemap:` line is relative or local, has the wrong scheme or `www`, or leads nowhere",
    "It must be the sitemap's full URL. Whether it leads anywhere is checked along with the pages.",
    PROTOCOL,
    bad=_with("Sitemap: /sitemap.xml"),
    good=_with(_LINE),
)


class RobotsFile:
    """A site's robots.txt, with the sitemaps that it applies to."""

    def __init__(self, subject: Sitemap, origin: str, record: Record) -> None:
        from ..reading.robots import Robots, is_html_page, read_robots

        self._subject, self._origin, self._record = subject, origin, record
        try:
            content = read_robots(Text(subject.source))
        except OSError as error:
            raise CheckError(f"cannot read {subject.source.name}: {reason(error)}") from error
        self.is_html = is_html_page(content)
        self._robots = Robots("" if self.is_html else content)
        self._named = {
            key.removesuffix(".gz")
            for line in self._robots.sitemaps
            if (key := url.key(line.value))
        }

    def names(self, sitemap: Sitemap) -> bool:
        return (sitemap.address or "").removesuffix(".gz") in self._named

    def check_own_url(self, sitemap: Sitemap, key: str | None) -> None:
        if key and key.startswith(self._origin + "/"):
            for why in self._reasons([key]).values():
                verdict = BLOCKED.says(f"robots.txt disallows this sitemap {why}")
                self._record.add(sitemap, verdict.at_offset(0, url.from_key(key)))

    def _reasons(self, keys: list[str]) -> dict[int, str]:
        """For each key that is blocked, by its index: for whom, and by which line."""
        paths = [key[len(self._origin) :].partition("#")[0] for key in keys]
        banned: dict[int, dict[Line, list[str]]] = {}
        for crawlers, group in self._robots.groups.items():
            for index, line in group.forbidding(paths).items():
                banned.setdefault(index, {}).setdefault(line, []).append(crawlers)
        return {
            index: " and ".join(
                f"for {' and '.join(crawlers)} on line {line.number} (Disallow: {line.value[:80]})"
                for line, crawlers in banned[index].items()
            )
            for index in sorted(banned)
        }

    def check_urls(self, sitemap: Sitemap) -> None:
        home = self._origin + "/"
        for rows in sitemap.listings():
            ours = [row for row, key in enumerate(rows.keys) if key.startswith(home)]
            reasons = self._reasons([rows.keys[row] for row in ours])
            blocked = rows.column([ours[index] for index in reasons])
            for why, cells in blocked.grouped(reasons.values()).items():
                self._record.add(
                    sitemap, BLOCKED.says(f"robots.txt disallows this URL {why}").on(cells), rows
                )

    def check_lines(
        self, mount: Mount | None, web: "Web | None", example: str | None, others: set[str]
    ) -> None:
        """`example` is a sitemap that it should name. `others` are served the same file."""
        lines = [
            line
            for line in self._robots.sitemaps
            if url.origin_of(url.comparable(line.value)) not in others
        ]
        faults = [fault for line in lines if (fault := self._fault_in(line, mount, web))]
        if not faults and not any(self._leads_to_sitemap(line, mount) for line in lines):
            message = (
                "No Sitemap: line leads to a sitemap of this site"
                if lines
                else "There is no Sitemap: line"
            )
            faults = [
                NO_SITEMAP.says(
                    message, suggest=example and f"Sitemap: {url.from_key(example)}"
                ).on_file()
            ]
        known = {(each.rule, each.place) for each in self._record.collector(self._subject)}
        for fault in faults:
            if (fault.verdict.rule.id, fault.cells.places[0]) not in known:
                self._record.add(self._subject, fault)

    def _fault_in(self, line: "Line", mount: Mount | None, web: "Web | None") -> Fault | None:
        key, settings = url.key(line.value), self._subject.settings
        origin, rest = url.split(key or "")
        if key is None:
            right = (
                self._origin + line.value
                if line.value.startswith("/") and line.value[1:2] != "/"
                else None
            )
            verdict = SITEMAP_URL.says("A Sitemap: line needs a full URL", suggest=right)
        elif not settings.owns(origin, self._origin) and (
            url.is_variant(origin, self._origin) or url.is_local(url.host_of(origin))
        ):
            verdict = SITEMAP_URL.says(
                f"URL {difference(origin, self._origin)}", suggest=url.from_key(self._origin + rest)
            )
        elif origin != self._origin or (mount and mount.file(key)):
            return None
        elif mount and settings.check_pages and "?" not in key:
            verdict = SITEMAP_URL.says("There is no file for this sitemap")
        elif web and (trouble := web.fetch(line.value, settings, origin).trouble):
            verdict = SITEMAP_URL.says(f"Sitemap {trouble}")
        else:
            return None
        return verdict.at_offset(line.offset, line.value)

    def _leads_to_sitemap(self, line: "Line", mount: Mount | None) -> bool:
        if mount is None:
            return True
        path = mount.file(url.key(line.value) or "")
        if path is None or not os.access(path, os.R_OK):
            return path is not None
        document = open_document(on_disk(path))
        is_list = document.is_text and document.head.lstrip().startswith("http")
        return (
            is_list
            or document.root() in SITEMAP_ROOTS
            or is_sitemap_name("", os.path.basename(path))
        )


def find(
    sitemap: Sitemap, mount: Mount | None, web: "Web | None", record: Record
) -> RobotsFile | None:
    """The live one, or else the one in `site-root`. Crawlers look only at the top of an origin."""
    base = sitemap.settings.primary_mirror or (mount.base if mount else f"{sitemap.mirror}/")
    origin = url.origin_of(base)
    if url.path_of(base) != "/":
        if mount or web:
            record.skip("robots.txt (the site has a base path, so the file is not its own)")
        return None
    if web and not web.preview and (live := _fetched(origin, sitemap.settings, web, record)):
        return live
    if mount and (path := mount.folder.file("robots.txt")):
        return RobotsFile(Sitemap(on_disk(path), sitemap.settings), origin, record)
    if web and web.preview:
        record.skip("robots.txt (a preview's own is passed over)")
    elif mount and not web:
        odd = [name for name in names_in(mount.folder.path) if name.lower() == "robots.txt"]
        why = f"crawlers will not find {odd[0]}: rename it" if odd else "site-root has none"
        record.skip(f"robots.txt ({why})")
    return None


def _fetched(origin: str, settings: Settings, web: "Web", record: Record) -> RobotsFile | None:
    fetched = web.fetch(origin + "/robots.txt", settings, origin, limits.ROBOTS_BYTES)
    subject = Sitemap(fetched.source, settings)
    if not fetched.trouble:
        robots = RobotsFile(subject, origin, record)
        return None if robots.is_html else robots
    if fetched.status == 0 or fetched.status >= 500:
        message = f"robots.txt {fetched.trouble}, which crawlers take as a ban on the whole site"
        record.add(subject, PAGE_STATUS.says(message).on_file())
    elif fetched.status not in (404, 410):
        record.skip(f"the live robots.txt (it {fetched.trouble})")
    return None
