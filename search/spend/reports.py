"""Usage summed over days, for the API and the pages."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from django.db.models import F, Q, Sum

from search.models import DailyUsage
from search.spend import usage
from search.spend.payer import to_usd

GROUPS = {
    "day": "day",
    "provider": "provider",
    "credential": "credential",
    "user": "user__username",
    "workId": "work_id",
    "keyId": "api_key_id",
}
_SUMMED = ("calls", "errors", "cache_hits", "cost_micros", "duration_ms")


def report(whose: Q, group_by: Sequence[str], first: date | None, last: date | None) -> dict[str, Any]:
    """`rows` and `total` for the days from `first` to `last`, both included."""
    usage.flush_cache_hits()
    days = DailyUsage.objects.filter(whose, day__range=(first or date.min, last or date.max))
    sums = {f"sum_{column}": Sum(column, default=0) for column in _SUMMED}
    columns = [GROUPS[name] for name in group_by]
    order = [F(column).asc(nulls_last=True) for column in columns]  # Databases differ on nulls.
    rows: list[Any] = (
        list(days.values(*columns).annotate(**sums).order_by(*order)) if columns else [days.aggregate(**sums)]
    )
    return {
        "rows": [{name: row[GROUPS[name]] for name in group_by} | _figures([row]) for row in rows],
        "total": _figures(rows),
    }


def _figures(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    calls, errors, hits, micros, duration = (int(sum(row[f"sum_{c}"] for row in rows)) for c in _SUMMED)
    return {
        "calls": calls,
        "errors": errors,
        "cacheHits": hits,
        "costUsd": to_usd(micros),
        "meanDuration": round(duration / calls) if calls else None,
    }
