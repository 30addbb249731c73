from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest

from providers import Outcome
from search.cascade.resolution import Source
from search.doors.admin.base import PROVIDER_CHOICES, NoChanging, NoDeleting, choice_filter
from search.models import ApiKey, UsageRecord, Work
from search.models.configs import provider_name
from search.spend.payer import to_usd
from search.templatetags.figures import milliseconds, usd, words


@admin.register(UsageRecord)
class UsageAdmin(NoChanging, NoDeleting):
    fields = list_display = ("created_at", "who", "where", "key", "vendor", "kind", "result", "time", "cost")
    list_display_links = None
    list_filter = [
        ("created_at", admin.DateFieldListFilter),
        choice_filter("provider", PROVIDER_CHOICES),
        choice_filter("outcome", [(o.value, words(o).capitalize()) for o in Outcome if o != Outcome.SKIPPED]),
        "kind",
        choice_filter(
            "credential", [(s.value, s.capitalize()) for s in Source if s != Source.DEFAULT], "whose key"
        ),
    ]
    ordering = ["-pk"]
    sortable_by = ()  # Any other order would sort the whole table.
    search_fields = ["user__username"]
    search_help_text = "By the whole name of a user or a work, or an API key's first nine characters."

    def get_queryset(self, request: HttpRequest) -> QuerySet[UsageRecord]:
        return UsageRecord.objects.prefetch_related(
            "user", "api_key", Prefetch("work", Work.objects.only("name"))
        )

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        if name := search_term.strip():
            queryset = queryset.filter(
                Q(user__in=list(User.objects.filter(username__iexact=name).values_list("pk", flat=True)))
                | Q(work__in=list(Work.objects.filter(name__iexact=name).values_list("pk", flat=True)))
                | Q(api_key__in=list(ApiKey.objects.filter(prefix=name).values_list("pk", flat=True)))
            )
        return queryset, False

    @admin.display(description="user")
    def who(self, record: UsageRecord) -> str:
        return _named(record.user, record.user_id)

    @admin.display(description="work")
    def where(self, record: UsageRecord) -> str:
        return _named(record.work, record.work_id)

    @admin.display(description="API key")
    def key(self, record: UsageRecord) -> str:
        return _named(record.api_key and record.api_key.prefix, record.api_key_id)

    @admin.display(description="provider")
    def vendor(self, record: UsageRecord) -> str:
        return provider_name(record.provider)

    @admin.display(description="outcome")
    def result(self, record: UsageRecord) -> str:
        failed_with = record.outcome != Outcome.OK and record.http_status
        return words(record.outcome) + (f" ({failed_with})" if failed_with else "")

    def time(self, record: UsageRecord) -> str:
        return milliseconds(record.duration_ms)

    def cost(self, record: UsageRecord) -> str:
        return usd(to_usd(record.cost_micros))


def _named(subject: object, id: object) -> str:
    """Usage outlives its user, work and key."""
    return str(subject) if subject else f"Deleted ({str(id)[:8]})" if id else "–"
