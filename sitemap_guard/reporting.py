"""Give the listed findings their lines and columns, and put the report together."""

from collections.abc import Iterator

from .catalog import RULES
from .checking.findings import Findings
from .paths import as_text
from .reading.document import open_document
from .reading.locator import Place, locate
from .reading.pieces import Lines, cut
from .reading.text import Text
from .report import Count, File, Finding, Report, Skipped
from .rules.context import level_of
from .site.model import Record, Sitemap
from .site.survey import Survey
from .url import mask

_LONGEST_TEXT = 4096


def build_report(survey: Survey, record: Record) -> Report:
    files, findings, counts = [], [], []
    subjects = {
        each.source.name: each for each in survey.sitemaps() if each.reported
    } | record.subjects
    for name, sitemap in sorted(subjects.items()):
        path = mask(name) if sitemap.source.spooled else as_text(name)
        if sitemap.reported and (outcome := sitemap.outcome):
            files.append(File(path, outcome.kind, outcome.entries, outcome.size))
        if (found := sitemap.findings) and found.counts:
            findings += sorted(
                _located(sitemap, found, path),
                key=lambda each: (each.line, each.column, each.rule, each.message),
            )
            counts += [
                Count(
                    path,
                    rule,
                    level_of(RULES[rule], sitemap.settings),
                    total,
                    found.repairable.get(rule, 0),
                )
                for rule, total in sorted(found.counts.items())
            ]
    skipped = [Skipped(as_text(name), why) for name, why in sorted(survey.skipped.items())]
    return Report(files, skipped, findings, counts, [mask(each) for each in record.not_checked])


def _located(sitemap: Sitemap, findings: Findings, path: str) -> Iterator[Finding]:
    places = {each.place for listed in findings.listed.values() for each in listed}
    positions = {Place(0, False): (1, 1)}
    if places - positions.keys():
        source = sitemap.source
        positions = locate(
            open_document(source).pieces()
            if sitemap.outcome
            else cut(Text(source).chunks(), Lines),
            places,
        )
    for rule, listed in findings.listed.items():
        level = level_of(RULES[rule], sitemap.settings)
        for place, message, address, found, suggestion, repairable in listed:
            line, column = positions[place]
            values = _safe(address), _safe(suggestion), _safe(found)
            yield Finding(
                rule, level, path, line, column, _safe(message) or "", *values, repairable
            )


def _safe(text: str | None) -> str | None:
    """Masked and bounded. Bytes that were not valid become U+FFFD."""
    if not text:
        return None
    text = mask(text[: 2 * _LONGEST_TEXT])[:_LONGEST_TEXT]
    return (
        text if text.isascii() else text.encode(errors="surrogateescape").decode(errors="replace")
    )
