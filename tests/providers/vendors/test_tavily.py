from datetime import UTC, datetime

from providers import Outcome, RateLimit, SearchOptions
from providers.vendors.tavily import Tavily

from ..suite import BatchExtractorSuite


class TestTavily(BatchExtractorSuite):
    provider_class = Tavily
    page_url = "https://www.example.com/compost/bins"
    content_field = "raw_content"
    errors = (
        ("error-401.json", 401, Outcome.BAD_KEY),
        ("error-400.json", 400, Outcome.REJECTED),
        ("error-422.json", 422, Outcome.REJECTED),
        ("error-429.json", 429, Outcome.RATE_LIMITED),
        ("error-432.json", 432, Outcome.OUT_OF_CREDIT),
        ("error-433.json", 433, Outcome.OUT_OF_CREDIT),
    )

    def test_reads_score_date_and_markdown(self):
        first, second, _ = self.search().hits
        assert (first.score, first.published) == (0.91, datetime(2026, 12, 15, 9, 30, tzinfo=UTC))
        assert second.snippet == "Worm bins They fit under a sink & do not smell."

    def test_a_country_is_sent_by_name(self):
        assert self.sent(region="DE")["country"] == "germany"

    def test_gets_as_many_exclusions_as_it_takes(self):
        domains = tuple(f"site{n}.example" for n in range(200))
        assert self.sent(exclude_domains=domains)["exclude_domains"] == list(domains[:150])

    def test_a_suffix_is_a_wildcard(self):
        assert self.sent(include_domains=("gov", "gov.uk"))["include_domains"] == ["*.gov", "gov.uk"]

    def test_a_query_of_only_site_terms_gains_a_word(self):
        assert self.sent("site:example.com")["query"] == "example.com site:example.com"

    def test_advanced_is_dearer_and_slower(self):
        advanced = self.provider(searchDepth="advanced", costPerSearch=0.01)
        assert (advanced.search_cost(10), advanced.settings["timeoutSeconds"]) == (0.02, 20)

    def test_the_keyless_trial_is_free_and_has_no_account_to_check(self):
        trial = self.provider(apiKey=None, keyless=True)
        assert trial.search(SearchOptions("tides")).cost_usd == trial.search_cost(10) == 0
        assert self.vendor.last.headers["X-Tavily-Access-Mode"] == "keyless"
        assert "Authorization" not in self.vendor.last.headers
        assert trial.is_available()
        assert not trial.has_free_check

    def test_a_failed_page_has_the_vendor_s_reason(self):
        self.vendor.reply(self.sample("extract-ok.json"))
        assert (
            "could not be fetched"
            in self.extract("https://example.org/gone").failures["https://example.org/gone"]
        )

    def test_reports_what_is_left_of_the_plan(self):
        self.vendor.reply(self.sample("usage-ok.json"))
        assert self.provider().rate_limit_info() == RateLimit(850, 1000, period="month")
