"""The rules on what a template or a program left in a URL in place of a value."""

import re
from functools import partial

from .. import url
from ..pages.folder import Folder, best_base
from ..sentences import later, say
from ..sites.site import ListedPage
from ..sites.sitemap import OpenSitemap
from ..xml.url_group import UrlGroup, UrlKind
from .needs import Need
from .rule import ERROR, GOOGLE_SITEMAPS, WARNING, Rule
from .scopes import EachPage, EachUrlGroup, Problem, Problems, each_url

# This is for a decoded URL. Between % or #, only known names count, as /wiki/%25PATH%25 is a page.
_VARIABLE = r"""(?x)
    \{\{ [^{}\w]* \w [^{}]* \}\}
  | \$\{ [^{}\w]* \w [^{}]* \}
  | (?i: \[object [ +] (?:object|promise|module|undefined|null) \] )
  | % (?:postname|post_id|pagename|category|product_cat|author|year|monthnum|slug|PUBLIC_URL) %
  | \# (?:[A-Z]+(?:_[A-Z0-9]+)+|ID|CODE) \#
"""
# This is for a URL as written. Any name counts, since no sound URL has a lone % or a second #.
_RAW_VARIABLE = r"%[A-Za-z_]{3,30}%(?![0-9A-Fa-f]{2})|#[A-Z_]{2,40}#"
_PARAMETER = r"""(?xa) (?<![^/]) (?:
    \[ (?:\.\.\.)? [A-Za-z_][\w-]* \]
  | \[\[ (?:\.\.\.)? [A-Za-z_][\w-]* \]\]
  | < [A-Za-z_][\w:.-]* >
  | \{ [A-Za-z_][\w:.-]* \}
) (?![^/])"""


def unfilled_part(address: str) -> str | None:
    """Find the first part of a URL that looks like a placeholder. A real page may have one."""
    return _variable_in(address) or _parameter_in(address)


def _variable_in(address: str) -> str | None:
    found = re.search(_RAW_VARIABLE, address) or re.search(_VARIABLE, url.unquote(address))
    return found[0] if found else None


def _parameter_in(address: str) -> str | None:
    """Find a route's parameter, which is a whole segment in brackets."""
    found = re.search(_PARAMETER, url.decode(url.path_of(address)))
    return found[0] if found else None


def _is_requested(address: str, file: OpenSitemap) -> bool:
    origin = url.origin_of(url.comparable(address))
    return file.online and file.settings.owns(origin, file.mirror)


def _is_built(address: str, parameter: str, file: OpenSitemap) -> bool | None:
    """Whether a file or a rewrite gives this URL a page; None if that is not checked."""
    settings, key = file.settings, url.bare(url.comparable(address))
    root, home = settings.site_root, url.origin_of(key) + "/"
    if not (root and settings.check_pages) or (file.mirror and home != file.mirror + "/"):
        return None
    if best_base([key], lambda path: parameter in path and Folder(root).page(path)):
        return True
    host = file.built_at(settings.primary_mirror or home)
    response = host.get(address) if host else None
    if response and response.not_checked:
        return None
    return response is not None and response.status == 200 and not response.is_shell


def _is_unfilled(address: str, file: OpenSitemap, is_page: bool) -> bool:
    """A parameter is accepted if it may name a page, as `/users/%7Bid%7D` does in a manual."""
    if _variable_in(address):
        return True
    if not (parameter := _parameter_in(address)) or (is_page and _is_requested(address, file)):
        return False
    is_encoded_name = parameter.startswith("{") and parameter not in address
    return not is_encoded_name and not _is_built(address, parameter, file)


def _template(urls: UrlGroup, file: OpenSitemap) -> Problems:
    if any(sign in urls.decoded for sign in "{[<%#"):
        unfilled = urls.column.where(partial(_is_unfilled, file=file, is_page=_are_pages(urls)))
        yield Problem(_why_template, at=unfilled)


def _are_pages(urls: UrlGroup) -> bool:
    return urls.kind is UrlKind.PAGE or urls.column.part == "href"


def _template_not_built(urls: UrlGroup, file: OpenSitemap) -> Problems:
    """An encoded `{name}` is certainly a template only if the build has no page for it."""

    def has_no_page(address: str) -> bool:
        parameter = _parameter_in(address)
        if not parameter or (_are_pages(urls) and _is_requested(address, file)):
            return False
        return _is_built(address, parameter, file) is False

    if "{" in urls.decoded:
        yield Problem(_why_template, at=urls.column.where(has_no_page))


def _template_not_served(page: ListedPage) -> Problems:
    """With `--online`, a parameter is a placeholder only if the live site has no such page."""
    if page.response.is_failure and page.response.status in (404, 410) and _parameter_in(page.key):
        yield Problem(_why_template)


def _why_template(address: str) -> str:
    part = unfilled_part(url.mask(address))
    if not part:  # It is in the password, which is never shown.
        return say("URL holds a placeholder where a value should have been filled in")
    return say("URL holds {part} where a value should have been filled in", part=part[:80])


TEMPLATE = Rule(
    "url-template",
    ERROR,
    "A URL holds a template's placeholder that was never filled in",
    "Raw or percent-encoded: a whole segment `[slug]`, `[...path]`, `<name>` or `{name}`; anywhere "
    "`{{ name }}`, `${name}`, `%postname%`, `#SECTION_CODE#` or `[object Object]`. An API manual "
    "has real pages like `/users/%7Bid%7D`, so with `check-pages` or `--online` such a segment is "
    "fine if its page is served. Otherwise an encoded `{name}` is only `url-suspect`.",
    GOOGLE_SITEMAPS,
    bad="https://example.uz/blog/[slug]/",
    good="https://example.uz/blog/tea/",
    help="The generator listed a route or a template. Make it list the pages that come of it.",
    check=[
        EachUrlGroup(_template, media=True, invalidates=True),
        EachUrlGroup(_template_not_built, media=True, invalidates=True, needs=Need.BUILD),
        EachPage(_template_not_served, hides_others=True),
    ],
)

_ODD_SEGMENT = r"(?a)/(:[A-Za-z_]\w*[*+]?|\([A-Za-z_][\w-]*\)|undefined|null|None|NaN)(?![^/])"


def _odd_segment(address: str, path: str, file: OpenSitemap) -> str | None:
    if segment := re.search(_ODD_SEGMENT, path):
        return segment[1]
    parameter = _parameter_in(address) or ""
    is_unchecked = parameter.startswith("{") and not _is_requested(address, file)
    return parameter if is_unchecked and _is_built(address, parameter, file) is None else None


def _suspect(address: str, file: OpenSitemap) -> Problems:
    path = url.decode(url.path_of(address))
    if segment := _odd_segment(address, path, file):
        sentence = later('URL has the segment "{segment}", which is probably left by a program')
        yield Problem(say(sentence, segment=segment))
    elif link := re.search(r"/(mailto:|tel:(?=[\d+( ]|%2B))", path):
        sentence = later("URL's path holds a {scheme} link, which was probably taken for a page")
        yield Problem(say(sentence, scheme=link[1]))
    elif "?" not in address and re.search(r"%3F[\w\[\]-]+(=|%3D)", path):
        page, query = re.split("(?i)%3F", address, maxsplit=1)
        query = re.sub("(?i)%3D", "=", query).replace("%26", "&")
        yield Problem(say("URL has %3F where its query's ? should be"), suggest=f"{page}?{query}")
    elif (mended := re.sub("(?<=[?&])(amp%3[Bb])+", "", address)) != address:
        message = say('URL has a parameter that starts with "amp%3B", from &amp;')
        yield Problem(message, suggest=mended)


def _may_be_suspect(urls: UrlGroup) -> bool:
    text = urls.decoded
    if any(sign in text for sign in "%({") or ("N" in text and "/N" in text):
        return True
    return urls.may_hold(":", "/undefined", "/null")


SUSPECT = Rule(
    "url-suspect",
    WARNING,
    "A URL looks like a program's slip",
    "A whole segment `:slug`, `(group)`, `undefined`, `null`, `None` or `NaN`; `mailto:` or `tel:` "
    "as a path; `%3F` that stands for the query's `?`; a parameter that starts with `amp%3B`. "
    "A few real pages look so: put those in `ignore`.",
    GOOGLE_SITEMAPS,
    bad="https://example.uz/undefined/",
    check=each_url(_suspect, only_if=_may_be_suspect),
)
