"""The result cache, and identical searches in flight sharing one call, across workers.

The first to claim a search leads it. The others leave word that they are waiting, and the leader hands its
outcome over only then, so a reply that may not be cached is stored for no more than a moment.
"""

import hashlib
import itertools
import time
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from providers import Outcome
from search.cascade.resolution import Resolved
from search.errors import ProviderFailure
from search.options import Search
from search.replies import ErrorReply, SearchReply
from search.routing import presence
from search.routing.errand import Errand
from search.routing.searching import ask_providers
from search.routing.turn import SHARE_OF_DEADLINE
from search.spend.ledger import release_connection
from search.state import store

_HANDOVER_SECONDS = 5
_LARGEST_CACHED_BYTES = 4 * 2**20
_SUCCESS = b'{"status":"success"'

_decode_reply = msgspec.json.Decoder(SearchReply).decode
_flights = itertools.count()


class _Claim(msgspec.Struct, array_like=True):
    worker: str
    number: int
    deadline: float  # In Unix time


class _OutOfPatience(Exception):
    pass


def answer_once(errand: Errand, search: Search, sources: Sequence[Resolved]) -> SearchReply:
    """A reply that this search did not ask the providers for is marked `cached`."""
    question = msgspec.json.encode(replace(search, timeout_ms=None, cache=True))
    key = hashlib.sha256(errand.scope.fingerprint + question).hexdigest()[:32]
    stale_claim = None
    while True:
        if reply := _from_cache(key, search):
            return reply
        seconds = errand.seconds_left
        claim = msgspec.json.encode(_Claim(presence.own_name(), next(_flights), time.time() + seconds))
        if store().swap(f"flight:{key}", stale_claim, claim, seconds + 1):
            try:
                # The last leader may have finished between our look at the cache and our claim.
                return _from_cache(key, search) or _lead(key, claim, errand, search, sources)
            finally:
                store().delete(f"flight:{key}")
        leader = store().get(f"flight:{key}")
        try:
            if leader and (outcome := _follow(key, leader, errand, can_fail_over=len(sources) > 1)):
                return _handed_over(outcome)
        except _OutOfPatience:
            return ask_providers(errand, search, sources, stalled=sources[0]).reply
        stale_claim = leader if leader and store().get(f"flight:{key}") == leader else None


def _from_cache(key: str, search: Search) -> SearchReply | None:
    stored = store().cached(key) if search.cache else None
    return _handed_over(stored) if stored else None


def _lead(key: str, claim: bytes, errand: Errand, search: Search, sources: Sequence[Resolved]) -> SearchReply:
    try:
        answer = ask_providers(errand, search, sources)
    except ProviderFailure as failure:
        # Where our deadline or our API key's budget had a part in it, the others may fare better.
        if not {attempt.outcome for attempt in failure.attempts} & {Outcome.TIMEOUT, Outcome.SKIPPED}:
            _hand_over(claim, msgspec.json.encode(failure.reply()))
        raise
    if answer.is_whole:
        encoded = msgspec.json.encode(answer.reply)
        if search.cache and answer.cache_seconds and len(encoded) <= _LARGEST_CACHED_BYTES:
            store().cache(key, encoded, answer.cache_seconds)
        _hand_over(claim, encoded)
    return answer.reply


def _hand_over(claim: bytes, outcome: bytes) -> None:
    if store().get(f"awaited:{claim.decode()}"):
        store().set(f"outcome:{claim.decode()}", outcome, _HANDOVER_SECONDS)


def _follow(key: str, claim: bytes, errand: Errand, *, can_fail_over: bool) -> bytes | None:
    """The leader's outcome, or None once it has ended or died without one."""
    flight, leader = claim.decode(), msgspec.json.decode(claim, type=_Claim)
    # A leader with more time than we have would fail over too late for us.
    hurried = can_fail_over and leader.deadline > time.time() + errand.seconds_left + 1
    kept_back = errand.seconds_left * (1 - SHARE_OF_DEADLINE) if hurried else 0
    store().set(f"awaited:{flight}", b"1", 125)
    release_connection()
    pause = 0.004
    while True:
        is_flying = store().get(f"flight:{key}") == claim and presence.is_alive(leader.worker)
        outcome = store().get(f"outcome:{flight}")
        if outcome or not is_flying:
            return outcome
        if hurried and errand.seconds_left <= kept_back:
            raise _OutOfPatience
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
