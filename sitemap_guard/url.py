"""Take URLs apart, and bring them to the form in which they are compared.

A *key* is that form: the origin as a browser sends it, then the path and query with every escape
decoded that does not change their meaning. So `/чай`, `/%D1%87%D0%B0%D0%B9` and its lower-case
spelling share a key.
"""

import re
from binascii import a2b_qp
from functools import lru_cache

from .sentences import later

_ORIGIN = re.compile(r"(?:[a-zA-Z][a-zA-Z0-9+.-]*://[^/?#]*)?")
_AUTHORITY = re.compile(r"(\[[^\]]*\]|[^:]*)(?::(.*))?", re.S)
_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
# A host that ends so is a file's name. Unlike .md, .py and .zip, these are no top-level domains.
_FILE_SUFFIXES = tuple(
    ".asp .aspx .css .gif .htm .html .jpeg .jpg .js .json .jsp .pdf .php .png .shtml .svg .txt "
    ".webp .xhtml .xml".split()
)
_DEFAULT_PORTS = {"http": 80, "https": 443}
# The idna codec is IDNA 2003, which changes or drops these. Browsers keep them.
_DEVIATIONS = frozenset("ßς\u200c\u200d")
_HEX_AS_ZERO = bytes.maketrans(b"123456789abcdefABCDEF", b"0" * 21)
_STRAY_PERCENT = "%(?![0-9A-Fa-f]{2})"
# Escapes of NUL and of # % & + / ; = ? mean something else than the character itself.
_MEANINGFUL_ESCAPE = "%(00|2[356BFbf]|3[BDFbdf])"
# A login follows a scheme or starts a word. A password that was pasted in may hold a slash or a
# space. A port, unlike a password, is all digits.
_LOGIN = (
    r"(?:(?:(?<=:/)|(?<=//)|(?<![^\s'])(?=\S{0,400}@[\w\[])(?!'))"
    r"[^\s/:]{0,200}:(?!\d*[/\s<])[^\r\n]{0,200}?@"
    r"|(?<=://)[^\s/?#<>@]*@)(?:[^\s/<>@]{0,200}@)*"
)
# Any short word after a dot is taken for an extension, but the number of a version is not.
_EXTENSION = (
    r"[a-z][a-z0-9]{0,4}|7z|3[a-z][a-z0-9]|webmanifest|torrent|appimage|geojson|jsonld|sqlite3?"
    r"|numbers|keynote|parquet|markdown|flatpak|sketch|mobileconfig|unitypackage|graphql|action"
)
_SHORTEST_TOKEN = 8  # A shorter value in a query is taken for a page number, a language or such.

TRACKING = (
    r"(?i)[?&;](?:utm_\w*|gclid|yclid|ysclid|fbclid|msclkid|_openstat"
    r"|phpsessid|jsessionid|aspsessionid\w*|sess(?:ion)?_?id|sid(?==[0-9a-f]{26}))(?:=|&|$)"
)
# These two match the end of a path.
OWNERSHIP_FILE = (
    r"/(google|yandex_)[0-9a-f]{16}(\.html|/)?|/BingSiteAuth\.xml"
    r"|/(baidu_verify_[\w-]+|naver[0-9a-f]{32,40})\.html"
)
APP_SHELL = r"^/200\.html|/offline-plugin-app-shell-fallback(/|/index\.html)?"
UNSAFE_ASCII = "".join(map(chr, range(1, 33))) + '"<>\x7f'
# A run of unsafe characters, or a stray `%`. `re` is far quicker if a pattern starts with a set.
UNSAFE = r"[^\x00!#$&-;=?-~](?:(?<!%)[^\x00!#-;=?-~]*|(?![0-9A-Fa-f]{2}))"


def split(url: str) -> tuple[str, str]:
    """Split a URL into its origin as written, which may be empty, and the rest."""
    end = _ORIGIN.match(url).end()  # type: ignore[union-attr]
    return url[:end], url[end:]


class BadOriginError(ValueError):
    """The message has the field `{url}`, which the caller fills in."""

    def about(self, subject: str) -> str:
        return str(self).format(url=subject)


@lru_cache(maxsize=1024)
def normal_origin(origin: str) -> str:
    """Spell an origin as a browser sends it. This form is called normal."""
    scheme, _, authority = origin.partition("://")
    scheme = scheme.lower()
    if scheme not in _DEFAULT_PORTS:
        raise BadOriginError(later("{url} must start with http:// or https://"))
    if "@" in authority:
        raise BadOriginError(later("{url} holds a user name or password"))
    if authority.lower().endswith(("http:", "https:")):
        raise BadOriginError(later("{url} has its origin twice"))
    host, port = _AUTHORITY.fullmatch(authority).groups()  # type: ignore[union-attr]
    if port and not (re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 65536):
        raise BadOriginError(later("{url} has a port that is not a number from 1 to 65535"))
    shown_port = f":{int(port)}" if port and int(port) != _DEFAULT_PORTS[scheme] else ""
    return f"{scheme}://{_normal_host(host)}{shown_port}"


def sound_origin(origin: str) -> str:
    """Give the normal origin, or an empty string if it is not valid."""
    try:
        return normal_origin(origin)
    except ValueError:
        return ""


def _normal_host(host: str) -> str:
    if not host or host.lower() in ("undefined", "none", "null"):
        raise BadOriginError(later("{url} has no host name"))
    try:
        if host.startswith("[") and host.endswith("]") and "%" not in host:
            from ipaddress import IPv6Address

            return f"[{IPv6Address(host[1:-1]).compressed}]"
        host = _punycode(decode(host[:2000]))
        if host.removesuffix(".").rpartition(".")[2].isdigit():
            from ipaddress import IPv4Address

            return str(IPv4Address(host.removesuffix(".")))
        if len(host) <= 254 and _HOST.fullmatch(host) and not host.endswith(_FILE_SUFFIXES):
            return host
    except ValueError:
        pass
    raise BadOriginError(later("{url} has a host name that is not valid"))


def _punycode(host: str) -> str:
    if host.isascii():
        return host.lower()
    from unicodedata import normalize

    host = _lower(normalize("NFKC", host))
    if len(host) > 254:  # too long for a host, and encoding takes quadratic time
        raise ValueError(host)
    if _DEVIATIONS.isdisjoint(host):
        return host.encode("idna").decode().lower()
    labels = host.replace("。", ".").split(".")
    return ".".join(s if s.isascii() else "xn--" + s.encode("punycode").decode() for s in labels)


def _lower(text: str) -> str:
    """Lower each letter alone, because `str.lower` would turn a word's last Σ into ς."""
    return "".join(map(str.lower, text))


def has_one_punycode(origin: str) -> bool:
    """Whether IDNA 2003 and today's browsers certainly spell an origin's host alike."""
    from encodings.idna import nameprep
    from unicodedata import ucd_3_2_0

    for label in decode(origin.partition("://")[2]).split("."):
        kinds = {ucd_3_2_0.category(each)[0] for each in label if not each.isascii()}
        if not kinds <= set("LMN") or not _DEVIATIONS.union("\u115f\u1160").isdisjoint(label):
            return False
        try:
            if nameprep(label) != _lower(label):
                return False
        except UnicodeError:
            return False
    return True


def host_of(origin: str) -> str:
    """Give the host name of a normal origin."""
    authority = origin.partition("://")[2]
    return authority[1:].partition("]")[0] if "[" in authority else authority.partition(":")[0]


def port_of(origin: str) -> int:
    """Give the port of a normal origin, even if it is the default."""
    scheme, _, authority = origin.partition("://")
    return int(authority.rpartition("]")[2].partition(":")[2] or _DEFAULT_PORTS[scheme])


@lru_cache(maxsize=1024)
def is_local(host: str) -> bool:
    """Whether the name or address alone shows that the public cannot reach this host."""
    if ":" in host or host.replace(".", "").isdigit():
        from ipaddress import ip_address

        address = ip_address(host)
        return not (getattr(address, "ipv4_mapped", None) or address).is_global
    return f".{host}".rstrip(".").endswith((".localhost", ".local", ".test"))


def is_variant(origin: str, other: str) -> bool:
    """Whether two normal origins differ at most in their scheme and in `www`."""
    one, two = (each.partition("://")[2].removeprefix("www.") for each in (origin, other))
    return one == two


def _has_stray_percent(text: str) -> bool:
    """Whether some `%` starts no escape. On Cyrillic paths this beats a pattern fivefold."""
    if "%" not in text:
        return False
    shape = text.encode(errors="replace").translate(_HEX_AS_ZERO)
    return shape.count(b"%") != shape.count(b"%00")


def decode(text: str) -> str:
    """Decode the escapes that carry no meaning, and spell the others in one way."""
    if "%" not in text:
        return text
    if _has_stray_percent(text):
        text = re.sub(_STRAY_PERCENT, "%25", text)
    text = re.sub(_MEANINGFUL_ESCAPE, lambda escape: "%25" + escape[1].upper(), text)
    # Quoted-printable is percent-encoding with another sign, and its decoder is written in C.
    data = text.encode(errors="surrogateescape").replace(b"=", b"=3D").replace(b"%", b"=")
    return a2b_qp(data).decode(errors="surrogateescape")


def unquote(text: str) -> str:
    """Decode every escape."""
    return re.sub(_MEANINGFUL_ESCAPE, lambda escape: chr(int(escape[1], 16)), decode(text))


def encode(rest: str) -> str:
    """Percent-encode what a browser would, in a path and query."""
    return re.sub(UNSAFE, _escaped, rest)


def _escaped(run: re.Match[str]) -> str:
    return "%" + run[0].encode(errors="surrogateescape").hex("%").upper()


def key(url: str) -> str | None:
    """Give the key of an absolute http or https URL, and None for anything else."""
    origin, rest = split(url)
    try:
        return normal_origin(origin) + decode(rooted(rest))
    except ValueError:
        return None


def comparable(url: str) -> str:
    """Give the key of a URL, or the text itself if it has none."""
    return key(url) or url


def page_key(url: str) -> str:
    """Give the key without the fragment, which does not name another page."""
    return comparable(url).partition("#")[0]


def rooted(rest: str) -> str:
    return rest if rest.startswith("/") else "/" + rest


def from_key(url: str) -> str:
    """Turn a key into a URL that can be requested."""
    origin, rest = split(url)
    return origin + encode(rest)


def origin_of(url: str) -> str:
    return split(url)[0]


def normal_origin_of(url: str) -> str:
    return normal_origin(origin_of(url))


def bare(url: str) -> str:
    """Remove the query and the fragment."""
    return url.partition("#")[0].partition("?")[0]


def path_of(url: str) -> str:
    return bare(split(url)[1])


def with_path(url: str, path: str) -> str:
    origin, rest = split(url)
    return origin + path + rest[len(bare(rest)) :]


def without_index(url: str) -> str:
    """Remove the final slash or the index file's name, so that a folder has one spelling."""
    path, question, query = url.partition("?")
    folder, _, name = path.rpartition("/")
    is_index = name in ("", "index.html", "index.htm", "index.php")
    return folder + question + query if is_index else url


def without_ending(url: str) -> str:
    """Also remove `.html`, which hosts may add or drop. URLs that then agree are one page."""
    path = without_index(path_of(url).rstrip("/"))
    return with_path(url, path.removesuffix(".html").removesuffix("/index"))


def without_tracking(url: str) -> str:
    """Remove tracking parameters, session ids and the fragment."""
    path, _, query = url.partition("#")[0].partition("?")
    kept = "&".join(each for each in query.split("&") if not re.match(TRACKING, "?" + each))
    return re.split(TRACKING, path)[0] + ("?" + kept if kept else "")


def one_page(key: str) -> str:
    """Spell a key so that the result stays the same when the URL is repaired as a rule asks."""
    path = re.sub("//+", "/", decode(path_of(key).replace("%25", "%")))
    return without_ending(without_tracking(with_path(key, path)))


def toggle_slash(path: str) -> str:
    return path.rstrip("/") if path.endswith("/") else path + "/"


def is_file_path(path: str) -> bool:
    """Whether a path has an extension. A final slash is ignored, so no repair undoes another."""
    _, dot, extension = path.rstrip("/").rpartition(".")
    return bool(dot) and "/" not in extension and bool(re.fullmatch(_EXTENSION, extension.lower()))


def folder_of(url: str) -> str:
    """Cut a URL off after the last slash of its path."""
    return origin_of(url) + path_of(url).rpartition("/")[0] + "/"


def is_url(argument: str) -> bool:
    return argument.lower().startswith(("http://", "https://"))


def mask(text: str) -> str:
    """Hide every user name and password, also in a URL that is broken in other ways."""
    return re.sub(_LOGIN, "***@", text) if "@" in text else text


def query_tokens(url: str) -> list[tuple[str, str]]:
    """List the query's values that are long enough to be secrets, each with its `name=`."""
    query = url.partition("#")[0].partition("?")[2]
    fields = re.findall("([^&=]*=(?=[^&=]))?([^&]+)", query)
    return [(name, value) for name, value in fields if len(unquote(value)) >= _SHORTEST_TOKEN]


def mask_tokens(url: str) -> str:
    """Hide the long values in one URL's query."""
    start, mark, query = url.partition("?")
    for name, value in sorted(query_tokens(url), key=lambda token: -len(token[1])):
        query = query.replace(name + value, name + "***")
    return start + mark + query
