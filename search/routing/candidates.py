"""Which of a scope's providers a request may go to."""

from search.cascade.resolution import Resolved
from search.cascade.scope import Scope
from search.errors import NOTHING_CONFIGURED, PROVIDER_NOT_CONFIGURED, NoProviderError
from search.options import Search


def for_search(scope: Scope, search: Search) -> list[Resolved]:
    sources = _named_or_all(scope, search.provider)
    if not scope.failover:
        sources = sources[:1]
    if search.safe_search == "strict" and not any(
        source.provider.features.keeps_strict for source in sources
    ):
        names = ", ".join(source.provider.name for source in sources)
        raise NoProviderError(
            f"safeSearch strict is a promise that no available provider can keep ({names})."
        )
    return sources


def for_extraction(scope: Scope, provider_id: str | None) -> list[Resolved]:
    sources = _named_or_all(scope, provider_id)
    extractors = [source for source in sources if source.provider.urls_per_extraction]
    if not extractors:
        names = ", ".join(source.provider.name for source in sources)
        raise NoProviderError(
            f"No available provider can extract pages ({names}). Enable one, such as Tavily."
        )
    return extractors if scope.failover else extractors[:1]


def _named_or_all(scope: Scope, provider_id: str | None) -> list[Resolved]:
    if provider_id is None:
        if not scope.usable:
            raise NoProviderError(NOTHING_CONFIGURED)
        return scope.usable
    if not scope.providers[provider_id].usable:
        raise NoProviderError(PROVIDER_NOT_CONFIGURED)
    return [scope.providers[provider_id]]
