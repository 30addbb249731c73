import pytest

from providers import Outcome
from providers.vendors.valyu import Valyu

from ..mock import SECRET
from ..suite import BatchExtractorSuite


class TestValyu(BatchExtractorSuite):
    provider_class = Valyu
    search_path = "/v1/search"
    key_header = ("x-api-key", SECRET)
    content_field = "content"
    errors = (
        ("error-401.json", 401, Outcome.BAD_KEY),
        ("error-401.json", 403, Outcome.BAD_KEY),
        ("error-402.json", 402, Outcome.OUT_OF_CREDIT),
        ("error-429.json", 429, Outcome.RATE_LIMITED),
    )

    def test_searches_the_web_unless_told_otherwise(self):
        assert self.sent()["search_type"] == "web"

    def test_datasets_reserve_the_dearest_price(self):
        assert self.provider().search_cost(50) == pytest.approx(0.03)
        assert self.provider(searchType="all").search_cost(10) == pytest.approx(0.5)

    def test_a_206_with_a_remark_is_a_success_at_its_stated_cost(self):
        self.vendor.reply(self.sample("partial-206.json"), 206)
        found = self.search()
        assert (len(found.hits), found.cost_usd) == (1, 0.0015)

    def test_a_table_is_no_snippet(self):
        self.vendor.reply(self.sample("ok-structured.json"))
        assert self.search().hits[0].snippet == ""

    def test_a_200_without_success_is_a_failure(self):
        assert self.failure({"success": False, "error": "Oops", "results": []}).outcome is Outcome.UNAVAILABLE

    def test_a_dataset_outside_the_plan_is_not_held_against_the_key(self):
        body = {"error": "This key lacks the dataset.", "errors": [{"code": "tier_insufficient"}]}
        assert self.failure(body, 403).outcome is Outcome.REJECTED
        error = self.failure(
            {"error": "Not for this key."}, 403, call=lambda: self.search(settings={"searchType": "all"})
        )
        assert error.outcome is Outcome.REJECTED

    def test_a_429_gives_the_pace_and_the_wait(self):
        error = self.failure(self.sample("error-429.json"), 429, {"Retry-After": "60"})
        assert (error.requests_per_second, error.retry_after) == (5, 3)

    def test_a_list_with_an_entry_that_it_refuses_is_not_sent_in_part(self):
        assert "included_sources" not in self.sent(include_domains=("a.org", "gov"))
