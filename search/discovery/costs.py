"""Which providers a run will use, and what they will charge."""

from providers import Provider
from search.cascade.scope import Scope


def extractor(scope: Scope, chosen: str | None) -> Provider | None:
    """The chosen provider if it extracts, or else the first that does."""
    extractors = [source.provider for source in scope.usable if source.provider.urls_per_extraction]
    return min(extractors, key=lambda provider: provider.id != chosen, default=None)


def estimate(scope: Scope, chosen: str | None, queries: int, pages: int) -> float:
    """In dollars, if nothing fails over and nothing comes from the cache."""
    searcher = (scope.providers[chosen] if chosen else scope.usable[0]).provider
    per_search = searcher.settings["maxResults"]
    reader = extractor(scope, chosen)
    reading = reader.extract_cost(min(pages, queries * per_search)) if reader else 0
    return searcher.search_cost(per_search) * queries + reading
