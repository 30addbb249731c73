"""The clients against the simulator, which was written separately and refuses what a vendor would."""

import pytest
from hypothesis import given
from msgspec.structs import replace

from providers import Outcome, Paging, ProviderError, SearchOptions
from providers.registry import BUILT_IN
from tests.simulator import Simulator

from .strategies import OPTIONS, seeded, variants

VARIANTS = variants()
WITH_CLOSED_LISTS = ("tavily", "brave", "serpapi", "valyu", "jina")
KEYED = [provider for provider in BUILT_IN if provider.id != "searxng"]


@pytest.fixture(scope="module")
def running():
    with Simulator.start() as simulator:
        yield simulator


@pytest.fixture
def sim(running):
    running.reset()
    return running


@pytest.fixture(params=VARIANTS)
def provider(request, sim):
    provider_class, settings = VARIANTS[request.param]
    return provider_class(sim.settings(provider_class.id) | settings)


@seeded(40)
@given(options=OPTIONS)
def test_a_valid_search_is_never_refused_and_costs_no_more_than_was_reserved(provider, options):
    if provider.features.paging is Paging.NONE:
        options = replace(options, page=1)
    found = provider.search(options)
    assert (found.cost_usd or 0) <= provider.search_cost(options.count) + 1e-9


def test_pages_run_on_without_a_gap(sim, provider):
    features = provider.features
    count = features.page_size if features.paging is Paging.FIXED else 7
    pages = [1] if features.paging is Paging.NONE else [1, 2, 3]
    urls = [hit.url for page in pages for hit in provider.search(SearchOptions("tides", count, page)).hits]
    if features.paging is Paging.IRREGULAR:
        urls = list(dict.fromkeys(urls))
    assert len(urls) >= count * len(pages)
    assert urls == [row["url"] for row in sim.results("tides")][: len(urls)]


@pytest.mark.parametrize("provider_class", BUILT_IN)
def test_the_vendor_understands_the_domain_lists(sim, provider_class):
    provider = provider_class(sim.settings(provider_class.id))
    included = provider.search(SearchOptions("tides", include_domains=("gov.uk", "example.org"))).hits
    assert {hit.host for hit in included} == {
        "gov.uk",
        "www.gov.uk",
        "papers.example.org",
        "blog.example.org",
    }
    rest = provider.search(SearchOptions("tides", exclude_domains=("example.com", "example.org"))).hits
    assert rest
    assert not [hit for hit in rest if f".{hit.host}".endswith((".example.com", ".example.org"))]


@pytest.mark.parametrize("provider_class", BUILT_IN)
def test_no_results_is_a_success(sim, provider_class):
    sim.set_results([])
    assert provider_class(sim.settings(provider_class.id)).search(SearchOptions("tides")).hits == []


@pytest.mark.parametrize("provider_class", KEYED)
@pytest.mark.parametrize("fault", ["bad_key", "out_of_credit", "rate_limited", "rejected", "down", "garbage"])
def test_each_fault_has_its_outcome(sim, provider_class, fault):
    provider = provider_class(sim.settings(provider_class.id))
    provider.search(SearchOptions("tides"))
    sim.behave(provider.id, fault=fault)
    with pytest.raises(ProviderError) as raised:
        provider.search(SearchOptions("tides"))
    assert raised.value.outcome == {"down": "unavailable", "garbage": "bad_reply"}.get(fault, fault)


@pytest.mark.parametrize("provider_class", [p for p in BUILT_IN if p.urls_per_extraction])
def test_each_page_is_extracted_or_fails_alone(sim, provider_class):
    provider = provider_class(sim.settings(provider_class.id))
    urls = ["https://example.com/a?b=c&d", "https://example.com/missing", "https://example.org/z"]
    pages, failures, size = {}, {}, provider.urls_per_extraction
    for batch in (urls[start : start + size] for start in range(0, len(urls), size)):
        extracted = provider.extract(batch)
        assert (extracted.cost_usd or 0) <= provider.extract_cost(len(batch)) + 1e-9
        pages |= extracted.pages
        failures |= extracted.failures
    assert [url for url, page in pages.items() if f"Fetched from {url}" in page.content] == urls[::2]
    assert list(failures) == [urls[1]]


@pytest.mark.parametrize("provider_class", [p for p in BUILT_IN if p.has_free_check])
def test_the_free_check_tells_a_good_key_from_a_bad_one_without_searching(sim, provider_class):
    provider = provider_class(sim.settings(provider_class.id))
    provider.rate_limit_info()
    sim.behave(provider.id, fault="bad_key")
    with pytest.raises(ProviderError) as raised:
        provider.rate_limit_info()
    assert raised.value.outcome is (Outcome.BAD_KEY if provider_class in KEYED else Outcome.UNAVAILABLE)
    assert {call.kind for call in sim.calls()} == {"account"}


@pytest.mark.parametrize("name", [name for name in VARIANTS if name.startswith(WITH_CLOSED_LISTS)])
def test_every_listed_language_and_country_is_accepted(sim, name):
    provider_class, settings = VARIANTS[name]
    provider = provider_class(sim.settings(provider_class.id) | settings)
    for language in provider.supported_languages() or []:
        assert not provider.search(SearchOptions("tides", 1, language=language)).notices
    for region in provider.supported_regions() or []:
        assert not provider.search(SearchOptions("tides", 1, region=region)).notices
