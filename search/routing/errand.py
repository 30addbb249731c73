import threading
import time

from search.cascade.scope import Scope
from search.spend.payer import Payer, to_usd


class Errand:
    """One search or extraction under way: for whom, until when, and what it has cost so far."""

    def __init__(
        self,
        scope: Scope,
        payer: Payer,
        deadline: float,
        *,
        chose_deadline: bool,
        background: bool,
        called_off: threading.Event | None,
    ) -> None:
        self.scope = scope
        self.payer = payer
        self.deadline = deadline  # On the clock of time.monotonic()
        self.chose_deadline = chose_deadline
        self.background = background
        self._called_off = called_off
        self._micros = 0
        self._lock = threading.Lock()

    def is_called_off(self) -> bool:
        return self._called_off is not None and self._called_off.is_set()

    def charge(self, micros: int) -> None:
        with self._lock:
            self._micros += micros

    @property
    def cost_usd(self) -> float:
        """Calls still in flight count at their reservation."""
        return to_usd(self._micros)

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()


def milliseconds_since(started: float) -> int:
    return round((time.monotonic() - started) * 1000)
