import pytest

from providers import Outcome, RateLimit
from providers.vendors.serpapi import SerpApi

from ..mock import SECRET
from ..suite import ProviderSuite

ENGINE_PARAMETERS = {
    "google": {
        "q": "tides filetype:pdf",
        "start": "20",
        "hl": "de",
        "lr": "lang_de",
        "gl": "de",
        "safe": "active",
    },
    "bing": {"q": "tides filetype:pdf", "first": "21", "mkt": "de-DE", "safeSearch": "Strict"},
    "yahoo": {"p": "tides", "b": "21", "vl": "lang_de", "vc": "de", "vm": "r", "vf": "pdf"},
    "baidu": {"q": "tides filetype:pdf", "rn": "15", "pn": "30"},
    "duckduckgo": {"q": "tides filetype:pdf", "m": "15", "start": "30", "kl": "de-de", "safe": "1"},
    "yandex": {"text": "tides mime:pdf", "groups_on_page": "15", "p": "2", "lr": "96", "family_mode": "2"},
}


class TestSerpApi(ProviderSuite):
    provider_class = SerpApi
    search_path = "/search.json"
    key_header = None
    rows_at = ("organic_results",)
    fields = ("link", "title", "snippet")
    errors = (
        ("error-401.json", 401, Outcome.BAD_KEY),
        ("error-401.json", 403, Outcome.BAD_KEY),
        ("error-400.json", 400, Outcome.REJECTED),
        ("error-429.json", 429, Outcome.OUT_OF_CREDIT),
        ("error-503.json", 503, Outcome.UNAVAILABLE),
        ("error-503.json", 200, Outcome.UNAVAILABLE),
    )

    @pytest.mark.parametrize("engine", ENGINE_PARAMETERS)
    def test_each_engine_gets_its_own_parameters(self, engine):
        options = {"language": "de", "region": "DE", "safe_search": "strict", "file_type": "pdf"}
        sent = self.sent(settings={"engine": engine}, page=3, count=15, **options)
        assert sent == {"engine": engine, "api_key": SECRET, **ENGINE_PARAMETERS[engine]}

    @pytest.mark.parametrize(
        ("engine", "language", "region", "sent", "warned"),
        [
            ("bing", "fr", "CA", {"mkt": "fr-CA"}, []),
            ("bing", "en-GB", None, {"mkt": "en-GB"}, []),
            ("bing", "de", "US", {"cc": "US"}, ["language"]),
            ("bing", "de", "SG", {"mkt": "de-DE"}, ["region"]),
            ("duckduckgo", None, "GB", {"kl": "uk-en"}, []),
            ("duckduckgo", "zh-Hant", None, {"kl": "tw-tzh"}, []),
            ("duckduckgo", "ja", "CH", {"kl": "ch-de"}, ["language"]),
        ],
    )
    def test_a_market_is_a_language_and_a_country_together(self, engine, language, region, sent, warned):
        found = self.search(settings={"engine": engine}, language=language, region=region)
        assert {
            name: value for name, value in self.vendor.sent.items() if name in ("mkt", "cc", "kl")
        } == sent
        assert [notice.option for notice in found.notices] == warned

    def test_operators_stay_within_the_words_that_google_reads(self):
        assert self.sent("a " * 40, include_domains=("gov.uk",))["q"] == "a " * 31 + "site:gov.uk"

    def test_passes_on_the_blocks_around_the_results(self):
        found = self.search()
        assert found.metadata["knowledgeGraph"]["title"] == "Compost bin"
        assert found.metadata["localResults"][0]["address"] == "1 Sample Road"
        assert found.metadata["shoppingResults"][0]["extracted_price"] == 49
        assert (found.total, found.has_more, found.related) == (48200, True, ["compost tumbler"])

    def test_an_absolute_google_redirect_is_dropped_too(self):
        self.reply_with_rows(
            [self.row("https://www.google.com/goto?url=abc"), self.row("https://a.example/")]
        )
        assert [hit.host for hit in self.search().hits] == ["a.example"]

    def test_the_hourly_limit_is_not_a_lack_of_credit(self):
        assert self.failure({"error": "Hourly limit reached."}, 429).outcome is Outcome.RATE_LIMITED

    def test_the_account_gives_two_figures_and_nothing_else(self):
        self.vendor.reply(self.sample("account-ok.json"))
        assert self.provider().rate_limit_info() == RateLimit(880, 1000, period="month")
