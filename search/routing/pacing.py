"""Spaces the calls on one credential evenly, across all workers."""

import time
from collections.abc import Callable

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
# Of the margin, the seconds that a call may use up by leaving late. The rest is for the network.
_TOLERATED_LATENESS = 0.02
# Whoever oversleeps by this much books again: after a freeze, all the sleepers would leave together.
_MISSED = 0.5


class _Pace(msgspec.Struct, frozen=True, array_like=True):
    """In Unix time, the one clock that nodes share."""

    next_slot: float = 0
    held_until: float = 0
    vendors_rate: float | None = None
    rate_said_at: float = 0
    slip: float = 0  # A running total. As it grows, every booked slot moves back by as much.

    def rate(self, now: float) -> float | None:
        """Some vendors state it only in a 429, so it lapses: the plan may have changed since."""
        return self.vendors_rate if now < self.rate_said_at + _RATE_LAPSES_AFTER else None


class Slot(msgspec.Struct, frozen=True):
    source: Resolved
    at: float
    length: float

    def note_departure(self) -> None:
        """A call that a new connection or a busy worker held up would crowd the next ones, so they slip."""
        left_at = time.time() - _TOLERATED_LATENESS
        slip = min(left_at - self.at, self.length)
        while slip > 0:
            stored, pace = _read(self.source)
            next_slot = max(pace.next_slot + slip, left_at + self.length)
            if _write(self.source, stored, replace(pace, next_slot=next_slot, slip=pace.slip + slip)):
                return


def wait_for_slot(
    source: Resolved, seconds_left: float, *, background: bool, is_called_off: Callable[[], bool]
) -> Slot | None:
    """Sleep until this call's turn, or raise RateLimited if the call could then not end in time."""
    deadline = time.time() + seconds_left
    lead = _BACKGROUND_LEAD if background else _LEAD
    while not is_called_off():
        stored, pace = _read(source)
        now = time.time()
        at = max(now, pace.next_slot, pace.held_until)
        latest = deadline - min(latency.usual(source, "call"), seconds_left / 2) if at > now else now
        if at > latest:
            message = f"The rate limit of the {source.provider.name} key leaves no slot before the deadline."
            raise RateLimited(message, retry_after=at - now)
        if at - now > lead:
            time.sleep(at - now - lead)
            continue
        rates = [rate for rate in (source.provider.settings["requestsPerSecond"], pace.rate(now)) if rate]
        length = _MARGIN / min(rates) if rates else 0
        if length and not _write(source, stored, replace(pace, next_slot=at + length)):
            continue
        if came_at := _sleep_until(source, at, latest, pace.slip) if at > now else now:
            return Slot(source, came_at, length) if length else None
    return None


def _sleep_until(source: Resolved, at: float, latest: float, slip: float) -> float | None:
    """When the slot came, or None if it is lost: slipped too far, overslept, or in the vendor's pause."""
    while at <= latest:
        time.sleep(max(at - time.time(), 0))
        _, pace = _read(source)
        if pace.held_until > at or time.time() - at > _MISSED:
            break
        if pace.slip <= slip:
            return at
        at, slip = at + pace.slip - slip, pace.slip
    return None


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
        if _write(source, stored, _Pace(next_slot, held_until, rate, now, pace.slip)):
            return


def forget_vendors_word(source: Resolved) -> None:
    stored, pace = _read(source)
    if stored:
        next_slot = 0 if pace.held_until > time.time() else pace.next_slot
        _write(source, stored, _Pace(next_slot, slip=pace.slip))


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
