"""Providers at a user's level or a work's."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from search import works
from search.doors.forms.providers import ProviderForm
from search.doors.forms.status import statuses
from search.doors.pages.access import SignedInRequest, page, posted
from search.levels import Level


def overview(level: Level) -> dict[str, Any]:
    providers = statuses(level)
    return {
        "url": _home(level),
        "providers": providers,
        "in_use": [status for status in providers if status.resolved.usable],
        "incomplete": [status for status in providers if status.resolved.enabled and status.lack],
        "failover": providers[0].scope.failover,
    }


@page("GET", "POST")
def user_provider(request: SignedInRequest, provider_id: str) -> HttpResponse:
    return _provider(request, Level(request.user), provider_id, can_change=True)


@page("GET", "POST")
def work_provider(request: SignedInRequest, work_id: UUID, provider_id: str) -> HttpResponse:
    membership = works.membership(request.user, work_id, must_manage=request.method == "POST")
    level = Level(request.user, membership.work)
    return _provider(request, level, provider_id, can_change=membership.is_manager)


def _provider(request: SignedInRequest, level: Level, provider_id: str, *, can_change: bool) -> HttpResponse:
    form = ProviderForm(level, provider_id, posted(request))
    if form.submit():
        test = "test" in request.POST
        form.report(request, request.user, test=test)
        return redirect(request.path if test else _home(level))
    if not can_change:
        form.make_read_only()
    context = {"form": form, "status": form.status, "home": _home(level), "can_change": can_change}
    return render(request, "pages/provider.html", context | {"work": level.work})


def _home(level: Level) -> str:
    return reverse("work", args=[level.work.pk]) if level.work else reverse("settings")
