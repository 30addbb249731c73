"""Date filters finer than `timeRange`, which are held on the results."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from typing import Any

from django.utils import timezone
from msgspec.structs import replace

from providers.types import TIME_RANGE_DAYS
from search.doors.compat.fields import Mapped
from search.doors.compat.translation import Effect
from search.replies import Result
from search.validation import Parsed

_DAY = timedelta(days=1)
_BY_DATE = "Results dated outside this limit were removed, so there may be fewer; undated ones remain."


def within(age: timedelta) -> Effect:
    if age in map(timedelta, TIME_RANGE_DAYS.values()):
        return Effect(max_age=age)
    return _since(timezone.now() - age)


def first_day(**options: Any) -> Mapped:
    def since(day: str) -> Effect:
        start = datetime.fromisoformat(day)
        return replace(_since(start), first_day=start.date())

    return Mapped(_day(), since, **options)


def last_day(**options: Any) -> Mapped:
    def until(day: str) -> Effect:
        last = datetime.fromisoformat(day).date()
        return replace(_by_date(lambda published: published.date() <= last), last_day=last)

    return Mapped(_day(), until, **options)


def _day() -> Parsed:
    def parse(text: str) -> str | None:
        for form in ("%Y-%m-%d", "%m/%d/%Y"):
            with suppress(ValueError):
                return datetime.strptime(text, form).replace(tzinfo=UTC).isoformat()
        return None

    return Parsed(parse, "a date as YYYY-MM-DD or MM/DD/YYYY")


def _since(start: datetime) -> Effect:
    def is_recent(published: datetime) -> bool:
        # Midnight is how a date without a time arrives, so it stands for that whole day.
        return published >= start or (published.time() == time() and start - published < _DAY)

    return _by_date(is_recent, timezone.now() - start)


def _by_date(passes: Callable[[datetime], bool], max_age: timedelta | None = None) -> Effect:
    def keeps(result: Result) -> bool:
        return result.published_date is None or passes(result.published_date)

    return Effect(max_age=max_age, keeps=keeps, warning=_BY_DATE)
