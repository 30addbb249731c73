from datetime import UTC, datetime

from providers import Outcome
from providers.vendors.perplexity import Perplexity

from ..suite import ProviderSuite


class TestPerplexity(ProviderSuite):
    provider_class = Perplexity
    fields = ("url", "title", "snippet")
    errors = (
        ("error-401.json", 401, Outcome.BAD_KEY),
        ("error-401-quota.json", 401, Outcome.OUT_OF_CREDIT),
        ("error-422.json", 422, Outcome.REJECTED),
        ("error-429.json", 429, Outcome.RATE_LIMITED),
    )

    def test_its_one_list_either_allows_or_denies(self):
        assert self.sent(exclude_domains=("a.org",))["search_domain_filter"] == ["-a.org"]
        both = self.sent(include_domains=("gov", "b.org"), exclude_domains=("a.org",))
        assert both["search_domain_filter"] == [".gov", "b.org"]

    def test_warns_when_it_cannot_search_every_permitted_domain(self):
        found = self.search(include_domains=tuple(f"site{n}.org" for n in range(21)))
        assert [notice.code for notice in found.notices] == ["domains_limited"]

    def test_takes_only_two_letter_languages(self):
        assert self.sent(language="pt-BR")["search_language_filter"] == ["pt"]
        assert [notice.option for notice in self.search(language="fil").notices] == ["language"]

    def test_the_date_is_of_publication_not_of_the_last_update(self):
        assert [hit.published for hit in self.search().hits[:2]] == [datetime(2026, 12, 15, tzinfo=UTC), None]
