"""The rules on a listed URL: its origin, its spelling, its parts, and its like in the same list."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from posixpath import normpath

from .. import url
from ..model.listing import Listing
from ..model.site import Project, Site
from ..model.sitemap import Contents, OpenSitemap, Sitemap, commonest_origin
from ..model.url_group import UrlGroup, UrlKind
from ..model.values import Column, Value
from .rule import (
    ERROR,
    GOOGLE_SITEMAPS,
    MIRROR,
    PROTOCOL,
    RFC_3986,
    SITE_URL_HELP,
    TEA,
    WARNING,
    YANDEX,
    Example,
    Rule,
)
from .scopes import EachFile, EachListing, EachSite, EachUrl, EachUrlGroup, Problem, Problems

LONGEST_URL = 2047

# The origin. A URL that one of the first four rules reports gets no other finding.


def _malformed(urls: UrlGroup, _file: OpenSitemap) -> Problems:
    if not urls.written_origin:
        if urls.has(":"):
            at = urls.column.where(_has_other_scheme)
            yield Problem("URL must start with http:// or https://", at=at)
        return
    try:
        url.normal_origin(urls.written_origin)
    except url.BadOriginError as error:
        yield Problem(error.about("URL"), suggest=_last_url_in)
        return
    if urls.joined.count(":/") > len(urls.column):
        twice = urls.column.where(_has_origin_twice)
        yield Problem("URL has its origin twice", suggest=_last_url_in, at=twice)


def _has_other_scheme(value: str) -> bool:
    """`mailto:a@b` has a scheme of its own, unlike `localhost:4000/a` and `https:/host`."""
    return bool(re.match(r"(?i)(?!https?:)[a-z][a-z0-9+-]+:(?!\d+(/|$))", value))


def _has_origin_twice(address: str) -> bool:
    """Like `https://a.uz/shop/https://a.uz/shop/x`, but not an image proxy's `/resize/https://...`."""
    parts = re.split(r"https?:/+", address.partition("?")[0], maxsplit=2)
    if len(parts) < 3:
        return False
    _, first, second = parts
    return bool(second) and (second + "/").startswith(first.rstrip("/") + "/")


def _last_url_in(value: str) -> str | None:
    """The second half of a URL that has its origin twice."""
    again = re.search(r"https?://", value[1:])
    rest = value[1 + again.start() :] if again else ""
    return rest if url.key(rest) else None


MALFORMED = Rule(
    "url-malformed",
    ERROR,
    "A URL is not http or https, or has a bad host or port, its origin twice, or a password",
    "No crawler can request it, and a password in a sitemap is public.",
    RFC_3986,
    bad="https://example.uzhttps://example.uz/tea/",
    good="https://example.uz/tea/",
    help=SITE_URL_HELP,
    check=EachUrlGroup(_malformed, media=True, final=True),
)

_UNSET = r"(?i)(none|null|undefined|nil|false)(/|$)"


def _not_absolute(urls: UrlGroup, file: OpenSitemap) -> Problems:
    if not urls.written_origin:
        yield Problem(_why_not_absolute, suggest=partial(_absolute, mirror=file.mirror))


def _why_not_absolute(value: str) -> str:
    if unset := re.match(_UNSET, value):
        return f'URL starts with "{unset[1]}": the generator\'s site URL is not set'
    if "{{" in value or "${" in value:
        return "URL is a template's placeholder that was never filled in"
    return "URL must be absolute, with https:// and a host"


def _absolute(value: str, mirror: str | None) -> str | None:
    scheme = (mirror or "https:").partition(":")[0]
    if typo := re.match(r"(?i)(https?)(?::[/\\]*|/+)(?=\w)", value):
        guess = f"{typo[1].lower()}://{value[typo.end() :]}"
    elif value.startswith("//"):
        guess = f"{scheme}:{value}"
    elif re.match(r"(?i)[\w.-]{1,253}\.(?!html?\b|php\b|xml\b)[a-z]{2,}(:\d+)?(/|$)", value):
        guess = f"{scheme}://{value}"
    elif mirror and not re.fullmatch(_UNSET, value) and "{" not in value:
        guess = mirror + url.rooted(re.sub(f"(?i)^{_UNSET[4:]}", "", value))
    else:
        return None
    origin, rest = url.split(guess)
    return origin + url.encode(rest) if url.key(guess) else None


NOT_ABSOLUTE = Rule(
    "url-not-absolute",
    ERROR,
    "A URL lacks its scheme or host",
    "Crawlers do not resolve relative URLs in a sitemap.",
    GOOGLE_SITEMAPS,
    bad="<url><loc>/tea/</loc></url>",
    good="https://example.uz/tea/",
    help=SITE_URL_HELP,
    check=EachUrlGroup(_not_absolute, media=True, final=True),
)


def _off_mirror(urls: UrlGroup, file: OpenSitemap) -> Problems:
    if not (urls.origin and file.mirror) or file.settings.owns(urls.origin, file.mirror):
        return
    message = how_it_differs(urls.origin, file.mirror)
    if _can_move(urls.origin, file):
        yield from _respellings(message, urls.column, urls, file)
    else:
        yield Problem(message, suggest=partial(_on_mirror, mirror=file.mirror))


def _can_move(origin: str, file: OpenSitemap) -> bool:
    """Whether a URL on `origin` is surely meant to be on the configured mirror."""
    if not (file.settings.primary_mirror and file.mirror):
        return False
    return not file.settings.owns(origin, file.mirror) and url.is_variant(origin, file.mirror)


@lru_cache(maxsize=256)
def how_it_differs(origin: str, mirror: str) -> str:
    host, right_host = url.host_of(origin), url.host_of(mirror)
    scheme, right = origin.partition(":")[0], mirror.partition(":")[0]
    if host == f"www.{right_host}" and scheme != right:
        return f"URL uses {scheme} for {right} and has www; the site is {mirror}"
    if host == f"www.{right_host}":
        return f"URL has www; the site is {mirror}"
    if right_host == f"www.{host}" and scheme != right:
        return f"URL uses {scheme} for {right} and lacks www; the site is {mirror}"
    if right_host == f"www.{host}":
        return f"URL lacks www; the site is {mirror}"
    if right_host.endswith(f".{host}"):
        return f"URL is on a parent domain; the site is {mirror}"
    if host != right_host and url.is_local(host):
        return f"URL is on a local host; the site is {mirror}"
    if host != right_host:
        return f"URL is on another host; the site is {mirror}"
    if url.is_variant(origin, mirror):
        return f"URL uses {scheme} for {right}; the site is {mirror}"
    if scheme != right:
        return f"URL uses {scheme} for {right} and has another port; the site is {mirror}"
    return f"URL has another port; the site is {mirror}"


def _on_mirror(address: str, mirror: str) -> str | None:
    """The same page on the mirror, unless the URL may well be another site's."""
    written, rest = url.split(address)
    origin = url.normal_origin(written)
    stands_in = url.is_local(url.host_of(origin)) or is_placeholder(origin)
    return mirror + url.encode(rest) if stands_in or url.is_variant(origin, mirror) else None


MIRROR_MISMATCH = Rule(
    "mirror-mismatch",
    ERROR,
    "A URL's scheme, host or port is not the primary mirror's",
    "A sitemap may list only its own origin, and others that are in `verified-origins`. With no "
    "`primary-mirror`, the mirror is where the file was fetched from, or where its index puts it. "
    "`--fix` changes only the scheme and `www`.",
    PROTOCOL,
    bad=Example("http://www.example.uz/tea/", config=MIRROR),
    good=Example("https://example.uz/tea/", config=MIRROR),
    help=SITE_URL_HELP,
    repairs=True,
    moves=True,
    check=EachUrlGroup(_off_mirror, final=True),
)


def _local_host(urls: UrlGroup, file: OpenSitemap) -> Problems:
    if not urls.origin or file.settings.owns(urls.origin, file.mirror):
        return
    if (urls.kind is UrlKind.OTHER or not file.mirror) and url.is_local(url.host_of(urls.origin)):
        yield Problem("URL points at a local or private host, which crawlers cannot reach")


LOCAL_HOST = Rule(
    "url-local-host",
    ERROR,
    "A URL points at localhost or a private address",
    "The sitemap was built by a development server. For a `loc` this fires only when no mirror is "
    "known; otherwise it is `mirror-mismatch`.",
    PROTOCOL,
    bad="http://localhost:4000/tea/",
    good="https://example.uz/tea/",
    help="Use the production build, not a development server's. " + SITE_URL_HELP,
    check=EachUrlGroup(_local_host, media=True, final=True),
)


def _mixed_origins(file: OpenSitemap, contents: Contents) -> Problems:
    main = commonest_origin(contents.origins, file.settings)
    if file.mirror or main is None or len(contents.origins) < 2:
        return
    allowed = tuple(origin + "/" for origin in (main, *file.settings.verified_origins))
    for listing in map(Listing._make, contents.listings):
        strays = [not key.startswith(allowed) for key in listing.keys[: listing.compared]]
        yield Problem(
            lambda address: how_it_differs(url.normal_origin(url.origin_of(address)), main),
            suggest=partial(_on_mirror, mirror=main),
            at=listing.locs().select(strays),
        )


MIRROR_MIXED = Rule(
    "mirror-mixed",
    ERROR,
    "The file has several origins, and no mirror is known",
    "A sitemap may list only its own origin. The commonest is taken for the right one.",
    PROTOCOL,
    bad="https://example.uz/\nhttps://example.uz/tea/\nhttp://example.uz/coffee/",
    good="https://example.uz/\nhttps://example.uz/tea/\nhttps://example.uz/coffee/",
    help="Set primary-mirror to the right origin, and list any others you own in verified-origins.",
    check=EachFile(_mixed_origins),
)

_PLACEHOLDER = (
    r"(.+\.)?(example\.(com|org|net)|your-?(docusaurus-test-)?(site|domain|url|website|blog)"
    r"(-?name)?\.(com|org|net|tld)|my-?(site|domain|website)\.com)"
)


def is_placeholder(origin: str) -> bool:
    host = url.host_of(origin)
    return any(word in host for word in ("example.", "your", "my")) and bool(
        re.fullmatch(_PLACEHOLDER, host)
    )


def _placeholder_host(urls: UrlGroup, file: OpenSitemap) -> Problems:
    if not file.mirror and urls.origin and is_placeholder(urls.origin):
        first = Value(urls.column.places[0], urls.column.values[0])
        yield Problem(f"{url.host_of(urls.origin)} is a sample host, not a real site's", at=first)


PLACEHOLDER_HOST = Rule(
    "url-placeholder-host",
    WARNING,
    "The host is example.com or a theme's stock name",
    "Nobody changed the generator's sample URL. Reported once a file, when no mirror is known.",
    "https://www.rfc-editor.org/rfc/rfc2606",
    bad="https://example.com/tea/",
    good="https://example.uz/tea/",
    help=SITE_URL_HELP,
    check=EachUrlGroup(_placeholder_host, once=True),
)

# The spelling. Four rules repair it, and each offers the URL with all four repairs made.

_NOT_IN_PATH = "\\{}`"
# What a template leaves behind when a value is not filled in, or its code is not run.
_JUNK = (
    r"(?i:\[object(?: |%20)\w+\]|\{\{|\$\{|\{%|<[%?/]|<br"
    r"|/(?:<[\w:.-]+>|\[[\w.\[\]-]+\])(?:[/?#]|$)"
    r"|%[a-z_]{3,30}%(?![0-9a-f]{2}))|#[A-Z_]{2,40}#"
)
# What we cannot know the right value of: see UNENCODED. U+FFFD stands for bytes that are lost.
_UNCERTAIN = rf"^[^?#]*[\\{{}}`]|[\t\r\n\x85\u2028\u2029\ufffd]|\shttps?://|{_JUNK}"
_UNCERTAIN_SIGNS = (*_NOT_IN_PATH, *"\t\r\n[<%#\x7f")


def _respellings(message: str, column: Column, urls: UrlGroup, file: OpenSitemap) -> Problems:
    """`column` is some of `urls`. Each gets the respelled URL as its repair, if that is certain."""
    uncertain = Column()
    is_plain = urls.joined.isascii() and not urls.has(*_UNCERTAIN_SIGNS)
    has_more_schemes = urls.joined.count("://") > (len(urls.column) if urls.written_origin else 0)
    if has_more_schemes or not is_plain or urls.longest * 3 >= LONGEST_URL:
        uncertain = column.where(lambda address: not _is_certain(address, urls.kind, file))
        yield Problem(message, at=uncertain)
    repair = partial(_respelled, kind=urls.kind, file=file)
    yield Problem(message, repair=repair, at=column.without(uncertain))


def _respelled(address: str, kind: UrlKind, file: OpenSitemap) -> str:
    """`address`, which has a sound origin, as the rules that are on want it."""
    written, rest = url.split(address)
    origin, settings = url.normal_origin(written) if written else "", file.settings
    moves = kind is not UrlKind.OTHER and _can_move(origin, file)
    if moves and MIRROR_MISMATCH.applies(settings, address):
        written = file.mirror or written
    elif _is_unicode(written) and UNICODE_HOST.applies(settings, address):
        written = origin
    target, mark, fragment = rest.partition("#")
    if UNENCODED.applies(settings, address):
        target = url.encode(target)
    if kind is UrlKind.PAGE and settings.trailing_slash != "consistent":
        path, question, query = target.partition("?")
        is_wrong = _has_wrong_slash(path, file) and TRAILING_SLASH.applies(settings, address)
        if is_wrong and not _needs_its_slash(path, file):
            target = _toggle_slash(path) + question + query
    return written + target + mark + fragment


def _is_certain(address: str, kind: UrlKind, file: OpenSitemap) -> bool:
    """Whether respelling it gives the URL that was meant, and leaves no error behind."""
    if re.search(_UNCERTAIN, address) or not address[-1].isprintable():
        return False
    if _is_unicode(written := url.origin_of(address)) and not url.has_one_punycode(written):
        return False
    return len(address) * 12 < LONGEST_URL or len(_respelled(address, kind, file)) <= LONGEST_URL


def _unencoded(urls: UrlGroup, file: OpenSitemap) -> Problems:
    unsafe, has_lone_percent = Column(), "%" in urls.decoded and "%25" in urls.decoded
    if has_lone_percent or not urls.joined.isascii() or urls.has(*url.UNSAFE_ASCII):
        unsafe = urls.matching(url.UNSAFE, urls.targets)
    if urls.has(*_NOT_IN_PATH):
        odd = urls.matching(f"[{re.escape(_NOT_IN_PATH)}]", urls.paths)
        yield Problem(_why_odd, at=odd)
        unsafe = unsafe.without(odd)
    if unsafe:
        message = "URL holds characters that must be percent-encoded"
        yield from _respellings(message, unsafe, urls, file)


def _why_odd(address: str) -> str:
    if "\\" in address:
        return "URL's path holds a backslash; it looks like a Windows path, so use /"
    return "URL's path holds a brace or backtick; it looks like a template that was not filled in"


UNENCODED = Rule(
    "url-unencoded",
    ERROR,
    "A URL holds characters that must be percent-encoded",
    "Non-ASCII letters, spaces, controls, quotes, angle brackets and a lone `%` must be written "
    "as a browser sends them. `--fix` leaves a backslash, brace or backtick in the path, a tab, "
    "a line break, an invisible last character and a template's leftovers: those are a Windows "
    "path, two values in one, or junk.",
    RFC_3986,
    bad="https://example.uz/чай/",
    good="https://example.uz/%D1%87%D0%B0%D0%B9/",
    repairs=True,
    check=EachUrlGroup(_unencoded, media=True),
)


def _is_unicode(written_origin: str) -> bool:
    return not written_origin.isascii() or "%" in written_origin


def _unicode_host(urls: UrlGroup, file: OpenSitemap) -> Problems:
    if urls.origin and _is_unicode(urls.written_origin):
        yield from _respellings("URL's host should be in Punycode", urls.column, urls, file)


UNICODE_HOST = Rule(
    "url-unicode-host",
    WARNING,
    "A host is not in Punycode",
    "The protocol asks for ASCII URLs, and Punycode is what browsers send.",
    PROTOCOL,
    bad="https://пример.рф/tea/",
    good="https://xn--e1afmkfd.xn--p1ai/tea/",
    repairs=True,
    check=EachUrlGroup(_unicode_host, media=True),
)

# Any short word after a dot is taken for an extension, but a version's number is not.
_EXTENSION = re.compile(
    r"[a-z][a-z0-9]{0,4}|7z|3[a-z][a-z0-9]|webmanifest|torrent|appimage|geojson|jsonld|sqlite3?"
    r"|numbers|keynote|parquet|markdown|flatpak|sketch|mobileconfig|unitypackage|graphql|action"
)


def is_file_path(path: str) -> bool:
    """A final slash does not change the answer, so that no repair undoes another."""
    _, dot, extension = path.rstrip("/").rpartition(".")
    return bool(dot) and "/" not in extension and bool(_EXTENSION.fullmatch(extension.lower()))


def _wrong_slashes(urls: UrlGroup, file: OpenSitemap) -> Problems:
    style = file.settings.trailing_slash
    if style == "consistent" or urls.kind is not UrlKind.PAGE or not urls.origin:
        return
    wrong = urls.column.select([_has_wrong_slash(path, file) for path in urls.paths])
    needed = wrong.where(lambda address: _needs_its_slash(url.path_of(address), file))
    if style == "always":
        message = "URL must end in a slash (trailing-slash: always)"
        doubt = "URL must end in a slash (trailing-slash: always), but it may work only as it is"
    else:
        message = "URL must not end in a slash (trailing-slash: never)"
        doubt = "URL must not end in a slash (trailing-slash: never), but it may work only as it is"
    yield Problem(doubt, at=needed)
    yield from _respellings(message, wrong.without(needed), urls, file)


def _has_wrong_slash(path: str, file: OpenSitemap) -> bool:
    if path.endswith("/") == (file.settings.trailing_slash == "always"):
        return False
    base = url.path_of(file.settings.primary_mirror or "/")
    is_home = url.decode(path.rstrip("/")) + "/" in ("/", base)
    has_parameter = "=" in path.rstrip("/").rpartition("/")[2].partition(";")[2]
    return not (is_home or has_parameter or is_file_path(path))


def _needs_its_slash(path: str, file: OpenSitemap) -> bool:
    """Whether the page may be lost, or redirect, if its final slash is added or dropped."""
    if re.search(r"\.[A-Za-z]\w*$", path):  # a download whose extension we do not know
        return True
    if file.folder is None:
        return False
    page = url.decode(path).removeprefix(url.path_of(file.settings.primary_mirror or "/"))
    if not file.folder.page(page):
        return False
    if not page.endswith("/"):
        return not file.folder.page(page + "/")
    return not (file.folder.file(page.rstrip("/")) or file.folder.file(page.rstrip("/") + ".html"))


def _toggle_slash(path: str) -> str:
    return path.rstrip("/") if path.endswith("/") else path + "/"


TRAILING_SLASH = Rule(
    "trailing-slash",
    ERROR,
    "A page's final slash is not as `trailing-slash: always` or `never` demands",
    "`/tea` and `/tea/` are two URLs, and one of them usually redirects. The home page and paths "
    "with a file extension are exempt. `--fix` leaves a URL if the files beside the sitemap show "
    "that its other form would be missing or redirect.",
    GOOGLE_SITEMAPS,
    bad=Example("https://example.uz/tea", config="trailing-slash: always"),
    good=Example("https://example.uz/tea/", config="trailing-slash: always"),
    repairs=True,
    moves=True,
    check=EachUrlGroup(_wrong_slashes),
)

# The parts.

_ENCODED_TWICE = r"%25(?=20|[89A-Fa-f][0-9A-Fa-f])"


def _double_encoded(address: str, _file: OpenSitemap) -> Problems:
    path, question, query = address.replace("&amp;", "&").partition("?")
    if "&amp;" in address or re.search(_ENCODED_TWICE, url.path_of(address)):
        once = re.sub(_ENCODED_TWICE, "%", path) + question + query
        yield Problem("URL was escaped twice", suggest=once)


DOUBLE_ENCODED = Rule(
    "url-double-encoded",
    WARNING,
    "A URL was escaped twice",
    "`%25D1` reaches the server as the text `%D1`, and `&amp;amp;` as `&amp;`.",
    RFC_3986,
    bad="https://example.uz/green%2520tea/",
    good="https://example.uz/green%20tea/",
    check=EachUrl(
        _double_encoded,
        only_if=lambda urls: urls.has(";") or ("%" in urls.decoded and "%25" in urls.decoded),
        media=True,
    ),
)


def _too_long(address: str, _file: OpenSitemap) -> Problems:
    if len(address) > LONGEST_URL:
        yield Problem(f"URL has {len(address):,} characters; the limit is 2,047")


TOO_LONG = Rule(
    "url-too-long",
    ERROR,
    "A URL has 2,048 characters or more",
    "The protocol demands fewer.",
    PROTOCOL,
    bad=f"{TEA}[2,048 letters]",
    good=TEA,
    check=EachUrl(_too_long, only_if=lambda urls: urls.longest > LONGEST_URL),
)


def _long_for_yandex(address: str, file: OpenSitemap) -> Problems:
    is_too_long = len(address) > LONGEST_URL and TOO_LONG.applies(file.settings, address)
    if not is_too_long and len(url.unquote(address)) > 1024:
        yield Problem("URL has over 1,024 characters, which is too long for Yandex")


LONG_FOR_YANDEX = Rule(
    "url-long-for-yandex",
    WARNING,
    "A URL has over 1,024 characters, once decoded",
    "Yandex Webmaster reports such a URL as too long.",
    YANDEX,
    bad=f"{TEA}[1,024 letters]",
    good=TEA,
    check=EachUrl(_long_for_yandex, only_if=lambda urls: urls.longest > 1024),
)


def _fragment(address: str, _file: OpenSitemap) -> Problems:
    if "#" in address:
        yield Problem("URL has a #fragment, which crawlers drop", suggest=address.partition("#")[0])


FRAGMENT = Rule(
    "url-fragment",
    WARNING,
    "A URL has a `#fragment`",
    "A fragment never reaches the server, so it names no page of its own.",
    RFC_3986,
    bad=f"{TEA}#green",
    good=TEA,
    check=EachUrl(_fragment, only_if=("#",)),
)

_TRACKING = (
    r"(?i)[?&;](?:utm_\w*|gclid|yclid|ysclid|fbclid|msclkid|_openstat"
    r"|phpsessid|jsessionid|aspsessionid\w*|sess(?:ion)?_?id|sid(?==[0-9a-f]{26}))(?:=|&|$)"
)


def _tracking_parameter(address: str, _file: OpenSitemap) -> Problems:
    if re.search(_TRACKING, address.partition("#")[0]):
        yield Problem("URL has a tracking parameter or a session id", suggest=_untracked)


def _untracked(address: str) -> str:
    path, _, query = address.partition("#")[0].partition("?")
    kept = "&".join(each for each in query.split("&") if not re.match(_TRACKING, "?" + each))
    return re.split(_TRACKING, path)[0] + ("?" + kept if kept else "")


def _may_track(urls: UrlGroup) -> bool:
    return urls.has("?", ";") and urls.has_after_origin(("utm_", "clid", "_open", "sess", "sid="))


TRACKING_PARAMETER = Rule(
    "url-tracking-parameter",
    WARNING,
    "A URL has a tracking parameter or a session id",
    "A sitemap lists canonical URLs, and this is a copy of one.",
    GOOGLE_SITEMAPS,
    bad=f"{TEA}?utm_source=sitemap",
    good=TEA,
    check=EachUrl(_tracking_parameter, only_if=_may_track),
)


def _odd_path(address: str, _file: OpenSitemap) -> Problems:
    path = url.path_of(address)
    if re.search(r"//|/\.\.?(?:/|$)", path):
        tidy = normpath("/" + path.lstrip("/")).rstrip("/") + ("/" if path.endswith("/") else "")
        yield Problem("URL's path holds //, /./ or /../", suggest=url.with_path(address, tidy))


ODD_PATH = Rule(
    "url-odd-path",
    WARNING,
    "A path holds `//`, `/./` or `/../`",
    "It was joined from parts carelessly, and is at best a copy of the canonical URL.",
    RFC_3986,
    bad="https://example.uz//tea/",
    good=TEA,
    help="Often the site's URL ends in a slash, and the template adds another.",
    check=EachUrl(_odd_path, only_if=("//", "/.")),
)


def _error_page(address: str, _file: OpenSitemap) -> Problems:
    if re.search(r"^/404/?$|/404\.html$", url.path_of(address)):
        yield Problem("This is the error page; leave it out of the sitemap")


ERROR_PAGE = Rule(
    "url-error-page",
    WARNING,
    "The 404 page is listed",
    "An error page should not be indexed.",
    GOOGLE_SITEMAPS,
    bad="https://example.uz/404.html",
    good=TEA,
    check=EachUrl(_error_page, only_if=("/404",)),
)

# The other URLs in the same file, or in the same index's children.


def repeated_rows(keys: Sequence[str], seen: set[int]) -> list[int]:
    """The rows seen before, with or without their final slash. `seen` holds only hashes.

    The engine keeps these in each listing, so that other rules can pass them over.
    """
    hashes = [hash(_stem(key) if "?" in key else key.removesuffix("/")) for key in keys]
    new = set(hashes)
    if len(new) == len(keys) and seen.isdisjoint(new):
        seen |= new
        return []
    repeats = []
    for row, digest in enumerate(hashes):
        if digest in seen:
            repeats.append(row)
        seen.add(digest)
    return repeats


def _stem(key: str) -> str:
    return key.replace("/?", "?", 1) if key[key.index("?") - 1] == "/" else key


def _duplicates(listing: Listing) -> Problems:
    if listing.repeats:
        message = "URL is listed earlier in this file, with or without its final slash"
        yield Problem(message, at=listing.locs(listing.repeats))


DUPLICATE = Rule(
    "url-duplicate",
    WARNING,
    "A URL is listed twice in the file, or again but for its final slash",
    "It wastes room, and the two entries may disagree.",
    GOOGLE_SITEMAPS,
    bad="https://example.uz/tea/\nhttps://example.uz/tea/",
    good="https://example.uz/tea/\nhttps://example.uz/coffee/",
    check=EachListing(_duplicates),
)

_MOST_FOLDERS = 200_000


def _mixed_slashes(site: Site, _project: Project) -> Problems:
    files = [
        each
        for each in site.urlsets()
        if each.reported
        and each.settings.trailing_slash == "consistent"
        and SLASHES_MIXED.is_on(each.settings)
    ]
    children = [each for each in files if each.parent]
    for group in [children, *([each] for each in files if not each.parent)]:
        contents = [each.contents for each in group if each.contents]
        slashed = sum(each.slashed for each in contents)
        unslashed = sum(sum(each.origins.values()) for each in contents) - slashed
        if slashed and unslashed:
            yield from _rarer_style(group, slashed - unslashed)


def _rarer_style(group: list[Sitemap], lead: int) -> Problems:
    """`lead` breaks a tie: how many more URLs have a final slash than not, exempt ones included."""
    folders = _folders_with_pages(group)
    styles = Counter(
        is_slashed
        for sitemap in group
        for listing in sitemap.listings()
        for _, is_slashed in _styles(sitemap, listing, folders)
    )
    if len(styles) < 2:
        return
    usual = lead > 0 if lead and styles[True] == styles[False] else styles.most_common(1)[0][0]
    most, total = styles[usual], styles.total()
    if usual:
        message = f"URL lacks a final slash, unlike {most:,} of {total:,} comparable pages"
    else:
        message = f"URL has a final slash, unlike {most:,} of {total:,} comparable pages"
    for sitemap in group:
        for listing in sitemap.listings():
            odd = [row for row, style in _styles(sitemap, listing, folders) if style != usual]
            yield Problem(message, suggest=_other_style, at=listing.locs(odd), file=sitemap)


def _folders_with_pages(group: list[Sitemap]) -> set[int]:
    """The hashes of the folders that have a listed page under them."""
    folders: set[int] = set()
    for listing in (listing for sitemap in group for listing in sitemap.listings()):
        if len(folders) >= _MOST_FOLDERS:
            break
        keys = listing.keys[: listing.compared]
        for folder in {url.bare(key).rstrip("/").rpartition("/")[0] for key in keys}:
            while folder and hash(folder) not in folders:
                folders.add(hash(folder))
                folder = folder.rpartition("/")[0]
    return folders


def _styles(sitemap: Sitemap, listing: Listing, folders: set[int]) -> Iterator[tuple[int, bool]]:
    """The rows that show a style, and whether it is the one with a slash."""
    base, ignore = (sitemap.settings.primary_mirror or "/")[:-1], sitemap.settings.ignore
    aside = set(listing.repeats)
    if ignore.items:
        aside.update(row for row, x in enumerate(listing.urls) if ignore.match(SLASHES_MIXED.id, x))
    for row, key in enumerate(map(url.bare, listing.keys[: listing.compared])):
        stem = key.rstrip("/")
        is_home = stem == base or stem.count("/") == 2
        is_folder = stem != key and hash(stem) in folders
        if not (row in aside or is_home or is_folder or is_file_path(stem)):
            yield row, stem != key


def _other_style(address: str) -> str:
    return url.with_path(address, _toggle_slash(url.path_of(address)))


SLASHES_MIXED = Rule(
    "trailing-slash-mixed",
    WARNING,
    "Some pages end in a slash and some do not",
    "Most servers redirect one of the two forms. The rarer style is reported, within a file or "
    "over an index's children. The home page, file extensions and a `folder/` with listed "
    "pages under it do not count.",
    GOOGLE_SITEMAPS,
    bad="https://example.uz/tea/\nhttps://example.uz/coffee/\nhttps://example.uz/cocoa",
    good="https://example.uz/tea/\nhttps://example.uz/coffee/\nhttps://example.uz/cocoa/",
    help="Set trailing-slash to always or never, and --fix can repair these.",
    check=EachSite(_mixed_slashes),
)

RULES = (
    MALFORMED,
    NOT_ABSOLUTE,
    MIRROR_MISMATCH,
    LOCAL_HOST,
    MIRROR_MIXED,
    PLACEHOLDER_HOST,
    UNENCODED,
    UNICODE_HOST,
    TRAILING_SLASH,
    DOUBLE_ENCODED,
    TOO_LONG,
    LONG_FOR_YANDEX,
    FRAGMENT,
    TRACKING_PARAMETER,
    ODD_PATH,
    ERROR_PAGE,
    DUPLICATE,
    SLASHES_MIXED,
)
