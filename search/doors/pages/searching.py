"""`/`: try a search."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django import forms
from django.contrib.auth.models import User
from django.http import HttpResponse, QueryDict
from django.shortcuts import render

from providers.registry import registry
from search import options, works
from search.doors.forms.base import BodyForm, WordsField
from search.doors.pages import snippets
from search.doors.pages.access import SignedInRequest, page, posted
from search.doors.pages.fields import menu, work_menu
from search.doors.pages.providers import overview
from search.errors import SearchyardError
from search.facade import Gateway
from search.levels import Level
from search.models import Membership
from search.replies import SearchReply


def _named(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(value, value.capitalize()) for value in values]


def _text(label: str, example: str) -> forms.CharField:
    return forms.CharField(label=label, required=False, widget=forms.TextInput({"placeholder": example}))


def _whole(label: str, hint: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, widget=forms.NumberInput({"placeholder": hint}))


class SearchForm(BodyForm):
    query = forms.CharField(label="Query", widget=forms.SearchInput({"placeholder": "Search the web"}))
    provider = menu("Provider", "The active one", [(id, p.name) for id, p in registry().items()])
    strategy = menu("Strategy", "Failover", _named(options.STRATEGIES[1:]))
    timeRange = menu("Time range", "Any time", [(span, f"Past {span}") for span in options.TIME_RANGES[:-1]])
    safeSearch = menu("Safe search", "The provider's choice", _named(options.SAFE_SEARCH))
    language = _text("Language", "Such as de or pt-BR")
    region = _text("Region", "Such as DE")
    site = _text("Site", "Such as example.com")
    fileType = _text("File type", "Such as pdf")
    maxResults = _whole("Results per page", f"1 to {options.MAX_RESULTS}")
    page = _whole("Page", "1")
    timeoutMs = _whole("Deadline in ms", str(Gateway.default_timeout_ms))
    includeDomains = WordsField(label="Only these domains", rows=2, help_text="One host a line.")
    excludeDomains = WordsField(label="Never these domains", rows=2, help_text="One host a line.")
    includeContent = forms.BooleanField(label="Extract each result's page", required=False)
    cache = forms.BooleanField(label="Use the cache", required=False, initial=True)
    # The buttons under the results. They leave Page alone, so that the next query starts at its top.
    turnTo = forms.IntegerField(required=False, widget=forms.HiddenInput)
    field_order = ["query", "workId"]

    def __init__(self, user: User, data: QueryDict | None, work_id: UUID | None) -> None:
        super().__init__(data, initial={"workId": work_id})
        self.user = user
        self.fields["workId"] = work_menu(user, "None")
        self.order_fields(self.field_order)

    def option_fields(self) -> list[forms.BoundField]:
        return self.visible_fields()[1:]

    def chosen_options(self) -> list[forms.BoundField]:
        return [field for field in self.option_fields() if (field.value() or None) != field.field.initial]

    def body(self) -> dict[str, Any]:
        body = self.filled_in()
        if "turnTo" in body:
            body["page"] = body.pop("turnTo")
        defaults = {"includeContent": False, "cache": True}
        return {name: value for name, value in body.items() if defaults.get(name) is not value}

    def save(self) -> SearchReply:
        return Gateway(self.user).search(self.body())


@page("GET", "POST")
def search(request: SignedInRequest) -> HttpResponse:
    """By POST, because a search costs money and its query belongs in no address or log."""
    linked = _linked_membership(request)
    work = linked.work if linked else None
    form = SearchForm(request.user, posted(request), work.pk if work else None)
    context: dict[str, Any] = {"form": form}
    try:
        if form.submit():
            previous = form.body().get("page", 1) - 1
            context |= {"reply": form.result, "attempts": form.result.attempts, "previous_page": previous}
    except SearchyardError as error:
        context |= {"failure": error, "attempts": error.reply().attempts}
    if form.is_bound and not form.errors:
        context["curl"] = snippets.curl(request, form.body())
    if "reply" not in context and not form.data.get("workId"):
        context["overview"] = overview(Level(request.user, work))
        context["read_only"] = linked and not linked.is_manager
    return render(request, "pages/search.html", context)


def _linked_membership(request: SignedInRequest) -> Membership | None:
    """A link to a work that is not in the menu must fail, or the search would run outside that work."""
    if request.method == "POST" or not request.GET.get("workId"):
        return None
    choice = options.WorkChoice.parse({"workId": request.GET["workId"]})
    return works.membership(request.user, choice["work_id"])
