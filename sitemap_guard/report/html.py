"""One page for the site's owner, who does not program. It needs no other file and no request."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from heapq import nlargest
from html import escape
from importlib.resources import files
from itertools import groupby, islice
from typing import NamedTuple

from .. import limits, url
from ..results import Change, Count, File, Finding, Report
from ..rules.catalog import RULES
from ..rules.rule import ERROR
from ..scratch import Repeatable, Scratch
from ..sentences import date_in_words, language, later, say
from ..version import VERSION
from . import html_lists, html_verdict
from .html_lists import RowList, shares
from .html_text import as_html, decoded, marked_value, with_whole_numbers
from .plain_rules import plain_rule, rule_in_effect, urgency
from .selection import fullness
from .wording import plain, remarks, repair_lines

_MOST_ROWS = 50_000  # of the findings, and again of the pages that were added or removed
_MOST_BYTES = 5_000_000  # The page is sent by e-mail.
_ROOM_FOR_FOLDED_ROWS = 300_000
_ROOM_FOR_THE_END = 20_000  # the script, its texts and the names of the lists
_MOST_LINES, _OPEN_SITEMAPS, _FIRST_TO_MEND = 1000, 10, 3
_NEARLY_FULL = 0.9

_IMPACTS = {
    "file": later("A whole sitemap can be lost"),
    "pages": later("Pages can be lost"),
    "detail": later("Details"),
}
_SYNC = {
    "drop": later(
        "If these addresses do not belong in the sitemap, {command} can take them out. "
        "It mends no page."
    ),
    "replace": later("{command} can list the right address, where that is certain."),
    "add": later("{command} can add these pages to the sitemap."),
    "split": later("{command} can split the file."),
    "date": later("{command} can correct the dates, where the right one is certain."),
}


class _Group(NamedTuple):
    """The findings of one rule at one level. A rule's level can differ from site to site."""

    rule: str
    level: str
    rows: RowList
    repairable: int
    help: str


def render(report: Report) -> Iterator[str]:
    style, script = _resource("report.css"), _resource("report.js")
    origin = decoded(url.origin_of(report.sites[0])) if report.sites else ""
    report = report._replace(change=report.change and _without_respelled(report.change))
    with Scratch() as scratch:
        groups = _groups(report, origin, scratch)
        changed = _changed_pages(report, origin, scratch)
        lists = [*(group.rows for group in groups), *changed.values()]
        room = _MOST_BYTES - _ROOM_FOR_THE_END
        for line in (*_head(report, style, script), *_body(report, groups, changed)):
            room -= len(line.encode()) + 1
            yield line
        yield from _data(lists, origin, room)
    yield from f"<script>{script}</script></body></html>".splitlines()


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _groups(report: Report, origin: str, scratch: Scratch) -> list[_Group]:
    """Sort the findings into groups, the most urgent first."""
    indexes = {file.path for file in report.files if file.kind == "sitemapindex"}

    def key_of(each: Count | Finding) -> tuple[str, str]:
        return rule_in_effect(each.rule, each.path in indexes), each.level

    totals, repairable = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for count in report.counts:
        totals[key_of(count)] += count.total
        repairable[key_of(count)] += count.repairable
    keys = sorted(totals, key=lambda key: (urgency(*key), -totals[key], key))
    quotas = shares([totals[key] for key in keys], _MOST_ROWS)
    lists = {key: RowList("-".join(key), totals[key], origin, scratch) for key in keys}
    wanted, helps = dict(zip(keys, quotas, strict=True)), {}
    for finding in report.findings:
        if (key := key_of(finding)) in wanted:
            lists[key].add(html_lists.finding_row(finding))
            helps[key] = finding.help or ""
            if lists[key].kept == wanted[key]:
                del wanted[key]
            if not wanted:
                break
    return [_Group(*key, lists[key], repairable[key], helps.get(key, "")) for key in keys]


def _without_respelled(change: Change) -> Change:
    """Leave out the pages whose address is only spelled in another way, as far as the lists go."""

    def page(address: str) -> int:
        return hash(url.one_page(url.comparable(address)))

    def others(addresses: Iterable[str]) -> Iterable[str]:
        return Repeatable(lambda: (x for x in addresses if page(x) not in respelled))

    respelled = set(map(page, islice(change.removed_urls, _MOST_ROWS)))
    respelled.intersection_update(map(page, change.added_urls) if respelled else ())
    if not respelled:
        return change
    added, removed = others(change.added_urls), others(change.removed_urls)
    change = change._replace(added_urls=added, removed_urls=removed)
    return change._replace(added=sum(1 for _ in added), removed=sum(1 for _ in removed))


def _changed_pages(report: Report, origin: str, scratch: Scratch) -> dict[str, RowList]:
    """List the pages that were removed and those that were added, each under its heading."""
    lists = {}
    if change := report.change:
        for name, title, total, addresses in (
            ("removed", say("Pages no longer listed"), change.removed, change.removed_urls),
            ("added", say("Pages newly listed"), change.added, change.added_urls),
        ):
            if total:
                lists[title] = RowList(name, total, origin, scratch)
            for address in islice(addresses, _MOST_ROWS):
                lists[title].add([marked_value(address)])
    return lists


def _head(report: Report, style: str, script: str) -> Iterator[str]:
    # If some text were ever left unescaped, the browser would still run and fetch nothing.
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    title = say(
        "Sitemap report for {site}. {verdict}",
        site=html_verdict.site_name(report),
        verdict=html_verdict.verdict(report).headline,
    )
    yield f'<!DOCTYPE html><html lang="{language()}"><head><meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield '<meta name="referrer" content="no-referrer"><link rel="icon" href="data:,">'
    yield f"<title>{escape(plain(title))}</title>"
    yield from f"<style>{style}</style></head>".splitlines()


def _body(report: Report, groups: list[_Group], changed: dict[str, RowList]) -> Iterator[str]:
    room = _ROOM_FOR_FOLDED_ROWS // max(1, len(groups) + len(changed))
    yield f'<body><main class="{html_verdict.verdict(report).mood}">'
    yield from _first_screen(report, groups)
    yield from _not_checked(report)
    yield '<div id="searched"><div id="search" role="search" hidden>'
    hint = say("Search by address or any word")
    yield f'<input type="search" aria-label="{hint}" placeholder="{hint}"><output></output></div>'
    yield from _overview(groups)
    for impact, alike in groupby(groups, key=_impact):
        yield f"<section><h2>{impact}</h2>"
        for group in alike:
            yield from _group(group, report, room)
        yield "</section>"
    yield from _what_changed(report, changed, room)
    yield "</div>"
    yield from _sitemaps(report.files, html_verdict.sitemaps_at_risk(report))
    if notes := [*repair_lines(report), *remarks(report)]:
        yield f'<section><h2>{say("Notes for your developer")}</h2><div class="card about">'
        yield from _list(notes)
        yield "</div></section>"
    yield f"<footer>{say('Made by sitemap-guard {version}', version=VERSION)}</footer></main>"


def _impact(group: _Group) -> str:
    return say(_IMPACTS[plain_rule(group.rule).impact])


def _first_screen(report: Report, groups: list[_Group]) -> Iterator[str]:
    _, headline, meaning = html_verdict.verdict(report)
    made = say("Sitemap report, {date}", date=date_in_words(datetime.now(UTC)))
    yield f'<header class="card"><p class="quiet">{made}</p>'
    yield f"<h1>{as_html(html_verdict.site_name(report))}</h1>"
    yield with_whole_numbers(f'<p id="verdict">{headline}</p><p>{meaning}</p>')
    sitemap = say("A sitemap is the list of pages that a site gives to search engines.")
    checked = html_verdict.what_was_checked(report) if report.files else ""
    yield f'<p class="quiet">{sitemap} {checked}</p>'
    yield from _list(report.why_incomplete)
    yield "<dl>"
    for label, value, mood in html_verdict.figures(report):
        yield f'<div><dt>{label}</dt><dd class="{mood or "plain"}">{with_whole_numbers(value)}</dd>'
        yield "</div>"
    yield "</dl>"
    yield from _list(list(html_verdict.omissions(report)))
    if summary := " ".join(_change_summary(report)):
        yield f'<p>{as_html(summary)} <a href="#changes">{say("See what changed")}</a></p>'
    if groups:
        yield f"<h2>{say('What to mend first')}</h2><ol>"
        for group in groups[:_FIRST_TO_MEND]:
            texts = plain_rule(group.rule)
            yield f'<li><a href="#{group.rows.name}">{escape(texts.title)}</a> {_badge(group)}'
            yield f"<p>{escape(texts.why)}</p></li>"
        yield "</ol>"
    yield "</header>"


def _not_checked(report: Report) -> Iterator[str]:
    if report.not_checked:
        title = say("For your developer: what was not checked")
        yield f'<details class="card" id="not-checked"><summary>{title}</summary>'
        yield '<div class="about">'
        yield from _list(report.not_checked)
        yield "</div></details>"


def _overview(groups: list[_Group]) -> Iterator[str]:
    if len(groups) <= _FIRST_TO_MEND:
        return
    yield f'<section><h2>{say("All problems, the most harmful first")}</h2><nav class="card">'
    for impact, alike in groupby(groups, key=_impact):
        yield f"<h3>{impact}</h3>"
        for group in alike:
            title = escape(plain_rule(group.rule).title)
            yield f'<a href="#{group.rows.name}"><span>{title}</span> {_badge(group)}</a>'
    yield "</nav></section>"


def _badge(group: _Group) -> str:
    """What can lose pages has the verdict's colour, whatever its level, and a detail has none."""
    mood = " minor" if plain_rule(group.rule).impact == "detail" else ""
    count = say("{count:,} {count:case|cases}", count=group.rows.total)
    return f'<span class="badge{mood}">{count}</span>'


def _group(group: _Group, report: Report, room: int) -> Iterator[str]:
    texts = plain_rule(group.rule)
    yield f'<article class="card" id="{group.rows.name}"><div class="about">'
    yield f"<h3><span>{escape(texts.title)}</span> {_badge(group)}</h3>"
    yield f"<p><b>{say('Why it matters:')}</b> {escape(texts.why)}</p>"
    if RULES[group.rule].stops:
        yield from (f"<p><b>{line}</b></p>" for line in html_verdict.unread(report))
    yield f"<p><b>{say('What to do:')}</b> {escape(texts.action)}</p>"
    sentences = " ".join(_for_the_developer(group, report))
    yield f'<p class="quiet"><b>{say("For your developer:")}</b> {sentences}</p></div>'
    yield from group.rows.markup(room)
    yield "</article>"


def _for_the_developer(group: _Group, report: Report) -> Iterator[str]:
    if group.help:
        yield re.sub("`([^`]+)`", r"<code>\1</code>", escape(group.help))
    fix, count = "<code>sitemap-guard --fix</code>", min(group.repairable, report.repairable)
    # A repair leaves some files alone, and the report knows only how many findings it would mend.
    is_certain = report.repairable == sum(each.repairable for each in report.counts)
    if is_certain and count == group.rows.total:
        yield say("{command} can mend all of these.", command=fix)
    elif count and is_certain:
        yield say("{command} can mend {count:,} of these.", command=fix, count=count)
    elif count:
        yield say("{command} can mend up to {count:,} of these.", command=fix, count=count)
    if (sync := plain_rule(group.rule).sync) and count < group.rows.total:
        yield say(_SYNC[sync], command="<code>sitemap-guard --sync</code>")
    yield say("Its level is “error”." if group.level == ERROR else "Its level is “warning”.")
    explain = f"<code>sitemap-guard --explain {group.rule}</code>"
    yield say("{command} has the details.", command=explain)


def _what_changed(report: Report, changed: dict[str, RowList], room: int) -> Iterator[str]:
    lines = list(_change_lines(report))
    if not lines:
        return
    yield f'<section id="changes"><h2>{say("What changed")}</h2><div class="card about">'
    yield from (f"<p>{as_html(line)}</p>" for line in lines)
    if report.change and report.change.removed:
        note = say(
            "A page that has moved counts as no longer listed, even if its old address redirects. "
            "One whose address has only lost a tracking tag or changed its ending does not."
        )
        yield f'<p class="quiet">{note}</p>'
    if change := report.findings_change:
        yield from _by_rule(say("New problems"), change.new)
        yield from _by_rule(say("Problems that are gone"), change.fixed)
    yield "</div>"
    for title, rows in changed.items():
        yield f'<article class="card"><div class="about"><h3><span>{title}</span>'
        yield f'<span class="badge plain">{say("{count:,}", count=rows.total)}</span></h3></div>'
        yield from rows.markup(room)
        yield "</article>"
    yield "</section>"


def _change_summary(report: Report) -> Iterator[str]:
    """Give the first line of "What changed", and the removed pages if that line lacks them."""
    lines = list(_change_lines(report))
    yield from lines[:1]
    if len(lines) > 1 and report.change and (count := report.change.removed):
        yield say("{count:,} {count:page is|pages are} no longer listed.", count=count)


def _change_lines(report: Report) -> Iterator[str]:
    if change := report.findings_change:
        yield say(
            "Since the site's earlier version, {new:,} {new:problem is|problems are} new, "
            "and {fixed:,} {fixed:is|are} gone.",
            new=sum(change.new.values()),
            fixed=sum(change.fixed.values()),
        )
        if change.not_compared:
            yield say(
                "For {count:,} more {count:problem|problems}, the earlier version does not show "
                "whether {count:it is|they are} new.",
                count=change.not_compared,
            )
    elif report.baseline and not report.baseline.updated:
        yield say(
            "Since the known problems were recorded, {new:,} {new:problem is|problems are} new, "
            "and {fixed:,} {fixed:is|are} gone.",
            new=report.errors + report.warnings,
            fixed=report.baseline.fixed,
        )
    if report.change:
        yield say(
            "Compared with the site's earlier version, named “{against}”, the sitemaps list "
            "{added:,} new {added:page|pages} and no longer list {removed:,}.",
            **report.change._asdict(),
        )


def _by_rule(title: str, counts: Mapping[str, int]) -> Iterator[str]:
    if counts:
        yield f"<h3>{title}</h3>"
        rules = sorted(counts, key=lambda rule: (urgency(rule, RULES[rule].level), -counts[rule]))
        yield from _list(
            [say("{title}: {count:,}", title=plain_rule(x).title, count=counts[x]) for x in rules]
        )


def _sitemaps(sitemaps: Sequence[File], at_risk: set[File]) -> Iterator[str]:
    if not sitemaps:
        return
    shown = nlargest(_MOST_LINES, sitemaps, key=lambda file: (file in at_risk, fullness(file)))
    rows = [_sitemap(file, file in at_risk) for file in shown]
    yield f'<section><h2>{say("The files of the sitemap")}</h2><div class="card">'
    yield from rows[:_OPEN_SITEMAPS]
    if folded := rows[_OPEN_SITEMAPS:]:
        yield f"<details><summary>{say('Show {count:,} more', count=len(folded))}</summary>"
        yield from (*folded, "</details>")
    if rest := len(sitemaps) - len(rows):
        yield f'<p class="rest">{say("And {count:,} more.", count=rest)}</p>'
    yield "</div></section>"


def _sitemap(file: File, is_at_risk: bool) -> str:
    most = limits.SITEMAP_ENTRIES
    if file.kind == "sitemapindex":
        entries = say("Sitemaps: {count:,} (limit {most:,})", count=file.entries, most=most)
    else:
        entries = say("Pages: {count:,} (limit {most:,})", count=file.entries, most=most)
    if file.bytes < limits.MIB:
        size = say("{size:,.1f} kB (limit 50 MB)", size=file.bytes / limits.KIB)
    else:
        size = say("{size:,.1f} MB (limit 50 MB)", size=file.bytes / limits.MIB)
    meters = _meter(entries, file.entries, most) + _meter(size, file.bytes, limits.SITEMAP_BYTES)
    badge = f' <span class="badge">{say("Has a serious error")}</span>' if is_at_risk else ""
    return f'<div class="sitemap"><b>{as_html(file.path)}{badge}</b>{meters}</div>'


def _meter(label: str, value: int, limit: int) -> str:
    mood = "minor"
    if value > limit:
        mood, label = "error", say("{amount}: over the limit", amount=label)
    elif value >= limit * _NEARLY_FULL:
        mood = "warning"
    return (
        f'<label class="{mood}">{label}<progress value="{value}" max="{limit}"></progress></label>'
    )


def _list(lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield "<ul>"
        yield from (f"<li>{as_html(line)}</li>" for line in lines[:_MOST_LINES])
        if len(lines) > _MOST_LINES:
            yield f"<li>{say('And {count:,} more.', count=len(lines) - _MOST_LINES)}</li>"
        yield "</ul>"


def _data(lists: Sequence[RowList], origin: str, room: int) -> Iterator[str]:
    """Give report.js its texts, and as much of each list as fits in `room` bytes."""
    # The script fills in these values, so each is passed on as its own placeholder.
    values = {name: f"{{{name}}}" for name in ("count", "total")}
    texts = {
        "more": say("Show more ({count} left)", **values),
        "found": say("Found: {count}.", **values),
        "cut": say(
            "This report holds only {count} of these {total}. "
            "Your developer can get the whole list.",
            **values,
        ),
        "unsearched": say("Not in this report, and so not searched: {count}.", **values),
    }
    settings = {
        "texts": texts,
        "labels": html_lists.labels(),
        "origin": origin,
        "openRows": html_lists.OPEN_ROWS,
    }
    yield '<script id="data" type="application/json">['
    yield html_lists.as_json(settings)
    for rows, share in zip(lists, shares([x.size for x in lists], max(room, 0)), strict=True):
        yield ","
        yield from rows.data(share)
    yield "]</script>"
