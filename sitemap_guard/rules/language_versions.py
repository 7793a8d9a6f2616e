"""The rules on hreflang: within an entry, between entries, and against the page's own HTML."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from .. import limits, url
from ..sentences import later, say
from ..sites.site import LinkedEntry, ListedPage
from ..sites.sitemap import Contents, OpenSitemap
from ..xml.batch import Batch
from ..xml.listing import Alternate, Listing
from ..xml.values import Column, Value
from . import iso
from .extensions import MALFORMED
from .needs import Need
from .pages import built
from .rule import ERROR, GOOGLE, LOC, WARNING, Rule
from .scopes import (
    EachBatch,
    EachFile,
    EachLinkedEntry,
    EachPage,
    NotChecked,
    Problem,
    Problems,
    SiteProblems,
    having,
)
from .structure import mismatches_of

GOOGLE_HREFLANG = f"{GOOGLE}/specialty/international/localized-versions"


def _example(path: str, *versions: str) -> str:
    """Make an entry. Each version is given as a code, a space and a path."""
    links = [
        f'  <xhtml:link rel="alternate" hreflang="{code}" href="https://example.uz{target}"/>'
        for code, target in map(str.split, versions)
    ]
    return "\n".join([f"<url><loc>https://example.uz{path}</loc>", *links, "</url>\n"])


_PAIR = ("ru /ru/", "uz /uz/")
_TRIO = (*_PAIR, "en /en/")
_SOUND = _example("/ru/", *_PAIR) + _example("/uz/", *_PAIR)
_ALTERNATE = '<link rel="alternate" hreflang="uz" href="/tea/">'


def _wrong_relations(batch: Batch) -> Column:
    relations = batch.links.relations
    wrong = {value for value in set(relations.values) if "alternate" not in value.lower().split()}
    return relations.where(wrong.__contains__) if wrong else Column()


def _incomplete_links(batch: Batch, _file: OpenSitemap) -> Problems:
    codes, hrefs, wrong = batch.links.codes, batch.links.hrefs, _wrong_relations(batch)
    message = say("The attributes of <xhtml:link> must be named in lower case")
    yield Problem(message, repair=str.lower, at=batch.links.miscased)
    yield Problem(say('<xhtml:link> needs rel="alternate"'), suggest="alternate", at=wrong)
    if "" in codes.values:
        empty = codes.where(lambda code: not code)
        yield Problem(say("<xhtml:link> has no hreflang"), at=empty.without(wrong))
    if "" in hrefs.values:
        empty = hrefs.select(codes.values).where(lambda href: not href)
        yield Problem(say("<xhtml:link> has no href"), at=empty.without(wrong))


INVALID = Rule(
    "hreflang-invalid",
    ERROR,
    "An `xhtml:link` is incomplete or misplaced",
    'A language version needs `rel="alternate"`, `hreflang` and `href`, directly inside `url`. '
    "`--fix` repairs a name in the wrong letter case, such as `hrefLang`.",
    GOOGLE_HREFLANG,
    bad=f'<url>{LOC}<xhtml:link rel="alternate" hrefLang="uz" href="https://example.uz/tea/"/></url>',
    good=f'<url>{LOC}<xhtml:link rel="alternate" hreflang="uz" href="https://example.uz/tea/"/></url>',
    repairs=True,
    check=[
        mismatches_of("xhtml", *MALFORMED),
        EachBatch(_incomplete_links, only_if=having("xhtml:link")),
    ],
)

# A country's code that is often taken for its language's.
_LANGUAGE_OF = {
    "ua": "uk", "kz": "kk", "by": "be", "tj": "tg", "tm": "tk", "ge": "ka", "jp": "ja",
    "cn": "zh", "cz": "cs", "dk": "da", "gr": "el", "vn": "vi", "us": "en-US", "gb": "en-GB",
}  # fmt: skip


def _each_code(judge: Callable[[str], Problem | None]) -> EachBatch:
    def check(batch: Batch, _file: OpenSitemap) -> Problems:
        codes = batch.links.codes
        if problems := {code: x for code in set(codes.values) if code and (x := judge(code))}:
            wrong = codes.where(problems.__contains__).without(_wrong_relations(batch))
            for code, links in wrong.grouped(wrong.values).items():
                yield problems[code]._replace(at=links)

    return EachBatch(check, only_if=having("xhtml:link"))


def _wrong_code(code: str) -> Problem | None:
    if _is_code(code):
        return None
    if _is_code(tidy_code(code)) and "_" in code:
        return Problem(say("An hreflang code joins its parts with hyphens"), repair=tidy_code(code))
    if _is_code(tidy_code(code)):
        message = say("An hreflang code has GB for the United Kingdom")
        return Problem(message, repair=tidy_code(code))
    if _is_code(_as_language(code)):
        message = say("hreflang starts with a country, not a language")
        return Problem(message, suggest=_as_language(code))
    if _is_language_tag(code.lower()):
        return None
    return Problem(say("hreflang must be x-default, or a code like uz, ru-UZ or uz-Cyrl-UZ"))


@lru_cache(maxsize=1024)
def _is_code(code: str) -> bool:
    language, *rest = code.lower().split("-")
    if rest and rest[0] in iso.SCRIPTS:
        del rest[0]
    sound = language in iso.LANGUAGES and (not rest or (len(rest) == 1 and rest[0] in iso.REGIONS))
    return (sound and code.isascii()) or code.lower() == "x-default"


@lru_cache(maxsize=1024)
def tidy_code(code: str) -> str:
    """Replace underscores with hyphens, and the region UK with GB."""
    hyphenated = code.replace("_", "-")
    if hyphenated.lower().endswith("-uk"):
        return hyphenated[:-2] + ("gb" if hyphenated.endswith("uk") else "GB")
    return hyphenated


def _as_language(code: str) -> str:
    country, dash, rest = tidy_code(code).partition("-")
    return _LANGUAGE_OF.get(country.lower(), country) + dash + rest


CODE = Rule(
    "hreflang-code",
    ERROR,
    "`hreflang` is not a language code",
    "The form is `x-default`, or an ISO 639-1 language, then optionally an ISO 15924 script and an "
    "ISO 3166-1 region, joined by hyphens. `--fix` repairs an underscore, and `UK` for `GB`.",
    GOOGLE_HREFLANG,
    bad=_example("/uz/", "uz_UZ /uz/"),
    good=_example("/uz/", "uz-UZ /uz/"),
    repairs=True,
    check=_each_code(_wrong_code),
)


def _unsupported_code(code: str) -> Problem | None:
    if _is_code(code) or _wrong_code(code):
        return None
    return Problem(say("Google reads only two-letter languages and regions in hreflang"))


def _is_language_tag(code: str) -> bool:
    """Whether it is a BCP 47 tag. Where a language has a two-letter code, no other is allowed."""
    variants = r"(?:-(?:[a-z0-9]{5,8}|[0-9][a-z0-9]{3}))*(?:-x(?:-[a-z0-9]{1,8})+)?"
    tag = re.fullmatch(
        rf"([a-z]{{2,3}})(?:-([a-z]{{4}}))?(?:-([a-z]{{2}})|-[0-9]{{3}})?{variants}", code
    )
    if not tag:
        return False
    language, script, region = tag.groups()
    return (
        (len(language) == 3 or language in iso.LANGUAGES)
        and (script is None or script in iso.SCRIPTS)
        and (region is None or region in iso.REGIONS)
    )


UNSUPPORTED = Rule(
    "hreflang-unsupported",
    WARNING,
    "`hreflang` is a sound language tag that Google does not read",
    "Google reads neither three-letter languages nor regions such as `419`.",
    GOOGLE_HREFLANG,
    bad=_example("/es/", "es-419 /es/"),
    good=_example("/es/", "es /es/"),
    check=_each_code(_unsupported_code),
)


def _conflicts(batch: Batch, _file: OpenSitemap) -> Problems:
    codes, hrefs = batch.links.codes, batch.links.hrefs
    for start, end in pairwise(batch.link_starts):
        links = list(zip(codes.values[start:end], hrefs.values[start:end], strict=True))
        for number, code in _second_urls(links):
            at = Value(hrefs.places[start + number], hrefs.values[start + number], "href")
            message = say('hreflang="{code}" already names another URL in this entry', code=code)
            yield Problem(message, at=at)


def _second_urls(links: list[tuple[str, str]]) -> Iterator[tuple[int, str]]:
    """Yield the index and the code of each link whose code already has another URL."""
    first: dict[str, str] = {}
    for number, (written, href) in enumerate(links):
        code, key = tidy_code(written).lower(), url.key(href)
        if code and key and first.setdefault(code, key) != key:
            yield number, code[:40]


def _repeats_a_code(batch: Batch) -> bool:
    if "xhtml:link" not in batch.names:
        return False
    codes = batch.links.codes.values
    lists = {tuple(codes[start:end]) for start, end in pairwise(batch.link_starts)}
    return any(len({tidy_code(code).lower() for code in each}) < len(each) for each in lists)


CONFLICT = Rule(
    "hreflang-conflict",
    ERROR,
    "An entry gives two URLs for one code",
    "A crawler cannot tell which is the version for that language.",
    GOOGLE_HREFLANG,
    bad=_example("/ru/", "ru /ru/", "ru /uz/") + _example("/uz/", *_PAIR),
    good=_SOUND,
    check=EachBatch(_conflicts, only_if=_repeats_a_code),
)


def _no_self(_file: OpenSitemap, contents: Contents) -> Problems:
    for listing in map(Listing.from_row, contents.listings if contents.has_alternates else ()):
        for row, keys in listing.links():
            if listing.keys[row] not in keys and row not in listing.unknown_links:
                message = say("The entry's own URL is not among its language versions")
                yield Problem(message, at=listing.entry(row))


NO_SELF = Rule(
    "hreflang-no-self",
    ERROR,
    "An entry has language versions, and is not among them",
    "Each version must list itself as well as all the others.",
    GOOGLE_HREFLANG,
    bad=_example("/ru/", "uz /uz/") + _example("/uz/", "ru /ru/", "uz /uz/"),
    good=_SOUND,
    check=EachFile(_no_self),
)


def _no_return(entry: LinkedEntry) -> Problems:
    for alternate in _one_way(entry):
        message = say("The entry of this language version does not link back")
        yield Problem(message, at=alternate.href)


def _one_way(entry: LinkedEntry) -> Iterator[Alternate]:
    for alternate in entry.alternates:
        other = entry.version_at(alternate.key)
        if other is None or other.has_unknown_links or entry.key in other.links:
            continue
        if other.links or not alternate.is_default:  # a language chooser need have none
            yield alternate


NO_RETURN = Rule(
    "hreflang-no-return",
    ERROR,
    "A page links to a language version that does not link back",
    "Google ignores a pair of versions unless each names the other.",
    GOOGLE_HREFLANG,
    bad=_example("/ru/", *_PAIR) + _example("/uz/", "uz /uz/"),
    good=_SOUND,
    check=EachLinkedEntry(_no_return),
)


def _incomplete(entry: LinkedEntry) -> Problems:
    def links_back(key: str) -> bool:
        other = entry.version_at(key)
        return other is not None and entry.key in other.links

    own = entry.version_at(entry.key)
    if own is None or own.has_unknown_links:
        return
    theirs: set[str] = set()
    for alternate in entry.alternates:
        if (other := entry.version_at(alternate.key)) and entry.key in other.links:
            theirs |= other.links
    if lacking := [key for key in theirs - own.links - {entry.key} if not links_back(key)]:
        sentence = later("The entry lacks a version that the others list: {address}")
        yield Problem(say(sentence, address=url.from_key(min(lacking))))


INCOMPLETE = Rule(
    "hreflang-incomplete",
    WARNING,
    "An entry lacks a language version that its other versions have",
    "Every version should list all the others.",
    GOOGLE_HREFLANG,
    bad=_example("/ru/", *_TRIO)
    + _example("/uz/", *_PAIR)
    + _example("/en/", "ru /ru/", "en /en/"),
    good=_example("/ru/", *_TRIO) + _example("/uz/", *_TRIO) + _example("/en/", *_TRIO),
    check=EachLinkedEntry(_incomplete),
)


def _unlisted(entry: LinkedEntry) -> Problems:
    if not entry.site_was_read_whole:
        return
    for alternate in _not_listed(entry):
        if not (alternate.is_default or _problem_of_target(alternate, entry)):
            message = say("This language version is in none of the site's sitemaps")
            yield Problem(message, at=alternate.href)


def _not_listed(entry: LinkedEntry) -> list[Alternate]:
    home = url.origin_of(entry.key) + "/"
    return [x for x in entry.alternates if x.key.startswith(home) and not entry.version_at(x.key)]


UNLISTED = Rule(
    "hreflang-unlisted",
    WARNING,
    "A language version on the same origin is in none of the site's sitemaps",
    "Without an entry of its own, it cannot link back. Reported only when all sitemaps were read.",
    GOOGLE_HREFLANG,
    bad=_example("/ru/", *_PAIR),
    good=_SOUND,
    check=EachLinkedEntry(_unlisted),
)


def _bad_target(entry: LinkedEntry) -> SiteProblems:
    for alternate in _not_listed(entry):
        if problem := _problem_of_target(alternate, entry):
            yield problem._replace(at=alternate.href)
        else:
            yield from _unanswered(alternate, entry)


def _unanswered(alternate: Alternate, entry: LinkedEntry) -> Iterator[NotChecked]:
    response = entry.host.get(url.from_key(alternate.key)) if entry.host else None
    if response and (response.not_checked or response.is_failure):
        message = say(
            "Some unlisted language versions were not checked, as their answer is unknown."
        )
        yield NotChecked(message)


def _problem_of_target(alternate: Alternate, entry: LinkedEntry) -> Problem | None:
    if entry.host is None:
        return None
    address = url.from_key(alternate.key)
    if (response := entry.host.get(address)) is None:
        return None
    if response.missing_from or response.status in (404, 410):
        return Problem(say("The language version {address} does not exist", address=address))
    if target := response.redirect_target(url.page_key(address)):
        if alternate.is_default and _is_home(alternate.key, target):
            return None
        sentence = later("The language version {address} redirects to {target}")
        return Problem(say(sentence, address=address, target=target), suggest=target)
    if response.page and response.page.noindex:
        return Problem(say("The language version {address} says noindex", address=address))
    return None


def _is_home(key: str, target: str) -> bool:
    """Whether `key` is the top of an origin, or redirects to a language's folder just below it."""
    below = url.comparable(target).removeprefix(key).strip("/")
    return url.path_of(key) == "/" or _is_code(tidy_code(below))


TARGET = Rule(
    "hreflang-target",
    WARNING,
    "A language version that is not listed is missing, says `noindex` or redirects",
    "With `check-pages` or `--online`, for those on the same origin. Crawlers drop such a version. "
    "A home page may redirect as `x-default`.",
    GOOGLE_HREFLANG,
    bad=built("", _example("/tea/", "ru /tea/", "x-default /choose/")),
    good=built("", _example("/tea/", "ru /tea/", "x-default /tea/")),
    check=EachLinkedEntry(_bad_target, needs=Need.ANSWERS | Need.SIBLINGS),
)


def _html_alternates(page: ListedPage) -> list[tuple[str, str]]:
    """List the code and key of each language version in the HTML. Headers are left out."""
    links = (each for each in page.html.alternates if each.line is not None)
    return [(each.code, url.page_key(each.href)) for each in links]


def _keys_by_code(links: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    keys: dict[str, set[str]] = {}
    for code, key in links:
        keys.setdefault(tidy_code(code).lower(), set()).add(key)
    return keys


def _contradiction(page: ListedPage) -> tuple[str, str, str] | None:
    """Find a code with two URLs. Return it with the key in the page and that in the sitemap."""
    in_page = _keys_by_code(_html_alternates(page))
    in_sitemap = _keys_by_code((x.code, x.key.partition("#")[0]) for x in page.alternates)
    for code, keys in in_sitemap.items():
        if code in in_page and keys.isdisjoint(in_page[code]):
            return code, min(in_page[code]), min(keys)
    return None


def _two_sources(page: ListedPage) -> Problems:
    if page.alternates and _html_alternates(page) and not _contradiction(page):
        yield Problem(_two_sources_summary(page, 1), at=page.entry)


def _two_sources_summary(_first: ListedPage, count: int) -> str:
    if count == 1:
        return say("The page's HTML lists language versions too")
    return say(
        "The HTML of {count:,} of this file's pages lists language versions too", count=count
    )


TWO_SOURCES = Rule(
    "hreflang-two-sources",
    WARNING,
    "Language versions are given both in the sitemap and in the page",
    "They do not contradict each other today, though either may have more. But two sources drift "
    "apart. Reported once a file, with the count.",
    GOOGLE_HREFLANG,
    bad=built(_ALTERNATE, _example("/tea/", "uz /tea/")),
    good=built(_ALTERNATE),
    help="Keep those in the HTML: Yandex reads only them.",
    check=EachPage(_two_sources, summary=_two_sources_summary),
)


def _sources_differ(page: ListedPage) -> Problems:
    if page.alternates and (contradiction := _contradiction(page)):
        code, in_page, in_sitemap = contradiction
        message = say(
            'For hreflang="{code}" the page names {in_page}, but the sitemap names {in_sitemap}',
            code=code[:40],
            in_page=url.from_key(in_page),
            in_sitemap=url.from_key(in_sitemap),
        )
        yield Problem(message, at=page.entry)


SOURCES_DIFFER = Rule(
    "hreflang-sources-differ",
    ERROR,
    "The sitemap and the page give two different URLs for one code",
    "Crawlers read both, and get conflicting answers. A code that only one of the two has is no "
    "contradiction.",
    GOOGLE_HREFLANG,
    bad=built(
        _ALTERNATE + '<link rel="alternate" hreflang="kk" href="https://example.kz/tea/">',
        _example("/tea/", "uz /tea/", "kk /tea/"),
    ),
    good=built(_ALTERNATE),
    check=EachPage(_sources_differ),
)


def _html_links(page: ListedPage) -> Problems:
    links = [(each.code, each.href) for each in page.html.alternates]
    if not links or not page.html.is_indexable(page.key):
        return
    for code in dict.fromkeys(code for code, _ in links):
        if problem := _wrong_code(code):
            message = say(
                'The page\'s HTML has hreflang="{code}", which is not a language code',
                code=code[:40],
            )
            yield Problem(message, suggest=problem.repair or problem.suggest, at=page.entry)
    for code in dict.fromkeys(code for _, code in _second_urls(links)):
        message = say('The page\'s HTML gives two URLs for hreflang="{code}"', code=code)
        yield Problem(message, at=page.entry)
    if page.key not in {url.page_key(href) for _, href in links}:
        message = say("The page's HTML has language versions, and is not among them")
        yield Problem(message, at=page.entry)


def _html_targets(entry: LinkedEntry) -> SiteProblems:
    for alternate in _one_way(entry):
        address = url.from_key(alternate.key)
        sentence = later("The page's HTML links to the version {address}, which does not link back")
        yield Problem(say(sentence, address=address))
    unlisted, most = _not_listed(entry), limits.UNLISTED_VERSIONS
    if len(unlisted) > most:
        sentence = later(
            "A page's unlisted language versions past the first {most} were not checked."
        )
        yield NotChecked(say(sentence, most=most))
    for alternate in unlisted[:most]:
        if problem := _problem_of_target(alternate, entry):
            yield problem
        else:
            yield from _unanswered(alternate, entry)


IN_HTML = Rule(
    "page-hreflang",
    WARNING,
    "The language versions in a listed page's HTML break one of the rules on hreflang",
    "With `check-pages` or `--online`: a code is wrong or has two URLs, the page does not list "
    "itself, a listed version does not link back, or another is missing, `noindex` or a redirect.",
    GOOGLE_HREFLANG,
    bad=built(_ALTERNATE.replace('"uz"', '"kz"')),
    good=built(_ALTERNATE.replace('"uz"', '"kk"')),
    check=[
        EachPage(_html_links),
        EachLinkedEntry(_html_targets, in_html=True, needs=Need.ANSWERS | Need.SIBLINGS),
    ],
)
