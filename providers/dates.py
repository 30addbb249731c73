"""Vendors' dates: ISO 8601, RFC 2822, "Dec 15, 2026" and "3 days ago"."""

import re
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from providers.types import TIME_RANGE_DAYS

_AGO = re.compile(r"(\d{1,4}|an?) (sec|min|hour|day|week|month|year)[a-z]* ago")
_UNIT_SECONDS = {
    "sec": 1,
    "min": 60,
    "hour": 3600,
    "day": 86_400,
    "week": 7 * 86_400,
    "month": 30 * 86_400,
    "year": 365 * 86_400,
}
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTHS = {name: f"{number:02}" for number, name in enumerate(_MONTH_NAMES, 1)}
# The usual form of RFC 2822. The library's parser, which takes all the others, is several times slower.
_HTTP_DATE = re.compile(r"[a-z]{3}, (\d\d) ([a-z]{3}) (\d{4}) (\d\d:\d\d:\d\d) gmt")
_MONTH_FIRST = re.compile(r"(?P<month>[a-z]{3})[a-z]*\.? (?P<day>\d\d?),? (?P<year>\d{4})")
_DAY_FIRST = re.compile(r"(?P<day>\d\d?) (?P<month>[a-z]{3})[a-z]*\.?,? (?P<year>\d{4})")


def parse_date(value: object) -> datetime | None:
    """The moment in UTC, to the second. None for what is unreadable or ambiguous, such as 01/02/2026."""
    if not isinstance(value, str) or not 0 < len(value) < 64:
        return None
    try:
        moment = _read(value.strip())
        if moment.tzinfo is not UTC:
            moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, LookupError, OverflowError):
        return None
    return moment.replace(microsecond=0) if moment.microsecond else moment


def _read(text: str) -> datetime:
    if text[:4].isdigit():
        return datetime.fromisoformat(text)
    text = text.lower()
    if stamp := _HTTP_DATE.fullmatch(text):
        return datetime.fromisoformat(f"{stamp[3]}-{_MONTHS[stamp[2]]}-{stamp[1]}T{stamp[4]}Z")
    if ":" in text:
        return parsedate_to_datetime(text)
    if ago := _AGO.fullmatch("1 day ago" if text == "yesterday" else text):
        count = int(ago[1]) if ago[1].isdigit() else 1
        return datetime.now(UTC) - timedelta(seconds=count * _UNIT_SECONDS[ago[2]])
    if day := _MONTH_FIRST.fullmatch(text) or _DAY_FIRST.fullmatch(text):
        return datetime(int(day["year"]), int(_MONTHS[day["month"]]), int(day["day"]), tzinfo=UTC)
    raise ValueError("not a date")


def range_start(days: int) -> datetime:
    return datetime.now(UTC) - timedelta(days=days)


def first_day(time_range: str | None) -> str | None:
    """The date on which a time range starts, as YYYY-MM-DD."""
    return time_range and range_start(TIME_RANGE_DAYS[time_range]).date().isoformat()
