import pytest
from hypothesis import given
from hypothesis import strategies as st

from providers.country_names import COUNTRY_NAMES
from search.doors.compat.tavily import TavilySearchBody
from tests.search.doors.support import aged_rows, ages_in, days_ago, urls_in, warned_of
from tests.search.support import Api

SEARCH = "/compat/tavily/search"
EXTRACT = "/compat/tavily/extract"


@pytest.fixture
def search(caller):
    return lambda **fields: caller.post(SEARCH, {"query": "compost bins", **fields}).json()


def test_results_are_the_native_ones_under_tavilys_names(caller, search):
    native = caller.search(maxResults=3)["results"]
    reply = search(max_results=3)
    assert [(r["title"], r["url"], r["content"], r["score"]) for r in reply["results"]] == [
        (r["title"], r["url"], r["snippet"], r["score"]) for r in native
    ]
    assert (len(native), reply["query"], reply["answer"], reply["images"]) == (3, "compost bins", None, [])


def test_sdk_defaults_empty_values_and_unknown_fields_earn_no_warning(search):
    reply = search(
        search_depth="basic",
        topic="General",
        include_images=False,
        include_domains=[],
        country="",
        time_range=None,
        brand_new_option={"x": 1},
    )
    assert (len(reply["results"]), reply["warnings"]) == (10, [])


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("include_answer", "advanced"),
        ("include_images", True),
        ("topic", "news"),
        ("exact_match", True),
        ("search_depth", "advanced"),
        ("filter_by_language", True),
        ("max_age_hours", 0),
    ],
)
def test_what_cannot_be_given_is_named_in_a_warning(search, field, value):
    reply = search(**{field: value})
    assert reply["results"]
    assert warned_of(reply) == {field}


def test_the_gateways_own_warnings_name_the_clients_field(search):
    assert warned_of(search(country="germany")) == {"country"}


def test_country_names_and_safe_search_reach_the_provider(user, environment, sim):
    environment("brave")
    body = {"query": "compost", "country": " United  Kingdom", "language": "German", "safe_search": True}
    assert Api.with_key(user).post(SEARCH, body).status_code == 200
    sent = sim.calls("brave")[0].params
    assert (sent["country"], sent["search_lang"], sent["safesearch"]) == ("GB", "de", "strict")


def test_every_country_that_tavily_names_is_understood():
    for code, name in COUNTRY_NAMES.items():
        assert TavilySearchBody.translate({"query": "q", "country": name.title()}).body["region"] == code


def test_a_count_above_the_limit_is_lowered_with_a_warning(search):
    reply = search(max_results=400)
    assert (len(reply["results"]), warned_of(reply)) == (50, {"max_results"})


def test_dates_hold_on_the_results(user, environment, sim):
    environment("exa")
    sim.set_results(aged_rows(1, 4, 10, 20, 100, None))
    sim.behave("exa", ignore_filters=True)

    def search(**fields):
        return Api.with_key(user).post(SEARCH, {"query": "compost", **fields}).json()

    reply = search(start_date=f"{days_ago(20):%Y-%m-%d}", end_date=f"{days_ago(4):%Y-%m-%d}")
    assert (ages_in(reply), warned_of(reply)) == (["4", "10", "20", "None"], {"start_date", "end_date"})
    assert ages_in(search(days=3)) == ["1", "None"]


@given(st.integers(1, 800), st.sampled_from([None, "d", "week", "month", "year", "all"]))
def test_the_provider_is_asked_for_the_shortest_range_that_loses_nothing(days, time_range):
    lengths = {"d": 1, "day": 1, "week": 7, "month": 31, "year": 365, "all": 10_000, None: 10_000}
    body = TavilySearchBody.translate({"query": "q", "days": days, "time_range": time_range}).body
    wanted = min(days, lengths[time_range])
    assert lengths[body.get("timeRange")] == min(length for length in lengths.values() if length >= wanted)


def test_domain_filters_may_carry_a_path(search, sim):
    urls = ["https://a.org/docs/1", "https://www.a.org/Docs", "https://a.org/docsify", "https://b.org/docs/1"]
    sim.set_results({"url": url} for url in urls)
    assert urls_in(search(include_domains=["https://a.org/docs/"])) == urls[:2]
    assert urls_in(search(exclude_domains=["a.org/docs", "b.org"])) == [urls[2]]
    assert urls_in(search(include_domains=["a.org/docsify", "B.org"])) == urls[2:]


def test_preferred_domains_do_not_restrict(search):
    reply = search(include_domains=["gov.uk"], include_domains_mode="prefer")
    assert (urls_in(reply), warned_of(reply)) == (urls_in(search()), {"include_domains_mode"})
    assert all("gov.uk/" in url for url in urls_in(search(include_domains=["gov.uk"])))


@pytest.mark.parametrize("wanted", [True, "markdown", "text"])
def test_raw_content_is_the_extracted_page(search, sim, wanted):
    sim.set_results([{"url": "https://example.com/a"}])
    sim.set_page("https://example.com/a", "The whole page.")
    assert "The whole page." in search(include_raw_content=wanted)["results"][0]["raw_content"]
    assert search()["results"][0]["raw_content"] is None


def test_extraction_repeats_each_url_as_requested_and_a_bad_one_fails_alone(caller):
    reply = caller.post(EXTRACT, {"urls": [" https://Example.com/a ", "not a url"], "timeout": 30}).json()
    assert urls_in(reply) == [" https://Example.com/a "]
    assert reply["results"][0]["raw_content"]
    assert reply["failed_results"] == [{"url": "not a url", "error": "This is not an absolute http(s) URL."}]


def test_a_page_that_was_cut_is_named_in_a_warning(caller, sim):
    sim.set_page("https://example.com/long", "word " * 20_000)
    reply = caller.post(EXTRACT, {"urls": "https://example.com/long"}).json()
    assert "cut at 50,000" in reply["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"query": "q", "max_results": "5"}, "max_results must be a whole number"),
        ({"query": "q", "country": "atlantis"}, "country must be a country's English name"),
        ({"query": "q", "start_date": "soon"}, "start_date must be a date"),
        (
            {"query": "q", "end_date": "2026-03-01", "start_date": "2026-03-02"},
            "start_date must not be after end_date.",
        ),
        ({"query": "q", "exclude_domains": ["a b"]}, "exclude_domains entry 1 must be a host"),
        ({"query": " "}, "query must not be blank"),
        (b"{", "body is not valid JSON"),
        pytest.param(b" " * 2**21, "over the limit of 1 MB", id="too large"),
    ],
)
def test_bad_input_is_a_400_in_tavilys_shape_that_names_the_field(caller, sim, body, message):
    response = caller.post(SEARCH, body)
    assert (response.status_code, sim.count()) == (400, 0)
    assert message in response.json()["detail"]["error"]


def test_a_providers_failure_is_an_error_and_not_an_empty_list(search, sim):
    sim.behave("linkup", fault="down")
    assert search()["detail"]["code"] == "provider_error"


def test_a_key_bound_to_a_work_obeys_its_rules_and_is_charged_to_it(api, user, work, environment):
    environment("linkup")
    api.patch(f"/api/works/{work.pk}", {"allowedDomains": ["example.net"]})
    reply = Api.with_key(user, work).post("/compat/tavily//search/", {"query": "q", "max_results": 2}).json()
    assert ["example.net/" in url for url in urls_in(reply)] == [True, True]
    assert api.get("/api/usage", workId=work.pk).json()["total"]["calls"] >= 1


@pytest.mark.parametrize("entry", ["example.com/wiki/Köln", "example.com/wiki/k%c3%b6ln/*"])
def test_a_path_is_excluded_however_it_is_encoded_and_blank_entries_are_skipped(caller, sim, entry):
    paths = ("wiki/K%C3%B6ln", "wiki/Köln/Dom", "wiki/Bonn")
    sim.set_results([{"url": f"https://example.com/{path}"} for path in paths])
    body = {"query": "a", "include_domains": [""], "exclude_domains": [" ", entry]}
    assert urls_in(caller.post("/compat/tavily/search", body).json()) == ["https://example.com/wiki/Bonn"]


@pytest.mark.parametrize("entry", ["example.com/*/docs", "example.com/?page=1"])
def test_a_path_that_cannot_be_held_is_refused(caller, entry):
    reply = caller.post("/compat/tavily/search", {"query": "a", "exclude_domains": [entry]})
    assert "a plain path" in reply.json()["detail"]["error"]


@pytest.mark.parametrize(
    ("field", "name", "native"),
    [
        ("country", "USA", {"region": "US"}),
        ("country", "United States of America", {"region": "US"}),
        ("country", "Czechia", {"region": "CZ"}),
        ("country", "Türkiye", {"region": "TR"}),
        ("language", "Greek", {"language": "el"}),
        ("language", "swahili", {"language": "sw"}),
    ],
)
def test_countries_and_languages_go_by_their_usual_names(field, name, native):
    assert TavilySearchBody.translate({"query": "a", field: name}).body == {"query": "a", **native}
