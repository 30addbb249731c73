"""Proves a key: by the vendor's free account endpoint where there is one, else by a one-result search."""

from providers import Found, Outcome, SearchOptions
from search.cascade.resolution import Resolved
from search.errors import BudgetExceeded, RateLimited
from search.replies import ConnectionTest
from search.routing import pacing, resting
from search.routing.errand import Errand
from search.routing.turn import Kind, Turn


def is_free(source: Resolved) -> bool:
    return source.provider.has_free_check or source.provider.search_cost(1) == 0


def run(errand: Errand, source: Resolved) -> ConnectionTest:
    provider = source.provider

    def check(turn: Turn) -> Found:
        if provider.has_free_check:
            return turn.call(Kind.TEST, 0, lambda: Found([], rate_limit=provider.rate_limit_info()))
        return turn.call(
            Kind.TEST, provider.search_cost(1), lambda: provider.search(SearchOptions("test", 1))
        )

    turn = Turn(errand, source, is_last=True)
    found = turn.take(check)
    if isinstance(turn.setback, BudgetExceeded | RateLimited):
        raise turn.setback
    attempt = turn.attempt()
    outcome, message = attempt.outcome, str(turn.setback)
    if found and found.rate_limit and found.rate_limit.remaining == 0 and _is_resting_for_credit(source):
        outcome, message = Outcome.OUT_OF_CREDIT, f"{provider.name} accepts the key, but it is out of credit."
    elif found:
        message = f"{provider.name} answered."
        wake(source)
        pacing.learn(source, found.requests_per_second)
    return ConnectionTest(
        ok=outcome == Outcome.OK,
        outcome=outcome,
        message=message,
        duration=attempt.duration,
        cost_usd=errand.cost_usd,
    )


def wake(source: Resolved) -> None:
    resting.end_rest(source)
    pacing.forget_vendors_word(source)


def _is_resting_for_credit(source: Resolved) -> bool:
    # A zero balance alone proves nothing: some plans go on to pay as they go.
    health = resting.health(source)
    return health is not None and health.outcome == Outcome.OUT_OF_CREDIT
