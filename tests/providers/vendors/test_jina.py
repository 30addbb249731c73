import pytest

from providers import Outcome
from providers.vendors.jina import Jina

from ..suite import ExtractorSuite


class TestJina(ExtractorSuite):
    provider_class = Jina
    search_path = "/"
    extra_settings = {"readerBaseUrl": "https://reader.test"}
    rows_at = ("data",)
    fields = ("url", "title", "description")
    empty_status = 422
    errors = (
        ("error-401.json", 401, Outcome.BAD_KEY),
        ("error-400.json", 400, Outcome.REJECTED),
        ("error-402.json", 402, Outcome.OUT_OF_CREDIT),
        ("error-422.json", 422, Outcome.REJECTED),
        ("error-429.json", 429, Outcome.RATE_LIMITED),
    )

    def test_asks_for_json_and_for_no_page_to_be_fetched(self):
        self.search()
        headers = self.vendor.last.headers
        assert (headers["Accept"], headers["X-Respond-With"]) == ("application/json", "no-content")

    @pytest.mark.parametrize(("tag", "code"), [("zh", "zh-cn"), ("he", "iw"), ("nb", "no"), ("en-US", "en")])
    def test_languages_are_in_its_own_codes(self, tag, code):
        assert self.sent(language=tag)["hl"] == code

    def test_reads_rows_from_its_stale_cache(self):
        self.reply_with_rows([{"link": "https://a.example/", "title": "A", "snippet": "Text"}])
        assert [(hit.host, hit.snippet) for hit in self.search().hits] == [("a.example", "Text")]

    def test_the_wait_is_read_from_the_body(self):
        assert self.failure(self.sample("error-429.json"), 429).retry_after == 7

    def test_a_feature_outside_the_plan_is_no_lack_of_credit(self):
        assert self.failure({"name": "TierFeatureConstraintError"}, 402).outcome is Outcome.REJECTED

    def test_a_page_is_billed_by_its_tokens_under_a_cap(self):
        assert self.extracted("extract-ok.json").cost_usd == pytest.approx(18 * 0.05 / 1e6)
        request = self.vendor.last
        assert request.url == "https://reader.test/"
        assert int(request.headers["X-Token-Budget"]) * 0.05 / 1e6 == pytest.approx(
            self.provider().extract_cost(1)
        )

    def test_a_site_s_error_page_is_no_content(self):
        assert "404" in self.extracted("extract-target-404.json").failures[self.page_url]
