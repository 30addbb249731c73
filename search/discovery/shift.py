"""One task's hold on a run. Whatever a step stores passes through here, so a worker that has lost the run
writes nothing."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import TypeVar
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from providers import Outcome
from search.discovery.models import Run
from search.errors import ProviderFailure, RateLimited
from search.facade import Gateway
from search.models import ApiKey
from search.routing import threads
from search.spend.ledger import release_connection

# Nobody is waiting for a run's search, so it can afford to queue for the work's own provider.
_TIMEOUT_MS = 120_000
_PAUSE_SECONDS = 5
_OUTAGE_SECONDS = 60

T = TypeVar("T")


class Interrupted(Exception):
    """This shift is over. The run may go on in another."""


class Stop(Exception):
    """The run cannot go on. The text is its reason."""


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.RUN_LEASE_SECONDS)


class Shift:
    def __init__(self, run: Run, task_id: UUID) -> None:
        self.run = run
        self.task_id = task_id
        self.over = threading.Event()  # Calls in flight finish and are stored; no new one starts
        self.lost = threading.Event()  # The run has ended, or is another worker's: queued calls are dropped
        self.must_make_way = False  # Gentler: what is begun is seen through, or it would be paid for again
        self._outage_began: float | None = None

    @property
    def held(self) -> QuerySet[Run]:
        return Run.objects.filter(pk=self.run.pk, task_id=self.task_id)

    def renew(self) -> bool:
        going = self.held.filter(state__in=Run.GOING)
        return bool(going.update(state=Run.State.RUNNING, lease_until=lease_end()))

    @contextmanager
    def storing(self) -> Iterator[None]:
        """A transaction that holds the run's lock."""
        with transaction.atomic():
            if not self.held.update(lease_until=lease_end()):
                raise Interrupted
            yield

    def warn(self, code: str, message: str) -> None:
        with self.storing():
            self.run.warn(code, message)

    def charge(self, cost_usd: float) -> None:
        """Counted even if the run has passed to another worker, since the money is spent."""
        if cost_usd:
            Run.objects.filter(pk=self.run.pk).update(cost_usd=F("cost_usd") + cost_usd)

    def gateway(self) -> Gateway:
        """The starter's way in as it is now. Ask for it before every paid call."""
        if self.over.is_set() or not self.held.filter(state=Run.State.RUNNING).exists():
            raise Interrupted
        run = self.run
        user = User.objects.filter(runs=run, memberships__work=run.work_id).first()
        if user is None:
            raise Stop("The user who started this run has left the work.")
        if not user.is_active:
            raise Stop("The user who started this run has been deactivated.")
        key = ApiKey.objects.filter(pk=run.key_id).first() if run.key_id else None
        if run.key_id and (key is None or key.is_expired):
            raise Stop("The API key that started this run has been revoked or has expired.")
        release_connection()
        return Gateway(user, key, _TIMEOUT_MS, background=True, called_off=self.lost)

    def make_way_if_due(self) -> None:
        if self.must_make_way:
            raise Interrupted

    def call(self, send: Callable[[Gateway], T]) -> T:
        """Neither a rate limit nor a provider's short rest is a failure: wait, and ask again."""
        while True:
            try:
                reply = send(self.gateway())
            except RateLimited as limit:
                self.pause(min(limit.retry_after or 1, _PAUSE_SECONDS))
                self.make_way_if_due()
            except ProviderFailure as failure:
                self.charge(failure.cost_usd)
                if self.lost.is_set():
                    raise Interrupted from None
                if not (_is_outage(failure) and self.wait_out_outage()):
                    raise
            else:
                self.end_outage()
                return reply

    def wait_out_outage(self) -> bool:
        """Pauses before another try. False at once if the outage has gone on for too long."""
        self._outage_began = began = self._outage_began or time.monotonic()
        if time.monotonic() >= began + _OUTAGE_SECONDS:
            return False
        self.pause(_PAUSE_SECONDS)
        return True

    def end_outage(self) -> None:
        self._outage_began = None

    def pause(self, seconds: float) -> None:
        release_connection()
        if self.over.wait(seconds):
            raise Interrupted

    def each(self, work: Callable[[T], None], jobs: Sequence[T], width: int) -> None:
        """Side by side. A fault stops the other jobs, and is raised once the calls in flight are stored."""
        errors: list[Exception] = []

        def attempt(job: T) -> None:
            try:
                if self.over.is_set() or self.must_make_way:
                    raise Interrupted
                work(job)
            except Interrupted as error:
                errors.append(error)
            except Exception as error:
                errors.append(error)
                self.over.set()

        threads.side_by_side(attempt, jobs, width)
        if errors:
            raise min(errors, key=lambda error: isinstance(error, Interrupted))


def _is_outage(failure: ProviderFailure) -> bool:
    """A resting provider is skipped at once, so a short outage would fail every query that is left."""
    nobody_was_called = all(attempt.outcome == Outcome.SKIPPED for attempt in failure.attempts)
    return nobody_was_called and any(outcome.is_outage for outcome in failure.rested_for)
