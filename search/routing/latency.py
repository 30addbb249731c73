"""How long each set-up usually takes, as this worker has seen it."""

from collections import deque
from functools import lru_cache
from statistics import median

from search.cascade.resolution import Resolved

_FOR_A_STRANGER = 1.0
_LEAST = 0.05


def note(source: Resolved, what: str, seconds: float) -> None:
    _recent(source.setup, what).append(seconds)


def usual(source: Resolved, what: str) -> float:
    """A little over what nine in ten of the recent ones took."""
    times = sorted(_recent(source.setup, what).copy())
    if len(times) < 10:
        return max(_FOR_A_STRANGER, median(times or [0]))
    return max(times[(len(times) - 1) * 9 // 10] * 1.25, _LEAST)


@lru_cache(maxsize=2048)
def _recent(setup: str, what: str) -> deque[float]:
    return deque(maxlen=200)
