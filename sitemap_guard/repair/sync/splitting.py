"""Split a sitemap that is over the protocol's limits into files that an index lists."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count, groupby
from operator import itemgetter

from ... import limits, url
from ...engine.findings import total
from ...paths import as_text
from ...rules.file_and_xml import TOO_LARGE
from ...rules.structure import TOO_MANY_ENTRIES
from ...sentences import later
from ...sites.site import Deployment
from ...sites.sitemap import UNREAD, Sitemap
from ...xml.document import open_document
from ...xml.schema import NAMESPACES
from ...xml.source import digest_of, on_disk
from ..drafts import Draft, Drafter
from ..entry_text import EntryText
from ..plans import Plan
from ..refusals import other_name
from ..splicing import escaped
from .verdicts import bans

LIMIT_RULES = (TOO_MANY_ENTRIES.id, TOO_LARGE.id)

_IS_INDEX = later("An index is not split, since one index may not list another.")
_IS_TEXT = later("A text sitemap cannot become an index. List it in an index, and it is split.")
_NO_URL = later("Its own URL is not known. Set site-root and primary-mirror.")
_NOT_SERVED = later("robots.txt or the host's rules would keep crawlers from its parts.")
_INDEX_STAYS = later("The index that would list its parts cannot be written.")


def why_not_split(sitemap: Sitemap, deployment: Deployment, can_write_index: bool) -> str:
    if not sitemap.lists_pages:
        return _IS_INDEX
    if sitemap.parent and not can_write_index:
        return _INDEX_STAYS
    if not sitemap.parent and sitemap.contents.kind == "text":
        return _IS_TEXT
    if not (key := deployment.key_of(sitemap)):
        return _NO_URL
    address = url.from_key(_key_beside(key, _numbered(sitemap.source.path, 2)))
    response = deployment.built and deployment.built.get(address)
    return _NOT_SERVED if any(bans(deployment, address)) or (response and response.location) else ""


def split(sitemap: Sitemap, key: str, drafter: Drafter) -> list[Draft]:
    """Draft the parts of a file. A child of an index is its own first part."""
    names, drafts = (_numbered(sitemap.source.path, x) for x in count(1 + bool(sitemap.parent))), []
    for number, chunks in groupby(_parts(sitemap), key=itemgetter(0)):
        path = drafter.store(map(itemgetter(1), chunks), sitemap.source)
        part = sitemap._replace(contents=UNREAD)
        if number or not sitemap.parent:
            target = next(filter(partial(_is_free, draft=path), names))
            own_key, parent = _key_beside(key, target), sitemap.parent or sitemap.name
            mirror = sitemap.mirror or url.origin_of(key)
            part = part._replace(source=on_disk(target), key=own_key, mirror=mirror, parent=parent)
        drafts.append(Draft(part.name, Plan(part, drafter.scratch, ()), path, is_rewritten=True))
    drafts = drafter.read(drafts)
    results = [each.result for each in drafts if each.result]
    found = total(each.findings.counts for each in results if each.findings)
    has_all = sum(x.contents.entries for x in results if x.contents.is_whole) == sitemap.entries
    if not has_all or any(found[rule] for rule in LIMIT_RULES):
        raise OSError("its parts would not be sound sitemaps with the same entries")
    return drafts


def new_index(sitemap: Sitemap, parts: Sequence[Draft], drafter: Drafter) -> Draft:
    """Draft the index that takes the place of a file that was split."""
    addresses = (escaped(url.from_key(each.plan.sitemap.key or "")) for each in parts)
    entries = (f"<sitemap><loc>{address}</loc></sitemap>" for address in addresses)
    path = drafter.store(whole_file("sitemapindex", entries), sitemap.source)
    draft = Draft(sitemap.name, Plan(sitemap, drafter.scratch, ()), path, is_rewritten=True)
    return drafter.read([draft])[0]


def longer_index(index: Sitemap, parts: Iterable[Draft], drafter: Drafter) -> Plan:
    """Plan to list the parts. An earlier run that was killed may have listed some."""
    listed = {key for listing in index.listings() for key in listing.keys}
    style, entries = EntryText(open_document(index.source)).style(), []
    for part in parts:
        if (key := part.plan.sitemap.key) and key not in listed and part.result:
            entries.append(style.entry(url.from_key(key), part.result.contents.newest_lastmod))
    edits = [(style.offset, "", "".join(entries))]
    return Plan(index, drafter.scratch, (), entry_edits=edits, growth=len(entries))


def whole_file(root: str, entries: Iterable[str]) -> Iterator[bytes]:
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="{NAMESPACES[""]}">\n'.encode()
    yield from (f"  {entry}\n".encode() for entry in entries)
    yield f"</{root}>\n".encode()


def _parts(sitemap: Sitemap) -> Iterator[tuple[int, bytes]]:
    """Yield the bytes of each part with its number. All have the text before the first entry."""
    document = open_document(sitemap.source)
    text, codec = EntryText(document), document.text.codec
    head, closing = document.text.mark, text.closing.encode(codec)
    number, entries, size = 0, 0, len(head)
    yield number, head
    for is_entry, written in text.entries():
        data = written.encode(codec)
        is_full = entries == limits.SITEMAP_ENTRIES
        is_full = is_full or size + len(data) + len(closing) > limits.SITEMAP_BYTES
        if is_entry and entries and is_full:
            yield number, closing
            number, entries, size = number + 1, 0, len(head)
            yield number, head
        elif not (is_entry or entries):
            head += data
        entries, size = entries + is_entry, size + len(data)
        yield number, data


def _numbered(path: str, number: int) -> str:
    """Make `x-2.xml.gz` of `x.xml.gz`."""
    plain = path.removesuffix(".gz")
    stem, extension = os.path.splitext(plain)
    return f"{stem}-{number}{extension}{path[len(plain) :]}"


def _key_beside(key: str, path: str) -> str:
    name = as_text(os.path.basename(path))
    return url.folder_of(key) + name.replace("%", "%25").replace("?", "%3F").replace("#", "%23")


def _is_free(path: str, draft: str) -> bool:
    """A file with the draft's very bytes is from an earlier run that was killed."""
    if os.path.isfile(path) and not os.path.islink(path):
        return digest_of(path) == digest_of(draft)
    return not (os.path.lexists(path) or os.path.lexists(other_name(path)))
