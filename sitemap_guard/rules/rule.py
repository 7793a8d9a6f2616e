"""What a rule is made of. `scopes.py` has the kinds of check, and what a check yields."""

from typing import NamedTuple

from ..settings import Settings
from .scopes import Scope

ERROR, WARNING, OFF = "error", "warning", "off"

PROTOCOL = "https://www.sitemaps.org/protocol.html"
XML = "https://www.w3.org/TR/xml/"
RFC_3986 = "https://www.rfc-editor.org/rfc/rfc3986"
GOOGLE = "https://developers.google.com/search/docs"
GOOGLE_SITEMAPS = f"{GOOGLE}/crawling-indexing/sitemaps/build-sitemap"
YANDEX = "https://yandex.com/support/webmaster/en/controlling-robot/sitemap"

TEA = "https://example.uz/tea/"
LOC = f"<loc>{TEA}</loc>"
IMAGE = "<image:image><image:loc>https://example.uz/cup.jpg</image:loc></image:image>"
MIRROR = "primary-mirror: https://example.uz"
ROOTED = f"{MIRROR}\nsite-root: ."
SITE_URL_HELP = "Check the site's public URL in whatever writes the sitemap."


class Example(NamedTuple):
    """A small site. A test runs each one, and tests/examples.py says how it is written out."""

    sitemap: str
    files: tuple[tuple[str, str], ...] = ()
    config: str = ""
    options: str = ""


class Rule(NamedTuple):
    id: str
    level: str
    summary: str  # when it fires, without a full stop
    reason: str
    source: str  # a URL
    bad: Example | str
    check: Scope | list[Scope]
    good: Example | str = TEA
    help: str = ""  # the likely cause, which is printed once for all of the rule's findings
    repairs: bool = False  # Some of its problems have a `repair`.
    moves: bool = False  # Its repair changes an entry's URL, so links to that must change too.
    stops: bool = False  # The rest of the file is not read, so the level cannot be lowered.
    loses_urls: bool = False  # One finding can cost any number of URLs, so no baseline hides it.

    @property
    def scopes(self) -> list[Scope]:
        return self.check if isinstance(self.check, list) else [self.check]

    @property
    def can_be_known(self) -> bool:
        """Whether a baseline may hide its findings."""
        return not (self.stops or self.loses_urls)

    def level_in(self, settings: Settings) -> str:
        return settings.rules.get(self.id, self.level)

    def is_on(self, settings: Settings) -> bool:
        return self.level_in(settings) != OFF

    def applies(self, settings: Settings, address: str) -> bool:
        """Whether it is on, and not ignored for this URL."""
        return self.is_on(settings) and not settings.ignore.match(self.id, address)
