"""Writes a record of every vendor call before its search is answered, and cache hits in batches."""

import atexit
import logging
import threading
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError
from django.db.models import Max, Sum
from msgspec import Struct

from providers import Outcome
from search.models import BudgetSpend, DailyUsage, SiteUsage, UsageRecord
from search.spend import budgets, ledger
from search.spend.payer import Payer

logger = logging.getLogger(__name__)

FIGURES = ("cost_micros", "duration_ms", "calls", "errors", "cache_hits")

_FLUSH_SECONDS = 1
_PRUNE_BATCH = 2000
_SHARED_COLUMNS = "user_id, work_id, api_key_id, provider, credential, cost_micros, duration_ms"
_INSERT_RECORD = (
    f"INSERT INTO search_usagerecord ({_SHARED_COLUMNS}, created_at, kind, outcome, http_status)"
    f" VALUES ({', '.join(['%s'] * 11)})"
)
_ADD_TO_DAY = (
    f"INSERT INTO search_dailyusage AS totals ({_SHARED_COLUMNS}, calls, errors, cache_hits, day, identity)"
    f" VALUES ({', '.join(['%s'] * 12)}) ON CONFLICT (identity) DO UPDATE SET "
) + ", ".join(f"{column} = totals.{column} + excluded.{column}" for column in FIGURES)


class Account(Struct, frozen=True):
    """What usage is totalled by."""

    payer: Payer
    provider: str
    credential: str

    def columns(self) -> tuple[Any, ...]:
        work, key = self.payer.work_id, self.payer.api_key_id
        return self.payer.user_id, work and work.hex, key and key.hex, self.provider, self.credential


class Call(Struct, frozen=True):
    account: Account
    kind: str
    outcome: Outcome
    http_status: int | None
    duration_ms: int
    cost_micros: int


def record_call(call: Call, reservation: budgets.Reservation) -> None:
    """The record, the day's totals and the settled budgets commit together."""
    figures = call.cost_micros, call.duration_ms
    corrections = budgets.corrections(reservation, call.cost_micros)
    with ledger.entry() as execute:
        budgets.settle(execute, corrections)
        now = datetime.now(UTC).isoformat(" ").removesuffix("+00:00")  # As Django stores it
        details = now, call.kind, call.outcome.value, call.http_status
        execute(_INSERT_RECORD, [*call.account.columns(), *figures, *details])
        _add_to_day(execute, call.account, reservation.day, *figures, 1, int(call.outcome != Outcome.OK), 0)


def _add_to_day(execute: ledger.Execute, account: Account, day: date, *figures: int) -> None:
    columns = account.columns()
    identity = ":".join(map(str, (day, *columns)))
    execute(_ADD_TO_DAY, [*columns, *figures, day.isoformat(), identity])


_hits: Counter[tuple[Account, date]] = Counter()
_hits_lock = threading.Lock()


def count_cache_hit(account: Account) -> None:
    with _hits_lock:
        if not _hits:
            timer = threading.Timer(_FLUSH_SECONDS, flush_cache_hits)
            timer.daemon = True
            timer.start()
        _hits[account, datetime.now(UTC).date()] += 1


@atexit.register
def flush_cache_hits() -> None:
    with _hits_lock:
        hits = dict(_hits)
        _hits.clear()
    try:
        for (account, day), count in hits.items():
            with ledger.entry() as execute:
                _add_to_day(execute, account, day, 0, 0, 0, 0, count)
    except DatabaseError:
        logger.exception("cache_hits_not_counted")


def close_days() -> date:
    """Bring `SiteUsage` up to date, and return the first day that it does not cover."""
    # A call counts on the day it began, so yesterday's totals may still grow.
    first_open = datetime.now(UTC).date() - timedelta(1)
    last_closed = SiteUsage.objects.aggregate(last=Max("day", default=date.min))["last"]
    days = DailyUsage.objects.filter(day__gt=last_closed, day__lt=first_open).values("day", "provider")
    totals = days.annotate(**{figure: Sum(figure) for figure in FIGURES})
    SiteUsage.objects.bulk_create([SiteUsage(**row) for row in totals], ignore_conflicts=True)
    return first_open


def prune() -> int:
    """Delete records past the retention limit, a batch at a time so that searches can write between."""
    now = datetime.now(UTC)
    BudgetSpend.objects.filter(period_start__lt=now.date() - timedelta(days=62)).delete()
    old = UsageRecord.objects.filter(created_at__lt=now - timedelta(days=settings.USAGE_RETENTION_DAYS))
    total = 0
    while deleted := UsageRecord.objects.filter(pk__in=old.values("pk")[:_PRUNE_BATCH]).delete()[0]:
        total += deleted
    return total
