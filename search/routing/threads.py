"""Work done side by side within one request."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from threading import Semaphore
from typing import TypeVar

from search.spend.ledger import release_connection

# Only a cache of threads. Each request bounds its own use; a shared bound would deadlock nested work.
_threads = ThreadPoolExecutor(max_workers=100_000, thread_name_prefix="side")

T = TypeVar("T")
R = TypeVar("R")


def start(work: Callable[[T], R], item: T) -> Future[R]:
    def run() -> R:
        try:
            return work(item)
        finally:
            release_connection()

    return _threads.submit(copy_context().run, run)


def side_by_side(work: Callable[[T], R], items: Sequence[T], width: int = 10) -> list[R]:
    """`work` on every item, at most `width` at a time, with the results in order."""
    if len(items) == 1:
        return [work(items[0])]
    release_connection()
    free = Semaphore(width)
    futures = []
    for item in items:
        free.acquire()
        futures.append(start(work, item))
        futures[-1].add_done_callback(lambda _: free.release())
    return [future.result() for future in futures]
