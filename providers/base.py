"""The plugin interface. A provider declares itself, builds requests, parses replies and names errors."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, TypeVar

from providers import transport
from providers.errors import Outcome, ProviderError
from providers.features import Features, Support
from providers.fitting import fit
from providers.hosts import MAX_URL_LENGTH, page_identity
from providers.locales import language_code
from providers.replies import MALFORMED, MAX_TITLE_LENGTH, ReplyReader
from providers.settings import Setting, common_settings
from providers.text import plain_line, printable
from providers.transport import Request, Response
from providers.types import Extracted, Found, Page, RateLimit, SearchOptions

# Shorter than any vendor's key, and likely to occur in results by chance.
_SHORTEST_REAL_SECRET = 12
_ORDINARY_DOMAIN = re.compile(r"(?:(?!-)[a-z0-9-]+(?<!-)\.)+[a-z]{2,}")

T = TypeVar("T")


class Provider(ReplyReader):
    """An instance holds one set of resolved settings, and is shared by threads."""

    id: ClassVar[str]
    key_url: ClassVar[str | None] = None  # Where the vendor issues keys
    is_default: ClassVar[bool] = False
    own_settings: ClassVar[tuple[Setting, ...]] = ()
    default_base_url: ClassVar[str | None] = None
    list_price: ClassVar[float] = 0
    default_timeout: ClassVar[float] = 10
    default_cache_seconds: ClassVar[int] = 300
    urls_per_extraction: ClassVar[int] = 0  # 0: it does not extract
    max_url_length: ClassVar[int] = MAX_URL_LENGTH
    # Set these in __init__ where they depend on a setting.
    has_free_check: bool = False  # `rate_limit_info` proves the key, at no cost
    features: Features = Features()
    only_domains: tuple[str, ...] = ()
    languages: Mapping[str, str] | None = None  # Closed lists, from our codes to the vendor's
    regions: Mapping[str, str] | None = None

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        """`settings` are cleaned values; those left out take their defaults."""
        given = {name: value for name, value in (settings or {}).items() if value is not None}
        declared = self.declared_settings()
        self.settings: dict[str, Any] = {name: s.default for name, s in declared.items()} | given
        if "timeoutSeconds" not in given:
            self.settings["timeoutSeconds"] = self.usual_timeout()
        self.base_url: str = self.settings["baseUrl"]
        secrets = [given[name] for name, s in declared.items() if s.secret and given.get(name)]
        self._secrets = transport.spellings(secrets)
        self._long_secrets = transport.spellings([s for s in secrets if len(s) >= _SHORTEST_REAL_SECRET])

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
        return _supported(self.features.region, self.regions)

    def supported_languages(self) -> list[str] | None:
        """Language tags, or None for any."""
        return _supported(self.features.language, self.languages)

    def locale(self, language: str | None, region: str | None) -> tuple[str | None, str | None]:
        """The vendor's codes for a language tag and a country; None for one that it cannot take."""
        if not language or self.features.language is Support.NONE:
            language = None
        else:
            language = language_code(language, self.languages)
        if not region or self.features.region is Support.NONE:
            return language, None
        return language, region if self.regions is None else self.regions.get(region)

    def domain_entry(self, domain: str) -> str | None:
        """A host or a bare suffix as the vendor's own lists take it; None if they do not."""
        return domain if _ORDINARY_DOMAIN.fullmatch(domain) else None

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

    def at_most(self, list_usd: float) -> float:
        """The bound for a vendor that states its charge in dollars, which no `costPerSearch` lowers."""
        return max(list_usd, self.at_our_price(list_usd))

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
        sent = [url for url in urls if len(url) <= self.max_url_length]
        reply = Extracted(cost_usd=0)
        if sent:
            reply = self.call(self.extract_request(sent), lambda response: self.parse_extract(response, sent))
        too_long = f"{self.name} takes addresses of at most {self.max_url_length:,} characters."
        reply.failures |= {url: too_long for url in urls if url not in sent}
        respelled = {page_identity(url): page for url, page in reply.pages.items() if url not in urls}
        extracted = Extracted(cost_usd=reply.cost_usd)
        for url in urls:
            page = reply.pages.get(url)
            if page is None and url not in reply.failures:
                page = respelled.get(page_identity(url))
            if page and isinstance(page.content, str) and page.content.strip():
                title = plain_line(page.title, MAX_TITLE_LENGTH) or None
                extracted.pages[url] = Page(printable(page.content), title, page.truncated)
            else:
                reason = self.message(reply.failures.get(url))
                extracted.failures[url] = reason or f"{self.name} returned no content for this page."
        return extracted

    def call(self, request: Request, parse: Callable[[Response], T]) -> T:
        try:
            response = transport.send(request, self.settings["timeoutSeconds"])
            response.text = transport.redact(response.text, self._long_secrets)
            try:
                return parse(response)
            except MALFORMED:
                raise ProviderError(Outcome.BAD_REPLY, status=response.status, maybe_billed=True) from None
        except ProviderError as error:
            error.provider_name = self.name
            error.detail = self.message(error.detail)
            raise

    # Helpers for a vendor's module

    def bearer(self, setting: str = "apiKey") -> dict[str, str]:
        return {"Authorization": f"Bearer {self.settings[setting]}"}

    def failure(self, outcome: Outcome, detail: str) -> ProviderError:
        """An error to raise outside a parser, where `call` does not name the provider."""
        error = ProviderError(outcome, self.message(detail))
        error.provider_name = self.name
        return error

    def message(self, text: object) -> str:
        """A vendor's words, made short, plain and free of secrets."""
        return plain_line(transport.redact(text, self._secrets), 500) if isinstance(text, str) else ""


def _supported(support: Support, table: Mapping[str, str] | None) -> list[str] | None:
    if support is Support.NONE:
        return []
    return None if table is None else sorted(table)
