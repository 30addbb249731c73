import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from providers import DomainLimits, Features, Provider, SearchOptions, Support
from providers.fitting import fit

from .strategies import OPTIONS, seeded, variants

PROVIDERS = st.sampled_from([provider(settings) for provider, settings in variants().values()])


def fitted(features, query="tides", **options):
    provider = Provider()
    provider.name, provider.features = "Acme", features
    options, notices = fit(provider, SearchOptions(query, **options))
    return options, [notice.code for notice in notices]


@seeded(600)
@given(PROVIDERS, OPTIONS)
def test_every_limit_is_met(provider, options):
    features, (sent, _) = provider.features, fit(provider, options)
    query = sent.query
    if features.include_domains.joins_query:
        query = " ".join([query, " OR ".join(f"site:{domain}" for domain in sent.include_domains)]).strip()
    assert sent.query.strip()
    assert len(query) <= (features.max_query_characters or len(query))
    assert len(query.split()) <= (features.max_query_words or len(query))
    assert sent.count <= features.page_size
    assert len(sent.include_domains) <= features.include_domains.most
    assert len(sent.exclude_domains) <= features.exclude_domains.most
    assert features.combines_domain_lists or not (sent.include_domains and sent.exclude_domains)


@seeded(400)
@given(PROVIDERS, OPTIONS)
def test_the_query_gains_only_the_operators_that_were_asked_for(provider, options):
    sent, _ = fit(provider, replace(options, query="tides"))
    first, *added = re.sub("[()]", "", sent.query).split()
    allowed = {"OR", "|", f"filetype:{options.file_type}", f"mime:{options.file_type}"}
    allowed |= {f"site:{domain}" for domain in options.include_domains}
    allowed |= {f"-site:{domain}" for domain in options.exclude_domains}
    assert first == "tides"
    assert set(added) <= allowed


@seeded(400)
@given(PROVIDERS, OPTIONS)
def test_nothing_that_cannot_be_enforced_is_lost_in_silence(provider, options):
    sent, notices = fit(provider, options)
    warned = {notice.option for notice in notices}
    assert ("language" in warned) == bool(options.language and not sent.language)
    assert ("region" in warned) == bool(options.region and not sent.region)
    assert ("safeSearch" in warned) == bool(options.safe_search and not sent.safe_search)
    assert "query" in warned or sent.query.startswith(" ".join(provider.escape_query(options.query).split()))


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("one two three four five", "one two three four"),
        ("あ" * 30, "あ" * 20),
        ("a " + "b" * 30, "a " + "b" * 18),
    ],
)
def test_a_query_is_cut_at_a_word_unless_that_loses_most_of_it(query, sent):
    options, codes = fitted(Features(max_query_characters=20), query)
    assert (options.query, codes) == (sent, ["query_shortened"])


def test_operators_leave_half_of_the_limit_to_the_caller():
    features = Features(max_query_words=10, include_domains=DomainLimits(Support.OPERATOR))
    options, codes = fitted(features, include_domains=("a.org", "b.org", "c.org", "d.org"))
    assert options.query == "tides (site:a.org OR site:b.org OR site:c.org)"
    assert codes == ["domains_limited"]


def test_a_provider_that_declares_nothing_warns_of_what_cannot_be_enforced():
    options, codes = fitted(Features(), language="de", region="DE", safe_search="off", file_type="pdf")
    assert (options, codes) == (SearchOptions("tides"), ["option_ignored"] * 3)
