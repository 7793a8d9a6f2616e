"""Open the listed pages: in the built folder, and on the web."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from .. import limits, url
from ..checking.examiner import Progress
from ..checking.rules.listing import Listing
from ..checking.rules.rule import Fault
from ..errors import CheckError, reason
from ..paths import relative
from ..reading.page import Page, read_page
from .inputs import on_disk
from .model import Mount, Record, Sitemap
from .pages import (
    ONLINE_RULES,
    PAGE_MISSING,
    PAGE_REDIRECT,
    PAGE_STATUS,
    PAGE_UNLISTED,
    indexing_faults,
    page_faults,
    redirect_fault,
)

if TYPE_CHECKING:
    from .web import Web

_HTML = (".html", ".htm", ".xhtml", ".shtml")


class _Visit(NamedTuple):
    sitemap: Sitemap
    rows: Listing
    row: int
    mount: Mount | None
    online: bool = False


def visit(
    files: list[tuple[Sitemap, Mount | None]],
    web: "Web | None",
    most: int | None,
    record: Record,
    progress: Progress,
) -> None:
    """A file comes with a mount if its pages are to be opened on disk."""
    total = sum(sitemap.listed for sitemap, _ in files)
    results: Iterator[tuple[_Visit, list[Fault]]] = (_faults(each, None) for each in _visits(files))
    if web:
        reachable = sum(map(_is_reachable, _visits(files)))
        size = min(most or reachable, reachable)
        if size < reachable:
            left = f"{reachable - size:,} of {reachable:,} pages online"
            record.skip(f"{left}; {size:,} were requested (--max-pages)")
        total = total if any(mount for _, mount in files) else size
        sample = _sampled(_visits(files), size, reachable)
        results = web.client.each(lambda each: _faults(each, web), sample)
    for done, (each, faults) in enumerate(results, 1):
        progress(f"Checking pages: {done:,} of {total:,}")
        for fault in faults:
            record.add(each.sitemap, fault, each.rows)


def _visits(files: list[tuple[Sitemap, Mount | None]]) -> Iterator[_Visit]:
    """One for each URL of a file. For flat memory, only as many are remembered as a file may hold.

    `rows.repeats` will not do: it has "/a" after "/a/", which may be another page.
    """
    for sitemap, mount in files:
        seen: set[int] = set()
        for rows in sitemap.listings():
            for row, digest in enumerate(map(hash, rows.keys)):
                if digest not in seen:
                    yield _Visit(sitemap, rows, row, mount)
                    if len(seen) < limits.SITEMAP_ENTRIES:
                        seen.add(digest)


def _is_reachable(each: _Visit) -> bool:
    """Whether it is on the site's own hosts, and not one of which nothing would be reported."""
    settings, address = each.sitemap.settings, each.rows.urls[each.row]
    is_ours = settings.owns(url.origin_of(each.rows.keys[each.row]), each.sitemap.mirror)
    return is_ours and not all(settings.ignore.match(rule.id, address) for rule in ONLINE_RULES)


def _sampled(visits: Iterator[_Visit], size: int, total: int) -> Iterator[_Visit]:
    """Mark `size` of the `total` reachable visits, evenly spread."""
    number = 0
    for each in visits:
        chosen = False
        if _is_reachable(each):
            chosen = number * size % total < size
            number += 1
        if chosen or each.mount:
            yield each._replace(online=chosen)


def _faults(each: _Visit, web: "Web | None") -> tuple[_Visit, list[Fault]]:
    """Where the disk and the web show the same fault, it is reported once."""
    faults = _on_disk(each, each.mount) if each.mount else []
    if web and each.online:
        known = {PAGE_STATUS if x.verdict.rule is PAGE_MISSING else x.verdict.rule for x in faults}
        faults += [fault for fault in _on_web(each, web) if fault.verdict.rule not in known]
    return each, faults


def _on_disk(each: _Visit, mount: Mount) -> list[Fault]:
    rows, row = each.rows, each.row
    path = mount.path_of(rows.keys[row])
    if path is None:
        return []  # on another origin, or out of scope
    file = mount.folder.page(path)
    if file is None:
        message = f"There is no file for this URL in {relative(mount.folder.path)}"
        return [PAGE_MISSING.says(message).at(rows.places[row], rows.urls[row])]
    return page_faults(_read(file), rows, row)


def _read(file: str) -> Page:
    if not file.lower().endswith(_HTML) and "." in os.path.basename(file):
        return Page()
    try:
        with open(file, "rb") as stream:
            size = os.fstat(stream.fileno()).st_size  # reading allocates all that is asked for
            return read_page(stream.read(min(size, limits.PAGE_BYTES)))
    except OSError as error:
        raise CheckError(f"cannot read {relative(file)}: {reason(error)}") from error


def _on_web(each: _Visit, web: "Web") -> list[Fault]:
    place, address = each.rows.places[each.row], each.rows.urls[each.row]
    route = web.route(each.sitemap.settings, each.sitemap.mirror)
    public = route.back if route else str
    answer = web.page(address, route)
    if answer.content:
        return page_faults(answer.content, each.rows, each.row, public)
    if answer.location:
        return [redirect_fault(public(answer.location), place, address)]
    if 300 <= answer.status < 400:
        return [PAGE_REDIRECT.says(f"Page {answer.trouble}, with no target").at(place, address)]
    return [PAGE_STATUS.says(f"Page {answer.trouble}").at(place, address)]


def find_unlisted(files: list[Sitemap], mount: Mount, record: Record) -> None:
    """`files` are all the sitemaps under the mount."""
    paths = (mount.path_of(key) for each in files for rows in each.listings() for key in rows.keys)
    listed = {hash(mount.folder.page(path)) for path in paths if path is not None}
    for folder, inner, names in os.walk(mount.folder.path):
        inner[:] = [name for name in inner if not name.startswith(".") and name != "node_modules"]
        for file in (os.path.join(folder, name) for name in names if name.endswith(_HTML)):
            key = mount.key_of(file)
            if (
                hash(file) in listed
                or not mount.file(key)
                or key.endswith(("/404.html", "/404/index.html"))
            ):
                continue
            short = (
                key.removesuffix("index.html")
                if key.endswith("/index.html")
                else key.removesuffix(".html")
            )
            spellings = [
                url.from_key(each)
                for each in (short if short.endswith("/") else key, short.rstrip("/"), key)
            ]
            page = _read(file)
            if address := next(
                (each for each in spellings if not any(indexing_faults(page, 0, each))), None
            ):
                fault = PAGE_UNLISTED.says("This page is in no sitemap").at_offset(0, address)
                record.collector(Sitemap(on_disk(file), files[0].settings)).add(
                    fault, url_at=lambda _: address
                )
