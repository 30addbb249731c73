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
    Paging,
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
from providers.vendors import google

TOKENS_PER_SEARCH = 10_000
# A page is billed by its tokens. It is cut at the first figure, and refused should it still pass the second.
MAX_PAGE_TOKENS = 100_000
PAGE_TOKEN_BUDGET = 110_000
NO_RESULTS = "No search results available"
TARGET_FAILED = "Target URL returned error"


class Jina(Provider):
    id = "jina"
    name = "Jina AI"
    key_url = "https://jina.ai/api-dashboard/"
    default_base_url = "https://s.jina.ai"
    list_price = 0.0005
    default_timeout = 20
    urls_per_extraction = 1
    own_settings = (
        api_key(),
        Setting(
            "readerBaseUrl",
            "Reader base URL",
            "url",
            "https://r.jina.ai",
            "Where pages are extracted.",
            admin_only=True,
        ),
    )
    features = Features(
        paging=Paging.SIZED,
        page_size=10,  # It takes 20, but may send only ten, and paging would then skip the rest
        language=Support.NATIVE,
        region=Support.NATIVE,
        file_type=Support.NATIVE,
        include_domains=DomainLimits(Support.NATIVE, joins_query=True, or_operator=True),
        exclude_domains=DomainLimits(Support.OPERATOR),
    )
    languages = google.LANGUAGES
    regions = google.COUNTRIES

    def extract_cost(self, url_count: int) -> float:
        return self._dollars(url_count * PAGE_TOKEN_BUDGET)

    def search_request(self, options: SearchOptions) -> Request:
        body = {
            "q": options.query,
            "num": options.count,
            "page": options.page if options.page > 1 else None,
            "hl": options.language,
            "gl": options.region,
            "site": options.include_domains or None,
            "filetype": options.file_type and [options.file_type],
        }
        # Without this header it fetches, and bills for, every page that it finds.
        return Request(f"{self.base_url}/", self.bearer() | {"X-Respond-With": "no-content"}, json=body)

    def parse_search(self, response: Response) -> Found:
        if response.status == 422 and str(response.json_object().get("message")).startswith(NO_RESULTS):
            return self.found([], self._read, cost_usd=0)
        body = self.check(response)
        return self.found(body["data"], self._read, cost_usd=self._billed(body))

    def extract_request(self, urls: Sequence[str]) -> Request:
        caps = {"X-Max-Tokens": str(MAX_PAGE_TOKENS), "X-Token-Budget": str(PAGE_TOKEN_BUDGET)}
        return Request(f"{self.settings['readerBaseUrl']}/", self.bearer() | caps, json={"url": urls[0]})

    def parse_extract(self, response: Response, urls: Sequence[str]) -> Extracted:
        if not response.ok:
            return self.refused(response, urls)
        body = response.json()
        data, cost = body["data"], self._billed(body)
        for warning in str(data.get("warning")).splitlines():
            if warning.startswith(TARGET_FAILED):
                return Extracted(failures={urls[0]: warning}, cost_usd=cost)
        truncated = (_tokens(body) or 0) >= MAX_PAGE_TOKENS
        return Extracted({urls[0]: Page(data.get("content"), data.get("title"), truncated)}, cost_usd=cost)

    def classify(self, response: Response) -> tuple[Outcome | None, object]:
        body = response.json_object()
        outside_plan = body.get("name") == "TierFeatureConstraintError"  # A 402, but the balance is fine
        return Outcome.REJECTED if outside_plan else None, body.get("message")

    def error(self, response: Response) -> ProviderError:
        error = super().error(response)
        error.retry_after = number(response.json_object().get("retryAfter")) or error.retry_after
        return error

    def _read(self, row: dict[str, Any]) -> Hit:
        # Rows from its stale cache name these two fields differently.
        url, snippet = row.get("url") or row["link"], row.get("description") or row.get("snippet")
        return self.hit(url, row.get("title"), snippet, date=row.get("date"))

    def _billed(self, body: dict[str, Any]) -> float | None:
        tokens = _tokens(body)
        return None if tokens is None else self._dollars(tokens)

    def _dollars(self, tokens: float) -> float:
        return tokens / TOKENS_PER_SEARCH * float(self.settings["costPerSearch"])


def _tokens(body: dict[str, Any]) -> float | None:
    return number(dig(body, "meta", "usage", "tokens") or dig(body, "data", "usage", "tokens"))
