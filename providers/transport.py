"""The one way out to a vendor: a total deadline, a size cap, no redirects and no secret in any error."""

import json
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal
from urllib.parse import quote, quote_plus, urlencode

import msgspec
import requests
import urllib3.exceptions
from requests.structures import CaseInsensitiveDict

from providers import connections
from providers.dates import parse_date
from providers.deadline import deadline, seconds_left
from providers.errors import Outcome, ProviderError
from providers.incoming import MAX_REPLY_BYTES, check_size

MAX_QUERY_STRING_LENGTH = 2000
_HEADERS = {"Accept": "application/json", "Accept-Encoding": "gzip", "User-Agent": "Searchyard"}
_TIMEOUTS = (requests.Timeout, urllib3.exceptions.ReadTimeoutError, TimeoutError)
_FAILURES = (requests.RequestException, urllib3.exceptions.HTTPError, OSError)


class Request(msgspec.Struct):
    """A POST when it has `json`, else a GET. Top-level values that are None are left out."""

    url: str
    headers: Mapping[str, str] = {}
    params: Mapping[str, Any] | None = None
    json: Mapping[str, Any] | None = None
    # For a vendor that also takes `params` by POST: how to send them when they would make a long URL.
    when_long: Literal["json", "form"] | None = None


class Response(msgspec.Struct):
    status: int
    headers: Mapping[str, str]
    text: str

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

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
def time_limit(seconds: float, on_departure: Callable[[], None] | None = None) -> Iterator[None]:
    """Every `send` inside the block ends within this time, all together. The first says when it has left."""
    token = deadline.set(time.monotonic() + seconds)
    connections.on_departure.set(on_departure)
    try:
        yield
    finally:
        connections.on_departure.set(None)
        deadline.reset(token)


def send(request: Request, timeout: float) -> Response:
    """Make the call within the surrounding `time_limit`, or else within `timeout`."""
    if deadline.get() is None:
        with time_limit(timeout):
            return send(request, timeout)
    origin = connections.origin("/".join(request.url.split("/", 3)[:3]))
    try:
        left = seconds_left()
    except TimeoutError:
        raise ProviderError(Outcome.TIMEOUT) from None
    connections.connecting.set(False)
    try:
        with origin.send(_prepare(request, origin.host), timeout=left, proxies=origin.proxies) as reply:
            body = reply.raw.read(MAX_REPLY_BYTES + 1, decode_content=True)
    except _FAILURES as error:
        # From None: the exception's own text holds the URL, and with it perhaps a key and the query.
        raise _failure(error) from None
    check_size(body)
    return Response(reply.status_code, reply.headers, body.decode("utf-8-sig", "replace"))


def spellings(secrets: Sequence[str]) -> list[str]:
    """The forms in which a vendor might echo these: bare, in a URL or in JSON. The longest come first."""
    forms = set()
    for secret in secrets:
        for form in (secret, quote_plus(secret), quote(secret), json.dumps(secret)[1:-1]):
            forms |= {form, form.replace("/", "\\/")}
    return sorted(forms, key=len, reverse=True)


def redact(text: str, secrets: Sequence[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "[secret]")
    return text


def _prepare(request: Request, host: str) -> requests.PreparedRequest:
    prepared = requests.PreparedRequest()
    prepared.method, prepared.url = "GET", request.url
    prepared.headers = CaseInsensitiveDict({"Host": host, **_HEADERS, **request.headers})
    fields = request.json
    if request.params:
        query = _query_string(request.params)
        if len(query) <= MAX_QUERY_STRING_LENGTH or request.when_long is None:
            prepared.url += f"?{query}"
        elif request.when_long == "form":
            _post(prepared, query.encode(), "application/x-www-form-urlencoded")
        else:
            fields = request.params
    if fields is not None:
        _post(prepared, msgspec.json.encode(_without_none(fields)), "application/json")
    return prepared


def _post(prepared: requests.PreparedRequest, body: bytes, content_type: str) -> None:
    prepared.method, prepared.body = "POST", body
    prepared.headers["Content-Type"] = content_type
    prepared.headers["Content-Length"] = str(len(body))


def _query_string(params: Mapping[str, Any]) -> str:
    pairs = _without_none(params).items()
    return urlencode({k: str(v).lower() if isinstance(v, bool) else v for k, v in pairs}, doseq=True)


def _without_none(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _failure(error: Exception) -> ProviderError:
    sent = not connections.connecting.get()
    if isinstance(error, _TIMEOUTS):
        return ProviderError(Outcome.TIMEOUT, maybe_billed=sent)
    if isinstance(error, requests.exceptions.SSLError) and not sent:
        return ProviderError(Outcome.UNAVAILABLE, "the TLS handshake failed.")
    detail = "the connection broke." if sent else "could not connect."
    return ProviderError(Outcome.UNAVAILABLE, detail, maybe_billed=sent)
