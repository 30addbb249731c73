"""The database as a search sees it: a few statements of plain SQL, far cheaper than the ORM's."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

# Runs one statement, with %s placeholders, and returns how many rows it changed.
Execute = Callable[[str, Sequence[Any]], int]

_sqlite_turn = threading.Lock()


@contextmanager
def entry(*, atomic: bool = True) -> Iterator[Execute]:
    """Statements on a connection that is given back at the end. A lone one needs no transaction."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        try:
            with transaction.atomic() if atomic else nullcontext(), connection.cursor() as cursor:

                def execute(sql: str, values: Sequence[Any]) -> int:
                    cursor.execute(sql, values)
                    return int(cursor.rowcount)

                yield execute
        finally:
            release_connection()
        return
    # SQLite has one writer at a time, so a thousand threads gain nothing from a connection each.
    with _sqlite_turn:
        shared = _shared_sqlite()
        driver: sqlite3.Connection = shared.connection
        with shared.wrap_database_errors, driver:
            if atomic:
                driver.execute("BEGIN IMMEDIATE")
            yield lambda sql, values: driver.execute(sql.replace("%s", "?"), values).rowcount


def release_connection() -> None:
    """Call before a wait: threads that wait on a provider must not drain the database's pool."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.connection is not None and not connection.in_atomic_block:
        connection.close()


def close() -> None:
    """Before a fork, which no open connection survives."""
    with _sqlite_turn:
        if _shared_sqlite.cache_info().currsize:
            _shared_sqlite().close()
        _shared_sqlite.cache_clear()


@cache
def _shared_sqlite() -> BaseDatabaseWrapper:
    connection: BaseDatabaseWrapper = connections.create_connection(DEFAULT_DB_ALIAS)
    connection.inc_thread_sharing()
    with connection.cursor() as cursor:
        # A commit outlives a killed process. Only a power cut can lose the last ones; settings stay on FULL.
        cursor.execute("PRAGMA synchronous = NORMAL")
        cursor.execute("PRAGMA wal_autocheckpoint = 4000")  # The same few pages change on every search.
    return connection
