"""Keeps `manage.py worker` running for as long as the server runs.

A small process of its own, because gunicorn's master forks and reaps every child, which leaves it no place
for a thread that waits on one. It imports nothing of Django.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

_WORKER = [sys.executable, "-P", "-m", "django", "worker", "--until-eof"]
_LONGEST_PAUSE = 30
_STOP_SECONDS = 10


class Supervisor:
    """The server's handle on that process."""

    def __init__(self) -> None:
        self._server = os.getpid()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        paths = [str(Path(__file__).resolve().parents[2]), os.environ.get("PYTHONPATH")]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(self._server)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
            stdin=subprocess.DEVNULL,
        )

    def stop(self) -> None:
        # The server's forked children pass this way too as they exit.
        if self._process and os.getpid() == self._server:
            self._process.terminate()
            self._process.wait()


def _supervise(server: int) -> None:
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    worker: subprocess.Popen[bytes] | None = None
    pause = 1
    start_at = time.monotonic() + pause  # The server's own start comes first.
    while not signals and os.getppid() == server:
        now = time.monotonic()
        if worker is None and now >= start_at:
            worker = subprocess.Popen(_WORKER, stdin=subprocess.PIPE)
        elif worker and worker.poll() is not None:
            pause = 1 if now - start_at > _LONGEST_PAUSE else min(pause * 2, _LONGEST_PAUSE)
            status = worker.returncode
            sys.stderr.write(f"The discovery worker ended with status {status}. Restarting in {pause} s.\n")
            worker, start_at = None, now + pause
        time.sleep(0.25)
    if worker:
        worker.terminate()
        with suppress(subprocess.TimeoutExpired):
            worker.wait(_STOP_SECONDS)
        worker.kill()


if __name__ == "__main__":
    _supervise(int(sys.argv[1]))
