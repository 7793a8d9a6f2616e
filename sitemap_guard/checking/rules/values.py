"""The rules on `lastmod`, `changefreq` and `priority`."""

import re
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import filterfalse

from ...errors import nearest
from .batch import Batch
from .context import File
from .dates import DAY, moment
from .rule import ERROR, GOOGLE_SITEMAPS, OFF, PROTOCOL, WARNING, Fault, Rule, Verdict, judge

_W3C = "https://www.w3.org/TR/NOTE-datetime"


def _entry(name: str, value: str) -> str:
    return f"<url><loc>https://example.uz/tea/</loc><{name}>{value}</{name}></url>"


LASTMOD_INVALID = Rule(
    "lastmod-invalid",
    ERROR,
    "`lastmod` is not a W3C date",
    "The form is `2026-03-04`, or `2026-03-04T09:15:00+05:00` with a zone. `--fix` repairs a space "
    "for the `T` and a zone without its colon. It never invents a zone or guesses day and month.",
    _W3C,
    bad=_entry("lastmod", "2026-03-04 09:15:00+0500"),
    good=_entry("lastmod", "2026-03-04T09:15:00+05:00"),
    repairs=True,
)
LASTMOD_IMPRECISE = Rule(
    "lastmod-imprecise",
    WARNING,
    "`lastmod` gives only a year or a month",
    "That is a W3C date, but the protocol's schema refuses it, and it tells a crawler little.",
    PROTOCOL,
    bad=_entry("lastmod", "2026-03"),
    good=_entry("lastmod", "2026-03-04"),
)
LASTMOD_FUTURE = Rule(
    "lastmod-future",
    WARNING,
    "`lastmod` is more than a day ahead",
    "Google uses `lastmod` only while it proves accurate.",
    GOOGLE_SITEMAPS,
    bad=_entry("lastmod", "2999-03-04"),
    good=_entry("lastmod", "2026-03-04"),
)
LASTMOD_PLACEHOLDER = Rule(
    "lastmod-placeholder",
    WARNING,
    "`lastmod` is 1970-01-01 or earlier",
    "It is the zero value of a date that the page does not have. Leave the element out.",
    GOOGLE_SITEMAPS,
    bad=_entry("lastmod", "0001-01-01T00:00:00+00:00"),
    good=_entry("lastmod", "2026-03-04"),
)
LASTMOD_UNIFORM = Rule(
    "lastmod-uniform",
    OFF,
    "Twenty or more entries all have a `lastmod` within one minute",
    "That is the time of the build, not of each page's last change.",
    GOOGLE_SITEMAPS,
    bad="[20 times] " + _entry("lastmod", "2026-03-04T09:15:00Z").replace("tea", "[n]"),
    good="[20 times] https://example.uz/[n]/",
)
CHANGEFREQ_INVALID = Rule(
    "changefreq-invalid",
    ERROR,
    "`changefreq` is not one of the protocol's words",
    "They are always, hourly, daily, weekly, monthly, yearly and never, in lower case.",
    PROTOCOL,
    bad=_entry("changefreq", "Daily"),
    good=_entry("changefreq", "daily"),
    repairs=True,
)
PRIORITY_INVALID = Rule(
    "priority-invalid",
    ERROR,
    "`priority` is not a decimal from 0 to 1",
    "A comma for the point comes from formatting the number in the site's locale.",
    PROTOCOL,
    bad=_entry("priority", "0,5"),
    good=_entry("priority", "0.5"),
    repairs=True,
)

_FREQUENCIES = ["always", "hourly", "daily", "weekly", "monthly", "yearly", "never"]
_PRIORITY = re.compile(r"\+?(?:0*1(?:\.0*)?|0+(?:\.[0-9]*)?|\.[0-9]+)")
# Real dates of this century, but for 29 February. These need no closer look unless they are recent.
_DAY = r"(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
_TIME = r"T(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+|)|)(?:Z|[+-](?:0\d|1[0-4]):[0-5]\d)"
ORDINARY_DATES = re.compile(rf"(?:20\d\d-(?:{_DAY})(?:{_TIME}|)\0)*", re.A)


def _restamped(value: str) -> str:
    """With a T before the time, and a colon in the zone."""
    day, clock = value[:10], value[11:].upper().replace(" ", "")
    if clock[-5:-4] in ("+", "-"):
        clock = f"{clock[:-2]}:{clock[-2:]}"
    return f"{day}T{clock}" if value[10:11] in (" ", "T", "t") else value


def _why_invalid(value: str) -> str:
    if not value:
        return "lastmod is empty; leave the element out"
    if moment(_restamped(value) + "Z") is not None:
        return "lastmod has a time but no zone; add Z or one such as +05:00, or give only the date"
    if re.fullmatch(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?", value, re.A):
        return "lastmod is not a real date or time"
    return "lastmod must be like 2026-03-04 or 2026-03-04T09:15:00+05:00"


_MISSPELLED = LASTMOD_INVALID.says(
    "lastmod needs a T before the time and a zone like +05:00", repair=_restamped
)
_INVALID = LASTMOD_INVALID.says(_why_invalid)
_IMPRECISE = LASTMOD_IMPRECISE.says("lastmod should give the day, like 2026-03-04")
_FUTURE = LASTMOD_FUTURE.says("lastmod is in the future")
_PLACEHOLDER = LASTMOD_PLACEHOLDER.says(
    "lastmod is a zero date; leave it out where a page has none"
)


def diagnose_lastmod(value: str, now: float) -> Iterator[Verdict]:
    start = moment(value)
    if start is None:
        yield _INVALID if moment(_restamped(value)) is None else _MISSPELLED
        return
    if len(value) < len("2026-03-04"):
        yield _IMPRECISE
    if start > now + DAY:
        yield _FUTURE
    elif value[:10] <= "1970-01-01":
        yield _PLACEHOLDER


def _changefreq(value: str) -> Iterator[Verdict]:
    if value.lower() in _FREQUENCIES:
        yield _CHANGEFREQ_CASE
    else:
        yield _CHANGEFREQ


_CHANGEFREQ_CASE = CHANGEFREQ_INVALID.says("changefreq must be in lower case", repair=str.lower)
_CHANGEFREQ = CHANGEFREQ_INVALID.says(
    f"changefreq must be one of {', '.join(_FREQUENCIES)}",
    suggest=partial(nearest, choices=_FREQUENCIES),
)
_COMMA = PRIORITY_INVALID.says(
    "priority needs a point, not a comma", repair=lambda value: value.replace(",", ".")
)
_OUT_OF_RANGE = PRIORITY_INVALID.says("priority must be a decimal from 0.0 to 1.0")


def _priority(value: str) -> Iterator[Verdict]:
    yield _COMMA if _PRIORITY.fullmatch(value.replace(",", ".")) else _OUT_OF_RANGE


def _suspects(dates: Sequence[str], now: float) -> Sequence[str]:
    if not ORDINARY_DATES.fullmatch("\0".join([*dates, ""])):
        return dates
    # No zone is 15 hours behind, so a local time before this one is less than a day ahead.
    recent = time.strftime("%Y-%m-%dT%H", time.gmtime(now + 9 * 3600))
    return [value for value in dates if value >= recent]


def check(batch: Batch) -> Iterator[Fault]:
    file = batch.file
    if dates := batch.texts("lastmod"):
        yield from judge(
            dates, partial(diagnose_lastmod, now=file.now), _suspects(dates.values, file.now)
        )
        if file.is_on(LASTMOD_UNIFORM):
            moments = [each for each in map(moment, dates.values) if each is not None]
            file.tally["lastmod"] += len(moments)
            moments += file.dates
            file.dates = [min(moments), max(moments)] if moments else []
    frequencies = batch.texts("changefreq")
    yield from judge(frequencies, _changefreq, set(frequencies.values).difference(_FREQUENCIES))
    priorities = batch.texts("priority")
    yield from judge(
        priorities, _priority, filterfalse(_PRIORITY.fullmatch, set(priorities.values))
    )


def finish(file: File) -> Iterator[Fault]:
    if file.tally["lastmod"] >= 20 and file.dates and file.dates[1] - file.dates[0] <= 60:
        yield LASTMOD_UNIFORM.says(
            "Every lastmod is the same: it looks like the time of the build"
        ).on_file()
