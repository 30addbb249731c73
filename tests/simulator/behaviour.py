"""How a vendor has been told to misbehave."""

import time
from collections import defaultdict, deque
from dataclasses import dataclass, field

WIRE_FAULTS = ("drop", "stall", "trickle", "trickle_headers", "garbage", "huge")
REFUSALS = ("down", "bad_key", "out_of_credit", "rate_limited", "rejected")


@dataclass
class Behaviour:
    fault: str | None = None
    times: int | None = None  # only the next N calls
    share: float = 1.0  # that fraction of calls, evenly spread
    delay: float = 0.0  # before every reply; with no fault, `times` and `share` choose which
    stall_seconds: float = 600
    rate_limit: float | None = None  # calls a second for each key
    retry_after: float | str | None = None
    ignore_filters: bool = False
    _seen: int = field(default=0, init=False)
    _admitted: dict = field(default_factory=lambda: defaultdict(deque), init=False)

    def __post_init__(self):
        if self.fault not in (None, *WIRE_FAULTS, *REFUSALS):
            raise ValueError(f"Unknown fault {self.fault!r}; use one of {WIRE_FAULTS + REFUSALS}.")

    def next_call(self, kind, key):
        """The fault, if any, and the delay for a call that has just arrived."""
        if kind == "account" and self.fault in ("out_of_credit", "rejected"):
            return None, self.delay  # These calls are free and carry no query.
        chosen = self._choose()
        if chosen and self.fault:
            return self.fault, self.delay
        limited = self.rate_limit and kind != "account" and not self._admit(key)
        return "rate_limited" if limited else None, self.delay if chosen or self.fault else 0

    def slots_left(self, key):
        return max(1, int(self.rate_limit)) - len(self._admitted[key])

    def _choose(self):
        self._seen += 1
        if self.times is not None and self._seen > self.times:
            return False
        return int(self._seen * self.share) > int((self._seen - 1) * self.share)

    def _admit(self, key):
        now, admitted = time.monotonic(), self._admitted[key]
        window = max(1, 1 / self.rate_limit)
        while admitted and now - admitted[0] >= window:
            admitted.popleft()
        if not self.slots_left(key):
            return False
        admitted.append(now)
        return True
