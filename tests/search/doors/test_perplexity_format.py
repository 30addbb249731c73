import pytest

from tests.search.doors.support import aged_rows, ages_in, days_ago, urls_in, warned_of
from tests.search.support import Api

SEARCH = "/compat/perplexity/search"


@pytest.fixture
def search(caller):
    return lambda query="compost bins", **fields: caller.post(SEARCH, {"query": query, **fields}).json()


def test_a_reply_suits_both_perplexitys_sdk_and_litellm(caller):
    response = caller.post(SEARCH, {"query": "compost bins", "max_results": 2, "search_tool_name": "any"})
    reply, native = response.json(), caller.search(maxResults=2, cache=False)
    assert (reply["object"], reply["id"], reply["warnings"]) == ("search", response["X-Request-ID"], [])
    assert urls_in(reply) == urls_in(native)
    assert float(response["X-LiteLLM-Response-Cost"]) == native["costUsd"] > 0


def test_a_leading_minus_excludes_a_domain(search, sim):
    urls = ["https://a.org/", "https://blog.a.org/", "https://b.org/"]
    sim.set_results({"url": url} for url in urls)
    assert urls_in(search(search_domain_filter=["-a.org"])) == urls[2:]
    assert urls_in(search(search_domain_filter=["a.org", "-blog.a.org"])) == urls[:1]


def test_a_list_of_queries_is_merged_without_duplicates(search):
    apart = urls_in(search("compost", max_results=3)) + urls_in(search("mulch", max_results=3))
    assert sorted(urls_in(search(["compost", "mulch", "compost"], max_results=3))) == sorted(set(apart))


def test_one_failed_query_of_several_is_a_warning_and_all_is_an_error(search, sim):
    sim.behave("linkup", fault="rejected", times=1)
    reply = search(["compost", "mulch"], max_results=3)
    assert (len(reply["results"]), warned_of(reply)) == (3, {"query"})
    sim.behave("linkup", fault="rejected")
    assert search(["hay", "straw"])["error"]["type"] == "provider_error"


@pytest.mark.parametrize("query", ["compost", ["compost", "mulch"]])
def test_the_sdk_is_told_not_to_retry_a_spent_budget(caller, spent_budget, query):
    response = caller.post(SEARCH, {"query": query})
    assert (response.status_code, response["X-Should-Retry"]) == (429, "false")
    assert "daily budget" in response.json()["error"]["message"]


def test_the_sdk_may_retry_our_rate_limit(caller, settings):
    settings.SEARCHES_PER_MINUTE = 1
    response = caller.post(SEARCH, {"query": ["compost", "mulch"]})
    assert (response.status_code, "Retry-After" in response, "X-Should-Retry" in response) == (
        429,
        True,
        False,
    )


def test_an_hour_and_date_filters_hold_on_the_results(user, environment, sim):
    environment("exa")
    sim.set_results(aged_rows(0.01, 0.2, 5, 50))

    def search(**fields):
        return Api.with_key(user).post(SEARCH, {"query": "compost", **fields}).json()

    reply = search(search_recency_filter="hour")
    assert (ages_in(reply), warned_of(reply)) == (["0.01"], {"search_recency_filter"})
    after, before = f"{days_ago(6):%m/%d/%Y}", f"{days_ago(3):%m/%d/%Y}"
    reply = search(search_after_date_filter=after, search_before_date_filter=before)
    assert (ages_in(reply), reply["results"][0]["date"]) == (["5"], f"{days_ago(5):%Y-%m-%d}")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("search_language_filter", ["de", "fr"]),
        ("search_mode", "academic"),
        ("search_type", "people"),
        ("last_updated_after_filter", "01/01/2026"),
    ],
)
def test_what_cannot_be_honoured_is_named_in_a_warning(search, field, value):
    assert warned_of(search(**{field: value})) == {field}


def test_token_limits_shorten_snippets(search):
    assert {len(r["snippet"]) <= 40 for r in search(max_tokens_per_page=10)["results"]} == {True}
    assert 200 < sum(len(r["snippet"]) for r in search(max_tokens=100)["results"]) <= 400


def test_an_error_names_the_clients_field(search):
    assert search(max_results=0)["error"] == {
        "message": "max_results must be a whole number, 1 or more.",
        "type": "invalid_request",
        "param": "max_results",
        "code": "400",
    }
    assert search(["compost", ""])["error"]["message"] == "query entry 2 must not be blank."


def test_a_range_may_be_one_day_but_may_not_end_before_it_starts(search, sim):
    error = search(search_after_date_filter="01/02/2026", search_before_date_filter="12/31/2025")["error"]
    assert error["message"] == "search_after_date_filter must not be after search_before_date_filter."
    assert (error["code"], error["param"], sim.count()) == ("400", "search_after_date_filter", 0)
    assert "results" in search(search_after_date_filter="01/02/2026", search_before_date_filter="2026-01-02")
