"""Usage summed over days, for the API and the pages."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any

from django.db.models import Q, QuerySet, Sum

from search.models import DailyUsage, SiteUsage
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


def report(whose: Q, group_by: Sequence[str], first: date | None, last: date | None) -> dict[str, Any]:
    """`rows` and `total` for the days from `first` to `last`, both included. An empty `whose` is everyone."""
    usage.flush_cache_hits()
    columns = [GROUPS[name] for name in group_by]
    groups = defaultdict(list)
    for days in _sources(whose, columns, first or date.min, last or date.max):
        for row in days.values(*columns).annotate(*(Sum(figure) for figure in usage.FIGURES)):
            groups[tuple(row[column] for column in columns)].append(row)
    in_order = sorted(groups, key=lambda group: [(value is None, value) for value in group])
    return {
        "rows": [dict(zip(group_by, group, strict=True)) | _figures(groups[group]) for group in in_order],
        "total": _figures([row for rows in groups.values() for row in rows]),
    }


def _sources(whose: Q, columns: Sequence[str], first: date, last: date) -> list[QuerySet[Any]]:
    if whose or not set(columns) <= {"day", "provider"}:
        return [DailyUsage.objects.filter(whose, day__range=(first, last))]
    first_open = usage.close_days()
    return [
        SiteUsage.objects.filter(day__range=(first, last), day__lt=first_open),
        DailyUsage.objects.filter(day__range=(max(first, first_open), last)),
    ]


def _figures(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    sums = {figure: int(sum(row[f"{figure}__sum"] for row in rows)) for figure in usage.FIGURES}
    return {
        "calls": sums["calls"],
        "errors": sums["errors"],
        "cacheHits": sums["cache_hits"],
        "costUsd": to_usd(sums["cost_micros"]),
        "meanDuration": round(sums["duration_ms"] / sums["calls"]) if sums["calls"] else None,
    }
