import pytest

from providers import Outcome, SearchOptions
from providers.vendors.firecrawl import Firecrawl

from ..suite import ExtractorSuite


class TestFirecrawl(ExtractorSuite):
    provider_class = Firecrawl
    search_path = "/v2/search"
    rows_at = ("data", "web")
    fields = ("url", "title", "description")
    errors = (
        ("error-401.json", 401, Outcome.BAD_KEY),
        ("error-400.json", 400, Outcome.REJECTED),
        ("error-402.json", 402, Outcome.OUT_OF_CREDIT),
        ("error-408.json", 408, Outcome.TIMEOUT),
        ("error-408.json", 200, Outcome.UNAVAILABLE),
        ("error-429.json", 429, Outcome.RATE_LIMITED),
    )

    def test_exclusions_go_in_the_query_beside_the_native_list(self):
        sent = self.sent(include_domains=("a.org",), exclude_domains=("b.a.org",))
        assert sent == {"query": "tides -site:b.a.org", "limit": 10, "includeDomains": ["a.org"]}

    def test_the_native_list_counts_towards_the_query_s_length(self):
        query = self.sent("x" * 600, include_domains=("a.org", "b.org"))["query"]
        assert len(f"{query} (site:a.org OR site:b.org)") == 500

    def test_credits_are_scaled_by_the_price_setting(self):
        provider = self.provider(costPerSearch=0.01)
        assert provider.search(SearchOptions("tides")).cost_usd == 0.01
        assert provider.search_cost(21) == pytest.approx(0.03)

    def test_the_wait_is_read_from_the_message(self):
        assert self.failure({"error": "Rate limit exceeded, please retry after 23s."}, 429).retry_after == 23

    def test_a_site_s_404_fails_the_page_and_is_billed(self):
        extracted = self.extracted("extract-target-404.json")
        assert "404" in extracted.failures[self.page_url]
        assert extracted.cost_usd == pytest.approx(0.00083)

    @pytest.mark.parametrize("status", [200, 408, 500])
    def test_a_scrape_error_is_the_page_s_failure_and_no_outage(self, status):
        extracted = self.extracted("extract-error-200.json", status)
        assert (extracted.failures, extracted.cost_usd) == (
            {self.page_url: "The host name has no address."},
            0,
        )

    def test_a_pdf_is_capped_and_billed_by_the_page(self):
        self.vendor.reply({"success": True, "data": {"markdown": "Text", "metadata": {"numPages": 50}}})
        extracted = self.extract()
        assert self.vendor.sent["parsers"] == [{"type": "pdf", "maxPages": 50}]
        assert extracted.cost_usd == pytest.approx(50 * 0.00083)
        assert extracted.cost_usd <= self.provider().extract_cost(1)
        assert extracted.pages[self.page_url].truncated
