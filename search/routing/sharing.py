"""The result cache, and identical searches in flight sharing one call, across workers.

The first to claim a search leads it. The others leave word that they are waiting, and the leader hands its
outcome over only then, so a reply that may not be cached is stored for no more than a moment.
"""

import hashlib
import itertools
import time
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from providers import Outcome
from search.errors import ProviderFailure
from search.options import Search
from search.replies import ErrorReply, SearchReply
from search.routing import presence
from search.routing.errand import Errand
from search.spend.ledger import release_connection
from search.state import store

_HANDOVER_SECONDS = 5
_LARGEST_CACHED_BYTES = 4 * 2**20
_SUCCESS = b'{"status":"success"'

_decode_reply = msgspec.json.Decoder(SearchReply).decode
_flights = itertools.count()

Ask = Callable[[], tuple[SearchReply, int]]


def answer_once(errand: Errand, search: Search, ask: Ask) -> SearchReply:
    """`ask` gives a reply and its cache time. A reply that it did not give is marked `cached`."""
    question = msgspec.json.encode(replace(search, timeout_ms=None, cache=True))
    key = hashlib.sha256(errand.scope.fingerprint + question).hexdigest()
    stale_claim = None
    while True:
        if reply := _from_cache(key, search):
            return reply
        claim = f"{presence.own_name()}:{next(_flights)}".encode()
        if store().swap(f"flight:{key}", stale_claim, claim, errand.seconds_left + 1):
            try:
                # The last leader may have finished between our look at the cache and our claim.
                return _from_cache(key, search) or _lead(key, claim, search, ask)
            finally:
                store().delete(f"flight:{key}")
        leader = store().get(f"flight:{key}")
        if leader and (outcome := _follow(key, leader, errand)):
            return _handed_over(outcome)
        stale_claim = leader if leader and store().get(f"flight:{key}") == leader else None


def _from_cache(key: str, search: Search) -> SearchReply | None:
    stored = store().cached(key) if search.cache else None
    return _handed_over(stored) if stored else None


def _lead(key: str, claim: bytes, search: Search, ask: Ask) -> SearchReply:
    try:
        reply, cache_seconds = ask()
    except ProviderFailure as failure:
        # Where our deadline or our API key's budget had a part in it, the others may fare better.
        if not {attempt.outcome for attempt in failure.attempts} & {Outcome.TIMEOUT, Outcome.SKIPPED}:
            _hand_over(claim, msgspec.json.encode(failure.reply()))
        raise
    encoded = msgspec.json.encode(reply)
    if search.cache and cache_seconds and len(encoded) <= _LARGEST_CACHED_BYTES:
        store().cache(key, encoded, cache_seconds)
    _hand_over(claim, encoded)
    return reply


def _hand_over(claim: bytes, outcome: bytes) -> None:
    if store().get(f"awaited:{claim.decode()}"):
        store().set(f"outcome:{claim.decode()}", outcome, _HANDOVER_SECONDS)


def _follow(key: str, claim: bytes, errand: Errand) -> bytes | None:
    """The leader's outcome, or None once it has ended or died without one."""
    flight = claim.decode()
    store().set(f"awaited:{flight}", b"1", 125)
    release_connection()
    pause = 0.004
    while True:
        is_flying = store().get(f"flight:{key}") == claim and presence.is_alive(flight.partition(":")[0])
        outcome = store().get(f"outcome:{flight}")
        if outcome or not is_flying:
            return outcome
        if errand.seconds_left <= 0:
            raise ProviderFailure(
                "An identical search was under way, and did not end before the deadline.", []
            )
        time.sleep(max(min(pause, errand.seconds_left), 0))
        pause = min(pause * 1.5, 0.1)


def _handed_over(outcome: bytes) -> SearchReply:
    if not outcome.startswith(_SUCCESS):
        error = msgspec.json.decode(outcome, type=ErrorReply)
        raise ProviderFailure(error.message, error.attempts or [])
    return replace(_decode_reply(outcome), cached=True, cost_usd=0, attempts=[])
