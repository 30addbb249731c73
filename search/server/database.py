"""Setting the database up, by one process at a time."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from config.environment import private_file

_ADVISORY_LOCK = int.from_bytes(b"srchyard")


@contextmanager
def alone() -> Iterator[None]:
    """Nodes that start together take turns. A lock ends with its process, however that ends."""
    if connection.vendor == "sqlite":
        with private_file(settings.DATA_DIR / "setup.lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])


def migrate() -> None:
    with alone():
        call_command("migrate", verbosity=0)
