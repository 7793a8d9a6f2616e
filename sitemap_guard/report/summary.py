"""The step summary, in Markdown. It is kept far below the 1 MiB at which GitHub drops it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from .. import limits
from ..results import Change, Fault, Finding, Report
from ..rules.rule import ERROR
from ..sentences import say
from . import wording
from .plain_rules import plain_rule, urgency
from .selection import fullness
from .sync_lines import sync_lines
from .wording import details, label, number, plain, shortened

_ROWS = 50


def _prose(text: str) -> str:
    """Write signs as character references, so that nothing becomes markup, a mention or a link."""
    signs = r"[^\w ,()%;'\"/.:-]|_|:(?=\S)|(?<=www)\.|^[-\d]"
    return re.sub(signs, lambda sign: f"&#{ord(sign[0])};", plain(shortened(text, 600)))


def _code(text: str) -> str:
    text = shortened(text, 200)
    is_harmless = re.fullmatch(r"[\w/][\w ./:%?&=~+,-]*", text)
    return f"`{text}`" if is_harmless else f"<code>{_prose(text)}</code>"


def _table(header: str, alignment: str, rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if rows:
        yield from ("", header, alignment)
        yield from (f"| {' | '.join(row)} |" for row in rows[:_ROWS])
    if len(rows) > _ROWS:
        yield from ("", say("And {count:,} more.", count=len(rows) - _ROWS))


def render(report: Report) -> Iterator[str]:
    yield from ("## sitemap-guard", "")
    for why in report.why_incomplete[:_ROWS]:
        yield from (say("**Could not run:** {why}", why=_prose(why)), "")
    if report.files or report.counts:
        yield f"**{wording.totals_line(report)}** {wording.pages_line(report)}"
    yield from _findings(report)
    if report.change:
        yield from _change(report.change)
    yield from _files(report)
    yield ""
    lines = [*wording.repair_lines(report), *wording.remarks(report)][-_ROWS:]
    lines[:0] = map(str.strip, islice(sync_lines(report), _ROWS))
    yield from (f"- {_prose(line)}" for line in [*wording.not_checked_lines(report), *lines])
    yield ""


def _findings(report: Report) -> Iterator[str]:
    firsts: dict[str, Finding] = {}
    for finding in report.findings:
        firsts.setdefault(finding.rule, finding)
    totals, rows = report.by_rule, []
    files = Counter(count.rule for count in report.counts)
    for finding in sorted(firsts.values(), key=lambda each: urgency(each.rule, each.level)):
        texts = plain_rule(finding.rule)
        about = [f"**{_prose(texts.title)}**", _prose(texts.why), _prose(texts.action)]
        about.append(f"`{finding.rule}`")
        lines = [_code(f"{finding.path}:{finding.line}:{finding.column}"), _prose(finding.message)]
        lines += [f"{label(name)} {_code(value)}" for name, value in details(finding)]
        if cause := finding.cause:
            lines.append(f"{label('cause')} {_code(f'{cause.path}:{cause.line}')}")
        if finding.help:
            lines.append(_prose(finding.help))
        count = number(totals[finding.rule])
        if files[finding.rule] > 1:
            count = wording.how_many(Fault(finding, totals[finding.rule], files[finding.rule]))
        level = say("error") if finding.level == ERROR else say("warning")
        rows.append(("<br>".join(about), level, count, "<br>".join(lines)))
    return _table(say("| Problem | Level | Count | First finding |"), "|---|---|--:|---|", rows)


def _change(change: Change) -> Iterator[str]:
    yield from ("", _prose(wording.change_line(change)))
    for title, examples in (
        (say("Added, for example:"), change.added_examples),
        (say("Removed, for example:"), change.removed_examples),
    ):
        if examples:
            yield from ("", title, "")
            yield from (f"- {_code(address)}" for address in examples)


def _files(report: Report) -> Iterator[str]:
    files = report.files
    if len(files) > _ROWS:
        files = sorted(files, key=fullness, reverse=True)
    rows = [
        (
            _code(file.path),
            file.kind,
            f"{number(file.entries)} ({file.entries / limits.SITEMAP_ENTRIES:.0%})",
            f"{number(file.bytes)} ({file.bytes / limits.SITEMAP_BYTES:.0%})",
        )
        for file in files
    ]
    return _table(
        say("| File | Kind | Entries (of 50,000) | Bytes (of 50 MB) |"), "|---|---|--:|--:|", rows
    )
