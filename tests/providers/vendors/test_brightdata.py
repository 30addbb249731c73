import pytest

from providers import Outcome
from providers.vendors.brightdata import BrightData

from ..mock import SECRET, fields_of
from ..suite import ExtractorSuite


class TestBrightData(ExtractorSuite):
    provider_class = BrightData
    search_path = "/request"
    extra_settings = {"customerId": "hl_1234", "zone": "example_serp"}
    rows_at = ("organic",)
    fields = ("link", "title", "description")
    errors = (
        ("error-400.txt", 400, Outcome.BAD_KEY),
        ("error-429.json", 200, Outcome.REJECTED),
        ("error-502.json", 200, Outcome.UNAVAILABLE),
    )

    @pytest.fixture(autouse=True)
    def _account(self, vendor):
        vendor.reply(self.sample("zones.json"), path="/zone/get_active_zones")
        vendor.reply({"customer": "hl_1234"}, path="/status")

    def lookups(self):
        return sum("get_active_zones" in request.url for request in self.vendor.requests)

    def test_options_go_inside_the_google_url_and_text_adds_none(self):
        url = self.sent("a&gl=fr#b", page=3, region="DE", safe_search="strict", time_range="week")["url"]
        assert fields_of(url.partition("?")[2]) == {
            "q": "a&gl=fr#b",
            "hl": "en",
            "gl": "de",
            "start": "20",
            "safe": "active",
            "tbs": "qdr:w",
            "brd_json": "1",
        }

    def test_reads_a_wrapped_reply(self):
        self.vendor.reply(self.sample("ok-wrapped.json"))
        found = self.search()
        assert (len(found.hits), found.total, found.has_more) == (2, 48200, True)

    def test_an_error_in_the_headers_of_a_200_is_a_failure(self):
        error = self.failure("", 200, self.sample("error-200.headers.json"))
        assert (error.outcome, error.detail) == (Outcome.UNAVAILABLE, "The engine asked for a check.")

    def test_a_page_of_redirects_is_a_failure(self):
        assert self.failure(self.sample("ok-goto.json")).outcome is Outcome.BAD_REPLY

    @pytest.mark.parametrize("status", ["401", "402", "403"])
    def test_google_s_status_says_nothing_of_the_token(self, status):
        assert self.failure("", 200, {"x-brd-status-code": status}).outcome is Outcome.UNAVAILABLE

    def test_a_rate_limit_gives_the_pace(self):
        headers = {
            "x-brd-error-code": "sr_rate_limit",
            "x-brd-rate-limit": "30",
            "x-brd-rate-limit-period-ms": "2000",
        }
        error = self.failure("", 200, headers)
        assert (error.outcome, error.requests_per_second) == (Outcome.RATE_LIMITED, 15)

    def test_a_blank_zone_is_looked_up_once_for_each_token(self):
        for token in (SECRET, SECRET, "another-token"):
            assert self.sent(settings={"zone": None, "apiToken": token})["zone"] == "example_serp"
        assert self.lookups() == 2

    def test_a_zone_that_is_gone_is_looked_up_again(self):
        for _ in range(2):
            self.failure(self.sample("error-400.txt"), 400, call=lambda: self.search(settings={"zone": None}))
        assert self.lookups() == 2

    def test_asks_for_a_zone_when_it_is_shown_none(self):
        self.vendor.reply([], path="/zone/get_active_zones")
        assert "zone setting" in str(self.failure({}, call=lambda: self.search(settings={"zone": None})))

    def test_extraction_uses_the_unblocker_zone(self):
        self.extracted("extract-ok.json")
        assert self.vendor.sent["zone"] == "example_unlocker"

    def test_a_missing_unblocker_zone_is_not_held_against_the_token(self):
        self.vendor.reply([{"name": "example_serp", "type": "serp"}], path="/zone/get_active_zones")
        assert self.failure({}, call=self.extract).outcome is Outcome.REJECTED

    def test_a_page_s_own_status_and_headers_are_not_held_against_the_token(self):
        self.vendor.reply({"status_code": 401, "headers": {}, "body": "Sign in"})
        assert "401" in self.extract().failures[self.page_url]
        suspended = {"status_code": 200, "headers": {"X-Brd-Err-Code": "client_10020"}, "body": ""}
        assert self.failure(suspended, call=self.extract).outcome is Outcome.REJECTED

    @pytest.mark.parametrize(
        ("settings", "cause"), [({"customerId": "hl_9"}, "customer ID"), ({"zone": "old"}, '"old"')]
    )
    def test_the_connection_test_names_a_wrong_setting(self, settings, cause):
        assert self.provider(customerId="HL_1234").rate_limit_info() is None
        error = self.failure({}, call=self.provider(**settings).rate_limit_info)
        assert error.outcome is Outcome.BAD_KEY
        assert cause in str(error)
