"""Shared state for the processes of one machine, in a file of its own."""

import sqlite3
import threading
import time
from pathlib import Path
from typing import Any

from msgspec import Struct

from config.environment import private_file
from search.state.base import Store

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


class _Outcome(Struct):
    rows: list[Any]
    changed: bool


class SQLiteStore(Store):
    def __init__(self, path: Path, cache_bytes: int) -> None:
        self._path = path
        self._cache_bytes = cache_bytes
        # One connection for all threads: they queue on a lock far more cheaply than in SQLite's sleeps.
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._next_sweep = 0.0
        self._cached_since_sweep = 0

    def get(self, key: str) -> bytes | None:
        return self._read("SELECT value FROM state WHERE key = ? AND expires > ?", key)

    def get_many(self, *keys: str) -> list[bytes]:
        sql = f"SELECT value FROM state WHERE expires > ? AND key IN ({','.join('?' * len(keys))})"
        return [value for (value,) in self._run(sql, time.time(), *keys).rows]

    def set(self, key: str, value: bytes, ttl: float) -> None:
        self._run("REPLACE INTO state VALUES (?, ?, ?)", key, value, time.time() + ttl)

    def swap(self, key: str, old: bytes | None, new: bytes, ttl: float) -> bool:
        now = time.time()
        if old is None:
            sql = (
                "INSERT INTO state VALUES (?1, ?2, ?3)"
                " ON CONFLICT (key) DO UPDATE SET value = ?2, expires = ?3 WHERE expires <= ?4"
            )
            return self._run(sql, key, new, now + ttl, now).changed
        sql = "UPDATE state SET value = ?2, expires = ?3 WHERE key = ?1 AND expires > ?4 AND value = ?5"
        return self._run(sql, key, new, now + ttl, now, old).changed

    def delete(self, key: str) -> None:
        self._run("DELETE FROM state WHERE key = ?", key)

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
        ).rows
        return count, expires - now

    def cached(self, key: str) -> bytes | None:
        return self._read("SELECT value FROM replies WHERE key = ? AND expires > ?", key)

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

    def _sweep(self) -> None:
        now = time.time()
        self._cached_since_sweep = 0
        self._run("DELETE FROM replies WHERE id <= (SELECT max(id) FROM replies) - ?", self._cache_bytes)
        if now > self._next_sweep:
            self._next_sweep = now + _SWEEP_SECONDS
            self._run(_DROP_EXPIRED_REPLIES, now)
            self._run("DELETE FROM state WHERE expires <= ?", now)

    def _read(self, sql: str, key: str) -> bytes | None:
        with self._lock:
            rows = (self._connection or self._connect()).execute(sql, (key, time.time())).fetchall()
        return rows[0][0] if rows else None

    def _run(self, sql: str, *parameters: object) -> _Outcome:
        with self._lock:
            cursor = (self._connection or self._connect()).execute(sql, parameters)
            return _Outcome(cursor.fetchall(), cursor.rowcount > 0)

    def _connect(self) -> sqlite3.Connection:
        path = private_file(self._path)
        connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        connection.executescript(_SCHEMA)
        self._connection = connection
        return connection
