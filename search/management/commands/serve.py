import os
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from search.levels import check_encryption_key
from search.management.base import SearchyardCommand
from search.server import database
from search.server.first_run import create_first_user, greeting
from search.server.supervisor import Supervisor
from search.server.web import WebServer


class Command(SearchyardCommand):
    help = "Migrate the database, then run the production server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=min(cores, 4), help="default: one a core, up to 4")
        parser.add_argument("--no-worker", action="store_true", help="leave discovery runs to `worker`")

    def handle(self, *args: Any, host: str, port: int, workers: int, no_worker: bool, **options: Any) -> None:
        if workers < 1 or not 0 < port < 65536:
            raise CommandError("--workers must be 1 or more, and --port from 1 to 65535.")
        address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        url = f"http://127.0.0.1:{port}" if host in ("0.0.0.0", "::") else f"http://{address}"
        database.migrate()
        check_encryption_key()

        supervisor = Supervisor()

        def when_ready() -> None:
            # Only once the port is ours, or a password could be made and never shown.
            self.stdout.write(greeting(url, create_first_user(on_terminal=self.stdout.isatty())))
            self.stdout.flush()
            if not no_worker:
                supervisor.start()

        try:
            WebServer(address, workers, when_ready).run()
        finally:
            supervisor.stop()
