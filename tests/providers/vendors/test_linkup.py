import pytest

from providers import Outcome
from providers.vendors.linkup import Linkup

from ..suite import ExtractorSuite


class TestLinkup(ExtractorSuite):
    provider_class = Linkup
    search_path = "/v1/search"
    fields = ("url", "name", "content")
    errors = (
        ("error-401.json", 401, Outcome.BAD_KEY),
        ("error-401.json", 402, Outcome.BAD_KEY),
        ("error-400.json", 400, Outcome.REJECTED),
        ("error-403.json", 403, Outcome.BAD_KEY),
        ("error-429-credits.json", 429, Outcome.OUT_OF_CREDIT),
        ("error-429.json", 429, Outcome.RATE_LIMITED),
        ("error-504.json", 504, Outcome.TIMEOUT),
    )

    def test_no_results_sent_as_a_400_is_a_free_success(self):
        self.vendor.reply(self.sample("error-400-no-result.json"), 400)
        found = self.search()
        assert (found.hits, found.cost_usd) == ([], 0)

    def test_image_rows_are_skipped_without_a_warning(self):
        found = self.search()
        assert (len(found.hits), found.notices) == (2, [])

    def test_deep_is_dearer_and_slower(self):
        deep = self.provider(depth="deep")
        assert (deep.search_cost(10), deep.settings["timeoutSeconds"]) == (pytest.approx(0.05), 45)

    def test_a_timeout_that_was_set_wins_over_the_tier_s(self):
        assert self.provider(depth="deep", timeoutSeconds=5).settings["timeoutSeconds"] == 5

    def test_a_page_that_it_cannot_fetch_fails_alone_and_free(self):
        extracted = self.extracted("extract-error-400.json", 400)
        assert (extracted.failures, extracted.cost_usd) == ({self.page_url: "No such page."}, 0)
