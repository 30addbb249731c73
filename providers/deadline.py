"""When the call under way must end. A `requests` timeout is per read, so a trickle would outlive it."""

import time
from contextvars import ContextVar

# On the clock of time.monotonic().
deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


def seconds_left() -> float:
    left = (deadline.get() or 0) - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left
