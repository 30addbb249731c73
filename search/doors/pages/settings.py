"""`/settings/`: a user's providers and API keys."""

from datetime import timedelta
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone

from search import keys
from search.doors.forms.base import BodyForm
from search.doors.pages import snippets
from search.doors.pages.access import SignedInRequest, page, posted
from search.doors.pages.fields import work_menu
from search.doors.pages.providers import overview
from search.levels import Level
from search.models import ApiKey


class KeyForm(BodyForm):
    name = forms.CharField(label="Name", widget=forms.TextInput({"placeholder": "Such as Laptop"}))
    days = forms.TypedChoiceField(
        label="Expires",
        required=False,
        coerce=int,
        choices=[("", "Never"), *((days, f"In {days} days") for days in (7, 30, 90, 365))],
    )

    def __init__(self, user: User, data: QueryDict | None) -> None:
        super().__init__(data)
        self.user = user
        self.fields["workId"] = work_menu(user, "Not bound to one")

    def save(self) -> tuple[ApiKey, str]:
        body = self.filled_in()
        if days := body.pop("days", None):
            body["expiresAt"] = (timezone.now() + timedelta(days)).isoformat()
        return keys.issue_key(self.user, body)


@page("GET", "POST")
def settings(request: SignedInRequest) -> HttpResponse:
    form = KeyForm(request.user, posted(request))
    if form.submit():
        # No redirect: that would mean storing the key in a session or a cookie.
        row, key = form.result
        context = {"row": row, "key": key, "snippets": snippets.for_new_key(request, key)}
        return render(request, "pages/new_key.html", context)
    rows = request.user.api_keys.select_related("work").defer(
        "work__allowed_domains", "work__blocked_domains"
    )
    context = {"overview": overview(Level(request.user)), "keys": rows, "form": form}
    return render(request, "pages/settings.html", context)


@page("POST")
def revoke_key(request: SignedInRequest, key_id: UUID) -> HttpResponse:
    keys.revoke_key(request.user, key_id)
    messages.success(request, "The key is revoked.")
    return redirect("settings")
