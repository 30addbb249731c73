from collections.abc import Mapping
from typing import Any

from providers import (
    Found,
    Hit,
    Outcome,
    Provider,
    RateLimit,
    Request,
    Response,
    SearchOptions,
    Setting,
    api_key,
    dig,
    items,
    number,
)
from providers.locales import market_code
from providers.vendors import google
from providers.vendors.serpapi_engines import ENGINES


class SerpApi(Provider):
    id = "serpapi"
    name = "SerpApi"
    key_url = "https://serpapi.com/manage-api-key"
    default_base_url = "https://serpapi.com"
    list_price = 0.025
    default_timeout = 20
    has_free_check = True
    own_settings = (
        api_key(),
        Setting("engine", "Engine", "choice", "google", "Whose results to fetch.", choices=tuple(ENGINES)),
    )
    features = google.FEATURES

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(settings)
        self._engine = engine = ENGINES[self.settings["engine"]]
        self.features, self.languages, self.regions = engine.features, engine.languages, engine.regions

    def locale(self, language: str | None, region: str | None) -> tuple[str | None, str | None]:
        language_code, region_code = super().locale(language, region)
        if language and self._engine.markets:
            language_code = market_code(language, region if region_code else None, self._engine.markets)
        return language_code, region_code

    def search_request(self, options: SearchOptions) -> Request:
        return self._get("search.json", {"engine": self.settings["engine"], **self._engine.params(options)})

    def parse_search(self, response: Response) -> Found:
        body = self.check(response)
        # "No results" also has an `error`, but its status is Success.
        if dig(body, "search_metadata", "status") != "Success" and "organic_results" not in body:
            if "error" in body or "search_metadata" in body:
                raise self.error(response)
            raise ValueError("Not a search reply.")
        local = body.get("local_results")
        blocks = {
            "knowledgeGraph": body.get("knowledge_graph"),
            "localResults": items(local) or dig(local, "places"),
            "shoppingResults": body.get("shopping_results"),
        }
        return self.found(
            body.get("organic_results", []),
            self._read,
            has_more=bool(dig(body, "serpapi_pagination", "next")),
            total=dig(body, "search_information", "total_results"),
            related=[dig(row, "query") for row in items(body.get("related_searches"))],
            metadata={name: block for name, block in blocks.items() if block},
        )

    def classify(self, response: Response) -> tuple[Outcome | None, object]:
        message = response.json_object()["error"]
        if response.status == 429 and "run out of searches" in message.lower():
            return Outcome.OUT_OF_CREDIT, message
        return Outcome.BAD_KEY if response.status == 403 else None, message

    def rate_limit_info(self) -> RateLimit:
        return self.call(self._get("account.json", {}), self._parse_account)

    def _parse_account(self, response: Response) -> RateLimit:
        """Two figures only: the reply also holds the key and its owner's email address."""
        account = self.check(response)
        left, limit = account["total_searches_left"], account.get("searches_per_month")
        return RateLimit(number(left), number(limit), period="month")

    def _get(self, path: str, params: dict[str, Any]) -> Request:
        return Request(f"{self.base_url}/{path}", params={**params, "api_key": self.settings["apiKey"]})

    def _read(self, row: dict[str, Any]) -> Hit:
        return self.hit(
            google.direct_link(row["link"]),
            row.get("title"),
            row.get("snippet"),
            date=row.get("date"),
            favicon=row.get("favicon"),
        )
