"""gunicorn, with a thread for each search in flight."""

import os
import resource
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.servers.basehttp import get_internal_wsgi_application
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from search.server import housekeeping
from search.spend import ledger
from search.state import store

# Threads beyond the searches' share, so that probes and refusals are answered at capacity.
_SPARE_THREADS = 50
# The longest deadline that a request may ask for, and a little more.
_GRACE_SECONDS = 125


class WebServer(BaseApplication):  # type: ignore[misc]
    def __init__(self, address: str, workers: int, when_ready: Callable[[], None]) -> None:
        self._metrics_folder = tempfile.mkdtemp(prefix="searchyard-metrics-")
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = self._metrics_folder
        threads = settings.MAX_IN_FLIGHT + _SPARE_THREADS
        self._options = {
            "bind": address,
            "workers": workers,
            "worker_class": "gthread",
            "threads": threads,
            "worker_connections": threads * 3,
            "keepalive": 75,  # Longer than load balancers keep an idle connection.
            "graceful_timeout": _GRACE_SECONDS,
            "preload_app": True,
            "loglevel": "warning",
            "forwarded_allow_ips": "",  # SEARCHYARD_TRUSTED_PROXIES alone decides whom to believe.
            "control_socket_disable": True,
            "when_ready": lambda arbiter: when_ready(),
            "pre_fork": lambda arbiter, worker: _close_connections(),
            "post_worker_init": lambda worker: housekeeping.start(),
            "on_exit": lambda arbiter: shutil.rmtree(self._metrics_folder, ignore_errors=True),
        }
        _raise_open_file_limit()
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        get_resolver().check()  # Imports every view now, so that workers share the memory.
        return get_internal_wsgi_application()


def _close_connections() -> None:
    connections.close_all()
    for connection in connections.all():
        if hasattr(connection, "close_pool"):
            connection.close_pool()
    ledger.close()
    store().close()


def _raise_open_file_limit() -> None:
    """A search in flight holds two sockets, and the usual soft limit is 1,024 or less."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = settings.MAX_IN_FLIGHT * 9
    with suppress(ValueError, OSError):
        if soft < wanted:
            resource.setrlimit(
                resource.RLIMIT_NOFILE,
                (wanted if hard == resource.RLIM_INFINITY else min(wanted, hard), hard),
            )
