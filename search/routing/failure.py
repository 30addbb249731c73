from collections.abc import Sequence

from providers import ProviderError
from search.errors import BudgetExceeded, ProviderFailure, RateLimited, SearchyardError
from search.routing.resting import Resting
from search.routing.turn import Turn


def failure_of(turns: Sequence[Turn]) -> SearchyardError:
    """The error for turns that all came to nothing. Our own limits are to blame only if nobody was called."""
    setbacks = [turn.setback for turn in turns if turn.setback]
    faults = [setback for setback in setbacks if isinstance(setback, ProviderError | Resting)]
    limits = [setback for setback in setbacks if isinstance(setback, BudgetExceeded | RateLimited)]
    if limits and not any(isinstance(fault, ProviderError) for fault in faults):
        return limits[0]
    attempts = [turn.attempt() for turn in turns]
    rested_for = {fault.outcome for fault in faults if isinstance(fault, Resting)}
    return ProviderFailure(str((faults or setbacks)[0]), attempts, turns[0].errand.cost_usd, rested_for)
