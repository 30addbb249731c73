from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from providers import (
    DomainLimits,
    Extracted,
    Features,
    Found,
    Hit,
    Notice,
    Outcome,
    Page,
    Provider,
    Request,
    Response,
    SearchOptions,
    Setting,
    Support,
    api_key,
    dig,
    items,
)
from providers.dates import range_start
from providers.types import TIME_RANGE_DAYS

# For up to ten results.
PRICES = {
    "auto": 0.007,
    "neural": 0.007,
    "keyword": 0.007,
    "fast": 0.007,
    "lite": 0.004,
    "instant": 0.004,
    "deep-lite": 0.012,
    "deep": 0.012,
    "deep-reasoning": 0.015,
}
PRICE_OF_A_FURTHER_RESULT = PRICE_OF_A_PAGE = 0.001
TIMEOUTS = {"deep-lite": 20, "deep": 45, "deep-reasoning": 90}
CATEGORIES = {
    "none": None,
    "company": "company",
    "research paper": "publication",
    "news": "news",
    "tweet": None,
    "personal site": "personal site",
    "github": None,
    "publication": "publication",
    "financial report": "financial report",
    "people": "people",
}
DOMAINS_OF_RETIRED_CATEGORIES = {"github": ("github.com",), "tweet": ("x.com", "twitter.com")}
# Exa's other 403s are about one query, or a feature that one caller's settings asked for.
OUTCOMES = {"TEAM_BLOCKED": Outcome.BAD_KEY, "X402_PAYMENT_REQUIRED": Outcome.BAD_KEY}


class Exa(Provider):
    id = "exa"
    name = "Exa.ai"
    key_url = "https://dashboard.exa.ai/api-keys"
    default_base_url = "https://api.exa.ai"
    list_price = PRICES["auto"]
    default_cache_seconds = 0
    snippet_markup = "markdown"
    urls_per_extraction = 20
    max_url_length = 2048
    own_settings = (
        api_key(),
        Setting(
            "searchType",
            "Search type",
            "choice",
            "auto",
            "The deep types are slower and cost more.",
            choices=tuple(PRICES),
        ),
        Setting(
            "category", "Category", "choice", "none", "Search one kind of page.", choices=tuple(CATEGORIES)
        ),
    )
    features = Features(
        page_size=100,
        region=Support.NATIVE,
        safe_search=Support.NATIVE,
        time_range=Support.NATIVE,
        include_domains=DomainLimits(Support.NATIVE, 1200),
        exclude_domains=DomainLimits(Support.NATIVE, 1200),
        combines_domain_lists=False,
    )

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(settings)
        category = self.settings["category"]
        self.only_domains = DOMAINS_OF_RETIRED_CATEGORIES.get(category, ())
        # Exa answers 400 to these filters in these categories.
        if category in ("company", "people"):
            self.features = replace(self.features, time_range=Support.NONE)
        if category == "people":
            self.features = replace(
                self.features, include_domains=DomainLimits(), exclude_domains=DomainLimits()
            )

    def usual_timeout(self) -> float:
        return TIMEOUTS.get(self.settings["searchType"], self.default_timeout)

    def search_cost(self, count: int) -> float:
        return self.at_most(
            PRICES[self.settings["searchType"]] + max(count - 10, 0) * PRICE_OF_A_FURTHER_RESULT
        )

    def extract_cost(self, url_count: int) -> float:
        return self.at_most(url_count * PRICE_OF_A_PAGE)

    def search_request(self, options: SearchOptions) -> Request:
        since = options.time_range and range_start(TIME_RANGE_DAYS[options.time_range])
        body = {
            "query": options.query,
            "numResults": options.count,
            "type": self.settings["searchType"],
            "category": CATEGORIES[self.settings["category"]],
            "userLocation": options.region,
            "moderation": options.safe_search and options.safe_search != "off",
            "startPublishedDate": since and f"{since:%Y-%m-%dT%H:%M:%S}.000Z",
            "includeDomains": options.include_domains or None,
            "excludeDomains": options.exclude_domains or None,
            "contents": {"highlights": {"maxCharacters": 1000}},  # Without it there are no snippets
        }
        return self._post("search", body)

    def parse_search(self, response: Response) -> Found:
        body = self.check(response)
        found = self.found(body["results"], self._read, cost_usd=dig(body, "costDollars", "total"))
        remarks = items(body.get("notices")) + items(body.get("warnings"))
        if any(dig(remark, "code") == "RESTRICTIONS_RELAXED" for remark in remarks):
            message = f"{self.name} found nothing within a restriction in the query, and searched without it."
            found.notices.append(Notice("query_relaxed", message, "query"))
        return found

    def extract_request(self, urls: Sequence[str]) -> Request:
        return self._post("contents", {"urls": urls, "text": True})

    def parse_extract(self, response: Response, urls: Sequence[str]) -> Extracted:
        if not response.ok:
            return self.refused(response, urls)
        body = response.json()

        def read(row: dict[str, Any]) -> tuple[str, Page | str | None]:
            # `id` is the URL as requested; `url` may be where it led.
            url = row["id"] if row.get("id") in urls else row["url"]
            if row.get("status") == "error":
                return (
                    url,
                    f"The page could not be fetched ({dig(row, 'error', 'tag') or 'no reason given'}).",
                )
            return url, Page(row.get("text", ""), row.get("title"))

        failed = [row for row in items(body.get("statuses")) if dig(row, "status") == "error"]
        return self.extracted(body["results"] + failed, read, dig(body, "costDollars", "total"))

    def classify(self, response: Response) -> tuple[Outcome | None, object]:
        body = response.json_object()
        return OUTCOMES.get(body.get("tag", "")), body.get("error")

    def _post(self, path: str, body: dict[str, Any]) -> Request:
        return Request(f"{self.base_url}/{path}", {"x-api-key": self.settings["apiKey"]}, json=body)

    def _read(self, row: dict[str, Any]) -> Hit:
        highlights = [text for text in items(row.get("highlights")) if isinstance(text, str)]
        author = row.get("author")
        return self.hit(
            row["url"],
            row.get("title"),
            "\n".join(highlights) or row.get("text"),
            date=row.get("publishedDate"),
            favicon=row.get("favicon"),
            metadata={"author": author[:200]} if author and isinstance(author, str) else None,
        )
