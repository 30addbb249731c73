"""What the facade returns. Encoded, these are the API's replies."""

from datetime import datetime
from typing import Any, ClassVar, Literal

from msgspec import UNSET, Struct, UnsetType

from providers import Notice, Outcome


class Reply(Struct, rename="camel"):
    pass


class Attempt(Reply, omit_defaults=True):
    provider: str
    outcome: Outcome
    duration: int
    reason: str | None = None


class Result(Reply):
    title: str
    url: str
    snippet: str
    score: float
    position: int
    source: str
    display_url: str
    favicon_url: str | None
    published_date: datetime | None
    metadata: dict[str, Any]
    content: str | UnsetType | None = UNSET  # Only with includeContent; null where extraction failed


class SearchReply(Reply, kw_only=True, tag_field="status", tag="success"):
    status: ClassVar[str] = "success"
    provider: str
    provider_id: str
    query: str
    results: list[Result] = []
    total_results: int | None = None
    has_more: bool = False
    next_page: int | None = None
    related_searches: list[str] = []
    metadata: dict[str, Any] = {}
    duration: int = 0
    cached: bool = False
    cost_usd: float = 0
    attempts: list[Attempt] = []
    warnings: list[Notice] = []


class ErrorReply(Reply, kw_only=True, tag_field="status", tag="error"):
    status: ClassVar[str] = "error"
    message: str
    code: str
    errors: dict[str, list[str]] | UnsetType = UNSET
    attempts: list[Attempt] | UnsetType = UNSET
    retry_after: int | UnsetType = UNSET  # In a batch, where no header can say it


class BatchReply(Reply, kw_only=True):
    status: Literal["success"] = "success"
    searches: list[SearchReply | ErrorReply]
    results: list[Result]
    duration: int
    cost_usd: float


class ExtractedPage(Reply):
    url: str
    title: str | None
    content: str
    truncated: bool
    provider: str


class FailedPage(Reply):
    url: str
    message: str


class ExtractReply(Reply, kw_only=True):
    status: Literal["success"] = "success"
    results: list[ExtractedPage]
    failed: list[FailedPage]
    duration: int
    cost_usd: float
    attempts: list[Attempt]


class ActiveProvider(Reply):
    id: str
    name: str


class Availability(Reply, kw_only=True):
    status: Literal["success"] = "success"
    available: bool
    active_provider: ActiveProvider | None = None
    message: str | UnsetType = UNSET


class ConnectionTest(Reply, kw_only=True):
    status: Literal["success"] = "success"
    ok: bool
    outcome: Outcome
    message: str
    duration: int
    cost_usd: float
