"""The first screen of the HTML report: the site, the verdict, and what the check did not show."""

from collections.abc import Iterator
from typing import NamedTuple

from ..results import File, Report
from ..rules.catalog import RULES
from ..rules.rule import ERROR
from ..sentences import say
from .html_text import decoded
from .plain_rules import plain_rule, rule_in_effect

_NAMED_SITES = 3


class Verdict(NamedTuple):
    mood: str  # the class that gives its colour: "error", "warning" or "good"
    headline: str
    meaning: str = ""


class Figure(NamedTuple):
    label: str
    value: str
    mood: str = ""


def site_name(report: Report) -> str:
    """Name the sites without their schemes. Where no site is known, name the files."""
    names = [decoded(site).partition("://")[2].rstrip("/") for site in report.sites]
    names = list(dict.fromkeys(names or (file.path for file in report.files)))
    shown = ", ".join(names[:_NAMED_SITES])
    if len(names) > _NAMED_SITES:
        return say("{names} and {count:,} more", names=shown, count=len(names) - _NAMED_SITES)
    return shown or say("Unknown site")


def verdict(report: Report) -> Verdict:
    if report.exit_status == 2:
        meaning = say("This report is incomplete, so the site may have more problems.")
        return Verdict("error", say("The check did not finish"), meaning)
    return _why_failed(report) if report.exit_status else _how_passed(report)


def _why_failed(report: Report) -> Verdict:
    headline = say("The site did not pass the check")
    if report.errors:
        return Verdict("error", headline, _how_serious(report))
    if report.strict and report.warnings:
        meaning = say("There are no errors, but this check is set to fail on warnings too.")
        return Verdict("error", headline, meaning)
    if report.dry_run:
        return Verdict("error", say("The sitemap needs repairs"))
    meaning = say("The mistakes were mended. The check passes once the changes are saved.")
    return Verdict("warning", say("The sitemap had to be repaired"), meaning)


def _how_passed(report: Report) -> Verdict:
    if not report.files:
        meaning = say("This report says nothing about the site.")
        return Verdict("warning", say("No sitemap was checked"), meaning)
    if count := report.warnings:
        headline = say("The check passed, with {count:,} {count:warning|warnings}", count=count)
        return Verdict("warning", headline, _how_serious(report))
    if count := sum(report.hidden):
        headline = say(
            "The check passed, but {count:,} {count:problem is|problems are} hidden", count=count
        )
        return Verdict("warning", headline)
    if report.pages.checked < report.pages.listed:
        return Verdict("warning", say("The check passed, but not every page was opened"))
    return Verdict("good", say("No problems found"))


def _how_serious(report: Report) -> str:
    if _is_harmful(report):
        return say("Pages can be lost from search until this is mended.")
    return say("Only details are wrong. No page is likely to be lost from search for them.")


def _is_harmful(report: Report) -> bool:
    return any(plain_rule(rule).impact != "detail" for rule in report.by_rule)


def what_was_checked(report: Report) -> str:
    if report.is_live:
        return say("The live site was checked, unless your developer chose a test copy.")
    return say(
        "The site's files were checked, not the live site. "
        "Visitors are affected only if these files are published."
    )


def figures(report: Report) -> Iterator[Figure]:
    listed, checked, _ = report.pages
    is_cut = len(report.findings) < report.errors + report.warnings  # by --max-per-rule
    is_uncounted = bool(sitemaps_at_risk(report)) or "urls-dropped" in report.by_rule
    yield _pages_at_risk(report, is_lower_bound=is_cut or is_uncounted)
    if report.files and checked == listed and not report.has_all_urls:
        yield Figure(say("Pages checked"), say("{count:,}, not all", count=checked), "warning")
    else:
        mood = "warning" if checked < listed else ""
        yield Figure(say("Pages checked"), _part(checked, listed), mood)
    with_errors = _part(report.pages_with_errors, listed)
    if is_cut:
        with_errors = say(
            "{part:,} or more of {whole:,}", part=report.pages_with_errors, whole=listed
        )
    yield Figure(say("Pages with any error"), with_errors, "minor")


def _pages_at_risk(report: Report, is_lower_bound: bool) -> Figure:
    count = report.pages_at_risk + _lost_with_a_file(report)
    mood = verdict(report).mood if count or _is_harmful(report) else ""
    value = say("{count:,} or more" if is_lower_bound else "{count:,}", count=count)
    if not count and (mood or any(report.hidden) or report.pages.checked < report.pages.listed):
        value = say("Unknown")
    return Figure(say("Pages that search may lose"), value, mood)


def sitemaps_at_risk(report: Report) -> set[File]:
    """Find those that have an error by which a whole sitemap can be lost."""
    files = {file.path: file for file in report.files}
    at_risk = set()
    for count in report.counts:
        if count.level == ERROR and (file := files.get(count.path)):
            rule = rule_in_effect(count.rule, file.kind == "sitemapindex")
            if plain_rule(rule).impact == "file":
                at_risk.add(file)
    return at_risk


def _part(part: int, whole: int) -> str:
    return say("{part:,} of {whole:,}", part=part, whole=whole)


def _lost_with_a_file(report: Report) -> int:
    """A sitemap that is sound, but was out of this run's reach, loses no page."""
    return report.change.unread if report.change and sitemaps_at_risk(report) else 0


def unread(report: Report) -> Iterator[str]:
    if count := _lost_with_a_file(report):
        yield say(
            "{count:,} {count:page|pages} that the sitemap listed before can no longer be read "
            "in it, and may be lost from search.",
            count=count,
        )
    elif count := len({each.path for each in report.counts if RULES[each.rule].stops}):
        yield say(
            "{count:,} {count:sitemap|sitemaps} could not be read to the end. "
            "The pages after the break are not counted here.",
            count=count,
        )


def omissions(report: Report) -> Iterator[str]:
    """Say what the figures leave out: what could not be read or opened, and what was hidden."""
    yield from unread(report)
    if count := report.pages.listed - report.pages.checked:
        yield say(
            "{count:,} {count:page was|pages were} not opened, and may be missing or hidden "
            "from search.",
            count=count,
        )
    if count := report.hidden.baseline:
        yield say(
            "Hidden: {count:,} {count:problem|problems} on the list of known ones (the baseline).",
            count=count,
        )
    if count := report.hidden.new_only:
        yield say(
            "Hidden: {count:,} {count:problem|problems} that the site had before too.",
            count=count,
        )
    if count := report.hidden.ignore:
        yield say(
            "Hidden: {count:,} {count:problem|problems} at addresses that the check is set to "
            "ignore.",
            count=count,
        )
