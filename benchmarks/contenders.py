"""The servers under measurement. They share one core; the simulator and the load have the others."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import requests

from benchmarks.load import Target, back_to_back, new_query
from tests.server import ROOT, Server, free_port, wait_until

SERVER_CORE, *OTHER_CORES = sorted(os.sched_getaffinity(0))
PINNED = ["taskset", "--cpu-list", str(SERVER_CORE)]
LITELLM = Path(__file__).parent / ".litellm" / "bin"


class Contender:
    def __init__(self, pid, target):
        self.process = psutil.Process(pid)
        self.target = target

    def processes(self):
        return [self.process, *self.process.children(recursive=True)]

    def cpu_seconds(self):
        return sum(sum(process.cpu_times()[:4]) for process in self.processes())

    def cpu_per_request(self, count, query=new_query, target=None, clients=8):
        before = self.cpu_seconds()
        back_to_back(target or self.target, count, clients, query)
        return (self.cpu_seconds() - before) / count

    def megabytes(self):
        """Proportional set size, so that pages shared after a fork count once. The run worker is left out."""
        serving = [process for process in self.processes() if "worker" not in process.cmdline()]
        return sum(process.memory_full_info().pss for process in serving) / 2**20

    @contextmanager
    def watching_memory(self):
        samples, done = [], threading.Event()

        def watch():
            while not done.wait(2):
                samples.append(self.megabytes())

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield samples
        finally:
            done.set()
            watcher.join()


@contextmanager
def searchyard(folder, sim, providers=("tavily",), before_start=None):
    """`serve` as it runs by default, with a budget, and the rate limit raised but counting."""
    env = sim.base_urls() | sim.env(*providers) | {"SEARCHYARD_SEARCHES_PER_MINUTE": "10000000"}
    server = Server(folder, env, command=[*PINNED, sys.executable, ROOT / "manage.py"])
    if before_start:
        with server:  # The first run makes the tables and the admin.
            pass
        before_start(server)
    with server:
        budget = {"scope": "site", "period": "month", "limitUsd": 10_000_000}
        server.request("POST", "/api/admin/budgets", budget, server.token()).raise_for_status()
        target = Target(
            f"{server.url}/api/search", server.key, lambda query: {"query": query, "maxResults": 10}
        )
        contender = Contender(server.process.pid, target)
        contender.server = server
        time.sleep(4)  # The run worker starts a moment later, and its start is no search's cost.
        yield contender


def seed_large_database(server):
    code = "from benchmarks.seed import seed; seed(users=10_000, works=1000, records=1_000_000)"
    server.manage("shell", "-c", code).check_returncode()


@contextmanager
def litellm(folder, sim):
    """The proxy with a master key, no database, and the logging that its production guide advises."""
    folder.mkdir()
    port, key, tavily = free_port(), "sk-benchmark-0123456789abcdef0123456789", sim.settings("tavily")
    tool = {"search_provider": "tavily", "api_key": tavily["apiKey"], "api_base": tavily["baseUrl"]}
    config = {
        "search_tools": [{"search_tool_name": "web", "litellm_params": tool}],
        "general_settings": {"master_key": key},
        "litellm_settings": {"json_logs": True, "set_verbose": False, "telemetry": False},
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    nowhere = f"http://127.0.0.1:{free_port()}"
    env = {
        "PATH": os.environ["PATH"],
        "LITELLM_LOG": "ERROR",
        "LITELLM_MODE": "PRODUCTION",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "HTTPS_PROXY": nowhere,  # Whatever it would fetch at start-up stays on this machine.
    }
    command = [
        *PINNED,
        LITELLM / "litellm",
        "--config",
        "config.yaml",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with (folder / "output").open("w") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=env, stdout=output, stderr=output, start_new_session=True
        )

    def is_up():
        assert process.poll() is None, (folder / "output").read_text()
        with suppress(requests.RequestException):
            return requests.get(f"http://127.0.0.1:{port}/health/liveliness", timeout=5).ok

    try:
        wait_until(is_up, 180)
        yield Contender(process.pid, Target(f"http://127.0.0.1:{port}/v1/search/web", key, _snake_case_body))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def litellm_version():
    code = "from importlib.metadata import version; print(version('litellm'))"
    return subprocess.check_output([LITELLM / "python", "-c", code], text=True).strip()


def _snake_case_body(query):
    return {"query": query, "max_results": 10}
