"""Read W3C dates. `fromisoformat` and the XSD both accept forms that Google refuses."""

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

DAY = 86_400
FULL_DATE = len("2026-03-04")
_EPOCH = date(1970, 1, 1).toordinal()
_TIME = r"([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?"
_ZONE = r"(?:Z|([+-])(0\d|1[0-4]):([0-5]\d))"
_W3C = rf"(?a)(\d{{4}})(?:-(\d\d)(?:-(\d\d)(?:T{_TIME}{_ZONE})?)?)?"


@lru_cache(maxsize=4096)  # several rules ask about each date of a batch
def moment(value: str) -> int | None:
    """Give the start of a W3C date in seconds since 1970, or None if it is not one.

    A date without a time has no zone either, and is taken for a day in UTC.
    """
    parts = re.fullmatch(_W3C, value)
    if not parts:
        return None
    year, month, day, hour, minute, second, sign, zone_hour, zone_minute = parts.groups()
    try:
        seconds = (date(int(year), int(month or 1), int(day or 1)).toordinal() - _EPOCH) * DAY
    except ValueError:
        return None
    if hour:
        seconds += int(hour) * 3600 + int(minute) * 60 + int(second or 0)
    if sign:
        seconds -= int(sign + zone_hour) * 3600 + int(sign + zone_minute) * 60
    return seconds


def is_full_date(value: str) -> bool:
    return len(value) >= FULL_DATE and moment(value) is not None


def ended_before(value: str, deadline: float) -> bool:
    """Whether a full date ended before `deadline`. A bare date ends with its day in UTC."""
    start = moment(value)
    if start is None or len(value) < FULL_DATE:
        return False
    return start + (0 if "T" in value else DAY) < deadline


def is_days_older(old: str, new: str) -> bool:
    """Whether one full date is more than a day before another.

    If either has no time, only their days are compared, each as it is written.
    """
    if FULL_DATE in (len(old), len(new)):
        old, new = old[:FULL_DATE], new[:FULL_DATE]
    start, end = moment(old), moment(new)
    return len(old) >= FULL_DATE and start is not None and end is not None and end - start > DAY


def is_sound(value: str, now: float) -> bool:
    """Whether it is a full date that is neither a zero date nor more than a day ahead."""
    return len(value) >= FULL_DATE and DAY <= (moment(value) or 0) <= now + DAY


def newest(values: Sequence[str], now: float) -> str:
    """Find the newest sound date. The result is empty if there is none.

    For speed, few of them are read: among the dates of one zone, the newest sorts last.
    """
    newest_in_zones = []
    while values:
        if is_sound(last := max(values), now):
            newest_in_zones.append(last)
            zone = last[-1] if last.endswith("Z") else last[FULL_DATE:][-len("+05:00") :]
            values = [each for each in values if not each.endswith(zone)]
        else:
            values = [each for each in values if is_sound(each, now)]
    return max(newest_in_zones, key=lambda each: moment(each) or 0, default="")
