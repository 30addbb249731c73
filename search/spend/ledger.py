"""The database as a search sees it: a few statements of plain SQL, which cost a fifth of the ORM's."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper

_sqlite_turn = threading.Lock()


@contextmanager
def entry(*, atomic: bool = True) -> Iterator[CursorWrapper]:
    """A cursor on a connection that is given back at the end. A lone statement needs no transaction."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        try:
            with transaction.atomic() if atomic else nullcontext(), connection.cursor() as cursor:
                yield cursor
        finally:
            release_connection()
        return
    # SQLite has one writer at a time, so a thousand threads gain nothing from a connection each.
    with _sqlite_turn:
        cursor = _sqlite_cursor()
        try:
            if atomic:
                cursor.execute("BEGIN IMMEDIATE")
            yield cursor
            if atomic:
                cursor.execute("COMMIT")
        except BaseException:
            cursor.db.rollback()
            raise


def release_connection() -> None:
    """Call before a wait: threads that wait on a provider must not drain the database's pool."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.connection is not None and not connection.in_atomic_block:
        connection.close()


def close() -> None:
    """Before a fork, which no open connection survives."""
    with _sqlite_turn:
        if _sqlite_cursor.cache_info().currsize:
            _sqlite_cursor().db.close()
        _sqlite_cursor.cache_clear()


@cache
def _sqlite_cursor() -> CursorWrapper:
    connection: BaseDatabaseWrapper = connections.create_connection(DEFAULT_DB_ALIAS)
    connection.inc_thread_sharing()
    cursor: CursorWrapper = connection.cursor()
    # A commit outlives a killed process. Only a power cut can lose the last ones; settings stay on FULL.
    cursor.execute("PRAGMA synchronous = NORMAL")
    return cursor
