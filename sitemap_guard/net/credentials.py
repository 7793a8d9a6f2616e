"""Headers and passwords for a protected site, and keeping them out of what is printed."""

import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator
from html import escape, unescape
from typing import NamedTuple

from .. import url
from ..errors import CheckError

_NAME = r"[\w!#$%&'*+.^`|~-]+"  # RFC 9110, 5.1
_LONGEST_URL = 4096  # The start of a token's URL is looked for this far before it.
_PUBLIC_HEADERS = ("Host", "X-Forwarded-Host", "User-Agent", "Accept", "Accept-Language")


class Header(NamedTuple):
    name: str  # in title case
    value: str
    secrets: tuple[str, ...]  # what a server may echo of it

    def __repr__(self) -> str:
        return "Header(***)"


def parse_headers(text: str) -> list[Header]:
    """Read lines of `Name: value`. An error gives only the number, as any part may be secret."""
    headers = []
    lines = filter(None, map(str.strip, text.removeprefix("\ufeff").split("\n")))
    for number, line in enumerate(lines, 1):
        name, colon, value = map(str.strip, line.partition(":"))
        if not (colon and re.fullmatch(_NAME, name, re.A) and value.isprintable()):
            raise CheckError(f"header {number} is not of the form 'Name: value'")
        if not value:
            raise CheckError(f"header {number} has no value; is the variable that holds it set?")
        headers.append(Header(name.title(), value, _secrets(name.title(), value)))
    return headers


def _secrets(name: str, value: str) -> tuple[str, ...]:
    if name == "Cookie":
        return tuple(pair.split("=", 1)[-1].strip('" ') for pair in value.split(";"))
    return () if name in _PUBLIC_HEADERS else (value, value.split()[-1])  # as in "Bearer TOKEN"


def split_login(address: str) -> tuple[str, list[Header]]:
    """Split a URL's `user:password@` off, and return it as a header, if there is one."""
    origin, rest = url.split(address)
    scheme, separator, authority = origin.partition("://")
    login, _, host = authority.rpartition("@")
    bare = scheme + separator + host + rest
    # A / ? or # in a password ends the authority early, and a part of it is taken for the host.
    if "@" in rest and (not url.key(bare) or (login and "@" in rest.replace("/@", ""))):
        raise CheckError("in a URL's password, write / as %2F, ? as %3F, # as %23 and @ as %40")
    return bare, [basic_authentication(login)] if login else []


def basic_authentication(login: str) -> Header:
    """`login` is `user:password`, percent-encoded as in a URL."""
    user, _, password = map(url.unquote, login.partition(":"))
    token = b64encode(f"{user}:{password}".encode(errors="surrogateescape")).decode()
    secrets = (token, token.rstrip("="), f"{user}:{password}", password or user)
    return Header("Authorization", f"Basic {token}", secrets)


class Scrubber:
    """Call this to hide the secrets in a text, whether plain, percent-encoded or escaped.

    The secrets of `headers` are hidden everywhere. A long value in the query of one of the
    `addresses` may be an ordinary word, so it is hidden only in a URL with a sitemap's path. The
    host may be any, since a sitemap on a preview is also shown under the mirror's name.
    """

    def __init__(self, headers: Iterable[Header], addresses: Collection[str] = ()) -> None:
        self._secrets = [re.compile(pattern, re.I) for pattern in _secret_patterns(headers)]
        self._tokens = [
            re.compile(rf"({_spelled(name)}){_spelled(value)}(?![\w-])", re.I)
            for address in addresses
            for name, value in (map(url.unquote, each) for each in url.query_tokens(address))
        ]
        self._paths: set[str] = set()
        self.add_sitemaps(addresses)

    def add_sitemaps(self, addresses: Iterable[str]) -> None:
        """Hide the tokens in these URLs too, since a server may pass a token on to them."""
        if self._tokens:
            self._paths.update(_plain_path(each) for each in addresses if "?" in each)

    def __call__(self, text: str) -> str:
        for token in self._tokens:
            text = token.sub(self._hidden_in_sitemap_url, text)
        for secret in self._secrets:
            text = secret.sub("***", text)
        return text

    def _hidden_in_sitemap_url(self, token: re.Match[str]) -> str:
        before = token.string[max(0, token.start() - _LONGEST_URL) : token.start()]
        slash, question = _spelled("/"), _spelled("?")
        # One URL may stand in the query of another, so the matches overlap.
        starts = re.findall(rf"(?i)(?=((?:{slash}{{2}}|(?<!\S)/)[^?]*?){question}\S*$)", before)
        return token[1] + "***" if self._paths.intersection(map(_plain_path, starts)) else token[0]


def _plain_path(address: str) -> str:
    """Give a URL's path in one spelling. The URL may lack its scheme, or be encoded as a value."""
    decoded = url.unquote(url.unquote(unescape(url.bare(address)))).lower()
    return re.sub("^[a-z]*:?//[^/]*", "", decoded).replace("+", " ").strip("/")


def _secret_patterns(headers: Iterable[Header]) -> Iterator[str]:
    """The longest come first, since one secret may hold another.

    Values like `1`, `ru` and `true` occur by chance, and are left. So may a short one or a word
    like `staging`, which is hidden only after an equals sign.
    """
    given = (secret for header in headers for secret in header.secrets)
    secrets = {each for each in given if len(each) >= 4 and each.lower() not in ("true", "false")}
    for secret in sorted(secrets | set(map(url.unquote, secrets)), key=len, reverse=True):
        is_word = len(secret) < (8 if secret.isalpha() else 6)
        yield rf"(?<==){_spelled(secret)}(?!\w)" if is_word else _spelled(secret)


def _spelled(text: str) -> str:
    """Make a pattern for `text` in every way that a URL or HTML may spell it."""
    return "".join(map(_spellings, text))


def _spellings(character: str) -> str:
    encoded = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="surrogateescape"))
    plain = dict.fromkeys((escape(character), character, character.replace(" ", "+")))
    return f"(?:{encoded}|{'|'.join(map(re.escape, plain))})"
