import os
import signal
import sys
import threading
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import connection

from search.discovery import tasks, worker
from search.discovery.models import Run


class Command(BaseCommand):
    help = "Carry out discovery runs. Any number of workers can share one database."
    requires_system_checks = ["searchyard"]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--until-eof", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, until_eof: bool, **options: Any) -> None:
        if Run._meta.db_table not in connection.introspection.table_names():
            raise CommandError("The database is not set up. Run `serve` or `migrate` first.")
        for number in (signal.SIGINT, signal.SIGTERM):
            # On a thread: the handler may interrupt this one while it holds the event's lock.
            signal.signal(number, lambda *_: threading.Thread(target=tasks.shutting_down.set).start())
        if until_eof:
            threading.Thread(target=_stop_at_eof, daemon=True).start()
        worker.work()
        # An ordinary exit would wait for every call still in flight, whose reply can no longer be stored.
        os._exit(0)


def _stop_at_eof() -> None:
    """`serve` holds the other end of the input, which closes however it ends."""
    sys.stdin.read()
    tasks.shutting_down.set()
