"""Workflow commands that GitHub shows as annotations."""

from collections.abc import Iterator

from ..results import Report
from .selection import annotations
from .text import closing_lines
from .wording import full_message, how_many, label, plain, repository_path


def _escaped(message: str) -> str:
    return message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(value: str) -> str:
    """A file's name must arrive as it is, so only what a terminal would obey is spelled out."""
    value = "".join(each if each.isprintable() or each in "\r\n" else plain(each) for each in value)
    return _escaped(value).replace(":", "%3A").replace(",", "%2C")


def command(level: str, message: str, **properties: object) -> str:
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    return f"::{level} {listed}::{_escaped(message[:4000])}"


def render(report: Report, limit: int) -> Iterator[str]:
    """GitHub's log shows only an annotation's message, so the place is repeated in that."""
    for fault in annotations(report, limit):
        finding, count = fault.first, how_many(fault)
        path = repository_path(finding.path)
        first, *rest = full_message(finding)
        place = plain(f"{path or finding.path}:{finding.line}:{finding.column}:")
        heading = f"{place} {first} ({count})" if count else f"{place} {first}"
        where = {"file": path, "line": finding.line, "col": finding.column} if path else {}
        if cause := finding.cause:
            where = {"file": repository_path(cause.path), "line": cause.line}
            rest.append(plain(f"{label('cause')} {where['file']}:{cause.line}"))
        yield command(finding.level, "\n".join([heading, *rest]), **where, title=finding.rule)
    yield from closing_lines(report)


def outputs(report: Report) -> Iterator[str]:
    counts = {
        "errors": report.errors,
        "warnings": report.warnings,
        "files": len(report.files),
        "urls": report.urls,
        "pages-checked": report.pages.checked,
    }
    return (f"{name}={count}" for name, count in counts.items())
