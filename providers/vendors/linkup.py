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
    RateLimit,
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

PRICE_OF_A_DEEP_SEARCH = 0.05
PRICE_OF_A_PAGE = 0.001
TIMEOUTS = {"standard": 15, "deep": 45}
OUTCOMES = {
    "IP_NOT_WHITELISTED": Outcome.BAD_KEY,
    "INSUFFICIENT_FUNDS_CREDITS": Outcome.OUT_OF_CREDIT,
    "EXCEED_BUDGET_LIMIT": Outcome.OUT_OF_CREDIT,
}


class Linkup(Provider):
    id = "linkup"
    name = "Linkup"
    key_url = "https://app.linkup.so/"
    default_base_url = "https://api.linkup.so"
    list_price = 0.005
    default_timeout = TIMEOUTS["standard"]
    snippet_markup = "markdown"
    urls_per_extraction = 1
    has_free_check = True
    own_settings = (
        api_key(),
        Setting(
            "depth",
            "Search depth",
            "choice",
            "standard",
            "Deep is slow and costs ten times as much.",
            choices=("standard", "fast", "flash", "deep"),
        ),
    )
    features = Features(
        page_size=100,
        time_range=Support.NATIVE,
        include_domains=DomainLimits(Support.NATIVE, 100),
        exclude_domains=DomainLimits(Support.NATIVE, 100),
    )

    def usual_timeout(self) -> float:
        return TIMEOUTS.get(self.settings["depth"], Provider.default_timeout)

    def search_cost(self, count: int) -> float:
        if self.settings["depth"] == "deep":
            return self.at_our_price(PRICE_OF_A_DEEP_SEARCH)
        return super().search_cost(count)

    def extract_cost(self, url_count: int) -> float:
        return self.at_our_price(url_count * PRICE_OF_A_PAGE)

    def search_request(self, options: SearchOptions) -> Request:
        body = {
            "q": options.query,
            "maxResults": options.count,
            "depth": self.settings["depth"],
            "outputType": "searchResults",
            "fromDate": first_day(options.time_range),
            "includeDomains": options.include_domains or None,
            "excludeDomains": options.exclude_domains or None,
        }
        return Request(f"{self.base_url}/v1/search", self.bearer(), json=body)

    def parse_search(self, response: Response) -> Found:
        if (
            response.status == 400
            and dig(response.json_object(), "error", "code") == "SEARCH_QUERY_NO_RESULT"
        ):
            rows = []
        else:
            rows = self.check(response)["results"]
        return self.found(rows, self._read, cost_usd=None if rows else 0)

    def extract_request(self, urls: Sequence[str]) -> Request:
        return Request(f"{self.base_url}/v1/fetch", self.bearer(), json={"url": urls[0]})

    def parse_extract(self, response: Response, urls: Sequence[str]) -> Extracted:
        if not response.ok:
            return self.refused(response, urls)
        return Extracted({urls[0]: Page(response.json()["markdown"])})

    def classify(self, response: Response) -> tuple[Outcome | None, object]:
        error = response.json_object().get("error")
        # 402 asks for payment without a key: the key was not recognised, and the balance is not the matter.
        outcome = Outcome.BAD_KEY if response.status == 402 else OUTCOMES.get(dig(error, "code"))
        return outcome, dig(error, "message")

    def rate_limit_info(self) -> RateLimit:
        return self.call(
            Request(f"{self.base_url}/v1/credits/balance", self.bearer()),
            lambda response: RateLimit(number(self.check(response)["balance"])),
        )

    def _read(self, row: dict[str, Any]) -> Hit | None:
        if row.get("type") == "image":
            return None
        return self.hit(
            row["url"],
            row.get("name"),
            row.get("content"),
            date=row.get("publishedAt"),
            favicon=row.get("favicon"),
        )
