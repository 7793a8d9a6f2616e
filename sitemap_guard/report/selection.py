"""Choose the findings and files that a format shows, and their order."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from .. import limits
from ..results import Fault, File, Finding, Report
from ..scratch import Scratch, in_order


def fullness(file: File) -> float:
    """Give the share of the limit on entries or on bytes that a file uses, whichever is more."""
    return max(file.entries / limits.SITEMAP_ENTRIES, file.bytes / limits.SITEMAP_BYTES)


def listed(report: Report, limit: int) -> Iterator[Finding]:
    """Give the first `limit` findings of each file and rule, or all of them if it is 0.

    Under a limit, a fault that spans several files is given only once.
    """
    seen: Counter[tuple[str, str]] = Counter()
    said = set()
    for finding in report.findings:
        seen[finding.path, finding.rule] += 1
        if limit and (seen[finding.path, finding.rule] > limit or finding.fault in said):
            continue
        if (fault := report.faults.get(finding.fault)) and fault.files > 1:
            said.add(finding.fault)
        yield finding


def annotations(report: Report, limit: int) -> Iterator[Fault]:
    """Choose what to mark in the files. Every rule comes once before any comes again."""

    def ranked() -> Iterator[tuple[int, int, int, tuple[Any, ...], int, int]]:
        in_file: Counter[tuple[str, str]] = Counter()
        files: Counter[str] = Counter()
        for number, (finding, total, spread) in enumerate(_once_for_each_cause(report, limit)):
            place = (finding.cause or finding).path, finding.rule
            repeat = in_file[place]
            rank = 0 if repeat else files[finding.rule]
            yield repeat, rank, number, finding.as_row(), total, spread
            in_file[place] += 1
            if not repeat:
                files[finding.rule] += 1

    with Scratch() as scratch:
        for *_, row, total, spread in in_order(ranked(), scratch):
            yield Fault(Finding.from_row(row), total, spread)


def _once_for_each_cause(report: Report, limit: int) -> Iterator[Fault]:
    """Give each cause once, then the findings with no cause. A file's first has their count."""
    caused = {key: fault for key, fault in report.faults.items() if fault.first.cause}
    per_file: Counter[tuple[str, str]] = Counter()
    for fault in caused.values():
        per_file[fault.first.path, fault.first.rule] += 1
        if not limit or per_file[fault.first.path, fault.first.rule] <= max(limit, 10):
            yield fault
    totals = {(count.path, count.rule): count.total for count in report.counts}
    for finding in listed(report, limit):
        if limit and not finding.cause and finding.fault in report.faults:
            yield report.faults[finding.fault]
        elif finding.fault not in caused:
            total = 1 if finding.cause else totals.pop((finding.path, finding.rule), 1)
            yield Fault(finding, total, files=1)
