"""What a check needs in order to run, and what its findings then rest on."""

from enum import Flag, StrEnum, auto


class Need(Flag):
    """What a check needs besides the sitemap. The engine runs it only where the run has that."""

    NOTHING = 0
    MIRROR = auto()
    SLASH_STYLE = auto()  # `trailing-slash` is `always` or `never`.
    OWN_URL = auto()  # The sitemap's public URL is known.
    ROBOTS = auto()
    BUILD = auto()  # `check-pages` is on, and the sitemap lies in `site-root`.
    ANSWERS = auto()  # The pages answer, either from that build or from the live site.
    # Such a check also runs on a part of a site, but only the whole shows that a fault is gone.
    SIBLINGS = auto()


class Basis(StrEnum):
    """What a finding rests on. The values are the words that a baseline stores."""

    FILE = "file"
    MIRROR = "primary-mirror"
    SITE_ROOT = "site-root"
    PAGES = "pages"
    LIVE = "live"

    def includes(self, other: "Basis") -> bool:
        """Whether a check with this basis also finds what one with the `other` basis finds."""
        if other is Basis.FILE:
            return self is not Basis.LIVE
        return self is other or (self is Basis.PAGES and other is Basis.SITE_ROOT)
