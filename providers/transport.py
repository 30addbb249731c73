"""The one way out to a vendor: a total deadline, a size cap, no redirects and no secret in any error."""

import json
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote_plus, urlencode

import msgspec
import requests
import urllib3.exceptions
from requests.structures import CaseInsensitiveDict

from providers import connections
from providers.dates import parse_date
from providers.errors import Outcome, ProviderError

MAX_REPLY_BYTES = 16 * 2**20
_HEADERS = {"Accept": "application/json", "Accept-Encoding": "gzip", "User-Agent": "Searchyard"}
_TIMEOUTS = (requests.Timeout, urllib3.exceptions.ReadTimeoutError, TimeoutError)
_FAILURES = (requests.RequestException, urllib3.exceptions.HTTPError, OSError)


class Request(msgspec.Struct):
    """A POST when it has `json`, else a GET. Top-level values that are None are left out."""

    url: str
    headers: Mapping[str, str] = {}
    params: Mapping[str, Any] | None = None
    json: Mapping[str, Any] | None = None


class Response(msgspec.Struct):
    status: int
    headers: Mapping[str, str]
    text: str

    def json(self) -> Any:
        # The standard parser, because it lets a lone surrogate cost one character and not the whole reply.
        return json.loads(self.text)

    def json_object(self) -> dict[str, Any]:
        """For error bodies, which need not be JSON: empty unless the body is an object."""
        try:
            body = self.json()
        except (ValueError, RecursionError):
            return {}
        return body if isinstance(body, dict) else {}

    def retry_after(self) -> float | None:
        value = self.headers.get("Retry-After", "")
        try:
            seconds = float(value)
        except ValueError:
            moment = parse_date(value)
            seconds = moment.timestamp() - time.time() if moment else math.nan
        return max(seconds, 0) if math.isfinite(seconds) else None


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Every `send` inside the block ends within this time, all together."""
    token = connections.deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        connections.deadline.reset(token)


def send(request: Request, timeout: float) -> Response:
    """Make the call within the surrounding `time_limit`, or else within `timeout`."""
    if connections.deadline.get() is None:
        with time_limit(timeout):
            return send(request, timeout)
    origin = connections.origin("/".join(request.url.split("/", 3)[:3]))
    try:
        left = connections.seconds_left()
    except TimeoutError:
        raise ProviderError(Outcome.TIMEOUT) from None
    try:
        with origin.send(_prepare(request), timeout=left, proxies=origin.proxies) as reply:
            body = reply.raw.read(MAX_REPLY_BYTES + 1, decode_content=True)
    except _FAILURES as error:
        # From None: the exception's own text holds the URL, and with it perhaps a key and the query.
        raise _failure(error) from None
    if len(body) > MAX_REPLY_BYTES:
        raise ProviderError(Outcome.BAD_REPLY, f"it is over {MAX_REPLY_BYTES >> 20} MB.", maybe_billed=True)
    return Response(reply.status_code, reply.headers, body.decode("utf-8-sig", "replace"))


def redact(text: str, secrets: Sequence[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "[secret]").replace(quote_plus(secret), "[secret]")
    return text


def _prepare(request: Request) -> requests.PreparedRequest:
    prepared = requests.PreparedRequest()
    prepared.method = "GET" if request.json is None else "POST"
    prepared.url = request.url
    prepared.headers = CaseInsensitiveDict({**_HEADERS, **request.headers})
    if request.params:
        prepared.url += "?" + urlencode(_without_none(request.params), doseq=True)
    if request.json is not None:
        prepared.body = body = msgspec.json.encode(_without_none(request.json))
        prepared.headers.update({"Content-Type": "application/json", "Content-Length": str(len(body))})
    return prepared


def _without_none(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _failure(error: Exception) -> ProviderError:
    # urllib3 reports as "max retries" exactly those failures that came before the request went out.
    sent = not (error.args and isinstance(error.args[0], urllib3.exceptions.MaxRetryError))
    if isinstance(error, _TIMEOUTS):
        return ProviderError(Outcome.TIMEOUT, maybe_billed=sent)
    if isinstance(error, requests.exceptions.SSLError):
        return ProviderError(Outcome.UNAVAILABLE, "the TLS handshake failed.", maybe_billed=sent)
    detail = "the connection broke." if sent else "could not connect."
    return ProviderError(Outcome.UNAVAILABLE, detail, maybe_billed=sent)
