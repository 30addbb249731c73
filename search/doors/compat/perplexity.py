"""Perplexity's search format, which is also LiteLLM's."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Literal

from django.http import HttpResponse
from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from providers import Notice
from providers.text import plain_line
from providers.types import TIME_RANGE_DAYS
from search.doors.api.searches import SEARCH_ERRORS
from search.doors.compat import dates, fields
from search.doors.compat.batches import search_all
from search.doors.compat.fields import Count, Ignored, Mapped, OneOrMany
from search.doors.compat.sites import site_filter, site_list
from search.doors.compat.translation import ClientBody, Effect
from search.doors.compat.view import FormatView, search_gateway
from search.doors.openapi.operations import operation
from search.errors import BudgetExceeded, InvalidRequest, SearchyardError
from search.logs import request_id
from search.options import MAX_BATCH, MAX_QUERY_LENGTH, MAX_RESULTS
from search.validation import Choice, ListOf, Text

_CHARACTERS_PER_TOKEN = 4
_NO_UPDATE_TIMES = "Providers do not say when a page was last updated."
_WHOLE_WEB = "The whole web was searched."


def _domain_filter(entries: Sequence[str]) -> Effect:
    return site_filter(
        included=[entry for entry in entries if not entry.startswith("-")],
        excluded=[entry[1:] for entry in entries if entry.startswith("-")],
    )


def _language_filter(tags: Sequence[str]) -> str | Effect:
    if len(set(tags)) == 1:
        return tags[0]
    return Effect(warning="A search takes one language only, so none was applied.", code="option_ignored")


def _recency(name: str) -> str | Effect:
    return dates.within(timedelta(hours=1)) if name == "hour" else name


class PerplexitySearchBody(ClientBody):
    query = OneOrMany(Text(MAX_QUERY_LENGTH), 1, MAX_BATCH, source="queries", help_text="A list is a batch.")
    max_results = Count(MAX_RESULTS, source="maxResults", help_text="For each query.")
    search_domain_filter = site_list(
        _domain_filter, signed=True, source="includeDomains", help_text="A leading - excludes."
    )
    country = fields.country()
    search_language_filter = Mapped(ListOf(fields.language(), 0, 100), _language_filter, source="language")
    search_recency_filter = Mapped(Choice(["hour", *TIME_RANGE_DAYS]), _recency, source="timeRange")
    search_after_date_filter = dates.first_day(help_text="MM/DD/YYYY, included.")
    search_before_date_filter = dates.last_day(help_text="MM/DD/YYYY, included.")
    max_tokens = Count(help_text="Shared out among the snippets, at four characters a token.")
    max_tokens_per_page = Count(help_text="Cuts each snippet, at four characters a token.")
    last_updated_after_filter = Ignored(_NO_UPDATE_TIMES)
    last_updated_before_filter = Ignored(_NO_UPDATE_TIMES)
    search_mode = Ignored(_WHOLE_WEB, ["web"])
    search_type = Ignored(_WHOLE_WEB, ["web", "fast"])
    search_context_size = Ignored("Snippets are as long as the provider makes them.")


class PerplexityResult(Struct):
    title: str
    url: str
    snippet: str
    date: date | None
    last_updated: None = None


class PerplexityReply(Struct):
    id: str
    results: list[PerplexityResult]
    warnings: list[Notice]
    object: Literal["search"] = "search"


class PerplexityDetail(Struct):
    message: str
    type: str
    param: str | None
    code: str


class PerplexityError(Struct):
    error: PerplexityDetail


class PerplexityView(FormatView):
    error_reply = PerplexityError

    def error_body(self, error: SearchyardError) -> PerplexityError:
        field = next(iter(error.errors)) if isinstance(error, InvalidRequest) else None
        return PerplexityError(PerplexityDetail(error.message, error.code, field, str(error.status)))

    def refuse(self, error: SearchyardError) -> HttpResponse:
        response = super().refuse(error)
        if isinstance(error, BudgetExceeded):
            response["X-Should-Retry"] = "false"  # The SDK would try any 429 twice more.
        return response

    @operation(PerplexityReply, body=PerplexitySearchBody, errors=SEARCH_ERRORS, example={"query": "compost"})
    def search(self, request: Request) -> Response:
        """Search, in Perplexity's and LiteLLM's format."""
        asked = PerplexitySearchBody.translate(request.data)
        in_all, each = asked.body.pop("max_tokens", None), asked.body.pop("max_tokens_per_page", None)
        found, notices, cost_usd = search_all(search_gateway(request), **asked.body)
        results = [
            PerplexityResult(r.title, r.url, r.snippet, r.published_date.date() if r.published_date else None)
            for r in asked.kept(found)
        ]
        if in_all or each:
            _shorten(results, in_all, each)
        reply = PerplexityReply(request_id.get() or "", results, asked.warnings(notices))
        return Response(reply, headers={"X-LiteLLM-Response-Cost": f"{cost_usd:.6f}"})


def _shorten(results: list[PerplexityResult], tokens_in_all: int | None, tokens_each: int | None) -> None:
    for result in results:
        limits = [tokens_each, tokens_in_all and max(tokens_in_all // len(results), 1)]
        result.snippet = plain_line(result.snippet, min(filter(None, limits)) * _CHARACTERS_PER_TOKEN)
