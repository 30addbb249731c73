"""What must hold across the worker processes of one server."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests

from tests.live.load import (
    RAISED_LIMIT,
    add_budget,
    at_once,
    queries,
    search_until_down,
    statuses,
    usage_total,
)
from tests.server import wait_until


@pytest.fixture
def two_workers(serve):
    return lambda *providers, **variables: serve(*providers, workers=2, **RAISED_LIMIT, **variables)


@pytest.mark.parametrize("fault", ["down", "stall", "trickle", "out_of_credit", "garbage"])
def test_a_thousand_searches_survive_the_first_provider(two_workers, sim, fault):
    server = two_workers("tavily", "perplexity")
    sim.behave("tavily", fault=fault)
    replies = [response.json() for response in at_once(server.search, queries(1000), width=50)]
    assert [(reply["providerId"], len(reply["results"])) for reply in replies] == [("perplexity", 10)] * 1000
    assert all(reply["attempts"][0]["provider"] == "tavily" for reply in replies)
    assert sim.count("tavily") < 200


def test_forty_at_once_on_a_key_limited_to_five_a_second_earn_no_429(two_workers, sim):
    server = two_workers("tavily", PLUGIN_TAVILY_REQUESTS_PER_SECOND="5")
    sim.behave("tavily", rate_limit=5)
    assert statuses(at_once(server.search, queries(40))) == {200: 40}
    assert [call.status for call in sim.calls()] == [200] * 40


def test_a_rate_that_only_the_vendors_headers_state_is_learnt(two_workers, sim):
    server = two_workers("brave")
    sim.behave("brave", rate_limit=1)
    assert statuses(at_once(server.search, queries(3))) == {200: 3}
    learning = sim.count()
    assert statuses(at_once(server.search, queries(3, "later"))) == {200: 3}
    assert [call.status for call in sim.calls()[learning:]] == [200] * 3


@pytest.mark.parametrize("cache_seconds", ["300", "0"])
def test_fifty_identical_searches_make_one_call(two_workers, sim, cache_seconds):
    server = two_workers("tavily", PLUGIN_TAVILY_CACHE_SECONDS=cache_seconds)
    sim.behave("tavily", delay=3)
    assert statuses(at_once(server.search, ["the same"] * 50)) == {200: 50}
    assert sim.count() == 1


def test_a_budget_worth_twenty_calls_buys_twenty_whatever_is_restarted_or_wiped(two_workers, sim, storage):
    server = two_workers("tavily")
    add_budget(server, 0.16)
    sim.behave("tavily", delay=0.5)
    assert statuses(at_once(server.search, queries(200))) == {200: 20, 429: 180}
    total = usage_total(server)
    assert (sim.count(), total["calls"], total["costUsd"]) == (20, 20, 0.16)
    server.stop()
    assert server.start().search("after a restart").json()["code"] == "budget_exceeded"
    server.kill()
    for file in server.data_dir.glob("state.sqlite3*"):
        file.unlink()
    if storage:
        import redis

        redis.Redis.from_url(storage["REDIS_URL"]).flushdb()
    assert server.start().search("after a wipe").json()["code"] == "budget_exceeded"
    assert sim.count() == 20


def test_after_kill_9_every_answered_search_has_its_record(two_workers, sim):
    server = two_workers("tavily")
    with ThreadPoolExecutor(16) as pool:
        clients = [pool.submit(search_until_down, server, f"client {n}") for n in range(16)]
        wait_until(lambda: sim.count() > 400)
        server.kill()
    answered = [reply for client in clients for reply in client.result()]
    assert {reply["status"] for reply in answered} == {"success"}
    assert len(answered) <= usage_total(server.start())["calls"] <= sim.count()


def test_nobody_gets_a_reply_cached_or_in_flight_for_another(two_workers, sim):
    server = two_workers("tavily")
    tokens = [server.key, server.add_user("second"), server.add_user("third")]
    for number, token in enumerate(tokens):
        sim.set_results([{"url": f"https://example.com/{number}"}])
        replies = at_once(lambda query, token=token: server.search(query, token).json(), ["the same"] * 10)
        assert {reply["results"][0]["url"] for reply in replies} == {f"https://example.com/{number}"}
    sim.behave("tavily", delay=1)
    at_once(lambda token: server.search("in flight", token), tokens * 5)
    assert sim.count() == 3 + 3


def test_a_change_holds_at_once_on_every_worker(two_workers):
    server = two_workers("tavily", "exa")
    token = server.token()
    key = server.request("POST", "/api/keys", {"name": "Soon revoked"}, token).json()

    def answers():
        replies = at_once(lambda query: server.search(query, key["key"]).json(), queries(30))
        return {reply.get("providerId") or reply["code"] for reply in replies}

    assert answers() == {"tavily"}
    server.request("PATCH", "/api/admin/providers/tavily", {"blocked": True}, token)
    assert answers() == {"exa"}
    server.request("DELETE", f"/api/keys/{key['id']}", token=token)
    assert answers() == {"unauthenticated"}


def test_nobody_waits_out_their_deadline_on_a_worker_that_was_killed(serve, sim):
    server = serve("tavily")
    sim.behave("tavily", fault="stall", times=1)
    with ThreadPoolExecutor() as pool:
        pool.submit(server.search, timeoutMs=120_000)
        wait_until(sim.count)
        [worker] = psutil.Process(server.process.pid).children()
        worker.kill()
    assert server.search(timeoutMs=15_000).json()["results"]


def test_metrics_add_up_across_workers_and_logs_hold_no_query_or_secret(two_workers, sim):
    server = two_workers("tavily", "exa", SEARCHYARD_METRICS_TOKEN="scrape-me")
    sim.behave("tavily", fault="rejected")
    responses = at_once(server.search, queries(60, "private words"))
    metrics = server.request("GET", "/metrics", token="scrape-me").text
    for outcome, provider in (("rejected", "tavily"), ("ok", "exa")):
        assert (
            f'call_seconds_count{{kind="search",outcome="{outcome}",provider="{provider}"}} 60.0' in metrics
        )
    assert requests.get(f"{server.url}/metrics").status_code == 401
    assert server.request("GET", "/metrics", token=server.token()).ok
    lines = [json.loads(line) for line in re.findall(r"^\{.*", server.output, re.MULTILINE)]
    events = [line["event"] for line in lines if line["requestId"] == responses[0].headers["X-Request-ID"]]
    assert events == ["provider_failed", "request"]
    for private in ("private words", server.key, sim.settings("tavily")["apiKey"]):
        assert private not in server.output + metrics
