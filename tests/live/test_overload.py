import socket
from concurrent.futures import ThreadPoolExecutor

import requests

from tests.server import wait_until


def test_beyond_capacity_it_refuses_at_once_stays_alive_and_recovers(serve, sim):
    server = serve("tavily", SEARCHYARD_MAX_IN_FLIGHT="20")
    sim.behave("tavily", delay=6)
    with ThreadPoolExecutor(60) as pool:
        admitted = [pool.submit(server.search, f"admitted {n}") for n in range(20)]
        wait_until(lambda: sim.count() == 20)
        refused = list(pool.map(server.search, [f"refused {n}" for n in range(120)]))
        assert requests.get(f"{server.url}/healthz").ok
        assert not any(search.done() for search in admitted)
    assert {(r.status_code, r.headers["Retry-After"], r.json()["code"]) for r in refused} == {
        (503, "1", "unavailable")
    }
    assert all(search.result().ok for search in admitted)
    sim.reset()
    assert server.search().ok


def test_clients_that_are_slow_to_hang_up_hold_nobody_else_back(serve):
    server = serve()
    lingering = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(30)]
    for client in lingering:
        client.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
    # Closed in turn, at two seconds each, these would take a minute.
    for client in lingering:
        client.settimeout(15)
        assert b" 200 OK" in client.makefile("rb").read()
    assert requests.get(f"{server.url}/healthz", timeout=15).ok
    for client in lingering:
        client.close()
