"""`/usage/`: one's own, a managed work's, or everyone's for an admin."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils import timezone

from providers.registry import registry
from search.doors.api.permissions import is_admin_of
from search.doors.pages.access import SignedInRequest, page
from search.doors.pages.charts import Plot, Series
from search.doors.spreadsheet import csv_response
from search.errors import InvalidRequest, NotFound
from search.models import Budget, Membership, UsageRecord, Work
from search.models.configs import provider_name
from search.spend.reports import report
from search.spend.standing import with_spent
from search.templatetags.figures import count, milliseconds, usd

_COLOURS = 11
_COLUMNS = ("day", "provider", "calls", "errors", "cacheHits", "meanDuration", "costUsd")


@dataclass(frozen=True)
class Selection:
    usage: Q
    budgets: Q
    user_id: int | None
    days: int
    last: date

    @property
    def first(self) -> date:
        return self.last - timedelta(self.days - 1)

    def report(self, *group_by: str) -> dict[str, Any]:
        return report(self.usage, group_by, self.first, self.last)


class UsageForm(forms.Form):
    whose = forms.ChoiceField(label="Usage of", required=False)
    days = forms.TypedChoiceField(
        label="Period", coerce=int, choices=[(days, f"The last {days} days") for days in (7, 30, 90, 365)]
    )

    def __init__(self, user: User, query: QueryDict) -> None:
        super().__init__({"days": "30", **query.dict()})
        self.user = user
        managed = Work.objects.filter(memberships__user=user, memberships__role=Membership.Role.MANAGER)
        choices = [("", "You"), *((str(pk), name) for pk, name in managed.values_list("pk", "name"))]
        if is_admin_of(user, UsageRecord):
            choices.insert(1, ("everyone", "Everyone"))
        self.fields["whose"].choices = choices  # type: ignore[attr-defined]

    def selection(self) -> Selection:
        if self.has_error("whose"):
            raise NotFound("You manage no such work.")
        if self.errors:
            raise InvalidRequest({"days": "must be 7, 30, 90 or 365"})
        whose, period = self.cleaned_data["whose"], (self.cleaned_data["days"], timezone.now().date())
        if whose == "everyone":
            return Selection(Q(), Q(scope__in=[Budget.Scope.SITE, Budget.Scope.EACH_USER]), None, *period)
        if whose:
            return Selection(Q(work=UUID(whose)), Q(work=UUID(whose)), None, *period)
        mine = Q(user=self.user)
        budgets = mine | Q(scope=Budget.Scope.EACH_USER) | Q(api_key__user=self.user)
        return Selection(
            mine, budgets | Q(work__in=self.user.memberships.values("work")), self.user.pk, *period
        )


@page("GET")
def usage(request: SignedInRequest) -> HttpResponse:
    form = UsageForm(request.user, request.GET)
    selection = form.selection()
    daily, summary = selection.report("day", "provider"), selection.report("provider")
    by_provider = sorted(summary["rows"], key=lambda row: -row["calls"])
    series = _series([row["provider"] for row in by_provider])
    plot = Plot(daily["rows"], series, selection.first, selection.days)
    budgets = Budget.objects.filter(selection.budgets).select_related("work", "api_key")
    context = {
        "form": form,
        "selection": selection,
        "total": summary["total"],
        "providers": [(series[row["provider"]], row) for row in by_provider],
        "charts": [
            plot.chart("Calls", "calls", count),
            plot.chart("Cost", "costUsd", usd),
            plot.chart("Errors", "errors", count),
            plot.chart("Mean latency", "meanDuration", milliseconds, stacked=False),
        ],
        "budgets": with_spent(budgets, selection.user_id),
    }
    return render(request, "pages/usage.html", context)


@page("GET")
def usage_csv(request: SignedInRequest) -> HttpResponse:
    selection = UsageForm(request.user, request.GET).selection()
    rows = ([row[column] for column in _COLUMNS] for row in selection.report("day", "provider")["rows"])
    return csv_response(f"usage-{selection.first}-to-{selection.last}.csv", _COLUMNS, rows)


def _series(used: list[str]) -> dict[str, Series]:
    """A provider keeps its colour whichever others were used."""
    ids = dict.fromkeys([*registry(), *used])
    return {id: Series(provider_name(id), number % _COLOURS) for number, id in enumerate(ids)}
