"""Carries out several runs at once, each on a thread that takes one task from the queue."""

import logging
import time
from concurrent.futures import Future, wait
from uuid import uuid4

from django.conf import settings
from django_tasks_db.management.commands.db_worker import Worker
from django_tasks_db.models import DBTaskResult

from search.discovery import retention, tasks
from search.routing import threads
from search.spend.ledger import release_connection

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1
_PRUNE_SECONDS = 600


def work() -> None:
    """Until `tasks.shutting_down` is set and the runs in hand are back in the queue."""
    shifts: list[Future[None]] = []
    next_rescue = next_prune = 0.0
    while not tasks.shutting_down.is_set():
        shifts = [shift for shift in shifts if not shift.done()]
        try:
            if (now := time.monotonic()) >= next_rescue:
                next_rescue = now + settings.RUN_LEASE_SECONDS / 3
                tasks.requeue_abandoned()
            # Only a read: the queue's own loop would take SQLite's write lock at every look.
            room = min(DBTaskResult.objects.ready().count(), settings.RUNS_PER_WORKER - len(shifts))
            shifts += [threads.start(take_task, uuid4().hex) for _ in range(room)]
            if now >= next_prune:
                next_prune = now + _PRUNE_SECONDS
                retention.prune()
        except Exception:
            logger.exception("worker_failed")
            release_connection()
        tasks.shutting_down.wait(_POLL_SECONDS)
    wait(shifts, tasks.GRACE_SECONDS + 3)


def take_task(worker_id: str) -> None:
    Worker(
        queue_names=["default"],
        excluded_queue_names=[],
        backend_name="default",
        worker_id=worker_id,
        batch=True,
        max_tasks=1,
        interval=_POLL_SECONDS,
        startup_delay=False,
    ).run()
