"""Valid searches, as the API would pass them on, with a bias towards the awkward."""

import pycountry
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from providers import SearchOptions
from providers.registry import BUILT_IN


def seeded(examples=200):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def variants():
    """Every provider with every choice of each of its settings, as (class, settings) by a readable name."""
    found = {}
    for provider in BUILT_IN:
        found[provider.id] = (provider, {})
        for setting in provider.own_settings:
            for choice in setting.choices[1:]:
                found[f"{provider.id}-{choice}"] = (provider, {setting.name: choice})
    found["brave-goggles"] = (found["brave"][0], {"goggles": "$downrank,site=example.net"})
    return found


LONGEST_HOST = ".".join(["a" * 61] * 4) + ".org"
WORDS = st.sampled_from(
    ["compost", "東京の天気", "😀", "!!g", ":de", "<3", "!", "site:example.com", '"a', "a&b=c#d", "%zz", "OR"]
) | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12)
QUERIES = st.builds(
    lambda words, gap, times: gap.join(words * times)[:2000],
    st.lists(WORDS, min_size=1, max_size=4),
    st.sampled_from([" ", " ", "", " \n"]),
    st.sampled_from([1, 1, 20, 500]),
)
HOSTS = st.sampled_from(
    [
        "example.com",
        "gov.uk",
        "gov",
        "xn--p1ai",
        "xn--fa-hia.de",
        "a_b.example.org",
        "192.0.2.1",
        LONGEST_HOST,
    ]
)
DOMAINS = st.builds(
    lambda some, more: (*some, *(f"site{n}.example.org" for n in range(more))),
    st.lists(HOSTS, max_size=3, unique=True),
    st.sampled_from([0, 0, 0, 2, 30, 497]),
)
LANGUAGES = st.sampled_from(
    ["en-US", "en-GB", "pt-BR", "zh", "zh-Hant", "zh-Hans-HK", "es-419", "fil", "haw", "he", "nb", "ja"]
) | st.sampled_from([language.alpha_2 for language in pycountry.languages if hasattr(language, "alpha_2")])
REGIONS = st.sampled_from(["US", "GB", "DE", "CH", "SG"]) | st.sampled_from(
    [country.alpha_2 for country in pycountry.countries]
)
OPTIONS = st.builds(
    SearchOptions,
    query=QUERIES,
    count=st.integers(1, 100),
    page=st.integers(1, 10),
    language=st.none() | LANGUAGES,
    region=st.none() | REGIONS,
    safe_search=st.sampled_from([None, "off", "moderate", "strict"]),
    time_range=st.sampled_from([None, "day", "week", "month", "year"]),
    file_type=st.sampled_from([None, "pdf", "docx"]),
    include_domains=DOMAINS,
    exclude_domains=DOMAINS,
)
