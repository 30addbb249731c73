import pytest

from providers import Outcome
from providers.vendors.searxng import SearXNG

from ..mock import BASE_URL
from ..suite import ProviderSuite


class TestSearXNG(ProviderSuite):
    provider_class = SearXNG
    key_header = None
    errors = (
        ("error-400.json", 400, Outcome.REJECTED),
        ("error-403.html", 403, Outcome.UNAVAILABLE),
        ("error-429.txt", 429, Outcome.RATE_LIMITED),
        ("error-500.json", 500, Outcome.UNAVAILABLE),
    )

    @pytest.mark.parametrize(
        ("query", "sent"),
        [("!!g tides :de <3", "g tides de 3"), ("a\u00a0!:fr b!", "a fr b!"), ("!! <", '"!!" "<"')],
    )
    def test_command_words_are_searched_as_text(self, query, sent):
        assert self.sent(query)["q"] == sent

    @pytest.mark.parametrize(
        ("language", "region", "sent"),
        [("de", "AT", "de-AT"), ("pt-BR", None, "pt-BR"), ("es-419", None, "es"), ("zh-Hant", None, "zh-TW")],
    )
    def test_a_region_is_part_of_the_language(self, language, region, sent):
        assert self.sent(language=language, region=region)["language"] == sent

    def test_does_not_promise_strict_safe_search(self):
        assert not self.provider().features.keeps_strict

    def test_a_long_query_is_posted_as_a_form(self):
        assert self.sent("潮" * 2000)["q"] == "潮" * 2000
        assert self.vendor.last.url == f"{BASE_URL}/search"

    def test_lists_of_names_are_tidied(self):
        assert self.sent(settings={"engines": " Brave, duckduckgo,"})["engines"] == "brave,duckduckgo"

    def test_a_failing_engine_beside_results_is_a_warning(self):
        found = self.search()
        assert "startpage" in found.notices[0].message
        assert found.related == ["tide tables today"]

    def test_nothing_but_failing_engines_is_a_failure(self):
        down = self.sample("engines-down.json")
        error = self.failure(down)
        assert (error.outcome, error.maybe_this_query) == (Outcome.UNAVAILABLE, True)
        assert self.search(page=2).hits == []

    def test_the_connection_test_checks_that_json_is_on(self):
        self.vendor.reply(self.sample("error-400.json"), 400)
        assert self.provider().rate_limit_info() is None
        assert self.vendor.sent == {"format": "json"}
        check = self.provider().rate_limit_info
        assert "search.formats" in str(self.failure(self.sample("error-403.html"), 403, call=check))
        assert self.failure("<html>Home</html>", call=check).outcome is Outcome.BAD_REPLY
