"""The formats for programs: our own JSON, and SARIF 2.1.0."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from urllib.parse import quote

from ..results import BaselineUse, Fault, Finding, Report, UncheckedPages
from ..rules.catalog import RULES
from ..rules.rule import OFF, Rule
from ..sentences import say
from ..version import VERSION
from .selection import annotations
from .wording import full_message, how_many, plain, repository_path

_SARIF_RESULTS = 5000  # GitHub keeps this many, and refuses a file with over 25,000


def dumped(value: object) -> str:
    """Write ASCII on one line, so that neither a locale nor GitHub's runner can misread it."""
    return json.dumps(value).replace("##[", "#\\u0023[").replace("\x7f", "\\u007f")


def as_json(report: Report) -> Iterator[str]:
    """Give the one line of JSON in parts, so that no long list need be in memory."""
    change = report.change and report.change._replace(
        added_urls=iter(report.change.added_urls), removed_urls=iter(report.change.removed_urls)
    )
    record = {
        "version": 1,
        "files": [file._asdict() for file in report.files],
        "skipped": [skipped._asdict() for skipped in report.skipped],
        "findings": map(_with_cause, report.findings),
        "counts": {"errors": report.errors, "warnings": report.warnings, "by_rule": report.by_rule},
        "pages": report.pages._asdict()
        | {"unchecked": list(map(_with_cause, report.pages.unchecked))},
        "not_checked": report.not_checked,
        "notes": report.notes,
        "problems": report.why_incomplete,
        "repairs": [repair._asdict() for repair in report.repairs],
        "sync": (step._asdict() for step in report.synced),
        "change": change and change._asdict(),
        "baseline": report.baseline and _baseline(report.baseline),
    }
    return chain(_in_parts(record), ["\n"])


def _in_parts(value: object) -> Iterator[str]:
    """Write a value as `dumped` does. An iterator becomes an array, a block at a time."""
    if isinstance(value, Iterator):
        yield "["
        for number, block in enumerate(iter(lambda: list(islice(value, 1000)), [])):
            yield (", " if number else "") + dumped(block)[1:-1]
        yield "]"
    elif isinstance(value, dict):
        yield "{"
        for number, (key, each) in enumerate(value.items()):
            yield (", " if number else "") + dumped(key) + ": "
            yield from _in_parts(each)
        yield "}"
    else:
        yield dumped(value)


def _with_cause(record: Finding | UncheckedPages) -> dict[str, object]:
    return record._asdict() | {"cause": record.cause and record.cause._asdict()}


def _baseline(use: BaselineUse) -> dict[str, object]:
    return use._asdict() | {
        "added_examples": [each._asdict() for each in use.added_examples],
        "sizes": [each._asdict() for each in use.sizes],
    }


def as_sarif(report: Report) -> Iterator[str]:
    driver = {
        "name": "sitemap-guard",
        "semanticVersion": VERSION,
        "rules": list(map(_descriptor, RULES.values())),
    }
    notifications = [
        {"level": "error", "message": {"text": problem}} for problem in report.why_incomplete
    ]
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": not report.why_incomplete,
                "toolExecutionNotifications": notifications,
            }
        ],
        "results": list(map(_result, islice(annotations(report, limit=0), _SARIF_RESULTS))),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    yield dumped({"$schema": schema, "version": "2.1.0", "runs": [run]}) + "\n"


def _descriptor(rule: Rule) -> dict[str, object]:
    advice = f"{say(rule.reason)} {say(rule.help)}".strip()
    return {
        "id": rule.id,
        "shortDescription": {"text": say(rule.summary)},
        "fullDescription": {"text": say(rule.reason)},
        "help": {"text": advice, "markdown": advice},
        "helpUri": rule.source,
        "defaultConfiguration": {"enabled": False} if rule.level == OFF else {"level": rule.level},
    }


def _result(fault: Fault) -> dict[str, object]:
    finding = fault.first
    # GitHub refuses an absolute URL as a location, so a fetched file goes by its host and path.
    path = repository_path(finding.path) or finding.path.rpartition("://")[2]
    region = {"startLine": finding.line, "startColumn": finding.column}
    lines = full_message(finding)
    if cause := finding.cause:
        lines[0] = f"{plain(path)}:{finding.line}:{finding.column}: {lines[0]}"
        path, region = repository_path(cause.path) or cause.path, {"startLine": cause.line}
    if count := how_many(fault):
        lines.append(f"{count}.")
    text = "\n".join(lines)[:1500]
    # In a SARIF message, brackets make a link and braces a placeholder.
    escapes = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    location = {
        "artifactLocation": {"uri": quote(path, errors="surrogateescape")},
        "region": region,
    }
    return {
        "ruleId": finding.rule,
        "level": finding.level,
        "message": {"text": text.translate(str.maketrans(escapes))},
        "locations": [{"physicalLocation": location}],
    }
