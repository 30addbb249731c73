"""Two nodes on PostgreSQL and Redis, which these tests start, stop and start again."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from django.conf import settings

from tests.live.load import (
    RAISED_LIMIT,
    add_budget,
    at_once,
    queries,
    search_until_down,
    statuses,
    usage_total,
)
from tests.live.services import Postgres, Redis
from tests.server import Server, wait_until

pytestmark = pytest.mark.skipif(
    not os.environ.get("TEST_DATABASE_URL"), reason="Needs PostgreSQL and Redis: see tests/live/services.py"
)


@pytest.fixture
def cluster(tmp_path, sim):
    """Both nodes start at the same moment on an empty database, so each test has them migrate at once."""
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        env = sim.base_urls() | sim.env("tavily") | RAISED_LIMIT
        env |= {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url, "SECRET_KEY": settings.SECRET_KEY}
        env["SEARCHYARD_ENCRYPTION_KEYS"] = settings.ENCRYPTION_KEYS[0]
        nodes = [Server(tmp_path / name, env, workers=2).launch() for name in "ab"]
        for node in nodes:
            stack.callback(node.kill)
        for node in nodes:
            wait_until(node.is_up, 90)
        [first] = [node for node in nodes if "Sign in as admin" in node.output]
        yield SimpleNamespace(nodes=nodes, key=first.key, token=first.token(), postgres=postgres, redis=redis)


def on_both(cluster, words, key=None):
    return at_once(
        lambda pair: cluster.nodes[pair[0] % 2].search(pair[1], key or cluster.key), enumerate(words)
    )


def shared_state(node):
    return node.request("GET", "/readyz", token="none").json().get("sharedState")


def test_nodes_share_users_settings_cache_pacing_and_budgets(cluster, sim):
    one, other = cluster.nodes
    token = one.add_user("second")
    assert [node.search(token=token).json()["cached"] for node in cluster.nodes] == [False, True]
    change = {"settings": {"apiKey": "sim-changed", "requestsPerSecond": 5}}
    one.request("PATCH", "/api/admin/providers/tavily", change, cluster.token)
    sim.reset()
    sim.behave("tavily", rate_limit=5)
    add_budget(other, 0.008 * 21)
    assert statuses(on_both(cluster, queries(60))) == {200: 20, 429: 40}
    assert [(call.key, call.status) for call in sim.calls()] == [("sim-changed", 200)] * 20


def test_a_node_killed_under_load_loses_no_record_and_troubles_no_other(cluster, sim):
    doomed, survivor = cluster.nodes
    with ThreadPoolExecutor(9) as pool:
        clients = [pool.submit(search_until_down, doomed, f"client {n}", cluster.key) for n in range(8)]
        others = pool.submit(at_once, lambda query: survivor.search(query, cluster.key), queries(400), 4)
        wait_until(lambda: sim.count() > 200)
        doomed.kill()
    assert statuses(others.result()) == {200: 400}
    answered = 400 + sum(len(client.result()) for client in clients)
    assert answered <= usage_total(survivor)["calls"] <= sim.count()


def test_without_redis_searches_go_on_budgets_hold_and_a_revoked_key_stays_revoked(cluster, sim):
    one, other = cluster.nodes
    keys = [one.request("POST", "/api/keys", {"name": name}, cluster.token).json() for name in "ab"]
    for key in keys:
        assert statuses(on_both(cluster, ["warm"] * 20, key["key"])) == {200: 20}
    cluster.redis.stop()
    one.request("DELETE", f"/api/keys/{keys[0]['id']}", token=cluster.token)
    cluster.redis.start()  # From its dump, and before the other node has noticed that it was gone.
    assert statuses(at_once(lambda query: other.search(query, keys[0]["key"]), queries(20))) == {401: 20}

    cluster.redis.stop()
    add_budget(one, 0.008 * (sim.count() + 10))
    assert statuses(on_both(cluster, queries(40))) == {200: 10, 429: 30}
    assert shared_state(other) == "local"
    one.request("DELETE", f"/api/keys/{keys[1]['id']}", token=cluster.token)
    assert statuses(on_both(cluster, ["warm"] * 20, keys[1]["key"])) == {401: 20}
    cluster.redis.start()
    wait_until(lambda: statuses(on_both(cluster, ["warm"] * 20)) == {200: 20})  # Its cache is back.
    assert statuses(on_both(cluster, ["warm"] * 20, keys[1]["key"])) == {401: 20}


def test_without_postgresql_nothing_is_spent_and_its_return_needs_no_restart(cluster, sim):
    add_budget(cluster.nodes[0], 100)
    assert statuses(on_both(cluster, queries(40))) == {200: 40}
    cluster.postgres.stop()
    assert {response.json()["code"] for response in on_both(cluster, queries(4, "down"))} == {"unavailable"}
    assert all(node.request("GET", "/healthz", token="none").ok for node in cluster.nodes)
    assert sim.count() == 40
    cluster.postgres.start()
    assert statuses(on_both(cluster, queries(40, "back"))) == {200: 40}
    cluster.postgres.stop()
    cluster.postgres.start()
    assert statuses(on_both(cluster, queries(40, "restarted"))) == {200: 40}


def test_five_hundred_in_flight_fit_in_postgresqls_default_hundred_connections(cluster, sim):
    add_budget(cluster.nodes[0], 100)
    patient = {"settings": {"timeoutSeconds": 25}}
    cluster.nodes[0].request("PATCH", "/api/admin/providers/tavily", patient, cluster.token)
    sim.behave("tavily", delay=12)
    assert statuses(on_both(cluster, queries(500))) == {200: 500}
    arrivals = [call.at for call in sim.calls()]
    assert max(arrivals) - min(arrivals) < 12, "They were not all in flight together."
