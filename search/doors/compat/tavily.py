"""Tavily's format: tavily-python, langchain-tavily, LibreChat."""

import time
from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from providers import Notice
from search.doors.api.authentication import gateway_for
from search.doors.api.searches import SEARCH_ERRORS
from search.doors.compat import dates, fields
from search.doors.compat.extraction import extract_each
from search.doors.compat.fields import Count, Ignored, Mapped, OneOrMany
from search.doors.compat.sites import site_filter, site_list
from search.doors.compat.translation import ClientBody, Effect
from search.doors.compat.view import FormatView, search_gateway
from search.doors.openapi.operations import operation
from search.errors import SearchyardError
from search.logs import request_id
from search.options import MAX_QUERY_LENGTH, MAX_RESULTS, MAX_URLS, TIME_RANGES
from search.validation import Choice, Flag, Number, Text

_NO_IMAGES = "No images are given."
_NO_USAGE = "There are no credits to report; /api/usage has the cost."
_NO_DEPTH = "Depth is a setting of the provider."
_WHOLE_PAGES = "Pages are given whole, not as chosen passages."
_RANGES = {name: name for name in TIME_RANGES} | {"d": "day", "w": "week", "m": "month", "y": "year"}
_MODES = {
    "restrict": Effect(),
    "prefer": Effect(warning="No site is preferred: include_domains was not applied.", code="option_ignored"),
}
_LONGEST_DAYS = 36_500


class RawContent(Flag):
    formats = Choice(["markdown", "text"])
    json_schema = {"enum": [True, False, *formats.choices]}

    def run_validation(self, data: Any = None) -> bool:
        return (
            bool(self.formats.run_validation(data)) if isinstance(data, str) else super().run_validation(data)
        )


class TavilySearchBody(ClientBody):
    query = Text(MAX_QUERY_LENGTH)
    max_results = Count(MAX_RESULTS, source="maxResults")
    include_domains = site_list(lambda sites: site_filter(included=sites), source="includeDomains")
    exclude_domains = site_list(lambda sites: site_filter(excluded=sites), source="excludeDomains")
    time_range = Mapped(Choice(list(_RANGES)), _RANGES.get, source="timeRange")
    days = Mapped(Count(), lambda days: dates.within(timedelta(min(days, _LONGEST_DAYS))))
    start_date = dates.first_day(help_text="YYYY-MM-DD, included.")
    end_date = dates.last_day(help_text="YYYY-MM-DD, included.")
    country = fields.country()
    language = fields.language(required=False)
    safe_search = Mapped(Flag(), lambda safe: "strict" if safe else None, source="safeSearch")
    include_raw_content = RawContent(required=False, source="includeContent")
    include_domains_mode = Mapped(Choice(list(_MODES)), _MODES.get)
    include_answer = Ignored("No answers are written, so answer is null.")
    include_images = Ignored(_NO_IMAGES)
    include_image_descriptions = Ignored(_NO_IMAGES)
    include_usage = Ignored(_NO_USAGE)
    search_depth = Ignored(_NO_DEPTH, ["basic"])
    topic = Ignored("The whole web was searched.", ["general"])
    exact_match = Ignored("Quoted phrases go to the provider, but results are not checked for them.")
    filter_by_language = Ignored("The language goes to the provider, but results are not checked for it.")
    filter_by_published_date = Ignored("Undated results remain.")
    auto_parameters = Ignored("No options are chosen automatically.")
    max_age_hours = Ignored("The provider decides how fresh its copy of a page is.", [])

    def clean(self, data: object) -> dict[str, Any]:
        values = super().clean(data)
        if values.get("include_domains_mode") is _MODES["prefer"]:
            values.pop("includeDomains", None)
        return values


class TavilyExtractBody(ClientBody):
    urls = OneOrMany(fields.any_url(), 1, MAX_URLS)
    # The client hangs up after the same time, so our deadline comes a little sooner.
    timeout = Mapped(
        Number(0, 86_400), lambda seconds: min(max(round(seconds * 950), 1000), 120_000), source="timeoutMs"
    )
    extract_depth = Ignored(_NO_DEPTH, ["basic"])
    format = Ignored("Pages come in the provider's own format, which is mostly Markdown.", ["markdown"])
    include_images = Ignored(_NO_IMAGES)
    include_favicon = Ignored("Extracted pages have no favicon.")
    include_usage = Ignored(_NO_USAGE)
    query = Ignored(_WHOLE_PAGES)
    chunks_per_source = Ignored(_WHOLE_PAGES)


class TavilyResult(Struct):
    title: str
    url: str
    content: str
    score: float
    raw_content: str | None
    published_date: datetime | None
    favicon: str | None


class TavilyReply(Struct, kw_only=True):
    response_time: float
    request_id: str
    warnings: list[Notice]


class TavilySearchReply(TavilyReply):
    query: str
    results: list[TavilyResult]
    answer: None = None
    follow_up_questions: None = None
    images: list[str] = []


class TavilyPage(Struct):
    url: str
    title: str
    raw_content: str
    images: list[str] = []


class TavilyFailure(Struct):
    url: str
    error: str


class TavilyExtractReply(TavilyReply):
    results: list[TavilyPage]
    failed_results: list[TavilyFailure]


class TavilyDetail(Struct):
    error: str
    code: str


class TavilyError(Struct):
    detail: TavilyDetail


class TavilyView(FormatView):
    error_reply = TavilyError
    error_statuses = {413: 400}  # tavily-python shows no message with a 413.

    def error_body(self, error: SearchyardError) -> TavilyError:
        return TavilyError(TavilyDetail(error.message, error.code))

    @operation(TavilySearchReply, body=TavilySearchBody, errors=SEARCH_ERRORS, example={"query": "compost"})
    def search(self, request: Request) -> Response:
        """Search, in Tavily's format."""
        asked = TavilySearchBody.translate(request.data)
        reply = search_gateway(request).search(asked.body)
        results = [
            TavilyResult(
                r.title, r.url, r.snippet, r.score, r.content or None, r.published_date, r.favicon_url
            )
            for r in asked.kept(reply.results)
        ]
        return Response(
            TavilySearchReply(
                reply.query,
                results,
                response_time=reply.duration / 1000,
                request_id=request_id.get() or "",
                warnings=asked.warnings(reply.warnings),
            )
        )

    @operation(
        TavilyExtractReply,
        body=TavilyExtractBody,
        errors=SEARCH_ERRORS,
        example={"urls": "https://example.com/"},
    )
    def extract(self, request: Request) -> Response:
        """Get the text of web pages, in Tavily's format."""
        started = time.monotonic()
        asked = TavilyExtractBody.translate(request.data)
        pages, failed = extract_each(gateway_for(request), **asked.body)
        cuts = [
            Notice("limit_reached", f"{page.url} was cut at {len(page.content):,} characters.", "urls")
            for page in pages
            if page.truncated
        ]
        return Response(
            TavilyExtractReply(
                [TavilyPage(page.url, page.title or "", page.content) for page in pages],
                [TavilyFailure(page.url, page.message) for page in failed],
                response_time=round(time.monotonic() - started, 3),
                request_id=request_id.get() or "",
                warnings=asked.warnings(cuts),
            )
        )
