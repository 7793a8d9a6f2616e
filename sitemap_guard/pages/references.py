"""Make the URLs in a page absolute, as a browser would."""

from collections.abc import Callable
from urllib.parse import urljoin

from .. import url
from .page import Page

_LONGEST_BASE = 2048  # no sitemap may list a longer URL, and each link repeats the base


def resolved(page: Page, address: str, public: Callable[[str], str] = str) -> Page:
    """`public` turns a URL on a preview server into the public one."""
    base = join(address, page.base[:_LONGEST_BASE]) if page.base else address

    def absolute(href: str, line: int | None) -> str:
        return public(join(address if line is None else base, href))  # <base> is not for headers

    redirect = page.redirect
    return page._replace(
        redirect=redirect and redirect._replace(href=absolute(redirect.href, redirect.line)),
        canonicals=tuple(x._replace(href=absolute(x.href, x.line)) for x in page.canonicals),
        alternates=tuple(x._replace(href=absolute(x.href, x.line)) for x in page.alternates),
    )


def join(base: str, reference: str) -> str:
    if url.is_url(reference):
        if "/." not in reference:
            return reference
        base, reference = url.split(reference)  # so that its dot segments are resolved
    try:
        return urljoin(base, reference)
    except ValueError:
        return reference
