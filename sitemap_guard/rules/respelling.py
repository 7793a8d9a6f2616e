"""The right spelling of a URL: every repair that applies to it, composed."""

import re

from .. import url
from .context import File
from .origins import MIRROR_MISMATCH, UNICODE_HOST, can_move
from .rule import ERROR, GOOGLE_SITEMAPS, RFC_3986, Example, Rule

UNENCODED = Rule(
    "url-unencoded",
    ERROR,
    "A URL holds characters that must be percent-encoded",
    "Non-ASCII letters, spaces, controls, quotes, angle brackets and a lone `%` must be written "
    "as a browser sends them. `--fix` leaves a backslash, brace or backtick in the path, and a "
    "line break: those are a Windows path, an unfilled template or two URLs.",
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
    "with a known file extension are exempt.",
    GOOGLE_SITEMAPS,
    bad=Example("https://example.uz/tea", config="trailing-slash: always"),
    good=Example("https://example.uz/tea/", config="trailing-slash: always"),
    repairs=True,
    moves=True,
)

LONGEST_URL = 2047
NOT_IN_PATH = "\\{}`"
# What we cannot know the right value of: see UNENCODED. U+FFFD stands for bytes that are lost.
UNCERTAIN = r"^[^?#]*[\\{}`]|[\r\n\ufffd]|\shttps?://"
UNCERTAIN_CLUES = (*NOT_IN_PATH, "\r", "\n", "\ufffd")  # or a second scheme; see Urls
_EXTENSIONS = frozenset(
    "html htm xhtml shtml php phtml asp aspx ashx jsp cfm cgi xml rss atom json txt md csv ics "
    "pdf djvu doc docx xls xlsx ppt pptx odt ods odp rtf epub fb2 ipynb zip rar 7z gz tgz tar "
    "jpg jpeg png gif webp avif svg ico bmp tif tiff mp3 mp4 webm mov avi mkv ogg wav m3u8 "
    "kml kmz gpx apk exe dmg css js webmanifest".split()
)


def is_file_path(path: str) -> bool:
    """A final slash does not change the answer, so that no repair undoes another."""
    _, dot, extension = path.rstrip("/").rpartition(".")
    return bool(dot) and extension.lower() in _EXTENSIONS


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
        if has_wrong_slash(path, file) and file.applies(TRAILING_SLASH, address):
            target = (path.rstrip("/") if path.endswith("/") else path + "/") + question + query
    return written + target + mark + fragment


def is_unicode(written_origin: str) -> bool:
    return not written_origin.isascii() or "%" in written_origin


def is_certain(address: str, file: File, is_page: bool) -> bool:
    """Whether respelling it leaves no error behind."""
    if re.search(UNCERTAIN, address):
        return False
    return len(address) * 12 < LONGEST_URL or len(respelled(address, file, is_page)) <= LONGEST_URL
