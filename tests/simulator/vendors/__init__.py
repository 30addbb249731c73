"""One module for each vendor, which declares a `VENDOR`.

To simulate a service that is no search provider, write a module of the same kind and add it to
`VENDORS` alone. Faults, delays and call records then work for it, and `env()` leaves it out.
"""

from . import (
    brave,
    brightdata,
    chat,
    exa,
    firecrawl,
    jina,
    linkup,
    perplexity,
    searxng,
    serpapi,
    tavily,
    valyu,
)


def by_id(*modules):
    return {module.VENDOR.id: module.VENDOR for module in modules}


PROVIDERS = by_id(
    tavily, brave, exa, perplexity, serpapi, linkup, valyu, firecrawl, jina, brightdata, searxng
)
VENDORS = PROVIDERS | by_id(chat)
