from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from search.models import BudgetSpend, DailyUsage, UsageRecord
from search.spend import usage
from tests.search.support import Api, at_once
from tests.server import wait_until


@pytest.fixture
def budget(admin_api):
    def add(scope, limit, period="month", **subject):
        body = {"scope": scope, "period": period, "limitUsd": limit, **subject}
        path = f"/api/admin/budgets/{admin_api.post('/api/admin/budgets', body).json()['id']}"
        return path, lambda: admin_api.get(path).json()["spentUsd"]

    return add


def successes(api, count=4, **options):
    return [api.search(cache=False, **options)["status"] for _ in range(count)].count("success")


def test_a_record_says_who_called_what_on_whose_key_and_at_what_cost(user, work, environment, sim):
    environment("tavily", "exa", PLUGIN_TAVILY_SEARCH_DEPTH="advanced")
    api = Api.with_key(user, work)
    sim.behave("tavily", fault="down", times=1)
    api.search(maxResults=12)
    api.search()
    api.post("/api/extract", {"urls": ["https://example.com/"], "provider": "exa"})
    records = UsageRecord.objects.order_by("id")
    assert list(records.values_list("provider", "kind", "outcome", "http_status", "cost_micros")) == [
        ("tavily", "search", "unavailable", 503, 0),
        ("exa", "search", "ok", None, 9000),
        ("tavily", "search", "ok", None, 16_000),
        ("exa", "extract", "ok", None, 1000),
    ]
    assert {(r.user, r.work, str(r.api_key_id), r.credential) for r in records} == {
        (user, work, api.key_id, "environment")
    }


def test_each_extra_page_is_a_call(api, environment):
    environment("brave")
    assert api.search(maxResults=50)["costUsd"] == 0.015
    assert api.get("/api/usage").json()["total"]["calls"] == 3


def test_usage_is_grouped_and_shown_only_to_those_it_concerns(api, admin_api, teammate, work, environment):
    environment("tavily", "brave")
    member, today = Api.signed_in(teammate), datetime.now(UTC).date()
    api.search()
    member.search(provider="brave", workId=str(work.pk))
    [row] = api.get("/api/usage", groupBy="day,provider").json()["rows"]
    assert row | {"meanDuration": 0} == {
        "day": str(today),
        "provider": "tavily",
        "calls": 1,
        "errors": 0,
        "cacheHits": 0,
        "costUsd": 0.008,
        "meanDuration": 0,
    }
    assert [row["user"] for row in api.get("/api/usage", workId=work.pk, groupBy="user").json()["rows"]] == [
        "teammate"
    ]
    assert member.get("/api/usage", workId=work.pk).status_code == 403
    assert admin_api.get("/api/admin/usage", to=today).json()["total"]["costUsd"] == 0.013
    assert admin_api.get("/api/admin/usage", **{"from": today + timedelta(1)}).json()["rows"] == []
    assert "must be one of" in api.get("/api/usage", groupBy="query").json()["message"]
    assert "must be a date" in api.get("/api/usage", to="01/02/2027").json()["message"]


def test_totals_outlive_retention_and_the_user_work_and_key(user, admin_api, work, environment):
    environment("tavily")
    api = Api.with_key(user, work)
    successes(api, 2)
    work.delete()
    user.delete()
    assert UsageRecord.objects.count() == 2
    old = datetime.now(UTC) - timedelta(days=91)
    UsageRecord.objects.filter(pk=UsageRecord.objects.first().pk).update(created_at=old)
    assert (usage.prune(), UsageRecord.objects.count()) == (1, 1)
    assert admin_api.get("/api/admin/usage", groupBy="user").json()["total"]["calls"] == 2


def test_a_spent_budget_is_a_429_that_names_it_and_leaves_ones_own_key_and_the_cache(
    api, environment, budget, sim
):
    environment("tavily")
    _, spent = budget("site", 0.02, "day")
    assert api.search("cached")["results"]
    assert (successes(api), sim.count(), spent()) == (1, 2, 0.016)
    refused = api.post("/api/search", {"query": "bins"})
    assert (refused.status_code, refused.json()["code"]) == (429, "budget_exceeded")
    assert "daily budget of $0.02" in refused.json()["message"]
    assert 0 < int(refused["Retry-After"]) <= 86_400
    assert api.search("cached")["cached"]
    api.patch("/api/providers/brave", {"settings": {"apiKey": "sim-mine"}})
    assert [attempt["outcome"] for attempt in api.search()["attempts"]] == ["skipped", "ok"]
    assert spent() == 0.016


def test_each_user_has_their_own_share_and_one_user_can_have_less(api, teammate, environment, budget):
    environment("tavily")
    _, most_spent = budget("eachUser", 0.024)
    budget("user", 0.008, user="teammate")
    assert (successes(api), successes(Api.signed_in(teammate)), most_spent()) == (3, 1, 0.024)


def test_budgets_of_a_work_and_of_a_key_count_own_keys_too(api, user, work, budget):
    api.patch("/api/providers/brave", {"settings": {"apiKey": "sim-mine"}})
    keyed = Api.with_key(user)
    budget("work", 0.01, workId=str(work.pk))
    budget("key", 0.005, keyId=keyed.key_id)
    assert (successes(api, workId=str(work.pk)), successes(keyed), successes(api)) == (2, 1, 4)


def test_a_refusal_by_one_budget_takes_nothing_from_another(api, environment, budget):
    environment("tavily")
    _, spent = budget("site", 1)
    budget("user", 0, user="owner")
    assert (successes(api), spent()) == (0, 0)


def test_a_new_budget_counts_the_period_so_far_and_a_raised_limit_holds_at_once(
    api, admin_api, environment, budget
):
    environment("tavily")
    successes(api, 2)
    path, _ = budget("site", 0.024)
    assert successes(api) == 1
    admin_api.patch(path, {"limitUsd": 0.032, "period": "day"})
    assert successes(api) == 1


def test_a_budget_renews_with_its_period(api, environment, budget):
    environment("tavily")
    budget("site", 0.008, "day")
    assert successes(api) == 1
    yesterday = datetime.now(UTC).date() - timedelta(1)
    BudgetSpend.objects.update(period_start=yesterday)
    DailyUsage.objects.update(day=yesterday, identity="yesterday")
    assert successes(api) == 1


@pytest.mark.parametrize(("fault", "kept"), [("down", 0), ("rejected", 0), ("stall", 0.008), ("drop", 0.008)])
def test_only_a_call_that_was_never_answered_keeps_its_reservation(
    api, environment, budget, sim, fault, kept
):
    environment("tavily")
    _, spent = budget("site", 1)
    sim.behave("tavily", fault=fault)
    api.search(timeoutMs=1000)
    assert spent() == api.get("/api/usage").json()["total"]["costUsd"] == kept


def test_the_bound_is_reserved_and_the_vendors_figure_settled(api, environment, budget, sim):
    environment("valyu")
    _, spent = budget("site", 0.016)
    sim.set_results([{"url": "https://example.com/"}])
    assert (successes(api), spent()) == (1, 0.0015)


def test_a_search_that_gets_no_slot_gives_its_reservation_back(api, environment, budget):
    environment("tavily", PLUGIN_TAVILY_REQUESTS_PER_SECOND="0.01")
    _, spent = budget("site", 1)
    assert (successes(api), spent()) == (1, 0.008)


def test_extraction_and_connection_tests_are_budgeted_and_free_providers_are_not(
    api, environment, budget, sim
):
    environment("exa")
    budget("site", 0)
    assert api.post("/api/extract", {"urls": ["https://example.com/"]}).json()["code"] == "budget_exceeded"
    assert api.post("/api/providers/exa/test").json()["code"] == "budget_exceeded"
    assert sim.count() == 0
    environment("searxng")
    assert api.search()["providerId"] == "searxng"


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ({"scope": "user"}, "user is required for the scope user"),
        ({"scope": "site", "user": "admin"}, "user must be empty for the scope site"),
        ({"scope": "user", "user": "nobody"}, "user names nothing that exists"),
        ({"scope": "site", "limitUsd": -1}, "limitUsd must be a number from 0"),
    ],
)
def test_a_bad_budget_is_named(admin_api, body, says):
    assert (
        says
        in admin_api.post("/api/admin/budgets", {"period": "day", "limitUsd": 1} | body).json()["message"]
    )


def test_a_budget_added_under_way_counts_the_calls_in_flight_and_stops_the_rest(
    api, environment, budget, sim
):
    environment("tavily")
    sim.behave("tavily", delay=2)
    with ThreadPoolExecutor() as pool:
        body = {"queries": [f"query {n}" for n in range(20)]}
        pool.submit(at_once, 1, lambda: Api(api.token).post("/api/search/batch", body))
        wait_until(lambda: sim.count() == 10)
        sim.behave("tavily")
        _, spent = budget("site", 0.008)
        assert successes(api, 2) == 1
    assert (sim.count(), spent(), api.get("/api/usage").json()["total"]["costUsd"]) == (11, 0.088, 0.088)
