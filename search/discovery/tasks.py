"""Runs in the task queue. A task is one shift: it ends with the run, or queues the next shift."""

import logging
import threading
import time
from concurrent.futures import wait
from uuid import UUID

from django.conf import settings
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django_tasks import TaskContext, task
from django_tasks_db.models import DBTaskResult

from search.discovery import steps
from search.discovery.ending import end
from search.discovery.models import Run
from search.discovery.shift import Interrupted, Shift, Stop, lease_end
from search.errors import SearchyardError
from search.routing import threads
from search.spend.ledger import release_connection

logger = logging.getLogger(__name__)

# How long a worker that is shutting down waits for calls in flight.
GRACE_SECONDS = 5

shutting_down = threading.Event()


@transaction.atomic
def enqueue(run_id: UUID) -> None:
    """Give the run to a new task. The one that had it can write no more."""
    queued = carry_out.enqueue(str(run_id))
    Run.objects.filter(pk=run_id).update(task_id=queued.id, lease_until=lease_end())


def requeue_abandoned() -> None:
    """The queue itself leaves a killed worker's task marked as running for ever."""
    lapsed = Run.objects.filter(state__in=Run.GOING, lease_until__lt=timezone.now())
    for (run_id,) in lapsed.exclude(task_id__in=DBTaskResult.objects.ready().values("pk")).values_list("pk"):
        if _requeue(lapsed.filter(pk=run_id)):
            logger.warning("run_resumed", extra={"fields": {"run": str(run_id)}})


@task(takes_context=True)
def carry_out(context: TaskContext, run_id: str) -> None:
    # Nothing may escape: the queue would store its text, which can quote a prompt or a page.
    try:
        if run := Run.objects.filter(pk=run_id).first():
            _work(Shift(run, UUID(context.task_result.id)))
    except Exception:
        logger.exception("shift_failed", extra={"fields": {"run": run_id}})


def _work(shift: Shift) -> None:
    if not shift.renew():
        return
    began = time.monotonic()
    working = threads.start(_take_steps, shift)
    try:
        while not shutting_down.is_set():
            release_connection()
            if wait([working], min(settings.RUN_LEASE_SECONDS / 4, 1)).done:
                break
            if not shift.renew():
                shift.lost.set()
                shift.over.set()
            elif (
                time.monotonic() - began > settings.RUN_TURN_SECONDS and DBTaskResult.objects.ready().exists()
            ):
                shift.must_make_way = True
    finally:
        shift.over.set()
        wait([working], GRACE_SECONDS)
    if working.done():
        working.result()  # After a database fault the lease runs out, which spaces the tries.
    _requeue(shift.held.filter(state__in=Run.GOING))


def _take_steps(shift: Shift) -> None:
    state, reason = Run.State.FAILED, ""
    try:
        steps.take(shift)
        state = Run.State.DONE
    except Interrupted:
        return
    except (Stop, SearchyardError) as error:
        reason = str(error)
    except (OperationalError, InterfaceError):
        raise
    except Exception:
        logger.exception("run_crashed", extra={"fields": {"run": str(shift.run.pk)}})
        reason = "Something went wrong on the server. Its log has the details."
    with transaction.atomic():
        if shift.renew():
            end(shift.run.pk, state, reason)
            logger.info("run_ended", extra={"fields": {"run": str(shift.run.pk), "state": state.value}})


@transaction.atomic
def _requeue(candidate: QuerySet[Run]) -> bool:
    run = candidate.select_for_update().first()
    if run:
        enqueue(run.pk)
    return run is not None
