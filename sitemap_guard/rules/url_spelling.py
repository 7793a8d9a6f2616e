"""The four rules that repair a URL. The URL that each one offers has all four repairs."""

import re
from functools import partial

from .. import url
from ..pages.folder import Folder
from ..sentences import say
from ..sites.sitemap import OpenSitemap
from ..xml.url_group import UrlGroup, UrlKind
from ..xml.values import Column
from .needs import Need
from .rule import (
    ERROR,
    GOOGLE_SITEMAPS,
    MIRROR,
    PROTOCOL,
    RFC_3986,
    SITE_URL_HELP,
    WARNING,
    Example,
    Rule,
)
from .scopes import EachUrlGroup, Problem, Problems
from .url_origins import how_it_differs, on_mirror
from .url_templates import unfilled_part

LONGEST_URL = 2047
_MOST_GROWTH = 12  # Percent-encoding turns a character into at most four escapes.

_NOT_IN_PATH = "\\{}`"
# What a template leaves behind when its code is not run, or is cut short.
_JUNK = r"(?i:\[object(?: |%20)|\{\{|\$\{|\{%|<[%?/]|<br)"
# A URL that matches this has no certain repair; see UNENCODED. U+FFFD stands for lost bytes.
_UNCERTAIN = rf"^[^?#]*[\\{{}}`]|[\t\r\n\x85\u2028\u2029\ufffd]|\shttps?://|{_JUNK}"
_UNCERTAIN_SIGNS = (*_NOT_IN_PATH, *"\t\r\n[<%#\x7f")


def _respellings(message: str, column: Column, urls: UrlGroup, file: OpenSitemap) -> Problems:
    """Report `column`, which is a part of `urls`, with a repair wherever that is certain."""
    uncertain = Column()
    is_plain = urls.joined.isascii() and not urls.has(*_UNCERTAIN_SIGNS)
    has_more_schemes = urls.joined.count("://") > (len(urls.column) if urls.written_origin else 0)
    if has_more_schemes or not is_plain or urls.longest * len("%20") >= LONGEST_URL:
        uncertain = column.where(lambda address: not _is_certain(address, urls, file))
        yield Problem(message, at=uncertain)
    repair = partial(_respelled, urls=urls, file=file)
    yield Problem(message, repair=repair, at=column.without(uncertain))


def _respelled(address: str, urls: UrlGroup, file: OpenSitemap) -> str:
    """Spell one of `urls` in the way that the enabled rules ask for."""
    written, origin, kind, settings = urls.written_origin, urls.origin, urls.kind, file.settings
    rest = address[len(written) :]
    moves = kind is not UrlKind.OTHER and _can_move(origin, file)
    if moves and MIRROR_MISMATCH.applies(settings, address):
        written = file.mirror or written
    elif origin and _is_unicode(written) and UNICODE_HOST.applies(settings, address):
        written = origin
    target, mark, fragment = rest.partition("#")
    if UNENCODED.applies(settings, address):
        target = url.encode(target)
    if kind is UrlKind.PAGE and settings.trailing_slash != "consistent":
        path, question, query = target.partition("?")
        is_wrong = _has_wrong_slash(path, file) and TRAILING_SLASH.applies(settings, address)
        if is_wrong and not _needs_its_slash(path, file):
            target = url.toggle_slash(path) + question + query
    return written + target + mark + fragment


def _is_certain(address: str, urls: UrlGroup, file: OpenSitemap) -> bool:
    """Whether respelling it gives the URL that was meant, and leaves no error behind."""
    if re.search(_UNCERTAIN, address) or unfilled_part(address):
        return False
    if not (address[0] + address[-1]).isprintable():
        return False
    if _is_unicode(urls.written_origin) and not url.has_one_punycode(urls.written_origin):
        return False
    is_short = len(address) * _MOST_GROWTH < LONGEST_URL
    return is_short or len(_respelled(address, urls, file)) <= LONGEST_URL


def _off_mirror(urls: UrlGroup, file: OpenSitemap) -> Problems:
    if not (urls.origin and file.mirror) or file.settings.owns(urls.origin, file.mirror):
        return
    message = how_it_differs(urls.origin, file.mirror)
    if _can_move(urls.origin, file):
        yield from _respellings(message, urls.column, urls, file)
    else:
        yield Problem(message, suggest=partial(on_mirror, mirror=file.mirror))


def _can_move(origin: str, file: OpenSitemap) -> bool:
    """Whether a URL on `origin` is surely meant to be on the configured mirror."""
    if not (file.settings.primary_mirror and file.mirror):
        return False
    return not file.settings.owns(origin, file.mirror) and url.is_variant(origin, file.mirror)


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
    check=EachUrlGroup(_off_mirror, invalidates=True, needs=Need.MIRROR),
)


def _unencoded(urls: UrlGroup, file: OpenSitemap) -> Problems:
    unsafe, has_lone_percent = Column(), "%" in urls.decoded and "%25" in urls.decoded
    if has_lone_percent or not urls.joined.isascii() or urls.has(*url.UNSAFE_ASCII):
        unsafe = urls.matching(url.UNSAFE, urls.targets)
    if urls.has(*_NOT_IN_PATH):
        odd = urls.matching(f"[{re.escape(_NOT_IN_PATH)}]", urls.paths)
        yield Problem(_why_odd, at=odd)
        unsafe = unsafe.without(odd)
    if unsafe:
        message = say("URL holds characters that must be percent-encoded")
        yield from _respellings(message, unsafe, urls, file)


def _why_odd(address: str) -> str:
    if "\\" in address:
        return say("URL's path holds a backslash; it looks like a Windows path, so use /")
    return say(
        "URL's path holds a brace or backtick; it looks like a template that was not filled in"
    )


UNENCODED = Rule(
    "url-unencoded",
    ERROR,
    "A URL holds characters that must be percent-encoded",
    "Non-ASCII letters, spaces, controls, quotes, angle brackets and a lone `%` must be written "
    "as a browser sends them. `--fix` leaves a backslash, brace or backtick in the path, a tab, "
    "a line break, an invisible character at either end and a template's leftovers: those are "
    "a Windows path, two values in one, or junk.",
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
        yield from _respellings(say("URL's host should be in Punycode"), urls.column, urls, file)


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


def _wrong_slashes(urls: UrlGroup, file: OpenSitemap) -> Problems:
    style = file.settings.trailing_slash
    if urls.kind is not UrlKind.PAGE or not urls.origin:
        return
    wrong = urls.column.select([_has_wrong_slash(path, file) for path in urls.paths])
    needed = wrong.where(lambda address: _needs_its_slash(url.path_of(address), file))
    if style == "always":
        message = say("URL must end in a slash (trailing-slash: always)")
        doubt = say(
            "URL must end in a slash (trailing-slash: always), but it may work only as it is"
        )
    else:
        message = say("URL must not end in a slash (trailing-slash: never)")
        doubt = say(
            "URL must not end in a slash (trailing-slash: never), but it may work only as it is"
        )
    yield Problem(doubt, at=needed)
    yield from _respellings(message, wrong.without(needed), urls, file)


def _has_wrong_slash(path: str, file: OpenSitemap) -> bool:
    if path.endswith("/") == (file.settings.trailing_slash == "always"):
        return False
    base = url.path_of(file.settings.primary_mirror or "/")
    is_home = url.decode(path.rstrip("/")) + "/" in ("/", base)
    has_parameter = "=" in path.rstrip("/").rpartition("/")[2].partition(";")[2]
    return not (is_home or has_parameter or url.is_file_path(path))


def _needs_its_slash(path: str, file: OpenSitemap) -> bool:
    """Whether the page may be lost, or redirect, if its final slash is added or dropped."""
    if re.search(r"\.[A-Za-z]\w*$", path):  # a download whose extension we do not know
        return True
    page = url.decode(path).removeprefix(url.path_of(file.settings.primary_mirror or "/"))
    return file.folder is not None and is_only_form(page, file.folder)


def is_only_form(page: str, folder: Folder) -> bool:
    """Whether a page is in the folder, and its other slash style would redirect or be missing."""
    if not folder.page(page):
        return False
    if not page.endswith("/"):
        return not folder.page(page + "/")
    return not (folder.file(page.rstrip("/")) or folder.file(page.rstrip("/") + ".html"))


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
    check=EachUrlGroup(_wrong_slashes, needs=Need.SLASH_STYLE),
)
