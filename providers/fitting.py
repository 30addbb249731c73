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
        operators.append(f"filetype:{file_type}")

    include = _entries(provider, options.include_domains, features.include_domains)
    if None in include:
        include = []  # Sending the others alone would hide every result under this one.
    if features.include_domains.support is Support.OPERATOR:
        while include and not _leaves_room(features, [*operators, *_any_site(include)]):
            include.pop()
        operators += _any_site(include)
    if 0 < len(include) < len(options.include_domains):
        message = (
            f"{provider.name} searched only the first {len(include)} "
            f"of {len(options.include_domains)} permitted domains."
        )
        notices.append(Notice("domains_limited", message, "includeDomains"))

    exclude = [e for e in _entries(provider, options.exclude_domains, features.exclude_domains) if e]
    if include and not features.combines_domain_lists:
        exclude = []
    if features.exclude_domains.support is Support.OPERATOR:
        for entry in exclude:
            if _leaves_room(features, [*operators, f"-site:{entry}"]):
                operators.append(f"-site:{entry}")

    query, was_cut = _join(provider.escape_query(options.query), operators, features)
    if was_cut:
        message = f"The query was shortened to fit the limit of {provider.name}."
        notices.append(Notice("query_shortened", message, "query"))

    fitted = SearchOptions(
        query=query,
        count=min(options.count, features.page_size),
        page=options.page,
        language=language,
        region=region,
        safe_search=safe_search,
        time_range=options.time_range if features.time_range is Support.NATIVE else None,
        file_type=file_type if features.file_type is Support.NATIVE else None,
        include_domains=_if_native(include, features.include_domains),
        exclude_domains=_if_native(exclude, features.exclude_domains),
    )
    return fitted, notices


def _entries(provider: "Provider", domains: tuple[str, ...], limits: DomainLimits) -> list[str | None]:
    if limits.support is Support.NONE:
        return []
    if limits.support is Support.OPERATOR:
        return list(domains[: limits.most])
    return [provider.domain_entry(domain) for domain in domains[: limits.most]]


def _if_native(entries: list[str | None] | list[str], limits: DomainLimits) -> tuple[str, ...]:
    return tuple(filter(None, entries)) if limits.support is Support.NATIVE else ()


def _any_site(domains: list[str | None]) -> list[str]:
    terms = " OR ".join(f"site:{domain}" for domain in domains)
    return (f"({terms})" if len(domains) > 1 else terms).split()


def _fits(features: Features, words: list[str], share: float = 1) -> bool:
    return (
        len(words) <= (features.max_query_words or math.inf) * share
        and len(" ".join(words)) <= (features.max_query_characters or math.inf) * share
    )


def _leaves_room(features: Features, operators: list[str]) -> bool:
    """Operators may take half of the vendor's limit; the other half is the caller's."""
    return _fits(features, operators, share=0.5)


def _join(query: str, operators: list[str], features: Features) -> tuple[str, bool]:
    words = query.split()
    if _fits(features, words + operators):
        return " ".join(words + operators), False
    # The operators that the caller typed outlive the words before them.
    typed = [word for word in words if _OPERATOR.fullmatch(word)]
    if typed and len(typed) < len(words) and _fits(features, typed + operators, share=0.75):
        words = [word for word in words if not _OPERATOR.fullmatch(word)]
        operators = typed + operators
    if features.max_query_words:
        words = words[: features.max_query_words - len(operators)]
    text = " ".join(words)
    if features.max_query_characters:
        room = features.max_query_characters - sum(len(operator) + 1 for operator in operators)
        if len(text) > room:
            # At a word, unless that loses most of it, as in a script written without spaces.
            at_word = text[: room + 1].rpartition(" ")[0]
            text = at_word if len(at_word) > room // 2 else text[:room]
    return " ".join([text, *operators]), True
