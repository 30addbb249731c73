"""One provider's turn at an errand. Every vendor call is made here: rested, budgeted, paced, recorded."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from providers import Extracted, Found, Outcome, ProviderError
from providers.transport import time_limit
from search import metrics
from search.cascade.resolution import Resolved
from search.errors import SEARCH_FAILED, BudgetExceeded, RateLimited
from search.models import UsageRecord
from search.replies import Attempt
from search.routing import latency, pacing, resting
from search.routing.errand import Errand, milliseconds_since
from search.spend import budgets, ledger, usage
from search.spend.payer import to_micros, to_usd

logger = logging.getLogger(__name__)

# Of the time left, what a provider may use while another could still answer.
SHARE_OF_DEADLINE = 0.6
_SHORTEST_CALL = 0.05
_PAUSE_AFTER_429 = 1
_RETRIES_AFTER_429 = 1
_LAST_PROVIDERS_RETRIES = 5

Answer = TypeVar("Answer")
Billed = TypeVar("Billed", Found, Extracted)
Kind = UsageRecord.Kind


class Unexpected(ProviderError):
    """A fault in a provider's own code. Its text could hold anything, so none of it is passed on."""

    def __str__(self) -> str:
        return SEARCH_FAILED


class Skip(Exception):
    """A reason not to ask a provider at all."""


# The ways in which a turn ends without an answer.
SETBACKS = (ProviderError, resting.Resting, BudgetExceeded, RateLimited, Skip)


class Turn:
    def __init__(self, errand: Errand, source: Resolved, *, is_last: bool) -> None:
        self.errand = errand
        self.source = source
        self.provider = source.provider
        self.setback: Exception | None = None
        self.abandoned = False  # Another provider has answered: start no further call
        self._is_last = is_last
        self._started = time.monotonic()
        self._deadline = self._started + errand.seconds_left * (1 if is_last else SHARE_OF_DEADLINE)
        self._duration: int | None = None

    def take(self, work: Callable[["Turn"], Answer]) -> Answer | None:
        """The work's answer, or None with the cause in `setback`."""
        try:
            return work(self)
        except SETBACKS as setback:
            self.setback = setback
            if not isinstance(setback, ProviderError):
                metrics.count_skip(self.source.id, _cause(setback))
            return None
        finally:
            self._duration = milliseconds_since(self._started)

    def attempt(self) -> Attempt:
        if self._duration is None:
            reason = "Another provider answered first."
            return Attempt(self.source.id, Outcome.TIMEOUT, milliseconds_since(self._started), reason)
        if self.setback is None:
            return Attempt(self.source.id, Outcome.OK, self._duration)
        if isinstance(self.setback, ProviderError):
            return Attempt(self.source.id, self.setback.outcome, self._duration)
        return Attempt(self.source.id, Outcome.SKIPPED, self._duration, str(self.setback))

    def call(self, kind: str, bound_usd: float, send: Callable[[], Billed]) -> Billed:
        """One billed call, made again after a 429 if the wait fits. A test also calls a resting key."""
        admission = None if kind == Kind.TEST else resting.Admission(self.source)
        try:
            reply = self._call_until_let_in(kind, to_micros(bound_usd), send)
            if admission:
                admission.succeeded()
            return reply
        finally:
            if admission:
                admission.close()

    def _call_until_let_in(self, kind: str, bound: int, send: Callable[[], Billed]) -> Billed:
        retries = _LAST_PROVIDERS_RETRIES if self._is_last else _RETRIES_AFTER_429
        refusal: ProviderError | None = None
        while True:
            try:
                return self._call(kind, bound, send)
            except (RateLimited, BudgetExceeded, Skip) as obstacle:
                raise refusal or obstacle from None
            except ProviderError as error:
                says_when = error.retry_after is not None or error.requests_per_second
                if error.outcome != Outcome.RATE_LIMITED or not retries or not (says_when or self._is_last):
                    raise
                refusal, retries = error, retries - 1

    def _call(self, kind: str, bound: int, send: Callable[[], Billed]) -> Billed:
        errand, source = self.errand, self.source
        reservation = budgets.reserve(errand.payer, source.key_source, bound)
        ledger.release_connection()
        try:
            slot = pacing.wait_for_slot(
                source, self._window(), background=errand.background, is_called_off=errand.is_called_off
            )
            allowed = min(self._window(), self.provider.settings["timeoutSeconds"])
        except (RateLimited, Skip):
            budgets.cancel(reservation)
            raise
        errand.charge(bound)
        started = time.monotonic()
        try:
            reply = self._send(send, allowed, slot)
        except ProviderError as error:
            self._record(kind, error.outcome, error.status, started, reservation, bound * error.maybe_billed)
            self._learn_from(error, kind, allowed)
            raise
        cost = bound if reply.cost_usd is None else to_micros(reply.cost_usd)
        self._record(kind, Outcome.OK, None, started, reservation, cost)
        if isinstance(reply, Found):
            pacing.learn(source, reply.requests_per_second)
            pacing.remember_quota(source, reply.rate_limit)
        return reply

    def _window(self) -> float:
        """The seconds left of this turn, if they are worth a call."""
        window = self._deadline - time.monotonic()
        if self.abandoned:
            raise Skip("Another provider answered first.")
        if self.errand.is_called_off():
            raise Skip("The request was called off.")
        if window <= _SHORTEST_CALL:
            raise Skip(f"The deadline left no time to call {self.provider.name}.")
        return window

    def _send(self, send: Callable[[], Billed], allowed: float, slot: pacing.Slot | None) -> Billed:
        try:
            with time_limit(allowed, slot.note_departure if slot else None):
                return send()
        except ProviderError:
            raise
        except Exception:
            logger.exception("provider_crashed", extra={"fields": {"provider": self.source.id}})
            raise Unexpected(Outcome.BAD_REPLY, maybe_billed=True, maybe_this_query=True) from None

    def _record(
        self,
        kind: str,
        outcome: Outcome,
        status: int | None,
        started: float,
        reservation: budgets.Reservation,
        cost: int,
    ) -> None:
        seconds = time.monotonic() - started
        if outcome == Outcome.OK:
            latency.note(self.source, "call", seconds)
        self.errand.charge(cost - reservation.micros)
        account = usage.Account(self.errand.payer, self.source.id, self.source.key_source.value)
        usage.record_call(
            usage.Call(account, str(kind), outcome, status, round(seconds * 1000), cost), reservation
        )
        metrics.count_call(self.source.id, kind, outcome, seconds, to_usd(cost))

    def _learn_from(self, error: ProviderError, kind: str, allowed: float) -> None:
        fields = {
            "provider": self.source.id,
            "kind": str(kind),
            "outcome": error.outcome,
            "status": error.status,
        }
        logger.warning("provider_failed", extra={"fields": fields})
        pause = None
        if error.outcome == Outcome.RATE_LIMITED:
            pause = _PAUSE_AFTER_429 if error.retry_after is None else error.retry_after
        pacing.learn(self.source, error.requests_per_second, pause)
        pacing.remember_quota(self.source, error.rate_limit)
        # A page can be slow or broken by itself.
        is_vendors_fault = kind != Kind.EXTRACT and not error.maybe_this_query
        if error.outcome == Outcome.TIMEOUT and self._was_hurried(allowed):
            is_vendors_fault = False
        resting.note_failure(self.source, error.outcome, error.status, is_vendors_fault=is_vendors_fault)

    def _was_hurried(self, allowed: float) -> bool:
        """Whether a timeout says too little about the provider. Our own deadlines may halve its time."""
        usual = self.source.shared_timeout
        by_caller = self.errand.chose_deadline or self.provider.settings["timeoutSeconds"] < usual
        return allowed < (usual if by_caller else usual / 2)


def _cause(setback: Exception) -> str:
    if isinstance(setback, resting.Resting):
        return setback.outcome
    return getattr(setback, "code", "unsuited")
