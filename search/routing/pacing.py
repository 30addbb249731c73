"""Spaces the calls on one credential evenly, across all workers."""

import time

import msgspec
from msgspec.structs import replace

from providers import RateLimit
from search.cascade.resolution import Resolved
from search.errors import RateLimited
from search.routing import latency
from search.state import store

# Calls do not arrive quite as evenly as they leave.
_MARGIN = 1.08
_LONGEST_HOLD = 3600
_RATE_LAPSES_AFTER = 6 * 3600
_REMEMBER_SECONDS = 86_400
# How far ahead a slot may be booked. Whoever can wait longer does so without a booking, which keeps the
# queue short enough for those who cannot.
_LEAD = 15
_BACKGROUND_LEAD = 0.25
# A call that leaves late crowds those after it. Background work has the time to book again.
_LATE = (_MARGIN - 1) / 2
_REBOOKINGS = 2


class _Pace(msgspec.Struct, frozen=True, array_like=True):
    """In Unix time, the one clock that nodes share."""

    next_slot: float = 0
    held_until: float = 0
    vendors_rate: float | None = None
    rate_said_at: float = 0

    def rate(self, now: float) -> float | None:
        """Some vendors state it only in a 429, so it lapses: the plan may have changed since."""
        return self.vendors_rate if now < self.rate_said_at + _RATE_LAPSES_AFTER else None


def wait_for_slot(source: Resolved, seconds_left: float, *, background: bool) -> None:
    """Sleep until this call's turn, or raise RateLimited if the call could then not end in time."""
    deadline = time.time() + seconds_left
    lead = _BACKGROUND_LEAD if background else _LEAD
    rebookings = _REBOOKINGS if background else 0
    while True:
        stored, pace = _read(source)
        now = time.time()
        slot = max(now, pace.next_slot, pace.held_until)
        if slot > now and slot + min(latency.usual(source, "call"), seconds_left / 2) > deadline:
            message = f"The rate limit of the {source.provider.name} key leaves no slot before the deadline."
            raise RateLimited(message, retry_after=slot - now)
        rates = [rate for rate in (source.provider.settings["requestsPerSecond"], pace.rate(now)) if rate]
        if slot - now > lead:
            time.sleep(slot - now - lead)
            continue
        if rates and not _write(source, stored, replace(pace, next_slot=slot + _MARGIN / min(rates))):
            continue
        if slot > now:
            time.sleep(max(slot - time.time(), 0))
            if _read(source)[1].held_until > slot:  # The vendor asked for a pause while we slept.
                continue
        if not (rates and rebookings and time.time() - slot > _LATE):
            return
        rebookings -= 1


def learn(source: Resolved, requests_per_second: float | None, hold_seconds: float | None = None) -> None:
    """Take in what a reply said of the key's rate, or of how long to stay away."""
    while requests_per_second or hold_seconds:
        stored, pace = _read(source)
        now = time.time()
        rate = requests_per_second or pace.rate(now)
        if rate == pace.rate(now + _RATE_LAPSES_AFTER / 2) and not hold_seconds:
            return
        next_slot = max(pace.next_slot, now + _MARGIN / rate) if rate else pace.next_slot
        held_until = max(pace.held_until, now + min(hold_seconds, _LONGEST_HOLD) if hold_seconds else 0)
        if _write(source, stored, _Pace(next_slot, held_until, rate, now)):
            return


def forget_vendors_word(source: Resolved) -> None:
    stored, pace = _read(source)
    if stored:
        _write(source, stored, _Pace(0 if pace.held_until > time.time() else pace.next_slot))


def remember_quota(source: Resolved, quota: RateLimit | None) -> None:
    if quota:
        store().set(f"quota:{source.credential}", msgspec.json.encode(quota), _REMEMBER_SECONDS)


def quota(source: Resolved) -> RateLimit | None:
    """What the vendor last said is left of this key's allowance."""
    stored = store().get(f"quota:{source.credential}")
    return msgspec.json.decode(stored, type=RateLimit, strict=False) if stored else None


def _read(source: Resolved) -> tuple[bytes | None, _Pace]:
    stored = store().get(f"pace:{source.credential}")
    return stored, msgspec.json.decode(stored, type=_Pace) if stored else _Pace()


def _write(source: Resolved, stored: bytes | None, pace: _Pace) -> bool:
    return store().swap(f"pace:{source.credential}", stored, msgspec.json.encode(pace), _REMEMBER_SECONDS)
