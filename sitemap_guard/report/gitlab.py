"""GitLab's Code Quality format, which a merge request shows as new and resolved issues."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import groupby
from operator import itemgetter

from ..results import Fault, Report
from ..rules.catalog import RULES
from ..rules.rule import ERROR
from ..scratch import Scratch, in_order
from .data import dumped
from .selection import annotations
from .wording import full_message, how_many, plain, repository_path


def render(report: Report) -> Iterator[str]:
    """GitLab shows items with one fingerprint as one, so findings that are alike get numbers."""
    yield "["
    separator = ""
    with Scratch() as scratch:
        rows = in_order(map(_row, annotations(report, limit=0)), scratch)
        for identity, alike in groupby(rows, key=itemgetter(0)):
            for number, (_, line, path, rule, severity, description) in enumerate(alike):
                item = {
                    "description": description,
                    "check_name": rule,
                    "fingerprint": sha256(ascii((identity, number)).encode()).hexdigest(),
                    "severity": severity,
                    "location": {"path": path, "lines": {"begin": line}},
                }
                yield separator + dumped(item)
                separator = ", "
    yield "]\n"


def _row(fault: Fault) -> tuple[tuple[str, ...], int, str, str, str, str]:
    """The first value identifies the fault, whatever its line and the report's language."""
    finding = fault.first
    place = finding.cause or finding
    path = repository_path(place.path) or place.path.rpartition("://")[2]
    lines = full_message(finding)
    if finding.cause:
        lines[0] = plain(f"{finding.path}:{finding.line}: {lines[0]}")
    if count := how_many(fault):
        lines[0] += f" ({count})"
    severity = "minor"
    if finding.level == ERROR:
        severity = "major" if RULES[finding.rule].can_be_known else "critical"
    identity = path, finding.rule, finding.url or finding.found or ""
    return identity, place.line, path, finding.rule, severity, "; ".join(lines)
