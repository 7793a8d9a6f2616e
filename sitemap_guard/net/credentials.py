"""Headers and passwords for a protected site, and keeping them out of what is printed."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from html import escape
from typing import NamedTuple

from .. import url
from ..errors import CheckError

_NAME = r"[\w!#$%&'*+.^`|~-]+"  # RFC 9110, 5.1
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


def scrubber(headers: Iterable[Header], addresses: Iterable[str] = ()) -> Callable[[str], str]:
    """Make a function that hides secrets in a text, whether plain, percent-encoded or escaped.

    The secrets of `headers` are hidden everywhere. A long value in the query of one of the
    `addresses` may be an ordinary word, so it is hidden only in a URL with the same path.
    """
    steps = [(pattern, r"\1***") for each in addresses for pattern in _token_patterns(each)]
    steps += [(pattern, "***") for pattern in _secret_patterns(headers)]
    replacements = [partial(re.compile(pattern, re.I).sub, new) for pattern, new in steps]

    def scrub(text: str) -> str:
        for replace in replacements:
            text = replace(text)
        return text

    return scrub


def _token_patterns(address: str) -> Iterator[str]:
    """Yield a pattern for each token, with all that precedes the token as its group.

    The host may be any, since a sitemap on a preview is also shown under the mirror's name.
    """
    slash, path = _spelled("/"), url.unquote(url.path_of(address)).strip("/")
    start = rf"{slash}{slash}[^/\s]{{1,300}}{_spelled(path and '/' + path)}{slash}*{_spelled('?')}"
    for name, value in url.query_tokens(address):
        yield rf"({start}\S*?{_spelled(url.unquote(name))}){_spelled(url.unquote(value))}(?![\w-])"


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
