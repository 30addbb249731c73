import time

import pytest

from providers import Outcome, RateLimit
from providers.vendors.brave import Brave

from ..mock import BASE_URL, SECRET
from ..suite import ProviderSuite

RATE_HEADERS = {
    "X-RateLimit-Limit": "1, 2000",
    "X-RateLimit-Remaining": "0, 1880",
    "X-RateLimit-Reset": "1, 5000",
}


class TestBrave(ProviderSuite):
    provider_class = Brave
    search_path = "/res/v1/web/search"
    key_header = ("X-Subscription-Token", SECRET)
    rows_at = ("web", "results")
    fields = ("url", "title", "description")
    errors = (
        ("error-422.json", 422, Outcome.BAD_KEY),
        ("error-422-validation.json", 422, Outcome.REJECTED),
        ("error-402.json", 402, Outcome.OUT_OF_CREDIT),
        ("error-429.json", 429, Outcome.RATE_LIMITED),
    )

    def test_snippets_lose_their_html(self):
        found = self.search()
        assert found.hits[0].snippet == "A closed compost bin holds heat & won't attract rats."
        assert found.has_more is True

    def test_a_long_query_is_cut_at_a_word_and_keeps_its_operators(self):
        found = self.search("composting " * 40 + "site:example.com", file_type="pdf")
        assert self.vendor.sent["q"] == "composting " * 33 + "site:example.com filetype:pdf"
        assert [notice.code for notice in found.notices] == ["query_shortened"]

    def test_a_query_is_cut_to_fifty_words(self):
        assert self.sent("a " * 60, file_type="pdf")["q"] == "a " * 49 + "filetype:pdf"

    @pytest.mark.parametrize(
        ("tag", "code"),
        [
            ("zh", "zh-hans"),
            ("zh-TW", "zh-hant"),
            ("ja", "jp"),
            ("no", "nb"),
            ("en-US", "en"),
            ("pt-PT", "pt-pt"),
        ],
    )
    def test_languages_are_in_its_own_codes(self, tag, code):
        assert self.sent(language=tag)["search_lang"] == code

    def test_an_unlisted_country_is_left_out_with_a_warning(self):
        assert [notice.option for notice in self.search(region="SG").notices] == ["region"]
        assert "country" not in self.vendor.sent

    def test_the_offset_is_a_page_number(self):
        assert self.sent(page=2, count=20)["offset"] == "1"

    def test_domains_travel_as_a_goggle(self):
        assert (
            self.sent(include_domains=("a.org", "b.org"))["goggles"]
            == "$discard\n$boost,site=a.org\n$boost,site=b.org"
        )
        assert self.sent(exclude_domains=("a.org",))["goggles"] == "$discard,site=a.org"

    def test_a_suffix_travels_as_an_operator(self):
        assert self.sent(include_domains=("gov", "a.org"))["q"] == "tides (site:gov OR site:a.org)"

    def test_one_s_own_goggles_are_left_alone(self):
        goggles = "https://example.com/a.goggle\n$boost,site=a.org\n$downrank,site=b.org"
        sent = self.sent(settings={"goggles": goggles}, include_domains=("c.org",))
        assert sent["goggles"] == goggles.split("\n", 1)
        assert sent["q"] == "tides site:c.org"

    def test_a_long_request_is_posted(self):
        sent = self.sent(exclude_domains=tuple(f"site{n}.example.org" for n in range(200)))
        assert (self.vendor.last.method, self.vendor.last.url) == ("POST", BASE_URL + self.search_path)
        assert sent["goggles"].count("$discard") == 100

    def test_reads_both_windows_of_its_rate_headers(self):
        self.vendor.reply(self.sample("ok.json"), headers=RATE_HEADERS)
        found = self.search()
        assert found.requests_per_second == 1
        assert found.rate_limit == RateLimit(1880, 2000, pytest.approx(time.time() + 5000, abs=30), "month")

    def test_a_monthly_limit_of_zero_is_no_limit(self):
        self.vendor.reply(
            self.sample("ok.json"), headers={"X-RateLimit-Limit": "50, 0", "X-RateLimit-Remaining": "49, 0"}
        )
        assert self.search().rate_limit == RateLimit(49, 50, period="second")

    def test_a_429_gives_the_pace_and_the_wait(self):
        error = self.failure(self.sample("error-429.json"), 429, RATE_HEADERS)
        assert (error.requests_per_second, error.retry_after, error.rate_limit.remaining) == (1, 1, 1880)
        assert self.failure(self.sample("error-429.json"), 429).requests_per_second == 1

    def test_a_spent_quota_is_out_of_credit(self):
        assert self.failure({"error": {"code": "QUOTA_LIMITED"}}, 429).outcome is Outcome.OUT_OF_CREDIT
