import re
from collections.abc import Sequence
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
    ProviderError,
    RateLimit,
    Request,
    Response,
    SearchOptions,
    Support,
    api_key,
    dig,
    number,
)
from providers.dates import parse_date
from providers.vendors import google

CREDITS_PER_TEN_RESULTS = 2
CREDITS_FOR_A_GUARDED_PAGE = 5  # When a site blocks it, it tries again through a dearer proxy
MAX_PDF_PAGES = 50  # Each is a credit, so without a cap a page's price has no bound
_WAIT = re.compile(r"retry after (\d{1,6}) ?s", re.IGNORECASE)


class Firecrawl(Provider):
    id = "firecrawl"
    name = "Firecrawl"
    key_url = "https://www.firecrawl.dev/app/api-keys"
    default_base_url = "https://api.firecrawl.dev"
    list_price = 0.00166
    default_timeout = 20
    snippet_markup = "markdown"
    urls_per_extraction = 1
    has_free_check = True
    own_settings = (api_key(),)
    features = Features(
        page_size=100,
        max_query_characters=500,
        language=Support.NATIVE,
        region=Support.NATIVE,
        safe_search=Support.NATIVE,
        time_range=Support.NATIVE,
        file_type=Support.OPERATOR,
        include_domains=DomainLimits(Support.NATIVE, 20, joins_query=True, or_operator=True),
        # Its own list of exclusions is refused beside the other.
        exclude_domains=DomainLimits(Support.OPERATOR, 20),
    )

    def search_cost(self, count: int) -> float:
        return self._dollars(CREDITS_PER_TEN_RESULTS * ceil(count / 10))

    def extract_cost(self, url_count: int) -> float:
        return self._dollars(url_count * (CREDITS_FOR_A_GUARDED_PAGE + MAX_PDF_PAGES))

    def search_request(self, options: SearchOptions) -> Request:
        body = {
            "query": options.query,
            "limit": options.count,
            "lang": options.language,
            "country": options.region,
            "safe": options.safe_search in ("moderate", "strict") or None,
            "tbs": google.recency(options.time_range),
            "includeDomains": options.include_domains or None,
        }
        return Request(f"{self.base_url}/v2/search", self.bearer(), json=body)

    def parse_search(self, response: Response) -> Found:
        body = self.check(response)
        if not body["success"]:
            raise self.error(response)
        credits = number(body.get("creditsUsed"))
        cost = None if credits is None else self._dollars(credits)
        return self.found(body["data"].get("web") or [], self._read, cost_usd=cost)

    def extract_request(self, urls: Sequence[str]) -> Request:
        body = {
            "url": urls[0],
            "formats": ["markdown"],
            "parsers": [{"type": "pdf", "maxPages": MAX_PDF_PAGES}],
        }
        return Request(f"{self.base_url}/v2/scrape", self.bearer(), json=body)

    def parse_extract(self, response: Response, urls: Sequence[str]) -> Extracted:
        if not response.ok or not (body := response.json())["success"]:
            return self.refused(response, urls)
        about = body["data"].get("metadata")
        pdf_pages = number(dig(about, "numPages")) or 0
        cost = self._dollars(number(dig(about, "creditsUsed")) or max(min(pdf_pages, MAX_PDF_PAGES), 1))
        if (status := number(dig(about, "statusCode")) or 200) >= 400:
            return Extracted(failures={urls[0]: f"The page answered HTTP {status}."}, cost_usd=cost)
        page = Page(body["data"].get("markdown"), dig(about, "title"), truncated=pdf_pages >= MAX_PDF_PAGES)
        return Extracted({urls[0]: page}, cost_usd=cost)

    def classify(self, response: Response) -> tuple[Outcome | None, object]:
        body = response.json_object()
        # These come with 200, 408 or 500, and are about the one page.
        about_page = str(body.get("code")).startswith("SCRAPE_")
        return Outcome.REJECTED if about_page else None, body.get("error")

    def error(self, response: Response) -> ProviderError:
        error = super().error(response)
        if response.status == 429 and error.retry_after is None and (wait := _WAIT.search(error.detail)):
            error.retry_after = int(wait[1])
        return error

    def rate_limit_info(self) -> RateLimit:
        return self.call(Request(f"{self.base_url}/v2/team/credit-usage", self.bearer()), self._parse_usage)

    def _parse_usage(self, response: Response) -> RateLimit:
        usage = self.check(response)["data"]
        end = parse_date(usage.get("billingPeriodEnd"))
        resets_at = int(end.timestamp()) if end else None
        return RateLimit(
            number(usage["remainingCredits"]), number(usage.get("planCredits")), resets_at, "month"
        )

    def _read(self, row: dict[str, Any]) -> Hit:
        return self.hit(row["url"], row.get("title"), row.get("description"))

    def _dollars(self, credits: float) -> float:
        return credits / CREDITS_PER_TEN_RESULTS * float(self.settings["costPerSearch"])
