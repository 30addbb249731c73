def batch(api, queries, **options):
    return api.post("/api/search/batch", {"queries": queries, **options})


def test_replies_come_in_order_and_merged_without_duplicates(api, environment, sim):
    environment("tavily")
    sim.set_results([{"url": "https://example.com/a"}, {"url": "https://example.com/b"}])
    reply = batch(api, ["one", "two", "three"]).json()
    assert [search["query"] for search in reply["searches"]] == ["one", "two", "three"]
    assert [(result["position"], result["metadata"]["queries"]) for result in reply["results"]] == [
        (1, ["one", "two", "three"]),
        (2, ["one", "two", "three"]),
    ]
    assert reply["costUsd"] == 0.024


def test_one_failure_is_that_querys_alone(api, environment, sim):
    environment("tavily")
    sim.behave("tavily", fault="rejected", times=1)
    statuses = [search["status"] for search in batch(api, ["one", "two", "three"]).json()["searches"]]
    assert sorted(statuses) == ["error", "success", "success"]


def test_queries_run_side_by_side_but_no_more_than_ten_at_once(api, environment, sim):
    environment("tavily")
    sim.behave("tavily", delay=0.5)
    batch(api, [f"query {n}" for n in range(20)])
    assert len({call.connection for call in sim.calls()}) == 10


def test_each_query_counts_towards_the_limit_and_a_refused_batch_does_not(
    api, admin_api, environment, settings
):
    environment("tavily")
    settings.SEARCHES_PER_MINUTE = 4
    assert batch(api, ["a", "b", "c"]).status_code == 200
    refused = batch(api, ["d", "e"])
    assert (refused.status_code, refused.json()["code"]) == (429, "rate_limited")
    assert "4 searches per minute" in refused.json()["message"]
    assert 0 < int(refused["Retry-After"]) <= 60
    assert [api.search()["status"] for _ in range(2)] == ["success", "error"]
    assert admin_api.search()["status"] == "success"


def test_a_bad_query_is_named_by_its_place(api):
    assert "queries entry 2 must not be blank" in batch(api, ["a", " "]).json()["message"]
    assert "1 to 20 entries" in batch(api, ["a"] * 21).json()["message"]


def test_a_query_stopped_by_a_budget_says_when_to_come_back(api, admin_api, environment):
    environment("tavily")
    admin_api.post("/api/admin/budgets", {"scope": "site", "period": "day", "limitUsd": 0})
    assert 0 < batch(api, ["a", "b"]).json()["searches"][0]["retryAfter"] <= 86_400
    assert api.post("/compat/perplexity/search", {"query": ["a", "b"]})["Retry-After"]
