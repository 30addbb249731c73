"""The handle that tests and benchmarks hold on a simulator process."""

import json
import re
import subprocess
import sys
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from requests.structures import CaseInsensitiveDict

from .vendors import PROVIDERS, VENDORS

PROJECT_ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Call:
    vendor: str
    kind: str  # search, extract or account; "unknown" for a path the vendor does not have
    key: str | None
    params: dict
    headers: Mapping[str, str]
    status: int | None  # None until answered, and for good if the connection closed first
    at: float
    connection: int


class Simulator:
    def __init__(self, process, url):
        self._process = process
        self.pid = process.pid
        self.url = url

    @classmethod
    def start(cls, port=0):
        # The child watches its input, which closes however this process ends. Its own
        # session keeps Ctrl-C from stopping it while a server under test is still draining.
        process = subprocess.Popen(
            [sys.executable, "-m", __package__, "--until-eof", "--port", str(port)],
            cwd=PROJECT_ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        simulator = cls(process, process.stdout.readline().strip())
        if not simulator.url:
            simulator.stop()
            raise OSError("The simulator did not start; its error output says why.")
        return simulator

    def stop(self):
        self._process.kill()
        self._process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.stop()

    def settings(self, vendor):
        """The provider settings that reach this vendor here."""
        declared = VENDORS[vendor].settings
        return {name: value.format(url=self.url, id=vendor) for name, value in declared.items()}

    def env(self, *vendors):
        """The same settings as environment variables; by default for every provider."""
        return {
            f"PLUGIN_{vendor}_{re.sub('(?=[A-Z])', '_', name)}".upper(): value
            for vendor in vendors or PROVIDERS
            for name, value in self.settings(vendor).items()
        }

    def base_urls(self):
        """Addresses only, so nothing is configured. SearXNG's address would configure it."""
        variables = self.env(*(vendor for vendor in PROVIDERS if vendor != "searxng"))
        return {name: value for name, value in variables.items() if name.endswith("_BASE_URL")}

    def behave(self, vendor, key=None, fault=None, **options):
        """Replace how a vendor behaves, for one key if given. `Behaviour` lists the options."""
        self._command("behave", vendor=vendor, key=key, fault=fault, **options)

    def set_results(self, rows, vendor=None):
        """Answer every query with these rows: `url`, and optionally `title`, `snippet`, `date`."""
        self._command("set_results", rows=list(rows), vendor=vendor)

    def set_page(self, url, text, title=None):
        self._command("set_page", url=url, text=text, title=title)

    def chat_env(self):
        """The variables that make the chat endpoint the language model."""
        return {f"SEARCHYARD_LLM_{name}": value for name, value in self.settings("chat").items()}

    def script_chat(self, reply, when="", refusing=()):
        """Answer a last message that contains `when`, unless the call has a parameter in `refusing`.

        The latest script that fits wins. A reply that is not text is sent as JSON.
        """
        text = reply if isinstance(reply, str) else json.dumps(reply)
        self._command("script_chat", reply=text, when=when, refusing=list(refusing))

    def results(self, query):
        """The whole ranked list for a query, before any filter."""
        return self._command("results", query=query)

    def calls(self, vendor=None, kind=None):
        """The latest 20,000 calls, oldest first."""
        return [
            Call(**call | {"headers": CaseInsensitiveDict(call["headers"])})
            for call in self._command("calls", vendor=vendor, kind=kind)
        ]

    def count(self, vendor=None, kind=None):
        return self._command("count", vendor=vendor, kind=kind)

    def reset(self):
        """Forget behaviours, results, pages and calls, and hang up on every reply still held."""
        self._command("reset")

    def _command(self, name, **arguments):
        with closing(HTTPConnection(self.url.removeprefix("http://"), timeout=60)) as connection:
            connection.request("POST", f"/_control/{name}", json.dumps(arguments).encode())
            response = connection.getresponse()
            if response.status != 200:
                raise ValueError(response.read().decode())
            return json.load(response)
