"""Deletes what has outlived its retention, once an hour, on whichever worker gets there first."""

import logging
import threading
import time

from django.core.management import call_command

from search.spend import ledger, usage
from search.state import store

logger = logging.getLogger(__name__)

_EVERY_SECONDS = 3600


def start() -> None:
    threading.Thread(target=_keep_house, daemon=True, name="housekeeping").start()


def _keep_house() -> None:
    while True:
        try:
            if store().swap("housekeeping", None, b"1", _EVERY_SECONDS):
                usage.prune()
                call_command("clearsessions")
        except Exception:
            logger.exception("housekeeping_failed")
        finally:
            ledger.release_connection()
        time.sleep(_EVERY_SECONDS / 10)
