"""An option means the same on every provider."""

from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from providers.registry import registry
from tests.search.test_domains import under

ENGINES = ["bing", "yahoo", "baidu", "duckduckgo", "yandex"]
SETUPS = [(id, {}) for id in registry()] + [("serpapi", {"PLUGIN_SERPAPI_ENGINE": e}) for e in ENGINES]
HOSTS = ["example.com", "news.example.com", "example.org", "gov.uk", "www.gov.uk", "notgov.uk", "mit.edu"]
domain_lists = st.lists(st.sampled_from([*HOSTS[:4], "notgov.uk", "edu", "uk"]), max_size=3, unique=True)


@pytest.fixture(params=SETUPS, ids=lambda setup: "-".join([setup[0], *setup[1].values()]))
def provider(request, environment, settings):
    id, variables = request.param
    settings.SEARCHES_PER_MINUTE = 100_000
    environment(id, **variables)
    return id


def rows(count):
    return [{"url": f"https://{HOSTS[n * n % 11 % len(HOSTS)]}/page-{n}"} for n in range(count)]


def urls(results):
    return [result["url"] for result in results]


def warned(reply, option):
    return any(warning["option"] == option for warning in reply["warnings"])


def walk(api, **options):
    """Every page's reply, by following nextPage."""
    replies = [api.search(cache=False, **options)]
    while replies[-1]["nextPage"]:
        replies.append(api.search(cache=False, page=replies[-1]["nextPage"], **options))
    return replies


@settings(max_examples=15)
@given(domain_lists, domain_lists, domain_lists, domain_lists, st.booleans())
def test_no_result_breaks_a_filter_or_rule(
    api, admin_api, work, sim, provider, include, exclude, allowed, blocked, obeys
):
    sim.set_results(rows(60))
    sim.behave(provider, ignore_filters=not obeys)
    admin_api.patch("/api/admin/policy", {"blockedDomains": blocked})
    api.patch(f"/api/works/{work.pk}", {"allowedDomains": allowed})
    reply = api.search(workId=str(work.pk), includeDomains=include, excludeDomains=exclude, cache=False)

    def is_permitted(url):
        host = urlsplit(url).hostname
        return all(under(host, some) for some in (include, allowed) if some) and not under(
            host, exclude + blocked
        )

    wanted = list(filter(is_permitted, urls(rows(60))))[:10]
    found = urls(reply["results"])
    assert found == wanted[: len(found)]
    assert found == wanted or "limit_reached" in [warning["code"] for warning in reply["warnings"]]
    # Whatever the vendor's limits, its first page is always read.
    assert len(found) >= len(list(filter(is_permitted, urls(rows(10)))))


@settings(max_examples=12)
@given(st.integers(0, 130), st.integers(7, 50) | st.sampled_from([10, 20, 40]), domain_lists, st.booleans())
def test_walking_the_pages_gives_each_result_once_and_in_order(
    api, sim, provider, total, size, exclude, obeys
):
    sim.set_results(rows(total))
    sim.behave(provider, ignore_filters=not obeys)
    replies = walk(api, maxResults=size, excludeDomains=exclude)
    results = [result for reply in replies for result in reply["results"]]
    wanted = [url for url in urls(rows(total)) if not under(urlsplit(url).hostname, exclude)]
    assert urls(results) == wanted[: len(results)]
    assert [result["position"] for result in results] == list(range(1, len(results) + 1))
    assert len([url for url in wanted if url in urls(rows(20))]) <= len(results) <= 100
    assert len(results) == len(wanted) or "limit_reached" in [w["code"] for w in replies[-1]["warnings"]]
    assert all(len(reply["results"]) == size and reply["hasMore"] for reply in replies[:-1])
    assert not replies[-1]["hasMore"]
    for reply in replies:
        scores = [result["score"] for result in reply["results"]]
        assert scores == sorted(scores, reverse=True)
        assert all(0 <= score <= 1 for score in scores)


def test_an_ordinary_search_is_one_call_at_the_ordinary_price(api, sim, provider):
    reply = api.search()
    assert (len(reply["results"]), reply["hasMore"], reply["warnings"]) == (10, True, [])
    assert sim.count(provider, "search") == 1
    assert reply["costUsd"] == pytest.approx(registry()[provider].list_price)


def test_no_hits_is_a_success(api, sim, provider):
    sim.set_results([])
    reply = api.search()
    assert (reply["status"], reply["results"], reply["hasMore"]) == ("success", [], False)


def test_file_type_and_time_range_hold(api, provider):
    documents = api.search(fileType="pdf", maxResults=2)["results"]
    assert documents
    assert all(result["url"].endswith(".pdf") for result in documents)
    dates = [result["publishedDate"] for result in api.search(timeRange="month", maxResults=5)["results"]]
    assert dates
    oldest = datetime.now(UTC) - timedelta(days=33)
    assert all(datetime.fromisoformat(date) > oldest for date in dates if date)


@pytest.mark.parametrize(
    ("option", "values"),
    [("language", ["en", "ru"]), ("region", ["DE", "US"]), ("safeSearch", ["off", "moderate"])],
)
def test_an_option_changes_the_call_or_is_named_in_a_warning(api, sim, provider, option, values):
    replies = [api.search(**{option: value}) for value in values]
    one, other = sim.calls(provider, "search")
    assert one.params != other.params or all(warned(reply, option) for reply in replies)


def test_two_hundred_exclusions_all_hold(api, sim, provider):
    sim.set_results([{"url": "https://spam199.example/"}, {"url": "https://example.com/"}])
    reply = api.search(excludeDomains=[f"spam{n}.example" for n in range(200)])
    assert urls(reply["results"]) == ["https://example.com/"]


def test_a_pasted_address_is_the_same_as_its_host(api, provider):
    pasted = api.search(includeDomains=["https://Papers.Example.org/"], cache=False)["results"]
    assert {result["source"] for result in pasted} == {"papers.example.org"}


def test_page_two_on_brave_is_offset_one(api, environment, sim):
    environment("brave")
    assert api.search(page=2)["results"][0]["position"] == 11
    [call] = sim.calls("brave")
    assert (call.params["offset"], call.params["count"]) == ("1", "10")


def test_a_flat_priced_vendor_is_asked_for_one_more_row_so_that_has_more_is_exact(api, environment, sim):
    environment("tavily")
    sim.set_results(rows(10))
    assert api.search()["hasMore"] is False


def test_filtering_earns_at_most_two_further_calls(api, environment, sim):
    environment("serpapi")
    sim.behave("serpapi", ignore_filters=True)
    reply = api.search(site="nowhere.example")
    assert (reply["results"], reply["hasMore"], sim.count("serpapi")) == ([], False, 3)
    assert reply["warnings"][0]["code"] == "limit_reached"


def test_lists_with_nothing_in_common_give_nothing_and_call_nobody(api, admin_api, environment, sim):
    environment("tavily")
    admin_api.patch("/api/admin/policy", {"allowedDomains": ["gov.uk"]})
    for options in ({"includeDomains": ["example.com"]}, {"includeDomains": ["uk"], "site": "notgov.uk"}):
        reply = api.search(**options)
        assert (reply["results"], reply["warnings"][0]["code"]) == ([], "no_permitted_domain")
    assert sim.count() == 0


def test_the_same_page_under_two_spellings_appears_once(api, environment, sim):
    environment("tavily")
    spellings = ["https://example.com/a", "http://www.example.com/a/#top", "https://example.com/a?page=2"]
    sim.set_results([{"url": url} for url in spellings])
    assert urls(api.search()["results"]) == [spellings[0], spellings[2]]


def test_side_blocks_obey_the_domain_rules_too(api, environment):
    environment("serpapi")
    blocks = api.search()["metadata"]
    assert set(blocks) == {"knowledgeGraph", "localResults", "shoppingResults"}
    host = urlsplit(blocks["knowledgeGraph"]["website"]).hostname
    assert host not in str(api.search(excludeDomains=[host])["metadata"])


def test_strict_safe_search_skips_a_provider_that_cannot_keep_it(api, environment, sim):
    environment("perplexity", "searxng")
    refused = api.search(safeSearch="strict")
    assert (refused["code"], "safeSearch strict" in refused["message"]) == ("no_provider", True)
    environment("firecrawl")
    attempts = api.search(safeSearch="strict")["attempts"]
    assert [(attempt["provider"], attempt["outcome"]) for attempt in attempts] == [
        ("perplexity", "skipped"),
        ("firecrawl", "ok"),
    ]
    assert sim.count() == 1


def test_small_pages_go_on_past_the_vendors_last_page_number(api, environment, sim):
    environment("brave", PLUGIN_BRAVE_MAX_RESULTS="5")
    sim.set_results(rows(62))
    assert urls(result for reply in walk(api) for result in reply["results"]) == urls(rows(62))
