"""Pooled connections that obey the deadline from the DNS look-up on."""

import os
import socket
import ssl
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import requests.certs
from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies, select_proxy
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import ConnectTimeoutError, NewConnectionError
from urllib3.util import parse_url
from urllib3.util.connection import allowed_gai_family, create_connection

from providers.deadline import seconds_left
from providers.errors import Outcome, ProviderError
from providers.incoming import TunnelReply, VendorReply

IDLE_CONNECTIONS_PER_HOST = 1024

# Left true by a call that failed before it had a connection, and so sent nothing.
connecting: ContextVar[bool] = ContextVar("connecting", default=False)
# Called once, when a request has been written to its connection.
on_departure: ContextVar[Callable[[], None] | None] = ContextVar("on_departure", default=None)
# The system's resolver cannot be interrupted, only left behind. Threads start on demand.
_resolver = ThreadPoolExecutor(max_workers=IDLE_CONNECTIONS_PER_HOST, thread_name_prefix="resolver")


class _HTTPConnection(HTTPConnection):
    response_class = TunnelReply

    def connect(self) -> None:
        connecting.set(True)
        super().connect()
        connecting.set(False)

    def request(self, method: str, url: str, body: Any = None, headers: Any = None, **options: Any) -> None:
        """The transport's requests are complete, so they leave as they are, in one packet."""
        lines = [f"{method} {url} HTTP/1.1", *map(": ".join, headers.items())]
        if not "".join(lines).isprintable():
            raise ValueError("A header holds a line break or a control character.")
        if self.sock is None:
            self.connect()
        try:
            self.sock.settimeout(seconds_left())
            self.sock.sendall("\r\n".join([*lines, "", ""]).encode("latin-1") + (body or b""))
        except TimeoutError:  # urllib3 would report a broken connection.
            raise ProviderError(Outcome.TIMEOUT) from None

    def getresponse(self) -> Any:
        if departed := on_departure.get():
            on_departure.set(None)
            departed()
        reply = VendorReply()
        response = reply.read(self.sock)
        if not reply.keeps_connection:
            self.close()
        return response

    def _new_conn(self) -> socket.socket:
        try:
            sock = _connect(self.host.strip("[]"), self.port, self.socket_options)
            sock.settimeout(seconds_left())  # A TLS handshake gets what connecting left over.
        except TimeoutError:
            raise ConnectTimeoutError(self) from None
        except (OSError, UnicodeError):
            raise NewConnectionError(self, "Could not connect") from None
        return sock


def _connect(host: str, port: int, options: Any) -> socket.socket:
    """urllib3 sets no limit on the look-up, and gives each of a host's addresses the whole timeout."""
    lookup = _resolver.submit(socket.getaddrinfo, host, port, allowed_gai_family(), socket.SOCK_STREAM)
    *others, last = [str(address[4][0]) for address in lookup.result(seconds_left())]
    for address in others:
        with suppress(OSError):
            return create_connection((address, port), seconds_left() / 2, socket_options=options)
    return create_connection((last, port), seconds_left(), socket_options=options)


class _HTTPSConnection(_HTTPConnection, HTTPSConnection):
    pass


@cache
def _tls_context(bundle: str) -> ssl.SSLContext:
    try:
        if Path(bundle).is_dir():
            return ssl.create_default_context(capath=bundle)
        return ssl.create_default_context(cafile=bundle)
    except OSError:
        raise ProviderError(Outcome.UNAVAILABLE, "this server's REQUESTS_CA_BUNDLE cannot be read.") from None


class _BareResponse(Response):
    """Without the cookie jar and the copy of the headers, which nothing here reads."""

    def __init__(self, request: PreparedRequest, raw: Any) -> None:
        self.request, self.raw, self.status_code, self.headers = request, raw, raw.status, raw.headers

    def close(self) -> None:
        self.raw.close()
        self.raw.release_conn()


class Origin(HTTPAdapter):
    """The connections to one scheme and host. With no session above it, it keeps no cookies and follows
    no redirects, and the environment's proxies and certificates are read once rather than on each call."""

    def __init__(self, url: str) -> None:
        super().__init__(pool_connections=1, pool_maxsize=IDLE_CONNECTIONS_PER_HOST)
        self.proxies = get_environ_proxies(url)
        self._url = url
        self._proxied = select_proxy(url, self.proxies) is not None
        self._secure = url.lower().startswith("https")
        self._pool: Any = None
        self._first_use = threading.Lock()

    @cached_property
    def host(self) -> str:
        """For the Host header."""
        return str(parse_url(self._url).netloc)

    def build_connection_pool_key_attributes(
        self, request: PreparedRequest, verify: Any, cert: Any = None
    ) -> tuple[Any, Any]:
        host, options = super().build_connection_pool_key_attributes(request, verify, cert)
        if self._secure:
            bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
            options["ssl_context"] = _tls_context(bundle or requests.certs.where())  # type: ignore[attr-defined]
        return host, options

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        with self._first_use:  # Or each thread of a first burst would load the certificates.
            if self._pool is None:
                pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
                pool.ConnectionCls = _HTTPSConnection if pool.scheme == "https" else _HTTPConnection
                self._pool = pool
        return self._pool

    def cert_verify(self, *args: Any, **kwargs: Any) -> None:
        """The shared context verifies. Left to itself, each new connection would parse the whole bundle."""

    def request_url(self, request: PreparedRequest, proxies: Any) -> str:
        if self._proxied:
            return str(super().request_url(request, proxies))
        return str(request.url).removeprefix(self._url) or "/"

    def build_response(self, req: PreparedRequest, resp: Any) -> Response:
        return _BareResponse(req, resp)


@lru_cache(maxsize=256)
def origin(url: str) -> Origin:
    return Origin(url)
