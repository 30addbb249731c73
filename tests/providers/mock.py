"""A vendor faked with `responses`: no call leaves the process."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

SAMPLES = Path(__file__).parent / "samples"
BASE_URL = "https://vendor.test/prefix"
SECRET = "sk-test/0123456789+abcdef"


def sample(name):
    """A sample reply: parsed if it is JSON, else its text."""
    text = (SAMPLES / name).read_text("utf-8")
    return json.loads(text) if name.endswith(".json") else text


class MockVendor:
    def __init__(self, mock):
        self._mock = mock
        self._fixed = {}
        self.reply({})
        for method in ("GET", "POST"):
            mock.add_callback(method, re.compile(".*"), self._answer)

    def reply(self, body, status=200, headers=None, path=None):
        """Answer every call so, or the calls to one path. An exception is raised."""
        text = body if isinstance(body, str | Exception) else json.dumps(body)
        self._fixed[path] = (status, headers or {}, text)

    @property
    def requests(self):
        return [call.request for call in self._mock.calls]

    @property
    def last(self):
        return self.requests[-1]

    @property
    def sent(self):
        """The last call's parameters, wherever they travelled."""
        if self.last.headers.get("Content-Type") == "application/json":
            return json.loads(self.last.body)
        return fields_of(self.last.body.decode() if self.last.body else urlsplit(self.last.url).query)

    def _answer(self, request):
        reply = self._fixed.get(urlsplit(request.url).path.removeprefix("/prefix"), self._fixed[None])
        if isinstance(reply[2], Exception):
            raise reply[2]
        return reply


def fields_of(query_string):
    return {name: v if v[1:] else v[0] for name, v in parse_qs(query_string, True).items()}
