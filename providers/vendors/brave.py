import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from providers import (
    DomainLimits,
    Features,
    Found,
    Hit,
    Outcome,
    Paging,
    Provider,
    ProviderError,
    RateLimit,
    Request,
    Response,
    SearchOptions,
    Setting,
    Support,
    api_key,
    codes,
    dig,
    number,
)
from providers.locales import MAJOR_COUNTRIES
from providers.replies import figure

FRESHNESS = {"day": "pd", "week": "pw", "month": "pm", "year": "py"}
OUTCOMES = {
    "SUBSCRIPTION_TOKEN_INVALID": Outcome.BAD_KEY,
    "USAGE_LIMIT_EXCEEDED": Outcome.OUT_OF_CREDIT,
    "QUOTA_LIMITED": Outcome.OUT_OF_CREDIT,
}


class Brave(Provider):
    id = "brave"
    name = "Brave Search"
    key_url = "https://api-dashboard.search.brave.com/"
    default_base_url = "https://api.search.brave.com"
    list_price = 0.005
    default_cache_seconds = 0
    title_markup = "html"
    snippet_markup = "html"
    own_settings = (
        api_key(),
        Setting(
            "goggles", "Goggles", "lines", help="Addresses of registered goggles, or rules, one to a line."
        ),
    )
    features = Features(
        paging=Paging.SIZED,
        page_size=20,
        max_pages=10,
        max_query_characters=400,
        max_query_words=50,
        language=Support.NATIVE,
        region=Support.NATIVE,
        safe_search=Support.NATIVE,
        time_range=Support.NATIVE,
        file_type=Support.OPERATOR,
        include_domains=DomainLimits(Support.NATIVE, 100, or_operator=True),
        exclude_domains=DomainLimits(Support.NATIVE, 100, or_operator=True),
        combines_domain_lists=False,
    )
    regions = MAJOR_COUNTRIES
    languages = codes(
        "ar bg bn ca cs da de en en-GB:en-gb es et eu fi fr gl gu he hi hr hu is it ja:jp kn ko lt lv ml mr "
        "ms nb no:nb nl pa pl pt:pt-br pt-BR:pt-br pt-PT:pt-pt ro ru sk sl sr sv ta te th tr uk vi "
        "zh:zh-hans zh-Hant:zh-hant"
    )

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(settings)
        lines = [line.strip() for line in (self.settings["goggles"] or "").splitlines() if line.strip()]
        self._goggles = [line for line in lines if line.startswith("https://")]
        if rules := [line for line in lines if not line.startswith("https://")]:
            self._goggles.append("\n".join(rules))
        if self._goggles:
            # A goggle of ours could undo the rules of these, so domains go in the query instead.
            operators = DomainLimits(Support.OPERATOR)
            self.features = replace(self.features, include_domains=operators, exclude_domains=operators)

    def search_request(self, options: SearchOptions) -> Request:
        params = {
            "q": options.query,
            "count": options.count,
            "offset": options.page - 1 or None,  # In pages, not in results
            "search_lang": options.language,
            "country": options.region,
            "safesearch": options.safe_search,
            "freshness": FRESHNESS.get(options.time_range or ""),
            "goggles": self._goggles or _domain_goggle(options),
            "text_decorations": False,
        }
        headers = {"X-Subscription-Token": self.settings["apiKey"]}
        return Request(f"{self.base_url}/res/v1/web/search", headers, params, when_long="json")

    def parse_search(self, response: Response) -> Found:
        body = self.check(response)
        if "web" not in body and body["type"] != "search":
            raise ValueError("Not a search reply.")
        found = self.found(
            body["web"]["results"] if body.get("web") else [],
            self._read,
            has_more=dig(body, "query", "more_results_available"),
            related=dig(body, "query", "related_queries"),
        )
        found.requests_per_second, found.rate_limit = _allowance(response)
        return found

    def classify(self, response: Response) -> tuple[Outcome | None, object]:
        error = response.json_object()["error"]
        return OUTCOMES.get(error.get("code")), error.get("detail")

    def error(self, response: Response) -> ProviderError:
        error = super().error(response)
        per_second, error.rate_limit = _allowance(response)
        stated = number(dig(response.json_object(), "error", "meta", "rate_limit"))
        error.requests_per_second = per_second or stated or None
        if error.outcome is Outcome.RATE_LIMITED and error.retry_after is None:
            error.retry_after = _per_second_and_month(response, "Reset")[0]
        return error

    def _read(self, row: dict[str, Any]) -> Hit:
        return self.hit(
            row["url"],
            row.get("title"),
            row.get("description"),
            date=row.get("page_age"),
            favicon=dig(row, "meta_url", "favicon"),
        )


def _domain_goggle(options: SearchOptions) -> str | None:
    if options.include_domains:
        return "\n".join(["$discard", *(f"$boost,site={domain}" for domain in options.include_domains)])
    return "\n".join(f"$discard,site={domain}" for domain in options.exclude_domains) or None


def _per_second_and_month(response: Response, header: str) -> tuple[float | None, float | None]:
    second, _, month = response.headers.get(f"X-RateLimit-{header}", "").partition(",")
    return figure(second), figure(month)


def _allowance(response: Response) -> tuple[float | None, RateLimit | None]:
    per_second, per_month = _per_second_and_month(response, "Limit")
    if not (per_second or per_month):
        return None, None
    window = 1 if per_month else 0  # A monthly limit of 0 is no limit
    remaining = _per_second_and_month(response, "Remaining")[window]
    reset = _per_second_and_month(response, "Reset")[window]
    resets_at = None if reset is None else int(time.time() + reset)
    period = "month" if per_month else "second"
    return per_second or None, RateLimit(remaining, per_month or per_second, resets_at, period)
