"""A failing credential is skipped for a time that suits the cause, then probed by one request.

A wrong or empty key rests for all who share it. Repeated failures rest only the set-up that had them, the
key with its settings, so one caller's choice of engine or tier cannot take the key from the others.
"""

import math
import time

import msgspec

from providers import Outcome
from search.cascade.resolution import Resolved
from search.state import store

_KEY_REST_SECONDS = {Outcome.BAD_KEY: 600, Outcome.OUT_OF_CREDIT: 900}
FAILURES_BEFORE_REST = 3
FIRST_REST_SECONDS = 15
_LONGEST_REST_SECONDS = 300
_REMEMBER_SECONDS = 7 * 86_400


class Health(msgspec.Struct, frozen=True, rename="camel"):
    """A run of failures that no success has ended. Times are Unix times."""

    outcome: Outcome
    http_status: int | None
    failures: int
    since: float
    resting_until: float | None


class Resting(Exception):
    def __init__(self, source: Resolved, health: Health) -> None:
        seconds = math.ceil((health.resting_until or 0) - time.time())
        when = f"in {seconds} s" if seconds > 0 else "now"
        super().__init__(
            f"{source.provider.name} {health.outcome.phrase}, so it rests and is tried again {when}."
        )
        self.outcome = health.outcome


class Admission:
    """Leave to make one call. Raises Resting where there is none."""

    def __init__(self, source: Resolved) -> None:
        self._source = source
        self._health = health(source)
        self._is_probe = False
        if self._health and self._health.resting_until:
            self._is_probe = self._health.resting_until <= time.time() and store().swap(
                _probe_key(source), None, b"1", source.provider.settings["timeoutSeconds"] + 1
            )
            if not self._is_probe:
                raise Resting(source, self._health)

    def succeeded(self) -> None:
        if self._health:
            end_rest(self._source)
        elif store().get(_setup_health(self._source)):
            # Others failed while this call was in flight. Under load, rare failures would add up to a rest.
            store().delete(_setup_health(self._source))

    def close(self) -> None:
        if self._is_probe:
            store().delete(_probe_key(self._source))


def health(source: Resolved) -> Health | None:
    known = map(_decode, store().get_many(_key_health(source), _setup_health(source)))
    return max(filter(None, known), key=lambda health: health.resting_until or 0, default=None)


def note_failure(
    source: Resolved, outcome: Outcome, http_status: int | None, *, is_vendors_fault: bool
) -> None:
    """`is_vendors_fault` is false where the caller may have caused a timeout or a fault."""
    if outcome in _KEY_REST_SECONDS:
        key = _key_health(source)
    elif is_vendors_fault and outcome.is_outage:
        key = _setup_health(source)
    else:
        return
    while True:
        stored = store().get(key)
        worse = _worsened(_decode(stored), outcome, http_status)
        if store().swap(key, stored, msgspec.json.encode(worse), _REMEMBER_SECONDS):
            return


def end_rest(source: Resolved) -> None:
    store().delete(_key_health(source))
    store().delete(_setup_health(source))


def _worsened(before: Health | None, outcome: Outcome, http_status: int | None) -> Health:
    now = time.time()
    failures, since = (before.failures + 1, before.since) if before else (1, now)
    until = before.resting_until if before else None
    if outcome in _KEY_REST_SECONDS:
        until = now + _KEY_REST_SECONDS[outcome]
    elif failures >= FAILURES_BEFORE_REST and (until or 0) <= now:
        # As long again as it has been failing, so that rests double. Calls that were in flight add nothing.
        failing_for = now - since if until else 0
        until = now + min(max(failing_for, FIRST_REST_SECONDS), _LONGEST_REST_SECONDS)
    return Health(outcome, http_status, failures, since, until)


def _decode(stored: bytes | None) -> Health | None:
    return msgspec.json.decode(stored, type=Health) if stored else None


def _key_health(source: Resolved) -> str:
    return f"health:{source.credential}"


def _setup_health(source: Resolved) -> str:
    return f"health:{source.setup}"


def _probe_key(source: Resolved) -> str:
    return f"probe:{source.credential}"
