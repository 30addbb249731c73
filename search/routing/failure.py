from collections.abc import Sequence

from providers import ProviderError
from search.errors import BudgetExceeded, ProviderFailure, RateLimited, SearchyardError
from search.routing.turn import Turn


def failure_of(turns: Sequence[Turn]) -> SearchyardError:
    """The error for turns that all came to nothing. Our own limits are to blame only if nobody was called."""
    setbacks = [turn.setback for turn in turns if turn.setback]
    failures = [setback for setback in setbacks if isinstance(setback, ProviderError)]
    limits = [setback for setback in setbacks if isinstance(setback, BudgetExceeded | RateLimited)]
    if limits and not failures:
        return limits[0]
    attempts = [turn.attempt() for turn in turns]
    return ProviderFailure(str((failures or setbacks)[0]), attempts, turns[0].errand.cost_usd)
