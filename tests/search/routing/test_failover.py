import itertools
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from providers import connections
from providers.registry import registry
from tests.search.support import Api, at_once
from tests.server import wait_until

numbers = itertools.count()


def outcomes(api, **options):
    reply = api.search(f"query {next(numbers)}", **options)
    return [attempt["outcome"] for attempt in reply["attempts"]]


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        ("down", "unavailable"),
        ("drop", "unavailable"),
        ("stall", "timeout"),
        ("trickle", "timeout"),
        ("trickle_headers", "timeout"),
        ("garbage", "bad_reply"),
        ("bad_key", "bad_key"),
        ("out_of_credit", "out_of_credit"),
        ("rate_limited", "rate_limited"),
        ("rejected", "rejected"),
    ],
)
def test_the_next_provider_answers_within_the_one_deadline(api, environment, sim, fault, outcome):
    environment("tavily", "brave")
    sim.behave("tavily", fault=fault, retry_after=30)
    assert outcomes(api, timeoutMs=2000) == [outcome, "ok"]


def test_when_all_fail_the_message_is_the_first_providers(api, environment, sim):
    environment("tavily", "brave")
    sim.behave("tavily", fault="out_of_credit")
    sim.behave("brave", fault="down")
    response = api.post("/api/search", {"query": "bins"})
    assert (response.status_code, response.json()["code"]) == (400, "provider_error")
    assert response.json()["message"].startswith("Tavily is out of credit: ")
    assert len(response.json()["attempts"]) == 2


@pytest.mark.parametrize("strategy", ["failover", "fastest", "fusion"])
def test_a_named_provider_and_failover_false_keep_the_query_from_others(
    api, admin_api, work, environment, sim, strategy
):
    environment("tavily", "brave")
    sim.behave("tavily", fault="rejected")
    assert outcomes(api, strategy=strategy, provider="tavily") == ["rejected"]
    api.patch(f"/api/works/{work.pk}", {"failover": False})
    assert outcomes(api, strategy=strategy, workId=str(work.pk)) == ["rejected"]
    admin_api.patch("/api/admin/policy", {"failover": False})
    assert outcomes(api, strategy=strategy) == ["rejected"]
    assert sim.count("brave") == 0
    assert outcomes(api, strategy=strategy, provider="brave") == ["ok"]


def test_a_users_bad_key_neither_falls_back_on_the_admins_nor_rests_it(api, teammate, environment, sim):
    environment("tavily")
    api.patch("/api/providers/tavily", {"settings": {"apiKey": "wrong-key"}})
    assert [outcomes(api), outcomes(api)] == [["bad_key"], ["skipped"]]
    assert [call.key for call in sim.calls()] == ["wrong-key"]
    assert outcomes(Api.signed_in(teammate)) == ["ok"]


def test_a_later_page_that_failed_over_says_so(api, environment, sim):
    environment("tavily", "brave")
    sim.behave("tavily", fault="down")
    assert [warning["code"] for warning in api.search(page=2)["warnings"]] == ["provider_changed"]


def test_rows_already_paid_for_survive_a_later_calls_refusal(api, admin_api, environment):
    environment("brave")
    admin_api.post("/api/admin/budgets", {"scope": "site", "period": "day", "limitUsd": 0.005})
    reply = api.search(maxResults=30)
    assert (len(reply["results"]), reply["warnings"][0]["code"]) == (20, "incomplete")


@pytest.mark.parametrize("provider", [id for id in registry() if id != "searxng"])
def test_a_key_out_of_credit_rests_at_once_and_the_error_still_names_the_cause(
    api, environment, sim, provider
):
    environment(provider)
    sim.behave(provider, fault="out_of_credit")
    assert outcomes(api) == ["out_of_credit"]
    assert "is out of credit" in api.search()["message"]
    assert sim.count(provider, "search") == 1
    assert api.get(f"/api/providers/{provider}").json()["health"]["outcome"] == "out_of_credit"


def test_an_outage_rests_after_three_failures_and_is_then_probed_by_one_request(
    user, api, environment, sim, later
):
    environment("tavily", "brave")
    sim.behave("tavily", fault="down")
    assert [outcomes(api)[0] for _ in range(4)] == ["unavailable"] * 3 + ["skipped"]
    later(16)
    sim.behave("tavily", fault="down", delay=1)
    firsts = [tried[0] for tried in at_once(5, lambda: outcomes(Api.signed_in(user)))]
    assert sorted(firsts) == ["skipped"] * 4 + ["unavailable"]
    sim.behave("tavily")
    assert outcomes(api)[0] == "skipped"
    later(60)
    assert [outcomes(api), outcomes(api)] == [["ok"], ["ok"]]
    assert api.get("/api/providers/tavily").json()["health"] is None


def test_a_success_between_failures_ends_the_run_even_if_it_began_before_them(user, api, environment, sim):
    environment("tavily")
    sim.behave("tavily", delay=1)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(at_once, 1, lambda: outcomes(Api.signed_in(user)))
        wait_until(lambda: sim.count("tavily"))
        sim.behave("tavily", fault="down")
        outcomes(api), outcomes(api)
    assert slow.result() == [["ok"]]
    assert [outcomes(api), outcomes(api)] == [["unavailable"], ["unavailable"]]


@pytest.mark.parametrize("remedy", ["save", "test"])
def test_saving_the_key_or_passing_the_test_ends_a_rest(api, environment, sim, remedy):
    key = {"settings": {"apiKey": "sim-mine"}}
    api.patch("/api/providers/brave", key)
    sim.behave("brave", fault="out_of_credit", times=1)
    assert [outcomes(api), outcomes(api)] == [["out_of_credit"], ["skipped"]]
    if remedy == "save":
        api.patch("/api/providers/brave", key)
    else:
        assert api.post("/api/providers/brave/test").json()["ok"]
    assert outcomes(api) == ["ok"]


@pytest.mark.parametrize("provider", list(registry()))
def test_the_connection_test_tells_a_good_key_from_a_bad_one_and_is_free_when_it_says(
    api, environment, sim, provider
):
    environment(provider)
    path = f"/api/providers/{provider}"
    passed = api.post(f"{path}/test").json()
    assert (passed["ok"], passed["costUsd"] == 0) == (True, api.get(path).json()["testIsFree"])
    sim.behave(provider, fault="bad_key")
    assert api.post(f"{path}/test").json()["ok"] is False


def test_one_caller_cannot_rest_a_shared_key(api, teammate, environment, sim):
    environment("tavily")
    sim.behave("tavily", fault="rejected")
    assert [outcomes(api) for _ in range(4)] == [["rejected"]] * 4
    sim.behave("tavily", fault="stall")
    assert at_once(4, lambda: outcomes(Api(api.token), timeoutMs=1000)) == [["timeout"]] * 4
    api.patch("/api/providers/tavily", {"settings": {"timeoutSeconds": 0.1}})
    assert [outcomes(api) for _ in range(4)] == [["timeout"]] * 4
    assert api.get("/api/providers/tavily").json()["health"] is None
    sim.behave("tavily", fault="down")
    api.patch("/api/providers/tavily", {"settings": {"timeoutSeconds": None, "searchDepth": "advanced"}})
    assert [outcomes(api)[0] for _ in range(4)][-1] == "skipped"
    sim.behave("tavily")
    assert outcomes(Api.signed_in(teammate)) == ["ok"]


def test_a_429_is_waited_out_when_the_wait_fits(api, environment, sim):
    environment("tavily")
    sim.behave("tavily", fault="rate_limited", retry_after=1, times=1)
    assert outcomes(api) == ["ok"]
    refused, answered = sim.calls()
    assert answered.at - refused.at >= 1


def test_with_no_slot_before_the_deadline_the_search_moves_on_or_is_refused(api, environment, sim):
    environment("tavily", PLUGIN_TAVILY_REQUESTS_PER_SECOND="0.01")
    assert outcomes(api) == ["ok"]
    refused = api.post("/api/search", {"query": "bins"})
    assert (refused.status_code, refused.json()["code"]) == (429, "rate_limited")
    assert 90 < int(refused["Retry-After"]) <= 108
    environment("brave")
    assert outcomes(api) == ["skipped", "ok"]


def test_the_vendors_headers_are_reported_as_the_rate_limit(api, environment):
    environment("brave")
    assert api.get("/api/providers/brave").json()["rateLimit"] is None
    api.search()
    reported = api.get("/api/providers/brave").json()["rateLimit"]
    assert set(reported) == {"remaining", "limit", "resetsAt", "period"}
    assert 0 <= reported["remaining"] < reported["limit"]


def test_fastest_asks_one_provider_when_it_is_quick_and_the_next_when_it_stalls(api, environment, sim):
    environment("tavily", "brave")
    assert outcomes(api, strategy="fastest") == ["ok"]
    sim.behave("tavily", fault="stall", stall_seconds=2)
    reply = api.search(strategy="fastest")
    assert (reply["providerId"], reply["costUsd"]) == ("brave", 0.013)
    wait_until(lambda: api.get("/api/usage").json()["total"]["calls"] == 3)
    assert api.get("/api/usage").json()["total"]["costUsd"] == 0.021


def test_fusion_merges_three_providers_by_rank_and_replaces_one_that_fails(api, environment, sim):
    environment("tavily", "brave", "exa", "perplexity", "linkup")
    sim.behave("brave", fault="down")
    for provider, pages in {"tavily": "abc", "exa": "cbd", "perplexity": "b"}.items():
        sim.set_results([{"url": f"https://example.com/{page}"} for page in pages], provider)
    reply = api.search(strategy="fusion", maxResults=3)
    assert [(result["url"][-1], result["metadata"]["providers"]) for result in reply["results"]] == [
        ("b", ["tavily", "exa", "perplexity"]),
        ("c", ["tavily", "exa"]),
        ("a", ["tavily"]),
    ]
    assert (reply["hasMore"], sim.count("linkup")) == (False, 0)


def test_a_query_whose_results_are_all_unusable_fails_over_and_rests_nothing(api, environment, sim):
    environment("serpapi", "searxng")
    sim.set_results([{"url": "/goto?url=abc"}], "serpapi")
    assert [outcomes(api) for _ in range(4)] == [["bad_reply", "ok"]] * 4


@pytest.mark.parametrize("stalls_in", ["the look-up", "connecting"])
def test_an_unreachable_host_leaves_the_next_provider_its_time(api, environment, monkeypatch, stalls_in):
    real = socket.getaddrinfo
    # With its backlog full, a listener lets further connections hang.
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as deaf,
        socket.create_connection(deaf.getsockname()),
    ):
        port = deaf.getsockname()[1]

        def look_up(host, asked, *more):
            if asked == port and stalls_in == "the look-up":
                time.sleep(3)
            return real(host, asked, *more) * (3 if asked == port else 1)

        monkeypatch.setattr(socket, "getaddrinfo", look_up)
        environment("tavily", "brave", PLUGIN_TAVILY_BASE_URL=f"http://127.0.0.1:{port}")
        reply = api.search(timeoutMs=2000)
    assert ([attempt["outcome"] for attempt in reply["attempts"]], reply["costUsd"]) == (
        ["timeout", "ok"],
        0.005,
    )


def test_a_resting_provider_is_the_cause_before_an_unsuited_or_a_later_one(api, environment, sim):
    environment("perplexity", "firecrawl", "brightdata")
    sim.behave("firecrawl", fault="out_of_credit")
    sim.behave("brightdata", fault="rejected")
    for _ in range(2):
        assert api.search(safeSearch="strict")["message"].startswith("Firecrawl is out of credit")


def test_a_slot_that_leaves_too_little_time_is_not_paid_for(api, environment, sim):
    environment("tavily", PLUGIN_TAVILY_REQUESTS_PER_SECOND="0.3")
    sim.behave("tavily", delay=2)
    assert outcomes(api) == ["ok"]
    assert (api.search(timeoutMs=3000)["code"], sim.count()) == ("rate_limited", 1)


@pytest.mark.parametrize(("rate", "searches"), [(1, 2), (5, 8)])
def test_a_call_held_up_by_a_new_connection_does_not_crowd_the_next_ones(
    api, environment, sim, monkeypatch, rate, searches
):
    real, delays = socket.getaddrinfo, iter([0.5])

    def look_up(*address):
        time.sleep(next(delays, 0))
        return real(*address)

    environment("tavily", PLUGIN_TAVILY_REQUESTS_PER_SECOND=str(rate))
    sim.behave("tavily", rate_limit=rate)
    connections.origin.cache_clear()
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    assert at_once(searches, lambda: outcomes(Api(api.token))) == [["ok"]] * searches
    assert [call.status for call in sim.calls()] == [200] * searches


def test_saving_the_key_forgets_the_rate_that_the_vendor_stated(api, sim):
    key = {"settings": {"apiKey": "sim-mine"}}
    api.patch("/api/providers/brave", key)
    sim.behave("brave", rate_limit=1)
    outcomes(api)
    sim.behave("brave")
    api.patch("/api/providers/brave", key)
    assert at_once(4, lambda: outcomes(Api(api.token), timeoutMs=2500)) == [["ok"]] * 4
