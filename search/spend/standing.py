"""What budgets have spent: a whole list of them in one query."""

from datetime import date
from typing import Any

from django.db.models import (
    BigIntegerField,
    Case,
    F,
    FloatField,
    Func,
    OuterRef,
    QuerySet,
    Subquery,
    Sum,
    Value,
    When,
)
from django.db.models.functions import Cast, Coalesce, Greatest
from django.utils import timezone

from search.cascade.resolution import Source
from search.models import Budget, BudgetSpend, DailyUsage
from search.spend.payer import MICROS_PER_USD


def with_spent(
    budgets: QuerySet[Budget], user_id: int | None = None, day: date | None = None
) -> QuerySet[Any]:
    """Adds `spent_micros` and `spent_usd`: in the period of `day` or today, calls in flight included.

    For the scope eachUser it is this user's, or without one the most that any user has spent.
    """
    today = day or timezone.now().date()
    start = Case(When(period=Budget.Period.DAY, then=Value(today)), default=Value(today.replace(day=1)))
    spends = BudgetSpend.objects.filter(budget=OuterRef("pk"), period_start=OuterRef("start"))
    if user_id:
        spends = spends.filter(subject__in=[0, user_id])
    counted = Subquery(spends.order_by("-micros").values("micros")[:1])

    # Until a period's first call opens its count, a budget stands at what was recorded.
    usage = DailyUsage.objects.filter(day__gte=OuterRef("start"))
    shared = usage.exclude(credential__in=[Source.WORK, Source.USER])
    recorded = {
        Budget.Scope.SITE: shared,
        Budget.Scope.EACH_USER: shared.filter(user=user_id),
        Budget.Scope.USER: shared.filter(user=OuterRef("user")),
        Budget.Scope.WORK: usage.filter(work=OuterRef("work")),
        Budget.Scope.KEY: usage.filter(user=OuterRef("api_key__user"), api_key=OuterRef("api_key")),
    }
    spent: dict[str, Any] = {scope: Coalesce(counted, _cost(rows), 0) for scope, rows in recorded.items()}
    if not user_id:
        # Grouped by the bare column, SQLite would walk the users' index through all of history.
        by_user = shared.values(payer=F("user") + 0).annotate(total=Sum("cost_micros")).order_by("-total")
        most = Subquery(by_user.values("total")[:1])
        spent[Budget.Scope.EACH_USER] = Greatest(Coalesce(counted, 0), Coalesce(most, 0))
    micros = Case(*(When(scope=s, then=value) for s, value in spent.items()), output_field=BigIntegerField())
    in_usd = Cast("spent_micros", FloatField()) / MICROS_PER_USD
    return budgets.annotate(start=start, spent_micros=micros).annotate(spent_usd=in_usd)


def _cost(rows: QuerySet[DailyUsage]) -> Subquery:
    # Unlike Sum, a plain function adds no GROUP BY.
    return Subquery(rows.annotate(total=Func("cost_micros", function="SUM")).values("total"))
