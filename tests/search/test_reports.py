from datetime import UTC, date, datetime, timedelta
from itertools import product

import pytest
from django.db.models import F, Q

from search.models import DailyUsage, SiteUsage
from search.spend import usage
from search.spend.reports import report

TODAY = date(2027, 3, 10)


@pytest.fixture(autouse=True)
def set_today(monkeypatch):
    def set_day(day):
        class Clock(datetime):
            @classmethod
            def now(cls, tz=UTC):
                return cls(day.year, day.month, day.day, tzinfo=tz)

        monkeypatch.setattr(usage, "datetime", Clock)

    set_day(TODAY)
    return set_day


@pytest.fixture(autouse=True)
def _history():
    DailyUsage.objects.bulk_create(
        DailyUsage(
            identity=n,
            day=TODAY - timedelta(age),
            provider=provider,
            user_id=user_id,
            calls=n + 1,
            errors=n % 3,
            cache_hits=n % 5,
            cost_micros=n * 8000,
            duration_ms=n * 333,
        )
        for n, (age, provider, user_id) in enumerate(product([0, 1, 2, 3, 40], ["tavily", "brave"], [1, 2]))
    )


def assert_everyone_is_the_sum_of_users(group_by, first=None, last=None):
    each_user = report(Q(user__in=[1, 2]), group_by, first, last)
    assert each_user["rows"]
    assert report(Q(), group_by, first, last) == each_user


@pytest.mark.parametrize("group_by", [["day", "provider"], ["provider"], ["day"], ["workId", "day"]])
def test_everyones_report_is_the_sum_of_each_users_over_any_period(group_by):
    for oldest, newest in [(50, 0), (0, 0), (1, 1), (2, 1), (3, 2), (40, 3)]:
        assert_everyone_is_the_sum_of_users(group_by, TODAY - timedelta(oldest), TODAY - timedelta(newest))


def test_calls_that_end_after_a_report_or_after_midnight_are_still_counted(set_today):
    report(Q(), ["day"], None, None)
    DailyUsage.objects.filter(day__gte=TODAY - timedelta(1)).update(calls=F("calls") + 100)
    for days_later in (0, 1, 5):
        set_today(TODAY + timedelta(days_later))
        assert_everyone_is_the_sum_of_users(["day"])


def test_a_finished_day_is_summed_only_once():
    before = report(Q(), ["day", "provider"], None, None)
    DailyUsage.objects.filter(day__lt=TODAY - timedelta(1)).delete()
    assert (report(Q(), ["day", "provider"], None, None), SiteUsage.objects.count()) == (before, 6)
