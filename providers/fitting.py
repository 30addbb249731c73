"""Fits a search to what a vendor takes, before the call, and says what had to give.

Domains, file types and dates are also enforced on the results, so leaving them out here loses nothing.
"""

import math
import re
from typing import TYPE_CHECKING

from providers.features import DomainLimits, Features, Support
from providers.types import Notice, SearchOptions

if TYPE_CHECKING:
    from providers.base import Provider

_OPERATOR = re.compile(r"\(?-?(site|filetype|ext|intitle|inurl):\S+", re.IGNORECASE)


def fit(provider: "Provider", options: SearchOptions) -> tuple[SearchOptions, list[Notice]]:
    """Options holding only what goes in the vendor's own fields, in its codes; the rest is in `query`."""
    features = provider.features
    notices = []
    language, region = provider.locale(options.language, options.region)
    safe_search = options.safe_search if features.safe_search is Support.NATIVE else None
    for option, asked, sent in (
        ("language", options.language, language),
        ("region", options.region, region),
        ("safeSearch", options.safe_search, safe_search),
    ):
        if asked and not sent:
            message = f"{provider.name} cannot apply {option} {asked}, so it searched without it."
            notices.append(Notice("option_ignored", message, option))

    operators: list[str] = []
    file_type = options.file_type
    if file_type and features.file_type is Support.OPERATOR:
        operators.append(f"{features.file_type_keyword}:{file_type}")

    include_as, include = _entries(provider, options.include_domains, features.include_domains)
    if len(include) < len(options.include_domains[: features.include_domains.most]):
        include = []  # Sending the others alone would hide every result under the one that it cannot take.
    appended: list[str] = []  # What the vendor itself adds to the query
    if include_as is Support.OPERATOR or features.include_domains.joins_query:
        while include and not _leaves_room(features, operators + _any_site(features, include)):
            include.pop()
        (operators if include_as is Support.OPERATOR else appended).extend(_any_site(features, include))
    if 0 < len(include) < len(options.include_domains):
        message = f"{provider.name} searched only the first {len(include)} of the permitted domains."
        notices.append(Notice("domains_limited", message, "includeDomains"))

    exclude_as, exclude = _entries(provider, options.exclude_domains, features.exclude_domains)
    if include and not features.combines_domain_lists:
        exclude = []
    if exclude_as is Support.OPERATOR:
        for entry in exclude:
            if _leaves_room(features, [*operators, *appended, f"-site:{entry}"]):
                operators.append(f"-site:{entry}")

    words, was_cut = _shorten(provider.escape_query(options.query).split(), operators + appended, features)
    if was_cut:
        message = f"The query was shortened to fit the limit of {provider.name}."
        notices.append(Notice("query_shortened", message, "query"))

    fitted = SearchOptions(
        query=" ".join(words + operators),
        count=min(options.count, features.page_size),
        page=options.page,
        language=language,
        region=region,
        safe_search=safe_search,
        time_range=options.time_range if features.time_range is Support.NATIVE else None,
        file_type=file_type if features.file_type is Support.NATIVE else None,
        include_domains=tuple(include) if include_as is Support.NATIVE else (),
        exclude_domains=tuple(exclude) if exclude_as is Support.NATIVE else (),
    )
    return fitted, notices


def _entries(
    provider: "Provider", domains: tuple[str, ...], limits: DomainLimits
) -> tuple[Support, list[str]]:
    """How the list travels, and those of its entries that can travel that way."""
    if not domains or limits.support is Support.NONE:
        return Support.NONE, []
    domains = domains[: limits.most]
    if limits.support is Support.NATIVE:
        entries = [entry for domain in domains if (entry := provider.domain_entry(domain))]
        if len(entries) == len(domains) or not limits.or_operator:
            return Support.NATIVE, entries
    return Support.OPERATOR, list(domains)


def _any_site(features: Features, domains: list[str]) -> list[str]:
    terms = f" {features.or_keyword} ".join(f"site:{domain}" for domain in domains)
    return (f"({terms})" if len(domains) > 1 else terms).split()


def _fits(features: Features, words: list[str], share: float = 1) -> bool:
    return (
        len(words) <= (features.max_query_words or math.inf) * share
        and len(" ".join(words)) <= (features.max_query_characters or math.inf) * share
    )


def _leaves_room(features: Features, operators: list[str]) -> bool:
    """Operators may take half of the vendor's limit; the other half is the caller's."""
    return _fits(features, operators, share=0.5)


def _shorten(words: list[str], operators: list[str], features: Features) -> tuple[list[str], bool]:
    """As much of the caller's words as fits beside the operators, and whether any was lost."""
    if _fits(features, words + operators):
        return words, False
    # The operators that the caller typed outlive the words before them.
    typed = [word for word in words if _OPERATOR.fullmatch(word)]
    if len(typed) < len(words) and _fits(features, typed + operators, share=0.75):
        words = [word for word in words if not _OPERATOR.fullmatch(word)]
    else:
        typed = []
    kept = typed + operators
    if features.max_query_words:
        words = words[: features.max_query_words - len(kept)]
    text = " ".join(words)
    if features.max_query_characters:
        room = features.max_query_characters - sum(len(operator) + 1 for operator in kept)
        if len(text) > room:
            # At a word, unless that loses most of it, as in a script written without spaces.
            at_word = text[: room + 1].rpartition(" ")[0]
            text = at_word if len(at_word) > room // 2 else text[:room]
    return text.split() + typed, True
