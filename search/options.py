"""The options of a search or an extraction. Every door's input passes through here."""

import re
from typing import Any
from uuid import UUID

from msgspec import Struct

from providers.registry import registry
from search import validation
from search.errors import InvalidRequest
from search.validation import Body, Choice, Flag, Id, ListOf, Parsed, Text, Whole

MAX_QUERY_LENGTH = 2000
MAX_RESULTS = 50
MAX_DOMAINS = 500
MAX_BATCH = 20
MAX_URLS = 20
DEFAULT_PAGE_CHARACTERS = 50_000
SAFE_SEARCH = ("off", "moderate", "strict")
TIME_RANGES = ("day", "week", "month", "year", "all")
STRATEGIES = ("failover", "fastest", "fusion")


class Search(Struct, frozen=True):
    query: str
    max_results: int | None = None
    page: int = 1
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    site: str | None = None
    language: str | None = None
    region: str | None = None
    safe_search: str | None = None
    time_range: str = "all"
    file_type: str | None = None
    work_id: UUID | None = None
    provider: str | None = None
    strategy: str = "failover"
    include_content: bool = False
    cache: bool = True
    timeout_ms: int | None = None

    def __post_init__(self) -> None:
        if self.strategy == "fusion" and self.page > 1:
            raise InvalidRequest({"page": "must be 1 with the strategy fusion, which has one page only"})


class Extraction(Struct, frozen=True):
    urls: tuple[str, ...]
    max_characters: int = DEFAULT_PAGE_CHARACTERS
    work_id: UUID | None = None
    provider: str | None = None
    timeout_ms: int | None = None


def _file_type(text: str) -> str | None:
    match = re.fullmatch(r"(?:\*?\.)?([a-z0-9]{1,10})", text.lower())
    return match[1] if match else None


def _optional(source: str | None, help_text: str) -> dict[str, Any]:
    return {"required": False, "source": source, "help_text": help_text}


class RoutingBody(Body):
    workId = Id(**_optional("work_id", "Use this work's settings."))
    provider = Choice(list(registry()), **_optional(None, "Use this provider and no other."))
    timeoutMs = Whole(1000, 120_000, **_optional("timeout_ms", "The deadline for the whole request."))


class OptionsBody(RoutingBody):
    maxResults = Whole(1, MAX_RESULTS, **_optional("max_results", "How many results a page has."))
    page = Whole(1, 1_000_000, **_optional(None, "The page, from 1. Results end 100 deep."))
    includeDomains = ListOf(
        validation.domain(), 0, MAX_DOMAINS, **_optional("include_domains", "Only these hosts.")
    )
    excludeDomains = ListOf(
        validation.domain(), 0, MAX_DOMAINS, **_optional("exclude_domains", "Never these hosts.")
    )
    site = validation.domain(**_optional(None, "Only this host; narrows includeDomains."))
    language = validation.language(**_optional(None, "A language tag such as de or pt-BR."))
    region = validation.region(**_optional(None, "An ISO country code such as DE."))
    safeSearch = Choice(
        SAFE_SEARCH, **_optional("safe_search", "Strict skips providers that cannot keep it.")
    )
    timeRange = Choice(TIME_RANGES, **_optional("time_range", "Only pages this recent."))
    fileType = Parsed(_file_type, "an extension such as pdf", **_optional("file_type", "Such as pdf."))
    strategy = Choice(STRATEGIES, **_optional(None, "How providers are asked; failover by default."))
    includeContent = Flag(**_optional("include_content", "Also extract each result's page."))
    cache = Flag(**_optional(None, "False skips the cache."))


class SearchBody(OptionsBody):
    query = Text(MAX_QUERY_LENGTH, help_text="What to search for.")


class BatchBody(OptionsBody):
    queries = ListOf(Text(MAX_QUERY_LENGTH), 1, MAX_BATCH, help_text="Searched side by side.")


class ExtractBody(RoutingBody):
    urls = ListOf(validation.web_url(), 1, MAX_URLS, help_text="The pages to read.")
    maxCharacters = Whole(1, 500_000, **_optional("max_characters", "The cap on each page's text."))


class WorkChoice(Body):
    workId = Id(**_optional("work_id", "Use this work's settings."))
