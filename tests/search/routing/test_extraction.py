import pytest

from providers.registry import registry

EXTRACTORS = [id for id, provider in registry().items() if provider.urls_per_extraction]
URLS = ["https://example.com/one", "https://example.com/missing", "https://Example.org/three#part"]


def extract(api, urls=URLS, **options):
    return api.post("/api/extract", {"urls": urls, **options}).json()


@pytest.mark.parametrize("provider", EXTRACTORS)
def test_pages_keep_their_own_content_and_one_failure_spares_the_rest(api, environment, sim, provider):
    environment(provider)
    sim.set_page(URLS[0], "First page")
    sim.set_page(URLS[2], "Third page, which is longer")
    reply = extract(api, maxCharacters=10)
    assert [
        (page["url"], page["content"], page["truncated"], page["provider"]) for page in reply["results"]
    ] == [
        (URLS[0], "First page", False, provider),
        (URLS[2], "Third page", True, provider),
    ]
    assert [page["url"] for page in reply["failed"]] == [URLS[1]]


def test_content_comes_from_the_first_provider_that_extracts(api, environment, sim):
    environment("brave", "jina")
    sim.set_results([{"url": url} for url in URLS[:2]])
    reply = api.search(includeContent=True)
    assert reply["providerId"] == "brave"
    assert URLS[0] in reply["results"][0]["content"]
    assert reply["results"][1]["content"] is None
    assert [warning["code"] for warning in reply["warnings"]] == ["content_missing"]
    assert reply["costUsd"] > 0.005


def test_with_no_extractor_a_search_warns_and_an_extraction_says_why(api, environment):
    environment("brave")
    assert api.search(includeContent=True)["warnings"][0]["option"] == "includeContent"
    assert "can extract" in extract(api)["message"]


def test_domain_rules_hold_for_extraction(api, admin_api, environment, sim):
    environment("tavily")
    admin_api.patch("/api/admin/policy", {"blockedDomains": ["example.org"]})
    reply = extract(api, [URLS[0], URLS[2], "https://example.com@news.example.org./"])
    assert [page["message"] for page in reply["failed"]] == ["The domain rules do not permit this host."] * 2
    assert [call.params["urls"] for call in sim.calls()] == [[URLS[0]]]


@pytest.mark.parametrize("url", ["file:///etc/passwd", "example.com", "https://", "https://a.com\\@b.com/"])
def test_what_is_no_web_address_is_named(api, environment, url):
    environment("tavily")
    assert url in extract(api, [URLS[0], url])["message"]


def test_extraction_fails_over_and_a_total_failure_is_an_error(api, environment, sim):
    environment("tavily", "exa")
    sim.behave("tavily", fault="down")
    assert {page["provider"] for page in extract(api)["results"]} == {"exa"}
    assert extract(api, provider="tavily")["code"] == "provider_error"


def test_broken_pages_rest_nothing(api, environment, sim):
    environment("linkup")
    sim.behave("linkup", fault="down", times=5)
    extract(api, [f"https://example.com/{n}" for n in range(5)])
    assert api.search()["results"]


def test_pages_are_fetched_side_by_side(api, environment, sim):
    environment("firecrawl")
    sim.behave("firecrawl", delay=0.3)
    extract(api, [f"https://example.com/{n}" for n in range(5)])
    assert len({call.connection for call in sim.calls()}) == 5


@pytest.mark.parametrize("provider", EXTRACTORS)
def test_a_space_in_one_address_costs_nothing(api, environment, provider):
    environment(provider)
    urls = [URLS[0], "https://example.com/a b"]
    assert [page["url"] for page in extract(api, urls)["results"]] == urls


def test_pages_take_turns_where_the_budget_cannot_hold_all_their_bounds(api, admin_api, environment, sim):
    environment("firecrawl")
    sim.behave("firecrawl", delay=0.1)
    admin_api.post("/api/admin/budgets", {"scope": "site", "period": "day", "limitUsd": 0.1})
    assert len(extract(api, [f"https://example.com/{n}" for n in range(8)])["results"]) == 8
