"""The rules on an index's children, and on a file's packed twin."""

import os

from ..checking.rules.rule import ERROR, GOOGLE, PROTOCOL, WARNING, Example, Rule
from ..reading.source import same_as_gz
from .inputs import on_disk
from .model import ELSEWHERE, MISSING, Child, Record, Site, Sitemap
from .pages import PAGE_MISSING
from .survey import Survey

_TEA = "https://example.uz/tea/"
_LARGE_SITEMAPS = f"{GOOGLE}/crawling-indexing/sitemaps/large-sitemaps"
_SOUND = Example("[index] https://example.uz/pages.xml", (("pages.xml", _TEA),))

NESTED = Rule(
    "index-nested",
    ERROR,
    "An index lists another index, or itself",
    "Crawlers follow one level only. List the inner index's sitemaps directly.",
    _LARGE_SITEMAPS,
    bad=Example(
        "[index] https://example.uz/inner.xml", (("inner.xml", _SOUND.sitemap), *_SOUND.files)
    ),
    good=_SOUND,
)
CHILD_MISSING = Rule(
    "index-child-missing",
    WARNING,
    "A sitemap that an index lists is not on disk",
    "It was deleted or renamed, unless the server makes it. With `check-pages` this is "
    "`page-missing`.",
    _LARGE_SITEMAPS,
    bad=_SOUND._replace(sitemap=_SOUND.sitemap + "\nhttps://example.uz/posts.xml"),
    good=_SOUND,
)
UNREACHABLE = Rule(
    "sitemap-unreachable",
    ERROR,
    "A sitemap's URL does not answer 200",
    "Crawlers get none of its URLs. Up to five redirects on the same site are followed.",
    _LARGE_SITEMAPS,
    bad=Example(_TEA, options="[server]/gone.xml"),
    good=Example("[server]/tea/", options="[server]/sitemap.xml"),
)
GZIP_TWIN = Rule(
    "gzip-twin",
    WARNING,
    "`x.xml.gz` differs from the `x.xml` beside it",
    "One of the two is stale, and a server may send either.",
    PROTOCOL,
    bad=Example(_TEA, (("sitemap.xml.gz", "[packed] https://example.uz/old/"),)),
    good=Example(_TEA, (("sitemap.xml.gz", f"[packed] {_TEA}"),)),
)


def check_children(site: Site, record: Record) -> None:
    for index in site.members:
        for child in index.children:
            _check_child(index, child, record)


def _check_child(index: Sitemap, child: Child, record: Record) -> None:
    inner = child.sitemap
    if inner and inner.is_index and (index.reported or inner.reported):
        verdict = NESTED.says(
            "The index lists itself"
            if inner is index
            else "This is an index too; list its sitemaps instead"
        )
    elif inner or not (index.reported or (index.may_have_lost_child and child.trouble)):
        return
    elif child.trouble == MISSING:
        rule = (
            PAGE_MISSING
            if index.settings.site_root and index.settings.check_pages
            else CHILD_MISSING
        )
        verdict = rule.says("There is no file for this sitemap")
    elif child.trouble not in (None, ELSEWHERE):
        verdict = UNREACHABLE.says(f"Sitemap {child.trouble}")
    else:
        how = "--online" if index.settings.site_root else "set site-root, or --online"
        why = f"are not here ({how})" if child.trouble else "are excluded"
        record.skip(f"sitemaps that {index.source.name} lists but that {why}")
        return
    record.collector(index).add(verdict.at(child.ordinal, child.url), url_at=lambda _: child.url)


def check_arguments(survey: Survey, record: Record) -> None:
    for sitemap, fetched in survey.unreachable:
        record.add(sitemap, UNREACHABLE.says(f"Sitemap {fetched.trouble}").on_file())


def check_twins(survey: Survey, record: Record) -> None:
    by_path = {sitemap.source.path: sitemap for sitemap in survey.sitemaps()}
    checked = [each for each in by_path.values() if each.reported and not each.source.spooled]
    for plain, sitemap in {each.source.path.removesuffix(".gz"): each for each in checked}.items():
        path = plain + ".gz"
        if not (os.path.isfile(path) and os.path.isfile(plain)) or survey.is_excluded(path):
            continue
        packed = by_path.get(path) or Sitemap(on_disk(path), sitemap.settings)
        is_broken = packed.reported and not (packed.outcome and packed.outcome.whole)
        if not is_broken and not same_as_gz(plain):
            message = f"Its content differs from {os.path.basename(plain)}: one of the two is stale"
            record.add(packed, GZIP_TWIN.says(message).on_file())
