"""Every provider by id, in registration order: ours, then those that other packages add."""

from functools import cache
from importlib.metadata import entry_points

from providers.base import Provider
from providers.vendors.brave import Brave
from providers.vendors.brightdata import BrightData
from providers.vendors.exa import Exa
from providers.vendors.firecrawl import Firecrawl
from providers.vendors.jina import Jina
from providers.vendors.linkup import Linkup
from providers.vendors.perplexity import Perplexity
from providers.vendors.searxng import SearXNG
from providers.vendors.serpapi import SerpApi
from providers.vendors.tavily import Tavily
from providers.vendors.valyu import Valyu

ENTRY_POINT_GROUP = "searchyard.providers"
BUILT_IN: tuple[type[Provider], ...] = (
    Tavily,
    Brave,
    Exa,
    Perplexity,
    SerpApi,
    Linkup,
    Valyu,
    Firecrawl,
    Jina,
    BrightData,
    SearXNG,
)


@cache
def registry() -> dict[str, type[Provider]]:
    providers = {provider.id: provider for provider in BUILT_IN}
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        provider = entry.load()
        if not (isinstance(provider, type) and issubclass(provider, Provider)):
            raise TypeError(f"The entry point {entry.value} is not a subclass of providers.Provider.")
        if provider.id in providers:
            raise ValueError(f"The entry point {entry.value} reuses the provider id {provider.id!r}.")
        providers[provider.id] = provider
    return providers
