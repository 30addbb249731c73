"""Callers and settings, held in this process for as long as the shared configuration version stands."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from django.db import connection, transaction

from search.state import store

_MOST_ENTRIES = 30_000

T = TypeVar("T")


class Memory:
    def __init__(self, version: bytes | None) -> None:
        self.version = version
        self._entries: dict[Hashable, Any] = {}

    def recall(self, key: Hashable, load: Callable[[], T]) -> T:
        """Values are shared by threads, so leave them unchanged. What raises is not remembered."""
        value = self._entries.get(key)
        if value is None:
            value = load()
            # What a transaction reads may never be committed.
            if not connection.in_atomic_block:
                self._entries[key] = value
        return cast(T, value)

    @property
    def is_full(self) -> bool:
        return len(self._entries) > _MOST_ENTRIES


_memory = Memory(None)


def current() -> Memory:
    """The version is read before any row, so a value loaded during a change is filed under the old one."""
    global _memory
    version, memory = store().version(), _memory
    if version is None or version != memory.version or memory.is_full:
        _memory = memory = Memory(version)
    return memory


def latest() -> Memory:
    """As of this process's last look at the version, for a request that has had its own look."""
    return _memory


def announce_change() -> None:
    """Make every process forget, once the present transaction commits."""
    transaction.on_commit(store().end_version)
