"""The rules on what a sitemap may list, given where it is served."""

from .. import url
from ..checking.rules.origins import MIRROR
from ..checking.rules.rule import ERROR, PROTOCOL, WARNING, Example, Rule
from .model import Record, Sitemap

ROOTED = f"{MIRROR}\nsite-root: ."
_INDEX = "[index] https://example.uz/en/sitemap.xml"

OUT_OF_SCOPE = Rule(
    "url-out-of-scope",
    ERROR,
    "A URL is outside the sitemap's own folder, or outside the mirror's base path",
    "A sitemap at `/catalog/sitemap.xml` may list only URLs under `/catalog/`. A file's own URL is "
    "known from `site-root` with `primary-mirror`, from its index, or because it was fetched.",
    PROTOCOL,
    bad=Example("", (("catalog/sitemap.xml", "https://example.uz/blog/"),), ROOTED),
    good=Example("", (("catalog/sitemap.xml", "https://example.uz/catalog/tea/"),), ROOTED),
    help="Move the sitemap to the top of the site, or correct the base path in the site's URL.",
)
OUTSIDE_FOLDER = Rule(
    "url-outside-folder",
    WARNING,
    "A URL is outside the folder of a sitemap that robots.txt or an index names",
    "Google can accept that, but Yandex may not.",
    PROTOCOL,
    bad=Example(_INDEX, (("en/sitemap.xml", "https://example.uz/about/"),)),
    good=Example(_INDEX, (("en/sitemap.xml", "https://example.uz/en/about/"),)),
)


def check(sitemap: Sitemap, record: Record) -> None:
    base = sitemap.settings.primary_mirror
    folder = url.folder_of(sitemap.address) if sitemap.address else None
    limits = []
    if base:
        limits.append(
            (base, OUT_OF_SCOPE.says(f"URL is outside the site, which is at {url.from_key(base)}"))
        )
    if folder and folder != base:
        rule = OUTSIDE_FOLDER if sitemap.in_robots or sitemap.parent else OUT_OF_SCOPE
        limits.append(
            (folder, rule.says(f"URL is outside the sitemap's own folder, {url.from_key(folder)}"))
        )
    limits = [(prefix, verdict) for prefix, verdict in limits if url.path_of(prefix) != "/"]
    for rows in sitemap.listings() if limits else ():
        passed = [False] * len(rows.keys)
        for prefix, verdict in limits:
            home = url.origin_of(prefix) + "/"
            outside = [
                not (done or key.startswith(prefix) or _is_folder_itself(key, prefix))
                and key.startswith(home)
                for key, done in zip(rows.keys, passed, strict=True)
            ]
            record.add(sitemap, verdict.on(rows.column().select(outside)), rows)
            passed = outside


def _is_folder_itself(key: str, folder: str) -> bool:
    return url.bare(key) + "/" == folder
