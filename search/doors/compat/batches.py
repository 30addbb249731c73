from collections.abc import Sequence
from typing import Any

from providers import Notice
from search.errors import BudgetExceeded, ProviderFailure, RateLimited
from search.facade import Gateway
from search.replies import ErrorReply, Result
from search.validation import quoted

_LIMITS = {kind.code: kind for kind in (BudgetExceeded, RateLimited)}


def search_all(
    gateway: Gateway, queries: Sequence[str], **options: Any
) -> tuple[list[Result], list[Notice], float]:
    """Merged results, warnings and cost. A failed query is a warning, unless every one failed."""
    if len(queries) == 1:
        reply = gateway.search({"query": queries[0], **options})
        return reply.results, reply.warnings, reply.cost_usd
    batch = gateway.search_batch({"queries": queries, **options})
    failures = [search for search in batch.searches if isinstance(search, ErrorReply)]
    if len(failures) == len(queries):
        first = failures[0]
        raise (
            _LIMITS[first.code](first.message, retry_after=first.retry_after or None)
            if first.code in _LIMITS
            else ProviderFailure(first.message, [])
        )
    notices = []
    for query, search in zip(queries, batch.searches, strict=True):
        if isinstance(search, ErrorReply):
            notices.append(
                Notice(search.code, f"The query {quoted(query)} failed: {search.message}", "queries")
            )
        else:
            notices += search.warnings
    return batch.results, notices, batch.cost_usd
