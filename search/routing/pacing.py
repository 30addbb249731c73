"""Spaces the calls on one credential evenly, across all workers."""

import time

import msgspec
from msgspec.structs import replace

from providers import RateLimit
from search.cascade.resolution import Resolved
from search.errors import RateLimited
from search.state import store

# Calls do not arrive quite as evenly as they leave.
_MARGIN = 1.08
_LONGEST_HOLD = 3600
_REMEMBER_SECONDS = 86_400
# Background work books no further ahead than this, which leaves the queue short for everyone else.
_BACKGROUND_LEAD = 0.25


class _Pace(msgspec.Struct, frozen=True, array_like=True):
    """In Unix time, the one clock that nodes share."""

    next_slot: float = 0
    held_until: float = 0
    vendors_rate: float | None = None


def wait_for_slot(source: Resolved, patience: float, *, background: bool) -> None:
    """Sleep until this call's turn, or raise RateLimited if that is more than `patience` seconds off."""
    latest = time.time() + patience
    while True:
        stored, pace = _read(source)
        now = time.time()
        slot = max(now, pace.next_slot, pace.held_until)
        if slot > max(latest, now):
            message = f"The rate limit of the {source.provider.name} key leaves no slot before the deadline."
            raise RateLimited(message, retry_after=slot - now)
        rates = [rate for rate in (source.provider.settings["requestsPerSecond"], pace.vendors_rate) if rate]
        if background and slot - now > _BACKGROUND_LEAD:
            time.sleep(slot - now - _BACKGROUND_LEAD)
            continue
        if rates and not _write(source, stored, replace(pace, next_slot=slot + _MARGIN / min(rates))):
            continue
        if slot == now:
            return
        time.sleep(max(slot - time.time(), 0))
        if _read(source)[1].held_until <= slot:  # Else the vendor asked for a pause while we slept.
            return


def learn(source: Resolved, requests_per_second: float | None, hold_seconds: float | None = None) -> None:
    """Take in what a reply said of the key's rate, or of how long to stay away."""
    while requests_per_second or hold_seconds:
        stored, pace = _read(source)
        now = time.time()
        rate = requests_per_second or pace.vendors_rate
        if rate == pace.vendors_rate and not hold_seconds:
            return
        next_slot = max(pace.next_slot, now + _MARGIN / rate) if rate else pace.next_slot
        held_until = max(pace.held_until, now + min(hold_seconds, _LONGEST_HOLD) if hold_seconds else 0)
        if _write(source, stored, _Pace(next_slot, held_until, rate)):
            return


def end_hold(source: Resolved) -> None:
    stored, pace = _read(source)
    if pace.held_until > time.time():
        _write(source, stored, _Pace(vendors_rate=pace.vendors_rate))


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
