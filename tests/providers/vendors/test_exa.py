from datetime import UTC, datetime, timedelta

import pytest

from providers import Outcome, SearchOptions
from providers.vendors.exa import Exa

from ..mock import SECRET
from ..suite import BatchExtractorSuite


class TestExa(BatchExtractorSuite):
    provider_class = Exa
    key_header = ("x-api-key", SECRET)
    fields = ("url", "title", "text")
    page_url = "https://www.example.com/compost/bins"
    content_field = "text"
    errors = (
        ("error-401.json", 401, Outcome.BAD_KEY),
        ("error-400.json", 400, Outcome.REJECTED),
        ("error-402.json", 402, Outcome.OUT_OF_CREDIT),
        ("error-403.json", 403, Outcome.REJECTED),
        ("error-429.json", 429, Outcome.RATE_LIMITED),
        ("error-503.json", 503, Outcome.UNAVAILABLE),
    )

    def test_the_snippet_is_its_highlights(self):
        assert self.search().hits[1].snippet == "Worm bins fit under a sink. They do not smell."
        assert "highlights" in self.vendor.sent["contents"]

    def test_a_retired_category_is_sent_under_its_new_name(self):
        assert self.sent(settings={"category": "research paper"})["category"] == "publication"

    @pytest.mark.parametrize(("category", "domain"), [("github", "github.com"), ("tweet", "x.com")])
    def test_a_dropped_category_becomes_a_domain_filter(self, category, domain):
        assert domain in self.provider(category=category).only_domains
        assert "category" not in self.sent(settings={"category": category})

    def test_people_search_gets_none_of_the_filters_that_it_refuses(self):
        sent = self.sent(settings={"category": "people"}, time_range="day", exclude_domains=("a.org",))
        assert not {"startPublishedDate", "excludeDomains"} & sent.keys()

    def test_a_time_range_is_a_start_date(self):
        start = datetime.fromisoformat(self.sent(time_range="week")["startPublishedDate"])
        assert abs(datetime.now(UTC) - timedelta(days=7) - start) < timedelta(minutes=1)

    def test_says_when_it_dropped_a_restriction(self):
        self.vendor.reply(self.sample("ok-relaxed.json"))
        assert [notice.code for notice in self.search().notices] == ["query_relaxed"]

    @pytest.mark.parametrize(
        ("tag", "outcome"), [("TEAM_BLOCKED", Outcome.BAD_KEY), ("FEATURE_DISABLED", Outcome.REJECTED)]
    )
    def test_only_a_blocked_team_s_403_is_about_the_key(self, tag, outcome):
        assert self.failure({"tag": tag}, 403).outcome is outcome

    def test_the_price_follows_the_type_and_the_count(self):
        assert self.provider(searchType="deep").search_cost(25) == pytest.approx(0.027)

    def test_a_lower_price_setting_does_not_lower_the_bound_below_its_own_figure(self):
        cheap = self.provider(costPerSearch=0.001)
        assert cheap.search(SearchOptions("tides")).cost_usd == cheap.search_cost(10) == 0.007

    def test_a_failed_page_has_its_tag(self):
        self.vendor.reply(self.sample("extract-ok.json"))
        assert (
            "CRAWL_NOT_FOUND" in self.extract("https://example.org/gone").failures["https://example.org/gone"]
        )

    def test_a_redirected_page_is_matched_by_its_id(self):
        self.reply_with_pages({"id": self.page_url, "url": "https://example.net/moved", "text": "Text"})
        assert list(self.extract().pages) == [self.page_url]

    def test_an_over_long_url_does_not_spoil_the_batch(self):
        long = "https://example.com/" + "a" * 2048
        self.vendor.reply(self.sample("extract-ok.json"))
        extracted = self.extract(long, self.page_url)
        assert self.vendor.sent["urls"] == list(extracted.pages) == [self.page_url]
        assert "2,048" in extracted.failures[long]
