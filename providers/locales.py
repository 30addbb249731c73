"""Tables from language tags and ISO countries to a vendor's own codes."""

from collections.abc import Mapping

_TRADITIONAL_CHINESE = {"Hant", "TW", "HK", "MO"}


def codes(listing: str) -> dict[str, str]:
    """`"de ja:jp"` is `{"de": "de", "ja": "jp"}`: ours, then the vendor's where it differs."""
    return {ours: theirs or ours for ours, _, theirs in (entry.partition(":") for entry in listing.split())}


def language_code(tag: str, table: Mapping[str, str] | None) -> str | None:
    """The table's nearest match. With no table, the ISO 639-1 code, which not every language has."""
    language, *subtags = tag.split("-")
    if table is None:
        return language if len(language) == 2 else None
    if language == "zh":
        traditional = "Hans" not in subtags and _TRADITIONAL_CHINESE.intersection(subtags)
        subtags = ["Hant"] if traditional else []
    candidates = (*(f"{language}-{subtag}" for subtag in subtags), language)
    return next((table[candidate] for candidate in candidates if candidate in table), None)


def market_code(tag: str, region: str | None, markets: Mapping[str, str]) -> str | None:
    """For a vendor that takes a language only together with a country; `markets` is keyed like `de-AT`.

    With no region, the tag's own country serves, or else the first market listed for the language.
    """
    language, *subtags = tag.split("-")
    language = "no" if language == "nb" else language
    if region:
        return markets.get(f"{language}-{region}")
    countries = ["TW" if subtag == "Hant" else subtag for subtag in reversed(subtags)]
    candidates = (*(f"{language}-{country}" for country in countries), *markets)
    return next((markets[c] for c in candidates if c in markets and c.startswith(f"{language}-")), None)


# Brave, Valyu and Bing each take these countries and no others.
MAJOR_COUNTRIES = codes(
    "AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW "
    "US ZA"
)
