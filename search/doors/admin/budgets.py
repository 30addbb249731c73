from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string

from search.doors.admin.base import Admin, ChangesOnlyForm
from search.models import Budget
from search.spend.standing import with_spent
from search.templatetags.figures import usd


class BudgetForm(ChangesOnlyForm):
    class Meta:
        help_texts = {
            "scope": "Shared keys are the admin's and the environment's.",
            "user": "Only for the scope “One user”.",
            "work": "Only for the scope “One work”.",
            "api_key": "Only for the scope “One API key”.",
            "period": "In UTC. A new budget starts from what its period has already cost.",
        }


@admin.register(Budget)
class BudgetAdmin(Admin):
    form = BudgetForm
    autocomplete_fields = list_select_related = ["user", "work", "api_key"]
    list_display = ["scope", "subject", "period", "limit", "spent", "used"]
    list_filter = ["scope", "period"]
    search_fields = ["user__username", "work__name", "api_key__name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Budget]:
        return with_spent(super().get_queryset(request))

    @admin.display(description="for")
    def subject(self, budget: Budget) -> str:
        return str(budget.user or budget.work or budget.api_key or "Everyone")

    @admin.display(ordering="limit_usd")
    def limit(self, budget: Budget) -> str:
        return usd(budget.limit_usd)

    @admin.display(description="spent in this period")
    def spent(self, budget: Any) -> str:
        return usd(budget.spent_usd) + (" (the highest)" if budget.scope == Budget.Scope.EACH_USER else "")

    def used(self, budget: Budget) -> str:
        return render_to_string("pages/budget_bar.html", {"budget": budget})
