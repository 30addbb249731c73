"""Providers for everyone, and users' and works' overrides, all through the one typed form."""

from functools import reduce
from operator import or_
from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters

from providers import Outcome
from providers.registry import registry
from search.cascade.resolution import Source
from search.doors.admin.base import PROVIDER_CHOICES, BodyFormAdmin, NoAdding, choice_filter
from search.doors.forms.providers import ProviderForm
from search.doors.forms.status import SOURCES, statuses
from search.levels import Level
from search.models import AdminProviderConfig, UsageRecord, UserProviderConfig, WorkProviderConfig
from search.spend.reports import report

_SOURCES = SOURCES | {Source.USER: "From the user"}


class ProviderFormAdmin(BodyFormAdmin):
    def provider_page(self, request: HttpRequest, form: ProviderForm, **context: Any) -> HttpResponse:
        can_test = form.level.source is Source.ADMIN  # A test of an override would spend another's credit.
        if form.submit():
            test = can_test and "test" in request.POST
            form.report(request, cast(User, request.user), test=test)
            return redirect(request.path if test else f"admin:search_{self.opts.model_name}_changelist")
        return self.form_page(request, form, form.sections, status=form.status, can_test=can_test, **context)

    def uninstalled_page(self, request: HttpRequest, row: Any) -> HttpResponse:
        context = {"title": str(row), "original": row, "fields": self.overridden(row)}
        return self.page(request, "admin/search/uninstalled.html", **context)

    @admin.display(description="overrides")
    def overridden(self, row: Any) -> str:
        provider = registry().get(row.provider)
        declared = provider.declared_settings() if provider else {}
        names = [*row.secrets_saved_at, *row.settings]
        return ", ".join(declared[name].label if name in declared else name for name in names) or "–"


@admin.register(AdminProviderConfig)
class ProviderAdmin(NoAdding, ProviderFormAdmin):
    """Lists the registry, not the table: a provider has no row until something is saved."""

    def get_urls(self) -> list[URLPattern]:
        guarded, name = self.admin_site.admin_view, "search_adminproviderconfig"
        return [
            path("", guarded(self.changelist_view), name=f"{name}_changelist"),
            path("<slug:object_id>/change/", guarded(self.change_view), name=f"{name}_change"),
            path("<slug:object_id>/delete/", guarded(self.delete_view), name=f"{name}_delete"),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        """Only what uninstalled providers left behind is handled as rows, to be deleted."""
        return super().get_queryset(request).exclude(provider__in=registry())

    @method_decorator(sensitive_post_parameters())
    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        data = self.permitted_data(request)
        if object_id not in registry():
            return self.uninstalled_page(request, self.find(request, object_id))
        form = ProviderForm(Level(), object_id, data)
        return self.provider_page(request, form, title=form.status.provider.name)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        month = report(Q(), ["provider"], timezone.now().date().replace(day=1), None)
        usage, errors = {row["provider"]: row for row in month["rows"]}, _last_errors()
        rows = [(s, usage.get(s.provider.id), errors.get(s.provider.id)) for s in statuses(Level())]
        return self.page(
            request,
            "admin/search/providers.html",
            title="Providers",
            rows=rows,
            uninstalled=self.get_queryset(request),
        )


def _last_errors() -> dict[str, UsageRecord]:
    """On the site's own keys: a user's wrong key says nothing about those."""
    failures = UsageRecord.objects.exclude(outcome=Outcome.OK.value).order_by("-pk").values("pk")
    shared = failures.exclude(credential__in=[Source.USER, Source.WORK])
    latest = reduce(or_, (Q(pk=Subquery(shared.filter(provider=id)[:1])) for id in registry()))
    return {record.provider: record for record in UsageRecord.objects.filter(latest)}


class NewOverrideForm(forms.ModelForm):  # type: ignore[type-arg]
    provider = forms.ChoiceField(choices=PROVIDER_CHOICES, help_text="Its settings are on the next page.")


class OverrideAdmin(ProviderFormAdmin):
    form = NewOverrideForm
    list_filter = [choice_filter("provider", PROVIDER_CHOICES), "default"]
    ordering = ["-pk"]

    @method_decorator(sensitive_post_parameters())
    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        data = self.permitted_data(request)
        row = self.find(request, object_id)
        if row.provider not in registry():
            return self.uninstalled_page(request, row)
        level = Level(getattr(row, "user", None), getattr(row, "work", None))
        form = ProviderForm(level, row.provider, data, _SOURCES)
        return self.provider_page(request, form, title=str(row), original=row)

    def has_add_permission(self, request: HttpRequest) -> bool:
        """A new override is empty until it is changed."""
        return super().has_add_permission(request) and self.has_change_permission(request)

    def response_add(
        self, request: HttpRequest, obj: Any, post_url_continue: str | None = None
    ) -> HttpResponse:
        return redirect(reverse(f"admin:search_{self.opts.model_name}_change", args=[obj.pk]))

    @admin.display(description="enabled")
    def switch(self, row: Any) -> str:
        return {None: "Inherit", True: "On", False: "Off"}[row.enabled]


@admin.register(UserProviderConfig)
class UserOverrideAdmin(OverrideAdmin):
    fields = ["user", "provider"]
    autocomplete_fields = list_select_related = ["user"]
    list_display = ["__str__", "switch", "default", "overridden"]
    search_fields = ["user__username"]


@admin.register(WorkProviderConfig)
class WorkOverrideAdmin(OverrideAdmin):
    fields = ["work", "provider"]
    autocomplete_fields = list_select_related = ["work"]
    list_display = ["__str__", "switch", "default", "overridden"]
    search_fields = ["work__name"]
