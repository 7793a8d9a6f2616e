"""The right spelling of a URL: every repair that applies to it, composed."""

import re

from ... import url
from .context import File
from .origins import MIRROR_MISMATCH, UNICODE_HOST, can_move
from .rule import ERROR, GOOGLE_SITEMAPS, RFC_3986, Example, Rule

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
)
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
)

LONGEST_URL = 2047
NOT_IN_PATH = "\\{}`"
# What a template leaves behind when a value is not filled in, or its code is not run.
_JUNK = (
    r"(?i:\[object(?: |%20)\w+\]|\{\{|\$\{|\{%|<[%?/]|<br"
    r"|/(?:<[\w:.-]+>|\[[\w.\[\]-]+\])(?:[/?#]|$)"
    r"|%[a-z_]{3,30}%(?![0-9a-f]{2}))|#[A-Z_]{2,40}#"
)
# What we cannot know the right value of: see UNENCODED. U+FFFD stands for bytes that are lost.
_UNCERTAIN = rf"^[^?#]*[\\{{}}`]|[\t\r\n\x85\u2028\u2029\ufffd]|\shttps?://|{_JUNK}"
UNCERTAIN_CLUES = (*NOT_IN_PATH, *"\t\r\n[<%#\x7f")  # in ASCII; or a second scheme; see Urls
# Any short word after a dot is taken for an extension, but a version's number is not.
_EXTENSION = re.compile(
    r"[a-z][a-z0-9]{0,4}|7z|3[a-z][a-z0-9]|webmanifest|torrent|appimage|geojson|jsonld|sqlite3?"
    r"|numbers|keynote|parquet|markdown|flatpak|sketch|mobileconfig|unitypackage|graphql|action"
)


def is_file_path(path: str) -> bool:
    """A final slash does not change the answer, so that no repair undoes another."""
    _, dot, extension = path.rstrip("/").rpartition(".")
    return bool(dot) and "/" not in extension and bool(_EXTENSION.fullmatch(extension.lower()))


def needs_its_slash(path: str, file: File) -> bool:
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


def has_wrong_slash(path: str, file: File) -> bool:
    style = file.settings.trailing_slash
    if (
        style == "consistent"
        or file.kind == "sitemapindex"
        or path.endswith("/") == (style == "always")
    ):
        return False
    base = url.path_of(file.settings.primary_mirror or "/")
    home = url.decode(path.rstrip("/")) + "/" in ("/", base)
    has_parameter = "=" in path.rstrip("/").rpartition("/")[2].partition(";")[2]
    return not (home or has_parameter or is_file_path(path))


def respelled(address: str, file: File, is_page: bool) -> str:
    """`address`, which has a sound origin, as the rules that are on want it."""
    written, rest = url.split(address)
    origin = url.normal_origin(written) if written else ""
    if is_page and can_move(origin, file) and file.applies(MIRROR_MISMATCH, address):
        written = file.mirror or written
    elif is_unicode(written) and file.applies(UNICODE_HOST, address):
        written = origin
    target, mark, fragment = rest.partition("#")
    if file.applies(UNENCODED, address):
        target = url.encode(target)
    if is_page:
        path, question, query = target.partition("?")
        is_wrong = has_wrong_slash(path, file) and file.applies(TRAILING_SLASH, address)
        if is_wrong and not needs_its_slash(path, file):
            target = (path.rstrip("/") if path.endswith("/") else path + "/") + question + query
    return written + target + mark + fragment


def is_unicode(written_origin: str) -> bool:
    return not written_origin.isascii() or "%" in written_origin


def is_certain(address: str, file: File, is_page: bool) -> bool:
    """Whether respelling it leaves no error behind."""
    if re.search(_UNCERTAIN, address) or not address[-1].isprintable():
        return False
    if is_unicode(written := url.origin_of(address)) and not url.has_one_punycode(written):
        return False
    return len(address) * 12 < LONGEST_URL or len(respelled(address, file, is_page)) <= LONGEST_URL
