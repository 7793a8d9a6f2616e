"""Find the folder of pages and the robots.txt that are served with each sitemap."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from .. import url
from ..errors import CheckError, reason
from ..model.response import Response
from ..model.settings import Settings
from ..model.site import Deployment, Mount, Project, RobotsFile
from ..model.sitemap import Sitemap
from ..paths import names_in
from ..reading.folder import Folder
from ..reading.source import Source, on_disk
from ..reading.text import Text
from .mounts import base_of_pages, first_origin

if TYPE_CHECKING:
    from ..hosts.live import Web


def load_deployments(project: Project, web: "Web | None") -> Iterator[Deployment]:
    """The files must have been read, since their URLs may tell the mirror."""
    groups: dict[tuple[str | None, str | None], list[Sitemap]] = {}
    for sitemap in project.reported():
        if sitemap.contents:
            root, mirror = sitemap.settings.site_root, sitemap.settings.primary_mirror
            groups.setdefault((root, mirror or root or sitemap.mirror), []).append(sitemap)
    for (root, _), sitemaps in groups.items():
        mount, not_checked = _mount(sitemaps), list[str]()
        robots = _robots(sitemaps[0], mount, web, not_checked)
        if robots and root:
            mirrors = {each[0].mirror for (other, _), each in groups.items() if other == root}
            others = frozenset(each for each in mirrors if each and each != sitemaps[0].mirror)
            robots = robots._replace(other_mirrors=others)
        if robots and web:
            robots = robots._replace(unreachable=_unreachable(robots, mount, web))
        built = None
        if mount and any(each.settings.check_pages for each in sitemaps):
            from ..hosts.built import BuiltSite

            built = BuiltSite(mount)
        yield Deployment(sitemaps, mount, robots, built, not_checked)


def _mount(sitemaps: list[Sitemap]) -> Mount | None:
    """`site-root` and its URL. With no `primary-mirror`, that is the base which fits the pages."""
    settings, origin = sitemaps[0].settings, first_origin(sitemaps)
    if not (settings.site_root and origin):
        return None
    folder = Folder(settings.site_root)
    base = settings.primary_mirror or base_of_pages(sitemaps, origin, folder) or origin + "/"
    return Mount(base, folder)


def _robots(
    sitemap: Sitemap, mount: Mount | None, web: "Web | None", not_checked: list[str]
) -> RobotsFile | None:
    """The live one, or else the one in `site-root`. Crawlers look only at the top of an origin."""
    settings = sitemap.settings
    base = settings.primary_mirror or (mount.base if mount else f"{sitemap.mirror}/")
    origin = url.origin_of(base)
    if url.path_of(base) != "/":
        if mount or web:
            not_checked.append("robots.txt (the site has a base path, so the file is not its own)")
        return None
    if web and not web.preview:
        source, failure = web.robots(origin, settings, origin)
        if failure is None:
            if robots := _read(source, settings, origin):
                return robots
        elif failure.status == 0 or failure.status >= 500:
            from ..reading.robots import Robots

            return RobotsFile(source, settings, origin, Robots(""), failure=failure)
        elif failure.status not in (404, 410):
            not_checked.append(f"the live robots.txt (it {failure.trouble})")
    if mount and (path := mount.folder.file("robots.txt")):
        if robots := _read(on_disk(path), settings, origin):
            return robots
        not_checked.append("robots.txt (it is an HTML page, which counts as none)")
    elif web and web.preview:
        not_checked.append("robots.txt (a preview's own is passed over)")
    elif mount and not web:
        odd = [name for name in names_in(mount.folder.path) if name.lower() == "robots.txt"]
        if odd:
            not_checked.append(f"robots.txt (crawlers will not find {odd[0]}: rename it)")
        else:
            not_checked.append("robots.txt (site-root has none)")
    return None


def _read(source: Source, settings: Settings, origin: str) -> RobotsFile | None:
    """None if an HTML page stands in its place."""
    from ..reading.robots import Robots, is_html_page, read_robots

    try:
        text = read_robots(Text(source))
    except OSError as error:
        raise CheckError(f"cannot read {source.name}: {reason(error)}") from error
    if is_html_page(text):
        return None
    content = Robots(text)
    named = frozenset(url.comparable(line.value).removesuffix(".gz") for line in content.sitemaps)
    return RobotsFile(source, settings, origin, content, named)


def _unreachable(robots: RobotsFile, mount: Mount | None, web: "Web") -> dict[str, Response]:
    """Of the sitemaps that it names on its own origin, those that are neither on disk nor live."""
    failures = {}
    for line in robots.content.sitemaps:
        key = url.key(line.value) or ""
        if url.origin_of(key) != robots.origin or (mount and mount.file(key)):
            continue
        if failure := web.fetch(line.value, robots.settings, robots.origin).failure:
            failures[line.value] = failure
    return failures
