"""Lets workers tell whether another is still alive, so that nobody waits on one that was killed."""

import logging
import os
import secrets
import threading
import time
from functools import cache

from search.state import store

logger = logging.getLogger(__name__)

_BEAT_SECONDS = 1
_MISSED_BEATS = 3
_first_use = threading.Lock()


def own_name() -> str:
    with _first_use:
        return _name_of(os.getpid())


def is_alive(name: str) -> bool:
    return name == own_name() or store().get(f"alive:{name}") is not None


@cache
def _name_of(pid: int) -> str:
    name = secrets.token_hex(8)
    _beat(name)
    threading.Thread(target=_keep_beating, args=[name], daemon=True, name="presence").start()
    return name


def _beat(name: str) -> None:
    store().set(f"alive:{name}", b"1", _BEAT_SECONDS * _MISSED_BEATS)


def _keep_beating(name: str) -> None:
    while True:
        time.sleep(_BEAT_SECONDS)
        try:
            _beat(name)
        except Exception:  # A full disk, say. Were the thread to end, this worker would look dead for good.
            logger.exception("heartbeat_failed")
