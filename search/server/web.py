"""gunicorn, with a thread for each search in flight."""

import gc
import os
import resource
import shutil
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.cache import close_caches
from django.core.handlers.base import reset_urlconf
from django.core.management import CommandError
from django.core.servers.basehttp import get_internal_wsgi_application
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, connections, reset_queries
from django.urls import get_resolver
from django.utils.text import slugify
from gunicorn.app.base import BaseApplication

from search.server import housekeeping
from search.spend import ledger
from search.state import store

# Threads beyond the searches' share, so that probes and refusals are answered at capacity.
_SPARE_THREADS = 100
# The longest deadline that a request may ask for, and a little more.
_GRACE_SECONDS = 125
# Python's 700 is reached by the searches in flight alone, which are then scanned again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 10_000


class WebServer(BaseApplication):  # type: ignore[misc]
    def __init__(self, address: str, workers: int, when_ready: Callable[[], None]) -> None:
        self._metrics_folder = settings.DATA_DIR / f"metrics-{slugify(address.replace(':', '-'))}"
        self._when_ready = when_ready
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(self._metrics_folder)
        threads = settings.MAX_IN_FLIGHT + _SPARE_THREADS
        self._options = {
            "bind": address,
            "workers": workers,
            "worker_class": "search.server.threaded_worker.Worker",
            "threads": threads,
            "worker_connections": threads * 3,
            "keepalive": 75,  # Longer than load balancers keep an idle connection.
            "graceful_timeout": _GRACE_SECONDS,
            "preload_app": True,
            "loglevel": "warning",
            "forwarded_allow_ips": "",  # SEARCHYARD_TRUSTED_PROXIES alone decides whom to believe.
            "control_socket_disable": True,
            "when_ready": lambda arbiter: self._prepare_for_workers(),
            "pre_fork": lambda arbiter, worker: _close_connections(),
            "post_worker_init": lambda worker: housekeeping.start(),
            "on_exit": lambda arbiter: shutil.rmtree(self._metrics_folder, ignore_errors=True),
        }
        _check_address(address)
        _raise_open_file_limit()
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        get_resolver().check()  # Imports every view now, so that workers share the memory.
        # Django runs these on every request, for a query log and caches that only DEBUG or nothing fills.
        request_finished.disconnect(close_caches)
        if not settings.DEBUG:
            request_started.disconnect(reset_queries)
        # Connections are closed as each request ends, so none is left to grow old before the next.
        request_started.disconnect(close_old_connections)
        request_finished.disconnect(reset_urlconf)  # The next request sets it anew.
        return get_internal_wsgi_application()

    def _prepare_for_workers(self) -> None:
        # The address is ours by now, so what the folder holds is from a server that was killed.
        shutil.rmtree(self._metrics_folder, ignore_errors=True)
        self._metrics_folder.mkdir(mode=0o700)
        self._when_ready()
        # The collector then leaves what is loaded alone, which spares its time and keeps the pages shared.
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def _check_address(address: str) -> None:
    """gunicorn would retry for five seconds, and fill the screen."""
    host, _, port = address.rpartition(":")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host.strip("[]"), int(port)), family=family).close()
    except OSError as error:
        raise CommandError(
            f"Cannot listen on {address}: {error.strerror}. Try another --port or --host."
        ) from None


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
