"""One page for the person who owns the content. It needs no other file and makes no request."""

import re
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from hashlib import sha256
from heapq import nlargest
from html import escape
from importlib.resources import files
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from .. import limits
from ..results import Change, File, Finding, Report
from ..rules.catalog import RULES
from ..version import VERSION
from .selection import fullness
from .wording import change_line, plain, readable, remarks, repair_lines, shortened

_ROWS = 1000
_OPEN_FINDINGS, _OPEN_ROWS = 3, 10  # the rest of a list is folded
_SPILL_BYTES = 64 * limits.KIB
_NEARLY_FULL = 0.9


class _Group(NamedTuple):
    """A rule's level can differ from site to site."""

    level: str
    rule: str


def render(report: Report) -> Iterator[str]:
    style, script = _resource("report.css"), _resource("report.js")
    # Should any text ever escape its escaping, the browser still runs and fetches nothing.
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    mood, verdict, advice = _verdict(report)
    yield '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f'<title>Sitemap report: {verdict}</title><link rel="icon" href="data:,">'
    yield from f"<style>{style}</style></head><body><main>".splitlines()
    yield f'<header class="card {mood}"><p class="label">Sitemap report</p><h1>{verdict}</h1>'
    yield f"<p>{advice}</p>"
    yield from _list(report.why_incomplete)
    yield from _totals(report)
    yield "</header>"
    yield from _findings(report)
    if report.change:
        yield from _change(report.change)
    yield from _sitemaps(report.files)
    yield from _section("Not checked", report.not_checked)
    notes = remarks(report)
    yield from _section("Notes", [*repair_lines(report), *notes])
    yield f"<footer>Made by sitemap-guard {VERSION}</footer></main>"
    yield from f"<script>{script}</script></body></html>".splitlines()


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _text(text: str, length: int = 600) -> str:
    return escape(plain(shortened(text, length)))


def _prose(text: str) -> str:
    """Our own text about a rule, in which backticks mark code."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))


def _verdict(report: Report) -> tuple[str, str, str]:
    """A class for its colour, the headline, and what it means."""
    if report.why_incomplete:
        return "error", "The check did not finish", "This report is incomplete, because:"
    if report.errors:
        advice = "Search engines may skip pages, or a whole sitemap, until the errors are fixed."
        return "error", f"{counted(report.errors, 'error')} to fix", advice
    if report.warnings:
        advice = "A warning marks something that is likely to be a mistake."
        return "warning", f"No errors, {counted(report.warnings, 'warning')}", advice
    if not report.files:
        return "warning", "No sitemap was checked", "This report says nothing about the site."
    if report.baseline and report.baseline.hidden:
        known = counted(report.baseline.hidden, "known finding")
        return "good", "No new problems", f"The baseline hides {known}."
    if report.not_checked:
        return "good", "No problems found", 'Some checks were <a href="#not-checked">left out</a>.'
    return "good", "No problems found", "Every check passed."


def _totals(report: Report) -> Iterator[str]:
    yield '<dl class="totals">'
    for label, number in (
        ("Sitemaps", len(report.files)),
        ("URLs", report.urls),
        ("Pages checked", report.pages.checked),
        ("Errors", report.errors),
        ("Warnings", report.warnings),
    ):
        yield f"<div><dt>{label}</dt><dd>{number:,}</dd></div>"
    yield "</dl>"


def _findings(report: Report) -> Iterator[str]:
    totals: Counter[_Group] = Counter()
    for count in report.counts:
        totals[_Group(count.level, count.rule)] += count.total
    if not totals:
        return
    groups = sorted(totals, key=lambda group: (group.level != "error", -totals[group], group.rule))
    yield '<section id="findings"><h2>Findings</h2>'
    if len(groups) > 1:
        yield '<nav class="card" aria-label="Findings by rule">'
        for group in groups:
            yield f'<a href="#{group.level}-{group.rule}">{_title(group, totals[group])}</a>'
        yield "</nav>"
    yield f'<div id="search" data-total="{totals.total()}" hidden>'
    yield '<input id="filter" type="search" aria-label="Filter findings"'
    yield ' placeholder="Filter by URL, file or any word"><output for="filter"></output></div>'
    # Findings come by file and leave by rule. In between they wait on disk, if they are many.
    with ExitStack() as stack:
        rows: defaultdict[_Group, IO[bytes]] = defaultdict(
            lambda: stack.enter_context(SpooledTemporaryFile(_SPILL_BYTES))
        )
        listed: Counter[_Group] = Counter()
        helps: dict[_Group, str | None] = {}
        for finding in report.findings:
            group = _Group(finding.level, finding.rule)
            if listed[group] < _ROWS:
                listed[group] += 1
                helps.setdefault(group, finding.help)
                rows[group].write(f"{_finding(finding)}\n".encode())
        for group in groups:
            rows[group].seek(0)
            lines = (row.decode().rstrip() for row in rows[group])
            yield from _rule(group, helps.get(group), lines, listed[group], totals[group])
    yield "</section>"


def _title(group: _Group, total: int) -> str:
    badge = f'<span class="badge {group.level}">{counted(total, group.level)}</span>'
    return f"{badge} <span>{_prose(RULES[group.rule].summary)}</span>"


def _rule(
    group: _Group, advice: str | None, rows: Iterable[str], listed: int, total: int
) -> Iterator[str]:
    rule = RULES[group.rule]
    yield f'<article class="card" id="{group.level}-{group.rule}"><div class="about">'
    yield f"<h3>{_title(group, total)}</h3><p>{_prose(rule.reason)}</p>"
    if advice:
        yield f"<p>{_prose(advice)}</p>"
    yield f'<p class="quiet">Rule {rule.id}</p></div>'
    yield from _folded(rows, listed, _OPEN_FINDINGS)
    if listed < total:
        yield (
            f'<p class="rest">This page holds the first {listed:,} of {total:,}.'
            " The CSV report can list them all.</p>"
        )
    yield "</article>"


def _finding(finding: Finding) -> str:
    heading = f"<h4>{_text(readable(finding.url))}</h4>" if finding.url else ""
    pairs = "".join(f"<dt>{label}</dt><dd>{value}</dd>" for label, value in _values(finding))
    return f'<div class="row">{heading}<p>{_text(finding.message)}</p><dl>{pairs}</dl></div>'


def _values(finding: Finding) -> Iterator[tuple[str, str]]:
    """Each with its label. URLs are decoded, unless their very spelling is the fault."""
    found, use = finding.found or "", (finding.suggestion or "").rstrip("\r\n")
    is_respelled, is_encoded = readable(found) == readable(use), readable(use) != use
    shown = found if is_respelled else readable(found)
    if shown and shown != readable(finding.url or ""):
        yield "Found", _text(shown)
    if use and not (is_respelled and is_encoded):
        yield "Use", f"<ins>{_text(readable(use), 2100)}</ins>"
    if is_encoded:
        yield "Use" if is_respelled else "Encoded", f"<code>{_text(use, len(use))}</code>"
    if cause := finding.cause:
        yield "Cause", f"<b>{_text(cause.path)}, line {cause.line}</b>"
    yield "Where", f"{_text(readable(finding.path))}, line {finding.line}"


def _folded(rows: Iterable[str], length: int, unfolded: int) -> Iterator[str]:
    for number, row in enumerate(rows):
        if number == unfolded:
            yield f"<details><summary>{length - unfolded:,} more</summary>"
        yield row
    if length > unfolded:
        yield "</details>"


def _change(change: Change) -> Iterator[str]:
    yield '<section><h2>What changed</h2><div class="card"><div class="about">'
    yield f"<p>{_text(change_line(change))}</p>"
    for title, examples in (("Added", change.added_examples), ("Removed", change.removed_examples)):
        if examples:
            yield f"<h3>{title}, for example</h3>"
            yield from _list([readable(address) for address in examples])
    yield "</div></div></section>"


def _sitemaps(sitemaps: Sequence[File]) -> Iterator[str]:
    if not sitemaps:
        return
    fullest = nlargest(_ROWS, sitemaps, key=fullness)
    yield '<section><h2>Sitemaps against their limits</h2><div class="card">'
    yield from _folded(map(_sitemap, fullest), len(fullest), _OPEN_ROWS)
    if len(sitemaps) > _ROWS:
        yield f'<p class="rest">These are the fullest {_ROWS:,} of {len(sitemaps):,}.</p>'
    yield "</div></section>"


def _sitemap(file: File) -> str:
    noun = "sitemaps" if file.kind == "sitemapindex" else "URLs"
    entries = f"{file.entries:,} of {limits.SITEMAP_ENTRIES:,} {noun}"
    size = f"{_size(file.bytes)} of {limits.SITEMAP_BYTES // limits.MIB} MB"
    return (
        f'<div class="row sitemap"><b>{_text(readable(file.path))}</b>'
        f"{_meter(entries, file.entries, limits.SITEMAP_ENTRIES)}"
        f"{_meter(size, file.bytes, limits.SITEMAP_BYTES)}</div>"
    )


def _size(size: int) -> str:
    if size < limits.MIB:
        return f"{size / limits.KIB:,.1f} kB"
    return f"{size / limits.MIB:,.1f} MB"


def _meter(label: str, value: int, limit: int) -> str:
    mood = "good"
    if value > limit:
        mood, label = "error", f"{label}: over the limit"
    elif value >= limit * _NEARLY_FULL:
        mood = "warning"
    return (
        f'<label class="{mood}">{label}<progress value="{value}" max="{limit}"></progress></label>'
    )


def _section(title: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        anchor = title.lower().replace(" ", "-")
        yield f'<section id="{anchor}"><h2>{title}</h2><div class="card"><div class="about">'
        yield from _list(lines)
        yield "</div></div></section>"


def _list(lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield "<ul>"
        yield from (f"<li>{_text(line)}</li>" for line in lines[:_ROWS])
        if len(lines) > _ROWS:
            yield f"<li>And {len(lines) - _ROWS:,} more.</li>"
        yield "</ul>"
