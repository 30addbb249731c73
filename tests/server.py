"""A real `manage.py serve`, for tests and benchmarks."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import requests

ROOT = Path(__file__).resolve().parent.parent
ADMIN_PASSWORD = "a-long-admin-password"
_OURS = (
    "PLUGIN_",
    "SEARCHYARD_",
    "DJANGO_",
    "DATABASE_URL",
    "REDIS_URL",
    "SECRET_KEY",
    "DEBUG",
    "ALLOWED_HOSTS",
)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s"
        time.sleep(0.05)
    return value


class Server:
    """`env` should hold `sim.base_urls()` or `sim.env(...)`, so that no call can leave this machine."""

    def __init__(self, folder, env, *, workers=1, arguments=(), command=(sys.executable, ROOT / "manage.py")):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data_dir = self.folder / "data"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = list(command)
        self.arguments = ["--port", str(self.port), "--workers", str(workers), *arguments]
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(_OURS)} | {
            "SEARCHYARD_DATA_DIR": str(self.data_dir),
            "SEARCHYARD_ADMIN_PASSWORD": ADMIN_PASSWORD,
            **env,
        }
        self.process = None

    def launch(self):
        with (self.folder / "output").open("a") as output:
            self.process = subprocess.Popen(
                [*self.command, "serve", *self.arguments],
                cwd=self.folder,
                env=self.env,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        return self

    def start(self):
        self.launch()
        wait_until(self.is_up, 90)
        return self

    def is_up(self):
        assert self.process.poll() is None, self.output
        try:
            return requests.get(f"{self.url}/readyz", timeout=10).ok
        except requests.RequestException:
            return False

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        """kill -9 for the server and all its workers."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()

    @property
    def output(self):
        return (self.folder / "output").read_text()

    @property
    def key(self):
        """The admin's first API key."""
        return (self.data_dir / "api_key").read_text().strip()

    def token(self, username="admin", password=ADMIN_PASSWORD):
        body = {"username": username, "password": password}
        return requests.post(f"{self.url}/api/auth/token", json=body, timeout=30).json()["access"]

    def request(self, method, path, body=None, token=None):
        headers = {"Authorization": f"Bearer {token or self.key}"}
        return requests.request(method, self.url + path, json=body, headers=headers, timeout=130)

    def search(self, query="compost bins", token=None, **options):
        return self.request("POST", "/api/search", {"query": query, **options}, token)

    def manage(self, *arguments, **env):
        return subprocess.run(
            [*self.command, *arguments], cwd=self.folder, env=self.env | env, capture_output=True, text=True
        )

    def add_user(self, username, password=ADMIN_PASSWORD):
        code = f"User.objects.create_user({username!r}, password={password!r})"
        self.manage("shell", "-c", code).check_returncode()
        return self.token(username, password)
