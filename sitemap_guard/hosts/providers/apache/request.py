"""Googlebot's request as Apache's modules see it, and the patterns that they match against it.

Apache matches bytes, not letters. So every text in this package has one character for each byte.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import quote

from .... import url
from ....results import Cause
from ....sentences import later
from ...regex import Regex, UndecidableError
from ...routing import PATTERN, TOO_MANY, HostRequest

DOCUMENT_ROOT = "/document-root"  # It stands for the site's folder on the server.
LONGEST_TEXT = 8_190  # Apache refuses a longer request line.
UNPREDICTABLE = later("The .htaccess has a line whose effect on the URL cannot be predicted.")
CONDITIONAL = later("The .htaccess tests more than the URL, such as an address or a cookie.")
NEEDS_FILES = ""  # This reason is not shown. The answer depends on pages that are not checked.
_MOST_MATCHES = 2_000  # for one request, over all of its passes
_GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"


class UnknownAnswerError(Exception):
    """The request has reached a line whose effect is not known."""

    def __init__(self, reason: str, cause: Cause | None) -> None:
        super().__init__(reason)
        self.reason, self.cause = reason, cause


class Request:
    """One request, with what the rules have changed in it so far."""

    def __init__(self, sent: HostRequest, has_file: Callable[[str, str], bool] | None) -> None:
        self.origin = sent.origin
        self.has_file = has_file  # It takes a test such as `-f` and a path on the server.
        self.query = url.encode(sent.query)
        target = url.encode(sent.path) + ("?" + self.query if self.query else "")
        # A variable that is absent or None has a value that we cannot know.
        self.variables: dict[str, str | None] = {
            **_variables(sent.origin),
            "THE_REQUEST": f"GET {target} HTTP/1.1",
        }
        self.has_ended = False  # A rule with the flag END has turned mod_rewrite off.
        self._matches = 0

    def search(self, pattern: Regex, text: str, cause: Cause | None) -> re.Match[str] | None:
        self._matches += 1
        if self._matches > _MOST_MATCHES:
            raise UnknownAnswerError(TOO_MANY, cause)
        try:
            return pattern.find(text)
        except UndecidableError:
            raise UnknownAnswerError(PATTERN, cause) from None

    def restart(self, status: int) -> None:
        """Begin an internal redirect, which renames the variables that rules have set."""
        self.variables = {k: v for k, v in self.variables.items() if not k.startswith("ENV:")}
        self.variables["ENV:REDIRECT_STATUS"] = str(status)


@lru_cache(maxsize=8)
def _variables(origin: str) -> dict[str, str]:
    scheme, _, host = origin.partition("://")
    return {
        "DOCUMENT_ROOT": DOCUMENT_ROOT,
        "ENV:REDIRECT_STATUS": "",
        "HTTP:HOST": host,
        "HTTP:REFERER": "",
        "HTTP:USER-AGENT": _GOOGLEBOT,
        "HTTP:X-FORWARDED-PROTO": scheme,
        "HTTP_HOST": host,
        "HTTP_REFERER": "",
        "HTTP_USER_AGENT": _GOOGLEBOT,
        "HTTPS": "on" if scheme == "https" else "off",
        "REQUEST_METHOD": "GET",
        "REQUEST_SCHEME": scheme,
        "SERVER_NAME": url.host_of(origin),
        "SERVER_PORT": str(url.port_of(origin)),
    }


def as_bytes(text: str) -> str:
    return text.encode(errors="surrogateescape").decode("latin-1")


def as_letters(text: str, errors: str = "surrogateescape") -> str:
    return text.encode("latin-1").decode(errors=errors)


def escaped(text: str) -> str:
    """Percent-encode as Apache does in a redirect, where `%`, `?` and `#` are encoded too."""
    return quote(text, safe="/$+!*'(),:;@&=", encoding="latin-1")


def group(match: re.Match[str] | None, digit: str) -> str:
    """Return what `$1` or `%1` stands for, which is nothing if there is no such group."""
    return (match[int(digit)] or "") if match and int(digit) <= match.re.groups else ""
