"""The plugin interface. A provider declares itself, builds requests, parses replies and names errors."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, TypeVar

from providers import transport
from providers.dates import parse_date
from providers.errors import Outcome, ProviderError
from providers.features import Features, Support
from providers.fitting import fit
from providers.hosts import host_of_url, page_identity
from providers.settings import Setting, common_settings
from providers.text import Markup, plain_line, printable, printable_json
from providers.transport import Request, Response
from providers.types import Extracted, Found, Hit, Notice, Page, RateLimit, SearchOptions

MAX_TITLE_LENGTH = 500
MAX_SNIPPET_LENGTH = 2000
# Shorter than any vendor's key, and likely to occur in results by chance.
_SHORTEST_REAL_SECRET = 12
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
_OUTCOME_OF_STATUS = {
    401: Outcome.BAD_KEY,
    402: Outcome.OUT_OF_CREDIT,
    403: Outcome.BAD_KEY,
    404: Outcome.UNAVAILABLE,
    405: Outcome.UNAVAILABLE,
    408: Outcome.TIMEOUT,
    429: Outcome.RATE_LIMITED,
}

T = TypeVar("T")


class Provider:
    """An instance holds one set of resolved settings, and is shared by threads."""

    id: ClassVar[str]
    name: ClassVar[str]
    key_url: ClassVar[str | None] = None  # Where the vendor issues keys
    is_default: ClassVar[bool] = False
    own_settings: ClassVar[tuple[Setting, ...]] = ()
    default_base_url: ClassVar[str | None] = None
    list_price: ClassVar[float] = 0
    default_timeout: ClassVar[float] = 10
    default_cache_seconds: ClassVar[int] = 300
    title_markup: ClassVar[Markup] = "text"
    snippet_markup: ClassVar[Markup] = "text"
    urls_per_extraction: ClassVar[int] = 0  # 0: it does not extract
    has_free_check: ClassVar[bool] = False  # `rate_limit_info` proves the key, at no cost
    # Set either in __init__ where it depends on a setting.
    features: Features = Features()
    only_domains: tuple[str, ...] = ()

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        """`settings` are cleaned values; those left out take their defaults."""
        given = settings or {}
        declared = self.declared_settings()
        self.settings: dict[str, Any] = {name: s.default for name, s in declared.items()} | dict(given)
        if "timeoutSeconds" not in given:
            self.settings["timeoutSeconds"] = self.usual_timeout()
        self.base_url: str = self.settings["baseUrl"]
        self._secrets = [given[name] for name, s in declared.items() if s.secret and given.get(name)]
        self._long_secrets = [s for s in self._secrets if len(s) >= _SHORTEST_REAL_SECRET]

    # The declaration

    @classmethod
    @cache
    def declared_settings(cls) -> dict[str, Setting]:
        common = common_settings(
            base_url=cls.default_base_url,
            cost_per_search=cls.list_price,
            timeout_seconds=cls.default_timeout,
            cache_seconds=cls.default_cache_seconds,
        )
        return {setting.name: setting for setting in (*cls.own_settings, *common)}

    @classmethod
    def capabilities(cls) -> list[str]:
        return ["search", "content-extractor"] if cls.urls_per_extraction else ["search"]

    @property
    def provider_name(self) -> str:
        return self.name

    @property
    def is_trial(self) -> bool:
        """Running on a vendor's no-key allowance, which puts it last in order."""
        return False

    def missing_settings(self) -> list[Setting]:
        declared = self.declared_settings().values()
        return [s for s in declared if s.required and self.settings[s.name] is None]

    def is_available(self) -> bool:
        return not self.missing_settings()

    def usual_timeout(self) -> float:
        """The timeout when nobody set one; longer for a slow tier."""
        return self.default_timeout

    def supported_regions(self) -> list[str] | None:
        """ISO country codes, or None for any."""
        return [] if self.features.region is Support.NONE else None

    def supported_languages(self) -> list[str] | None:
        """Language tags, or None for any."""
        return [] if self.features.language is Support.NONE else None

    def locale(self, language: str | None, region: str | None) -> tuple[str | None, str | None]:
        """The vendor's codes for a language tag and a country; None for one that it cannot take."""
        if language:
            language = _if_listed(language.partition("-")[0], self.supported_languages())
        return language, region and _if_listed(region, self.supported_regions())

    def domain_entry(self, domain: str) -> str | None:
        """A host or a bare suffix as the vendor's own lists take it; None if they do not."""
        return domain if "." in domain else None

    def escape_query(self, query: str) -> str:
        return query

    # Prices in USD. Budgets reserve these before a call, so none may be less than the vendor can charge.

    def search_cost(self, count: int) -> float:
        return float(self.settings["costPerSearch"])

    def extract_cost(self, url_count: int) -> float:
        return self.search_cost(10) * url_count

    def at_our_price(self, list_usd: float) -> float:
        """A list price, scaled as `costPerSearch` scales the ordinary search."""
        return list_usd * float(self.settings["costPerSearch"]) / self.list_price

    # What a vendor's module writes

    def search_request(self, options: SearchOptions) -> Request:
        """`options` are already fitted: send whatever is set."""
        raise NotImplementedError

    def parse_search(self, response: Response) -> Found:
        """Call `check` first, unless the vendor reports "no results" as an error."""
        raise NotImplementedError

    def extract_request(self, urls: Sequence[str]) -> Request:
        raise NotImplementedError

    def parse_extract(self, response: Response, urls: Sequence[str]) -> Extracted:
        raise NotImplementedError

    def classify(self, response: Response) -> tuple[Outcome | None, object]:
        """A failed reply's outcome (None: go by its status) and the vendor's message."""
        return None, response.json_object().get("error")

    def rate_limit_info(self) -> RateLimit | None:
        """Ask the vendor's free account endpoint, where it has one."""
        return None

    # Calls. `search` and `extract` each make one billed call, so that it can be paced and budgeted.

    def search(self, options: SearchOptions) -> Found:
        fitted, notices = fit(self, options)
        found = self.call(self.search_request(fitted), self.parse_search)
        found.notices = notices + found.notices
        return found

    def extract(self, urls: Sequence[str]) -> Extracted:
        """Up to `urls_per_extraction` pages. Each URL ends in `pages` or `failures`, spelled as asked."""
        reply = self.call(self.extract_request(urls), lambda response: self.parse_extract(response, urls))
        respelled = {page_identity(url): page for url, page in reply.pages.items() if url not in urls}
        extracted = Extracted(cost_usd=reply.cost_usd)
        for url in urls:
            page = reply.pages.get(url)
            if page is None and url not in reply.failures:
                page = respelled.get(page_identity(url))
            if page and isinstance(page.content, str) and page.content.strip():
                title = plain_line(page.title, MAX_TITLE_LENGTH) or None
                extracted.pages[url] = Page(printable(page.content), title)
            else:
                reason = self._message(reply.failures.get(url))
                extracted.failures[url] = reason or f"{self.name} returned no content for this page."
        return extracted

    def call(self, request: Request, parse: Callable[[Response], T]) -> T:
        try:
            response = transport.send(request, self.settings["timeoutSeconds"])
            response.text = transport.redact(response.text, self._long_secrets)
            try:
                return parse(response)
            except _MALFORMED:
                raise ProviderError(Outcome.BAD_REPLY, status=response.status, maybe_billed=True) from None
        except ProviderError as error:
            error.provider_name = self.name
            error.detail = self._message(error.detail)
            raise

    # Helpers for parsers

    def check(self, response: Response) -> Any:
        """The JSON of a 2xx reply. Any other raises."""
        if not 200 <= response.status < 300:
            raise self.error(response)
        return response.json()

    def error(self, response: Response) -> ProviderError:
        try:
            outcome, message = self.classify(response)
        except _MALFORMED:
            outcome, message = None, None
        usual = Outcome.REJECTED if 400 <= response.status < 500 else Outcome.UNAVAILABLE
        return ProviderError(
            outcome or _OUTCOME_OF_STATUS.get(response.status, usual),
            message if isinstance(message, str) and message else f"HTTP {response.status}.",
            status=response.status,
            retry_after=response.retry_after(),
        )

    def found(self, rows: object, read: Callable[[Any], Hit | None], **facts: Any) -> Found:
        """Read each row, dropping the malformed; `read` returns None for a row that is no web result."""
        if not isinstance(rows, list):
            raise TypeError("The results are not a list.")
        hits, malformed = [], 0
        for row in rows:
            try:
                if hit := read(row):
                    hits.append(hit)
            except _MALFORMED:
                malformed += 1
        if malformed and not hits:
            raise ProviderError(Outcome.BAD_REPLY, "no result has a usable address.", maybe_billed=True)
        found = Found(hits, len(rows), **facts)
        found.cost_usd = number(found.cost_usd)
        found.total = None if (total := number(found.total)) is None else int(total)
        found.related = [line for text in found.related if (line := plain_line(text, MAX_TITLE_LENGTH))]
        found.metadata = printable_json(found.metadata)
        if malformed:
            message = f"{self.name} sent {malformed} result(s) without a usable address; they were left out."
            found.notices.append(Notice("rows_dropped", message))
        return found

    def hit(
        self,
        url: Any,
        title: object,
        snippet: object,
        *,
        score: object = None,
        date: object = None,
        favicon: object = None,
        metadata: dict[str, Any] | None = None,
    ) -> Hit:
        """A row's raw values, cleaned. Only a bad `url` makes the row malformed."""
        url = url.strip().replace(" ", "%20")
        host = host_of_url(url)
        if host is None:
            raise ValueError("Not an absolute http(s) URL.")
        return Hit(
            url,
            host,
            plain_line(title, MAX_TITLE_LENGTH, self.title_markup) or host,
            plain_line(snippet, MAX_SNIPPET_LENGTH, self.snippet_markup),
            number(score),
            parse_date(date),
            favicon if isinstance(favicon, str) and host_of_url(favicon) else None,
            printable_json(metadata) if metadata else {},
        )

    def _message(self, text: object) -> str:
        return plain_line(transport.redact(text, self._secrets), 500) if isinstance(text, str) else ""


def number(value: object) -> float | None:
    """A vendor's figure, if it is a finite number and not negative."""
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < math.inf:
        return value
    return None


def _if_listed(code: str, listed: list[str] | None) -> str | None:
    return code if listed is None or code in listed else None
