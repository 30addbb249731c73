from enum import StrEnum

from providers.types import RateLimit


class Outcome(StrEnum):
    OK = "ok"
    BAD_KEY = "bad_key"
    OUT_OF_CREDIT = "out_of_credit"
    RATE_LIMITED = "rate_limited"
    REJECTED = "rejected"
    TIMEOUT = "timeout"
    UNAVAILABLE = "unavailable"
    BAD_REPLY = "bad_reply"
    SKIPPED = "skipped"

    @property
    def phrase(self) -> str:
        """Completes a sentence that starts with the provider's name."""
        return _PHRASES[self]

    @property
    def is_outage(self) -> bool:
        """Trouble at the vendor that may pass by itself, as against a refusal."""
        return self in (Outcome.TIMEOUT, Outcome.UNAVAILABLE, Outcome.BAD_REPLY)


_PHRASES = {
    Outcome.OK: "answered",
    Outcome.BAD_KEY: "refused the key",
    Outcome.OUT_OF_CREDIT: "is out of credit",
    Outcome.RATE_LIMITED: "is limiting requests",
    Outcome.REJECTED: "rejected the request",
    Outcome.TIMEOUT: "did not answer in time",
    Outcome.UNAVAILABLE: "is unavailable",
    Outcome.BAD_REPLY: "sent a reply that could not be read",
    Outcome.SKIPPED: "was skipped",
}


class ProviderError(Exception):
    """A failed call. Its text may quote the query, so it goes to the caller and never to a log."""

    def __init__(
        self,
        outcome: Outcome,
        detail: str = "",
        *,
        status: int | None = None,
        retry_after: float | None = None,
        maybe_billed: bool = False,
        maybe_this_query: bool = False,
    ) -> None:
        super().__init__(outcome)
        self.outcome = outcome
        self.detail = detail
        self.status = status
        self.retry_after = retry_after
        self.maybe_billed = maybe_billed
        self.maybe_this_query = maybe_this_query  # So it does not count towards resting the key
        self.provider_name = "The provider"
        self.rate_limit: RateLimit | None = None
        self.requests_per_second: float | None = None

    def __str__(self) -> str:
        sentence = f"{self.provider_name} {self.outcome.phrase}"
        return f"{sentence}: {self.detail}" if self.detail else f"{sentence}."
