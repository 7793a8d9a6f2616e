"""The rules on how many entries a file has, and on what stands in and between them."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ... import limits
from ...reading.pieces import WHITE_SPACE
from .batch import Batch, shifted
from .context import File
from .layout import LOC_MISSING
from .origins import SITE_URL_HELP
from .rule import ERROR, PROTOCOL, Column, Fault, Rule
from .schema import NAMESPACES

_TEA = "https://example.uz/tea/"

NO_ENTRIES = Rule(
    "no-entries",
    ERROR,
    "The sitemap has no entries",
    "The schema demands at least one, and Search Console reports an empty sitemap. A news sitemap "
    'may be empty: one that declares the news namespace and has "news" in its name.',
    PROTOCOL,
    bad=f'<urlset xmlns="{NAMESPACES[""]}"></urlset>',
    good=_TEA,
    help="Some generators list nothing until they know the site's URL. " + SITE_URL_HELP,
)
TOO_MANY_ENTRIES = Rule(
    "too-many-entries",
    ERROR,
    "The sitemap has over 50,000 entries",
    "Split it into several files and list those in an index.",
    PROTOCOL,
    bad=f"[50,001 times] {_TEA}[n]/",
    good=f"[50,000 times] {_TEA}[n]/",
)
STRAY_TEXT = Rule(
    "element-stray-text",
    ERROR,
    "Text stands directly inside the root or an entry",
    "They hold only elements. The text is a value without its tag, or a script's stray output.",
    PROTOCOL,
    bad=f"<url><loc>{_TEA}</loc>Array</url>",
    good=f"<url><loc>{_TEA}</loc></url>",
)
_STRAY = STRAY_TEXT.says("Text stands directly in this element, which may hold only other elements")


def check(batch: Batch) -> Iterator[Fault]:
    for layout, starts in batch.layouts:
        for offset, verdict in layout.verdicts:
            yield verdict.on(Column(shifted(starts, offset), [""] * len(starts)))
        if layout.verdicts:
            batch.file.tally["odd children"] += 1
    locs = batch.texts("loc")
    if "" in locs.values:
        entries = batch.entries_of(locs.where(lambda value: not value).places)
        yield LOC_MISSING.says("The entry's <loc> is empty").on(
            Column(entries, [""] * len(entries))
        )
    if batch.first_surplus is not None:
        batch.file.tally.setdefault("first surplus", batch.run.first + batch.first_surplus)
    yield from _stray_text(batch)


def _stray_text(batch: Batch) -> Iterator[Fault]:
    entries = batch.elements(batch.entries)
    texts = {element.tail for element in batch.run.elements}
    texts.update([entry.text for entry in entries], [batch.run.root.text])
    if not any(text and text.strip(WHITE_SPACE) for text in texts):
        return
    if (text := _own_text(batch.run.root)) and batch.file.once("text in root"):
        yield _STRAY.at(batch.root, text)
    yield _STRAY.on(Column(batch.entries, [_own_text(entry) for entry in entries]).where(bool))


def _own_text(element: Element) -> str:
    return "".join(filter(None, [element.text, *(child.tail for child in element)])).strip(
        WHITE_SPACE
    )


def finish(file: File) -> Iterator[Fault]:
    if file.entries > limits.SITEMAP_ENTRIES:
        count = f"{file.entries:,}" if file.whole else f"at least {file.entries:,}"
        message = f"File has {count} entries; split it into files of at most 50,000"
        yield TOO_MANY_ENTRIES.says(message).at(file.tally["first surplus"])
    quiet_news = "news" in file.name and "news" in file.declared
    if file.whole and not (file.entries or quiet_news or file.tally["odd children"]):
        yield NO_ENTRIES.says("The sitemap lists nothing").at(0)
