"""Shared state for the processes of one machine, in a file of its own."""

import sqlite3
import threading
import time
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from config.environment import private_file
from search.state.base import Store
from search.state.stamps import Stamps

_SWEEP_SECONDS = 5
# A reply's id is the sum of the sizes of all before it, so the newest N bytes are a range of ids.
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = FAST;
PRAGMA wal_autocheckpoint = 4000;
CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value, expires REAL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS replies (id INTEGER PRIMARY KEY, key TEXT UNIQUE, expires REAL, value BLOB);
"""
# Only those before the first live one, which needs no index. The rest are never served, and go in their turn.
_DROP_EXPIRED_REPLIES = """
DELETE FROM replies WHERE id < coalesce((SELECT id FROM replies WHERE expires > ? ORDER BY id LIMIT 1), 9e18)
"""


class SQLiteStore(Store):
    def __init__(self, path: Path, cache_bytes: int) -> None:
        self._path = path
        self._cache_bytes = cache_bytes
        # One connection for all threads: they queue on a lock far more cheaply than in SQLite's sleeps.
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._next_sweep = 0.0
        self._cached_since_sweep = 0
        # Every search reads the version, health and pace, which seldom change.
        self._remembered = lru_cache(maxsize=128)(self._look_up)

    def get(self, key: str) -> bytes | None:
        value, expires = self._remembered(key, self._stamps.of(key))
        return value if expires > time.time() else None

    def get_many(self, *keys: str) -> list[bytes]:
        return [value for value in map(self.get, keys) if value is not None]

    def set(self, key: str, value: bytes, ttl: float) -> None:
        self._write("REPLACE INTO state VALUES (?, ?, ?)", key, value, time.time() + ttl)

    def swap(self, key: str, old: bytes | None, new: bytes, ttl: float) -> bool:
        now = time.time()
        if old is None:
            sql = (
                "INSERT INTO state VALUES (?1, ?2, ?3)"
                " ON CONFLICT (key) DO UPDATE SET value = ?2, expires = ?3 WHERE expires <= ?4"
            )
            return self._write(sql, key, new, now + ttl, now)
        sql = "UPDATE state SET value = ?2, expires = ?3 WHERE key = ?1 AND expires > ?4 AND value = ?5"
        return self._write(sql, key, new, now + ttl, now, old)

    def delete(self, key: str) -> None:
        self._write("DELETE FROM state WHERE key = ?", key)

    def increment(self, key: str, amount: int, ttl: float) -> tuple[int, float]:
        now = time.time()
        if now > self._next_sweep:
            self._sweep()
        [(count, expires)] = self._run(
            "INSERT INTO state VALUES (?1, ?2, ?3) ON CONFLICT (key) DO UPDATE SET"
            " value = iif(expires > ?4, value + ?2, ?2), expires = iif(expires > ?4, expires, ?3)"
            " RETURNING value, expires",
            key,
            amount,
            now + ttl,
            now,
        )
        return count, expires - now

    def cached(self, key: str) -> bytes | None:
        rows = self._run("SELECT value FROM replies WHERE key = ? AND expires > ?", key, time.time())
        return rows[0][0] if rows else None

    def cache(self, key: str, value: bytes, ttl: float) -> None:
        sql = "REPLACE INTO replies VALUES ((SELECT coalesce(max(id), 0) FROM replies) + ?, ?, ?, ?)"
        self._run(sql, len(value), key, time.time() + ttl, value)
        self._cached_since_sweep += len(value)
        if self._cached_since_sweep > self._cache_bytes // 256:
            self._sweep()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None
        vars(self).pop("_stamps", None)
        self._remembered.cache_clear()

    @cached_property
    def _stamps(self) -> Stamps:
        return Stamps(self._path.with_name(f"{self._path.name}-stamps"))

    def _sweep(self) -> None:
        now = time.time()
        self._cached_since_sweep = 0
        self._run("DELETE FROM replies WHERE id <= (SELECT max(id) FROM replies) - ?", self._cache_bytes)
        if now > self._next_sweep:
            self._next_sweep = now + _SWEEP_SECONDS
            self._run(_DROP_EXPIRED_REPLIES, now)
            self._run("DELETE FROM state WHERE expires <= ?", now)
            self._remembered.cache_clear()  # A writer may have been killed before it could stamp.

    def _look_up(self, key: str, stamp: int) -> tuple[bytes | None, float]:
        """The stamp is read before the row, so a row read during a write is filed under the old stamp."""
        rows = self._run("SELECT value, expires FROM state WHERE key = ?", key)
        return rows[0] if rows else (None, 0)

    def _write(self, sql: str, key: str, *parameters: object) -> bool:
        """Whether it changed a row."""
        with self._lock:
            changed = (self._connection or self._connect()).execute(sql, (key, *parameters)).rowcount
        self._stamps.renew(key)
        return changed > 0

    def _run(self, sql: str, *parameters: object) -> list[Any]:
        with self._lock:
            return (self._connection or self._connect()).execute(sql, parameters).fetchall()

    def _connect(self) -> sqlite3.Connection:
        path = private_file(self._path)
        connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        connection.executescript(_SCHEMA)
        self._connection = connection
        return connection
