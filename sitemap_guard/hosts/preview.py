"""A preview's pages, with the `X-Robots-Tag` that production would send."""

from .. import url
from ..pages.page import Page
from .built import BuiltSite
from .live import LiveSite
from .response import Response


class Preview:
    """Most previews send `noindex` with every page, which says nothing about production.

    So the preview's own header is set aside, and the one in the host's files takes its place.
    """

    def __init__(self, live: LiveSite, mirror: str, host_rules: BuiltSite | None) -> None:
        self.live, self._mirror, self._host_rules = live, mirror, host_rules
        self.has_page_without_noindex = False

    def get(self, address: str) -> Response | None:
        response = self.live.get(address)
        is_ours = url.is_variant(url.sound_origin(url.origin_of(address)), self._mirror)
        if not (is_ours and response and response.page and response.status == 200):
            return response
        page = response.page
        if page.noindex is None:
            self.has_page_without_noindex |= not page.is_headers_only
        predicted = self._host_rules.header_rules_for(address) if self._host_rules else Response()
        sent = predicted.page or Page()
        page = page._replace(has_nofollow_header=sent.has_nofollow_header)
        in_production = page._replace(barred_by_headers=sent.barred_by_headers)
        if page.barred_by_tags:
            return response._replace(page=in_production)
        if sent.noindex:
            page = in_production._replace(noindex=sent.noindex)
            return response._replace(page=page, hosts=predicted.hosts, cause=predicted.cause)
        page = page._replace(noindex=None, preview_noindex=page.noindex)
        return response._replace(page=page, passed_over_noindex=predicted.passed_over_noindex)
