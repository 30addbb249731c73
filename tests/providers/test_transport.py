import gzip
import os
import socket
import time
import tracemalloc
from email.utils import formatdate

import pytest

from providers import Outcome, ProviderError, Request, Response, connections
from providers.incoming import MAX_REPLY_BYTES
from providers.transport import send, time_limit

from .loopback import Handler, Server, write_certificate

OK = b"HTTP/1.1 200 OK\r\n"
PATIENCE = 20


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith(("_proxy", "_ca_bundle")):
            monkeypatch.delenv(name)
    connections.origin.cache_clear()
    yield
    connections.origin.cache_clear()


@pytest.fixture
def serve(request):
    def serve(script=Handler.reply, certificate=None):
        server = Server(script, certificate)
        request.addfinalizer(server.stop)
        return server

    return serve


@pytest.fixture
def trusted(tmp_path, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "trusted.pem"))
    return write_certificate(tmp_path / "trusted.pem")


def get(url, timeout=PATIENCE):
    return send(Request(f"{url}/path", params={"q": "tides", "api_key": "hunter2"}), timeout)


def failure(url, timeout=PATIENCE):
    with pytest.raises(ProviderError) as raised:
        get(url, timeout)
    assert "hunter2" not in str(raised.value)
    return raised.value.outcome, raised.value.maybe_billed


@pytest.mark.parametrize("secure", [False, True], ids=["http", "https"])
@pytest.mark.parametrize(
    ("start", "drip"),
    [
        pytest.param(b"", b"", id="stalled"),
        pytest.param(OK + b"X-Slow: ", b"x", id="headers"),
        pytest.param(OK + b"Content-Length: 999999\r\n\r\n", b"x", id="body"),
        pytest.param(OK + b"Transfer-Encoding: chunked\r\n\r\n", b"1\r\nx\r\n", id="chunks"),
    ],
)
def test_a_reply_that_never_ends_meets_the_deadline(serve, trusted, secure, start, drip):
    server = serve(lambda handler: handler.trickle(start, drip), trusted if secure else None)
    assert failure(server.url, 0.3) == (Outcome.TIMEOUT, True)


def test_calls_inside_a_time_limit_share_it_and_none_is_sent_after_it(serve):
    stalled, healthy = serve(lambda handler: handler.trickle(b"", b"")), serve()
    with time_limit(0.2):
        assert failure(stalled.url, 3600) == (Outcome.TIMEOUT, True)
        assert failure(healthy.url) == (Outcome.TIMEOUT, False)
    assert not healthy.seen
    assert get(healthy.url).text == "ok"


def test_a_late_reply_never_reaches_the_next_call(serve):
    def script(handler):
        if len(server.seen) == 1:
            time.sleep(0.4)
            return handler.reply(b"late")
        return handler.reply(b"fresh")

    server = serve(script)
    failure(server.url, 0.2)
    assert get(server.url).text == "fresh"


def test_a_reply_over_the_cap_is_refused(serve):
    server = serve(lambda handler: handler.reply(b"x" * (MAX_REPLY_BYTES + 1)))
    assert failure(server.url) == (Outcome.BAD_REPLY, True)


def test_a_gzip_bomb_is_refused_without_being_unpacked(serve):
    bomb = gzip.compress(bytes(MAX_REPLY_BYTES)) * 20
    server = serve(lambda handler: handler.reply(bomb, headers={"Content-Encoding": "gzip"}))
    tracemalloc.start()
    try:
        assert failure(server.url) == (Outcome.BAD_REPLY, True)
        assert tracemalloc.get_traced_memory()[1] < 6 * MAX_REPLY_BYTES
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("secure", [False, True], ids=["http", "https"])
def test_a_connection_is_reused_and_keeps_no_cookies(serve, trusted, secure):
    headers = {"Set-Cookie": "session=1", "Content-Encoding": "gzip"}
    body = gzip.compress("é".encode())
    server = serve(lambda handler: handler.reply(body, headers=headers), trusted if secure else None)
    assert [get(server.url).text for _ in range(3)] == ["é"] * 3
    assert len({address for _, _, address in server.seen}) == 1
    assert not [sent for _, sent, _ in server.seen if "Cookie" in sent]


def raw(reply, *, hang_up=False):
    def script(handler):
        handler.wfile.write(reply)
        handler.close_connection = hang_up

    return script


SIZED = b"Content-Length: 5\r\n\r\ntides"
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n"


@pytest.mark.parametrize(
    ("reply", "connections_used"),
    [
        pytest.param(OK + CHUNKED + b"2\r\nti\r\n3;x=y\r\ndes\r\n0\r\nLink: trailer\r\n\r\n", 1, id="chunks"),
        pytest.param(OK + CHUNKED + b"5 \r\ntides\r\n0\r\n\r\n", 1, id="space after a chunk's size"),
        pytest.param(b"HTTP/1.1 103 Early Hints\r\nLink: hint\r\n\r\n" + OK + SIZED, 1, id="interim reply"),
        pytest.param(b"HTTP/1.1 200\r\n" + SIZED, 1, id="no reason"),
        pytest.param((OK + SIZED).replace(b"\r", b""), 1, id="bare line feeds"),
        pytest.param(OK + b"X-Odd: caf\xe9 \x01\r\n folded\r\n" + SIZED, 1, id="odd header"),
        pytest.param(OK + b"Connection: close\r\n" + SIZED, 2, id="asks to close"),
        pytest.param(b"HTTP/1.0 200 OK\r\n" + SIZED, 2, id="HTTP 1.0"),
        pytest.param(OK + SIZED + OK + b"Content-Length: 5\r\n\r\nother", 2, id="a second reply"),
        pytest.param(OK + SIZED + b"junk", 2, id="junk behind it"),
    ],
)
def test_every_framing_gives_the_body_and_only_a_clean_connection_is_reused(serve, reply, connections_used):
    server = serve(raw(reply))
    for _ in range(2):
        response = get(server.url)
        assert (response.status, response.text, "Link" in response.headers) == (200, "tides", False)
    assert len({address for _, _, address in server.seen}) == connections_used


@pytest.mark.parametrize("secure", [False, True], ids=["http", "https"])
def test_a_reply_may_end_with_its_connection(serve, trusted, secure):
    server = serve(raw(OK + b"\r\n" + b"x" * 200_000, hang_up=True), trusted if secure else None)
    assert [len(get(server.url).text) for _ in range(2)] == [200_000] * 2


@pytest.mark.parametrize(
    "reply",
    [
        pytest.param(b"SSH-2.0-OpenSSH\r\n", id="not HTTP"),
        pytest.param(b"HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: h2c\r\n\r\n", id="upgrade"),
        pytest.param(OK + CHUNKED + b"nonsense\r\n", id="bad chunk"),
        pytest.param(
            OK + b"Content-Length: 9\r\n" + CHUNKED + b"5\r\ntides\r\n0\r\n\r\n", id="both framings"
        ),
        pytest.param(OK + b"Transfer-Encoding: identity\r\n" + SIZED, id="a coding and a length"),
        pytest.param(OK + b"X-Long: " + b"x" * 2**20, id="endless header"),
        pytest.param(OK + b"X: x\r\n" * 2**17, id="endless headers"),
        pytest.param(OK + CHUNKED + b"0\r\nX-Long: " + b"x" * 2**20, id="endless trailer"),
    ],
)
def test_a_broken_reply_fails_without_waiting_for_the_deadline(serve, reply):
    assert failure(serve(raw(reply)).url) == (Outcome.BAD_REPLY, True)


@pytest.mark.parametrize("proxied", [False, True])
def test_a_request_names_its_host_and_escapes_its_path(serve, monkeypatch, proxied):
    server = serve()
    if proxied:
        monkeypatch.setenv("HTTP_PROXY", server.url)
    url = "http://bücher.invalid:81" if proxied else server.url
    send(Request(f"{url}/a b\r\né", json={"q": "é"}), PATIENCE)
    [(path, headers, _)] = server.seen
    assert path == ("http://xn--bcher-kva.invalid:81/a%20b%C3%A9" if proxied else "/a%20b%0D%0A%C3%A9")
    assert headers.get_all("Host") == ["xn--bcher-kva.invalid:81" if proxied else url.removeprefix("http://")]


@pytest.mark.parametrize("headers", [{"X-Zone": "a\r\nX-Admin: 1"}, {"X-Zone": "a\nb"}, {"X\r\nY": "a"}])
def test_a_header_cannot_add_another(serve, headers):
    server = serve()
    with pytest.raises(ValueError, match="line break"):
        send(Request(server.url, headers), PATIENCE)
    assert not server.seen


def test_a_redirect_is_not_followed(serve):
    elsewhere = serve()
    server = serve(lambda handler: handler.reply(status=307, headers={"Location": elsewhere.url}))
    assert get(server.url).status == 307
    assert not elsewhere.seen


def test_an_untrusted_certificate_is_refused(serve, tmp_path):
    server = serve(certificate=write_certificate(tmp_path / "unknown.pem"))
    assert failure(server.url) == (Outcome.UNAVAILABLE, False)
    assert not server.seen


def test_a_trusted_certificate_for_another_host_is_refused(serve, trusted):
    server = serve(certificate=write_certificate(trusted, "127.0.0.2"))
    assert failure(server.url) == (Outcome.UNAVAILABLE, False)


def test_a_bundle_that_cannot_be_read_is_named(serve, trusted):
    server = serve(certificate=trusted)
    trusted.unlink()
    with pytest.raises(ProviderError, match="REQUESTS_CA_BUNDLE") as raised:
        get(server.url)
    assert not raised.value.maybe_billed


def test_a_request_that_nobody_reads_meets_the_deadline_unbilled():
    with socket.create_server(("127.0.0.1", 0)) as deaf, pytest.raises(ProviderError) as raised:
        send(Request(f"http://127.0.0.1:{deaf.getsockname()[1]}/", json={"q": "x" * 2**25}), 0.5)
    assert (raised.value.outcome, raised.value.maybe_billed) == (Outcome.TIMEOUT, False)


def test_a_handshake_that_stalls_meets_the_deadline_unbilled():
    with socket.create_server(("127.0.0.1", 0)) as mute:
        assert failure(f"https://127.0.0.1:{mute.getsockname()[1]}", 0.2) == (Outcome.TIMEOUT, False)


def test_http_goes_through_the_environment_s_proxy(serve, monkeypatch):
    proxy, server = serve(), serve()
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    get(server.url)
    assert proxy.seen[0][0] == f"{server.url}/path?q=tides&api_key=hunter2"
    assert not server.seen


def test_https_is_tunnelled_through_the_environment_s_proxy(serve, trusted, monkeypatch):
    proxy, server = serve(Handler.tunnel), serve(certificate=trusted)
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
    assert get(server.url).text == "ok"
    assert [path for path, _, _ in proxy.seen] == [server.url.removeprefix("https://")]


def test_no_proxy_is_honoured(serve, monkeypatch):
    proxy, server = serve(), serve()
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    get(server.url)
    assert (len(proxy.seen), len(server.seen)) == (0, 1)


def test_a_refused_connection_cannot_have_been_billed():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert failure(f"http://127.0.0.1:{deaf.getsockname()[1]}") == (Outcome.UNAVAILABLE, False)


def test_a_tunnel_that_never_opens_meets_the_deadline_unbilled(serve, trusted, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", serve(lambda handler: handler.trickle(OK + b"X-Slow: ", b"x")).url)
    assert failure(serve(certificate=trusted).url, 0.3) == (Outcome.TIMEOUT, False)


def test_a_refused_tunnel_cannot_have_been_billed(serve, trusted, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", serve(lambda handler: handler.reply(status=403)).url)
    assert failure(serve(certificate=trusted).url) == (Outcome.UNAVAILABLE, False)


@pytest.mark.parametrize("proxied", [False, True])
@pytest.mark.parametrize(
    "start",
    [b"", OK, OK + b"Content-Length: 99\r\n\r\nshort", OK + CHUNKED + b"5\r\ntides\r\n"],
    ids=["silent", "headers", "body", "chunks"],
)
def test_a_connection_that_breaks_after_the_request_may_have_been_billed(serve, monkeypatch, start, proxied):
    server = serve(raw(start, hang_up=True))
    if proxied:
        monkeypatch.setenv("HTTP_PROXY", server.url)
    assert failure(server.url) == (Outcome.UNAVAILABLE, True)


def test_a_tls_error_after_the_request_may_have_been_billed(serve, trusted):
    server = serve(lambda handler: os.write(handler.connection.fileno(), b"this is not TLS"), trusted)
    assert failure(server.url) == (Outcome.UNAVAILABLE, True)


@pytest.mark.parametrize(("value", "seconds"), [("7", 7), ("-1", 0), ("nan", None), ("soon", None)])
def test_retry_after_is_a_number_of_seconds(value, seconds):
    assert Response(429, {"Retry-After": value}, "").retry_after() == seconds


def test_retry_after_may_be_a_date():
    response = Response(429, {"Retry-After": formatdate(time.time() + 600, usegmt=True)}, "")
    assert response.retry_after() == pytest.approx(600, abs=30)
