"""The order and overlap in which providers take their turns."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Generic, TypeVar

from search.cascade.resolution import Resolved
from search.routing import latency, threads
from search.routing.errand import Errand
from search.routing.turn import Turn
from search.spend.ledger import release_connection

FUSED_PROVIDERS = 3

Answer = TypeVar("Answer")


class Turns(Generic[Answer]):
    """Providers' turns at one piece of work. A strategy returns the turns that gave an answer."""

    def __init__(self, errand: Errand, sources: Sequence[Resolved], work: Callable[[Turn], Answer]) -> None:
        self.taken: list[Turn] = []
        self._errand = errand
        self._waiting = deque(sources)
        self._work = work

    def failover(self) -> list[tuple[Turn, Answer]]:
        while self._waiting:
            turn = self._next_turn()
            if (answer := self._take(turn)) is not None:
                return [(turn, answer)]
        return []

    def fastest(self) -> list[tuple[Turn, Answer]]:
        running: dict[Future[Answer | None], Turn] = {}
        release_connection()
        while self._waiting or running:
            if self._waiting:
                # Nobody waits for this turn to end, so it may have the whole deadline.
                turn = self._next_turn(overlaps=True)
                running[threads.start(self._take, turn)] = turn
            patience = latency.usual(turn.source, "search") if self._waiting else None
            for future in wait(running, patience, FIRST_COMPLETED).done:
                finished = running.pop(future)
                if (answer := future.result()) is not None:
                    for loser in running.values():
                        loser.abandoned = True
                    return [(finished, answer)]
        return []

    def fusion(self) -> list[tuple[Turn, Answer]]:
        running: dict[Future[Answer | None], Turn] = {}
        answers: dict[Turn, Answer] = {}
        release_connection()
        while running or (self._waiting and len(answers) < FUSED_PROVIDERS):
            while self._waiting and len(running) + len(answers) < FUSED_PROVIDERS:
                turn = self._next_turn()
                running[threads.start(self._take, turn)] = turn
            for future in wait(running, None, FIRST_COMPLETED).done:
                turn = running.pop(future)
                if (answer := future.result()) is not None:
                    answers[turn] = answer
        return [(turn, answers[turn]) for turn in self.taken if turn in answers]

    def _next_turn(self, *, overlaps: bool = False) -> Turn:
        source = self._waiting.popleft()
        self.taken.append(Turn(self._errand, source, is_last=overlaps or not self._waiting))
        return self.taken[-1]

    def _take(self, turn: Turn) -> Answer | None:
        return turn.take(self._work)
