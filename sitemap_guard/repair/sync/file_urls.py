"""Find the public URL for an image, a video or an index's child whose URL is relative or local."""

from ... import url
from ...engine.findings import StoredFinding
from ...pages.page import join
from ...rules.url_origins import LOCAL_HOST, NOT_ABSOLUTE
from ...rules.url_spelling import MIRROR_MISMATCH
from ...sites.site import Deployment
from ...sites.sitemap import Sitemap


def lacks_mirror(finding: StoredFinding) -> bool:
    """Whether its URL is relative or local, or has a wrong host that the mirror can replace."""
    has_wrong_host = finding.rule == MIRROR_MISMATCH.id and finding.suggestion
    return bool(has_wrong_host) or finding.rule in (NOT_ABSOLUTE.id, LOCAL_HOST.id)


def url_of_file(finding: StoredFinding, sitemap: Sitemap, deployment: Deployment) -> str:
    """Give the public URL of the file that the finding's path names, or "" if that is in doubt.

    The path may start at the entry's page, or at the index itself, or at the top of the site.
    Exactly one file must be found in these ways.
    """
    root, built = deployment.web_root, deployment.built
    if not (root and sitemap.settings.primary_mirror and lacks_mirror(finding)):
        return ""
    path = url.split(finding.found)[1]
    here = (sitemap.key or "") if sitemap.is_index else url.key(finding.url)
    here = url.from_key(here or root.base)
    from_here, from_top = join(here, path), join(url.from_key(root.base), path.removeprefix("/"))
    keys = {url.comparable(from_here), url.comparable(from_top)}
    files = [(url.from_key(key), file) for key in keys if (file := root.file(key))]
    if len(files) != 1 or "?" in path:
        return ""
    [(address, file)] = files
    response = built and built.get(address)
    return "" if response and response.is_other_than(file) else address
