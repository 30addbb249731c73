from typing import Any

from providers import (
    DomainLimits,
    Features,
    Found,
    Hit,
    Outcome,
    Provider,
    Request,
    Response,
    SearchOptions,
    Support,
    api_key,
)

OUTCOMES = {"insufficient_quota": Outcome.OUT_OF_CREDIT}  # Sent with 401, like a wrong key


class Perplexity(Provider):
    id = "perplexity"
    name = "Perplexity"
    key_url = "https://www.perplexity.ai/account/api"
    default_base_url = "https://api.perplexity.ai"
    list_price = 0.005
    snippet_markup = "markdown"
    own_settings = (api_key(),)
    features = Features(
        page_size=20,
        language=Support.NATIVE,
        region=Support.NATIVE,
        time_range=Support.NATIVE,
        include_domains=DomainLimits(Support.NATIVE, 20),
        exclude_domains=DomainLimits(Support.NATIVE, 20),
        combines_domain_lists=False,
    )

    def domain_entry(self, domain: str) -> str | None:
        return f".{domain}" if domain.isalpha() else super().domain_entry(domain)

    def search_request(self, options: SearchOptions) -> Request:
        domains = options.include_domains or [f"-{domain}" for domain in options.exclude_domains]
        body = {
            "query": options.query,
            "max_results": options.count,
            "max_tokens_per_page": 512,  # About as much as a snippet holds
            "search_language_filter": options.language and [options.language],
            "country": options.region,
            "search_recency_filter": options.time_range,
            "search_domain_filter": domains or None,
        }
        return Request(f"{self.base_url}/search", self.bearer(), json=body)

    def parse_search(self, response: Response) -> Found:
        return self.found(self.check(response)["results"], self._read)

    def classify(self, response: Response) -> tuple[Outcome | None, object]:
        body = response.json_object()
        if "detail" in body:
            return None, body["detail"][0]["msg"]
        return OUTCOMES.get(body["error"].get("type")), body["error"].get("message")

    def _read(self, row: dict[str, Any]) -> Hit:
        return self.hit(row["url"], row.get("title"), row.get("snippet"), date=row.get("date"))
