import select
import socket
from contextlib import suppress
from typing import Any

from gunicorn import util
from gunicorn.workers.gthread import ThreadWorker

_LINGER_MS = 10


class Worker(ThreadWorker):  # type: ignore[misc]
    """gunicorn's threaded worker, with less to do for each request and on its one main loop."""

    def init_process(self) -> None:
        # Each request reads twenty settings, and gunicorn finds each through a failed look-up first.
        self.cfg.__dict__.update({name: setting.get() for name, setting in self.cfg.settings.items()})
        super().init_process()

    def handle(self, conn: Any) -> Any:
        keep_open = super().handle(conn)
        # A busy proxy reuses its connection at once. Handing it to the main loop and back would cost a
        # tenth of a search.
        while keep_open is True and self.alive and _has_request_soon(conn.sock):
            keep_open = super().handle(conn)
        if not keep_open:
            # Closing waits for the client, for up to two seconds, and would hold up every other request.
            with suppress(OSError):
                util.close_graceful(conn.sock.dup())
                conn.sock.shutdown(socket.SHUT_RD)
        return keep_open


def _has_request_soon(sock: socket.socket) -> bool:
    poller = select.poll()
    poller.register(sock, select.POLLIN)
    return bool(poller.poll(_LINGER_MS))
