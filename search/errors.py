"""Every way in which a request can fail. Each door puts these in its own format."""

import math
from collections.abc import Mapping, Set
from typing import Any

from providers import Outcome
from search.replies import Attempt, ErrorReply

NOTHING_CONFIGURED = "No search provider with all required settings configured is available."
PROVIDER_NOT_CONFIGURED = "No search provider configured. Enable a search plugin in settings."
SEARCH_FAILED = "Search failed"


class SearchyardError(Exception):
    status = 400
    code: str

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.retry_after = None if retry_after is None else max(math.ceil(retry_after), 1)

    def reply(self, **details: Any) -> ErrorReply:
        return ErrorReply(message=self.message, code=self.code, **details)


class InvalidRequest(SearchyardError):
    code = "invalid_request"

    def __init__(self, errors: Mapping[str, str]) -> None:
        """`errors` holds, by field, the rest of a sentence: {"query": "must not be blank"}."""
        super().__init__(" ".join(f"{field} {problem}." for field, problem in errors.items()))
        self.errors = dict(errors)

    def reply(self, **details: Any) -> ErrorReply:
        return super().reply(
            errors={field: [f"{field} {problem}."] for field, problem in self.errors.items()}
        )


class NoProviderError(SearchyardError):
    code = "no_provider"


class ProviderFailure(SearchyardError):
    code = "provider_error"

    def __init__(
        self,
        message: str,
        attempts: list[Attempt],
        cost_usd: float = 0,
        rested_for: Set[Outcome] = frozenset(),
    ) -> None:
        super().__init__(message)
        self.attempts = attempts
        self.cost_usd = cost_usd
        self.rested_for = rested_for  # Why those that were skipped as resting are resting

    def reply(self, **details: Any) -> ErrorReply:
        return super().reply(attempts=self.attempts)


class Unauthenticated(SearchyardError):
    status, code = 401, "unauthenticated"


class Forbidden(SearchyardError):
    status, code = 403, "forbidden"


class NotFound(SearchyardError):
    status, code = 404, "not_found"


class MethodNotAllowed(SearchyardError):
    status, code = 405, "method_not_allowed"


class TooLarge(SearchyardError):
    status, code = 413, "too_large"


class RateLimited(SearchyardError):
    status, code = 429, "rate_limited"


class BudgetExceeded(SearchyardError):
    status, code = 429, "budget_exceeded"


class InternalError(SearchyardError):
    status, code = 500, "internal_error"


class Unavailable(SearchyardError):
    status, code = 503, "unavailable"


class EncryptionKeyError(SearchyardError):
    status, code = 503, "encryption_key"
