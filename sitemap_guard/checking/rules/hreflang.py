"""The rules on the language versions of one entry. `site/versions.py` compares entries."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ... import url
from . import iso
from .batch import Batch
from .extensions import GOOGLE_HREFLANG, HREFLANG_INVALID
from .respelling import respelled
from .rule import ERROR, WARNING, Column, Fault, Rule, Verdict, judge


def entry(path: str, *versions: str) -> str:
    """For examples: an entry whose versions are each written as a code, a space and a path."""
    links = [
        f'  <xhtml:link rel="alternate" hreflang="{code}" href="https://example.uz{target}"/>'
        for code, target in map(str.split, versions)
    ]
    return "\n".join([f"<url><loc>https://example.uz{path}</loc>", *links, "</url>\n"])


CODE = Rule(
    "hreflang-code",
    ERROR,
    "`hreflang` is not a language code",
    "The form is `x-default`, or an ISO 639-1 language, then optionally an ISO 15924 script and an "
    "ISO 3166-1 region, joined by hyphens. `--fix` repairs an underscore, and `UK` for `GB`.",
    GOOGLE_HREFLANG,
    bad=entry("/uz/", "uz_UZ /uz/"),
    good=entry("/uz/", "uz-UZ /uz/"),
    repairs=True,
)
UNSUPPORTED = Rule(
    "hreflang-unsupported",
    WARNING,
    "`hreflang` is a sound language tag that Google does not read",
    "Google reads neither three-letter languages nor regions such as `419`.",
    GOOGLE_HREFLANG,
    bad=entry("/es/", "es-419 /es/"),
    good=entry("/es/", "es /es/"),
)
CONFLICT = Rule(
    "hreflang-conflict",
    ERROR,
    "An entry gives two URLs for one code",
    "A crawler cannot tell which is the version for that language.",
    GOOGLE_HREFLANG,
    bad=entry("/ru/", "ru /ru/", "ru /uz/") + entry("/uz/", "ru /ru/", "uz /uz/"),
    good=entry("/ru/", "ru /ru/", "uz /uz/") + entry("/uz/", "ru /ru/", "uz /uz/"),
)
NO_SELF = Rule(
    "hreflang-no-self",
    ERROR,
    "An entry has language versions, and is not among them",
    "Each version must list itself as well as all the others.",
    GOOGLE_HREFLANG,
    bad=entry("/ru/", "uz /uz/") + entry("/uz/", "ru /ru/", "uz /uz/"),
    good=entry("/ru/", "ru /ru/", "uz /uz/") + entry("/uz/", "ru /ru/", "uz /uz/"),
)

# A country's code that is often taken for its language's.
_LANGUAGE_OF = {
    "ua": "uk", "kz": "kk", "by": "be", "tj": "tg", "tm": "tk", "ge": "ka", "jp": "ja",
    "cn": "zh", "cz": "cs", "dk": "da", "gr": "el", "vn": "vi", "us": "en-US", "gb": "en-GB",
}  # fmt: skip


def _is_code(code: str) -> bool:
    language, *rest = code.lower().split("-")
    if rest and rest[0] in iso.SCRIPTS:
        del rest[0]
    sound = language in iso.LANGUAGES and (not rest or (len(rest) == 1 and rest[0] in iso.REGIONS))
    return (sound and code.isascii()) or code.lower() == "x-default"


@lru_cache(maxsize=1024)
def tidy_code(code: str) -> str:
    """With hyphens for underscores, and GB for UK."""
    hyphenated = code.replace("_", "-")
    if hyphenated.lower().endswith("-uk"):
        return hyphenated[:-2] + ("gb" if hyphenated.endswith("uk") else "GB")
    return hyphenated


def _as_language(code: str) -> str:
    country, dash, rest = tidy_code(code).partition("-")
    return _LANGUAGE_OF.get(country.lower(), country) + dash + rest


@lru_cache(maxsize=1024)
def _diagnose(code: str) -> tuple[Verdict, ...]:
    if not code:
        return (HREFLANG_INVALID.says("<xhtml:link> has no hreflang"),)
    if _is_code(code):
        return ()
    if _is_code(tidy_code(code)):
        why = "joins its parts with hyphens" if "_" in code else "has GB for the United Kingdom"
        return (CODE.says(f"An hreflang code {why}", repair=tidy_code),)
    if _is_code(_as_language(code)):
        return (CODE.says("hreflang starts with a country, not a language", suggest=_as_language),)
    if _is_unsupported(code.lower()):
        return (UNSUPPORTED.says("Google reads only two-letter languages and regions in hreflang"),)
    return (CODE.says("hreflang must be x-default, or a code like uz, ru-UZ or uz-Cyrl-UZ"),)


def _is_unsupported(code: str) -> bool:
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


def check(batch: Batch) -> Iterator[Fault]:
    if "xhtml:link" not in batch.names:
        return
    codes, hrefs = batch.links
    relations = batch.attributes(codes.places, "rel")
    others = {value for value in set(relations.values) if "alternate" not in value.lower().split()}
    broken = relations.where(others.__contains__) if others else Column()
    yield HREFLANG_INVALID.says('<xhtml:link> needs rel="alternate"', suggest="alternate").on(
        broken
    )
    yield from judge(codes.without(broken), _diagnose)
    if "" in hrefs.values:
        empty = hrefs.select(
            code and not href for code, href in zip(codes.values, hrefs.values, strict=True)
        )
        yield HREFLANG_INVALID.says("<xhtml:link> has no href").on(empty.without(broken))
    yield from _conflicts(batch)
    yield from _missing_self(batch)


def _conflicts(batch: Batch) -> Iterator[Fault]:
    versions = batch.versions
    normal = {code: tidy_code(code).lower() for code in set(versions.codes)}
    slots = list(zip(versions.entries, map(normal.__getitem__, versions.codes), strict=True))
    if len(set(slots)) == len(slots):
        return
    first: dict[tuple[int, str], str] = {}
    for slot, key, (place, href) in zip(slots, versions.keys, versions.hrefs, strict=True):
        if first.setdefault(slot, key) != key:
            yield CONFLICT.says(
                f'hreflang="{slot[1][:40]}" already names another URL in this entry'
            ).at(place, href)


def _missing_self(batch: Batch) -> Iterator[Fault]:
    versions = batch.versions
    locs, keys = batch.locs.keyed
    own = dict(zip(batch.entries_of(locs.places), keys, strict=True))
    moved = {}
    for urls in batch.locs.movable:  # or else --fix would bring this error to light
        for place, (_, address) in zip(
            batch.entries_of(urls.cells.places), urls.cells, strict=True
        ):
            own[place] = url.comparable(address)
            moved[place] = url.key(respelled(address, batch.file, is_page=True))
    links = set(zip(versions.entries, versions.keys, strict=True))
    for place in sorted(own.keys() & set(versions.entries) - versions.doubtful):
        if (place, own[place]) not in links and (place, moved.get(place)) not in links:
            yield NO_SELF.says("The entry's own URL is not among its language versions").at(
                place, batch.url_at(place) or ""
            )
