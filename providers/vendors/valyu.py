from collections.abc import Sequence
from typing import Any

from providers import (
    DomainLimits,
    Extracted,
    Features,
    Found,
    Hit,
    Outcome,
    Page,
    Provider,
    ProviderError,
    Request,
    Response,
    SearchOptions,
    Setting,
    Support,
    api_key,
    dig,
    number,
)
from providers.dates import first_day
from providers.locales import MAJOR_COUNTRIES
from providers.replies import MAX_SNIPPET_LENGTH

PRICE_OF_A_WEB_RESULT = 0.0015
PRICE_OF_THE_DEAREST_RESULT = 0.05
PRICE_OF_A_PAGE = 0.001


class Valyu(Provider):
    id = "valyu"
    name = "Valyu"
    key_url = "https://platform.valyu.ai/"
    default_base_url = "https://api.valyu.ai"
    list_price = 0.015  # Ten web results
    default_timeout = 20
    snippet_markup = "markdown"
    urls_per_extraction = 10
    own_settings = (
        api_key(),
        Setting(
            "searchType",
            "Search type",
            "choice",
            "web",
            "All and proprietary reach datasets, whose results cost up to 33 times as much.",
            choices=("web", "news", "all", "proprietary"),
        ),
    )
    features = Features(
        page_size=20,
        region=Support.NATIVE,
        time_range=Support.NATIVE,
        include_domains=DomainLimits(Support.NATIVE, 100),
        exclude_domains=DomainLimits(Support.NATIVE, 100),
    )
    regions = MAJOR_COUNTRIES

    def search_cost(self, count: int) -> float:
        each = PRICE_OF_A_WEB_RESULT if self.settings["searchType"] == "web" else PRICE_OF_THE_DEAREST_RESULT
        return self.at_most(min(count, self.features.page_size) * each)

    def extract_cost(self, url_count: int) -> float:
        return self.at_most(url_count * PRICE_OF_A_PAGE)

    def search_request(self, options: SearchOptions) -> Request:
        body = {
            "query": options.query,
            "max_num_results": options.count,
            "search_type": self.settings["searchType"],
            "response_length": MAX_SNIPPET_LENGTH,
            "country_code": options.region,
            "start_date": first_day(options.time_range),
            "included_sources": options.include_domains or None,
            "excluded_sources": options.exclude_domains or None,
        }
        return self._post("search", body)

    def parse_search(self, response: Response) -> Found:
        body = self.check(response)
        if not body["success"]:  # Beside a success, `error` is only a remark.
            raise self.error(response)
        rows = body.get("results") or []
        return self.found(rows, self._read, cost_usd=body.get("total_deduction_dollars", None if rows else 0))

    def extract_request(self, urls: Sequence[str]) -> Request:
        return self._post("contents", {"urls": urls, "response_length": "max"})

    def parse_extract(self, response: Response, urls: Sequence[str]) -> Extracted:
        if response.status == 403:  # It may be about one of the pages, so it says nothing of the key.
            return Extracted(failures=dict.fromkeys(urls, self.error(response).detail), cost_usd=0)
        if not response.ok:
            return self.refused(response, urls)
        body = response.json()
        if not body["success"] and not body.get("results"):
            return Extracted(failures=dict.fromkeys(urls, body.get("error")), cost_usd=0)
        return self.extracted(body["results"], self._read_page, body.get("total_cost_dollars"))

    def classify(self, response: Response) -> tuple[Outcome | None, object]:
        body = response.json_object()
        # A 403 is about the key, unless the search could have reached a dataset outside its plan.
        about_key = (
            response.status == 403
            and "error" in body
            and self.settings["searchType"] == "web"
            and "tier_insufficient" not in response.text
            and "key" in str(body["error"]).lower()
        )
        return Outcome.BAD_KEY if about_key else None, body.get("message") or body.get("error")

    def error(self, response: Response) -> ProviderError:
        error, body = super().error(response), response.json_object()
        error.retry_after = number(body.get("retry_after")) or error.retry_after
        error.requests_per_second = number(dig(body, "limit", "requests_per_second")) or None
        return error

    def _post(self, path: str, body: dict[str, Any]) -> Request:
        return Request(f"{self.base_url}/v1/{path}", {"x-api-key": self.settings["apiKey"]}, json=body)

    def _read(self, row: dict[str, Any]) -> Hit:
        content = row.get("content")  # A dataset's is a table, not text.
        return self.hit(
            row["url"],
            row.get("title"),
            content if content and isinstance(content, str) else row.get("description"),
            score=row.get("relevance_score"),
            date=row.get("publication_date"),
        )

    def _read_page(self, row: dict[str, Any]) -> tuple[str, Page | str | None]:
        if row.get("status") == "failed":
            return row["url"], row.get("error")
        content = row["content"]
        return row["url"], Page(
            str(content) if isinstance(content, int | float) else content, row.get("title")
        )
