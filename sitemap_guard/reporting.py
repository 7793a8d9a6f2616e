"""Give the listed findings their lines and columns, and put the report together."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from .catalog import RULES
from .checking.findings import FileFindings, by_path
from .checking.rules.context import level_of
from .checking.rules.rule import OFFSET
from .model.report import Count, File, Finding, Report, Skipped
from .paths import as_text
from .reading.document import open_document
from .reading.locator import Place, locate
from .reading.pieces import Lines, cut
from .reading.source import Source
from .reading.text import Text
from .site.survey import Survey
from .url import mask

_LONGEST_TEXT = 4096


def build_report(
    survey: Survey, found: Sequence[FileFindings], not_checked: Iterable[str], limit: int
) -> Report:
    """`limit` is the number of findings to list for each file and rule; 0 for all."""
    outcomes = {each.source.name: each for each in survey.reported() if each.outcome}
    files = [
        File(_shown(each.source), outcome.kind, outcome.entries, outcome.size)
        for _, each in sorted(outcomes.items())
        if (outcome := each.outcome)
    ]
    documents = {each.source.name for each in survey.sitemaps() if each.outcome}
    findings: list[Finding] = []
    counts = []
    for name, parts in sorted(by_path(found).items()):
        findings += _located(parts, name in documents, limit)
        repairable = sum((part.repairable for part in parts), Counter[str]())
        for rule, total in sorted(sum((part.counts for part in parts), Counter[str]()).items()):
            level = level_of(RULES[rule], parts[0].settings)
            counts.append(Count(_shown(parts[0].source), rule, level, total, repairable[rule]))
    skipped = [Skipped(as_text(name), why) for name, why in sorted(survey.skipped.items())]
    return Report(files, skipped, findings, counts, [mask(each) for each in not_checked])


def _shown(source: Source) -> str:
    return mask(source.name) if source.spooled else as_text(source.name)


def _located(parts: list[FileFindings], is_document: bool, limit: int) -> Iterator[Finding]:
    source, settings = parts[0].source, parts[0].settings
    stored = [(Place(each.place, each.part != OFFSET), each) for part in parts for each in part]
    places = {place for place, _ in stored}
    positions = {Place(0, False): (1, 1)}
    if places - positions.keys():
        pieces = (
            open_document(source).pieces() if is_document else cut(Text(source).chunks(), Lines)
        )
        positions = locate(pieces, places)
    listed: Counter[str] = Counter()
    for position, rule, message, each in sorted(
        ((positions[place], each.rule, each.message, each) for place, each in stored),
        key=lambda row: row[:3],
    ):
        listed[rule] += 1
        if not limit or listed[rule] <= limit:
            values = _safe(each.url), _safe(each.suggestion), _safe(each.found)
            level, text = level_of(RULES[rule], settings), _safe(message) or ""
            yield Finding(rule, level, _shown(source), *position, text, *values, each.repairable)


def _safe(text: str | None) -> str | None:
    """Masked and bounded. Bytes that were not valid become U+FFFD."""
    if not text:
        return None
    text = mask(text[: 2 * _LONGEST_TEXT])[:_LONGEST_TEXT]
    return (
        text if text.isascii() else text.encode(errors="surrogateescape").decode(errors="replace")
    )
