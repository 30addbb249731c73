from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.http import QueryDict

from search.discovery import costs, runs
from search.discovery.models import Run
from search.doors.forms.base import BodyForm
from search.errors import NoProviderError, RateLimited
from search.facade import Gateway


class RunForm(BodyForm):
    prompt = forms.CharField(
        label="Prompt",
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "The best open-source project management tools"}),
        help_text="What to discover. The model turns it into queries.",
    )
    queries = forms.CharField(
        label="Queries",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Your own, one a line, in place of the model's.",
    )
    provider = forms.ChoiceField(label="Provider", required=False)
    maxQueries = forms.IntegerField(
        label="Most queries",
        required=False,
        initial=runs.DEFAULT_QUERIES,
        min_value=1,
        max_value=runs.MAX_QUERIES,
    )
    maxPages = forms.IntegerField(
        label="Most pages", required=False, initial=runs.DEFAULT_PAGES, min_value=1, max_value=runs.MAX_PAGES
    )

    def __init__(self, user: User, work_id: UUID, data: QueryDict | None) -> None:
        super().__init__(data, auto_id="run_%s")
        self.gateway, self.work_id = Gateway(user), work_id
        self.scope = self.gateway.scope(work_id)
        self.has_model = bool(settings.LLM_BASE_URL)
        named = [(source.id, source.provider.name) for source in self.scope.usable]
        field: Any = self.fields["provider"]
        field.choices = [("", f"The work's ({named[0][1]})" if named else "None is available"), *named]

    def clean_queries(self) -> list[str]:
        lines = self.cleaned_data["queries"].replace("\ufeff", "").splitlines()
        return list(dict.fromkeys(line.strip() for line in lines if line.strip()))

    def save(self) -> Run | None:
        try:
            return runs.start(self.gateway, self.work_id, self.filled_in())
        except (NoProviderError, RateLimited) as error:
            self.add_error(None, error.message)
            return None

    def estimate(self) -> dict[str, float] | None:
        if not self.scope.usable or self.errors:
            return None
        given = self.filled_in() if self.is_bound else {}
        queries = len(given.get("queries", ())) or given.get("maxQueries", runs.DEFAULT_QUERIES)
        pages = given.get("maxPages", runs.DEFAULT_PAGES)
        cost = costs.estimate(self.scope, given.get("provider"), queries, pages)
        return {"queries": queries, "pages": pages, "cost": cost}
