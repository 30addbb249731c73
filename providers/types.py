"""What goes into a provider and what comes out."""

from datetime import datetime
from typing import Any

from msgspec import Struct

TIME_RANGE_DAYS = {"day": 1, "week": 7, "month": 31, "year": 365}


class SearchOptions(Struct, frozen=True):
    """One call to a vendor: its page number `page`, of `count` rows where it lets us choose."""

    query: str
    count: int = 10
    page: int = 1
    language: str | None = None  # A tag in canonical case: de, pt-BR, zh-Hant
    region: str | None = None  # ISO 3166-1 alpha-2, upper case
    safe_search: str | None = None  # off, moderate or strict
    time_range: str | None = None  # A key of TIME_RANGE_DAYS
    file_type: str | None = None
    include_domains: tuple[str, ...] = ()  # ASCII hosts, or bare suffixes such as gov
    exclude_domains: tuple[str, ...] = ()


class Notice(Struct, frozen=True):
    """A warning for the caller. `option` is the request field that it is about."""

    code: str
    message: str
    option: str | None = None


class RateLimit(Struct, frozen=True, rename="camel"):
    """What the vendor says is left of a key's allowance."""

    remaining: float | None = None
    limit: float | None = None
    resets_at: int | None = None
    period: str | None = None


class Hit(Struct):
    """A cleaned result row; `Provider.hit` makes one."""

    url: str
    host: str
    title: str
    snippet: str
    score: float | None = None
    published: datetime | None = None
    favicon_url: str | None = None
    metadata: dict[str, Any] = {}


class Found(Struct):
    """The reply to one search call. `None` means that the vendor does not say."""

    hits: list[Hit]
    row_count: int = 0  # As sent, malformed rows included
    has_more: bool | None = None
    total: int | None = None
    related: list[str] = []
    metadata: dict[str, Any] = {}
    notices: list[Notice] = []
    cost_usd: float | None = None
    rate_limit: RateLimit | None = None
    requests_per_second: float | None = None


class Page(Struct):
    content: str
    title: str | None = None
    truncated: bool = False  # By the cap that bounds the vendor's price


class Extracted(Struct):
    """The reply to one extraction call, by URL as it was requested."""

    pages: dict[str, Page] = {}
    failures: dict[str, str] = {}
    cost_usd: float | None = None
