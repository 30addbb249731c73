"""Throwaway PostgreSQL and Redis servers on loopback.

`python -m tests.live.services COMMAND...` runs a command with TEST_DATABASE_URL and TEST_REDIS_URL set.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.server import free_port, wait_until


def postgres_program(name):
    debians = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return debians[-1] if debians else name


class Service:
    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="searchyard-service-"))
        self.port = free_port()
        self.create()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def create(self):
        pass


class Postgres(Service):
    # It refuses to run as root.
    owner = "postgres" if os.geteuid() == 0 else None

    @property
    def url(self):
        return f"postgres://searchyard@127.0.0.1:{self.port}/postgres"

    def create(self):
        if self.owner:
            shutil.chown(self.folder, self.owner)
        self._run("initdb", "--auth=trust", "--username=searchyard", "--encoding=UTF8", "--no-sync")

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c fsync=off"
        self._run("pg_ctl", "start", "--log", self.folder / "log", "--options", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=fast", check=False)

    def _run(self, program, *arguments, check=True):
        command = [postgres_program(program), "--pgdata", self.folder / "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.owner, stdout=subprocess.DEVNULL, check=check)


class Redis(Service):
    """It saves as it stops, and starts again from that."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "3600 1"]
        self._process = subprocess.Popen(
            ["redis-server", *options], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        wait_until(self._is_listening)

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as redis:
        env = os.environ | {"TEST_DATABASE_URL": postgres.url, "TEST_REDIS_URL": redis.url}
        sys.exit(subprocess.run(sys.argv[1:], env=env).returncode)
