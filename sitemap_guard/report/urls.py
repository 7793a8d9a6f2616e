"""The `urls` format: each listed URL once, one a line, for other tools and for `--compare`."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from ..history.url_set import UrlSet, in_partitions
from ..results import Report
from ..sites.site import Project, Site

# These would end a line, steer a terminal, or start a command for GitHub's runner.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]|(?<=##)\[")


def distinct_urls(project: Project) -> UrlSet:
    """Give the valid URLs of the sitemaps that the run reports on, in their order."""
    urls = UrlSet(Site(project.reported()).distinct_urlsets(), project.scratch)
    for held in in_partitions([urls], project.scratch):
        urls.take(held[urls], others=())
    return urls


def render(report: Report) -> Iterator[str]:
    for address in report.listed_urls:
        is_safe = address.isprintable() and "#" not in address  # This test is for speed alone.
        yield address if is_safe else _UNSAFE.sub(lambda sign: quote(sign[0]), address)
