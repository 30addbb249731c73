"""Replies as they come off a socket, each read under the deadline."""

import http.client
import io
import socket
from types import SimpleNamespace
from typing import Any

from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser
from urllib3 import HTTPHeaderDict, HTTPResponse

from providers.deadline import seconds_left
from providers.errors import Outcome, ProviderError

MAX_REPLY_BYTES = 16 * 2**20
_READ_BYTES = 2**14  # One TLS record. Each waiting search holds a buffer of this size.
_MOST_HEADER_BYTES = 2**18
_READ_TO_ITS_END: Any = SimpleNamespace(isclosed=lambda: True, close=lambda: None)


def check_size(body: bytes | bytearray) -> None:
    if len(body) > MAX_REPLY_BYTES:
        raise _bad_reply(f"it is over {MAX_REPLY_BYTES >> 20} MB.")


def _bad_reply(detail: str) -> ProviderError:
    return ProviderError(Outcome.BAD_REPLY, detail, maybe_billed=True)


class VendorReply:
    """Parsed by llhttp. The standard library reads headers as e-mail, which is slow."""

    def __init__(self) -> None:
        self.keeps_connection = False
        self._status = 0
        self._headers = HTTPHeaderDict()
        self._body = bytearray()
        self._is_complete = False
        self._parser = HttpResponseParser(self)
        # Common slips. They are dangerous only to a proxy, which passes the bytes on.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True,
            lenient_optional_cr_before_lf=True,
            lenient_spaces_after_chunk_size=True,
        )

    def read(self, sock: socket.socket) -> HTTPResponse:
        """All of it, as the response with which urllib3 decompresses and pools the connection again."""
        try:
            self._receive(sock)
        except (HttpParserError, HttpParserUpgrade):
            self.keeps_connection = False
            if not self._is_complete:
                raise _bad_reply("it is not valid HTTP.") from None
        finally:
            del self._parser  # It holds this object, so both would wait for the garbage collector.
        return HTTPResponse(
            io.BytesIO(self._body),
            self._headers,
            self._status,
            preload_content=False,
            original_response=_READ_TO_ITS_END,
            enforce_content_length=False,
        )

    # What the parser calls

    def on_message_begin(self) -> None:
        if self._is_complete:
            raise ValueError("A second reply to one request")
        self._headers.clear()  # Those of an interim reply, such as 103 Early Hints

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self._status:  # Or it is a trailer.
            self._headers.add(name.decode("latin-1"), value.decode("latin-1").strip())

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) >= 200:
            self._status, self.keeps_connection = status, self._parser.should_keep_alive()

    def on_body(self, part: bytes) -> None:
        self._body += part

    def on_message_complete(self) -> None:
        self._is_complete = bool(self._status)

    def _receive(self, sock: socket.socket) -> None:
        received = 0
        while not self._is_complete:
            sock.settimeout(seconds_left())
            data = sock.recv(_READ_BYTES)
            if not data:
                if self._status and self._ends_with_its_connection():
                    return
                raise http.client.IncompleteRead(b"")
            self._parser.feed_data(data)
            check_size(self._body)
            received += len(data)
            # Chunks' sizes and trailers have the same allowance, and as much again as the body.
            if received > _MOST_HEADER_BYTES + 2 * len(self._body):
                raise _bad_reply(f"its headers are over {_MOST_HEADER_BYTES >> 10} KB.")

    def _ends_with_its_connection(self) -> bool:
        is_chunked = self._headers.get("Transfer-Encoding", "").lower().endswith("chunked")
        return not is_chunked and "Content-Length" not in self._headers


class TunnelReply(http.client.HTTPResponse):
    """A proxy's answer to CONNECT, which http.client reads for itself."""

    def __init__(self, sock: socket.socket, method: str) -> None:
        super().__init__(_Reader(sock), method=method)  # type: ignore[arg-type]


class _Reader(io.RawIOBase):
    def __init__(self, sock: socket.socket) -> None:
        self._socket = sock

    def makefile(self, mode: str) -> io.BufferedReader:
        """All that http.client's response asks of a socket."""
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._socket.settimeout(seconds_left())
        return self._socket.recv_into(buffer)
