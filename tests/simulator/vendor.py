"""What a vendor module declares, and what its handlers receive and return."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from .behaviour import Behaviour
from .corpus import Corpus

KEY_AND_URL = {"apiKey": "sim-{id}-0123456789", "baseUrl": "{url}/{id}"}


class Reply(NamedTuple):
    body: dict | list | str  # Text is sent as it is, anything else as JSON.
    status: int = 200
    headers: Mapping[str, str] = {}


@dataclass
class Exchange:
    """One call, as a handler sees it."""

    vendor: str
    serial: int  # how many calls of any kind have arrived, this one included
    kind: str
    key: str | None
    params: dict
    headers: Mapping[str, str]
    behaviour: Behaviour
    corpus: Corpus

    @property
    def id(self):
        return f"00000000-0000-4000-8000-{self.serial:012d}"

    def balance(self, amount):
        return 0 if self.behaviour.fault == "out_of_credit" else amount

    def find(self, query, limit, start=0):
        return self.find_page(query, limit, start)[0]

    def find_page(self, query, limit, start):
        """A slice of the matching rows, and whether more follow it."""
        rows = self.corpus.ranked(query.text, self.vendor)
        if not self.behaviour.ignore_filters:
            rows = query.select(rows)
        found = list(islice(rows, start, start + limit + 1))
        return found[:limit], len(found) > limit

    def fetch_all(self, urls):
        """Pages by URL, and the URLs that have none. Reversed, since no vendor promises order."""
        pages = {url: self.corpus.page(url) for url in reversed(urls)}
        failed = [url for url, page in pages.items() if not page]
        return {url: page for url, page in pages.items() if page}, failed


class Route(NamedTuple):
    kind: str | Callable  # or a function of the parameters, where one path serves two kinds
    handle: Callable  # Exchange -> Reply, or just the body of a 200
    schema: Mapping | None = None  # None: the handler checks for itself
    required: tuple = ()
    form: bool = False  # The body is a form, not JSON.


def bearer(headers, _params):
    scheme, _, token = headers.get("Authorization", "").partition(" ")
    return token if scheme == "Bearer" else None


def present(**fields):
    """An object without the fields that are None."""
    return {name: value for name, value in fields.items() if value is not None}


@dataclass(frozen=True)
class Vendor:
    id: str
    routes: Mapping[str, Route]  # by "METHOD /path"
    # (status, the vendor's code) for invalid, bad_key, out_of_credit, rate_limited and down.
    # Optional: no_key, which defaults to bad_key; malformed and rejected, which default to invalid.
    refusals: Mapping[str, tuple]
    error: Callable  # (exchange, status, code, RefusalError) -> Reply
    key: Callable = bearer  # (headers, params) -> the key, if it is where the vendor looks
    keyless: Callable = lambda _exchange: False
    headers: Callable = lambda _exchange, _status: {}  # added to every reply
    settings: Mapping[str, str] = field(default_factory=KEY_AND_URL.copy)

    def refuse(self, exchange, refusal):
        fallback = "bad_key" if refusal.reason == "no_key" else "invalid"
        status, code = self.refusals.get(refusal.reason, self.refusals[fallback])
        return self.error(exchange, status, code, refusal)
