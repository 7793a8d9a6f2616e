"""The rules on `lastmod`, `changefreq` and `priority`."""

import re
import time
from collections.abc import Sequence

from ..errors import nearest
from ..sentences import say
from ..sites.sitemap import Contents, OpenSitemap
from ..xml.batch import Batch
from ..xml.dates import DAY, FULL_DATE, moment
from .rule import ERROR, GOOGLE_SITEMAPS, OFF, PROTOCOL, WARNING, Rule
from .scopes import AcrossBatches, EachBatch, Problem, Problems, StatefulCheck, each_value, having

_W3C = "https://www.w3.org/TR/NOTE-datetime"
# For speed, one match shows that a whole batch has real dates of this century (not 29 February).
_DAY = r"(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
_TIME = r"T(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+|)|)(?:Z|[+-](?:0\d|1[0-4]):[0-5]\d)"
ORDINARY_DATES = re.compile(rf"(?:20\d\d-(?:{_DAY})(?:{_TIME}|)\0)*+", re.A)


def _entry(name: str, value: str) -> str:
    return f"<url><loc>https://example.uz/tea/</loc><{name}>{value}</{name}></url>"


def _invalid_dates(batch: Batch, _file: OpenSitemap) -> Problems:
    dates = batch.texts("lastmod")
    if ORDINARY_DATES.fullmatch("\0".join([*dates.values, ""])):
        return
    invalid = dates.where(lambda value: moment(value) is None)
    misspelled = invalid.where(lambda value: moment(_restamped(value)) is not None)
    message = say("lastmod needs a T before the time and a zone like +05:00")
    yield Problem(message, repair=_restamped, at=misspelled)
    yield Problem(_why_invalid, at=invalid.without(misspelled))


def _restamped(value: str) -> str:
    """Put a T before the time, and a colon in the zone."""
    day, clock = value[:10], value[11:].upper().replace(" ", "")
    if clock[-5:-4] in ("+", "-"):
        clock = f"{clock[:-2]}:{clock[-2:]}"
    return f"{day}T{clock}" if value[10:11] in (" ", "T", "t") else value


def _why_invalid(value: str) -> str:
    if not value:
        return say("lastmod is empty; leave the element out")
    if moment(_restamped(value) + "Z") is not None:
        return say(
            "lastmod has a time but no zone; add Z or one such as +05:00, or give only the date"
        )
    if re.fullmatch(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?", value, re.A):
        return say("lastmod is not a real date or time")
    return say("lastmod must be like 2026-03-04 or 2026-03-04T09:15:00+05:00")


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
    check=EachBatch(_invalid_dates, only_if=having("lastmod")),
)


def _imprecise(value: str, _file: OpenSitemap) -> Problems:
    if len(value) < FULL_DATE and moment(value) is not None:
        yield Problem(say("lastmod should give the day, like 2026-03-04"))


LASTMOD_IMPRECISE = Rule(
    "lastmod-imprecise",
    WARNING,
    "`lastmod` gives only a year or a month",
    "That is a W3C date, but the protocol's schema refuses it, and it tells a crawler little.",
    PROTOCOL,
    bad=_entry("lastmod", "2026-03"),
    good=_entry("lastmod", "2026-03-04"),
    check=each_value("lastmod", _imprecise, only_if=lambda dates: min(map(len, dates)) < FULL_DATE),
)


def _future(value: str, file: OpenSitemap) -> Problems:
    start = moment(value)
    if start is not None and start > file.now + DAY:
        yield Problem(say("lastmod is in the future"))


def _any_recent(dates: Sequence[str]) -> bool:
    """Whether a date may be over 24 hours ahead. It tests for 8, as zones are ignored here."""
    return max(dates) >= time.strftime("%Y-%m-%dT%H", time.gmtime(time.time() + 8 * 3600))


LASTMOD_FUTURE = Rule(
    "lastmod-future",
    WARNING,
    "`lastmod` is more than a day ahead",
    "Google uses `lastmod` only while it proves accurate.",
    GOOGLE_SITEMAPS,
    bad=_entry("lastmod", "2999-03-04"),
    good=_entry("lastmod", "2026-03-04"),
    check=each_value("lastmod", _future, only_if=_any_recent),
)


def _zero_date(value: str, _file: OpenSitemap) -> Problems:
    if value < "1970-01-02" and moment(value) is not None:
        yield Problem(say("lastmod is 1970-01-01 or earlier; leave it out if it is not known"))


LASTMOD_PLACEHOLDER = Rule(
    "lastmod-placeholder",
    WARNING,
    "`lastmod` is 1970-01-01 or earlier",
    "It is the zero value of a date that the page does not have. Leave the element out.",
    GOOGLE_SITEMAPS,
    bad=_entry("lastmod", "0001-01-01T00:00:00+00:00"),
    good=_entry("lastmod", "2026-03-04"),
    check=each_value("lastmod", _zero_date, only_if=lambda dates: min(dates) < "1970-01-02"),
)


class _UniformDates(StatefulCheck):
    def __init__(self) -> None:
        self._count = 0
        self._extremes: list[int] = []

    def check(self, batch: Batch) -> Problems:
        dates = batch.texts("lastmod").values
        if moments := [each for each in map(moment, dates) if each is not None]:
            self._count += len(moments)
            self._extremes = [min(moments + self._extremes), max(moments + self._extremes)]
        return ()

    def finish(self, file: OpenSitemap, contents: Contents) -> Problems:
        if self._count >= 20 and max(self._extremes) - min(self._extremes) <= 60:
            yield Problem(say("Every lastmod is the same: it looks like the time of the build"))


LASTMOD_UNIFORM = Rule(
    "lastmod-uniform",
    OFF,
    "Twenty or more entries all have a `lastmod` within one minute",
    "That is the time of the build, not of each page's last change.",
    GOOGLE_SITEMAPS,
    bad="[20 times] " + _entry("lastmod", "2026-03-04T09:15:00Z").replace("tea", "[n]"),
    good="[20 times] https://example.uz/[n]/",
    check=AcrossBatches(_UniformDates),
)

_FREQUENCIES = ["always", "hourly", "daily", "weekly", "monthly", "yearly", "never"]


def _changefreq(value: str, _file: OpenSitemap) -> Problems:
    if value.lower() not in _FREQUENCIES:
        message = say("changefreq must be one of {words}", words=", ".join(_FREQUENCIES))
        yield Problem(message, suggest=lambda value: nearest(value, _FREQUENCIES))
    elif value not in _FREQUENCIES:
        yield Problem(say("changefreq must be in lower case"), repair=value.lower())


CHANGEFREQ_INVALID = Rule(
    "changefreq-invalid",
    ERROR,
    "`changefreq` is not one of the protocol's words",
    "They are always, hourly, daily, weekly, monthly, yearly and never, in lower case.",
    PROTOCOL,
    bad=_entry("changefreq", "Daily"),
    good=_entry("changefreq", "daily"),
    repairs=True,
    check=each_value("changefreq", _changefreq),
)

_PRIORITY = re.compile(r"\+?(?:0*1(?:\.0*)?|0+(?:\.[0-9]*)?|\.[0-9]+)")


def _priority(value: str, _file: OpenSitemap) -> Problems:
    if not _PRIORITY.fullmatch(value.replace(",", ".")):
        yield Problem(say("priority must be a decimal from 0.0 to 1.0"))
    elif "," in value:
        yield Problem(say("priority needs a point, not a comma"), repair=value.replace(",", "."))


PRIORITY_INVALID = Rule(
    "priority-invalid",
    ERROR,
    "`priority` is not a decimal from 0 to 1",
    "A comma for the point comes from formatting the number in the site's locale.",
    PROTOCOL,
    bad=_entry("priority", "0,5"),
    good=_entry("priority", "0.5"),
    repairs=True,
    check=each_value("priority", _priority),
)
