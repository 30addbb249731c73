import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.search.support import Api, at_once
from tests.server import wait_until


def test_a_repeat_is_free_and_counted_as_a_hit(api, environment, sim):
    environment("tavily")
    first, second = api.search(), api.search(timeoutMs=5000)
    assert second == first | {"cached": True, "costUsd": 0, "attempts": [], "duration": second["duration"]}
    assert api.search(cache=False)["cached"] is False
    total = api.get("/api/usage").json()["total"]
    assert (total["calls"], total["cacheHits"], sim.count()) == (2, 1, 2)


def test_a_reply_is_only_for_the_same_user_work_options_settings_and_rules(api, admin_api, work, environment):
    environment("tavily")
    api.search()
    assert not admin_api.search()["cached"]
    assert not api.search(workId=str(work.pk))["cached"]
    assert not api.search(language="de")["cached"]
    for caller, path, change in [
        (api, "/api/providers/tavily", {"settings": {"maxResults": 3}}),
        (api, "/api/providers/tavily", {"settings": {"searchDepth": "advanced"}}),
        (admin_api, "/api/admin/policy", {"blockedDomains": ["gov.uk"]}),
    ]:
        assert api.search()["cached"]
        caller.patch(path, change)
        assert not api.search()["cached"]


def test_a_reply_expires(api, environment):
    environment("tavily", PLUGIN_TAVILY_CACHE_SECONDS="1")
    api.search()
    time.sleep(1.1)
    assert not api.search()["cached"]


def test_failures_are_not_cached(api, environment, sim):
    environment("tavily")
    sim.behave("tavily", fault="garbage", times=1)
    assert [api.search()["status"] for _ in range(2)] == ["error", "success"]


@pytest.mark.parametrize(
    ("providers", "options"),
    [
        (["brave"], {}),
        (["tavily", "brave"], {"strategy": "fusion"}),
        (["exa", "searxng"], {"provider": "searxng", "includeContent": True}),
    ],
)
def test_nothing_is_kept_that_holds_any_of_a_provider_that_forbids_it(api, environment, providers, options):
    environment(*providers)
    assert [api.search(**options)["cached"] for _ in range(2)] == [False, False]


@pytest.mark.parametrize(("fault", "status"), [(None, "success"), ("down", "error")])
def test_identical_searches_in_flight_share_one_call_and_its_outcome(api, environment, sim, fault, status):
    environment("brave")
    sim.behave("brave", delay=1.5, fault=fault)
    assert {reply["status"] for reply in at_once(6, lambda: Api(api.token).search())} == {status}
    assert sim.count() == 1


@pytest.mark.parametrize(("leaders", "followers"), [(1000, 9000), (9000, 1000)])
def test_each_search_in_flight_keeps_its_own_deadline(api, environment, sim, leaders, followers):
    environment("tavily")
    sim.behave("tavily", delay=2)
    with ThreadPoolExecutor() as pool:
        leader = pool.submit(at_once, 1, lambda: Api(api.token).search(timeoutMs=leaders))
        wait_until(sim.count)
        statuses = {
            followers: api.search(timeoutMs=followers)["status"],
            leaders: leader.result()[0]["status"],
        }
    assert statuses == {1000: "error", 9000: "success"}


def follow(api, sim, leaders, followers):
    with ThreadPoolExecutor() as pool:
        pool.submit(at_once, 1, lambda: Api(api.token).search(**leaders))
        wait_until(sim.count)
        return api.search(**followers)


def test_a_follower_with_less_time_fails_over_by_itself(api, environment, sim):
    environment("tavily", "brave")
    sim.behave("tavily", fault="stall", stall_seconds=3)
    reply = follow(api, sim, {}, {"timeoutMs": 2000})
    assert (reply["providerId"], sim.count("tavily")) == ("brave", 1)


def test_a_follower_with_more_time_is_not_given_a_reply_that_the_deadline_cut_short(api, environment, sim):
    environment("brave")
    sim.behave("brave", delay=0.7)
    assert len(follow(api, sim, {"maxResults": 40, "timeoutMs": 1000}, {"maxResults": 40})["results"]) == 40
