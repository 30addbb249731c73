from collections.abc import Mapping, Sequence
from math import ceil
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
    RateLimit,
    Request,
    Response,
    SearchOptions,
    Setting,
    Support,
    api_key,
    dig,
    items,
    number,
)
from providers.country_names import COUNTRY_NAMES

URLS_PER_CREDIT = 5


class Tavily(Provider):
    id = "tavily"
    name = "Tavily"
    key_url = "https://app.tavily.com/"
    is_default = True
    default_base_url = "https://api.tavily.com"
    list_price = 0.008
    snippet_markup = "markdown"
    urls_per_extraction = 20
    has_free_check = True
    regions = COUNTRY_NAMES
    own_settings = (
        api_key(),
        Setting(
            "searchDepth",
            "Search depth",
            "choice",
            "basic",
            "Advanced costs twice as much.",
            choices=("basic", "advanced"),
        ),
        Setting(
            "keyless",
            "Keyless trial",
            "boolean",
            False,
            "Use Tavily's no-key trial where there is no key.",
            admin_only=True,
        ),
    )
    features = Features(
        page_size=20,
        max_query_characters=400,
        language=Support.NATIVE,
        region=Support.NATIVE,
        safe_search=Support.NATIVE,
        time_range=Support.NATIVE,
        include_domains=DomainLimits(Support.NATIVE, 300),
        exclude_domains=DomainLimits(Support.NATIVE, 150),
    )

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(settings)
        self.has_free_check = not self.is_trial  # The trial has no account to ask about

    @property
    def is_trial(self) -> bool:
        return bool(self.settings["keyless"]) and not self.settings["apiKey"]

    def missing_settings(self) -> list[Setting]:
        return [] if self.is_trial else super().missing_settings()

    def usual_timeout(self) -> float:
        return 20 if self.settings["searchDepth"] == "advanced" else self.default_timeout

    def escape_query(self, query: str) -> str:
        """Tavily refuses a query of nothing but `site:` terms, so those are searched as host names too."""
        words = query.split()
        if all(word.lower().startswith("site:") for word in words):
            return " ".join([words[0].replace(":", " ")[5:].strip() or "site", *words])
        return query

    def domain_entry(self, domain: str) -> str:
        return domain if "." in domain else f"*.{domain}"

    def search_cost(self, count: int) -> float:
        return self._credits(2 if self.settings["searchDepth"] == "advanced" else 1)

    def extract_cost(self, url_count: int) -> float:
        return self._credits(ceil(url_count / URLS_PER_CREDIT))

    def search_request(self, options: SearchOptions) -> Request:
        body = {
            "query": options.query,
            "max_results": options.count,
            "search_depth": self.settings["searchDepth"],
            "language": options.language,
            "filter_by_language": True if options.language else None,
            "country": options.region,
            "safe_search": options.safe_search and options.safe_search != "off",
            "time_range": options.time_range,
            "include_domains": options.include_domains or None,
            "exclude_domains": options.exclude_domains or None,
            "include_published_date": True,
            "include_favicon": True,
            "include_usage": True,
        }
        return Request(f"{self.base_url}/search", self._headers(), json=body)

    def parse_search(self, response: Response) -> Found:
        body = self.check(response)
        # The list may be left out when it is empty, but then the rest of a reply is there.
        rows = body.get("results", []) if "query" in body else body["results"]
        return self.found(rows, self._read, cost_usd=self._billed(body))

    def extract_request(self, urls: Sequence[str]) -> Request:
        return Request(
            f"{self.base_url}/extract", self._headers(), json={"urls": urls, "include_usage": True}
        )

    def parse_extract(self, response: Response, urls: Sequence[str]) -> Extracted:
        body = self.check(response)
        rows = body["results"] + items(body.get("failed_results"))
        return self.extracted(rows, self._read_page, self._billed(body))

    def classify(self, response: Response) -> tuple[Outcome | None, object]:
        body = response.json_object()
        outcome = {432: Outcome.OUT_OF_CREDIT, 433: Outcome.OUT_OF_CREDIT, 434: Outcome.UNAVAILABLE}
        match body:
            case {"detail": {"error": text}} | {"detail": [{"msg": text}, *_]} | {"error": {"message": text}}:
                return outcome.get(response.status), text
        return outcome.get(response.status), None

    def rate_limit_info(self) -> RateLimit | None:
        return self.call(Request(f"{self.base_url}/usage", self._headers()), self._parse_usage)

    def _parse_usage(self, response: Response) -> RateLimit:
        body = self.check(response)
        limit, used = body["key"]["limit"], body["key"]["usage"]
        if limit is None:
            limit, used = body["account"]["plan_limit"], body["account"]["plan_usage"]
        return RateLimit(None if limit is None else max(limit - used, 0), limit, period="month")

    def _read(self, row: dict[str, Any]) -> Hit:
        return self.hit(
            row["url"],
            row.get("title"),
            row.get("content"),
            score=row.get("score"),
            date=row.get("published_date"),
            favicon=row.get("favicon"),
        )

    def _read_page(self, row: dict[str, Any]) -> tuple[str, Page | str | None]:
        content = row.get("raw_content")
        return row["url"], Page(content, row.get("title")) if content else row.get("error")

    def _headers(self) -> dict[str, str]:
        if self.is_trial:
            return {"X-Tavily-Access-Mode": "keyless"}
        return self.bearer()

    def _credits(self, credits: float) -> float:
        return 0 if self.is_trial else credits * float(self.settings["costPerSearch"])

    def _billed(self, body: dict[str, Any]) -> float | None:
        credits = number(dig(body, "usage", "credits"))
        return None if credits is None else self._credits(credits)
